"""Lays out a semantic graph, with any robots on it, in pixels."""

import math
import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import shapely

from spine_lab.adapters.graph import Point
from spine_lab.adapters.zone import outline
from spine_lab.sim.field.world import Box
from spine_lab.ui.snapshot import MissionSnapshot

WIDTH, MAX_HEIGHT, PAD, MAX_LABELS = 620, 440, 46, 70


class Marker(NamedTuple):
    """A node or a robot on the map. `style` has its CSS classes."""

    x: float
    y: float
    name: str
    label: str
    style: str


@dataclass(frozen=True)
class FieldMap:
    """A map's layout, with north up. `scale` is the scale bar's length in metres and pixels."""

    height: float
    walls: list[Box]
    roads: list[tuple[Point, Point, str]]
    nodes: list[Marker]
    trails: list[list[Point]]
    robots: list[Marker]
    scale: tuple[float, float]
    keep_outs: list[list[Point]]
    width: int = WIDTH


def field_map(
    snapshot: MissionSnapshot, extent: MissionSnapshot, walls: Sequence[Box] = ()
) -> FieldMap:
    """Lay out a snapshot, on a map that is sized to fit the later snapshot `extent`."""
    points = [at for _, at in extent.graph.graph.nodes(data="coords")] or [(0, 0)]
    xs, ys = zip(*points, *(at for trail in extent.trails.values() for at in trail), strict=True)
    wide, high = max(max(xs) - min(xs), 1), max(max(ys) - min(ys), 1)
    zoom = min((WIDTH - 2 * PAD) / wide, (MAX_HEIGHT - 2 * PAD) / high)
    left, top = (min(xs) + max(xs) - WIDTH / zoom) / 2, max(ys) + PAD / zoom

    def pixel(at: Point) -> Point:
        return round((at[0] - left) * zoom, 1), round((top - at[1]) * zoom, 1)

    graph = snapshot.graph
    letters = dict(zip(graph.names("object"), string.ascii_lowercase, strict=False))
    nodes = []
    for name, node in graph.graph.nodes(data=True):
        is_new, ground = name not in snapshot.prior, ", ".join(sorted(graph.terrain(name)))
        classes = [node["kind"]]
        if is_new:
            classes.append("new")
        if node.get("note", "") is None:
            classes.append("gone")
        label = letters.get(name, "")
        if node["kind"] == "region" and len(points) <= MAX_LABELS and not is_new:
            label = f"{name} ({ground})" if ground else name
            objects = (graph[n]["coords"] for n in graph.graph[name] if n in letters)
            if sum(y - node["coords"][1] for _, y in objects) > 0:
                classes.append("below")  # Keep the label clear of the objects above the region.
        tooltip = f"{name}: {node['note']}" if node.get("note") else name
        nodes.append(Marker(*pixel(node["coords"]), tooltip, label, " ".join(classes)))
    roads = [
        (pixel(graph[one]["coords"]), pixel(graph[other]["coords"]), _road_style(edge))
        for one, other, edge in graph.graph.edges(data=True)
        if graph[one]["kind"] == graph[other]["kind"]
    ]
    trails = [[pixel(at) for at in snapshot.trails[name]] for name in snapshot.robots]
    robots = []
    for number, (name, trail) in enumerate(zip(snapshot.robots, trails, strict=True)):
        if trail:
            style = f"r{number % 6}" if name in snapshot.in_contact else f"r{number % 6} silent"
            robots.append(Marker(*trail[-1], name, str(number + 1), style))
    boxes = [
        Box(*pixel((b.x, b.y)), b.length * zoom, b.width * zoom, -math.degrees(b.heading))
        for b in walls
    ]
    metres = 10 ** math.floor(math.log10(120 / zoom))
    height = round(high * zoom + 2 * PAD)
    keep_outs = [
        [pixel((x, y)) for x, y in area.corners or shapely.get_coordinates(outline(area)).tolist()]
        for area in snapshot.constraints.located(graph).keep_out
    ]
    return FieldMap(height, boxes, roads, nodes, trails, robots, (metres, metres * zoom), keep_outs)


def _road_style(edge: dict[str, object]) -> str:
    return "closed" if "closed" in edge else "off-road" if "off_road" in edge else "road"
