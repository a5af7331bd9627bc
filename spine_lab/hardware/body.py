"""The Platform of a real robot: a drive, optional sensors, and the frame that they share."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from spine_lab.adapters.graph import MIN_CONFIDENCE, Point
from spine_lab.adapters.grid import Grid, Pose
from spine_lab.adapters.robot import BrokenDown, Track
from spine_lab.engine.model.background import wait_for
from spine_lab.hardware import sight
from spine_lab.hardware.drive import Drive, MaskReader
from spine_lab.hardware.keepout import mask_of
from spine_lab.hardware.leg import Legs, Steps
from spine_lab.hardware.ros2.sensors import RosSensors
from spine_lab.hardware.ros2.telemetry import Telemetry
from spine_lab.hardware.ros2.transforms import ContestedFrame, NoTransform, Transforms

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

MIN_UPRIGHT = 0.8
"""The least cosine of a frame's tilt at which its x and y still say where on the ground."""

MIN_CONFIDENCE_GAIN = 0.15
"""A track is reported again once its confidence has risen by this much."""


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
        transforms: Transforms | None = None,
        has_heading: bool = True,
    ) -> None:
        """`origin` is the odometry frame's pose in the team's frame, named `team_frame`.

        If that is zero and `transforms` join the two frames, they say instead, so that a
        localiser's corrections count. Without `has_heading`, as for a UAV, it never turns to face.
        """
        self._drive, self._sensors, self._origin, self.now = drive, sensors, origin, now
        self._team_frame, self._full_battery_s = team_frame, full_battery_s
        self._telemetry, self._transforms = telemetry, transforms or Transforms()
        self._follows_tf, self._has_heading = origin == Pose(), has_heading
        self._legs = Legs(drive, self._own_costmap, now)
        self._leg: Steps | None = None
        self._status = "arrived"
        self._has_mask = True  # The drive may still have an earlier server's.
        self._reported: dict[int, float] = {}
        """The confidence with which each track was last reported, by its number."""
        self._unplaced: dict[int, str] = {}
        """The frame of each track that could not be put on the map, by its number."""

    def tend(self) -> bool:
        """Service the drive, and return whether the robot's pose is known."""
        self._drive.tend()
        if self._follows_tf:
            try:
                self._origin = self._transforms.planar(self._team_frame, self._drive.frame)
            except ContestedFrame:
                self._origin = Pose()  # What it followed may have been another robot's.
            except NoTransform:
                pass
        return self._drive.pose is not None

    def position(self) -> Point:
        return self._origin.to_parent(self._drive.pose or Pose()).point

    def battery_s(self) -> float:
        return self._full_battery_s * (self._telemetry.charge() if self._telemetry else 1)

    def navigate(self, goal: Point, leeway: float) -> None:
        self._leg = self._legs.drive(
            self._origin.to_local(Pose(*goal, self._bearing(goal))), leeway
        )

    def face(self, point: Point) -> None:
        if self._has_heading:
            self._leg = self._legs.turn(self._bearing(point) - self._origin.yaw)
        else:
            self.cancel()

    def progress(self) -> str:
        if not self._leg:
            return self._status
        try:
            next(self._leg)
        except StopIteration as end:
            self.cancel()
            self._status = str(end.value)
            return self._status
        except BrokenDown:
            self.cancel()
            raise
        return "moving"

    def cancel(self) -> None:
        self._leg, self._status = None, "arrived"
        self._drive.go(None)

    def avoid(self, shape: "BaseGeometry | None") -> None:
        if isinstance(self._drive, MaskReader) and (shape or self._has_mask):
            self._drive.keep_out(mask_of(shape, self._origin, self._drive.pose or Pose()))
            self._has_mask = bool(shape)

    def map(self, toward: Sequence[Point], leeway: float) -> list[str | None]:
        if self._sensors:
            self._sensors.require_camera()
        if self._unplaced:
            _, frame = self._unplaced.popitem()
            self._unplaced.clear()
            raise BrokenDown("camera", f"its tracks are {self._not_placed(frame)}")
        grid, here = self.costmap(), self.position()
        return [sight.road_blocker(grid, here, point, leeway) for point in toward]

    def costmap(self) -> Grid | None:
        grid, frame = (self._telemetry and self._telemetry.costmap()) or (None, "")
        origin = self._origin_of(frame)
        return grid._replace(corner=origin.to_parent(grid.corner)) if grid and origin else None

    def costmap_problem(self) -> str:
        """Return why the costmap cannot show whether a road is blocked, or an empty string."""
        if not self._telemetry:
            return "it has no costmap"
        _, frame = self._telemetry.costmap() or (None, "")
        if self._origin_of(frame) is None:
            return f"its costmap is {self._not_placed(frame)}"
        return self._telemetry.costmap_problem()

    def set_labels(self, labels: Sequence[str]) -> None:
        if self._sensors:
            self._sensors.set_labels(labels)

    def tracks(self) -> list[Track]:
        updates = []
        for track, frame in self._sensors.tracks() if self._sensors else ():
            if (origin := self._origin_of(frame)) is None:
                self._unplaced[track.number] = frame
                continue
            self._unplaced.pop(track.number, None)
            before = self._reported.get(track.number, -1)
            has_become_sure = track.confidence >= MIN_CONFIDENCE > before
            if has_become_sure or track.confidence > before + MIN_CONFIDENCE_GAIN:
                self._reported[track.number] = track.confidence
                x, y, _ = origin.to_parent(Pose(*track.position))
                updates.append(track._replace(position=(round(x, 1), round(y, 1))))
        return updates

    def look(self, at: Point, label: str, question: str) -> str | None:
        return wait_for(self.ask(label, question))

    def ask(self, label: str, question: str) -> Generator[None, None, str | None]:
        return (yield from self._sensors.ask(label, question)) if self._sensors else None

    def watch(self) -> Generator[None, None, float]:
        return (yield from self._sensors.watch()) if self._sensors else math.tau

    def _bearing(self, point: Point) -> float:
        x, y = self.position()
        return math.atan2(point[1] - y, point[0] - x)

    def _own_costmap(self) -> Grid | None:
        grid = self.costmap()
        return grid and grid._replace(corner=self._origin.to_local(grid.corner))

    def _origin_of(self, frame: str) -> Pose | None:
        """Return where an upright frame lies in the team's, or None if that is not known."""
        frame, odometry = frame.lstrip("/"), self._drive.frame.lstrip("/")
        if frame in ("", odometry):
            return self._origin
        # Through the odometry first: the `map` of a robot's own SLAM is not the team's.
        for base, origin in ((odometry, self._origin), (self._team_frame, Pose())):
            with suppress(NoTransform):
                if self._transforms.lookup(base, frame)[2, 2] >= MIN_UPRIGHT:
                    return origin.to_parent(self._transforms.planar(base, frame))
        return None

    def _not_placed(self, frame: str) -> str:
        known = f"{self._drive.frame} or {self._team_frame}"
        return f"in the frame {frame}, which is not upright or which tf does not join to {known}"
