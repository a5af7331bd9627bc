"""Commands that take a real rig in."""

from pathlib import Path
from typing import Any

import click

import spine_lab
from spine_lab.cli.options import PATH, folder_argument
from spine_lab.cli.outcome import Command, Group, Outcome
from spine_lab.engine.data import shipped, template_names


@click.command(cls=Command)
@click.option("--twin", type=PATH, help="A twin to scan, in place of this computer.")
def scan(twin: Path | None) -> Outcome:
    """List the servos, cameras and CAN links, and say what is wrong. Nothing moves."""
    from spine_lab.assembly.scan import Scan

    found = Scan.run(twin, yes=click.get_current_context().meta["yes"])
    return Outcome(found.model_dump(), str(found), not found.problems)


@click.group(cls=Group)
def rig() -> None:
    """Point the debugger at a real rig."""


@rig.command()
@folder_argument
@click.option("--command", help="The command that you type to teleoperate, in quotes.")
@click.option("--profile", help=f"Or: {', '.join(template_names())}, or a profile folder.")
@click.option("--workspace", type=PATH, help="With --profile: your software.")
@click.option("--twin", type=PATH, help="A twin to stand in for the hardware.")
@click.option("--interpreter", help="The Python that your software runs on.")
@click.option("--conda", help="The conda environment that it runs in.")
def new(
    folder: Path, command: str | None, profile: str | None, workspace: Path | None, **options: Any
) -> Outcome:
    """Make a rig folder, find the parts, and ask which is which. Nothing moves."""
    from spine_lab.adapters import Workspace
    from spine_lab.assembly.locating import missing_scripts
    from spine_lab.profile import load_bindings, load_profile

    notes: list[str] = []
    options["tell"] = notes.append
    if command is not None and not (profile or workspace):
        made = spine_lab.adopt_command(folder, command, **options)
    elif profile and workspace and command is None:
        made = spine_lab.adopt(folder, profile, workspace, **options)
    else:
        raise click.UsageError("give either --command, or --profile and --workspace")
    status = spine_lab.check(made)
    bindings = load_bindings(folder)
    found = [
        f"  {part}: {', '.join(filter(None, fields.values()))}" for part, fields in bindings.items()
    ]
    lines = [f"Made {folder}. Parts found: {len(found)}.", *found, "", str(status)]
    data = status.as_json() | {"folder": str(folder), "bindings": bindings, "notes": notes}
    lines += ["", *notes] if notes else []
    if missing_scripts(load_profile(folder / "profile"), Workspace(folder / "workspace")):
        return Outcome(data, "\n".join(lines), is_right=False)
    return Outcome(data, "\n".join([*lines, "", f"Next: spine-lab debug start {folder}"]))


@rig.command()
def rules() -> Outcome:
    """Print udev rules for the cameras and the serial adapters."""
    text = shipped("hardware", "70-spine-lab.rules").read_text(encoding="utf-8")
    return Outcome({"rules": text}, text.rstrip())
