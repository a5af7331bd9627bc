"""Places a detection on the map, from the depths in its box."""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from spine_lab.engine.errors import InputError
from spine_lab.hardware.perception.detector import Box
from spine_lab.hardware.perception.frame import Array, Frame

NEAREST, FARTHEST = 0.1, 100.0
"""Metres. Any other depth is a hole."""

STEP, BAND = 0.02, 7
"""Depths are counted in bins that are 2% apart, and this many bins make one surface."""

_EDGES = np.arange(math.log(NEAREST), math.log(FARTHEST) + STEP, STEP)

MARGIN, SAMPLES = 0.2, 64
"""A box's surroundings are this share of its size wide. It is sampled this often along a side."""

MIN_CONTRAST, MIN_FLAT = 0.08, 0.5
"""The least share of a box by which a surface must stand out or, if none does, must fill it."""


class Placed(NamedTuple):
    """The middle of an object's visible surface on the map, its width and its range, in metres."""

    position: Array
    width: float
    range: float


class DepthView:
    """A frame's geometry.

    Raises:
        InputError: Nothing can be placed from this frame. The message says why.
    """

    def __init__(self, frame: Frame) -> None:
        if frame.depth is None or frame.intrinsics is None or frame.pose is None:
            lacks = {"depth image": frame.depth, "intrinsics": frame.intrinsics, "pose": frame.pose}
            missing = " and no ".join(name for name, value in lacks.items() if value is None)
            raise InputError(frame.problem or f"there is no {missing}")
        self._pose, depth = np.asarray(frame.pose, float), np.asarray(frame.depth)
        if self._pose.shape != (4, 4) or not np.isfinite(self._pose).all():
            raise InputError("the pose is not a 4 x 4 matrix of numbers")
        if self._pose[2, 2] > 0.9:
            raise InputError(
                "the camera's pose has it look straight up. It must be that of the optical frame, "
                "with z ahead, on a map with z up; for one with x ahead, use the body axes option"
            )
        if depth.ndim != 2 or depth.dtype.itemsize == 1:
            raise InputError("the depth image must have one channel, of 16 bits or of floats")
        metres = depth.astype(np.float32) * (1 if depth.dtype.kind == "f" else 0.001)
        self._depth = np.where((metres > NEAREST) & (metres < FARTHEST), metres, np.nan)
        measured = np.count_nonzero(np.isfinite(metres) & (metres > 0))
        if np.count_nonzero(self._depth > 0) <= measured / 2:
            raise InputError(
                f"the depth image is empty, or mostly not from {NEAREST:g} to {FARTHEST:g} m; "
                "floats must be metres, and integers millimetres"
            )
        self._camera = frame.intrinsics.resized(depth.shape, "depth")
        colour = frame.intrinsics.resized(frame.colour.shape, "colour")
        self._scale = np.array([depth.shape[1] / colour.width, depth.shape[0] / colour.height] * 2)

    def locate(self, box: Box) -> Placed | None:
        """Place the object in a box of the colour image, unless it has no depth.

        A box also holds background, and things in front. Those go on outside it, and the object
        does not: so it is the surface that is most frequent inside, compared with just outside.
        """
        left, top, right, bottom = np.multiply(box, self._scale)
        side = (np.arange(SAMPLES) + 0.5) / SAMPLES * (1 + 2 * MARGIN) - MARGIN
        across, down = np.meshgrid(side, side)
        u, v = left + across * (right - left), top + down * (bottom - top)
        is_shown = (u >= 0) & (u < self._camera.width) & (v >= 0) & (v < self._camera.height)
        across, down, u, v = (values[is_shown] for values in (across, down, u, v))
        depth = self._depth[v.astype(int), u.astype(int)].astype(float)
        off_centre = 2 * np.maximum(abs(across - 0.5), abs(down - 0.5))
        is_inside = off_centre < 1
        surface = _surface(depth[is_inside], 1.5 - off_centre[is_inside], depth[~is_inside])
        if surface is None:
            return None
        width = float(surface * (right - left) / self._camera.fx)
        is_object = is_inside & (abs(depth - surface) <= max(width / 2, surface * STEP * BAND / 2))
        x = (u - 0.5 - self._camera.cx) / self._camera.fx * depth
        y = (v - 0.5 - self._camera.cy) / self._camera.fy * depth
        point = np.median(np.column_stack([x, y, depth])[is_object], axis=0)
        position = self._pose[:3, :3] @ point + self._pose[:3, 3]
        return Placed(position, width, float(np.linalg.norm(point)))

    def shows(self, position: Array, width: float, max_range: float) -> bool:
        """Return whether an object on the map should be seen: in range, in view and not hidden."""
        x, y, z = point = self._pose[:3, :3].T @ (position - self._pose[:3, 3])
        if z < NEAREST or np.linalg.norm(point) > max_range:
            return False
        camera, half = self._camera, width / 2 / z * self._camera.fx
        u, v = camera.fx * x / z + camera.cx + 0.5, camera.fy * y / z + camera.cy + 0.5
        if not (half <= u < camera.width - half and 0 <= v < camera.height):
            return False
        return bool(self._depth[int(v), int(u)] > 0.9 * z - width)


def _surface(inside: Array, weights: Array, outside: Array) -> float | None:
    """Return the depth of the object in a box, from those inside it and around it."""
    if not np.isfinite(inside).any():
        return None
    within, around = _shares(inside, weights), _shares(outside, np.ones(len(outside)))
    density = max(within.sum(), around.sum()) / BAND  # Under 1 if all depth is sparse.
    contrast = (within - around) / density
    if contrast.max() >= MIN_CONTRAST:
        best = contrast.argmax()
    elif within.max() / density >= MIN_FLAT:  # As a sign on a wall.
        best = within.argmax()
    else:
        return None
    is_near = abs(np.log(inside) - _EDGES[best] - STEP / 2) <= STEP * (BAND + 0.1) / 2
    return float(np.quantile(inside[is_near], 0.5, method="lower"))


def _shares(depths: Array, weights: Array) -> Array:
    """Return the share of the samples, holes included, that lies in the band around each bin."""
    is_measured = np.isfinite(depths)
    counts, _ = np.histogram(np.log(depths[is_measured]), _EDGES, weights=weights[is_measured])
    shares: Array = uniform_filter1d(counts / (weights.sum() or 1), BAND, mode="constant") * BAND
    return shares
