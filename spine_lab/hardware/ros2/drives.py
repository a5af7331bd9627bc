"""Drives that are reached over ROS 2: Nav2, and a UAV that takes goals."""

import math
import time

from spine_lab.adapters.grid import Pose
from spine_lab.adapters.robot import BrokenDown
from spine_lab.adapters.team_file import RobotConfig
from spine_lab.hardware.ros2 import messages
from spine_lab.hardware.ros2.node import Node

STALE_S, ANSWER_S = 5.0, 2.0
"""How old odometry may be, and how long a goal or a cancel may go unanswered before the next."""

_ACTION = "navigate_to_pose/_action"
_UNDER_WAY, _CANCELED = (1, 2, 3), 5
"""Of action_msgs/GoalStatus."""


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
    def is_heard(self) -> bool:
        return self._odometry.age_s <= STALE_S and self.pose is not None

    def _need_odometry(self) -> None:
        if not self.is_heard:
            raise BrokenDown("drive", "its odometry has stopped")


class Nav2(_Odometry):
    """A Drive. It cancels any goal that it does not want, and so does its node when it ends.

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
        self._cancel_all, self._cancelled = node.dial(
            f"{_ACTION}/cancel_goal", "action_msgs/srv/CancelGoal", at_the_end=True
        )
        self._goal: Pose | None = None
        self._earlier: set[str] | None = None
        """Once the goal has been sent: the ids of those before it."""
        self._ids_at_sending = set[str]()
        self._sent_at = self._cancelled_at = -math.inf

    def go(self, goal: Pose | None) -> None:
        """Set out for a pose in the odometry's frame, or stop."""
        self._goal, self._earlier = goal, None
        self.tend()

    def tend(self) -> None:
        """Send the goal once nothing else is under way, and again if Nav2 has missed it."""
        now, goals = time.monotonic(), self._goals()
        if self._cancelled.take():
            self._cancelled_at = -math.inf
        is_unanswered = goals.keys() <= self._ids_at_sending and now < self._sent_at + ANSWER_S
        if is_unanswered or now < self._cancelled_at + ANSWER_S or self._own_status():
            return
        if any(status in _UNDER_WAY for status in goals.values()):
            self._cancel_all({})
            self._cancelled_at = now
        elif self._goal:
            self._publish(
                {"header": {"frame_id": self.frame}, "pose": messages.as_pose(self._goal)}
            )
            self._earlier = self._ids_at_sending = set(goals)
            self._sent_at = now

    def is_under_way(self) -> bool:
        """Say whether Nav2 has yet to reach its goal, or to give it up."""
        self._need_odometry()
        if (status := self._own_status()) == _CANCELED:
            raise BrokenDown("drive", "something else has cancelled its goal")
        return status is None or status in _UNDER_WAY

    def _goals(self) -> dict[str, int]:
        """Return the status of each goal by its id, oldest first."""
        listed = self._status.latest["status_list"] if self._status.latest else []
        listed = sorted(listed, key=lambda goal: tuple(goal["goal_info"]["stamp"].values()))
        return {goal["goal_info"]["goal_id"]["uuid"]: goal["status"] for goal in listed}

    def _own_status(self) -> int | None:
        if (earlier := self._earlier) is None:
            return None
        new = [status for goal, status in self._goals().items() if goal not in earlier]
        return new[-1] if new else None


class Uav(_Odometry):
    """A Drive. It is told a point until the next, and has arrived when its odometry says so."""

    tolerance = 5.0

    def __init__(self, node: Node, uav: RobotConfig) -> None:
        super().__init__(node, uav.odom_topic)
        self._node, self._uav = node, uav
        self._publish = node.advertise(uav.goal_topic, messages.POINT)
        self._goal: Pose | None = None
        self.must_hover = False
        """Whether it is to be told to stay where it is, once that is known."""

    def go(self, goal: Pose | None) -> None:
        """Set out for a point, or hover. One that has had no goal is told nothing."""
        self.must_hover = (self.must_hover or self._is_far()) and not goal
        self._goal = goal
        self.tend()

    def tend(self) -> None:
        """Say the goal again, in case it was lost."""
        if goal := self._goal if self._is_far() else self.must_hover and self.pose:
            header = {"frame_id": self._uav.nav_target_frame}
            self._publish(message := {"header": header, "point": messages.as_point(goal.point)})
            self._node.announce(self._uav.goal_topic, message)
            self.must_hover = False

    def is_under_way(self) -> bool:
        """Say whether it has yet to reach its goal."""
        self._need_odometry()
        return self._is_far()

    def _is_far(self) -> bool:
        pose, goal = self.pose, self._goal
        return bool(pose and goal and math.dist(pose.point, goal.point) > self.tolerance)
