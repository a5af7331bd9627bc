"""The shapes that a site's map has beside its graph. Lengths are in metres."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

Point = tuple[float, float]

ROAD_CLEARANCE = 1.2
"""A mapped road is open for this far on each side of its line."""


@dataclass(frozen=True)
class Layout:
    """What stands on a site, and what covers its ground. Copies of a graph share one.

    Attributes:
        obstacles: Buildings and walls, as one shape. The graph's roads are clear of it.
        terrain: The ground that each terrain covers. A road without that terrain bridges it.
        cell: The side of a cell of a costmap that is fine enough for the site.
        notes: What was left out when the map was read.
    """

    obstacles: BaseGeometry = field(default_factory=shapely.MultiPolygon)
    terrain: Mapping[str, BaseGeometry] = field(default_factory=dict)
    cell: float = 0.5
    notes: tuple[str, ...] = ()


@functools.lru_cache(maxsize=64)
def enclosed_by(corners: tuple[Point, ...]) -> BaseGeometry:
    """Return the ground within some corners, prepared for many tests."""
    area = shapely.make_valid(shapely.Polygon(corners))
    shapely.prepare(area)
    return area


def straight_lines(ends: Iterable[Sequence[Point]]) -> Any:
    """Return an array with a line between each pair of points."""
    return shapely.linestrings(np.reshape(list(ends), (-1, 2, 2)))


def corridors(lines: Any, half_width: float) -> BaseGeometry:
    """Return the ground within `half_width` of some lines."""
    return polygons(shapely.buffer(lines, half_width, quad_segs=3))


def polygons(shapes: Any) -> BaseGeometry:
    """Return the union of some shapes, without its lines and points."""
    parts = shapely.get_parts(shapely.disjoint_subset_union_all(shapes))
    return shapely.MultiPolygon(list(parts[shapely.area(parts) > 0]))


def outlines(shape: BaseGeometry) -> Any:
    """Return the straight sides of a shape's polygons and holes, each as two points."""
    rings = shapely.get_rings(shapely.get_parts(shape))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    return np.stack([points[:-1], points[1:]], axis=1)[ring[:-1] == ring[1:]]
