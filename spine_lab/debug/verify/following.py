"""Judges whether each channel of a follower followed its own leader."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spine_lab.debug.events import Trace
from spine_lab.debug.verify.signals import Series, Signals
from spine_lab.devices.context import Tolerances
from spine_lab.devices.device import GRIPPER
from spine_lab.devices.findings import Finding, finding
from spine_lab.profile import Profile

JUMP = 0.05
"""A step between samples, with rest on both sides, that no hand makes."""


@dataclass(frozen=True)
class Turn:
    """When one side's leader began to move, when it stopped, and when the whole window ended."""

    began: float
    stopped: float
    ended: float


@dataclass(frozen=True)
class _Channel:
    name: str
    leader: Series
    follower: Series
    leader_is_live: bool
    follower_is_live: bool


def _channels(profile: Profile, signals: Signals, side: str, part: str) -> Iterator[_Channel]:
    """Yield a follower's channels. Each leader's series is mapped to where the follower must be."""
    goal = profile.goals.follows[side]
    for name in profile.devices[part].channels:
        source = goal.source(name)
        leader = next(p for p in goal.leader if source.channel in profile.devices[p].channels)
        led = signals.series.get((leader, source.channel or name), [])
        yield _Channel(
            name,
            [(time, source.scale * value + source.offset) for time, value in led],
            signals.series.get((part, name), []),
            signals.is_live(leader),
            signals.is_live(part),
        )


def judge_side(profile: Profile, signals: Signals, side: str, turn: Turn) -> Iterator[Finding]:
    """Yield a finding for each part of a side's follower."""
    limits = profile.tolerances
    for part in profile.goals.follows[side].follower:
        follows = finding("follows", part, "follows", "readiness")
        own = list(_channels(profile, signals, side, part))
        unmeasured = [c.name for c in own if min(len(c.leader), len(c.follower)) < 2]
        idle = [c.name for c in own if not _is_exercised(c, limits)]
        tested = [c for c in own if c.name not in unmeasured + idle]
        if wrong := [f"{c.name} {fault}" for c in tested if (fault := _fault(c, turn, limits))]:
            yield follows.failed("; ".join(wrong))
        elif unmeasured:
            yield follows.blocked(f"not measured on both arms: {', '.join(unmeasured)}")
        elif idle:
            yield follows.blocked(
                f"not exercised; the leader must go somewhere new: {', '.join(idle)}"
            )
        else:
            worst = max(abs(c.leader[-1][1] - c.follower[-1][1]) for c in own)
            yield follows.passed(f"every channel ended within {worst:.3f} of the {side} leader's")


def traces(profile: Profile, signals: Signals, since: float, until: float) -> Iterator[Trace]:
    """Yield every channel's series, in seconds from the start of the window."""

    def tidy(series: Series) -> Series:
        return [(round(min(max(t, since), until) - since, 2), round(v, 3)) for t, v in series]

    for side, parts in profile.goals.follows.items():
        for part in parts.follower:
            for c in _channels(profile, signals, side, part):
                yield Trace(
                    side=side, channel=c.name, leader=tidy(c.leader), follower=tidy(c.follower)
                )


def _travel(series: Series) -> float:
    values = [value for _, value in series]
    return max(values) - min(values) if values else 0.0


def _is_exercised(channel: _Channel, limits: Tolerances) -> bool:
    """Say whether the leader moved, and to where a follower that is not watched was not yet."""
    if _travel(channel.leader) < limits.exercised:
        return False
    if channel.follower_is_live or not channel.follower:
        return True
    return abs(channel.leader[-1][1] - channel.follower[0][1]) >= 0.75 * limits.exercised


def _fault(channel: _Channel, turn: Turn, limits: Tolerances) -> str | None:
    tolerance = limits.gripper if channel.name == GRIPPER else limits.joint_rad
    goal, (last_heard, end) = channel.leader[-1][1], channel.follower[-1]
    if _travel(channel.follower) < limits.exercised / 2:
        return f"stayed at {end:.2f} while the leader went to {goal:.2f}"
    if abs(end - goal) > tolerance:
        went, was_led = end - channel.follower[0][1], goal - channel.leader[0][1]
        if channel.follower_is_live and abs(went + was_led) < tolerance:
            return f"turned the opposite way: by {went:.2f}, and the leader by {was_led:.2f}"
        return f"ended at {end:.2f}, the leader at {goal:.2f}"
    if not channel.follower_is_live:
        return None
    if last_heard < turn.ended - limits.stale_s:
        return "went silent"
    since = turn.began if channel.leader_is_live else turn.stopped
    for time, value in channel.follower:
        if time >= since + limits.lag_s:
            lately = [v for t, v in channel.leader if time - limits.lag_s <= t <= time + 0.05]
            low, high = (min(lately), max(lately)) if lately else (goal, goal)
            if not low - tolerance <= value <= high + tolerance:
                return f"was at {value:.2f} when the leader was at {high:.2f}"
    steps = np.abs(np.diff([value for _, value in channel.follower]))
    jumps = (steps[2:-2] > JUMP) & (np.maximum(steps[:-4], steps[4:]) < steps[2:-2] / 10)
    return "moved in jumps" if jumps.sum() >= 2 else None
