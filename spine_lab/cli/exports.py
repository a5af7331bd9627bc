"""The command that writes a study as a zip file, or a case, a mission or a recording as MCAP."""

from pathlib import Path

import click

import spine_lab
from spine_lab.cli.options import PATH
from spine_lab.cli.outcome import Command, Outcome


@click.command(cls=Command)
@click.argument("source", type=PATH)
@click.argument("file", type=PATH)
@click.option("--units", help="Of a recording's joints, if it does not show them.")
@click.option("--fps", type=float, help="The rate of a recording that has no times.")
def export(source: Path, file: Path, units: str | None, fps: float | None) -> Outcome:
    """Write a study as one zip FILE, or a case, a mission or a recording as FILE.mcap.

    For MCAP, which Foxglove and Rerun open, SOURCE is a rig's folder, a journal or a recording.
    """
    if file.suffix.lower() == ".mcap":
        written = spine_lab.export_mcap(source, file, units, fps)
    else:
        written = spine_lab.Results(source).export(file)
    return Outcome({"file": str(written)}, f"Wrote {file}")


COMMANDS = (export,)
