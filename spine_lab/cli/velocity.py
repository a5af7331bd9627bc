"""Commands that pass Nav2's velocities on to a base. Each runs until it is stopped."""

import dataclasses
from contextlib import closing
from typing import Any

import click

from spine_lab.cli.options import POSITIVE, Decorator, together
from spine_lab.cli.outcome import Command
from spine_lab.cli.ros import until_stopped

_INDEX = click.IntRange(0, 63)


def _option(name: str, default: Any, text: str, kind: Any = None) -> Decorator:
    return click.option(name, default=default, type=kind, show_default=True, help=text)


_velocity_node = together(
    _option("--namespace", "/", "For topics with no leading slash."),
    until_stopped,
    _option("--timeout", 0.25, "Seconds after which a command is stale.", POSITIVE),
    _option("--stamped-in", True, "Whether it reads TwistStamped, or Twist.", bool),
)
_deadman_options = together(
    _option("--deadman-timeout", 0.5, "Seconds after which the joystick is lost.", POSITIVE),
    _option("--deadman-button", None, "A button that must be held instead.", _INDEX),
    _option("--deadman-axis", 4, "The axis that must be at +1.", _INDEX),
)
_stamped_out = _option("--stamped-out", True, "Whether it writes TwistStamped, or Twist.", bool)


@click.command(cls=Command)
@_velocity_node
@_option("--input", "cmd_vel_nav", "Nav2's velocities.")
@_option("--output", "joy", "Where the base reads a joystick.")
@_option("--joy", "joy", "The operator's joystick.")
@_option("--full-speed", 2.0, "The base's speed at full stick, in m/s.", POSITIVE)
@_option("--full-turn", 4.0, "Its rate of turn at full stick, in rad/s.", POSITIVE)
@_option("--linear-axis", 3, "The axis that drives.", _INDEX)
@_option("--angular-axis", 2, "The axis that turns.", _INDEX)
@_option("--enable-button", None, "A button that the base needs held to drive.", _INDEX)
@_deadman_options
def vel_to_joy(**given: Any) -> None:
    """Drive a Jackal through its joystick input, while the operator's dead-man is held."""
    from spine_lab.hardware.ros2.velocity import Joystick

    _relay("vel_to_joy", Joystick(**_take(given, Joystick)), given)


@click.command(cls=Command)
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


@click.command(cls=Command)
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


COMMANDS = (vel_to_joy, twist_converter, safety_controller)
