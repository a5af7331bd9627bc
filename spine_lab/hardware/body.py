"""The Platform of a real robot: a drive, perhaps senses, and the frame that they share."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

from spine_lab.adapters.graph import OBSTACLE, Point
from spine_lab.adapters.grid import Grid, Pose, distance_to_segment
from spine_lab.adapters.robot import BrokenDown, Track
from spine_lab.hardware.ros2.senses import RosSenses

HEADWAY, PATIENCE_S = 0.5, 60.0
"""It is stuck once it has moved less than so many metres in so long, as in SPINE-HT."""


class Drive(Protocol):
    """What moves a robot, in the robot's own frame."""

    @property
    def tolerance(self) -> float:
        """How near to its goal, in metres, it must stop to have arrived."""

    @property
    def pose(self) -> Pose | None:
        """Where it last was, if that is known yet."""

    @property
    def frame(self) -> str:
        """What ROS calls that frame."""

    def go(self, goal: Pose | None) -> None:
        """Set out for a goal, or stop. This never raises BrokenDown."""

    def tend(self) -> None:
        """Keep it going, or stopped. Call it a few times a second."""

    def is_under_way(self) -> bool:
        """Say whether it has yet to reach its goal or give it up, or raise BrokenDown."""


class RealBody:
    """Call `tend` a few times a second, and nothing else until it returns True."""

    def __init__(
        self,
        drive: Drive,
        senses: RosSenses | None,
        origin: Pose,
        team_frame: str,
        full_battery_s: float,
        now: Callable[[], float],
    ) -> None:
        """`origin` is where its own frame lies in the team's, which ROS calls `team_frame`."""
        self._drive, self._senses, self._origin, self.now = drive, senses, origin, now
        self._team_frame, self._full_battery_s = team_frame, full_battery_s
        self._leg: tuple[Point, Point, float] | None = None
        self._status, self._last_moved = "arrived", (now(), (0.0, 0.0))
        self._tracked: dict[int, float] = {}
        self._stray_frame = ""

    def tend(self) -> bool:
        """Keep the drive going or stopped, and say whether the robot knows where it is."""
        self._drive.tend()
        return self._drive.pose is not None

    def position(self) -> Point:
        return self._origin.to_parent(self._drive.pose or Pose()).point

    def battery_s(self) -> float:
        return self._full_battery_s * (self._senses.charge() if self._senses else 1)

    def navigate(self, goal: Point, leeway: float) -> None:
        self._go(goal, goal, leeway)

    def face(self, point: Point) -> None:
        self._go(self.position(), point, math.inf)

    def progress(self) -> str:
        if not self._leg:
            return self._status
        (start, goal, leeway), here = self._leg, self.position()
        if math.dist(here, self._last_moved[1]) > HEADWAY:
            self._last_moved = self.now(), here
        if self._drive.is_under_way() and distance_to_segment(here, start, goal) <= leeway:
            if self.now() > self._last_moved[0] + PATIENCE_S:
                raise BrokenDown("drive", "it is stuck")
            return "moving"
        self.cancel()
        self._status = "arrived" if math.dist(here, goal) <= self._drive.tolerance else OBSTACLE
        return self._status

    def cancel(self) -> None:
        self._leg, self._status = None, "arrived"
        self._drive.go(None)

    def map(self, toward: Sequence[Point], leeway: float) -> list[str | None]:
        if self._senses:
            self._senses.need_camera()
        grid, here = self.costmap(), self.position()
        if self._stray_frame:
            known = f"{self._drive.frame} or {self._team_frame}"
            raise BrokenDown(
                "camera", f"its tracks are in the frame {self._stray_frame}, not {known}"
            )
        return [
            OBSTACLE if grid and grid.is_blocked(here, point, leeway) else None for point in toward
        ]

    def costmap(self) -> Grid | None:
        grid, frame = (self._senses and self._senses.costmap()) or (None, "")
        origin = self._origin_of(frame)
        return grid._replace(corner=origin.to_parent(grid.corner)) if grid and origin else None

    def set_labels(self, labels: Sequence[str]) -> None:
        if self._senses:
            self._senses.set_labels(labels)

    def tracks(self) -> list[Track]:
        news = []
        for track, frame in self._senses.tracks() if self._senses else ():
            is_news = track.confidence > self._tracked.get(track.number, -1) + 0.15
            origin = self._origin_of(frame)
            self._stray_frame = "" if origin else frame
            if is_news and origin:
                self._tracked[track.number] = track.confidence
                x, y, _ = origin.to_parent(Pose(*track.position))
                news.append(track._replace(position=(round(x, 1), round(y, 1))))
        return news

    def look(self, at: Point, label: str, question: str) -> str | None:
        return self._senses.look(label, question) if self._senses else None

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
