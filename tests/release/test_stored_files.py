"""What users stored with a release opens whole, and goes on.

The archives are the release's own work: see make_stored_files.py. They are never made again, and
these tests reach them only as a user can. Today's formats may hold more, but never less.
"""

import base64
import json
import re
import runpy
import shutil
import sqlite3
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import yaml

import spine_lab as sl

ARCHIVES = Path(__file__).parent / "2fe59cc"
PLACEHOLDER = "@ROOT@"
OPEN_TWINS = ["xtrainer", "piper", "so101", "rover"]
OPEN_CASES = [*OPEN_TWINS, "adopted"]


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    """Unpack an item, go into its folder, and return what the release reported of it."""

    def enter(item, name="my files"):
        (root := tmp_path / name).mkdir()
        monkeypatch.chdir(root)
        with tarfile.open(ARCHIVES / f"{item}.tar.xz") as archive:
            for entry in archive:
                path = root / entry.name
                if entry.issym():
                    path.symlink_to(entry.linkname.replace(PLACEHOLDER, str(root)))
                elif entry.isdir():
                    path.mkdir()
                else:
                    content = archive.extractfile(entry).read()
                    path.write_bytes(content.replace(PLACEHOLDER.encode(), bytes(root)))
                    path.chmod(entry.mode)
        return read("reported.json")

    return enter


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run a command in this process, and return its JSON."""

    def run(line, code=0):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["spine-lab", *line.split(), "--json"])
        with pytest.raises(SystemExit) as ending:
            runpy.run_module("spine_lab", run_name="__main__")
        printed = capsys.readouterr().out
        assert ending.value.code == code, printed
        return json.loads(printed)

    return run


def read(path):
    return json.loads(Path(path).read_text("utf-8"))


def without(fields, *names):
    return {name: value for name, value in fields.items() if name not in names}


def events_in(journal, kind=None):
    """Read the whole lines of a journal, below its first."""
    lines = Path(journal).read_text("utf-8").split("\n")[1:-1]
    events = [without(json.loads(line), "wall_time") for line in lines]
    return [event for event in events if kind in (None, event.get("event"))]


def files_in(folder):
    paths = [path for path in Path(folder).rglob("*") if path.is_file()]
    assert paths
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def rows_in(table, columns):
    with closing(sqlite3.connect("rig/memory.sqlite")) as memory:
        return memory.execute(f"SELECT {columns} FROM {table} ORDER BY rowid").fetchall()


def bindings():
    return yaml.safe_load(Path("rig/bindings.yaml").read_text("utf-8"))["bindings"]


def assert_holds(opened, stored, where=""):
    """Demand each stored value of what was opened, as an item or an attribute. It may have more."""
    if isinstance(stored, dict):
        for name, value in stored.items():
            found = opened[name] if hasattr(opened, "keys") else getattr(opened, name)
            assert_holds(found, value, f"{where}.{name}")
    elif isinstance(stored, list):
        assert len(opened) == len(stored), where
        for number, (found, value) in enumerate(zip(opened, stored, strict=True)):
            assert_holds(found, value, f"{where}[{number}]")
    else:
        assert opened == stored, where


def assert_renders(report, *texts):
    page = Path(report).read_text("utf-8")
    assert "</html>" in page
    assert [text for text in texts if text not in page] == []


def rig_and_twin():
    if Path("twin").exists():
        return sl.Rig("rig"), sl.Twin.open("twin")
    return (twin := sl.Twin.open("rig")), twin


@pytest.mark.parametrize("item", [*OPEN_CASES, "closed"])
def test_a_case_stands_where_it_stood(unpack, cli, item):
    status = without(unpack(item)["status"], "hint", "note")
    events, before = events_in("rig/cases/001/journal.jsonl"), files_in("rig/cases")
    assert_holds(cli("debug status rig", code=0 if status["ready"] else 1), status)
    case = sl.Case(rig_and_twin()[0])
    assert_holds(case.history.events, events)
    diagnosed = events_in("rig/cases/001/journal.jsonl", "diagnosed")[-1]
    assert_holds(case.status.ledger, diagnosed["ledger"])
    assert_holds(case.status.next, diagnosed["proposal"])
    assert files_in("rig/cases") == before
    assert_renders(cli("report rig")["report"], *(b["id"] for b in status["blockers"]))


@pytest.mark.parametrize("item", [*OPEN_TWINS, "closed"])
def test_a_twins_parts_are_as_they_were_left(unpack, item):
    unpack(item)
    world, twin = read("rig/.twin/world.json"), sl.Twin.open("rig")
    # How registers are laid out is the twin's own affair. What they do is tested below.
    parts = {name: without(part, "memory") for name, part in world["parts"].items()}
    # The release gave every part every field. One that a part's kind lacks was never changed.
    unused = {"frozen": False, "capped": False, "seized": False, "as_set_up": True, "mute": ""}
    unused |= {"jitter": 0, "zero_error": 0, "play": 0, "droop": 0, "gain": 1}
    for name, opened in twin.state.parts.items():
        lacking = [field for field in parts[name] if not hasattr(opened, field)]
        assert [parts[name].pop(field) for field in lacking] == [unused[field] for field in lacking]
    assert_holds(twin.state.parts, parts)
    assert twin.healthy == (item == "closed")


@pytest.mark.parametrize("item", OPEN_CASES)
def test_an_open_case_goes_on_from_its_proposal_and_closes(unpack, cli, item):
    proposal = unpack(item)["status"]["next"]
    journal, profile = Path("rig/cases/001/journal.jsonl"), files_in("rig/profile")
    events, seen = events_in(journal), bindings()
    rig, twin = rig_and_twin()
    case = sl.Case(rig)
    if proposal["kind"] == "edit":
        case.after_fix(apply=True)
    else:
        case.proceed(answer=twin.do(proposal["verb"], proposal["target"]).answer)
    assert case.auto().closed
    assert twin.healthy
    assert cli("closeout rig")["resolved"]

    assert [path.name for path in Path("rig/cases").iterdir()] == ["001"]
    assert_holds(events_in(journal)[: len(events)], events)
    assert len({event["seal"] for event in events_in(journal, "observed")} - {""}) == 1
    assert files_in("rig/profile") == profile
    for moved in events_in(journal, "rebound"):
        seen.setdefault(moved["part"], {})[moved["field"]] = moved["new"]
    assert_holds(bindings(), seen)
    assert rows_in("incidents", "case_name, resolved") == [("001", 1)]
    assert_renders(case.report("report.html"))


def test_a_case_does_not_close_on_a_profile_that_was_weakened_since(unpack, cli):
    unpack("piper")
    path = Path("rig/profile/diagnostics.yaml")
    diagnostics = yaml.safe_load(path.read_text("utf-8"))
    path.write_text(yaml.safe_dump(diagnostics | {"tolerances": {"joint_rad": 0.2}}), "utf-8")
    assert cli("profile doctor rig")["problems"] == []
    assert not sl.Case(sl.Twin.open("rig")).auto().closed


def test_a_stored_edit_can_be_undone(unpack):
    unpack("piper")
    (edit,) = (event["edit"] for event in events_in("rig/cases/001/journal.jsonl", "edited"))
    path = Path("rig/workspace", edit["file"])
    before = path.read_text("utf-8")
    sl.Case(sl.Twin.open("rig")).undo()
    assert before != path.read_text("utf-8")
    assert path.read_text("utf-8") == before.replace("".join(edit["new"]), "".join(edit["old"]))


def test_a_lost_file_comes_back_from_the_known_good_copy_with_its_secret(unpack):
    unpack("closed")
    secret = base64.b64decode(read("rig/.secrets")["values"]["passcode"][0])
    settings = (path := Path("rig/workspace/dobot_settings.ini")).read_bytes()
    path.unlink()
    case = sl.Case(sl.Twin.open("rig"))
    assert case.auto().closed
    assert path.read_bytes() == settings
    case.report("report.html")
    holders = {name for name, content in files_in(Path()).items() if secret in content}
    assert holders == {path.as_posix()}


def test_the_memory_still_counts_and_takes_a_second_incident(unpack):
    def belief_in_a_broken_camera():
        twin = sl.Twin.open("rig")
        twin.inject("broken", "right_wrist_camera")
        return next(s.probability for s in sl.check(twin).suspects if s.id == cause)

    cause = "dead_unit:right_wrist_camera"
    unpack("closed", "forgotten")
    Path("rig/memory.sqlite").unlink()
    unaided = belief_in_a_broken_camera()

    reported = unpack("closed")["status"]["fixes"]
    incidents, fixes = rows_in("incidents", "id, resolved"), rows_in("fixes", "cause, repair")
    first_case, case = files_in("rig/cases/001"), sl.Case(sl.Twin.open("rig"))
    assert list(case.history.fixes()) == fixes == [(f["cause"], f["repair"]) for f in reported]
    assert belief_in_a_broken_camera() > unaided

    assert case.auto().closed
    case.closeout()
    assert rows_in("incidents", "case_name, resolved") == [("001", 1), ("002", 1)]
    assert rows_in("incidents", "id, resolved")[:1] == incidents
    assert rows_in("fixes", "cause, repair") == [*fixes, *case.history.fixes()]
    assert files_in("rig/cases/001") == first_case


def test_servos_remember_their_overload_until_their_power_is_cycled(unpack):
    unpack("so101")
    twin = sl.Twin.open("rig")
    twin.do("replace", "left_leader_wire_4")
    assert not twin.healthy
    twin.do("power_cycle", "right_follower")
    assert twin.healthy


def test_a_built_profile_is_rebuilt(unpack):
    unpack("so101")
    twin, profile = sl.Twin.open("rig"), files_in("rig/profile")
    confirmed = yaml.safe_load(profile["evidence.yaml"])["confirmed"]
    assert sl.Case(twin).auto().closed
    build = sl.build_profile(twin)
    assert build.passed_live
    assert set(build.kept) >= set(confirmed) != set()
    assert_holds(files_in("rig/profile"), {f"{n}.yaml": profile[f"{n}.yaml"] for n in confirmed})
    assert sl.build_profile(twin, take=["all"]).passed_live
    assert sl.check(twin).ready


@pytest.mark.parametrize("item", OPEN_CASES)
def test_the_doctor_gives_a_rigs_profile_the_seal_that_it_had(unpack, cli, item):
    unpack(item)
    profile = files_in("rig/profile")
    assert cli("profile doctor rig")["problems"] == []
    assert files_in("rig/profile") == profile


@pytest.mark.parametrize("name", ["piper", "xtrainer"])
def test_a_copy_of_a_vendors_template_is_sound_and_makes_a_rig(unpack, cli, name):
    unpack("templates")
    template, twin = files_in(name), sl.Twin(name, folder="twin")
    sl.adopt("rig", name, "twin/workspace", twin="twin")
    assert files_in(name) == template
    assert cli("profile doctor rig")["problems"] == []
    serials = {part.serial for part in twin.state.parts.values()} - {""}
    assert {part["serial"] for part in bindings().values() if "serial" in part} == serials != set()
    assert cli(f"profile doctor {name}")["problems"] == []
    assert without(files_in(name), "manifest.yaml") == template


def test_a_twins_profile_is_a_template_for_a_new_rig(unpack):
    unpack("xtrainer")
    profile, twin = files_in("rig/profile"), sl.Twin(scenario="D-HY2", seed=1, folder="twin")
    assert sl.Case(sl.adopt("new", "rig/profile", "twin/workspace", twin="twin")).auto().closed
    assert twin.healthy
    assert files_in("rig/profile") == profile


def resumed(journal, robots):
    """Take up a mission with a new team, whose clock has run as long as the old one's."""
    events, team = events_in(journal), sl.FieldTwin("campus", robots)
    team.wait(events[0]["clock"] + events[-1]["time"])
    mission = sl.Mission.resume(journal, team)
    assert_holds(mission.events, events)
    return mission


