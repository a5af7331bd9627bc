import json
import math
import re

import pytest

import spine_lab as sl
from spine_lab.adapters.graph_changes import Seen
from spine_lab.adapters.graph_file import from_json
from spine_lab.adapters.robot import Subtask
from spine_lab.assembly.field import FieldTwin
from spine_lab.cli import run
from spine_lab.team import events
from spine_lab.team.refinement import refiners
from spine_lab.team.refinement.behaviours import Call, Outcome


def results(mission):
    return [event.result for event in mission.events if isinstance(event, events.Tried)]


def run_for(mission, seconds):
    while mission.makespan_s < seconds:
        mission.step()


def test_one_seed_gives_one_journal(tmp_path):
    def journal(name):
        team = sl.FieldTwin("storm", seed=3)
        sl.Mission("Find all people.", team, journal=tmp_path / name).run()
        return [
            line.partition('"wall_time"')[0] for line in (tmp_path / name).read_text().split("\n")
        ]

    assert journal("one") == journal("other")


def test_an_interrupt_stops_the_robots_where_they_are():
    mission = sl.Mission("Send all robots to the gym.", team := sl.FieldTwin("campus"))
    run_for(mission, 5)
    mission.interrupt()
    assert mission.run().answer.outcome == "stopped"
    places = [body.at for body in team.field.bodies.values()]
    team.wait(60)
    moved = (math.dist(at, b.at) for at, b in zip(places, team.field.bodies.values(), strict=True))
    assert max(moved) < 0.5
    assert all("gym" not in regions for regions in mission.visited.values())


@pytest.mark.parametrize(
    ("amendment", "ends"),
    [
        ("Then send Spot to the quad.", {"gym", "quad"}),
        ("Send Spot to the quad instead.", {"quad"}),
    ],
)
def test_an_amendment_adds_or_replaces(amendment, ends):
    mission = sl.Mission("Send Spot to the gym.", sl.FieldTwin("campus", ["spot"]))
    run_for(mission, 5)
    mission.amend(amendment)
    done = [result.subtask.split()[-1] for result in results(mission.run()) if result.success]
    assert set(done) == ends


def test_a_question_goes_to_the_user_and_the_mission_goes_on():
    questions = []
    ask = lambda question: questions.append(question) or "car 2"  # noqa: E731
    answer = sl.Mission("Inspect the car.", sl.FieldTwin("campus"), ask=ask).run().answer
    assert questions == ['Which do you mean by "the car": car_1, car_2?']
    assert [found.details for found in answer.objects] == ["colour: blue, condition: damaged"]


def test_a_second_mission_starts_with_what_the_first_left():
    team = sl.FieldTwin("campus", ["spot"])
    first = sl.Mission("Find a bicycle.", team).run()
    second = sl.Mission("Find a bicycle, then go home.", team).run()
    assert second.answer.objects[0].name == first.answer.objects[0].name
    assert second.visited["spot_1"][0] == first.visited["spot_1"][-1]
    assert math.dist(team.field.bodies["spot_1"].at, (0, 0)) < 1


def test_a_later_mission_ends_one_that_still_runs():
    first = sl.Mission("Go to the gym.", team := sl.FieldTwin("campus"))
    run_for(first, 3)
    sl.Mission("Go to the library.", team).run()
    assert first.run().answer.text == "A later mission has taken over the team."


def test_it_ends_at_its_time_limit_and_says_what_is_left():
    answer = sl.Mission("Go to the gym.", sl.FieldTwin(), limit_s=10).run().answer
    assert (answer.outcome, "go to the gym" in answer.text) == ("stopped", True)


def test_without_feedback_only_the_first_plan_runs():
    text = "If door 1 is open, go to the gym."
    assert "gym" in sl.Mission(text, sl.FieldTwin(robots=["spot"])).run().visited["spot_1"]
    blind = sl.Mission(text, sl.FieldTwin(robots=["spot"]), feedback=False).run()
    assert (blind.answer.outcome, "gym" in blind.visited["spot_1"]) == ("stopped", False)


def test_a_uav_graph_merges_by_position_and_label_in_its_own_frame():
    def from_the_air(x, y):
        return [1000 + y, 500 - x]  # The inverse of a quarter turn about (1000, 500).

    seen = {
        "regions": [
            {"name": "gym_7", "coords": from_the_air(73, 72)},
            {"name": "clearing", "coords": from_the_air(72, 100)},
        ],
        "objects": [
            {"name": "car_1", "coords": from_the_air(103, 42)},
            {"name": "truck_1", "coords": from_the_air(112, 4)},
        ],
        "region_connections": [["gym_7", "clearing"]],
    }
    mission = sl.Mission("Go to the gym.", team := sl.FieldTwin(robots=["spot"]))
    for _ in range(2):
        mission.merge(from_json(seen), origin=(1000, 500), turn=math.pi / 2)
    graph = mission.run().graph
    assert set(graph.graph) - set(team.prior.graph) == {"clearing_from_uav", "truck_1_from_uav"}
    assert graph.resolve("car_1_from_uav") == "car_2"
    assert graph["clearing_from_uav"]["coords"] == (72, 100)
    assert team.robots[0].autonomy.graph.graph.has_edge("gym", "clearing_from_uav")


