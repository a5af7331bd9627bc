"""Judges whether each channel of a follower followed its own leader."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from spine_lab.adapters.operator import display_name
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.events import Trace
from spine_lab.debug.judge.joints import judge_pose
from spine_lab.debug.judge.timing import jumps
from spine_lab.debug.verify.channels import Channel, Sides, columns, travel, values_of
from spine_lab.debug.verify.loop_rate import loop_hz, slow_camera_in_doubt, slow_loop
from spine_lab.debug.verify.signals import Series
from spine_lab.debug.verify.symptoms import sign_of
from spine_lab.debug.verify.window import CATCH_UP_S, TOGETHER_S, Motion
from spine_lab.devices.context import Tolerances
from spine_lab.devices.findings import IN_THE_ARM, Finding, finding
from spine_lab.profile import Profile


def judge(context: CheckContext, sides: Sides, motion: Motion) -> list[Finding]:
    """Return a finding for each part of each side's follower."""
    found, goals = {}, context.profile.goals.follows
    channels = [channel for side in goals for channel in sides.channels(side)]
    for goal in goals.values():
        for part in goal.follower:
            own = [channel for channel in channels if channel.part == part]
            found[part] = _judge_part(context, own, channels, loop_hz(sides.signals, own), motion)
    if motion.together_from is not None and all(f.status == "passed" for f in found.values()):
        found |= {f.part: f for f in _judge_together(context, sides, motion.together_from, motion)}
    return list(found.values())


def after_failing(context: CheckContext, follows: list[Finding]) -> Iterator[Finding]:
    """Have each follower that did not do as it was told look at its own registers."""
    for failed in (found for found in follows if found.symptom in IN_THE_ARM):
        with suppress(OSError):
            device = context.profile.devices[failed.part]
            yield from device.check_after_failing(context, failed.part, failed.channels)


def judge_by_eye(profile: Profile, motion: Motion) -> Iterator[Finding]:
    """Yield what the operator saw of each pair of arms whose encoders agree."""
    for side, unlike in motion.looked_unlike.items():
        goal = profile.goals.follows[side]
        pose = finding("pose", goal.leader[0], "calibrated").model_copy(
            update={"alternatives": ((goal.follower[0], "calibrated"),)}
        )
        if unlike is None:
            unseen = "whether its follower really has its pose, as nobody compared them by eye"
            yield pose.passed("nobody looked", True).model_copy(update={"not_covered": unseen})
        elif not unlike:
            yield pose.passed("by eye, its follower has the same pose")
        else:
            yield pose.failed(
                f"by eye, the zero of {', '.join(unlike)} is not the same as its follower's, "
                "though their encoders agree"
            )


def traces(context: CheckContext, sides: Sides, since: float, until: float) -> Iterator[Trace]:
    """Yield every channel's series, in seconds from the start of the window."""

    def tidy(series: Series) -> Series:
        return [(round(min(max(t, since), until) - since, 2), round(v, 3)) for t, v in series]

    for side in context.profile.goals.follows:
        for c in sides.channels(side):
            yield Trace(side=side, channel=c.name, leader=tidy(c.leader), follower=tidy(c.follower))


def _judge_part(
    context: CheckContext, own: list[Channel], rig: list[Channel], hz: float | None, motion: Motion
) -> Finding:
    limits, part = context.profile.tolerances, own[0].part
    follows = finding("follows", part, "follows", "readiness")
    unmeasured = [c.name for c in own if min(len(c.leader), len(c.follower)) < 2]
    tested = [c for c in own if c.name not in unmeasured and travel(c.leader) >= limits.exercised]
    if faults := {c.name: fault for c in tested if (fault := channel_fault(c, motion, limits))}:
        wrong = [channel for channel in tested if channel.name in faults]
        failed = follows.failed("; ".join(f"{name} {fault}" for name, fault in faults.items()))
        failed = _with_symptom(failed, wrong, sum(c.is_joint for c in tested), rig, limits)
        if hz is None or hz >= limits.loop_hz or failed.symptom != "late":
            return failed
    if unmeasured:
        return follows.blocked(f"not measured on both arms: {', '.join(unmeasured)}")
    if idle := [c.name for c in own if not _is_exercised(c, limits)]:
        if _stayed_locked(context, own):
            locked = follows.failed("its leader stayed locked while the pipeline ran")
            return locked.model_copy(update={"symptom": "locked"})
        return follows.blocked(
            f"not exercised; the leader must go somewhere new: {', '.join(idle)}"
        )
    joints = [channel for channel in own if channel.is_joint]
    if hz is not None and hz < limits.loop_hz:
        slow = follows.failed(f"the loop is slow: it gets about {hz:.0f} commands a second")
        return slow.explained(slow_loop(context))
    if short := "; ".join(f"{c.name} {how}" for c in joints if (how := c.shortfall(limits))):
        question = f"On the {display_name(part)}, {short}. Did its leader go further, both ways?"
        if _is_inferred(joints) and context.confirm(question):
            return follows.failed(f"{short}, though its leader went further, both ways")
        return follows.blocked(f"not exercised enough: {short}")
    if (
        hz is None
        and joints
        and not joints[0].follower_is_live
        and (doubt := slow_camera_in_doubt(context, part))
    ):
        return follows.failed(doubt).explained(slow_loop(context))
    passed = follows.passed(_covered(own, limits.loop_hz if hz else None))
    return passed.model_copy(update={"not_covered": _not_covered(own, hz)})


