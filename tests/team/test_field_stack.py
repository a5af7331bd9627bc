"""The launch files, Nav2's parameters and MOCHA's files, as far as they can be tested with no ROS.

The scripts launch_files.py, nav2_parameters.py and mocha_files.py of benchmarks/ put them to ROS's,
Nav2's and MOCHA's own sources.
"""

import json
import re
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import yaml

from spine_lab.adapters import Workspace
from spine_lab.adapters.platforms import shipped_platforms
from spine_lab.assembly import locating
from spine_lab.assembly.ros.mocha import write_mocha_files
from spine_lab.cli import root, run
from spine_lab.drivers.ros2_tap import Topic
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import InputError
from spine_lab.hardware.ros2.nav2 import MASK
from spine_lab.profile import load_profile

FOLDER = shipped("hardware", "team")


def commands(path, values):
    """Yield the words of each command that a launch file runs. This stands in for `ros2 launch`."""

    def filled(text):
        text = re.sub(r"\$\(var (\w+)\)", lambda name: values[name[1]], text)
        text = text.replace("$(dirname)", str(path.parent)).replace("$(env ROS_DISTRO)", "jazzy")
        return re.sub(r'\$\(eval "(.*)"\)', lambda code: str(eval(code[1])), text)

    for element in ElementTree.parse(path).getroot():
        name = element.get("name")
        if filled(element.get("if", "true")) != "true":
            continue
        if element.tag == "let" or (element.tag == "arg" and name not in values):
            values[name] = filled(element.get("value") or element.attrib["default"])
        elif element.tag == "include":
            values |= {given.get("name"): filled(given.get("value")) for given in element}
            yield from commands(Path(filled(element.get("file"))), values)
        elif element.tag == "executable":
            yield list(map(filled, re.split(r"(?<!\(var)\s+", element.get("cmd"))))


def own_commands(name, **given):
    """Return the options of each spine-lab command of a launch file, from the real parser."""
    values = {"team": "team.yaml", "spot": "spot.invalid", "use_mocha": "false", **given}
    lines = commands(FOLDER / f"{name}.launch.xml", values)
    return {
        words[2]: root.commands[words[1]].commands[words[2]].make_context("", words[3:]).params
        for words in lines
        if words[0] == "spine-lab"
    }


@pytest.mark.parametrize("name", ["basestation", "jackal", "husky", "spot"])
def test_the_released_launch_files_start_one_command_and_no_motion(name):
    assert list(own_commands(name)) == ["coordinator" if name == "basestation" else "robot"]


@pytest.mark.parametrize("platform", ["jackal", "husky", "spot"])
def test_the_server_and_the_detector_meet_and_use_the_topics_of_the_profile(platform):
    found = own_commands(f"{platform}_all")
    robot, vision = (dict(r.split(":=") for r in found[n]["remap"]) for n in ("robot", "vision"))
    devices = load_profile(shipped("hardware", platform, "profile")).devices
    assert found["robot"]["namespace"] == "/"
    assert vision["detector/labels"] == f"/{robot['detector/labels']}"
    assert vision["image"] == robot["image"] == devices["camera"].topic
    if platform != "spot":
        assert robot["odom"] == devices["lidar_odometry"].topic
        assert robot["battery_state"] == devices["base"].battery_topic


def test_velocities_reach_a_base_only_through_a_dead_man():
    remaps = ElementTree.parse(FOLDER / "nav2.launch.xml").iter("set_remap")
    nav2 = {remap.get("from"): f"/{remap.get('to')}" for remap in remaps}
    jackal = own_commands("jackal_all", deadman="--deadman-button=5")["vel-to-joy"]
    assert (jackal["input"], jackal["stamped_in"]) == (nav2["cmd_vel_smoothed"], False)
    assert jackal["deadman_button"] == 5
    for distro, is_stamped in (("humble", False), ("jazzy", True)):
        husky = own_commands("husky_all", distro=distro)
        first, last = husky["twist-converter"], husky["safety-controller"]
        assert (first["input"], first["stamped_in"]) == (nav2["cmd_vel_smoothed"], False)
        assert (first["output"], first["stamped_out"]) == (last["input"], last["stamped_in"])
        assert (last["output"], last["stamped_out"]) == ("/a200_0000/cmd_vel", is_stamped)
    assert nav2["cmd_vel"] not in ("/cmd_vel", last["output"], nav2["cmd_vel_smoothed"])


@pytest.mark.parametrize("platform", ["jackal", "husky"])
def test_nav2_drives_as_fast_as_the_planner_assumes(platform):
    nodes = yaml.safe_load((FOLDER / f"nav2/{platform}.yaml").read_bytes())
    controller = nodes["controller_server"]["ros__parameters"]
    limit, _, _ = nodes["velocity_smoother"]["ros__parameters"]["max_velocity"]
    assert controller["FollowPath"]["desired_linear_vel"] == limit
    assert limit == shipped_platforms()[platform].speed
    assert (
        controller["FollowPath"]["lookahead_dist"]
        > 2 * controller["goal_checker"]["xy_goal_tolerance"]
    )


