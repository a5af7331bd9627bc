"""Marks one lab of one hand-in. That runs a student's code, so a Marker keeps it apart."""

import _thread
import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spine_lab.study.labs import exercises_of
from spine_lab.study.labs.exercise import NotYet, Verdict
from spine_lab.study.labs.mysteries import Mystery

GRADING = "SPINE_LAB_GRADING"
"""Set in the environment, so that a notebook's own checks take no time."""


class _Shell:
    """Stands in for IPython. What is timed or captured runs, and any other magic does nothing."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = {"__name__": "__main__", "get_ipython": lambda: self}
        self.names["display"] = self.ignore

    def run(self, source: str) -> None:
        from IPython.core import inputtransformer2

        transformer: Any = inputtransformer2.TransformerManager
        exec(transformer().transform_cell(source), self.names)

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in ("time", "capture"):
            self.run(body)

    def run_line_magic(self, name: str, line: str) -> None:
        self.run_cell_magic(name, "", line)

    def ignore(self, *arguments: object, **options: object) -> None:
        pass

    system = getoutput = ignore


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Raise KeyboardInterrupt in Python code that runs for too long."""
    timer = threading.Timer(seconds, _thread.interrupt_main)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


def answers_in(notebook: Path, names: list[str], seconds: float) -> dict[str, Any]:
    """Run all cells but the demos, and return the globals. A failed answer becomes a NotYet."""
    shell = _Shell()
    for cell in json.loads(notebook.read_bytes())["cells"]:
        if cell["cell_type"] != "code":
            continue
        source = "".join(cell["source"])
        defined = [name for name in names if re.search(rf"(?m)^(def {name}\b|{name} =)", source)]
        try:
            if defined or "demo" not in cell["metadata"].get("tags", ()):
                with _time_limit(seconds):
                    shell.run(source)
        except BaseException as error:
            for name in defined:
                shell.names.setdefault(name, NotYet(f"its cell raises {error!r:.200}"))
    return shell.names


def mark(
    lab: int, notebook: Path, seed: int, own_seed: int | None, seconds: float
) -> Iterator[Verdict]:
    """Mark on the instructor's `seed`, with `seconds` for each cell and for each exercise."""
    exercises = exercises_of(lab)
    if lab == 2:
        answers = _mysteries(own_seed, notebook.parent)
    else:
        answers = answers_in(notebook, [exercise.name for exercise in exercises], seconds)
    for exercise in exercises:
        try:
            with _time_limit(seconds):
                verdict = exercise.mark(answers.get(exercise.name), seed)
        except KeyboardInterrupt:
            verdict = Verdict(exercise.name, 0, f"it ran for over {seconds:.0f} s")
        yield verdict


def _mysteries(seed: int | None, folder: Path) -> dict[str, Any]:
    missing = NotYet("its folder is not beside the notebook")
    return {
        f"mystery_{n}": Mystery(n, seed, folder) if (folder / f"mystery-{n}").is_dir() else missing
        for n in (1, 2, 3)
    }
