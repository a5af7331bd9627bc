"""An occupancy grid, and the frames that it may be in. Lengths are metres, angles radians."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spine_lab.adapters.graph import Point

OCCUPIED = 70
"""The least cost that bars the way, as in SPINE-HT."""


class Pose(NamedTuple):
    """A place and a heading. It is also a frame: the one whose origin and x axis lie so."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    @property
    def point(self) -> Point:
        """The place alone."""
        return self.x, self.y

    def outer(self, pose: "Pose") -> "Pose":
        """Return a pose that is given in this frame, in the frame that this one is given in."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        x, y = cos * pose.x - sin * pose.y, sin * pose.x + cos * pose.y
        return Pose(self.x + x, self.y + y, self.yaw + pose.yaw)

    def inner(self, pose: "Pose") -> "Pose":
        """Return a pose in this frame: the inverse of `outer`."""
        return Pose(yaw=-self.yaw).outer(Pose(pose.x - self.x, pose.y - self.y, pose.yaw))


class Grid(NamedTuple):
    """Costs from 0 to 100, or -1 for unknown. Rows run along x, from the `corner`."""

    corner: Pose
    resolution: float
    costs: NDArray[np.int8]

    def bars(self, start: Point, goal: Point, leeway: float) -> bool:
        """Say whether obstacles close a strip round the straight way, as far as the grid goes."""
        from scipy import ndimage

        a, b = (np.array(self.corner.inner(Pose(*point)).point) for point in (start, goal))
        rows, columns = np.indices(self.costs.shape)
        offsets = (np.stack([columns, rows], axis=-1) + 0.5) * self.resolution - a
        length = math.dist(start, goal)
        along = np.clip(offsets @ (b - a) / (length or 1), 0, length)
        aside = np.linalg.norm(offsets - along[..., None] * (b - a) / (length or 1), axis=-1)
        areas, _ = ndimage.label((aside <= leeway) & (self.costs < OCCUPIED))
        distance = np.linalg.norm(offsets, axis=-1)
        own = areas[(distance <= 1 + self.resolution) & (areas > 0)]
        if not own.size:
            return False
        furthest = along[aside <= self.resolution].max(initial=0)
        return bool(along[np.isin(areas, own)].max() < furthest - 1 - self.resolution)


def off_line(point: Point, a: Point, b: Point) -> float:
    """Return the distance from a point to the segment from `a` to `b`."""
    dx, dy, px, py = b[0] - a[0], b[1] - a[1], point[0] - a[0], point[1] - a[1]
    along = min(max((px * dx + py * dy) / (dx * dx + dy * dy or 1), 0), 1)
    return math.hypot(px - along * dx, py - along * dy)