def _with_symptom(
    failed: Finding, wrong: list[Channel], joints: int, rig: list[Channel], limits: Tolerances
) -> Finding:
    """Give a failure the commonest symptom of its channels. All `joints` do not jam at once."""
    signs = {c.name: sign_of(c, [other for other in rig if other is not c], limits) for c in wrong}
    shown = {name: sign for name, sign in signs.items() if sign}
    if not shown:
        return failed
    symptom, count = Counter(sign.symptom for sign in shown.values()).most_common(1)[0]
    name = next(name for name, sign in shown.items() if sign.symptom == symptom)
    sign = shown[name].evidence
    is_said = f"{name} {sign.removeprefix('it ')}" in failed.evidence
    update = {
        "symptom": "unresponsive" if symptom == "jam" and count >= joints > 1 else symptom,
        "evidence": failed.evidence if is_said else f"{failed.evidence} ({name}: {sign})",
        "channels": tuple(channel.name for channel in wrong),
    }
    return failed.model_copy(update=update)


def _judge_together(
    context: CheckContext, sides: Sides, began: float, motion: Motion
) -> Iterator[Finding]:
    """Yield a finding for the arm that moved least, if the arms were not seen to move at once."""
    goals = context.profile.goals.follows
    if sides.seconds_moving(list(goals), began, motion.stopped) >= TOGETHER_S:
        return
    side = min(goals, key=lambda side: sides.seconds_moving([side], began, motion.stopped))
    joints = [channel for channel in sides.channels(side) if channel.is_joint]
    follows = finding("follows", goals[side].follower[0], "follows", "readiness")
    question = "The followers did not all move at once. Did their leaders?"
    if _is_inferred(joints) and context.confirm(question):
        yield follows.failed(
            "it follows alone, but stood still while all the leaders moved at once"
        )
    else:
        yield follows.blocked("not exercised enough: the leaders must all move at once")


def _stayed_locked(context: CheckContext, own: list[Channel]) -> bool:
    """Say whether a leader that has not moved at all could not be moved."""
    leader, least = own[0].led_by, context.profile.tolerances.exercised
    if any(travel(channel.leader) >= least for channel in own):
        return False
    question = f"Did the {display_name(leader)} stay locked, whatever you did?"
    with suppress(OSError):
        return context.profile.devices[leader].is_locked(context, leader) and context.confirm(
            question
        )
    return False


def _is_inferred(joints: list[Channel]) -> bool:
    """Say whether only the follower shows what the leader did, so that either may fall short."""
    return any(joint.follower_is_live and not joint.leader_is_live for joint in joints)


def _covered(own: list[Channel], least_hz: float | None) -> str:
    joints = [channel for channel in own if channel.is_joint]
    worst = max(abs(c.leader[-1][1] - c.follower[-1][1]) for c in joints or own)
    if not joints:
        return f"it ended within {worst:.1%} of its stroke from its leader"
    ended = f"ended within {math.degrees(worst):.1f}° of its leader"
    turns = [math.degrees(travel(joint.witness)) for joint in joints]
    share = min(travel(joint.witness) / joint.full_range for joint in joints)
    rate = f" at {least_hz:g} Hz or more" if least_hz else ""
    return (
        f"each joint followed both ways{rate}, through at least {min(turns):.0f}° "
        f"and {min(share, 1):.0%} of its range (or of half a turn), and {ended}"
    )


def _not_covered(own: list[Channel], hz: float | None) -> str:
    if not own[0].follower_is_live:
        return "how it moves between the poses that were held, as the pipeline keeps its port"
    if not own[0].leader_is_live:
        return "its lag and error behind a moving leader, as the pipeline keeps the leader's port"
    return "" if hz else "how often it gets a command"


def _is_exercised(channel: Channel, limits: Tolerances) -> bool:
    """Say whether the leader moved, and to where a follower that is not watched was not yet."""
    if travel(channel.leader) < limits.exercised:
        return False
    return channel.follower_is_live or travel(channel.follower) >= 0.75 * limits.exercised


def channel_fault(channel: Channel, motion: Motion, limits: Tolerances) -> str | None:
    """Say how a channel did not follow, by all of it and of its leader that could be watched."""
    joint, leader, follower = channel.joint(limits), channel.leader, channel.follower
    if not (channel.follower_is_live and channel.leader_is_live) and (
        ended := judge_pose(joint, values_of(leader), values_of(follower))
    ):
        return ended.evidence
    if not channel.follower_is_live:
        return None
    if follower[-1][0] < motion.ended - limits.stale_s:
        return "went silent"
    if channel.leader_is_live:
        first_heard = leader[0][0]  # One that is silent at rest is heard only as it moves.
        references = [
            (leader, motion.began if first_heard <= motion.began else first_heard + CATCH_UP_S)
        ]
    else:
        references = [(channel.commanded, motion.began)] if channel.commanded else []
        references.append((leader[-1:], motion.stopped))
    faults = (channel.judged_against(reference, limits, since) for reference, since in references)
    times, readings = columns(follower)
    led = np.interp(times, *columns(leader)) if channel.leader_is_live else None
    found = next(filter(None, faults), None) or jumps(joint, readings, led)
    return found.evidence if found else None
