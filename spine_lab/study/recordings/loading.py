"""Opens a recording in any format, and gives its joints in radians."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spine_lab.engine.errors import InputError
from spine_lab.engine.progress import working
from spine_lab.study.recordings import formats, names
from spine_lab.study.recordings.raw import RawEpisode, RawRecording, commands_at, numbered
from spine_lab.study.recordings.trace import Array, Trace, Track
from spine_lab.study.recordings.units import Sample, convert_arm, convert_gripper

_SAMPLED_EPISODES, _SAMPLED_ROWS = 8, 50_000
_TWINS = {
    "so101_pair": r"so ?(arm ?)?10[01]|so follower",
    "koch": r"koch",
    "piper": r"piper",
    "xtrainer": r"x ?trainer|nova ?2",
}
_MOTORS = {"so101_pair": 6, "koch": 6, "piper": 7}
_SO_ARM_JOINTS = {"rotation", "pitch", "elbow", "wrist_pitch", "wrist_roll"}
"""As the SO-100's own URDF and MJCF name them."""
_SERVO_ARM_JOINTS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll")


def load_trace(
    path: str | Path,
    units: str | Path | None = None,
    fps: float | None = None,
    topics: Sequence[str] | None = None,
) -> Trace:
    """Read a recording: a trace, a LeRobot dataset, ALOHA's HDF5, a ROS bag, MCAP, or tables.

    Args:
        path: A file or a folder.
        units: The joints' units, if the recording does not show them: radians, degrees,
            millidegrees, ticks, normalized, or the follower's LeRobot calibration file.
        fps: The rate of a recording that has no times.
        topics: A bag's command topic and position topic, if they cannot be guessed.

    Returns:
        A Trace. Each of its `tracks` has `times`, `commanded` and `measured`, in radians.

    Raises:
        InputError: The file is unreadable, or its units are unknown. The message says what to pass.
    """
    path = Path(path).expanduser()
    if fps is not None and not 0 < fps < math.inf:
        raise InputError("fps must be above 0")
    if topics is not None and (isinstance(topics, str) or len(topics) != 2):
        raise InputError("topics needs two names: that of the commands, and that of the positions")
    with _naming(path), working("Reading"):
        found = formats.read(path, fps, topics)
        if isinstance(found, Trace):
            return found
        return _convert(found, path, None if units is None else str(units))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if str(error).startswith(f"{path}"):
            raise
        raise InputError(f"{path}: {error}") from None
    except PermissionError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from None


@contextmanager
def _naming_episode(name: str, count: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"episode {name}: {error}" if count > 1 else str(error)) from None


@dataclass(frozen=True)
class _Tracks(Mapping[str, Track]):
    """Reads an episode each time that it is asked for, and keeps none."""

    path: Path
    episodes: Mapping[str, Callable[[], RawEpisode]]
    pairs: Sequence[names.Pair]
    scales: Mapping[str, tuple[float, float]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.episodes)

    def __len__(self) -> int:
        return len(self.episodes)

    def __contains__(self, name: object) -> bool:
        return name in self.episodes

    def __getitem__(self, name: str) -> Track:
        with _naming(self.path), _naming_episode(name, len(self)):
            times, commanded, measured = _align(self.episodes[name](), self.pairs)
        joints = tuple(pair.joint for pair in self.pairs)
        factor, zero = np.array([self.scales[joint] for joint in joints]).T
        grippers = frozenset(pair.joint for pair in self.pairs if pair.is_gripper)
        return Track(
            joints, times, factor * (commanded - zero), factor * (measured - zero), grippers
        )


def _align(episode: RawEpisode, pairs: Sequence[names.Pair]) -> tuple[Array, Array, Array]:
    """Return the times of the readings from the first command on, the commands and the readings."""
    times, command_times = episode.measured.times, episode.commanded.times
    measured = episode.measured.select([pair.measured for pair in pairs])
    commands = episode.commanded.select([pair.commanded for pair in pairs])
    commanded, kept = commands_at(times, command_times, commands), np.isfinite(times)
    if not kept.any() or not np.isfinite(command_times).any():
        raise InputError("an episode has no row with a time")
    if not np.array_equal(times, command_times, equal_nan=True):
        kept &= times >= np.nanmin(command_times)
        if not kept.any() or np.nanmin(times) > np.nanmax(command_times):
            raise InputError("the commands and the readings do not overlap; they need one clock")
    rows = np.flatnonzero(kept)[np.argsort(times[kept], kind="stable")]
    return times[rows] - times[rows[0]], commanded[rows], measured[rows]


