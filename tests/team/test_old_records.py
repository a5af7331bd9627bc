"""Records from before `Result.no_route` and `Subtask.reply` have that meaning only in text."""

import json
import re

import pytest

import spine_lab as sl
from spine_lab.adapters.robot import Assignment, Result
from spine_lab.team import events
from spine_lab.team.refinement import refiners
from spine_lab.team.refinement.behaviours import Call
from spine_lab.team.refinement.logbook import Logbook

NO_ROAD = "it knows no open road to village"


def old_result(text):
    fields = {"subtask": "1.1.1 go village", "robot": "spot_1", "success": False, "text": text}
    fields |= {"node": "village", "asks": False, "is_cut_short": False}
    return fields | {"number": 1, "started": 1.0, "ended": 76.25}


def results(mission):
    return [event.result for event in mission.events if isinstance(event, events.Tried)]


@pytest.mark.parametrize(("text", "no_route"), [(NO_ROAD, True), ("it is stuck", False)])
def test_an_old_result_gets_its_flag_in_a_journal_and_in_a_logbook(text, no_route, tmp_path):
    tried = events.EVENTS.validate_json(json.dumps({"event": "tried", "result": old_result(text)}))
    assert tried.result.no_route == no_route
    entries = [{"region": "gym"}, old_result(text)]
    lines = [{"event": "journal", "format": 1}, *({"event": "logged", "entry": e} for e in entries)]
    path = tmp_path / "logbook.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    logbook = Logbook(sl.FieldTwin().prior, "gate", path)
    assert (logbook.region, logbook.results[1]) == ("gym", tried.result)


def test_a_new_result_means_its_flag_whatever_its_text():
    tried = events.Tried(result=Result(**old_result(NO_ROAD)))
    assert not events.EVENTS.validate_json(tried.model_dump_json()).result.no_route


@pytest.mark.parametrize(
    ("query", "reply"),
    [("Describe it. (Asked: Is it car_7 or car_8? Reply: car_8)", "car_8"), ("Describe it.", "")],
)
def test_an_old_assignment_gets_the_reply_in_its_query(query, reply):
    subtask = {"id": "a", "function": "ugv_inspect", "node": "car_1", "query": query}
    old = Assignment.model_validate({"number": 2, "subtask": subtask, "limit_s": 300})
    assert (old.subtask.query, old.subtask.reply) == (query, reply)


def test_a_mission_resumed_from_an_old_journal_does_not_blame_a_robot_for_a_closed_road(tmp_path):
    def answers(name, as_released):
        content, journal = sl.load_mission("only-road-blocked"), tmp_path / name
        twin = content.model_copy(update={"robots": ["spot"]}).twin()
        mission = sl.Mission(content.text, twin, journal=journal)
        while not results(mission):
            mission.step()
        assert results(mission)[0].no_route
        if as_released:
            journal.write_text(re.sub(r', "(no_route": \w+|reply": "")', "", journal.read_text()))
            assert "no_route" not in journal.read_text()
        return sl.Mission.resume(journal, twin).run().answer

    old = answers("old.jsonl", as_released=True)
    assert (old.outcome, old) == ("done", answers("new.jsonl", as_released=False))


def test_a_reply_reaches_the_refiner_as_a_field():
    def refiner(subtask, graph, region, past):
        replies.append(subtask.reply)
        if not subtask.reply:
            return Call(behaviour="clarify", text="Reply: which side?")
        return refiners.built_in(subtask, graph, region, past)

    replies, twin = [], sl.FieldTwin(robots=["spot"])
    twin.robots[0].autonomy.refiner = refiner
    mission = sl.Mission("Inspect door 1.", twin, ask=lambda question: "The north.").run()
    assert (mission.answer.outcome, replies[:2]) == ("done", ["", "The north."])
