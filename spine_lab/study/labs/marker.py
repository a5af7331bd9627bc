"""A process that marks hand-ins, each in a child process that no other hand-in can affect.

Importing what a lab needs takes longer than marking most hand-ins. So the marker does that once,
on the blank notebook, and its children are forks. Where a fork is not safe, they start afresh.
"""

import gc
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import chdir, suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, TextIO

import psutil

from spine_lab.engine.errors import SpineError
from spine_lab.study.labs import exercises_of
from spine_lab.study.labs.course import notebook_of
from spine_lab.study.labs.exercise import Verdict
from spine_lab.study.labs.marking import GRADING, mark
from spine_lab.study.workers import ONE_THREAD, kill_children

_CAN_FORK = sys.platform == "linux"

_INHERITED = {"PATH", "PYTHONPATH", "HOME", "LANG", "TMPDIR"}
_INHERITED |= {"SYSTEMROOT", "WINDIR", "USERPROFILE", "TEMP", "TMP"}
"""The only environment variables that a student's code gets, so that it sees no API key."""


@dataclass
class Task:
    """One lab of one hand-in. `seed` is the instructor's, and `own_seed` the student's."""

    lab: int
    notebook: str
    seed: int
    own_seed: int | None
    limit_s: float
    verdicts: str
    """A new file, which gets a line as each exercise is marked. So a crash loses no point."""


class Marker:
    """The grader's handle on a marker process, which takes one task at a time."""

    def __init__(self) -> None:
        inherited = {
            name: value for name, value in os.environ.items() if name.upper() in _INHERITED
        }
        self._process = psutil.Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", __name__],
            env=inherited | ONE_THREAD | {"MPLBACKEND": "agg", GRADING: "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            encoding="utf-8",
        )

    def mark(self, task: Task) -> tuple[list[Verdict], str]:
        """Return a task's verdicts, and why it ended early, if it did."""
        (verdicts := Path(task.verdicts)).touch()
        with suppress(OSError, ValueError):  # If it has ended, there will be no reply.
            print(json.dumps(asdict(task)), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            raise SpineError("the process that marks the hand-ins has ended; grade them again")
        lines = verdicts.read_text("utf-8").split("\n")[:-1]
        return [Verdict(**json.loads(line)) for line in lines], reply.strip()

    def close(self) -> None:
        """End the process, with whatever it is marking."""
        with suppress(OSError), self._process:
            kill_children(self._process.pid)
            self._process.kill()


def _serve() -> None:
    """Answer each line of standard input, a Task, with a line: its problem, or an empty one."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    _silence(sys.stdout)
    for line in sys.stdin:
        print(_mark_in_child(Task(**json.loads(line))), file=replies, flush=True)


def _mark_in_child(task: Task) -> str:
    if _CAN_FORK:
        _warm_up(task.lab, task.seed)
    context: Any = multiprocessing.get_context("fork" if _CAN_FORK else "spawn")
    child = context.Process(target=_write_verdicts, args=[task])
    child.start()
    try:
        child.join(task.limit_s)
        if child.exitcode is None:
            return f"it ran out of its {task.limit_s:g} s"
        return f"it crashed, with code {child.exitcode}" if child.exitcode else ""
    finally:
        if child.is_alive():
            kill_children(child.pid)
            child.kill()
            child.join()


@cache
def _warm_up(lab: int, seed: int) -> None:
    """Import and compute what is the same for all students. It must start no thread."""
    with tempfile.TemporaryDirectory(prefix="spine-lab-") as folder, chdir(folder):
        list(mark(lab, notebook_of(lab), seed, None, seconds=600))
    for exercise in exercises_of(lab):
        if exercise.warm_up:
            exercise.warm_up()
    gc.freeze()  # A child's collector would otherwise copy all the memory that it shares.


def _write_verdicts(task: Task) -> None:
    _silence(sys.stderr)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    notebook = Path(task.notebook)
    os.chdir(notebook.parent)
    sys.path.append(str(notebook.parent))
    for verdict in mark(task.lab, notebook, task.seed, task.own_seed, task.limit_s / 2):
        with Path(task.verdicts).open("a", encoding="utf-8") as file:
            print(json.dumps(asdict(verdict)), file=file)
    os._exit(0)  # A thread that the notebook has started must not keep it.


def _silence(stream: TextIO) -> None:
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _serve()
