"""The numbers of a position servo, and what its controller makes of a command."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

FULL_TORQUE_AT, LAG_S = 0.02, 0.03
"""An industrial servo saturates at this error, in radians, and closes it in this time."""
ROTOR_INERTIA = 0.008
"""Geared rotor inertia per unit of a motor's torque, in kg m^2 / N m."""
BACK_DRIVE = 0.03
"""The share of a motor's torque that it takes to turn it when it is off."""
ServoNumber = Literal[
    "max_torque",
    "stiffness",
    "damping",
    "friction",
    "armature",
    "delay_s",
    "max_speed",
    "backlash",
    "offset",
    "min_position",
    "max_position",
]


@dataclass(frozen=True)
class Servo:
    """A position servo. The units are a hinge's; a slide has metres and newtons.

    Its torque is stiffness * error - damping * speed, within `max_torque`, less the dry friction.

    Attributes:
        max_torque: N m.
        stiffness: N m / rad. An arm sags by its load over this.
        damping: N m s / rad. A moving arm trails by damping / stiffness seconds.
        friction: Dry friction, N m.
        armature: The inertia of its rotor and gears at the joint, kg m^2.
        delay_s: From a command to its effect.
        max_speed: Of its setpoint, rad/s.
        backlash: How far a command must turn back before the joint does, halved. Radians.
        offset: Added to each command. Radians.
        min_position: The lowest command that it obeys, as calibration sets it. Radians.
        max_position: The highest.
    """

    max_torque: float
    stiffness: float
    damping: float
    friction: float = 0.0
    armature: float = 0.0
    delay_s: float = 0.0
    max_speed: float = math.inf
    backlash: float = 0.0
    offset: float = 0.0
    min_position: float = -math.inf
    max_position: float = math.inf

    @classmethod
    def industrial(cls, max_torque: float) -> Self:
        """Return a stiff servo with no delay, friction or backlash."""
        stiffness = max_torque / FULL_TORQUE_AT
        return cls(max_torque, stiffness, stiffness * LAG_S, armature=ROTOR_INERTIA * max_torque)

    @property
    def shaping(self) -> tuple[float, ...]:
        """The numbers that act on the command, before the physics engine gets it."""
        limits = self.min_position, self.max_position
        return self.delay_s, self.max_speed, self.backlash, self.offset, *limits

    @property
    def is_direct(self) -> bool:
        """Whether its setpoint is its command."""
        return self.shaping == (0, math.inf, 0, 0, -math.inf, math.inf)

    def at_strength(self, share: float) -> Self:
        """Return it with a share of its torque. At 0 it is off, and only friction holds."""
        if share:
            return replace(self, max_torque=share * self.max_torque)
        # A fitted friction includes the controller's dead band, which goes with the power.
        return replace(self, stiffness=0.0, damping=0.0, friction=BACK_DRIVE * self.max_torque)


class Setpoint:
    """Turns one servo's commands into setpoints: limited, delayed, and behind its backlash."""

    def __init__(self, servo: Servo, start: float, tick_s: float) -> None:
        ticks, self._share = divmod(servo.delay_s / tick_s, 1)
        self._ramp = deque([start] * (int(ticks) + 2), maxlen=int(ticks) + 2)
        self._step, self._backlash = servo.max_speed * tick_s, servo.backlash
        self._offset, self._low, self._high = servo.offset, servo.min_position, servo.max_position
        self._output = start

    def advance(self, command: float) -> float:
        """Take one tick's command, and return the setpoint."""
        ramp = self._ramp
        if not self._low <= command <= self._high:
            command = min(max(command, self._low), self._high)
        if abs(command - ramp[-1]) > self._step:
            command = ramp[-1] + math.copysign(self._step, command - ramp[-1])
        ramp.append(command)
        delayed = ramp[1] + self._share * (ramp[0] - ramp[1])
        if self._output < delayed - self._backlash:
            self._output = delayed - self._backlash
        elif self._output > delayed + self._backlash:
            self._output = delayed + self._backlash
        return self._output + self._offset

    def has_settled(self, command: float) -> bool:
        """Say whether the setpoint will stay as it is, for as long as a command does."""
        return self._ramp.count(min(max(command, self._low), self._high)) == len(self._ramp)


def setpoints(servo: Servo, commands: Sequence[float], tick_s: float) -> list[float]:
    """Return the setpoint at each tick, for the command at each."""
    return list(map(Setpoint(servo, commands[0], tick_s).advance, commands))
