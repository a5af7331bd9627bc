"""Reads an MJCF. MuJoCo compiles it, so includes, defaults and units are as it has them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.sim.importing.robot import Array, Body, Coupling, Joint, Robot, Solid, Visual
from spine_lab.sim.importing.xml_file import read_xml
from spine_lab.sim.physics.transforms import Transform, motion, shift
from spine_lab.sim.physics.tree import ShapeKind

SETTLE_S = 2.0
"""How long a linkage gets to follow its actuator."""
SHOWN_GROUPS = 3
"""How many groups of geoms MuJoCo's viewer shows. Collision shapes are usually in the next."""

_GEOM, _JOINT, _EQUALITY = mujoco.mjtGeom, mujoco.mjtJoint, mujoco.mjtEq
_KINDS: dict[int, ShapeKind] = {
    _GEOM.mjGEOM_SPHERE.value: "sphere",
    _GEOM.mjGEOM_CYLINDER.value: "cylinder",
    _GEOM.mjGEOM_CAPSULE.value: "cylinder",
    _GEOM.mjGEOM_BOX.value: "box",
    _GEOM.mjGEOM_ELLIPSOID.value: "box",
    _GEOM.mjGEOM_MESH.value: "box",
}


def read_mjcf(path: Path) -> Robot:
    """Read a file. Its free and ball joints are fixed where they are."""
    try:
        spec = _parse(path)
        meshes = [path.parent / spec.meshdir / mesh.file for mesh in spec.meshes if mesh.file]
        model = spec.compile()
    except ValueError as error:
        raise InputError(f"{path}: MuJoCo cannot load it: {' '.join(str(error).split())}") from None
    joints = {index: joint for index in range(model.njnt) if (joint := _joint(model, index))}
    for actuator in range(model.nu):
        _add_actuator(model, actuator, joints)
    bodies: list[Body] = []
    by_index: dict[int, Body] = {}
    for index in range(1, model.nbody):
        name, parent = model.body(index).name, by_index.get(model.body_parentid[index])
        origin = _transform(model.body_pos[index], model.body_quat[index])
        for number, joint in joints.items():
            if model.jnt_bodyid[number] == index:
                reference = model.qpos0[model.jnt_qposadr[number]]
                origin = origin @ shift(model.jnt_pos[number])
                origin = origin @ motion(joint.slides, joint.axis, -reference)
                bodies.append(parent := Body(name, parent, origin, joint))
                origin = shift(-model.jnt_pos[number])
        by_index[index] = _body(model, index, parent, origin)
        bodies.append(by_index[index])
    couplings = [*_equalities(model, joints), *_linkages(model, joints)]
    return Robot(path, bodies, couplings, [*dict(_includes(path, path.parent)).values(), *meshes])


def _parse(path: Path) -> Any:
    """MuJoCo opens only a file that ends in `.xml`, so any other is given as text."""
    if path.suffix == ".xml":
        return mujoco.MjSpec.from_file(str(path))
    included = {name: file.read_bytes() for name, file in _includes(path, path.parent)}
    spec = mujoco.MjSpec.from_string(files.read_text(path), include=included)
    spec.modelfiledir = f"{path.absolute().parent}/"
    return spec


def box_of_mesh(path: Path, scale: Array) -> Solid | None:
    """Return the box around a mesh, if MuJoCo can read it."""
    spec = mujoco.MjSpec()
    shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
    spec.add_mesh(name="mesh", file=str(path), scale=scale, inertia=shell)
    spec.worldbody.add_geom(type=_GEOM.mjGEOM_MESH, meshname="mesh", contype=0, conaffinity=0)
    try:
        return _solid(spec.compile(), 0)
    except ValueError:
        return None


def _transform(position: Array, quaternion: Array) -> Transform:
    rotation, transform = np.empty(9), shift(position)
    mujoco.mju_quat2Mat(rotation, quaternion)
    transform[:3, :3] = rotation.reshape(3, 3)
    return transform


