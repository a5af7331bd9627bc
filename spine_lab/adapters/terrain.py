"""Where the map lets one robot stand: off terrain that it cannot cross, and on what it needs."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.grid import distance_to_segment
from spine_lab.adapters.layout import corridors, straight_lines
from spine_lab.adapters.robot import Capabilities
from spine_lab.engine.errors import InputError, choose

TERRAIN_PATCH = 12.0
"""The side of the square of difficult terrain around a region that has some, in metres."""

BRIDGE_REACH = 2.0
"""Metres from a road within which a point is on it, whatever terrain lies below."""

_AREAS: WeakKeyDictionary[SemanticGraph, dict[str, BaseGeometry]] = WeakKeyDictionary()


def terrain_area(graph: SemanticGraph, kind: str) -> BaseGeometry:
    """Return a terrain's areas. With none mapped, it lies round its regions and between them."""
    if graph.layout and kind in graph.layout.terrain:
        return graph.layout.terrain[kind]
    coords = graph.graph.nodes(data="coords")
    mapped = (name for name in graph.names("region") if not name.startswith("discovered_"))
    regions = [region for region in mapped if kind in graph.terrain(region)]
    roads = [(coords[a], coords[b]) for a, b in graph.graph.subgraph(regions).edges]
    between = corridors(straight_lines(roads), TERRAIN_PATCH / 2)
    points = shapely.MultiPoint([coords[region] for region in regions])
    return between.union(points.buffer(TERRAIN_PATCH / 2, cap_style="square"))


def _area(graph: SemanticGraph, kind: str) -> BaseGeometry:
    areas = _AREAS.setdefault(graph, {})
    if kind not in areas:
        areas[kind] = terrain_area(graph, kind)
        shapely.prepare(areas[kind])
    return areas[kind]


def edge_of(robot: Capabilities) -> str:
    """Return what stops a robot that needs a terrain, such as `the edge of the water`."""
    return f"the edge of the {' and '.join(sorted(robot.needs))}"


def stays_on_its_terrain(robot: Capabilities, graph: SemanticGraph, path: Sequence[Point]) -> bool:
    """Return whether each point of a path is on a terrain that a robot needs, if it needs any."""
    if not robot.needs:
        return True
    is_on = [shapely.intersects_xy(_area(graph, kind), np.array(path)) for kind in robot.needs]
    return bool(np.any(is_on, axis=0).all())


def barred_from(robot: Capabilities, graph: SemanticGraph, place: str | Point) -> str:
    """Return why terrain keeps a robot from a region or a point, such as `cannot cross the mud`."""
    if robot.flies:
        return ""
    if isinstance(place, str):
        kinds = graph.terrain(place)
        is_off = bool(robot.needs) and robot.needs.isdisjoint(kinds)
    else:
        region = graph.nearest_region(place)
        near = graph.terrain(region).union(graph.layout.terrain if graph.layout else ())
        kinds = {k for k in near - robot.crosses if shapely.intersects_xy(_area(graph, k), *place)}
        roads = graph.roads(robot.crosses, robot.needs, robot.radius)[region] if kinds else ()
        ends = ((graph[region]["coords"], graph[other]["coords"]) for other in roads)
        if any(distance_to_segment(place, *road) <= BRIDGE_REACH for road in ends):
            kinds = set()
        is_off = not stays_on_its_terrain(robot, graph, [place])
    if is_off:
        return f"cannot leave the {' or the '.join(sorted(robot.needs))}"
    return f"cannot cross the {min(kinds - robot.crosses)}" if kinds - robot.crosses else ""


def nearest_usable(robot: Capabilities, graph: SemanticGraph, point: Point) -> str | None:
    """Return the region nearest to a point, of those whose terrain a robot can use."""
    by_distance = graph.regions_by_distance(point)
    return next((name for name in by_distance if not barred_from(robot, graph, name)), None)


def home_of(robot: Capabilities, graph: SemanticGraph) -> str:
    """Return where a robot starts and returns: its own `start`, or as near the team's as it can.

    Raises:
        InputError: Its start is no region that it can use, or the map has none.
    """
    if robot.start:
        start = choose(robot.start, graph.names("region"), f"start of {robot.name}")
        if reason := barred_from(robot, graph, start):
            raise InputError(f"{robot.name} {reason}, so it cannot start at {start}")
        return start
    start = graph.start
    if not barred_from(robot, graph, start):
        return start
    if not (home := nearest_usable(robot, graph, graph[start]["coords"])) and robot.needs:
        terrain = " or ".join(sorted(robot.needs))
        raise InputError(f"{robot.name} needs {terrain}, and no region of the map has that terrain")
    return home or start
