"""Reads a semantic graph from any site file, and writes it as SPINE-HT's JSON."""

import difflib
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import shapely
from pydantic import BaseModel, Field, model_validator

from spine_lab.adapters.geography import Origin, demand_degrees
from spine_lab.adapters.graph import SemanticGraph, format_point
from spine_lab.adapters.layout import Layout
from spine_lab.adapters.sites import geojson, osm
from spine_lab.adapters.sites.features import Feature
from spine_lab.engine import files
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.progress import working

MAX_BYTES = 50_000_000

MAX_DEGREES_ACROSS = 0.5
"""No robot's map is this small in metres. In degrees, it is some 50 km."""

_YAML_SUFFIXES = (".yaml", ".yml")
_NEAR_MISSES = {
    ".pgm .png .bmp": "an image has no scale; give the ROS map's YAML file",
    ".pbf .bz2 .gz .o5m": "it is packed; unpack it, as with: osmium cat FILE -o site.osm",
    ".shp .gpkg .kml .kmz .gpx": "convert it first, as with: ogr2ogr site.geojson FILE",
}
_LISTS = {"region": "regions", "object": "objects"}
_NODE_KEYS = ("name", "coords")


class OriginEntry(files.Schema):
    """A geographic origin, as a file states it."""

    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)


class _LayoutEntry(files.Schema):
    """A Layout, with each shape as well-known text."""

    obstacles: str = "MULTIPOLYGON EMPTY"
    terrain: dict[str, str] = {}
    cell: float = Field(0.5, ge=0.05, le=1)
    notes: tuple[str, ...] = ()


