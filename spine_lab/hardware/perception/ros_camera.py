"""Makes frames of a depth camera's ROS messages, live or from a bag."""

from collections import deque

import numpy as np

from spine_lab.engine.errors import InputError
from spine_lab.hardware.perception import images
from spine_lab.hardware.perception.frame import (
    MAX_SKEW_S,
    OPTICAL_IN_BODY,
    Array,
    Frame,
    Intrinsics,
)
from spine_lab.hardware.ros2.node import Message
from spine_lab.hardware.ros2.transforms import NoTransform, Transforms, seconds_of

CAMERA_INFO = "sensor_msgs/msg/CameraInfo"


def stamp_of(message: Message) -> float:
    """Return the time in a message's header, in seconds."""
    return seconds_of(message["header"]["stamp"])


class RosCamera:
    """Finds the depth image and the pose that a colour image had when it was taken.

    Attributes:
        depths: The recent depth messages. The caller adds to them.
        info: The colour camera's CameraInfo. The caller sets it.
    """

    def __init__(self, transforms: Transforms, map_frame: str, body_axes: bool, kept: int) -> None:
        """With `body_axes`, the images' frame has x ahead, against ROS's convention."""
        self._transforms, self._map_frame, self._body_axes = transforms, map_frame, body_axes
        self.depths: deque[Message] = deque(maxlen=kept)
        self.info: Message | None = None

    def frame(self, colour: Message) -> Frame:
        """Return a colour message as a Frame, with its depth and its pose.

        Raises:
            InputError: A part of it is missing, or cannot be read.
        """
        if not (info := self.info):
            raise InputError("there is no camera info")
        k, p = (info[key] for key in ("kp" if "k" in info else "KP"))  # Capitals in ROS 1.
        intrinsics = Intrinsics.from_ros(info["width"], info["height"], k, p)
        time_s, camera_frame = stamp_of(colour), colour["header"]["frame_id"]
        depth = min(self.depths.copy(), key=lambda d: abs(stamp_of(d) - time_s), default=None)
        if not depth:
            raise InputError("there is no depth image")
        if abs(stamp_of(depth) - time_s) > MAX_SKEW_S:
            raise InputError(f"no depth image is within {MAX_SKEW_S:g} s of the colour image")
        self._require_registered(depth["header"]["frame_id"], camera_frame)
        pose = self._pose(camera_frame, time_s)
        return Frame(images.colour_of(colour), images.depth_of(depth), intrinsics, pose)

    def _pose(self, camera_frame: str, time_s: float) -> Array:
        try:
            pose = self._transforms.lookup(self._map_frame, camera_frame, time_s, MAX_SKEW_S)
        except NoTransform as error:
            raise InputError(str(error)) from None
        return pose @ OPTICAL_IN_BODY if self._body_axes else pose

    def _require_registered(self, depth_frame: str, camera_frame: str) -> None:
        try:
            between = self._transforms.lookup(camera_frame, depth_frame or camera_frame)
            if np.allclose(between, np.eye(4), atol=0.002):
                return
        except NoTransform:
            pass
        raise InputError(
            f"the depth image is in the frame {depth_frame}, and the colour image in "
            f"{camera_frame}; use the depth that is registered, or aligned, to the colour"
        )
