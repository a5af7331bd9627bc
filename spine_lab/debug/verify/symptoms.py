"""Tells how a channel fails to follow: in the arm, behind its commands, or in those commands."""

from typing import NamedTuple

from spine_lab.debug.judge.joints import judge_pose
from spine_lab.debug.verify.channels import Channel, travel, values_of
from spine_lab.debug.verify.mapping import wrong_mapping
from spine_lab.devices.context import Tolerances
from spine_lab.devices.findings import Symptom

_OF_THE_ARM: dict[str, Symptom] = {"lag": "lag", "backlash": "backlash", "offset": "sag"}
"""By the judge's name for each."""


class Sign(NamedTuple):
    """A symptom, and the measurement that shows it."""

    symptom: Symptom
    evidence: str


def sign_of(channel: Channel, others: list[Channel], limits: Tolerances) -> Sign | None:
    """Return the symptom of a channel that has failed, if its commands are known.

    `others` are the rig's other channels, one of which it may be following instead.
    """
    if len(channel.commanded) < 2:
        return None
    if travel(channel.commanded) < limits.exercised / 2:
        return Sign("idle", "its goal did not change")
    return _in_the_arm(channel, limits) or _in_the_commands(channel, others, limits)


def _in_the_arm(channel: Channel, limits: Tolerances) -> Sign | None:
    moved, commanded = travel(channel.follower), travel(channel.commanded)
    if moved < min(limits.exercised / 2, commanded / 3):
        off = abs(channel.follower[-1][1] - channel.commanded[-1][1])
        if not channel.follower_is_live and off < channel.joint(limits).steady:
            return Sign("idle", "its goal is where it was: it gets none, or one past its range")
        return Sign("jam", "its goal moved, and it did not")
    if not (fault := channel.judged_against(channel.commanded, limits)):
        return None
    if fault.kind == "offset":  # Backlash looks like one too, while the arm stands still.
        moving = channel.judged_against(channel.commanded, limits, _sets_out(channel, limits))
        fault = moving if moving and moving.kind == "backlash" else fault
    if fault.kind in _OF_THE_ARM:
        return Sign(_OF_THE_ARM[fault.kind], f"it {fault.evidence}")
    if len(channel.follower) > 2 and moved < commanded - 2 * channel.joint(limits).steady:
        return Sign("jam", "it stops short of its goals")
    return Sign("off_goal", "it strays from its goals")


def _sets_out(channel: Channel, limits: Tolerances) -> float:
    """Return when its commands had first moved by as much as tests a joint."""
    began, start = channel.commanded[0]
    return next((t for t, goal in channel.commanded if abs(goal - start) > limits.exercised), began)


def _in_the_commands(channel: Channel, others: list[Channel], limits: Tolerances) -> Sign:
    rivals = {
        f"{other.name} of {other.led_by}": other.leader[-1][1]
        for other in others
        if other.leader and other.is_joint == channel.is_joint
        if other.name == channel.name or other.part == channel.part
    }
    led, aimed = values_of(channel.leader)[[0, -1]], values_of(channel.commanded)[[0, -1]]
    if not (fault := judge_pose(channel.joint(limits), led, aimed, rivals)):
        return Sign("late", "it goes where it is told, but is told late or seldom")
    if fault.kind == "mirrored":
        return Sign("reversed", "it is told to turn the opposite way")
    if fault.kind == "swapped":
        return Sign("crossed", f"it {fault.evidence}")
    return Sign(*wrong_mapping(channel, others, channel.joint(limits).steady))
