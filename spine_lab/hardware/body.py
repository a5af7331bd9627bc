"""The Platform of a real robot: a drive, optional sensors, and the frame that they share."""

import math
from collections.abc import Callable, Generator, Sequence
from typing import Protocol

from spine_lab.adapters.graph import OBSTACLE, Point
from spine_lab.adapters.grid import Grid, Pose, distance_to_segment
from spine_lab.adapters.robot import BrokenDown, Track
from spine_lab.engine.model.background import wait_for
from spine_lab.hardware.ros2.sensors import RosSensors
from spine_lab.hardware.ros2.telemetry import Telemetry

MIN_PROGRESS, STUCK_TIMEOUT_S = 0.5, 60.0
"""A robot is stuck if it moves less than this many metres in this long, as in SPINE-HT."""


class Drive(Protocol):
    """A robot's motion controller. Poses are in the robot's own odometry frame."""

    @property
    def tolerance(self) -> float:
        """The greatest distance from the goal, in metres, that counts as arrival."""

    @property
    def pose(self) -> Pose | None:
        """The latest pose, or None until there is odometry."""

    @property
    def frame(self) -> str:
        """The ROS name of the odometry frame."""

    def go(self, goal: Pose | None) -> None:
        """Start driving to a goal or, with None, stop. This never raises BrokenDown."""

    def tend(self) -> None:
        """Renew the current command, or the stop. Call this a few times a second."""

    def is_under_way(self) -> bool:
        """Return whether the goal is neither reached nor aborted, or raise BrokenDown."""


class RealBody:
    """A real robot's Platform. Call `tend` a few times a second, and nothing else until True."""

    def __init__(
        self,
        drive: Drive,
        sensors: RosSensors | None,
        origin: Pose,
        team_frame: str,
        full_battery_s: float,
        now: Callable[[], float],
        telemetry: Telemetry | None = None,
    ) -> None:
        """`origin` is the odometry frame's pose in the team's frame, named `team_frame`."""
        self._drive, self._sensors, self._origin, self.now = drive, sensors, origin, now
        self._team_frame, self._full_battery_s = team_frame, full_battery_s
        self._leg: tuple[Point, Point, float] | None = None
        self._status, self._last_moved = "arrived", (now(), (0.0, 0.0))
        self._tracked: dict[int, float] = {}
        self._unknown_frame, self._telemetry = "", telemetry

    def tend(self) -> bool:
        """Service the drive, and return whether the robot's pose is known."""
        self._drive.tend()
        return self._drive.pose is not None

    def position(self) -> Point:
        return self._origin.to_parent(self._drive.pose or Pose()).point

    def battery_s(self) -> float:
        return self._full_battery_s * (self._telemetry.charge() if self._telemetry else 1)

    def navigate(self, goal: Point, leeway: float) -> None:
        self._go(goal, goal, leeway)

    def face(self, point: Point) -> None:
        self._go(self.position(), point, math.inf)

    def progress(self) -> str:
        if not self._leg:
            return self._status
        (start, goal, leeway), here = self._leg, self.position()
        if math.dist(here, self._last_moved[1]) > MIN_PROGRESS:
            self._last_moved = self.now(), here
        if self._drive.is_under_way() and distance_to_segment(here, start, goal) <= leeway:
            if self.now() > self._last_moved[0] + STUCK_TIMEOUT_S:
                raise BrokenDown("drive", "it is stuck")
            return "moving"
        self.cancel()
        self._status = "arrived" if math.dist(here, goal) <= self._drive.tolerance else OBSTACLE
        return self._status

    def cancel(self) -> None:
        self._leg, self._status = None, "arrived"
        self._drive.go(None)

    def map(self, toward: Sequence[Point], leeway: float) -> list[str | None]:
        if self._sensors:
            self._sensors.require_camera()
        grid, here = self.costmap(), self.position()
        track_frame, self._unknown_frame = self._unknown_frame, ""
        _, grid_frame = (self._telemetry and self._telemetry.costmap()) or (None, "")
        for what, frame in (("tracks are", track_frame), ("costmap is", grid_frame)):
            if self._origin_of(frame) is None:
                known = f"{self._drive.frame} or {self._team_frame}"
                raise BrokenDown("camera", f"its {what} in the frame {frame}, not {known}")
        return [
            OBSTACLE if grid and grid.is_blocked(here, point, leeway) else None for point in toward
        ]

    def costmap(self) -> Grid | None:
        grid, frame = (self._telemetry and self._telemetry.costmap()) or (None, "")
        origin = self._origin_of(frame)
        return grid._replace(corner=origin.to_parent(grid.corner)) if grid and origin else None

    def set_labels(self, labels: Sequence[str]) -> None:
        if self._sensors:
            self._sensors.set_labels(labels)

    def tracks(self) -> list[Track]:
        updates = []
        for track, frame in self._sensors.tracks() if self._sensors else ():
            is_update = track.confidence > self._tracked.get(track.number, -1) + 0.15
            origin = self._origin_of(frame)
            if origin is None:
                self._unknown_frame = frame
            if is_update and origin:
                self._tracked[track.number] = track.confidence
                x, y, _ = origin.to_parent(Pose(*track.position))
                updates.append(track._replace(position=(round(x, 1), round(y, 1))))
        return updates

    def look(self, at: Point, label: str, question: str) -> str | None:
        return wait_for(self.ask(label, question))

    def ask(self, label: str, question: str) -> Generator[None, None, str | None]:
        return (yield from self._sensors.ask(label, question)) if self._sensors else None

    def watch(self) -> Generator[None, None, float]:
        return (yield from self._sensors.watch()) if self._sensors else math.tau

    def _go(self, goal: Point, toward: Point, leeway: float) -> None:
        x, y = here = self.position()
        heading = math.atan2(toward[1] - y, toward[0] - x)
        self._leg, self._last_moved = (here, goal, leeway), (self.now(), here)
        self._drive.go(self._origin.to_local(Pose(*goal, heading)))

    def _origin_of(self, frame: str) -> Pose | None:
        """Return where a frame lies in the team's. There is no tf here to look up a third."""
        if frame in ("", self._drive.frame):
            return self._origin
        return Pose() if frame == self._team_frame else None
