"""LinuxHost: the computer that a real rig is plugged into."""

import json
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from spine_lab.adapters import CanBus, Command, Holder, ImportOrigin, Workspace
from spine_lab.adapters.python_options import split_options
from spine_lab.engine.errors import DeviceError, InputError
from spine_lab.hardware import process_tree
from spine_lab.hardware.inventory import Inventory, SystemInventory
from spine_lab.hardware.processes import LinuxProcess, login_variables, script_for
from spine_lab.hardware.serial_port import SerialStream
from spine_lab.hardware.serial_relay import TerminalRelay
from spine_lab.hardware.streams import TcpListener, TcpStream

PROBE_TIMEOUT = 30.0

_WHERE_IS = """
import importlib.machinery, importlib.util, json, os, site, sys
sys.path[0] = os.path.abspath(sys.argv[2])
def where(spec):
    return spec.origin or list(spec.submodule_search_locations)[0]
name, found = sys.argv[1], None
if spec := importlib.util.find_spec(name):
    path = where(spec)
    specs = [importlib.machinery.PathFinder.find_spec(name, [folder]) for folder in sys.path]
    others = [where(other) for other in specs if other and other.origin and where(other) != path]
    in_user_site = path.startswith(site.getusersitepackages() + os.sep)
    found = [path, in_user_site, "".join(others[:1]), "%d.%d" % sys.version_info[:2]]
print(json.dumps(found))
"""
"""Runs in the command's own Python, which may be as old as 3.8."""


class LinuxHost:
    """A Host. Use it in a `with` block, which ends all that it has started."""

    def __init__(
        self,
        workspace: Path,
        inventory: Inventory | None = None,
        *,
        programs: Mapping[str, Sequence[str]] | None = None,
        variables: Mapping[str, str] | None = None,
        python_path: str | None = None,
    ) -> None:
        """Open the computer.

        Args:
            workspace: The folder that commands run in.
            inventory: What is plugged in; by default, what the system says.
            programs: What some programs stand for, such as `python` where an environment names
                no interpreter.
            variables: What commands inherit; by default, little more than a login has.
            python_path: A folder that goes before each command's own PYTHONPATH.
        """
        self.workspace = Workspace(workspace)
        self._inventory = inventory = inventory or SystemInventory()
        self.links, self.route = inventory.links, inventory.route
        self.usb_devices, self.serial_ports = inventory.usb_devices, inventory.serial_ports
        self.cameras, self.open_camera = inventory.cameras, inventory.open_camera
        self.video_nodes, self.open_video = inventory.video_nodes, inventory.open_video
        self.device_node = inventory.device_node
        self.configure_can = inventory.configure_can
        self._programs, self._variables = programs or {}, variables or login_variables()
        self._python_path = python_path
        inherited = self._variables.get(process_tree.MARK, "")
        self._is_nested, self._mark = bool(inherited), f"{inherited}{secrets.token_hex(8)}/"
        self._processes: list[LinuxProcess] = []
        self._watchdog: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "LinuxHost":
        return self

    def __exit__(self, *error: object) -> None:
        if self._processes:
            process_tree.end_tree(self._mark)
        for process in self._processes:
            process.poll()
        if self._watchdog:
            self._watchdog.kill()
            self._watchdog.wait()
            self._watchdog = None

    def now(self) -> float:
        """Return the time on a clock that never goes back."""
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        """Let time pass."""
        time.sleep(max(seconds, 0))

    def start(self, command: Command) -> LinuxProcess:
        """Start a program, which will not outlive this process."""
        if not (self._watchdog or self._is_nested):
            self._watchdog = process_tree.start_watchdog(self._mark)
        script = script_for(command, self._programs, self._python_path)
        mark = f"{self._mark}{len(self._processes)}/"
        process = LinuxProcess(script, self.workspace.root, self._variables, mark, self._is_nested)
        self._processes.append(process)
        return process

    def resolve_import(self, module: str, command: Command) -> ImportOrigin | None:
        """Ask the command's own Python which file it would load."""
        beside = str(Path(*split_options(command.argv[1:])[1][:1]).parent)
        probe = self.start(replace(command, argv=("python", "-c", _WHERE_IS, module, beside)))
        deadline = self.now() + PROBE_TIMEOUT
        while probe.poll() is None and self.now() < deadline:
            self.sleep(0.02)
        probe.stop()
        last_line = (probe.output().splitlines() or ["it did not answer"])[-1]
        if probe.poll() != 0:
            raise InputError(f"Python does not start in that environment: {last_line}")
        found = json.loads(last_line)
        return ImportOrigin(*found) if found else None

    def holders(self, device: str) -> list[Holder]:
        """List the processes that hold a device node (by path) or a depth camera (by serial)."""
        found = self._inventory.other_holders(device)
        for pid in self._inventory.pids_holding(device):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                mark = process.environ().get(process_tree.MARK, "")
                group = next((p.pid for p in self._processes if mark.startswith(p.mark)), pid)
                found.append(Holder(pid, group, " ".join(process.cmdline())))
        return found

    def end(self, holder: Holder) -> None:
        """End a process, if that pid is still the one that the operator was asked about."""
        with suppress(psutil.Error):
            process = psutil.Process(holder.pid)
            if " ".join(process.cmdline()) == holder.command and holder.pid != os.getpid():
                process_tree.end([process])

    def connect(
        self, address: str, port: int, timeout: float, latest_only: bool = False
    ) -> TcpStream:
        """Open a TCP connection."""
        return TcpStream(socket.create_connection(self._inventory.endpoint(address, port), timeout))

    def listen(self, address: str, port: int) -> TcpListener:
        """Take a local TCP port."""
        return TcpListener(address, port)

    def open_can(
        self, name: str, only: Collection[int] | None = None, latest_only: bool = False
    ) -> CanBus:
        """Open a socket on a CAN link that is up."""
        return self._inventory.open_can(name, only)

    def open_serial(self, path: str, baud: int) -> SerialStream:
        """Open a serial port, unless it is in use."""
        return SerialStream(self._free_port(path), baud)

    def relay_serial(self, path: str) -> TerminalRelay:
        """Stand between a serial port and a program that is yet to open it."""
        return TerminalRelay(self._free_port(path))

    def _free_port(self, path: str) -> str:
        """Return a serial port's node, unless it is in use: two programs would garble it."""
        node = self._inventory.node(path)
        if self._inventory.pids_holding(path):
            raise DeviceError(f"could not open port {path}: Device or resource busy")
        return node
