"""A recording in memory: what each joint was commanded, and what was measured."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spine_lab.engine import files
from spine_lab.study.recordings.stored import StoredTrace, StoredTrack, migrated

Array = NDArray[np.float64]


def interpolated(times: Array, known_times: Array, rows: Array) -> Array:
    """Return the rows at other times."""
    return np.column_stack([np.interp(times, known_times, column) for column in rows.T])


@dataclass(frozen=True, eq=False)
class Track:
    """One episode. Each row is a time, and each column a joint.

    Attributes:
        joints: The recording's own names.
        times: In seconds, from 0.
        commanded: In radians, or for a gripper its opening from 0 to 1. NaN where it is missing.
        measured: In the same units.
        grippers: Those of `joints` that are grippers.
        side: The arm of a rig that it was recorded from, or "" in a dataset.
    """

    joints: tuple[str, ...]
    times: Array
    commanded: Array
    measured: Array
    grippers: frozenset[str] = frozenset()
    side: str = ""

    @property
    def arm_joints(self) -> list[str]:
        """The joints that are not grippers."""
        return [joint for joint in self.joints if joint not in self.grippers]


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """A recording.

    Attributes:
        twin: The shipped rig whose twin can replay it, or "" if that is not known.
        source: What it was recorded from.
        tracks: By side, or by episode. A dataset's are read as they are asked for.
        robot: The kind of robot, as the recording names it.
        units: The units that the recording has, and how that is known.
        left_out: By name, why a channel of the recording is in no track.
    """

    twin: str
    source: str
    tracks: Mapping[str, Track]
    robot: str = ""
    units: str = "radians"
    left_out: Mapping[str, str] | None = None

    def __repr__(self) -> str:
        first = next(iter(self.tracks.values()), None)
        if first is None:
            return f"<Trace from {self.source}, with no tracks>"
        if first.side:
            held = f"{sum(len(track.times) for track in self.tracks.values()):,} samples"
        else:
            held = f"{len(self.tracks):,} episode{'s' * (len(self.tracks) > 1)}"
        subject = self.robot or self.twin or "arm"
        joints = f"{len(first.joints)} joint{'s' * (len(first.joints) > 1)}"
        return f"<Trace of the {subject}, from {self.source}: {held} of {joints}>"

    def save(self, path: str | Path) -> Path:
        """Write it as JSON, which `load_trace` reads."""
        tracks = {
            name: StoredTrack(
                joints=list(track.joints),
                times=track.times.tolist(),
                commanded=_with_nulls(track.commanded),
                measured=_with_nulls(track.measured),
                grippers=sorted(track.grippers),
                side=track.side,
            )
            for name, track in self.tracks.items()
        }
        fields = {**vars(self), "tracks": tracks, "left_out": dict(self.left_out or {})}
        files.write_text(Path(path), StoredTrace(**fields).model_dump_json())
        return Path(path)


def _with_nulls(values: Array) -> list[list[float | None]]:
    cells = values.astype(object)
    cells[~np.isfinite(values)] = None
    return list(cells.tolist())


def read_saved(path: Path) -> Trace:
    """Read what `Trace.save` wrote, in this release or an earlier one."""
    stored = files.validate(migrated(files.load_json_data(path)), StoredTrace, path)
    tracks = {
        name: Track(
            tuple(track.joints),
            np.array(track.times),
            np.array(track.commanded, float),
            np.array(track.measured, float),
            frozenset(track.grippers),
            track.side,
        )
        for name, track in stored.tracks.items()
    }
    return Trace(stored.twin, stored.source, tracks, stored.robot, stored.units, stored.left_out)
