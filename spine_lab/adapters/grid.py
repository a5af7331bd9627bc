"""Planar poses and occupancy grids. Lengths are in metres, and angles in radians."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spine_lab.adapters.graph import Point

OCCUPIED = 70
"""The lowest cost that counts as an obstacle, as in SPINE-HT."""


class Pose(NamedTuple):
    """A position and a heading. It also defines a frame, with that origin and x axis."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    @property
    def point(self) -> Point:
        """The position, without the heading."""
        return self.x, self.y

    def to_parent(self, pose: "Pose") -> "Pose":
        """Transform a pose from this frame into its parent frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        x, y = cos * pose.x - sin * pose.y, sin * pose.x + cos * pose.y
        return Pose(self.x + x, self.y + y, self.yaw + pose.yaw)

    def to_local(self, pose: "Pose") -> "Pose":
        """Transform a pose from the parent frame into this one: the inverse of `to_parent`."""
        return Pose(yaw=-self.yaw).to_parent(Pose(pose.x - self.x, pose.y - self.y, pose.yaw))


class Grid(NamedTuple):
    """An occupancy grid: costs from 0 to 100, or -1 for unknown.

    Rows run along the x axis of `corner`. `resolution` is in metres per cell.
    """

    corner: Pose
    resolution: float
    costs: NDArray[np.int8]

    def is_blocked(self, start: Point, goal: Point, leeway: float) -> bool:
        """Return whether obstacles cut the corridor within `leeway` of the line to `goal`.

        Only the part of the corridor that the grid covers is considered.
        """
        from scipy import ndimage

        a, b = (np.array(self.corner.to_local(Pose(*point)).point) for point in (start, goal))
        rows, columns = np.indices(self.costs.shape)
        offsets = (np.stack([columns, rows], axis=-1) + 0.5) * self.resolution - a
        length = math.dist(start, goal)
        along = np.clip(offsets @ (b - a) / (length or 1), 0, length)
        lateral = np.linalg.norm(offsets - along[..., None] * (b - a) / (length or 1), axis=-1)
        areas, _ = ndimage.label((lateral <= leeway) & (self.costs < OCCUPIED))
        distance = np.linalg.norm(offsets, axis=-1)
        start_areas = areas[(distance <= 1 + self.resolution) & (areas > 0)]
        if not start_areas.size:
            return False
        furthest = along[lateral <= self.resolution].max(initial=0)
        return bool(along[np.isin(areas, start_areas)].max() < furthest - 1 - self.resolution)


def distance_to_segment(point: Point, a: Point, b: Point) -> float:
    """Return the distance from a point to the segment from `a` to `b`."""
    dx, dy, px, py = b[0] - a[0], b[1] - a[1], point[0] - a[0], point[1] - a[1]
    along = min(max((px * dx + py * dy) / (dx * dx + dy * dy or 1), 0), 1)
    return math.hypot(px - along * dx, py - along * dy)
