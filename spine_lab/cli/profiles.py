"""Commands that work on a profile."""

from pathlib import Path

import click

import spine_lab
from spine_lab.cli.outcome import Group, Outcome, folder_argument


@click.group(cls=Group)
def profile() -> None:
    """Work on what the debugger knows about a rig."""


@profile.command()
@folder_argument
def doctor(folder: Path) -> Outcome:
    """Validate the profile of a rig folder, or a profile folder, and seal it."""
    problems = spine_lab.doctor(folder / "profile" if (folder / "profile").is_dir() else folder)
    text = "\n".join(problems) or "The profile is sound, and sealed."
    return Outcome({"problems": problems}, text, not problems)
