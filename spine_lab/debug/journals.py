"""The journals of a rig folder's cases, which can be read without opening the rig."""

from contextlib import suppress
from pathlib import Path

from spine_lab.debug.events import EVENTS, Event, Handled
from spine_lab.debug.history import History
from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal
from spine_lab.engine.lock import locked

HELP_REQUEST = "help.md"
"""The name of the report, beside a journal, with which to ask a forum or a model."""


class Journals:
    """One for each case, in `cases/NNN`."""

    def __init__(self, rig_folder: Path) -> None:
        self._folder = rig_folder / "cases"
        self._opened: dict[int, Journal[Event]] = {}

    @property
    def latest(self) -> Journal[Event]:
        """The journal of the latest case, or the empty one of the first."""
        return self._journal(max(self._numbers(), default=1))

    @property
    def next(self) -> Journal[Event]:
        """The empty journal of the case after that."""
        return self._journal(max(self._numbers(), default=0) + 1)

    @property
    def history(self) -> History:
        """The events of the latest case."""
        return History(self.latest.events())

    def note(self, step: Handled) -> None:
        """Add a step to the open case, if there is one and no other command is at work on it."""
        with suppress(InputError), locked(self._folder.parent, patience_s=1):
            if self.history.is_open:
                self.latest.append(step)

    def _numbers(self) -> list[int]:
        found = self._folder.glob("*/journal.jsonl")
        return [int(path.parent.name) for path in found if path.parent.name.isdecimal()]

    def _journal(self, number: int) -> Journal[Event]:
        path = self._folder / f"{number:03}" / "journal.jsonl"
        return self._opened.setdefault(number, Journal(path, EVENTS))
