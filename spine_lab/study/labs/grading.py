"""Grades a class: one row for each student and lab."""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import psutil
from tqdm.auto import tqdm

from spine_lab.engine.errors import InputError
from spine_lab.study.labs import exercises_of
from spine_lab.study.labs.course import ClassRecord, load_class
from spine_lab.study.labs.exercise import Verdict
from spine_lab.study.labs.hand_ins import NO_NOTEBOOK, hand_ins_at, notebook_in, owner_of, unpack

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
    record = load_class(folder)
    labs = list(dict.fromkeys(labs or record.labs))
    found = hand_ins_at(hand_ins, record.students)
    rows: dict[tuple[int | None, int], list[Grade]] = defaultdict(list)
    with ThreadPoolExecutor(psutil.cpu_count(logical=False) or 1) as pool:
        graded = pool.map(partial(_grade, record, labs, limit_s, hand_ins), found)
        for number, grades in tqdm(graded, total=len(found), unit="hand-in", disable=None):
            for grade in grades:
                rows[number, grade.lab].append(grade)
    table = []
    for (number, student), lab in product(enumerate(record.students), labs):
        absent = _row(student.name, student.id, lab, "", "not handed in")
        table += _without_gaps(rows[number, lab]) or [absent]
    return table + [grade for lab in labs for grade in rows[None, lab]]


def _without_gaps(grades: list[Grade]) -> list[Grade]:
    """Keep, of one student's rows for a lab, those that have its notebook, or else the first."""
    kept = [grade for grade in grades if not grade.problem.endswith(NO_NOTEBOOK)] or grades[:1]
    for grade in kept if len(kept) > 1 else ():
        grade.problem = f"one of {len(kept)} hand-ins of this copy. {grade.problem}".strip()
    return kept


def _grade(
    record: ClassRecord, labs: list[int], limit_s: float, hand_ins: Path, hand_in: Path
) -> tuple[int | None, list[Grade]]:
    """Return the place on the roster of a hand-in's owner, and its rows."""
    with tempfile.TemporaryDirectory(prefix="spine-lab-", ignore_cleanup_errors=True) as name:
        (copy := Path(name, "hand-in")).mkdir()
        unreadable, grades = "", []
        try:
            unpack(hand_in, copy, record.students)
        except InputError as error:
            unreadable = str(error)
        student, remark = owner_of(hand_in.relative_to(hand_ins), copy, record.students)
        shown = os.fsencode(hand_in.name).decode(errors="replace")
        who = (student.name, student.id) if student else (shown, "")
        for lab in labs:
            verdicts, problems = list[Verdict](), [remark, unreadable]
            try:
                if not unreadable:
                    notebook, choice = notebook_in(copy, lab)
                    task = {"lab": lab, "notebook": notebook.name, "seed": record.seed}
                    task |= {"own_seed": student.seed if student else None, "seconds": limit_s / 2}
                    verdicts, ending = _mark(task, notebook.parent, Path(name, str(lab)), limit_s)
                    problems += [choice, ending]
            except InputError as error:
                problems.append(str(error))
            grades.append(_row(*who, lab, shown, "; ".join(filter(None, problems)), verdicts))
    return record.students.index(student) if student else None, grades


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
    details, problem = (text.encode(errors="replace").decode() for text in (details, problem))
    score = float(sum(verdict.score for verdict in verdicts))
    return Grade(name, identity, lab, score, len(exercises_of(lab)), hand_in, problem, details)
