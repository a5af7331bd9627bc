"""Reads a URDF. MuJoCo's own reader refuses too many that ROS takes, so it gets only the meshes."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.importing.mjcf_file import box_of_mesh
from spine_lab.sim.importing.robot import Array, Body, Coupling, Joint, Robot, Solid, Visual
from spine_lab.sim.physics.transforms import Transform, from_pose

_MOVING = ("revolute", "continuous", "prismatic")
_FIXED = ("fixed", "floating", "planar", "spherical")
"""A floating base stands still."""


def read_urdf(path: Path, root: Element, packages: Sequence[Path] = ()) -> Robot:
    """Read a parsed file. Meshes are looked for around it, and in some `packages`."""
    reader = _Reader(path, root, packages)
    try:
        bodies = list(reader.bodies())
        robot = Robot(path, bodies, list(reader.couplings()), list(reader.meshes.values()))
    except InputError as error:
        raise InputError(f"{path}: {reader.place}{error}") from None
    if unread := reader.unread:
        robot.notes.append(
            f"{len(unread)} of its meshes, such as {unread[0]}, are not binary STL or OBJ files of "
            "up to 200,000 faces, so rods take their place in cameras' pictures."
        )
    return robot


class _Reader:
    def __init__(self, path: Path, root: Element, packages: Sequence[Path]) -> None:
        self._root, self._folder, self._packages = root, path.absolute().parent, packages
        self._materials = {m.get("name"): m for m in root.iter("material") if len(m)}
        self._boxes: dict[tuple[Path, bytes], Solid | None] = {}
        self.meshes: dict[str, Path] = {}
        self.unread: list[str] = []
        self.place = ""
        """The link or joint that is being read."""

    def bodies(self) -> Iterator[Body]:
        links, joints = self._by_name("link"), self._by_name("joint")
        children: dict[str, list[str]] = {name: [] for name in links}
        joint_of: dict[str, Element] = {}
        for name, joint in joints.items():
            self.place = f"joint {name}: "
            parent, child = (_named(joint, tag, "link", links) for tag in ("parent", "child"))
            if child in joint_of:
                raise InputError(f"link {child} has a parent already, and a URDF must be a tree")
            joint_of[child] = joint
            children[parent].append(child)
        waiting: list[tuple[str, Body | None]] = [(n, None) for n in links if n not in joint_of]
        waiting.reverse()
        while waiting:
            name, above = waiting.pop()
            body = Body(name, above, np.eye(4))
            if above:
                self.place = f"joint {joint_of[name].get('name')}: "
                body.origin, body.joint = _origin(joint_of[name]), _joint(joint_of.pop(name))
            self.place = f"link {name}: "
            self._fill(body, links[name])
            yield body
            waiting += [(child, body) for child in reversed(children[name])]
        if joint_of:
            self.place = ""
            raise InputError(f"the links {', '.join(joint_of)} hang from a loop of joints")

    def couplings(self) -> Iterator[Coupling]:
        joints = self._by_name("joint")
        moving = {name: j for name, j in joints.items() if _kind(j) in _MOVING}
        for name, joint in moving.items():
            self.place = f"joint {name}: "
            if (mimic := joint.find("mimic")) is None:
                continue
            if (source := _named(joint, "mimic", "joint", joints)) in moving:
                multiplier, offset = _number(mimic, "multiplier", 1), _number(mimic, "offset")
                yield Coupling(name, source, multiplier, offset)

    def _by_name(self, tag: str) -> dict[str, Element]:
        found: dict[str, Element] = {}
        self.place = ""
        for element in self._root.findall(tag):
            if (name := element.get("name", "")) in found:
                raise InputError(f"{tag} {name!r} is given twice")
            found[name] = element
        return found

    def _fill(self, body: Body, link: Element) -> None:
        if (inertial := link.find("inertial")) is not None:
            frame, moments = _origin(inertial), inertial.find("inertia")
            names = ("ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz")
            inertia = np.reshape([_number(moments, name) for name in names], (3, 3))
            body.kg, body.centre = max(_number(inertial.find("mass"), "value"), 0), frame[:3, 3]
            body.inertia = frame[:3, :3] @ inertia @ frame[:3, :3].T
        for mesh in link.iter("mesh"):
            if (name := mesh.get("filename", "")) not in self.meshes:
                self.meshes[name] = self._find(name)
        for tag in ("collision", "visual"):
            body.solids = body.solids or list(filter(None, map(self._solid, link.findall(tag))))
        if not body.solids:
            self.unread += [Path(m.get("filename", "")).name for m in link.iter("mesh")][:1]
        body.colour = self._colour(link.find("visual/material"))
        for element in link.findall("visual") or link.findall("collision"):
            colour = self._colour(element.find("material"))
            if (shown := element.find("geometry/mesh")) is not None:
                scaled = _origin(element) @ np.diag([*_numbers(shown, "scale", (1, 1, 1)), 1])
                body.visuals.append(Visual(self.meshes[shown.get("filename", "")], scaled, colour))
            elif solid := self._solid(element):
                body.visuals.append(Visual(solid, np.eye(4), colour))

    def _colour(self, material: Element | None) -> Array | None:
        if material is None:
            return None
        own = material if len(material) else self._materials.get(material.get("name"), material)
        colour = own.find("color")
        return None if colour is None else _numbers(colour, "rgba", (0.5, 0.5, 0.5, 1))[:3]

    def _solid(self, element: Element) -> Solid | None:
        shape, pose = element.find("geometry/*"), _origin(element)
        if shape is None:
            return None
        if shape.tag == "mesh":
            path, scale = (
                self.meshes[shape.get("filename", "")],
                _numbers(shape, "scale", (1, 1, 1)),
            )
            if (key := (path, scale.tobytes())) not in self._boxes:
                self._boxes[key] = box_of_mesh(path, scale)
            return box.moved(pose) if (box := self._boxes[key]) else None
        width, length = 2 * _number(shape, "radius"), _number(shape, "length")
        if shape.tag == "sphere":
            return Solid("sphere", np.full(3, width), pose)
        if shape.tag in ("cylinder", "capsule"):
            return Solid("cylinder", np.array([width, width, length]), pose)
        return (
            Solid("box", _numbers(shape, "size", (0, 0, 0)), pose) if shape.tag == "box" else None
        )

    def _find(self, filename: str) -> Path:
        """Find a mesh, also in a package that was renamed or moved, or in part of one."""
        path = Path(re.sub(r"^\w+://|^\$\(find (\S+)\)", r"\1", filename.replace("\\", "/")))
        near = [self._folder, self._folder.parent, *self._packages]
        far = [*self._folder.parents, *_ros_packages()]
        tails = [Path(*path.parts[start:]) for start in range(len(path.parts))]
        places = [folder / tail for tail in tails[:2] for folder in (*near, *far)]
        places += [folder / tail for tail in tails[2:] for folder in near]
        if found := next(filter(os.path.isfile, places), None):
            return found
        raise InputError(f"its mesh {filename} is missing; it was looked for around {self._folder}")


def _ros_packages() -> Iterator[Path]:
    for variable, under in (("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share")):
        yield from (Path(top, under) for top in os.getenv(variable, "").split(os.pathsep) if top)


def _kind(joint: Element) -> str:
    return choose(joint.get("type", ""), (*_MOVING, *_FIXED), "type")


def _joint(element: Element) -> Joint | None:
    if (kind := _kind(element)) in _FIXED:
        return None
    axis, limit = _numbers(element.find("axis"), "xyz", (1, 0, 0)), element.find("limit")
    if not axis.any():
        raise InputError("its axis is 0 0 0")
    joint = Joint(element.get("name", ""), kind == "prismatic", axis / np.linalg.norm(axis))
    joint.is_driven = element.find("mimic") is None
    low, high = _number(limit, "lower"), _number(limit, "upper")
    if kind != "continuous" and low < high:  # Exporters write 0 and 0 for a joint with no stops.
        joint.low, joint.high = low, high
    joint.servo["max_torque"] = _number(limit, "effort")
    joint.servo["max_speed"] = _number(limit, "velocity")
    return joint


def _named(joint: Element, tag: str, attribute: str, known: dict[str, Element]) -> str:
    element = joint.find(tag)
    name = element.get(attribute, "") if element is not None else ""
    return name if name in known else choose(name, known, f"{tag} {attribute}")


def _origin(element: Element) -> Transform:
    origin = element.find("origin")
    return from_pose([*_numbers(origin, "xyz", (0, 0, 0)), *_numbers(origin, "rpy", (0, 0, 0))])


def _number(element: Element | None, attribute: str, default: float = 0) -> float:
    return float(_numbers(element, attribute, (default,))[0])


def _numbers(element: Element | None, attribute: str, default: Sequence[float]) -> Array:
    if element is None or not (text := element.get(attribute, "").strip()):
        return np.array(default, float)
    try:
        numbers = np.array(text.split(), float)
        if len(numbers) == len(default) and np.isfinite(numbers).all():
            return numbers
    except ValueError:
        pass
    count = "a number" if len(default) == 1 else f"{len(default)} numbers"
    raise InputError(f"{element.tag} {attribute} must be {count}, not {text[:80]!r}")
