"""Decides whether one joint followed its commands, and names how it did not."""

from collections.abc import Mapping

import numpy as np

from spine_lab.debug.judge.series import BACKLASHES, Array, runs, travel
from spine_lab.debug.judge.tracking import Tracking
from spine_lab.debug.judge.verdict import Joint, Verdict

LASTING_S, LASTING_SHARE = 1.0, 0.15
"""An arm at work may stray for this long in all, or for this share of an episode if more."""
FAR_RAD = 0.5
"""Commands this far past a stop, and for most of their range, ask for more than a limit allows."""
FROZEN_RAD, FROZEN_S, FROZEN_GRIPPER_S = 0.002, 0.5, 2.0
"""A reading that changes by no more than this in each sample, for this long, is frozen."""
FOR_GOOD_S = 2.0
"""One that stays so for this long, until the end, was not merely held back."""


def judge_pose(
    joint: Joint,
    commanded: Array,
    measured: Array,
    others: Mapping[str, float] | None = None,
) -> Verdict | None:
    """Judge a joint that was only seen at rest, by its last pose. The first helps to name a fault.

    `others` has the last commands of other joints, one of which it may have obeyed instead.
    """
    goal, end, tolerance = commanded[-1], measured[-1], joint.steady
    if abs(end - goal) <= tolerance:
        return None
    is_still = travel(measured) < joint.tolerances.exercised / 2 <= travel(commanded)
    if is_still:
        return joint.fault("stuck", f"stayed at {end:.2f} while it was led to {goal:.2f}")
    if found := _slack_between_poses(joint, commanded, measured):
        return found
    went, was_led = end - measured[0], goal - commanded[0]
    if abs(went + was_led) < tolerance < abs(was_led) or abs(end + goal) < tolerance < abs(goal):
        evidence = f"turned the opposite way: to {end:.2f} when it was led to {goal:.2f}"
        return joint.fault("mirrored", evidence)
    for name, other in (others or {}).items():
        if abs(end - other) < tolerance / 2:
            return joint.fault("swapped", f"follows the commands of {name}")
    return joint.fault("strays", f"ended at {end:.2f} when it was led to {goal:.2f}", end - goal)


def _slack_between_poses(joint: Joint, commanded: Array, measured: Array) -> Verdict | None:
    """Two poses that were reached from opposite sides tell backlash from an offset."""
    ways = np.sign(np.diff(commanded)[-2:])
    if len(commanded) != len(measured) or len(ways) < 2 or ways[0] * ways[1] >= 0:
        return None
    errors = (measured - commanded)[-2:]
    backlash, offset = -(errors * ways).mean(), errors.mean()
    if abs(offset) > 2 * abs(backlash):
        return _offset(joint, offset)
    return _backlash(joint, backlash) if 2 * abs(offset) < backlash <= BACKLASHES[-1] else None


def judge_joint(tracking: Tracking) -> Verdict | None:
    """Return a joint's fault or, if it has none, what is worth noting."""
    joint = tracking.joint
    if _holds_all_along(tracking):
        return _on_an_object(joint, tracking.offset)
    if found := _stuck(tracking) or _mirrored(tracking) or _scaled(tracking):
        return found
    stray = _stray(tracking)
    offset = _offset(joint, tracking.offset) if abs(tracking.offset) > joint.steady else None
    frozen = _frozen(tracking)
    if frozen and tracking.fit.residual > max(joint.steady, abs(tracking.offset)) / 3:
        return _late(tracking) or frozen
    if wrong := offset or frozen or (stray if stray and stray.is_fault else None):
        return _trailing(tracking) or wrong
    return _late(tracking) or _at_a_stop(tracking) or stray


def _stuck(tracking: Tracking) -> Verdict | None:
    led, moved = tracking.commanded_travel, tracking.measured_travel
    if not tracking.is_exercised or moved > led / 10:
        return None
    at, joint = np.median(tracking.readings[tracking.known]), tracking.joint
    evidence = f"stayed at {at:.2f} while its commands ranged over {joint.amount(led)}"
    return joint.fault("stuck", evidence, led)


def _holds_all_along(tracking: Tracking) -> bool:
    """Say whether a gripper at work stood still, and was always told to be further closed."""
    joint = tracking.joint
    return (
        joint.is_gripper
        and joint.free_range is None
        and tracking.measured_travel < joint.steady
        and bool((tracking.errors[tracking.known] > joint.steady).all())
    )


def _mirrored(tracking: Tracking) -> Verdict | None:
    """A swing that comes half a period late looks mirrored too, so a timely fit is preferred."""
    lag, mirrored = tracking.lags
    is_timely = not tracking.is_late(lag.seconds)
    if lag.correlation > (0.8 if is_timely else 1) * mirrored.correlation:
        return None
    if mirrored.correlation < 0.6 or not tracking.has_moved:
        return None
    return _opposite(tracking)


def _opposite(tracking: Tracking) -> Verdict:
    moved = tracking.measured_travel
    evidence = f"turned the opposite way to its commands, over {tracking.joint.amount(moved)}"
    return tracking.joint.fault("mirrored", evidence, moved)


def _late(tracking: Tracking) -> Verdict | None:
    if not tracking.is_late(lag_s := tracking.lag_s):
        return None
    return tracking.joint.fault("lag", f"trails its commands by {lag_s:.2f} s", lag_s)


