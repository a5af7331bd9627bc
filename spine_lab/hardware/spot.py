"""Spot, through Boston Dynamics' bosdyn-client."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from spine_lab.adapters.grid import Pose
from spine_lab.adapters.robot import BrokenDown
from spine_lab.engine.errors import DeviceError, HostError

try:
    import bosdyn.client
    import bosdyn.client.util
    from bosdyn.api.basic_command_pb2 import RobotCommandFeedbackStatus, SE2TrajectoryCommand
    from bosdyn.client import frame_helpers
    from bosdyn.client.lease import Error as LeaseError
    from bosdyn.client.lease import LeaseKeepAlive
    from bosdyn.client.robot import RobotError
    from bosdyn.client.robot_command import Error as CommandError
    from bosdyn.client.robot_command import RobotCommandBuilder, blocking_stand
    from bosdyn.client.time_sync import TimeSyncError
except ImportError:
    raise HostError("Spot needs bosdyn-client; run: pip install bosdyn-client") from None

RENEW_S, COMMAND_LIFETIME_S, TIMEOUT_S = 1.0, 3.0, 2.0
"""Commands are short-lived and renewed, so that Spot stops if this process dies."""

_FAILURES = (bosdyn.client.Error, LeaseError, RobotError, CommandError, TimeSyncError)


class Spot:
    """A Drive, in Spot's odom frame. It holds the lease, and leaves the e-stop to its operator."""

    tolerance, frame = 2.0, "odom"

    def __init__(self, address: str, certificate: str | None = None) -> None:
        """Log in as BOSDYN_CLIENT_USERNAME with BOSDYN_CLIENT_PASSWORD. Nothing moves yet.

        Args:
            address: A host, or `host:port`.
            certificate: A PEM file to trust, in place of Boston Dynamics' own.
        """
        host, _, port = address.partition(":")
        try:
            sdk = bosdyn.client.create_standard_sdk("spine_lab", cert_resource_glob=certificate)
            self._robot: Any = sdk.create_robot(host)
            self._robot.update_secure_channel_port(int(port or 443))
            bosdyn.client.util.authenticate(self._robot, _no_password)
            self._robot.time_sync.wait_for_sync(10)
            self._state, self._commands, lease = map(
                self._robot.ensure_client, ("robot-state", "robot-command", "lease")
            )
            self._lease = LeaseKeepAlive(lease, must_acquire=True, return_at_exit=True)
        except (*_FAILURES, ValueError) as error:
            raise DeviceError(f"Spot at {address}: {_short_message(error)}") from None
        self.pose: Pose | None = None
        self._goal: Pose | None = None
        self._command: int | None = None
        self._sent_at, self._failure = -math.inf, ""
        self._is_standing = self._must_stop = False

    def go(self, goal: Pose | None) -> None:
        """Start walking to a pose or, with None, stop."""
        self._must_stop |= self._command is not None
        self._goal, self._command, self._failure = goal, None, ""
        if not goal:
            self.tend()

    def tend(self) -> None:
        """Read Spot's pose, and renew its command or stop it."""
        with self._recording_failures():
            if self._must_stop and not self._goal:
                self._must_stop = False  # Should this fail, the last command soon runs out.
                self._commands.robot_command(RobotCommandBuilder.stop_command(), timeout=TIMEOUT_S)
            state = self._state.get_robot_state(timeout=TIMEOUT_S)
            frames = state.kinematic_state.transforms_snapshot
            body = frame_helpers.get_se2_a_tform_b(
                frames, self.frame, frame_helpers.BODY_FRAME_NAME
            )
            self.pose = Pose(body.x, body.y, body.angle)
            if self._goal:
                self._walk(
                    self._goal, state.power_state.motor_power_state == state.power_state.STATE_ON
                )

    def is_under_way(self) -> bool:
        """Return whether Spot has neither reached its goal nor found it blocked."""
        if self._failure:
            raise BrokenDown("drive", self._failure)
        return self._goal is not None

    def close(self) -> None:
        """Stop it, and return the lease."""
        self.go(None)
        self._lease.shutdown()
        self._robot.time_sync.stop()
        self._robot.shutdown()

    def _walk(self, goal: Pose, is_powered: bool) -> None:
        if self._robot.is_estopped(timeout=TIMEOUT_S):
            raise DeviceError("its e-stop is engaged, or no e-stop is connected")
        if not is_powered and self._is_standing:
            raise DeviceError("its motors have been switched off")
        if not self._is_standing:
            if not is_powered:
                self._robot.power_on(timeout=TIMEOUT_S)
            blocking_stand(self._commands)
            self._is_standing = True
            return  # That took seconds, in which an order to stop may have come.
        if self._command is not None and self._has_ended():
            self._goal = None
        elif self._command is None or time.monotonic() > self._sent_at + RENEW_S:
            command = RobotCommandBuilder.synchro_se2_trajectory_point_command(*goal, self.frame)
            self._sent_at, self._must_stop = time.monotonic(), True
            self._command = self._commands.robot_command(
                command, end_time_secs=time.time() + COMMAND_LIFETIME_S, timeout=TIMEOUT_S
            )

    def _has_ended(self) -> bool:
        response = self._commands.robot_command_feedback(self._command, timeout=TIMEOUT_S)
        mobility = response.feedback.synchronized_feedback.mobility_command_feedback
        if mobility.status == RobotCommandFeedbackStatus.STATUS_COMMAND_TIMED_OUT:
            return False
        if mobility.status != RobotCommandFeedbackStatus.STATUS_PROCESSING:
            name = RobotCommandFeedbackStatus.Status.Name(mobility.status)
            raise DeviceError(f"its command ended with {name}")
        feedback, kinds = mobility.se2_trajectory_feedback, SE2TrajectoryCommand.Feedback
        is_blocked = feedback.final_goal_status == kinds.FINAL_GOAL_STATUS_BLOCKED
        return bool(feedback.status == kinds.STATUS_STOPPED or is_blocked)

    @contextmanager
    def _recording_failures(self) -> Iterator[None]:
        try:
            yield
        except (*_FAILURES, DeviceError) as error:
            self._goal, self._failure = None, _short_message(error)


def open_spot(node: object, robot: object, address: str, certificate: str = "") -> Spot:
    """Return the drive back end `spot`, which needs no ROS."""
    return Spot(address, certificate or None)


def _no_password() -> tuple[str, str]:
    raise DeviceError("Spot needs a login; set BOSDYN_CLIENT_USERNAME and BOSDYN_CLIENT_PASSWORD")


def _short_message(error: Exception) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__
