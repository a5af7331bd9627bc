"""Changes the servos of a twin's follower: by three numbers for the arm, or joint by joint."""

import math
from dataclasses import asdict, dataclass
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

from spine_lab.assembly.twin import Twin
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.physics.actuator import Servo


class Tuning(NamedTuple):
    """Adds delay and backlash to every joint of a twin's follower, and scales its stiffness."""

    delay_s: float = 0.0
    """Extra delay, in seconds."""
    gain: float = 1.0
    """Multiplies the stiffness of its servos."""
    play: float = 0.0
    """Backlash: the radians by which a command must move before the joint does."""

    def apply(self, twin: Twin, side: str | None = None) -> None:
        """Apply it to a twin's follower. `side` is needed only if the twin has several."""
        _update(twin, side, **self._asdict())


@dataclass(frozen=True)
class FittedTuning:
    """A servo for each joint. `delay_s`, `gain` and `play` give the nearest `Tuning`."""

    servos: tuple[Servo, ...]
    shipped: tuple[Servo, ...]

    def apply(self, twin: Twin, side: str | None = None) -> None:
        """Give it to a follower of a twin, in place of any earlier tuning. Faults add to it."""
        numbers = [
            {name: value for name, value in asdict(servo).items() if math.isfinite(value)}
            for servo in self.servos
        ]
        _update(twin, side, fitted=numbers, **Tuning()._asdict())

    @property
    def delay_s(self) -> float:
        """The joints' mean delay, beyond the shipped one."""
        return fmean(new.delay_s - old.delay_s for new, old in self._pairs)

    @property
    def gain(self) -> float:
        """Their stiffness over their damping, as a share of the shipped ratio."""
        return geometric_mean(
            new.stiffness / new.damping * old.damping / old.stiffness for new, old in self._pairs
        )

    @property
    def play(self) -> float:
        """How much further a command must move before they do, from backlash and friction."""
        return fmean(_dead_band(new) - _dead_band(old) for new, old in self._pairs)

    @property
    def _pairs(self) -> list[tuple[Servo, Servo]]:
        return list(zip(self.servos, self.shipped, strict=True))


def _dead_band(servo: Servo) -> float:
    return servo.backlash + servo.friction / servo.stiffness


def _update(twin: Twin, side: str | None, **state: Any) -> None:
    with twin.stage() as stage:
        rig = stage.world.rig
        if side is None and len(rig.scene.arms) > 1:
            raise InputError(f"name a side: {', '.join(rig.scene.arms)}")
        side = choose(side or next(iter(rig.scene.arms)), rig.scene.arms, "side")
        joints, fitted = len(rig.scene.arms[side].rest), state.get("fitted")
        if fitted and len(fitted) != joints:
            raise InputError(f"the fit is of {len(fitted)} joints, and this follower has {joints}")
        for name, part in rig.parts.items():
            if (part.side, part.role) == (side, "follower") and part.has_joints:
                stage.world.update(name, **state)
