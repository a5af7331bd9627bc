"""One SO-101 arm, leader or follower. Joints are in degrees, and the gripper runs from 0 to 100."""

import json
from pathlib import Path

from spine_lab.adapters import this_host
from spine_lab.drivers import feetech

BAUD = 1_000_000


class Arm:
    """Connects, and makes sure that every motor is there."""

    def __init__(self, port: str, calibration: Path) -> None:
        self._motors = json.loads(calibration.read_bytes())
        self._ids = [motor["id"] for motor in self._motors.values()]
        self._bus = feetech.FeetechBus(this_host(), port, BAUD)
        if missing := [servo for servo in self._ids if self._bus.ping(servo) is None]:
            raise RuntimeError(
                f"FeetechMotorsBus motor check failed on port '{port}': missing motor IDs {missing}"
            )

    def read(self) -> dict[str, float]:
        """Return each motor's position."""
        ticks = self._bus.positions(self._ids)
        if len(ticks) < len(self._ids):
            raise ConnectionError(f"Failed to sync read 'Present_Position' on ids={self._ids}")
        pose = {}
        for name, motor in self._motors.items():
            zero, scale = self._scale(name)
            pose[name] = (ticks[motor["id"]] - zero) / scale
        return pose

    def write(self, pose: dict[str, float]) -> None:
        """Send each motor to a position."""
        goals = {}
        for name, value in pose.items():
            zero, scale = self._scale(name)
            word = feetech.to_word(round(zero + value * scale))
            goals[self._motors[name]["id"]] = word.to_bytes(2, "little")
        self._bus.sync_write(feetech.GOAL_POSITION, goals)

    def _scale(self, name: str) -> tuple[float, float]:
        low, high = self._motors[name]["range_min"], self._motors[name]["range_max"]
        return (low, (high - low) / 100) if name == "gripper" else ((low + high) / 2, 4095 / 360)
