"""Keep-outs, idle robots and times hold whoever plans. The truth is the twin's own tracks."""

import math
import random
import re
from types import SimpleNamespace

import pytest

import spine_lab as sl
from spine_lab.adapters.robot import Assignment, Orders, Subtask
from spine_lab.cli import run
from spine_lab.study.mission_checks import Checks
from spine_lab.team import events
from spine_lab.team.generation.plan import Answer, Plan
from spine_lab.team.refinement import Autonomy
from spine_lab.team.refinement.behaviours import Call

QUAD = {"keep_out": [{"around": "quad"}]}


def failures(mission, twin=None, **checks):
    """The checks that fail, whatever the outcome."""
    return list(
        Checks(**checks).failures((twin or mission.team).field, Answer(outcome="done", text=""))
    )


def said(mission, kind):
    return [e for e in mission.events if isinstance(e, events.Said) and e.kind == kind]


def planner_of(*subtasks, constraints=lambda situation: {}):
    """A planner that knows nothing of constraints, and is done once each subtask has a result."""

    def plan(situation):
        own = sl.Constraints(**constraints(situation))
        if all(subtask.id in situation.results for subtask in subtasks):
            failed = [r.text for r in situation.results.values() if not r.success]
            answer = Answer(outcome="impossible" if failed else "done", text=" ".join(failed))
            return Plan(answer=answer, constraints=own)
        return Plan(subtasks=subtasks, constraints=own)

    return plan


def go(node, **details):
    return Subtask(**{"id": node, "function": "ugv_navigate", "node": node} | details)


def hand_orders(twin, subtasks, constraints, time_s=0):
    """Give the first robot orders, as a coordinator that checks nothing might."""
    queue = [Assignment(number=n, subtask=s, limit_s=900) for n, s in enumerate(subtasks)]
    kept = sl.Constraints(**constraints).located(twin.prior)
    orders = Orders(mission=1, sent=1, queue=queue, constraints=kept, time_s=time_s)
    twin.robots[0].autonomy.receive(orders)
    return twin.robots[0].autonomy.logbook.results


def test_a_robot_does_not_reroute_through_a_keep_out_when_its_road_is_blocked():
    def mission(constraints):
        blocked = {"kind": "blocked_road", "target": "road_1 road_2"}
        twin = sl.FieldTwin("campus", ["spot"], faults=[blocked])
        return sl.Mission("Go to the cafeteria, then road 2.", twin, constraints=constraints).run()

    checks = {"kept_out": QUAD["keep_out"], "order": ["cafeteria", "road_2"]}
    assert failures(mission(None), **checks) == ["spot_1 was in the keep-out of 8 m round quad"]
    kept = mission(QUAD)
    assert (kept.answer.outcome, failures(kept, **checks)) == ("done", [])


def test_a_uav_flies_round_a_polygon_that_binds_no_other_robot():
    wall = {"polygon": [(20, 25), (50, 25), (50, 50), (20, 50)]}
    twin = sl.FieldTwin("campus", ["spot", "uav"])
    goals = [{"do": "go", "at": "gym", "robots": "uav"}, {"do": "go", "at": "quad"}]
    mission = sl.Mission(goals, twin, constraints={"keep_out": [wall | {"robots": ["uav"]}]}).run()
    assert mission.answer.outcome == "done"
    assert failures(mission, kept_out=[wall], reached=["gym by uav_1"]) == [
        "spot_1 was in the keep-out with a corner at (20, 25)"
    ]


def test_allocation_counts_the_way_round_a_keep_out():
    def length(constraints):
        twin = sl.FieldTwin("campus", ["uav"])
        mission = sl.Mission("Map the gym.", twin, constraints=constraints)
        mission.step()
        return mission.problem.lengths[0][1, 0]

    radius, half = 30, math.dist((0, 0), (36, 36))
    shortest = 2 * math.sqrt(half**2 - radius**2) + 2 * radius * math.asin(radius / half)
    assert length(None) == pytest.approx(2 * half, abs=1.5)
    assert (
        shortest - 1.5 < length({"keep_out": [{"around": "quad", "radius": 30}]}) < 1.1 * shortest
    )


