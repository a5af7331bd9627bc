"""The Engine on PyBullet."""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spine_lab.sim.physics.actuator import Servo
from spine_lab.sim.physics.engine import RANGE, Array
from spine_lab.sim.physics.quiet_import import import_pybullet
from spine_lab.sim.physics.tabletop import BLOCK, BLOCK_KG, FRICTION, TABLE, BlockState, Tabletop
from spine_lab.sim.physics.urdf import Description

pybullet = import_pybullet()

_RAY, _ARM, _SCENERY, _TABLE, _BLOCK = 1, 4, 8, 16, 32
"""Collision groups. Rays are in the first."""
_RAYS_AT_ONCE = 16_000
_FORCE_MARGIN = 0.05
"""Of a finger's force: what it may add to its spring's, to carry its own weight."""


class PybulletEngine:
    """Each servo is a motor constraint, which is given the speed that the servo would reach.

    PyBullet has no armature, and its torque control is unstable at an industrial stiffness.
    """

    def __init__(self, rig: Description, tick_s: float, tabletop: Tabletop | None = None) -> None:
        client = pybullet.connect(pybullet.DIRECT)
        self._in = {"physicsClientId": client}
        pybullet.setGravity(0, 0, -9.81, **self._in)
        # With fewer iterations, the motors of a stretched arm fall short of their speeds.
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=tick_s, numSolverIterations=300, **self._in
        )
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "rig.urdf")
            path.write_text(rig.urdf(), encoding="utf-8")
            flags = pybullet.URDF_USE_INERTIA_FROM_FILE | pybullet.URDF_USE_IMPLICIT_CYLINDER
            self._body = pybullet.loadURDF(str(path), useFixedBase=True, flags=flags, **self._in)
        count = pybullet.getNumJoints(self._body, **self._in)
        infos = (pybullet.getJointInfo(self._body, index, **self._in) for index in range(count))
        self.links = [info[12].decode() for info in infos]
        pybullet.changeDynamics(self._body, -1, linearDamping=0, angularDamping=0, **self._in)
        self._tick_s, self._servos = tick_s, list(rig.servos.values())
        self._joints = [self.links.index(joint) for joint in rig.servos]
        self._at_rest = [0.0] * len(self._joints)
        self._state: tuple[list[float], list[float], list[float]]
        self._loads: list[float]
        self._inertias, self._forces = list(self._at_rest), list(self._at_rest)
        if self._joints:
            masses = pybullet.calculateMassMatrix(self._body, self._at_rest, **self._in)
            self._inertias = np.abs(masses).sum(axis=1).tolist()
        for index, servo in enumerate(self._servos):
            self.set_servo(index, servo)
        self.place(self._at_rest, self._at_rest)
        self._tabletop = tabletop
        self._loose: dict[int, int] = {}
        """By body, the index in `links` of the table and of the block."""
        if tabletop:
            self._add_tabletop(tabletop)

    def step(self, targets: Sequence[float]) -> None:
        """Advance one tick with the servos aimed at `targets`."""
        (positions, speeds, _), tick_s = self._state, self._tick_s
        joints = zip(
            self._servos, targets, positions, speeds, self._inertias, self._loads, strict=True
        )
        pybullet.setJointMotorControlArray(
            self._body,
            self._joints,
            pybullet.VELOCITY_CONTROL,
            targetVelocities=[
                _next_speed(servo, target - position, speed, inertia, load, tick_s)
                for servo, target, position, speed, inertia, load in joints
            ],
            forces=self._forces_in_contact(targets) if self._tabletop else self._forces,
            **self._in,
        )
        pybullet.stepSimulation(**self._in)
        states = pybullet.getJointStates(self._body, self._joints, **self._in) or ()
        self._state = [s[0] for s in states], [s[1] for s in states], [s[3] for s in states]
        self._loads = [
            state[3] - inertia * (state[1] - before) / tick_s
            for state, before, inertia in zip(states, speeds, self._inertias, strict=True)
        ]

    def joints(self) -> tuple[list[float], list[float], list[float]]:
        """Return each joint's position, velocity and motor effort."""
        return self._state

    def place(self, positions: Sequence[float], velocities: Sequence[float]) -> None:
        """Set the state."""
        for joint, position, velocity in zip(self._joints, positions, velocities, strict=True):
            pybullet.resetJointState(self._body, joint, position, velocity, **self._in)
        self._state = list(positions), list(velocities), self._at_rest
        self._loads = self._at_rest

    def set_servo(self, joint: int, servo: Servo) -> None:
        """Change a joint's torque limit, stiffness, damping, friction and armature."""
        self._servos[joint] = servo
        self._forces[joint] = servo.friction + (servo.max_torque if servo.stiffness else 0.0)

    def pose(self, link: str) -> tuple[list[float], list[float]]:
        """Return a link's position, and its rotation matrix row by row."""
        index = self.links.index(link)
        state = pybullet.getLinkState(self._body, index, computeForwardKinematics=1, **self._in)
        return list(state[4]), list(pybullet.getMatrixFromQuaternion(state[5]))

    def cast(self, origin: Array, directions: Array) -> tuple[NDArray[np.int32], Array]:
        """Return the index in `links` that each unit ray hits (-1 for none) and its distance."""
        ends = (origin + RANGE * directions).tolist()
        hits = []
        for start in range(0, len(ends), _RAYS_AT_ONCE):
            batch = ends[start : start + _RAYS_AT_ONCE]
            hits += pybullet.rayTestBatch([origin.tolist()] * len(batch), batch, **self._in)
        links = np.array([self._loose.get(hit[0], hit[1]) for hit in hits], np.int32)
        return links, RANGE * np.array([hit[2] for hit in hits])

    def block(self) -> BlockState:
        """Return the state of a Tabletop's block."""
        assert self._tabletop
        position, quaternion = pybullet.getBasePositionAndOrientation(self._block, **self._in)
        linear, angular = pybullet.getBaseVelocity(self._block, **self._in)
        rotation = pybullet.getMatrixFromQuaternion(quaternion)
        return BlockState.of(position, rotation, linear, angular, self._tabletop.side)

    def touching_block(self) -> set[str]:
        """Return the links that press on a Tabletop's block."""
        points = pybullet.getContactPoints(self._block, **self._in)
        return {self.links[self._loose.get(p[2], p[4])] for p in points if p[9] > 0}

    def close(self) -> None:
        """Free the engine's memory."""
        pybullet.disconnect(**self._in)

    def _add_tabletop(self, tabletop: Tabletop) -> None:
        for link, name in enumerate(self.links):
            group, touches = (_ARM, _BLOCK | _TABLE) if tabletop.is_solid(name) else (_SCENERY, 0)
            self._set_collisions(self._body, link, group, touches)
        plane = pybullet.createCollisionShape(pybullet.GEOM_PLANE, **self._in)
        table = pybullet.createMultiBody(0, plane, basePosition=(0, 0, tabletop.height), **self._in)
        cube = pybullet.createCollisionShape(
            pybullet.GEOM_BOX, halfExtents=[tabletop.side / 2] * 3, **self._in
        )
        self._block = pybullet.createMultiBody(
            BLOCK_KG,
            cube,
            basePosition=tabletop.block_centre,
            baseOrientation=pybullet.getQuaternionFromEuler((0, 0, tabletop.block_at[2])),
            **self._in,
        )
        self._set_collisions(table, -1, _TABLE, _ARM | _BLOCK)
        self._set_collisions(self._block, -1, _BLOCK, _ARM | _TABLE)
        self._loose = {table: len(self.links), self._block: len(self.links) + 1}
        self.links += TABLE, BLOCK

    def _set_collisions(self, body: int, link: int, group: int, touches: int) -> None:
        # PyBullet multiplies the friction of the two sides.
        pybullet.changeDynamics(body, link, lateralFriction=math.sqrt(FRICTION), **self._in)
        pybullet.setCollisionFilterGroupMask(body, link, group, touches | _RAY, **self._in)

    def _forces_in_contact(self, targets: Sequence[float]) -> list[float]:
        """Hold each rigid servo to its spring's force: a blocked motor uses all that it has."""
        forces, positions = list(self._forces), self._state[0]
        for joint, servo in enumerate(self._servos):
            if not servo.armature:
                spring = servo.stiffness * abs(targets[joint] - positions[joint])
                forces[joint] = min(forces[joint], spring + _FORCE_MARGIN * servo.max_torque)
        return forces


def _next_speed(
    servo: Servo, error: float, speed: float, inertia: float, load: float, tick_s: float
) -> float:
    """Solve a servo's equation of motion for the end of a tick, with the last tick's load.

    One with no armature, such as a finger's, is taken to be rigid: so it holds what it grips.
    One that is off only brakes, by its friction: a stop's rebound must not pass for a load.
    """
    if not (servo.armature and servo.stiffness):
        return error * min(servo.stiffness / (servo.damping or 1), 1 / tick_s)
    mass = (servo.armature + inertia) / tick_s
    spring, coasting = servo.stiffness * error, mass * speed - load
    reached = _less_friction(coasting + spring, servo.friction) / (mass + servo.damping)
    torque = spring - servo.damping * reached
    if abs(torque) > servo.max_torque:
        limited = math.copysign(servo.max_torque, torque)
        return _less_friction(coasting + limited, servo.friction) / mass
    return reached


def _less_friction(torque: float, friction: float) -> float:
    return math.copysign(max(abs(torque) - friction, 0.0), torque)
