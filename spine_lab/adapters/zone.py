"""The ground that one robot must keep out of, and the ways round it. Lengths are in metres."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import networkx as nx
import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.constraints import KeepOut
from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.layout import enclosed_by, straight_lines
from spine_lab.adapters.road_network import RoadNetwork
from spine_lab.adapters.robot import Capabilities

KEEP_OUT = "a keep-out"

MARGIN = 2.5
"""No goal, and no planned line, is nearer than this to a keep-out."""

GROUND_CLEARANCE, AIR_CLEARANCE = 3.5, 6.5
"""How far off a keep-out a robot turns. It is more than a drive's tolerance on arrival."""

EXIT_SPACING = 4.0
"""The least distance between two ways out of a keep-out that are worth trying."""


def outline(area: KeepOut) -> BaseGeometry:
    """Return a shape that covers a keep-out whose place is a point or a polygon."""
    if area.polygon:
        return enclosed_by(tuple(area.corners))
    assert isinstance(area.around, tuple)
    return shapely.Point(area.around).buffer(area.radius / math.cos(math.pi / 64), quad_segs=16)


class Zone:
    """The union of some located keep-outs. It is false if there are none."""

    def __init__(self, areas: Sequence[KeepOut], flies: bool, geofence: Sequence[Point]) -> None:
        self.areas, self.shape = tuple(areas), shapely.union_all([outline(area) for area in areas])
        self._clearance = AIR_CLEARANCE if flies else GROUND_CLEARANCE
        self._barred = self.shape.buffer(MARGIN, quad_segs=4)
        self._fence = enclosed_by(tuple(geofence)) if geofence else None
        self._roads: WeakKeyDictionary[nx.Graph, nx.Graph] = WeakKeyDictionary()
        shapely.prepare([self.shape, self._barred])

    @staticmethod
    def of(areas: Iterable[KeepOut], graph: SemanticGraph, flies: bool) -> "Zone":
        """Return the zone of some keep-outs on a map. Equal ones give the same object."""
        return _zone(tuple(area.located(graph) for area in areas), flies, tuple(graph.geofence))

    def __bool__(self) -> bool:
        return bool(self.areas)

    def distance(self, point: Point) -> float:
        """Return how far a point is from the nearest keep-out: 0 inside one."""
        return float(self.shape.distance(shapely.points(point))) if self else math.inf

    def contains(self, point: Point) -> bool:
        """Return whether a point is in a keep-out."""
        return bool(self) and bool(shapely.intersects_xy(self.shape, *point))

    def bars(self, point: Point) -> bool:
        """Return whether a point is in a keep-out, or within MARGIN of one."""
        return bool(self) and bool(shapely.intersects_xy(self._barred, *point))

    def bars_each(self, points: Any) -> Any:
        """Do as `bars`, for each row of (x, y)."""
        return shapely.intersects_xy(self._barred, points)

    def cuts(self, one: Point, other: Point) -> bool:
        """Return whether the straight line between two points has a point that it bars."""
        return bool(self) and bool(self._barred.intersects(shapely.linestrings([one, other])))

    def way(self, start: Point, goal: Point, passed: Sequence[Point] = ()) -> list[Point]:
        """Return the shortest way round, up to `goal`, by no corner that is `passed`; or []."""
        if not self.cuts(start, goal):
            return [goal]
        points, network = [start, goal, *self._corners], self._network([start, goal])
        network[:, [n for n, point in enumerate(points) if n > 1 and point in passed]] = 0
        lengths, previous = dijkstra(csr_array(network), indices=0, return_predecessors=True)
        way = [1] if np.isfinite(lengths[1]) else []
        while way and previous[way[-1]] > 0:
            way.append(previous[way[-1]])
        return [points[number] for number in reversed(way)]

    def lengths(self, points: Sequence[Point]) -> NDArray[np.float64]:
        """Return the length of the way round between each two points: infinite with none.

        From a point that it bars, the way starts at the nearest exit.
        """
        exits = [next(self.exits(at), at) if self.bars(at) else at for at in points]
        out, count = np.hypot(*np.subtract(exits, points).T), len(points)
        between = dijkstra(csr_array(self._network(exits)), indices=range(count))[:, :count]
        lengths: NDArray[np.float64] = between + out + out[:, None]
        np.fill_diagonal(lengths, 0)
        return lengths

    def exits(self, start: Point) -> Iterator[Point]:
        """Yield points to leave for, nearest first. No line to one enters a keep-out anew."""
        here, tried = shapely.Point(start), list[Point]()
        edge = self.shape.buffer(self._clearance, quad_segs=4).boundary
        dense = edge.segmentize(max(EXIT_SPACING / 2, edge.length / 1000))
        points = shapely.get_coordinates([shapely.shortest_line(edge, here), dense]).tolist()
        for point in sorted(map(tuple, points), key=lambda point: math.dist(point, start)):
            if self.bars(point) or any(math.dist(point, at) < EXIT_SPACING for at in tried):
                continue
            line = shapely.LineString([start, point])
            inside = shapely.get_parts(shapely.line_merge(self.shape.intersection(line)))
            if shapely.dwithin(inside, here, 1e-6).all() and self._is_fenced_in(line):
                tried.append(point)
                yield point

    def roads(self, graph: SemanticGraph, robot: Capabilities) -> nx.Graph:
        """Return `graph.roads` without those that it cuts. A way over open ground goes round."""
        known = graph.roads(robot.crosses, robot.needs, robot.radius)
        if not self:
            return known
        if known not in self._roads:
            roads, edges = known.copy(), list(known.edges)
            lines = straight_lines((graph.position(a), graph.position(b)) for a, b in edges)
            for one, other in itertools.compress(edges, shapely.intersects(self._barred, lines)):
                start, goal = graph.position(one), graph.position(other)
                if way := "off_road" in graph.graph[one][other] and self.way(start, goal):
                    roads[one][other]["weight"] = path_length([start, *way])
                else:
                    roads.remove_edge(one, other)
            self._roads[known] = roads
        return self._roads[known]

    def entries(self, graph: SemanticGraph, robot: Capabilities, region: str) -> list[str]:
        """Return where a robot that was last at a region can join the roads.

        That is the region itself or, if it is barred, the first ones that are not on each road.
        """
        if not self.bars(graph[region]["coords"]):
            return [region]
        known = graph.roads(robot.crosses, robot.needs, robot.radius)
        barred, entries = [region], list[str]()
        for name in itertools.chain.from_iterable(known[inside] for inside in barred):
            if name not in barred and name not in entries:
                (barred if self.bars(graph[name]["coords"]) else entries).append(name)
        return entries

    def reachable(self, graph: SemanticGraph, robot: Capabilities, region: str) -> frozenset[str]:
        """Return the regions to which a robot that was last at one knows a road."""
        network = RoadNetwork.of(self.roads(graph, robot))
        parts = [network.connected_to(entry) for entry in self.entries(graph, robot, region)]
        return parts[0] if len(parts) == 1 else frozenset().union(*parts)

    @cached_property
    def _corners(self) -> list[Point]:
        """Where a way round may turn."""
        ring = self.shape.simplify(0.4).buffer(self._clearance, join_style="mitre", mitre_limit=2)
        return list(dict.fromkeys(map(tuple, shapely.get_coordinates(ring).tolist())))

    @cached_property
    def _between_corners(self) -> NDArray[np.float64]:
        return self._lines(self._corners, self._corners)

    def _network(self, points: Sequence[Point]) -> NDArray[np.float64]:
        """Return the lengths of the open lines between some points, and then the corners."""
        own = self._lines(points, [*points, *self._corners])
        return np.vstack([own, np.hstack([own[:, len(points) :].T, self._between_corners])])

    def _lines(self, starts: Sequence[Point], ends: Sequence[Point]) -> NDArray[np.float64]:
        """Return the length of the line from each start to each end, or 0 if it is cut."""
        lengths = np.zeros((len(starts), len(ends)))
        at = np.array(ends, float)
        for row, start in enumerate(starts):
            lines = shapely.linestrings(np.stack([np.broadcast_to(start, at.shape), at], axis=1))
            is_open = ~shapely.intersects(self._barred, lines) & self._is_fenced_in(lines)
            lengths[row] = np.where(is_open, shapely.length(lines) + 1e-6, 0)
        return lengths

    def _is_fenced_in(self, lines: Any) -> Any:
        return True if self._fence is None else shapely.covers(self._fence, lines)


def path_length(points: Iterable[Point]) -> float:
    """Return the length of a polyline."""
    return sum(itertools.starmap(math.dist, itertools.pairwise(points)))


_zone = lru_cache(maxsize=256)(Zone)