@pytest.mark.parametrize(
    ("subtask", "constraints", "warning"),
    [
        (go("quad"), QUAD, "Spot would have to enter the keep-out of 8 m round the quad"),
        (go("gym"), {"idle_robots": ["spot"]}, "Spot must stay where it is"),
        (go("gym"), {"deadline_s": 30}, "Spot would take until 92 s, and is due by 30 s"),
        (go("gym", by_s=60), {}, "due by 60 s"),
        (
            Subtask(id="a", function="explore_to_node", node="gym"),
            {"keep_out": [{"polygon": [(55, 55), (95, 55), (95, 95), (55, 95), (55, 55), (60, 60),
                                       (60, 90), (90, 90), (90, 60), (60, 60)]}]},
            "keep-outs leave it no way there",
        ),
    ],
)  # fmt: skip
def test_what_cannot_be_kept_is_said_before_anything_moves(subtask, constraints, warning):
    twin, told = sl.FieldTwin("campus", ["spot"]), []
    options = {"planner": planner_of(subtask), "constraints": constraints, "tell": told.append}
    mission = sl.Mission("Go.", twin, **options).run()
    assert warning in told[-1]
    assert (mission.answer.outcome, failures(mission, idle=["spot_1"])) == ("impossible", [])


def test_a_blocked_road_that_makes_it_late_is_said_at_once():
    blocked = [{"kind": "blocked_road", "target": "road_1 road_2"}]
    twin = sl.FieldTwin("campus", ["spot"], faults=blocked)
    mission = sl.Mission("Go.", twin, planner=planner_of(go("road_2", by_s=70))).run()
    (closed,) = (e for e in mission.events if isinstance(e, events.Learned))
    assert closed.time == said(mission, "warning")[0].time < 50


@pytest.mark.parametrize("platform", ["spot", "uav"])
@pytest.mark.parametrize("has_more_to_do", [True, False])
def test_a_robot_in_a_new_keep_out_leaves_by_the_shortest_way(platform, has_more_to_do):
    area = {"around": (30, 0), "radius": 12}
    twin = sl.FieldTwin("campus", [platform])
    goal = "parking_lot_1" if has_more_to_do else "road_1"
    subtask = Subtask(id="a", function="ugv_map_region", node=goal, by_air_too=True)
    told = lambda situation: {"keep_out": [area]} if situation.requests[1:] else {}  # noqa: E731
    mission = sl.Mission("Go.", twin, planner=planner_of(subtask, constraints=told))
    body = twin.field.bodies[f"{platform}_1"]
    while body.at[0] < 21:
        mission.step()
    mission.amend("Keep out.")
    since, inside = twin.now(), 12 - math.dist(body.at, (30, 0))
    assert mission.run().answer.outcome == ("done" if has_more_to_do else "impossible")
    (track,) = twin.field.tracks.values()
    last_inside = max(time for time, *at in track if math.dist(at, (30, 0)) < 12)
    assert last_inside - since <= inside / body.spec.speed + 1


def test_a_team_that_starts_in_a_keep_out_leaves_it_and_does_not_go_back_for_contact():
    area = [{"around": "gate", "radius": 15}]
    twin = sl.FieldTwin("campus", ["spot", "uav"], radio_range=50)
    mission = sl.Mission("Send all robots to the gym.", twin, constraints={"keep_out": area}).run()
    assert mission.answer.outcome == "done"
    assert failures(mission, kept_out=area, reached=["gym by spot_1", "gym by uav_1"]) == []


