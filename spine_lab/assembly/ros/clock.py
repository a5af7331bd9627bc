"""The time that a team on ROS 2 goes by."""

import time

from spine_lab.engine.errors import DeviceError
from spine_lab.hardware.ros2.node import Node

CLOCK = "rosgraph_msgs/msg/Clock"

PATIENCE_S = 30.0
"""How long /clock may stand still."""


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
        stamp = self._ticks.latest["clock"] if self._ticks.latest else {"sec": -1, "nanosec": 0}
        return float(stamp["sec"] + stamp["nanosec"] / 1e9)

    def wait(self, seconds: float) -> None:
        """Let time pass."""
        self._await(self.now() + seconds)

    def _await(self, moment: float) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while self.now() < moment:
            self._node.check()
            if time.monotonic() > deadline:
                raise DeviceError("/clock does not advance; is `spine-lab ros twin` running?")
            time.sleep(0.002)