def team_file(folder, robots, mocha=None):
    hosts = {
        name: {"address": "127.0.0.1"} for name in ("basestation", *(r["name"] for r in robots))
    }
    team = {
        "robots": {f"robot{n}": r for n, r in enumerate(robots)},
        "mocha": hosts | (mocha or {}),
    }
    (folder / "team.yaml").write_text(json.dumps(team))
    return folder / "team.yaml"


IO = {"name": "jackal_1", "type": "Jackal", "namespace": "/io"}


def test_mochas_topics_come_out_under_the_published_stacks_names(tmp_path, capsys):
    uav = {"name": "titan_1", "type": "uav", "namespace": "/titan"}
    path = team_file(tmp_path, [IO | {"subscription_prefix": "/basestation/to_io/"}, uav])
    assert (
        run(["ros", "mocha", str(path), "--folder", str(tmp_path), "--teaming-msgs", "--json"]) == 0
    )
    assert len(json.loads(capsys.readouterr().out)["files"]) == 6
    robots, topics = (
        yaml.safe_load((tmp_path / f"{name}_configs.yaml").read_bytes())
        for name in ("robot", "topic")
    )
    heard = {
        f"/{name}{topic['msg_topic']}": topic["msg_type"]
        for name, robot in robots.items()
        for topic in topics[robot["node-type"]]
    }
    assert heard.items() >= {
        ("/basestation/to_io/behavior_request", "teaming_msgs/BehaviorRequest"),
        ("/io/behavior_result", "teaming_msgs/BehaviorResult"),
        ("/io/local_costmap/costmap_throttled", "nav_msgs/OccupancyGrid"),
        ("/basestation/to_titan/goal", "geometry_msgs/PointStamped"),
        ("/titan/graph", "std_msgs/String"),
    }
    launch = (tmp_path / "jackal_1.launch.xml").read_text()
    assert re.findall(r"rssi/(\w+)", launch) == robots["io"]["clients"] == ["basestation", "titan"]


@pytest.mark.parametrize(
    ("robots", "mocha", "cause"),
    [
        ([IO, IO | {"name": "b", "namespace": "/io/b"}], {}, "a namespace of its own"),
        ([IO | {"name": "../a"}], {}, "letters, digits"),
        ([IO | {"namespace": "/$(x)"}], {}, "letters, digits"),
        ([IO | {"behavior_result_sub": "/results"}], {}, "cannot make /results"),
        ([IO | {"subscription_prefix": "/base/to_io"}], {}, "delivers to /basestation/to_io"),
        ([IO | {"type": "jakal"}], {}, "jakal"),
        ([IO], {"jackal": {"address": "127.0.0.1"}}, "jackal_1"),
        ([IO], {"jackal_1": {"address": "127.0.0.300"}}, "address"),
        ([IO], {"jackal_1": {"address": "127.0.0.1", "radio": "127.0.0.2"}}, "or for none"),
    ],
)
def test_a_team_that_mocha_cannot_carry_is_refused(tmp_path, robots, mocha, cause):
    with pytest.raises(InputError, match=cause):
        write_mocha_files(team_file(tmp_path, robots, mocha), tmp_path / "mocha")
    assert not (tmp_path / "mocha").exists()


def test_spots_stop_and_battery_are_read():
    """spot_msgs has no wheel. These have the names and the fields of its .msg files."""

    def state(kind, **fields):
        (topic := Topic()).take(type(kind, (SimpleNamespace,), {})(**fields))
        return topic.state

    engaged, released = SimpleNamespace(state=1), SimpleNamespace(state=2)
    assert state("EStopStateArray", estop_states=[released, engaged]) == {"is_stopped": True}
    assert state("EStopStateArray", estop_states=[released]) == {"is_stopped": False}
    battery = SimpleNamespace(charge_percentage=8.0)
    assert state("BatteryStateArray", battery_states=[battery]) == {"charge": 0.08}
    assert state("BatteryState", percentage=float("nan")) == {}


@pytest.mark.parametrize("platform", ["jackal", "husky", "spot"])
def test_a_profile_fits_a_workspace_with_nothing_in_it(platform, tmp_path):
    profile = load_profile(shipped("hardware", platform, "profile"))
    assert locating.missing_scripts(profile, Workspace(tmp_path)) == []


def test_nav2_reads_the_mask_that_the_autonomy_server_publishes():
    nodes = yaml.safe_load((FOLDER / "nav2/common.yaml").read_bytes())
    assert nodes["costmap_filter_info_server"]["ros__parameters"]["mask_topic"] == f"/{MASK}"