def _sample(episodes: Mapping[str, Callable[[], RawEpisode]]) -> dict[str, RawEpisode]:
    """Read a few episodes from first to last, or fewer if they are long."""
    if not (labels := list(episodes)):
        raise InputError("it has no rows")
    sampled: dict[str, RawEpisode] = {}
    for index in np.unique(np.linspace(0, len(labels) - 1, _SAMPLED_EPISODES).round().astype(int)):
        with _naming_episode(labels[index], len(labels)):
            sampled[labels[index]] = episodes[labels[index]]()
        if sum(len(episode.measured.times) for episode in sampled.values()) > _SAMPLED_ROWS:
            break
    return sampled


def _with_gripper(pairs: list[names.Pair], twin: str) -> list[names.Pair]:
    """Where a known arm's motors are only numbered, the last of each arm is its gripper."""
    count = _MOTORS.get(twin)
    if not count or len(pairs) % count or not all(pair.joint[-1].isdigit() for pair in pairs):
        return pairs
    if tuple(pair.joint for pair in pairs) == numbered(6):
        known = (*_SERVO_ARM_JOINTS, "gripper")
        pairs = [pair._replace(joint=joint) for pair, joint in zip(pairs, known, strict=True)]
    return [pair._replace(is_gripper=n % count == 0) for n, pair in enumerate(pairs, 1)]


def _convert(raw: RawRecording, path: Path, units: str | None) -> Trace:
    episodes = _sample(raw.episodes)
    first = next(iter(episodes.values()))
    pairs, left_out = names.match(first.commanded.names, first.measured.names)
    robot = raw.robot or ("SO-100" if {p.joint.lower() for p in pairs} >= _SO_ARM_JOINTS else "")
    spelled = " ".join(names.words(robot))
    twin = next((twin for twin, pattern in _TWINS.items() if re.search(pattern, spelled)), "")
    pairs, aligned = _with_gripper(pairs, twin), []
    for name, episode in episodes.items():
        with _naming_episode(name, len(raw.episodes)):
            aligned.append(_align(episode, pairs))
    samples = [
        Sample(pair.joint, [c[:, n] for _, c, _ in aligned], [m[:, n] for _, _, m in aligned])
        for n, pair in enumerate(pairs)
    ]
    arm = [sample for sample, pair in zip(samples, pairs, strict=True) if not pair.is_gripper]
    _refuse_deltas(arm)
    has_servos = twin in ("so101_pair", "koch") or {s.joint for s in arm} >= set(_SERVO_ARM_JOINTS)
    stated = _units_in_names(pairs)
    found = convert_arm(arm, units or stated, has_servos, raw.radians_by)
    evidence = found.evidence if units or not stated else "as the recording states"
    scales, described = dict(found.scales), [f"{found.units} ({evidence})"]
    for sample in samples:
        if sample.joint in scales:
            continue
        if opening := convert_gripper(sample, found.units):
            scales |= opening.scales
            described.append(f"{sample.joint} in {opening.units}")
        else:
            left_out[sample.joint] = "a gripper that hardly moves, so that its range is not known"
    return Trace(
        twin=twin,
        source="; ".join(filter(None, [f"{path.resolve().name}, {raw.source}", first.note])),
        tracks=_Tracks(path, raw.episodes, [p for p in pairs if p.joint in scales], scales),
        robot=robot,
        units="; ".join(described),
        left_out={**raw.left_out, **first.left_out, **left_out},
    )


def _units_in_names(pairs: Sequence[names.Pair]) -> str | None:
    stated = {
        next((names.UNIT_WORDS[w] for w in names.words(name) if w in names.UNIT_WORDS), None)
        for pair in pairs
        if not pair.is_gripper
        for name in (pair.commanded, pair.measured)
    }
    if len(stated - {None}) > 1:
        raise InputError("its joints' names state different units; convert them to one")
    return stated.pop() if len(stated) == 1 else None


def _refuse_deltas(arm: Sequence[Sample]) -> None:
    """Deltas are small, lie around zero, and go with the joint's speed instead of its position."""
    verdicts = []
    for sample in arm:
        commands = np.concatenate([each[:-3] for each in sample.commanded])
        positions = np.concatenate([each[:-3] for each in sample.measured])
        moves = np.concatenate([each[3:] - each[:-3] for each in sample.measured])
        rows = np.array([commands, positions, moves])
        rows = rows[:, np.isfinite(rows).all(axis=0)]
        if rows.shape[1] > 10 and rows.std(axis=1).min() > 1e-9:
            _, with_position, with_speed = np.corrcoef(rows)[0]
            is_small = np.sqrt(np.mean(rows[0] ** 2)) < 0.5 * rows[1].std()
            verdicts.append(is_small and with_speed > max(0.5, abs(with_position)))
    if verdicts and np.mean(verdicts) >= 0.5:
        raise InputError(
            "the commands are deltas: they go with each joint's speed, not its position. "
            "A trace needs the position that each joint was commanded to"
        )
