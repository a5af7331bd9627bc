"""Reads a ROS map: the YAML file and the image that map_server and Nav2 load."""

import math
import warnings
from pathlib import Path
from typing import Any, Literal

import contourpy
import networkx as nx
import numpy as np
import shapely
from PIL import Image
from pydantic import Field
from scipy import ndimage
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.layout import Layout, polygons
from spine_lab.adapters.sites.roadmap import roadmap
from spine_lab.engine import files
from spine_lab.engine.errors import InputError

MAX_PIXELS, MAX_CELLS = 50_000_000, 1_500_000
"""The largest image, and the most cells on which its free space is searched."""

MAX_FREE_AREA = 250_000
"""Square metres. On more, the cells would be too coarse to find a way between obstacles."""

CELL, CLEARANCE, SPACING = 0.1, 0.3, 4.0
"""Metres: the finest cell, half of the narrowest gap that counts, and the regions' spacing."""

UNKNOWN_GREY = 205
"""What map_saver writes for unknown space, which its own `free_thresh` of 0.25 would call free."""


class _MapFile(files.Schema):
    image: str
    resolution: float = Field(ge=0.001, le=10)
    origin: tuple[float, float, float]
    negate: bool = False
    occupied_thresh: float = Field(0.65, ge=0, le=1)
    free_thresh: float = Field(0.196, ge=0, le=1)
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read_ros_map(path: Path) -> SemanticGraph:
    """Return a graph of a map's free space, in the map's frame. All else is an obstacle."""
    data = files.load_data(path)
    if isinstance(data, dict):  # As in map_server, other keys are ignored.
        data = {
            key: value for key, value in data.items() if str(key).lower() in _MapFile.model_fields
        }
    content = files.validate(data, _MapFile, path)
    is_free = _free_pixels(_open_image(path, content.image), content)
    if (area := is_free.sum() * content.resolution**2) > MAX_FREE_AREA:
        raise InputError(f"{path}: {area:,.0f} m² are free; the limit is {MAX_FREE_AREA:,}")
    free, cell = _outline(is_free, content), max(CELL, math.sqrt(area / MAX_CELLS))
    ways = roadmap(free, cell, max(CLEARANCE, cell), SPACING * cell / CELL) if free else None
    if not ways:
        raise InputError(
            f"{path}: no free space is {2 * CLEARANCE:g} m wide; check its negate and resolution"
        )
    points, edge = _main_part(ways, free), free.boundary
    graph = SemanticGraph()
    names = {point: f"region_{number}" for number, point in enumerate(points, 1)}
    for point, name in names.items():
        graph.add("region", name, point, {})
    for one, other, width in ways.edges(points, data="width"):
        graph.connect(names[one], names[other], width=width if width < math.inf else None)
    shapely.prepare(edge)
    # A team needs room to stand round its start.
    roomy = (
        at for room in (0.8, 0.5, 0) for at in points if not edge.dwithin(shapely.Point(at), room)
    )
    graph.location = names[next(roomy)]
    notes = []
    if cut_off := len(ways) - len(points):
        notes.append(f"left out {cut_off} regions of free space that no way leads to")
    frame = free.convex_hull.buffer(0.5, join_style="mitre")
    graph.layout = Layout(polygons(frame.difference(free)), cell=CELL, notes=tuple(notes))
    return graph


def _open_image(path: Path, name: str) -> Image.Image:
    image_path = path.parent / name
    if not image_path.is_file():  # A map that was copied still names the place where it was saved.
        image_path = path.parent / Path(name).name
    if not image_path.is_file():
        raise InputError(f"{path}: its image, {name[:200]}, is not there")
    too_large = InputError(f"{image_path}: larger than the limit of {MAX_PIXELS:,} pixels")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(image_path, formats=("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF"))
        with image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            if image.mode.startswith("I"):  # 16 bits
                return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("LA")
            return image.convert("RGBA" if image.has_transparency_data else "L").convert("LA")
    except Image.DecompressionBombError:
        raise too_large from None
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{image_path}: not a whole PGM, PNG or BMP image: {error}") from None


def _free_pixels(image: Image.Image, content: _MapFile) -> Any:
    """Return whether each pixel is free, with the bottom row first."""
    grey, alpha = np.moveaxis(np.asarray(image)[::-1], -1, 0)
    shades = np.arange(256)
    if content.mode == "raw":
        occupancy = np.where(shades <= 100, shades / 100, np.nan)
    else:
        occupancy = shades / 255 if content.negate else 1 - shades / 255
    is_occupied = occupancy >= content.occupied_thresh
    if content.mode == "trinary":
        is_free = (occupancy <= content.free_thresh) & (shades != UNKNOWN_GREY)
    else:
        is_free = occupancy < content.occupied_thresh
    free = is_free[grey] & (alpha == 255)
    # A laser's rays leave specks of unknown between them.
    return free | (ndimage.binary_closing(free) & ~is_occupied[grey])


def _outline(is_free: Any, content: _MapFile) -> BaseGeometry:
    """Return the free pixels as polygons in the map's frame."""
    padded = np.pad(is_free, 1)
    rows, columns = (np.flatnonzero(padded.any(axis)) for axis in (1, 0))
    if not len(rows):
        return shapely.MultiPolygon()
    cropped = padded[rows[0] - 1 : rows[-1] + 2, columns[0] - 1 : columns[-1] + 2]
    # Above one half, free pixels that touch only at a corner stay apart.
    filled: Any = contourpy.contour_generator(z=cropped, fill_type="OuterOffset").filled(0.51, 2)
    parts = [np.split(points, starts[1:-1]) for points, starts in zip(*filled, strict=True)]
    shape = shapely.MultiPolygon([(rings[0], rings[1:]) for rings in parts]).simplify(0.5)
    shape = affinity.translate(shape, columns[0] - 1.5, rows[0] - 1.5)
    x, y, yaw = content.origin
    cos, sin = content.resolution * math.cos(yaw), content.resolution * math.sin(yaw)
    shape = affinity.affine_transform(shape, [cos, -sin, sin, cos, x, y])
    return polygons(shapely.set_precision(shapely.make_valid(shape), 0.001))


def _main_part(ways: nx.Graph, free: BaseGeometry) -> list[Point]:
    """List the nodes that are joined to (0, 0), where mapping began, or else the most that are.

    The nearest to (0, 0) comes first.
    """
    points = sorted(ways, key=lambda point: math.hypot(*point))
    in_sight = (at for at in points[:5] if free.covers(shapely.LineString([(0, 0), at])))
    at_origin = nx.node_connected_component(ways, at) if (at := next(in_sight, None)) else set()
    part = at_origin if len(at_origin) > 2 else max(nx.connected_components(ways), key=len)
    return [point for point in points if point in part]
