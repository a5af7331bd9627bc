"""Odometry for any drive that is reached over ROS 2, and the drive of a UAV that takes goals."""

import math
import time

from spine_lab.adapters.grid import Pose
from spine_lab.adapters.robot import BrokenDown
from spine_lab.adapters.team_file import RobotConfig
from spine_lab.hardware.ros2 import messages
from spine_lab.hardware.ros2.node import Node

ODOMETRY_TIMEOUT_S = 5.0


class Odometry:
    """The `pose` and `frame` of a Drive, from a nav_msgs/Odometry topic."""

    def __init__(self, node: Node, topic: str) -> None:
        self.odometry_topic = topic
        self._odometry = node.subscribe(topic, messages.ODOMETRY, "sensor", every_s=0.02)
        self._pose: Pose | None = None
        self._pose_at = -math.inf

    @property
    def pose(self) -> Pose | None:
        """The latest pose that holds no NaN or infinity."""
        latest = self._odometry.latest
        pose = messages.pose_of(latest["pose"]["pose"]) if latest else None
        if pose and all(map(math.isfinite, pose)):
            self._pose, self._pose_at = pose, time.monotonic() - self._odometry.age_s
        return self._pose

    @property
    def frame(self) -> str:
        """The name of its frame."""
        return str(self._odometry.latest["header"]["frame_id"]) if self._odometry.latest else ""

    @property
    def has_odometry(self) -> bool:
        """Whether a valid pose has come lately."""
        return self.pose is not None and time.monotonic() <= self._pose_at + ODOMETRY_TIMEOUT_S

    def _require_odometry(self) -> None:
        if not self.has_odometry:
            raise BrokenDown("drive", "its odometry has stopped")


class Uav(Odometry):
    """A Drive for a UAV. It republishes the goal, and judges arrival from odometry."""

    tolerance = 5.0

    def __init__(self, node: Node, uav: RobotConfig) -> None:
        super().__init__(node, uav.odom_topic)
        self._node, self._uav = node, uav
        self._publish = node.advertise(uav.goal_topic, messages.POINT)
        self._goal: Pose | None = None
        self.must_hover = False
        """Whether to send the UAV its own position as a goal, once that is known."""

    def go(self, goal: Pose | None) -> None:
        """Start flying to a point or, with None, hover. A UAV with no goal is sent nothing."""
        self.must_hover |= self._is_far()  # Or it would fly on, if the new goal is already reached.
        self._goal = goal
        self.tend()

    def tend(self) -> None:
        """Republish the goal, in case it was lost."""
        hover_at = self.pose if self.must_hover else None
        goal = self._goal if self._is_far() else hover_at
        if goal:
            header = {"frame_id": self._uav.nav_target_frame}
            message = {"header": header, "point": messages.as_point(goal.point)}
            self._publish(message)
            self._node.publish_repeatedly(self._uav.goal_topic, message)
            self.must_hover = False

    def is_under_way(self) -> bool:
        """Return whether the UAV has yet to reach its goal."""
        self._require_odometry()
        return self._is_far()

    def _is_far(self) -> bool:
        pose, goal = self.pose, self._goal
        return bool(pose and goal and math.dist(pose.point, goal.point) > self.tolerance)
