"""Cuts a recording into clips of one arm each: some to fit, and others to test the fit on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from spine_lab.engine.errors import InputError
from spine_lab.sim.rig import RigModel
from spine_lab.study.recordings.arms import arms_in
from spine_lab.study.recordings.trace import Array, Trace, Track, interpolated

Item = TypeVar("Item")

MAX_EPISODES = 60
"""Of a longer recording, this many are read, evenly spread."""
MAX_SECONDS, PIECE_S = 120.0, 10.0
"""A fit takes this much of a longer recording, in pieces of that length."""
MAX_GAP_S = 1.0
"""A longer silence ends a clip."""


@dataclass(frozen=True, eq=False)
class Clip:
    """One arm over a stretch of time. Each row is a time, and each column a joint, in radians.

    Attributes:
        episode: The track that it is cut from.
        times: In seconds, on that track's clock.
        commanded: With no gaps.
        measured: NaN where there is no reading. The first row is whole.
        is_held: Whether each command stood until the next row. If not, the rows are samples of a
            faster stream of commands.
    """

    episode: str
    times: Array
    commanded: Array
    measured: Array
    is_held: bool

    @property
    def seconds(self) -> float:
        """Its length."""
        return float(self.times[-1] - self.times[0])

    def commands_at(self, times: Array) -> Array:
        """Return the commands that were in force at some times."""
        if self.is_held:
            return self.commanded[np.maximum(np.searchsorted(self.times, times, "right") - 1, 0)]
        return interpolated(times, self.times, self.commanded)

    def delayed(self, delay_s: float) -> Array:
        """Return the commands of some time before each row."""
        return interpolated(self.times - delay_s, self.times, self.commanded)

    def pieces(self, cuts: Sequence[int] | np.typing.NDArray[np.intp]) -> Iterator[Self]:
        """Yield its parts between some rows, each from its first whole reading on."""
        for rows in np.split(np.arange(len(self.times)), cuts):
            is_whole = np.isfinite(self.measured[rows] + self.commanded[rows]).all(axis=1)
            if is_whole.sum() >= 5:
                kept = rows[is_whole.argmax() :]
                times, commanded, measured = self.times, self.commanded, self.measured
                yield replace(
                    self, times=times[kept], commanded=commanded[kept], measured=measured[kept]
                )


@dataclass(frozen=True)
class RecordedArm:
    """One arm of a recording.

    Attributes:
        joints: The recording's names, in the order of the twin's joints.
        mount: The arm of the twin that replays it.
        training: The first two thirds of its episodes, or of its only one.
        unseen: The rest.
    """

    joints: tuple[str, ...]
    mount: str
    training: list[Clip]
    unseen: list[Clip]


def recorded_arms(trace: Trace, rig: RigModel) -> dict[str, RecordedArm]:
    """Return each arm of a recording, by its side."""
    names, clips = list(trace.tracks), dict[str, list[list[Clip]]]()
    layouts = {}
    for name in _spread(names, MAX_EPISODES):
        track = trace.tracks[name]
        for side, (mount, joints) in arms_in(track, rig).items():
            layouts[side] = joints, mount
            if episode := _clips(name, track, joints):
                clips.setdefault(side, []).append(episode)
    if not clips:
        raise InputError("the recording has no stretch with commands and readings of every joint")
    return {side: RecordedArm(*layouts[side], *_split(each)) for side, each in clips.items()}


def shortened(clips: Sequence[Clip], seconds: float = MAX_SECONDS) -> list[Clip]:
    """Return the clips, or if they last longer than `seconds`, pieces from all over them."""
    if sum(clip.seconds for clip in clips) <= seconds:
        return list(clips)
    pieces: list[Clip] = []
    for clip in clips:
        count = max(round(clip.seconds / PIECE_S), 1)
        starts = np.linspace(clip.times[0], clip.times[-1], count + 1)
        pieces += clip.pieces(np.searchsorted(clip.times, starts[1:-1]))
    return _spread(pieces, round(seconds / np.mean([piece.seconds for piece in pieces])))


def _spread(items: list[Item], most: int) -> list[Item]:
    chosen = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[index] for index in chosen]


def _clips(name: str, track: Track, joints: Sequence[str]) -> list[Clip]:
    columns, order = [track.joints.index(j) for j in joints], np.argsort(track.times, kind="stable")
    times, commanded = track.times[order], pd.DataFrame(track.commanded[order][:, columns]).ffill()
    measured = track.measured[order][:, columns]
    whole = Clip(name, times, commanded.to_numpy(), measured, is_held=not track.side)
    return list(whole.pieces(np.flatnonzero(np.diff(times) > MAX_GAP_S) + 1))


def _split(episodes: list[list[Clip]]) -> tuple[list[Clip], list[Clip]]:
    if len(episodes) == 1 and len(episodes[0]) == 1:
        ((clip,),) = episodes
        episodes = [[piece] for piece in clip.pieces([2 * len(clip.times) // 3])]
    elif len(episodes) == 1:
        episodes = [[clip] for clip in episodes[0]]
    if len(episodes) < 2:
        raise InputError("the recording is too short to fit")
    cut = len(episodes) - max(len(episodes) // 3, 1)
    return (
        [clip for episode in episodes[:cut] for clip in episode],
        [clip for episode in episodes[cut:] for clip in episode],
    )
