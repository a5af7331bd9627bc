import json
import os
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

import spine_lab as sl
from spine_lab.cli import run
from spine_lab.engine.model import ModelError, Turn, Usage
from spine_lab.study.store import Row, Store
from spine_lab.team.generation.plan import Answer, Plan

QUICK = {"missions": ["stairs", "two-stages", "stuck"], "agents": ["built_in", "rounds"]}
ESTOP = sl.Scenario("estop", "rover", [sl.find_fault("rover", "latched", "estop")])
SETTING = sl.Scenario("setting", "rover", [sl.find_fault("rover", "wrong_node", "drive")])


def scores(results):
    return results.trials.drop(columns="compute_s")


def ran(folder):
    return [event for event in Store(folder).events() if isinstance(event, Row)]


def run_here(folder, **fields):
    """Run a study without starting a worker process."""
    with ThreadPoolExecutor(1) as executor:
        return sl.Study(**fields).run(folder, executor=executor)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a study")
    return run_here(folder, scenarios=[ESTOP, SETTING], agents=["built_in", "restore"])


def test_each_agent_meets_each_subject_and_a_failure_is_censored(results):
    table = results.trials.set_index(["subject", "agent"])
    assert table.success.to_list() == [True, False, True, True]
    assert table.loc["estop", "restore"][["time_s", "censored", "oss"]].to_list() == [2700, True, 0]
    assert table.spine_lab.notna().all() and table.engine.notna().all()
    assert results.compare("built_in", "restore").loc["oss", "difference"] == 0.5
    restored = results.summary().loc["restore"]
    assert restored["oss", "mean"] == 0.5
    assert restored["time_s", "mean"] < restored["time_s", "high"] <= 2700


@pytest.mark.full_length  # As the study was.
def test_an_export_rebuilds_every_table_and_replays_a_row(results, tmp_path):
    theirs = sl.Results(results.export(tmp_path / "shared.zip"))
    pd.testing.assert_frame_equal(theirs.summary("subject"), results.summary("subject"))
    again = theirs.replay(2, tmp_path / "kept")
    del again["compute_s"]
    assert again == results.trials.loc[2, list(again)].to_dict()
    assert sl.Case(sl.Twin.open(tmp_path / "kept")).status.closed
    assert theirs.plot()._repr_png_().startswith(b"\x89PNG")


def test_a_killed_study_resumes_and_gives_the_same(tmp_path, eventually, capsys):
    (file := tmp_path / "study.yaml").write_text(json.dumps(QUICK | {"trials": 2}))
    arguments = ["study", str(file), "--out", str(tmp_path / "out"), "--json", "--workers", "1"]
    with psutil.Popen([sys.executable, "-m", "spine_lab", *arguments]) as process:
        eventually(lambda: ran(tmp_path / "out"), 120)
        for started in (process, *process.children()):
            started.kill()
    assert len(ran(tmp_path / "out")) < 12
    assert run(arguments) == 0
    said = json.loads(capsys.readouterr().out)
    assert (said["trials"], said["failed"], len(ran(tmp_path / "out"))) == (12, 0, 12)
    whole = sl.Study.load(file).run(tmp_path / "whole", workers=2)
    pd.testing.assert_frame_equal(scores(sl.Results(tmp_path / "out")), scores(whole))


def test_a_crash_costs_one_row_and_a_name_stays_text(tmp_path):
    def raises(situation):
        raise ValueError("=1+1")

    def dies(situation):
        os._exit(1)

    agents = [sl.Agent(name="=cmd()", planner=raises), dies, "built_in"]
    results = sl.Study(missions="stairs", agents=agents).run(tmp_path, workers=2)
    assert results.trials.status.to_list() == ["failed", "failed", "scored"]
    assert results.trials.error.to_list()[:2] == ["ValueError: =1+1", "its worker process died"]
    assert results.summary()["success", "mean"].to_list() == [0, 0, 1]
    assert results.summary()["time_s", "mean"].to_list()[:2] == [2700, 2700]
    with zipfile.ZipFile(results.export(tmp_path / "out.zip")) as archive:
        assert ",'=cmd()," in archive.read("trials.csv").decode()
    with pytest.raises(sl.InputError, match="your own code"):
        sl.Results(tmp_path).replay(0)


def test_on_dask_a_killed_worker_loses_nothing(tmp_path):
    marker = tmp_path / "killed"

    class KillsItsWorkerOnce(sl.Fault):
        def inject(self, stage):
            if not marker.exists():
                marker.touch()
                os._exit(1)
            stage.world.update(self.target, latched=True)

        def mend(self, stage):
            stage.world.update(self.target, latched=False)

    killer = sl.Scenario("killer", "rover", [KillsItsWorkerOnce("kill", "estop")])
    study = sl.Study(scenarios=[killer, "P-SW1", SETTING])
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 60}
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster,
        Client(cluster) as dask,
    ):
        results = study.run(tmp_path / "dask", executor=dask)
    assert marker.exists() and results.trials.success.all()
    pd.testing.assert_frame_equal(scores(results), scores(study.run(tmp_path / "pool", workers=1)))


