"""Applies faults to a recording's readings, so that detection is measured on real noise."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from zlib import crc32

import numpy as np

from spine_lab.engine.errors import InputError, choose
from spine_lab.study.recordings.trace import Trace, Track, interpolated

SIZES = {
    "stuck": 1.0,
    "mirrored": 1.0,
    "swapped": 1.0,
    "offset": 0.25,
    "lag": 0.4,
    "dropout": 0.5,
    "jitter": 0.02,
}
"""The kinds of fault, and the usual size of each."""


def apply_fault(
    trace: Trace,
    kind: str,
    *joints: str,
    size: float | None = None,
    episodes: Iterable[str | int] | None = None,
    seed: int = 0,
) -> Trace:
    """Return a recording with a fault in its readings. Its commands and its files stay as they are.

    - `stuck`: the readings freeze for the last `size` of each episode, by default all of it.
    - `mirrored`: the readings turn the other way from their first value.
    - `swapped`: the readings of two joints trade places.
    - `offset`: the readings are higher. `size` is in radians, by default 0.25.
    - `lag`: the readings come later. `size` is in seconds, by default 0.4.
    - `dropout`: the readings are missing once an episode. `size` is in seconds, by default 0.5.
    - `jitter`: samples come at uneven times. `size` is their deviation, by default 0.02 s.

    Args:
        trace: The recording.
        kind: One of the kinds above.
        joints: The joints that get the fault. By default, all.
        size: See above.
        episodes: The names of the episodes that get the fault. By default, all.
        seed: Sets when the dropouts come, and the jitter.
    """
    kind = choose(kind, SIZES, "fault")
    size = SIZES[kind] if size is None else size
    if not np.isfinite(size) or (size < 0 and kind != "offset") or (size > 1 and kind == "stuck"):
        raise InputError(
            f"the size of a {kind} fault cannot be {size:g}; the usual is {SIZES[kind]:g}"
        )
    known = next(iter(trace.tracks.values())).joints
    chosen = tuple(dict.fromkeys(choose(joint, known, "joint") for joint in joints))
    if kind == "swapped" and len(chosen) != 2:
        raise InputError("name the two joints that are swapped")
    if kind == "jitter" and chosen:
        raise InputError("jitter is in the whole loop; name no joint")
    names = set(trace.tracks if episodes is None else map(str, episodes))
    if missing := names - set(trace.tracks):
        raise InputError(f"it has no episode {min(missing)[:80]!r}")
    change = partial(_faulty, kind, chosen or known, size, seed)
    return replace(
        trace,
        source=f"{trace.source}, with a fault applied",
        tracks=_Changed(trace.tracks, names, change),
    )


@dataclass(frozen=True)
class _Changed(Mapping[str, Track]):
    """Changes an episode as it is asked for, so that a long dataset is never in memory."""

    tracks: Mapping[str, Track]
    names: set[str]
    change: Callable[[str, Track], Track]

    def __iter__(self) -> Iterator[str]:
        return iter(self.tracks)

    def __len__(self) -> int:
        return len(self.tracks)

    def __getitem__(self, name: str) -> Track:
        return self.change(name, self.tracks[name]) if name in self.names else self.tracks[name]


def _faulty(
    kind: str, joints: tuple[str, ...], size: float, seed: int, name: str, track: Track
) -> Track:
    columns = [track.joints.index(joint) for joint in joints if joint in track.joints]
    times, measured, own = track.times, track.measured.copy(), track.measured[:, columns]
    rng = np.random.default_rng([seed, crc32(name.encode())])
    match kind:
        case "stuck":
            start = min(round((1 - size) * len(own)), len(own) - 1)
            own[start:] = own[start]
        case "mirrored":
            own = 2 * own[0] - own
        case "swapped":
            own = own[:, ::-1]
        case "offset":
            own += size
        case "lag":
            own = interpolated(times - size, times, own)
        case "dropout":
            began = rng.uniform(0.25, 0.75) * max(times[-1] - size, 0)
            own[(times >= began) & (times < began + size)] = np.nan
        case "jitter":
            uneven = np.sort(times + rng.normal(0, size, len(times)))
            commanded = interpolated(uneven, times, track.commanded)
            measured = interpolated(uneven, times, measured)
            return replace(track, times=uneven - uneven[0], commanded=commanded, measured=measured)
    measured[:, columns] = own
    return replace(track, measured=measured)
