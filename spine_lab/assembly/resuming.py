"""Gives a notebook cell its rig back after a restart of the kernel, while its case is open."""

import hashlib
import itertools
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from spine_lab.assembly.person import in_a_notebook
from spine_lab.debug.journals import Journals
from spine_lab.engine import files
from spine_lab.engine.errors import InputError

FILE = ".origin.json"
RIGS = Path("rigs")

_cells_run: set[str] = set()


class Origin(files.Stored):
    """What a notebook did to set a rig up. It has digests only, so it gives no fault away."""

    cell: str
    """Of the notebook's name, the cell's code and the rig's arguments."""
    injected: list[str] = []
    twin: str = ""
    """The name of the folder of the twin that stands in for its hardware."""


@dataclass(frozen=True)
class Place:
    """The folder for a rig whose user named none."""

    folder: Path
    origin: Origin | None = None
    is_resumed: bool = False

    def claim(self, twin: str = "") -> None:
        """Note in a folder that has just been made which cell made it, if one did."""
        if self.origin:
            _save(self.folder, self.origin.model_copy(update={"twin": twin}))


def place_for(name: str, *arguments: object) -> Place:
    """Return a new folder under ./rigs, or the one that the running cell made in an earlier kernel.

    A cell that is run again in the same kernel gets a new one, as does one whose case has ended.
    """
    numbered = (RIGS / f"{name}-{number}" for number in itertools.count(1))
    new = next(path for path in numbered if not path.exists()).resolve()
    if (code := _running_cell()) is None:
        return Place(new)
    notebook = Path(os.environ.get("JPY_SESSION_NAME", "")).name
    cell = _digest(notebook, code, name, arguments)
    is_first_run, origins = cell not in _cells_run, dict(_origins())
    _cells_run.add(cell)
    if earlier := [folder for folder, origin in origins.items() if origin.cell == cell]:
        last = max(earlier, key=lambda folder: (len(folder.name), folder.name))
        users = [last, *(folder for folder, o in origins.items() if o.twin == last.name)]
        histories = [Journals(folder).history for folder in users]
        if is_first_run and any(history.is_open for history in histories):
            print(f"Resumed {last}, whose case is open. For a fresh rig, run this cell again.")
            return Place(last.resolve(), origins[last], is_resumed=True)
        if any(history.events for history in histories):
            print(f"This is a fresh rig. The earlier one is still in {last}, with its case.")
    return Place(new, Origin(cell=cell))


class Injections:
    """Keeps a notebook that is run again from breaking its resumed twin a second time."""

    def __init__(self, place: Place) -> None:
        self._folder, self._origin = place.folder, place.origin
        self._made_before = list(place.origin.injected) if place.origin else []

    def is_repeated(self, *arguments: object) -> bool:
        """Say whether an earlier kernel made this injection. If not, note that this one has."""
        if (digest := _digest(arguments)) in self._made_before:
            self._made_before.remove(digest)
            return True
        if self._origin:
            self._origin.injected.append(digest)
            _save(self._folder, self._origin)
        return False


def _running_cell() -> str | None:
    if not in_a_notebook():
        return None
    return str(sys.modules["IPython"].get_ipython().history_manager.input_hist_raw[-1])


def _origins() -> Iterator[tuple[Path, Origin]]:
    for path in RIGS.glob(f"*/{FILE}"):
        with suppress(InputError):  # A damaged one costs only the resuming.
            yield path.parent, files.validate(files.load_json_data(path), Origin, path)


def _save(folder: Path, origin: Origin) -> None:
    files.write_text(folder / FILE, origin.model_dump_json(indent=1))


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
