"""The semantic graph, and SPINE-HT's JSON for it. Coordinates are metres, x east and y north."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx
from pydantic import BaseModel

from spine_lab.engine import files
from spine_lab.engine.errors import InputError

MAX_BYTES = 50_000_000

_LISTS = {"region": "regions", "object": "objects"}


class _GraphFile(BaseModel):
    """A UAV's graph may lack any of the lists."""

    regions: list[dict[str, Any]] = []
    objects: list[dict[str, Any]] = []
    region_connections: list[Any] = []
    object_connections: list[Any] = []
    connection_descriptions: list[tuple[str, str, str]] = []
    current_location: str | None = None
    robot_location: str | None = None
    init_location: str | None = None


class SemanticGraph:
    """Regions that can be driven between, and objects that can be seen from them.

    Attributes:
        graph: A networkx graph. A node has its `kind`, its `coords` and whatever else the file
            said of it, under `extras`. An edge has its `length`, and perhaps a `description`.
        location: The region where the team starts, if the file names one.
    """

    def __init__(self) -> None:
        self.graph = nx.Graph()
        self.location: str | None = None

    @classmethod
    def load(cls, path: str | Path) -> "SemanticGraph":
        """Read a graph in any of SPINE-HT's spellings.

        Raises:
            InputError: The message names the file, and the node or the edge that is wrong.
        """
        path = Path(path)
        if path.is_file() and path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
        content, read = files.load_json(path, _GraphFile), cls()
        try:
            if not content.model_fields_set:
                raise InputError(
                    "has none of: regions, objects, region_connections, object_connections"
                )
            read._take(content)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return read

    def __repr__(self) -> str:
        counts = (f"{len(self.names(kind))} {plural}" for kind, plural in _LISTS.items())
        return f"<SemanticGraph: {', '.join(counts)}, {len(self.graph.edges)} connections>"

    def names(self, kind: str) -> list[str]:
        """List the regions, or the objects."""
        return [name for name, own in self.graph.nodes(data="kind") if own == kind]

    def add(
        self, kind: str, name: str, coords: tuple[float, float], extras: dict[str, Any]
    ) -> None:
        """Add a region or an object."""
        if name in self.graph:
            raise InputError(f"the name {name!r} is used twice")
        self.graph.add_node(name, kind=kind, coords=coords, extras=extras)

    def connect(self, one: str, other: str, description: str = "") -> None:
        """Join two regions, or an object and a region from which it can be seen."""
        for name in (one, other):
            if name not in self.graph:
                raise InputError(
                    f"the connection {one}, {other} leads to {name!r}, which is no node"
                )
        ends = [self.graph.nodes[name] for name in (one, other)]
        if all(end["kind"] == "object" for end in ends):
            raise InputError(
                f"the connection {one}, {other} joins two objects; one must be a region"
            )
        if one != other:
            described = {"description": description} if description else {}
            self.graph.add_edge(
                one, other, length=math.dist(*(e["coords"] for e in ends)), **described
            )

    def as_json(self) -> dict[str, Any]:
        """Return the four lists, with coordinates as numbers and edges as pairs."""
        nodes = self.graph.nodes
        data: dict[str, Any] = {
            plural: [
                {"name": n, "coords": list(nodes[n]["coords"]), **nodes[n]["extras"]}
                for n in self.names(kind)
            ]
            for kind, plural in _LISTS.items()
        }
        data |= {"region_connections": [], "object_connections": []}
        for edge in self.graph.edges:
            pair = sorted(edge, key=lambda name: nodes[name]["kind"])
            data[f"{nodes[pair[0]]['kind']}_connections"].append(pair)
        if described := [list(edge) for edge in self.graph.edges(data="description") if edge[2]]:
            data["connection_descriptions"] = described
        return data | ({"current_location": self.location} if self.location else {})

    def _take(self, content: _GraphFile) -> None:
        for kind, plural in _LISTS.items():
            for index, node in enumerate(getattr(content, plural)):
                if not isinstance(name := node.get("name"), str) or not name.strip():
                    raise InputError(f"{plural}[{index}] has no name")
                extras = {
                    key: value for key, value in node.items() if key not in ("name", "coords")
                }
                self.add(kind, name.strip(), _coords(name, node.get("coords")), extras)
        for edge in (*_edges(content), *content.connection_descriptions):
            self.connect(*edge)
        self.location = content.current_location or content.robot_location or content.init_location
        if self.location and self.location not in self.names("region"):
            raise InputError(f"the location {self.location!r} is no region")


def _coords(name: str, written: Any) -> tuple[float, float]:
    parts = written.strip("[]() ").split(",") if isinstance(written, str) else written
    try:
        x, y = map(float, parts if isinstance(parts, list) else ())
        if math.isfinite(x) and math.isfinite(y):
            return x, y
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name!r} needs two numbers as its coords, not {str(written)[:60]}")


def _edges(content: _GraphFile) -> Iterator[tuple[str, str, str]]:
    for written in (*content.region_connections, *content.object_connections):
        parts = written.strip("[] ").split(",", 2) if isinstance(written, str) else written
        if not (isinstance(parts, list) and len(parts) in (2, 3)):
            raise InputError(f"the connection {str(written)[:80]} needs two names")
        one, other, description, *_ = (*(str(part).strip() for part in parts), "")
        yield one, other, description.removeprefix("description:").strip()
