"""Each kind of goal, run on a twin, and judged by what the robots did and what the answer says."""

import math

import pytest

import spine_lab as sl
from spine_lab.adapters.graph_changes import Noted
from spine_lab.adapters.robot import Result
from spine_lab.team.generation.evaluation import evaluate
from spine_lab.team.generation.plan import Situation


def run(*steps, robots=("spot", "jackal", "uav"), world="campus", blocked=(), **constraints):
    faults = [{"kind": "blocked_road", "target": road} for road in blocked]
    team = sl.FieldTwin(world, robots, faults=faults)
    mission = sl.Mission(sl.Goals(in_order=steps, **constraints), team).run()
    return mission, mission.answer


def moved(mission):
    tracks = mission.team.field.tracks.items()
    return {r[:-2] for r, track in tracks if any(math.dist(track[0][1:], t[1:]) > 1 for t in track)}


def times_at(mission, robot, region):
    at = mission.graph[region]["coords"]
    return [t for t, *there in mission.team.field.tracks[f"{robot}_1"] if math.dist(there, at) < 4]


def looked_at(mission):
    return {name for body in mission.team.field.bodies.values() for _, name in body.looked_at}


def test_a_named_robot_searches_and_inspects_alone_and_says_where_it_could_not_go():
    mission, answer = run({"do": "find", "objects": "damaged cars", "robots": "jackal"})
    assert (moved(mission), len(answer.objects)) == ({"jackal"}, 2)
    assert "12 of the 14" in answer.text
    assert "Jackal cannot cross the stairs at the terrace" in answer.text


@pytest.mark.parametrize(
    ("goal", "reason"),
    [
        ({"do": "count", "objects": "red cars", "robots": "uav"}, "UAV cannot look at things"),
        ({"do": "go", "objects": "a red car", "robots": "uav"}, "Spot or Jackal could"),
        ({"do": "go", "at": "quad"}, "the quad is in a keep-out"),
        (
            {"do": "go", "at": "gym", "robots": "spot", "not_robots": "spot"},
            "Spot must not take part",
        ),
    ],
)
def test_what_a_later_step_cannot_do_is_said_before_anything_moves(goal, reason):
    mission, answer = run({"do": "go", "at": "library"}, goal, keep_out="quad")
    assert (answer.outcome, moved(mission)) == ("impossible", set())
    assert reason in answer.text


def test_the_red_car_covers_both():
    _, answer = run({"do": "inspect", "objects": "the red car", "quality": "damaged"})
    assert answer.text.startswith("Yes and no: 1 of the 2 red cars is damaged.")
    assert sorted("damaged" in found.details for found in answer.objects) == [False, True]
    assert "discovered" in answer.objects[1].name and "discovered" not in answer.text


@pytest.mark.parametrize(("world", "opening"), [("storm", "Yes, "), ("campus", "No: ")])
def test_whether_anyone_is_hurt_starts_with_yes_or_no(world, opening):
    _, answer = run({"do": "find", "objects": "any People", "quality": "hurt"}, world=world)
    assert answer.text.startswith(opening)


def test_finding_nothing_says_what_was_searched_and_what_was_left_out():
    trucks = {"label": "truck", "except": "greenhouse"}
    mission, answer = run({"do": "find", "objects": trucks}, robots=["uav"], keep_out="quad")
    assert answer.text == (
        "No truck was found. The search for trucks covered only regions on the map: 12 of the 14. "
        "Left out the greenhouse, as asked. Left out the quad, which robots must keep out of."
    )
    assert not times_at(mission, "uav", "quad")


def test_an_object_that_is_only_on_the_map_is_not_counted():
    _, answer = run({"do": "count", "objects": "pumps"}, robots=["uav"], keep_out="greenhouse")
    assert (answer.counts[0].number, answer.objects) == (0, [])
    assert "Did not check pump 1" in answer.text


def test_mapping_everything_leaves_out_a_keep_out_and_says_so():
    _, answer = run({"do": "map"}, robots=["uav"], keep_out="gym")
    assert (answer.outcome, "Left out the gym" in answer.text) == ("done", True)


