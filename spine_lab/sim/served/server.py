"""Steps a twin with the wall clock, and moves bytes between its devices and their endpoints."""

import select
import socket
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Protocol

from spine_lab.drivers import dobot
from spine_lab.engine import files
from spine_lab.sim.host.streams import CameraFeed
from spine_lab.sim.layout import ADDRESS_FILE
from spine_lab.sim.served.control import Caller
from spine_lab.sim.served.control_api import ControlApi
from spine_lab.sim.served.ethernet import Cable, ControllerPort
from spine_lab.sim.served.terminals import ServoTerminal, SlcanTerminal
from spine_lab.sim.session import TwinSession

PORT_NAMES = {
    dobot.DASHBOARD_PORT: "dashboard",
    dobot.MOTION_PORT: "motion",
    dobot.FEEDBACK_PORT: "feedback",
    dobot.HTTP_PORT: "http",
}

MAX_CATCH_UP_S = 0.25
"""After a longer stall, the twin's clock falls behind instead of racing."""


class _Line(Protocol):
    def fileno(self) -> int: ...
    def pump(self) -> None: ...
    def close(self) -> None: ...


class Server:
    """Opens a twin's endpoints, which stay open until `stack` closes.

    The controllers listen on free ports of 127.0.0.1. With `vendor_ports` they have their usual
    ports, at 127.0.5.N. With a `cable`, they have their usual addresses too, on that veth.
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
        self.stand_ins: dict[tuple[str, int], tuple[str, int]] = {}
        """Where each controller's address and port is really served."""
        self.cameras_held: dict[str, tuple[CameraFeed, int]] = {}
        self._ports: list[ControllerPort] = []
        self._lines: list[_Line] = []
        stack.callback(self._hang_up)
        for part in world.controllers:
            address = world.rig.parts[part].address
            own = address if cable else f"127.0.{address.split('.', 2)[2]}"
            for number, name in PORT_NAMES.items():
                at = (own, number) if cable or vendor_ports else ("127.0.0.1", 0)
                port = stack.enter_context(closing(ControllerPort(stage, part, number, at)))
                self._ports.append(port)
                self.stand_ins[address, number] = port.address
                self.endpoints[f"{part}_{name}"] = "{}:{}".format(*port.address)
        for part in world.chains:
            self._add(part, ServoTerminal(world, part))
        for part in world.rig.of_kind("can_adapter"):
            self._add(world.rig.parts[part].link, SlcanTerminal(world, part))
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
            waiting: list[socket.socket | ControllerPort | _Line] = [
                self._control,
                *self._ports,
                *self._lines,
            ]
            ready, _, _ = select.select(waiting, [], [], world.tick_s)
            now = time.monotonic()
            world.advance(world.now + min(now - stepped, MAX_CATCH_UP_S))
            stepped = now
            if self._control in ready:
                self._lines.append(Caller(self._control.accept()[0], ControlApi(self)))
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

    def _add(self, name: str, terminal: ServoTerminal | SlcanTerminal) -> None:
        self._lines.append(terminal)
        self.endpoints[name] = terminal.path

    def _hang_up(self) -> None:
        for line in self._lines:
            line.close()
