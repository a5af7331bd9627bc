"""What every command returns, and the options that every command takes."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from spine_lab.assembly.rig import Rig
    from spine_lab.assembly.twin import Twin


@dataclass(frozen=True)
class Outcome:
    """A result, as JSON and as text. `is_right` decides between exit codes 0 and 1."""

    data: Any
    text: str
    is_right: bool = True


def _note_yes(context: click.Context, option: click.Parameter, given: bool) -> None:
    context.meta["yes"] = given or context.meta.get("yes", False)


def rig_in(folder: Path) -> "Twin | Rig":
    """Take up the rig that a command is for."""
    from spine_lab.assembly.rig import open_rig

    return open_rig(folder, yes=click.get_current_context().meta["yes"])


class Command(click.Command):
    """A command that takes --json and --yes."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        flag = partial(click.Option, is_flag=True, expose_value=False)
        self.params += [
            flag(["--json"], help="Print one JSON value and nothing else."),
            flag(["--yes"], help="Confirm motion and edits beforehand.", callback=_note_yes),
        ]


class Group(Command, click.Group):
    """A group of such commands, listed in the order in which they are used."""

    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the names as they were added."""
        return list(self.commands)
