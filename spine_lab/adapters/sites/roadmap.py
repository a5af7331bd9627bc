"""Lays regions and straight connections over open space, such as a floor or a lake."""

import itertools
import math
from typing import Any

import networkx as nx
import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.graph import Point
from spine_lab.adapters.zone import path_length

COMFORT = 3.0
"""Beyond this many times the least clearance, one spot is as good as another."""

DETOUR = 1.4
"""A bent connection is left out if others, as wide, are at most this many times as long."""


def roadmap(space: BaseGeometry, cell: float, clearance: float, spacing: float) -> nx.Graph:
    """Return a graph whose nodes are points, and whose edges stay inside `space`.

    Points are joined wherever a disc of radius `clearance` could get from one to the other.
    An edge has the `width` of its narrowest gap, which is infinite if it is comfortable.

    Args:
        space: Polygons, in metres.
        cell: The side of the cells on which it is searched.
        clearance: The least distance from the space's edge. Ways keep to the middle of a gap.
        spacing: The usual distance between nodes.
    """
    edge, graph = space.boundary, nx.Graph()
    shapely.prepare([space, edge])
    cells = _cells(space, cell)
    walls = KDTree(shapely.get_coordinates(edge.segmentize(cell / 2)))
    room = walls.query(cells * cell, distance_upper_bound=COMFORT * clearance)[0]
    cells, room = cells[room >= clearance], room[room >= clearance].clip(max=COMFORT * clearance)
    if not len(cells):
        return graph
    points, (one, other) = (cells * cell).round(3), _neighbours(cells)
    seeds = _seeds(points, room, one, other, spacing, edge)
    graph.add_nodes_from(map(tuple, points[seeds].tolist()))
    # Rounded down to the centimetre, so that no robot is sent through a gap that it only just fits.
    widths = np.where(room < COMFORT * clearance, np.floor(200 * room - 0.2) / 100, np.inf)
    ways = []
    for path in _paths(points, room, one, other, seeds):
        turns = _turns(points[path], edge, 0.9 * min(room[path].min(), 2 * clearance))
        corners = list(map(tuple, points[path][turns].tolist()))
        gaps = [
            max(2 * clearance, float(widths[path[a : b + 1]].min()))
            for a, b in itertools.pairwise(turns)
        ]
        ways.append((len(turns) > 2, path_length(corners), corners, gaps))
    for is_bent, length, corners, gaps in sorted(ways):
        if not (is_bent and _has_way(graph, corners, DETOUR * length, min(gaps))):
            for ends, gap in zip(itertools.pairwise(corners), gaps, strict=True):
                graph.add_edge(*ends, length=math.dist(*ends), width=gap)
    return graph


def _has_way(graph: nx.Graph, corners: list[Point], length: float, width: float) -> bool:
    """Return whether a way's ends are already joined by one that is as short and as wide."""

    def weight(one: Point, other: Point, edge: dict[str, float]) -> float | None:
        return edge["length"] if edge["width"] >= width else None

    return corners[-1] in nx.single_source_dijkstra_path_length(graph, corners[0], length, weight)


def _cells(space: BaseGeometry, cell: float) -> Any:
    """Return the cells inside a shape. Quartering finds them without a raster of its bounds."""
    west, south, east, north = np.divide(space.bounds, cell)
    corners = np.array([[math.floor(west), math.floor(south)]])
    side = 2 ** math.ceil(math.log2(max(east - west, north - south, 16) + 2))
    while side > 16:
        side //= 2
        quarters = side * np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
        corners = (corners[:, None] + quarters).reshape(-1, 2)
        boxes = shapely.box(*(corners * cell).T, *((corners + side) * cell).T)
        corners = corners[shapely.intersects(space, boxes)]
    cells = (corners[:, None] + np.indices((side, side)).reshape(2, -1).T).reshape(-1, 2)
    return cells[shapely.contains_xy(space, cells * cell)]


def _neighbours(cells: Any) -> Any:
    """Return the two indices of each pair of cells that touch."""
    height = np.ptp(cells[:, 1]) + 2
    keys = cells[:, 0] * height + cells[:, 1]
    order, pairs = keys.argsort().astype(np.int32), []
    keys = keys[order]
    for step in (1, height - 1, height, height + 1):
        found = np.searchsorted(keys, keys + step).clip(max=len(keys) - 1)
        is_there = keys[found] == keys + step
        pairs.append([order[is_there], order[found[is_there]]])
    return np.hstack(pairs)


def _seeds(
    points: Any, room: Any, one: Any, other: Any, spacing: float, edge: BaseGeometry
) -> list[int]:
    """Pick the roomiest cell of each connected piece of each square, unless one is in sight."""
    square = points // spacing
    is_inner = (square[one] == square[other]).all(axis=1)
    inner = csr_array((is_inner[is_inner], (one[is_inner], other[is_inner])), (len(points),) * 2)
    _, piece = connected_components(inner, directed=False)
    off_centre = np.hypot(*(points / spacing - square - 0.5).T)
    order = np.argsort(0.3 * off_centre - room / room.max(), kind="stable")
    best = order[np.sort(np.unique(piece[order], return_index=True)[1])]
    kept: set[int] = set()
    rivals = KDTree(points[best]).query_ball_point(points[best], 0.7 * spacing)
    for number, near in enumerate(rivals):
        lines = (points[best[[number, rival]]] for rival in kept.intersection(near))
        if all(edge.intersects(shapely.linestrings(line)) for line in lines):
            kept.add(number)
    return list(best[sorted(kept)].tolist())


def _paths(points: Any, room: Any, one: Any, other: Any, seeds: list[int]) -> list[list[int]]:
    """Return the best path between each two seeds whose surroundings touch."""
    costs = np.hypot(*(points[one] - points[other]).T) / (room[one] + room[other]) ** 2
    network = csr_array((costs, (one, other)), (len(points),) * 2)
    cost, previous, seed = dijkstra(network, False, seeds, return_predecessors=True, min_only=True)
    border = np.flatnonzero(seed[one] != seed[other])
    border = border[np.argsort(cost[one[border]] + cost[other[border]] + costs[border])]
    pairs = np.sort(np.column_stack([seed[one[border]], seed[other[border]]]), axis=1)

    def to_seed(cell: int) -> list[int]:
        path = [cell]
        while previous[path[-1]] >= 0:
            path.append(previous[path[-1]])
        return path

    best = border[np.unique(pairs, axis=0, return_index=True)[1]]
    return [[*to_seed(one[link])[::-1], *to_seed(other[link])] for link in best]


def _turns(path: Any, edge: BaseGeometry, clearance: float) -> list[int]:
    """Return as few indices of a path as keep its lines clear, as Douglas and Peucker do."""
    chord = shapely.linestrings(path[[0, -1]])
    if len(path) == 2 or not shapely.dwithin(edge, chord, clearance):
        return [0, len(path) - 1]
    turn = 1 + int(shapely.distance(chord, shapely.points(path[1:-1])).argmax())
    before, after = (_turns(part, edge, clearance) for part in (path[: turn + 1], path[turn:]))
    return before + [turn + index for index in after[1:]]
