"""Commands that run a team on ROS 2. Each runs until it is stopped."""

import dataclasses
import functools
import logging
import math
import signal
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spine_lab.cli.models import model_options
from spine_lab.cli.outcome import PATH, Group, physics_option, rig_in
from spine_lab.engine.budget import Budget
from spine_lab.engine.errors import InputError
from spine_lab.hardware.ros2 import SYSTEM_PYTHON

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


@click.group(cls=Group)
def ros() -> None:
    """Run a team on ROS 2, from SPINE-HT's team file."""


def _node(command: Callable[..., None]) -> click.Command:
    """Add a command that takes a team file."""
    return _until_stopped(click.argument("team_file", metavar="TEAM", type=PATH), command)


def _until_stopped(first: Callable[[Any], Any], command: Callable[..., None]) -> click.Command:
    """Add a command that ends cleanly on Ctrl-C or SIGTERM. `first` is its first parameter."""

    @ros.command()
    @first
    @click.option("--python", default=SYSTEM_PYTHON, show_default=True, help="The one with rclpy.")
    @click.option("--setup", help="A script to source first, such as ROS's setup.bash.")
    @functools.wraps(command)
    def until_stopped(**options: Any) -> None:
        for name, value in options.items():
            if isinstance(value, float) and not math.isfinite(value):
                raise InputError(f"--{name.replace('_', '-')} needs a number, not {value}")
        logging.basicConfig(format="%(message)s")
        logging.getLogger("spine_lab").setLevel(logging.INFO)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            command(**options)

    return until_stopped


@_node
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


@_node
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


@_node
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


_POSITIVE, _INDEX = click.FloatRange(0, min_open=True), click.IntRange(0, 63)


def _option(name: str, default: Any, text: str, kind: Any = None) -> Callable[[Any], Any]:
    return click.option(name, default=default, type=kind, show_default=True, help=text)


def _velocity_node(command: Callable[..., None]) -> click.Command:
    """Add a command that passes velocities on."""
    for option in (
        _option("--stamped-in", True, "Whether it reads TwistStamped, or Twist.", bool),
        _option("--timeout", 0.25, "Seconds after which a command is stale.", _POSITIVE),
    ):
        command = option(command)
    return _until_stopped(_option("--namespace", "/", "For topics with no leading slash."), command)


def _deadman_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        _option("--deadman-axis", 4, "The axis that must be at +1.", _INDEX),
        _option("--deadman-button", None, "A button that must be held instead.", _INDEX),
        _option("--deadman-timeout", 0.5, "Seconds after which the joystick is lost.", _POSITIVE),
    ):
        command = option(command)
    return command


_stamped_out = _option("--stamped-out", True, "Whether it writes TwistStamped, or Twist.", bool)


@_velocity_node
@_option("--input", "cmd_vel_nav", "Nav2's velocities.")
@_option("--output", "joy", "Where the base reads a joystick.")
@_option("--joy", "joy", "The operator's joystick.")
@_option("--full-speed", 2.0, "The base's speed at full stick, in m/s.", _POSITIVE)
@_option("--full-turn", 4.0, "Its rate of turn at full stick, in rad/s.", _POSITIVE)
@_option("--linear-axis", 3, "The axis that drives.", _INDEX)
@_option("--angular-axis", 2, "The axis that turns.", _INDEX)
@_option("--enable-button", None, "A button that the base needs held to drive.", _INDEX)
@_deadman_options
def vel_to_joy(**given: Any) -> None:
    """Drive a Jackal through its joystick input, while the operator's dead-man is held."""
    from spine_lab.hardware.ros2.velocity import Joystick

    _relay("vel_to_joy", Joystick(**_take(given, Joystick)), given)


@_velocity_node
@_option("--input", "cmd_vel_nav", "Nav2's velocities.")
@_option("--output", "autonomous/cmd_vel", "For the safety controller.")
@_option("--scale-x", 1.0, "Multiplies the speed. Below 0, the base drives backwards.")
@_option("--scale-z", 1.0, "Multiplies the rate of turn.")
@_stamped_out
def twist_converter(**given: Any) -> None:
    """Scale Nav2's velocities, and convert between Twist and TwistStamped."""
    from spine_lab.hardware.ros2.velocity import Twist

    _relay("twist_converter", Twist(**_take(given, Twist)), given)


@_velocity_node
@_option("--input", "autonomous/cmd_vel", "The velocities to pass on.")
@_option("--output", "auto_mode/cmd_vel", "Where the base reads them.")
@_option("--joy", "joy_teleop/joy", "The operator's joystick.")
@_stamped_out
@_deadman_options
def safety_controller(**given: Any) -> None:
    """Pass velocities on to a Husky, while the operator's dead-man is held."""
    from spine_lab.hardware.ros2.velocity import Twist

    _relay("safety_controller", Twist(given["stamped_out"]), given)


def _take(given: dict[str, Any], settings: Any) -> dict[str, Any]:
    return {field.name: given[field.name] for field in dataclasses.fields(settings)}


def _relay(name: str, output: Any, given: dict[str, Any]) -> None:
    from spine_lab.hardware.ros2.node import Node, Ros
    from spine_lab.hardware.ros2.velocity import Deadman, Gate, Topics, relay

    deadman = None
    if "joy" in given:
        deadman = Deadman(given["deadman_axis"], given["deadman_button"], given["deadman_timeout"])
    topics = Topics(given["input"], given["stamped_in"], given["output"], given.get("joy", ""))
    with closing(Node(name, given["namespace"], Ros(given["python"], given["setup"]))) as node:
        relay(node, topics, Gate(output, given["timeout"], deadman))