@pytest.mark.parametrize("plans_round_it", [True, False])
def test_no_behaviour_that_a_model_may_choose_enters_a_keep_out(plans_round_it):
    calls = [
        Call(behaviour="goto", node="quad"),
        Call(behaviour="extend_map", x=36, y=34),
        Call(behaviour="explore_region", node="library", radius=35),
        Call(behaviour="extend_map", x=48, y=36),
        Call(behaviour="answer"),
    ]
    twin, area = (
        sl.FieldTwin("campus", ["spot"]),
        [{"around": "quad"}, {"around": (10, 32), "radius": 2}],
    )
    radio, body = twin.robots[0], twin.field.bodies["spot_1"]
    if not plans_round_it:
        body.avoid = lambda shape: None
    radio.autonomy = Autonomy(body, radio.capabilities, twin.prior, lambda *_: calls.pop(0))
    mission = sl.Mission("Go.", twin, planner=planner_of(go("gym")), constraints={"keep_out": area})
    assert failures(mission.run(), kept_out=area, reached=["48 36"]) == []


def test_a_platform_that_knows_no_keep_outs_is_stopped_before_it_swerves_into_one():
    twin, area = sl.FieldTwin("campus", ["spot"]), [{"around": (8, 28), "radius": 3}]
    area.append({"around": (28, 8), "radius": 3})
    twin.field.bodies["spot_1"].avoid = lambda shape: None
    beyond = Subtask(id="a", function="ugv_explore_to_coord", point=(29, 29))
    twin.prior.graph.remove_edges_from(list(twin.prior.graph.edges("gate")))
    twin.robots[0].autonomy.graph.graph.remove_edges_from([("gate", "road_1"), ("gate", "library")])
    results = hand_orders(twin, [beyond], {"keep_out": area})
    twin.wait(120)
    assert results[0].text == "a keep-out bars the way to (29, 29)"
    assert failures(None, twin, kept_out=area) == []


def test_a_robot_keeps_them_whatever_its_orders_say():
    twin = sl.FieldTwin("campus", ["spot"])
    hand_orders(twin, [go("gym")], {"idle_robots": ["spot_1"]})
    twin.wait(60)
    assert failures(None, twin, idle=["spot_1"]) == []
    twin = sl.FieldTwin("campus", ["spot"])
    results = hand_orders(twin, [go("quad"), go("gym")], QUAD | {"deadline_s": 1030}, time_s=1000)
    twin.wait(40)
    texts = [result.text for result in results.values()]
    assert texts == ["quad lies in a keep-out", "it was not done by 1030 s"]
    assert results[1].ended == pytest.approx(30, abs=0.5)


@pytest.mark.parametrize("clock_offset", [0, -5000, 1e9])
def test_a_window_and_a_wait_hold_out_of_contact_on_any_clock(clock_offset):
    lost = [{"kind": "lost_link", "target": "spot_1", "at_s": 5, "for_s": 700}]
    twin = sl.FieldTwin("campus", ["spot"], faults=lost)
    radio, body = twin.robots[0], twin.field.bodies["spot_1"]
    body.now = lambda: twin.now() + clock_offset
    radio.autonomy = Autonomy(body, radio.capabilities, twin.prior)
    planner = planner_of(go("library", not_before_s=600, by_s=660, stay_s=30))
    assert sl.Mission("Go.", twin, planner=planner).run().answer.outcome == "done"
    there = [time for time, *at in twin.field.tracks["spot_1"] if math.dist(at, (0, 36)) < 3]
    assert 600 <= there[0] < 610
    assert 30 <= there[-1] - there[0] < 40


def test_a_priority_and_a_window_each_change_the_order():
    def order(near, far):
        twin = sl.FieldTwin("campus", ["spot"])
        planner = planner_of(go("library", **near), go("road_2", **far))
        mission = sl.Mission("Go.", twin, planner=planner).run()
        return [e.result.subtask for e in mission.events if isinstance(e, events.Tried)]

    assert order({}, {}) == ["library", "road_2"]
    assert order({}, {"priority": 1}) == order({}, {"by_s": 60}) == ["road_2", "library"]
    assert order({"not_before_s": 200}, {}) == ["road_2", "library"]


