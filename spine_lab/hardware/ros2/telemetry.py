"""A ground robot's local costmap and battery, as ROS 2 topics."""

import math

from spine_lab.adapters.grid import Grid
from spine_lab.hardware.ros2 import messages
from spine_lab.hardware.ros2.node import Node

COSTMAP, BATTERY = "local_costmap/costmap", "battery_state"


class Telemetry:
    """What a robot knows of its surroundings and its charge, without its camera."""

    def __init__(self, node: Node) -> None:
        self._costmap = node.subscribe(COSTMAP, messages.GRID, "sensor", every_s=1.0)
        self._battery = node.subscribe(BATTERY, "sensor_msgs/msg/BatteryState", "sensor", 1.0)

    def charge(self) -> float:
        """Return the battery's charge, from 0 to 1. If none is reported, it counts as full."""
        share = self._battery.latest["percentage"] if self._battery.latest else math.nan
        return 1.0 if math.isnan(share) else float(share)

    def costmap(self) -> tuple[Grid, str] | None:
        """Return the latest costmap, and the name of its frame."""
        latest = self._costmap.latest
        grid = messages.grid_of(latest) if latest else None
        return (grid, latest["header"]["frame_id"]) if latest and grid else None
