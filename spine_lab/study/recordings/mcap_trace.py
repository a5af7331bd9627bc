"""A trace as MCAP: its tracks one after another, and a record by which they are read back."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from mcap.reader import make_reader
from numpy.typing import NDArray

from spine_lab.engine import files
from spine_lab.engine.progress import progress
from spine_lab.study.recordings.bags import batches, naming_damage
from spine_lab.study.recordings.mcap_writer import McapWriter
from spine_lab.study.recordings.streams import Batch
from spine_lab.study.recordings.trace import Array, Trace, Track

_RECORD, _FORMAT = "spine_lab.trace", "1"
_PAUSE_S = 1.0

_Key = tuple[str, tuple[str, ...]]
"""A topic, and the names of its joints."""
_Series = tuple[NDArray[Any], Array]
"""Times in nanoseconds, and a pose for each."""


def write(out: McapWriter, trace: Trace) -> None:
    """Write /commanded and /measured, under its side's name if a track has one."""
    start, index = 0.0, {}
    for name, track in progress(trace.tracks.items(), desc="Exporting", unit="episode"):
        out.log(start, "trace", f"{'Side' if track.side else 'Episode'} {name} of {trace.source}")
        times = (start + track.times - track.times[0]).tolist()
        for time, commanded, measured in zip(times, track.commanded, track.measured, strict=True):
            out.joints([track.side, "commanded"], time, track.joints, commanded)
            out.joints([track.side, "measured"], time, track.joints, measured)
        index[name] = {"rows": len(times), "grippers": sorted(track.grippers), "side": track.side}
        start = times[-1] + _PAUSE_S
    fields = {**vars(trace), "tracks": index, "left_out": dict(trace.left_out or {})}
    out.metadata(_RECORD, {"format": _FORMAT, "trace": json.dumps(fields)})


def read(path: Path) -> Trace | None:
    """Read back what `write` wrote. Return None for any other MCAP, or one that was cut since."""
    with naming_damage(path), path.open("rb") as file:
        record = next((m for m in make_reader(file).iter_metadata() if m.name == _RECORD), None)
        if record is None:
            return None
        files.demand_format(path, record.metadata["format"], _FORMAT)
        fields, tracks = json.loads(record.metadata["trace"]), {}
        unread = _series(path)
        for name, entry in fields["tracks"].items():
            # Its commands are the earliest that no other track has taken.
            commanded = [key for key in unread if key[0].endswith("/commanded")]
            if not commanded:
                return None
            topic, joints = min(commanded, key=lambda key: unread[key][0][0])
            times_ns, commands = _take(unread, (topic, joints), entry["rows"])
            sibling = topic.removesuffix("commanded") + "measured", joints
            _, readings = _take(unread, sibling, entry["rows"])
            if not len(commands) == len(readings) == entry["rows"]:
                return None
            times, grippers = (times_ns - times_ns[0]) / 1e9, frozenset(entry["grippers"])
            tracks[name] = Track(joints, times, commands, readings, grippers, entry["side"])
        return Trace(**{**fields, "tracks": tracks})


def _series(path: Path) -> dict[_Key, _Series]:
    """Return the poses on each topic, for each list of joints, from first to last."""
    found: dict[_Key, list[Batch]] = defaultdict(list)
    for batch in batches(path, set()):
        found[batch.topic, tuple(batch.content.name)].append(batch)
    return {
        key: (
            np.concatenate([batch.times_ns for batch in own]),
            np.concatenate([batch.content.position for batch in own]),
        )
        for key, own in found.items()
    }


def _take(unread: dict[_Key, _Series], key: _Key, rows: int) -> _Series:
    times_ns, poses = unread.pop(key, (np.empty(0), np.empty(0)))
    if len(poses) > rows:
        unread[key] = times_ns[rows:], poses[rows:]
    return times_ns[:rows], poses[:rows]
