"""What `debug start` costs in a workspace with 20,000 files, an environment and changed data.

Each figure is the least of five runs, which take turns with those in a clean workspace.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from process_cost import run_in_terminal

import spine_lab as sl


def record(workspace: Path, seed: int) -> None:
    """Write 1 MB of joint angles."""
    rng = random.Random(seed)
    rows = [[round(rng.random(), 4) for _ in range(6)] for _ in range(14_000)]
    (workspace / "episode.json").write_text(json.dumps(rows, indent=1))


def make_rig(folder: Path, is_large: bool) -> Path:
    """Make a twin that has worked, and then break a line of its code."""
    twin = sl.Twin("xtrainer", folder=folder)
    workspace = folder / "workspace"
    if is_large:
        for number in range(20_000):
            file = workspace / f"recordings/{number // 100}/{number}.{('json', 'png')[number % 2]}"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("{}")
        subprocess.run([sys.executable, "-m", "venv", workspace / ".venv"], check=True)
        record(workspace, 1)
    sl.Case(twin).auto()
    sl.Case(twin).closeout()
    if is_large:
        record(workspace, 2)
    leader = workspace / "xtrainer/leader.py"
    leader.write_text(leader.read_text().replace("* math.pi / 2048", "* 3.1 / 2048"))
    return folder


def start(folder: Path) -> tuple[float, float]:
    """Return the CPU seconds and the peak megabytes of one `debug start`."""
    shutil.rmtree(folder / "cases/002", ignore_errors=True)
    cost = run_in_terminal([sys.executable, "-m", "spine_lab", "debug", "start", "."], folder)
    return cost.cpu_s, cost.memory_mb


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rigs = [make_rig(Path(scratch, name), name == "large") for name in ("clean", "large")]
        runs = [[start(rig) for rig in rigs] for _ in range(5)]
    for index, unit in enumerate(("s", "MB")):
        clean, large = (min(run[rig][index] for run in runs) for rig in (0, 1))
        print(f"Clean: {clean:.2f} {unit}. Large: {large:.2f} {unit}, {large / clean:.2f} times")
