"""Time each feature through Python, the command line and its widget, at two sizes.

    python benchmarks/features.py [--seed N] [FEATURE ...]

A feature is a module of `benchmarks/feature_jobs`, with these names:

    SIZES                       what the usual size is, and what ten times that is
    make(folder, scale, seed)   write the inputs; this is not timed
    python(folder)              do the job through the API, and assert that it was done
    command(folder)             return the arguments of `spine-lab`; it runs in the folder
    widget(folder)              do the job as a notebook shows it: the kernel's share of the work

Only the interfaces that a feature has are defined. Each run is a process of its own on fresh
inputs, so its time includes starting Python and importing. `again` is the time of the job alone,
in a process that has done a job of the usual size before. `silent` is the longest time for which
the process wrote nothing to its terminal.
"""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

from process_cost import Cost, run_in_terminal

JOBS = Path(__file__).parent / "feature_jobs"
INTERFACES = ("python", "command", "widget")
SCALES = (1, 10)

MAKE = "import {feature} as job, pathlib; job.make(pathlib.Path('.').resolve(), {scale}, {seed})"
RUN = """
import {feature} as job, pathlib, time
for folder in map(pathlib.Path, {folders!r}):
    started = time.process_time()
    job.{interface}(folder)
(folder.parent / "seconds").write_text(str(time.process_time() - started))
"""


def make_inputs(folder: Path, feature: str, scale: int, seed: int) -> Path:
    """Write the inputs of one job into a new folder, and return it."""
    folder.mkdir()
    code = MAKE.format(feature=feature, scale=scale, seed=seed)
    run_in_terminal([sys.executable, "-c", code], folder)
    return folder


def measure(feature: str, interface: str, scale: int, seed: int) -> Cost:
    """Return the cost of one job in a new process."""
    with tempfile.TemporaryDirectory() as parent:
        folder = make_inputs(Path(parent, "job"), feature, scale, seed)
        if interface == "command":
            arguments = importlib.import_module(feature).command(folder)
            return run_in_terminal([sys.executable, "-m", "spine_lab", *arguments], folder)
        code = RUN.format(feature=feature, interface=interface, folders=[str(folder)])
        return run_in_terminal([sys.executable, "-c", code], folder)


def measure_again(feature: str, interface: str, scale: int, seed: int) -> float:
    """Return the CPU seconds of one job in a process that has imported all that it needs."""
    with tempfile.TemporaryDirectory() as parent:
        first = make_inputs(Path(parent, "first"), feature, 1, seed + 1)
        folder = make_inputs(Path(parent, "job"), feature, scale, seed)
        code = RUN.format(feature=feature, interface=interface, folders=[str(first), str(folder)])
        run_in_terminal([sys.executable, "-c", code], folder)
        return float(Path(parent, "seconds").read_text())


def main() -> None:
    """Print a row for each feature, interface and size."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "features", nargs="*", default=sorted(f.stem for f in JOBS.glob("[!_]*.py"))
    )
    parser.add_argument("--seed", type=int, default=41)
    parser.add_argument("--interface", choices=INTERFACES)
    options = parser.parse_args()
    sys.path.insert(0, str(JOBS))
    os.environ["PYTHONPATH"] = str(JOBS)
    for feature in options.features:
        job = importlib.import_module(feature)
        print(f"{feature}: {job.SIZES}\n{'':14}  wall s   CPU s  silent s     MB  again, CPU s")
        for interface in [options.interface] if options.interface else INTERFACES:
            for scale in SCALES if hasattr(job, interface) else ():
                cost = measure(feature, interface, scale, options.seed)
                row = (
                    f"  {interface:8}{scale:3}x{cost.wall_s:8.2f}{cost.cpu_s:8.2f}"
                    f"{cost.silent_s:10.1f}{cost.memory_mb:7.0f}"
                )
                if interface != "command":
                    row += f"{measure_again(feature, interface, scale, options.seed):14.2f}"
                print(row, flush=True)


if __name__ == "__main__":
    main()
