"""Where one kind of robot cannot go on a site: the static layer of its costmap."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.layout import ROAD_CLEARANCE, Layout, corridors, straight_lines
from spine_lab.adapters.terrain import terrain_area

WALL = "a wall"
"""What a mapped obstacle is reported as. Unlike a new one, it says nothing of a road's state."""

TERRAIN_MARGIN = 0.7
"""Metres that a robot's centre keeps from terrain that it must not enter, or must not leave."""

_EVERYWHERE, _NOWHERE = shapely.box(-1e8, -1e8, 1e8, 1e8), shapely.MultiPolygon()


class Ground:
    """The mapped obstacles, the terrain that a robot cannot cross, and all but what it needs."""

    def __init__(
        self, graph: SemanticGraph, crosses: Collection[str], needs: Collection[str], radius: float
    ) -> None:
        layout = graph.layout or Layout(cell=1.0)
        self.cell, self._obstacles = layout.cell, layout.obstacles
        shapes: dict[str, BaseGeometry] = {}
        if needs:
            allowed = shapely.union_all([terrain_area(graph, kind) for kind in needs])
            shapes[f"the edge of the {' and '.join(needs)}"] = _EVERYWHERE.difference(allowed)
        on_roads = {kind for *_, kinds in graph.graph.edges(data="terrain") for kind in kinds or ()}
        for kind in sorted(on_roads.union(layout.terrain).difference(crosses, needs)):
            shapes[kind] = _barred(graph, layout, kind)
        layers = [(WALL, layout.obstacles, radius)]
        layers += [(reason, shape, TERRAIN_MARGIN) for reason, shape in shapes.items()]
        self._layers = [layer for layer in layers if layer[1]]
        shapely.prepare([shape for _, shape, _ in self._layers])

    def __bool__(self) -> bool:
        return bool(self._layers)

    def blocker(self, path: Sequence[Point], share: float = 1.0) -> str | None:
        """Return what a point or a polyline comes too near to, by a `share` of the margin."""
        line = shapely.linestrings(path) if len(path) > 1 else shapely.points(path[0])
        near = (why for why, shape, by in self._layers if shapely.dwithin(shape, line, share * by))
        return next(near, None)

    def is_barred(self, points: Any) -> Any:
        """Return, for each row of (x, y), whether it is on ground that the robot cannot use."""
        return np.any([shapely.intersects_xy(shape, points) for _, shape, _ in self._layers], 0)

    def is_mapped(self, hits: Any) -> Any:
        """Return, for each row of (x, y) that a laser has hit, whether the map has a wall there."""
        return shapely.dwithin(self._obstacles, shapely.points(hits), 0.2)


def _lines(graph: SemanticGraph, roads: Iterable[tuple[str, str]]) -> Any:
    coords = graph.graph.nodes(data="coords")
    return straight_lines((coords[a], coords[b]) for a, b in roads)


def _barred(graph: SemanticGraph, layout: Layout, kind: str) -> BaseGeometry:
    """Return a terrain's areas and roads, less the other roads, which bridge it."""
    regions = set(graph.names("region"))
    roads = [(a, b) for a, b in graph.graph.edges if a in regions and b in regions]
    on_it = {region for region in regions if kind in graph.terrain(region)}
    own = dict.fromkeys(road for road in roads if kind in graph.road_terrain(*road))
    area = corridors(_lines(graph, own), ROAD_CLEARANCE).union(layout.terrain.get(kind, _NOWHERE))
    shapely.prepare(area)
    others = _lines(graph, (road for road in roads if road not in own and on_it.isdisjoint(road)))
    bridges = others[shapely.dwithin(area, others, ROAD_CLEARANCE)]
    return area.difference(corridors(bridges, ROAD_CLEARANCE))
