"""Makes edits for the length of a trial, and then gives the user's files back whole."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel

from spine_lab.adapters import Workspace
from spine_lab.debug.edits import Edit, current_text, last_line_first
from spine_lab.debug.secrets import Secrets
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.engine.lock import locked
from spine_lab.profile import load_profile

FILE = ".originals.json"

_GUARD = f"""
import sys
if not sys.stdin.read():
    import site
    site.main()
    sys.path[:] = sys.argv[2:]
    from {__name__} import put_back_after_a_kill
    put_back_after_a_kill(sys.argv[1])
"""
"""A program that outlives this one, and restores the files if this one dies without a word.

It loads its packages only then, so that it costs next to nothing in the usual case.
"""


class _Original(BaseModel):
    """One file, with its secrets hidden."""

    text: str | None
    """As the user left it. None if it was missing."""
    on_trial: str | None
    edits: list[Edit]
    new_folders: list[str]


class _Originals(files.Stored):
    files: dict[str, _Original]


@contextmanager
def on_trial(
    edits: Sequence[Edit], rig_folder: Path, workspace: Workspace, secrets: Secrets
) -> Iterator[None]:
    """Make some edits for the length of a `with` block, and then restore the files.

    Raises:
        InputError: One of them does not fit. Nothing has changed.
    """
    originals, texts = {}, {}
    for path in dict.fromkeys(edit.file for edit in edits):
        own = last_line_first(edit for edit in edits if edit.file == path)
        before = after = current_text(workspace, path)
        for edit in own:
            after = edit.result(after, secrets)
        secrets.learn({path: before})
        if secrets.reveal(secrets.hide(before)) != before:
            raise InputError(f"{path} has a placeholder in it; put the real value in its place")
        real, is_removed = workspace.locate(path), own[0].removes is not None and not after
        texts[path] = None if is_removed else after, own[0].creates
        originals[path] = _Original(
            text=secrets.hide(before) if real.exists() else None,
            on_trial=None if is_removed else secrets.hide(after),
            edits=own,
            new_folders=[
                folder.relative_to(workspace.root).as_posix()
                for folder in real.parents
                if not folder.exists()
            ],
        )
    secrets.remember()
    command = [sys.executable, "-I", "-S", "-c", _GUARD, str(rig_folder), *sys.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as guard:
        try:
            stored = _Originals(files=originals).model_dump_json()
            files.write_text(rig_folder / FILE, stored, mode=0o600)
            for path, (text, mode) in texts.items():
                if text is None:
                    workspace.locate(path).unlink(missing_ok=True)
                else:
                    workspace.write(path, text, mode)
            yield
        finally:
            try:
                put_back(rig_folder, workspace, secrets)
            finally:
                guard.communicate(b"done")


def put_back(rig_folder: Path, workspace: Workspace, secrets: Secrets) -> None:
    """End a trial, if there is one. A file that the user has saved since keeps their changes."""
    if not (stored := rig_folder / FILE).exists():
        return
    for path, original in files.load_json(stored, _Originals).files.items():
        real, now = workspace.locate(path), current_text(workspace, path)
        real.with_name(f".{real.name}{files.PARTIAL}").unlink(missing_ok=True)
        left = original.on_trial and secrets.reveal(original.on_trial)
        is_untouched = left == (now if real.exists() else None)
        if original.text is None:
            if is_untouched:
                real.unlink(missing_ok=True)
            for folder in original.new_folders:
                with suppress(OSError):  # Something has been put into it.
                    workspace.locate(folder).rmdir()
        elif is_untouched:
            workspace.write(
                path, secrets.for_writing(original.text, now), original.edits[0].removes
            )
        elif real.exists() and now != secrets.reveal(original.text):
            _take_out(original.edits, workspace, secrets)
    stored.unlink()


def put_back_after_a_kill(rig_folder: str) -> None:
    """End the trial of a process that has been killed."""
    folder = Path(rig_folder)
    if (folder / FILE).exists():
        with locked(folder):
            workspace, profile = Workspace(folder / "workspace"), load_profile(folder / "profile")
            put_back(folder, workspace, Secrets(folder, workspace, profile))


def _take_out(edits: list[Edit], workspace: Workspace, secrets: Secrets) -> None:
    """Undo those of some edits that are still to be found in their file."""
    for edit in reversed(edits):
        text = secrets.hide(current_text(workspace, edit.file))
        if edit.new or "".join(edit.old) not in text:
            with suppress(InputError):
                edit.inverse().make(workspace, secrets)
