"""Commands that work on a profile."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import spine_lab
from spine_lab.cli.models import model_options
from spine_lab.cli.options import PATH, folder_argument
from spine_lab.cli.outcome import Group, Outcome, rig_in


@click.group(cls=Group)
def profile() -> None:
    """Work on what the debugger knows about a rig."""


@profile.command()
@folder_argument
@click.option("--workspace", type=PATH, help="Make DIR for this software.")
@click.option("--document", "documents", multiple=True, help="A Markdown, text, PDF or facts file.")
@click.option("--take", multiple=True, metavar="CATEGORY", help="Take its new draft; or `all`.")
@click.option("--live/--offline", default=True, help="Whether the rig is there to be run.")
@model_options
def build(folder: Path, workspace: Path | None, **options: Any) -> Outcome:
    """Draft a profile from the rig's documents and working software, confirm it, and seal it."""
    from spine_lab.assembly.person import Person, Terminal
    from spine_lab.assembly.rig import new_rig_folder

    if workspace:
        with new_rig_folder(folder, workspace):
            pass
    rig = rig_in(folder)
    has_a_person = sys.stdin.isatty() and not click.get_current_context().meta["yes"]
    confirm = Person(Terminal()).confirm if has_a_person else None
    result = spine_lab.build_profile(rig, confirm=confirm, **options)
    data = asdict(result) | {"sealed": not result.problems, "usage": result.usage.model_dump()}
    return Outcome(data, repr(result), not result.problems)


@profile.command()
@folder_argument
def doctor(folder: Path) -> Outcome:
    """Validate the profile of a rig folder, or a profile folder, and seal it."""
    problems = spine_lab.doctor(folder / "profile" if (folder / "profile").is_dir() else folder)
    text = (
        "\n".join(problems)
        or "The profile has no problems. It is sealed, so any later change is noticed."
    )
    return Outcome({"problems": problems}, text, not problems)
