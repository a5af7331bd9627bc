"""TwinHost: the computer that a twin is plugged into."""

import errno
import ipaddress
from collections.abc import Collection
from pathlib import Path
from typing import TypeVar

from spine_lab.adapters import (
    CameraInfo,
    Command,
    Holder,
    ImportOrigin,
    Link,
    SerialPort,
    UsbDevice,
    Workspace,
)
from spine_lab.engine.errors import DeviceError, HostError
from spine_lab.sim.devices.dobot_ports import PORTS
from spine_lab.sim.host import importer, streams
from spine_lab.sim.host.environment import Environment
from spine_lab.sim.host.process import TwinProcess
from spine_lab.sim.host.scheduler import Scheduler
from spine_lab.sim.host.streams import Handle, os_error
from spine_lab.sim.rig import USB_IDS, Ethernet, Kind
from spine_lab.sim.state import PartState
from spine_lab.sim.world import World

CAMERA_RATES = {"3.2": (5, 15, 30, 60, 90), "2.1": (5, 15, 30)}
"""The frame rates that a camera offers on each kind of USB link."""

CAMERA_SEARCH_S = 15.0
"""How long the RealSense SDK looks for a serial that is not there."""

_FIRST_PID, _OUTSIDER = 4000, 2718
H = TypeVar("H", bound=Handle)


