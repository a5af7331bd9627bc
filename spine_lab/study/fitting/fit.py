"""Fits each arm of a recording, and scores the result on what the fit has not seen."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from spine_lab.assembly.twin import Twin
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.progress import progress
from spine_lab.sim.physics.engine import ENGINES, Array, EngineName
from spine_lab.sim.rig import load_rig, rig_names
from spine_lab.study.fitting import identification
from spine_lab.study.fitting.clips import Clip, RecordedArm, recorded_arms, shortened
from spine_lab.study.fitting.identification import DELAYS_S, ITERATIONS, Estimate
from spine_lab.study.fitting.replay import Replayer
from spine_lab.study.fitting.tuning import FittedTuning
from spine_lab.study.fitting.unknowns import UNKNOWNS
from spine_lab.study.recordings.trace import Trace

LEAST_TRAVEL = 0.05
"""In radians, of some joint."""
PAST_A_STOP = 0.15
"""A joint that is measured further past the twin's stop, in radians, has another zero."""
UNSEEN_SECONDS = 240.0
SHIPPED, FITTED = "as shipped", "fitted"
LEGEND = "Servos. * Only its ratio to the stiffness is determined. ? It is not determined."


@dataclass(frozen=True)
class ArmFit:
    """One arm's fit.

    Attributes:
        joints: The recording's names.
        mount: The twin's arm.
        zeros: What is taken from each recorded angle to bring it within the twin's stops.
        unseen: The clips on which it is scored, less those zeros.
        delay_s: That which brings the commands nearest to the readings, where it was fitted.
        angles: By engine, and as shipped or fitted: the twin's angles in each unseen clip.
    """

    joints: tuple[str, ...]
    mount: str
    zeros: Array
    unseen: list[Clip]
    delay_s: float
    estimates: list[Estimate]
    tuning: FittedTuning
    angles: dict[tuple[EngineName, str], list[Array]]

    def mean_squares(self, angles: Sequence[Array]) -> Array:
        """Return each joint's mean square error, given its angles in each unseen clip."""
        errors = np.concatenate(angles) - np.concatenate([clip.measured for clip in self.unseen])
        squares: Array = np.nanmean(errors**2, axis=0)
        return squares


@dataclass(frozen=True, repr=False)
class Fit:
    """The servos with which a twin comes nearest to a recording."""

    trace: Trace
    rig: str | Path
    engines: tuple[EngineName, ...]
    arms: dict[str, ArmFit]

    def __repr__(self) -> str:
        gaps, servos = self.gaps.to_string(na_rep=""), self.servo_table().to_string()
        parts = (self.summary, f"RMS gap, in mrad\n{gaps}", f"{LEGEND}\n{servos}")
        return "\n\n".join([*parts, "\n".join(self.advice)]).strip()

    @property
    def tunings(self) -> dict[tuple[str, str], FittedTuning]:
        """By engine and side. The engines share their numbers."""
        return {(e, side): arm.tuning for e in self.engines for side, arm in self.arms.items()}

    def apply(self, twin: Twin, side: str | None = None) -> None:
        """Give a twin's followers the fitted servos: all that were recorded, or one side's."""
        if len(self.arms) == 1:
            (arm,) = self.arms.values()
            arm.tuning.apply(twin, side or arm.mount)
        else:
            for each in [choose(side, self.arms, "side")] if side else self.arms:
                self.arms[each].tuning.apply(twin, each)

    @property
    def rms_rad(self) -> dict[str, float]:
        """The error over all arm joints, on the first engine, where the fit has not seen."""

        def rms(angles: Callable[[ArmFit], Sequence[Array]]) -> float:
            squares = [arm.mean_squares(angles(arm)) for arm in self.arms.values()]
            return math.sqrt(np.concatenate(squares).mean())

        return {
            "shipped": rms(lambda arm: arm.angles[self.engines[0], SHIPPED]),
            "fitted": rms(lambda arm: arm.angles[self.engines[0], FITTED]),
            "delayed_commands": rms(lambda arm: [c.delayed(arm.delay_s) for c in arm.unseen]),
        }

    @property
    def summary(self) -> str:
        """`rms_rad`, in words."""
        shipped, fitted, delayed = (f"{1000 * rms:.1f}" for rms in self.rms_rad.values())
        seconds = sum(clip.seconds for clip in next(iter(self.arms.values())).unseen)
        return (
            f"From {self.trace.source}. Over {seconds:.0f} s that the fit has not seen, the fitted "
            f"twin is {fitted} mrad from the arm (RMS), the shipped twin {shipped}, and the "
            f"delayed commands {delayed}."
        )

    @cached_property
    def gaps(self) -> pd.DataFrame:
        """Each joint's RMS gap in milliradians, where the fit has not seen."""
        rows = {
            (physics, side, twin): dict(
                zip(
                    arm.joints,
                    1000 * arm.mean_squares(arm.angles[physics, twin]) ** 0.5,
                    strict=True,
                )
            )
            for physics in self.engines
            for side, arm in self.arms.items()
            for twin in (SHIPPED, FITTED)
        }
        index = pd.MultiIndex.from_tuples(rows, names=["physics", "side", "twin"])
        return pd.DataFrame(list(rows.values()), index=index).round(2)

    @property
    def parameters(self) -> pd.DataFrame:
        """For each arm, the `Tuning` that is nearest to its fit."""
        index = pd.MultiIndex.from_tuples(self.tunings, names=["physics", "side"])
        rows = [(each.delay_s, each.gain, each.play) for each in self.tunings.values()]
        return pd.DataFrame(rows, index=index, columns=["delay_s", "gain", "play"]).round(4)

    @cached_property
    def servos(self) -> pd.DataFrame:
        """Each joint's numbers, with their standard deviations and whether they are determined."""
        rows = {
            (side, joint, unknown.name): (
                getattr(estimate.servo, unknown.name),
                estimate.sd(unknown.name),
                unknown.unit,
                estimate.verdict(unknown),
                getattr(shipped, unknown.name),
            )
            for side, arm in self.arms.items()
            for joint, estimate, shipped in zip(
                arm.joints, arm.estimates, arm.tuning.shipped, strict=True
            )
            for unknown in UNKNOWNS
        }
        index = pd.MultiIndex.from_tuples(rows, names=["side", "joint", "number"])
        columns = ["value", "sd", "unit", "determined", "shipped"]
        return pd.DataFrame(list(rows.values()), index=index, columns=columns)

    def servo_table(self) -> pd.DataFrame:
        """Return `servos` as text, with a column for each joint."""
        servos = self.servos.reset_index()
        marks = servos.determined.map({"yes": "  ", "over stiffness": " *", "no": " ?"})
        values, sds = servos.value.round(4) + 0.0, servos.sd.round(4).clip(0.0001)
        cells = values.map("{:.3g}".format) + " ± " + sds.map("{:.2g}".format) + marks
        rows = servos.assign(cell=cells, number=servos.number + ", " + servos.unit)
        return rows.pivot_table("cell", ["side", "number"], "joint", "first", "", sort=False)

    @property
    def advice(self) -> list[str]:
        """What else the fit has found, and which motion would pin each number that it has not."""
        lines = [line for arm in self.arms.values() for line in _remarks(arm)]
        loose = self.servos[self.servos.determined == "no"].reset_index()
        for unknown in UNKNOWNS:
            if joints := list(dict.fromkeys(loose.joint[loose.number == unknown.name])):
                is_all = set(joints) == set(self.gaps.columns)
                which = "any joint" if is_all else ", ".join(joints)
                lines.append(f"To pin {unknown.name} for {which}, record {unknown.motion}.")
        return lines


