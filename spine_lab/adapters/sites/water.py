"""Gives a site's water its own regions, and joins them to the land. Lengths are in metres."""

import math
from collections.abc import Iterator, Sequence

import networkx as nx
import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.layout import polygons
from spine_lab.adapters.sites.features import Feature
from spine_lab.adapters.sites.naming import Namer, map_name, slug
from spine_lab.adapters.sites.roadmap import roadmap
from spine_lab.adapters.sites.roads import point_of

CELL, CLEARANCE, SPACING = 1.5, 2.0, 30.0
"""The cells on which water is searched, a boat's distance from the shore, and regions' spacing."""

MIN_AREA, MAX_CELLS = 150.0, 500_000
"""Less water than this, in square metres, is only in the way. More cells than this get coarser."""

MIN_REGIONS = 4
"""Water with fewer gets none, unless the site has no larger water."""

SHORE, LANDING_SPACING = 25.0, 80.0
"""A road this near to the water has landings, this far apart."""


def add_water(
    graph: SemanticGraph,
    water: BaseGeometry | None,
    obstacles: BaseGeometry,
    features: Sequence[Feature],
    roads: nx.Graph,
    namer: Namer,
) -> None:
    """Add regions on the water, named after it, and `landing` regions that are joined to roads."""
    if not water:
        return
    parts = shapely.get_parts(water.difference(obstacles))
    if not (water := polygons(parts[shapely.area(parts) >= MIN_AREA])):
        return
    scale = max(1, math.sqrt(water.area / MAX_CELLS) / CELL)
    ways = roadmap(water, CELL * scale, CLEARANCE * scale, SPACING * scale)
    # A boat that started in a pool beside the lake could go nowhere.
    networks = list(nx.connected_components(ways))
    least = min(MIN_REGIONS, max(map(len, networks), default=0))
    ways.remove_nodes_from([point for part in networks if len(part) < least for point in part])
    points = sorted(ways)
    bodies = [f for f in features if "water" in f.terrain and slug(f.name)]
    index, names = shapely.STRtree([body.shape for body in bodies]), {}
    for point in points:
        near = index.query(shapely.Point(point), "dwithin", 2 * CLEARANCE)
        body = bodies[near.min()].name if len(near) else ""
        names[point] = namer.numbered(slug(body) or "water")
        graph.add("region", names[point], point, {"terrain": "water"} | map_name(body))
    for one, other in ways.edges:
        graph.connect(names[one], names[other])
    if not (roads and ways):
        return
    for ashore, landing, afloat in _landings(water, obstacles, roads, points):
        graph.add("region", name := namer.numbered("landing"), landing, {"terrain": "water"})
        graph.connect(roads.nodes[ashore]["name"], name)
        graph.connect(name, names[afloat])


def _landings(
    water: BaseGeometry, obstacles: BaseGeometry, roads: nx.Graph, afloat: list[Point]
) -> Iterator[tuple[Point, Point, Point]]:
    """Yield a road's point, a point on the water beside it, and a water region in sight of that."""
    deep, shore = water.buffer(-CLEARANCE, 3), water.boundary
    shapely.prepare([deep, shore, obstacles])
    ashore, regions, options = list(roads), KDTree(afloat), []
    for number in np.flatnonzero(shapely.dwithin(deep, shapely.points(ashore), SHORE)):
        at = ashore[number]
        own = [edge["feature"] for edge in roads[at].values()]
        is_pier = any(road.is_pier for road in own)
        if is_pier or not all(road.is_grade_separated for road in own):
            link = shapely.shortest_line(deep, shapely.Point(at))
            if link.length and not shapely.dwithin(obstacles, link, 0.5):
                # A pier's far end comes first, then the rest of it, then the nearest shore.
                rank = not is_pier, roads.degree[at] > 1 and is_pier, link.length
                options.append((rank, at, point_of(link.coords[0])))
    taken: set[tuple[float, float]] = set()
    for (is_shore, is_along_pier, _), at, landing in sorted(options):
        square = landing[0] // LANDING_SPACING, landing[1] // LANDING_SPACING
        if square in taken and (is_shore or is_along_pier):
            continue
        for number in np.atleast_1d(regions.query(landing, min(8, len(afloat)))[1]):
            if not shapely.dwithin(shore, shapely.LineString([landing, afloat[number]]), 1):
                taken.add(square)
                yield at, landing, afloat[number]
                break
