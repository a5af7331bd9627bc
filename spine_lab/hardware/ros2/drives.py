"""Drives that are reached over ROS 2: Nav2, and a UAV that takes goals."""

import math
import time

from spine_lab.adapters.grid import Pose
from spine_lab.adapters.robot import BrokenDown
from spine_lab.adapters.team_file import RobotConfig
from spine_lab.hardware.ros2 import messages
from spine_lab.hardware.ros2.node import Node

ODOMETRY_TIMEOUT_S, RETRY_AFTER_S = 5.0, 2.0
"""The greatest age of odometry, and how long to wait before resending a goal or a cancel."""

_ACTION = "navigate_to_pose/_action"
_ACTIVE, _CANCELED = (1, 2, 3), 5
"""Status codes of action_msgs/GoalStatus."""


class _Odometry:
    def __init__(self, node: Node, topic: str) -> None:
        self._odometry = node.subscribe(topic, messages.ODOMETRY, "sensor", every_s=0.02)
        self._pose: Pose | None = None

    @property
    def pose(self) -> Pose | None:
        latest = self._odometry.latest
        pose = messages.pose_of(latest["pose"]["pose"]) if latest else None
        self._pose = pose if pose and all(map(math.isfinite, pose)) else self._pose
        return self._pose

    @property
    def frame(self) -> str:
        return str(self._odometry.latest["header"]["frame_id"]) if self._odometry.latest else ""

    @property
    def has_odometry(self) -> bool:
        return self._odometry.age_s <= ODOMETRY_TIMEOUT_S and self.pose is not None

    def _require_odometry(self) -> None:
        if not self.has_odometry:
            raise BrokenDown("drive", "its odometry has stopped")


class Nav2(_Odometry):
    """A Drive on Nav2. It cancels any goal but its own, and cancels all when its node exits.

    A goal on `goal_pose` gets no id back, so only one thing is ever in flight: the goal that then
    appears is ours, and no late cancel can hit it.
    """

    tolerance = 2.0

    def __init__(self, node: Node) -> None:
        super().__init__(node, "odom")
        self._publish = node.advertise("goal_pose", "geometry_msgs/msg/PoseStamped")
        self._status = node.subscribe(
            f"{_ACTION}/status", "action_msgs/msg/GoalStatusArray", "latched"
        )
        self._cancel_all, self._cancelled = node.create_client(
            f"{_ACTION}/cancel_goal", "action_msgs/srv/CancelGoal"
        )
        node.on_exit(f"{_ACTION}/cancel_goal", {})
        self._goal: Pose | None = None
        self._earlier_goal_ids: set[str] | None = None
        """Once the goal has been sent: the ids of the goals before it."""
        self._ids_at_sending = set[str]()
        self._sent_at = self._cancelled_at = -math.inf

    def go(self, goal: Pose | None) -> None:
        """Start driving to a pose in the odometry's frame or, with None, stop."""
        self._goal, self._earlier_goal_ids = goal, None
        self.tend()

    def tend(self) -> None:
        """Send the goal once no other is active, and resend it if Nav2 has missed it."""
        now, goals = time.monotonic(), self._goals()
        if self._cancelled.take():
            self._cancelled_at = -math.inf
        is_unanswered = goals.keys() <= self._ids_at_sending and now < self._sent_at + RETRY_AFTER_S
        if is_unanswered or now < self._cancelled_at + RETRY_AFTER_S or self._own_status():
            return
        if any(status in _ACTIVE for status in goals.values()):
            self._cancel_all({})
            self._cancelled_at = now
        elif self._goal:
            self._publish(
                {"header": {"frame_id": self.frame}, "pose": messages.as_pose(self._goal)}
            )
            self._earlier_goal_ids = self._ids_at_sending = set(goals)
            self._sent_at = now

    def is_under_way(self) -> bool:
        """Return whether Nav2 has neither reached the goal nor aborted it."""
        self._require_odometry()
        if (status := self._own_status()) == _CANCELED:
            raise BrokenDown("drive", "something else has cancelled its goal")
        return status is None or status in _ACTIVE

    def _goals(self) -> dict[str, int]:
        """Return the status of each goal by its id, oldest first."""
        listed = self._status.latest["status_list"] if self._status.latest else []
        listed = sorted(listed, key=lambda goal: tuple(goal["goal_info"]["stamp"].values()))
        return {goal["goal_info"]["goal_id"]["uuid"]: goal["status"] for goal in listed}

    def _own_status(self) -> int | None:
        earlier = self._earlier_goal_ids
        if earlier is None:
            return None
        new = [status for goal, status in self._goals().items() if goal not in earlier]
        return new[-1] if new else None


class Uav(_Odometry):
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
        self.must_hover = (self.must_hover or self._is_far()) and not goal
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
