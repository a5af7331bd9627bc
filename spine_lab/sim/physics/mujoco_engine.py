"""The Engine on MuJoCo."""

import math
from collections.abc import Sequence
from copy import copy
from functools import lru_cache

import mujoco
import numpy as np
from numpy.typing import NDArray

from spine_lab.sim.physics.actuator import Servo
from spine_lab.sim.physics.engine import RANGE, Array
from spine_lab.sim.physics.tabletop import BLOCK, BLOCK_KG, FRICTION, TABLE, BlockState, Tabletop
from spine_lab.sim.physics.urdf import Description

_ARM, _BLOCK, _SCENERY = 1, 2, 4
"""Contact types. MuJoCo would discard a geom that had none."""
_ARMATURE_PER_STIFFNESS = 0.02**2
"""In s^2, for a finger. With no armature, it rattles against what it holds."""


class MujocoEngine:
    """Each servo is a force-limited PD actuator, integrated implicitly."""

    def __init__(self, rig: Description, tick_s: float, tabletop: Tabletop | None = None) -> None:
        compile_model = _compile if tabletop else _compile_once
        self.model = model = copy(compile_model(rig.urdf(), tuple(rig.servos), tick_s, tabletop))
        self.data = data = mujoco.MjData(model)
        self.links = [model.body(index).name for index in range(model.nbody)]
        self._armature_per_stiffness = _ARMATURE_PER_STIFFNESS if tabletop else 0.0
        model.jnt_actfrclimited[:] = False  # A URDF's effort would cap a servo that is set later.
        # By default, MuJoCo's dry friction lets a loaded joint creep.
        model.dof_solimp[:, :2], model.dof_solref[:, 0] = 0.9999, 2 * tick_s
        for index, servo in enumerate(rig.servos.values()):
            self.set_servo(index, servo)
        mujoco.mj_setConst(model, data)
        count = len(rig.servos)  # The block's coordinates come after the joints'.
        self._ctrl = data.ctrl
        self._state = data.qpos[:count], data.qvel[:count], data.actuator_force
        self._block_side = tabletop.side if tabletop else 0.0
        self._frames = {name: (data.xpos[i], data.xmat[i]) for i, name in enumerate(self.links)}

    def step(self, targets: Sequence[float]) -> None:
        """Advance one tick with the servos aimed at `targets`."""
        self._ctrl[:] = targets
        mujoco.mj_step(self.model, self.data)

    def joints(self) -> tuple[list[float], list[float], list[float]]:
        """Return each joint's position, velocity and motor effort."""
        positions, velocities, efforts = self._state
        return positions.tolist(), velocities.tolist(), efforts.tolist()

    def place(self, positions: Sequence[float], velocities: Sequence[float]) -> None:
        """Set the state."""
        self._state[0][:], self._state[1][:], self._ctrl[:] = positions, velocities, positions
        mujoco.mj_forward(self.model, self.data)

    def set_servo(self, joint: int, servo: Servo) -> None:
        """Change a joint's torque limit, stiffness, damping, friction and armature."""
        model = self.model
        model.actuator_forcerange[joint] = -servo.max_torque, servo.max_torque
        model.actuator_gainprm[joint, 0] = servo.stiffness
        model.actuator_biasprm[joint, 1:3] = -servo.stiffness, -servo.damping
        model.dof_frictionloss[joint] = servo.friction
        model.dof_armature[joint] = servo.armature or self._armature_per_stiffness * servo.stiffness

    def pose(self, link: str) -> tuple[list[float], list[float]]:
        """Return a link's position, and its rotation matrix row by row."""
        position, rotation = self._frames[link]
        return position.tolist(), rotation.tolist()

    def cast(self, origin: Array, directions: Array) -> tuple[NDArray[np.int32], Array]:
        """Return the index in `links` that each unit ray hits (-1 for none) and its distance."""
        count = len(directions)
        geoms, distances = np.empty(count, np.int32), np.empty(count)
        mujoco.mj_multiRay(
            self.model,
            self.data,
            pnt=origin,
            vec=directions.ravel(),
            geomgroup=None,
            flg_static=True,
            bodyexclude=-1,
            geomid=geoms,
            dist=distances,
            normal=None,
            nray=count,
            cutoff=RANGE,
        )
        return np.where(geoms < 0, -1, self.model.geom_bodyid[geoms]), distances

    def block(self) -> BlockState:
        """Return the state of a Tabletop's block."""
        velocity = self.data.qvel[-6:].tolist()
        return BlockState.of(*self.pose(BLOCK), velocity[:3], velocity[3:], self._block_side)

    def touching_block(self) -> set[str]:
        """Return the links that press on a Tabletop's block."""
        pairs = self.model.geom_bodyid[self.data.contact.geom].tolist()
        block = self.links.index(BLOCK)
        return {self.links[body] for pair in pairs if block in pair for body in pair} - {BLOCK}

    def close(self) -> None:
        """Do nothing: MuJoCo's memory goes with its Python objects."""


def _compile(
    urdf: str, joints: Sequence[str], tick_s: float, tabletop: Tabletop | None
) -> mujoco.MjModel:
    spec = mujoco.MjSpec.from_string(urdf)
    spec.compiler.fusestatic = False
    spec.option.timestep = tick_s
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_ISLAND)
    if tabletop:
        _add_tabletop(spec, tabletop)
    else:
        spec.option.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    for joint in joints:
        actuator = spec.add_actuator(target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.set_to_position(kp=1, kv=1)
        actuator.forcerange = (-1, 1)
    return spec.compile()


_compile_once = lru_cache(maxsize=8)(_compile)
"""A twin is opened anew for each step of a case. A tabletop differs in each episode."""


def _add_tabletop(spec: mujoco.MjSpec, tabletop: Tabletop) -> None:
    for geom in spec.geoms:
        is_solid = tabletop.is_solid(geom.parent.name)
        geom.contype, geom.conaffinity = _ARM if is_solid else _SCENERY, 0
    table = spec.worldbody.add_body(name=TABLE, pos=(0, 0, tabletop.height))
    table.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), conaffinity=_ARM | _BLOCK)
    table.geoms[0].contype = _SCENERY
    half_yaw = tabletop.block_at[2] / 2
    block = spec.worldbody.add_body(
        name=BLOCK, pos=tabletop.block_centre, quat=(math.cos(half_yaw), 0, 0, math.sin(half_yaw))
    )
    block.add_freejoint()
    block.add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX,
        size=[tabletop.side / 2] * 3,
        mass=BLOCK_KG,
        contype=_BLOCK,
        conaffinity=_ARM,
    )
    # With the default softness, fingers sink into so light a block, and it creeps out of them.
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    for geom in spec.geoms:
        geom.friction[0], geom.solref[0] = FRICTION, 2 * spec.option.timestep
        geom.solimp[:2] = 0.99, 0.999
