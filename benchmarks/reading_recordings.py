"""CPU time to open the same episodes in each format and read them all, and the peak memory."""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from feature_jobs._episodes import JOINTS, TIMES, episodes, write_bags, write_dataset

import spine_lab as sl


def write(folder: Path, count: int) -> None:
    """Write the episodes in each format."""
    import h5py

    recorded = episodes(count, seed=0)
    for version in ("v2.1", "v3.0"):
        write_dataset(folder / f"LeRobot {version}", recorded, version)
    write_bags(folder / "MCAP", recorded)
    for name in ("HDF5", "CSV"):
        (folder / name).mkdir()
    header = ",".join(["time", *(f"{j}_{what}" for what in ("goal", "pos") for j in JOINTS)])
    for number, (commanded, measured) in enumerate(recorded):
        with h5py.File(folder / f"HDF5/episode_{number}.hdf5", "w") as file:
            file["action"], file["observations/qpos"] = commanded, measured
        table = np.column_stack([TIMES, commanded, measured])
        np.savetxt(folder / f"CSV/{number}.csv", table, "%.9g", ",", header=header, comments="")


def read(path: Path) -> str:
    """Read a recording in this process."""
    load, began = sl.load_trace, time.process_time()
    trace = load(path)
    opened = time.process_time() - began
    rows = sum(len(track.times) for track in trace.tracks.values())
    total = time.process_time() - began
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{rows:9,} rows  open {opened:.2f} s  all {total:5.2f} s  peak {peak_mb:.0f} MB"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for count in (10, 500):
            with tempfile.TemporaryDirectory() as scratch:
                pool.submit(write, Path(scratch), count).result()
                for recording in sorted(Path(scratch).iterdir()):
                    print(
                        f"{recording.name:13}{count:4} episodes",
                        pool.submit(read, recording).result(),
                    )
