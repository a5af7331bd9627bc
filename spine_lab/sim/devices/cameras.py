"""What the twins of all cameras share: a sensor, and the two ways in which a host reaches one."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from spine_lab.adapters import VideoMode, VideoNode
from spine_lab.adapters.host import Image
from spine_lab.adapters.operator import Verb
from spine_lab.sim.devices.device import DeviceTwin
from spine_lab.sim.parts import FaultKind, PartState

PIXEL_NOISE = 2
"""The most that a sound sensor adds to or takes from a value of 0 to 255."""


class CameraState(PartState):
    """The condition of a camera."""

    frozen: bool = False
    capped: bool = False
    jitter: float = 0.0
    """More noise, in levels of a pixel."""


class CameraTwin(DeviceTwin):
    """It gets its power from its cable, so a freeze ends when that is pulled."""

    State = CameraState
    NOUN = "camera"
    VERBS: ClassVar[tuple[Verb, ...]] = ("replace", "service")
    RENEWS: ClassVar[Mapping[Verb, tuple[str, ...]]] = {
        "replace": ("jitter", "capped"),
        "service": ("gap_s", "jitter", "capped"),
    }
    FAULTS = (
        FaultKind(kind="frozen", text="it has stopped streaming", sets={"frozen": True}),
        FaultKind(kind="covered_lens", text="its lens cap is on", sets={"capped": True}),
        FaultKind(
            kind="image_noise", text="its pixels are off by up to 24 levels", sets={"jitter": 24.0}
        ),
    )

    def update(self) -> None:
        if not self.surroundings.is_reachable():
            self.state.frozen = False

    def photograph(self, time: float) -> Image:
        """Return what its sensor makes of the scene, with the noise of the frame of a time."""
        scene = self.surroundings.view()
        if self.state.capped:
            scene = np.zeros_like(scene)
        most = PIXEL_NOISE + int(self.state.jitter)
        grainy = scene + self.surroundings.noise.integers(time, most, scene.size).reshape(
            scene.shape
        )
        noisy: Image = np.minimum(np.maximum(grainy, 0), 255).astype(np.uint8)
        return noisy

    @classmethod
    def look(cls, state: Any) -> str:
        return "covered" if state.capped else "undamaged"


class DepthCameraTwin(CameraTwin):
    """A camera that its SDK finds by its serial, which the seed deals out."""

    SEARCH_S = 15.0
    """How long the SDK looks for a serial that is not there."""

    def start(self, fps: int, is_usb3: bool, is_busy: bool) -> None:
        """Raise the SDK's error, if the stream cannot start."""
        raise NotImplementedError


class VideoTwin(CameraTwin):
    """A Video4Linux camera on USB 2."""

    NODE_COUNT: ClassVar[int] = 1
    """How many numbers it takes, from its `node` on."""

    def nodes(self) -> list[VideoNode]:
        """Return what the kernel lists for it."""
        raise NotImplementedError

    def bytes_per_s(self, mode: VideoMode) -> float:
        """Return the USB bandwidth that it reserves to stream in a mode."""
        raise NotImplementedError
