"""The Engine on PyBullet."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pybullet
from numpy.typing import NDArray

from spine_lab.sim.physics.engine import RANGE, Array
from spine_lab.sim.physics.urdf import FRICTION, LAG_S, Description


class PybulletEngine:
    """Each servo is a force-limited motor constraint that closes its error in LAG_S."""

    def __init__(self, rig: Description, tick_s: float) -> None:
        client = pybullet.connect(pybullet.DIRECT)
        self._in = {"physicsClientId": client}
        pybullet.setGravity(0, 0, -9.81, **self._in)
        pybullet.setPhysicsEngineParameter(fixedTimeStep=tick_s, numSolverIterations=20, **self._in)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "rig.urdf")
            path.write_text(rig.urdf(), encoding="utf-8")
            flags = pybullet.URDF_USE_INERTIA_FROM_FILE | pybullet.URDF_USE_IMPLICIT_CYLINDER
            self._body = pybullet.loadURDF(str(path), useFixedBase=True, flags=flags, **self._in)
        count = pybullet.getNumJoints(self._body, **self._in)
        infos = (pybullet.getJointInfo(self._body, index, **self._in) for index in range(count))
        self.links = [info[12].decode() for info in infos]
        pybullet.changeDynamics(self._body, -1, linearDamping=0, angularDamping=0, **self._in)
        self._servos = rig.servos
        self._joints = [self.links.index(servo.joint) for servo in rig.servos]
        self._gain = tick_s / LAG_S
        self._gains = [self._gain] * len(rig.servos)
        self._forces = [servo.max_force for servo in rig.servos]

    def step(self, targets: Sequence[float]) -> None:
        """Advance one tick with the servos aimed at `targets`."""
        pybullet.setJointMotorControlArray(
            self._body,
            self._joints,
            pybullet.POSITION_CONTROL,
            targetPositions=targets,
            positionGains=self._gains,
            forces=self._forces,
            **self._in,
        )
        pybullet.stepSimulation(**self._in)

    def joints(self) -> tuple[list[float], list[float], list[float]]:
        """Return each joint's position, velocity and motor effort."""
        states = pybullet.getJointStates(self._body, self._joints, **self._in) or ()
        return [s[0] for s in states], [s[1] for s in states], [s[3] for s in states]

    def place(self, positions: Sequence[float], velocities: Sequence[float]) -> None:
        """Set the state."""
        for joint, position, velocity in zip(self._joints, positions, velocities, strict=True):
            pybullet.resetJointState(self._body, joint, position, velocity, **self._in)

    def set_gain(self, joints: Sequence[int], gain: float, torque: float = 1.0) -> None:
        """Multiply some servos' stiffness and torque. At a gain of 0, only friction holds."""
        for index in joints:
            self._gains[index] = min(self._gain * gain, 1)
            self._forces[index] = self._servos[index].max_force * (torque if gain else FRICTION)

    def pose(self, link: str) -> tuple[list[float], list[float]]:
        """Return a link's position, and its rotation matrix row by row."""
        index = self.links.index(link)
        state = pybullet.getLinkState(self._body, index, computeForwardKinematics=1, **self._in)
        return list(state[4]), list(pybullet.getMatrixFromQuaternion(state[5]))

    def cast(self, origin: Array, directions: Array) -> tuple[NDArray[np.int32], Array]:
        """Return the index in `links` that each unit ray hits (-1 for none) and its distance."""
        ends = (origin + RANGE * directions).tolist()
        hits = pybullet.rayTestBatch([origin.tolist()] * len(ends), ends, **self._in)
        return np.array([hit[1] for hit in hits], np.int32), RANGE * np.array([h[2] for h in hits])

    def close(self) -> None:
        """Free the engine's memory."""
        pybullet.disconnect(**self._in)
