"""Writes a graph, or a mission's results, as GeoJSON for QGIS or geojson.io."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry import mapping
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.team.events import Located
from spine_lab.team.mission import Mission

_Features = Iterator[tuple[BaseGeometry, dict[str, Any]]]


def to_geojson(source: SemanticGraph | Mission, path: str | Path | None = None) -> dict[str, Any]:
    """Return a graph, or a mission's map with its finds and trails, as a FeatureCollection.

    Each feature has a `kind`. With a `path`, it is also written there.

    Raises:
        InputError: The map has no geographic origin.
    """
    if isinstance(source, SemanticGraph):
        graph, features = source, [*_layout(source), *_graph(source, set(source.graph))]
    else:
        graph, prior = source.graph, set(source.team.prior.graph)
        features = [*_layout(graph), *_graph(graph, prior), *_trails(source)]
    origin = graph.demand_origin()
    shapes = np.array([shape for shape, _ in features], object)
    shapes = shapely.orient_polygons(
        shapely.transform(shapes, lambda xy: origin.unproject(xy).round(9))
    )
    entries = [
        {
            "type": "Feature",
            "geometry": mapping(shape),
            "properties": {key: value for key, value in facts.items() if value not in (None, "")},
        }
        for shape, (_, facts) in zip(shapes, features, strict=True)
    ]
    text = json.dumps({"type": "FeatureCollection", "features": entries})
    if path:
        try:
            files.write_text(Path(path), text)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
    return dict(json.loads(text))


def _layout(graph: SemanticGraph) -> _Features:
    if graph.layout:
        for kind, area in graph.layout.terrain.items():
            yield from (
                (part, {"kind": "area", "terrain": kind}) for part in shapely.get_parts(area)
            )
        yield from (
            (part, {"kind": "obstacle"}) for part in shapely.get_parts(graph.layout.obstacles)
        )
    if graph.geofence:
        yield shapely.Polygon(graph.geofence), {"kind": "geofence"}


def _graph(graph: SemanticGraph, prior: set[str]) -> _Features:
    regions = set(graph.names("region"))
    for one, other, edge in graph.graph.edges(data=True):
        if {one, other} <= regions:
            terrain = graph.road_terrain(one, other) | graph.terrain(one) | graph.terrain(other)
            facts = {"kind": "road", "from": one, "to": other, "length": round(edge["length"], 3)}
            facts |= {"terrain": ";".join(sorted(terrain)), "closed": edge.get("closed")}
            yield shapely.LineString([graph[one]["coords"], graph[other]["coords"]]), facts
    for name, node in graph.graph.nodes(data=True):
        facts = node["extras"] | {"kind": node["kind"], "name": name}
        if name not in regions:
            facts |= {"label": node["label"], "confidence": node["confidence"]}
            facts |= {"found": name not in prior, "seen": "seen" in node}
            if "note" in node:
                facts["note"] = "not there" if node["note"] is None else node["note"]
        yield shapely.Point(node["coords"]), facts


def _trails(mission: Mission) -> _Features:
    """Yield where each robot that moved has reported itself."""
    trails = defaultdict(list)
    for event in (event for event in mission.events if isinstance(event, Located)):
        for robot, position in event.positions.items():
            trails[robot].append(position)
    for robot, points in trails.items():
        if len(set(points)) > 1:
            line = shapely.remove_repeated_points(shapely.LineString(points))
            yield line, {"kind": "trail", "robot": robot, "length": round(line.length, 1)}
