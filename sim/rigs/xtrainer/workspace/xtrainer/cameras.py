"""The cameras that the settings name."""

import sys
from configparser import SectionProxy

from spine_lab.adapters import Host
from spine_lab.drivers.realsense import Camera, save_preview
from xtrainer.settings import WORKSPACE

FPS = 90
PREVIEW_EVERY_S = 1.0


class Cameras:
    """Keeps every camera streaming, and its preview fresh."""

    def __init__(self, host: Host, settings: SectionProxy) -> None:
        self._host = host
        self._cameras = {role: Camera(host, serial, FPS) for role, serial in settings.items()}
        self._preview_due = host.now()

    def read(self) -> None:
        """Take the newest frame from each."""
        show = self._host.now() >= self._preview_due
        if show:
            self._preview_due = self._host.now() + PREVIEW_EVERY_S
        for role, camera in self._cameras.items():
            try:
                frame = camera.wait_for_frame()
            except OSError as error:
                sys.exit(f"{error}\nError: please check the {role} camera!")
            if show:
                save_preview(frame, WORKSPACE / "run" / "preview" / f"{role}.ppm")
