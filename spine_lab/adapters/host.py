"""Host: all that the debugger, or a program in the workspace, can do to a rig.

Times are in seconds. A device or network failure is an OSError with the system's own wording.
What the computer itself lacks is a HostError.
"""

from collections.abc import Callable, Collection
from contextvars import ContextVar
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, cast

from spine_lab.adapters.workspace import Workspace
from spine_lab.engine.errors import SpineError

CanFrame = tuple[int, bytes]
"""An identifier and its data: 11 bits and up to 8 bytes, unless the identifier has a flag."""

CAN_EXTENDED, CAN_FD = 1 << 31, 1 << 32
"""Flags of an identifier: it has 29 bits; its frame is CAN FD, with up to 64 bytes."""

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Image = NDArray[np.uint8]
else:
    Image = Any  # Reading a profile or a journal needs no numpy.
"""RGB pixels, of shape (height, width, 3)."""


@dataclass(frozen=True)
class Command:
    """A program to run in the workspace. One that a program starts inherits its environment."""

    argv: tuple[str, ...]
    source: tuple[str, ...] = ()
    """Shell files whose exported variables it gets."""
    site: tuple[str, ...] = ()
    """Its environment's package folders, which Python searches after the user site."""
    interpreter: str | None = None
    """What `python` stands for."""
    conda: str | None = None
    """A conda environment, by name or path, that is activated before anything is sourced."""
    variables: tuple[tuple[str, str], ...] = ()
    """Environment variables, as names and values."""
    directory: str | None = None
    """Where it runs, if not in the workspace."""


@dataclass(frozen=True)
class ImportOrigin:
    """The file that an import would load."""

    path: str
    in_user_site: bool
    hides: str = ""
    """Another copy, further down the search path."""
    python: str = ""
    """The interpreter's version, such as 3.10."""


@dataclass(frozen=True)
class Link:
    """A network or CAN interface."""

    name: str
    kind: Literal["ether", "can"]
    up: bool
    carrier: bool
    addresses: tuple[str, ...] = ()
    """With prefix length, as in 192.168.5.10/24."""
    bitrate: int | None = None
    usb_port: str | None = None
    bus_off: bool = False
    carrier_changes: int = 0
    """How often its carrier has come or gone since the computer started."""
    data_bitrate: int | None = None
    """Of a CAN link that is up as CAN FD."""


@dataclass(frozen=True)
class UsbDevice:
    """A device on the USB bus, at a socket such as 1-2."""

    usb_port: str
    usb_id: str
    megabits: int
    address: int = 0
    """The number that the bus gave it. It gets another each time that it comes onto the bus."""


@dataclass(frozen=True)
class SerialPort:
    """A serial device node, with the USB socket, vendor and product, and name of its adapter."""

    path: str
    usb_port: str
    usb_id: str = ""
    name: str = ""


@dataclass(frozen=True)
class CameraInfo:
    """A depth camera as its SDK lists it. `usb_type` is a descriptor such as 3.2 or 2.1."""

    serial: str
    usb_port: str
    usb_type: str


class VideoMode(NamedTuple):
    """A pixel format, such as YUYV or MJPG, with a size in pixels and a frame rate."""

    fourcc: str
    width: int
    height: int
    fps: float

    def __str__(self) -> str:
        return f"{self.width}x{self.height} at {self.fps:g} fps ({self.fourcc})"


@dataclass(frozen=True)
class VideoNode:
    """A Video4Linux device node. A USB camera has one that captures, and one for metadata."""

    path: str
    name: str
    usb_port: str
    usb_id: str
    serial: str
    """Often empty, or the same for every unit of a model."""
    captures: bool
    modes: tuple[VideoMode, ...] = ()
    is_built_in: bool = False


@dataclass(frozen=True)
class Holder:
    """A process that has a device open. `group` is the pid of the command that it is part of."""

    pid: int
    group: int
    command: str


@dataclass(frozen=True)
class Frame:
    """One camera frame. Its pixels are decoded only on request."""

    number: int
    pixels: Callable[[], Image]


class Process(Protocol):
    """A started command, with all that it starts in turn."""

    @property
    def pid(self) -> int:
        """The process id."""

    def poll(self) -> int | None:
        """Return the exit code, or None while it runs."""

    def output(self) -> str:
        """Return the latest of what it wrote to standard output and error."""

    def interrupt(self) -> None:
        """Send it Ctrl-C, and return at once."""

    def stop(self) -> None:
        """End it and its children, and release what they hold."""


class Stream(Protocol):
    """A TCP connection or an open serial port."""

    def write(self, data: bytes) -> None:
        """Send all of `data`."""

    def read(self, timeout: float) -> bytes:
        """Return what has arrived, or nothing after `timeout`. Raises if the peer has closed."""

    def close(self) -> None:
        """Release it."""


