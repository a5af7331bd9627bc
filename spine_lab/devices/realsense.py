"""An Intel RealSense. It is known by its serial, and a new unit by the socket that it is in."""

import re
from collections.abc import Iterator

from spine_lab.adapters import CameraInfo, CameraStream, Holder, Host
from spine_lab.devices.cameras import Camera, draft_camera, stated_rate
from spine_lab.devices.context import DeviceContext, at_socket, pair_up
from spine_lab.devices.drafting import DraftProfile, Fact, Maker, Origin, is_made_by, words_of
from spine_lab.devices.findings import Finding, finding
from spine_lab.devices.knowledge import signature
from spine_lab.devices.scanning import Attached, MayOpen, Trouble, held
from spine_lab.engine.errors import HostError

_USB_IDS = ("8086:0a", "8086:0b")
_MAKER = Maker("RealSense", r"(?:py|lib|intel)?real ?sense|d4[0-5]5i?", ("camera",))
_ABOUT_CAMERAS = {"camera", "cameras", "cam", "serial", "serials", "sn", "realsense", "sense"}
_RATES = ("5", "6", "15", "25", "30", "60", "90", "100")
"""The frame rates that one model or another offers."""


class RealSense(Camera):
    """A camera, bound to a `serial` and a `usb_port`."""

    needs_usb3: bool = False

    MAKER = _MAKER
    LEROBOT_TYPE = "intelrealsense"
    LEROBOT_OPTIONS = {"serial_number_or_name": "serial"}
    PACKAGES = {"pyrealsense2": "pyrealsense2"}
    KNOWLEDGE = Camera.KNOWLEDGE._replace(
        signatures=[
            signature(
                "No device connected|Couldn't resolve requests|is NOT found|Frame didn't arrive"
            )
        ]
    )

    @classmethod
    def check(cls, context: DeviceContext, parts: list[str]) -> Iterator[Finding]:
        """Check that each camera is listed, has the link that it needs, and sends new frames."""
        listed = context.host.cameras()
        pairs = _identify(context, parts, listed)
        for part in parts:
            device, visible = context.device(part, RealSense), finding("listed", part, "connected")
            speed = finding("usb_speed", part, "bandwidth")
            frames = finding("frames", part, "stream")
            if namesake := _namesake(context, part, listed):
                yield visible.passed(f"a camera is at USB socket {namesake.usb_port}")
                yield finding("identity", part, "unique").failed(
                    f"two cameras have the serial {namesake.serial}, so no program can tell them "
                    "apart"
                )
                yield frames.blocked("its serial is another camera's too")
                continue
            if (camera := pairs.get(part)) is None:
                others = ", ".join(camera.serial for camera in listed) or "none"
                name = f"camera {context.bound(part, 'serial')}".strip()
                said = f"{name} is not on the USB bus, which has {others}"
                socket = context.bound(part, "usb_port")
                if socket and len(listed) > len(pairs):
                    said += f"; another camera takes its place only{at_socket(socket)}"
                yield visible.failed(said)
                yield frames.blocked("the camera is missing")
                continue
            context.saw(part, {"serial": camera.serial})
            if part not in context.in_another_socket:
                context.saw(part, {"usb_port": camera.usb_port})
            yield visible.passed(f"camera {camera.serial} is at USB socket {camera.usb_port}")
            if device.needs_usb3 and not camera.usb_type.startswith("3"):
                yield speed.failed(f"it has linked as USB {camera.usb_type}, and needs USB 3")
                yield frames.blocked("its link is too slow")
                continue
            yield speed.passed(f"it has linked as USB {camera.usb_type}")
            yield device.judge_frames(context, part, frames)

    def start(self, context: DeviceContext, part: str) -> CameraStream:
        return context.host.open_camera(context.bound(part, "serial"), self.fps)

    def holders(self, context: DeviceContext, part: str) -> list[Holder]:
        serial = context.bound(part, "serial")
        return context.host.holders(serial) if serial else []

    @classmethod
    def scan(cls, host: Host, may_open: MayOpen) -> Iterator[Attached | Trouble]:
        """List the cameras. The SDK is needed only if one is seen on the USB bus."""
        on_the_bus = [device.usb_id for device in host.usb_devices()]
        if on_the_bus and not any(usb_id.startswith(_USB_IDS) for usb_id in on_the_bus):
            return
        try:
            cameras = host.cameras()
        except HostError:
            if on_the_bus:
                raise
            return
        for camera in cameras:
            yield Attached(
                kind="realsense",
                port=camera.serial,
                description=f"RealSense, linked as USB {camera.usb_type}",
                usb_port=camera.usb_port,
                mode=(640, 480, 30),
            )
            if camera.usb_type.startswith("2"):
                advice = "Give it a USB 3 cable and socket, and push the plug briskly home."
                evidence = f"it has linked as USB {camera.usb_type}, so it lacks its faster modes"
                yield Trouble(part=camera.serial, evidence=evidence, advice=advice)
            yield from held(host, camera.serial)

    @classmethod
    def look_alikes(cls, host: Host) -> tuple[str, set[str]]:
        return "serial", {camera.serial for camera in host.cameras()}

    @classmethod
    def recognise(cls, draft: DraftProfile, facts: list[Fact]) -> None:
        """Add one for each 12-digit serial."""
        tried = set()
        for fact in facts:
            serial = fact.value.lstrip("_")
            if not re.fullmatch(r"\d{12}", serial) or serial in tried:
                continue
            if not _ABOUT_CAMERAS & (fact.words | words_of(" ".join(fact.hints))):
                continue
            tried.add(serial)
            if not is_made_by(draft, fact, _MAKER):
                continue
            beside = stated_rate(fact, facts)
            rate = beside or _rate_in_code(facts)
            fps = int(float(rate.value)) if rate else 30
            settings = {"driver": "realsense", "fps": fps, "needs_usb3": fps > 30}
            if name := draft_camera(draft, fact, fact.words | _alias(fact, facts), settings):
                draft.bind(name, "serial", fact, serial)
                draft.add_setting(f"{name}_serial", name, fact, serial, holds="serial")
                if beside:
                    draft.add_setting(f"{name}_fps", name, beside, holds="fps")
                if rate is None:
                    draft.doubts.append(f"{name}: no frame rate is stated, so fps is 30")


