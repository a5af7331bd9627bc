"""The Operator of a real rig: a person, spoken to through a terminal or a widget."""

import select
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

import click

from spine_lab.adapters import Move, Reply, Step
from spine_lab.engine.progress import progress

if TYPE_CHECKING:
    from tqdm import tqdm


class Dialogue(Protocol):
    """A way to talk to a person."""

    def ask(self, text: str, choices: Sequence[str]) -> str | None:
        """Wait for one of `choices`. None means that nobody is there."""

    def show(self, instruction: str, progress: str) -> None:
        """Say what to do and how far it has got, without waiting."""

    def show_wait(self, text: str, elapsed_s: float, total_s: float) -> None:
        """Show a progress bar, and take it away when the time is up."""

    def has_finished(self) -> bool:
        """Say whether the person has signalled, since the instruction, that it is done."""


class Terminal:
    """Talks through a terminal, or a notebook's input box. With neither, it never prompts."""

    def __init__(self) -> None:
        self._instruction = ""
        self._bar: tqdm[Any] | None = None

    def ask(self, text: str, choices: Sequence[str]) -> str | None:
        """Wait for one of `choices`."""
        if not (sys.stdin.isatty() or in_a_notebook()):
            return None
        return str(click.prompt(f"\n{text}\n", type=click.Choice(choices, case_sensitive=False)))

    def show(self, instruction: str, progress: str) -> None:
        """Print the instruction once, and each step of progress."""
        if instruction != self._instruction:
            self._instruction = instruction
            click.echo(f"\n{instruction}" + " Enter ends it early." * sys.stdin.isatty())
        click.echo(f"  {progress}")

    def show_wait(self, text: str, elapsed_s: float, total_s: float) -> None:
        """Print the text once, above a progress bar on standard error."""
        if self._bar is None:
            click.echo(text, err=True)
            self._bar = progress(
                total=round(total_s),
                bar_format="{bar} {n} of {total} s",
                delay=0,
                disable=False if in_a_notebook() else None,
            )
        self._bar.update(round(elapsed_s) - self._bar.n)
        if elapsed_s >= total_s:
            self._bar.close()
            self._bar = None

    def has_finished(self) -> bool:
        """Say whether Enter has been pressed."""
        is_waiting = sys.stdin.isatty() and select.select([sys.stdin], [], [], 0)[0]
        return bool(is_waiting and sys.stdin.readline())


class Person:
    """With `yes`, confirmations are taken as given. Steps and permissions never are."""

    def __init__(self, dialogue: Dialogue, yes: bool = False) -> None:
        self._dialogue, self._yes = dialogue, yes
        self._instruction = self._progress = ""

    def perform(self, step: Step) -> Reply | None:
        """Ask for one step, or for the answer to one question."""
        choice = self._dialogue.ask(step.text, [*(step.answers or ["done"]), "can't"])
        if choice is None:
            return None
        return Reply(choice != "can't", choice if choice in step.answers else "")

    def confirm(self, text: str) -> bool:
        """Ask whether to go on."""
        return self._yes or self.permit(text)

    def permit(self, text: str) -> bool:
        """Ask whether one particular thing may be done."""
        return self._dialogue.ask(text, ["yes", "no"]) == "yes"

    def looks_alike(self, side: str, text: str, joint: int | None = None) -> bool | None:
        """Ask, unless questions are not wanted."""
        answer = None if self._yes else self._dialogue.ask(text, ["yes", "no"])
        return None if answer is None else answer == "yes"

    def rest_leaders(self) -> None:
        """Wait for the leaders to be put at rest."""
        if not self._yes:
            text = "Put each leader at its start pose, with the trigger open."
            self._dialogue.ask(text, ["done"])

    def begin(self, move: Move) -> None:
        """Take up a move. It is shown with its first progress."""
        self._instruction, self._progress = move.text, ""

    def show_progress(self, moved: Sequence[str], waiting: Sequence[str]) -> None:
        """Show which channels have moved, when that has changed."""
        rest = f"Still to move: {', '.join(waiting)}." if waiting else "Now hold still."
        progress = f"Moved: {', '.join(moved) or 'nothing yet'}. {rest}"
        if not (moved or waiting):
            progress = "Go ahead."
        if progress != self._progress:
            self._progress = progress
            self._dialogue.show(self._instruction, progress)

    def show_wait(self, text: str, elapsed_s: float, total_s: float) -> None:
        """Show how far a wait has got."""
        self._dialogue.show_wait(text, elapsed_s, total_s)

    def is_moving(self) -> bool:
        """Say that the move goes on, until the person says otherwise."""
        return not self._dialogue.has_finished()


def in_a_notebook() -> bool:
    """Say whether a kernel runs this. To have imported its package is not enough."""
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")
