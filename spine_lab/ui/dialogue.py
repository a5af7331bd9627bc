"""Prompts the operator of a real rig on a screen, while the work waits on a thread."""

import queue
from collections.abc import Sequence
from functools import partial

from spine_lab.ui.rendering import render_macro
from spine_lab.ui.screen import ButtonRow, Choice, Screen
from spine_lab.ui.wording import for_a_notebook


class Abandoned(BaseException):
    """Ends work whose prompts nobody will answer. As with Ctrl-C, the rig is left in order."""


class WidgetDialogue:
    """A Dialogue that shows its prompts and buttons in the console."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._clicks: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._instruction = ""
        self.choices = ButtonRow(screen, "choices")
        self.is_abandoned = False

    def abandon(self) -> None:
        """Raise Abandoned from the prompt that waits, or else from the next."""
        self.is_abandoned = True
        self._clicks.put("")

    def ask(self, text: str, choices: Sequence[str]) -> str:
        """Wait for one of `choices`."""
        self._offer(choices)
        self._show(text)
        choice = self._clicks.get()
        self._show("")
        self.clear()
        return choice

    def show(self, instruction: str, progress: str) -> None:
        """Show an instruction and its progress."""
        if instruction != self._instruction:
            self._offer(["finished"])
        self._show(instruction, progress)

    def show_wait(self, text: str, elapsed_s: float, total_s: float) -> None:
        """Show a text above a progress bar, until the time is up."""
        if elapsed_s >= total_s:
            self.clear()
            return
        if text != self._instruction:
            self._offer([])
        self._show(text, f"{total_s - elapsed_s:.0f} s to go.", round(elapsed_s / total_s, 2))

    def has_finished(self) -> bool:
        """Say whether the button under the instruction has been pressed."""
        return not self._clicks.empty()

    def clear(self) -> None:
        """Show nothing."""
        self._offer([])
        self._instruction = ""
        self._screen.show(prompt="")

    def _show(self, text: str, progress: str = "", share: float | None = None) -> None:
        if self.is_abandoned:
            raise Abandoned
        self._instruction = text
        html = render_macro("console.prompt", for_a_notebook(text), progress, share)
        self._screen.show(prompt=html)

    def _offer(self, choices: Sequence[str]) -> None:
        """Start a new queue, so that a late click on an old button answers nothing new."""
        self._clicks = queue.SimpleQueue()
        self.choices.offer([Choice(c.capitalize(), partial(self._clicks.put, c)) for c in choices])
