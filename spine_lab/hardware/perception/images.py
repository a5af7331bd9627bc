"""Decodes sensor_msgs/Image and CompressedImage. `data` is bytes, or base64 from the bridge."""

import base64
import io
import struct
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from spine_lab.engine.errors import InputError
from spine_lab.hardware.ros2.node import Message

RAW, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"

_COLOUR = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
    "mono8": (1, [0, 0, 0]),
}
"""Each encoding's number of channels, and which of them are red, green and blue."""

_DEPTH = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
_DEPTH_HEADER = struct.Struct("<iff")
"""Comes before a compressedDepth's PNG: a format, and the two constants of its inverse depth."""


def image_type(topic: str) -> str:
    """Return the type of an image topic, which image_transport puts in its name."""
    return COMPRESSED if topic.endswith(("/compressed", "/compressedDepth")) else RAW


def is_depth(message: Message) -> bool:
    """Return whether a message holds a depth image."""
    return message.get("encoding", message.get("format", "").partition(";")[0]) in _DEPTH


def colour_of(message: Message) -> NDArray[np.uint8]:
    """Return a message's image as RGB."""
    if "format" in message:
        return np.asarray(open_image(io.BytesIO(_data(message)), "the colour image").convert("RGB"))
    if (encoding := message["encoding"]) not in _COLOUR:
        raise InputError(f"the colour image is {encoding}, not one of: {', '.join(_COLOUR)}")
    channels, order = _COLOUR[encoding]
    return np.ascontiguousarray(_pixels(message, np.dtype("u1"), channels)[..., order])


def depth_of(message: Message) -> NDArray[Any]:
    """Return a message's depths: integer millimetres, or floating-point metres."""
    if not is_depth(message):
        found = message.get("encoding") or message.get("format")
        raise InputError(f"the depth image is {found}, not one of: {', '.join(_DEPTH)}")
    if "format" not in message:
        order = ">" if message["is_bigendian"] else "<"
        return _pixels(message, np.dtype(order + _DEPTH[message["encoding"]]), 1)[..., 0]
    if "rvl" in message["format"]:
        raise InputError("the depth image is compressed as RVL; set its transport's format to png")
    data = _data(message)
    start = _DEPTH_HEADER.size if "compressedDepth" in message["format"] else 0
    values = np.asarray(open_image(io.BytesIO(data[start:]), "the depth image"))
    if not (start and message["format"].startswith("32FC1")):
        return values
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    return np.asarray(scale / (np.where(values > 0, values, np.nan) - offset))


def jpeg_of(message: Message) -> bytes:
    """Return a message's colour image as a JPEG, of no more than 1,280 pixels a side."""
    picture = PIL.Image.fromarray(colour_of(message))
    picture.thumbnail((1280, 1280))
    picture.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def open_image(file: Any, name: object) -> PIL.Image.Image:
    """Decode an image file."""
    try:
        with PIL.Image.open(file) as picture:
            return picture.copy()
    except (OSError, SyntaxError, ValueError, PIL.Image.DecompressionBombError):
        raise InputError(f"{name} is damaged, too large, or not a PNG or a JPEG") from None


def _data(message: Message) -> bytes:
    data = message["data"]
    return base64.b64decode(data) if isinstance(data, str) else bytes(data)


def _pixels(message: Message, kind: np.dtype[Any], channels: int) -> NDArray[Any]:
    """Return rows, columns and channels. A row may be padded, up to `step` bytes."""
    height, width, step, data = message["height"], message["width"], message["step"], _data(message)
    if not (height and 0 < width * channels * kind.itemsize <= step <= len(data) / height):
        raise InputError("an image is not of the size that it states")
    strides = step, channels * kind.itemsize, kind.itemsize
    return np.ndarray((height, width, channels), kind, data, strides=strides)
