"""What a URDF and an MJCF have in common. Metres, radians, kilograms."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.physics.actuator import ServoNumber
from spine_lab.sim.physics.transforms import Transform, motion
from spine_lab.sim.physics.tree import ShapeKind

Array = NDArray[np.float64]


class Solid(NamedTuple):
    """A shape, with the size of the box around it. A mesh is that box."""

    kind: ShapeKind
    size: Array
    pose: Transform

    def moved(self, by: Transform) -> "Solid":
        """Return it in another frame."""
        return self._replace(pose=by @ self.pose)

    @property
    def corners(self) -> Array:
        """Of its box, one in each row."""
        corners: Array = np.array(list(product((-0.5, 0.5), repeat=3))) * self.size
        return corners @ self.pose[:3, :3].T + self.pose[:3, 3]


class Visual(NamedTuple):
    """Something that a body shows: a mesh's file, a solid, or vertices and faces."""

    geometry: Path | Solid | tuple[Array, NDArray[np.integer]]
    transform: Transform
    """To the body's frame. It may scale."""
    colour: Array | None


@dataclass
class Joint:
    """A hinge or a slide, at the origin of the body that it moves."""

    name: str
    slides: bool
    axis: Array
    low: float = -math.inf
    high: float = math.inf
    home: float = 0.0
    """Where the file's keyframe has it."""
    servo: dict[ServoNumber, float] = field(default_factory=dict)
    """The numbers that the file gives."""
    is_driven: bool = True
    """False for a mimic joint, and for one that an MJCF's actuators leave out."""

    @property
    def travel(self) -> float:
        """From stop to stop."""
        return self.high - self.low


@dataclass(eq=False)
class Body:
    """`origin` is in its parent's frame, and `inertia` is about its `centre` of mass."""

    name: str
    parent: "Body | None"
    origin: Transform
    joint: Joint | None = None
    kg: float = 0.0
    centre: Array = field(default_factory=lambda: np.zeros(3))
    inertia: Array = field(default_factory=lambda: np.zeros((3, 3)))
    solids: list[Solid] = field(default_factory=list)
    colour: Array | None = None
    """Red, green and blue, from 0 to 1."""
    visuals: list[Visual] = field(default_factory=list)

    def lineage(self) -> Iterator["Body"]:
        """Yield it, its parent, and so on to the root."""
        body: Body | None = self
        while body:
            yield body
            body = body.parent


class Coupling(NamedTuple):
    """A joint is at `multiplier` times its `source`, plus `offset`."""

    joint: str
    source: str
    multiplier: float
    offset: float


@dataclass
class Robot:
    """A model file's content. Each body comes after its parent."""

    path: Path
    bodies: list[Body]
    couplings: list[Coupling]
    reads: list[Path]
    """The other files that it was read from."""
    notes: list[str] = field(default_factory=list)

    @cached_property
    def moved_by(self) -> dict[str, Body]:
        """By the name of each joint, the body that it moves."""
        return {body.joint.name: body for body in self.bodies if body.joint}

    @cached_property
    def joints(self) -> dict[str, Joint]:
        """By name."""
        return {body.joint.name: body.joint for body in self.bodies if body.joint}

    def joint(self, name: str) -> Joint:
        """Return a joint, or raise an InputError that lists those that there are."""
        if name in self.joints:
            return self.joints[name]
        try:
            return self.joints[choose(name, self.joints, "joint")]
        except InputError as error:
            raise InputError(f"{self.path.name}: {error}") from None

    def above(self, name: str) -> list[str]:
        """List the joints that carry a joint, from the root on."""
        lineage = list(self.moved_by[name].lineage())[:0:-1]
        return [body.joint.name for body in lineage if body.joint]

    def coupled_to(self, name: str) -> dict[str, tuple[float, float]]:
        """Return the multiplier and offset of each joint that moves with one, itself included."""
        found, waiting = {name: (1.0, 0.0)}, [name]
        while waiting:
            known = waiting.pop()
            scale, start = found[known]
            for joint, source, multiplier, offset in self.couplings:
                if source == known and joint not in found and multiplier:
                    found[joint] = multiplier * scale, multiplier * start + offset
                    waiting.append(joint)
                elif joint == known and source not in found and multiplier:
                    found[source] = scale / multiplier, (start - offset) / multiplier
                    waiting.append(source)
        return found

    def frames(self, positions: Mapping[str, float]) -> dict[Body, Transform]:
        """Return where each body is. A joint with no position is at home, or at its nearer stop."""
        frames: dict[Body, Transform] = {}
        for body in self.bodies:
            frames[body] = frames[body.parent] @ body.origin if body.parent else body.origin
            if joint := body.joint:
                at = positions.get(joint.name, min(max(joint.home, joint.low), joint.high))
                frames[body] = frames[body] @ motion(joint.slides, joint.axis, at)
        return frames
