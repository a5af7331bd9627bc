"""Autonomy servers as the launch files start them, on stand-ins for Nav2."""

import json
import math
import re
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

import spine_lab as sl
from spine_lab.engine.data import shipped
from spine_lab.team import events

pytestmark = pytest.mark.system

TEAM = """
spine_ht_node:
  ros__parameters:
    init_graph: map.json
    robots:
      robot1: {name: jackal_1, type: jackal, namespace: /io}
      robot2: {name: husky_1, type: husky, namespace: /triton}
"""
PLACES = {"base": [0, 0], "north": [0, 12], "south": [0, -12], "far": [0, -200]}
MAP = {
    "regions": [{"name": name, "coords": at} for name, at in PLACES.items()],
    "region_connections": ["base, north", "base, south", "south, far"],
}
ORIGINS = {"jackal": ("/io", 2, -1, 1.0), "husky": ("/triton", -3, 2, -2.5)}


def first_command(platform, **values):
    """Stand in for `ros2 launch`, which has no wheel."""
    for name in (platform, "robot"):
        root = ElementTree.parse(shipped("hardware", "team", f"{name}.launch.xml")).getroot()
        values = {arg.get("name"): arg.get("default") for arg in root.findall("arg")} | values
    words = root.find("executable").get("cmd").replace("$(var ", "$(").split()
    return [re.sub(r"\$\((\w+)\)", lambda name: str(values[name[1]]), word) for word in words]


@pytest.fixture
def team_file(tmp_path):
    (tmp_path / "map.json").write_text(json.dumps(MAP))
    (tmp_path / "team.yaml").write_text(TEAM)
    return tmp_path / "team.yaml"


@pytest.fixture
def launch(spawn, ros_python, team_file):
    def start(platform, **more):
        _, x, y, yaw = ORIGINS[platform]
        program = Path(sys.executable).with_name("spine-lab")
        values = {"team": team_file, "folder": team_file.parent, "python": ros_python}
        values |= {"start_x": x, "start_y": y, "start_yaw": yaw, "spine_lab": program}
        values |= {"odom_topic": "dlio/odom", "image_topic": "image"}
        return spawn(*first_command(platform, **values, **more))

    return start


def test_robots_with_differing_origins_share_one_map(nav2, launch, ros_python, team_file, api):
    sight = json.dumps({"is_in_view": True, "answer": "It is red, and not damaged."})
    poses_at_look = []

    def look(body):
        poses_at_look.append(jackal())
        return {"choices": [{"message": {"content": sight}}]}

    url, bodies = api(look)
    jackal, husky = (nav2(*origin) for origin in ORIGINS.values())
    launch("jackal", model="openai:scripted", base_url=url)
    launch("husky")
    text = "Send Husky to south. Meanwhile, search north for red crates with Jackal."
    with sl.RosTeam(team_file, python=ros_python) as team:
        (crate,) = sl.Mission(text, team, ask=lambda plan: "yes", limit_s=120).run().answer.objects
    assert (crate.x, crate.y, crate.details) == (3, 14, "It is red, and not damaged.")
    assert husky()[:2] == pytest.approx(PLACES["south"], abs=0.1)
    x, y, facing = poses_at_look[0]
    assert math.cos(facing - math.atan2(14 - y, 3 - x)) > 0.99
    assert bodies[0]["messages"][1]["content"][0]["image_url"]["url"].startswith("data:image/jpeg")


def test_a_killed_server_stops_its_robot_and_its_request_does_not_run_again(
    nav2, launch, ros_python, team_file
):
    team_file.write_text(TEAM.partition("      robot2")[0])
    truth, server = nav2(*ORIGINS["jackal"]), launch("jackal")
    with sl.RosTeam(team_file, python=ros_python) as team:
        mission = sl.Mission("Go to far.", team, ask=lambda plan: "yes", limit_s=120)
        while truth()[1] > -20 and not mission.answer:
            mission.step()
        server.kill()
        server.wait()
        time.sleep(3)
        _, stopped_at, _ = truth()
        time.sleep(1)
        assert truth()[1] == stopped_at
        launch("jackal")
        while truth()[1] > stopped_at - 5 and not mission.answer:
            mission.step()
        mission.interrupt()
        assert mission.run().answer.text == "The user interrupted the mission."
        time.sleep(2)
        _, stopped_at, _ = truth()
        time.sleep(1)
    assert truth()[1] == stopped_at > -190
    (tried,) = [event.result for event in mission.events if isinstance(event, events.Tried)]
    assert (tried.number, tried.is_cut_short) == (1, True)
