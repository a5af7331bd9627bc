"""One view from a depth camera: its images, its intrinsics and its pose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spine_lab.engine.errors import InputError

Array = NDArray[np.float64]

MAX_SKEW_S = 0.05
"""The most time between a colour image and the depth image that goes with it."""

OPTICAL_IN_BODY = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
"""The pose of an optical frame (x right, y down, z ahead) in a body's (x ahead, y left, z up)."""


class Intrinsics(NamedTuple):
    """A rectified pinhole camera, in pixels. The top left pixel's centre is (0, 0), as in ROS."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_ros(
        cls, width: int, height: int, k: Sequence[float], p: Sequence[float] = ()
    ) -> "Intrinsics":
        """Take the matrix P, which is that of the rectified image, or else K."""
        fx, fy, cx, cy = (p[0], p[5], p[2], p[6]) if any(p) else (k[0], k[4], k[2], k[5])
        if not (min(width, height, fx, fy) > 0 and math.isfinite(fx + fy + cx + cy)):
            raise InputError("the camera is not calibrated: its size or focal length is 0")
        return cls(int(width), int(height), float(fx), float(fy), float(cx), float(cy))

    @property
    def field_of_view(self) -> float:
        """From side to side, in radians."""
        return 2 * math.atan(self.width / 2 / self.fx)

    def resized(self, shape: Sequence[int], what: str) -> "Intrinsics":
        """Return the intrinsics of the same view, as an image with an array's `shape`."""
        height, width = shape[:2]
        across, down = width / self.width, height / self.height
        if abs(across / down - 1) > 0.02:
            raise InputError(
                f"the {what} image is {width} x {height}, but the camera's calibration is for "
                f"{self.width} x {self.height}, so they do not show the same view"
            )
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return Intrinsics(width, height, self.fx * across, self.fy * down, cx, cy)


@dataclass(frozen=True, eq=False)
class Frame:
    """One view. With no `depth`, `intrinsics` or `pose`, objects are boxed but not placed.

    Attributes:
        colour: RGB, rectified.
        depth: Along the optical axis, registered to `colour`, at any resolution. Floats are metres
            and integers are millimetres, as in ROS. 0, NaN and infinity are holes.
        pose: 4 x 4, from the camera's optical frame to the map, which has z up.
        name: Says where it came from: a file's name, or a time.
        problem: Why it has no depth or no pose, if it should have had them.
    """

    colour: NDArray[np.uint8]
    depth: NDArray[np.generic] | None = None
    intrinsics: Intrinsics | None = None
    pose: Array | None = None
    name: str = ""
    problem: str = ""

    def __post_init__(self) -> None:
        if np.shape(self.colour)[2:] != (3,) or getattr(self.colour, "dtype", None) != np.uint8:
            raise InputError("a frame's colour must be an array of height x width x 3, of uint8")
