"""One arm of a scene, as its controller feels it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from spine_lab.sim.physics.actuator import Servo, ServoNumber
from spine_lab.sim.physics.model import Mount
from spine_lab.sim.physics.transforms import Vector, roll_pitch_yaw
from spine_lab.sim.physics.tree import Drive

if TYPE_CHECKING:
    from spine_lab.sim.physics.bodies import Bodies


class Follower:
    """One arm and its gripper. Angles are radians; an opening runs from 0 (closed) to 1.

    The angle, speed and torque of a joint that slides are those of the servo that drives it.
    """

    def __init__(self, bodies: "Bodies", name: str, mount: Mount, first: int) -> None:
        model = mount.load()
        self.names = model.names
        """Of its joints, as its URDF or MJCF has them, or else `j1` and so on."""
        self.limits = [(math.radians(j.limits[0]), math.radians(j.limits[1])) for j in model.joints]
        self.max_speed = math.radians(model.max_speed)
        self.stroke = model.gripper.stroke
        self.at_rest = [drive.position([*mount.rest, 1.0][drive.channel]) for drive in model.drives]
        """Where each of its servos starts, in the order of the Description."""
        self._bodies, self._flange, self._base = bodies, f"{name}/flange", mount.at
        drives = list(enumerate(model.drives, first))
        *self._drives, self._fingers = (
            sorted((d for d in drives if d[1].channel == channel), key=lambda d: d[1].is_coupled)
            for channel in range(len(model.joints) + 1)
        )
        """Each with its index in the Bodies. A joint's own comes before any coupled to it."""
        self._own = [(index, drive.scale) for (index, drive), *_ in self._drives]
        self._arm_drives = [
            (joint, *self.limits[joint], index, drive.scale, drive.offset, abs(drive.scale))
            for joint, drives in enumerate(self._drives)
            for index, drive in drives
        ]
        self._indices = {index for drives in self._drives for index, _ in drives}
        self._as_built = [joint.actuator for joint in model.joints]
        self.servos, self.is_seized = self._as_built, False
        self._strengths = [1.0] * len(model.joints)
        self._is_carried = False

    @property
    def joints(self) -> list[float]:
        """The joint angles."""
        return self._at_servos(self._bodies.positions)

    @property
    def speeds(self) -> list[float]:
        """The joint speeds, in radians a second."""
        return self._at_servos(self._bodies.velocities)

    @property
    def torques(self) -> list[float]:
        """The motor torques, in newton-metres."""
        efforts = self._bodies.efforts
        return [efforts[index] * scale for index, scale in self._own]

    @property
    def setpoint(self) -> list[float]:
        """The angles at which the servos are aimed."""
        return self._at_servos(self._bodies.targets)

    @property
    def opening(self) -> float:
        """How far the gripper is open. An arm with none says 1."""
        positions, total = self._bodies.positions, 0.0
        for index, finger in self._fingers:
            total += (positions[index] - finger.offset) / finger.scale
        return total / len(self._fingers) if self._fingers else 1.0

    @property
    def has_gripper(self) -> bool:
        """Whether it has fingers."""
        return bool(self._fingers)

    @property
    def steps(self) -> int:
        """A count that stays the same for as long as the arm's state does."""
        return self._bodies.steps

    @property
    def has_arrived(self) -> bool:
        """Whether its setpoint has reached the goal of `head_for`."""
        return self._bodies.ramps.keys().isdisjoint(self._indices)

    @property
    def is_limp(self) -> bool:
        """Whether every motor is off."""
        return not any(self._strengths)

    def load(self, joint: int) -> float:
        """Return a motor's torque as a share of the most that it has, from -1 to 1."""
        if not self._strengths[joint]:
            return 0.0
        return min(max(self.torques[joint] / self.servos[joint].max_torque, -1.0), 1.0)

    def flange(self) -> tuple[Vector, list[float]]:
        """Return the flange's position from the base, in metres, and its rotation row by row."""
        (x, y, z), rotation = self._bodies.engine.pose(self._flange)
        return (x - self._base[0], y - self._base[1], z - self._base[2]), rotation

    def tool_pose(self, reach: float = 0.0) -> tuple[float, ...]:
        """Return x, y, z, roll, pitch and yaw of a point `reach` metres beyond the flange."""
        (x, y, z), turn = self.flange()
        return x + reach * turn[2], y + reach * turn[5], z + reach * turn[8], *roll_pitch_yaw(turn)

    def head_for(self, goal: Sequence[float], step: float) -> None:
        """Have the setpoint move toward `goal`, within the limits, by `step` a joint each tick."""
        ramps = self._bodies.ramps
        for joint, low, high, index, scale, offset, ratio in self._arm_drives:
            angle = goal[joint]
            angle = low if angle < low else high if angle > high else angle
            ramps[index] = scale * angle + offset, step * ratio

    def halt(self) -> None:
        """Leave the setpoint where it is."""
        for index in self._indices:
            self._bodies.ramps.pop(index, None)

    def aim(self, angles: Sequence[float]) -> None:
        """Aim every servo at once, whatever the joints' limits."""
        for drives, angle in zip(self._drives, angles, strict=True):
            self._aim(drives, angle)

    def aim_joint(self, joint: int, angle: float) -> float:
        """Aim one servo, within its joint's limits, and return where."""
        low, high = self.limits[joint]
        aimed = min(max(angle, low), high)
        self._aim(self._drives[joint], aimed)
        return aimed

    def grip(self, opening: float) -> None:
        """Aim the fingers."""
        if not self.is_seized:
            self._aim(self._fingers, 0.0 if opening < 0 else 1.0 if opening > 1 else opening)

    def tune(
        self,
        fitted: Sequence[Mapping[ServoNumber, float]] = (),
        delay_s: float = 0.0,
        gain: float = 1.0,
        backlash: float = 0.0,
        sag: float = 0.0,
    ) -> None:
        """Set its servos: each joint's `fitted` numbers if it has any, and on top of them wear.

        That adds delay and backlash, multiplies the stiffness, and offsets joint 2 by `sag`.
        """
        self.servos = []
        for joint, built in enumerate(self._as_built):
            servo = replace(built, **dict(fitted[joint])) if fitted else built
            worn = replace(
                servo,
                delay_s=servo.delay_s + delay_s,
                stiffness=servo.stiffness * gain,
                backlash=servo.backlash + backlash,
                offset=servo.offset + (sag if joint == 1 else 0.0),
            )
            self.servos.append(worn)
        self._set_motors()

    def set_limp(self, limp: bool) -> None:
        """Cut the motors, so that the arm falls, or let them hold it where it is."""
        for joint in range(len(self._strengths)):
            self.set_strength(joint, 0.0 if limp else 1.0)

    def set_strength(self, joint: int, strength: float) -> None:
        """Give one motor a share of its torque. At 0 it is off; it comes on where its joint is."""
        if strength != self._strengths[joint]:
            if not self._strengths[joint]:
                self.aim_joint(joint, self.joints[joint])
            self._strengths[joint], self._is_carried = strength, False
            self._set_motors()

    def carry(self, pose: Sequence[float] | None) -> None:
        """Hold a limp arm by hand, at some joint angles and then an opening, or let go of it."""
        if self._is_carried != (pose is not None):
            self._is_carried = pose is not None
            self._set_motors()
        if pose is not None:
            for joint, angle in enumerate(pose[:-1]):
                self.aim_joint(joint, angle)
            self.grip(pose[-1])

    def _at_servos(self, values: list[float]) -> list[float]:
        return [values[index] / scale for index, scale in self._own]

    def _aim(self, drives: list[tuple[int, Drive]], value: float) -> None:
        for index, drive in drives:
            self._bodies.targets[index] = drive.scale * value + drive.offset

    def _set_motors(self) -> None:
        for joint, (servo, strength) in enumerate(zip(self.servos, self._strengths, strict=True)):
            hand = Servo.industrial(servo.max_torque)
            acting = hand if self._is_carried else servo.at_strength(strength)
            for index, drive in self._drives[joint]:
                self._bodies.set_servo(index, drive.servo_at_joint(acting))
