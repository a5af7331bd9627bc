import csv
import json
import shutil
import zipfile
from pathlib import Path

import nbformat
import openpyxl
import pytest

import spine_lab as sl
from spine_lab.cli import run
from spine_lab.study.labs import LABS, exercises_of
from spine_lab.study.labs.course import load_class, new_class, notebook_of
from spine_lab.study.labs.gradebook import save_grades
from spine_lab.study.labs.grading import Grade, grade_class
from spine_lab.study.labs.hand_ins import hand_ins_at, owner_of
from spine_lab.study.labs.mysteries import Mystery, scenario_of
from spine_lab.study.labs.roster import load_roster

SOLUTIONS = Path(__file__).parents[2] / "solutions"
ROWS = [("Student ID", "Name"), ("0042", "Zoë, Ñ"), ("0043", "=1+1"), ("0044", "Student C")]


def as_text(separator, newline="\r\n"):
    return "".join(f'{number}{separator}"{name}"{newline}' for number, name in ROWS)


@pytest.fixture
def course(tmp_path):
    """Return the folder of a class of three, and that of their copies."""
    (tmp_path / "roster.csv").write_text(as_text(","), "utf-8")
    new_class(tmp_path / "roster.csv", tmp_path / "my class", seed=1)
    return tmp_path / "my class", sorted((tmp_path / "my class/students").iterdir())


def add_cell(copy, lab, source):
    notebook = nbformat.read(path := copy / notebook_of(lab).name, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(source))
    nbformat.write(notebook, path)


def solution(lab):
    return (SOLUTIONS / f"lab{lab}.py").read_text("utf-8")


def test_the_solutions_earn_every_point_and_the_blank_copy_none(course, monkeypatch):
    folder, (solved, _blank, absent) = course
    shutil.rmtree(absent)
    monkeypatch.chdir(solved)
    exec(solution(2), {})  # Its work is in the mysteries' folders.
    for lab in LABS.keys() - {2}:
        add_cell(solved, lab, solution(lab))
    grades = grade_class(folder, solved.parent, [], 300, workers=1)
    assert [(grade.lab, grade.score, grade.problem) for grade in grades] == [
        *((lab, len(exercises_of(lab)), "") for lab in LABS),
        *((lab, 0, "") for lab in LABS),
        *((lab, 0, "not handed in") for lab in LABS),
    ]


def test_what_one_hand_in_changes_does_not_reach_the_next(course):
    folder, (first, second, third) = course
    add_cell(first, 1, f"{solution(1)}\nimport helper\nmath.radians = helper.radians")
    (first / "helper.py").write_text("radians = abs")
    add_cell(second, 1, solution(1))
    add_cell(third, 1, f"{solution(1)}\nfrom helper import crc16")
    (third / "helper.py").write_text("crc16 = len")
    grades = grade_class(folder, first.parent, [1], 60, workers=1)
    assert [grade.score for grade in grades] == [3, 5, 2]


def test_copies_differ_and_name_no_fault_and_no_solution(course):
    folder, copies = course
    students = json.loads((folder / "class.json").read_text("utf-8"))["students"]
    assert len({tuple(student["mysteries"]) for student in students}) == 3
    for student, copy in zip(students, copies, strict=True):
        own = {path.name: path.read_text("utf-8") for path in copy.iterdir()}
        assert json.loads(own.pop("student.json")).keys() == {"format", "folder", "seed"}
        assert own == {notebook_of(n).name: notebook_of(n).read_text("utf-8") for n in LABS}
        assert student["mysteries"][0].split()[-1] not in own[notebook_of(2).name]


def test_a_crash_or_a_hang_costs_one_row_and_names_stay_text(course, tmp_path, monkeypatch):
    folder, (first, second, third) = course
    monkeypatch.setenv("SOME_KEY", "dummy")
    for copy in (first, second, third):
        add_cell(copy, 1, f"%%time\n!exit\ndisplay(1)\n{solution(1)}")
    add_cell(first, 5, "import os; os._exit(7)")
    add_cell(second, 1, "import os; os.environ['SOME_KEY']; del crc16")
    add_cell(second, 5, "import time; time.sleep(999)")
    add_cell(third, 1, "def tcp_joints(chunks):\n    while True: pass")
    (third / "student.json").unlink()
    (hand_ins := tmp_path / "handed in").mkdir()
    shutil.make_archive(hand_ins / "upload_991", "zip", first.parent, first.name)
    shutil.move(second, hand_ins / "anything")
    (third / notebook_of(1).name).rename(third / "Lab 1 (final).ipynb")
    shutil.copy(notebook_of(1), third)
    (third / notebook_of(5).name).write_text("<html>")
    shutil.move(third, hand_ins / "0044_late")
    (hand_ins / "stranger.zip").write_bytes(b"PK")
    out, labs = tmp_path / "grades.csv", ["--lab", "1", "--lab", "5", "--seconds", "4"]
    assert run(["class", "grade", str(folder), str(hand_ins), "--out", str(out), *labs]) == 0
    with out.open(encoding="utf-8-sig", newline="") as file:
        rows = [(r["name"], float(r["score"]), r["problem"][-17:]) for r in csv.DictReader(file)]
    assert rows == [
        ("Zoë, Ñ", 5, ""),
        ("Zoë, Ñ", 0, "shed, with code 7"),
        ("'=1+1", 5, ""),
        ("'=1+1", 0, "an out of its 4 s"),
        ("Student C", 4, " by its file name"),
        ("Student C", 0, "is not a notebook"),
        *[("stranger.zip", 0, "is not a zip file")] * 2,
    ]