@pytest.mark.parametrize("name", ["finished", "interrupted"])
def test_a_mission_that_has_ended_keeps_its_answer(unpack, name):
    reported, journal = unpack("missions"), Path(f"{name}.jsonl")
    before = journal.read_bytes()
    mission = resumed(journal, reported["robots"]).run()
    assert_holds(mission.answer, reported[name])
    assert_renders(mission.report("report.html"), events_in(journal)[0]["text"])
    assert journal.read_bytes() == before


def test_a_killed_mission_goes_on_to_the_same_count(unpack):
    reported, events = unpack("missions"), events_in("killed.jsonl")
    answer = resumed("killed.jsonl", reported["robots"]).run().answer
    assert answer.outcome == "done"
    assert_holds(answer.counts, reported["finished"]["counts"])
    assert_holds(events_in("killed.jsonl")[: len(events)], events)
    assert events_in("killed.jsonl")[-1]["event"] == "ended"


@pytest.mark.parametrize("name", ["finished", "interrupted", "killed"])
def test_a_mission_replays_to_its_last_moment(unpack, name):
    def within(widget):
        return [widget, *(w for child in getattr(widget, "children", ()) for w in within(child))]

    unpack("missions")
    events, widgets = events_in(f"{name}.jsonl"), within(sl.replay(f"{name}.jsonl"))
    assert round(events[-1]["time"]) in [getattr(widget, "max", None) for widget in widgets]
    shown = "".join(str(getattr(widget, "value", "")) for widget in widgets)
    assert [robot for robot in events[0]["robots"] if robot not in shown] == []


