"""Does a button's work on a thread, so that the notebook stays responsive."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from spine_lab.adapters.connection import Connectable
from spine_lab.assembly.rig import Rig
from spine_lab.engine.errors import SpineError
from spine_lab.ui.dialogue import Abandoned, WidgetDialogue
from spine_lab.ui.rendering import render_macro
from spine_lab.ui.screen import Choice, Screen
from spine_lab.ui.wording import for_a_notebook


class Worker:
    """Runs one action at a time. It shows the prompts and any error, then calls `after`.

    A new worker on a rig ends the work of the last one at its next prompt. That widget has most
    likely gone with its cell's old output, and would keep the rig locked for good.
    """

    _at_work: ClassVar[dict[Path, "Worker"]] = {}

    def __init__(
        self, rig: Connectable, screen: Screen, after: Callable[[], None] = lambda: None
    ) -> None:
        self._rig, self._screen, self._after = rig, screen, after
        self._thread: threading.Thread | None = None
        self.dialogue = WidgetDialogue(screen)
        if other := self._at_work.get(rig.folder):
            other.dialogue.abandon()
            other.wait(seconds=1)

    def run(self, choice: Choice) -> None:
        """Start some work, unless other work is under way."""
        if self._screen.busy:
            return
        if (other := self._at_work.setdefault(self._rig.folder, self)) is not self:
            self._say(f"Another widget is at work on this rig: {other._screen.busy.lower()}.")
            return
        self.dialogue.is_abandoned, self._screen.busy = False, choice.doing
        self._say("")
        self._thread = threading.Thread(target=self._do, args=[choice], daemon=True)
        self._thread.start()

    def wait(self, seconds: float | None = None) -> None:
        """Return once the work is done, or the time is up."""
        if self._thread:
            self._thread.join(seconds)

    def _do(self, choice: Choice) -> None:
        try:
            try:
                with self._redirected_dialogue():
                    choice.work()
            finally:
                self.dialogue.clear()
                self._after()
        except Abandoned:
            self._say("Stopped, as a newer widget has taken this rig over.")
        except SpineError as error:
            self._say(str(error))
        except Exception as error:
            self._say(f"{type(error).__name__}: {error}\nThe kernel's log has the traceback.")
            raise
        finally:
            del self._at_work[self._rig.folder]
            self._screen.busy = ""

    @contextmanager
    def _redirected_dialogue(self) -> Iterator[None]:
        """Send a real rig's prompts to this widget, instead of the notebook's input box."""
        if not isinstance(rig := self._rig, Rig):
            yield
            return
        usual, rig.dialogue = rig.dialogue, self.dialogue
        try:
            yield
        finally:
            rig.dialogue = usual

    def _say(self, error: str) -> None:
        self._screen.show(message=render_macro("console.error", for_a_notebook(error)))
