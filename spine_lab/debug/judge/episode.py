"""Judges all the joints of one episode, beside each other."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spine_lab.debug.judge import timing
from spine_lab.debug.judge.joints import judge_joint
from spine_lab.debug.judge.series import Array, recent_range
from spine_lab.debug.judge.tracking import Grid, Tracking
from spine_lab.debug.judge.verdict import Joint, Verdict

SHORTEST_S, FEWEST_SAMPLES = 0.5, 5
"""Less than this shows nothing."""
COMPARED_SAMPLES = 400
"""Each joint is compared with each other's commands, in about this many samples."""
COPIED_WITHIN = 3
"""Readings are looked for among the commands of this many samples before and after."""


class Judgement(NamedTuple):
    """An episode's faults and notes, and the measurements of each joint that has any."""

    verdicts: list[Verdict]
    trackings: list[Tracking]


def judge_episode(
    joints: Sequence[Joint], times: Array, commanded: Array, measured: Array
) -> Judgement:
    """Judge whether a follower followed.

    Args:
        joints: One for each column.
        times: One for each row, in seconds.
        commanded: In radians, or for a gripper from 0 to 1. NaN where it is missing.
        measured: In the same units.
    """
    if len(times) < FEWEST_SAMPLES or np.ptp(times) < SHORTEST_S:
        return Judgement([], [])
    commanded, measured = (np.where(np.isfinite(v), v, np.nan) for v in (commanded, measured))
    copies = list(_copies(joints, commanded, measured))
    copied = {copy.joint for copy in copies}
    arm = [not joint.is_gripper and joint.name not in copied for joint in joints]
    measured[timing.stale_rows(commanded[:, arm], measured[:, arm])] = np.nan
    of_the_loop = list(timing.dropouts(joints, times, commanded, measured))
    if uneven := timing.jitter(times, commanded[:, arm], measured[:, arm]):
        of_the_loop.append(uneven)
    grid = Grid.over(times)
    every = (
        Tracking(j, grid, c, m) for j, c, m in zip(joints, commanded.T, measured.T, strict=True)
    )
    trackings = [tracking for tracking in every if tracking.known.any()]
    own = [judge_joint(tracking) for tracking in trackings]
    by_joint = {v.joint: v for v in (*filter(None, own), *_swaps(trackings, own), *copies)}
    return Judgement([*by_joint.values(), *of_the_loop], trackings)


def _copies(joints: Sequence[Joint], commanded: Array, measured: Array) -> Iterator[Verdict]:
    """Find readings that equal moving commands to the last digit. No sensor gives those."""
    count, edge = len(commanded), COPIED_WITHIN
    commands = commanded[edge : count - edge]
    is_moving = abs(commands - commanded[edge - 1 : count - edge - 1]) > 1e-4
    is_open = is_moving.sum(axis=0) >= 10
    for shift in sorted(range(-edge, edge + 1), key=abs) if is_open.any() else ():
        is_same = abs(measured[edge + shift : count - edge + shift] - commands) < 1e-6
        is_copy = is_open & ((is_same & is_moving).sum(axis=0) > 0.95 * is_moving.sum(axis=0))
        is_open &= ~is_copy
        side = "before" if shift > 0 else "after"
        which = f"of {abs(shift)} frame{'s' * (abs(shift) > 1)} {side} " if shift else ""
        evidence = f"reads its commands {which}exactly: one is a copy, so nothing shows it followed"
        for joint in (joints[column] for column in np.flatnonzero(is_copy).tolist()):
            yield (joint.note if joint.is_gripper else joint.fault)("copied", evidence)


def _swaps(trackings: list[Tracking], verdicts: list[Verdict | None]) -> Iterator[Verdict]:
    """Find joints that follow another's commands. Two that move alike must each fit the other's."""
    if len(trackings) < 2:
        return
    first = trackings[0]
    window = first.grid.samples_in(first.joint.tolerances.lag_s)
    every = max(1, len(first.commands) // COMPARED_SAMPLES)
    low, high = recent_range(np.array([each.commands for each in trackings]).T, window)
    gaps = np.empty((len(trackings), len(trackings)))
    for row, each in enumerate(trackings):
        rows = np.flatnonzero(each.known)[::every]
        readings = each.readings[rows, None]
        gaps[row] = abs(readings - readings.clip(low[rows], high[rows])).mean(axis=0)
    for own, (tracking, verdict) in enumerate(zip(trackings, verdicts, strict=True)):
        has_failed = verdict is not None and verdict.is_fault
        if verdict and verdict.kind == "offset":  # Joints that swing alike differ by just that.
            has_failed = tracking.fit.residual > tracking.joint.steady / 2
        for other in gaps[own].argsort():
            rival = trackings[other]
            if other == own or gaps[own, other] > max(tracking.joint.peak, gaps[own, own] / 5):
                break
            is_mutual = (
                gaps[own, other] + gaps[other, own]
                < 0.7 * (gaps[own, own] + gaps[other, other]) - 0.002
                and gaps[other, own] < gaps[other, other]
                and (tracking.is_exercised or rival.is_exercised)
            )
            is_misled = (
                has_failed
                and rival.is_exercised
                and tracking.measured_travel > 0.7 * rival.commanded_travel
                and gaps[own, other] < min(gaps[own, own] / 5, rival.commanded_travel / 20)
            )
            if is_mutual or is_misled:
                evidence = f"follows the commands of {rival.joint.name}"
                yield tracking.joint.fault("swapped", evidence, gaps[own, own])
                break
