"""The semantic graph of a site. Coordinates are metres, x east and y north."""

import copy
import functools
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, Self

import networkx as nx
import numpy as np
import shapely

from spine_lab.adapters.geography import Origin
from spine_lab.adapters.graph_changes import Change, Closed, Joined, Moved, Noted, Seen
from spine_lab.adapters.layout import Layout, enclosed_by
from spine_lab.adapters.layout import Point as Point
from spine_lab.adapters.vocabulary import TERRAINS, stated_words
from spine_lab.engine.errors import InputError

OBSTACLE = "obstacle"
"""The reason for a road that is closed to every ground robot."""

GEOFENCE = "the geofence"

MAP_NAME = "map_name"
"""The extra that holds a name as a site's map writes it. A street's regions share one."""

MERGE_RADIUS = 2.5
"""Two nodes with the same label are merged if they are within this many metres."""

MIN_CONFIDENCE = 0.6
"""A detection with less confidence may be false. It is inspected before it counts."""

RETRACK_RADIUS = 1.0
"""Two tracks of one detector are different objects, unless they are within this many metres."""


@functools.lru_cache(maxsize=4096)
def label_of(name: str) -> str:
    """Return the class label in a node's name: `parking lot` for parking_lot_2."""
    words = re.sub(r"[_\W]+", " ", name.lower())
    return re.sub(r"^discovered |(?<=\S)( [a-z])?( ?\d)*( from uav)?$", "", words)


def format_point(point: Point) -> str:
    """Return a point as `(x, y)`."""
    return "({:.12g}, {:.12g})".format(*point)


class _RegionIndex:
    """The regions' positions. Copies of a graph share one, until they gain a region."""

    def __init__(self, positions: dict[str, Point]) -> None:
        self.names, self._points = list(positions), np.reshape(list(positions.values()), (-1, 2))
        self._nearest: dict[Point, str] = {}

    def distances(self, point: Point) -> Any:
        return np.hypot(*(self._points - point).T)

    def nearest(self, point: Point) -> str:
        if point not in self._nearest:
            self._nearest[point] = self.names[self.distances(point).argmin()]
        return self._nearest[point]


