"""Keeps a console current while something else works on its rig, such as a mission or a command."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from spine_lab.engine.errors import InputError, SpineError
from spine_lab.engine.lock import locked

POLL_S = 0.4


class JournalWatch:
    """Calls `redraw` when the journals of a rig's cases have changed since `mark_drawn`.

    It polls on the kernel's event loop, so it does nothing in a script.
    """

    def __init__(self, rig_folder: Path, redraw: Callable[[], object]) -> None:
        self._folder, self._redraw = rig_folder, redraw
        self.mark_drawn()
        with suppress(RuntimeError):
            asyncio.get_running_loop().call_later(POLL_S, self._poll)

    def mark_drawn(self) -> None:
        """Note that the console shows the journals as they are now."""
        self._drawn = self._sizes()

    def if_current(self, work: Callable[[], object]) -> Callable[[], object]:
        """Return a button's work, to be done only if the case is still as the user saw it."""
        seen = self._drawn

        def guarded() -> object:
            with locked(self._folder):
                if self._sizes() != seen:
                    raise InputError("The case had moved on. It is as shown.")
                return work()

        return guarded

    def _sizes(self) -> dict[Path, int]:
        return {path: path.stat().st_size for path in self._folder.glob("cases/*/journal.jsonl")}

    def _poll(self) -> None:
        if self._folder.exists():
            asyncio.get_running_loop().call_later(POLL_S, self._poll)
        if self._sizes() != self._drawn:
            with suppress(SpineError), locked(self._folder, patience_s=0):
                self._redraw()
