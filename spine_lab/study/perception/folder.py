"""Reads frames from a folder of images. docs/perception.md has the layout."""

import bisect
import dataclasses
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ImageOps
from pydantic import BaseModel, Field
from scipy.spatial.transform import Rotation, Slerp

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.hardware.perception.frame import MAX_SKEW_S, Array, Frame, Intrinsics
from spine_lab.hardware.perception.images import open_image
from spine_lab.hardware.ros2.transforms import pose_matrix

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")
COLOUR_FOLDERS = ("rgb", "color", "colour", "images")
POSE_FILES = ("poses.txt", "poses.csv", "groundtruth.txt")
POSE_COLUMNS = ("x", "y", "z", "qx", "qy", "qz", "qw")

MAX_POSE_GAP_S = 0.5
"""The longest time between two poses that is interpolated."""


class _Matrix3x3(BaseModel, allow_inf_nan=False):
    data: list[float] = Field(min_length=9, max_length=9)


class _Matrix3x4(BaseModel, allow_inf_nan=False):
    data: list[float] = Field(min_length=12, max_length=12)


class _CameraFile(BaseModel, allow_inf_nan=False):
    """What ROS's camera_calibration writes, and the depth images' steps in a metre."""

    image_width: int
    image_height: int
    camera_matrix: _Matrix3x3
    projection_matrix: _Matrix3x4 | None = None
    depth_scale: float | None = Field(None, gt=0)


def colour_files(path: Path) -> list[Path]:
    """Return the colour images of a folder, or a lone image, in order."""
    if not path.is_dir():
        return [path] if path.suffix.lower() in IMAGE_SUFFIXES else []
    folder = next((path / name for name in COLOUR_FOLDERS if (path / name).is_dir()), path)
    return sorted(_files_in(folder, IMAGE_SUFFIXES), key=lambda file: (_time_of(file.name), file))


def read_folder(path: Path, every_s: float) -> Iterator[Frame]:
    """Yield each frame or, if the files are named by time, one in `every_s`."""
    geometry = _Geometry(path)
    latest_s = -math.inf
    for file in colour_files(path):
        if re.fullmatch(r"\d+\.\d+|\d{18,}", file.stem):
            if _time_of(file.name) < latest_s + every_s:
                continue
            latest_s = _time_of(file.name)
        picture = ImageOps.exif_transpose(open_image(file, file))
        frame = Frame(np.asarray(picture.convert("RGB")), name=file.name)
        try:
            yield dataclasses.replace(frame, **geometry.of(file))
        except InputError as problem:
            yield dataclasses.replace(frame, problem=str(problem))


