"""Looks up frames through tf. A transform is a 4 x 4 matrix, in metres."""

import bisect
import math
import threading
import time
from collections import deque
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spine_lab.adapters.grid import Pose
from spine_lab.engine.errors import DeviceError
from spine_lab.hardware.ros2.node import Message, Node

TF = "tf2_msgs/msg/TFMessage"

HISTORY_S, SLACK_S, STALE_S = 30.0, 0.5, 5.0
"""How long a moving frame's past is kept, how far beyond it a time may lie, and its age limit."""

MAX_GAP_S = 2.0
"""The longest time between two stamps that is interpolated."""

MAX_SAMPLES = 30_000
"""Bounds a frame's past if its stamps do not advance."""

Matrix = NDArray[np.float64]


class NoTransform(DeviceError):
    """tf does not join two frames. The message says where the chain breaks."""


class ContestedFrame(NoTransform):
    """A frame has two parents, as when robots with the same frame names share one /tf."""


class _Link(NamedTuple):
    parent: str
    is_static: bool
    is_own: bool
    received_at: float
    samples: deque[tuple[float, list[float]]]
    """Each is a stamp, with a translation and a quaternion."""


def seconds_of(stamp: Message) -> float:
    """Read a builtin_interfaces/Time."""
    return float(stamp["sec"] + stamp["nanosec"] / 1e9)


def pose_matrix(position: ArrayLike, quaternion: ArrayLike) -> Matrix:
    """Return the 4 x 4 pose of a position, and a quaternion as x, y, z, w."""
    from scipy.spatial.transform import Rotation

    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_quat(quaternion).as_matrix(), position
    return pose


class Transforms:
    """A tree of frames, filled from a node's tf topics or, with no node, through `add`.

    It reads /tf and /tf_static, and the same in the node's namespace, where Nav2 and Clearpath put
    them. For a frame that is on both, the namespace's wins: the other may be another robot's.
    """

    def __init__(self, node: Node | None = None, namespace: str = "") -> None:
        """`namespace` is the robot's, if that is not the node's."""
        self._links: dict[str, _Link] = {}
        self._rival_parents: dict[str, str] = {}
        self._lock, self._is_live = threading.Lock(), node is not None
        if node and node.has_tf:
            own = f"{namespace}/" if namespace else ""
            for prefix in ("/", own) if node.resolve(f"{own}tf") != node.resolve("/tf") else (own,):
                on_moving = partial(self._on_message, False, prefix == own)
                on_static = partial(self._on_message, True, prefix == own)
                node.watch(f"{prefix}tf", TF, on_moving)
                node.watch(f"{prefix}tf_static", TF, on_static, "latched")

    def add(self, transform: Message, is_static: bool, is_own: bool = True) -> None:
        """Add a geometry_msgs/TransformStamped. One that holds no valid pose is dropped."""
        header, pose = transform["header"], transform["transform"]
        parent, child = header["frame_id"].lstrip("/"), transform["child_frame_id"].lstrip("/")
        values = [*map(pose["translation"].get, "xyz"), *map(pose["rotation"].get, "xyzw")]
        if parent == child or not all(map(math.isfinite, values)) or math.hypot(*values[3:]) < 0.5:
            return
        stamp = seconds_of(header["stamp"])
        with self._lock:
            old = self._links.get(child)
            if old and old.is_own and not is_own:
                return
            if old and old.is_own != is_own:
                self._rival_parents.pop(child, None)
            elif old and old.parent != parent:
                self._rival_parents[child] = old.parent
            link = _Link(parent, is_static, is_own, time.monotonic(), deque())
            if old and old[:3] == link[:3] and not is_static:
                late_s = old.samples[-1][0] - stamp
                if 0 < late_s <= SLACK_S:
                    return
                if late_s <= 0:  # Otherwise the clock has been set back, as by a replayed bag.
                    link = link._replace(samples=old.samples)
            link.samples.append((stamp, values))
            while link.samples[0][0] < stamp - HISTORY_S or len(link.samples) > MAX_SAMPLES:
                link.samples.popleft()
            self._links[child] = link

    def lookup(
        self, target: str, source: str, at_s: float | None = None, slack_s: float = SLACK_S
    ) -> Matrix:
        """Return the matrix that takes points from `source` into `target`.

        Args:
            target: A frame's name.
            source: Another.
            at_s: A stamp, such as an image's. By default each link's latest is taken.
            slack_s: How far beyond a moving link's stamps `at_s` may lie.

        Raises:
            NoTransform: They are not joined, or not at that time.
        """
        with self._lock:
            up, down = self._ancestry(source.lstrip("/")), self._ancestry(target.lstrip("/"))
            if (common := next((frame for frame in up if frame in down), None)) is None:
                raise NoTransform(
                    f"tf does not join {source} to {target}: it has {' > '.join(reversed(up))}, "
                    f"and {' > '.join(reversed(down))}"
                )
            from_source, from_target = np.eye(4), np.eye(4)
            for frame in up[: up.index(common)]:
                from_source = self._to_parent(frame, at_s, slack_s) @ from_source
            for frame in down[: down.index(common)]:
                from_target = self._to_parent(frame, at_s, slack_s) @ from_target
        return np.asarray(np.linalg.solve(from_target, from_source), np.float64)

    def planar(self, target: str, source: str) -> Pose:
        """Return where `source` now lies in `target`, seen from above. It raises as `lookup`."""
        matrix = self.lookup(target, source).tolist()
        return Pose(matrix[0][3], matrix[1][3], math.atan2(matrix[1][0], matrix[0][0]))

    def _on_message(self, is_static: bool, is_own: bool, message: Message, _: float) -> None:
        for transform in message["transforms"]:
            self.add(transform, is_static, is_own)

    def _ancestry(self, frame: str) -> list[str]:
        chain = [frame]
        while (link := self._links.get(chain[-1])) and link.parent not in chain:
            chain.append(link.parent)
        return chain

    def _to_parent(self, frame: str, at_s: float | None, slack_s: float) -> Matrix:
        link = self._links[frame]
        samples, name = link.samples, f"the transform from {link.parent} to {frame}"
        if rival := self._rival_parents.get(frame):
            raise ContestedFrame(f"{frame} has two parents in tf: {link.parent} and {rival}")
        values = np.array(samples[-1][1], np.float64)
        if link.is_static:
            pass
        elif at_s is None:
            if self._is_live and time.monotonic() > link.received_at + STALE_S:
                raise NoTransform(f"{name} has stopped")
        elif not samples[0][0] - slack_s <= at_s <= samples[-1][0] + slack_s:
            known = f"{samples[0][0]:.1f} to {samples[-1][0]:.1f} s"
            raise NoTransform(f"{name} is known from {known}, and not at {at_s:.1f} s")
        elif at_s < samples[-1][0]:
            index = bisect.bisect(samples, at_s, key=lambda sample: sample[0])
            (earlier, before), (later, after) = samples[max(index - 1, 0)], samples[index]
            if later - earlier > MAX_GAP_S and min(at_s - earlier, later - at_s) > slack_s:
                raise NoTransform(f"{name} has a gap from {earlier:.1f} to {later:.1f} s")
            a, b = np.array(before, np.float64), np.array(after, np.float64)
            b[3:] *= math.copysign(1, a[3:] @ b[3:])  # q and -q are one rotation.
            values = a + (b - a) * (at_s - earlier) / (later - earlier or 1)
        return pose_matrix(values[:3], values[3:])
