"""Turns what a model shows of each link into meshes, for the 3D view."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from spine_lab.sim.importing.robot import Body, Solid, Visual
from spine_lab.sim.physics.meshes import Mesh
from spine_lab.sim.physics.transforms import Transform

PLAIN = (0.8, 0.8, 0.82)


def meshes_of(members: Sequence[tuple[Body, Transform]]) -> list[Mesh]:
    """Return the meshes of bodies that move as one, or none if they have no mesh that can be read.

    The link is then drawn with the shapes that its physics has.
    """
    visuals = [(visual, at) for body, at in members for visual in body.visuals]
    meshes = [m for v, at in visuals if not isinstance(v.geometry, Solid) for m in _placed(v, at)]
    if meshes:
        meshes += [m for v, at in visuals if isinstance(v.geometry, Solid) for m in _placed(v, at)]
    return meshes


def _placed(visual: Visual, at: Transform) -> Iterator[Mesh]:
    vertices, faces = _triangles(visual.geometry)
    if len(faces) and np.isfinite(vertices).all():
        where = at @ visual.transform
        colour = np.clip(PLAIN if visual.colour is None else visual.colour, 0, 1)
        is_mirrored = np.linalg.det(where) < 0
        yield Mesh(
            vertices @ where[:3, :3].T + where[:3, 3],
            faces[:, ::-1] if is_mirrored else faces,
            colour,
        )


def _triangles(geometry: Path | Solid | tuple[Any, Any]) -> tuple[Any, Any]:
    if not isinstance(geometry, Path | Solid):
        return geometry
    import trimesh  # It is slow to import, and many models have no meshes.

    if isinstance(geometry, Solid):
        unit = {
            "box": trimesh.creation.box(),
            "cylinder": trimesh.creation.cylinder(0.5, 1),
            "sphere": trimesh.creation.icosphere(2, 0.5),
        }[geometry.kind]
        return trimesh.transform_points(unit.vertices * geometry.size, geometry.pose), unit.faces
    try:
        mesh = trimesh.load_mesh(geometry, process=False, skip_materials=True)
    except Exception:  # Each of its many readers fails in its own way, and the look is optional.
        return (), ()
    return np.asarray(mesh.vertices), np.asarray(mesh.faces)
