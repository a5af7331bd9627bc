"""Fuses the bodies of a model into the rigid links of one arm."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from spine_lab.sim.importing.robot import Array, Body, Solid
from spine_lab.sim.importing.visuals import PLAIN
from spine_lab.sim.physics.transforms import Transform, shift, to_pose

DENSITY, LEAST_KG = 500.0, 0.001
"""For a link with no mass: kg/m^3 of the boxes around it, as of a hollow part."""
THINNEST, MOST_SHAPES = 0.001, 12


class RigidLink:
    """Bodies that move as one, in the frame of the first."""

    def __init__(self, members: Sequence[tuple[Body, Transform]]) -> None:
        self.members = members
        solids = [solid.moved(at) for body, at in members for solid in body.solids]
        solids = [solid for solid in solids if solid.size.max() > THINNEST]
        self.solids = sorted(solids, key=lambda solid: -solid.size.prod())[:MOST_SHAPES]

    @property
    def has_mass(self) -> bool:
        """Whether the file gives it any."""
        return any(body.kg for body, _ in self.members)

    @property
    def corners(self) -> Array:
        """Of all its shapes, one in each row."""
        return np.vstack([solid.corners for solid in self.solids])

    def add_rods(self, ends: Sequence[Array], radius: float) -> None:
        """Give it a ball, and a rod to each of some points."""
        self.solids.append(Solid("sphere", np.full(3, 2 * radius), np.eye(4)))
        for end in ends:
            if (length := float(np.linalg.norm(end))) > radius:
                size = np.array([2 * radius, 2 * radius, length])
                self.solids.append(Solid("cylinder", size, shift(end / 2) @ pointing(end)))

    def fields(self) -> dict[str, Any]:
        """Return its mass, inertia, colour and shapes, as a Link has them."""
        kg, centre, inertia = self._mass()
        moments, axes = np.linalg.eigh(inertia)
        if moments[2] < kg * THINNEST**2:  # None is given, so it is that of a ball of its size.
            moments = np.full(3, 0.1 * kg * np.ptp(self.corners, axis=0).max() ** 2)
        # No real body has one moment above the sum of the others, and MuJoCo refuses it.
        moments[:2] += max(0.0, 1.001 * moments[2] - moments[0] - moments[1]) / 2
        frame = shift(centre)
        frame[:3, :3] = axes * np.linalg.det(axes)
        coloured = [body for body, _ in self.members if body.colour is not None and body.solids]
        colour = np.asarray(coloured[0].colour if coloured else PLAIN)
        return {
            "kg": kg,
            "centre": to_pose(frame),
            "inertia": np.maximum(moments, 1e-9).tolist(),
            "colour": np.round(255 * colour.clip(0, 1)).astype(int).tolist(),
            "shapes": [
                {"kind": kind, "size": size.clip(THINNEST).tolist(), "pose": to_pose(pose)}
                for kind, size, pose in self.solids
            ],
        }

    def _mass(self) -> tuple[float, Array, Array]:
        """Return the mass, its centre, and the inertia about that."""
        pieces = [
            (body.kg, at @ shift(body.centre), body.inertia) for body, at in self.members if body.kg
        ]
        for _, size, pose in () if pieces else self.solids:
            kg = max(DENSITY * float(size.prod()), LEAST_KG)
            pieces.append((kg, pose, np.diag(size @ size - size**2) * kg / 12))
        total = sum(kg for kg, _, _ in pieces)
        centre = np.sum([kg * at[:3, 3] for kg, at, _ in pieces], axis=0) / total
        inertia = np.zeros((3, 3))
        for kg, at, own in pieces:
            arm = at[:3, 3] - centre
            inertia += at[:3, :3] @ own @ at[:3, :3].T
            inertia += kg * (arm @ arm * np.eye(3) - np.outer(arm, arm))
        return max(total, LEAST_KG), centre, inertia


def pointing(z: Array, y: Array | None = None) -> Transform:
    """Return a rotation whose z axis is along one vector, and whose y axis is nearest another."""
    z = z / math.hypot(*z)
    if y is None or math.hypot(*np.cross(y, z)) < 1e-6:
        y = np.eye(3)[min((1, 0, 2), key=lambda axis: round(abs(float(z[axis])), 3))]
    x = np.cross(y, z) / math.hypot(*np.cross(y, z))
    rotation = np.eye(4)
    rotation[:3, :3] = np.column_stack([x, np.cross(z, x), z])
    return rotation