def test_a_changed_design_runs_only_what_is_new(tmp_path):
    run_here(tmp_path, missions="stairs")
    assert len(run_here(tmp_path, missions="stairs", trials=2)) == len(ran(tmp_path)) == 2
    assert run_here(tmp_path, missions="stuck").trials.subject.to_list() == ["stuck"]


@pytest.mark.parametrize("holds_a_lock", [False, True])
def test_a_planner_is_copied_for_each_trial_if_it_can_be(tmp_path, holds_a_lock):
    class Counts:
        def __init__(self):
            self.calls, self.lock = 0, threading.Lock() if holds_a_lock else None

        def __call__(self, situation):
            self.calls += 1
            return Plan(answer=Answer(outcome="done", text=str(self.calls)))

    results = run_here(tmp_path, missions="stairs", agents=[Counts()], trials=2)
    assert results.trials.answer.to_list() == (["1", "2"] if holds_a_lock else ["1", "1"])


def gives_up(request):
    answer = json.dumps({"works": True, "causes": []})
    return Turn(content=[{"type": "text", "text": answer}], usage=Usage(output=10_000))


def test_a_paid_study_needs_a_cap_keeps_it_and_resumes_when_it_is_raised(tmp_path):
    agent = {"name": "bare", "model": gives_up, "bare": True, "price": {"input": 0, "output": 100}}
    fields = {"scenarios": ESTOP, "agents": [agent], "trials": 3}
    with pytest.raises(sl.InputError, match=r"about \$3.60; set cap_usd"):
        sl.Study(**fields).run(tmp_path)
    results = sl.Study(**fields, cap_usd=3).run(tmp_path)
    assert results.trials.status.to_list() == ["scored", "scored", "unanswered"]
    assert Store(tmp_path).spent_usd == results.trials.usd.sum() == 2
    assert results.summary()["false_close", "mean"].to_list() == [1]
    assert sl.Results(tmp_path).replay(0)["false_close"]
    assert sl.Study(**fields, cap_usd=5).run(tmp_path).count("scored") == 3


def test_an_interrupted_request_counts_against_the_cap(tmp_path):
    def interrupted(request):
        raise KeyboardInterrupt

    agent = {"name": "m", "model": interrupted, "price": {"input": 0, "output": 100}}
    with pytest.raises(KeyboardInterrupt):
        sl.Study(missions="stairs", agents=[agent], cap_usd=3).run(tmp_path)
    assert Store(tmp_path).spent_usd == pytest.approx(1.6)


def test_an_outage_is_kept_apart_from_a_wrong_answer(tmp_path):
    def down(request):
        raise ModelError("overloaded")

    agents = [{"name": "down", "model": down}, {"name": "babbles", "model": lambda request: "eh"}]
    results = sl.Study(scenarios=ESTOP, agents=agents).run(tmp_path)
    assert results.trials.status.to_list() == ["unanswered", "scored"]
    assert results.summary()["oss", "mean"].isna().to_list() == [True, False]


def test_mixes_are_seeded_and_severities_reach_only_graded_faults():
    def drawn(**fields):
        return [job.subject.faults for job in sl.Study(**fields).jobs]

    mixes = drawn(faults={"mix": [2, 3], "count": 50})
    assert mixes == drawn(faults={"mix": [2, 3], "count": 60})[:50]
    assert {len({fault.target for fault in mix}) for mix in mixes} == {2, 3}
    varied = drawn(faults={"rigs": "piper", "kinds": ["sag", "bus_off"]}, severities=[0.5, 2])
    assert sorted((f.kind, f.severity) for (f,) in varied if "left" in f.target) == [
        ("bus_off", 1),
        ("sag", 0.5),
        ("sag", 2),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trials: 3", "give scenarios or faults, or else missions"),
        ("scenarios: [D-HW9]", "unknown scenario 'D-HW9'; choose from: D-HW1"),
        ("scenarios: [{a: b}]", "expected an id or the path of a file"),
        ("scenarios: paper\nagents: [oracle]", "unknown agent 'oracle'"),
        ("scenarios: paper\nagents: [{name: a, diagnoser: [1]}]", "unknown diagnoser"),
        ("scenarios: paper\nagents: [rounds]", "rounds sets allocation, which is not for rigs"),
        ("scenarios: paper\nagents: [{name: c, model: claude}]", "needs its price"),
        ("scenarios: paper\ntrials: 100000", "at most 200,000 trials"),
        ("faults: {mix: 2}", "give their count"),
        ("faults: all\noperators: [child]", "unknown operator 'child'"),
    ],
)
def test_a_bad_study_file_says_what_is_wrong(tmp_path, text, message):
    (file := tmp_path / "study.yaml").write_text(text)
    with pytest.raises(sl.InputError, match=f"study.yaml: .*{message}"):
        sl.Study.load(file)
