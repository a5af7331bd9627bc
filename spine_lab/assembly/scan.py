"""Lists what is plugged in and what is wrong with it, with no profile and no folder."""

import os
import shlex
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self, cast

from pydantic import BaseModel

from spine_lab.adapters import Host
from spine_lab.assembly.person import Person, Terminal
from spine_lab.assembly.twin import Twin
from spine_lab.devices.device import Device
from spine_lab.devices.registry import device_kinds
from spine_lab.devices.scanning import Attached, Trouble
from spine_lab.engine.data import shipped, template_names
from spine_lab.profile import load_profile
from spine_lab.profile.builder.from_command import COMMAND_FILE
from spine_lab.profile.command_line import CommandLine
from spine_lab.profile.stacks import stacks


class Scan(BaseModel, frozen=True):
    """What a scan has found. `command` makes a rig of it, and `note` says what that assumes."""

    devices: list[Attached]
    problems: list[Trouble]
    command: str
    note: str

    @classmethod
    def run(cls, twin: Twin | str | Path | None = None, yes: bool = False) -> Self:
        """Scan this computer, or a twin. With `yes`, ports of unknown adapters are opened too."""
        twin = Twin.open(twin) if isinstance(twin, str | Path) else twin
        may_open = Person(Terminal(), yes or twin is not None).confirm
        found: list[Attached | Trouble] = []
        families = {kind.FAMILY or driver: kind for driver, kind in device_kinds().items()}
        with twin.look_at() if twin else _this_computer() as host:
            for name, kind in families.items():
                try:
                    found.extend(kind.scan(host, may_open))
                except OSError as error:
                    found.append(Trouble.of_the_computer(name, error))
        devices = _once_each([item for item in found if isinstance(item, Attached)])
        problems = [item for item in found if isinstance(item, Trouble)]
        if not found:
            advice = "Plug the robot in, with a USB cable that carries data and not only power."
            problems = [Trouble(part="computer", evidence="nothing is attached", advice=advice)]
        command, note = _next_command(devices, twin)
        return cls(devices=devices, problems=problems, command=command, note=note)

    @property
    def headline(self) -> str:
        """One sentence on what was found."""
        return f"Devices: {len(self.devices)}. Problems: {len(self.problems) or 'none'}."

    def __str__(self) -> str:
        lines = [self.headline]
        for device in self.devices:
            lines += ["", f"{device.port}: {device.description}"]
            lines += [
                f"  {s.id:3}  {s.model}  firmware {s.firmware}  {s.volts:4.1f} V  "
                f"{s.temperature_c} °C  {', '.join(s.errors)}".rstrip()
                for s in device.servos
            ]
        for problem in self.problems:
            lines += [
                "",
                f"Problem with {problem.part}: {problem.evidence}.",
                f"  {problem.advice}",
            ]
        lines += ["", "To debug it as a rig:", textwrap.indent(self.command, "  "), self.note]
        return "\n".join(lines).rstrip()

    __repr__ = __str__


@contextmanager
def _this_computer() -> Iterator[Host]:
    if sys.platform == "linux":
        from spine_lab.hardware.linux_host import LinuxHost

        with LinuxHost(Path.cwd()) as host:
            yield host
    else:
        from spine_lab.hardware.portable_host import PortableHost

        yield cast(Host, PortableHost())


def _once_each(devices: list[Attached]) -> list[Attached]:
    """Leave out the video node of a camera that its own SDK has listed too."""
    listed = {d.usb_port for d in devices if d.usb_port and not d.port.startswith("/dev/video")}
    return [d for d in devices if not (d.port.startswith("/dev/video") and d.usb_port in listed)]


def _next_command(devices: list[Attached], twin: Twin | None) -> tuple[str, str]:
    """Return the `rig new` for a shipped profile that fits, or else for a stack's own command."""
    start = "spine-lab rig new my-rig"
    if twin:
        start += f" --twin {shlex.quote(str(twin.folder))}"
    kinds = {device.kind for device in devices}
    scannable = {driver for driver, kind in device_kinds().items() if _can_be_scanned_for(kind)}
    for name in template_names():
        drivers = {
            d.driver for d in load_profile(shipped("hardware", name, "profile")).devices.values()
        }
        if drivers & scannable and drivers & scannable <= kinds:
            note = f"These kinds of device fit the {name} profile. FOLDER is where its software is."
            return f"{start} --profile {name} --workspace FOLDER", note
    exported = _variables_of(twin) if twin else {}
    for stack in stacks().values():
        if suggestion := stack.suggest(devices, {**os.environ, **exported}):
            settings = "".join(f"{name}={shlex.quote(value)} " for name, value in exported.items())
            return f"{start} --command {shlex.quote(settings + suggestion[0])}", suggestion[1]
    return f"{start} --command 'COMMAND'", "COMMAND is what you type to teleoperate."


def _can_be_scanned_for(kind: type[Device]) -> bool:
    return any("scan" in vars(base) for base in kind.__mro__ if base is not Device)


def _variables_of(twin: Twin) -> dict[str, str]:
    """Return the variables that a twin's own command sets, with paths that hold anywhere."""
    workspace = twin.folder / "workspace"
    if not (workspace / COMMAND_FILE).is_file():
        return {}
    line = CommandLine.parse((workspace / COMMAND_FILE).read_text("utf-8"), {}, workspace)
    return {name: str(line.path(v)) for name, v in line.variables.items() if line.path(v).is_dir()}
