"""Judges the wire of a leader that may send nothing at rest, by what is heard while it moves."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from spine_lab.adapters.operator import display_name
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.soak import drops_out, longest_silence_s
from spine_lab.debug.verify.signals import Signals
from spine_lab.devices.device import GRIPPER
from spine_lab.devices.findings import Finding, finding

LEAP_RAD = 0.05
"""A leader that has gone further than this during a silence may not have been at rest."""

BRISK_RAD, BRAKING = 0.015, 0.75
"""A step of this size is motion, unless it is below this share of the step next to it."""


def silent_leaders(context: CheckContext, signals: Signals) -> list[str]:
    """List those that have been listened to."""
    return [part for part in signals.answers if context.profile.devices[part].is_silent_at_rest]


def judge_heard(context: CheckContext, signals: Signals) -> Iterator[Finding]:
    """Judge each such leader, after the operator has been asked to move it."""
    for part in silent_leaders(context, signals):
        heard = finding("can_traffic", part, "connected")
        if any(signals.answers[part]):
            yield heard.passed("it is heard when it is moved")
            yield judge_steady(context, part, signals.answers[part])
        elif context.confirm(f"Nothing came from the {display_name(part)}. Did you move it?"):
            yield heard.failed("nothing comes from it, even while it is moved")


def judge_steady(context: CheckContext, part: str, polls: Sequence[dict[str, float]]) -> Finding:
    """Count as lost only the silences during which it was under way."""
    answers, limits = answers_under_way(polls), context.profile.tolerances
    missed = answers.count(False)
    said = f"it missed {missed} of {len(answers)} polls while it was moved"
    if missed:
        said += f", and was silent for up to {longest_silence_s(answers):.1f} s"
    steady = finding("steady", part, "steady")
    if drops_out(answers, context.profile.devices[part], limits):
        return steady.failed(said)
    return steady.passed(said, narrowly=missed > 0)


def answers_under_way(polls: Sequence[dict[str, float]]) -> list[bool]:
    """Say whether each poll was answered, leaving out the silences at rest.

    A hand that sets out from rest is slow at first. So a silence hides motion if the step across it
    is longer than the steps on both sides, or if it both begins and ends in full motion.
    """
    heard = [(index, poll) for index, poll in enumerate(polls) if poll]
    steps = [
        (later - earlier - 1, max((abs(b[c] - a[c]) for c in a if c != GRIPPER), default=0.0))
        for (earlier, a), (later, b) in pairwise(heard)
    ]
    answers = []
    for index, (silent, _) in enumerate(steps):
        if silent and _hides_motion(steps, index):
            answers += [False] * silent
        answers.append(True)
    return answers


def _hides_motion(steps: Sequence[tuple[int, float]], index: int) -> bool:
    """Judge the silence that one step spans, by the steps around it."""
    _, across = steps[index]
    beside = [length for gap, length in steps[max(index - 1, 0) : index + 2] if not gap]
    if across > max(LEAP_RAD, 1.5 * max(beside, default=0.0)):
        return True
    before, after = steps[max(index - 3, 0) : index][::-1], steps[index + 1 : index + 4]
    return all(map(_is_in_full_motion, (before, after))) and not _sets_out(across, after)


def _is_in_full_motion(steps: Sequence[tuple[int, float]]) -> bool:
    """Judge three steps that lead away from a silence. The first may have been cut short."""
    lengths = [length for gap, length in steps if not gap]
    return len(lengths) == 3 and lengths[1] > max(BRISK_RAD, BRAKING * lengths[2])


def _sets_out(across: float, after: Sequence[tuple[int, float]]) -> bool:
    """Say whether a hand goes on from where it fell silent, and gathers speed.

    Uneven polls can make such a start look like full motion.
    """
    (_, first), (_, second), *_ = after
    return across < first / 2 and first < 0.9 * second
