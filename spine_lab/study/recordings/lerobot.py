"""Reads LeRobot datasets, v2.0 to v3.0, one episode at a time and without their videos."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import BaseModel, PositiveFloat

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.study.recordings.names import listing, role, why_no_joint, words
from spine_lab.study.recordings.raw import (
    LEROBOT_INFO,
    Channels,
    RawEpisode,
    RawRecording,
    numbered,
    why_unreadable,
)
from spine_lab.study.recordings.trace import Array

_BATCH_ROWS = 8192


class _Feature(BaseModel):
    dtype: str
    shape: list[int] = [1]
    names: Any = None


class _Info(BaseModel):
    codebase_version: str
    robot_type: str | None = None
    fps: PositiveFloat
    features: dict[str, _Feature] = {}


def read(folder: Path, only: Path | None = None) -> RawRecording:
    """Index a dataset's episodes, or those in `only` one of its files."""
    info = files.load_json(folder / LEROBOT_INFO, _Info)
    if not info.codebase_version.startswith(("v2.", "v3.")):
        raise InputError(f"LeRobot's format {info.codebase_version} is not read; v2.0 to v3.0 are")
    numeric = {
        name: feature
        for name, feature in info.features.items()
        if feature.dtype.startswith(("float", "int", "uint")) and len(feature.shape) == 1
    }
    actions = _channels(numeric, "action", {"action", "actions"})
    states = _channels(numeric, "observation.state", {"observation", "observations", "state"})
    widths = [sum(map(len, channels.values())) for channels in (actions, states)]
    has_names = all(_names(numeric[name]) for name in (*actions, *states))
    if not has_names and len(actions) == len(states) == 1:
        if widths[0] != widths[1]:
            raise InputError(
                f"the action has {widths[0]} columns and the state {widths[1]}, with no names to "
                "match them by. Unless the action is an end-effector pose, name them in "
                f"{LEROBOT_INFO}"
            )
        # The one that has names lends them to the other.
        lent = [names for name in (*states, *actions) if (names := _names(numeric[name]))]
        shared = lent[0] if lent else numbered(widths[0])
        actions, states = dict.fromkeys(actions, shared), dict.fromkeys(states, shared)
    reader = _Reader(actions, states, info.fps)
    spans: dict[int, list[tuple[Path, int, int]]] = defaultdict(list)
    left_out = {}
    for path in [only] if only else sorted((folder / "data").rglob("[!.]*.parquet")):
        try:
            for episode, start, stop in _episodes_in(path):
                spans[episode].append((path, start, stop))
        except (pa.ArrowException, OSError, KeyError):
            left_out[path.relative_to(folder).as_posix()] = why_unreadable(path)
    if not spans:
        why = [f"{name} is {reason}" for name, reason in left_out.items()]
        raise InputError(why[0] if why else "there is no episode in its folder data/")
    return RawRecording(
        f"a LeRobot {info.codebase_version} dataset",
        {str(episode): partial(reader.episode, spans[episode]) for episode in sorted(spans)},
        robot=info.robot_type or "",
        radians_by="ALOHA's convention" if "aloha" in words(info.robot_type or "") else "",
        left_out=left_out,
    )


def _channels(
    features: dict[str, _Feature], usual: str, heads: set[str]
) -> dict[str, tuple[str, ...]]:
    """Return the names in each column of commands, or in each column of readings."""
    for column in (usual, *sorted(heads)):
        if column in features:
            return {column: _names(features[column]) or numbered(features[column].shape[0])}
    found = {}
    for column, feature in features.items():
        is_wanted = role(column) == role(usual) and not why_no_joint(column)
        if is_wanted and words(column)[0] in heads:
            names = _names(feature) or numbered(feature.shape[0])
            found[column] = (column,) if len(names) == 1 else tuple(f"{column}.{n}" for n in names)
    if not found:
        raise InputError(f"it has no feature {usual!r}; its features are: {listing(features)}")
    return found


