"""Tells the format of a file or a folder, and hands it to its reader."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from spine_lab.engine.errors import InputError
from spine_lab.study.recordings.names import listing
from spine_lab.study.recordings.raw import LEROBOT_INFO, RawRecording, in_order, require
from spine_lab.study.recordings.trace import Trace, read_saved

HDF5 = (".hdf5", ".h5", ".hdf")
BAGS = (".bag", ".mcap", ".db3")
TABLES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx")
_MAX_ENTRIES = 200_000
_KNOWN = (
    "a recording is a LeRobot dataset, a ROS 2 bag's folder, a trace's JSON, or one or more files "
    f"of: {', '.join((*HDF5, *BAGS, *TABLES))}"
)


def read(path: Path, fps: float | None, topics: Sequence[str] | None) -> RawRecording | Trace:
    """Index the episodes of a file or a folder, or read a trace that spine_lab wrote."""
    if not path.exists():
        raise InputError("there is no such file or folder")
    path = path.resolve() if path.is_dir() else path.absolute()
    if path.parts[-2:] == LEROBOT_INFO.parts:
        path = path.parents[1]
    if (
        path.suffix == ".parquet"
        and path.parents[2:]
        and (path.parents[2] / LEROBOT_INFO).is_file()
    ):
        return _read_dataset(path.parents[2], only=path)
    if path.is_file() and _is_json(path):
        return read_saved(path)
    datasets, ros2_bags, files = _contents(path)
    if len(datasets) > 1:
        found = listing(dataset.relative_to(path).as_posix() for dataset in datasets)
        raise InputError(f"it holds several datasets; give one of: {found}")
    if datasets:
        return _read_dataset(datasets[0])
    if episodes := _named(path, _ending_in(files, HDF5)):
        require("h5py", "reading HDF5")
        from spine_lab.study.recordings import hdf5

        return hdf5.read(episodes, fps)
    if episodes := _named(path, [*ros2_bags, *_ending_in(files, BAGS)]):
        for module in ("mcap", "rosbags"):
            require(module, "reading a bag")
        from spine_lab.study.recordings import bags, mcap_trace

        is_mcap = path.is_file() and path.suffix.lower() == ".mcap"
        return (is_mcap and not topics and mcap_trace.read(path)) or bags.read(episodes, topics)
    if found_tables := _ending_in(files, TABLES):
        from spine_lab.study.recordings import tables  # pandas is slow to import.

        if path.is_file():
            return tables.read_file(path, fps)
        return tables.read_folder(path, found_tables, fps)
    raise InputError(_KNOWN)


def _read_dataset(folder: Path, only: Path | None = None) -> RawRecording:
    require("pyarrow", "reading a LeRobot dataset")
    from spine_lab.study.recordings import lerobot

    return lerobot.read(folder, only)


def _is_json(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == ".json" or file.read(1) == b"{"


def _contents(path: Path) -> tuple[list[Path], list[Path], list[Path]]:
    """Return the LeRobot datasets, the ROS 2 bags and the other files at or under a path."""
    if path.is_file():
        return ([], [path.parent], []) if path.name == "metadata.yaml" else ([], [], [path])
    datasets, ros2_bags, files, count = [], [], list[Path](), 0
    for name, folders, names in os.walk(path):
        folder, count = Path(name), count + len(folders) + len(names)
        if count > _MAX_ENTRIES:
            raise InputError(f"it holds over {_MAX_ENTRIES:,} files; give the recording's folder")
        folders[:] = sorted(each for each in folders if not each.startswith("."))
        if (folder / LEROBOT_INFO).is_file():
            datasets.append(folder)
            folders.clear()
        elif "metadata.yaml" in names and any(set(Path(n).suffixes) & set(BAGS) for n in names):
            ros2_bags.append(folder)
            folders.clear()
        else:
            files += [folder / each for each in names if not each.startswith((".", "~$"))]
    return datasets, ros2_bags, files


def _ending_in(files: list[Path], suffixes: Collection[str]) -> list[Path]:
    return sorted(file for file in files if file.suffix.lower() in suffixes)


def _named(root: Path, paths: list[Path]) -> dict[str, Path]:
    """Name each episode by its path, without the suffix unless that is all that differs."""
    full = {
        path.name if path == root else path.relative_to(root).as_posix(): path for path in paths
    }
    short = {n.removesuffix(p.suffix) if p.is_file() else n: p for n, p in full.items()}
    named = short if len(short) == len(full) else full
    return {name: named[name] for name in in_order(named)}
