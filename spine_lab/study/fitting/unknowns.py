"""The numbers of a servo that a fit looks for, in the form in which a recording shows them.

A joint that gravity does not load shows only its damping, friction, armature and torque limit over
its stiffness. So those ratios are the unknowns, and a scale that cannot be seen leaves the others
well determined.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from spine_lab.sim.physics.actuator import Servo, ServoNumber
from spine_lab.sim.physics.engine import Array


@dataclass(frozen=True)
class Unknown:
    """One number of a servo.

    Attributes:
        unit: Of the servo's number.
        prior_sd: How far it is expected to be from the shipped value, in the fit's coordinate.
        step: For a finite difference, in that coordinate.
        motion: What shows it.
        is_log: Whether the coordinate is its logarithm.
        is_ratio: Whether it is first divided by the stiffness.
        least: The lower bound of the coordinate.
    """

    name: ServoNumber
    unit: str
    prior_sd: float
    step: float
    motion: str
    is_log: bool = False
    is_ratio: bool = False
    least: float = -math.inf


_LEAST_LAG = math.log(0.008)  # Shorter than a tick, the integration is not stable.
UNKNOWNS = (
    Unknown("delay_s", "s", 0.1, 0.002, "sudden starts and stops", least=0),
    Unknown(
        "stiffness",
        "N m/rad",
        0.5,
        0.03,
        "holds in poses that gravity loads differently, or with the base tilted",
        is_log=True,
    ),
    Unknown("damping", "N m s/rad", 1.0, 0.03, "slow and fast sweeps", True, True, _LEAST_LAG),
    Unknown("friction", "N m", 0.02, 0.0005, "slow reversals and rests", is_ratio=True, least=0),
    Unknown("backlash", "rad", 0.02, 0.0005, "slow reversals and rests", least=0),
    Unknown("offset", "rad", 0.02, 0.001, "holds in many poses, reached from both sides"),
    Unknown("armature", "kg m²", 0.7, 0.05, "brisk shaking", is_log=True, is_ratio=True),
    Unknown("max_speed", "rad/s", 0.5, 0.03, "a long swing, faster than it can follow", True),
    Unknown("max_torque", "N m", 0.3, 0.03, "a sudden large step, against gravity", True, True),
)


def coordinates(servo: Servo) -> Array:
    """Return a servo's place in the space that a fit searches."""
    values = []
    for unknown in UNKNOWNS:
        value = getattr(servo, unknown.name) / (servo.stiffness if unknown.is_ratio else 1)
        values.append(max(math.log(max(value, 1e-9)) if unknown.is_log else value, unknown.least))
    return np.array(values)


def servo_at(place: Array, like: Servo) -> Servo:
    """Return the servo at a place, with the position limits of another."""
    numbers = {
        unknown.name: math.exp(value) if unknown.is_log else value
        for unknown, value in zip(UNKNOWNS, place.tolist(), strict=True)
    }
    for unknown in UNKNOWNS:
        if unknown.is_ratio:
            numbers[unknown.name] *= numbers["stiffness"]
    return replace(like, **numbers)
