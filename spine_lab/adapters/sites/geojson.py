"""Reads GeoJSON, in degrees or in the coordinate reference system that it states."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape as shape_of
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.sites.features import Feature
from spine_lab.engine.errors import InputError

_TYPES = r"Feature|(Feature|Geometry)Collection|(Multi)?(Point|LineString|Polygon)"


def is_geojson(data: Any) -> bool:
    """Return whether some parsed JSON is GeoJSON."""
    return isinstance(data, dict) and bool(re.fullmatch(_TYPES, str(data.get("type"))))


def read_geojson(data: dict[str, Any], file_name: str) -> list[Feature]:
    """Return the features of parsed GeoJSON, in degrees of WGS 84."""
    entries = data.get("features") if data["type"] == "FeatureCollection" else [data]
    if not isinstance(entries, list):
        raise InputError("a FeatureCollection needs a list of features")
    layer, features = f"{data.get('name', '')} {file_name}", list[Feature]()
    for index, entry in enumerate(entries):
        try:
            features += _features(entry, layer)
        except (
            ShapelyError,
            AttributeError,
            ArithmeticError,
            LookupError,
            TypeError,
            ValueError,
        ) as error:
            raise InputError(
                f"features[{index}] is not valid GeoJSON: {str(error)[:100]}"
            ) from None
    if any({"startid", "endid"} <= feature.tags.keys() for feature in features):
        raise InputError("a Nav2 route graph, whose metres are no place; give its map's YAML file")
    shapes = np.array([feature.shape for feature in features], object)
    if data.get("crs"):
        shapes = _in_degrees(shapes, data["crs"])
    if len(points := shapely.get_coordinates(shapes)):
        _demand_degrees(points, is_stated=bool(data.get("crs")))
    return [f._replace(shape=shape) for f, shape in zip(features, shapes, strict=True)]


def _features(entry: dict[str, Any], layer: str) -> Iterator[Feature]:
    geometry = entry.get("geometry") if entry.get("type", "Feature") == "Feature" else entry
    if not geometry:
        return
    properties = dict(entry.get("properties") or {})
    if isinstance(properties.get("tags"), dict):  # As osmtogeojson nests them.
        properties |= properties["tags"]
    other_tags = re.findall(r'"([^"]*)"=>"([^"]*)"', str(properties.pop("other_tags", "")))  # GDAL
    tags = {
        key.lower(): ";".join(map(str, value)) if isinstance(value, list) else str(value)
        for key, value in (*other_tags, *properties.items())
        if value not in (None, "") and not isinstance(value, dict)
    }
    is_osm = not tags.keys().isdisjoint(("@id", "osm_id", "osm_way_id", "osmid"))
    is_osm = is_osm and "fclass" not in tags  # Geofabrik's layers have the ids, but not the tags.
    is_osm |= bool(re.match(r"(node|way|relation)/\d", str(entry.get("id"))))
    with np.errstate(invalid="ignore"):
        whole = shapely.force_2d(shape_of(geometry))
    if not np.isfinite(shapely.get_coordinates(whole)).all():
        raise ValueError("a coordinate is not finite")
    for part in _parts(whole):
        yield Feature(part, tags, is_osm, layer)


def _parts(shape: BaseGeometry) -> Iterator[BaseGeometry]:
    """Yield each point and line. Polygons stay together, as one place."""
    if shape.geom_type in ("MultiPoint", "MultiLineString", "GeometryCollection"):
        for part in shapely.get_parts(shape):
            yield from _parts(part)
    elif shape:
        yield shape


def _in_degrees(shapes: Any, crs: Any) -> Any:
    stated = crs.get("properties") if isinstance(crs, dict) else None
    name = str(stated.get("name") or stated.get("code") if isinstance(stated, dict) else crs)
    if re.search(r"CRS:?84$|\b4326$", name, re.IGNORECASE):
        return shapes
    if not (code := re.search(r"(?:(EPSG|ESRI)\b.*?|^)(\d+)$", name, re.IGNORECASE)):
        raise InputError(f"its crs, {name[:80]!r}, needs a code, such as EPSG:32633")
    try:
        import pyproj
    except ModuleNotFoundError:
        raise InputError(
            f"to read {name[:80]}, run: pip install 'spine-lab[projections]'; "
            "or export the file in EPSG:4326"
        ) from None
    try:
        source = pyproj.CRS.from_authority((code[1] or "EPSG").upper(), code[2])
        transformer = pyproj.Transformer.from_crs(source, 4326, always_xy=True)
    except pyproj.exceptions.ProjError:
        raise InputError(f"its crs, {name[:80]!r}, is unknown") from None
    return shapely.transform(shapes, lambda xy: np.column_stack(transformer.transform(*xy.T)))


def _demand_degrees(points: Any, is_stated: bool) -> None:
    (x, y), (widest, highest) = points[0], np.abs(points).max(axis=0)
    if max(widest, highest) > 180 or min(widest, highest) > 90:
        raise InputError(
            f"its coordinates, such as [{x:.10g}, {y:.10g}], are not degrees. Export it in "
            'EPSG:4326, or name its system: "crs": {"type": "name", "properties": {"name": '
            '"EPSG:32633"}}'
        )
    is_polar = not is_stated and not -60 < y < 84 and -60 < x < 84
    if highest > 90 or is_polar:
        raise InputError(
            f"[{x:.10g}, {y:.10g}] looks like [latitude, longitude], but GeoJSON has the longitude "
            "first" + ('. If the site is polar, add "crs": "EPSG:4326"' if highest <= 90 else "")
        )
