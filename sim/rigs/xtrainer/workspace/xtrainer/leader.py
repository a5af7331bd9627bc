"""A leader arm: six Dynamixel servos, a trigger and two buttons."""

import math
from configparser import SectionProxy

from spine_lab.adapters import Host
from spine_lab.drivers.dynamixel import POSITION_TRAJECTORY, DynamixelBus
from xtrainer.settings import numbers

LONG_PRESS_S = 1.0


class Leader:
    """Reads the pose of one leader, and whether its operator wants to be followed."""

    def __init__(self, host: Host, settings: SectionProxy) -> None:
        self.start_joints = numbers(settings, "start_joints")
        self.wants_following = False
        trigger, self._closed, self._open = numbers(settings, "gripper_config")
        self._ids = [int(servo) for servo in (*numbers(settings, "joint_ids"), trigger)]
        self._offsets = numbers(settings, "joint_offsets")
        self._signs = numbers(settings, "joint_signs")
        self._host = host
        self._pose = [*self.start_joints, 1.0]
        self._pressed_at: float | None = None
        self._bus = DynamixelBus(host, settings["port"], int(settings["baud_rate"]))
        for servo in (*self._ids, int(settings["append_id"])):
            try:
                self._bus.set_torque(servo, False)
            except OSError:
                message = f"Failed to set torque mode for Dynamixel with ID {servo}"
                raise RuntimeError(message) from None

    def read(self) -> list[float]:
        """Return six joint angles in radians and the trigger, or the last ones if it is silent."""
        found = self._bus.sync_read(self._ids, POSITION_TRAJECTORY, 4)
        if len(found) < len(self._ids):
            print("warning, comm failed: -3001")
            return self._pose
        *angles, trigger = [
            int.from_bytes(found[servo], "little", signed=True) * math.pi / 2048
            for servo in self._ids
        ]
        calibrated = zip(angles, self._offsets, self._signs, strict=True)
        opening = (math.degrees(trigger) - self._closed) / (self._open - self._closed)
        self._pose = [(angle - offset) * sign for angle, offset, sign in calibrated]
        self._pose.append(min(max(opening, 0.0), 1.0))
        self._watch_button()
        return self._pose

    def _watch_button(self) -> None:
        """Toggle following once for each long press of button A."""
        pressed, _ = self._bus.buttons() or (False, False)
        if not pressed:
            self._pressed_at = None
        elif self._pressed_at is None:
            self._pressed_at = self._host.now()
        elif self._host.now() - self._pressed_at > LONG_PRESS_S:
            self.wants_following = not self.wants_following
            self._pressed_at = math.inf
