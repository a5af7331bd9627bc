import math

import pytest

import spine_lab as sl
from spine_lab.team import events
from spine_lab.ui.missions.timeline import Timeline

WHILE_BLIND = ("ugv_navigate", "explore_to_node", "pick_up", "put_down", "recharge")
TEXT = "Inspect door 1 and car 2."


def team_with(kind, part, robots=("spot", "husky"), **options):
    fault = {"kind": kind, "target": f"spot_1 {part}".strip(), "at_s": 25}
    return sl.FieldTwin("campus", robots, faults=[fault], **options)


def abilities(mission):
    return [(e.time, e.robot.functions) for e in mission.events if isinstance(e, events.Able)]


def nearest_to_home(team, since, until):
    return min(math.hypot(x, y) for t, x, y in team.field.tracks["spot_1"] if since < t < until)


@pytest.mark.parametrize("fault", sl.catalogue("rover"), ids=lambda f: f"{f.kind} {f.target}")
def test_the_debugger_mends_each_fault_on_board(fault):
    trial = sl.trial(sl.Scenario("one", "rover", [fault]))
    assert (trial.closed, trial.healthy, trial.cycles > 1) == (True, True, True)


@pytest.mark.parametrize(
    ("kind", "part", "left", "goes_home"),
    [
        ("wrong_serial", "camera", WHILE_BLIND, False),
        ("unplugged", "camera_cable", WHILE_BLIND, True),
        ("latched", "estop", (), False),
        ("broken", "drive_wire", (), False),
        ("wrong_node", "drive", (), False),
    ],
)
def test_only_what_is_lost_is_withdrawn_until_it_is_verified(kind, part, left, goes_home):
    team = team_with(kind, part)
    mission = sl.Mission(TEXT, team).run()
    (lost_at, fewer), (back_at, whole) = abilities(mission)
    assert (fewer, whole) == (left, team.robots[0].capabilities.functions)
    assert (nearest_to_home(team, lost_at, back_at) < 2) == goes_home
    assert back_at - lost_at > 20
    assert (mission.answer.outcome, len(mission.answer.objects)) == ("done", 2)
    assert (sl.Case(team.rig("spot_1")).status.closed, team.rig("spot_1").healthy) == (True, True)
    assert (
        sl.Mission(TEXT, team_with(kind, part, repair=False)).run().answer.outcome == "impossible"
    )


def test_a_robot_with_no_radio_finishes_its_work_and_comes_home_to_be_mended():
    team = team_with("unplugged", "radio_cable")
    mission = sl.Mission(TEXT, team).run()
    tried = [event for event in mission.events if isinstance(event, events.Tried)]
    assert [event.result.success for event in tried] == [True, True]
    assert tried[0].time > tried[1].result.ended
    assert nearest_to_home(team, tried[1].result.ended, tried[0].time) < 2


def test_with_no_crew_it_shows_the_step_and_a_false_done_restores_nothing():
    team = team_with("latched", "estop", crew=False)
    mission = sl.Mission(TEXT, team)

    def step(seconds):
        for _ in range(seconds):
            mission.step()

    step(90)
    assert (
        "Release the emergency stop" in Timeline(mission.events).latest["robot"]["spot_1"]["text"]
    )
    case = sl.Case(team.rig("spot_1"))
    case.proceed(done=True)
    step(90)
    assert (len(abilities(mission)), mission.answer) == (1, None)
    team.rig("spot_1").do("release", "estop")
    case.proceed(done=True)
    assert mission.run().answer.outcome == "done"


def test_what_is_not_on_board_is_not_called_mended():
    mission = sl.Mission(TEXT, team_with("stuck", "")).run()
    assert [functions for _, functions in abilities(mission)] == [(), ()]
    assert mission.answer.outcome == "impossible"


@pytest.mark.parametrize(("reallocate", "outcome"), [(True, "done"), (False, "impossible")])
def test_others_take_over_unless_reallocation_is_off(reallocate, outcome):
    team = team_with("latched", "estop", ["spot", "jackal"], repair=False)
    assert sl.Mission(TEXT, team, reallocate=reallocate).run().answer.outcome == outcome


@pytest.mark.parametrize(
    ("target", "text"),
    [("spot_1", "a robot and a part"), ("uav_1 estop", "ground robot"), ("spot_1 camera", "estop")],
)
def test_a_fault_that_fits_nothing_is_refused(target, text):
    with pytest.raises(sl.InputError, match=text):
        sl.FieldTwin(faults=[{"kind": "latched", "target": target}])


def test_a_radio_that_fails_between_missions_is_mended_but_brings_back_nothing_else():
    faults = [{"kind": "blind_camera", "target": "spot_1"}]
    faults.append({"kind": "no_address", "target": "spot_1 radio", "at_s": 300})
    team = sl.FieldTwin("campus", ["spot"], faults=faults)
    assert sl.Mission("Map the gate.", team).run().answer.outcome == "impossible"
    team.wait(310 - team.now())
    mission = sl.Mission("Go to the quad.", team).run()
    assert mission.answer.outcome == "done"
    assert abilities(mission)[-1][1] == WHILE_BLIND


@pytest.mark.parametrize("limit_s", [7200, 60], ids=["interrupted", "timed out"])
@pytest.mark.parametrize("order", ["fix finish store", "store fix", "store fix auto store"])
def test_a_robot_that_is_repaired_between_missions_works_in_the_next(limit_s, order):
    team = team_with("latched", "estop", crew=False)
    mission = sl.Mission("Inspect door 1.", team, limit_s=limit_s)
    while mission.makespan_s < 60:
        mission.step()
    mission.interrupt()
    assert mission.run().answer.outcome == "stopped"
    case = sl.Case(team.rig("spot_1"))
    for step in order.split():
        if step == "fix":
            team.rig("spot_1").do("release", "estop")
        elif step == "finish":
            case.proceed(done=True)
            case.finish()
        else:
            {"auto": case.auto, "store": case.closeout}[step]()
    assert sl.Mission("Inspect door 1.", team).run().answer.outcome == "done"
