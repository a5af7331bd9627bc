"""Grade lab 1. Students' code runs in other processes, whose time `again` leaves out."""

import json
import random
import shutil
from pathlib import Path

import class_making

SIZES = "lab 1 of 30 and 300 students; half hand in a zip file, and a third make a mistake"

SOLUTION = Path(__file__).parents[2] / "solutions/lab1.py"
MISTAKES = [('">6i"', '">6I"'), ("servo, 7,", "servo, 6,"), ("0x8005", "0x1021")]


def make(folder: Path, scale: int, seed: int) -> None:
    """Make a class, and let each student answer in a cell of their own."""
    class_making.make(folder, scale, seed)
    class_making.python(folder)
    rng, solution = random.Random(seed), SOLUTION.read_text("utf-8")
    for copy in sorted((folder / "class/students").iterdir()):
        source = solution.replace(*rng.choice(MISTAKES)) if rng.random() < 1 / 3 else solution
        notebook = json.loads((path := next(copy.glob("lab-1-*"))).read_bytes())
        notebook["cells"].append({"cell_type": "code", "metadata": {}, "source": source})
        path.write_text(json.dumps(notebook))
        if rng.random() < 0.5:
            shutil.make_archive(str(copy), "zip", copy)
            shutil.rmtree(copy)


def python(folder: Path) -> None:
    """Grade the class."""
    from spine_lab.study.labs.grading import grade_class

    grades = grade_class(folder / "class", folder / "class/students", [1], 180)
    assert not any(grade.problem for grade in grades)
    assert 0 < min(grade.score for grade in grades) < max(grade.score for grade in grades) == 5


def command(folder: Path) -> list[str]:
    """Grade the class, and write the grades."""
    return ["class", "grade", "class", "class/students", "--lab", "1"]
