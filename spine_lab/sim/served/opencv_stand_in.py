"""Gives a served twin's webcams to any Python program, in place of `cv2.VideoCapture`.

The server copies this file to `.twin/opencv/sitecustomize.py`, so Python runs it at start-up when
that folder is on PYTHONPATH. It runs in the program's own Python, and imports nothing of
spine_lab's. Files and URLs still go to OpenCV.
"""

from __future__ import annotations

import os
import pickle
import time
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

READ_TIMEOUT_S, POLL_S = 10.0, 0.005
"""The first is OpenCV's own, for Video4Linux."""


def install(cv2: Any, address: str) -> None:
    """Replace `cv2.VideoCapture`, for the twin whose control socket is at an address."""
    import numpy as np

    real_capture = cv2.VideoCapture
    numbers = {cv2.CAP_PROP_FRAME_WIDTH: 1, cv2.CAP_PROP_FRAME_HEIGHT: 2, cv2.CAP_PROP_FPS: 3}

    class VideoCapture:
        """The part of OpenCV's class that reads a camera."""

        def __new__(cls, source: Any, *rest: Any) -> Any:
            if isinstance(source, int) or str(source).startswith("/dev/video"):
                return super().__new__(cls)
            return real_capture(source, *rest)

        def __init__(self, source: Any, *rest: Any) -> None:
            self._path = f"/dev/video{source}" if isinstance(source, int) else str(source)
            self._server = Client(address, "AF_UNIX")
            self._is_streaming = False
            self._asked: list[Any] = [None, 640, 480, 30]
            self._mode = self._negotiate()

        def isOpened(self) -> bool:
            return self._mode is not None

        def getBackendName(self) -> str:
            return "V4L2"

        def get(self, setting: int) -> float:
            if self._mode and setting == cv2.CAP_PROP_FOURCC:
                return float(cv2.VideoWriter.fourcc(*self._mode[0]))
            return float(self._mode[numbers[setting]]) if self._mode and setting in numbers else 0.0

        def set(self, setting: int, value: float) -> bool:
            if self._mode is None or setting not in (*numbers, cv2.CAP_PROP_FOURCC):
                return False
            if setting == cv2.CAP_PROP_FOURCC:
                self._asked[0] = int(value).to_bytes(4, "little").decode("ascii", "replace")
            else:
                self._asked[numbers[setting]] = value
            # As OpenCV does, it takes a new size only once it has both the width and the height.
            if setting != cv2.CAP_PROP_FRAME_WIDTH:
                self._mode = self._negotiate()
            return True

        def read(self) -> tuple[bool, Any]:
            try:
                if self._mode and not self._is_streaming:
                    self._call("open_video", self._path, self._mode, os.getpid())
                    self._is_streaming = True
                deadline = time.monotonic() + READ_TIMEOUT_S
                while self._mode and time.monotonic() < deadline:
                    if self._call("frame_number"):
                        shape, data = self._call("pixel_bytes")
                        bgr = np.frombuffer(data, np.uint8).reshape(shape)[..., ::-1]
                        return True, cv2.resize(bgr, self._mode[1:3])
                    time.sleep(POLL_S)
            except OSError:
                pass
            return False, None

        def release(self) -> None:
            self._mode = None
            self._server.close()

        def _negotiate(self) -> Any:
            fourcc, width, height, fps = self._asked
            try:
                return self._call("video_mode", self._path, width, height, fps, fourcc)
            except OSError:
                return None

        def _call(self, method: str, *arguments: Any) -> Any:
            try:
                self._server.send_bytes(pickle.dumps((method, arguments, {}), protocol=4))
                result = self._server.recv()
            except (EOFError, ImportError) as error:  # An error of spine_lab's cannot be unpickled.
                raise OSError(error) from None
            if isinstance(result, Exception):
                raise OSError(result)
            return result

    cv2.VideoCapture = VideoCapture


if __name__ == "sitecustomize":
    try:
        import cv2

        install(cv2, Path(__file__).parents[1].joinpath("served").read_text("utf-8"))
    except (ImportError, OSError):
        pass  # It has no OpenCV, or the twin is not served.
