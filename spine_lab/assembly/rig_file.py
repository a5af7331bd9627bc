"""The file that marks a rig folder. It can be read without loading a twin or a debugger."""

from pathlib import Path

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.sim.layout import WORLD_FILE

RIG_FILE = "rig.yaml"


class RigFile(files.Versioned):
    """Marks a rig folder. `twin` is the folder of a twin that stands in for its hardware."""

    twin: str | None = None


def read_rig_file(folder: str | Path) -> RigFile:
    """Read the file of a real rig's folder."""
    if not (path := Path(folder, RIG_FILE)).is_file():
        makers = "`spine-lab rig new` or `spine-lab twin new`"
        raise InputError(f"{folder}: not a rig folder; make one with {makers}")
    return files.load(path.absolute(), RigFile)


def twin_folder(folder: Path) -> Path | None:
    """Return the folder of the twin that a rig is, or that stands in for its hardware."""
    if (folder / WORLD_FILE).is_file():
        return folder.resolve()
    twin = read_rig_file(folder).twin
    return (folder / twin).resolve() if twin else None
