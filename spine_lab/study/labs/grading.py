"""Grades a class: one row for each student and lab."""

import csv
import io
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from functools import partial
from pathlib import Path

import psutil
from tqdm.auto import tqdm

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.study.labs import LABS
from spine_lab.study.labs.course import ClassRecord, load_class
from spine_lab.study.labs.exercise import Verdict
from spine_lab.study.labs.hand_ins import hand_ins_at, notebook_in, owner_of, unpack
from spine_lab.study.results import escape_formula

_INHERITED = {
    "PATH",
    "PYTHONPATH",
    "SYSTEMROOT",
    "WINDIR",
    "HOME",
    "USERPROFILE",
    "LANG",
    "TMPDIR",
    "TEMP",
    "TMP",
}
"""The only environment variables that a student's code gets, so that it sees no API key."""


@dataclass
class Grade:
    """One student's grade for one lab. `problem` says what the instructor should look at."""

    name: str
    id: str
    lab: int
    score: float
    out_of: int
    hand_in: str
    problem: str
    details: str


def grade_class(folder: Path, hand_ins: Path, labs: Sequence[int], limit_s: float) -> list[Grade]:
    """Grade some labs, or with none all, each within `limit_s`. Rows have the roster's order."""
    record, found = load_class(folder), hand_ins_at(hand_ins)
    labs = list(dict.fromkeys(labs or LABS))
    with ThreadPoolExecutor(psutil.cpu_count(logical=False) or 1) as pool:
        graded = pool.map(partial(_grade, record, labs, limit_s), found)
        marked = list(tqdm(graded, total=len(found), unit="hand-in", disable=None))
    counts = Counter(number for number, _ in marked)
    for number, grades in marked:
        for grade in grades if number < len(record.students) and counts[number] > 1 else ():
            grade.problem = (
                f"one of {counts[number]} hand-ins of this copy. {grade.problem}".strip()
            )
    marked += [
        (number, [_row(student.name, student.id, lab, "", "not handed in") for lab in labs])
        for number, student in enumerate(record.students)
        if number not in counts
    ]
    return [grade for _, grades in sorted(marked, key=lambda pair: pair[0]) for grade in grades]


def save_grades(grades: Sequence[Grade], path: Path) -> None:
    """Write CSV with a byte-order mark for Excel, and with formulas escaped."""
    table = csv.writer(text := io.StringIO())
    table.writerow(field.name for field in fields(Grade))
    table.writerows(map(escape_formula, asdict(grade).values()) for grade in grades)
    files.write_text(path, "\ufeff" + text.getvalue())


def _grade(
    record: ClassRecord, labs: list[int], limit_s: float, hand_in: Path
) -> tuple[int, list[Grade]]:
    """Return the place on the roster of a hand-in's owner, and its rows."""
    with tempfile.TemporaryDirectory(prefix="spine-lab-", ignore_cleanup_errors=True) as name:
        (copy := Path(name, "hand-in")).mkdir()
        unreadable, grades = "", []
        try:
            unpack(hand_in, copy)
        except InputError as error:
            unreadable = str(error)
        student, remark = owner_of(hand_in, copy, record.students)
        who = (student.name, student.id) if student else (hand_in.name, "")
        for lab in labs:
            verdicts, problems = list[Verdict](), [remark, unreadable]
            try:
                if not unreadable:
                    notebook, choice = notebook_in(copy, lab)
                    task = {"lab": lab, "notebook": notebook.name, "seed": record.seed}
                    task |= {"own_seed": student.seed if student else 0, "seconds": limit_s / 2}
                    verdicts, ending = _mark(task, notebook.parent, Path(name, str(lab)), limit_s)
                    problems += [choice, ending]
            except InputError as error:
                problems.append(str(error))
            grades.append(
                _row(*who, lab, hand_in.name, "; ".join(filter(None, problems)), verdicts)
            )
    return record.students.index(student) if student else len(record.students), grades


def _mark(
    task: dict[str, object], folder: Path, out: Path, limit_s: float
) -> tuple[list[Verdict], str]:
    """Mark a lab in a subprocess. Return the verdicts, and why it ended early, if it did."""
    environment = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED}
    out.touch()
    with psutil.Popen(
        [sys.executable, "-P", "-X", "utf8", "-m", "spine_lab.study.labs.marking"],
        cwd=folder,
        env=environment | {"MPLBACKEND": "agg"},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            process.communicate(json.dumps(task | {"out": str(out)}).encode(), limit_s)
            problem = f"it crashed, with code {process.returncode}" if process.returncode else ""
        except subprocess.TimeoutExpired:
            problem = f"it ran out of its {limit_s:g} s"
            for each in (*process.children(recursive=True), process):
                with suppress(psutil.Error):
                    each.kill()
    lines = out.read_text("utf-8").split("\n")[:-1]
    return [Verdict(**json.loads(line)) for line in lines], problem


def _row(
    name: str, identity: str, lab: int, hand_in: str, problem: str, verdicts: Sequence[Verdict] = ()
) -> Grade:
    details = "; ".join(f"{v.name}: {v.text}" for v in verdicts if v.score < 1)
    details = details.encode(errors="replace").decode()
    score = float(sum(verdict.score for verdict in verdicts))
    return Grade(name, identity, lab, score, len(LABS[lab]), hand_in, problem, details)
