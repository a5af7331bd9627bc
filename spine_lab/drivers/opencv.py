"""A webcam, chosen and set up as OpenCV does it on Linux."""

from spine_lab.adapters import VideoMode, VideoNode

PREFERRED_FORMATS = ("BGR3", "RGB3", "YV12", "YU12", "411P", "YUYV", "UYVY", "NV12", "MJPG")
"""The order in which OpenCV tries pixel formats when it is given none."""


def node_path(index_or_path: str | int) -> str:
    """Return the path that an index, such as 2, or a path stands for."""
    text = str(index_or_path)
    return f"/dev/video{int(text)}" if text.isdecimal() else text


def negotiate(
    node: VideoNode, width: int, height: int, fps: float, fourcc: str | None = None
) -> VideoMode:
    """Return the mode that a camera gives when it is asked for one: the nearest that it has."""
    offered = list(dict.fromkeys(mode.fourcc for mode in node.modes))
    if not offered:
        return VideoMode(fourcc or "YUYV", width, height, fps)
    chosen = next((code for code in (fourcc, *PREFERRED_FORMATS) if code in offered), offered[0])
    return min(
        (mode for mode in node.modes if mode.fourcc == chosen),
        key=lambda mode: (abs(mode.width - width) + abs(mode.height - height), abs(mode.fps - fps)),
    )
