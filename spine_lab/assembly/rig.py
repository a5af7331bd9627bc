"""A real rig: a rig folder whose hardware is plugged into this computer."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from spine_lab.adapters import Workspace
from spine_lab.adapters.connection import Connection
from spine_lab.assembly.person import Dialogue, Person, Terminal
from spine_lab.assembly.rig_file import RIG_FILE, RigFile, read_rig_file
from spine_lab.assembly.twin import Twin
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.engine.folders import new_folder
from spine_lab.engine.lock import locked
from spine_lab.profile import load_profile
from spine_lab.sim.layout import WORLD_FILE


class Rig:
    """A real rig, opened from a folder that `adopt`, `adopt_command` or `rig new` has made."""

    def __init__(self, folder: str | Path, *, yes: bool = False) -> None:
        """Open a rig folder.

        Args:
            folder: The rig folder.
            yes: Confirm motion and edits without asking the operator.
        """
        twin = read_rig_file(folder).twin
        self.folder, self._yes = Path(folder).resolve(), yes
        self._twin = Twin.open(self.folder / twin) if twin else None
        self.dialogue: Dialogue = Terminal()

    def __repr__(self) -> str:
        return f"<Rig in {self.folder.name}{', on a twin' if self._twin else ''}>"

    @property
    def twin(self) -> Twin | None:
        """The twin that stands in for the hardware in a rehearsal, or None."""
        return self._twin

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Lock the rig folder, and connect the debugger to this computer and its operator."""
        workspace = self.folder / "workspace"
        if not workspace.is_dir():
            raise InputError(f"{workspace}: leads to no folder; link it to the rig's software")
        with locked(self.folder):
            if self._twin:
                with self._on_twin(self._twin, workspace) as connection:
                    yield connection
                return
            if sys.platform != "linux":
                raise InputError("a real rig needs Linux; twins run anywhere")
            from spine_lab.hardware.linux_host import LinuxHost

            with LinuxHost(workspace) as host:
                yield Connection(host, Person(self.dialogue, self._yes))

    def _on_twin(self, twin: Twin, workspace: Path) -> AbstractContextManager[Connection]:
        """Open the twin. Its operator is told where this rig's software keeps each calibration."""
        try:
            profile = load_profile(self.folder / "profile")
        except InputError:  # It is yet to be built, or the checks will say what is wrong with it.
            return twin.connect(workspace)
        for part, state in twin.state.parts.items():
            for file in profile.configured(Workspace(workspace), part, "calibration"):
                if hasattr(state, "calibration_copy"):
                    twin.update(part, calibration_copy=file)
        has_a_stack = any(program.stack for program in profile.pipeline.commands.values())
        has_its_python = any(
            e.interpreter or e.conda for e in profile.software.environments.values()
        )
        return twin.connect(workspace, real_programs=has_a_stack or has_its_python)


@contextmanager
def new_rig_folder(
    folder: Path, workspace: Path | None, twin: str | Path | None = None
) -> Iterator[Path]:
    """Yield a draft of a rig folder with no profile yet. With no workspace it gets an empty one."""
    folder, workspace = folder.resolve(), workspace.resolve() if workspace else None
    if twin:
        Twin.open(twin)
    if workspace and not workspace.is_dir():
        raise InputError(f"{workspace}: there is no such folder")
    if workspace and folder.is_relative_to(workspace):
        raise InputError(f"{folder}: lies in the workspace; put the rig folder beside it")
    with new_folder(folder) as draft:
        if workspace:
            (draft / "workspace").symlink_to(workspace)
        else:
            (draft / "workspace").mkdir()
        (draft / "cases").mkdir()
        content = RigFile(twin=str(Path(twin).resolve()) if twin else None)
        files.save(draft / RIG_FILE, content, "Marks a rig folder.")
        yield draft


def twin_of(rig: object) -> Twin | None:
    """Return the twin that a rig is, or that stands in for its hardware."""
    if isinstance(rig, Rig):
        return rig.twin
    return rig if isinstance(rig, Twin) else None


def open_rig(folder: str | Path, yes: bool = False) -> Twin | Rig:
    """Take up a folder, whichever kind of rig it holds."""
    return Twin.open(folder) if Path(folder, WORLD_FILE).is_file() else Rig(folder, yes=yes)
