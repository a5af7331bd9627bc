"""The limits that stop teleoperation before an arm does harm."""

import operator
import sys

from spine_lab.drivers.dobot import Feedback

MAX_START_GAP, MAX_STEP = 0.6, 0.9
"""Radians between a leader and its follower: when following starts, and at any time after."""

SAFE_ZONES = {
    "left": ((-0.45, 0.29), (-0.75, -0.16), (0.044, 1.0)),
    "right": ((-0.29, 0.45), (-0.75, -0.16), (0.044, 1.0)),
}
"""The tool's x, y and z, in metres from the base."""


def guard(side: str, pose: list[float], arm: Feedback, starting: bool) -> None:
    """End the program if it is not safe to send `pose` to a follower."""
    gap = max(map(abs, map(operator.sub, pose, arm.joints)))
    if gap > (MAX_START_GAP if starting else MAX_STEP):
        sys.exit("Servo action dev is too big")
    for value, (low, high) in zip(arm.position, SAFE_ZONES[side], strict=True):
        if not low <= value <= high:
            sys.exit(f"[Warn]:The {side} arm is out of the safe zone!")
