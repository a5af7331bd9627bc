"""Reads the tables that people save from a spreadsheet, and makes text safe to open in one."""

import csv
import io
import re
import zipfile
from pathlib import Path
from typing import Any

from spine_lab.engine.errors import InputError


def escape_formula(value: Any) -> Any:
    """Quote any text that a spreadsheet would take for a formula."""
    is_risky = isinstance(value, str) and value.startswith(tuple("=+-@\t\r"))
    return f"'{value}" if is_risky else value


def read_csv(path: Path, heading: str) -> tuple[list[list[str]], str]:
    """Return a UTF-8 file's rows and its separator, which is that of the line of headings.

    `heading` is a regular expression for a cell of that line.
    """
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f'{path}: not UTF-8 text; save it as "CSV UTF-8"') from None
    text = re.sub(r"\Asep=.(?=\s)", "", text)
    cell = re.compile(rf'(?i)(^|[\t,;|"])\s*({heading})\s*($|[\t,;|"])')
    headings = next(filter(cell.search, text.splitlines()), "")
    separator = max("\t,;|", key=headings.count)  # A single column is not split at its commas.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error as error:
        raise InputError(f"{path}: row {len(rows) + 1} has a stray quote: {error}") from None
    return rows, separator


def read_sheets(path: Path) -> dict[str, list[list[str]]]:
    """Return the rows of each sheet of an .xlsx file, by title. Hidden sheets are left out."""
    import openpyxl

    try:
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        return {s.title: _rows(s) for s in book.worksheets if s.sheet_state == "visible"}
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError):
        raise InputError(f'{path}: not a workbook; save it as .xlsx or as "CSV UTF-8"') from None


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # Some programs state too small a size, which would cut rows off.
    rows = [row for cells in sheet.iter_rows() if any(row := list(map(_as_shown, cells)))]
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _as_shown(cell: Any) -> str:
    """Return a cell's text. A number keeps the leading zeros that its format gives it."""
    if cell.value is None:
        return ""
    if isinstance(cell.value, int) and re.fullmatch("0+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))
    return str(cell.value)
