"""TwinHost: the computer that a twin is plugged into."""

import errno
import ipaddress
from collections.abc import Collection
from dataclasses import replace
from operator import attrgetter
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
    VideoMode,
    VideoNode,
    Workspace,
)
from spine_lab.adapters.python_options import split_options
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import DeviceError, HostError
from spine_lab.sim.devices.cameras import DepthCameraTwin, VideoTwin
from spine_lab.sim.devices.device import DeviceTwin, TcpTwin
from spine_lab.sim.host import importer, streams
from spine_lab.sim.host.environment import Environment
from spine_lab.sim.host.overlay import OverlayWorkspace, overlay_at
from spine_lab.sim.host.process import TwinProcess
from spine_lab.sim.host.scheduler import Scheduler
from spine_lab.sim.host.streams import Handle, os_error
from spine_lab.sim.parts import PartState
from spine_lab.sim.rig import Ethernet
from spine_lab.sim.world import World

USB2_BYTES_PER_S = 24_576_000
"""What one isochronous endpoint can reserve. Two cameras behind one hub must share about that."""

_FIRST_PID, _OUTSIDER = 4000, 2718
_IS_ON_HUB = attrgetter("on_hub")
H = TypeVar("H", bound=Handle)
T = TypeVar("T", bound=DeviceTwin)


