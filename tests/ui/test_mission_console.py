import json
import re

import pytest
from IPython.core.interactiveshell import InteractiveShell

import spine_lab as sl
from spine_lab.adapters.graph_file import from_json
from spine_lab.study.random_missions import parallel_mission
from spine_lab.team import events
from spine_lab.ui.missions.examples import example_missions
from spine_lab.ui.missions.timeline import Timeline
from spine_lab.ui.missions.view import MissionView


def console_of(text, team=None, **settings):
    console = sl.Mission(text, team or sl.FieldTwin("campus", ["spot"]), **settings).console
    console.do("speed", 1e9)
    return console


def run(console, text):
    console.do("run", text)
    console.wait()


def steps(mission, count):
    for _ in range(count):
        mission.step()


def statuses(mission, table="task"):
    tables = Timeline(mission.events).latest
    task_of = (lambda row: row) if table == "task" else (lambda row: tables["task"][row["task"]])
    return [(task_of(row)["place"], row["status"]) for row in tables[table].values()]


def test_the_console_asks_and_offers_replies(eventually):
    console = console_of("Inspect the car.")
    console.do("run", "Inspect the car.")
    eventually(lambda: console.widget.controls["question"])
    assert console.widget.controls["question"]["options"] == ["car_1", "car_2", "both"]
    for command in ("run", "reply", "reply"):  # A second click does nothing.
        console.do(command, "car_2")
    console.wait()
    assert [e for e in console.mission.events if isinstance(e, events.Received)] == []
    assert "blue, damaged" in console.mission.answer.text
    assert (console.widget.controls["phase"], console.widget.controls["question"]) == ("idle", None)


def test_an_interrupt_during_a_question_stops_the_mission(eventually):
    console = console_of("Inspect the car.")
    console.do("run", "Inspect the car.")
    eventually(lambda: console.widget.controls["question"])
    console.do("interrupt")
    console.wait()
    assert console.mission.answer.outcome == "stopped"


def test_a_question_about_an_amendment_does_not_hold_up_the_console():
    console = console_of("Go to the gym.")
    console.mission.amend("Inspect the car.")
    run(console, "Go to the gym.")
    assert console.mission.answer.outcome == "done"
    assert "was not understood" in console.mission.answer.text


def test_the_mission_object_is_the_one_that_the_console_last_ran(tmp_path):
    mission = (console := console_of("Go to the gym.", journal=tmp_path / "m.jsonl")).mission
    for text, place, journal in [("Go to road 1.", "road_1", "m"), ("Go home.", "gate", "m-2")]:
        run(console, text)
        assert (mission.text, mission.visited["spot_1"][-1]) == (text, place)
        page = mission.report(tmp_path / "r.html").read_text(encoding="utf-8")
        assert re.search(r'<p class="message">(.*)</p>', page)[1] == text
        assert sl.replay(tmp_path / f"{journal}.jsonl").timeline.latest["mission"]["text"] == text
    run(console, "x" * 5000)
    assert "4,000" in console.widget.controls["error"]
    assert (mission.text, mission.answer.outcome) == ("Go home.", "done")


def test_a_drawn_keep_out_binds_each_later_mission_until_it_is_lifted():
    console = console_of("")
    console.do("keep_out", [[30, -5], [42, -5], [42, 5], [30, 5]])
    for outcome in ("impossible", "impossible", "done"):
        if outcome == "done":
            console.do("lift", 0)
        run(console, "Go to road 1.")
        assert console.mission.answer.outcome == outcome
    console.do("keep_out", [[0, 0], [0, 0], [0, 9], [0, 9]])
    assert "three corners" in console.widget.controls["error"]


@pytest.mark.parametrize("ending", ["interrupt", "limit", "error"])
def test_work_under_way_is_shown_as_cut_short_however_a_mission_stops(ending):
    text = "Go to road 1, then the gym, then the library."
    mission = sl.Mission(text, sl.FieldTwin("campus", ["spot"]), limit_s=50)
    steps(mission, 45)
    if ending == "error":
        with pytest.raises(ZeroDivisionError):
            mission.run(lambda: 1 / 0)
    elif ending == "interrupt":
        mission.interrupt()
    mission.run()
    begun = [("road 1", "done"), ("gym", "cut short")]
    assert statuses(mission) == [*begun, ("library", "not started")]
    assert statuses(mission, "attempt") == begun
    tables = Timeline(mission.events).latest
    assert [*tables["attempt"].values()][-1]["end"] == mission.makespan_s
    assert tables["fix"]["spot_1"][0] == mission.makespan_s


def test_work_that_an_amendment_replaces_keeps_its_bar():
    mission = sl.Mission("Go to the gym.", sl.FieldTwin("campus", ["spot"]))
    steps(mission, 9)
    mission.amend("Instead, go to the library.")
    mission.run()
    assert statuses(mission) == [("gym", "not needed"), ("library", "done")]
    assert statuses(mission, "attempt") == [("gym", "cut short"), ("library", "done")]


