"""Cameras. Each is known by its serial, and a new unit by the socket that it has taken over."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np
from numpy.typing import ArrayLike

from spine_lab.adapters import Holder
from spine_lab.debug.checks import ros
from spine_lab.debug.checks.access import held_by, holders_of, unusable
from spine_lab.debug.checks.probe import Probe, match
from spine_lab.debug.checks.software import guesses
from spine_lab.debug.findings import Finding, finding
from spine_lab.drivers.realsense import Camera
from spine_lab.drivers.ros1 import Topic
from spine_lab.engine.errors import HostError
from spine_lab.profile.interfaces import RealSense


def check_cameras(probe: Probe, parts: list[str]) -> Iterator[Finding]:
    """Check that each camera is listed, has the link that it needs, and sends new frames."""
    listed = probe.host.cameras()
    by_serial = {p: [c for c in listed if c.serial == probe.bound(p, "serial")] for p in parts}
    by_socket = {
        p: [c for c in listed if c.usb_port == probe.bound(p, "usb_port") != ""] for p in parts
    }
    by_setting = {p: [c for c in listed if c.serial in guesses(probe, p, "serial")] for p in parts}
    pairs = match(parts, listed, by_serial, by_socket, by_setting)
    for part in parts:
        visible = finding("listed", part, "connected")
        speed, frames = finding("usb_speed", part, "bandwidth"), finding("frames", part, "stream")
        if (camera := pairs.get(part)) is None:
            others = ", ".join(camera.serial for camera in listed) or "none"
            name = f"camera {probe.bound(part, 'serial')}".strip()
            yield visible.failed(f"{name} is not on the USB bus, which has {others}")
            yield frames.blocked("the camera is missing")
            continue
        probe.saw(part, {"serial": camera.serial, "usb_port": camera.usb_port})
        yield visible.passed(f"camera {camera.serial} is at USB socket {camera.usb_port}")
        if probe.device(part, RealSense).needs_usb3 and not camera.usb_type.startswith("3"):
            yield speed.failed(f"it has linked as USB {camera.usb_type}, and needs USB 3")
            yield frames.blocked("its link is too slow")
            continue
        yield speed.passed(f"it has linked as USB {camera.usb_type}")
        if not (holders := holders_of(probe, part)):
            yield stream(probe, part, frames)
        elif part in probe.profile.topics:
            yield _through_ros(probe, part, holders[0], frames)
        else:
            yield unusable(part, held_by(holders[0]))


def difference(one: ArrayLike, other: ArrayLike) -> float:
    """Return by how much, of 255, three in four values of two pictures differ at most.

    Edges that a trembling arm has shifted make no difference, nor does a new exposure.
    """
    change = np.asarray(one, float) - np.asarray(other)
    return float(np.percentile(np.abs(change - np.median(change)), 75))


def stream(probe: Probe, part: str, frames: Finding) -> Finding:
    """Start a camera, and judge whether its frames advance."""
    patience = probe.profile.diagnostics.tolerances.stale_s
    fps = probe.device(part, RealSense).fps
    try:
        with closing(Camera(probe.host, probe.bound(part, "serial"), fps)) as camera:
            first, second = camera.wait_for_frame(patience), camera.wait_for_frame(patience)
            probe.pictures[part] = second.pixels()
    except HostError as error:
        return unusable(part, str(error))
    except OSError as error:
        return frames.failed(str(error))
    if second.number <= first.number:
        return frames.failed(f"its frame counter stands at {first.number}")
    return frames.passed("its frame counter advances")


def _through_ros(probe: Probe, part: str, holder: Holder, frames: Finding) -> Finding:
    name, pictures = probe.profile.topics[part], set[bytes]()
    with closing(ros.open_tap(probe, [part])) as tap:
        deadline = probe.host.now() + 2 * probe.profile.diagnostics.tolerances.stale_s
        while len(pictures - {b""}) < 2 and probe.host.now() < deadline:
            probe.host.sleep(0.1)
            pictures.add(tap.latest().topics.get(name, Topic()).picture)
        if reason := ros.silence(tap.latest(), name):
            return unusable(part, f"{held_by(holder)}, and {reason}")
    if len(pictures - {b""}) < 2:
        return frames.failed(f"the picture on {name} does not change")
    return frames.passed(f"ROS holds it, and the picture on {name} changes")
