"""Devices on real TCP ports, and a veth pair as the cable that leads to them."""

import json
import socket
import subprocess
from contextlib import suppress

from spine_lab.adapters import Stream
from spine_lab.engine.errors import InputError
from spine_lab.sim.devices.device import BACKLOG, TcpTwin
from spine_lab.sim.session import TwinSession
from spine_lab.sim.world import World


class Client:
    """One connection. To a device that is cut off it stays open, and silent."""

    def __init__(self, connection: socket.socket, stream: Stream | None) -> None:
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket, self._stream, self._unsent = connection, stream, b""
        self.fileno = connection.fileno

    def pump(self) -> None:
        """Pass bytes both ways.

        Raises:
            OSError: The client has gone.
        """
        with suppress(BlockingIOError):
            if not (data := self._socket.recv(BACKLOG)):
                raise ConnectionResetError
            if self._stream:
                self._stream.write(data)
        self._unsent = self._unsent or (self._stream.read(0) if self._stream else b"")
        with suppress(BlockingIOError):
            if self._unsent:
                self._unsent = self._unsent[self._socket.send(self._unsent) :]

    def close(self) -> None:
        """Hang up."""
        self._socket.close()
        if self._stream:
            self._stream.close()


class DevicePort:
    """One port of one device, listening `at` an address and port of this computer."""

    def __init__(self, stage: TwinSession, part: str, port: int, at: tuple[str, int]) -> None:
        self._stage, self._part, self._port = stage, part, port
        self._socket = socket.create_server(at)
        self._socket.setblocking(False)
        self.address: tuple[str, int] = self._socket.getsockname()
        self.fileno, self.close = self._socket.fileno, self._socket.close

    def accept(self) -> Client:
        """Take the connection that is waiting."""
        world, stream = self._stage.world, None
        connection, _ = self._socket.accept()
        if self._part in world.live:
            try:
                stream = self._stage.host.connect(
                    world.rig.parts[self._part].address, self._port, 0
                )
            except OSError:
                connection.shutdown(socket.SHUT_RDWR)
        return Client(connection, stream)


class Cable:
    """The robot's end of a veth pair. It is up, and has each address, as the twin's world says."""

    def __init__(self, world: World, interface: str) -> None:
        self._world, self._interface = world, interface
        (link,) = json.loads(_ip("-json", "-details", "link", "show", "dev", interface))
        if link.get("linkinfo", {}).get("info_kind") != "veth":
            raise InputError(f"{interface} is not one end of a veth pair")
        self._reachable: set[str] = set()
        self._show(set(world.devices_of(TcpTwin)), carrier=True)
        self._shown: set[str] | None = None

    def follow(self) -> None:
        """Catch up with the world."""
        world = self._world
        if self._shown != world.live:
            self._shown = world.live
            carrier = not world.live.isdisjoint(world.rig.of_kind("switch"))
            self._show(world.live & set(world.devices_of(TcpTwin)), carrier)

    def _show(self, reachable: set[str], carrier: bool) -> None:
        for part in sorted(reachable ^ self._reachable):
            verb = "replace" if part in reachable else "delete"
            _ip(
                "address", verb, f"{self._world.rig.parts[part].address}/32", "dev", self._interface
            )
        self._reachable = reachable
        _ip("link", "set", "dev", self._interface, "up" if carrier else "down")
        if carrier and reachable and (ethernet := self._world.rig.ethernet):
            _ip("route", "replace", str(ethernet.address.network), "dev", self._interface)


def _ip(*arguments: str) -> str:
    result = subprocess.run(["ip", *arguments], capture_output=True, text=True, check=False)
    if result.returncode:
        raise InputError(f"ip {' '.join(arguments)}: {result.stderr.strip()}")
    return result.stdout