class _Geometry:
    """A folder's camera, depth images and poses."""

    def __init__(self, folder: Path) -> None:
        camera_file = folder / "camera.yaml"
        pose_file = next((folder / name for name in POSE_FILES if (folder / name).is_file()), None)
        depths = _files_in(folder / "depth", (".png", ".tif", ".tiff", ".npy"))
        parts = {
            "depth folder": depths,
            "camera.yaml": camera_file.is_file(),
            "poses.txt": pose_file,
        }
        self._missing = " and no ".join(name for name, found in parts.items() if not found)
        if self._missing or not pose_file:
            return
        camera = files.load(camera_file, _CameraFile)
        if pose_file.name == "groundtruth.txt" and not camera.depth_scale:
            raise InputError(f"{camera_file}: give depth_scale; TUM RGB-D has 5000 steps a metre")
        projection = camera.projection_matrix.data if camera.projection_matrix else ()
        self._intrinsics = Intrinsics.from_ros(
            camera.image_width, camera.image_height, camera.camera_matrix.data, projection
        )
        self._scale = camera.depth_scale or 1000
        self._by_stem = {file.stem: file for file in depths}
        self._depths = sorted((_time_of(file.name), file) for file in depths)
        self._poses = _read_poses(pose_file)

    def of(self, colour: Path) -> dict[str, Any]:
        """Return the other fields of a colour image's Frame."""
        if self._missing:
            raise InputError(f"there is no {self._missing}")
        if (time_s := _time_of(colour.name)) == math.inf:
            raise InputError("an image's name has no time or number")
        depth = self._depth(self._by_stem.get(colour.stem) or self._nearest_depth(time_s))
        return {"depth": depth, "intrinsics": self._intrinsics, "pose": self._pose(time_s)}

    def _nearest_depth(self, time_s: float) -> Path:
        index = bisect.bisect(self._depths, time_s, key=lambda each: each[0])
        near = self._depths[max(index - 1, 0) : index + 1]
        taken_s, file = min(near, key=lambda each: abs(each[0] - time_s))
        if abs(taken_s - time_s) > MAX_SKEW_S:
            raise InputError("no depth image has the colour image's time or number")
        return file

    def _depth(self, file: Path) -> NDArray[Any]:
        try:
            is_array = file.suffix.lower() == ".npy"
            depth = np.load(file) if is_array else np.asarray(open_image(file, file.name))
        except (ValueError, EOFError):
            raise InputError(f"the depth image {file.name} is damaged") from None
        is_steps = depth.dtype.kind in "iu" and depth.dtype.itemsize > 1
        return np.squeeze(depth / self._scale if is_steps else depth)

    def _pose(self, time_s: float) -> Array:
        index = int(np.searchsorted(self._poses[:, 0], time_s))
        near = self._poses[max(index - 1, 0) : index + 1]
        times = near[:, 0]
        if len(near) == 2 and times[1] - times[0] <= MAX_POSE_GAP_S:
            position = [float(np.interp(time_s, times, axis)) for axis in near[:, 1:4].T]
            turn = Slerp(times, Rotation.from_quat(near[:, 4:]))(time_s)
            return pose_matrix(position, turn.as_quat())
        nearest = near[abs(times - time_s).argmin()]
        if abs(nearest[0] - time_s) > MAX_SKEW_S:
            raise InputError("no pose has the colour image's time or number")
        return pose_matrix(nearest[1:4], nearest[4:])


def _read_poses(path: Path) -> Array:
    """Return rows of a time and POSE_COLUMNS, in order of time. A header may reorder them."""
    order, rows = list(range(7)), dict[float, list[float]]()
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        first, *words = re.findall(r"[^\s,;\"#]+", line) or [""]
        names = [re.sub(r"^[tp](?=[xyz]$)", "", word.lower().replace("_", "")) for word in words]
        if sorted(names) == sorted(POSE_COLUMNS):
            order = [names.index(name) for name in POSE_COLUMNS]
        elif first and not line.lstrip().startswith("#"):
            try:
                values = [float(word) for word in words]
            except ValueError:
                values = []
            if len(values) != 7 or not math.isfinite(sum(values) + _time_of(first)):
                expected = " ".join(POSE_COLUMNS)
                raise InputError(
                    f"{path}: line {number} is not: time {expected}, with decimal points"
                )
            values = [values[index] for index in order]
            if abs(math.hypot(*values[3:]) - 1) > 0.02:
                raise InputError(f"{path}: line {number}: the quaternion's length is not 1")
            if rows.setdefault(_time_of(first), values) != values:
                raise InputError(f"{path}: line {number} gives {first} a second pose")
    if not rows:
        raise InputError(f"{path}: it has no poses")
    return np.array([[time_s, *values] for time_s, values in sorted(rows.items())])


def _files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    found = folder.iterdir() if folder.is_dir() else ()
    return [f for f in found if f.suffix.lower() in suffixes and not f.name.startswith(".")]


def _time_of(name: str) -> float:
    """Return the last number in a name, as seconds if it is a time in nanoseconds; or infinity."""
    numbers = re.findall(r"\d+(?:\.\d+)?(?:[eE][+-]\d+)?", name)
    value = float(numbers[-1]) if numbers else math.inf
    return value / 1e9 if value > 1e17 else value
