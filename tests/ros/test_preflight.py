"""The pre-flight check, on real rclpy, beside real autonomy servers and stand-ins for the rest."""

import json
import subprocess

import pytest

import spine_lab as sl
from spine_lab.cli import run
from spine_lab.engine.data import shipped

pytestmark = pytest.mark.system

TEAM = """
init_graph: map.json
robots:
  a: {name: jackal_1, type: jackal, namespace: /io, track_topic: /grounding_dino_node/tracks}
  b: {name: husky_1, type: husky, namespace: /triton, nav_target_frame: world}
  c: {name: husky_2, type: husky, namespace: /europa}
  d: {name: titan_1, type: uav, namespace: /titan}
"""

OTHERS = """
import contextlib, json, sys
import rclpy
from geometry_msgs.msg import Twist
from sensor_msgs.msg import Image
from std_msgs.msg import String

def tick():
    camera.publish(picture)
    bridged.publish(String(data='{"map": "another"}'))
    with contextlib.suppress(RuntimeError), open(sys.argv[1], "a") as file:
        outputs = node.get_publisher_names_and_types_by_node("preflight", "/")
        outputs += node.get_client_names_and_types_by_node("preflight", "/")
        print(*(name for name, _ in outputs), file=file)

rclpy.init()
node = rclpy.create_node("others")
camera, picture = node.create_publisher(Image, "/triton/image", 1), Image()
picture.header.frame_id = "camera_link"
node.create_publisher(Image, "/triton/depth", 1)
detector = rclpy.create_node("detector_node", namespace="/triton")
detector.create_subscription(Image, "depth", print, 1)
node.create_publisher(Twist, "/triton/autonomous/cmd_vel", 1)
bridged = node.create_publisher(String, "/europa/behavior_result", 1)
node.create_timer(0.5, tick)
rclpy.spin(node)
"""


def test_each_robot_is_told_what_it_lacks_and_no_command_is_sent(
    nav2, spawn, ros_command, ros_python, tmp_path, capsys
):
    (tmp_path / "map.json").write_text('{"regions": [{"name": "base", "coords": [0, 0]}]}')
    (team := tmp_path / "team.yaml").write_text(TEAM)
    own = ["--namespace=/", "--use-mocha=true", "--remap=odom:=dlio/odom"]
    ros_command("robot", team, "jackal_1", "--folder", tmp_path, *own)
    ros_command("robot", team, "husky_1", "--folder", tmp_path)
    ros_command("safety-controller", "--namespace=/triton")
    spawn(ros_python, "-c", OTHERS, tmp_path / "outputs")
    nav2("/", 0, 0, 0, costmap_frame="map")
    nav2("/a200", 0, 0, 0)

    line = ["ros", "preflight", str(team), "--python", ros_python, "--json"]
    assert run([*line, "jackal_1", "--wait=60"]) == 0, capsys.readouterr().out
    (jackal,) = json.loads(capsys.readouterr().out)["robots"]
    lacking = [check["what"] for check in jackal["checks"] if check["status"] != "ok"]
    assert (jackal["ready"], lacking) == (True, ["battery"])
    names = {check["name"] for check in jackal["checks"]}
    assert names >= {"/dlio/odom", "/behavior_result", "/navigate_to_pose", "map > odom"}

    result = sl.preflight(team, python=ros_python, wait_s=8)
    assert [robot.ready for robot in result.robots] == [True, False, False, False]
    _, husky, bridged, uav = (
        {check.name: (check.status, check.near) for check in robot.checks}
        for robot in result.robots
    )
    assert husky.items() >= {
        ("/triton/autonomy_server", ("ok", "")),
        ("/triton/odom", ("missing", "/a200/dlio/odom")),
        ("/triton/navigate_to_pose", ("missing", "/a200/navigate_to_pose")),
        ("/triton/goal_pose", ("missing", "/a200/goal_pose")),
        (
            "/triton/controller_server/set_parameters",
            ("missing", "/a200/controller_server/set_parameters"),
        ),
        ("world > odom", ("missing", "")),
        ("/triton/image", ("ok", "")),
        ("/triton/depth", ("silent", "")),
        ("world > camera_link", ("missing", "")),
        ("/triton/autonomous/cmd_vel", ("wrong", "")),
        ("/triton/joy_teleop/joy", ("missing", "")),
        ("/triton/auto_mode/cmd_vel", ("missing", "")),
    }, str(result)
    assert [status for status, _ in bridged.values()] == ["wrong", "unchecked"]
    assert uav["/to_titan/goal"] == ("missing", "")
    assert "world &gt; odom" in result._repr_html_()
    assert set((tmp_path / "outputs").read_text().split()) == {"/parameter_events", "/rosout"}


def test_rcl_reads_nav2s_parameter_files_and_merges_them(ros_python):
    code = """
import json, sys, rclpy
rclpy.init(args=sys.argv)
names = [("controller_server", "/"), ("planner_server", "/"), ("local_costmap", "/local_costmap")]
found = {}
for name, namespace in names:
    node = rclpy.create_node(
        name, namespace=namespace, automatically_declare_parameters_from_overrides=True
    )
    found |= {key: each.value for key, each in node.get_parameters_by_prefix("").items()}
print(json.dumps(found))
"""
    paths = (shipped("hardware", "team", "nav2", f"{n}.yaml") for n in ("common", "jazzy", "husky"))
    files = [word for path in paths for word in ("--params-file", path)]
    found = json.loads(subprocess.check_output([ros_python, "-c", code, "--ros-args", *files]))
    assert found["goal_checker.plugin"] == "nav2_controller::SimpleGoalChecker"
    assert found["goal_checker.xy_goal_tolerance"] == 0.75
    assert found["GridBased.plugin"] == "nav2_navfn_planner::NavfnPlanner"
    assert json.loads(found["footprint"])[0] == [0.5, 0.34]