class SerialRelay(Protocol):
    """Passes bytes unchanged between a program and a serial port, and keeps a copy."""

    @property
    def path(self) -> str:
        """What the program must open in place of the port."""

    def traffic(self) -> list[tuple[bool, bytes]]:
        """Return each piece since the last call, with whether it was the program that sent it."""

    def close(self) -> None:
        """Release the port."""


class Listener(Protocol):
    """A listening TCP port."""

    def accept(self, timeout: float) -> Stream | None:
        """Return the next connection, or None after `timeout`."""

    def close(self) -> None:
        """Release the port."""


class CanBus(Protocol):
    """A socket on a CAN link. Any number may be open on one link."""

    def send(self, frame: CanFrame) -> None:
        """Put a frame on the bus."""

    def receive(self, timeout: float) -> list[CanFrame]:
        """Return the frames that have arrived, oldest first, or none after `timeout`."""

    def close(self) -> None:
        """Release it."""


class CameraStream(Protocol):
    """A streaming camera."""

    def next_frame(self, timeout: float) -> Frame | None:
        """Return the newest frame not yet returned, or None after `timeout`."""

    def close(self) -> None:
        """Release the camera."""


class Host(Protocol):
    """The computer that a rig is plugged into."""

    @property
    def workspace(self) -> Workspace:
        """The rig's software."""

    def now(self) -> float:
        """Return the time on a clock that never goes back."""

    def sleep(self, seconds: float) -> None:
        """Let time pass."""

    def start(self, command: Command) -> Process:
        """Start a program."""

    def resolve_import(self, module: str, command: Command) -> ImportOrigin | None:
        """Say which file `command` would load for `module`, without running it."""

    def links(self) -> list[Link]:
        """List the network and CAN interfaces."""

    def route(self, address: str) -> str | None:
        """Name the interface on which an address is a neighbour. It sends nothing."""

    def configure_can(
        self, name: str, *, bitrate: int, rename: str, data_bitrate: int | None = None
    ) -> None:
        """Take a CAN link down, set its bit rate and name, and bring it up: as CAN FD, if asked."""

    def usb_devices(self) -> list[UsbDevice]:
        """List what is on the USB bus."""

    def serial_ports(self) -> list[SerialPort]:
        """List the serial ports."""

    def cameras(self) -> list[CameraInfo]:
        """List the depth cameras, which are reached through their SDK."""

    def video_nodes(self) -> list[VideoNode]:
        """List the Video4Linux nodes."""

    def device_node(self, path: str) -> str | None:
        """Return the device node that a path leads to, through any links, or None if none."""

    def holders(self, device: str) -> list[Holder]:
        """List the processes that hold a device node (by path) or a depth camera (by serial)."""

    def end(self, holder: Holder) -> None:
        """End a process that something else started. Ask the operator first."""

    def connect(self, address: str, port: int, timeout: float, latest_only: bool = False) -> Stream:
        """Open a TCP connection.

        With `latest_only`, a host may leave out a periodic packet that a newer one has outdated.
        """

    def listen(self, address: str, port: int) -> Listener:
        """Take a local TCP port."""

    def open_serial(self, path: str, baud: int) -> Stream:
        """Open a serial port, which nobody else can then open."""

    def relay_serial(self, path: str) -> SerialRelay:
        """Stand between a serial port and a program that is yet to open it."""

    def open_can(
        self, name: str, only: Collection[int] | None = None, latest_only: bool = False
    ) -> CanBus:
        """Open a socket on a CAN link that is up, perhaps with a filter on identifiers.

        With `latest_only`, a host may leave out all but the newest frame of each identifier.
        """

    def open_camera(self, serial: str, fps: int) -> CameraStream:
        """Start a depth camera's colour stream, which nobody else can then start."""

    def open_video(self, path: str, mode: VideoMode) -> CameraStream:
        """Start to capture from a Video4Linux node, which nobody else can then do."""


RUNNING_ON: ContextVar[Host] = ContextVar("RUNNING_ON")
"""Set by a Host inside each program that it runs."""


def this_host() -> Host:
    """Return the Host that runs the calling workspace program."""
    try:
        return RUNNING_ON.get()
    except LookupError:
        raise SpineError(
            "this program belongs to a rig's pipeline; run it with `spine-lab debug start`"
        ) from None


def facade(host: Host) -> Host:
    """Return an object with the members of Host alone, for code that must not see behind them."""
    members = (name for name in vars(Host) if not name.startswith("_"))
    return cast(Host, SimpleNamespace(**{name: getattr(host, name) for name in members}))
