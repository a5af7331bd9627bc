"""The spine-lab command. docs/command-line.md has its contract.

Every module of commands is loaded to build the help. So at its top such a module imports only
click and a few constants, and each command imports what it uses when it runs.
"""

import gc
import io
import json
import sys
from contextlib import redirect_stdout

import click

from spine_lab.cli import (
    agents,
    cases,
    deployment,
    exports,
    missions,
    profiles,
    reality,
    recordings,
    rigs,
    ros,
    studies,
    teaching,
    teams,
    trials,
    twins,
    velocity,
    vision,
)
from spine_lab.cli.outcome import Group, Outcome
from spine_lab.engine.errors import SpineError


@click.group(cls=Group)
@click.version_option(package_name="spine-lab")
def root() -> None:
    """Debug robot rigs, and run robot teams, real or simulated."""


for _command in (
    *trials.COMMANDS,
    twins.twin,
    twins.faults,
    rigs.scan,
    rigs.rig,
    *cases.COMMANDS,
    profiles.profile,
    *agents.COMMANDS,
    *missions.COMMANDS,
    *teams.COMMANDS,
    Group(
        "ros",
        commands=[*ros.COMMANDS, *velocity.COMMANDS, vision.vision, *deployment.COMMANDS],
        help="Run a team on ROS 2, from SPINE-HT's team file.",
    ),
    *studies.COMMANDS,
    recordings.recording,
    *exports.COMMANDS,
    *reality.COMMANDS,
    *teaching.COMMANDS,
):
    root.add_command(_command)
recordings.recording.add_command(reality.fit)
recordings.recording.add_command(vision.objects)


def run(arguments: list[str]) -> int:
    """Run one command. Returns 0 if it worked, 1 if its subject is not right, 2 for bad input."""
    as_json = "--json" in arguments
    try:
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            outcome = root.main(arguments, "spine-lab", standalone_mode=False)
    except (SpineError, click.ClickException, OSError) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        is_help = isinstance(error, click.exceptions.NoArgsIsHelpError)
        _complain(message, as_json, prefix="" if is_help else "spine-lab: ")
        return 2
    except click.Abort:
        _complain("interrupted; the same command takes it up again", as_json)
        return 130
    if not isinstance(outcome, Outcome):
        return 0
    click.echo(json.dumps(outcome.data, indent=1) if as_json else outcome.text)
    return 0 if outcome.is_right else 1


def _complain(message: str, as_json: bool, prefix: str = "spine-lab: ") -> None:
    click.echo(json.dumps({"error": message}) if as_json else prefix + message, err=not as_json)


def main() -> None:
    """Run the command line that the process was started with."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A pipe on Windows has few characters.
    # Imports make many objects and no garbage. Collecting every 700 costs a fifth of their time.
    gc.set_threshold(20_000)
    code = run(sys.argv[1:])
    gc.freeze()  # Nor need they be searched once more at the exit.
    sys.exit(code)
