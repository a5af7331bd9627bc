"""What one caller can ask of a served twin."""

import errno
import os
from collections.abc import Collection
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any

from spine_lab.adapters import Reply, VideoMode
from spine_lab.adapters.host import Image
from spine_lab.drivers.opencv import negotiate
from spine_lab.engine.errors import DeviceError
from spine_lab.sim import operator_actions
from spine_lab.sim.faults import find_fault
from spine_lab.sim.host.streams import CameraFeed, CanSocket, os_error
from spine_lab.sim.session import TwinSession


@dataclass
class Exposure:
    """Where a served twin's devices are to be found on this computer."""

    has_cable: bool
    """Whether its devices are on a real network, at their own addresses."""
    terminals: dict[str, str] = field(default_factory=dict)
    """The pseudo-terminal of each serial adapter."""
    sockets: dict[tuple[str, int], tuple[str, int]] = field(default_factory=dict)
    """Where each device's address and port is really served."""
    cameras_held: dict[str, tuple[CameraFeed, int]] = field(default_factory=dict)
    """By serial or node: the stream, and the pid of the process that has it."""


class ControlApi:
    """The twin's `host` and `operator`, its parts, and at most one open CAN socket or camera."""

    def __init__(self, stage: TwinSession, exposure: Exposure) -> None:
        self._stage, self._exposure = stage, exposure
        self.host, self.operator = stage.host, stage.operator
        self.socket: CanSocket | None = None
        self._feed: CameraFeed | None = None

    def inject(self, kind: str, target: str, severity: float, every_s: float | None) -> None:
        """Inject a fault."""
        fault = find_fault(self._stage.world.state.rig, kind, target)
        fault.at(severity, every_s).inject(self._stage)
        self._stage.save()

    def do(self, verb: str, part: str) -> Reply:
        """Do one thing to one part."""
        reply = operator_actions.handle(self._stage.world, verb, part)
        self._stage.save()
        return reply

    def update(self, part: str, **changes: Any) -> None:
        """Change a part's condition."""
        self._stage.world.update(part, **changes)

    def save(self) -> None:
        """Write the world as it is now."""
        self._stage.save()

    def has_cable(self) -> bool:
        """Say whether the devices are on a real network, at their own addresses."""
        return self._exposure.has_cable

    def endpoint(self, address: str, port: int) -> tuple[str, int]:
        """Return the loopback endpoint that stands for an address. None leads off this computer."""
        if (found := self._exposure.sockets.get((address, port))) is not None:
            return found
        if (interface := self.host.route(address)) == "lo":
            return str(ip_address(address.replace("localhost", "127.0.0.1"))), port
        raise TimeoutError("timed out") if interface else os_error(errno.ENETUNREACH)

    def terminals(self) -> dict[str, str]:
        """Return the pseudo-terminal of each serial port, by the twin's name for that."""
        parts = self._stage.world.state.parts
        return {
            parts[a].node: path for a, path in self._exposure.terminals.items() if parts[a].node
        }

    def try_serial(self, node: str) -> None:
        """Raise what opening a serial port would raise in the twin's own process."""
        self.host.open_serial(node, 0).close()

    def pid(self) -> int:
        """Return the pid of the server, which has every terminal open."""
        return os.getpid()

    def open_can(self, name: str, only: Collection[int] | None) -> None:
        """Open `socket`."""
        self.socket = self.host.open_can(name, only)

    def open_camera(self, serial: str, fps: int, pid: int) -> None:
        """Start a depth camera for a process."""
        if serial not in [camera.serial for camera in self.host.cameras()]:
            raise DeviceError("No device connected")
        self._feed = self.host.open_camera(serial, fps)
        self._exposure.cameras_held[serial] = self._feed, pid

    def open_video(self, path: str, mode: tuple[str, int, int, float], pid: int) -> None:
        """Start a webcam for a process."""
        self._feed = self.host.open_video(path, VideoMode(*mode))
        self._exposure.cameras_held[path] = self._feed, pid

    def video_mode(self, path: str, *asked: Any) -> tuple[str, int, int, float] | None:
        """Return the mode that a node gives when asked for one, or None if it cannot be opened."""
        node = next((n for n in self.host.video_nodes() if n.path == path and n.captures), None)
        if node is None or self.host.holders(path) or self.pids_holding(path):
            return None
        fourcc, width, height, fps = negotiate(node, *asked)
        return fourcc, width, height, fps

    def pids_holding(self, camera: str) -> list[int]:
        """List the process that has a camera open."""
        held = self._exposure.cameras_held.get(camera)
        is_another = held and not held[0].is_dead and held[0] is not self._feed
        return [held[1]] if held and is_another else []

    def frame_number(self) -> int | None:
        """Return the number of the camera's newest frame, if that is new."""
        frame = self._feed.next_frame(0) if self._feed else None
        return frame.number if frame else None

    def pixels(self) -> Image | None:
        """Return what the camera sees."""
        return self._feed.camera.photograph(self.host.now()) if self._feed else None

    def pixel_bytes(self) -> tuple[tuple[int, ...], bytes]:
        """Return that picture's shape and bytes, for a process with another NumPy."""
        pixels = self.pixels()
        assert pixels is not None
        return pixels.shape, pixels.tobytes()

    def close(self) -> None:
        """Release what was opened."""
        for handle in (self.socket, self._feed):
            if handle:
                handle.close()
