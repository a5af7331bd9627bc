"""Robots that exist only in a user's file, and labels that only the mission has."""

import itertools
import json
import math
import random

import pytest
import shapely
import yaml

import spine_lab as sl
from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.layout import Layout
from spine_lab.adapters.platforms import load_platforms
from spine_lab.cli import run

TEAM = """
platforms:
  boat:
    speed: 2
    needs: water
    camera_range: 25
    battery_s: 2 h
    skills: [ugv_navigate, ugv_inspect, ugv_map_region, ugv_explore_to_coord, explore_to_node]
  go2: {like: spot, speed: 1.2, crosses: [stairs, sand]}
robots:
  one: {name: otter, type: boat}
  two: {name: rex, type: go2}
"""

HARBOUR = """
start: yard
radio_range: 400
regions: {yard: [0, 0], beach: [30, 0], slip: [0, 25], bay: [30, 30], reef: [30, 60]}
roads: [[yard, beach], [yard, slip], [slip, bay], [bay, reef]]
terrain: {beach: sand, slip: water, bay: water, reef: water}
objects:
  buoy_1: {at: [33, 62], known: false, attributes: {colour: yellow, finish: shiny}}
  buoy_2: {at: [27, 33], known: false, attributes: {colour: red, finish: rusty}}
  backpack_1: {at: [33, -3], known: false, attributes: {material: woolen}}
  backpack_2: {at: [-3, -4], known: false, attributes: {material: nylon}}
"""


@pytest.fixture
def team(tmp_path):
    (path := tmp_path / "team.yaml").write_text(TEAM)
    return path


@pytest.fixture
def harbour(tmp_path):
    (path := tmp_path / "harbour.yaml").write_text(HARBOUR)
    return path


def test_a_boat_and_a_quadruped_find_what_only_the_mission_names(team, harbour):
    twin = sl.FieldTwin(harbour, team)
    text = "Find the yellow buoy. Count the woolen backpacks. Then come back."
    mission = sl.Mission(text, twin).run()
    found = {o.label: (o.x, o.y) for o in mission.answer.objects}
    assert mission.answer.outcome == "done"
    assert math.dist(found["buoy"], (33, 62)) < 1
    assert math.dist(found["woolen backpack"], (33, -3)) < 1
    assert [(c.what, c.number) for c in mission.answer.counts] == [("woolen backpack", 1)]
    assert math.dist(twin.field.bodies["otter"].at, (0, 25)) < 2
    assert math.dist(twin.field.bodies["rex"].at, (0, 0)) < 2


def test_the_command_line_takes_the_same_files(team, harbour, capsys):
    words = [
        "mission",
        "Have the boat count the rusty buoys.",
        "--world",
        harbour,
        "--robots",
        team,
    ]
    assert run([*map(str, words), "--json"]) == 0
    assert "Counted 1 rusty buoy." in json.loads(capsys.readouterr().out)["answer"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Send the boat to the beach.", "Otter cannot leave the water"),
        ("Send the boat to (15, 5).", "Otter cannot leave the water"),
        ("Send the quadruped to the reef.", "Rex cannot cross the water"),
        ("Send go2 to (30, 45).", "Rex cannot cross the water"),
    ],
)
def test_a_goal_out_of_reach_is_refused_with_the_reason(team, harbour, text, reason):
    twin = sl.FieldTwin(harbour, team)
    answer = sl.Mission(text, twin).run().answer
    assert answer.outcome == "impossible"
    assert reason in answer.text
    assert all(math.dist(t[0][1:], t[-1][1:]) < 0.1 for t in twin.field.tracks.values())


def river(seed):
    """Return a site with a winding river beside a road, and the river's true shape."""
    rng, graph = random.Random(seed), SemanticGraph()
    bends = [(22.0 * n, 30 + 20 * (n % 2) + rng.uniform(-8, 8)) for n in range(4)]
    water = shapely.LineString(bends).buffer(rng.uniform(3, 7))
    for n, at in enumerate(bends):
        graph.add("region", f"road_{n}", (at[0], 5.0), {})
        graph.add("region", f"river_{n}", at, {"terrain": "water"})
    for kind, (one, other) in itertools.product(("road", "river"), itertools.pairwise(range(4))):
        graph.connect(f"{kind}_{one}", f"{kind}_{other}")
    graph.connect("river_0", "river_3")  # The map is wrong: that way is over land.
    graph.location, graph.layout = "road_0", Layout(terrain={"water": water})
    return graph, water


