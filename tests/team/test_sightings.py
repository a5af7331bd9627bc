"""What robots see off the map, and how results and answers tell of it."""

import math
import re

import pytest

import spine_lab as sl
from spine_lab.adapters.graph_changes import Seen
from spine_lab.sim.field.world import load_world
from spine_lab.team.generation.search import is_unanswered
from spine_lab.team.generation.wording import Wording

WORLD = """
format: 1
start: gate
radio_range: 300
regions: {gate: [0, 0], yard: [20, 0]}
roads: [[gate, yard]]
objects:
  truck_1: {at: [40, 80], known: false, attributes: {colour: white}}
  barrel_1: {at: [18, 30], known: false}
  dog_1: {at: [22, 3], attributes: {colour: black}}
"""
END = {"answer": {"outcome": "stopped", "text": "Enough."}}


@pytest.fixture
def world(tmp_path):
    (path := tmp_path / "field.yaml").write_text(WORLD)
    return path


def told_after(decision, team):
    """Return what a model is told once its first decision has been carried out."""
    heard = []

    def model(request):
        heard.append(str(request.messages[-1]["content"]).replace("\\n", "\n"))
        return END if heard[1:] else decision

    sl.Mission("Look.", team, model).run()
    return heard[1]


@pytest.mark.parametrize("robot", ["uav", "spot"])
@pytest.mark.parametrize(
    "where",
    [{"at": [[40, 70]], "objects": "trucks"}, {"objects": {"label": "truck", "regions": "40, 70"}}],
)
def test_a_search_at_a_point_goes_there(world, robot, where):
    team = sl.FieldTwin(world, [robot])
    answer = sl.Mission(sl.Goals(goals=[{"do": "count"} | where]), team).run().answer
    assert min(math.dist(at, (40, 70)) for _, *at in team.field.tracks[f"{robot}_1"]) < 2
    assert [round(math.dist((o.x, o.y), (40, 80)) / 3) for o in answer.objects] == [0]
    assert "covered only (40, 70)" in answer.text


def test_so_does_one_in_words(world):
    answer = sl.Mission("Find a truck at (40, 70).", sl.FieldTwin(world, ["uav"])).run().answer
    assert [found.label for found in answer.objects] == ["truck"]


def test_a_search_at_a_point_leaves_out_what_was_passed_on_the_way(world):
    goals = sl.Goals(goals=[{"do": "count", "objects": "barrels", "at": [[40, 70]]}])
    mission = sl.Mission(goals, sl.FieldTwin(world, ["uav"])).run()
    assert any(e.event == "learned" and "barrel" in str(e.change) for e in mission.events)
    assert mission.answer.counts[0].number == 0


def test_a_flights_result_lists_what_it_saw_there_and_on_the_way(world):
    goals = {"goals": [{"do": "map", "at": ["40, 70"]}]}
    told = told_after(goals, sl.FieldTwin(world, ["uav"]))
    (result,) = re.findall(r"uav_explore_to\(40, 70\).*done by uav_1.*", told)
    there, on_the_way = result.split("Seen meanwhile")
    assert ("truck" in there, "barrel" in there, "barrel" in on_the_way) == (True, False, True)
    assert "Seen: a truck" in told


@pytest.mark.parametrize(("at", "landmark"), [((20, 40), "40 m from"), ((20, 12), "by")])
def test_an_explored_point_is_no_landmark(world, at, landmark):
    graph = load_world(world).prior
    graph.apply(Seen(kind="region", name="discovered_region_1", label="region", coords=(25, at[1])))
    graph.apply(Seen(kind="object", name="discovered_van_1", label="van", coords=at))
    said = Wording(graph, {}).sighting("discovered_van_1", "is")
    assert said == f"a van is {landmark} the yard, at (20, {at[1]})"


@pytest.mark.parametrize(
    ("question", "report", "is_open"),
    [
        ("Is it a collie?", "colour: black", True),
        ("Is it a collie, and is it injured?", "colour: black", True),
        ("What is the name of it?", "nothing of note", True),
        ("Is it open?", "colour: black", True),
        ("Is it a collie?", "breed: collie", False),
        ("Is it a collie?", "No, it is a poodle.", False),
        ("Is it hurt?", "colour: black", False),
        ("What color is it?", "colour: black", False),
        ("Describe it. Is the door shut?", "state: open", False),
        ("", "colour: black", False),
    ],
)
def test_which_questions_a_report_leaves_open(question, report, is_open):
    assert is_unanswered(question, report) == is_open


def test_the_result_and_the_answer_say_that_a_question_was_not_answered(world):
    goals = {"goals": [{"do": "inspect", "at": ["dog_1"], "question": "Is it a collie?"}]}
    told = told_after(goals, sl.FieldTwin(world, ["spot"]))
    assert "colour: black. The camera did not answer the question" in told
    assert 'The camera did not answer "Is it a collie?" for dog 1.' in told


def test_a_search_that_ended_early_is_not_under_way():
    told = told_after({"goals": [{"do": "find", "objects": "a car"}]}, sl.FieldTwin())
    assert "ended early" in told
    assert "Still under way" not in told
