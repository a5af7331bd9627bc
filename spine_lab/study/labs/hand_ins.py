"""Finds what students have handed in, and whose it is."""

import functools
import json
import os
import re
import shutil
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.study.labs.course import STUDENT_FILE, Student, StudentFile, notebook_of

MAX_BYTES, MAX_FILES = 200_000_000, 20_000

NO_NOTEBOOK = "no such notebook"

_IGNORED = ("__MACOSX", ".ipynb_checkpoints", ".venv", "venv", ".git", "__pycache__")


def hand_ins_at(folder: Path, students: list[Student]) -> list[Path]:
    """List the folders, zip files and notebooks in a folder, and in any that students share."""
    if not folder.is_dir():
        raise InputError(
            f"{folder}: expected a folder with a folder or a zip file for each student"
        )
    found = []
    for path in (path for path in sorted(folder.iterdir()) if path.name not in _IGNORED):
        if path.is_file() and _is_work(path):
            found.append(path)
        elif path.is_dir() and (inside := _files_in(path)):
            has_notebook = any(file.suffix.lower() == ".ipynb" for file in inside)
            is_own = has_notebook and not _is_shared(path, path.name, students)
            found += [path] if is_own else hand_ins_at(path, students)
    return found


def unpack(hand_in: Path, scratch: Path, students: list[Student]) -> None:
    """Copy a hand-in, so that grading changes nothing in it.

    Raises:
        InputError: It is too large, is no zip file, or has the work of several students.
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
            for member in members:
                member.filename = member.filename.replace("\\", "/")
                archive.extract(member, scratch)
    except (zipfile.BadZipFile, zlib.error, OSError, RuntimeError) as error:
        raise InputError(f"it cannot be unpacked: {error}") from None
    if _is_shared(scratch, hand_in.name, students):
        shutil.rmtree(scratch)  # So that it is not taken for the first student's.
        raise InputError("it holds several copies; unpack it among the hand-ins")


def owner_of(hand_in: Path, scratch: Path, students: list[Student]) -> tuple[Student | None, str]:
    """Return an unpacked hand-in's student, with a remark unless student.json identified them.

    `hand_in` is its path among the hand-ins.
    """
    if stated := _stated_owners(scratch, students):
        return stated[0], ""
    named = (_named_by(part, students) for part in reversed(hand_in.parts))
    if student := next(filter(None, [*named, *_named_inside(scratch, students)]), None):
        return student, "known only by its file name"
    return None, "not on the roster"


def _is_shared(folder: Path, name: str, students: list[Student]) -> bool:
    """Return whether a folder, called `name`, has the work of more than one student."""
    inside = _files_in(folder)
    if sum(path.name == STUDENT_FILE for path in inside) > 1:
        return True
    if (folder / STUDENT_FILE).is_file() or _named_by(name, students):
        return False  # A partner's name on a file does not make it the partner's.
    stated, named = _stated_owners(folder, students), _named_inside(folder, students)
    if len({student.folder for student in (*stated, *named)}) > 1:
        return True
    # Beside one student's work may lie a zip file, or a copy of the same lab by a stranger.
    entries = [path for path in folder.iterdir() if path.is_file() and _is_work(path)]
    is_unnamed = [not _named_by(path.name, students) for path in entries]
    has_zip = any(path.suffix.lower() == ".zip" for path in entries)
    return bool(stated or named) and (has_zip or (not stated and any(is_unnamed)))


def _stated_owners(folder: Path, students: list[Student]) -> list[Student]:
    found = []
    for path in (path for path in _files_in(folder) if path.name == STUDENT_FILE):
        with suppress(InputError):
            stated = files.load_json(path, StudentFile)
            found += [s for s in students if (s.folder, s.seed) == (stated.folder, stated.seed)]
    return found


def _named_inside(folder: Path, students: list[Student]) -> list[Student]:
    """List the students who are named in the paths of a folder's notebooks and zip files."""
    work = (path.relative_to(folder) for path in _files_in(folder) if _is_work(path))
    names = dict.fromkeys(part for path in work for part in path.parts)
    return [student for name in names if (student := _named_by(name, students))]


def _named_by(file_name: str, students: list[Student]) -> Student | None:
    """Return the one student whose folder, name or id is in a file's name."""
    words = _words(file_name)
    for key in ("folder", "name", "id"):
        own = ((student, _words(getattr(student, key))) for student in students)
        found = [(s, text) for s, text in own if text in words and len(text.strip().encode()) > 2]
        # "Ann Lee Smith" is not also "Ann Lee".
        longest = [s for s, text in found if not any(text in t and text != t for _, t in found)]
        if len(longest) == 1:
            return longest[0]
    return None


@functools.cache
def _words(text: str) -> str:
    """Return the words of any alphabet, without case or accents, with a space around each."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(["", *re.findall(r"[^\W_]+", "".join(letters).casefold()), ""])


def _is_work(path: Path) -> bool:
    return path.suffix.lower() in (".zip", ".ipynb") and not path.name.startswith("._")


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
        raise InputError(f"{found[0].name} is not a notebook" if found else NO_NOTEBOOK)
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
    """List a folder's files, at any depth. An environment inside it is not even entered."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _IGNORED]
        found += [Path(parent, name) for name in names if name not in _IGNORED]
    return sorted(path for path in found if path.is_file())


def _check_size(sizes: list[int]) -> None:
    if sum(sizes) > MAX_BYTES or len(sizes) > MAX_FILES:
        raise InputError(f"it is over the limit of {MAX_BYTES:,} bytes or {MAX_FILES:,} files")
