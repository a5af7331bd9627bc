"""Finds the folders that ship with the package: sim/, hardware/, datasets/, notebooks/."""

from pathlib import Path

from spine_lab.engine.errors import choose

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(*parts: str) -> Path:
    """Return a path under the shipped folders, in an installed wheel or in a checkout."""
    packed = _PACKAGE / "_data"
    return (packed if packed.is_dir() else _PACKAGE.parent).joinpath(*parts)


def dataset_names(folder: str) -> list[str]:
    """List the ids of the files in a folder of datasets/."""
    return sorted(path.stem for path in shipped("datasets", folder).glob("*.yaml"))


def named_or_file(source: str | Path, folder: str, what: str) -> Path:
    """Return the shipped file that has an id, or else the user's file that a path names."""
    path = Path(source)
    if isinstance(source, str) and not path.suffix and path.name == source and not path.is_file():
        return shipped("datasets", folder, f"{choose(source, dataset_names(folder), what)}.yaml")
    return path


def rig_names() -> list[str]:
    """List the rigs whose twins ship with spine_lab."""
    return sorted(path.parent.name for path in shipped("sim", "rigs").glob("*/rig.yaml"))


def template_names() -> list[str]:
    """List the profiles of vendors' stacks that ship with spine_lab."""
    return sorted(path.parent.name for path in shipped("hardware").glob("*/profile"))
