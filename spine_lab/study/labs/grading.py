"""Grades a class: one row for each student and lab."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from queue import SimpleQueue

import psutil

from spine_lab.engine.errors import InputError
from spine_lab.engine.progress import progress, working
from spine_lab.study.labs import exercises_of
from spine_lab.study.labs.course import ClassRecord, load_class
from spine_lab.study.labs.exercise import Verdict
from spine_lab.study.labs.hand_ins import NO_NOTEBOOK, hand_ins_at, notebook_in, owner_of, unpack
from spine_lab.study.labs.marker import Marker, Task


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


def grade_class(
    folder: Path, hand_ins: Path, labs: Sequence[int], limit_s: float, workers: int | None = None
) -> list[Grade]:
    """Grade a class. The rows are in the roster's order, followed by any strangers'.

    Args:
        folder: The class's folder.
        hand_ins: The folder of what the students have handed in.
        labs: The labs to grade. If it is empty, all are graded.
        limit_s: The time for one lab of one student.
        workers: How many hand-ins to grade at once. By default one for each core.
    """
    record = load_class(folder)
    labs = list(dict.fromkeys(labs or record.labs))
    with working("Finding the hand-ins"):
        found = hand_ins_at(hand_ins, record.students)
    workers = workers or psutil.cpu_count(logical=False) or 1
    idle = SimpleQueue[Marker]()

    def grade_one(hand_in: Path) -> tuple[str | None, list[Grade]]:
        marker = idle.get()
        try:
            return _grade(marker, record, labs, limit_s, hand_ins, hand_in)
        finally:
            idle.put(marker)

    rows: dict[tuple[str | None, int], list[Grade]] = defaultdict(list)
    # The markers are closed first, so that an interrupt does not wait for a student's code.
    with ThreadPoolExecutor(workers) as pool, ExitStack() as markers:
        for _ in range(min(workers, len(found))):
            idle.put(markers.enter_context(closing(Marker())))
        markers.callback(pool.shutdown, wait=False, cancel_futures=True)
        graded = pool.map(grade_one, found)
        for owner, grades in progress(graded, total=len(found), unit="hand-in", delay=0):
            for grade in grades:
                rows[owner, grade.lab].append(grade)
    table = []
    for student, lab in product(record.students, labs):
        absent = _row(student.name, student.id, lab, "", "not handed in")
        table += _with_notebook(rows[student.folder, lab]) or [absent]
    return table + [grade for lab in labs for grade in rows[None, lab]]


def _with_notebook(grades: list[Grade]) -> list[Grade]:
    """Keep, of one student's rows for a lab, those that have its notebook, or else the first."""
    kept = [grade for grade in grades if not grade.problem.endswith(NO_NOTEBOOK)] or grades[:1]
    for grade in kept if len(kept) > 1 else ():
        grade.problem = f"one of {len(kept)} hand-ins of this copy. {grade.problem}".strip()
    return kept


def _grade(
    marker: Marker,
    record: ClassRecord,
    labs: list[int],
    limit_s: float,
    hand_ins: Path,
    hand_in: Path,
) -> tuple[str | None, list[Grade]]:
    """Return a hand-in's owner, by the name of their copy's folder, and its rows."""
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
        own_seed = student.seed if student else None
        for lab in labs:
            verdicts, problems = list[Verdict](), [remark, unreadable]
            try:
                if not unreadable:
                    notebook, choice = notebook_in(copy, lab)
                    out = str(Path(name, f"verdicts-{lab}"))
                    task = Task(lab, str(notebook), record.seed, own_seed, limit_s, out)
                    verdicts, ending = marker.mark(task)
                    problems += [choice, ending]
            except InputError as error:
                problems.append(str(error))
            grades.append(_row(*who, lab, shown, "; ".join(filter(None, problems)), verdicts))
    return student.folder if student else None, grades


def _row(
    name: str, identity: str, lab: int, hand_in: str, problem: str, verdicts: Sequence[Verdict] = ()
) -> Grade:
    details = "; ".join(f"{v.name}: {v.text}" for v in verdicts if v.score < 1)
    details, problem = (text.encode(errors="replace").decode() for text in (details, problem))
    score = float(sum(verdict.score for verdict in verdicts))
    return Grade(name, identity, lab, score, len(exercises_of(lab)), hand_in, problem, details)
