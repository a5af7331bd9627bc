"""Marks one lab of one hand-in, in a process of its own, since that runs a student's code.

It reads its task as JSON from standard input, and adds a line to a file for each exercise.
"""

import json
import os
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spine_lab.study.labs import LABS
from spine_lab.study.labs.mysteries import Mystery

GRADING = "SPINE_LAB_GRADING"
"""Set in the environment, so that a notebook's own checks take no time."""


def answers_in(notebook: Path) -> dict[str, Any]:
    """Run the cells that are not tagged `demo`, and return what they define. Any may fail."""
    from IPython.core.inputtransformer2 import TransformerManager

    names: dict[str, Any] = {"__name__": "__main__", "get_ipython": _NoShell}
    sys.path.append(str(Path.cwd()))
    for cell in json.loads(notebook.read_bytes())["cells"]:
        if cell["cell_type"] == "code" and "demo" not in cell["metadata"].get("tags", ()):
            source = TransformerManager().transform_cell("".join(cell["source"]))  # type: ignore[no-untyped-call]
            with suppress(Exception, SystemExit):
                exec(source, names)
    return names


class _NoShell:
    """Stands in for IPython, so that a magic or a shell command does nothing."""

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments: None


def mark(lab: int, notebook: str, seed: int, own_seed: int, out: str) -> None:
    """Mark on the instructor's `seed`. Lab 2's mysteries are those of the student's own."""
    os.environ[GRADING] = "1"
    if lab == 2:
        answers = {f"mystery_{n}": Mystery(n, own_seed, Path.cwd()) for n in (1, 2, 3)}
    else:
        answers = answers_in(Path(notebook))
    for exercise in LABS[lab]:
        verdict = exercise.mark(answers.get(exercise.name), seed)
        with Path(out).open("a", encoding="utf-8") as file:
            print(json.dumps(asdict(verdict)), file=file)


if __name__ == "__main__":
    mark(**json.load(sys.stdin))
    os._exit(0)  # A thread that the notebook has started must not keep it.
