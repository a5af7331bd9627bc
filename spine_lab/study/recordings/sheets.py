"""Finds the table in a CSV, Excel or Parquet file, and the numbers in its cells."""

import csv
import itertools
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spine_lab.engine.errors import InputError
from spine_lab.study.recordings.names import UNIT_WORDS, words
from spine_lab.study.recordings.raw import SECONDS, require, why_unreadable
from spine_lab.study.recordings.trace import Array

_HEAD_ROWS = 60
_DATUM = re.compile(r"""[\s"'\[(]*[-+\u2212]?[.,]?\d[-+\d\s.,:/eETZ\])"']*""")
_MISSING = {"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "none", "null", "<na>"}


def load(path: Path, rows: int | None = None) -> pd.DataFrame:
    """Read a table, or its first rows. Its index is the number of each row in the file."""
    if (suffix := path.suffix.lower()) == ".parquet":
        require("pyarrow", "reading Parquet")
    try:
        if suffix == ".parquet":
            frame = _parquet(path)
        else:
            frame = _excel(path) if suffix == ".xlsx" else _text(path, rows)
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not UTF-8 text; save it as CSV UTF-8") from None
    except (zipfile.BadZipFile, KeyError):
        raise InputError(f"{path.name} is {why_unreadable(path)}") from None
    except (ValueError, OSError, csv.Error) as error:
        raise InputError(f"{path.name} is not a table: {str(error).strip()[:200]}") from None
    frame = frame.rename(columns=lambda name: " ".join(str(name).split())).dropna(how="all")
    if len(twice := frame.columns[frame.columns.duplicated()]):
        raise InputError(f"{path.name}: two columns are both named {twice[0][:80]!r}")
    return frame


def _header(rows: Sequence[Sequence[str]]) -> tuple[list[str], int] | None:
    """Return the columns' names and the first row of data. Titles may stand above the names."""
    filled = [(n, [c.strip() for c in row]) for n, row in enumerate(rows) if "".join(row).strip()]
    widest = max((sum(map(bool, row)) for _, row in filled), default=0)
    above: list[list[str]] = []
    for number, row in filled:
        if sum(map(bool, row)) < max(2, widest / 2):
            continue
        if not any(map(_DATUM.fullmatch, row)):
            above.append([row[0].lstrip("# "), *row[1:]])
        elif above:
            names = above[-1]
            if len(above) > 1 and all(set(words(c)) <= {*UNIT_WORDS, *SECONDS} for c in names):
                pairs = itertools.zip_longest(above[-2], names, fillvalue="")
                names = [f"{name} {unit}" if words(unit) else name for name, unit in pairs]
            return [name or f"unnamed {n}" for n, name in enumerate(names)], number
    return None


def _text(path: Path, rows: int | None) -> pd.DataFrame:
    if path.stat().st_size < 200 and "LFS" in (why := why_unreadable(path)):
        raise ValueError(f"it is {why}")
    with path.open(encoding="utf-8-sig") as file:
        head = list(itertools.islice(file, _HEAD_ROWS))
    for separator in "\t;,| ":
        if separator == " ":
            cells = [line.lstrip("# ").split() for line in head]
        else:
            cells = list(csv.reader(head, delimiter=separator, skipinitialspace=True))
        if found := _header(cells):
            names, first = found
            frame = pd.read_csv(
                path,
                sep=r"\s+" if separator == " " else separator,
                encoding="utf-8-sig",
                names=range(max(len(names), *map(len, cells[first:]))),
                skiprows=first,
                nrows=rows,
                dtype=str if separator != "," and _has_decimal_commas(cells[first:]) else None,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
            )
            if frame.iloc[:, len(names) :].notna().to_numpy().any():
                raise ValueError("a row has more cells than the header has names")
            if separator != "," and _has_decimal_commas(cells[first:]):
                frame = frame.apply(_without_grouping_points)
            return _labelled(frame, names, first)
    raise ValueError("it needs a row of names above rows of numbers")


def _has_decimal_commas(rows: Sequence[Sequence[str]]) -> bool:
    return any(re.fullmatch(r"\s*-?[\d.]+,\d+\s*", cell) for row in rows for cell in row)


def _without_grouping_points(column: "pd.Series[str]") -> "pd.Series[str]":
    """Beside decimal commas, 1.020 is a thousand and twenty, unless its column also has a 0.98."""
    pointed = column[column.str.contains(".", regex=False, na=False)]
    is_grouped = pointed.str.fullmatch(r"\s*-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?\s*").all()
    return column.str.replace(".", "", regex=False) if is_grouped else column


def _parquet(path: Path) -> pd.DataFrame:
    import pyarrow

    try:
        frame = pd.read_parquet(path)
    except pyarrow.ArrowException:
        raise InputError(f"{path.name} is {why_unreadable(path)}") from None
    return frame.reset_index(drop=not frame.index.name)


def _excel(path: Path) -> pd.DataFrame:
    """Take the longest sheet that has a table."""
    sheets = pd.read_excel(path, sheet_name=None, header=None, engine="openpyxl")
    for sheet in sorted(sheets.values(), key=len, reverse=True):
        head = sheet.head(_HEAD_ROWS).to_numpy(object)
        if found := _header([["" if pd.isna(cell) else str(cell) for cell in row] for row in head]):
            names, first = found
            return _labelled(sheet.iloc[first:].infer_objects(), names, first)
    raise ValueError("no sheet has a row of names above rows of numbers")


def _labelled(frame: pd.DataFrame, names: list[str], first: int) -> pd.DataFrame:
    frame = frame.iloc[:, : len(names)].set_axis(names, axis="columns")
    frame = frame.set_axis(range(first + 1, first + 1 + len(frame)))
    if pd.api.types.is_numeric_dtype(frame.iloc[:, 0]):
        return frame
    starts = frame.iloc[:, 0].astype(str).str.strip()
    return frame[~(starts.str.startswith("#") | (starts == names[0]))]  # Comments, repeated names.


def numbers(column: "pd.Series[Any]") -> Array:
    """Return a column's numbers, with NaN for a missing one. A column of text is all NaN."""
    if pd.api.types.is_numeric_dtype(column):
        return np.asarray(column.astype(float))
    cells = column.fillna("").astype(str).str.replace(r"[\s']", "", regex=True)
    cells = cells.str.replace("\u2212", "-").str.replace(r"^\(([\d.,]+)\)$", r"-\1", regex=True)
    has_commas = cells.str.contains(",")
    # A comma is the decimal mark unless the column also has points, or two of them in a cell.
    if not cells.str.contains(r"\.|,.*,").any():
        is_unclear = cells[has_commas].str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all()
        if is_unclear and 0 < has_commas.sum() < len(cells):
            _refuse(column, has_commas, "may have a decimal comma or a thousands separator")
        cells = cells.str.replace(",", ".")
    else:
        grouped = cells.str.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
        cells = cells.mask(grouped, cells.str.replace(",", ""))
    values = np.asarray(pd.to_numeric(cells, errors="coerce").astype(float))
    unread = np.isnan(values) & ~cells.str.lower().isin(_MISSING)
    has_units = cells[unread].str.fullmatch(r"-?[\d.]+([a-z]{1,7}|[°%])").all()
    if unread.any() and (has_units or np.isfinite(values).sum() >= unread.sum()):
        _refuse(column, unread, "is not a plain number")
    return values


def _refuse(column: "pd.Series[Any]", wrong: Any, why: str) -> None:
    row = column.index[int(np.argmax(wrong))]
    raise InputError(f"row {row}, column {column.name!r}: {str(column[row])[:40]!r} {why}")


def lists(column: "pd.Series[Any]") -> Array | None:
    """Unpack a column whose cells are lists. A cell that is cut short gives NaN."""
    first = next(iter(column.dropna()), None)
    if isinstance(first, str) and re.match(r"\[|\(.*,(\s|\))", first):
        texts = (
            column.fillna("")
            .str.strip()
            .str.replace("np.float64", "")
            .str.replace("np.float32", "")
        )
        cells = [
            re.findall(r"[^\s,;()]+", t[1:-1]) if t.endswith(("]", ")")) else [] for t in texts
        ]
    elif isinstance(first, list | np.ndarray):
        cells = [list(cell) if isinstance(cell, list | np.ndarray) else [] for cell in column]
    else:
        return None
    width = int(np.bincount([len(cell) for cell in cells if cell] or [0]).argmax())
    flat = [value for cell in cells for value in (cell if len(cell) == width else [np.nan] * width)]
    values = pd.to_numeric(pd.Series(flat, dtype=object), errors="coerce")
    return np.asarray(values, float).reshape(len(cells), width)