def assert_has_trials(results, rows):
    trials = results.trials.astype(object).where(results.trials.notna(), None)
    fields = [r["labels"] | r["scores"] | r["versions"] | {"status": r["status"]} for r in rows]
    assert_holds(trials.to_dict("records")[: len(rows)], fields)


@pytest.mark.parametrize("name", ["rigs", "missions"])
def test_a_study_keeps_its_rows_and_runs_them_again_on_this_version(unpack, name):
    unpack("studies")
    (done,) = events_in(f"{name}/trials.jsonl", "trial")
    assert_has_trials(sl.Results(name), [done])
    with ThreadPoolExecutor(1) as executor:
        results = sl.Study.load(f"{name}.yaml").run(name, executor=executor)
    old, *new = events_in(f"{name}/trials.jsonl", "trial")
    assert_holds(old, done)
    assert_holds(results.outdated.to_dict("records"), [done["labels"] | done["scores"]])
    assert_has_trials(results, sorted(new, key=lambda row: row["labels"] != done["labels"]))
    assert list(results.trials.success) == [True, True]


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("rigs", ["success", "closed", "healthy", "oss", "cause_found", "false_close"]),
        ("missions", ["success", "outcome"]),
    ],
    ids=["rigs", "missions"],
)
def test_a_stored_trial_replays_to_the_same_verdict(unpack, cli, name, scores):
    unpack("studies")
    (done,) = events_in(f"{name}/trials.jsonl", "trial")
    assert_holds(cli(f"replay {name} 0"), {score: done["scores"][score] for score in scores})


