"""The CSV file of a class's grades, which grading adds to and the instructor corrects."""

import csv
import io
import itertools
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.study.labs.grading import Grade
from spine_lab.study.spreadsheets import escape_formula, read_csv

COLUMNS = (*(field.name for field in fields(Grade)), "marked")
"""`marked` is the score that grading gave, so a `score` that differs is the instructor's."""

_KEY = ("name", "id", "lab")


def check_gradebook(path: Path) -> None:
    """Raise now what would keep grades from being saved, such as a spreadsheet's lock."""
    _Gradebook(path)
    if not path.parent.is_dir():
        raise InputError(f"{path.parent}: there is no such folder")
    with path.open("ab") if path.exists() else tempfile.TemporaryFile(dir=path.parent):
        pass


def save_grades(grades: Sequence[Grade], path: Path) -> Path | None:
    """Add grades to a file. If that replaces anything, keep a copy of it, and return the copy."""
    book, backup = _Gradebook(path), None
    if book.enter(grades):
        numbered = (path.with_stem(f"{path.stem}-before-{n}") for n in itertools.count(1))
        backup = next(copy for copy in numbered if not copy.exists())
        files.write_text(backup, path.read_bytes().decode(), path.stat().st_mode & 0o777)
    csv.writer(text := io.StringIO(), delimiter=book.separator).writerows(book.rows)
    files.write_text(path.resolve(), "\ufeff" + text.getvalue())  # Excel needs the mark.
    return backup


class _Gradebook:
    """A file's rows, with whatever rows and columns the instructor has added."""

    def __init__(self, path: Path) -> None:
        self.rows, self.separator = [list(COLUMNS)], ","
        if path.exists() and path.stat().st_size:
            self.rows, self.separator = read_csv(path, "lab")
        for headings in self.rows:
            if {*_KEY, "score"} <= {heading.strip().lower() for heading in headings}:
                break
        else:
            raise InputError(
                f"{path}: it is there already, without the columns name, id, lab and score; "
                "write the grades to another file"
            )
        headings += [""] * (max(map(len, self.rows)) - len(headings))
        names = [heading.strip().lower() for heading in headings]
        headings += (missing := [column for column in COLUMNS if column not in names])
        self._at = {column: [*names, *missing].index(column) for column in COLUMNS}
        self._width = len(headings)
        for row in self.rows:
            row += [""] * (self._width - len(row))

    def enter(self, grades: Sequence[Grade]) -> bool:
        """Put each grade in its row, or in a new one. Return whether any text was replaced."""
        unclaimed, hand_in = defaultdict(list), self._at["hand_in"]
        for row in self.rows:
            unclaimed[_key(*(row[self._at[column]] for column in _KEY))].append(row)
        new, has_replaced = list(map(self._cells, grades)), False
        for needs_same_hand_in in (True, False):
            left = []
            for cells in new:
                rows = unclaimed[_key(*(cells[column] for column in _KEY))]
                fitting = [
                    row
                    for row in rows
                    if row[hand_in] == cells["hand_in"] or not needs_same_hand_in
                ]
                if not fitting:
                    left.append(cells)
                    continue
                rows.remove(fitting[0])
                if cells["hand_in"]:  # This may be a batch of late hand-ins only.
                    has_replaced |= self._update(fitting[0], cells)
            new = left
        for cells in new:
            self.rows.append([""] * self._width)
            self._update(self.rows[-1], cells)
        return has_replaced

    def _cells(self, grade: Grade) -> dict[str, str]:
        score = f"{grade.score:g}"
        if self.separator == ";":  # Such a spreadsheet would take 4.5 for a date.
            score = score.replace(".", ",")
        cells = asdict(grade) | {"score": score, "marked": score}
        return {column: str(escape_formula(value)) for column, value in cells.items()}

    def _update(self, row: list[str], cells: dict[str, str]) -> bool:
        """Fill in a row. Its score stands as long as grading gives the mark that it gave before."""
        before = list(row)
        for column, text in cells.items():
            if column != "score" or before[self._at["marked"]] != cells["marked"]:
                row[self._at[column]] = text
        return any(old and old != new for old, new in zip(before, row, strict=True))


def _key(name: str, identity: str, lab: str) -> tuple[str, ...]:
    """Identify a row, even after a spreadsheet has dropped an id's leading zeros."""
    return name.strip().lstrip("'"), identity.strip().lstrip("'0"), lab.strip()