def _namesake(context: DeviceContext, part: str, listed: list[CameraInfo]) -> CameraInfo | None:
    """Return the camera in a part's socket, if it is not its own and has another's serial."""
    socket, serials = context.bound(part, "usb_port"), [camera.serial for camera in listed]
    shared = [camera for camera in listed if serials.count(camera.serial) > 1]
    if socket and context.bound(part, "serial"):
        shared = [camera for camera in shared if camera.usb_port == socket]
        owners = [
            other
            for other in context.profile.devices
            for camera in shared
            if context.bound(other, "serial") == camera.serial
        ]
        return None if owners == [part] else next(iter(shared), None)
    return next((c for c in shared[::-1] if c.serial in context.configured(part, "serial")), None)


def _identify(
    context: DeviceContext, parts: list[str], listed: list[CameraInfo]
) -> dict[str, CameraInfo]:
    """Pair parts with cameras. One that was seen before gets a stranger only in its own socket."""
    serials = {part: context.bound(part, "serial") for part in parts}
    sockets = {part: context.bound(part, "usb_port") for part in parts}
    pairs = pair_up(parts, [], {p: [c for c in listed if c.serial == serials[p]] for p in parts})
    for part, camera in pairs.items():
        for other in parts:
            if other != part and camera.usb_port == context.bound(other, "usb_port") != "":
                context.in_another_socket[part] = other, camera.usb_port
                sockets[other] = context.bound(part, "usb_port")  # They may have traded places.
    for part in (part for part in parts if part not in pairs):
        for camera in (c for c in listed if c not in pairs.values()):
            is_in_its_socket = sockets[part] and camera.usb_port == sockets[part]
            unit = f"camera {camera.serial}{at_socket(camera.usb_port)}"
            if is_in_its_socket and (not serials[part] or context.takes_the_place(part, unit)):
                pairs[part] = camera
    new = [part for part in parts if part not in pairs and not serials[part]]
    free = [camera for camera in listed if camera not in pairs.values()]
    by_setting = {p: [c for c in free if c.serial in context.guesses(p, "serial")] for p in new}
    return pairs | pair_up(new, free, by_setting)


def _alias(serial: Fact, facts: list[Fact]) -> set[str]:
    """Return what a launch file calls `camera2`, given its `serial_no_camera2`."""
    named = (
        f for f in facts if f.file == serial.file and serial.names[-1].endswith(f"_{f.names[-1]}")
    )
    return {"front" if word == "f" else word for fact in named for word in words_of(fact.value)}


def _rate_in_code(facts: list[Fact]) -> Fact | None:
    """Return the rate that the cameras' own code asks for, if it asks for only one."""
    rates = {
        fact.value: fact
        for fact in facts
        if fact.value in _RATES
        and (fact.origin == Origin.CODE or len(fact.names) == 1)
        and ("fps" in fact.words or "enable_stream" in fact.names)
        and _ABOUT_CAMERAS & (fact.words | words_of(fact.file))
    }
    return rates.popitem()[1] if len(rates) == 1 else None
