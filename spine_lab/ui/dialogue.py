"""Prompts the operator of a real rig through widgets, while the work waits on a thread."""

import queue
from collections.abc import Sequence
from functools import partial

import ipywidgets as widgets

from spine_lab.ui.controls import ButtonRow, Choice
from spine_lab.ui.rendering import render_macro


class WidgetDialogue:
    """A Dialogue that shows its prompts and buttons in the console."""

    def __init__(self) -> None:
        self._text = widgets.HTML()
        self._clicks: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._instruction = ""
        self.choices = ButtonRow(lambda work: work())
        self.bar = widgets.FloatProgress(layout={"display": "none", "width": "100%"})
        self.widget = widgets.VBox([self._text, self.bar, self.choices.widget])

    def ask(self, text: str, choices: Sequence[str]) -> str:
        """Wait for one of `choices`."""
        self._offer(text, choices)
        choice = self._clicks.get()
        self.clear()
        return choice

    def show(self, instruction: str, progress: str) -> None:
        """Show an instruction and its progress."""
        if instruction != self._instruction:
            self._offer(instruction, ["finished"])
        self._text.value = render_macro("prompt", instruction, progress)

    def show_wait(self, text: str, elapsed_s: float, total_s: float) -> None:
        """Show a text above a progress bar, until the time is up."""
        if elapsed_s >= total_s:
            self.clear()
            return
        if text != self._instruction:
            self._offer(text, [])
        self._text.value = render_macro("prompt", text, f"{total_s - elapsed_s:.0f} s to go.")
        self.bar.max, self.bar.value, self.bar.layout.display = total_s, elapsed_s, None

    def has_finished(self) -> bool:
        """Say whether the button under the instruction has been pressed."""
        return not self._clicks.empty()

    def clear(self) -> None:
        """Show nothing."""
        self._offer("", [])

    def _offer(self, text: str, choices: Sequence[str]) -> None:
        """Start a new queue, so that a late click on an old button answers nothing new."""
        self._clicks, self._instruction = queue.SimpleQueue(), text
        self._text.value, self.bar.layout.display = render_macro("prompt", text, ""), "none"
        self.choices.offer([Choice(c.capitalize(), partial(self._clicks.put, c)) for c in choices])
