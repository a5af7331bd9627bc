"""A ground robot's local costmap and battery, as ROS 2 topics."""

import math

from spine_lab.adapters.grid import Grid
from spine_lab.hardware.ros2 import messages
from spine_lab.hardware.ros2.node import Node

COSTMAP, BATTERY = "local_costmap/costmap", "battery_state"

COSTMAP_TIMEOUT_S, MIN_SIDE = 5.0, 15.0
"""The greatest age of a costmap, and the least width in metres that spans a road's corridor."""


class Telemetry:
    """What a robot knows of its surroundings and its charge, without its camera."""

    def __init__(self, node: Node) -> None:
        self._topic = node.resolve(COSTMAP)
        self._costmap = node.subscribe(COSTMAP, messages.GRID, "sensor", every_s=1.0)
        self._battery = node.subscribe(BATTERY, messages.BATTERY_STATE, "sensor", every_s=1.0)

    def charge(self) -> float:
        """Return the battery's charge, from 0 to 1. If none is reported, it counts as full."""
        share = self._battery.latest["percentage"] if self._battery.latest else math.nan
        return 1.0 if math.isnan(share) else min(max(float(share), 0.0), 1.0)

    def costmap(self) -> tuple[Grid, str] | None:
        """Return the latest costmap, unless it is stale, and the name of its frame."""
        latest = self._costmap.latest if self._costmap.age_s <= COSTMAP_TIMEOUT_S else None
        grid = messages.grid_of(latest) if latest else None
        return (grid, latest["header"]["frame_id"]) if latest and grid else None

    def costmap_problem(self) -> str:
        """Return why there is no costmap that can show a blocked road, or an empty string."""
        if not self._costmap.latest:
            return f"no costmap comes on {self._topic}"
        if self._costmap.age_s > COSTMAP_TIMEOUT_S:
            return f"{self._topic} has stopped; is always_send_full_costmap set?"
        if not (found := self.costmap()):
            return f"the costmap on {self._topic} is empty or malformed"
        if (side := min(found[0].costs.shape) * found[0].resolution) < MIN_SIDE:
            return f"its costmap is {side:.3g} m wide, and a blocked road needs {MIN_SIDE:.0f} m"
        return ""
