"""Reads a class list: every sheet of an .xlsx file, or UTF-8 text with any usual separator."""

import re
import unicodedata
from collections import Counter
from itertools import product
from pathlib import Path
from typing import NamedTuple

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.study.spreadsheets import read_csv, read_sheets

MAX_STUDENTS = 2000

_FIRST, _LAST = ("firstname", "givenname", "forename"), ("lastname", "surname", "familyname")
_NAMES = (
    *(("name", first, last) for first, last in product(_FIRST, _LAST)),
    ("fullname",),
    ("studentname",),
    *product(_FIRST, _LAST),
    *product(_FIRST, ["name"]),
    *product(["name"], _LAST),
    ("name",),
    ("student",),
)
"""The columns that make up a name, best first. Beside half a name, `name` may be the other half."""

_HEADING = "|".join(r"[\s_-]*".join(key) for key in sorted({names[0] for names in _NAMES}))
_NO_STUDENT = ("Points Possible",)
"""A row that Canvas adds."""

_IDS = ("id", "studentid", "studentnumber", "email", "emailaddress")


class RosterEntry(NamedTuple):
    """One student. The id is empty if the roster has none."""

    name: str
    id: str


def load_roster(path: Path) -> list[RosterEntry]:
    """Read the students. One who is on several sheets under the same id counts once.

    Raises:
        InputError: The message names the file and the sheet, and what is wrong there.
    """
    files.demand_file(path)
    if path.suffix.lower() == ".xlsx":
        sheets = read_sheets(path).items()
        tables = {f"{path}, sheet {title!r}": rows for title, rows in sheets if rows}
    else:
        tables = {str(path): read_csv(path, _HEADING)[0]}
    students: list[RosterEntry] = []
    for source, table in tables.items():
        earlier = {student.name: student.id for student in students}
        for student in _students_in(table, source):
            if student.name in earlier and not (student.id and earlier[student.name]):
                raise InputError(
                    f"{source}: {student.name!r} is on an earlier sheet too; give each student "
                    "an id, or hide one of the sheets"
                )
            if student.name not in earlier or student not in students:
                students.append(student)
    if not 0 < len(students) <= MAX_STUDENTS:
        count = len(students)
        raise InputError(f"{path}: a class has 1 to {MAX_STUDENTS:,} students, not {count:,}")
    id_counts = Counter(student.id for student in students if student.id)
    if twice := [student_id for student_id, count in id_counts.items() if count > 1]:
        raise InputError(f"{path}: the id {twice[0]!r} is there more than once")
    return students


def _students_in(table: list[list[str]], source: str) -> list[RosterEntry]:
    tidy = ([" ".join(unicodedata.normalize("NFC", c).split()) for c in row] for row in table)
    rows = [row for row in tidy if any(row) and row[0] not in _NO_STUDENT]
    for headings in rows[:10]:
        keys = [re.sub(r"[\W_]", "", heading.lower()) for heading in headings]
        if named := next((names for names in _NAMES if set(names) <= set(keys)), None):
            break
    else:
        raise InputError(
            f"{source}: it needs a column `name`, or `first name` and `last name`; "
            f"it begins {str(rows[:1])[:80]}"
        )
    students = []
    for row in (row for row in rows[rows.index(headings) :] if row != headings):
        cells: dict[str, str] = {}
        for key, heading, cell in zip(keys, headings, row, strict=False):
            if cell and cells.setdefault(key, cell) != cell and key in (*named, *_IDS):
                raise InputError(f"{source}: two columns are headed {heading!r}; rename one")
        name = _whole_name(named, cells)
        if not name or any(row[len(keys) :]):
            raise InputError(f"{source}: the row {str(row)[:80]} has no name, or too many cells")
        students.append(RosterEntry(name, next(filter(None, map(cells.get, _IDS)), "")))
    return students


def _whole_name(columns: tuple[str, ...], cells: dict[str, str]) -> str:
    parts, name = [cells[key] for key in columns if key in cells], cells.get("name", "")
    words = set(re.findall(r"\w+", name))
    has_all_parts = words >= set(re.findall(r"\w+", " ".join(parts))) and len(words) > 1
    if "name" in columns and name and (has_all_parts or len(columns) == 3):
        return name
    return " ".join(parts)
