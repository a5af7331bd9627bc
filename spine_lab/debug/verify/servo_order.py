"""Checks that each servo of a leader is in the joint that its id stands for.

The pipeline and every other check know a joint by that id alone. If two servos have each other's,
the wrong joint follows, and all their readings agree.
"""

from collections.abc import Iterator
from contextlib import ExitStack, suppress

import numpy as np

from spine_lab.adapters import Move, Operator
from spine_lab.adapters.operator import display_name
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.soak import drops_out, longest_silence_s
from spine_lab.debug.checks.start_pose import unlock_leaders
from spine_lab.debug.verify.monitor import SAMPLE_S
from spine_lab.debug.verify.window import PATIENCE_S, STILL_S
from spine_lab.devices.findings import Finding, finding


def check_servo_order(context: CheckContext, operator: Operator) -> Iterator[Finding]:
    """Have each leader's joints turned in order, unless its device can tell them apart."""
    for name, side in context.profile.goals.follows.items():
        for part in side.leader:
            joints = context.profile.devices[part].unidentified_joints(context, part)
            if not joints:
                continue
            unlock_leaders(context, operator)
            text = (
                f"Teleoperation has stopped. Turn each joint of the {display_name(part)} by "
                "about 30 degrees, one at a time, from the base to the wrist."
            )
            operator.begin(Move(name, 1.0, text, kind="in_turn"))
            readings, answers = _listen(context, operator, part, joints)
            if drops_out(answers, context.profile.devices[part], context.profile.tolerances):
                silent = f"it was silent for {longest_silence_s(answers):.1f} s while it was turned"
                yield finding("steady", part, "steady").failed(silent)
            else:
                yield _judge(context, part, readings)


def _listen(
    context: CheckContext, operator: Operator, part: str, joints: list[str]
) -> tuple[dict[str, list[float]], list[dict[str, float]]]:
    """Return each joint's readings, in which a missed one repeats the last, and each answer."""
    host, limits = context.host, context.profile.tolerances
    readings: dict[str, list[float]] = {joint: [] for joint in joints}
    latest, deadline = dict[str, float](), host.now() + PATIENCE_S
    answers: list[dict[str, float]] = []
    with suppress(OSError), ExitStack() as stack:
        read = context.profile.devices[part].open(context, part, stack)
        while host.now() < deadline and operator.is_moving():
            answers.append(read())
            latest |= answers[-1]
            host.sleep(SAMPLE_S)
            if not latest.keys() >= readings.keys():
                continue
            for joint, values in readings.items():
                values.append(latest[joint])
            moved = [joint for joint in joints if np.ptp(readings[joint]) >= limits.exercised]
            operator.show_progress(moved, [joint for joint in joints if joint not in moved])
            lately = (np.ptp(values[-round(STILL_S / SAMPLE_S) :]) for values in readings.values())
            if moved == joints and max(lately) < limits.joint_rad / 2:
                break
    return readings, answers


def _judge(context: CheckContext, part: str, readings: dict[str, list[float]]) -> Finding:
    """A joint's turn came when it was half way to its farthest, so a jostle does not count."""
    numbered = finding("order", part, "numbered")
    least = context.profile.tolerances.exercised
    if idle := [joint for joint, values in readings.items() if np.ptp(values or [0]) < least]:
        return numbered.blocked(f"not seen to turn, one at a time: {', '.join(idle)}")
    away = {joint: np.abs(np.subtract(values, values[0])) for joint, values in readings.items()}
    order = sorted(away, key=lambda joint: np.argmax(away[joint] > away[joint].max() / 2))
    evidence = f"turned from the base to the wrist, its servos moved as {', '.join(order)}"
    return numbered.judged(order == list(readings), evidence)