class SemanticGraph:
    """Regions that can be driven between, and objects that can be seen from them.

    Attributes:
        graph: A networkx graph. A node has its `kind`, `label`, `coords`, `confidence` and
            `extras`, such as a description, and perhaps that it was `seen`, and an inspection's
            `note`. An edge has its `length`, and perhaps a `description`, a `terrain`, a `width`,
            what it is `closed` by, and whether it runs `off_road`.
        location: The region where the team starts, if that is known.
        geofence: The corners of a polygon that no robot may leave. With none, there is no limit.
        chargers: The regions that have one. With none, the start has.
        origin: The latitude and longitude of (0, 0), if they are known.
        layout: The site's buildings and areas of terrain, if its map has them.
    """

    def __init__(self) -> None:
        self.graph = nx.Graph()
        self.location: str | None = None
        self.geofence: list[Point] = []
        self.chargers: list[str] = []
        self.origin: Origin | None = None
        self.layout: Layout | None = None
        self._aliases: dict[str, str] = {}
        self._tracked_at: dict[tuple[str, str], Point] = {}
        """By node and observer, where that observer's first sure track of it lay."""
        self._regions: _RegionIndex | None = None
        self._roads: dict[object, nx.Graph] = {}

    def __repr__(self) -> str:
        counts = (f"{len(self.names(kind))} {kind}s" for kind in ("region", "object"))
        return f"<SemanticGraph: {', '.join(counts)}, {len(self.graph.edges)} connections>"

    def __contains__(self, name: str) -> bool:
        return self.resolve(name) in self.graph

    def __getitem__(self, name: str) -> dict[str, Any]:
        node: dict[str, Any] = self.graph.nodes[self._aliases.get(name, name)]
        return node

    @property
    def start(self) -> str:
        """The region where the team starts: the `location` or, with none, the first."""
        return self.location or self.names("region")[0]

    def copy(self) -> Self:
        """Return an independent copy."""
        other = copy.copy(self)
        other.graph, other._aliases, other._roads = self.graph.copy(), dict(self._aliases), {}
        other._tracked_at = dict(self._tracked_at)
        return other

    def to_site(self, latitude: float, longitude: float) -> Point:
        """Return a place as (x, y). Raises InputError with no `origin`, or far from it."""
        return self.demand_origin().to_site(latitude, longitude)

    def to_geographic(self, x: float, y: float) -> tuple[float, float]:
        """Return a point as (latitude, longitude). Raises InputError with no `origin`."""
        return self.demand_origin().to_geographic(x, y)

    def demand_origin(self) -> Origin:
        """Return the `origin`, or raise InputError if there is none."""
        if self.origin is None:
            raise InputError(
                "the map has no geographic origin, so no latitude and longitude; give it one with "
                "`load_graph(origin=...)`, or `spine-lab graph FILE --origin LAT LON > site.json`"
            )
        return Origin(*self.origin)

    def resolve(self, name: str) -> str:
        """Return this graph's name for what another graph calls `name`."""
        return self._aliases.get(name, name)

    def names(self, kind: str) -> list[str]:
        """List the regions, or the objects."""
        return [name for name, node in self.graph.nodes(data=True) if node["kind"] == kind]

    def add(self, kind: str, name: str, coords: Point, extras: dict[str, Any]) -> None:
        """Add a region or an object."""
        if name in self.graph:
            raise InputError(f"the name {name!r} is used twice")
        facts = {"kind": kind, "label": label_of(name), "coords": coords, "confidence": 1.0}
        self.graph.add_node(name, **facts, extras=extras)
        if kind == "region":
            self._regions, self._roads = None, {}

    def connect(
        self,
        one: str,
        other: str,
        description: str = "",
        terrain: Iterable[str] | str = (),
        width: float | None = None,
    ) -> None:
        """Add an edge between two regions, or an object and a region from which it is visible."""
        if missing := [name for name in (one, other) if name not in self]:
            raise InputError(
                f"the connection {one}, {other} leads to {missing[0]!r}, which is no node"
            )
        first, second = self[one], self[other]
        if first["kind"] == second["kind"] == "object":
            raise InputError(
                f"the connection {one}, {other} joins two objects; one must be a region"
            )
        if first is second:
            return
        if first["kind"] == second["kind"]:
            self._roads = {}
        stated = {"description": description, "terrain": terrain_names(terrain), "width": width}
        self.graph.add_edge(
            self.resolve(one),
            self.resolve(other),
            length=math.dist(first["coords"], second["coords"]),
            **{key: value for key, value in stated.items() if value},
        )

    def position(self, place: str | Point) -> Point:
        """Return a node's coordinates, or a point as it is."""
        return self[place]["coords"] if isinstance(place, str) else place

    def nearest_region(self, point: Point) -> str:
        """Return the region nearest to a point."""
        return self._region_index().nearest((point[0], point[1]))

    def regions_by_distance(self, point: Point) -> Iterator[str]:
        """Yield the regions, from the nearest to a point to the farthest."""
        index = self._region_index()
        return (index.names[number] for number in index.distances(point).argsort(kind="stable"))

    def region_of(self, place: str | Point) -> str:
        """Return a region itself, an object's nearest connected one, or a point's nearest."""
        if not isinstance(place, str):
            return self.nearest_region(place)
        name, node = self.resolve(place), self[place]
        if node["kind"] == "region":
            return name
        if edges := self.graph.adj[name]:
            return str(min(edges, key=lambda region: edges[region]["length"]))
        return self.nearest_region(node["coords"])

    def is_one_place(self, regions: Iterable[str]) -> bool:
        """Return whether some regions share a name on a site's map, as those of a street do."""
        on_map = {self[name]["extras"].get(MAP_NAME) for name in regions}
        return len(on_map) == 1 and all(on_map)

    def charger_regions(self) -> list[str]:
        """List the regions where a robot can recharge."""
        return self.chargers or [self.start]

    def set_geofence(self, corners: list[Point]) -> None:
        """Set the geofence."""
        if 0 < len(corners) < 3:
            raise InputError("a geofence needs three corners or more")
        self.geofence, self._roads = [(x, y) for x, y in corners], {}

    def within_geofence(self, *points: Point) -> bool:
        """Return whether a point, or the polyline through several, is inside the geofence."""
        if not self.geofence:
            return True
        path = shapely.linestrings(points) if len(points) > 1 else shapely.points(points[0])
        return bool(shapely.covers(enclosed_by(tuple(self.geofence)), path))

    def terrain(self, region: str) -> set[str]:
        """Return the terrains that a region is known to have."""
        return _terrains_of(self[region]["extras"])

    def road_terrain(self, one: str, other: str) -> set[str]:
        """Return the terrains that a road is known to have, beside those of its ends."""
        return _terrains_of(self.graph.edges[self.resolve(one), self.resolve(other)])

    def roads(
        self, crosses: Iterable[str], needs: Iterable[str] = (), radius: float = 0
    ) -> nx.Graph:
        """Return the road network for a robot that `crosses` some terrains, weighted in metres.

        One that `needs` some, as a boat needs water, keeps to the regions that have one of them.
        One with a `radius` keeps off roads whose `width` is less than its own.
        """
        needs = frozenset(needs)
        crosses = needs.union(crosses)
        if (key := (crosses, needs, radius)) not in self._roads:
            roads = self._roads[key] = nx.Graph()
            roads.add_nodes_from(self.names("region"))
            passable = {name for name in roads if self.terrain(name) <= crosses}
            if needs:
                passable = {name for name in passable if self.terrain(name) & needs}
            roads.add_weighted_edges_from(
                (one, other, edge["length"])
                for one, other, edge in self.graph.edges(data=True)
                if one in passable and other in passable and _is_open(edge, crosses)
                if edge.get("width", math.inf) >= 2 * radius
                if self.within_geofence(self[one]["coords"], self[other]["coords"])
            )
        return self._roads[key]

    def blocked_roads(self) -> list[tuple[str, str]]:
        """List the roads that were found to have an obstacle across them."""
        edges = self.graph.edges(data="closed")
        return sorted((min(a, b), max(a, b)) for a, b, reason in edges if reason == OBSTACLE)

    def apply(self, change: Change) -> bool:
        """Apply a change, and return whether it added information. This is idempotent."""
        match change:
            case Seen():
                return self._apply_seen(change)
            case Joined() | Closed():
                self.connect(change.one, change.other)
                edge = self.graph.get_edge_data(
                    self.resolve(change.one), self.resolve(change.other)
                )
                attributes = (
                    {"closed": change.reason} if isinstance(change, Closed) else {"off_road": True}
                )
                if edge is None or attributes.items() <= edge.items():
                    return False
                edge.update(attributes)
            case Noted():
                node = self[change.name]
                if node.get("note", "") == change.text:
                    return False
                node["note"] = change.text
            case Moved():
                name = self.resolve(change.name)
                if self[name]["coords"] == change.coords:
                    return False
                self[name]["coords"] = change.coords
                self.graph.remove_edges_from(list(self.graph.edges(name)))
                self.connect(name, self.nearest_region(change.coords))
        return True

    def changes(self, origin: Point = (0, 0), turn: float = 0.0) -> Iterator[Change]:
        """Yield the changes that merge this graph, such as a UAV's, into another.

        A point p of this frame lies at Rot(turn) (p - origin) in the other, with `turn` in radians.
        Names gain `_from_uav`. An edge counts as open ground that nobody has driven yet.
        """
        cos, sin, regions = math.cos(turn), math.sin(turn), self.names("region")
        for name in (*regions, *self.names("object")):
            node = self[name]
            x, y = node["coords"][0] - origin[0], node["coords"][1] - origin[1]
            coords = round(cos * x - sin * y, 3), round(sin * x + cos * y, 3)
            yield Seen(
                kind=node["kind"], name=f"{name}_from_uav", label=node["label"], coords=coords
            )
        for one, other in self.graph.subgraph(regions).edges:
            yield Joined(one=f"{one}_from_uav", other=f"{other}_from_uav")

    def _region_index(self) -> _RegionIndex:
        if self._regions is None:
            self._regions = _RegionIndex({n: self[n]["coords"] for n in self.names("region")})
        return self._regions

    def _apply_seen(self, seen: Seen) -> bool:
        if seen.name not in self:
            near = {
                n: distance
                for n, node in self.graph.nodes(data=True)
                if node["label"] == seen.label and node["kind"] == seen.kind
                if (distance := math.dist(node["coords"], seen.coords)) <= MERGE_RADIUS
                if not self._is_told_apart(n, seen)
            }
            is_known = bool(near)
            name = min(near, key=near.__getitem__) if is_known else seen.name
            if seen.observer and (seen.confidence >= MIN_CONFIDENCE or not is_known):
                self._tracked_at.setdefault((name, seen.observer), seen.coords)
            if is_known:
                self._aliases[seen.name] = name
            else:
                extras = {"terrain": list(seen.terrain)} if seen.terrain else {}
                self.add(seen.kind, seen.name, seen.coords, extras)
                self[seen.name].update(label=seen.label, confidence=seen.confidence, seen=True)
                if seen.kind == "object" and self._region_index().names:
                    self.connect(seen.name, self.nearest_region(seen.coords))
                return True
        node = self[seen.name]
        was_seen, node["seen"] = "seen" in node, True
        node["confidence"] = max(node["confidence"], seen.confidence)
        return seen.kind == "object" and not was_seen

    def _is_told_apart(self, name: str, seen: Seen) -> bool:
        """Return whether the observer has another track of that node, in another place."""
        earlier = self._tracked_at.get((name, seen.observer), seen.coords)
        return math.dist(earlier, seen.coords) > RETRACK_RADIUS


def terrain_names(terrain: object) -> list[str]:
    """Return one terrain, or a list of them, as a sorted list of names in lower case."""
    names = terrain if isinstance(terrain, list | tuple | set | frozenset) else [terrain]
    return sorted({str(name).strip().lower() for name in names if name} - {""})


def _terrains_of(facts: dict[str, Any]) -> set[str]:
    """Return the `terrain` of a node or an edge or, with none, what its `description` names."""
    if "terrain" in facts:
        return set(terrain_names(facts["terrain"]))
    description = facts.get("description")
    return set(filter(stated_words(str(description)).get, TERRAINS)) if description else set()


def _is_open(edge: dict[str, Any], crosses: frozenset[str]) -> bool:
    """Return whether a road is passable. An obstacle with a known detour does not close it."""
    closed = edge.get("closed")
    is_passable = closed is None or closed in crosses or (closed == OBSTACLE and "off_road" in edge)
    return is_passable and _terrains_of(edge) <= crosses
