"""A Dobot Nova 2 controller on V3 firmware."""

import math
import operator
import struct
from collections.abc import Sequence
from typing import Any

from spine_lab.drivers import dobot
from spine_lab.drivers.dobot import Mode
from spine_lab.sim.physics.follower import Follower

FIRMWARE = "3.5.8.1"
ESTOP_PRESSED, SOFTWARE_ESTOP, FIRST_LIMIT_ALARM = 116, 49154, 64
NOVA_2 = 101

_FLAGS = {
    Mode.IDLE: (True, False, False),
    Mode.RUNNING: (True, True, False),
    Mode.ALARM: (False, False, True),
}
"""Enabled, running, and in alarm."""

_ARRIVED = 0.002
_EPOCH_MS = 1_767_225_600_000
# The offsets that drivers.dobot reads, and those around them that other clients do.
_HEAD = struct.Struct("<H14xQQQ")
_BODY = struct.Struct("<8x8s8xd120x6d192x6d6d96x6d353xBBBBBxB88x6d272x")


class Controller:
    """Drives one arm. It holds the arm on its brakes whenever it is not enabled."""

    def __init__(self, arm: Follower, memory: dict[str, Any], tick_s: float) -> None:
        self.arm, self.memory = arm, memory
        self.speed_factor = self.joint_speed = 1.0
        self.tool_reach = 0.0
        self.outputs = 0
        self._tick_s = tick_s
        self._pressed = False
        self._has_goal = False
        self._body: tuple[object, bytes] = None, b""

    @property
    def alarms(self) -> list[int]:
        """The ids of the standing alarms."""
        lasting = filter(None, [self.memory.get("hard_alarm")])
        pressed = [ESTOP_PRESSED] if self._pressed else []
        return [*pressed, *self.memory.get("alarms", ()), *lasting]

    @property
    def mode(self) -> Mode:
        """The RobotMode."""
        if self._has_alarm():
            return Mode.ALARM
        if not self.memory.get("enabled"):
            return Mode.DISABLED
        arm = self.arm
        if self._has_goal and (not arm.has_arrived or max(map(abs, arm.speeds)) >= _ARRIVED):
            return Mode.RUNNING
        return Mode.IDLE

    def supply(self, powered: bool, estop_pressed: bool) -> None:
        """React to the mains and the e-stop loop."""
        self._pressed = estop_pressed
        if estop_pressed or not powered:
            self.disable()

    def enable(self) -> bool:
        """Switch the motors on, unless there is an alarm."""
        self.memory["enabled"] = not self.alarms
        return not self.alarms

    def disable(self, alarm: int | None = None) -> None:
        """Stop and switch the motors off, perhaps raising an alarm."""
        self.halt()
        self.memory["enabled"] = False
        if alarm is not None:
            self.memory["alarms"] = [alarm]

    def halt(self) -> None:
        """Drop the move that is under way."""
        self._has_goal = False
        self.arm.halt()

    def clear_alarms(self) -> None:
        """Clear the alarms whose cause has gone."""
        self.memory["alarms"] = []

    def move(self, joints: Sequence[float], seconds: float | None = None) -> bool:
        """Head for `joints` (radians), to arrive in `seconds` or else at the set speed."""
        if self._has_alarm() or not self.memory.get("enabled"):
            return False
        for index, (angle, (low, high)) in enumerate(zip(joints, self.arm.limits, strict=True)):
            if not low <= angle <= high:
                upper_alarm = FIRST_LIMIT_ALARM + 2 * index
                self.disable(upper_alarm + 1 if angle < low else upper_alarm)
                return False
        speed = self.arm.max_speed
        if seconds is None:
            speed *= self.speed_factor * self.joint_speed
        else:
            farthest = max(map(abs, map(operator.sub, joints, self.arm.setpoint)))
            speed = min(speed, farthest / seconds)
        self._has_goal = True
        self.arm.head_for(joints, speed * self._tick_s)
        return True

    def pose(self) -> list[float]:
        """Return the tool's pose in millimetres and degrees."""
        x, y, z, *angles = self.arm.tool_pose(self.tool_reach)
        return [x * 1000, y * 1000, z * 1000, *map(math.degrees, angles)]

    def feedback(self, now: float) -> bytes:
        """Return the packet that port 30004 pushes, which is the same for every client."""
        arm, mode = self.arm, self.mode
        state = arm.steps, mode, self.speed_factor, self.tool_reach
        if self._body[0] != state:
            self._body = state, self._encode_body(mode)
        head = _HEAD.pack(dobot.PACKET_SIZE, self.outputs, mode, _EPOCH_MS + round(now * 1000))
        return head + self._body[1]

    def _has_alarm(self) -> bool:
        return self._pressed or bool(self.memory.get("alarms")) or "hard_alarm" in self.memory

    def _encode_body(self, mode: Mode) -> bytes:
        arm = self.arm
        enabled, running, alarm = _FLAGS.get(mode, (False, False, False))
        return _BODY.pack(
            dobot.MAGIC,
            self.speed_factor * 100,
            *map(math.degrees, arm.setpoint + arm.joints + arm.speeds),
            *self.pose(),
            0b111111 if enabled else 0,
            enabled,
            False,
            running,
            alarm,
            NOVA_2,
            *arm.torques,
        )
