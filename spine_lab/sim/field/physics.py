"""Robots as velocity-controlled spheres that collide with walls and with each other."""

import math
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import shapely

from spine_lab.adapters.graph import Point
from spine_lab.engine.errors import InputError
from spine_lab.sim.field.world import Box
from spine_lab.sim.physics.engine import Array, EngineName
from spine_lab.sim.physics.quiet_import import import_pybullet

STEP_S, HEIGHT, SCAN_HEIGHT = 0.02, 4.0, 0.4

MAX_LOADED_WALLS, RELOAD_DISTANCE = 200, 20.0
"""A site with more walls is loaded piecemeal, anew when a robot has moved this many metres."""


class Sphere(NamedTuple):
    """A robot's collision sphere, at its starting position."""

    x: float
    y: float
    z: float
    radius: float


class FieldPhysics(Protocol):
    """The interface to a physics engine."""

    def drive(self, velocities: Sequence[Point], steps: int) -> list[Point]:
        """Hold each robot's velocity, in m/s, for some steps, and return their positions."""

    def cast(self, origin: Point, directions: Array, max_range: float) -> Array:
        """Return each horizontal unit ray's distance to a wall: infinite beyond `max_range`."""


_Engine = Callable[[Sequence[Sphere], Sequence[Box]], FieldPhysics]


class _MujocoPhysics:
    def __init__(self, spheres: Sequence[Sphere], boxes: Sequence[Box]) -> None:
        import mujoco

        self._mujoco: Any = mujoco
        spec = mujoco.MjSpec()
        spec.option.timestep, spec.option.gravity = STEP_S, (0, 0, 0)
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        for box in boxes:
            spec.worldbody.add_geom(
                type=mujoco.mjtGeom.mjGEOM_BOX,
                pos=(box.x, box.y, HEIGHT / 2),
                size=(box.length / 2, box.width / 2, HEIGHT / 2),
                quat=(math.cos(box.heading / 2), 0, 0, math.sin(box.heading / 2)),
                condim=1,
            )
        for number, sphere in enumerate(spheres):
            body = spec.worldbody.add_body(pos=sphere[:3])
            body.add_geom(size=(sphere.radius, 0, 0), mass=30, condim=1, group=1)
            for axis in np.eye(3)[:2]:
                joint = body.add_joint(
                    name=f"{number}{axis}", type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis
                )
                spec.add_actuator(
                    target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT
                ).set_to_velocity(kv=600)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._starts = np.array([sphere[:2] for sphere in spheres])
        self._walls_only = np.array([1, 0, 0, 0, 0, 0], np.uint8)
        mujoco.mj_forward(self._model, self._data)

    def drive(self, velocities: Sequence[Point], steps: int) -> list[Point]:
        self._data.ctrl = [speed for velocity in velocities for speed in velocity]
        self._mujoco.mj_step(self._model, self._data, steps)
        return [(x, y) for x, y in (self._starts + self._data.qpos.reshape(-1, 2)).tolist()]

    def cast(self, origin: Point, directions: Array, max_range: float) -> Array:
        count = len(directions)
        hit, distances = np.empty(count, np.int32), np.empty(count)
        rays = np.array([*origin, SCAN_HEIGHT]), directions.ravel(), self._walls_only, True, -1
        self._mujoco.mj_multiRay(
            self._model, self._data, *rays, hit, distances, None, count, max_range
        )
        distances[(hit < 0) | (distances > max_range)] = np.inf
        return distances


