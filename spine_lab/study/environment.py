"""The installed software that a trial's result depends on."""

import hashlib
import platform
import site
import sysconfig
from contextlib import suppress
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

from spine_lab.engine.data import shipped

_PACKAGE = Path(__file__).resolve().parents[1]
_NOT_IN_TRIALS = ("_data/", "cli/", "ui/", "study/labs/")
_SOLVERS = ("cvxpy", "highspy", "networkx", "numpy", "scipy")

_INSTALLED: list[str | Path] = [
    *map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
    _PACKAGE,
    shipped("sim"),
    shipped("hardware"),
]


def digest(*parts: str | bytes) -> str:
    """Return a short hash of some texts, in their order."""
    total = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="backslashreplace") if isinstance(part, str) else part
        total.update(hashlib.sha256(data).digest())
    return total.hexdigest()[:16]


def build() -> str:
    """Hash spine_lab's code, rigs and worlds. A clone changes them under one version number."""
    paths = {path.relative_to(_PACKAGE).as_posix(): path for path in _PACKAGE.rglob("*.py")}
    for path in (*shipped("sim").rglob("*"), *shipped("hardware").rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            paths[f"/{path.relative_to(shipped()).as_posix()}"] = path
    return digest(
        *(
            digest(name, path.read_bytes().replace(b"\r\n", b"\n"))
            for name, path in sorted(paths.items())
            if not name.startswith(_NOT_IN_TRIALS) and not path.name.startswith(".")
        )
    )


@cache
def running_build() -> str:
    """Return the build that this process runs: the one that it first saw."""
    return build()


def versions(physics: str = "") -> dict[str, str]:
    """Return the versions that a row states."""
    found = {"spine_lab": metadata.version("spine-lab"), "build": running_build()}
    found["python"] = platform.python_version()
    with suppress(ImportError, ValueError):
        is_mujoco = physics == "mujoco"  # It comes in either of two distributions.
        found["engine"] = (
            import_module(physics).__version__ if is_mujoco else metadata.version(physics)
        )
    return found


def solver_versions() -> list[str]:
    """Return the versions of the numerical libraries."""
    return [found.version for name in _SOLVERS for found in metadata.distributions(name=name)]


def plugin_modules() -> list[str]:
    """List the modules of the devices, twins and stacks that other packages add."""
    points = metadata.entry_points()
    groups = [group for group in points.groups if group.startswith("spine_lab.")]
    modules = {point.module for group in groups for point in points.select(group=group)}
    return sorted(name for name in modules if not name.startswith("spine_lab."))


@cache
def is_installed(path: str) -> bool:
    """Say whether a file is Python's, spine_lab's or an installed package's, not the user's."""
    file = Path(path).resolve()
    return any(file.is_relative_to(Path(folder).resolve()) for folder in _INSTALLED)


def package_digest(package: str) -> str:
    """Hash an installed package by its installer's record of each of its files."""
    records = [
        line
        for name in sorted(set(_distributions().get(package, ())))
        for found in metadata.distributions(name=name)
        for line in (found.read_text("RECORD") or f"{package} {found.version}").splitlines()
    ]
    return digest(*(line for line in records if line.startswith(package) and ".pyc" not in line))


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())
