"""A Nova 2 arm and the gripper on it."""

import sys
from configparser import SectionProxy

from spine_lab.adapters import Host
from spine_lab.drivers import dobot
from spine_lab.drivers.feetech import TORQUE_LIMIT, FeetechBus
from xtrainer.settings import numbers

START_UP = (
    "ClearError()",
    "EnableRobot()",
    "SpeedFactor(20)",
    "SetTool(1,{0.000,0.000,197.000,0.000,0.000,0.000})",
    "Tool(1)",
    "StopDrag()",
)


class Gripper:
    """One Feetech servo. Its position is never read back."""

    def __init__(self, host: Host, settings: SectionProxy) -> None:
        self._id = int(settings["id"])
        self._closed, self._open = numbers(settings, "pos")
        self._bus = FeetechBus(host, settings["port"], 1_000_000)
        if self._bus.ping(self._id) is None:
            raise RuntimeError(f"Failed to set torque mode for Feetech with ID {self._id}")
        self._bus.write(self._id, TORQUE_LIMIT, (300).to_bytes(2, "little"))

    def move(self, opening: float) -> None:
        """Go to an opening from 0 (closed) to 1, in 255 steps."""
        share = round(opening * 255) / 255
        self._bus.move(self._id, round(self._closed + share * (self._open - self._closed)))


class Follower:
    """Connects and enables an arm. Like the vendor's, it ignores the reply codes."""

    def __init__(self, host: Host, address: str, gripper: SectionProxy) -> None:
        self._host, self._address = host, address
        self._motion = dobot.CommandPort(host, address, dobot.MOTION_PORT)
        self._dashboard = dobot.CommandPort(host, address, dobot.DASHBOARD_PORT)
        for request in START_UP:
            self._dashboard.ask(request)
        self._gripper = Gripper(host, gripper)
        self._gripper.move(1.0)
        self._feedback = dobot.FeedbackPort(host, address)
        self.watch()

    def firmware(self) -> tuple[int, ...]:
        """Return the controller's version."""
        return dobot.firmware_version(self._host, self._address)

    def home(self, joints: list[float]) -> None:
        """Go slowly to a pose, and return on arrival."""
        self._motion.move_to(joints, timeout=25)

    def follow(self, pose: list[float]) -> None:
        """Stream six joint angles and the gripper's opening."""
        self._motion.servo_to(pose[:6], 0.03)
        self._gripper.move(pose[6])

    def watch(self) -> dobot.Feedback:
        """Return where the arm is. An alarm ends the program."""
        feedback = self._feedback.latest(dobot.TIMEOUT)
        if feedback is None:
            raise TimeoutError("timed out")
        if feedback.alarm:
            sys.exit(f"{self._address}: error!")
        return feedback
