"""Checks that each servo of a leader is in the joint that its id stands for.

The pipeline and every other check know a joint by that id alone. If two servos have each other's,
the wrong joint follows, and all their readings agree.
"""

from collections.abc import Iterator
from contextlib import ExitStack, suppress

import numpy as np

from spine_lab.adapters import Move, Operator
from spine_lab.adapters.operator import display_name
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.checks.taps import open_tap
from spine_lab.debug.findings import Finding, finding
from spine_lab.debug.verify.window import PATIENCE_S, SAMPLE_S, STILL_S
from spine_lab.profile.interfaces import GRIPPER, ServoChain


def check_servo_order(probe: Probe, operator: Operator) -> Iterator[Finding]:
    """Have each leader's joints turned in order, unless its servos' stamps tell them apart."""
    for name, side in probe.profile.components.sides.items():
        for part in side.leader:
            chain = probe.profile.devices[part]
            if not isinstance(chain, ServoChain):
                continue
            joints = sorted(chain.servos.keys() - {GRIPPER})
            if len({chain.servos[joint].stamp for joint in joints}) == len(joints):
                continue
            text = (
                f"Teleoperation has stopped. Turn each joint of the {display_name(part)} by "
                "about 30 degrees, one at a time, from the base to the wrist."
            )
            operator.begin(Move(name, 1.0, text, in_turn=True))
            yield _judge(probe, part, _listen(probe, operator, part, joints))


def _listen(
    probe: Probe, operator: Operator, part: str, joints: list[str]
) -> dict[str, list[float]]:
    """Return each joint's readings. Where one is missed, the one before stands in."""
    host, limits = probe.host, probe.profile.diagnostics.tolerances
    readings: dict[str, list[float]] = {joint: [] for joint in joints}
    latest, deadline = dict[str, float](), host.now() + PATIENCE_S
    with suppress(OSError), ExitStack() as stack:
        read = open_tap(probe, part, stack)
        while host.now() < deadline and operator.is_moving():
            latest |= read()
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
    return readings


def _judge(probe: Probe, part: str, readings: dict[str, list[float]]) -> Finding:
    """A joint's turn came when it was half way to its farthest, so a jostle does not count."""
    numbered, least = (
        finding("order", part, "numbered"),
        probe.profile.diagnostics.tolerances.exercised,
    )
    if idle := [joint for joint, values in readings.items() if np.ptp(values or [0]) < least]:
        return numbered.blocked(f"not seen to turn, one at a time: {', '.join(idle)}")
    away = {joint: np.abs(np.subtract(values, values[0])) for joint, values in readings.items()}
    order = sorted(away, key=lambda joint: np.argmax(away[joint] > away[joint].max() / 2))
    judge = numbered.passed if order == list(readings) else numbered.failed
    return judge(f"turned from the base to the wrist, its servos moved as {', '.join(order)}")
