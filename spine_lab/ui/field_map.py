"""Lays out a semantic graph, with any robots on it, in pixels."""

import math
import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spine_lab.adapters.graph import Point
from spine_lab.sim.field.world import Box
from spine_lab.ui.moment import Moment

WIDTH, MOST_HEIGHT, PAD, MAX_LABELS = 620, 440, 46, 70


class Spot(NamedTuple):
    """A node or a robot. `style` has its CSS classes."""

    x: float
    y: float
    name: str
    label: str
    style: str


@dataclass(frozen=True)
class FieldMap:
    """North is up. `scale` is a length in metres, and in pixels."""

    height: float
    walls: list[Box]
    roads: list[tuple[Point, Point, str]]
    nodes: list[Spot]
    trails: list[list[Point]]
    robots: list[Spot]
    scale: tuple[float, float]
    width: int = WIDTH


def field_map(moment: Moment, frame: Moment, walls: Sequence[Box] = ()) -> FieldMap:
    """Lay out a moment, on a map that has room for all that is in the later one, `frame`."""
    points = [at for _, at in frame.graph.graph.nodes(data="coords")] or [(0, 0)]
    xs, ys = zip(*points, *(at for trail in frame.trails.values() for at in trail), strict=True)
    wide, high = max(max(xs) - min(xs), 1), max(max(ys) - min(ys), 1)
    zoom = min((WIDTH - 2 * PAD) / wide, (MOST_HEIGHT - 2 * PAD) / high)
    left, top = (min(xs) + max(xs) - WIDTH / zoom) / 2, max(ys) + PAD / zoom

    def pixel(at: Point) -> Point:
        return round((at[0] - left) * zoom, 1), round((top - at[1]) * zoom, 1)

    graph = moment.graph
    letters = dict(zip(graph.names("object"), string.ascii_lowercase, strict=False))
    nodes = []
    for name, node in graph.graph.nodes(data=True):
        is_new, ground = name not in moment.prior, ", ".join(sorted(graph.terrain(name)))
        style = node["kind"] + " new" * is_new + " gone" * (node.get("note", "") is None)
        label = letters.get(name, "")
        if node["kind"] == "region" and len(points) <= MAX_LABELS and not is_new:
            label = name + f" ({ground})" * bool(ground)
            things = (graph[n]["coords"] for n in graph.graph[name] if n in letters)
            style += " below" * (sum(y - node["coords"][1] for _, y in things) > 0)
        told = f"{name}: {node['note']}" if node.get("note") else name
        nodes.append(Spot(*pixel(node["coords"]), told, label, style))
    roads = [
        (pixel(graph[one]["coords"]), pixel(graph[other]["coords"]), _road_style(edge))
        for one, other, edge in graph.graph.edges(data=True)
        if graph[one]["kind"] == graph[other]["kind"]
    ]
    trails = [[pixel(at) for at in moment.trails[name]] for name in moment.robots]
    robots = [
        Spot(*trail[-1], name, str(n + 1), f"r{n % 6}" + " silent" * (name not in moment.heard))
        for n, (name, trail) in enumerate(zip(moment.robots, trails, strict=True))
        if trail
    ]
    boxes = [
        Box(*pixel((b.x, b.y)), b.length * zoom, b.width * zoom, -math.degrees(b.heading))
        for b in walls
    ]
    metres = 10 ** math.floor(math.log10(120 / zoom))
    height = round(high * zoom + 2 * PAD)
    return FieldMap(height, boxes, roads, nodes, trails, robots, (metres, metres * zoom))


def _road_style(edge: dict[str, object]) -> str:
    return "closed" if "closed" in edge else "off-road" if "off_road" in edge else "road"
