"""Lays out the links of one arm, and finds its flange and fingertips."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from spine_lab.sim.importing.links import LEAST_KG, RigidLink, pointing
from spine_lab.sim.importing.robot import Array, Body, Robot
from spine_lab.sim.importing.visuals import meshes_of
from spine_lab.sim.physics.meshes import Mesh
from spine_lab.sim.physics.transforms import Transform, Vector, motion, shift, to_pose
from spine_lab.sim.physics.tree import Drive

ROD_SHARE = 0.04
"""The radius of a link that has no shape, as a share of the arm's length."""
LEAST_LEVER = 0.03
"""A hinged finger is driven as if it were at least this long, in metres."""


class Skeleton:
    """The base, and a link for each joint that has a Drive. Each goes by the body that heads it."""

    def __init__(
        self,
        robot: Robot,
        drives: Mapping[str, Drive],
        ranges: Sequence[tuple[float, float]],
        others: Collection[str],
    ) -> None:
        """`ranges` are of the channels, with the gripper last. `others` are left out."""
        self._robot, self._ranges = robot, ranges
        self._drives = {robot.moved_by[name]: drive for name, drive in drives.items()}
        self._frames = robot.frames(dict.fromkeys(drives, 0.0))
        root = list(next(iter(self._drives)).lineage())[-1]
        x, y, z = self._frames[root][:3, 3].tolist()
        self.at: Vector = x, y, z
        """Where the file has its base."""
        self._heads: dict[Body | None, Transform] = {None: shift(self.at)}
        """Where each link is with the joints at 0. The base's head is None."""
        self._parents: dict[Body, Body | None] = {}
        members: dict[Body | None, list[tuple[Body, Transform]]] = {None: []}
        head_of: dict[Body | None, Body | None] = {None: None}
        for body in robot.bodies:
            is_foreign = body.joint and body.joint.name in others and body not in self._drives
            if is_foreign or body.parent not in head_of or not (body.parent or body is root):
                continue
            head_of[body] = head = body if body in self._drives else head_of[body.parent]
            if head is body:
                self._heads[body], self._parents[body] = self._frames[body], head_of[body.parent]
            at = np.linalg.inv(self._heads[head]) @ self._frames[body]
            members.setdefault(head, []).append((body, at))
        self._links = {head: RigidLink(bodies) for head, bodies in members.items()}
        self._fingers = [h for h in self._parents if self._drives[h].channel == len(ranges) - 1]
        length = sum(math.hypot(*self._origin(head)[:3, 3]) for head in self._parents)
        self._radius = max(ROD_SHARE * length, 0.005)
        for head, link in self._links.items():
            if not link.solids:
                ends = [self._origin(c)[:3, 3] for c in self._parents if self._parents[c] is head]
                own = [(at @ (*(2 * body.centre), 1))[:3] for body, at in members[head]]
                link.add_rods(ends or own, self._radius / (3 if head in self._fingers else 1))

    @property
    def massless(self) -> list[str]:
        """The names of the moving links to which the file gives no mass."""
        return [head.name for head in self._parents if not self._links[head].has_mass]

    def meshes(self) -> dict[str, list[Mesh]]:
        """Return what the model shows of each link."""
        return {name: meshes_of(self._links[head].members) for head, name in self._names().items()}

    def _names(self) -> dict[Body | None, str]:
        names: dict[Body | None, str] = {None: "base"}
        for head in self._parents:
            drive = self._drives[head]
            if head in self._fingers:
                names[head] = f"finger{self._fingers.index(head) + 1}"
            else:
                names[head] = (
                    f"coupled{len(names)}" if drive.is_coupled else f"j{drive.channel + 1}"
                )
        return names

    def fields(self) -> dict[str, Any]:
        """Return the links, the gripper and the radius, as a TreeModel has them."""
        names = self._names()
        last = next(head for head in self._parents if names[head] == f"j{len(self._ranges) - 1}")
        links = {"base": self._links[None].fields()}
        flange, tool = self._tool(last)
        for head in self._parents:
            links[names[head]] = {
                "parent": names[self._parents[head]],
                "pose": to_pose(self._origin(head)),
                "motion": self._motion(head),
                **self._links[head].fields(),
                **({"tip_travel": self._tip_travel(head)} if head in self._fingers else {}),
            }
            if head is last:
                links["flange"] = {
                    "parent": names[last],
                    "pose": to_pose(flange),
                    "kg": LEAST_KG / 1000,
                    "centre": (0,) * 6,
                    "inertia": (1e-9,) * 3,
                    "colour": (0, 0, 0),
                }
        return {"radius": self._radius, "gripper": tool, "links": links}

    def _origin(self, head: Body) -> Transform:
        return np.asarray(np.linalg.inv(self._heads[self._parents[head]]) @ self._heads[head])

    def _motion(self, head: Body) -> dict[str, Any]:
        assert head.joint
        drive = self._drives[head]
        limits = sorted(map(drive.position, self._ranges[drive.channel]))
        shape = {"slides": head.joint.slides, "axis": head.joint.axis.tolist(), "limits": limits}
        return shape | drive._asdict()

    def _tip_travel(self, finger: Body) -> float:
        assert finger.joint
        levers = np.linalg.norm(np.cross(self._links[finger].corners, finger.joint.axis), axis=1)
        lever = 1.0 if finger.joint.slides else max(float(levers.max()), LEAST_LEVER)
        return abs(self._drives[finger].scale) * lever

    def _finger_corners(self, last: Body, opening: float) -> list[Array]:
        """Return the corners of each finger, in the frame of the last joint."""
        frames = {head: frame for head, frame in self._heads.items() if head not in self._fingers}
        corners = []
        for finger in self._fingers:
            assert finger.joint
            at = self._drives[finger].position(opening)
            moved = motion(finger.joint.slides, finger.joint.axis, at)
            frames[finger] = frames[self._parents[finger]] @ self._origin(finger) @ moved
            seen = np.linalg.inv(self._heads[last]) @ frames[finger]
            corners.append(self._links[finger].corners @ seen[:3, :3].T + seen[:3, 3])
        return corners

    def _tool(self, last: Body) -> tuple[Transform, dict[str, Any]]:
        """Return the flange, in the frame of the last joint, and what it carries."""
        assert last.joint
        closed, opened = self._finger_corners(last, 0.0), self._finger_corners(last, 1.0)
        points = np.vstack(closed) if closed else self._links[last].corners
        ahead = points.mean(axis=0)
        if math.hypot(*ahead) < 1e-4:  # A disc on a wrist, which points on as the arm did.
            ahead = self._origin(last)[:3, :3].T @ self._origin(last)[:3, 3]
        along = float(ahead @ last.joint.axis)
        if abs(along) >= math.hypot(*ahead) / 2:
            ahead = math.copysign(1, along) * last.joint.axis
        if not closed:
            flange = pointing(ahead)
            return flange, {"tip": (0, 0, max(float((points @ flange[:3, 2]).max()), 0.0))}
        # Of each finger, the middle of the four corners that reach farthest.
        ends = [np.argsort(corners @ ahead)[-4:] for corners in closed]
        tips = np.array([c[end].mean(axis=0) for c, end in zip(closed, ends, strict=True)])
        moves = np.array([c[end].mean(axis=0) for c, end in zip(opened, ends, strict=True)]) - tips
        flange = pointing(ahead, moves[np.linalg.norm(moves, axis=1).argmax()])
        tips, across = tips @ flange[:3, :3], moves @ flange[:3, 1]
        x, y, _ = tips.mean(axis=0).tolist()
        stroke = max(across.max(), 0) - min(across.min(), 0)
        return flange, {"tip": (x, y, float(tips[:, 2].max())), "stroke": float(stroke)}