@pytest.mark.parametrize(
    ("goal", "blocked", "opening"),
    [
        ({"at": "gate, library"}, [], "Yes, the road from the gate to the library is open."),
        ({"at": "gate, library", "quality": "blocked"}, [], "No, the road from the gate to"),
        ({"at": "gate, library"}, ["gate library"], "No, the road from the gate to the library"),
        ({"at": "road 2"}, ["gate library"], "Yes, the way from the gate to road 2, by road 1,"),
        (
            {"at": "parking lot 1"},
            ["road_1 road_2"],
            "No, the way from the gate to parking lot 1, by road 1 and road 2, is blocked between "
            "road 1 and road 2. The way round, by",
        ),
    ],
)
def test_a_way_is_checked_all_along(goal, blocked, opening):
    assert run({"do": "check_roads"} | goal, blocked=blocked)[1].text.startswith(opening)


@pytest.mark.parametrize(
    ("robot", "blocked", "opening"),
    [("spot", ["near far"], "No,"), ("spot", [], "Yes,"), ("uav", ["near far"], "Could not tell")],
)
def test_a_long_road_is_not_called_open_from_its_ends(robot, blocked, opening):
    regions = [{"name": "near", "coords": [0, 0]}, {"name": "far", "coords": [90, 0]}]
    world = {"regions": regions, "objects": [], "region_connections": [["near", "far"]]}
    _, answer = run(
        {"do": "check_roads", "at": "far"}, robots=[robot], world=world, blocked=blocked
    )
    assert answer.text.startswith(opening)


@pytest.mark.parametrize(
    ("objects", "name"),
    [
        ("the nearest door", "door_2"),
        ("the farthest door", "door_1"),
        ({"label": "door", "which": "nearest", "distance_from": "gym"}, "door_1"),
        ({"label": "door", "which": "nearest", "except_for": "library"}, "door_1"),
    ],
)
def test_only_the_nearest_is_inspected(objects, name):
    assert looked_at(run({"do": "inspect", "objects": objects})[0]) == {name}


def test_the_nearest_may_be_one_that_the_map_lacks():
    _, answer = run({"do": "find", "objects": "the nearest car"})
    assert math.dist((answer.objects[0].x, answer.objects[0].y), (70, -6)) < 2


@pytest.mark.parametrize(("who", "robot"), [("nearest", "jackal"), ("farthest", "spot")])
def test_the_nearest_robot_is_chosen_when_its_turn_comes(who, robot):
    steps = (
        {"do": "go", "at": "library", "robots": "jackal"},
        {"do": "map", "at": "quad", "who": who},
    )
    mission, _ = run(*steps, robots=["spot", "jackal"])
    assert [name for name in ("spot", "jackal") if times_at(mission, name, "quad")] == [robot]


def test_only_those_that_went_return():
    go = {"do": "map", "at": "library", "robots": "jackal, uav", "who": "each"}
    mission, _ = run(go, {"do": "return", "at": "road 1"})
    assert moved(mission) == {"jackal", "uav"}
    assert all(mission.visited[robot][-1] == "road_1" for robot in ("jackal_1", "uav_1"))


def test_a_window_a_wait_and_a_priority_are_kept():
    urgent = {"do": "go", "at": "road 2", "priority": 1, "not_before": "1 min"}
    both = {"at_once": [{"do": "go", "at": "library", "not_before": "1 min"}, urgent]}
    mission, _ = run(both, {"do": "wait", "for": 40}, {"do": "return"}, robots=["spot"])
    stay = times_at(mission, "spot", "library")
    assert 60 < times_at(mission, "spot", "road_2")[0] < stay[0] < stay[-1] - 40


@pytest.mark.parametrize("length", [{"laps": 2}, {"for": 70}])
def test_one_robot_patrols(length):
    mission, answer = run({"do": "patrol", "at": "gate, library"} | length)
    (robot,) = moved(mission)
    assert mission.visited[f"{robot}_1"] == ["gate", "library", "gate", "library", "gate"]
    assert answer.text.endswith("went round the gate and the library 2 times.")


def test_a_delivery_to_something_that_must_first_be_found():
    goal = {"do": "deliver", "payload": "water", "objects": "an injured person"}
    mission, answer = run(goal, world="storm")
    subtasks = {s.id: s for e in mission.events if e.event == "planned" for s in e.subtasks}
    results = [e.result for e in mission.events if e.event == "tried" and e.result.success]
    pick_up, put_down = (r for r in results if subtasks[r.subtask].payload == "water")
    assert pick_up.robot == put_down.robot
    (person,) = answer.objects
    assert math.dist(mission.team.field.bodies[put_down.robot].at, (person.x, person.y)) < 10
    assert "brought the water to an injured person by" in answer.text


