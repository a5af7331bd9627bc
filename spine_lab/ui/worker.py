"""Does a button's work on a thread, so that the notebook stays responsive."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import ipywidgets as widgets

from spine_lab.adapters.connection import Connectable
from spine_lab.assembly.rig import Rig
from spine_lab.engine.errors import SpineError
from spine_lab.ui.controls import ButtonRow, Work
from spine_lab.ui.dialogue import WidgetDialogue
from spine_lab.ui.rendering import render_macro


class Worker:
    """Runs one action at a time. It shows the prompts and any text result, then calls `after`."""

    def __init__(self, rig: Connectable, after: Callable[[], None] = lambda: None) -> None:
        self._rig, self._after = rig, after
        self._thread: threading.Thread | None = None
        self._busy = False
        self._message = widgets.HTML()
        self.rows: list[ButtonRow] = []
        """The buttons to disable while an action runs."""
        self.dialogue = WidgetDialogue()
        self.widget = widgets.VBox([self._message, self.dialogue.widget])

    def run(self, work: Work) -> None:
        """Start some work, unless other work is under way."""
        if not self._busy:
            self._set_busy(True, render_macro("message", "Working…"))
            self._thread = threading.Thread(target=self._do, args=[work], daemon=True)
            self._thread.start()

    def wait(self) -> None:
        """Return once the work is done."""
        if self._thread:
            self._thread.join()

    def _do(self, work: Work) -> None:
        message = render_macro("message", "Something went wrong; the kernel's log has it.", True)
        try:
            with self._redirected_dialogue():
                outcome = work()
            self._after()
            message = render_macro("message", outcome if isinstance(outcome, str) else "")
        except SpineError as error:
            message = render_macro("message", str(error), True)
        finally:
            self.dialogue.clear()
            self._set_busy(False, message)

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

    def _set_busy(self, busy: bool, message: str) -> None:
        self._busy, self._message.value = busy, message
        for row in self.rows:
            row.disable(busy)
