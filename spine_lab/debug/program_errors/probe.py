"""The computer and the files, for confirming why a program has failed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from spine_lab.adapters import Command
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.program_errors.output import ProgramError
from spine_lab.profile.settings import without_comments
from spine_lab.profile.software import Software


class Run(NamedTuple):
    """A command of the pipeline that has failed, and been stopped."""

    name: str
    command: Command
    output: str
    has_exited: bool


class Line(NamedTuple):
    """A line of the user's software that matches a pattern."""

    file: str
    number: int
    found: re.Match[str]

    def __str__(self) -> str:
        return f"{self.file}, line {self.number}"


@dataclass
class Probe:
    """The computer and the workspace, just after a run. A probe changes nothing in either."""

    context: CheckContext
    run: Run

    @cached_property
    def software(self) -> Software:
        """The workspace's files."""
        return Software(self.context.host.workspace, self.context.profile)

    @cached_property
    def texts(self) -> dict[str, str]:
        """The code and settings that the pipeline loads, with their comments blanked."""
        return {path: without_comments(path, text) for path, text in self.software.texts().items()}

    def lines(self, pattern: str) -> Iterator[Line]:
        """Yield each match of a pattern in those."""
        for path, text in self.texts.items():
            number, at = 1, 0
            for found in re.finditer(pattern, text, re.MULTILINE):
                number, at = number + text.count("\n", at, found.start()), found.start()
                yield Line(path, number, found)

    def script(self) -> str | None:
        """Return the last of the user's own files that the command's environment sources."""
        return next(
            (path for path in reversed(self.run.command.source) if path in self.texts), None
        )

    def in_its_environment(self) -> str:
        """Say where the user must run a command for it to reach the program."""
        command = self.run.command
        if command.conda:
            return f"after `conda activate {command.conda}`"
        return f"after `source {command.source[-1]}`" if command.source else "in its environment"

    def python(self) -> str:
        """Return what the user types for the program's Python."""
        return self.run.command.interpreter or "python"


def where(error: ProgramError) -> str:
    """Say where in the code an error arose, as the end of a sentence."""
    return f" at {error.place.file}, line {error.place.line}" if error.place else ""
