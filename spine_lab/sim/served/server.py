"""Steps a twin with the wall clock, and moves bytes between its devices and their endpoints."""

import select
import socket
import tempfile
import time
from contextlib import ExitStack, closing
from importlib.resources import files as package_files
from pathlib import Path
from typing import Protocol

from spine_lab.engine import files
from spine_lab.sim.devices.cameras import VideoTwin
from spine_lab.sim.devices.device import TcpTwin
from spine_lab.sim.layout import ADDRESS_FILE, OPENCV_STAND_IN
from spine_lab.sim.served.control import Caller
from spine_lab.sim.served.control_api import ControlApi, Exposure
from spine_lab.sim.served.ethernet import Cable, DevicePort
from spine_lab.sim.served.terminals import SerialTerminal, SlcanTerminal
from spine_lab.sim.session import TwinSession

MAX_CATCH_UP_S = 0.25
"""After a longer stall, the twin's clock falls behind instead of racing."""


class _Line(Protocol):
    def fileno(self) -> int: ...
    def pump(self) -> None: ...
    def close(self) -> None: ...


class Server:
    """Opens a twin's endpoints, which stay open until `stack` closes.

    Devices on the network listen on free ports of 127.0.0.1. With `vendor_ports` they have their
    usual ports, at 127.0.5.N. With a `cable`, they have their usual addresses too, on that veth.
    """

    def __init__(
        self,
        stage: TwinSession,
        stack: ExitStack,
        vendor_ports: bool = False,
        cable: str | None = None,
    ) -> None:
        self.stage, world = stage, stage.world
        self.cable = Cable(world, cable) if cable else None
        self.endpoints: dict[str, str] = {}
        self._exposure = Exposure(has_cable=bool(cable))
        self._ports: list[DevicePort] = []
        self._lines: list[_Line] = []
        stack.callback(self._hang_up)
        for part, device in world.devices_of(TcpTwin).items():
            address = device.spec.address
            own = address if cable else f"127.0.{address.split('.', 2)[2]}"
            for number, name in device.PORTS.items():
                at = (own, number) if cable or vendor_ports else ("127.0.0.1", 0)
                port = stack.enter_context(closing(DevicePort(stage, part, number, at)))
                self._ports.append(port)
                self._exposure.sockets[address, number] = port.address
                self.endpoints[f"{part}_{name}"] = "{}:{}".format(*port.address)
        for adapter, devices in world.serial_lines.items():
            terminal = SerialTerminal(world, adapter)
            self._add(next(iter(devices), adapter), terminal)
            self._exposure.terminals[adapter] = terminal.path
        for adapter in world.can_buses:
            self._add(world.rig.parts[adapter].link, SlcanTerminal(world, adapter))
        if world.devices_of(VideoTwin):
            code = package_files(__package__).joinpath("opencv_stand_in.py").read_text("utf-8")
            files.write_text(stage.folder / OPENCV_STAND_IN / "sitecustomize.py", code)
        private = stack.enter_context(tempfile.TemporaryDirectory(prefix="spine-lab-"))
        self._control = stack.enter_context(socket.socket(socket.AF_UNIX))
        self._control.bind(str(Path(private, "control")))
        self._control.listen()
        files.write_text(stage.folder / ADDRESS_FILE, self._control.getsockname())
        stack.callback((stage.folder / ADDRESS_FILE).unlink, missing_ok=True)
        self._follow()

    def run(self) -> None:
        """Serve until interrupted."""
        world, stepped = self.stage.world, time.monotonic()
        while True:
            waiting: list[socket.socket | DevicePort | _Line] = [
                self._control,
                *self._ports,
                *self._lines,
            ]
            ready, _, _ = select.select(waiting, [], [], world.tick_s)
            now = time.monotonic()
            world.advance(world.now + min(now - stepped, MAX_CATCH_UP_S))
            stepped = now
            if self._control in ready:
                self._lines.append(
                    Caller(self._control.accept()[0], ControlApi(self.stage, self._exposure))
                )
            self._lines += [port.accept() for port in self._ports if port in ready]
            for line in list(self._lines):
                try:
                    line.pump()
                except OSError:
                    self._lines.remove(line)
                    line.close()
            self._follow()

    def _follow(self) -> None:
        if self.cable:
            self.cable.follow()

    def _add(self, name: str, terminal: SerialTerminal | SlcanTerminal) -> None:
        self._lines.append(terminal)
        self.endpoints[name] = terminal.path

    def _hang_up(self) -> None:
        for line in self._lines:
            line.close()
