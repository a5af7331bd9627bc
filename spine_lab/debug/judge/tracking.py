"""Measures how one joint tracked its commands, on an even grid of times."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from spine_lab.debug.judge.series import (
    Array,
    Fit,
    Lag,
    Mask,
    delayed,
    find_lag,
    fit,
    recent_range,
    travel,
)
from spine_lab.debug.judge.verdict import Joint

SHORTEST_PERIOD_S, LONGEST_GAP_S = 0.02, 3.0
"""Faster samples are thinned out, and longer gaps cut short."""
CATCH_UP_S = 3.0
"""How long a follower may take to reach its leader as a recording starts."""
AT_A_STOP, STILL = 0.05, 0.25
"""How many radians a hard stop yields, and how far a gripper on an object creeps in a second."""
SLOW = 0.035
"""Below this speed, in radians a second, a servo creeps in steps and shows no lag."""
SLACK_RAD = 0.008
"""This much backlash cannot be told from the time that a joint takes to cross it."""
FOLLOWED_S = 0.3
"""A stop is only told from an offset by what the joint does for at least this long elsewhere."""


@dataclass(frozen=True, eq=False)
class Grid:
    """Even times for some uneven ones. `clock` has what each would have read in the recording."""

    period: float
    clock: Array
    _even: Array
    _uneven: Array

    @classmethod
    def over(cls, times: Array) -> Self:
        """Return the grid for two or more times in seconds."""
        steps = np.diff(times).clip(0, LONGEST_GAP_S)
        usual = float(np.median(steps[steps > 0])) if steps.any() else SHORTEST_PERIOD_S
        period, uneven = max(usual, SHORTEST_PERIOD_S), np.concatenate([[0], steps.cumsum()])
        even = np.linspace(0, uneven[-1], max(round(uneven[-1] / period), 1) + 1)
        return cls(float(even[1]) or period, np.interp(even, uneven, times), even, uneven)

    def samples_in(self, seconds: float) -> int:
        """Return how many periods cover some seconds."""
        return math.ceil(seconds / self.period - 0.2)

    def resample(self, values: Array) -> tuple[Array, Mask]:
        """Return values at the even times, and which of those are near a value that is known."""
        is_known = np.isfinite(values)
        if not is_known.any():
            return np.zeros(len(self._even)), np.zeros(len(self._even), bool)
        times = self._uneven[is_known]
        nearest = np.interp(self._even, times, np.arange(len(times))).round().astype(int)
        is_near = abs(times[nearest] - self._even) < 0.75 * self.period
        return np.interp(self._even, times, values[is_known]), is_near


class Tracking:
    """One joint's series, and what they show. Judge it only if some sample is `known`.

    Attributes:
        joint: Which it is.
        grid: The times.
        commands: Where it was told to be.
        readings: Where it was.
        known: The samples that have both, once it has caught up at the start.
        errors: How far it was above, or below, all its commands of the last `lag_s`.
    """

    def __init__(self, joint: Joint, grid: Grid, commanded: Array, measured: Array) -> None:
        self.joint, self.grid = joint, grid
        self.commands, has_command = grid.resample(commanded)
        self.readings, has_reading = grid.resample(measured)
        start = grid.samples_in(joint.tolerances.lag_s)
        errors = self.readings - self.readings.clip(*recent_range(self.commands, start))
        if joint.free_range is None:
            is_there = abs(errors[: grid.samples_in(CATCH_UP_S)]) <= joint.steady
            start = min(start + int(is_there.argmax()), len(errors) // 2)
        self.known = has_command & has_reading
        self.known[:start] = False
        self.errors: Array = errors * self.known

    @cached_property
    def stopped(self) -> Mask:
        """The known samples in which it was at an end of its travel, or on an object."""
        joint, readings, period = self.joint, self.readings, self.grid.period
        ordered, give = np.sort(readings[self.known]), min(AT_A_STOP, joint.steady)
        spikes = len(ordered) // 200
        low, high = ordered[spikes], ordered[-1 - spikes]
        free_low, free_high = joint.free_range or (np.inf, -np.inf)
        is_above, is_below = self.errors > give, self.errors < -give
        stopped = is_above & (readings < low + give) & (low <= free_low)
        stopped |= is_below & (readings > high - give) & (high >= free_high)
        can_close = low <= self.commands[self.known].min() + joint.steady
        if joint.is_gripper and (can_close or joint.free_range is None):
            stopped |= is_above & (abs(np.gradient(readings, period)) < STILL)
        has_followed = (self.known & ~stopped).sum() * period >= FOLLOWED_S
        return np.asarray(stopped & has_followed)

    @cached_property
    def free(self) -> Mask:
        """The known samples in which nothing held it."""
        return self.known & ~self.stopped

    @cached_property
    def commanded_travel(self) -> float:
        """How far its commands ranged."""
        return travel(self.commands[self.known])

    @cached_property
    def measured_travel(self) -> float:
        """How far it moved."""
        return travel(self.readings[self.known])

    @property
    def is_exercised(self) -> bool:
        """Whether it was told to move far enough to show that it can."""
        return self.commanded_travel >= self.joint.tolerances.exercised

    @cached_property
    def reachable(self) -> Array:
        """Its commands, held at any stop that it met."""
        errors = self.errors * self.stopped
        has_stop = not self.joint.is_gripper and abs(errors).max() > self.joint.steady
        if not has_stop or abs(np.median(self.errors[self.free])) > self.joint.steady:
            return self.commands
        return self.commands.clip(*np.quantile(self.readings[self.known], [0, 1]))

    @cached_property
    def lags(self) -> tuple[Lag, Lag]:
        """The lag that fits best as it is, and if it is taken to turn the other way."""
        return find_lag(self.reachable, self.readings, self.known, self.grid.period)

    @cached_property
    def fit(self) -> Fit:
        """Its lag, backlash and offset. This takes far longer than the rest."""
        return fit(self.reachable, self.readings, self.free, self.grid.period)

    @cached_property
    def speed(self) -> float:
        """The speed of its commands, in radians a second, averaged over the way they went."""
        steps = abs(np.diff(self.commands)) * self.known[1:]
        return float(steps @ steps / max(steps.sum(), 1e-9) / self.grid.period)

    @cached_property
    def lag_s(self) -> float:
        """Its lag, or NaN if its motion does not show one.

        Friction holds a joint back for long in a slow motion, and that is not lag.
        """
        lag = self.lags[0]
        is_clear = lag.correlation > (0.8 if self.joint.is_gripper else 0.6)
        if not (self.speed > SLOW and is_clear and self.has_moved):
            return np.nan
        is_only_slack = self.is_late(lag.seconds) and not self.is_late(self.fit.lag_s)
        return self.fit.lag_s if is_only_slack else lag.seconds

    @property
    def has_moved(self) -> bool:
        """Whether it and its commands both moved far enough for their speeds to be compared."""
        least = min(self.commanded_travel, self.measured_travel)
        return least >= self.joint.tolerances.exercised / 2

    @cached_property
    def expected(self) -> Array:
        """Its commands, delayed by its lag."""
        return delayed(self.commands, np.nan_to_num(self.lag_s) / self.grid.period)

    @cached_property
    def offset(self) -> float:
        """The median of its readings less its delayed commands, away from stops."""
        return float(np.median((self.readings - self.expected)[self.free]))

    def is_late(self, lag_s: float) -> bool:
        """Say whether a lag is too long. A loop reads before it commands, which adds a sample."""
        doubt_s = max(min(self.grid.period, 0.05), SLACK_RAD / max(self.speed, SLOW))
        return lag_s > self.joint.tolerances.lag_s + doubt_s
