"""Reads OpenStreetMap XML, as the website, Overpass, JOSM and osmium write it."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.parsers import expat

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.graph import Point
from spine_lab.adapters.layout import polygons
from spine_lab.adapters.sites.features import Feature
from spine_lab.engine.errors import InputError

_LINE_KEYS = ("highway", "barrier", "waterway")
"""A closed way with one of these is a loop, not an area, unless its other tags say so."""

_AREA_KEYS = ("area", "building", "natural", "landuse", "leisure", "amenity")


@dataclass
class _Element:
    tags: dict[str, str] = field(default_factory=dict)
    nodes: list[str | Point] = field(default_factory=list)
    """A way's nodes: their ids or, from Overpass's `out geom`, their places."""
    members: list[tuple[str, "_Element"]] = field(default_factory=list)


class _Document:
    """Gathers elements as the parser meets them, and builds no tree."""

    def __init__(self) -> None:
        self.places: dict[str, Point] = {}
        self.elements: dict[str, dict[str, _Element]] = {"node": {}, "way": {}, "relation": {}}
        self.bounds: BaseGeometry | None = None
        self._root, self._element, self._line = "", _Element(), _Element()

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._root = self._root or name
        if self._root != "osm":
            raise InputError(f"not OpenStreetMap XML: it starts with <{name[:40]}>, not <osm>")
        if name == "nd":
            self._line.nodes.append(
                _place(attributes) if "lat" in attributes else attributes.get("ref", "")
            )
        elif name == "tag":
            self._element.tags[attributes["k"].lower()] = attributes["v"]
        elif name == "member" and attributes["type"] == "way":
            self._line = _Element()
            self._element.members.append((attributes["ref"], self._line))
        elif name in self.elements:
            self._element = self._line = _Element()
            if attributes.get("action") != "delete" and attributes.get("visible") != "false":
                # Overpass repeats elements without their tags, before or after the whole one.
                elements, number = self.elements[name], attributes["id"]
                if number not in elements or not elements[number].tags:
                    elements[number] = self._element
                if name == "node" and "lat" in attributes:
                    self.places[attributes["id"]] = _place(attributes)
        elif name == "bounds" and not any(self.elements.values()):
            corners = [_place(attributes, corner) for corner in ("min", "max")]
            box = shapely.MultiPoint(corners).envelope
            self.bounds = box.union(self.bounds).envelope if self.bounds else box

    def runs(self, way: _Element) -> list[list[Point]]:
        """Return a way's stretches. It breaks where the extract lacks a node."""
        places = [self.places.get(n) if isinstance(n, str) else n for n in way.nodes]
        runs = (list(filter(None, run)) for _, run in itertools.groupby(places, bool))
        return [run for run in runs if len(run) > 1]


def read_osm(path: Path) -> tuple[list[Feature], list[str]]:
    """Return a file's features, in degrees, and notes on what it lacks."""
    document, parser = _Document(), expat.ParserCreate()
    parser.StartElementHandler, parser.EntityDeclHandler = document.start, _refuse_entity
    try:
        with path.open("rb") as file:
            parser.ParseFile(file)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"line {parser.CurrentLineNumber}: {error} is missing") from None
    except (expat.ExpatError, LookupError) as error:
        raise InputError(f"not valid XML: {error}") from None
    except ValueError as error:
        raise InputError(f"line {parser.CurrentLineNumber}: {str(error)[:100]}") from None
    if document.elements["way"] and not any(map(document.runs, document.elements["way"].values())):
        raise InputError("its ways have no nodes; in Overpass, end the query with: out geom;")
    features = [
        Feature(shapely.Point(document.places[number]), node.tags, True)
        for number, node in document.elements["node"].items()
        if node.tags and number in document.places
    ]
    coast = []
    for way in document.elements["way"].values():
        if way.tags.get("natural") == "coastline":
            coast += document.runs(way)
        elif way.tags:
            features += (Feature(shape, way.tags, True) for shape in _shapes(way, document))
    outlines = [({"natural": "coastline"}, coast)] if coast else []
    for relation in document.elements["relation"].values():
        if relation.tags.get("type") == "multipolygon":
            ways = (document.elements["way"].get(ref, own) for ref, own in relation.members)
            outlines.append((relation.tags, [run for way in ways for run in document.runs(way)]))
    land, notes = _points_on_land(features), []
    for tags, runs in outlines:
        lines = shapely.line_merge(shapely.MultiLineString(runs))
        is_water = "water" in Feature(lines, tags, True).terrain
        if is_water and (runs is coast or not lines.is_closed):
            area = _cut_water(lines, document.bounds, land)
        else:
            area = shapely.build_area(shapely.node(lines))
        if area:
            features.append(Feature(area, tags, True))
        elif runs and (is_water or "building" in tags):
            what = tags.get("name") or ("some water" if is_water else "a building")
            notes.append(f"left out {what}: the extract has only a part of its outline")
    return features, notes


def _refuse_entity(*_: object) -> None:
    raise InputError("it declares an XML entity, which no OpenStreetMap file does")


def _place(attributes: dict[str, str], prefix: str = "") -> Point:
    place = float(attributes[f"{prefix}lon"]), float(attributes[f"{prefix}lat"])
    if not all(map(math.isfinite, place)):
        raise ValueError("a latitude or a longitude is not finite")
    return place


def _shapes(way: _Element, document: _Document) -> Iterator[BaseGeometry]:
    runs, tags = document.runs(way), way.tags
    corners = [point for run in runs for point in run]
    is_area = tags.keys().isdisjoint(_LINE_KEYS) or not tags.keys().isdisjoint(_AREA_KEYS)
    is_area = (is_area or tags.get("waterway") in ("riverbank", "dock")) and "highway" not in tags
    if is_area and len(corners) > 3 and way.nodes[0] == way.nodes[-1]:
        yield shapely.Polygon(corners)
    else:
        yield from map(shapely.LineString, runs)


def _points_on_land(features: list[Feature]) -> Any:
    """Return the coordinates of the roads, but for bridges and tunnels."""
    roads = [f.shape for f in features if f.tag("highway") and not f.is_grade_separated]
    return shapely.get_coordinates(np.array(roads, object))


def _cut_water(shores: BaseGeometry, bounds: BaseGeometry | None, land: Any) -> BaseGeometry | None:
    """Return the water within an extract's bounds, from the shores that cross them.

    The part with the most road is land, and each shore from there changes land to water or back.
    """
    if not (bounds and bounds.area and shores) or shores.boundary.intersects(bounds):
        return None
    edges = shapely.get_parts(shores.union(bounds.boundary))
    faces = shapely.get_parts(shapely.polygonize(edges))
    inside = shapely.point_on_surface(faces)
    is_on_site = shapely.within(inside, bounds)
    faces, inside = faces[is_on_site], inside[is_on_site]
    on_land = inside[np.argmax([shapely.contains_xy(face, land).sum() for face in faces])]
    crossings = shapely.intersection(shapely.shortest_line(inside, on_land), shores)
    return polygons(faces[shapely.get_num_coordinates(crossings) % 2 == 1])
