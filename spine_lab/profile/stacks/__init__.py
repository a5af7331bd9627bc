"""Software stacks: what the commands, settings and errors of other people's software mean."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, Protocol

from spine_lab.adapters.operator import Verb
from spine_lab.devices.drafting import DraftProfile
from spine_lab.devices.knowledge import Knowledge
from spine_lab.devices.scanning import Attached
from spine_lab.engine.plugins import load_plugin, plugin_names
from spine_lab.profile.command_line import CommandLine

GROUP = "spine_lab.stacks"


class Stack(Protocol):
    """A plug-in under the entry point group `spine_lab.stacks`.

    Its command starts only once every check has passed, gets no input, has its serial ports
    relayed, and is ended with Ctrl-C. A method that cannot read a command raises an InputError.
    """

    KNOWLEDGE: ClassVar[Knowledge]
    """Here `applies_to` lists kinds of part."""
    PROGRAMS: ClassVar[tuple[str, ...]]
    VARIABLES: ClassVar[tuple[str, ...]]
    """The environment variables that change what its commands do."""

    def claims(self, argv: list[str]) -> bool:
        """Say whether a command is one of its own that teleoperates."""

    def suggest(
        self, attached: list[Attached], variables: Mapping[str, str]
    ) -> tuple[str, str] | None:
        """Return a command that teleoperates what a scan has found, and what of it is a guess."""

    def draft(self, draft: DraftProfile, line: CommandLine, file: str | None) -> dict[str, object]:
        """Add a command's devices and goals to a draft, and return its fields for pipeline.yaml.

        If the command stands in a `file` of the workspace, add its settings too.
        """

    def read(self, line: CommandLine, option: str) -> str | None:
        """Return the value that an option has, wherever it comes from."""

    def write(self, line: CommandLine, option: str, value: str) -> str:
        """Return the command's text with an option changed."""

    def serial_ports(self, line: CommandLine) -> list[str]:
        """List the serial ports that a command opens."""

    def launch(self, line: CommandLine, ports: Mapping[str, str], scratch: Path) -> list[str]:
        """Return arguments that use other `ports`, run until stopped, and save to `scratch`."""

    def instruction(self, line: CommandLine, part: str, verb: Verb) -> str:
        """Return how a step on a part is done with this software, or nothing."""


def load_stack(name: str) -> Stack:
    """Return the stack of a name."""
    stack: Stack = load_plugin(GROUP, name, "stack")()
    return stack


def stacks() -> dict[str, Stack]:
    """Return every stack that is installed, by name."""
    return {name: load_stack(name) for name in plugin_names(GROUP)}


def stack_claiming(argv: list[str]) -> str | None:
    """Name the stack that a command belongs to."""
    return next((name for name, stack in stacks().items() if stack.claims(argv)), None)
