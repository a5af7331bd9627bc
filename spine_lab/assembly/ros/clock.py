"""Clocks for a team on ROS 2: wall time, or simulated time from /clock."""

import time

from spine_lab.engine.errors import DeviceError
from spine_lab.hardware.ros2.node import Node
from spine_lab.hardware.ros2.transforms import seconds_of

CLOCK = "rosgraph_msgs/msg/Clock"

CLOCK_TIMEOUT_S = 30.0
"""The longest wait, in wall time, for /clock to reach a given time."""


class WallClock:
    """Seconds since 1970. Once it runs, setting the computer's clock does not move it."""

    def __init__(self) -> None:
        self._offset = time.time() - time.monotonic()

    def now(self) -> float:
        """Return the time."""
        return self._offset + time.monotonic()

    def wait(self, seconds: float) -> None:
        """Let time pass."""
        time.sleep(seconds)


class SimClock:
    """The time on /clock."""

    def __init__(self, node: Node) -> None:
        self._node, self._ticks = node, node.subscribe("/clock", CLOCK, "sensor")
        self._await(0)

    def now(self) -> float:
        """Return the time."""
        tick = self._ticks.latest
        return seconds_of(tick["clock"]) if tick else -1.0

    def wait(self, seconds: float) -> None:
        """Let time pass."""
        self._await(self.now() + seconds)

    def _await(self, until: float) -> None:
        deadline = time.monotonic() + CLOCK_TIMEOUT_S
        while self.now() < until:
            self._node.check()
            if time.monotonic() > deadline:
                raise DeviceError("/clock does not advance; is `spine-lab ros twin` running?")
            time.sleep(0.002)
