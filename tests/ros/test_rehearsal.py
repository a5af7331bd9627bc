"""The coordinator and a twin team, through real rclpy."""

import json
import math
import shutil
import threading
from collections import Counter

import pytest

import spine_lab as sl
from spine_lab.assembly.ros.deployment import Deployment
from spine_lab.assembly.ros.twin import serve_twin
from spine_lab.engine.data import shipped
from spine_lab.engine.journal import Journal
from spine_lab.hardware.ros2.node import Ros
from spine_lab.study.mission_checks import Checks
from spine_lab.team import events

pytestmark = pytest.mark.system

TEAM = shipped("hardware", "team", "team.yaml")
TEXT = "Count the cars. Inspect door 1, door 2 and car 2."


def gist(answer):
    described = {found["name"]: found["details"] for found in answer["objects"] if found["details"]}
    return answer["outcome"], answer["counts"], described


@pytest.fixture(scope="module")
def in_process():
    expected = gist(sl.Mission(TEXT, sl.FieldTwin("campus", TEAM)).run().answer.model_dump())
    assert (expected[1][0]["number"], len(expected[2])) == (4, 3)
    return expected


@pytest.fixture
def served(ros_python):
    """Serve a twin from a thread, so that the test can see its truth."""
    stop, threads = threading.Event(), []

    def start(team_file=TEAM, loss=0.0):
        team = Deployment(team_file)
        twin = sl.FieldTwin("campus", team_file, prior=team.prior)
        arguments = twin, team, Ros(ros_python), 12, loss, lambda: not stop.is_set()
        threads.append(threading.Thread(target=serve_twin, args=arguments))
        threads[-1].start()
        return twin

    yield start
    stop.set()
    for thread in threads:
        thread.join()


def places(twin):
    return [body.at for body in twin.field.bodies.values()]


def stays_still(twin, eventually):
    """Watch for longer than a robot that hears nothing takes to set off for home."""
    before, since = places(twin), twin.now()
    eventually(lambda: twin.now() > since + 25)
    return max(map(math.dist, before, places(twin))) < 0.3


def test_a_notebook_with_no_ros_gets_the_same_answer(ros_command, ros_python, in_process):
    twin = ros_command("twin", TEAM, "--world", "campus", "--speed", 12)
    with sl.RosTeam(TEAM, python=ros_python, sim_time=True) as team:
        mission = sl.Mission(TEXT, team, ask=lambda plan: "yes").run()
        assert max(team.costmap(robot).costs.max() for robot in mission.visited) == 100
    assert gist(mission.answer.model_dump()) == in_process
    assert all(len(regions) > 1 for regions in mission.visited.values())
    twin.terminate()
    assert twin.wait(30) == 0


def test_a_client_starts_and_interrupts_it_and_reads_the_graph(
    served, ros_command, client, eventually, tmp_path
):
    twin = served()
    ros_command("coordinator", TEAM, "--sim-time", "--folder", tmp_path)
    assert client("call", "interrupt", "Map the gym.")["outcome"] == "refused"
    client("call", "interrupt", "stop")
    eventually(lambda: all(radio.autonomy.logbook.is_halted for radio in twin.robots))
    asked = client("call", "mission", "Find a bicycle, then map everything, then inspect pump 1.")
    assert (asked["outcome"], "ugv_map_region(gym)" in asked["text"]) == ("question", True)
    assert stays_still(twin, eventually)
    client("send", "mission", "yes")
    eventually(lambda: any(r.autonomy.logbook.results for r in twin.robots[1:]))
    eventually(lambda: max(math.hypot(*at) for at in places(twin)) > 50)
    assert client("call", "interrupt", "stop")["text"] == "interrupt received"
    assert client("call", "mission")["outcome"] == "stopped"
    assert stays_still(twin, eventually)
    times, graph = client("read", "std_msgs/String", "/graph")
    assert any("bicycle" in node["name"] for node in json.loads(graph)["objects"])
    assert len(times) == 3
    for topic in ("/basestation/graph_viz", "/apollo/graph_viz"):
        assert "Point(x=" in client("read", "visualization_msgs/Marker", topic)[1]


def test_with_loss_and_a_killed_coordinator_nothing_is_lost_or_run_twice(
    served, ros_command, client, eventually, tmp_path, in_process
):
    twin, journal = served(loss=0.3), Journal(tmp_path / "missions/001.jsonl", events.EVENTS)

    def results():
        return [event.result for event in journal.events() if isinstance(event, events.Tried)]

    command = "coordinator", TEAM, "--sim-time", "--folder", tmp_path
    coordinator = ros_command(*command)
    client("call", "mission", TEXT)
    client("send", "mission", "yes")
    for count in (2, 7):
        eventually(lambda count=count: len(results()) >= count, 90)
        coordinator.kill()
        coordinator.wait()
        assert not isinstance(journal.events()[-1], events.Ended)
        coordinator = ros_command(*command)
    eventually(lambda: isinstance(journal.events()[-1], events.Ended), 150)
    assert gist(journal.events()[-1].answer.model_dump()) == in_process
    logged = [result for r in twin.robots for result in r.autonomy.logbook.results.values()]
    assert Counter(logged) == Counter(result for result in results() if result.robot)
    assert set(Counter(result.subtask for result in logged if result.success).values()) == {1}
    looks = [name for body in twin.field.bodies.values() for _, name in body.looked_at]
    assert sorted(looks) == ["car_2", "door_1", "door_2"]


@pytest.fixture
def team_file(tmp_path):
    """The shipped team, with a UAV that has a frame of its own."""
    shutil.copytree(TEAM.parent, tmp_path / "team")
    uav = "{name: titan_1, type: uav, namespace: /titan, origin: [482942, 4421353], turn: -1.43}"
    text = TEAM.read_text().replace("    mocha:", f"      robot4: {uav}\n    mocha:")
    (path := tmp_path / "team/team.yaml").write_text(text)
    return path


def test_a_uav_takes_goals_and_sends_graphs_in_its_own_frame(served, ros_python, team_file):
    twin = served(team_file, loss=0.3)
    with sl.RosTeam(team_file, python=ros_python, sim_time=True) as team:
        text = "Search the pond for boats with the drone."
        (boat,) = sl.Mission(text, team, ask=lambda plan: "yes").run().answer.objects
    assert math.dist((boat.x, boat.y), (145, 73)) < 1
    assert math.dist(twin.field.bodies["titan_1"].at, (144, 72)) < 6


def test_constraints_a_delivery_and_a_meeting_cross_a_lossy_link(served, ros_python, team_file):
    twin, keep_out = served(team_file, loss=0.2), [{"around": "quad", "radius": 12}]
    goals = [
        {"do": "deliver", "payload": "water", "at": "road_2"},
        {"do": "meet", "at": "gym", "robots": ["spot", "uav"]},
    ]
    with sl.RosTeam(team_file, python=ros_python, sim_time=True) as team:
        options = {"constraints": {"keep_out": keep_out}, "ask": lambda plan: "yes"}
        answer = sl.Mission(goals, team, **options).run().answer
    met = {"gym": ["spot_1", "titan_1"]}
    checks = Checks(kept_out=keep_out, delivered={"water": "road_2"}, met=met)
    assert list(checks.failures(twin.field, answer)) == []
