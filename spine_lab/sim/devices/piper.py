"""The twin of an AgileX PiPER arm."""

import math
import struct
from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import Any

from spine_lab.adapters import CanBus, CanFrame, Host
from spine_lab.devices.device import ARM_JOINTS, GRIPPER
from spine_lab.drivers import piper
from spine_lab.drivers.piper import PAIR, PER_METRE, PER_RADIAN, STROKE
from spine_lab.sim.devices.arm import BROWNOUT, ArmState, ArmTwin
from spine_lab.sim.devices.device import CanTwin, Surroundings
from spine_lab.sim.parts import FaultKind, PartSpec
from spine_lab.sim.physics.follower import Follower

FIRMWARE = (
    b"H-V1.2-1".ljust(16, b"\0")
    + b"10".ljust(16, b"\0")
    + b"ARM_MC".ljust(28, b"\0")
    + b"S-V1.8-2250925".ljust(16, b"\0")
    + b"15".ljust(12, b"\0")
)

_GRIPPER, _FAST, _SLOW = struct.Struct(">ihBx"), struct.Struct(">hhi"), struct.Struct(">HhbBH")
_STATUS = struct.Struct(">BBBxB3x")
_FEEDBACK = frozenset(
    n + role for n in (piper.STATUS, *piper.FEEDBACK) for role in (0, piper.OTHER_ROLE)
)
_TELEMETRY = frozenset(
    [*range(piper.END_POSE, piper.END_POSE + 3), *range(piper.FAST, piper.SLOW + 6)]
)
_FIRST_JOINT = {identifier: 2 * pair for pair, identifier in enumerate(piper.COMMAND[:3])}
"""Of the two whose angles a command frame has."""
_MILLIAMPS_PER_NEWTON_METRE = [1000 / 1.18125] * 3 + [1000 / 0.95844] * 3
_FOLLOW_ME = (piper.MODE, bytes([1, 1, 100, piper.HIGH_FOLLOW, 0, 0, 0, 0]))


def _pose_frames(identifiers: tuple[int, ...], pose: list[float], flags: int) -> list[CanFrame]:
    a, b, c, d, e, f, opening = pose
    return [
        (identifiers[0], PAIR.pack(int(a * PER_RADIAN), int(b * PER_RADIAN))),
        (identifiers[1], PAIR.pack(int(c * PER_RADIAN), int(d * PER_RADIAN))),
        (identifiers[2], PAIR.pack(int(e * PER_RADIAN), int(f * PER_RADIAN))),
        (identifiers[3], _GRIPPER.pack(int(opening * STROKE * PER_METRE), 1000, flags)),
    ]


