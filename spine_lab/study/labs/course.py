"""Writes a class's copies of the labs, and the record that only the instructor keeps."""

import random
import re
import secrets
import shutil
import unicodedata
from pathlib import Path

from pydantic import BaseModel

from spine_lab.assembly.scenario import Scenario
from spine_lab.engine import files
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import InputError
from spine_lab.engine.folders import new_folder
from spine_lab.engine.progress import progress
from spine_lab.study.labs import LABS
from spine_lab.study.labs.mysteries import deal
from spine_lab.study.labs.roster import load_roster

CLASS_FILE, STUDENT_FILE, COPIES = "class.json", "student.json", "students"


class StudentFile(files.Stored):
    """The student.json in a copy of the labs: whose it is, and the seed of its cases."""

    folder: str = ""
    seed: int = 0


class Student(BaseModel):
    """One student of a class. `mysteries` is the answer key to lab 2."""

    name: str
    id: str
    folder: str
    seed: int
    mysteries: list[str]


class ClassRecord(files.Stored):
    """The instructor's class.json. `seed` generates the grading cases; no student has it."""

    seed: int
    students: list[Student]
    labs: list[int] = [1, 2, 3, 4, 5, 6]
    """The labs in its copies. A class that was stored without this field has six."""


def notebook_of(lab: int) -> Path:
    """Return a lab's blank notebook."""
    return next(shipped("notebooks", "labs").glob(f"lab-{lab}-*.ipynb"))


def slugify(name: str, max_length: int = 40) -> str:
    """Return a name as a portable file name, which is empty if it has no Latin letters."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[a-z0-9]+", letters.lower()))[:max_length].strip("-")


def new_class(roster: Path, folder: Path, seed: int | None = None) -> ClassRecord:
    """Write a copy for each student. By default the seed is one that nobody can guess."""
    rng, students = random.Random(secrets.randbits(128) if seed is None else seed), []
    for number, (name, identity) in enumerate(load_roster(roster), 1):
        student_seed, hidden = deal(rng)
        key = [Scenario.of(mystery.rig, mystery.faults).name for mystery in hidden]
        copy = f"{number:03}-{slugify(name) or 'student'}"
        students.append(
            Student(name=name, id=identity, folder=copy, seed=student_seed, mysteries=key)
        )
    record = ClassRecord(seed=rng.randrange(2**31), students=students, labs=list(LABS))
    with new_folder(folder) as draft:
        files.write_text(draft / CLASS_FILE, record.model_dump_json(indent=1))
        notebooks = list(map(notebook_of, LABS))
        for student in progress(students, unit="copy"):
            student_file = StudentFile(folder=student.folder, seed=student.seed)
            files.write_text(
                draft / COPIES / student.folder / STUDENT_FILE, student_file.model_dump_json()
            )
            for notebook in notebooks:
                shutil.copyfile(notebook, draft / COPIES / student.folder / notebook.name)
    return record


def load_class(folder: Path) -> ClassRecord:
    """Read the instructor's record."""
    if not (folder / CLASS_FILE).is_file():
        raise InputError(f"{folder}: not a class's folder; make one with `spine-lab class new`")
    return files.load_json(folder / CLASS_FILE, ClassRecord)