def test_a_reply_names_a_whole_object_and_not_the_start_of_another():
    graph = sl.FieldTwin().prior.copy()
    graph["car_1"]["note"] = None
    for name, x in (("stray_1", 100), ("stray_12", 120)):
        graph.apply(Seen(kind="object", name=name, label="car", coords=(x, 0), confidence=0.9))
    details = {"node": "car_1", "reply": "stray_12.", "may_have_moved": True}
    subtask, tried = Subtask(id="a", function="ugv_inspect", **details), Outcome(True)
    past = [(Call(behaviour=name), tried) for name in ("inspect", "explore_region")]
    assert refiners.built_in(subtask, graph, "gate", past).node == "stray_12"


def test_the_same_command_resumes_after_ctrl_c_and_another_is_refused(
    tmp_path, monkeypatch, capsys
):
    def result(*more, text="Count the cars."):
        code = run(["mission", text, "--world", "campus", "--json", *more])
        return code, json.loads(capsys.readouterr().out)

    def wait(twin, seconds, wait=FieldTwin.wait):
        if twin.now() > stop_at:
            raise KeyboardInterrupt
        wait(twin, seconds)

    journal, (_, whole) = ("--journal", str(tmp_path / "m.jsonl")), result()
    monkeypatch.setattr(FieldTwin, "wait", wait)
    for stop_at in (15, 55):  # noqa: B007
        assert result(*journal)[0] == 130
    stop_at, begun = math.inf, (tmp_path / "m.jsonl").read_bytes()
    assert "another world, seed" in result(*journal, "--seed", "1")[1]["error"]
    assert "allocation was" in result(*journal, "--allocation", "rounds")[1]["error"]
    assert "text was" in result(*journal, text="Go home.")[1]["error"]
    for _ in range(2):
        code, resumed = result(*journal)
        # A resumed run sees the cars from other spots, so their measured positions differ a little.
        got, wanted = (
            re.split(r"\((-?[\d.]+), (-?[\d.]+)\)", r["answer"]) for r in (resumed, whole)
        )
        assert (code, got[::3]) == (0, wanted[::3])
        del got[::3], wanted[::3]
        assert list(map(float, got)) == pytest.approx(list(map(float, wanted)), abs=1)
        assert resumed["distance_m"] == pytest.approx(whole["distance_m"], rel=0.2)
    assert (tmp_path / "m.jsonl").read_bytes().startswith(begun)


def test_objects_that_stand_close_together_are_each_counted_once():
    regions = [{"name": "gate", "coords": [0, 0]}, {"name": "yard", "coords": [30, 0]}]
    people = [{"name": f"person_{n}", "coords": [33, 2 * n]} for n in range(3)]
    roads = {"regions": regions, "region_connections": ["gate, yard"]}
    world = roads | {"objects": people, "object_connections": [[p["name"], "yard"] for p in people]}
    team = sl.FieldTwin(world, ["spot", "jackal"], prior=from_json(roads))
    mission = sl.Mission("Count the people. Send all robots to the yard.", team).run()
    assert mission.answer.counts[0].number == 3


def test_the_long_queue_of_a_dead_robot_is_taken_over_in_time():
    dead = {"kind": "dead", "target": "jackal_1", "at_s": 5}
    twin = sl.FieldTwin("campus", ["husky", "jackal"], faults=[dead])
    answer = sl.Mission("Map everything.", twin, limit_s=2400).run().answer
    assert answer.outcome == "done"
    assert "12 of the 14" in answer.text


def test_a_survey_that_is_planned_piecemeal_covers_as_much(monkeypatch):
    whole = sl.Mission("Count the cars.", sl.FieldTwin("campus", ["jackal"])).run().answer
    monkeypatch.setattr("spine_lab.team.generation.survey.MAX_PLANNED", 3)
    mission = sl.Mission("Count the cars.", sl.FieldTwin("campus", ["jackal"])).run()
    assert (mission.answer.outcome, mission.answer.counts) == ("done", whole.counts)
    assert "12 of the 14" in mission.answer.text
    first = next(event for event in mission.events if hasattr(event, "dropped"))
    assert len(first.subtasks) == 3
    late = sl.Mission("Map everything within 40 s.", sl.FieldTwin("campus", ["jackal"])).run()
    assert late.answer.outcome == "impossible"


@pytest.mark.parametrize("goal", [{"do": "count", "objects": "crates"}, {"do": "check_roads"}])
def test_a_large_site_is_covered_from_the_robots_outward(goal, monkeypatch):
    monkeypatch.setattr("spine_lab.team.generation.survey.MAX_PLANNED", 4)
    steps = range(9, -1, -1)
    site = {
        "regions": [{"name": f"bay_{9 - n}", "coords": [20 * n, 0]} for n in steps],
        "objects": [{"name": f"crate_{n}", "coords": [20 * n, 3]} for n in steps],
        "region_connections": [[f"bay_{n}", f"bay_{n + 1}"] for n in range(9)],
        "current_location": "bay_9",
    }
    mission = sl.Mission([goal], sl.FieldTwin(site, ["jackal"])).run()
    assert mission.answer.outcome == "done"
    assert mission.visited["jackal_1"] == [f"bay_{n}" for n in steps]
