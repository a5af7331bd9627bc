"""The small nodes between Nav2 and a base. Each passes a velocity on only while that is safe."""

import math
import threading
import time
from dataclasses import dataclass
from typing import NamedTuple

from spine_lab.engine.errors import InputError
from spine_lab.hardware.ros2.node import Message, Node, log

TWIST, TWIST_STAMPED = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"
JOY = "sensor_msgs/msg/Joy"
OWN_FRAME = "spine_lab"
"""Marks our own Joy messages, which come back if they share a topic with the operator's."""

TICK_S, STOP_FOR_S, CHECK_TYPES_EVERY_S = 0.02, 0.5, 3.0
"""A stop is repeated for a while. Then the node is silent, so that the operator can drive."""


def _twist_kind(is_stamped: bool) -> str:
    return TWIST_STAMPED if is_stamped else TWIST


@dataclass(frozen=True)
class Twist:
    """Writes a velocity as a Twist or a TwistStamped, scaled."""

    stamped_out: bool = True
    scale_x: float = 1.0
    scale_z: float = 1.0

    @property
    def kind(self) -> str:
        """The type of its messages."""
        return _twist_kind(self.stamped_out)

    def write(self, speed: float, turn: float) -> Message:
        """Return the message for a speed in m/s and a rate of turn in rad/s."""
        twist = {"linear": {"x": speed * self.scale_x}, "angular": {"z": turn * self.scale_z}}
        return {"header": {"stamp": "now"}, "twist": twist} if self.stamped_out else twist


@dataclass(frozen=True)
class Joystick:
    """Writes a velocity as stick positions. The axes are by default those of SPINE-HT's Jackal."""

    full_speed: float = 2.0
    full_turn: float = 4.0
    linear_axis: int = 3
    angular_axis: int = 2
    enable_button: int | None = None

    kind = JOY

    def __post_init__(self) -> None:
        if self.linear_axis == self.angular_axis:
            raise InputError(f"axis {self.linear_axis} cannot both drive and turn")

    def write(self, speed: float, turn: float) -> Message:
        """Return the message for a speed in m/s and a rate of turn in rad/s."""
        axes = [0.0] * max(8, self.linear_axis + 1, self.angular_axis + 1)
        axes[self.linear_axis] = min(max(speed / self.full_speed, -1.0), 1.0)
        axes[self.angular_axis] = min(max(turn / self.full_turn, -1.0), 1.0)
        buttons = [0] * max(8, (self.enable_button or 0) + 1)
        if self.enable_button is not None and (speed or turn):
            buttons[self.enable_button] = 1
        return {"header": {"stamp": "now", "frame_id": OWN_FRAME}, "axes": axes, "buttons": buttons}


class Deadman(NamedTuple):
    """What the operator holds to let the robot drive itself: an axis at +1, or else a button."""

    axis: int = 4
    button: int | None = None
    timeout_s: float = 0.5

    def is_held(self, joy: Message) -> bool:
        """Return whether a sensor_msgs/Joy has it held. One that lacks the control does not."""
        values, index = (
            (joy["axes"], self.axis) if self.button is None else (joy["buttons"], self.button)
        )
        return index < len(values) and 0.9 <= values[index] <= 1


class Gate:
    """Decides what goes to the base. Times are in seconds, on any one clock."""

    def __init__(
        self, output: Twist | Joystick, timeout_s: float = 0.25, deadman: Deadman | None = None
    ) -> None:
        self.output, self._timeout_s, self._deadman = output, timeout_s, deadman
        self._velocity, self._is_held = (0.0, 0.0), False
        self._commanded_at = self._joy_at = self._stopped_at = -math.inf
        self._is_passing = False

    def on_twist(self, message: Message, at: float) -> None:
        """Take a Twist or a TwistStamped, which arrived `at` that time."""
        twist = message.get("twist", message)
        self._velocity, self._commanded_at = (twist["linear"]["x"], twist["angular"]["z"]), at

    def on_joy(self, message: Message, at: float) -> None:
        """Take a message of the operator's joystick."""
        if self._deadman and message["header"]["frame_id"] != OWN_FRAME:
            self._is_held, self._joy_at = self._deadman.is_held(message), at

    def why_stopped(self, now: float) -> str:
        """Return why the robot may not move, or an empty string."""
        if self._deadman and now > self._joy_at + self._deadman.timeout_s:
            return "the operator's joystick is silent"
        if self._deadman and not self._is_held:
            return "the dead-man is not held"
        if now > self._commanded_at + self._timeout_s:
            return "no command comes"
        if not all(abs(value) < 1e3 for value in self._velocity):
            return "the command is not a usable number"
        return ""

    def message(self, now: float) -> Message | None:
        """Return what to publish: the command, a stop, or nothing."""
        was_passing, self._is_passing = self._is_passing, not self.why_stopped(now)
        if self._is_passing:
            return self.output.write(*self._velocity)
        if was_passing:
            self._stopped_at = now
        return self.output.write(0.0, 0.0) if now <= self._stopped_at + STOP_FOR_S else None


class Topics(NamedTuple):
    """Where a node reads velocities, whether stamped, where it writes, and the joystick."""

    commands: str
    is_stamped: bool
    output: str
    joy: str = ""


def relay(node: Node, topics: Topics, gate: Gate) -> None:
    """Pass velocities through a gate until interrupted. However it ends, a stop is sent."""
    if node.resolve(topics.commands) == node.resolve(topics.output):
        raise InputError(f"{topics.output} cannot be both the input and the output")
    publish, has_command = node.advertise(topics.output, gate.output.kind), threading.Event()
    node.on_exit(topics.output, gate.output.write(0.0, 0.0))

    def on_twist(message: Message, at: float) -> None:
        gate.on_twist(message, at)
        has_command.set()

    node.watch(topics.commands, _twist_kind(topics.is_stamped), on_twist, "sensor")
    if topics.joy:
        node.watch(topics.joy, JOY, gate.on_joy, "sensor")
    last_reason, check_at = None, time.monotonic() + CHECK_TYPES_EVERY_S
    while True:
        has_command.wait(TICK_S)
        has_command.clear()
        node.check()
        if message := gate.message(now := time.monotonic()):
            publish(message)
        if (reason := gate.why_stopped(now)) != last_reason:
            log.info(f"Stopped: {reason}" if reason else "Passing commands on")
            last_reason = reason
        if not message and now > check_at:
            check_at = math.inf if _warn_of_types(node, topics, gate) else now + CHECK_TYPES_EVERY_S


def _warn_of_types(node: Node, topics: Topics, gate: Gate) -> bool:
    """Warn, and return True, if the other end of a topic has another type. ROS says nothing."""
    survey = node.survey()
    for others, topic, own, option in (
        (survey.published, topics.commands, _twist_kind(topics.is_stamped), "--stamped-in"),
        (survey.subscribed, topics.output, gate.output.kind, "--stamped-out"),
    ):
        if (kind := others.get(name := node.resolve(topic), own)) != own:
            log.warning("The other end of %s has %s, not %s; see %s", name, kind, own, option)
            return True
    return False
