"""What a study runs again, what it keeps, and what it leaves behind."""

import json
import shutil
import signal
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

import spine_lab as sl
from spine_lab.engine.data import shipped
from spine_lab.study import environment
from spine_lab.study.store import Row, Store


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(study, out="out"):
    with ThreadPoolExecutor(1) as executor:
        return study.run(out, executor=executor)


def ran(folder="out"):
    return sum(isinstance(event, Row) for event in Store(Path(folder)).events())


def key(**fields):
    return sl.Study(**fields).jobs[0].key


def write_mission(metres):
    regions = [{"name": "gate", "coords": [0, 0]}, {"name": "shed", "coords": [metres, 0]}]
    graph = {"regions": regions, "region_connections": [["gate", "shed"]]}
    Path("g.json").write_text(json.dumps(graph))
    Path("m.yaml").write_text("text: Go to the shed.\nworld: g.json\nrobots: [husky]\n")


def test_an_edited_world_runs_again_and_its_old_row_is_kept_apart():
    write_mission(10)
    near = run(study := sl.Study(missions="m.yaml"))
    write_mission(60)
    far = run(study)
    assert far.trials.distance_m.to_list() == [pytest.approx(60, abs=3)]
    assert far.outdated.distance_m.to_list() == [pytest.approx(10, abs=3)]
    write_mission(10)
    assert run(study).trials.equals(near.trials) and ran() == 2

    far.export("far.zip")
    shutil.rmtree("out")
    theirs = sl.Results("far.zip")
    assert theirs.replay(0)["distance_m"] == theirs.trials.distance_m[0] == far.trials.distance_m[0]


def test_a_rig_of_your_own_counts_by_its_files_and_is_exported_without_secrets():
    def study(folder):
        return sl.Study(scenarios=sl.Scenario("mine", folder, [sl.find_fault(folder, *fault)]))

    fault = "latched", "estop"
    shutil.copytree(shipped("sim", "rigs", "xtrainer"), "my rig")
    Path("my rig/workspace/upload.py").write_text("api_key = 'k-93hf83hf73'\ntoken = str(1)\n")
    results = run(study("my rig"))
    moved = shutil.move("my rig", "elsewhere/my rig")
    assert study(moved).jobs[0].key == results.trials.key[0]
    Path(moved, "workspace/upload.py").write_text("")
    assert study(moved).jobs[0].key != results.trials.key[0]

    shutil.rmtree(moved)
    assert Path("out/files").stat().st_mode & 0o077 == 0
    with zipfile.ZipFile(results.export("out.zip")) as archive:
        held = {Path(name).name: archive.read(name) for name in archive.namelist()}
    assert held["upload.py"] == b"api_key = '<hidden value>'\ntoken = str(1)\n"
    assert not [name for name, content in held.items() if b"twin-sudo-password" in content]
    again = sl.Results("out.zip").replay(0)
    assert again["success"] and again["time_s"] == results.trials.time_s[0]


def test_a_fault_counts_by_its_class_and_all_its_fields():
    def of(fault):
        return key(scenarios=sl.Scenario("mine", "piper", [fault]))

    def tripped(powered):
        scope = {"__name__": "__main__", "sl": sl}
        body = f"def inject(self, stage): stage.world.update(self.target, powered={powered})"
        exec(f"class Tripped(sl.Fault):\n {body}\n mend = inject", scope)
        return scope["Tripped"]("tripped", "left_follower")

    assert of(tripped(False)) == of(tripped(False)) != of(tripped(True))
    sag = sl.find_fault("piper", "sag", "left_follower")
    assert of(sag) != of(replace(sag, value=0.01))


def test_a_file_that_your_code_reads_counts_and_one_that_it_writes_does_not():
    def planner(situation):
        from spine_lab.team.generation.plan import Answer, Plan

        with Path("log.txt").open("a") as log:
            log.write("called\n")
        return Plan(answer=Answer(outcome="done", text=Path("answer.txt").read_text()))

    study = sl.Study(missions="stairs", agents=[planner])
    for answer, rows in (("Yes.", 1), ("Yes.", 1), ("No.", 2), ("No.", 2)):
        Path("answer.txt").write_text(answer)
        assert (run(study).trials.answer.to_list(), ran()) == ([answer], rows)
    assert sl.Results("out").outdated.answer.to_list() == ["Yes."]


def test_another_version_build_or_server_is_another_trial(monkeypatch, tmp_path):
    def served_at(port):
        agent = {"name": "m", "model": "openai:m", "base_url": f"http://127.0.0.1:{port}"}
        return key(missions="stairs", agents=[agent])

    assert served_at(1) != served_at(2)
    keys = [key(missions="stairs")]
    monkeypatch.setattr(environment.metadata, "version", lambda name: "99.0")
    keys.append(key(missions="stairs"))
    monkeypatch.setattr(environment, "_PACKAGE", tmp_path)
    for code in ("SPEED = 1", "SPEED = 2"):
        Path("platforms.py").write_text(code)
        keys.append(key(missions="stairs"))
    assert len(set(keys)) == 4
    stale = run(sl.Study(missions="stairs")).trials
    assert stale.status.to_list() == ["unanswered"] and "restart Python" in stale.error[0]


def test_an_interrupted_cell_leaves_no_worker_and_resumes_without_a_folder(monkeypatch):
    def append(store, event, real=Store.append):
        real(store, event)
        if isinstance(event, Row):
            workers.extend(p for p in psutil.Process().children() if p not in others)
            workers[:] = [p for p in workers if "LokyProcess" in " ".join(p.cmdline())]
            raise KeyboardInterrupt

    fields, workers, others = {"missions": "stairs", "trials": 3}, [], psutil.Process().children()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as kept_traceback:
        patch.setattr(Store, "append", append)
        sl.Study(**fields).run(workers=1)
    assert kept_traceback.tb and workers and not any(p.is_running() for p in workers)
    assert run(sl.Study(missions="stairs"), None).folder == Path("studies/study-2")
    resumed = run(sl.Study(**fields), None)
    assert (resumed.folder, len(resumed), ran(resumed.folder)) == (Path("studies/study-1"), 3, 3)
    assert run(sl.Study(missions="stairs"), None).folder == Path("studies/study-3")


def test_a_worker_ends_when_its_study_is_killed(eventually):
    script = """
import os, pathlib, tempfile, time, spine_lab as sl
def hangs(situation):
    pathlib.Path("draft").write_text(f"{os.getpid()} {tempfile.mkdtemp()}")
    os.rename("draft", "worker")
    time.sleep(600)
sl.Study(missions="stairs", agents=[hangs]).run(workers=1)
"""
    with psutil.Popen([sys.executable, "-c", script]) as study:
        try:
            eventually(Path("worker").exists, 120)
            pid, scratch = Path("worker").read_text().split(" ", 1)
            worker = psutil.Process(int(pid))
        finally:
            study.send_signal(signal.SIGKILL)
    eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, 30)
    assert not Path(scratch).exists()


def test_a_failed_export_leaves_nothing_in_the_way(monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    results = run(sl.Study(missions="stairs"))
    with monkeypatch.context() as patch, pytest.raises(sl.InputError, match="No space left"):
        patch.setattr(zipfile.ZipFile, "writestr", full)
        results.export("out.zip")
    assert list(Path().iterdir()) == [Path("out")]
    assert len(sl.Results(results.export("out.zip"))) == 1
