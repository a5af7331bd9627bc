"""A served twin as LinuxHost meets it: real processes and real bytes, on simulated devices."""

import os
import sys
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from spine_lab.adapters import CameraInfo, CanFrame, Frame, Link, SerialPort, UsbDevice
from spine_lab.hardware import usb
from spine_lab.hardware.inventory import SystemInventory
from spine_lab.hardware.linux_host import LinuxHost
from spine_lab.sim.served.control import Remote

POLL_S = 0.004
T = TypeVar("T")


def _poll(ask: Callable[[], T], timeout: float) -> T:
    deadline = time.monotonic() + timeout
    while not (answer := ask()) and time.monotonic() < deadline:
        time.sleep(POLL_S)
    return answer


class _Opened:
    """A CAN socket or a camera. It has a connection of its own, and lasts as long as that does."""

    def __init__(self, folder: Path, *request: Any) -> None:
        self._remote = Remote(folder)
        try:
            self._remote.call(*request)
        except OSError:
            self._remote.close()
            raise

    def send(self, frame: CanFrame) -> None:
        self._remote.call("socket.send", frame)

    def receive(self, timeout: float) -> list[CanFrame]:
        return list(_poll(lambda: self._remote.call("socket.receive", 0), timeout))

    def next_frame(self, timeout: float) -> Frame | None:
        number = _poll(lambda: self._remote.call("frame_number"), timeout)
        return Frame(number, lambda: self._remote.call("pixels")) if number else None

    def close(self) -> None:
        with closing(self._remote), suppress(OSError):
            self._remote.call("close")


class ServedInventory:
    """The Inventory of a served twin. With a cable, the network is the system's own."""

    def __init__(self, folder: Path, remote: Remote) -> None:
        self._folder, self._call = folder, remote.call
        self._system = SystemInventory() if remote.call("has_cable") else None

    def links(self) -> list[Link]:
        links: list[Link] = self._call("host.links")
        return (
            self._system.links() + [k for k in links if k.kind == "can"] if self._system else links
        )

    def route(self, address: str) -> str | None:
        return self._system.route(address) if self._system else self._call("host.route", address)

    def configure_can(self, name: str, *, bitrate: int, rename: str) -> None:
        self._call("host.configure_can", name, bitrate=bitrate, rename=rename)

    def usb_devices(self) -> list[UsbDevice]:
        return list(self._call("host.usb_devices"))

    def serial_ports(self) -> list[SerialPort]:
        return list(self._call("host.serial_ports"))

    def cameras(self) -> list[CameraInfo]:
        return list(self._call("host.cameras"))

    def open_can(self, name: str, only: Collection[int] | None = None) -> _Opened:
        return _Opened(self._folder, "open_can", name, only)

    def open_camera(self, serial: str, fps: int) -> _Opened:
        return _Opened(self._folder, "open_camera", serial, fps, os.getpid())

    def endpoint(self, address: str, port: int) -> tuple[str, int]:
        return (address, port) if self._system else self._call("endpoint", address, port)

    def node(self, path: str) -> str:
        return str(self._call("node", path, to_open=True)[0])

    def pids_holding(self, device: str) -> list[int]:
        if device not in [port.path for port in self.serial_ports()]:
            return list(self._call("pids_holding", device))
        terminal, server = self._call("node", device)
        return [pid for pid in usb.holders([terminal]) if pid != server]


class RemoteOperator:
    """The simulated operator of a served twin. Each of its methods is called there."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote

    def __getattr__(self, method: str) -> Any:
        return partial(self._remote.call, f"operator.{method}")


def served_host(
    folder: Path, remote: Remote, workspace: Path, variables: Mapping[str, str] | None = None
) -> LinuxHost:
    """Return a LinuxHost on a served twin, whose programs find the same through `this_host()`."""
    python = (sys.executable, "-m", "spine_lab.assembly.program", str(folder))
    inventory = ServedInventory(folder, remote)
    return LinuxHost(workspace, inventory, python=python, variables=variables)
