"""Commands that hand out the notebooks, and grade a class."""

import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click

from spine_lab.cli.options import PATH, folder_argument
from spine_lab.cli.outcome import Command, Group, Outcome
from spine_lab.engine.data import shipped


@click.command(cls=Command)
@click.argument("folder", metavar="[DIR]", type=PATH, default="spine-lab-notebooks")
@click.option("--open/--no-open", "opens", default=True, help="Whether to start JupyterLab there.")
def notebooks(folder: Path, opens: bool) -> Outcome:
    """Copy out the notebooks and the labs, and open them. Those that DIR has already are kept."""
    from spine_lab.engine import files

    source, copied = shipped("notebooks"), []
    for path in sorted([*source.glob("*.ipynb"), *source.glob("labs/*.ipynb")]):
        if not (copy := folder / path.relative_to(source)).exists():
            files.write_text(copy, files.read_text(path))  # Half a copy would be kept for good.
            copied.append(str(copy))
    if opens:
        first = min(source.glob("*.ipynb")).name
        with suppress(KeyboardInterrupt):
            command = [sys.executable, "-m", "jupyterlab", first]
            subprocess.run(command, cwd=folder, stdout=sys.stderr, check=False)
    return Outcome({"folder": str(folder), "copied": copied}, f"The notebooks are in {folder}.")


@click.group("class", cls=Group)
def course() -> None:
    """Teach the labs to a class."""


@course.command()
@click.argument("roster", type=PATH)
@folder_argument
@click.option("--seed", type=int, help="To make the same class again. Keep it from the students.")
def new(roster: Path, folder: Path, seed: int | None) -> Outcome:
    """Write a copy of the labs, with faults of its own, for each student on ROSTER."""
    from spine_lab.study.labs.course import CLASS_FILE, COPIES, new_class

    copies = [student.folder for student in new_class(roster, folder, seed).students]
    text = (
        f"Give each of the {len(copies)} students their folder from {folder / COPIES}.\n"
        f"Keep {folder / CLASS_FILE} to yourself: it has the seeds, and the key to lab 2."
    )
    return Outcome({"folder": str(folder), "students": copies}, text)


@course.command()
@folder_argument
@click.argument("hand_ins", type=PATH)
@click.option("--out", type=PATH, default="grades.csv", show_default=True, help="Add to this file.")
@click.option("--lab", "labs", type=click.IntRange(1, 7), multiple=True, help="By default all.")
@click.option("--seconds", type=click.IntRange(1), default=180, help="For one lab of one student.")
def grade(folder: Path, hand_ins: Path, out: Path, labs: list[int], seconds: int) -> Outcome:
    """Grade each folder, zip file and notebook in HAND_INS. This runs the students' code."""
    from spine_lab.study.labs.gradebook import check_gradebook, save_grades
    from spine_lab.study.labs.grading import grade_class

    check_gradebook(out)
    grades = grade_class(folder, hand_ins, labs, seconds)
    backup = save_grades(grades, out)
    kept = f" Some rows have changed; {backup} has them as they were." if backup else ""
    lines = (
        f"{g.name}, lab {g.lab}: {g.score:g} of {g.out_of}  {g.problem}".strip() for g in grades
    )
    data = {"file": str(out), "grades": list(map(asdict, grades))}
    return Outcome(data, "\n".join([*lines, f"Written to {out}.{kept}"]))


COMMANDS = (notebooks, course)