class _PybulletPhysics:
    _WALLS, _ROBOTS = 1, 2

    def __init__(self, spheres: Sequence[Sphere], boxes: Sequence[Box]) -> None:
        try:
            pybullet = import_pybullet()
        except ModuleNotFoundError:
            raise InputError("PyBullet is not installed; run: pip install pybullet") from None
        self._pybullet: Any = pybullet
        self._client = {"physicsClientId": pybullet.connect(pybullet.DIRECT)}
        weakref.finalize(self, pybullet.disconnect, **self._client)
        pybullet.setTimeStep(STEP_S, **self._client)
        for box in boxes:
            half = box.length / 2, box.width / 2, HEIGHT / 2
            orientation = pybullet.getQuaternionFromEuler((0, 0, box.heading))
            shape = pybullet.createCollisionShape(
                pybullet.GEOM_BOX, halfExtents=half, **self._client
            )
            self._add(0, shape, (box.x, box.y, HEIGHT / 2), orientation, self._WALLS)
        shapes = (
            pybullet.createCollisionShape(pybullet.GEOM_SPHERE, s.radius, **self._client)
            for s in spheres
        )
        self._robots = [
            self._add(30, shape, sphere[:3], (0, 0, 0, 1), self._ROBOTS)
            for shape, sphere in zip(shapes, spheres, strict=True)
        ]

    def _add(
        self,
        mass_kg: float,
        shape: int,
        at: Sequence[float],
        orientation: Sequence[float],
        group: int,
    ) -> int:
        body: int = self._pybullet.createMultiBody(
            mass_kg, shape, -1, at, orientation, **self._client
        )
        self._pybullet.changeDynamics(body, -1, lateralFriction=0, linearDamping=0, **self._client)
        self._pybullet.setCollisionFilterGroupMask(
            body, -1, group, self._WALLS | self._ROBOTS, **self._client
        )
        return body

    def drive(self, velocities: Sequence[Point], steps: int) -> list[Point]:
        for _ in range(steps):
            for body, velocity in zip(self._robots, velocities, strict=True):
                self._pybullet.resetBaseVelocity(body, (*velocity, 0), **self._client)
            self._pybullet.stepSimulation(**self._client)
        return [
            self._pybullet.getBasePositionAndOrientation(b, **self._client)[0][:2]
            for b in self._robots
        ]

    def cast(self, origin: Point, directions: Array, max_range: float) -> Array:
        start = [*origin, SCAN_HEIGHT]
        ends = (start + max_range * directions).tolist()
        hits = self._pybullet.rayTestBatch(
            [start] * len(ends), ends, collisionFilterMask=self._WALLS, **self._client
        )
        return np.array([max_range * hit[2] if hit[0] >= 0 else np.inf for hit in hits])


class _NearbyPhysics:
    """Loads only the walls near robots, so that a step costs the same on a site of any size."""

    def __init__(self, engine: _Engine, spheres: Sequence[Sphere], boxes: Sequence[Box]) -> None:
        self._engine, self._spheres, self._boxes = engine, list(spheres), boxes
        x, y, length, width, _ = np.transpose(boxes)
        half = np.hypot(length, width) / 2
        self._index = shapely.STRtree(shapely.box(x - half, y - half, x + half, y + half))
        self._range = 5.0
        self._load()

    def drive(self, velocities: Sequence[Point], steps: int) -> list[Point]:
        positions = self._physics.drive(velocities, steps)
        moves = zip(positions, self._spheres, strict=True)
        self._spheres = [Sphere(x, y, sphere.z, sphere.radius) for (x, y), sphere in moves]
        if (np.hypot(*(self._on_ground() - self._loaded_at).T) > RELOAD_DISTANCE).any():
            self._load()
        return positions

    def cast(self, origin: Point, directions: Array, max_range: float) -> Array:
        if max_range > self._range:
            self._range = max_range
            self._load()
        return self._physics.cast(origin, directions, max_range)

    def _on_ground(self) -> Array:
        return np.reshape([s[:2] for s in self._spheres if s.z - s.radius < HEIGHT], (-1, 2))

    def _load(self) -> None:
        self._loaded_at, reach = self._on_ground(), self._range + RELOAD_DISTANCE
        _, near = self._index.query(shapely.points(self._loaded_at), "dwithin", reach)
        self._physics = self._engine(self._spheres, [self._boxes[n] for n in np.unique(near)])


def start_physics(
    name: EngineName, spheres: Sequence[Sphere], boxes: Sequence[Box]
) -> FieldPhysics:
    """Load a field into an engine."""
    engine: _Engine = _MujocoPhysics if name == "mujoco" else _PybulletPhysics
    if len(boxes) > MAX_LOADED_WALLS:
        return _NearbyPhysics(engine, spheres, boxes)
    return engine(spheres, boxes)
