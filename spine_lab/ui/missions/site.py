"""What a map draws: the tables `node`, `road` and `area`, and keep-outs. Lengths are in metres."""

import re
from collections.abc import Sequence
from typing import Any

import shapely
import shapely.affinity
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.constraints import Constraints
from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.graph_changes import Change, Closed, Joined
from spine_lab.adapters.robot import Team
from spine_lab.adapters.zone import outline
from spine_lab.assembly.field import FieldTwin
from spine_lab.team.generation.wording import Wording, one
from spine_lab.ui.missions.tables import Tables


class SiteTables:
    """Keeps the tables in step with a graph, which it takes over."""

    def __init__(self, tables: Tables, graph: SemanticGraph, walls: BaseGeometry | None) -> None:
        self._tables, self.graph, self._words = tables, graph, Wording(graph, {})
        self.prior = set(graph.graph)
        areas = [("building", "", walls), ("geofence", "", shapely.Polygon(graph.geofence))]
        if layout := graph.layout:
            areas[:0] = [("terrain", name, shape) for name, shape in layout.terrain.items()]
            areas.append(("building", "", layout.obstacles))
        for kind, name, shape in areas:
            if shape:
                tables.append("area", {"kind": kind, "name": name, "polygons": polygons(shape)})
        for name in graph.graph:
            self._put_node(name)
        for ends in graph.graph.edges:
            self._put_road(*ends)

    def apply(self, change: Change) -> None:
        """Apply a change to the graph, and to the tables."""
        if not self.graph.apply(change):
            return
        if isinstance(change, Joined | Closed):
            self._put_road(self.graph.resolve(change.one), self.graph.resolve(change.other))
        else:
            self._put_node(self.graph.resolve(change.name))

    def label(self, name: str) -> str:
        """Return a node's name in words or, if a robot made the name up, what the node is."""
        if not self._words.is_new(name):
            return name.replace("_", " ")
        return self._words.appearance(name) if self.graph[name]["kind"] == "object" else ""

    def plain(self, text: str) -> str:
        """Return a robot's message with what each node is in place of a name that it made up."""

        def described(found: re.Match[str]) -> str:
            label = self.label(found[0]) if found[0] in self.graph else ""
            return one(label) if label else found[0]

        return re.sub(r"\bdiscovered_\w+", described, text)

    def _put_node(self, name: str) -> None:
        graph, node = self.graph, self.graph[name]
        facts = {
            "kind": node["kind"],
            "at": [round(value, 2) for value in node["coords"]],
            "label": self.label(name),
            "terrain": ", ".join(sorted(graph.terrain(name))),
            "note": node.get("note"),
            "isFound": name not in self.prior,
            "isGone": node.get("note", "") is None,
            "isStart": name == graph.location,
            "isCharger": name in graph.chargers,
        }
        self._tables.put("node", name, {key: value for key, value in facts.items() if value})

    def _put_road(self, *names: str) -> None:
        graph, (start, end) = self.graph, sorted(names)
        if graph[start]["kind"] == graph[end]["kind"]:
            edge = graph.graph[start][end]
            style = "closed" if "closed" in edge else "off-road" if "off_road" in edge else "open"
            ends = [round(value, 2) for name in (start, end) for value in graph[name]["coords"]]
            self._tables.put("road", f"{start}\n{end}", [style, *ends])


def walls_of(team: Team) -> BaseGeometry | None:
    """Return a twin's buildings and barriers, which the user sees and the planner does not."""
    if not isinstance(team, FieldTwin):
        return None
    world, shapes = team.field.world, []
    if world.prior.layout and world.prior.layout is not team.prior.layout:
        shapes.append(world.prior.layout.obstacles)
    for x, y, length, width, heading in world.obstacles:
        box = shapely.box(x - length / 2, y - width / 2, x + length / 2, y + width / 2)
        shapes.append(shapely.affinity.rotate(box, heading, use_radians=True))
    return shapely.union_all(shapes)


def keep_outs(constraints: Constraints, graph: SemanticGraph) -> list[dict[str, Any]]:
    """Return each keep-out's shape, with the robots that it binds."""
    return [
        {"polygons": polygons(outline(area.located(graph))), "robots": list(area.robots)}
        for area in constraints.keep_out
    ]


def polygons(shape: BaseGeometry) -> list[list[Sequence[Sequence[float]]]]:
    """Return a shape's polygons, each as its outer ring and then its holes."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return [
        [shapely.get_coordinates(ring).round(2).tolist() for ring in shapely.get_rings(part)]
        for part in parts
        if isinstance(part, shapely.Polygon) and not part.is_empty
    ]
