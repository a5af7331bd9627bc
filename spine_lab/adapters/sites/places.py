"""Joins a site's named places and its objects to its roads. Lengths are in metres."""

from collections.abc import Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.layout import outlines
from spine_lab.adapters.sites.features import Feature
from spine_lab.adapters.sites.naming import Namer, map_name, slug
from spine_lab.adapters.sites.roads import point_of

MAX_LINK, STAND_OFF = 200.0, 2.0
"""The furthest that a place is from a road, and how far short of a wall its region lies."""

CANDIDATES = 12
"""How many of the nearest regions are tried."""

SHORTFALL_COST = 3
"""Each metre by which a wall keeps a robot from a place counts as this many of driving."""
_OSM_ATTRIBUTES = ("colour", "material", "description")
_NO_ATTRIBUTES = (
    *("name", "coords", "kind", "label", "fid", "id"),
    *("found", "seen", "confidence", "icon", "styleurl"),
)
"""An object from OpenStreetMap keeps only the first tags, and any other all but the second."""


class _Approaches:
    """Finds the region from which a straight line gets nearest to a shape."""

    def __init__(self, graph: SemanticGraph, names: list[str], barred: list[BaseGeometry]) -> None:
        self._names, self._points = names, np.array([graph[name]["coords"] for name in names])
        self._regions = KDTree(self._points)
        self._walls: Any = shapely.linestrings(np.vstack([outlines(shape) for shape in barred]))
        self._index = shapely.STRtree(np.asarray(self._walls))

    def best(self, shape: BaseGeometry) -> tuple[str, Any, float]:
        """Return the region, where a robot from there stops, and the region's distance."""
        middle = shapely.get_coordinates(shape.point_on_surface())[0]
        near = np.atleast_1d(self._regions.query(middle, min(CANDIDATES, len(self._names)))[1])
        starts = shapely.points(self._points[near])
        lines: Any = shapely.shortest_line(starts, shape)
        lengths = shapely.length(lines)
        reach = lengths.copy()
        # A line that only grazes a wall is no way for a robot either.
        line, wall = self._index.query(lines, "dwithin", 0.8)
        nearest = shapely.get_point(shapely.shortest_line(lines[line], self._walls[wall]), 0)
        np.minimum.at(reach, line, shapely.distance(starts[line], nearest) - STAND_OFF)
        shortfall = (lengths - reach.clip(min=0) - STAND_OFF).clip(min=0)
        best = (lengths + SHORTFALL_COST * shortfall).argmin()
        stop = lines[best].interpolate(reach[best]) if reach[best] > 0 else starts[best]
        return self._names[near[best]], stop.coords[0], lengths[best]


def add_places_and_objects(
    graph: SemanticGraph,
    features: Sequence[Feature],
    obstacles: BaseGeometry,
    areas: Mapping[str, BaseGeometry],
    namer: Namer,
) -> int:
    """Add each feature as an object or a region, and return how many were too far from a road.

    What stands inside a building cannot be seen. If it has a name, it is a place at the wall.
    """
    water = areas.get("water", shapely.MultiPolygon())
    shapely.prepare([obstacles, water])
    afloat = [name for name in graph.names("region") if "water" in graph.terrain(name)]
    by_water = _Approaches(graph, afloat, [obstacles, water]) if afloat else None
    by_land = _Approaches(graph, _main_regions(graph) or afloat, [obstacles, *areas.values()])
    too_far = 0
    for feature in features:
        shape, is_point = feature.shape, feature.shape.geom_type == "Point"
        is_object = feature.role(True) == "object" and not obstacles.intersects(shape)
        if not (is_object or feature.name):
            continue
        is_afloat = is_point and by_water and water.contains(shape)
        region, stop, distance = (by_water if by_water and is_afloat else by_land).best(shape)
        if distance > MAX_LINK and (feature.is_osm or not is_object):
            too_far += 1
            continue
        stem = slug(feature.label) or "object"
        name = namer.own(feature.name) if feature.name else namer.numbered(stem)
        extras = map_name(feature.name)
        if is_object:
            graph.add("object", name, point_of(shape.coords[0]), _attributes(feature) | extras)
        else:
            terrain = {"terrain": "water"} if graph.terrain(region) else {}
            graph.add("region", name, point_of(stop), extras | terrain)
        graph.connect(name, region)
    return too_far


def _main_regions(graph: SemanticGraph) -> list[str]:
    """List the regions on land, but for the scraps of road that an extract's edge has cut off."""
    roads = graph.graph.subgraph(name for name in graph.graph if not graph.terrain(name))
    parts = [part for part in nx.connected_components(roads) if len(part) > 1]
    least = max(map(len, parts), default=0) / 4
    return sorted(name for part in parts if len(part) >= least for name in part)


def _attributes(feature: Feature) -> dict[str, str]:
    return {
        key: value
        for key, value in feature.tags.items()
        if (key in _OSM_ATTRIBUTES if feature.is_osm else key not in _NO_ATTRIBUTES)
        if not key.startswith("marker-")
    }