def _scaled(tracking: Tracking) -> Verdict | None:
    """A joint that falls short at both ends may have a wrong scale, or backlash, or limits."""
    joint, known = tracking.joint, tracking.known
    commands, readings = tracking.expected[known], tracking.readings[known]
    commands = commands - commands.mean()
    gain = commands @ readings / max(commands @ commands, 1e-9)
    if abs(gain - 1) * travel(commands) / 2 <= joint.steady or not tracking.has_moved:
        return None
    unscaled = min(tracking.fit.residual, (readings - commands).std())
    if (readings - gain * commands).std() > 0.6 * unscaled:
        return None
    if gain < 0:
        return _opposite(tracking)
    verdict = joint.note if joint.is_gripper and joint.free_range is None else joint.fault
    return verdict("scale", f"moves {gain:.2f} times as far as it is told", gain - 1)


def _trailing(tracking: Tracking) -> Verdict | None:
    """Name the largest of lag, backlash and offset against its tolerance, if they fit."""
    if not tracking.is_exercised:
        return None
    joint, found = tracking.joint, tracking.fit
    if found.residual > max(
        joint.steady / 2, (tracking.readings - tracking.commands)[tracking.free].std() / 2
    ):
        return _late(tracking)
    causes = {abs(found.offset) / joint.steady: _offset(joint, found.offset)}
    if tracking.measured_travel <= tracking.commanded_travel - found.backlash / 2:
        causes[found.backlash / joint.steady] = _backlash(joint, found.backlash)
    if late := _late(tracking):
        causes[max(tracking.lag_s / joint.tolerances.lag_s, 1)] = late
    return causes[max(causes)] if max(causes) > 0.9 else None


def _backlash(joint: Joint, backlash: float) -> Verdict:
    evidence = f"stops {joint.amount(backlash)} short of its commands, whichever way it turns"
    return joint.fault("backlash", evidence, backlash)


def _offset(joint: Joint, offset: float) -> Verdict:
    side = "above" if offset > 0 else "below"
    return joint.fault("offset", f"stays {joint.amount(offset)} {side} its commands", offset)


def _frozen(tracking: Tracking) -> Verdict | None:
    """Find where it stood still for a while. What is only held back is freed by its commands."""
    joint, errors, clock = tracking.joint, tracking.errors * tracking.free, tracking.grid.clock
    if abs(errors).max() <= joint.peak:
        return None
    least_s = FROZEN_GRIPPER_S if joint.is_gripper else FROZEN_S
    for first, last in runs(abs(np.diff(tracking.readings)) <= FROZEN_RAD):
        own, seconds = errors[first : last + 1], (last - first) * tracking.grid.period
        if seconds < least_s or travel(tracking.commands[first : last + 1]) <= joint.steady:
            continue
        is_held_back = abs(own[-1]) <= joint.steady and min(own.max(), -own.min()) <= joint.steady
        is_for_good = last == len(clock) - 1 and seconds > FOR_GOOD_S
        if (is_for_good or not is_held_back) and abs(own).max() > joint.peak:
            evidence = (
                f"stayed at {tracking.readings[last]:.2f} from {clock[first]:.1f} to "
                f"{clock[last]:.1f} s, up to {joint.amount(abs(own).max())} from its commands"
            )
            return joint.fault("stuck", evidence, abs(own).max())
    return None


def _stray(tracking: Tracking) -> Verdict | None:
    """Find where it was furthest from its recent commands. In the open, it must also end near."""
    joint, errors = tracking.joint, abs(tracking.errors) * tracking.free
    worst, last = int(errors.argmax()), int(np.flatnonzero(tracking.known)[-1])
    if errors[worst] <= joint.peak:
        at_the_end = abs(tracking.errors[last]) if joint.is_gripper else errors[last]
        if joint.free_range is None or at_the_end <= joint.steady:
            return None
        worst = last
    was, led, size = tracking.readings[worst], tracking.commands[worst], errors[worst]
    evidence = f"{'ended' if worst == last else 'was'} at {was:.2f} when it was led to {led:.2f}"
    if joint.free_range is not None:
        return joint.fault("strays", evidence, size)
    seconds = (errors > joint.peak).sum() * tracking.grid.period
    evidence = (
        f"was over {joint.amount(joint.peak)} off for {seconds:.2g} s; "
        f"at {tracking.grid.clock[worst]:.1f} s it {evidence}"
    )
    allowed_s = max(LASTING_S, LASTING_SHARE * tracking.known.sum() * tracking.grid.period)
    if seconds > allowed_s and not joint.is_gripper:
        return joint.fault("strays", evidence, size)
    return joint.note("strays", evidence, size)


def _at_a_stop(tracking: Tracking) -> Verdict | None:
    joint, errors = tracking.joint, tracking.errors * tracking.stopped
    worst = int(abs(errors).argmax())
    past, at = float(errors[worst]), tracking.readings[worst]
    if abs(past) <= joint.steady:
        return None
    if joint.is_gripper and past > 0:
        return _on_an_object(joint, past)
    is_narrow = tracking.measured_travel < tracking.commanded_travel / 2
    if is_narrow and abs(past) > FAR_RAD and not joint.is_gripper:
        return at_its_limit(joint, at, past)._replace(kind="blocked", is_fault=True)
    return at_its_limit(joint, at, past)


def at_its_limit(joint: Joint, at: float, past: float) -> Verdict:
    """Return the note on a joint that stops `at` a value, which its commands go `past`."""
    evidence = f"stops at {at:.2f}, and its commands go {joint.amount(past)} further"
    return joint.note("limit", evidence, past)


def _on_an_object(joint: Joint, short: float) -> Verdict:
    evidence = f"stays {joint.amount(short)} short of closing, as it would on an object"
    return joint.note("object", evidence, short)
