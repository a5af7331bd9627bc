"""Write each student's copy of the labs, with faults of their own."""

import random
from pathlib import Path

SIZES = "30 and 300 students"

FIRST_NAMES = ("Ada", "Björn", "Chloé", "Dev", "Emeka", "Fatima", "Giulia", "Hana", "伟")
LAST_NAMES = ("Okafor", "Nguyễn", "García López", "O'Brien", "Schmidt", "Tanaka", "王")


def make(folder: Path, scale: int, seed: int) -> None:
    """Write the roster, as Excel saves it."""
    rng = random.Random(seed)
    numbers = rng.sample(range(10**6), 30 * scale)
    rows = [f"{n:07},{rng.choice(FIRST_NAMES)},{rng.choice(LAST_NAMES)}" for n in numbers]
    text = "\n".join(["Student ID,First name,Last name", *rows])
    (folder / "roster.csv").write_text(text, "utf-8-sig", newline="\r\n")


def python(folder: Path) -> None:
    """Make the class."""
    from spine_lab.study.labs.course import new_class

    students = new_class(folder / "roster.csv", folder / "class", seed=0).students
    assert len(list(folder.glob("class/students/*/student.json"))) == len(students) >= 30


def command(folder: Path) -> list[str]:
    """Make the class."""
    return ["class", "new", "roster.csv", "class"]
