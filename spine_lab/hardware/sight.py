"""What a local costmap shows of the way ahead. Lengths are in metres."""

import math

import numpy as np
from numpy.typing import NDArray

from spine_lab.adapters.graph import OBSTACLE, Point
from spine_lab.adapters.grid import OCCUPIED, Grid, Pose
from spine_lab.adapters.robot import NOT_SEEN, ROAD_SIGHT

MAX_UNKNOWN = 2.0
"""A longer stretch of unknown cells on a road could hide a block."""

ROBOT_ROOM = 1.5
"""An obstacle this near may keep a robot from moving or turning."""


def road_blocker(grid: Grid | None, here: Point, toward: Point, leeway: float) -> str | None:
    """Return OBSTACLE, NOT_SEEN, or None if the road is open as far as a robot is trusted to see.

    A grid that is narrower than the corridor proves no block: the way round may lie outside it.
    """
    if not grid:
        return NOT_SEEN
    length = min(math.dist(here, toward), ROAD_SIGHT)
    costs = _costs_along(grid, here, toward, length)
    reach = len(costs) * grid.resolution
    if reach >= min(length, leeway) and grid.is_blocked(here, toward, leeway):
        return OBSTACLE
    is_covered = costs.size > 0 and reach >= length - ROBOT_ROOM
    is_known = np.count_nonzero(costs < 0) * grid.resolution <= MAX_UNKNOWN
    is_buried = bool((costs[: math.ceil(ROBOT_ROOM / grid.resolution)] >= OCCUPIED).all())
    return None if is_covered and is_known and not is_buried else NOT_SEEN


def is_in_the_way(grid: Grid | None, here: Point, goal: Point) -> bool:
    """Return whether an obstacle lies on the straight line to a goal."""
    length = math.dist(here, goal)
    return bool(grid and (_costs_along(grid, here, goal, length) >= OCCUPIED).any())


def is_hemmed_in(grid: Grid | None, here: Point) -> bool:
    """Return whether an obstacle is close enough to keep a robot from turning."""
    around = (Pose(*here, yaw).to_parent(Pose(ROBOT_ROOM)) for yaw in np.arange(0, math.tau, 0.2))
    return any(is_in_the_way(grid, here, pose.point) for pose in around)


def _costs_along(grid: Grid, start: Point, toward: Point, length: float) -> NDArray[np.int8]:
    """Return the cost at each cell's width along a line, until that leaves the grid."""
    a, b = (np.array(grid.corner.to_local(Pose(*point)).point) for point in (start, toward))
    steps = np.arange(min(int(length / grid.resolution) + 1, sum(grid.costs.shape)))
    direction = (b - a) / (math.dist(start, toward) or 1)
    cells = np.floor(a / grid.resolution + steps[:, None] * direction).astype(int)[:, ::-1]
    is_inside = ((cells >= 0) & (cells < grid.costs.shape)).all(axis=1)
    rows, columns = cells[np.logical_and.accumulate(is_inside)].T
    return np.asarray(grid.costs[rows, columns], np.int8)