class TwinHost:
    """A Host over a World. `home` is the home folder of the rig's user."""

    def __init__(self, world: World, workspace: Path, home: Path) -> None:
        self.workspace = Workspace(workspace)
        self._world = world
        self._scheduler = Scheduler(world)
        self._login = Environment(self.workspace, {"HOME": str(home.resolve())})
        self._processes: list[TwinProcess] = []
        self._listeners: dict[tuple[str, int], streams.LocalListener] = {}
        self._exclusive: dict[str, Handle] = {}

    def now(self) -> float:
        """Return the twin's time."""
        return self._world.now

    def sleep(self, seconds: float) -> None:
        """Let time pass."""
        self._scheduler.wait(seconds)

    def start(self, command: Command) -> TwinProcess:
        """Start a Python program."""
        parent = self._caller()
        inherited = parent.environment if parent else self._login
        pid = _FIRST_PID + len(self._processes)
        self._processes.append(TwinProcess(self, self._scheduler, pid, command, inherited, parent))
        return self._processes[-1]

    def shut_down(self) -> None:
        """End every program."""
        for process in self._processes:
            process.stop()

    def resolve_import(self, module: str, command: Command) -> ImportOrigin | None:
        """Say which file `command` would load for `module`."""
        environment = self._login.entered(command)
        script = command.argv[1] if len(command.argv) > 1 else "-"
        if (path := importer.find(module, environment.search_path(script))) is None:
            return None
        if path.is_relative_to(environment.user_site):
            return ImportOrigin(f"~/{path.relative_to(environment.variables['HOME'])}", True)
        return ImportOrigin(path.as_posix().removeprefix(f"{self.workspace.root}/"), False)

    def links(self) -> list[Link]:
        """List the network and CAN interfaces."""
        links = [Link("lo", "ether", True, True, ("127.0.0.1/8",))]
        if ethernet := self._world.rig.ethernet:
            addresses = (str(ethernet.address),) * bool(self._ethernet())
            links.append(Link(ethernet.name, "ether", True, bool(self._live("switch")), addresses))
        for can in sorted(self._live("can_adapter").values(), key=lambda state: state.node):
            up = can.bitrate is not None
            links.append(Link(can.node, "can", up, up, (), can.bitrate, can.usb_port, can.wedged))
        return [link for link in links if link.name]

    def route(self, address: str) -> str | None:
        """Name the interface on which an address is a neighbour."""
        ethernet = self._ethernet()
        if _ip(address).is_loopback:
            return "lo"
        return ethernet.name if ethernet and _ip(address) in ethernet.address.network else None

    def configure_can(self, name: str, *, bitrate: int, rename: str) -> None:
        """Take a CAN link down, set its bit rate and name, and bring it up."""
        part = self._named("can_adapter", name, os_error(errno.ENODEV))
        if rename != name and any(link.name == rename for link in self.links()):
            raise os_error(errno.EEXIST)
        self._world.dropouts[part] += 1
        self._world.update(part, node=rename, bitrate=bitrate)

    def usb_devices(self) -> list[UsbDevice]:
        """List what is on the USB bus."""
        found = [
            UsbDevice(state.usb_port, usb_id, self._megabits(name))
            for kind, usb_id in USB_IDS.items()
            for name, state in self._live(kind).items()
        ]
        return sorted(found, key=lambda device: device.usb_port)

    def serial_ports(self) -> list[SerialPort]:
        """List the serial ports."""
        ports = [SerialPort(s.node, s.usb_port) for s in self._live("serial_adapter").values()]
        return sorted((port for port in ports if port.path), key=lambda port: port.path)

    def cameras(self) -> list[CameraInfo]:
        """List the cameras."""
        found = [
            CameraInfo(state.serial, state.usb_port, self._usb_type(name))
            for name, state in self._live("camera").items()
        ]
        return sorted(found, key=lambda camera: camera.serial)

    def holders(self, device: str) -> list[Holder]:
        """List the processes that hold a serial port or a camera."""
        for state in self._world.state.parts.values():
            if state.holder and device in (state.node, state.serial):
                return [Holder(_OUTSIDER, _OUTSIDER, state.holder)]
        handle = self._exclusive.get(device)
        return [
            Holder(process.pid, process.group, " ".join(process.command.argv))
            for process in self._processes
            if handle and not handle.is_dead and handle in process.handles
        ]

    def end(self, holder: Holder) -> None:
        """End a process."""
        if holder.pid != _OUTSIDER:
            self._processes[holder.pid - _FIRST_PID].stop()
        for state in self._world.state.parts.values():
            state.holder *= state.holder != holder.command

    def connect(
        self, address: str, port: int, timeout: float
    ) -> streams.LocalStream | streams.ControllerStream:
        """Open a TCP connection. The host has no default route."""
        world, ethernet = self._world, self._ethernet()
        ip = _ip(address, port)
        if ip.is_loopback or ip.is_unspecified or (ethernet and ip == ethernet.address.ip):
            return self._connect_locally("127.0.0.1" if ip.is_unspecified else str(ip), port)
        if not ethernet or ip not in ethernet.address.network:
            raise os_error(errno.ENETUNREACH)
        part = next((p for p in self._live("dobot") if world.rig.parts[p].address == address), None)
        if part is None:
            self.sleep(min(timeout, 130))
            raise TimeoutError("timed out")
        if port not in PORTS or not world.state.parts[part].as_set_up:
            raise os_error(errno.ECONNREFUSED)
        far_end = PORTS[port](world.controllers[part])
        return self._adopt(streams.ControllerStream(world, self._scheduler, part, far_end))

    def listen(self, address: str, port: int) -> streams.LocalListener:
        """Take a local TCP port."""
        ip, ethernet = _ip(address, port), self._ethernet()
        if not (ip.is_loopback or ip.is_unspecified or (ethernet and ip == ethernet.address.ip)):
            raise os_error(errno.EADDRNOTAVAIL)
        if port in self._world.state.taken_ports:
            raise os_error(errno.EADDRINUSE)
        for (taken, taken_port), other in self._listeners.items():
            overlaps = ip.is_unspecified or taken in (str(ip), "0.0.0.0")
            if taken_port == port and overlaps and not other.closed:
                raise os_error(errno.EADDRINUSE)
        listener = streams.LocalListener(self._world, self._scheduler, self._adopt)
        self._listeners[str(ip), port] = listener
        return self._adopt(listener)

    def open_serial(self, path: str, baud: int) -> streams.SerialStream:
        """Open a serial port."""
        missing = OSError(f"could not open port {path}: {os_error(errno.ENOENT)}: {path!r}")
        part = self._named("serial_adapter", path, missing)
        if not self._world.state.parts[part].permitted:
            cure = "run `sudo usermod -aG dialout $USER`, and log in again"
            raise HostError(f"no permission to open {path}; {cure}")
        self._refuse_if_held(part, path, f"could not open port {path}: {os_error(errno.EBUSY)}")
        stream = streams.SerialStream(self._world, self._scheduler, part, baud)
        self._exclusive[path] = stream
        return self._adopt(stream)

    def open_can(self, name: str, only: Collection[int] | None = None) -> streams.CanSocket:
        """Open a socket on a CAN link that is up."""
        part = self._named("can_adapter", name, os_error(errno.ENODEV))
        if self._world.state.parts[part].bitrate is None:
            raise os_error(errno.ENETDOWN)
        return self._adopt(streams.CanSocket(self._world, self._scheduler, part, only))

    def open_camera(self, serial: str, fps: int) -> streams.CameraFeed:
        """Start a camera."""
        part = next((p for p, s in self._live("camera").items() if s.serial == serial), None)
        if part is None:
            self.sleep(CAMERA_SEARCH_S)
            raise DeviceError("No device connected")
        if not self._world.state.parts[part].permitted:
            cure = "install the udev rules that `spine-lab rig rules` prints"
            raise HostError(f"failed to open usb interface: RS2_USB_STATUS_ACCESS; {cure}")
        if fps not in CAMERA_RATES[self._usb_type(part)]:
            raise DeviceError("Couldn't resolve requests")
        busy = "xioctl(VIDIOC_S_FMT) failed, errno=16 Last Error: Device or resource busy"
        self._refuse_if_held(part, serial, busy)
        feed = streams.CameraFeed(self._world, self._scheduler, part, fps, self._count_streams)
        self._exclusive[serial] = feed
        return self._adopt(feed)

    def _connect_locally(self, ip: str, port: int) -> streams.LocalStream:
        for address in (ip, "0.0.0.0"):
            if (listener := self._listeners.get((address, port))) and not listener.closed:
                stream = streams.LocalStream(self._world, self._scheduler)
                listener.waiting.append(stream.peer)
                return self._adopt(stream)
        raise os_error(errno.ECONNREFUSED)

    def _caller(self) -> TwinProcess | None:
        return next((p for p in self._processes if p.task is self._scheduler.current), None)

    def _adopt(self, handle: H) -> H:
        """Tie a handle to the program that opened it, so that it closes when that one ends."""
        if process := self._caller():
            process.handles = [*(held for held in process.handles if not held.closed), handle]
        return handle

    def _refuse_if_held(self, part: str, device: str, message: str) -> None:
        handle = self._exclusive.get(device)
        if self._world.state.parts[part].holder or (handle and not handle.is_dead):
            raise DeviceError(message)

    def _count_streams(self) -> int:
        feeds = (h for h in self._exclusive.values() if isinstance(h, streams.CameraFeed))
        return sum(not feed.is_dead for feed in feeds)

    def _ethernet(self) -> Ethernet | None:
        """Return the wired interface, if it has its address."""
        world = self._world
        is_addressed = all(world.state.parts[s].addressed for s in world.rig.of_kind("switch"))
        return world.rig.ethernet if is_addressed else None

    def _live(self, kind: Kind) -> dict[str, PartState]:
        world = self._world
        return {p: world.state.parts[p] for p in world.rig.of_kind(kind) if p in world.live}

    def _named(self, kind: Kind, node: str, otherwise: OSError) -> str:
        for part, state in self._live(kind).items():
            if node and state.node == node:
                return part
        raise otherwise

    def _megabits(self, part: str) -> int:
        world = self._world
        slowed = any(world.state.parts[step].usb2 for step in world.rig.path_to_host(part))
        return 5000 if world.rig.parts[part].kind == "camera" and not slowed else 480

    def _usb_type(self, camera: str) -> str:
        return "3.2" if self._megabits(camera) > 480 else "2.1"


def _ip(address: str, port: int = 0) -> ipaddress.IPv4Address:
    if not 0 <= port <= 65535:
        raise OverflowError("port must be 0-65535.")
    try:
        return ipaddress.IPv4Address(
            {"localhost": "127.0.0.1", "": "0.0.0.0"}.get(address, address)
        )
    except ValueError:
        raise OSError(-2, "Name or service not known") from None
