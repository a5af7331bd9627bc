"""Models as planners and refiners. Every reply here is scripted."""

import itertools

import pytest

import spine_lab as sl
from spine_lab.adapters.graph import SemanticGraph
from spine_lab.team.generation.plan import Answer, Plan

IDS = itertools.count()
DONE = {"subtasks": [], "labels": [], "answer": {"outcome": "done", "text": "It is open."}}


def script(*replies):
    def model(request):
        model.heard.append(str(request.messages[-1]["content"]))
        return replies[min(len(model.heard), len(replies)) - 1]

    model.heard = []
    return model


def calls(*subtasks):
    return {"subtasks": list(subtasks), "labels": ["door"], "answer": None}


def look(**changes):
    return {"id": "a", "function": "ugv_inspect", "node": "door_1", "query": "Open?"} | changes


@pytest.mark.parametrize(
    ("bad", "feedback"),
    [
        ([look(function="teleport")], "there is no skill 'teleport'"),
        ([look(node="door_9")], "there is no node 'door_9'"),
        ([look(node="gym")], "gym is no object"),
        ([look(ugv_type="husky")], "husky_1 cannot do ugv_inspect"),
        ([look(node="pump_1")], "explore_to_node looks for a way"),
        ([look(after=["b"]), look(id="b", after=["a"])], "wait for each other"),
        ([look(function="uav_explore_to")], "it needs x and y"),
    ],
)
def test_a_bad_plan_goes_back_with_its_reason_and_results_come_after(bad, feedback):
    model = script(calls(*bad), calls(look()), DONE)
    assert sl.Mission("Is it open?", sl.FieldTwin(), model).run().answer.outcome == "done"
    assert feedback in model.heard[1]
    assert "state: open" in model.heard[2]
    assert "state: open" not in model.heard[0]


def test_without_validation_a_bad_plan_fails_as_it_runs():
    model = script(calls(look(node="door_9")), DONE)
    sl.Mission("Is it open?", sl.FieldTwin(), model, validate=False).run()
    assert "a: failed. there is no node" in model.heard[1]


def test_a_model_that_allocates_must_name_each_robot():
    model = script(calls(look()), calls(look(ugv_type="jackal_1")), DONE)
    mission = sl.Mission("Is it open?", sl.FieldTwin(), model, allocation="model").run()
    assert "each ugv_type must be one of" in model.heard[1]
    assert (mission.visited["jackal_1"][-1], mission.visited["spot_1"]) == ("laboratory", ["gate"])


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (lambda request: 1 / 0, "ZeroDivisionError"),
        (lambda request: "no JSON", "no usable answer"),
        (lambda request: calls(look(id=str(next(IDS)))), "no answer in 30 plans"),
    ],
)
def test_whatever_a_model_does_the_mission_ends_with_a_reason(model, reason):
    answer = sl.Mission("Anything.", sl.FieldTwin(), model).run().answer
    assert (answer.outcome, reason in answer.text) == ("stopped", True)


def test_a_robots_model_asks_the_user_and_cannot_claim_what_it_has_not_done():
    refiner = script(
        {"behaviour": "clarify", "text": "Which side?"},
        {"behaviour": "answer", "text": "Trust me."},
        {"behaviour": "replan"},
        {"behaviour": "inspect", "node": "door_1", "text": "Open?"},
        {"behaviour": "answer", "node": "door_1", "text": "Open."},
    )
    team = sl.FieldTwin(robots=["spot"], refine_with=refiner)
    answer = sl.Mission("Inspect door 1.", team, ask=lambda _: "The north.").run().answer
    assert "Reply: The north." in refiner.heard[1]
    assert "nothing has succeeded yet" in refiner.heard[2]
    assert answer.objects[0].details == "state: open"


def test_a_graph_of_5000_nodes_works_with_a_bounded_prompt():
    graph = SemanticGraph()
    for x, y in itertools.product(range(70), repeat=2):
        graph.add("region", f"cell_{x}_{y}", (10 * x, 10 * y), {})
        for other in (f"cell_{x - 1}_{y}", f"cell_{x}_{y - 1}"):
            if other in graph:
                graph.connect(f"cell_{x}_{y}", other)
    for n in range(100):
        graph.add("object", f"door_{n}", (7 * n + 2, 42), {"state": "open"})
    model = script(calls(look(node="door_9")), DONE)
    sl.Mission("Is door_9 open?", sl.FieldTwin(graph, ["spot", "husky"]), model).run()
    assert "state: open" in model.heard[1]
    assert max(map(len, model.heard)) < 15_000
    built_in = sl.Mission(
        "Go to cell_9_9, then inspect door 3.", sl.FieldTwin(graph, ["spot"])
    ).run()
    assert (built_in.answer.outcome, "cell_9_9" in built_in.visited["spot_1"]) == ("done", True)


def answer(text="", **data):
    return {"answer": {"outcome": "done", "text": text} | data}


def count(what, number, *names):
    return answer(counts=[{"what": what, "number": number}], objects=[{"name": n} for n in names])


LOT = {"subtasks": [{"id": "m", "function": "ugv_map_region", "node": "parking_lot_1"}]}
CARS = LOT | {"labels": ["Red Automobiles"]}


