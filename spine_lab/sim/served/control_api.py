"""What one caller can ask of a served twin."""

import errno
import os
from collections.abc import Collection
from ipaddress import ip_address
from typing import TYPE_CHECKING

from spine_lab.adapters import Reply
from spine_lab.adapters.host import Image
from spine_lab.engine.errors import DeviceError
from spine_lab.sim import operator_actions
from spine_lab.sim.faults import find_fault
from spine_lab.sim.host.streams import CameraFeed, CanSocket, os_error

if TYPE_CHECKING:
    from spine_lab.sim.served.server import Server


class ControlApi:
    """The twin's `host` and `operator`, its bench, and at most one open CAN socket or camera."""

    def __init__(self, server: "Server") -> None:
        self._server, self._stage = server, server.stage
        self.host, self.operator = server.stage.host, server.stage.operator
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

    def has_cable(self) -> bool:
        """Say whether the controllers are on a real network, at their own addresses."""
        return self._server.cable is not None

    def endpoint(self, address: str, port: int) -> tuple[str, int]:
        """Return the loopback endpoint that stands for an address. None leads off this computer."""
        if (found := self._server.stand_ins.get((address, port))) is not None:
            return found
        if (interface := self.host.route(address)) == "lo":
            return str(ip_address(address.replace("localhost", "127.0.0.1"))), port
        raise TimeoutError("timed out") if interface else os_error(errno.ENETUNREACH)

    def node(self, path: str, to_open: bool = False) -> tuple[str, int]:
        """Return the terminal that stands for a serial port, and the pid that serves it."""
        world = self._stage.world
        if to_open:
            self.host.open_serial(path, 0).close()  # It fails as it would in this process.
        for chain in world.chains:
            if path and world.state.parts[world.rig.adapter_of(chain)].node == path:
                return self._server.endpoints[chain], os.getpid()
        raise OSError(f"could not open port {path}: {os_error(errno.ENOENT)}: {path!r}")

    def open_can(self, name: str, only: Collection[int] | None) -> None:
        """Open `socket`."""
        self.socket = self.host.open_can(name, only)

    def open_camera(self, serial: str, fps: int, pid: int) -> None:
        """Start a camera for a process."""
        if serial not in [camera.serial for camera in self.host.cameras()]:
            raise DeviceError("No device connected")
        self._feed = self.host.open_camera(serial, fps)
        self._server.cameras_held[serial] = self._feed, pid

    def pids_holding(self, serial: str) -> list[int]:
        """List the process that has a camera open."""
        held = self._server.cameras_held.get(serial)
        return [held[1]] if held and not held[0].is_dead else []

    def frame_number(self) -> int | None:
        """Return the number of the camera's newest frame, if that is new."""
        frame = self._feed.next_frame(0) if self._feed else None
        return frame.number if frame else None

    def pixels(self) -> Image | None:
        """Return what the camera sees."""
        return self._stage.world.photograph(self._feed.part) if self._feed else None

    def close(self) -> None:
        """Release what was opened."""
        for handle in (self.socket, self._feed):
            if handle:
                handle.close()
