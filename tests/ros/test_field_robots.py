"""The shipped profiles of field robots, against real rclpy and a stand-in for their drivers."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import spine_lab as sl
from spine_lab.assembly.rig import new_rig_folder
from spine_lab.engine.data import shipped
from spine_lab.profile import load_profile

pytestmark = pytest.mark.system


class Robot:
    """A stand-in, and a rig folder with a shipped profile. Only the Python and the waits differ."""

    def __init__(self, folder, platform, ros_python):
        self.faults, self._truth, self.rig = (
            folder / "faults",
            folder / "truth.json",
            folder / "rig",
        )
        self.faults.mkdir()
        with new_rig_folder(self.rig, None) as draft:
            shutil.copytree(shipped("hardware", platform, "profile"), draft / "profile")
            profile = load_profile(draft / "profile")
            profile.rewrite("software", "", environments={"ros": {"interpreter": ros_python}})
            path = draft / "profile/diagnostics.yaml"
            waits = {"tolerances": {"watch_s": 2, "window_s": 3}}
            path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | waits))
            assert sl.doctor(draft / "profile") == []

    @property
    def truth(self):
        return json.loads(self._truth.read_text()) if self._truth.exists() else None


@pytest.fixture
def make_robot(tmp_path, ros_python, spawn, eventually):
    def make(platform, namespace, *faults, command="Twist"):
        robot = Robot(tmp_path, platform, ros_python)
        for fault in faults:
            (robot.faults / fault).touch()
        stand_in = Path(__file__).with_name("clearpath_stand_in.py")
        spawn(ros_python, stand_in, namespace, command, tmp_path)
        eventually(lambda: robot.truth)
        return robot

    return make


def test_each_fault_is_put_down_to_its_own_part(make_robot):
    robot = make_robot("husky", "/a200_0000", "flat", "lidar_cable", "camera_driver", "estop")
    status = sl.check(sl.Rig(robot.rig))
    likely = {suspect.id for suspect in status.suspects if suspect.probability > 0.4}
    assert likely == {
        "flat_battery:base",
        "unplugged:lidar_cable",
        "driver_ended:camera",
        "latched:estop",
    }, status
    assert robot.truth["commands"] == 0


def test_a_stopped_base_is_not_commanded_and_one_that_does_not_roll_is_found(make_robot):
    robot = make_robot("husky", "/a200_0000", "estop", "motors", command="TwistStamped")
    case = sl.Case(sl.Rig(robot.rig, yes=True))
    assert case.start().next.verb == "release"
    assert robot.truth["commands"] == 0
    (robot.faults / "estop").unlink()
    status = case.proceed()
    assert status.suspects[0].id == "motors_off:base", status
    assert robot.truth["commands"] > 10
    assert robot.truth["speed"] == 0


def test_spots_case_closes_with_no_motion_and_says_so(make_robot):
    """spot_msgs has no wheel, so its profile is given the stand-in's topics and types."""
    robot = make_robot("spot", "/")
    profile, picture = load_profile(robot.rig / "profile"), "/zed/zed_node/left/image_rect_color"
    devices = profile.interfaces.model_dump(mode="json")["interfaces"]
    clearpath = load_profile(shipped("hardware", "husky", "profile")).devices["base"].model_dump()
    for key in ("topic", "estop_topic", "estop_type", "battery_topic", "battery_type"):
        devices["base"][key] = clearpath[key].removeprefix("/a200_0000")
    devices["camera"]["topic"] = devices["depth_camera"]["topic"] = picture
    profile.rewrite("interfaces", "", interfaces=devices)
    assert sl.doctor(robot.rig / "profile") == []
    status = sl.Case(sl.Rig(robot.rig, yes=True)).auto()
    assert status.closed, status
    assert "Base: whether it can move, as it has no test drive." in status.not_covered
    assert robot.truth["commands"] == 0


def test_a_robot_opens_a_case_when_it_breaks_down_and_closes_it_after_the_repair(
    make_robot, nav2, ros_command, ros_python, tmp_path
):
    regions = [{"name": "base", "coords": [0, 0]}, {"name": "north", "coords": [0, 12]}]
    graph = {"regions": regions, "region_connections": ["base, north"]}
    (tmp_path / "map.json").write_text(json.dumps(graph))
    robots = {"robot1": {"name": "jackal_1", "type": "jackal", "namespace": "/io"}}
    team_file, parameters = tmp_path / "team.yaml", {"init_graph": "map.json", "robots": robots}
    team_file.write_text(json.dumps({"spine_ht_node": {"ros__parameters": parameters}}))
    robot = make_robot("jackal", "/j100_0000", "camera_cable")
    nav2("/io", 0, 0, 0)
    remaps = ["--remap=odom:=dlio/odom", "--remap=image:=/zed/zed_node/left/image_rect_color"]
    ros_command("robot", team_file, "jackal_1", "--rig", robot.rig, "--folder", tmp_path, *remaps)
    case, notices = sl.Case(sl.Rig(robot.rig)), []

    with sl.RosTeam(team_file, python=ros_python) as team:
        mission = sl.Mission(
            "Map north.", team, ask=lambda plan: "yes", tell=notices.append, limit_s=240
        )

        def run_until(words):
            while not any(words in notice for notice in notices):
                assert not mission.answer, notices
                mission.step()

        def operate(*words):
            command = [sys.executable, "-m", "spine_lab", "debug", *words, str(robot.rig)]
            subprocess.run(command, stdin=subprocess.DEVNULL, check=False)

        run_until("Reseat the camera cable")
        assert not case.status.closed
        (robot.faults / "camera_cable").unlink()
        operate("continue", "--done")
        run_until("needs your consent")
        assert robot.truth["commands"] == 0
        operate("after-fix", "--yes")
        assert mission.run().answer.outcome == "done", notices
    assert case.status.closed
    assert [cause for cause, _ in case.status.fixes] == ["unplugged:camera_cable"]
    assert 0.05 < robot.truth["farthest"] < 0.3