def test_hand_ins_are_found_in_sections_and_a_small_id_claims_nothing(course, tmp_path):
    folder, copies = course
    students = load_class(folder).students
    shutil.copytree(copies[0].parent, tmp_path / "in/Section A")
    shutil.copy(notebook_of(1), bare := tmp_path / "in/Student C lab 1.ipynb")
    assert [path.name for path in hand_ins_at(tmp_path / "in", students)] == [
        *(c.name for c in copies),
        bare.name,
    ]
    students[0].id = "1"
    assert owner_of(bare, tmp_path / "nothing", students)[0].name == "Student C"


def test_a_zip_that_unpacks_to_too_much_is_refused_unread(course, tmp_path):
    (hand_ins := tmp_path / "handed in").mkdir()
    with zipfile.ZipFile(
        hand_ins / "0042.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("big", bytes(200_000_001))
    assert "over the limit" in grade_class(course[0], hand_ins, [1], 9)[0].problem


def test_a_mystery_is_judged_by_its_actions_and_not_by_its_saved_world(tmp_path):
    seed = next(s for s in range(99) if scenario_of(1, s).faults[0].kind == "unplugged")
    mystery, part = Mystery(1, seed, tmp_path), scenario_of(1, seed).faults[0].target
    sl.Twin.open(mystery.folder).do("plug", part)
    assert (mystery.healthy, exercises_of(2)[0].mark(mystery, 0).score) == (True, 0)
    mystery.do("reseat", part)
    assert exercises_of(2)[0].mark(Mystery(1, seed, tmp_path), 0).score == 1
    for _ in range(7):
        mystery.do("inspect", part)
    assert exercises_of(2)[0].mark(mystery, 0).score == 0.5


@pytest.mark.parametrize(
    ("lab", "right", "wrong", "name"),
    [
        (1, '">6i"', '">6I"', "can_joints"),
        (1, "(header, crc) == (HEADER, crc16(packet[:-2]))", "True", "servo_position"),
        (1, "find(MAGIC, 48)", "find(MAGIC)", "tcp_joints"),
        (3, ".pixels().max() > 16", " is not None", "camera_sees"),
        (3, "host.now() + 5", "host.now() + 0.1", "drive_is_steady"),
        (3, "prior: 0.004", "prior: 0.9", "camera_profile"),
        (4, "seconds[name] / chances[name]", "seconds[name]", "best_order"),
        (4, "stats.t.ppf(0.975, len(differences) - 1)", "1.96", "paired_interval"),
        (5, "seconds.shape, boolean=True", "seconds.shape, nonneg=True", "balance"),
        (5, "cp.max(ends)", "cp.sum(ends)", "route"),
        (6, "graph.roads(robot.crosses)", "graph.graph", "able_robots"),
        (6, "situation.regions[name]", "graph.location", "able_robots"),
        (6, 'labels=["car"]', "labels=[]", "planner"),
        (7, "0.5, 0.001", "0.5, 0.03", "best_delay"),
        (7, "late[now] - backlash, late[now] + backlash", "late[now], late[now]", "simulate"),
        (
            7,
            "optimize.least_squares(errors, [0.1, 0.1, 0.02], bounds=(0.001, 1)).x",
            "(best_delay(times, commanded, measured), 0.001, 0)",
            "identify",
        ),
        (7, "        policy.reset()\n", "", "successes"),
        (7, "outcomes.append(terminated)", "outcomes.append(terminated or truncated)", "successes"),
        (7, ".proportion_ci().low", ".statistic", "tolerable"),
    ],
)
def test_a_likely_mistake_is_caught(lab, right, wrong, name):
    assert right in solution(lab)
    exec(solution(lab).replace(right, wrong), answers := {})
    (verdict,) = sl.Lab(lab).check(name, answers[name])
    assert (verdict.score < 1, "Error" in verdict.text) == (True, False)


@pytest.mark.parametrize(
    ("lab", "right", "wrong", "name", "feedback"),
    [
        (1, "servo, 7,", "servo, 6,", "read_request", "byte 5, of the length, must be 07, not 06"),
        (
            3,
            "    if not (cameras := host.cameras()):\n        return False",
            "    if not (cameras := host.cameras()):\n        return",
            "camera_sees",
            "('broken', 'camera') it returns None, not True or False",
        ),
        (4, ".difference(*map(path, passed))", "", "suspects", "passed=['part_"),
        (5, "x.value.argmax(axis=1)", "x.value", "assign", "ndarray of shape (3, 3)"),
        (5, "x.value.argmax(axis=1)", "[-1, 5, 9]", "assign", "from 0 to 2"),
        (5, "axis=0) <= 1", "axis=0) <= 0", "assign", "constraints cannot all be met"),
        (5, "<= longest", "< longest", "balance", "in least_longest: Strict"),
        (
            5,
            "cp.Minimize(longest)",
            "cp.Minimize(longest * longest * longest)",
            "balance",
            "not a linear program",
        ),
        (
            5,
            'rules).solve(solver="HIGHS")\n\n\ndef balance',
            "rules)\n\n\ndef balance",
            "lower_bound",
            "not a number",
        ),
        (
            6,
            "return subtask.node in situation.graph.names(kind)",
            "return subtask.node in situation.graph.names(kind) or None",
            "is_grounded",
            "it returns None, not True or False",
        ),
        (
            6,
            "        name\n        for",
            "        robot\n        for",
            "able_robots",
            "not a list or a set of names",
        ),
        (6, "drafter(feedback)", "drafter(' '.join(feedback))", "checked_plan", "a list of lines"),
        (6, 'Plan(subtasks=subtasks, labels=["car"])', "subtasks", "planner", "not a Plan"),
    ],
)
def test_feedback_names_the_mistake(lab, right, wrong, name, feedback):
    assert right in solution(lab)
    exec(solution(lab).replace(right, wrong), answers := {})
    assert feedback in sl.Lab(lab).check(name, answers[name])[0].text


def test_the_decoder_of_lab_1_takes_a_capture_as_it_is():
    exec(solution(1), answers := {})
    packets = sl.Lab(1).capture("can")
    pairs = [(packet.identifier, packet.data) for packet in packets]
    assert answers["can_joints"](packets) == answers["can_joints"](pairs)


def test_no_student_meets_a_kind_of_fault_twice(tmp_path, monkeypatch):
    (tmp_path / "roster.csv").write_text("name\n" + "".join(f"Student {n}\n" for n in range(12)))
    students = new_class(tmp_path / "roster.csv", tmp_path / "class", seed=0).students
    monkeypatch.chdir(tmp_path)
    for seed in (sl.Lab(2).mystery(1).seed, *(student.seed for student in students)):
        assert len({f.kind for number in (1, 2, 3) for f in scenario_of(number, seed).faults}) == 4
    Mystery(2, 0, tmp_path)
    assert sl.Lab(2).mystery(2).seed == 0, "one that was begun earlier stays the same"


def test_hints_come_one_at_a_time_and_an_error_names_its_line(capsys):
    lab = sl.Lab(1)
    for _ in range(2):
        lab.hint("CRC16")
    assert [line[:6] for line in capsys.readouterr().out.splitlines()] == [
        "Hint 1",
        "Hint 1",
        "Hint 2",
    ]
    exec("def crc16(data):\n    return 1 / 0", answers := {})
    assert "ZeroDivisionError at line 2" in repr(lab.check("crc16", answers["crc16"]))


@pytest.mark.parametrize(
    "content",
    [
        as_text(",", "\n").encode(),
        as_text(",").encode("utf-8-sig"),
        (as_text(";") + ";\r\n").encode(),
        ("sep=;\r\n" + as_text(";")).encode(),
        as_text("\t").encode(),
        (as_text(",") + as_text(",").splitlines()[0]).encode(),
        ("Robotics, autumn\r\n\r\n" + as_text(";")).encode(),
        None,
    ],
)
def test_a_roster_reads_the_same_however_excel_saves_it(tmp_path, content):
    path = tmp_path / ("roster.csv" if content else "roster.XLSX")
    if content:
        path.write_bytes(content)
    else:
        sheet = (book := openpyxl.Workbook()).active
        for row in ROWS:
            sheet.append(row)
        sheet["A2"], sheet["A2"].number_format, sheet["B3"].data_type = 42, "0000", "s"
        book.save(path)
    assert load_roster(path) == [(name, number) for number, name in ROWS[1:]]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("A B\nC D\n", "needs a column `name`"),
        ("name\n", "not 0"),
        ("id,name\n1,A, B\n", "too many"),
        ("name\n王伟\n".encode("gbk"), "not UTF-8"),
        ("name\nZoë\n".encode("cp1252"), "not UTF-8"),
        ("Name,ID,Name\nAda,1,Team A\n", "two columns are headed 'Name'"),
        ('name\n"Ada\nAlan\n', "row 2 has a stray quote"),
    ],
)
def test_a_roster_that_is_not_one_is_explained(tmp_path, content, complaint):
    (tmp_path / "roster.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    with pytest.raises(sl.InputError, match=complaint):
        load_roster(tmp_path / "roster.csv")


@pytest.mark.parametrize(
    "content",
    [
        "First name,Name\nAda,Lovelace\n",
        "Name,Surname\nAda,Lovelace\n",
        "Name,Last name\nAda Lovelace,Lovelace\n",
        "LastName;FirstName\nLovelace;Ada\n",
        "Name,Given name,Family name\nAda Lovelace,Augusta,King\n",
    ],
)
def test_a_name_is_put_together_from_its_columns(tmp_path, content):
    (tmp_path / "roster.csv").write_text(content)
    assert load_roster(tmp_path / "roster.csv") == [("Ada Lovelace", "")]


def test_every_visible_sheet_of_a_roster_is_read_or_named(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "roster.xlsx"
    sheets = {
        "A": [("name", "id"), ("Ada", 1, "a note")],
        "B": [("id", "name"), (2, "王伟"), (1, "Ada")],
        "C": [("Alan",)],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    with pytest.raises(sl.InputError, match="sheet 'C': it needs a column"):
        load_roster(path)
    book["C"].sheet_state = "hidden"
    book.save(path)
    assert load_roster(path) == [("Ada", "1"), ("王伟", "2")]


def test_students_who_share_a_folder_each_get_their_own_work(tmp_path, monkeypatch):
    monkeypatch.setattr("spine_lab.study.labs.marker.Marker.mark", lambda *task: ([], ""))
    (tmp_path / "roster.csv").write_text("name\nAnn Lee\nAnn Lee Smith\n王伟\nBo Ek\n", "utf-8")
    new_class(tmp_path / "roster.csv", tmp_path / "class")
    names = ["Ann Lee lab-1.ipynb", "Ann Lee lab-5.ipynb", "ann_lee_smith/lab1.ipynb"]
    for name in [*(f"a/{name}" for name in names), "b/王伟 lab 1.ipynb", "b/Guest lab 1.ipynb"]:
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(notebook_of(1), path)
    shutil.make_archive(tmp_path / "in/Bo Ek_17/work", "zip", tmp_path / "in/a/ann_lee_smith")
    shutil.make_archive(tmp_path / "in/all", "zip", tmp_path / "in/a")
    grades = grade_class(tmp_path / "class", tmp_path / "in", [1], 9)
    assert [(grade.name, grade.hand_in) for grade in grades] == [
        ("Ann Lee", "Ann Lee lab-1.ipynb"),
        ("Ann Lee Smith", "ann_lee_smith"),
        ("王伟", "王伟 lab 1.ipynb"),
        ("Bo Ek", "work.zip"),
        ("all.zip", "all.zip"),
        ("Guest lab 1.ipynb", "Guest lab 1.ipynb"),
    ]
    assert "several copies" in grades[4].problem


def test_grading_again_keeps_other_labs_corrections_and_notes(tmp_path):
    def save(lab, score, hand_in="ada"):
        return save_grades([Grade("Ada", "007", lab, score, 5, hand_in, "", "")], path)

    def scores():
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [(r["lab"], r["score"], r["note"]) for r in csv.DictReader(file, delimiter=";")]

    path = tmp_path / "grades.csv"
    assert (save(1, 3), save(1, 3)) == (None, None)
    headings = path.read_text("utf-8-sig").splitlines()[0].replace(",", ";")
    path.write_text(f"{headings};note\nAda;7;1;4;5;ada;;;3;appeal\n")
    save(2, 1.5)
    save(1, 3)
    save(2, 0, hand_in="")
    assert scores() == [("1", "4", "appeal"), ("2", "1,5", "")]
    before = path.read_bytes()
    assert save(1, 5, hand_in="ada-late").read_bytes() == before
    assert scores() == [("1", "5", "appeal"), ("2", "1,5", "")]


def test_grading_that_fails_leaves_no_file_and_replaces_none(course, tmp_path):
    command = ["class", "grade", str(course[0]), str(tmp_path / "none"), "--out"]
    assert run([*command, str(tmp_path / "grades.csv")]) == 2
    assert not (tmp_path / "grades.csv").exists()
    (tmp_path / "none").mkdir()
    before = (tmp_path / "roster.csv").read_bytes()
    assert run([*command, str(tmp_path / "roster.csv")]) == 2
    assert (tmp_path / "roster.csv").read_bytes() == before
