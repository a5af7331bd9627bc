"""Finds what students have handed in, and whose it is."""

import re
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.study.labs.course import TICKET, Student, Ticket, notebook_of, plain

MAX_BYTES, MAX_FILES = 200_000_000, 20_000

_LITTER = ("__MACOSX", ".ipynb_checkpoints", ".venv", "venv", ".git", "__pycache__")


def hand_ins_at(folder: Path) -> list[Path]:
    """List the folders and zip files in a folder."""
    if not folder.is_dir():
        raise InputError(
            f"{folder}: expected a folder with a folder or a zip file for each student"
        )
    found = (path for path in sorted(folder.iterdir()) if path.name not in _LITTER)
    return [path for path in found if path.is_dir() or path.suffix.lower() == ".zip"]


def unpack(hand_in: Path, scratch: Path) -> None:
    """Copy a hand-in, so that grading changes nothing in it.

    Raises:
        InputError: It is too large, or is no zip file.
    """
    try:
        if hand_in.is_dir():
            kept = [path for path in _files_in(hand_in) if not path.is_symlink()]
            _demand_small([path.stat().st_size for path in kept])
            for path in kept:
                (copy := scratch / path.relative_to(hand_in)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                shutil.copyfile(path, copy)
            return
        with zipfile.ZipFile(hand_in) as archive:
            members = [
                m for m in archive.infolist() if set(_LITTER).isdisjoint(m.filename.split("/"))
            ]
            _demand_small([member.file_size for member in members])
            for member in members:
                member.filename = member.filename.replace("\\", "/")
                archive.extract(member, scratch)
    except (zipfile.BadZipFile, zlib.error, OSError, RuntimeError) as error:
        raise InputError(f"it cannot be unpacked: {error}") from None


def owner_of(hand_in: Path, scratch: Path, students: list[Student]) -> Student | None:
    """Return whose an unpacked hand-in is: by its ticket, or else by its name."""
    for path in (path for path in _files_in(scratch) if path.name == TICKET):
        with suppress(InputError):
            ticket = files.load_json(path, Ticket)
            if found := [s for s in students if (s.folder, s.seed) == (ticket.folder, ticket.seed)]:
                return found[0]
    words = f"-{plain(hand_in.stem if hand_in.is_file() else hand_in.name)}-"
    for key in ("folder", "id", "name"):
        found = [s for s in students if (own := plain(getattr(s, key))) and f"-{own}-" in words]
        if len(found) == 1:
            return found[0]
    return None


def notebook_in(scratch: Path, lab: int) -> Path | None:
    """Return a lab's notebook: the one with its proper name, or else one that was renamed."""
    named = re.compile(rf"lab\W?_?{lab}(?!\d).*\.ipynb$", re.IGNORECASE)
    found = (path for path in _files_in(scratch) if named.search(path.name))
    return min(found, key=lambda path: path.name != notebook_of(lab).name, default=None)


def _files_in(folder: Path) -> list[Path]:
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [path for path in found if set(_LITTER).isdisjoint(path.relative_to(folder).parts)]


def _demand_small(sizes: list[int]) -> None:
    if sum(sizes) > MAX_BYTES or len(sizes) > MAX_FILES:
        raise InputError(f"it is over the limit of {MAX_BYTES:,} bytes or {MAX_FILES:,} files")