class TwinHost:
    """A Host over a World. `home` is the home folder of the rig's user."""

    def __init__(self, world: World, workspace: Path, home: Path) -> None:
        overlay = overlay_at(workspace)
        self.workspace = OverlayWorkspace(workspace, overlay) if overlay else Workspace(workspace)
        self._world = world
        self._scheduler = Scheduler(world)
        installed = {
            name: shipped("sim", "stand_ins", f) for name, f in world.rig.stand_ins.items()
        }
        self._login = Environment(
            self.workspace, {"HOME": str(home.resolve())}, installed=installed
        )
        self._processes: list[TwinProcess] = []
        self._listeners: dict[tuple[str, int], streams.LocalListener] = {}
        self._exclusive: dict[str, Handle] = {}
        self._paths = {
            part: [world.state.parts[step] for step in world.rig.path_to_host(part)]
            for part in world.devices
        }
        self._relays: dict[str, streams.SerialTraffic] = {}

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
        options, argv = split_options(command.argv[1:])
        folders = environment.search_path(argv[0] if argv else "-", options)
        if (path := importer.find(module, folders)) is None:
            return None

        def shown(path: Path) -> str:
            if path.is_relative_to(environment.user_site):
                return f"~/{path.relative_to(environment.variables['HOME'])}"
            return path.as_posix().removeprefix(f"{self.workspace.root}/")

        copies = (importer.find(module, [folder]) for folder in folders)
        others = [shown(copy) for copy in copies if copy and copy != path and copy.is_file()]
        in_user_site = path.is_relative_to(environment.user_site)
        return ImportOrigin(shown(path), in_user_site, "".join(others[:1]))

    def links(self) -> list[Link]:
        """List the network and CAN interfaces."""
        links = [Link("lo", "ether", True, True, ("127.0.0.1/8",))]
        if ethernet := self._world.rig.ethernet:
            addresses = (str(ethernet.address),) if self._ethernet() else ()
            switches = (self._world.state.parts[s] for s in self._world.rig.of_kind("switch"))
            changes = 2 * sum(switch.disconnects for switch in switches)
            carrier = bool(self._live("switch"))
            links.append(
                Link(ethernet.name, "ether", True, carrier, addresses, carrier_changes=changes)
            )
        for can in sorted(self._live("can_adapter").values(), key=lambda state: state.node):
            up = can.bitrate is not None
            link = Link(can.node, "can", up, up, (), can.bitrate, can.usb_port, can.wedged)
            links.append(replace(link, data_bitrate=can.data_bitrate if up else None))
        return [link for link in links if link.name]

    def route(self, address: str) -> str | None:
        """Name the interface on which an address is a neighbour."""
        ethernet = self._ethernet()
        if _ip(address).is_loopback:
            return "lo"
        return ethernet.name if ethernet and _ip(address) in ethernet.address.network else None

    def configure_can(
        self, name: str, *, bitrate: int, rename: str, data_bitrate: int | None = None
    ) -> None:
        """Take a CAN link down, set its bit rate and name, and bring it up: as CAN FD, if asked."""
        part = self._named("can_adapter", name, os_error(errno.ENODEV))
        if rename != name and any(link.name == rename for link in self.links()):
            raise os_error(errno.EEXIST)
        self._world.dropouts[part] += 1
        self._world.update(part, node=rename, bitrate=bitrate, data_bitrate=data_bitrate)

    def usb_devices(self) -> list[UsbDevice]:
        """List what is on the USB bus."""
        world = self._world
        found = [
            UsbDevice(
                state.usb_port,
                usb_id,
                megabits=5000 if self._is_usb3(name) else 480,
                address=2 + state.disconnects % 126,
            )
            for name, state in world.state.parts.items()
            if name in world.live and (usb_id := world.rig.usb_id(name))
        ]
        return sorted(found, key=lambda device: device.usb_port)

    def serial_ports(self) -> list[SerialPort]:
        """List the serial ports."""
        ports = [
            SerialPort(state.node, state.usb_port, self._world.rig.usb_id(name) or "")
            for name, state in self._live("serial_adapter").items()
        ]
        return sorted((port for port in ports if port.path), key=lambda port: port.path)

    def cameras(self) -> list[CameraInfo]:
        """List the depth cameras."""
        found = [
            CameraInfo(
                camera.state.serial, camera.state.usb_port, "3.2" if self._is_usb3(name) else "2.1"
            )
            for name, camera in self._live_devices(DepthCameraTwin).items()
        ]
        return sorted(found, key=lambda camera: camera.serial)

    def video_nodes(self) -> list[VideoNode]:
        """List the Video4Linux nodes."""
        cameras = [c for c in self._live_devices(VideoTwin).values() if c.state.node]
        for camera in cameras:
            if not camera.state.permitted:
                cure = "run `sudo usermod -aG video $USER`, and log in again"
                raise HostError(f"no permission to open {camera.state.node}; {cure}")
        nodes = [node for camera in cameras for node in camera.nodes()]
        return sorted(nodes, key=lambda node: (len(node.path), node.path))

    def device_node(self, path: str) -> str | None:
        """Return a path if it is a device node. A twin has no links."""
        cameras = [c for c in self._live_devices(VideoTwin).values() if c.state.node]
        paths = [port.path for port in self.serial_ports()]
        paths += [node.path for camera in cameras for node in camera.nodes()]
        return path if path in paths else None

    def holders(self, device: str) -> list[Holder]:
        """List the processes that hold a device node or a depth camera."""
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
            if state.holder == holder.command:
                state.holder = ""

    def connect(
        self, address: str, port: int, timeout: float, latest_only: bool = False
    ) -> streams.LocalStream | streams.NetworkStream:
        """Open a TCP connection. The host has no default route."""
        world, ethernet = self._world, self._ethernet()
        ip = _ip(address, port)
        if ip.is_loopback or ip.is_unspecified or (ethernet and ip == ethernet.address.ip):
            return self._connect_locally("127.0.0.1" if ip.is_unspecified else str(ip), port)
        if not ethernet or ip not in ethernet.address.network:
            raise os_error(errno.ENETUNREACH)
        reachable = self._live_devices(TcpTwin)
        part = next((name for name in reachable if reachable[name].address == address), None)
        if part is None:
            self.sleep(min(timeout, 130))
            raise TimeoutError("timed out")
        far_end = reachable[part].accept(port) if port in reachable[part].PORTS else None
        if far_end is None:
            raise os_error(errno.ECONNREFUSED)
        return self._adopt(
            streams.NetworkStream(world, self._scheduler, part, far_end, latest_only)
        )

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
        if self._is_held(part, path):
            raise DeviceError(f"could not open port {path}: {os_error(errno.EBUSY)}")
        relay = self._relays.get(path)
        stream = streams.SerialStream(self._world, self._scheduler, part, baud, relay)
        self._exclusive[path] = stream
        return self._adopt(stream)

    def relay_serial(self, path: str) -> streams.SerialTraffic:
        """Overhear the next program that opens a serial port."""
        self._relays[path] = streams.SerialTraffic(path)
        return self._relays[path]

    def open_can(
        self, name: str, only: Collection[int] | None = None, latest_only: bool = False
    ) -> streams.CanSocket:
        """Open a socket on a CAN link that is up."""
        part = self._named("can_adapter", name, os_error(errno.ENODEV))
        if self._world.state.parts[part].bitrate is None:
            raise os_error(errno.ENETDOWN)
        return self._adopt(streams.CanSocket(self._world, self._scheduler, part, only, latest_only))

    def open_camera(self, serial: str, fps: int) -> streams.CameraFeed:
        """Start a depth camera. On a hub it gets no frames through while another camera streams."""
        cameras = self._live_devices(DepthCameraTwin)
        part = next((name for name in cameras if cameras[name].state.serial == serial), None)
        if part is None:
            self.sleep(DepthCameraTwin.SEARCH_S)
            raise DeviceError("No device connected")
        cameras[part].start(fps, self._is_usb3(part), self._is_held(part, serial))

        def is_starved() -> bool:
            return self._is_on_hub(part) and len(self._feeds()) > 1

        feed = streams.CameraFeed(self._world, self._scheduler, part, fps, is_starved)
        self._exclusive[serial] = feed
        return self._adopt(feed)

    def open_video(self, path: str, mode: VideoMode) -> streams.CameraFeed:
        """Start to capture from a Video4Linux node, if the USB bus has room for it."""
        node = next((node for node in self.video_nodes() if node.path == path), None)
        if node is None or not node.captures:
            raise DeviceError(f"{path} cannot be opened for capture")
        cameras = self._live_devices(VideoTwin)
        part = next(name for name in cameras if cameras[name].state.usb_port == node.usb_port)
        if self._is_held(part, path):
            raise DeviceError(f"VIDIOC_S_FMT on {path}: {os_error(errno.EBUSY)}")
        if mode not in node.modes:
            raise DeviceError(f"VIDIOC_S_FMT on {path}: {os_error(errno.EINVAL)}")
        needed = cameras[part].bytes_per_s(mode)
        sharing = [f for f in self._feeds() if self._is_on_hub(part) or self._is_on_hub(f.part)]
        if needed + sum(feed.bytes_per_s for feed in sharing) > USB2_BYTES_PER_S:
            raise DeviceError(f"VIDIOC_STREAMON on {path}: {os_error(errno.ENOSPC)}")
        feed = streams.CameraFeed(self._world, self._scheduler, part, mode.fps, bytes_per_s=needed)
        self._exclusive[path] = feed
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

    def _is_held(self, part: str, device: str) -> bool:
        handle = self._exclusive.get(device)
        return bool(self._world.state.parts[part].holder or (handle and not handle.is_dead))

    def _feeds(self) -> list[streams.CameraFeed]:
        handles = self._exclusive.values()
        return [h for h in handles if isinstance(h, streams.CameraFeed) and not h.is_dead]

    def _ethernet(self) -> Ethernet | None:
        """Return the wired interface, if it has its address."""
        world = self._world
        is_addressed = all(world.state.parts[s].addressed for s in world.rig.of_kind("switch"))
        return world.rig.ethernet if is_addressed else None

    def _live(self, kind: str) -> dict[str, PartState]:
        world = self._world
        return {p: world.state.parts[p] for p in world.rig.of_kind(kind) if p in world.live}

    def _named(self, kind: str, node: str, otherwise: OSError) -> str:
        for part, state in self._live(kind).items():
            if node and state.node == node:
                return part
        raise otherwise

    def _live_devices(self, base: type[T]) -> dict[str, T]:
        devices = self._world.devices_of(base)
        return {name: device for name, device in devices.items() if name in self._world.live}

    def _is_usb3(self, part: str) -> bool:
        is_capable = isinstance(self._world.devices.get(part), DepthCameraTwin)
        return is_capable and not any(step.usb2 for step in self._paths[part])

    def _is_on_hub(self, part: str) -> bool:
        return any(map(_IS_ON_HUB, self._paths[part]))


def _ip(address: str, port: int = 0) -> ipaddress.IPv4Address:
    if not 0 <= port <= 65535:
        raise OverflowError("port must be 0-65535.")
    try:
        return ipaddress.IPv4Address(
            {"localhost": "127.0.0.1", "": "0.0.0.0"}.get(address, address)
        )
    except ValueError:
        raise OSError(-2, "Name or service not known") from None
