"""What one robot has found to be in its way, on a grid of one metre, and paths that avoid it."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from spine_lab.adapters.graph import OBSTACLE, Point
from spine_lab.adapters.grid import Grid, Pose, distance_to_segment

Cell = tuple[int, int]

_AROUND = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
_STEPS = [(x, y, math.hypot(x, y)) for x, y in _AROUND if x or y]


class Costmap:
    """What has not been seen counts as free."""

    def __init__(self) -> None:
        self._hits: set[Cell] = set()
        self._barred: dict[Cell, str] = {}

    def mark(self, cells: Iterable[Cell], reason: str) -> bool:
        """Bar some cells and those around them, and say whether any was new."""
        new = set(cells) - self._hits
        self._hits |= new
        self._barred.update({(x + dx, y + dy): reason for x, y in new for dx, dy in _AROUND})
        return bool(new)

    def around(self, centre: Point, reach: int) -> Grid:
        """Return the part that lies within so many metres of a point, on each axis."""
        (x, y), span = _cell(centre), range(-reach, reach + 1)
        barred = [[(x + dx, y + dy) in self._barred for dx in span] for dy in span]
        return Grid(Pose(x - reach - 0.5, y - reach - 0.5), 1.0, np.array(barred, np.int8) * 100)

    def is_clear(self, path: Iterable[Point]) -> bool:
        """Say whether straight lines through some points meet nothing, leaving the first aside."""
        return not any(self._barred.keys() & _cells(a, b) for a, b in pairwise(path))

    def plan(self, start: Point, goal: Point, origin: Point, leeway: float) -> list[Point] | str:
        """Return waypoints within `leeway` of the line from `origin`, or what bars them."""
        if self.is_clear([start, goal]):
            return [goal]
        first, last = _cell(start), _cell(goal)
        if last in self._barred:
            return self._barred[last]
        came_from: dict[Cell, Cell] = {}
        costs, frontier, met = {first: 0.0}, [(0.0, first)], Counter[str]()
        while frontier:
            _, cell = heapq.heappop(frontier)
            if cell == last:
                return self._straighten(start, list(_trace(came_from, last))[::-1], goal)
            for dx, dy, step in _STEPS:
                near, cost = (cell[0] + dx, cell[1] + dy), costs[cell] + step
                if (
                    cost >= costs.get(near, math.inf)
                    or distance_to_segment(near, origin, goal) > leeway
                ):
                    continue
                if near in self._hits or (near in self._barred and cell not in self._barred):
                    met[self._barred[near]] += 1
                    continue
                costs[near], came_from[near] = cost + 9 * (near in self._barred), cell
                heapq.heappush(frontier, (costs[near] + 1.2 * math.dist(near, last), near))
        return max(met, key=met.__getitem__, default=OBSTACLE)

    def _straighten(self, start: Point, cells: list[Cell], goal: Point) -> list[Point]:
        points: list[Point] = [start]
        for one, following in pairwise([*cells, goal]):
            if not self.is_clear([points[-1], following]):
                points.append(one)
        return [*points[1:], goal]


def _cell(point: Point) -> Cell:
    return round(point[0]), round(point[1])


def _cells(a: Point, b: Point) -> set[Cell]:
    count = math.ceil(2 * math.dist(a, b))
    dx, dy = (b[0] - a[0]) / (count or 1), (b[1] - a[1]) / (count or 1)
    return {(round(a[0] + n * dx), round(a[1] + n * dy)) for n in range(2, count + 1)}


def _trace(came_from: dict[Cell, Cell], cell: Cell) -> Iterator[Cell]:
    while cell in came_from:
        yield cell
        cell = came_from[cell]
