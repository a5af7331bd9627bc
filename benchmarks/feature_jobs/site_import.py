"""Make a site's semantic graph from OpenStreetMap XML."""

from pathlib import Path

from _town import write_osm

import spine_lab as sl

SIZES = "a town of 2,000 nodes, and one of 20,000"
NODES = 2_000


def make(folder: Path, scale: int, seed: int) -> None:
    write_osm(folder / "town.osm", NODES * scale, seed)


def python(folder: Path) -> None:
    assert sl.load_graph(next(folder.glob("town.*"))).names("object")


def command(folder: Path) -> list[str]:
    return ["graph", next(folder.glob("town.*")).name]


def widget(folder: Path) -> None:
    assert sl.FieldTwin(next(folder.glob("town.*")))._repr_mimebundle_()
