"""A USB webcam, as OpenCV opens it.

Its index changes with the order of plugging, so it is known by its model and serial. Units of one
model often share a serial, and those are known by their sockets.
"""

import re
from collections.abc import Iterator

from pydantic import PositiveInt

from spine_lab.adapters import CameraStream, Holder, Host, VideoMode, VideoNode
from spine_lab.devices.cameras import Camera, draft_camera, stated_rate
from spine_lab.devices.context import DeviceContext, at_socket, pair_up
from spine_lab.devices.device import Expected
from spine_lab.devices.drafting import DraftProfile, Fact, siblings
from spine_lab.devices.findings import Finding, finding
from spine_lab.devices.knowledge import signature
from spine_lab.devices.scanning import Attached, MayOpen, Trouble, held
from spine_lab.drivers.opencv import negotiate, node_path
from spine_lab.engine.errors import DeviceError

_MODE_FIELDS = ("width", "height", "fps")


class Webcam(Camera):
    """A webcam, bound to a `node`, a `usb_port`, a `usb_id` and a `serial`.

    Where the rig's settings hold its `width`, `height`, `fps` or `fourcc`, those count.
    """

    width: PositiveInt = 640
    height: PositiveInt = 480
    fourcc: str | None = None

    LEROBOT_TYPE = "opencv"
    LEROBOT_OPTIONS = {"index_or_path": "node"} | {
        option: option for option in ("width", "height", "fps", "fourcc")
    }
    PACKAGES = {"cv2": "opencv-python"}
    KNOWLEDGE = Camera.KNOWLEDGE._replace(signatures=[signature("VIDIOC_|VIDEOIO|OpenCVCamera")])

    @classmethod
    def check(cls, context: DeviceContext, parts: list[str]) -> Iterator[Finding]:
        """Find each webcam, and check that it sends new frames."""
        nodes = context.host.video_nodes()
        pairs = _identify(context, parts, nodes)
        for part in parts:
            listed, frames = finding("listed", part, "connected"), finding("frames", part, "stream")
            if (node := pairs.get(part)) is None:
                where = at_socket(context.bound(part, "usb_port"))
                others = ", ".join(f"{n.name} at {n.path}" for n in nodes if n.captures) or "none"
                yield listed.failed(f"no webcam is known to be it{where}; attached are: {others}")
                yield frames.blocked("the camera is missing")
                continue
            identity = {"usb_port": node.usb_port, "usb_id": node.usb_id, "serial": node.serial}
            context.saw(part, {"node": node.path, **identity})
            yield listed.passed(f"{node.name} is {node.path}{at_socket(node.usb_port)}")
            yield context.device(part, Webcam).judge_frames(context, part, frames)

    def start(self, context: DeviceContext, part: str) -> CameraStream:
        return context.host.open_video(context.bound(part, "node"), self._mode(context, part))

    def holders(self, context: DeviceContext, part: str) -> list[Holder]:
        node = context.bound(part, "node")
        return context.host.holders(node) if node and part in context.seen else []

    def expected_setting(
        self, context: DeviceContext, part: str, field: str, value: str
    ) -> Expected:
        """An index stays an index, and a link that leads to the camera stays as it is."""
        if part not in context.seen:
            return Expected("", "")
        if field in _MODE_FIELDS:
            mode = self._mode(context, part)
            reason = f"the nearest mode that the camera has is {mode}, so it must be"
            if (
                field == "fps"
                and mode.fourcc != "MJPG"
                and self._mode(context, part, "MJPG").fps > mode.fps
            ):
                reason = (
                    f"it is faster than {mode} only with the fourcc MJPG, so without that it must "
                    "be"
                )
            return Expected(f"{getattr(mode, field):g}", reason)
        if field != "node":
            return super().expected_setting(context, part, field, value)
        right, named = context.bound(part, "node"), context.host.device_node(node_path(value))
        if named == right:
            return Expected(value, "")
        other = next((node for node in context.host.video_nodes() if node.path == named), None)
        if other is None:
            what = "there is no such camera"
        elif other.captures:
            what = f"that is the {other.name}{at_socket(other.usb_port)}"
        else:
            what = "that node has only metadata"
        spelled = right.removeprefix("/dev/video") if value.isdecimal() else right
        return Expected(spelled, f"{what}, and this camera is")

    @classmethod
    def scan(cls, host: Host, may_open: MayOpen) -> Iterator[Attached | Trouble]:
        """List the webcams, each by its first node that captures."""
        for node in _first_nodes(host.video_nodes()).values():
            _, width, height, fps = mode = negotiate(node, 640, 480, 30, None)
            built_in = ", built in" if node.is_built_in else ""
            yield Attached(
                kind="opencv",
                port=node.path,
                description=f"{node.name}{built_in}, with {len(node.modes)} modes such as {mode}",
                usb_port=node.usb_port,
                mode=None if node.is_built_in else (width, height, fps),
            )
            yield from held(host, node.path)

    @classmethod
    def look_alikes(cls, host: Host) -> tuple[str, set[str]]:
        return "usb_port", {node.usb_port for node in host.video_nodes() if node.captures}

    @classmethod
    def recognise(cls, draft: DraftProfile, facts: list[Fact]) -> None:
        """Add one for each video node, and for each index that is given to OpenCV."""
        tried = set()
        for fact in filter(_is_a_webcam, facts):
            if (node := node_path(fact.value)) in tried:
                continue
            tried.add(node)
            beside = siblings(fact, facts)
            mode = {
                field: beside[key]
                for field in ("width", "height")
                for key in (f"image_{field}", field)
                if key in beside and re.fullmatch(r"[1-9]\d*", beside[key].value)
            }
            if rate := stated_rate(fact, facts):
                mode["fps"] = rate
            numbers = {field: int(float(stated.value)) for field, stated in mode.items()}
            settings = {"driver": "opencv", "fps": 30} | numbers
            if name := draft_camera(draft, fact, fact.words, settings):
                draft.bind(name, "node", fact)
                for field, stated in ({"node": fact} | mode).items():
                    draft.add_setting(f"{name}_{field}", name, stated, holds=field)

    def _mode(self, context: DeviceContext, part: str, fourcc: str | None = None) -> VideoMode:
        """Return the mode that the camera gives when it is asked for the pipeline's."""

        def number(field: str) -> float:
            stated = (
                v for v in context.configured(part, field) if v.replace(".", "", 1).isdecimal()
            )
            return float(next(stated, getattr(self, field)))

        path = context.bound(part, "node")
        node = next((node for node in context.host.video_nodes() if node.path == path), None)
        if node is None:
            raise DeviceError(f"{path} has gone")
        fourcc = fourcc or next(filter(None, context.configured(part, "fourcc")), self.fourcc)
        return negotiate(node, int(number("width")), int(number("height")), number("fps"), fourcc)


