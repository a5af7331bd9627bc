"""Pause, and constraints that come or go while a mission runs."""

import math
import threading
from types import SimpleNamespace

import pytest

import spine_lab as sl
from spine_lab.team import events

QUAD = {"keep_out": [{"polygon": [(30, 30), (42, 30), (42, 42), (30, 42)]}]}


def steps(mission, count):
    for _ in range(count):
        mission.step()


def places(twin):
    return [body.at for body in twin.field.bodies.values()]


def as_real(twin):
    parts = {"robots": twin.robots, "prior": twin.prior, "now": twin.now, "wait": twin.wait}
    return SimpleNamespace(is_real=True, **parts)


@pytest.mark.parametrize("wrap", [lambda twin: twin, as_real])
def test_paused_robots_stand_still_and_then_finish_with_no_failure(wrap):
    twin = sl.FieldTwin("campus", ["spot", "uav"])
    text = "Spot, inspect door 2. Send the drone to the pond."
    mission = sl.Mission(text, wrap(twin), ask=lambda question: "yes")
    steps(mission, 8)
    mission.pause()
    steps(mission, 3)
    before = places(twin)
    mission.amend("Spot, go to the quad.")
    steps(mission, 30)
    assert max(map(math.dist, before, places(twin))) < 0.1
    assert (mission.is_paused, "quad" in mission.understood) == (True, True)
    mission.unpause()
    assert mission.run().answer.outcome == "done"
    assert [e.result.success for e in mission.events if isinstance(e, events.Tried)] == [True] * 3


def test_a_paused_twin_keeps_its_time_and_can_be_interrupted():
    mission = sl.Mission("Go to the gym.", twin := sl.FieldTwin("campus", ["spot"]))
    steps(mission, 5)
    mission.pause()
    (thread := threading.Thread(target=mission.run)).start()
    thread.join(0.3)
    assert (mission.answer, twin.now() < 12) == (None, True)
    mission.interrupt()
    thread.join()
    assert mission.answer.outcome == "stopped"


def track_of(mission, twin):
    track = []
    mission.run(lambda: track.extend(places(twin)))
    return track


@pytest.mark.parametrize("is_lifted", [False, True])
def test_a_keep_out_that_is_added_on_the_way_is_kept_until_it_is_lifted(is_lifted):
    mission = sl.Mission("Go to the laboratory.", twin := sl.FieldTwin("campus", ["spot"]))
    steps(mission, 3)
    mission.constrain(QUAD)
    steps(mission, 2)
    if is_lifted:
        mission.lift(QUAD)
    is_entered = any(30 < x < 42 and 30 < y < 42 for x, y in track_of(mission, twin))
    assert (mission.answer.outcome, is_entered) == ("done", is_lifted)
    assert bool(mission.again("Go home.").given_constraints) != is_lifted


def test_a_bad_constraint_changes_nothing():
    mission = sl.Mission("Go to the gym.", sl.FieldTwin("campus", ["spot"]))
    mission.constrain({"keep_out": [(500 + n, 0) for n in range(50)]})
    for bad in ({"keep_out": ["moon"]}, {"keep_out": [(900, 0)]}):
        with pytest.raises(sl.InputError, match=r"moon|50"):
            mission.constrain(bad)
    assert len(mission.given_constraints.keep_out) == 50


def test_a_journal_with_a_pause_and_a_keep_out_resumes(tmp_path):
    def team():
        return sl.FieldTwin("campus", ["spot"])

    mission = sl.Mission("Map the library and the laboratory.", team(), journal=tmp_path / "j")
    for act in (mission.unpause, mission.pause, mission.unpause, lambda: mission.constrain(QUAD)):
        act()
        steps(mission, 14)
    mission.pause()
    steps(mission, 3)
    resumed = sl.Mission.resume(tmp_path / "j", twin := team())
    assert places(twin)[0] == pytest.approx(places(mission.team)[0], abs=0.5)
    assert not any(30 < x < 42 and 30 < y < 42 for x, y in track_of(resumed, twin))
    assert resumed.answer.outcome == "done"


@pytest.mark.parametrize(
    "text", ["Inspect the car.", "Inspect the door.", "Go to the gym. Frob it."]
)
def test_each_reply_that_a_question_offers_answers_it(text):
    def run(reply):
        mission = sl.Mission(text, sl.FieldTwin("campus", ["spot"]), ask=lambda question: reply)
        mission.step()
        return [e for e in mission.events if isinstance(e, events.Said) and e.kind == "question"]

    (question,) = run(None)
    assert {len(run(option)) for option in question.options} == {1}