def test_a_finished_mission_keeps_its_arrows():
    text = "Go to road 1, then the gate. Then find a bicycle at the library and inspect it."
    tasks = Timeline(sl.Mission(text, sl.FieldTwin("campus", ["spot"])).run().events).latest["task"]
    before = {
        task["place"]: [tasks[name]["place"] for name in task["after"] + task["upon"]]
        for task in tasks.values()
    }
    assert before == {
        "road 1": [],
        "gate": ["road 1"],
        "library": ["gate"],
        "a bicycle": ["library"],
    }


@pytest.mark.parametrize("seed", range(2))
def test_the_views_agree_at_every_moment_and_increments_add_up(seed):
    spec = parallel_mission(seed)
    stuck = {"kind": "stuck", "target": "spot_1", "at_s": 9}
    team = sl.FieldTwin("random", seed=spec.world_seed, faults=[stuck])
    mission = sl.Mission(spec.text, team)
    mission.step()
    view = MissionView(list(mission.events))
    sent, tables = list(view.value["rows"]), view.timeline.latest
    view.observe(lambda change: sent.extend(change["new"]["rows"]), "increment")
    for step in range(70):
        {20: mission.pause, 25: mission.unpause}.get(step, mission.step)()
        if mission.answer:
            break
        view.show(mission.events)
        bars = {(a["robot"], a["task"]) for a in tables["attempt"].values() if "end" not in a}
        boxes = {(t["robot"], n) for n, t in tables["task"].items() if t["status"] == "running"}
        assert bars == boxes == {(n, r["task"]) for n, r in tables["robot"].items() if r["task"]}
    assert len(tables["attempt"]) > 3
    assert sent == Timeline(mission.events[: view.timeline.event_count]).rows


def test_a_robot_needs_hands_until_its_step_is_done():
    pressed = {"kind": "latched", "target": "spot_1 estop", "at_s": 3}
    mission = sl.Mission("Go to road 1.", sl.FieldTwin("campus", ["spot"], faults=[pressed])).run()
    rows = [row for _, table, _, row in Timeline(mission.events).rows if table == "robot"]
    (asking,) = [row for row in rows if row["state"] == "needs hands"]
    assert "Release the emergency stop" in asking["text"]
    assert [row["state"] for row in rows[-2:]] == ["working", "idle"]


@pytest.mark.parametrize(("world", "robots"), [("yard", ["spot", "uav"]), ("storm", ["husky"])])
def test_the_examples_can_be_done_on_the_site_at_hand(world, robots):
    examples = example_missions(sl.FieldTwin(world, robots))
    assert len(examples) >= 3
    for text in examples:
        mission = sl.Mission(text, sl.FieldTwin(world, robots))
        steps(mission, 2)
        assert (mission.answer, [e for e in mission.events if isinstance(e, events.Tried)]) == (
            None,
            [],
        )


def test_a_graph_displays_as_its_map():
    shell = InteractiveShell.instance()
    try:
        sl._register_displays()
        bundle, _ = shell.display_formatter.format(sl.FieldTwin().prior)
    finally:
        InteractiveShell.clear_instance()
    assert "application/vnd.jupyter.widget-view+json" in bundle


def test_in_a_report_names_and_mission_text_stay_text(tmp_path):
    name = "</script><img src=x>"
    team = sl.FieldTwin(from_json({"regions": [{"name": name, "coords": [0, 0]}]}), ["spot"])
    mission = sl.Mission(f"Go to {name}", team).run()
    page = mission.report(tmp_path / "r.html").read_text(encoding="utf-8")
    assert ("<img src=x" in page, "&lt;img src=x&gt;" in page) == (False, True)
    state = json.loads(re.search(r'"application/json">(.*?)</script>', page)[1])
    assert name in [key for _, _, key, _ in state["value"]["rows"]]


def test_a_button_of_a_case_that_the_mission_has_closed_redraws_it():
    pressed = {"kind": "latched", "target": "spot_1 estop", "at_s": 3}
    team = sl.FieldTwin("campus", ["spot"], faults=[pressed], crew=False)
    steps(mission := sl.Mission("Go to road 1.", team), 60)
    team.rig("spot_1").do("release", "estop")
    (case := sl.Case(team.rig("spot_1"))).proceed()
    finish = case.console.replies.buttons["Finish"]
    assert mission.run().answer.outcome == "done"
    finish.click()
    case.console.worker.wait()
    assert "Finish" not in case.console.replies.buttons


def test_export_sends_each_format_that_the_site_allows(monkeypatch):
    site = from_json(
        {
            "regions": [{"name": "a $ yard", "coords": [0, 0]}],
            "geographic_origin": {"latitude": 40, "longitude": -75},
        }
    )
    console, files = console_of("", sl.FieldTwin(site, ["spot"])), {}
    monkeypatch.setattr(
        console.widget, "send", lambda message, buffers: files.update({message["file"]: buffers[0]})
    )
    run(console, "Go home.")
    for kind in console.widget.controls["formats"]:
        console.do("export", kind)
    assert files["mission.mcap"].startswith(b"\x89MCAP")
    assert b"data:image/png" in files["mission.html"]
    assert json.loads(files["mission.geojson"])["features"][0]["geometry"]["coordinates"] == [
        -75,
        40,
    ]
