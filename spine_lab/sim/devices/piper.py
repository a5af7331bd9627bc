"""A PiPER leader, its follower, and the CAN bus that they share."""

import math
import struct
from collections import deque
from typing import Any

from spine_lab.adapters import CanFrame
from spine_lab.drivers import piper
from spine_lab.drivers.piper import PAIR, PER_METRE, PER_RADIAN, STROKE
from spine_lab.sim.leader import Leader
from spine_lab.sim.physics.bodies import Follower

BACKLOG = 4096
"""The most frames that wait in one socket."""

FIRMWARE = (
    b"H-V1.2-1".ljust(16, b"\0")
    + b"10".ljust(16, b"\0")
    + b"ARM_MC".ljust(28, b"\0")
    + b"S-V1.8-2250925".ljust(16, b"\0")
    + b"15".ljust(12, b"\0")
)

_GRIPPER, _FAST, _SLOW = struct.Struct(">ihBx"), struct.Struct(">hhi"), struct.Struct(">HhbBH")
_MILLIAMPS_PER_NEWTON_METRE = [1000 / 1.18125] * 3 + [1000 / 0.95844] * 3
_FOLLOW_ME = (piper.MODE, bytes([1, 1, 100, piper.HIGH_FOLLOW, 0, 0, 0, 0]))


def _pose_frames(identifiers: tuple[int, ...], pose: list[float], flags: int) -> list[CanFrame]:
    a, b, c, d, e, f = [round(angle * PER_RADIAN) for angle in pose[:6]]
    return [
        (identifiers[0], PAIR.pack(a, b)),
        (identifiers[1], PAIR.pack(c, d)),
        (identifiers[2], PAIR.pack(e, f)),
        (identifiers[3], _GRIPPER.pack(round(pose[6] * STROKE * PER_METRE), 1000, flags)),
    ]


