"""A recording as its file has it: any channels, in any units, perhaps on two clocks."""

import importlib.util
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from spine_lab.engine.errors import HostError, InputError
from spine_lab.study.recordings.names import words
from spine_lab.study.recordings.trace import Array

LEROBOT_INFO = Path("meta", "info.json")
"""The file that makes a folder a LeRobot dataset."""

SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "\u03bcs", "usec", "micros", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nsec", "nanos", "nanoseconds"), 1e-9),
}


@dataclass(frozen=True)
class Channels:
    """Values with a row for each time in seconds, and a column for each name."""

    names: tuple[str, ...]
    times: Array
    values: Array

    def select(self, names: list[str]) -> Array:
        """Return those columns, with NaN for whatever is missing or infinite."""
        chosen = np.full((len(self.times), len(names)), np.nan)
        for column, name in enumerate(names):
            if name in self.names:
                chosen[:, column] = self.values[:, self.names.index(name)]
        return np.where(np.isfinite(chosen), chosen, np.nan)


@dataclass(frozen=True)
class RawEpisode:
    """The commands and the readings of one episode, with what the reader left out or worked out."""

    commanded: Channels
    measured: Channels
    left_out: Mapping[str, str] = field(default_factory=dict)
    note: str = ""


@dataclass(frozen=True)
class RawRecording:
    """What a reader returns.

    Attributes:
        source: The format, in words.
        episodes: By name, a function that reads the episode.
        robot: The kind of robot, if the file names it.
        radians_by: The convention by which its joints are in radians, if it has one.
        left_out: By name, why the reader passed over a part of the file.
    """

    source: str
    episodes: Mapping[str, Callable[[], RawEpisode]]
    robot: str = ""
    radians_by: str = ""
    left_out: Mapping[str, str] = field(default_factory=dict)


def numbered(count: int) -> tuple[str, ...]:
    """Return names for columns that have none."""
    return tuple(f"j{number + 1}" for number in range(count))


def commands_at(times: Array, command_times: Array, commands: Array, holds: bool = False) -> Array:
    """Return the command in force at each time. Nothing is interpolated.

    Where a steady stream of commands stops, the result is NaN, so that the dropout stays visible.
    Commands that come only now and then hold until the next, as do all if `holds` is set.
    """
    if np.array_equal(times, command_times, equal_nan=True):
        return commands
    if not len(command_times):
        return np.full((len(times), commands.shape[1]), np.nan)
    order = np.argsort(command_times, kind="stable")
    command_times, commands = command_times[order], commands[order]
    latest = np.searchsorted(command_times, times, side="right") - 1
    missing = latest < 0
    if not holds and len(periods := np.diff(np.unique(command_times))) >= 10:
        usual, long = np.quantile(periods, [0.5, 0.9])
        if usual <= 0.2 and long <= 3 * usual:
            missing |= times - command_times[latest] > max(5 * usual, 0.1)
    return np.where(missing[:, None], np.nan, commands[latest])


def in_order(names: Iterable[str]) -> list[str]:
    """Sort names so that episode_2 comes before episode_10."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(12), name))


def seconds_per_unit(name: str, times: Array) -> float:
    """Find the unit of times from their name, or as the one that gives a rate of 1 to 1,000 Hz."""
    if stated := [SECONDS[word] for word in words(name) if word in SECONDS]:
        return stated[0]
    periods = np.diff(np.unique(times[np.isfinite(times)]))
    period = float(np.median(periods)) if len(periods) else 0.0
    for unit in (1.0, 1e-3, 1e-6, 1e-9):
        # A step of 1 is as likely to be a second, or a count of frames, as a millisecond.
        if 0.0009 <= period * unit < 0.9 and not 0.9 <= period <= 1.1:
            return unit
    raise InputError(f"the unit of {name!r} is not known; call it time_s, time_ms or time_us")


def why_unreadable(path: Path) -> str:
    """Say what is wrong with a file that its format's library has refused."""
    if path.is_file():
        with path.open("rb") as file:
            if file.read(23) == b"version https://git-lfs":
                return "a Git LFS pointer; run git lfs pull"
    return "damaged or cut short"


def require(module: str, purpose: str) -> None:
    """Raise HostError, with the cure, if a library of the `recordings` extra is missing."""
    if importlib.util.find_spec(module) is None:
        raise HostError(f"{purpose} needs {module}; run: pip install h5py mcap pyarrow rosbags")
