"""Missions through real rclpy, on a stand-in for Nav2 that is set up as others' robots are."""

import json
import math
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
import shapely

import spine_lab as sl
from spine_lab.adapters.grid import Pose
from spine_lab.adapters.robot import NO_PATH, BrokenDown
from spine_lab.hardware.body import RealBody
from spine_lab.hardware.ros2 import nav2 as nav2_module
from spine_lab.hardware.ros2.nav2 import Nav2
from spine_lab.hardware.ros2.node import Node, Ros
from spine_lab.hardware.ros2.telemetry import Telemetry

pytestmark = pytest.mark.system

PLACES = {"base": [0, 0], "north": [0, 12], "west": [-16, 0], "east": [22, 0]}
MAP = {
    "regions": [{"name": name, "coords": at} for name, at in PLACES.items()],
    "region_connections": ["base, north", "base, west", "west, north", "base, east"],
    "objects": [{"name": "crate_1", "coords": [-3, 10]}],
    "object_connections": ["crate_1, north"],
}
AS_PUBLISHED = {"xy_goal_tolerance": 5, "yaw_goal_tolerance": 6.3, "costmap_side": 20}
"""SPINE-HT's nav2_husky.yaml."""


@pytest.fixture
def team_file(tmp_path):
    (tmp_path / "map.json").write_text(json.dumps(MAP))
    robots = {"robot1": {"name": "husky_1", "type": "jackal", "namespace": "/io"}}
    (path := tmp_path / "team.yaml").write_text(
        json.dumps({"init_graph": "map.json", "robots": robots})
    )
    return path


@pytest.fixture
def server(ros_command, team_file):
    remap = "--remap=odom:=dlio/odom"
    return lambda *options: ros_command(
        "robot", team_file, "husky_1", "--folder", team_file.parent, remap, *options
    )


def run(text, team):
    return sl.Mission(text, team, ask=lambda plan: "yes", limit_s=120).run()


def test_a_robot_set_up_as_published_inspects_through_mocha(
    nav2, server, spawn, ros_python, team_file, api, monkeypatch
):
    """It has wide tolerances, no namespace, a costmap in `map`, and only tf says where it is."""
    headings = []

    def look(body):
        headings.append(truth())
        sight = json.dumps({"is_in_view": True, "answer": "It is red."})
        return {"choices": [{"message": {"content": sight}}]}

    monkeypatch.setenv("ROS_DOMAIN_ID", "7")
    truth = nav2("/", 1, -1, 2.0, costmap_frame="map", **AS_PUBLISHED)
    model = "--model=openai:scripted", f"--base-url={api(look)[0]}"
    server("--namespace=/", "--use-mocha=true", *model)
    monkeypatch.setenv("ROS_DOMAIN_ID", "0")
    spawn(ros_python, Path(__file__).with_name("mocha_stand_in.py"), "io", 7)
    with sl.RosTeam(team_file, python=ros_python) as team:
        answer = run("Go to west, then inspect crate 1.", team).answer
        assert team.costmap("husky_1").costs.shape == (40, 40)
        assert not any("goal_pose" in topic for topic in team.node.survey().subscribed)
    assert (answer.outcome, answer.objects[0].details) == ("done", "It is red.")
    ((x, y, yaw),) = headings
    assert math.dist((x, y), (-3, 10)) < 9
    assert math.cos(yaw - math.atan2(10 - y, -3 - x)) > math.cos(0.3)


def test_goals_that_abort_at_once_are_a_breakdown_and_close_no_road(
    nav2, server, ros_python, team_file
):
    nav2("/io", 0, 0, 0, has_transforms=False)
    server()
    with sl.RosTeam(team_file, python=ros_python) as team:
        mission = run("Go to north.", team)
    assert mission.answer.outcome != "done"
    assert "aborts its goals, with no motion and no obstacle" in mission.answer.text
    assert not [edge for *_, edge in mission.graph.graph.edges(data=True) if "closed" in edge]


def test_a_wall_that_the_stock_costmap_cannot_show_is_found_by_driving(
    nav2, server, ros_python, team_file
):
    nav2("/io", 0, 0, 0, costmap_side=3)
    server()
    with sl.RosTeam(team_file, python=ros_python) as team:
        answer = run("Is the road from base to east open?", team).answer
    assert [(road.one, road.other) for road in answer.blocked_roads] == [("base", "east")]


