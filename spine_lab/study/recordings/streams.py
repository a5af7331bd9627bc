"""Turns ROS messages into series of positions, one for each topic and set of joints."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spine_lab.study.recordings.raw import Channels
from spine_lab.study.recordings.trace import Array, interpolated

Kind = Literal["state", "array", "trajectory", "reference", "feedback"]

_SAME_CLOCK_S = 0.1
"""Stamps are used if they are so near to the times at which the messages were recorded."""
_STREAMING_S = 0.25
"""Single points that come at least so often are a stream of goals, and no planned motion."""
_TRAJECTORY_STEP_S = 0.005


class Batch(NamedTuple):
    """Messages of one topic that differ only in their numbers.

    Attributes:
        times_ns: When each was recorded.
        content: Their fields. Numbers have a row for each message, unless there is only one.
    """

    topic: str
    times_ns: NDArray[np.int64]
    content: Any


@dataclass(frozen=True)
class Stream:
    """Positions from one topic. The names of an `array` are only numbers."""

    topic: str
    kind: Kind
    channels: Channels
    holds: bool = False
    """Whether each value is meant to stay in force, however long the next one takes."""


def collect(batches: Iterable[Batch]) -> list[Stream]:
    """Gather messages into streams, with times in seconds from the first message."""
    # A row has when its message was recorded, its stamp, how much later it is due, and positions.
    rows: dict[tuple[str, Kind, frozenset[str]], bytearray] = defaultdict(bytearray)
    orders: dict[tuple[str, Kind, frozenset[str]], Sequence[str]] = {}
    first_ns = None
    for topic, times_ns, content in batches:
        first_ns = times_ns[0] if first_ns is None else first_ns
        stamps_ns = _nanoseconds(getattr(getattr(content, "header", None), "stamp", None))
        for kind, names, positions, due_ns in _positions(content):
            positions = np.asarray(positions, float).reshape(len(times_ns), -1)
            if not 0 < positions.shape[1] == len(names):
                continue
            key = "/" + topic.lstrip("/"), kind, frozenset(names)
            if (order := orders.setdefault(key, names)) != names:
                positions = positions[:, [names.index(name) for name in order]]
            new = np.empty((len(times_ns), 3 + len(order)))
            new[:, 0], new[:, 2], new[:, 3:] = times_ns - first_ns, due_ns, positions
            new[:, 1] = np.where(stamps_ns, stamps_ns - first_ns, np.nan)
            rows[key] += new.tobytes()
    return [_stream(key[0], key[1], tuple(orders[key]), found) for key, found in rows.items()]


def _nanoseconds(time: Any) -> NDArray[np.int64]:
    fraction = getattr(time, "nanosec", getattr(time, "nsec", 0))
    return np.asarray(getattr(time, "sec", 0), np.int64) * 10**9 + np.asarray(fraction, np.int64)


def _positions(message: Any) -> Iterator[tuple[Kind, Sequence[str], Any, Any]]:
    """Go by a message's fields, which are the same in ROS 1, ROS 2 and JSON."""
    fields = getattr(message, "__dict__", {})
    if "points" in fields and "joint_names" in fields:
        for point in message.points:
            due_ns = _nanoseconds(getattr(point, "time_from_start", None))
            yield "trajectory", message.joint_names, point.positions, due_ns
    elif "joint_names" in fields and fields.keys() & {"reference", "desired"}:
        is_new = "reference" in fields and np.size(message.reference.positions)
        reference, feedback = ("reference", "feedback") if is_new else ("desired", "actual")
        if reference in fields:
            yield "reference", message.joint_names, fields[reference].positions, 0
            yield "feedback", message.joint_names, fields[feedback].positions, 0
    elif isinstance(fields.get("name"), list) and message.name and "position" in fields:
        yield "state", message.name, message.position, 0
    else:
        values = next((fields[name] for name in ("data", "cmd", "position") if name in fields), 0)
        if isinstance(values, list | np.ndarray) and np.asarray(values).dtype.kind in "fi":
            yield "array", [str(n + 1) for n in range(np.shape(values)[-1])], values, 0


def _stream(topic: str, kind: Kind, names: tuple[str, ...], rows: bytearray) -> Stream:
    table = np.frombuffer(rows).reshape(-1, 3 + len(names))
    table = table[np.argsort(table[:, 0], kind="stable")]
    (recorded, stamped, due), values = table[:, :3].T / 1e9, table[:, 3:]
    if kind == "trajectory":
        periods = np.diff(recorded)
        if len(periods) < 10 or periods.min() == 0 or np.median(periods) > _STREAMING_S:
            starts = np.where(abs(stamped - recorded) < 60, stamped, recorded)
            times, values = _played(recorded, starts + due, values)
            return Stream(topic, kind, Channels(names, times, values), holds=True)
    is_same_clock = (
        np.isfinite(stamped).all() and np.quantile(abs(stamped - recorded), 0.9) < _SAME_CLOCK_S
    )
    times = stamped if is_same_clock and kind != "trajectory" else recorded
    order = np.argsort(times, kind="stable")
    return Stream(topic, kind, Channels(names, times[order], values[order]))


def _played(sent: Array, due: Array, points: Array) -> tuple[Array, Array]:
    """Go straight from point to point, until a later trajectory takes over from where that is."""
    played: list[Array] = []
    positions: list[Array] = []
    starts, firsts = np.unique(sent, return_index=True)
    trajectories = zip(np.split(due, firsts[1:]), np.split(points, firsts[1:]), strict=True)
    for start, end, (times, values) in zip(
        starts, [*starts[1:], np.inf], trajectories, strict=True
    ):
        times = np.maximum(times, start)
        if positions:
            times, values = np.append(start, times), np.vstack([positions[-1][-1], values])
        last = min(end, times[-1])
        played.append(np.append(np.arange(times[0], last, _TRAJECTORY_STEP_S), last))
        positions.append(interpolated(played[-1], times, values))
    return np.concatenate(played), np.concatenate(positions)
