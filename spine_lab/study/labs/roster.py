"""Reads a class list as a spreadsheet saves it: .xlsx, or text in any of Excel's forms."""

import csv
import io
import re
import zipfile
from collections import Counter
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from spine_lab.engine import files
from spine_lab.engine.errors import InputError

MAX_STUDENTS = 2000

_FIRST, _LAST = ("first name", "given name", "forename"), ("last name", "surname", "family name")
_NAMES = (("name",), ("full name",), ("student name",), ("student",), *product(_FIRST, _LAST))
_WORDS = "|".join(names[0].replace(" ", ".") for names in _NAMES)
_HEADING = re.compile(rf'(?i)(^|[\t,;"])\s*({_WORDS})\s*($|[\t,;"])')
_NO_STUDENT = ("Points Possible",)
"""A row that Canvas adds."""

_IDS = ("id", "student id", "student number", "email", "e mail", "email address")


class RosterEntry(NamedTuple):
    """One student. The id is empty if the roster has none."""

    name: str
    id: str


def load_roster(path: Path) -> list[RosterEntry]:
    """Read the students, under a row of headings.

    Raises:
        InputError: The message names the file, and what it lacks.
    """
    files.demand_file(path)
    try:
        table = _sheet(path) if path.suffix.lower() == ".xlsx" else _text(path)
    except (csv.Error, zipfile.BadZipFile, KeyError):
        raise InputError(f"{path}: not a table; save it as .xlsx or as CSV") from None
    tidy = ([" ".join(cell.split()) for cell in row] for row in table)
    rows = [row for row in tidy if any(row) and row[0] not in _NO_STUDENT]
    for number, headings in enumerate(rows[:10]):
        keys = [re.sub(r"[_-]", " ", heading.lower()) for heading in headings]
        if named := next((names for names in _NAMES if set(names) <= set(keys)), None):
            rows = rows[number + 1 :]
            break
    else:
        wanted = "a column `name`, or `first name` and `last name`, in an .xlsx or CSV file"
        raise InputError(f"{path}: it needs {wanted}; it begins {str(rows[:1])[:80]}")
    if not 0 < len(rows) <= MAX_STUDENTS:
        raise InputError(f"{path}: a class has 1 to {MAX_STUDENTS:,} students, not {len(rows):,}")
    students = []
    for row in rows:
        cells = dict(zip(keys, row, strict=False))
        name = " ".join(cells.get(key, "") for key in named).strip()
        if not name or any(row[len(keys) :]):
            raise InputError(f"{path}: the row {str(row)[:80]} has no name, or has too many cells")
        students.append(RosterEntry(name, next(filter(None, map(cells.get, _IDS)), "")))
    id_counts = Counter(student.id for student in students if student.id)
    if twice := [student_id for student_id, count in id_counts.items() if count > 1]:
        raise InputError(f"{path}: the id {twice[0]!r} is there more than once")
    return students


def _text(path: Path) -> list[list[str]]:
    from bs4 import UnicodeDammit

    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    text = re.sub(r"\Asep=.\s+", "", text or "")
    headings = next((line for line in text.splitlines() if _HEADING.search(line)), "")
    separator = max("\t,;", key=headings.count)  # A single column is not split at its commas.
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def _sheet(path: Path) -> list[list[str]]:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    rows = book.worksheets[0].iter_rows(max_row=2 * MAX_STUDENTS, max_col=100)
    return [list(map(_as_shown, row)) for row in rows]


def _as_shown(cell: Any) -> str:
    """Return a cell's text. A number keeps the leading zeros that its format gives it."""
    if cell.value is None:
        return ""
    if isinstance(cell.value, int) and re.fullmatch("0+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))
    return str(cell.value)