def test_robots_meet_before_either_goes_on():
    meet = {"do": "meet", "at": "quad", "robots": "jackal, uav"}
    mission, answer = run(meet, {"do": "return"})
    assert set(times_at(mission, "jackal", "quad")) & set(times_at(mission, "uav", "quad"))
    assert answer.text.startswith("Jackal and the UAV met at the quad.")


def test_a_robot_recharges_at_the_charger():
    mission, answer = run({"do": "go", "at": "gym"}, {"do": "recharge"}, robots=["uav"])
    assert answer.text.endswith("The UAV recharged at the gate.")
    assert mission.team.field.bodies["uav_1"].battery_s() > 1495


@pytest.mark.parametrize(("reply", "opening"), [("Yes.", "Yes, "), ("No, it looks fine.", "No, ")])
def test_a_cameras_plain_yes_or_no_is_the_answer(reply, opening):
    twin = sl.FieldTwin("campus", ["spot"])
    team = {"spot_1": twin.robots[0].capabilities}
    situation = Situation([""], twin.prior.copy(), team, {"spot_1": "gate"})
    requests = {1: sl.Goals(goals=sl.Goal(do="inspect", at="car 1", quality="damaged"))}
    (subtask,) = evaluate(requests, situation).subtasks
    situation.graph.apply(Noted(name="car_1", text=reply))
    situation.results[subtask.id] = Result(
        subtask=subtask.id, robot="spot_1", success=True, text=reply
    )
    assert evaluate(requests, situation).answer.text.startswith(opening)


def test_a_search_that_has_too_little_time_says_so_and_comes_back_in_time():
    mission, answer = run(
        {"do": "count", "objects": "cars"}, {"do": "return", "by": "4 min"}, robots=["spot"]
    )
    assert (answer.outcome, answer.counts) == ("impossible", [])
    assert "Could not cover" in answer.text and answer.text.endswith("Spot returned to the gate.")
    assert mission.makespan_s <= 245


def test_a_skill_of_the_users_own_is_done_at_each_object():
    skill = sl.Skill("sample", target="object", act=lambda platform, subtask: "pH 7")
    goals = sl.Goals(goals=sl.Goal(do="sample", objects="doors", robots="spot"))
    answer = sl.Mission(goals, sl.FieldTwin(skills=[skill])).run().answer
    assert answer.text.startswith("Spot did sample at door 1 and door 2. At door 1: pH 7.")


def test_an_opening_wait_is_the_named_robots():
    _, answer = run({"do": "wait", "for": 10}, {"do": "map", "at": "gym", "robots": "uav"})
    assert answer.text.startswith("The UAV waited at the gate for 10 s.")


def test_a_resumed_mission_keeps_to_what_was_nearest(tmp_path):
    door = {"do": "inspect", "objects": "the nearest door"}
    steps = [
        {"do": "go", "at": "library"},
        {"at_once": [{"do": "go", "at": "laboratory", "priority": 1}, door]},
    ]
    killed = sl.Mission({"in_order": steps}, sl.FieldTwin(robots=["spot"]), journal=tmp_path / "m")
    while "laboratory" not in killed.visited["spot_1"]:
        killed.step()
    resumed = sl.Mission.resume(tmp_path / "m", sl.FieldTwin(robots=["spot"])).run()
    assert looked_at(resumed) == {"door_2"}


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        ("Is the road from the gate to the library blocked?", "No, "),
        ("Check whether the road from the gate to the library is clear.", "Yes, "),
        ("Are any roads blocked?", "No, "),
        ("Which roads are blocked?", "Every road is open."),
        ("Is there a bicycle at the library?", "Yes, "),
        ("Is there anyone at the library?", "No: "),
        ("Where is the boat?", "Found a boat by the pond"),
    ],
)
def test_yes_or_no_is_to_the_question_that_was_asked(text, opening):
    assert sl.Mission(text, sl.FieldTwin(robots=["uav"])).run().answer.text.startswith(opening)


@pytest.mark.parametrize(("place", "has_left"), [("village", True), ("crossroads", False)])
def test_a_relay_that_had_to_come_back_into_range_says_so(place, has_left):
    goals = sl.Goals(goals=[{"do": "relay", "at": place, "robots": "jackal"}])
    answer = sl.Mission(goals, sl.FieldTwin("storm", ["spot", "jackal"])).run().answer
    assert ("has not stayed there" in answer.text) == has_left, answer.text