class FollowerArm:
    """Obeys whoever sends commands. It has no brakes: without motor power it falls."""

    def __init__(self, arm: Follower, memory: dict[str, Any], tick_s: float) -> None:
        self._arm, self._memory = arm, memory
        self._full_step = arm.max_speed * tick_s
        self._step = self._full_step
        self._goal = arm.setpoint
        self.is_a_follower = True
        """In another role, it takes no commands and reports under other identifiers."""
        arm.set_limp(not memory.get("enabled"))

    def set_enabled(self, enabled: bool) -> None:
        """Switch the motors."""
        if enabled != self._memory.get("enabled"):
            self._memory["enabled"] = enabled
            self._arm.set_limp(not enabled)
            self._halt()

    def receive(self, frames: list[CanFrame]) -> list[CanFrame]:
        """Take frames, and return any that answer them."""
        memory, answers, has_new_goal = self._memory, [], False
        for identifier, data in frames if self.is_a_follower else ():
            if len(data) != 8:
                continue
            if identifier not in piper.COMMAND:
                answers += self._configure(identifier, data)
            elif memory.get("enabled") and memory.get("mode") and not memory.get("stopped"):
                first, second = PAIR.unpack(data)
                if (joint := _FIRST_JOINT.get(identifier)) is None:
                    self._arm.grip(first / PER_METRE / STROKE)
                else:
                    self._goal[joint], self._goal[joint + 1] = (
                        first / PER_RADIAN,
                        second / PER_RADIAN,
                    )
                    has_new_goal = True
        if has_new_goal or not self._arm.has_arrived:
            self._arm.head_for(self._goal, self._step)
        return answers

    def feedback(self) -> list[CanFrame]:
        """Return the status, the joints and the gripper, which come at 200 Hz."""
        arm, memory = self._arm, self._memory
        status = piper.STOPPED if memory.get("stopped") else piper.NORMAL
        modes = memory.get("mode", 0), status, memory.get("move_mode", 0)
        frames = _pose_frames(piper.FEEDBACK, [*arm.joints, arm.opening], self._flags)
        frames = [(piper.STATUS, _STATUS.pack(*modes, not arm.has_arrived)), *frames]
        return frames if self.is_a_follower else [(n + piper.OTHER_ROLE, d) for n, d in frames]

    def telemetry(self, with_drivers: bool) -> list[CanFrame]:
        """Return the end pose and the motors, which come at 200 Hz, and the drivers, at 40 Hz."""
        arm = self._arm
        x, y, z, *angles = arm.tool_pose()
        pose = [round(v * PER_METRE) for v in (x, y, z)] + [round(v * PER_RADIAN) for v in angles]
        frames = [(piper.END_POSE + i, PAIR.pack(*pose[2 * i : 2 * i + 2])) for i in range(3)]
        motors = zip(arm.speeds, arm.torques, _MILLIAMPS_PER_NEWTON_METRE, arm.joints, strict=True)
        for motor, (speed, torque, scale, angle) in enumerate(motors, start=piper.FAST):
            values = min(max(speed, -32), 32) * 1000, torque * scale, angle * 1000
            frames.append((motor, _FAST.pack(*map(round, values))))
        if with_drivers:
            frames += [(piper.SLOW + i, _SLOW.pack(240, 35, 30, self._flags, 0)) for i in range(6)]
        return frames

    @property
    def _flags(self) -> int:
        return piper.ENABLED_FLAG if self._memory.get("enabled") else 0

    def _halt(self) -> None:
        self._arm.halt()
        self._goal = self._arm.setpoint

    def _configure(self, identifier: int, data: bytes) -> list[CanFrame]:
        """Take a frame that is not part of a pose, and return any that answer it."""
        memory = self._memory
        if identifier == piper.MODE:
            memory["mode"], memory["move_mode"] = data[0], data[1]
            self._step = self._full_step * min(data[2], 100) / 100
            if data[3] == piper.HIGH_FOLLOW and not memory.get("stopped"):
                self.set_enabled(True)
        elif identifier == piper.ENABLE and data[1] in (1, 2):
            self.set_enabled(data[1] == 2)
        elif identifier == piper.STOP and data[0] == 1:
            memory["stopped"] = True
            self._halt()
        elif identifier == piper.STOP and data[0] == 2:
            memory["stopped"], memory["mode"] = False, 0
            self.set_enabled(False)
        elif identifier == piper.FIRMWARE:
            return [(piper.FIRMWARE, FIRMWARE[at : at + 8]) for at in range(0, len(FIRMWARE), 8)]
        elif identifier == piper.QUERY and 1 <= data[0] <= 6:
            return [self._describe_joint(data[0], wants_limits=data[1] == 1)]
        return []

    def _describe_joint(self, joint: int, wants_limits: bool) -> CanFrame:
        if not wants_limits:
            return piper.ACCELERATION, struct.pack(">BH5x", joint, 5000)
        low, high = (round(math.degrees(limit) * 10) for limit in self._arm.limits[joint - 1])
        speed = round(self._arm.max_speed * 1000)
        return piper.LIMITS, struct.pack(">BhhHx", joint, high, low, speed)