def _solid(model: Any, geom: int) -> Solid:
    """A mesh gets a box along its principal axes or its body's, whichever is the smaller."""
    centre, half = model.geom_aabb[geom].reshape(2, 3)
    pose = _transform(model.geom_pos[geom], model.geom_quat[geom])
    if model.geom_type[geom] == _GEOM.mjGEOM_MESH.value:
        mesh = model.geom_dataid[geom]
        vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        vertices = vertices @ pose[:3, :3].T + pose[:3, 3]
        if (size := np.ptp(vertices, axis=0)).prod() < (2 * half).prod():
            return Solid("box", size, shift(vertices.min(axis=0) + size / 2))
    return Solid(_KINDS[model.geom_type[geom]], 2 * half, pose @ shift(centre))


def _body(model: Any, index: int, parent: Body | None, origin: Transform) -> Body:
    geoms = [
        g
        for g in np.flatnonzero(model.geom_bodyid == index).tolist()
        if model.geom_type[g] in _KINDS
    ]
    colliding = [g for g in geoms if model.geom_contype[g] or model.geom_conaffinity[g]]
    axes = _transform(np.zeros(3), model.body_iquat[index])[:3, :3]
    shown = [g for g in geoms if model.geom_group[g] < SHOWN_GROUPS and _rgba(model, g)[3]]
    return Body(
        model.body(index).name,
        parent,
        origin,
        kg=float(model.body_mass[index]),
        centre=model.body_ipos[index],
        inertia=axes @ np.diag(model.body_inertia[index]) @ axes.T,
        solids=[_solid(model, geom) for geom in colliding or geoms],
        colour=_rgba(model, max(geoms, key=model.geom_rbound.__getitem__))[:3] if geoms else None,
        visuals=[_visual(model, geom) for geom in shown],
    )


def _rgba(model: Any, geom: int) -> Array:
    material = model.geom_matid[geom]
    return np.array(model.mat_rgba[material] if material >= 0 else model.geom_rgba[geom])


def _visual(model: Any, geom: int) -> Visual:
    colour = _rgba(model, geom)[:3]
    if model.geom_type[geom] != _GEOM.mjGEOM_MESH.value:
        return Visual(_solid(model, geom), np.eye(4), colour)
    mesh = model.geom_dataid[geom]
    vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
    return Visual(
        (vertices, faces), _transform(model.geom_pos[geom], model.geom_quat[geom]), colour
    )


def _joint(model: Any, index: int) -> Joint | None:
    slides = model.jnt_type[index] == _JOINT.mjJNT_SLIDE.value
    if not slides and model.jnt_type[index] != _JOINT.mjJNT_HINGE.value:
        return None
    keys = [model.key(key).name for key in range(model.nkey)]
    pose = model.key_qpos[keys.index("home") if "home" in keys else 0] if keys else model.qpos0
    name, dof = model.joint(index).name or f"joint_{index}", model.jnt_dofadr[index]
    joint = Joint(name, bool(slides), model.jnt_axis[index], is_driven=not model.nu)
    joint.home = float(pose[model.jnt_qposadr[index]])
    if model.jnt_limited[index]:
        joint.low, joint.high = model.jnt_range[index].tolist()
    joint.servo["damping"] = float(model.dof_damping[dof])
    joint.servo["friction"] = float(model.dof_frictionloss[dof])
    joint.servo["armature"] = float(model.dof_armature[dof])
    if model.jnt_actfrclimited[index]:
        joint.servo["max_torque"] = float(np.abs(model.jnt_actfrcrange[index]).min())
    return joint


def _driven_by(model: Any, actuator: int) -> list[int]:
    """List the joints that an actuator turns, itself or through a fixed tendon."""
    kind, target = model.actuator_trntype[actuator], model.actuator_trnid[actuator, 0]
    if kind == mujoco.mjtTrn.mjTRN_TENDON.value:
        wraps = range(model.tendon_adr[target], model.tendon_adr[target] + model.tendon_num[target])
        on_joints = (w for w in wraps if model.wrap_type[w] == mujoco.mjtWrap.mjWRAP_JOINT.value)
        return [int(model.wrap_objid[wrap]) for wrap in on_joints]
    return [int(target)] if kind == mujoco.mjtTrn.mjTRN_JOINT.value else []


