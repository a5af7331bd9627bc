"""Make the same site's graph from GeoJSON that was drawn by hand."""

from pathlib import Path

from _town import write_geojson
from site_import import NODES, SIZES, command, python, widget

__all__ = ["SIZES", "command", "make", "python", "widget"]


def make(folder: Path, scale: int, seed: int) -> None:
    write_geojson(folder / "town.geojson", NODES * scale, seed)