class PiperClient:
    """Sends what a leader would."""

    def __init__(self, bus: CanBus) -> None:
        self._bus = bus
        self._latest: dict[int, bytes] = {}

    def send(self, goals: Mapping[str, float]) -> None:
        pose = [goals[channel] for channel in (*ARM_JOINTS, GRIPPER)]
        for frame in (_FOLLOW_ME, *_pose_frames(piper.COMMAND, pose, 1)):
            self._bus.send(frame)

    def read(self) -> dict[str, float]:
        self._latest.update(frames := self._bus.receive(0))
        if not (frames and (pose := piper.decode_pose(self._latest, piper.FEEDBACK))):
            return {}
        return dict(zip(ARM_JOINTS, pose.joints, strict=True)) | {GRIPPER: pose.opening}


class PiperSpec(PartSpec):
    """An arm's entry in rig.yaml."""

    @property
    def has_gripper(self) -> bool:
        return True


class PiperState(ArmState):
    """The condition of an arm."""

    sends_at_rest: bool = False
    """Of a leader. The SDK's maintainer says no, and one of its manuals says yes."""


class PiperTwin(ArmTwin, CanTwin):
    """A leader or a follower. The leader commands the follower directly, over their bus."""

    Spec = PiperSpec
    State = PiperState
    ANSWERS = (piper.FIRMWARE, piper.LIMITS, piper.ACCELERATION)
    FAULTS = (
        *ArmTwin.FAULTS,
        BROWNOUT,
        FaultKind(
            kind="software_stop",
            text="a stop command is still in force",
            remembers={"stopped": 1},
            fits=["follower"],
        ),
        FaultKind(
            kind="wrong_role",
            text="it has fallen back to another role's identifiers",
            sets={"as_set_up": False},
            fits=["follower"],
        ),
    )

    def __init__(self, spec: Any, state: Any, surroundings: Surroundings) -> None:
        super().__init__(spec, state, surroundings)
        self._follower: FollowerArm | None = None
        self._pose: list[float] = []
        """Where a leader last was. A new twin's sends once, as in a rig that has been in use."""
        if spec.role == "follower":
            self._follower = FollowerArm(surroundings.follower, state.memory, surroundings.tick_s)
            self.periodic = _FEEDBACK | _TELEMETRY
        else:
            self._leader = surroundings.leader
            if surroundings.ticks():
                self._pose = self._leader.sense()

    def open_client(self, host: Host, port: str, stack: ExitStack) -> PiperClient:
        bus = host.open_can(port, piper.FEEDBACK, latest_only=True)
        return PiperClient(stack.enter_context(closing(bus)))

    def update(self) -> None:
        super().update()
        if self._follower:
            self._follower.is_a_follower = self.state.as_set_up
            if not self.state.powered:
                self._follower.set_enabled(False)

    def hear(self, frames: list[CanFrame]) -> None:
        if self._follower and (answers := self._follower.receive(frames)):
            self.surroundings.send_can(answers)

    def tick(self) -> None:
        """Run one 5 ms period. The leader, whose rate is not published, sends in every other."""
        if not self._follower and self.surroundings.ticks() % 2 == 0:
            pose = self._leader.sense()
            if pose != self._pose or self.state.sends_at_rest:
                self.surroundings.send_can([_FOLLOW_ME, *_pose_frames(piper.COMMAND, pose, 1)])
            self._pose = pose

    def is_idle(self) -> bool:
        if self._follower:
            return True
        is_silent = self._leader.is_still and not self.state.sends_at_rest
        return is_silent and self._leader.sense() == self._pose

    def report(self, wanted: frozenset[int] | None) -> list[CanFrame]:
        assert self._follower
        frames = []
        if wanted is None or not wanted.isdisjoint(_FEEDBACK):
            frames += self._follower.feedback()
        if wanted is None or not wanted.isdisjoint(_TELEMETRY):
            frames += self._follower.telemetry(with_drivers=self.surroundings.ticks() % 5 == 0)
        return frames
