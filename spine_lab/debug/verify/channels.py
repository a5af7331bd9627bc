"""A follower's channels, each beside its leader's, and how much of each was exercised."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.judge.joints import judge_joint, judge_pose
from spine_lab.debug.judge.tracking import Grid, Tracking
from spine_lab.debug.judge.verdict import Joint, Verdict
from spine_lab.debug.verify.signals import Series, Signals
from spine_lab.devices.context import Tolerances
from spine_lab.devices.device import GRIPPER
from spine_lab.profile.schema import Follows, Mapped

UNDER_WAY = 0.1
"""A joint counts as moving above this speed, in radians a second."""
FREE_RAD = 1.0
"""A joint must be free this far from its start pose, each way. A stop further out is its limit."""
WHOLE_RANGE = math.radians(170)
"""So are its known stops, if they are this far apart. Nearer ones may be a bad calibration's."""


def values_of(series: Series) -> NDArray[np.float64]:
    """Return a series without its times."""
    return np.array([value for _, value in series])


def columns(series: Series) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return a series' times, and its values."""
    return np.array([time for time, _ in series]), values_of(series)


def travel(series: Series) -> float:
    """Return how far apart a series' extremes are."""
    values = [value for _, value in series]
    return max(values) - min(values) if values else 0.0


def _in_the_same_turn(led: Series, followed: Series) -> Series:
    """Add to each of a leader's angles the whole turns that bring it nearest to its follower."""
    if not (led and followed) or max(abs(angle - followed[0][1]) for _, angle in led) < math.pi:
        return led
    times, angles = columns(led)
    turns = np.round((np.interp(times, *columns(followed)) - angles) / math.tau)
    return list(zip(times.tolist(), (angles + math.tau * turns).tolist(), strict=True))


@dataclass(frozen=True)
class Channel:
    """One joint, or the gripper. The leader's series is mapped to where the follower must be."""

    part: str
    name: str
    led_by: str
    leader: Series
    follower: Series
    commanded: Series
    leader_is_live: bool
    follower_is_live: bool
    limits: tuple[float, float]
    scale: float

    @property
    def is_joint(self) -> bool:
        """Whether it is in radians."""
        return self.name != GRIPPER

    @property
    def witness(self) -> Series:
        """The series that best shows what the operator did."""
        return self.follower if self.follower_is_live and not self.leader_is_live else self.leader

    @property
    def full_range(self) -> float:
        """Its range, or the half turn of its leader if that is less."""
        low, high = self.limits
        return min(high - low, math.pi * min(abs(self.scale), 1))

    def joint(self, tolerances: Tolerances) -> Joint:
        """Return it as the judge takes it. In a cycle, nothing is in an arm's way."""
        if not self.is_joint:
            return Joint(self.name, tolerances, is_gripper=True, free_range=(-math.inf, math.inf))
        start, reach = self.leader[0][1], FREE_RAD * max(abs(self.scale), 1)
        low, high = self.limits
        if high - low < WHOLE_RANGE:
            low, high = -math.inf, math.inf
        slack = Joint(self.name, tolerances).steady
        free = max(start - reach, low + slack), min(start + reach, high - slack)
        return Joint(self.name, tolerances, free_range=free)

    def judged_against(
        self, reference: Series, tolerances: Tolerances, since: float = -math.inf
    ) -> Verdict | None:
        """Return the follower's fault from some time on, with `reference` as its commands."""
        joint = self.joint(tolerances)
        lately = self.follower[bisect_left(self.follower, (since,)) :]
        times, readings = columns(lately or self.follower[-1:])
        commands = np.interp(times, *columns(reference))
        if self.follower_is_live and len(times) > 1:
            tracking = Tracking(joint, Grid.over(times), commands, readings)
            if tracking.known.any():
                verdict = judge_joint(tracking)
                return verdict if verdict and verdict.is_fault else None
        return judge_pose(joint, commands, readings)

    def shortfall(self, tolerances: Tolerances) -> str:
        """Say how it fell short of being turned both ways, and through its share of its range.

        A joint that starts near a stop need not go toward it.
        """
        values = [value for _, value in self.witness] or [0.0]
        start, least, most, side = values[0], min(values), max(values), tolerances.exercised
        if not self.is_joint:
            return "" if most - least >= side else f"moved by only {most - least:.2f}"
        low, high = self.limits
        went_down = start - least >= side or start - low < 2 * side
        went_up = most - start >= side or high - start < 2 * side
        if went_down != went_up:
            return "turned only one way from its start pose"
        needed = tolerances.range_share * self.full_range
        if most - least < needed or not went_up:
            turned = math.degrees(most - least)
            return f"turned through only {turned:.0f}° of the {math.degrees(needed):.0f}° needed"
        return ""


class Sides:
    """Gives each side's channels, as they have been measured so far."""

    def __init__(self, context: CheckContext, signals: Signals) -> None:
        self._profile, self.signals = context.profile, signals
        followers = (p for side in self._profile.goals.follows.values() for p in side.follower)
        self._limits = {p: self._profile.devices[p].limits(context, p) for p in followers}
        goals = self._profile.goals.follows
        self._pairings = {side: list(self._pair(goal)) for side, goal in goals.items()}

    def channels(self, side: str) -> list[Channel]:
        """Return the channels of each part of a side's follower."""
        return [self._channel(*pairing) for pairing in self._pairings[side]]

    def _pair(self, goal: Follows) -> Iterator[tuple[str, str, str, Mapped]]:
        """Yield each follower and channel, with the part that leads it and how."""
        devices = self._profile.devices
        for part in goal.follower:
            for name in devices[part].channels:
                source = goal.source(name)
                leader = next(p for p in goal.leader if source.channel in devices[p].channels)
                yield part, name, leader, source

    def _channel(self, part: str, name: str, leader: str, source: Mapped) -> Channel:
        signals, device = self.signals, self._profile.devices[leader]
        led = signals.series.get((leader, source.channel or name), [])
        if (source.scale, source.offset) != (1, 0):
            led = [(time, source.scale * value + source.offset) for time, value in led]
        followed = signals.series.get((part, name), [])
        if device.COUNTS_TURNS and name != GRIPPER and source.scale == 1:
            led = _in_the_same_turn(led, followed)
        return Channel(
            part,
            name,
            led_by=leader,
            leader=led,
            follower=followed,
            commanded=signals.commanded.get((part, name)) or (led if device.leads_directly else []),
            leader_is_live=signals.is_live(leader),
            follower_is_live=signals.is_live(part),
            limits=self._limits[part].get(name, (-math.inf, math.inf)),
            scale=source.scale,
        )

    def is_live(self, side: str) -> bool:
        """Say whether a side's follower can be watched while it moves."""
        return all(c.follower_is_live for c in self.channels(side) if c.is_joint)

    def moving(self, side: str, times: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Say, for each step between some times, whether any joint of a side moved."""
        is_moving = np.zeros(max(len(times) - 1, 0), bool)
        for channel in self.channels(side):
            if channel.is_joint and channel.witness:
                angles = np.interp(times, *columns(channel.witness))
                is_moving |= np.abs(np.diff(angles)) > UNDER_WAY * np.diff(times)
        return is_moving

    def seconds_moving(self, sides: list[str], began: float, ended: float) -> float:
        """Return for how long, between two times, some sides all moved at once."""
        times = np.arange(began, ended, 0.1)
        return 0.1 * int(np.all([self.moving(side, times) for side in sides], axis=0).sum())