class FollowerArm:
    """Obeys whoever sends commands. It has no brakes: without motor power it falls."""

    def __init__(self, arm: Follower, memory: dict[str, Any], tick_s: float) -> None:
        self._arm, self._memory = arm, memory
        self._full_step = arm.max_speed * tick_s
        self._step = self._full_step
        self._goal = arm.setpoint
        arm.set_limp(not memory.get("enabled"))

    def set_enabled(self, enabled: bool) -> None:
        """Switch the motors."""
        if enabled != self._memory.get("enabled"):
            self._memory["enabled"] = enabled
            self._arm.set_limp(not enabled)
            self._goal = self._arm.setpoint

    def receive(self, frame: CanFrame) -> list[CanFrame]:
        """Take one frame, and return any that answer it."""
        identifier, data = frame
        memory = self._memory
        if len(data) != 8:
            return []
        if identifier in piper.COMMAND:
            if memory.get("enabled") and memory.get("mode") and not memory.get("stopped"):
                self._aim(piper.COMMAND.index(identifier), *PAIR.unpack(data))
        elif identifier == piper.MODE:
            memory["mode"], memory["move_mode"] = data[0], data[1]
            self._step = self._full_step * min(data[2], 100) / 100
            if data[3] == piper.HIGH_FOLLOW and not memory.get("stopped"):
                self.set_enabled(True)
        elif identifier == piper.ENABLE and data[1] in (1, 2):
            self.set_enabled(data[1] == 2)
        elif identifier == piper.STOP and data[0] == 1:
            memory["stopped"], self._goal = True, self._arm.setpoint
        elif identifier == piper.STOP and data[0] == 2:
            memory["stopped"], memory["mode"] = False, 0
            self.set_enabled(False)
        elif identifier == piper.FIRMWARE:
            return [(piper.FIRMWARE, FIRMWARE[at : at + 8]) for at in range(0, len(FIRMWARE), 8)]
        elif identifier == piper.QUERY and 1 <= data[0] <= 6:
            return [self._describe_joint(data[0], wants_limits=data[1] == 1)]
        return []

    def tick(self) -> None:
        """Run one control period."""
        self._arm.approach(self._goal, self._step)

    def feedback(self, with_slow: bool) -> list[CanFrame]:
        """Return the frames of one 200 Hz period, and perhaps those that come at 40 Hz."""
        arm, memory = self._arm, self._memory
        flags = piper.ENABLED_FLAG if memory.get("enabled") else 0
        status = piper.STOPPED if memory.get("stopped") else piper.NORMAL
        mode, move_mode = memory.get("mode", 0), memory.get("move_mode", 0)
        under_way = arm.setpoint != self._goal
        joints = arm.joints
        x, y, z, roll, pitch, yaw = arm.tool_pose()
        frames = [
            (piper.STATUS, bytes([mode, status, move_mode, 0, under_way, 0, 0, 0])),
            (piper.END_POSE, PAIR.pack(round(x * PER_METRE), round(y * PER_METRE))),
            (piper.END_POSE + 1, PAIR.pack(round(z * PER_METRE), round(roll * PER_RADIAN))),
            (piper.END_POSE + 2, PAIR.pack(round(pitch * PER_RADIAN), round(yaw * PER_RADIAN))),
            *_pose_frames(piper.FEEDBACK, [*joints, arm.opening], flags),
        ]
        motors = zip(arm.speeds, arm.torques, _MILLIAMPS_PER_NEWTON_METRE, joints, strict=True)
        for motor, (speed, torque, scale, angle) in enumerate(motors, start=piper.FAST):
            speed = -32 if speed < -32 else 32 if speed > 32 else speed
            frames.append(
                (motor, _FAST.pack(int(speed * 1000), int(torque * scale), int(angle * 1000)))
            )
        if with_slow:
            driver = _SLOW.pack(240, 35, 30, flags, 0)
            frames += [(piper.SLOW + index, driver) for index in range(6)]
        return frames

    def _aim(self, pair: int, first: int, second: int) -> None:
        if pair == 3:
            self._arm.grip(first / PER_METRE / STROKE)
            return
        for joint, angle in ((2 * pair, first / PER_RADIAN), (2 * pair + 1, second / PER_RADIAN)):
            low, high = self._arm.limits[joint]
            self._goal[joint] = low if angle < low else high if angle > high else angle

    def _describe_joint(self, joint: int, wants_limits: bool) -> CanFrame:
        if not wants_limits:
            return piper.ACCELERATION, struct.pack(">BH5x", joint, 5000)
        low, high = (round(math.degrees(limit) * 10) for limit in self._arm.limits[joint - 1])
        speed = round(self._arm.max_speed * 1000)
        return piper.LIMITS, struct.pack(">BhhHx", joint, high, low, speed)


class PiperPair:
    """One bus. The leader commands the follower directly, whether or not a host listens."""

    def __init__(self, leader: Leader, follower: FollowerArm) -> None:
        self.follower = follower
        self.leader_attached = self.follower_attached = True
        self.sockets: list[deque[CanFrame]] = []
        """What each of the host's open sockets has yet to read."""
        self._leader = leader

    def send(self, frame: CanFrame) -> None:
        """Take a frame from the host."""
        if self.follower_attached:
            self._deliver(self.follower.receive(frame))

    def tick(self, number: int) -> None:
        """Run one 5 ms period. The leader, whose rate is not published, sends in every other."""
        if self.leader_attached and number % 2 == 0:
            commands = [_FOLLOW_ME, *_pose_frames(piper.COMMAND, self._leader.sense(), 1)]
            self._deliver(commands)
            if self.follower_attached:
                for frame in commands:
                    self.follower.receive(frame)
        self.follower.tick()
        if self.follower_attached and self.sockets:
            self._deliver(self.follower.feedback(with_slow=number % 5 == 0))

    def _deliver(self, frames: list[CanFrame]) -> None:
        for socket in self.sockets:
            socket.extend(frames)
