"""Describes a rig's arms, furniture and cameras for `js/rig.js` to draw. Metres and radians."""

import base64
import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from spine_lab.assembly.rig import twin_of
from spine_lab.devices.device import GRIPPER
from spine_lab.profile import Profile
from spine_lab.profile.schema import Follows
from spine_lab.sim.physics.bodies import FIELD_OF_VIEW, HEIGHT, WIDTH
from spine_lab.sim.physics.meshes import Mesh, load_meshes
from spine_lab.sim.physics.model import ArmModel, Mount, Scene
from spine_lab.sim.physics.transforms import Transform, Vector, shift, to_pose
from spine_lab.sim.physics.tree import TreeModel
from spine_lab.sim.rig import load_rig, rig_names

Json = dict[str, Any]

SHELL, MOTOR, CAP, FINGER = "#e9ebef", "#30353f", "#3d8be0", "#454b57"


def scene_of(rig: object, profile: Profile, like: str | None = None) -> Scene | None:
    """Return the scene of a rig's twin or, for a real rig, of arms like its own.

    Those are the arms of the rig that `like` names, or else of the shipped one that the profile's
    name does. A real rig's table and cameras are left out, as nothing says where they are.
    """
    if (twin := twin_of(rig)) and like in (None, twin.state.rig):
        scene = load_rig(twin.state.rig).scene
        return scene if scene.arms else None
    if like := like or _shipped_like(profile):
        return load_rig(like).scene.model_copy(update={"props": {}, "cameras": {}})
    return None


def joint_names(profile: Profile, goal: Follows) -> list[str]:
    """List the joints of a goal's follower, from the base on."""
    channels = (name for part in goal.follower for name in profile.devices[part].channels)
    return [name for name in channels if name != GRIPPER]


def _shipped_like(profile: Profile) -> str | None:
    name = re.sub(r"\W", "", profile.identity.name.lower())
    joints = [len(joint_names(profile, goal)) for goal in profile.goals.follows.values()]
    named = (rig for rig in rig_names() if rig.partition("_")[0] in name)
    fits = (
        r for r in named if [len(arm.rest) for arm in load_rig(r).scene.arms.values()] == joints
    )
    return next(fits, None)


def rig_model(scene: Scene) -> Json:
    """Return the description of a scene that has arms."""
    arms = {side: _arm(mount) for side, mount in scene.arms.items()}
    vertical = 2 * math.degrees(math.atan(math.tan(FIELD_OF_VIEW / 2) * HEIGHT / WIDTH))
    hands = [mount.load().fingertips(mount.rest) for mount in scene.arms.values()]
    ahead_x, ahead_y, _ = np.sum(hands, axis=0)
    return {
        "arms": arms,
        "props": [
            _shape("box", prop.size, shift(prop.at), _hex(prop.colour))
            for prop in scene.props.values()
        ],
        "cameras": {
            name: point.model_dump() | {"vertical_degrees": vertical}
            for name, point in scene.cameras.items()
        },
        # The first view is from in front of the arms and to one side, with room for them to move.
        "azimuth": math.atan2(ahead_y, ahead_x) - (0.9 if len(arms) == 1 else 0.4),
        "margin": max(float(np.linalg.norm(hand)) for hand in hands) / 12,
    }


def _arm(mount: Mount) -> Json:
    model = mount.load()
    links = (
        _tree_links(model, load_meshes(mount.path))
        if isinstance(model, TreeModel)
        else _table_links(model)
    )
    return {
        "at": mount.at,
        "rest": [*mount.rest, 1.0],
        "radius": model.radius,
        "tip": model.gripper.tip if isinstance(model, TreeModel) else (0, 0, model.gripper.length),
        "links": list(links),
    }


def _tree_links(model: TreeModel, meshes: dict[str, list[Mesh]]) -> Iterator[Json]:
    for name, link in model.links.items():
        shapes = [shape.model_dump() | {"colour": _hex(link.colour)} for shape in link.shapes]
        motion = link.motion.model_dump() if link.motion else None
        yield {
            "name": name,
            "parent": link.parent,
            "pose": link.pose,
            "motion": motion,
            "shapes": [_mesh(mesh) for mesh in meshes.get(name, ())] or shapes,
        }


def _mesh(mesh: Mesh) -> Json:
    return {
        "kind": "mesh",
        "vertices": base64.b64encode(mesh.vertices.tobytes()).decode(),
        "faces": base64.b64encode(mesh.faces.tobytes()).decode(),
        "colour": _hex(np.round(255 * mesh.colour).astype(int).tolist()),
    }


def _table_links(model: ArmModel) -> Iterator[Json]:
    """Dress a Denavit-Hartenberg table, which has no shapes: a motor and a tube for each joint."""
    origins, radius, count = model.origins(), model.radius, len(model.joints)
    foot = _cylinder(3.8 * radius, 0.6 * radius, 0.3 * radius, MOTOR)
    yield _link("base", "", np.eye(4), [foot, *_tube(origins[0], 1.2 * radius)])
    for index, (parent, name) in enumerate(pairwise(["base", *model.names])):
        slim = radius * (1 - 0.25 * index / count)
        shapes = [*_motor(slim), *_tube(origins[index + 1], 0.88 * slim)]
        yield _link(name, parent, origins[index], shapes, _motion((0, 0, 1), index))
    length, stroke = model.gripper.length, model.gripper.stroke
    rail = (1.2 * radius, stroke + 0.9 * radius, 0.14 * length)
    hand = [
        _cylinder(1.5 * radius, 0.46 * length, 0.23 * length, SHELL),
        _shape("box", rail, shift((0, 0, 0.48 * length)), MOTOR),
    ]
    yield _link("flange", model.names[-1], origins[-1], hand)
    for sign in (1, -1):
        size = (0.7 * radius, 0.32 * radius, length / 2)
        finger = _shape("box", size, shift((0, sign * size[1] / 2, 0.75 * length)), FINGER)
        slide = _motion((0, sign, 0), count) | {"slides": True, "scale": stroke / 2}
        yield _link(f"finger{sign:+}", "flange", np.eye(4), [finger], slide)


def _motor(radius: float) -> list[Json]:
    return [
        _cylinder(2.3 * radius, 2.3 * radius, 0, MOTOR),
        _cylinder(1.6 * radius, 2.55 * radius, 0, CAP),
    ]


def _tube(end: Transform, radius: float) -> list[Json]:
    x, y, z = end[:3, 3].tolist()
    if (length := math.hypot(x, y, z)) < radius:
        return []
    pose = (x / 2, y / 2, z / 2, 0, math.atan2(math.hypot(x, y), z), math.atan2(y, x))
    size = (2 * radius, 2 * radius, length)
    return [{"kind": "cylinder", "size": size, "pose": pose, "colour": SHELL}]


def _cylinder(width: float, length: float, height: float, colour: str) -> Json:
    return _shape("cylinder", (width, width, length), shift((0, 0, height)), colour)


def _shape(kind: str, size: Vector, where: Transform, colour: str) -> Json:
    return {"kind": kind, "size": size, "pose": to_pose(where), "colour": colour}


def _motion(axis: Vector, channel: int) -> Json:
    return {"axis": axis, "channel": channel, "slides": False, "scale": 1, "offset": 0}


def _link(
    name: str, parent: str, origin: Transform, shapes: list[Json], motion: Json | None = None
) -> Json:
    pose = to_pose(origin)
    return {"name": name, "parent": parent, "pose": pose, "motion": motion, "shapes": shapes}


def _hex(colour: Sequence[int]) -> str:
    return f"#{bytes(colour).hex()}"