def test_a_deadline_ends_the_wait_for_a_repair():
    latched = [{"kind": "latched", "target": "spot_1 estop", "at_s": 5}]
    twin = sl.FieldTwin("campus", ["spot"], faults=latched, crew=False)
    mission = sl.Mission("Go to the gym.", twin, constraints={"deadline_s": 150}).run()
    assert (mission.answer.outcome, 150 < mission.makespan_s < 155) == ("impossible", True)


def test_constraints_and_goals_outlast_a_kill(tmp_path):
    goals, journal = [{"do": "go", "at": "laboratory"}], tmp_path / "m.jsonl"
    options = {"constraints": QUAD, "journal": journal}
    mission = sl.Mission(goals, sl.FieldTwin("campus", ["spot"]), **options)
    while mission.makespan_s < 10:
        mission.step()
    with pytest.raises(sl.InputError, match="other constraints"):
        sl.Mission.start_or_resume(goals, sl.FieldTwin("campus", ["spot"]), journal)
    resumed = sl.Mission.resume(journal, sl.FieldTwin("campus", ["spot"])).run()
    assert failures(resumed, kept_out=QUAD["keep_out"], reached=["laboratory"]) == []
    assert len(said(resumed, "understood")) == 1


def test_a_real_teams_user_sees_the_reading_and_the_warnings_before_confirming(tmp_path):
    twin, asked = sl.FieldTwin("campus", ["spot"]), []
    parts = {"robots": twin.robots, "prior": twin.prior, "now": twin.now, "wait": twin.wait}
    options = {"planner": planner_of(go("quad"), go("gym")), "ask": asked.append}
    mission = sl.Mission("Go.", SimpleNamespace(is_real=True, **parts), constraints=QUAD, **options)
    assert mission.run().answer.text == "The user did not confirm the plan."
    (question,) = asked
    assert question.startswith(f"Understood: {mission.understood} Cannot ")
    assert "quad" in mission.understood
    assert failures(mission, twin, idle=["spot_1"]) == []
    page = mission.report(tmp_path / "report.html").read_text()
    assert mission.understood in page
    assert re.search(r'"keepOuts", ?\[\{"polygons"', page)


def test_the_command_takes_goals_and_constraints_from_files(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {"goals.yaml": "- {do: go, at: laboratory}", "kept.yaml": "keep_out: [{around: quad}]"}
    files["whole.yaml"] = (
        "goals: [{do: go, at: laboratory}]\nworld: campus\nrobots: [spot]\n"
        "constraints: {keep_out: [{around: quad}]}\nchecks: {kept_out: [{around: quad}]}"
    )
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    apart = ["goals.yaml", "--world", "campus", "--robots", "spot", "--constraints", "kept.yaml"]
    for words in (apart, ["whole.yaml"]):
        assert run(["mission", *words]) == 0
        out, err = capsys.readouterr()
        assert (err.startswith("Understood: "), "> quad" in out) == (True, False)


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        ({"keep_out": [{"around": "qaud"}]}, "did you mean quad"),
        ({"keep_out": [{"polygon": [(0, 0), (1, 1)]}]}, "three corners"),
        ({"keep_out": [{"radius": 3}]}, "either `around` or `polygon`"),
        ({"idle_robots": ["spto"]}, "the team has no spto"),
    ],
)
def test_a_constraint_that_names_nothing_is_refused(constraints, message):
    with pytest.raises(sl.InputError, match=message):
        sl.Mission("Go to the gym.", sl.FieldTwin(), constraints=constraints)


def test_a_planners_constraint_that_names_nothing_stops_the_mission():
    planner = planner_of(go("gym"), constraints=lambda _: {"keep_out": [{"around": "moat"}]})
    mission = sl.Mission("Go.", sl.FieldTwin(robots=["spot"]), planner=planner).run()
    assert ("moat" in mission.answer.text, failures(mission, idle=["spot_1"])) == (True, [])


