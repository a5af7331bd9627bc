"""The USB bus as sysfs shows it, and who has a device node open."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil

from spine_lab.adapters import UsbDevice

_SOCKET = re.compile(r"(?:^|/)(\d+-\d+(?:\.\d+)*)(?=[/:-]|$)")


def socket_in(path: str) -> str | None:
    """Return the USB socket, such as 1-2.3, that a sysfs path or a port's location leads to."""
    found: list[str] = _SOCKET.findall(path)
    return found[-1] if found else None


def devices(sysfs: Path) -> list[UsbDevice]:
    """List what is on the bus. One that leaves meanwhile is left out."""
    found = []
    for folder in sorted((sysfs / "bus/usb/devices").glob("[0-9]*")):
        with suppress(OSError, ValueError):
            vendor, product, speed, address = _read(
                folder, "idVendor", "idProduct", "speed", "devnum"
            )
            megabits = int(float(speed))
            found.append(UsbDevice(folder.name, f"{vendor}:{product}", megabits, int(address)))
    return found


def camera_nodes(sysfs: Path, socket: str) -> list[str]:
    """List the nodes by which a camera can be held: its video devices, and its raw USB device."""
    folder = sysfs / "bus/usb/devices" / socket
    nodes = [f"/dev/{video.name}" for video in sorted(folder.glob("*/video4linux/video*"))]
    with suppress(OSError, ValueError):
        bus, number = map(int, _read(folder, "busnum", "devnum"))
        nodes.append(f"/dev/bus/usb/{bus:03}/{number:03}")
    return nodes


def holders(nodes: Collection[str]) -> list[int]:
    """List the processes, of those that this user may see into, that have one of `nodes` open."""
    wanted = {Path(node).resolve() for node in nodes}
    return [pid for pid in psutil.pids() if not wanted.isdisjoint(_open_files(pid))]


def _open_files(pid: int) -> list[Path]:
    """Read the descriptors directly, as psutil lists only regular files."""
    found = []
    with suppress(OSError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                found.append(descriptor.readlink())
    return found


def _read(folder: Path, *names: str) -> list[str]:
    return [(folder / name).read_text(encoding="ascii").strip() for name in names]
