"""A drive on Nav2, Humble or later. It uses only standard messages, and no nav2_msgs."""

import math
import time

from spine_lab.adapters.grid import Grid, Pose
from spine_lab.adapters.robot import BrokenDown
from spine_lab.adapters.team_file import RobotConfig
from spine_lab.hardware.ros2 import messages
from spine_lab.hardware.ros2.drives import Odometry
from spine_lab.hardware.ros2.goal_checker import XY, YAW, GoalChecker
from spine_lab.hardware.ros2.node import Node

RETRY_AFTER_S, SETTLE_S, ANSWER_TIMEOUT_S = 2.0, 3.0, 15.0
"""How long to wait before resending, for a change of tolerance, and for Nav2 to take a goal."""

STALE_STATUS_S = 5.0
"""A list of goals this old is void if Nav2 says that it has no goal to cancel."""

NEAR, TIGHT_XY, TIGHT_YAW = 2.0, 1.0, 0.25
"""An abort this many metres from the goal is an arrival. The tightened tolerances, in m and rad."""

GOAL, ACTION = "goal_pose", "navigate_to_pose"
MASK = "mission_keepout_mask"
"""Not Nav2's usual name, as it would replace the site's own mask there."""

STATUS, _CANCEL = f"{ACTION}/_action/status", f"{ACTION}/_action/cancel_goal"
_ACTIVE, _SUCCEEDED, _CANCELED = (1, 2, 3), 4, 5
"""Status codes of action_msgs/GoalStatus."""


class Nav2(Odometry):
    """A Navigator on Nav2. It cancels any goal but its own, and cancels all when its node exits.

    A goal on `goal_pose` gets no id back, so only one thing is ever in flight: the goal that then
    appears is ours, and no late cancel can hit it.
    """

    def __init__(self, node: Node, robot: RobotConfig | None = None) -> None:
        super().__init__(node, "odom")
        self._node, self._checker = node, GoalChecker(node)
        self._publish = node.advertise(GOAL, messages.POSE)
        self._publish_mask = node.advertise(MASK, messages.GRID, "latched")
        self._status = node.subscribe(STATUS, messages.GOAL_STATUSES, "latched")
        self._cancel_all, self._cancelled = node.create_client(
            _CANCEL, "action_msgs/srv/CancelGoal"
        )
        node.on_exit(_CANCEL, {})
        self._goal: Pose | None = None
        self._has_keep_outs = False
        self._earlier_goal_ids: set[str] | None = None
        """Once the goal has been sent: the ids of the goals before it."""
        self._ids_at_sending = set[str]()
        self._void_ids = set[str]()
        """The goals of a Nav2 that has since been restarted."""
        self._times_sent = 0
        """How many goals Nav2 may take from us after `_ids_at_sending`. Any more are not ours."""
        self._sent_at = self._cancelled_at = self._answered_at = self._settle_by = -math.inf

    @property
    def tolerance(self) -> float:
        """The distance from the goal, in metres, within which an abort counts as arrival."""
        return max(NEAR, self._checker.configured.get(XY, 0))

    def go(self, goal: Pose | None) -> None:
        """Start driving to a pose in the odometry's frame or, with None, stop."""
        distance = math.dist(goal.point, self.pose.point) if goal and self.pose else math.inf
        # With a wide tolerance, Nav2 would skip a short leg, and cut a keep-out's corners.
        is_short = distance <= self._checker.configured.get(XY, 0) + TIGHT_XY
        self._start(goal, {XY: TIGHT_XY} if goal and (is_short or self._has_keep_outs) else {})

    def turn(self, goal: Pose) -> None:
        """Start turning to a pose's heading, however wide Nav2's own tolerance for that is."""
        self._start(goal, {YAW: TIGHT_YAW})

    def keep_out(self, mask: Grid) -> None:
        """Give Nav2's keepout filter a mask, in the odometry's frame."""
        self._publish_mask(messages.as_grid(mask, self.frame))
        self._has_keep_outs = bool(mask.costs.any())

    def tend(self) -> None:
        """Send the goal once no other is active, and resend it if Nav2 has missed it."""
        self._read_cancel_responses()
        now, goals = time.monotonic(), self._goals()
        is_settled = self._checker.tend(is_needed=bool(self._goal)) or now > self._settle_by
        if self._own_status():
            self._answered_at = now
            return
        has_new_goal = not goals.keys() <= self._ids_at_sending
        is_unanswered = not has_new_goal and now < self._sent_at + RETRY_AFTER_S
        if is_unanswered or now < self._cancelled_at + RETRY_AFTER_S:
            return
        if any(status in _ACTIVE for status in goals.values()):
            self._cancel_all({})
            self._cancelled_at = now
        elif self._goal and is_settled:
            # With no stamp, Nav2 takes the latest transform each time that it plans.
            self._publish(
                {"header": {"frame_id": self.frame}, "pose": messages.as_pose(self._goal)}
            )
            self._earlier_goal_ids = self._ids_at_sending = set(goals)
            self._sent_at, self._times_sent = now, 1 if has_new_goal else self._times_sent + 1

    def is_under_way(self) -> bool:
        """Return whether Nav2 has neither reached the goal nor aborted it."""
        self._require_odometry()
        if (status := self._own_status()) == _CANCELED:
            raise BrokenDown("drive", "something else has cancelled its goal")
        if status is None and time.monotonic() > self._answered_at + ANSWER_TIMEOUT_S:
            raise BrokenDown("drive", self._why_unanswered())
        return status is None or status in _ACTIVE

    def has_succeeded(self) -> bool:
        """Return whether Nav2 says that it has reached the goal."""
        return self._own_status() == _SUCCEEDED

    def _start(self, goal: Pose | None, limits: dict[str, float]) -> None:
        self._goal, self._earlier_goal_ids, self._checker.limits = goal, None, limits
        self._answered_at = time.monotonic()
        self._settle_by = self._answered_at + (SETTLE_S if limits else -1)
        self.tend()

    def _read_cancel_responses(self) -> None:
        for response in self._cancelled.take():
            self._cancelled_at = -math.inf
            # A restarted Nav2 publishes no status until it has a goal, so the old list remains.
            if not response["goals_canceling"] and self._status.age_s > STALE_STATUS_S:
                self._void_ids.update(self._goals())

    def _why_unanswered(self) -> str:
        topic, servers = self._node.resolve(GOAL), self._node.survey().actions
        action = self._node.resolve(_CANCEL).removesuffix("/_action/cancel_goal")
        text = f"Nav2 does not answer its goal on {topic}"
        if action in servers:
            return f"{text}, though {action} is there; is Nav2 active?"
        if others := sorted(name for name in servers if name.endswith(f"/{ACTION}")):
            return f"{text}; there is no {action}, but there is {others[0]}: see --namespace"
        return f"{text}, and there is no {action}"

    def _goals(self) -> dict[str, int]:
        """Return the status of each goal by its id, oldest first."""
        listed = self._status.latest["status_list"] if self._status.latest else []
        listed = sorted(listed, key=lambda goal: tuple(goal["goal_info"]["stamp"].values()))
        statuses = {goal["goal_info"]["goal_id"]["uuid"]: goal["status"] for goal in listed}
        return {goal: status for goal, status in statuses.items() if goal not in self._void_ids}

    def _own_status(self) -> int | None:
        """Return the status of our goal, unless Nav2 lacks it or another has replaced it."""
        earlier = self._earlier_goal_ids
        if earlier is None:
            return None
        new = [status for goal, status in self._goals().items() if goal not in earlier]
        return new[-1] if 0 < len(new) <= self._times_sent else None