def random_constrained_mission(seed):
    """A search on a random world, with keep-outs, an idle robot, faults and lost links."""
    rng = random.Random(seed)
    prior = sl.FieldTwin("random", ["spot"], seed=seed).prior
    regions, roads = prior.names("region"), list(prior.roads(()).edges)
    x, y = rng.uniform(10, 70), rng.uniform(10, 70)
    areas = [
        {"around": rng.choice(regions), "radius": rng.uniform(4, 20)},
        {"polygon": [(x + rng.uniform(-20, 20), y + rng.uniform(-20, 20)) for _ in range(3)]},
        {"around": (y, x), "radius": rng.uniform(2, 12), "robots": [rng.choice(["uav", "spot"])]},
    ]
    names = ["spot_1", "jackal_1", "uav_1"]
    idle = rng.choice(names)
    faults = [{"kind": "blocked_road", "target": " ".join(road)} for road in rng.sample(roads, 2)]
    faults.append({"kind": "wrong_prior", "target": (moved := rng.choice(prior.names("object")))})
    for name in names:
        timing = {"at_s": rng.uniform(3, 60), "for_s": rng.uniform(20, 150)}
        faults.append({"kind": "lost_link", "target": name, **timing})
    faults.append({"kind": "stuck", "target": rng.choice(names), "at_s": rng.uniform(40, 400)})
    options = {
        "faults": faults,
        "seed": seed,
        "repair": False,
        "radio_range": rng.choice([50, 400]),
    }
    twin = sl.FieldTwin("random", ["spot", "jackal", "uav"], **options)
    subtasks = [
        Subtask(id=name, function="ugv_map_region", node=name, by_air_too=rng.random() < 0.5)
        for name in rng.sample(regions, 5)
    ]
    subtasks.append(Subtask(id="look", function="ugv_inspect", node=moved, may_have_moved=True))
    subtasks.append(Subtask(id="off", function="ugv_explore_to_coord", point=(x + 25, y + 25)))
    constraints = {"keep_out": areas, "idle_robots": [idle]}
    mission = sl.Mission("Go.", twin, planner=planner_of(*subtasks), constraints=constraints)
    return mission, areas, idle


@pytest.mark.parametrize("seed", range(12))
def test_on_random_worlds_no_robot_enters_a_keep_out_and_idle_ones_stay(seed):
    mission, areas, idle = random_constrained_mission(seed)
    assert mission.run().answer.outcome in ("done", "impossible")
    mission.team.wait(30)
    trespass = [text for text in failures(mission, kept_out=areas) if not text.startswith(idle)]
    assert trespass + failures(mission, idle=[idle]) == []


def test_a_higher_priority_turns_a_robot_round():
    def planner(situation):
        urgent = [go("library", priority=1)] if situation.requests[1:] else []
        return planner_of(go("parking_lot_1"), *urgent)(situation)

    mission = sl.Mission("Go.", sl.FieldTwin("campus", ["spot"]), planner=planner)
    while mission.makespan_s < 10:
        mission.step()
    mission.amend("The library first.")
    assert mission.run().answer.outcome == "done"
    assert mission.visited["spot_1"][:2] == ["gate", "library"]


def test_a_silent_robot_is_reported_at_the_deadline_and_not_waited_for_long():
    twin = sl.FieldTwin(
        "campus", ["spot"], faults=[{"kind": "dead", "target": "spot_1", "at_s": 9}]
    )
    planner = planner_of(go("gym"), go("quad"), go("library"))
    mission = sl.Mission("Go.", twin, planner=planner, constraints={"deadline_s": 200}).run()
    assert said(mission, "warning")[0].time == 201
    assert (mission.answer.outcome, mission.makespan_s < 600) == ("impossible", True)
