"""Joins a map's road lines into a network. Lengths are in metres."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
import shapely

from spine_lab.adapters.graph import Point
from spine_lab.adapters.layout import straight_lines
from spine_lab.adapters.sites.features import Feature
from spine_lab.engine.errors import InputError

MAX_EDGE = 40.0
"""A longer stretch gets regions along it, so that no part of a road is far from one."""

SNAP = 3.0
"""A hand-drawn line that ends this near to another is meant to meet it."""

MAX_REGIONS, MAX_PAIRS = 200_000, 2_000_000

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
    if not all(road.is_noded for road in roads):
        segments = _joined(segments)
    network = nx.Graph()
    for one, other, road in segments:
        count = math.ceil(math.dist(one, other) / MAX_EDGE)
        way = [one, other]
        if (
            count > 1
        ):  # Measured from the lesser end, a road that is drawn twice has the same points.
            between = np.linspace(min(way), max(way), count + 1)[1:-1].tolist()
            way[1:1] = sorted(map(point_of, between), reverse=one > other)
        nx.add_path(network, way, feature=road)
    return network


def _joined(segments: list[_Segment]) -> list[_Segment]:
    """Join hand-drawn lines where they cross, and across the small gaps between them."""
    lines = straight_lines(segment[:2] for segment in segments)
    one, other = _near_pairs(lines, [road for *_, road in segments])
    gaps = shapely.shortest_line(lines[one], lines[other])
    groups, cuts, links = nx.utils.UnionFind(), defaultdict[int, set[Point]](set), []
    for start, end, _ in segments:
        groups.union(start, end)
    degree = Counter(end for segment in segments for end in segment[:2])
    ends = shapely.get_coordinates(gaps).reshape(-1, 2, 2)
    for pair in shapely.length(gaps).argsort(kind="stable"):
        here, there = map(point_of, ends[pair])
        (start, _, road), (other_start, *_) = segments[one[pair]], segments[other[pair]]
        if not (_can_meet(road, here) and _can_meet(segments[other[pair]][2], there)):
            continue
        is_loose = 1 in (degree[here], degree[there])
        if here == there or is_loose or groups[start] != groups[other_start]:
            cuts[one[pair]].add(here)
            cuts[other[pair]].add(there)
            groups.union(start, other_start)
            degree.update([here, there])
            if here != there:
                links.append((here, there, road))
    pieces: list[_Segment] = []
    for number, (start, end, road) in enumerate(segments):
        way = sorted({start, end, *cuts[number]}, key=lambda point: math.dist(start, point))
        pieces += ((a, b, road) for a, b in itertools.pairwise(way))
    return links + pieces


def _can_meet(road: Feature, at: Point) -> bool:
    """Return whether a road can have a junction at a point: a bridge has them only at its ends."""
    return not road.is_grade_separated or road.shape.boundary.dwithin(shapely.Point(at), 0.01)


def _near_pairs(lines: Any, roads: Sequence[Feature]) -> Any:
    """Return the two indices of each pair of segments that may be meant to meet."""
    index, pairs, count = shapely.STRtree(lines), [], 0
    is_drawn = np.array([not road.is_noded for road in roads], bool)
    line_id = np.array([id(road) for road in roads])
    for batch in np.array_split(np.arange(len(lines)), len(lines) // 100 + 1):
        found, other = index.query(lines[batch], "dwithin", SNAP)
        if (count := count + len(found)) > MAX_PAIRS:
            raise InputError("its lines lie too thickly to be roads; simplify or crop it")
        one = batch[found]
        meets = (one < other) & (is_drawn[one] | is_drawn[other])
        meets &= (line_id[one] != line_id[other]) | shapely.crosses(lines[one], lines[other])
        pairs.append([one[meets], other[meets]])
    return np.hstack(pairs)
