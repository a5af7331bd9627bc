"""The look of an imported arm: light meshes in a file beside its model. No physics reads them."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spine_lab.engine.errors import InputError

MOST_FACES = 60_000
"""Of one arm, and as many vertices. That is about 1 MB of a report."""


class Mesh(NamedTuple):
    """Triangles in a link's frame, in metres, with one colour of three values from 0 to 1."""

    vertices: NDArray[np.floating]
    faces: NDArray[np.integer]
    colour: NDArray[np.floating]


def save_meshes(model: Path, links: Mapping[str, Sequence[Mesh]]) -> None:
    """Write each link's meshes beside a model's file, simplified until they are light enough."""
    meshes = {f"{link}/{n}": mesh for link, own in links.items() for n, mesh in enumerate(own)}
    if not meshes:
        return
    cell = max(float(np.ptp(mesh.vertices, axis=0).max()) for mesh in meshes.values()) / 400
    light = meshes
    while sum(max(len(m.faces), len(m.vertices)) for m in light.values()) > MOST_FACES:
        light, cell = {name: _clustered(mesh, cell) for name, mesh in meshes.items()}, 1.5 * cell
    arrays = {}
    for name, mesh in light.items():
        for field, kind in zip(Mesh._fields, ("<f4", "<u2", "<f4"), strict=True):
            arrays[f"{name}/{field}"] = getattr(mesh, field).astype(kind)
    np.savez_compressed(_beside(model), allow_pickle=False, **arrays)


def load_meshes(model: Path) -> dict[str, list[Mesh]]:
    """Return the meshes of each link of a model that has any."""
    links: dict[str, list[Mesh]] = {}
    if not (path := _beside(model)).is_file():
        return links
    try:
        with np.load(path) as arrays:
            for name in dict.fromkeys(key.rpartition("/")[0] for key in arrays):
                mesh = Mesh(*(arrays[f"{name}/{field}"] for field in Mesh._fields))
                links.setdefault(name.partition("/")[0], []).append(mesh)
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{path}: it is damaged; delete it to see plain shapes") from None
    return links


def _beside(model: Path) -> Path:
    return model.with_suffix(".meshes.npz")


def _clustered(mesh: Mesh, cell: float) -> Mesh:
    """Merge the vertices in each cube of a grid into their mean, and drop what collapses."""
    cubes = ((mesh.vertices - mesh.vertices.min(axis=0)) / cell).astype(np.int64)
    _, merged, counts = np.unique(cubes @ (1, 1 << 20, 1 << 40), False, True, True)
    means = np.column_stack([np.bincount(merged, axis) / counts for axis in mesh.vertices.T])
    faces = merged[mesh.faces]
    return Mesh(means, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)], mesh.colour)