@pytest.mark.parametrize("name", ["rigs", "missions"])
def test_an_export_gives_the_same_tables(unpack, cli, name):
    tables = unpack("studies")[name]
    shutil.unpack_archive(f"{name}.zip", "export")
    assert_has_trials(sl.Results(f"{name}.zip"), events_in("export/trials.jsonl", "trial"))
    assert_holds(cli(f"tables {name}.zip"), tables)


def test_a_protocol_goes_on_with_the_run_whose_clock_is_running(unpack, cli):
    sheet, (scored,) = unpack("protocol")["sheet"], events_in("study/trials.jsonl", "trial")
    assert_holds(cli("protocol sheet study"), sheet)
    cli("protocol stop study 2")
    assert cli("protocol score study 2 --gave-up")["oss"] == 0
    results = sl.Results("study")
    assert_has_trials(results, [scored])
    assert list(results.trials.operator) == [run["operator"] for run in sheet[:2]]
    assert_holds(cli("protocol sheet study"), [without(run, "stopped") for run in sheet])


def test_a_trace_has_every_sample_and_gives_the_same_fit(unpack, cli):
    (reported,) = unpack("trace")["parameters"]
    stored = without(read("trace.json"), "format")
    for side, track in stored["tracks"].items():
        track |= {"commanded": track.pop("told"), "side": side}
    assert_holds(sl.load_trace("trace.json"), stored)
    assert_holds(sl.load_trace(sl.load_trace("trace.json").save("again.json")), stored)
    (fitted,) = cli("trace fit trace.json")["parameters"]
    for name in ("delay_s", "gain", "play"):
        assert fitted[name] == pytest.approx(reported[name], rel=0.05, abs=0.002), name


@pytest.mark.parametrize("lab", range(1, 7))
def test_a_class_gets_the_grades_that_it_got(unpack, cli, lab):
    reported = [grade for grade in unpack("course")["grades"] if grade["lab"] == lab]
    grades = cli(f"class grade class handed-in --lab {lab}")["grades"]
    assert_holds(grades, [without(grade, "problem", "details") for grade in reported])
    assert [bool(g["problem"]) for g in grades] == [bool(g["problem"]) for g in reported]


def test_students_are_dealt_the_mysteries_that_the_instructors_key_names(unpack, monkeypatch):
    unpack("course")
    copies = Path("class/students").resolve()
    for student in read("class/class.json")["students"]:
        monkeypatch.chdir(copies / student["folder"])
        for number, key in enumerate(student["mysteries"], 1):
            rig, *named = re.split(r": | \+ ", key)
            scenario = sl.Scenario(key, rig, [sl.find_fault(rig, *f.split()) for f in named])
            keyed = sl.Twin(scenario=scenario, seed=student["seed"])
            dealt = sl.Lab(2).mystery(number)
            assert dealt.state.parts == keyed.state.parts, key
            assert files_in(dealt.folder / "workspace") == files_in(keyed.folder / "workspace"), key
