"""Video4Linux: nodes and modes from sysfs and the kernel, and frames through OpenCV."""

import fcntl
import itertools
import os
import struct
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from spine_lab.adapters import Frame, VideoMode, VideoNode
from spine_lab.engine.errors import DeviceError, HostError
from spine_lab.hardware.opencv import load_opencv
from spine_lab.hardware.usb import socket_in

# From linux/videodev2.h: each request, with the layout of the fields that are used here.
QUERYCAP = 0x80685600, struct.Struct("16x32s32x4xII12x")
ENUM_FMT = 0xC0405602, struct.Struct("II4x32xI16x")
ENUM_FRAMESIZES = 0xC02C564A, struct.Struct("IIIII24x")
ENUM_FRAMEINTERVALS = 0xC034564B, struct.Struct("IIIIIII24x")
_CAPTURE = _DISCRETE = 1


def video_nodes(sysfs: Path, dev: Path = Path("/dev")) -> list[VideoNode]:
    """List the nodes, by number. One that leaves meanwhile is left out."""
    found = []
    folders = (sysfs / "class/video4linux").glob("video*")
    for folder in sorted(folders, key=lambda folder: int(folder.name.removeprefix("video"))):
        path = dev / folder.name
        try:
            found.append(_describe(path, (folder / "device").resolve().parent))
        except PermissionError:
            cure = "run `sudo usermod -aG video $USER`, and log in again"
            raise HostError(f"no permission to open {path}; {cure}") from None
        except OSError:
            continue
    return found


def _describe(path: Path, usb_device: Path) -> VideoNode:
    def attribute(name: str) -> str:
        file = usb_device / name
        return file.read_text("utf-8", "replace").strip() if file.is_file() else ""

    descriptor = os.open(path, os.O_RDWR | os.O_NONBLOCK)
    try:
        request, layout = QUERYCAP
        card, _, capabilities = layout.unpack(fcntl.ioctl(descriptor, request, bytes(layout.size)))
        captures = bool(capabilities & _CAPTURE)
        modes = tuple(_modes(descriptor)) if captures else ()
    finally:
        os.close(descriptor)
    socket = socket_in(usb_device.name) or ""
    return VideoNode(
        path=str(path),
        name=card.rstrip(b"\0").decode("utf-8", "replace"),
        usb_port=socket,
        usb_id=f"{attribute('idVendor')}:{attribute('idProduct')}" if socket else "",
        serial=attribute("serial"),
        captures=captures,
        modes=modes,
        is_built_in=not socket or attribute("removable") == "fixed",
    )


def _modes(descriptor: int) -> Iterator[VideoMode]:
    """Yield the modes that are listed one by one. A camera with ranges instead yields none."""
    for (code,) in _enumerate(descriptor, ENUM_FMT, _CAPTURE):
        fourcc = code.to_bytes(4, "little").decode("ascii", "replace")
        for size_type, width, height in _enumerate(descriptor, ENUM_FRAMESIZES, code):
            intervals = _enumerate(descriptor, ENUM_FRAMEINTERVALS, code, width, height)
            for interval_type, seconds, frames in intervals:
                if size_type == interval_type == _DISCRETE and seconds:
                    yield VideoMode(fourcc, width, height, round(frames / seconds, 3))


def _enumerate(
    descriptor: int, call: tuple[int, struct.Struct], *given: int
) -> Iterator[tuple[int, ...]]:
    """Yield the fields that the kernel fills in for each index, until it refuses one."""
    request, layout = call
    with suppress(OSError):
        for index in itertools.count():
            asked = struct.pack(f"{1 + len(given)}I", index, *given).ljust(layout.size, b"\0")
            yield layout.unpack(fcntl.ioctl(descriptor, request, asked))[1 + len(given) :]


class VideoCapture:
    """A CameraStream. OpenCV's reads have no timeout of their own, so a thread makes them."""

    def __init__(self, path: str, mode: VideoMode) -> None:
        cv2 = load_opencv()
        self._capture = capture = cv2.VideoCapture(path, cv2.CAP_V4L2)
        if not capture.isOpened():
            raise DeviceError(f"{path} cannot be opened for capture")
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*mode.fourcc))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, mode.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, mode.height)
        capture.set(cv2.CAP_PROP_FPS, mode.fps)
        self._path, self._to_rgb = path, partial(cv2.cvtColor, code=cv2.COLOR_BGR2RGB)
        self._newest: Frame | None = None
        self._is_closed = self._is_gone = False
        self._changed = threading.Condition()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def next_frame(self, timeout: float) -> Frame | None:
        """Return the newest frame not yet returned, or None after `timeout`."""
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._is_gone, timeout)
            frame, self._newest = self._newest, None
        if frame is None and self._is_gone:
            raise DeviceError(f"{self._path} has stopped giving frames")
        return frame

    def close(self) -> None:
        """Release the camera."""
        self._is_closed = True
        self._reader.join()

    def _read(self) -> None:
        number = 0
        while not (self._is_closed or self._is_gone):
            arrived, pixels = self._capture.read()
            number += 1
            with self._changed:
                if arrived:
                    self._newest = Frame(number, partial(self._to_rgb, pixels))
                else:
                    self._is_gone = True
                self._changed.notify()
        self._capture.release()