def _is_a_webcam(fact: Fact) -> bool:
    if re.fullmatch(r"/dev/(?:video\d+|v4l/by-\w+/[\w.:-]+)", fact.value):
        return True
    is_given_to_opencv = any(re.match("(?i)VideoCapture|OpenCV", hint) for hint in fact.hints)
    is_named = fact.names[-1] in ("index_or_path", "video_device") or (
        is_given_to_opencv and fact.names[-1] in ("0", "camera_index")
    )
    return is_named and bool(re.fullmatch(r"\d\d?|/dev/[\w.-]+", fact.value))


def _first_nodes(nodes: list[VideoNode]) -> dict[str, VideoNode]:
    """Return each camera's first node that captures, which has the colour picture, by socket."""
    first: dict[str, VideoNode] = {}
    for node in nodes:
        if node.captures:
            first.setdefault(node.usb_port or node.path, node)
    return first


def _identify(
    context: DeviceContext, parts: list[str], nodes: list[VideoNode]
) -> dict[str, VideoNode]:
    """Pair each part with a node that captures. One that was seen before never gets a stranger."""
    first = _first_nodes(nodes)
    cameras = list(first.values())
    by_serial, by_socket, by_setting, alike = {}, {}, {}, {}
    for part in parts:
        unit = context.bound(part, "usb_id"), context.bound(part, "serial")
        alike[part] = [node for node in cameras if (node.usb_id, node.serial) == unit and any(unit)]
        twins = [
            p for p in parts if (context.bound(p, "usb_id"), context.bound(p, "serial")) == unit
        ]
        by_serial[part] = alike[part] if len(alike[part]) == len(twins) == 1 else []
        socket = context.bound(part, "usb_port")
        by_socket[part] = [node for node in cameras if socket and node.usb_port == socket]
        stated = [] if socket else context.configured(part, "node")
        paths = [context.host.device_node(node_path(value)) for value in stated]
        named = {node.usb_port or node.path for node in nodes if node.path in paths}
        by_setting[part] = [first[camera] for camera in named if camera in first]
    pairs = pair_up(parts, [], by_serial, by_socket, by_setting)
    lost = [part for part in parts if part not in pairs]
    for part in lost:
        was_seen = bool(context.bound(part, "usb_port"))
        possible = alike[part] if was_seen else [node for node in cameras if not node.is_built_in]
        free = [node for node in possible if node not in pairs.values()]
        rivals = [other for other in lost if not was_seen or alike[other] == alike[part]]
        if len(free) == len(rivals) == 1:
            pairs[part] = free[0]
    for part, node in list(pairs.items()):
        socket, found = context.bound(part, "usb_port"), f"the {node.name} at {node.path}"
        is_known = node in by_serial[part] or (node in alike[part] and node.usb_port == socket)
        if context.bound(part, "usb_id") and not (is_known or context.takes_the_place(part, found)):
            del pairs[part]
    return pairs