@pytest.fixture
def body(ros_python, eventually):
    with closing(Node("test", "/io", Ros(ros_python, remaps=["odom:=/io/dlio/odom"]))) as node:
        drive = Nav2(node)
        body = RealBody(drive, None, Pose(), "map", 1, time.monotonic, Telemetry(node))

        def settle():
            eventually(lambda: body.tend() and body.progress() != "moving")
            return body.progress()

        body.node, body.drive, body.settle = node, drive, settle
        yield body


def test_tolerances_are_tightened_for_one_goal_and_restored_even_by_a_killed_server(
    nav2, body, ros_python, eventually
):
    truth = nav2("/io", 0, 0, 0, goal_checker="mine", **AS_PUBLISHED)
    with closing(Node("user", "/io", Ros(ros_python))) as user:
        ask, replies = user.create_client(
            "controller_server/get_parameters", "rcl_interfaces/srv/GetParameters"
        )

        def tolerances():
            ask({"names": ["mine.xy_goal_tolerance", "mine.yaw_goal_tolerance"]})
            time.sleep(0.1)
            return [value["double_value"] for reply in replies.take() for value in reply["values"]]

        eventually(lambda: body.tend() and body.drive.tolerance == 5)
        body.navigate((-20, 0), 7)
        assert (body.settle(), truth()[0]) == ("arrived", pytest.approx(-15, abs=0.3))
        body.navigate((-18, 0), 7)
        assert (body.settle(), truth()[0]) == ("arrived", pytest.approx(-17, abs=0.3))
        eventually(lambda: body.tend() and tolerances() == [5, 6.3])
        body.avoid(shapely.box(-30, -5, -25, 5))
        body.navigate((-40, 0), 7)
        assert (body.settle(), truth()[0]) == (NO_PATH, pytest.approx(-23.5, abs=0.5))
        body.face((0, 0))
        eventually(lambda: body.tend() and tolerances() == [5, 0.25])
        body.node.close()  # All that the node sees of a kill is the end of its input.
        eventually(lambda: tolerances() == [5, 6.3])


def test_a_nav2_that_does_not_answer_is_named(nav2, body, eventually, monkeypatch):
    monkeypatch.setattr(nav2_module, "ANSWER_TIMEOUT_S", 1)
    nav2("/io", 0, 0, 0, is_active=False)
    eventually(lambda: body.tend() and body.node.survey().actions)
    body.navigate((-20, 0), 7)
    with pytest.raises(BrokenDown, match="on /io/goal_pose, though /io/navigate_to_pose is there"):
        body.settle()


DRIVE = """
from spine_lab.adapters.grid import Pose

class Rails:
    tolerance, frame = 0.5, "odom"

    def __init__(self, node, robot, trace):
        self.pose, self._goal, self._trace = Pose(), None, open(trace, "w", buffering=1)

    def go(self, goal):
        self._goal = goal

    def tend(self):
        if self._goal:
            self.pose, self._goal = self._goal, None
            print(*self.pose.point, file=self._trace)

    def is_under_way(self):
        return self._goal is not None

    def close(self):
        print("closed", file=self._trace)
"""


def test_a_drive_from_another_package_runs_a_mission(spawn, ros_python, team_file, monkeypatch):
    folder = team_file.parent
    (folder / "rails.py").write_text(DRIVE)
    (record := folder / "rails-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: rails\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[spine_lab.drives]\nrails = rails:Rails\n")
    monkeypatch.setenv("PYTHONPATH", f"{Path(sl.__file__).parents[1]}:{folder}")
    team = json.loads(team_file.read_text().replace("jackal", "tram"))
    team["platforms"] = {"tram": {"like": "husky", "drive": "rails"}}
    team_file.write_text(json.dumps(team))
    options = "--folder", folder, "--python", ros_python, f"--drive-option=trace={folder / 'trace'}"
    robot = spawn(sys.executable, "-m", "spine_lab", "ros", "robot", team_file, "husky_1", *options)
    with sl.RosTeam(team_file, python=ros_python) as team:
        assert run("Go to west.", team).answer.outcome == "done"
    robot.terminate()
    assert robot.wait() == 0
    assert (folder / "trace").read_text().splitlines()[-2:] == ["-16.0 0.0", "closed"]
