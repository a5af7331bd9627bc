"""Serials, ports and addresses: what was last seen of each part. They lie outside the seal."""

from pathlib import Path

from spine_lab.devices.context import Bindings
from spine_lab.engine import files

FILE = "bindings.yaml"


class _BindingsFile(files.Versioned):
    bindings: Bindings = {}


def load_bindings(rig_folder: Path) -> Bindings:
    """Read a rig's bindings. A rig whose parts were never seen has none."""
    path = rig_folder / FILE
    return files.load(path, _BindingsFile).bindings if path.exists() else {}


def save_bindings(rig_folder: Path, bindings: Bindings) -> None:
    """Write a rig's bindings."""
    comment = "Where each part was last seen. The debugger updates this from live evidence."
    files.save(rig_folder / FILE, _BindingsFile(bindings=bindings), comment)
