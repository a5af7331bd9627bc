"""One drive or turn of a real robot, and the verdict on how it ended."""

import math
from collections.abc import Callable, Generator

from spine_lab.adapters.graph import OBSTACLE
from spine_lab.adapters.grid import Grid, Pose, distance_to_segment
from spine_lab.adapters.robot import NO_PATH, NOT_FACING, BrokenDown
from spine_lab.hardware import sight
from spine_lab.hardware.drive import Drive, Navigator

MIN_PROGRESS, STUCK_TIMEOUT_S = 0.5, 60.0
"""A robot is stuck if it moves less than this many metres in this long, as in SPINE-HT."""

MAX_HEADING_ERROR, TEST_TURN, MIN_TURN = 0.5, 1.0, 0.3
"""Radians: what a camera's view allows, the turn that tests a drive, and the least that counts."""

LAG_S = 1.5
"""How long odometry and the costmap may take to catch up with the end of a goal."""

Steps = Generator[None, None, str]
"""Yields while the robot moves, and returns `arrived` or what kept it from that."""


class Legs:
    """Starts drives and turns. All is in the odometry's frame, the `costmap` too."""

    def __init__(
        self, drive: Drive, costmap: Callable[[], Grid | None], now: Callable[[], float]
    ) -> None:
        self._drive, self._costmap, self._now = drive, costmap, now
        self._navigator = drive if isinstance(drive, Navigator) else None

    def drive(self, goal: Pose, leeway: float) -> Steps:
        """Set out for a goal, at most `leeway` metres from the straight line to it."""
        start = self._pose
        self._drive.go(goal)
        return self._judge_drive(start, goal, leeway)

    def turn(self, yaw: float) -> Steps:
        """Begin to turn on the spot."""
        goal = (start := self._pose)._replace(yaw=yaw)
        (self._navigator.turn if self._navigator else self._drive.go)(goal)
        return self._judge_turn(start, goal)

    @property
    def _pose(self) -> Pose:
        return self._drive.pose or Pose()

    def _judge_drive(self, start: Pose, goal: Pose, leeway: float) -> Steps:
        def is_near() -> bool:
            return math.dist(self._pose.point, goal.point) <= self._drive.tolerance

        def is_barred() -> bool:
            return sight.is_in_the_way(self._costmap(), self._pose.point, goal.point)

        for _ in self._until_it_ends():
            if distance_to_segment(self._pose.point, start.point, goal.point) > leeway:
                return "arrived" if is_near() else OBSTACLE
            yield
        if is_near() or (self._navigator and self._navigator.has_succeeded()):
            return "arrived"
        if not self._navigator or (yield from self._soon(is_barred)):
            return OBSTACLE
        # It has given up with nothing in sight. If it cannot even turn, the road is not to blame.
        before = self._pose
        has_driven = math.dist(before.point, start.point) > 2 * MIN_PROGRESS
        yield from self.turn(before.yaw + TEST_TURN)
        has_turned = _angle_between(self._pose, before) > MIN_TURN
        if has_turned or (has_driven and self._navigator.has_succeeded()):
            return NO_PATH
        if sight.is_hemmed_in(self._costmap(), before.point):
            return NO_PATH
        raise BrokenDown("drive", "its navigation aborts a goal, and it cannot turn on the spot")

    def _judge_turn(self, start: Pose, goal: Pose) -> Steps:
        yield from self._until_it_ends()
        if (yield from self._soon(lambda: _angle_between(self._pose, goal) <= MAX_HEADING_ERROR)):
            return "arrived"
        was_aborted = self._navigator and not self._navigator.has_succeeded()
        is_still = _angle_between(self._pose, start) <= MIN_TURN
        if was_aborted and is_still and not sight.is_hemmed_in(self._costmap(), start.point):
            raise BrokenDown(
                "drive",
                "its navigation aborts its goals, with no motion and no obstacle in sight; "
                "check its transforms, its dead-man and its motors",
            )
        return NOT_FACING

    def _until_it_ends(self) -> Generator[None, None, None]:
        moved_at, last = self._now(), self._pose
        while self._drive.is_under_way():
            if math.dist(self._pose.point, last.point) > MIN_PROGRESS:
                moved_at, last = self._now(), self._pose
            if self._now() > moved_at + STUCK_TIMEOUT_S:
                raise BrokenDown("drive", "it is stuck")
            yield

    def _soon(self, condition: Callable[[], bool]) -> Generator[None, None, bool]:
        deadline = self._now() + LAG_S
        while not (holds := condition()) and self._now() < deadline:
            yield
        return holds


def _angle_between(one: Pose, other: Pose) -> float:
    return abs(math.remainder(one.yaw - other.yaw, math.tau))