def _add_actuator(model: Any, actuator: int, joints: dict[int, Joint]) -> None:
    driven = [joints[index] for index in _driven_by(model, actuator) if index in joints]
    for joint in driven:
        joint.is_driven = True
    if not driven or model.actuator_trntype[actuator] != mujoco.mjtTrn.mjTRN_JOINT.value:
        return
    joint, gear = driven[0], abs(float(model.actuator_gear[actuator, 0]))
    gain, controls = float(model.actuator_gainprm[actuator, 0]), model.actuator_ctrlrange[actuator]
    is_affine = model.actuator_biastype[actuator] == mujoco.mjtBias.mjBIAS_AFFINE.value
    stiffness, damping = (-model.actuator_biasprm[actuator, 1:3] * is_affine).tolist()
    torques = [joint.servo["max_torque"]] if "max_torque" in joint.servo else []
    if model.actuator_forcelimited[actuator]:
        torques.append(gear * float(np.abs(model.actuator_forcerange[actuator]).min()))
    if stiffness > 0:
        joint.servo["stiffness"] = stiffness * gear**2
        joint.servo["damping"] += damping * gear**2
        if np.isinf(joint.travel) and model.actuator_ctrllimited[actuator] and gear == 1:
            joint.low, joint.high = sorted((controls * gain / stiffness).tolist())
    elif not is_affine and model.actuator_ctrllimited[actuator]:
        torques.append(gear * abs(gain) * float(np.abs(controls).min()))
    if torques:
        joint.servo["max_torque"] = min(torques)


def _equalities(model: Any, joints: dict[int, Joint]) -> Iterator[Coupling]:
    """Yield the linear part of each equality between two joints."""
    for index in np.flatnonzero((model.eq_type == _EQUALITY.mjEQ_JOINT.value) & model.eq_active0):
        pair = [model.eq_obj1id[index], model.eq_obj2id[index]]
        if set(pair) <= joints.keys():
            start, source_start = model.qpos0[model.jnt_qposadr[pair]].tolist()
            constant, slope = model.eq_data[index, :2].tolist()
            offset = start + constant - slope * source_start
            yield Coupling(joints[pair[0]].name, joints[pair[1]].name, slope, offset)


def _linkages(model: Any, joints: dict[int, Joint]) -> Iterator[Coupling]:
    """Drive each closed loop to both ends, and couple its passive joints as they then went."""
    passive = {index for index, joint in joints.items() if not joint.is_driven}
    if not (model.eq_type == _EQUALITY.mjEQ_CONNECT.value).any() or not passive:
        return
    model.opt.gravity[:] = 0
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    for actuator in np.flatnonzero(model.actuator_ctrllimited).tolist():
        if not (driven := [index for index in _driven_by(model, actuator) if index in joints]):
            continue
        ends = []
        for control in model.actuator_ctrlrange[actuator]:
            data = mujoco.MjData(model)
            data.ctrl[actuator] = control
            mujoco.mj_step(model, data, round(SETTLE_S / model.opt.timestep))
            ends.append(data.qpos[model.jnt_qposadr])
        source, moved = driven[0], ends[1] - ends[0]
        for index in sorted(passive) if abs(moved[source]) > 1e-3 else ():
            if abs(slope := float(moved[index] / moved[source])) > 0.2:
                offset = float(ends[0][index] - slope * ends[0][source])
                yield Coupling(joints[index].name, joints[source].name, slope, offset)


def _includes(path: Path, top: Path, seen: tuple[Path, ...] = ()) -> Iterator[tuple[str, Path]]:
    """Yield each include as it is written, and its file."""
    for include in read_xml(path).iter("include"):
        found = (folder / include.get("file", "") for folder in (top, path.parent))
        if (included := next(filter(Path.is_file, found), None)) and included.resolve() not in seen:
            yield include.get("file", ""), included
            yield from _includes(included, top, (*seen, included.resolve()))