def _names(feature: _Feature) -> tuple[str, ...]:
    """LeRobot has written a list, a list in a list, `{"motors": list}` and `{name: index}`."""
    names = feature.names
    if isinstance(names, dict):
        is_indexed = all(isinstance(index, int) for index in names.values())
        names = sorted(names, key=names.__getitem__) if is_indexed else list(names.values())
    if not isinstance(names, list):
        return ()
    flat = [str(name) for each in names for name in (each if isinstance(each, list) else [each])]
    is_named = len(flat) == feature.shape[0] and not all(map(str.isdigit, flat))
    return tuple(flat) if is_named else ()


def _episodes_in(path: Path) -> Iterator[tuple[int, int, int]]:
    """Yield each run of one episode's rows: the episode, its first row and its end."""
    with pq.ParquetFile(path) as file:
        offset = 0
        for batch in file.iter_batches(_BATCH_ROWS, columns=["episode_index"], use_threads=False):
            index = _matrix(batch["episode_index"], 1)[:, 0]
            edges = [0, *(np.flatnonzero(np.diff(index)) + 1).tolist(), len(index)]
            for start, stop in pairwise(edges):
                if start < stop and np.isfinite(index[start]):
                    yield int(index[start]), offset + start, offset + stop
            offset += len(index)


class _Reader:
    """Streams a file in batches, and keeps its place, so that episodes in order cost one pass."""

    def __init__(
        self, actions: dict[str, tuple[str, ...]], states: dict[str, tuple[str, ...]], fps: float
    ) -> None:
        self._actions, self._states, self._fps = actions, states, fps
        self._path: Path | None = None
        self._batches: Iterator[Any] = iter(())
        self._batch: Any = None
        self._start = self._stop = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return _Reader, (self._actions, self._states, self._fps)

    def episode(self, spans: list[tuple[Path, int, int]]) -> RawEpisode:
        """Read the rows of one episode."""
        try:
            table = pa.Table.from_batches([rows for span in spans for rows in self._rows(*span)])
            if "timestamp" in table.column_names:
                times = _matrix(table["timestamp"], 1)[:, 0]
            else:
                times = _matrix(table["frame_index"], 1)[:, 0] / self._fps
            commanded, measured = (
                Channels(
                    tuple(name for names in columns.values() for name in names),
                    times,
                    np.hstack([_matrix(table[c], len(names)) for c, names in columns.items()]),
                )
                for columns in (self._actions, self._states)
            )
        except (pa.ArrowException, OSError, KeyError, StopIteration, InputError) as error:
            self._path = None
            raise InputError(
                f"{spans[0][0].name} does not hold what {LEROBOT_INFO} says: {error}"
            ) from None
        return RawEpisode(commanded, measured)

    def _rows(self, path: Path, start: int, stop: int) -> Iterator[Any]:
        if path != self._path or start < self._start:
            self._open(path, start)
        while start < stop:
            while self._stop <= start:
                self._batch = next(self._batches)
                self._start, self._stop = self._stop, self._stop + len(self._batch)
            end = min(stop, self._stop)
            yield self._batch.slice(start - self._start, end - start)
            start = end

    def _open(self, path: Path, row: int) -> None:
        file = pq.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False)
        sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
        first = int(np.searchsorted(np.cumsum(sizes), row, side="right"))
        wanted = {*self._actions, *self._states, "timestamp", "frame_index"}
        columns = [name for name in file.schema_arrow.names if name in wanted]
        groups = range(first, len(sizes))
        self._batches = file.iter_batches(_BATCH_ROWS, groups, columns, use_threads=False)
        self._path, self._start, self._stop = path, sum(sizes[:first]), sum(sizes[:first])


def _matrix(column: Any, width: int) -> Array:
    """Return a column of numbers or of lists as rows. A null is NaN."""
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    column = getattr(column, "storage", column)
    numbers = pc.list_flatten(column) if pa.types.is_nested(column.type) else column.drop_null()
    present = column.is_valid().to_numpy(zero_copy_only=False)
    if len(numbers) != present.sum() * width:
        raise InputError(f"a column does not have {width} values in each row")
    rows = np.full((len(column), width), np.nan)
    rows[present] = numbers.to_numpy(zero_copy_only=False).reshape(-1, width)
    return rows
