"""Finds what students have handed in, and whose it is."""

import json
import re
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.study.labs.course import STUDENT_FILE, Student, StudentFile, notebook_of, slugify

MAX_BYTES, MAX_FILES = 200_000_000, 20_000

_IGNORED = ("__MACOSX", ".ipynb_checkpoints", ".venv", "venv", ".git", "__pycache__")


def hand_ins_at(folder: Path) -> list[Path]:
    """List the folders, zip files and notebooks in a folder, and in any that has several."""
    if not folder.is_dir():
        raise InputError(
            f"{folder}: expected a folder with a folder or a zip file for each student"
        )
    found = []
    for path in (path for path in sorted(folder.iterdir()) if path.name not in _IGNORED):
        inside = [file.name.lower() for file in _files_in(path)] if path.is_dir() else []
        is_own = any(name.endswith(".ipynb") for name in inside) and inside.count(STUDENT_FILE) < 2
        if is_own or (path.is_file() and path.suffix.lower() in (".zip", ".ipynb")):
            found.append(path)
        elif inside:
            found += hand_ins_at(path)
    return found


def unpack(hand_in: Path, scratch: Path) -> None:
    """Copy a hand-in, so that grading changes nothing in it.

    Raises:
        InputError: It is too large, or is no zip file.
    """
    try:
        if hand_in.is_dir():
            kept = [path for path in _files_in(hand_in) if not path.is_symlink()]
            _check_size([path.stat().st_size for path in kept])
            for path in kept:
                copy = scratch / path.relative_to(hand_in)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
            return
        if hand_in.suffix.lower() == ".ipynb":
            _check_size([hand_in.stat().st_size])
            shutil.copy(hand_in, scratch)
            return
        with zipfile.ZipFile(hand_in) as archive:
            members = [
                m for m in archive.infolist() if set(_IGNORED).isdisjoint(m.filename.split("/"))
            ]
            _check_size([member.file_size for member in members])
            if sum(member.filename.endswith(STUDENT_FILE) for member in members) > 1:
                raise InputError("it holds several copies; unpack it among the hand-ins")
            for member in members:
                member.filename = member.filename.replace("\\", "/")
                archive.extract(member, scratch)
    except (zipfile.BadZipFile, zlib.error, OSError, RuntimeError) as error:
        raise InputError(f"it cannot be unpacked: {error}") from None


def owner_of(hand_in: Path, scratch: Path, students: list[Student]) -> tuple[Student | None, str]:
    """Return an unpacked hand-in's student, with a remark unless student.json identified them."""
    for path in (path for path in _files_in(scratch) if path.name == STUDENT_FILE):
        with suppress(InputError):
            student_file = files.load_json(path, StudentFile)
            if found := [
                s
                for s in students
                if (s.folder, s.seed) == (student_file.folder, student_file.seed)
            ]:
                return found[0], ""
    words = f"-{slugify(hand_in.name, 255)}-"
    for key in ("folder", "name", "id"):
        own = ((student, slugify(getattr(student, key), 255)) for student in students)
        found = [student for student, slug in own if len(slug) > 2 and f"-{slug}-" in words]
        if len(found) == 1:
            return found[0], "known only by its file name"
    return None, "not on the roster"


def notebook_in(scratch: Path, lab: int) -> tuple[Path, str]:
    """Return the notebook of a lab that has been worked on, and a remark if several have.

    Raises:
        InputError: There is none that can be read.
    """
    named, blank = re.compile(rf"lab\W?_?{lab}(?!\d).*\.ipynb$", re.IGNORECASE), notebook_of(lab)
    found = [path for path in _files_in(scratch) if named.search(path.name)]
    cells = {path: _code_of(path) for path in found}
    readable = {path: code for path, code in cells.items() if code}
    if not readable:
        raise InputError(f"{found[0].name} is not a notebook" if found else "no such notebook")
    untouched = _code_of(blank)
    worked = [path for path, code in readable.items() if code != untouched]
    chosen = min(worked or readable, key=lambda path: path.name != blank.name)
    remark = f"{chosen.name} was taken, of {len(worked)}" if len(worked) > 1 else ""
    return chosen, remark


def _code_of(notebook: Path) -> list[str]:
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        return [code for c in cells if c["cell_type"] == "code" and (code := "".join(c["source"]))]
    except (ValueError, TypeError, KeyError, RecursionError):
        return []


def _files_in(folder: Path) -> list[Path]:
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [path for path in found if set(_IGNORED).isdisjoint(path.relative_to(folder).parts)]


def _check_size(sizes: list[int]) -> None:
    if sum(sizes) > MAX_BYTES or len(sizes) > MAX_FILES:
        raise InputError(f"it is over the limit of {MAX_BYTES:,} bytes or {MAX_FILES:,} files")
