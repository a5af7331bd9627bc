"""The twin of a USB webcam."""

from spine_lab.adapters import VideoMode, VideoNode
from spine_lab.sim.devices.cameras import VideoTwin
from spine_lab.sim.parts import PartSpec

MJPG_SHARE = 0.25
"""Of the uncompressed bandwidth: what a camera reserves for MJPG. It is an estimate."""


class WebcamSpec(PartSpec):
    """A webcam's entry in rig.yaml. The defaults are typical of a cheap UVC module."""

    name: str = "USB 2.0 Camera"
    serial: str = "SN0001"
    """Every unit of a model may have the same."""
    is_built_in: bool = False
    modes: list[VideoMode] = [
        VideoMode("MJPG", 1280, 720, 30),
        VideoMode("MJPG", 640, 480, 30),
        VideoMode("YUYV", 1280, 720, 10),
        VideoMode("YUYV", 640, 480, 30),
        VideoMode("YUYV", 320, 240, 30),
    ]

    @property
    def bindings(self) -> dict[str, str]:
        return {"serial": self.serial}


class WebcamTwin(VideoTwin):
    """As with Linux's UVC driver, its second node has only metadata."""

    Spec = WebcamSpec
    USB_ID = "0c45:6366"
    NODE_COUNT = 2

    def nodes(self) -> list[VideoNode]:
        spec, number = self.spec, int(self.state.node.removeprefix("/dev/video"))
        unit = spec.name, self.state.usb_port, spec.usb_id or self.USB_ID, spec.serial
        return [
            VideoNode(f"/dev/video{number}", *unit, True, tuple(spec.modes), spec.is_built_in),
            VideoNode(f"/dev/video{number + 1}", *unit, False, (), spec.is_built_in),
        ]

    def bytes_per_s(self, mode: VideoMode) -> float:
        uncompressed = 2 * mode.width * mode.height * mode.fps
        return uncompressed * MJPG_SHARE if mode.fourcc == "MJPG" else uncompressed