def fit(
    trace: Trace, physics: str | Sequence[str] = "mujoco", rig: str | Path | None = None
) -> Fit:
    """Fit a twin's servos to two thirds of a recording, and score them on the last third.

    Args:
        trace: From `load_trace` or `record_trace`.
        physics: The engines on which to score the result.
        rig: A shipped rig's name or a rig's folder, if the recording does not name its robot.

    Returns:
        A Fit. Print it or call `plot()` to see the errors, and call `apply(twin)` to use it.
    """
    named = [physics] if isinstance(physics, str) else physics
    engines = tuple(dict.fromkeys(choose(name, ENGINES, "physics") for name in named))
    if not engines:
        raise InputError(f"name an engine: {', '.join(ENGINES)}")
    if not (rig := rig or trace.twin):
        known = ", ".join(rig_names())
        raise InputError(f"say which rig this is of, with rig= (--rig): {known}, or a folder")
    model = load_rig(rig)
    recorded, arms = recorded_arms(trace, model), {}
    with progress(total=ITERATIONS * len(recorded), desc="Fitting") as bar:
        for side, arm in recorded.items():
            arms[side] = _fit_arm(side, arm, Replayer(model.scene, arm.mount), engines, bar.update)
            bar.update(ITERATIONS * len(arms) - bar.n)
    return Fit(trace, rig, engines, arms)


def _fit_arm(
    side: str,
    arm: RecordedArm,
    replayer: Replayer,
    engines: Sequence[EngineName],
    on_step: Callable[[], object],
) -> ArmFit:
    if max(np.ptp(clip.commanded, axis=0).max() for clip in arm.training) < LEAST_TRAVEL:
        raise InputError(f"the {side} leader hardly moves in this recording; record it again")
    zeros = _zeros(arm.training, replayer.limits)
    training, unseen = (
        [replace(c, commanded=c.commanded - zeros, measured=c.measured - zeros) for c in clips]
        for clips in (arm.training, shortened(arm.unseen, UNSEEN_SECONDS))
    )
    prior = identification.with_position_limits(replayer.shipped, training)
    training = shortened(training)
    estimates = identification.identify(replayer, training, prior, on_step=on_step)
    tuning = FittedTuning(tuple(each.servo for each in estimates), tuple(replayer.shipped))
    angles = {
        (physics, name): [replayer.replay(servos, clip, physics) for clip in unseen]
        for physics in engines
        for name, servos in ((SHIPPED, tuning.shipped), (FITTED, tuning.servos))
    }
    delay_s = float(DELAYS_S[identification.delay_errors(training).mean(axis=1).argmin()])
    return ArmFit(arm.joints, arm.mount, zeros, unseen, delay_s, estimates, tuning, angles)


def _zeros(clips: Sequence[Clip], limits: Array) -> Array:
    """Return 0 for each joint, or for one that goes well past a stop, what centres its travel."""
    low, high = np.nanquantile(np.concatenate([c.measured for c in clips]), [0.001, 0.999], axis=0)
    is_past = (low < limits[0] - PAST_A_STOP) | (high > limits[1] + PAST_A_STOP)
    return np.where(is_past, (low + high) / 2 - limits.mean(axis=0), 0.0)


def _remarks(arm: ArmFit) -> list[str]:
    lines = []
    for joint, zero, servo in zip(arm.joints, arm.zeros, arm.tuning.servos, strict=True):
        if zero:
            lines.append(
                f"{joint} goes past the twin's stops, so its zero is another. It was moved by "
                f"{-zero:.2f} rad, and its stiffness and offset may be off with the load."
            )
        for stop in filter(math.isfinite, (servo.min_position, servo.max_position)):
            lines.append(f"{joint} stops at {stop + zero:.2f} rad, and so does the fitted twin's.")
    return lines
