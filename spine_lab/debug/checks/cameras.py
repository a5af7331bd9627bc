"""Cameras. Each is known by its serial, and a new unit by the socket that it has taken over."""

from collections.abc import Iterator
from contextlib import closing

from spine_lab.debug.checks.probe import Probe, match
from spine_lab.debug.findings import Finding, finding
from spine_lab.drivers.realsense import Camera
from spine_lab.profile.interfaces import RealSense


def check_cameras(probe: Probe, parts: list[str]) -> Iterator[Finding]:
    """Check that each camera is listed, has the link that it needs, and sends new frames."""
    listed = probe.host.cameras()
    by_serial = {p: [c for c in listed if c.serial == probe.bound(p, "serial")] for p in parts}
    by_socket = {p: [c for c in listed if c.usb_port == probe.bound(p, "usb_port")] for p in parts}
    pairs = match(parts, listed, by_serial, by_socket)
    for part in parts:
        visible = finding("listed", part, "connected")
        speed, frames = finding("usb_speed", part, "bandwidth"), finding("frames", part, "stream")
        if (camera := pairs.get(part)) is None:
            others = ", ".join(camera.serial for camera in listed) or "none"
            serial = probe.bound(part, "serial")
            yield visible.failed(f"camera {serial} is not on the USB bus, which has {others}")
            yield frames.blocked("the camera is missing")
            continue
        probe.saw(part, {"serial": camera.serial, "usb_port": camera.usb_port})
        yield visible.passed(f"camera {camera.serial} is at USB socket {camera.usb_port}")
        if probe.device(part, RealSense).needs_usb3 and not camera.usb_type.startswith("3"):
            yield speed.failed(f"it has linked as USB {camera.usb_type}, and needs USB 3")
            yield frames.blocked("its link is too slow")
            continue
        yield speed.passed(f"it has linked as USB {camera.usb_type}")
        yield _stream(probe, part, frames)


def _stream(probe: Probe, part: str, frames: Finding) -> Finding:
    patience = probe.profile.diagnostics.tolerances.stale_s
    fps = probe.device(part, RealSense).fps
    try:
        with closing(Camera(probe.host, probe.bound(part, "serial"), fps)) as camera:
            first, second = camera.wait_for_frame(patience), camera.wait_for_frame(patience)
            probe.pictures[part] = second.pixels()
    except OSError as error:
        return frames.failed(str(error))
    if second.number <= first.number:
        return frames.failed(f"its frame counter stands at {first.number}")
    return frames.passed("its frame counter advances")
