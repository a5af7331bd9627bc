"""Joins a map's road lines into a network. Lengths are in metres."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import networkx as nx
import numpy as np
import shapely

from spine_lab.adapters.graph import Point
from spine_lab.adapters.sites.features import Feature
from spine_lab.engine.errors import InputError

MAX_EDGE = 40.0
"""A longer stretch gets regions along it, so that no part of a road is far from one."""

SNAP = 3.0
"""A hand-drawn line that ends this near to another is meant to meet it."""

MAX_REGIONS, MAX_CROSSINGS = 200_000, 2_000_000

_Segment = tuple[Point, Point, Feature]


def point_of(coords: Sequence[float]) -> Point:
    """Return a point to the millimetre. Lines meet where such points are equal."""
    return round(float(coords[0]), 3), round(float(coords[1]), 3)


def road_network(roads: Sequence[Feature]) -> nx.Graph:
    """Return a graph of points. Each edge has the `feature` that it is a stretch of."""
    segments = [
        (one, other, road)
        for road in roads
        for line in (shapely.get_parts(road.shape.boundary) if road.shape.area else [road.shape])
        for one, other in itertools.pairwise(map(point_of, shapely.get_coordinates(line).tolist()))
        if one != other
    ]
    if sum(math.ceil(math.dist(a, b) / MAX_EDGE) for a, b, _ in segments) > MAX_REGIONS:
        raise InputError(f"its roads need more than the limit of {MAX_REGIONS:,} regions; crop it")
    if not all(road.is_osm for road in roads):
        segments = _joined(segments)
    network = nx.Graph()
    for one, other, road in segments:
        count = math.ceil(math.dist(one, other) / MAX_EDGE)
        between = np.linspace(*sorted([one, other]), count + 1)[1:-1] if count > 1 else []
        way = [one, *sorted(map(point_of, between), reverse=one > other), other]
        nx.add_path(network, way, feature=road)
    return network


def _joined(segments: list[_Segment]) -> list[_Segment]:
    """Split hand-drawn lines where they cross, and link their loose ends to the lines nearby."""
    lines = shapely.linestrings(np.reshape([segment[:2] for segment in segments], (-1, 2, 2)))
    index, cuts, links = shapely.STRtree(lines), defaultdict[int, set[Point]](set), []
    is_level = np.array([not road.is_grade_separated for *_, road in segments], bool)
    is_drawn = np.array([not road.is_osm for *_, road in segments], bool)
    count = 0
    for batch in np.array_split(np.arange(len(lines)), len(lines) // 200 + 1):
        found, other = index.query(lines[batch], "intersects")
        if (count := count + len(found)) > MAX_CROSSINGS:
            raise InputError("its lines cross too often to be roads")
        one = batch[found]
        meets = (one < other) & is_level[one] & is_level[other] & (is_drawn[one] | is_drawn[other])
        one, other = one[meets], other[meets]
        crossings = shapely.intersection(lines[one], lines[other])
        for point, pair in zip(*shapely.get_coordinates(crossings, return_index=True), strict=True):
            cuts[one[pair]].add(point_of(point))
            cuts[other[pair]].add(point_of(point))
    degree = Counter(end for segment in segments for end in segment[:2])
    for number, (*ends, road) in enumerate(segments):
        for end in (end for end in ends if degree[end] == 1 and not road.is_osm):
            at = shapely.Point(end)
            near = [n for n in index.query(at, "dwithin", SNAP) if segments[n][2] is not road]
            if near and end not in cuts[number]:
                nearest = near[shapely.distance(at, lines[near]).argmin()]
                point = point_of(shapely.shortest_line(at, lines[nearest]).coords[1])
                cuts[nearest].add(point)
                links += [(end, point, road)] if point != end else []
    pieces: list[_Segment] = []
    for number, (start, end, road) in enumerate(segments):
        way = sorted({start, end, *cuts[number]}, key=lambda point: math.dist(start, point))
        pieces += ((a, b, road) for a, b in itertools.pairwise(way))
    return pieces + links
