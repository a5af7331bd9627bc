"""Commands for recordings of a rig: LeRobot datasets, bags, tables and traces."""

from pathlib import Path
from typing import get_args

import click

import spine_lab
from spine_lab.cli.options import PATH
from spine_lab.cli.outcome import Group, Outcome
from spine_lab.devices import ArmKind

path_argument = click.argument("path", type=PATH)
units_option = click.option(
    "--units",
    help="Those of the joints, if the recording does not show them: radians, degrees, "
    "millidegrees, ticks, normalized, or the follower's LeRobot calibration file.",
)
fps_option = click.option("--fps", type=float, help="The rate of a recording that has no times.")
topics_option = click.option(
    "--topics",
    nargs=2,
    metavar="COMMANDS POSITIONS",
    help="A bag's two topics, if their names do not tell.",
)


@click.group(cls=Group)
def recording() -> None:
    """Work with a recording: a LeRobot dataset, a bag, a table or a trace."""


@recording.command()
@path_argument
@units_option
@fps_option
@topics_option
@click.option(
    "--arm",
    type=click.Choice(get_args(ArmKind), case_sensitive=False),
    help="Whose tolerances to use. By default, those of the recording's robot.",
)
@click.option("--report", type=PATH, metavar="FILE", help="Also write an HTML page, with plots.")
def check(
    path: Path,
    units: str | None,
    fps: float | None,
    topics: tuple[str, str] | None,
    arm: str | None,
    report: Path | None,
) -> Outcome:
    """Tell whether the rig that made a recording was sound. Exit with 1 if it was not."""
    found = spine_lab.check_recording(spine_lab.load_trace(path, units, fps, topics), arm=arm)
    if report:
        found.report(report)
    return Outcome(found.as_json(), repr(found), found.healthy)
