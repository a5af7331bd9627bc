"""What all kinds of camera share."""

import re
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import PositiveInt

from spine_lab.adapters import CameraStream, Frame
from spine_lab.devices import knowledge
from spine_lab.devices.context import DeviceContext
from spine_lab.devices.device import Device
from spine_lab.devices.drafting import DraftProfile, Fact, siblings, side_of, words_of
from spine_lab.devices.findings import Finding, unusable
from spine_lab.devices.knowledge import MOUNTED, Knowledge, mode, step
from spine_lab.engine.errors import DeviceError, HostError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_PLACES = ("top", "front", "head", "high", "low", "overhead", "side", "back", "base")
_FILLER_WORDS = words_of(
    "robot config configs args argument add default camera cameras cam cams usb video capture cap "
    "device index or path id serial serials number "
    "name no realsense rs ros parameters node include group"
)
_RATE_KEYS = ("fps", "color_fps", "framerate", "frame_rate", "camera_fps", "cam_fps")


class Camera(Device):
    """A camera. A kind of camera says how to find it, and how to `start` it."""

    fps: PositiveInt

    LEROBOT_TYPE: ClassVar[str | None] = None
    """Its `type` among the cameras of a LeRobot command."""
    LEROBOT_OPTIONS: ClassVar[dict[str, str]] = {}
    """The binding that each of its options there holds. The first says which unit is meant."""

    EXCLUSIVE = True
    KNOWLEDGE = Knowledge(
        {
            "dead_unit": knowledge.DEAD_UNIT,
            "frozen": mode("stream", 0.02, "has stopped streaming"),
            "covered": mode("view", 0.01, "is covered"),
            "bad_sensor": mode("quiet", 0.002, "has a failing sensor"),
            "twin_serial": mode("unique", 0.01, "has the same serial as another camera"),
            "crossed": mode("side", 0.01, "is on the wrong arm", MOUNTED),
        },
        [
            step("replace", 240, "dead_unit frozen bad_sensor twin_serial", knowledge.REPLACE_UNIT),
            step(
                "swap",
                240,
                "crossed",
                "Swap the two wrist cameras, so that each is on the other arm.",
                MOUNTED,
            ),
            step(
                "service",
                15,
                "covered",
                "Take off or clear away whatever covers the lens of the {part}.",
            ),
        ],
    )

    def start(self, context: DeviceContext, part: str) -> CameraStream:
        """Start a camera that has been seen, in the mode that the pipeline uses."""
        raise NotImplementedError

    def open_preview(self, context: DeviceContext, stack: ExitStack) -> Callable[[], bytes]:
        """Start to read the newest picture, as an image file, of one that NEEDS_PIPELINE."""
        raise NotImplementedError

    def usb_part(self, part: str) -> str:
        return part

    def judge_frames(self, context: DeviceContext, part: str, frames: Finding) -> Finding:
        """Judge a camera that has been seen, whether or not another process has it open."""
        if holders := self.holders(context, part):
            return context.judge_held_camera(part, holders[0], frames)
        return self.judge_stream(context, part, frames)

    def judge_stream(self, context: DeviceContext, part: str, frames: Finding) -> Finding:
        """Start it, and judge whether its frames advance."""
        patience = context.profile.tolerances.stale_s
        try:
            with closing(self.start(context, part)) as stream:
                first, second = demand_frame(stream, patience), demand_frame(stream, patience)
                context.pictures[part] = second.pixels()
        except HostError as error:
            return unusable(part, str(error))
        except OSError as error:
            return frames.failed(str(error))
        if second.number <= first.number:
            return frames.failed(f"its frame counter stands at {first.number}")
        return frames.passed("its frame counter advances")


def demand_frame(stream: CameraStream, timeout: float = 5.0) -> Frame:
    """Return the next frame, or raise a DeviceError after `timeout` seconds."""
    if (frame := stream.next_frame(timeout)) is None:
        raise DeviceError(f"no frame came within {timeout:g} s")
    return frame


def pixel_difference(one: "ArrayLike", other: "ArrayLike") -> float:
    """Return the 75th percentile of the pixel differences, 0 to 255, less their median.

    Edges that a trembling arm has shifted make no difference, nor does a new exposure.
    """
    import numpy as np  # Every profile loads this module, and only a check needs numpy.

    change = np.asarray(one, float) - np.asarray(other)
    return float(np.percentile(np.abs(change - np.median(change)), 75))


def stated_rate(camera: Fact, facts: list[Fact]) -> Fact | None:
    """Return the frame rate that stands beside a camera, in the same mapping or section."""
    beside = siblings(camera, facts)
    rates = (beside[key] for key in _RATE_KEYS if key in beside)
    return next((rate for rate in rates if re.fullmatch(r"[1-9]\d*(\.0)?", rate.value)), None)


def draft_camera(
    draft: DraftProfile, fact: Fact, words: set[str], settings: dict[str, Any]
) -> str | None:
    """Add a camera, named from some words, and return its name.

    None means that another file has given a camera of that name, which overrides this one.
    """
    side, place = side_of(words), next((p for p in _PLACES if p in words), None)
    rides_on = None if place else side
    stem = f"{side}_{place or 'wrist'}" if side else place
    stem = stem or "_".join(sorted(words - _FILLER_WORDS)) or "main"
    name, there = f"{stem}_camera", draft.get("interfaces.interfaces")
    if name in there:
        if draft.file_cited(f"interfaces.interfaces.{name}") != fact.file:
            return None
        name = f"{stem}_{sum(other.startswith(f'{stem}_') for other in there) + 1}_camera"
    draft.add_parts((f"{name}_cable", "usb_cable"), (name, "camera"))
    draft.put(f"interfaces.interfaces.{name}", settings, fact.file, fact.line)
    draft.put(f"components.goals.streams.{name}", {"rides_on": rides_on} if rides_on else {})
    return name
