"""What starting costs in a new process: an import, `--help` and `debug status`.

    python benchmarks/import_time.py [--release PATH] [--no-bytecode]

PATH is a checkout of the release. Its runs alternate with this tree's, and each figure is the
median of the CPU times of a whole process. Bytecode is cached first, as it is in an install.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from trees import add_release_option

COMMAND = ("-m", "spine_lab")

SET_UP = [
    (*COMMAND, "twin", "new", "open", "--scenario", "D-HY2"),
    (*COMMAND, "debug", "start", "open"),
    (*COMMAND, "twin", "new", "closed", "--scenario", "D-HY2"),
    (*COMMAND, "debug", "auto", "closed"),
]
RUNS = {
    "import spine_lab": ("-c", "import spine_lab"),
    "from spine_lab import Case, Twin": ("-c", "from spine_lab import Case, Twin"),
    "spine-lab --help": (*COMMAND, "--help"),
    "spine-lab debug status, case open": (*COMMAND, "debug", "status", "open"),
    "spine-lab debug status, case closed": (*COMMAND, "debug", "status", "closed"),
}


def cpu_ms(arguments: tuple[str, ...], tree: Path, folder: Path, bytecode: bool) -> float:
    """Run Python in a folder, on the code of a tree, and return the CPU time that it took."""
    environment = os.environ | {"PYTHONPATH": str(tree), "PYTHONDONTWRITEBYTECODE": "1"}
    if bytecode:
        del environment["PYTHONDONTWRITEBYTECODE"]
        environment["PYTHONPYCACHEPREFIX"] = str(folder.parent / "bytecode")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if run.returncode not in (0, 1) or "Traceback" in run.stderr:  # 1: the rig is not ready.
        sys.exit(run.stderr)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def main() -> None:
    """Print a row for each run."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_release_option(parser)
    parser.add_argument("--no-bytecode", action="store_true", help="write no bytecode")
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    trees = options.trees
    print(f"{'CPU ms':36}{'now':>8}" + f"{'release':>9}{'ratio':>7}" * (len(trees) - 1))
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(tempfile.mkdtemp(dir=scratch)) for _ in trees]

        def side_by_side(arguments: tuple[str, ...]) -> list[float]:
            places = zip(trees, folders, strict=True)
            return [cpu_ms(arguments, *place, not options.no_bytecode) for place in places]

        for arguments in SET_UP:
            side_by_side(arguments)
        for name, arguments in RUNS.items():
            _, *rounds = (side_by_side(arguments) for _ in range(1 + options.repeats))
            now, *release = map(statistics.median, zip(*rounds, strict=True))
            print(f"{name:36}{now:8.0f}" + "".join(f"{ms:9.0f}{now / ms:7.2f}" for ms in release))


if __name__ == "__main__":
    main()
