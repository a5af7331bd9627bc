"""Case, with its notebook console, 3D replay and HTML report."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spine_lab import debug
from spine_lab.assembly.rig import twin_of
from spine_lab.debug.case_runner import CaseRunner
from spine_lab.engine.errors import InputError
from spine_lab.engine.progress import working
from spine_lab.profile import load_profile

if TYPE_CHECKING:
    from spine_lab.ui.arms import ArmReplay
    from spine_lab.ui.console import Console


class Case(debug.Case):
    """Debugs one rig. As the last line of a notebook cell, it shows the operator console."""

    def __repr__(self) -> str:
        return str(self.status)

    @cached_property
    def console(self) -> "Console":
        """The operator console."""
        # Imported late so that the `debug` commands, which have no widgets, start without IPython.
        from spine_lab.ui.console import Console

        return Console(self)

    def replay(self, rig: str | None = None) -> "ArmReplay":
        """Return the replay of every cycle. For a real rig, `rig` may name a model of its arms."""
        from spine_lab.ui.arms import ArmReplay

        if not (cycles := self.history.cycles):
            raise InputError("there is no cycle to replay; start the case first")
        profile = load_profile(self.rig.folder / "profile")
        replay = ArmReplay.of_rig(self.rig, profile, like=rig, can_drag=True)
        replay.show(cycles, profile)
        return replay

    def report(self, path: str | Path | None = None) -> Path:
        """Write the case as one HTML file, by default beside its journal, and return its path."""
        from spine_lab.ui.report import save_report

        if not self.history.events:
            raise InputError(f"{self.rig.folder}: there is no case to report; start one first")
        file = Path(path) if path else self.journal.path.with_name("report.html")
        return save_report(self, file)

    @contextmanager
    def _runner(self, may_open: bool = False) -> Iterator[CaseRunner]:
        """Show the time on a twin, as no operator is prompted. The console has its own display."""
        is_silent = twin_of(self.rig) and threading.current_thread() is threading.main_thread()
        with (
            working("Debugging the twin") if is_silent else nullcontext(),
            super()._runner(may_open) as runner,
        ):
            yield runner

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        self.console.refresh()
        return {**self.console.widget._repr_mimebundle_(**options), "text/plain": repr(self)}
