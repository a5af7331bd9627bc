"""Commands that run a team on ROS 2. Each runs until it is stopped."""

import functools
import logging
import math
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spine_lab.cli.models import model_options
from spine_lab.cli.options import (
    PATH,
    physics_option,
    ros_options,
    team_argument,
    together,
)
from spine_lab.cli.outcome import Command, rig_in
from spine_lab.engine.budget import Budget
from spine_lab.engine.errors import InputError

if TYPE_CHECKING:
    from spine_lab.engine.model import Model

_graph_option = click.option("--graph", type=PATH, help="The map, in place of TEAM's init_graph.")
_folder_option = click.option(
    "--folder",
    type=PATH,
    default="spine-lab-state",
    show_default=True,
    help="Where journals and logbooks are kept across restarts.",
)


def until_stopped(command: Callable[..., None]) -> Any:
    """Make a command end cleanly on Ctrl-C or SIGTERM, and give it the options that find ROS."""

    @ros_options
    @functools.wraps(command)
    def run(**options: Any) -> None:
        for name, value in options.items():
            if isinstance(value, float) and not math.isfinite(value):
                raise InputError(f"--{name.replace('_', '-')} needs a number, not {value}")
        logging.basicConfig(format="%(message)s")
        logging.getLogger("spine_lab").setLevel(logging.INFO)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            command(**options)

    return run


team_node = together(team_argument, until_stopped)


@click.command(cls=Command)
@team_node
@_graph_option
@_folder_option
@click.option("--sim-time", is_flag=True, help="Use /clock for the time, as a twin needs.")
@model_options
def coordinator(model: "Model | None", budget: Budget, **options: Any) -> None:
    """Serve missions on /spine_ht/mission. After a kill, the same command resumes the last."""
    from spine_lab.assembly.ros.coordinator import CoordinatorNode
    from spine_lab.assembly.ros.team import RosTeam
    from spine_lab.engine.lock import locked

    journals = options["folder"] / "missions"
    with locked(journals, patience_s=0), RosTeam(**options) as team:
        CoordinatorNode(team, journals, model=model, budget=budget).run()


@click.command(cls=Command)
@team_node
@click.argument("name")
@_graph_option
@_folder_option
@click.option("--start-x", default=0.0, help="Where its odometry's origin lies on the map, in m.")
@click.option("--start-y", default=0.0)
@click.option("--start-yaw", default=0.0, help="Its odometry's x axis, in radians from east.")
@click.option("--remap", multiple=True, metavar="FROM:=TO", help="Such as odom:=/dlio/odom.")
@click.option(
    "--namespace", default="", help="Of its own topics and Nav2, such as /, if not TEAM's."
)
@click.option("--use-mocha", default=False, type=bool, help="true if MOCHA carries its link.")
@click.option("--drive-option", multiple=True, metavar="KEY=VALUE", help="For its drive back end.")
@click.option("--spot", metavar="HOST", help="A Spot's address.")
@click.option("--spot-certificate", help="A PEM file to trust, in place of the maker's.")
@click.option("--refine", is_flag=True, help="Let the model choose behaviours too.")
@click.option(
    "--rig", metavar="DIR", help="Its rig folder, to repair it. --yes allows test drives."
)
@model_options
def robot(model: "Model | None", budget: Budget, **given: Any) -> None:
    """Run the autonomy server of the ground robot NAME. The model answers its inspections."""
    from spine_lab.adapters.grid import Pose
    from spine_lab.assembly.ros.deployment import Deployment
    from spine_lab.assembly.ros.robot import RobotServer
    from spine_lab.engine.model import ModelSession
    from spine_lab.hardware.ros2.node import Ros

    if given["refine"] and not model:
        raise InputError("--refine goes with --model")
    if given["refine"] and model and model.name.startswith("local:"):
        raise InputError("a local: model answers only inspections; leave out --refine")
    RobotServer(
        Deployment(given["team_file"], given["graph"]),
        given["name"],
        Ros(given["python"], given["setup"], given["remap"]),
        Pose(given["start_x"], given["start_y"], given["start_yaw"]),
        given["folder"],
        vision=ModelSession(model, budget) if model else None,
        drive_options=dict(option.partition("=")[::2] for option in given["drive_option"]),
        namespace=given["namespace"],
        use_mocha=given["use_mocha"],
        refines=given["refine"],
        spot=(given["spot"], given["spot_certificate"]) if given["spot"] else None,
        rig=rig_in(given["rig"]) if given["rig"] else None,
    ).run()


@click.command(cls=Command)
@team_node
@_graph_option
@click.option("--world", help="The truth: a world's name or file. By default all is as on the map.")
@physics_option
@click.option("--speed", type=click.FloatRange(0.1, 50), default=1.0, help="Multiple of real time.")
@click.option("--loss", type=click.FloatRange(0, 1), default=0.0, help="Share of messages lost.")
@click.option(
    "--fault",
    nargs=3,
    multiple=True,
    metavar="KIND TARGET SECONDS",
    help="Inject a fault at that time.",
)
def twin(team_file: Path, graph: Path | None, world: str | None, **given: Any) -> None:
    """Stand in for all the robots. Run the coordinator with --sim-time."""
    from spine_lab.assembly.field import FieldTwin
    from spine_lab.assembly.ros.deployment import Deployment
    from spine_lab.assembly.ros.twin import serve_twin
    from spine_lab.hardware.ros2.node import Ros

    team = Deployment(team_file, graph)
    faults = [dict(zip(("kind", "target", "at_s"), f, strict=True)) for f in given["fault"]]
    field = FieldTwin(
        world or team.prior, team_file, faults=faults, physics=given["physics"], prior=team.prior
    )
    serve_twin(field, team, Ros(given["python"], given["setup"]), given["speed"], given["loss"])


COMMANDS = (coordinator, robot, twin)