@pytest.mark.parametrize(
    ("bad", "feedback"),
    [
        (count("car", 9), "the robots have reported 3"),
        (count("cars", 1), "the robots have reported 3"),
        (count("car at the lot", 2, "car_1"), "the answer's objects have 1"),
        (count("damaged car", 0), "3 more went uninspected"),
        (count("red car", 2), "the robots have reported 0"),
        (count("person", 0), "no robot has looked for the label 'person'"),
        (count("ghost", 0), "name a label that was looked for"),
        (answer("There are nine red cars."), "the text says 'nine red cars'"),
        (answer(objects=[{"name": "car_2"}]), "no robot has confirmed car_2"),
        (answer(objects=[{"name": "gym"}]), "the graph has no object 'gym'"),
        (answer(blocked_roads=[{"one": "gate", "other": "road_1"}]), "no robot has found a road"),
        (calls(look(id="m")), "the id 'm' was that of ugv_map_region(parking_lot_1)"),
        ({"goals": [{"do": "find", "objects": "red"}]}, "a label is a noun"),
        ({"goals": [{"do": "go", "at": ["gim"]}]}, "the map has no 'gim'"),
        (calls(look()) | {"constraints": {"idle_robots": ["spot"]}}, "must stay where it is"),
        (calls(look()) | {"constraints": {"keep_out": [{}]}}, "either `around` or `polygon`"),
    ],
)
def test_what_does_not_follow_from_the_reports_goes_back(bad, feedback):
    model = script(CARS, bad, count("Automobiles", 3, "car_1"))
    ended = sl.Mission("How many?", sl.FieldTwin(robots=["spot"]), model).run().answer
    assert feedback in model.heard[2]
    assert ended.counts[0].what == "car"
    assert (ended.outcome, ended.counts[0].number, ended.objects[0].x) == ("done", 3, 112)


@pytest.mark.parametrize("validate", [True, False])
def test_done_with_nothing_run_is_never_accepted(validate):
    ended = sl.Mission("Is it open?", sl.FieldTwin(), script(DONE), validate=validate).run().answer
    assert (ended.outcome, "no subtask has succeeded" in ended.text) == ("stopped", True)


def test_an_objects_details_are_the_robots_and_a_failure_is_not_left_out():
    made_up = {"name": "door_1", "label": "door", "x": 0, "y": 0, "details": "locked"}
    unreachable = calls(look(id="b", node="pump_1"))
    model = script(calls(look()), unreachable, answer("Fine.", objects=[made_up]))
    ended = sl.Mission("Look.", sl.FieldTwin(), model, validate=False).run().answer
    assert (ended.objects[0].x, ended.objects[0].details) == (32, "state: open")
    assert ended.text == "Fine. No robot completed its task at pump 1."


def test_a_users_planner_cannot_count_what_nobody_knows_of():
    def planner(situation):
        return Plan(answer=Answer(**count("car", 9)["answer"]))

    ended = sl.Mission("Count.", sl.FieldTwin(), planner=planner).run().answer
    assert (ended.outcome, "the team knows of 2" in ended.text) == ("stopped", True)


def test_goals_run_in_stages_and_a_constraint_stays_for_later_subtasks():
    goals = [{"do": "go", "at": ["library"], "stage": 2}, {"do": "go", "at": ["road_1"]}]
    first = {"goals": goals, "constraints": {"keep_out": [{"around": "The Quad"}]}}
    model = script(first, calls(look()), DONE)
    mission = sl.Mission("Look.", sl.FieldTwin(robots=["spot"]), model).run()
    route = mission.visited["spot_1"]
    assert (route[:4], route[-1]) == (["gate", "road_1", "gate", "library"], "laboratory")
    assert "quad" not in route
    for fact in (
        *("What your goals came to", "ugv_inspect(door_1, Open?) a: done by spot_1"),
        *(" > ".join(route), "sensor range 15 m; radio range 300 m", "battery for 5", "Clock: "),
    ):
        assert fact in model.heard[2]


def test_the_model_is_told_the_team_files_specification(tmp_path):
    (path := tmp_path / "team.yaml").write_text(
        "node: {ros__parameters: {team_specification: Rex is shy., "
        "robots: {robot1: {name: rex, type: spot}}}}"
    )
    sl.Mission("Look.", sl.FieldTwin(robots=path), model := script(calls(look()), DONE)).run()
    assert "Rex is shy." in model.heard[0]


def test_a_resumed_mission_keeps_its_constraints_and_its_calls(tmp_path):
    first = {"goals": [{"do": "go", "at": ["library"]}]}
    first["constraints"] = {"keep_out": [{"around": "quad"}]}
    journal = tmp_path / "journal.jsonl"
    killed = sl.Mission("Look.", sl.FieldTwin(robots=["spot"]), script(first), journal=journal)
    for _ in range(5):
        killed.step()
    model = script({"goals": [{"do": "go", "at": ["laboratory"]}]}, DONE)
    mission = sl.Mission.resume(journal, sl.FieldTwin(robots=["spot"]), model=model).run()
    assert "ugv_navigate(library)" in model.heard[0]
    assert "quad" not in mission.visited["spot_1"]
    assert mission.visited["spot_1"][-1] == "laboratory"
