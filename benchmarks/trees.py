"""Runs the same code on this tree and on a checkout of the release, for figures side by side."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

BENCHMARKS = Path(__file__).resolve().parent


def add_release_option(parser: argparse.ArgumentParser) -> None:
    """Add `--release PATH`. The parsed `trees` are this one and, if it is given, the release."""
    parser.add_argument(
        "--release",
        metavar="PATH",
        dest="trees",
        type=lambda path: [BENCHMARKS.parent, Path(path).resolve()],
        default=[BENCHMARKS.parent],
        help="a checkout of commit 2fe59cc",
    )


def printed_by(code: str, tree: Path) -> Any:
    """Run code on a tree, in a process of its own, and return the JSON of its last line.

    The code can import the tree's benchmarks, and those of this tree that the other lacks.
    """
    path = os.pathsep.join(map(str, [tree, tree / "benchmarks", BENCHMARKS]))
    command, environment = [sys.executable, "-c", code], os.environ | {"PYTHONPATH": path}
    return json.loads(subprocess.check_output(command, cwd=tree, env=environment).splitlines()[-1])
