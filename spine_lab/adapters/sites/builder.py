"""Builds a site's semantic graph from a map's features. Lengths are in metres."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.geography import Origin, demand_degrees
from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.layout import ROAD_CLEARANCE, Layout, corridors, polygons, straight_lines
from spine_lab.adapters.sites.features import WATERWAY_WIDTHS, Feature
from spine_lab.adapters.sites.naming import Namer, map_name, slug
from spine_lab.adapters.sites.places import add_places_and_objects
from spine_lab.adapters.sites.roads import point_of, road_network
from spine_lab.adapters.sites.water import add_water
from spine_lab.engine.errors import InputError

SURROUNDINGS = 0.02
"""Degrees, about 2 km, round the roads. What lies further out is not a part of the site."""

WALL_HALF_WIDTH = 0.15


def build_site(
    features: Sequence[Feature], origin: Origin | None, private: bool, notes: Sequence[str] = ()
) -> SemanticGraph:
    """Return the graph of some features, which are in degrees."""
    roles, origin = _on_site(features, origin, private)
    graph, network = SemanticGraph(), road_network(roles["road"])
    network.remove_nodes_from(point_of(gate.shape.coords[0]) for gate in roles["gate"])
    network.remove_nodes_from(list(nx.isolates(network)))
    lines = straight_lines(network.edges)
    obstacles = _obstacles(roles["obstacle"], lines)
    areas = _areas(roles["terrain"], [road for road in roles["road"] if road.is_pier])
    land = [feature for feature in roles["terrain"] if "water" not in feature.terrain]
    named = [
        feature
        for role in ("place", "object", "obstacle", "gate")
        for feature in roles[role]
        if feature.name or role == "object"
    ] + [feature for feature in land if feature.name]
    namer = Namer(slug(feature.name) for feature in named)
    named = _add_roads(graph, network, lines, areas, named, namer)
    add_water(graph, areas.get("water"), obstacles, roles["terrain"], network, namer)
    if not graph.names("region"):
        closed = len(roles["closed road"])
        why = f"; {closed} are private, forbidden or motorways" if closed else ""
        raise InputError(f"it has no road or path that is open, and no water for a boat{why}")
    main = max(nx.connected_components(graph.roads(())), key=len)
    graph.location = _start(graph, main, shapely.GeometryCollection([obstacles, *areas.values()]))
    left_out = add_places_and_objects(graph, named, obstacles, areas, namer)
    graph.location = next(
        (n for n in ("start", "base") if n in graph.names("region")), graph.location
    )
    if roles["geofence"]:
        graph.set_geofence(_geofence(roles["geofence"]))
    unexplained = [f for f in roles["unused"] if f.shape.area and not f.is_osm]
    counts = (
        (
            len(roles["closed road"]),
            "left out {} ways that are private, forbidden, indoors or motorways",
        ),
        (left_out, "left out {} places and objects that no road comes near"),
        (len(unexplained), "left out {} polygons that have no name, and no tag such as building"),
        (
            nx.number_connected_components(network) - 1,
            "{} groups of roads do not join the largest one",
        ),
    )
    notes = (*notes, *(text.format(count) for count, text in counts if count > 0))
    graph.origin, graph.layout = origin, Layout(obstacles, areas, notes=notes)
    return graph


def _on_site(
    features: Sequence[Feature], origin: Origin | None, private: bool
) -> tuple[defaultdict[str, list[Feature]], Origin]:
    """Return the features by role, in metres, and the origin: by default, amid the roads."""
    roles = [feature.role(private) for feature in features]
    shapes = np.array([feature.shape for feature in features], object)
    demand_degrees(shapely.get_coordinates(shapes))
    is_road, by_role = np.isin(roles, "road"), defaultdict[str, list[Feature]](list)
    core = shapely.get_coordinates(shapes[is_road] if is_road.any() else shapes)
    if not len(core):
        raise InputError("it has no features")
    origin = origin or Origin(*np.quantile(core, 0.5, axis=0, method="lower")[::-1].tolist())
    margin = SURROUNDINGS / np.array([math.cos(math.radians(origin.latitude)), 1])
    window = shapely.box(*core.min(axis=0) - margin, *core.max(axis=0) + margin)
    is_area = shapely.get_dimensions(shapes) == 2
    shapes[is_area] = shapely.make_valid(shapes[is_area], method="structure", keep_collapsed=False)
    sticks_out = ~shapely.covers(window, shapes)
    shapes[sticks_out] = shapely.intersection(shapes[sticks_out], window)
    shapes = shapely.transform(shapes, origin.project)
    shapes[is_area] = shapely.make_valid(shapes[is_area], method="structure", keep_collapsed=False)
    for feature, role, shape in zip(features, roles, shapes, strict=True):
        if shape:
            by_role[role].append(feature._replace(shape=shape))
    return by_role, origin


def _geofence(features: Sequence[Feature]) -> list[Point]:
    """Return the corners of a geofence, which is drawn as polygons or as lines that close."""
    shapes = [feature.shape for feature in features]
    lines = shapely.union_all([shape for shape in shapes if not shape.area])
    parts = shapely.get_parts(polygons([*shapes, shapely.build_area(lines)]))
    if len(parts) != 1 or parts[0].interiors:
        raise InputError(
            "a geofence is one polygon with no holes, or a line that ends at its start"
        )
    return list(map(point_of, parts[0].exterior.coords[:-1]))


def _obstacles(features: Sequence[Feature], roads: Any) -> BaseGeometry:
    """Return buildings and walls, less the roads through them: passages, gates and tunnels."""
    shapes = []
    for feature in features:
        shape = feature.shape
        if shape.area and feature.tag("barrier") and not feature.tag("building"):
            shape = shape.boundary
        shapes.append(shape if shape.area else shape.buffer(WALL_HALF_WIDTH, quad_segs=1))
    parts, index = shapely.get_parts(polygons(shapes)), shapely.STRtree(roads)
    for number, part in enumerate(parts):
        if len(near := index.query(part, "dwithin", ROAD_CLEARANCE)):
            parts[number] = part.difference(corridors(roads[near], ROAD_CLEARANCE))
    return polygons(shapely.set_precision(parts, 0.001))


def _areas(features: Sequence[Feature], piers: Sequence[Feature]) -> dict[str, BaseGeometry]:
    shapes = defaultdict(list)
    for feature in features:
        shape = (
            feature.shape if feature.shape.area else feature.shape.buffer(_width(feature) / 2, 3)
        )
        for kind in feature.terrain:
            shapes[kind].append(shape)
    decks = corridors([pier.shape for pier in piers], ROAD_CLEARANCE)
    areas = {kind: polygons(shapes[kind]).difference(decks) for kind in sorted(shapes)}
    return {kind: polygons(shapely.set_precision(area, 0.001)) for kind, area in areas.items()}


def _width(waterway: Feature) -> float:
    try:
        return min(max(0.5, float(waterway.tag("width").removesuffix("m"))), 500)
    except ValueError:
        return WATERWAY_WIDTHS.get(waterway.tag("waterway"), WATERWAY_WIDTHS["river"])


def _add_roads(
    graph: SemanticGraph,
    network: nx.Graph,
    lines: Any,
    areas: dict[str, BaseGeometry],
    named: list[Feature],
    namer: Namer,
) -> list[Feature]:
    """Add the roads. A named point on one names its region; return the other named features."""
    names, others = dict[Point, str](), []
    for feature in named:
        at = point_of(feature.shape.coords[0]) if feature.shape.geom_type == "Point" else None
        is_object = feature.label or feature.kind == "object"
        if at and at in network and at not in names and not is_object:
            names[at] = feature.name
        else:
            others.append(feature)
    for at in network:
        roads = [edge["feature"] for edge in network[at].values()]
        road = next((road for road in roads if slug(road.name)), roads[0])
        name = namer.own(names[at]) if at in names else namer.numbered(_stem(road))
        network.nodes[at]["name"] = name
        graph.add("region", name, at, map_name(names.get(at, road.name)))
    shapely.prepare(list(areas.values()))
    over = {
        kind: shapely.intersects(area, lines) for kind, area in areas.items() if kind != "water"
    }
    for number, (one, other, road) in enumerate(network.edges(data="feature")):
        terrain = set(road.terrain)
        if not (
            road.is_osm or road.is_grade_separated or {"surface", "terrain"} & road.tags.keys()
        ):
            terrain.update(kind for kind, is_over in over.items() if is_over[number])
        graph.connect(network.nodes[one]["name"], network.nodes[other]["name"], terrain=terrain)
    return others


def _stem(road: Feature) -> str:
    is_path = road.tag("highway") in ("footway", "path", "cycleway", "pedestrian", "steps")
    return slug(road.name) or ("pier" if road.is_pier else "path" if is_path else "road")


def _start(graph: SemanticGraph, regions: set[str], barred: BaseGeometry) -> str:
    """Return the middlemost of some regions that has room for a team to stand round it."""
    names = sorted(regions if len(regions) > 1 else graph.names("region"))
    points = np.array([graph[name]["coords"] for name in names])
    order = np.hypot(*(points - np.median(points, axis=0)).T).argsort(kind="stable")
    roomy = (n for n in order[:100] if not barred.dwithin(shapely.Point(points[n]), 4))
    return names[int(next(roomy, order[0]))]
