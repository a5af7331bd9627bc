"""One robot's costmap, with an A* planner. It stores only the cells that were seen occupied."""

import functools
import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.graph import OBSTACLE, Point
from spine_lab.adapters.grid import Grid, Pose, distance_to_segment
from spine_lab.adapters.zone import KEEP_OUT
from spine_lab.sim.field.ground import WALL, Ground

INFLATION_COST = 9
"""The extra cost of a cell beside an obstacle. Only a path that starts in one may cross any."""

LINE_MARGIN, CELL_MARGIN = 1.6, 2.0
"""Metres that a path's lines, and the cells that it turns in, keep from a keep-out."""

ESCAPE = 2.0
"""Metres of barred ground that a robot which has strayed onto it may cross to get off it."""

_FREE, _INFLATED, _LETHAL = range(3)

Cell = tuple[int, int]

_NEIGHBOURHOOD = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
_STEPS = [(x, y, math.hypot(x, y)) for x, y in _NEIGHBOURHOOD if x or y]


class Costmap:
    """Occupied one-metre cells, inflated by one cell, over the site's mapped `ground`.

    Unobserved cells count as free. It plans on cells as fine as the site needs.
    """

    def __init__(self, ground: Ground | None = None) -> None:
        self._ground = ground or None
        self._size = ground.cell if ground else 1.0
        self._hits: set[Cell] = set()
        self._inflated: dict[Cell, str] = {}
        self._keep_out: BaseGeometry | None = None

    def avoid(self, shape: BaseGeometry | None) -> None:
        """Set the ground that `plan` keeps out of."""
        self._keep_out = shape

    def mark(self, cells: Iterable[Cell], reason: str) -> bool:
        """Mark cells as occupied, inflate them, and return whether any was new."""
        new = set(cells) - self._hits
        self._hits |= new
        self._inflated.update(
            {(x + dx, y + dy): reason for x, y in new for dx, dy in _NEIGHBOURHOOD}
        )
        return bool(new)

    def mark_hits(self, hits: Any) -> bool:
        """Mark what a laser has hit, as rows of (x, y), unless the site's map already has it."""
        if self._ground:
            hits = hits[~self._ground.is_mapped(hits)]
        return self.mark(map(tuple, hits.round().astype(int).tolist()), OBSTACLE)

    def local_grid(self, centre: Point, radius: int) -> Grid:
        """Return the square of the map within `radius` metres of a point."""
        (x, y), span = _cell(centre), range(-radius, radius + 1)
        occupied = np.array([[(x + dx, y + dy) in self._inflated for dx in span] for dy in span])
        corner, split = Pose(x - radius - 0.5, y - radius - 0.5), round(1 / self._size)
        if self._ground:
            occupied = occupied.repeat(split, axis=0).repeat(split, axis=1)
            centres = (np.indices(occupied.shape).T.reshape(-1, 2) + 0.5) / split + corner.point
            occupied |= self._ground.is_barred(centres).reshape(occupied.shape)
        return Grid(corner, 1 / split, occupied.astype(np.int8) * 100)

    def is_clear(self, path: list[Point]) -> bool:
        """Return whether a polyline is free of obstacles, ignoring the start of each segment."""
        if self._ground and self._ground.blocker(path):
            return False
        return not any(self._inflated.keys() & _cells(a, b) for a, b in pairwise(path))

    def plan(self, start: Point, goal: Point, origin: Point, leeway: float) -> list[Point] | str:
        """Return waypoints within `leeway` of the line from `origin`, or what blocks the path."""
        plan = self.plan_through(start, goal, origin, leeway)
        if isinstance(plan, str) or _keeps_out([start, *plan], self._keep_out):
            return plan
        plan = self.plan_through(start, goal, origin, leeway, self._keep_out)
        return KEEP_OUT if isinstance(plan, str) else plan

    def plan_through(
        self,
        start: Point,
        goal: Point,
        origin: Point,
        leeway: float,
        keep_out: BaseGeometry | None = None,
    ) -> list[Point] | str:
        """Do as `plan`, with no keep-out but the given one."""
        if self.is_clear([start, goal]) and _keeps_out([start, goal], keep_out):
            return [goal]
        barred = keep_out and keep_out.buffer(CELL_MARGIN, quad_segs=4)
        shapely.prepare(barred)
        size, cost_at = self._size, functools.cache(self._cost)
        first, last = _cell(start, size), _cell(goal, size)
        if reason := self._cost(goal)[1]:
            return reason
        came_from: dict[Cell, Cell] = {}
        costs, frontier, blockers = {first: 0.0}, [(0.0, first)], Counter[str]()
        while frontier:
            _, cell = heapq.heappop(frontier)
            if cell == last:
                points = [(x * size, y * size) for x, y in _trace(came_from, last)]
                return self._shortcut(start, points[::-1], goal, keep_out)
            here = cost_at((cell[0] * size, cell[1] * size))[0]
            for dx, dy, step in _STEPS:
                near, cost = (cell[0] + dx, cell[1] + dy), costs[cell] + step
                point = near[0] * size, near[1] * size
                if (
                    cost >= costs.get(near, math.inf)
                    or distance_to_segment(point, origin, goal) > leeway
                    or (barred and near != last and shapely.intersects_xy(barred, *point))
                ):
                    continue
                level, reason = cost_at(point) if near != last else (_FREE, "")
                is_trapped = level == _LETHAL and (
                    _cell(point) in self._hits or math.dist(point, start) > ESCAPE
                )
                if level > here or is_trapped:
                    blockers[reason] += 1
                    continue
                if level:
                    cost += INFLATION_COST
                costs[near], came_from[near] = cost, cell
                heapq.heappush(frontier, (costs[near] + 1.2 * math.dist(near, last), near))
        reason = max(blockers, key=blockers.__getitem__, default=OBSTACLE)
        return OBSTACLE if reason == WALL and blockers[OBSTACLE] else reason

    def _cost(self, point: Point) -> tuple[int, str]:
        """Return whether a point is free, near something or on it; and what that is."""
        cell, ground = _cell(point), self._ground
        if cell in self._hits:
            return _LETHAL, self._inflated[cell]
        if ground and (reason := ground.blocker([point])):
            under = ground.blocker([point], share=0)
            return (_LETHAL, under) if under else (_INFLATED, reason)
        return (_INFLATED, self._inflated[cell]) if cell in self._inflated else (_FREE, "")

    def _shortcut(
        self, start: Point, cells: list[Point], goal: Point, keep_out: BaseGeometry | None
    ) -> list[Point]:
        points: list[Point] = [start]
        for one, following in pairwise([*cells, goal]):
            line = [points[-1], following]
            if not (self.is_clear(line) and _keeps_out(line, keep_out)):
                points.append(one)
        return [*points[1:], goal]


def _keeps_out(path: list[Point], shape: BaseGeometry | None) -> bool:
    return not (shape and shape.dwithin(shapely.LineString(path), LINE_MARGIN))


def _cell(point: Point, size: float = 1.0) -> Cell:
    return round(point[0] / size), round(point[1] / size)


def _cells(a: Point, b: Point) -> set[Cell]:
    count = math.ceil(2 * math.dist(a, b))
    dx, dy = (b[0] - a[0]) / (count or 1), (b[1] - a[1]) / (count or 1)
    return {(round(a[0] + n * dx), round(a[1] + n * dy)) for n in range(2, count + 1)}


def _trace(came_from: dict[Cell, Cell], cell: Cell) -> Iterator[Cell]:
    while cell in came_from:
        yield cell
        cell = came_from[cell]
