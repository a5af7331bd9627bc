"""Commands that prepare a team for the field. Unlike the other `ros` commands, they end."""

from pathlib import Path

import click

from spine_lab.cli.options import PATH, ros_options, team_argument
from spine_lab.cli.outcome import Command, Outcome


@click.command(cls=Command)
@team_argument
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--wait", default=10.0, show_default=True, help="Seconds for things to appear.")
@ros_options
def preflight(
    team_file: Path, names: tuple[str, ...], wait: float, python: str, setup: str | None
) -> Outcome:
    """Say which topic, transform or server each robot lacks. No command is sent."""
    from spine_lab.assembly.ros.preflight import Preflight
    from spine_lab.hardware.ros2.node import Ros

    found = Preflight.run(team_file, names, Ros(python, setup), wait)
    return Outcome(found.model_dump(mode="json"), str(found), found.ready)


@click.command(cls=Command)
@team_argument
@click.option("--folder", type=PATH, default="mocha", show_default=True, help="Where to write.")
@click.option("--teaming-msgs", is_flag=True, help="The computers have SPINE-HT's teaming_msgs.")
def mocha(team_file: Path, folder: Path, teaming_msgs: bool) -> Outcome:
    """Write MOCHA's configuration, and a launch file of it for each computer."""
    from spine_lab.assembly.ros.mocha import write_mocha_files

    written = list(map(str, write_mocha_files(team_file, folder, teaming_msgs)))
    lines = ["Wrote:", *(f"  {path}" for path in written), "Copy the folder to every computer."]
    return Outcome({"files": written}, "\n".join(lines))


COMMANDS = (preflight, mocha)