class _GraphFile(BaseModel):
    """The JSON's top level. Every list is optional, since a UAV's graph may lack any."""

    regions: list[dict[str, Any]] = []
    objects: list[dict[str, Any]] = []
    region_connections: list[Any] = []
    object_connections: list[Any] = []
    connection_descriptions: list[tuple[str, str, str]] = []
    connection_terrains: list[tuple[str, str, list[str] | str]] = []
    connection_widths: list[tuple[str, str, Annotated[float, Field(gt=0, le=1e6)]]] = []
    geographic_origin: OriginEntry | None = None
    site_layout: _LayoutEntry | None = None
    geofence: list[Any] = []
    chargers: list[str] = []
    current_location: str | None = None
    robot_location: str | None = None
    init_location: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _reject_misspelt_keys(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Ignore unknown keys, unless one looks like a misspelling of a known key.

        SPINE's task files have the graph under `graph`, beside their tasks.
        """
        lowered: dict[str, Any] = {}
        for key, value in data.items():
            if key.lower() in lowered:
                raise InputError(f"{key!r} is given twice")
            lowered[key.lower()] = value
        for key in lowered.keys() - cls.model_fields.keys():
            if similar := difflib.get_close_matches(key, cls.model_fields, 1, 0.88):
                raise InputError(f"unknown key {key!r}; did you mean {similar[0]!r}?")
        inner = lowered.get("graph")
        if isinstance(inner, dict) and lowered.keys().isdisjoint(_LISTS.values()):
            return cls._reject_misspelt_keys(inner)  # type: ignore[operator, no-any-return]
        return lowered


@working("Reading the site")
def load_graph(
    path: str | Path | Sequence[str | Path],
    *,
    origin: tuple[float, float] | None = None,
    private: bool = False,
) -> SemanticGraph:
    """Read a site: SPINE-HT's JSON, GeoJSON, OpenStreetMap XML, or a ROS map's YAML.

    Args:
        path: The file, or an example's name. Several geographic files are layers of one site.
        origin: The latitude and longitude of (0, 0). By default, it is amid a map's roads.
        private: Whether robots may use the ways that a map marks as private.

    Raises:
        InputError: The message names the file, and what is wrong in it.
    """
    paths = [Path(path)] if isinstance(path, str | PathLike) else list(map(Path, path))
    if origin is not None:
        demand_degrees(np.array([origin[::-1]], float))
    stated = None if origin is None else Origin(*map(float, origin))
    paths = [path if path.suffix or path.exists() else _example(str(path)) for path in paths]
    features, notes = list[Feature](), list[str]()
    for file in paths:
        if isinstance(content := _read(file), SemanticGraph):
            if len(paths) > 1:
                raise InputError(f"{file}: only GeoJSON and OpenStreetMap files can be layers")
            content.origin = stated or content.origin
            return content
        features += content[0]
        notes += content[1]
    from spine_lab.adapters.sites.builder import build_site

    with _naming(", ".join(map(str, paths))):
        return build_site(features, stated, private, notes)


def is_site_file(path: Path) -> bool:
    """Return whether a path is for `load_graph`, and not a world's name or a world file."""
    if path.suffix.lower() not in _YAML_SUFFIXES:
        return bool(path.suffix)
    data = files.load_data(path)
    return isinstance(data, dict) and "image" in map(str.lower, map(str, data))


def _example(name: str) -> Path:
    paths = {path.stem: path for path in shipped("sim", "sites").iterdir() if path.suffix != ".png"}
    if name not in paths:
        examples = ", ".join(sorted(paths))
        raise InputError(f"{name}: there is no such file; the example sites are: {examples}")
    return paths[name]


def _read(path: Path) -> SemanticGraph | tuple[list[Feature], list[str]]:
    """Return a file's graph or, for a geographic map, its features and notes."""
    suffix = path.suffix.lower()
    if advice := next(
        (text for ends, text in _NEAR_MISSES.items() if suffix in ends.split()), None
    ):
        raise InputError(f"{path}: {advice}")
    files.demand_file(path, MAX_BYTES)
    if suffix in _YAML_SUFFIXES:
        from spine_lab.adapters.sites.ros_map import read_ros_map

        return read_ros_map(path)
    if suffix in (".osm", ".xml"):
        with _naming(path):
            return osm.read_osm(path)
    data = files.load_json_data(path)
    if geojson.is_geojson(data):
        with _naming(path):
            return geojson.read_geojson(data, path.stem), []
    if isinstance(data, dict) and ("elements" in data or data.get("type") == "Topology"):
        raise InputError(f"{path}: Overpass JSON or TopoJSON; export it as GeoJSON")
    content = files.validate(data, _GraphFile, path)
    with _naming(path):
        return refuse_degrees(_build(content))


@contextmanager
def _naming(source: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except OSError as error:
        raise InputError(f"{source}: {error.strerror}") from None


def from_json(data: dict[str, Any], is_fragment: bool = False) -> SemanticGraph:
    """Return the graph that some parsed JSON describes. A fragment's dangling edges are dropped."""
    return _build(files.validate(data, _GraphFile, "the graph"), is_fragment)


def refuse_degrees(graph: SemanticGraph) -> SemanticGraph:
    """Return a graph, or raise InputError if its coordinates are evidently degrees."""
    points = {coords for _, coords in graph.graph.nodes(data="coords")}
    if len(points) > 1:
        sizes = np.abs(list(points)).max(axis=0)
        extent = np.ptp(list(points), axis=0).max()
        if extent < MAX_DEGREES_ACROSS and 1 < sizes.max() <= 180 and sizes.min() <= 90:
            raise InputError(
                f"its coords, such as {format_point(min(points))}, look like latitude and "
                f"longitude: as metres, the map is {extent:.2g} m across. Give metres east and "
                "north of one point"
            )
    return graph


def as_json(graph: SemanticGraph) -> dict[str, Any]:
    """Return the four lists, with coordinates as numbers and edges as pairs."""
    data: dict[str, Any] = {
        plural: [
            {"name": n, "coords": list(graph[n]["coords"]), **graph[n]["extras"]}
            for n in graph.names(kind)
        ]
        for kind, plural in _LISTS.items()
    }
    data |= {"region_connections": [], "object_connections": []}
    for edge in graph.graph.edges:
        pair = sorted(edge, key=lambda name: graph[name]["kind"])
        data[f"{graph[pair[0]]['kind']}_connections"].append(pair)
    for key in ("description", "terrain", "width"):
        if stated := [list(edge) for edge in graph.graph.edges(data=key) if edge[2]]:
            data[f"connection_{key}s"] = stated
    if graph.origin:
        data["geographic_origin"] = graph.demand_origin()._asdict()
    if layout := graph.layout:
        data["site_layout"] = {
            "obstacles": shapely.to_wkt(layout.obstacles, -1),
            "terrain": {kind: shapely.to_wkt(area, -1) for kind, area in layout.terrain.items()},
            "cell": layout.cell,
            "notes": list(layout.notes),
        }
    if graph.geofence:
        data["geofence"] = list(map(list, graph.geofence))
    if graph.chargers:
        data["chargers"] = graph.chargers
    return data | ({"current_location": graph.location} if graph.location else {})


def _build(content: _GraphFile, is_fragment: bool = False) -> SemanticGraph:
    if not content.model_fields_set:
        raise InputError("has none of: regions, objects, region_connections, object_connections")
    graph = SemanticGraph()
    for kind, plural in _LISTS.items():
        for index, raw in enumerate(getattr(content, plural)):
            node = {k.lower() if k.lower() in _NODE_KEYS else k: value for k, value in raw.items()}
            if not isinstance(name := node.get("name"), str) or not name.strip():
                raise InputError(f"{plural}[{index}] has no name")
            graph.add(kind, name.strip(), _coords(name, node.get("coords")), _extras(name, node))
    for edge in (*_edges(content), *content.connection_descriptions):
        if not is_fragment or (edge[0] in graph and edge[1] in graph):
            graph.connect(*edge)
    for one, other, terrain in content.connection_terrains:
        graph.connect(one, other, terrain=terrain)
    for one, other, width in content.connection_widths:
        graph.connect(one, other, width=width)
    if origin := content.geographic_origin:
        graph.origin = Origin(origin.latitude, origin.longitude)
    if layout := content.site_layout:
        areas = {kind.lower(): _area(kind, text) for kind, text in layout.terrain.items()}
        graph.layout = Layout(
            _area("obstacles", layout.obstacles), areas, layout.cell, layout.notes
        )
    graph.location = content.current_location or content.robot_location or content.init_location
    if graph.location and graph.location not in graph.names("region"):
        raise InputError(f"the location {graph.location!r} is no region")
    graph.set_geofence([_coords("geofence", corner) for corner in content.geofence])
    graph.chargers = [choose(name, graph.names("region"), "charger") for name in content.chargers]
    return graph


def _area(name: str, text: str) -> Any:
    area = shapely.from_wkt(text, on_invalid="ignore")
    if not isinstance(area, shapely.Polygon | shapely.MultiPolygon) or not area.is_valid:
        raise InputError(f"site_layout: {name} needs valid polygons, as well-known text")
    return area


def _coords(name: str, raw: Any) -> tuple[float, float]:
    parts = raw.strip("[]() ").split(",") if isinstance(raw, str) else raw
    try:
        x, y = map(float, parts if isinstance(parts, list) else ())
        if math.isfinite(x) and math.isfinite(y):
            return x, y
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name!r} needs two numbers as its coords, not {str(raw)[:60]}")


def _extras(name: str, node: dict[str, Any]) -> dict[str, Any]:
    extras = {key: value for key, value in node.items() if key not in _NODE_KEYS}
    try:
        json.dumps(extras, allow_nan=False)
    except ValueError:
        raise InputError(f"{name!r} has a number that is not finite") from None
    return extras


def _edges(content: _GraphFile) -> Iterator[tuple[str, str, str]]:
    for raw in (*content.region_connections, *content.object_connections):
        parts = raw.strip("[] ").split(",", 2) if isinstance(raw, str) else raw
        if not (isinstance(parts, list) and len(parts) in (2, 3)):
            raise InputError(f"the connection {str(raw)[:80]} needs two names")
        one, other, description, *_ = (*(str(part).strip() for part in parts), "")
        yield one, other, description.removeprefix("description:").strip()
