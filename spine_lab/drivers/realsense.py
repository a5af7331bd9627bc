"""An Intel RealSense colour stream."""

from pathlib import Path

from spine_lab.adapters import Frame, Host
from spine_lab.engine.errors import DeviceError


class Camera:
    """One camera, chosen by its serial."""

    def __init__(self, host: Host, serial: str, fps: int) -> None:
        self._stream = host.open_camera(serial, fps)

    def wait_for_frame(self, timeout: float = 5.0) -> Frame:
        """Return the next frame, or fail as the SDK does after `timeout` seconds."""
        frame = self._stream.next_frame(timeout)
        if frame is None:
            raise DeviceError(f"Frame didn't arrive within {timeout * 1000:.0f}")
        return frame

    def poll(self) -> Frame | None:
        """Return a new frame if there is one, without waiting."""
        return self._stream.next_frame(0)

    def close(self) -> None:
        """Release the camera."""
        self._stream.close()


def save_preview(frame: Frame, path: Path) -> None:
    """Write a frame as a PPM file, in one step so that a viewer never meets half of one."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    pixels = frame.pixels()
    partial.write_bytes(b"P6\n%d %d\n255\n" % pixels.shape[1::-1] + pixels.tobytes())
    partial.replace(path)