@pytest.mark.parametrize("seed", range(4))
def test_boats_stay_on_the_water_and_the_quadruped_off_it(team, seed):
    team.write_text(TEAM + "  three: {name: seal, type: boat}\n")
    (graph, water), rng = river(seed), random.Random(seed)
    points = [(rng.uniform(0, 66), rng.uniform(0, 65)) for _ in range(400)]
    wet = [p for p in points if water.buffer(-1.5).contains(shapely.Point(p))][:3]
    dry = [p for p in points if p[1] < 15][:1]
    places = [(round(x, 1), round(y, 1)) for x, y in wet + dry]
    goals = [
        {"do": "go", "at": places},
        {"do": "go", "at": "river_3", "robots": "boat", "who": "each"},
    ]
    twin = sl.FieldTwin(graph, team, seed=seed)
    answer = sl.Mission({"in_order": [*goals, {"do": "return"}]}, twin).run().answer
    tracks = {n: shapely.LineString([at[1:] for at in t]) for n, t in twin.field.tracks.items()}
    assert answer.outcome == "done", answer.text
    assert water.covers(tracks["otter"])
    assert water.covers(tracks["seal"])
    assert water.disjoint(tracks["rex"])
    assert all(min(t.distance(shapely.Point(p)) for t in tracks.values()) < 2 for p in places)


def test_a_boat_whose_own_navigation_knows_no_shore_is_stopped_before_it(team, monkeypatch):
    monkeypatch.setattr("spine_lab.sim.field.world.FieldWorld.ground", lambda world, spec: None)
    graph, water = river(0)
    assert not water.covers(shapely.LineString([graph[f"river_{n}"]["coords"] for n in (0, 3)]))
    twin = sl.FieldTwin(graph, team)
    answer = sl.Mission("Send the boat to river 3.", twin).run().answer
    assert answer.outcome == "done"
    assert water.covers(shapely.LineString([at[1:] for at in twin.field.tracks["otter"]]))


def test_a_team_file_may_name_a_file_of_platforms_and_a_start(tmp_path, harbour):
    (tmp_path / "fleet.yaml").write_text(
        yaml.safe_dump({"platforms": yaml.safe_load(TEAM)["platforms"]})
    )
    parameters = "{platforms: fleet.yaml, robots: {a: {name: otter, type: Boat, start: reef}}}"
    (path := tmp_path / "team.yaml").write_text(f"spine_ht_node: {{ros__parameters: {parameters}}}")
    assert math.dist(sl.FieldTwin(harbour, path).field.bodies["otter"].at, (30, 60)) < 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("speed: 2", "sped: 2", "platform boat: unknown field 'sped'"),
        ("speed: 2", "speed: fast", "platform boat: speed"),
        ("like: spot", "like: spott", "like: unknown platform 'spott'"),
        ("type: boat", "type: ship", "unknown robot 'ship'"),
        ("needs: water", "needs: ice", "otter needs ice, and no region"),
        ("type: boat", "type: boat, start: yard", "cannot leave the water, so it cannot start"),
        ("[ugv_navigate,", "[navigate,", "unknown skill of otter 'navigate'"),
    ],
)
def test_a_mistake_in_the_file_is_named(team, harbour, old, new, message):
    team.write_text(TEAM.replace(old, new))
    with pytest.raises(sl.InputError, match=message):
        sl.FieldTwin(harbour, team)


def test_a_label_in_no_dictionary_is_taken_once_a_platform_has_it(team, harbour):
    goals = {"do": "count", "objects": "jerrycans"}
    with pytest.raises(sl.InputError, match="add it to a platform's `labels`"):
        sl.Mission([goals], sl.FieldTwin(harbour, team))
    team.write_text(TEAM.replace("like: spot", "like: spot, labels: jerrycan"))
    harbour.write_text(HARBOUR.replace("backpack", "jerrycan"))
    for task in ([goals], "Count the jerrycans at the yard and the beach."):
        assert sl.Mission(task, sl.FieldTwin(harbour, team)).run().answer.counts[0].number == 2


def test_a_mission_file_holds_its_own_platforms(harbour):
    mission = {"text": "Count the buoys.", "world": harbour.name, "robots": ["boat"]}
    mission |= {"platforms": yaml.safe_load(TEAM)["platforms"], "checks": {"counted": ["buoy"]}}
    (path := harbour.with_name("mission.yaml")).write_text(yaml.safe_dump(mission))
    assert run(["mission", str(path)]) == 0


def test_an_entry_changes_only_what_it_states():
    platforms = load_platforms({"husky": {"like": "husky", "speed": 0.5}})
    assert (platforms["husky"].speed, platforms["husky"].crosses) == (0.5, ("mud",))
    assert load_platforms({})["husky"].speed == 1
