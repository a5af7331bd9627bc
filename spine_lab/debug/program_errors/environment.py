"""The Python environment of a program: what is installed in it, and how to change that."""

import re
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from pydantic import BaseModel, ValidationError

from spine_lab.adapters import ImportOrigin
from spine_lab.debug.program_errors.probe import Probe
from spine_lab.devices.findings import Replacement
from spine_lab.devices.registry import GROUP, device_kind
from spine_lab.engine.errors import SpineError
from spine_lab.engine.plugins import plugin_names

_LIBRARIES = {
    "OpenGL": "pyopengl",
    "PIL": "pillow",
    "attr": "attrs",
    "dotenv": "python-dotenv",
    "em": "empy",
    "pinocchio": "pin",
    "rerun": "rerun-sdk",
    "rtde_control": "ur-rtde",
    "rtde_receive": "ur-rtde",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "socketio": "python-socketio",
    "usb": "pyusb",
    "websocket": "websocket-client",
    "yaml": "pyyaml",
    "zmq": "pyzmq",
}
"""By module: its package on PyPI, where a guess would install somebody else's."""

READER, READING_S = Path(__file__).with_name("package_reader.py"), 10.0


class Package(BaseModel):
    """What `package_reader` has found."""

    version: str = ""
    providers: list[tuple[str, str, str]] = []
    """The name, version and installer of each distribution that has brought the module."""
    is_defined: bool = False
    """Whether it has the class or the function that was asked for."""
    names: list[str] = []
    """The members or the arguments of that."""
    beside: list[str] = []
    """The other names in the same file."""


def known_packages() -> dict[str, str]:
    """Return the PyPI package of each common module, and of those that devices are driven with."""
    packages = dict(_LIBRARIES)
    for driver in plugin_names(GROUP):
        with suppress(SpineError):  # A broken plug-in is reported where a profile uses it.
            packages |= device_kind(driver).PACKAGES
    return packages


def read_package(probe: Probe, module: str, origin: ImportOrigin, name: str = "") -> Package:
    """Read a package's metadata, and its source for a name. Nothing of it is run."""
    host = probe.context.host
    path = origin.path if origin.path.startswith("~") else str(host.workspace.root / origin.path)
    argv = ("python", "-I", str(READER), path, module, name)
    reader, deadline = host.start(replace(probe.run.command, argv=argv)), host.now() + READING_S
    while reader.poll() is None and host.now() < deadline:
        host.sleep(0.02)
    reader.stop()
    try:
        return Package.model_validate_json(reader.output().strip().rpartition("\n")[2])
    except ValidationError:  # It has failed, or was not done in time.
        return Package()


def origin_of(probe: Probe, module: str) -> ImportOrigin | None:
    """Ask the program's Python where a module comes from."""
    return probe.context.host.resolve_import(module, probe.run.command)


def pip_install(probe: Probe, wanted: str) -> str:
    """Return the command that installs a package for the program."""
    return f"{probe.python()} -m pip install {shlex.quote(wanted)}"


def export(probe: Probe, assignment: str) -> tuple[str, Replacement | None]:
    """Return the step that sets a variable for the program, and the edit if it has a script."""
    line, script = f"export {assignment}", probe.script()
    edit = Replacement(file=script, line=0, old="", new=line) if script else None
    return f"Have `{line}` run before {probe.run.name} starts.", edit


def requirement_for(probe: Probe, module: str) -> str | None:
    """Return the line of a requirements file or a pyproject.toml that asks for a module."""
    paths = sorted(probe.software.paths, key=lambda path: path.count("/"))
    for path in (
        p for p in paths if re.search(r"(^|/)(requirements[\w-]*\.txt|pyproject\.toml)$", p)
    ):
        for line in (probe.software.text(path) or "").splitlines():
            with suppress(InvalidRequirement):
                requirement = Requirement(line.partition(" #")[0].strip("\ufeff \t\",'"))
                if (
                    canonicalize_name(requirement.name) in package_names(module)
                    and not requirement.url
                ):
                    return str(requirement)
    return None


def package_names(module: str) -> list[str]:
    """List what a module's package may be called, the likeliest first."""
    return [canonicalize_name(name) for name in (known_packages().get(module, module), module)]
