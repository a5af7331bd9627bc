"""What every Platform must do. Each world has a wall along x = 10, and a red crate at (3, 14)."""

import base64
import cmath
import io
import math
import time
from contextlib import ExitStack, closing
from types import SimpleNamespace

import PIL.Image
import pytest

import spine_lab as sl
from spine_lab.adapters.graph import OBSTACLE
from spine_lab.adapters.grid import Pose
from spine_lab.engine.model import Budget, ModelSession, open_model
from spine_lab.hardware.body import RealBody
from spine_lab.hardware.ros2.nav2 import Nav2
from spine_lab.hardware.ros2.node import Node, Ros
from spine_lab.hardware.ros2.sensors import RosSensors
from spine_lab.hardware.ros2.telemetry import Telemetry
from spine_lab.hardware.spot import Spot

WORLD = """
start: base
radio_range: 500
regions: {base: [0, 0]}
roads: []
buildings: [[10, 0, 2, 80]]
objects: {crate_1: {at: [3, 14], known: false, attributes: {colour: red}}}
"""
ORIGIN = Pose(1.5, -0.5, 2.0)


def scripted_eyes(request):
    """Name the colour of the picture, and see nothing but a crate in it."""
    picture, words = request.messages[0]["content"]
    red, _, blue = PIL.Image.open(io.BytesIO(base64.b64decode(picture["source"]["data"]))).getpixel(
        (4, 5)
    )
    return {"is_in_view": "crate" in words["text"], "answer": "red" if red > blue else "blue"}


def on_a_twin(request, stack):
    (path := request.getfixturevalue("tmp_path") / "world.yaml").write_text(WORLD)
    field = sl.FieldTwin(path, ["jackal"]).field
    body = field.bodies["jackal_1"]
    return body, field.tick, lambda: body.at


def on_ros(request, stack):
    truth = request.getfixturevalue("nav2")("/io", *ORIGIN)
    ros = Ros(request.getfixturevalue("ros_python"), remaps=["odom:=dlio/odom"])
    node = stack.enter_context(closing(Node("contract", "/io", ros)))
    eyes = ModelSession(open_model(scripted_eyes), Budget())
    sensors = RosSensors(node, "/io/grounding_dino_node/tracks", eyes)
    if request.param == "spot":
        spot = request.getfixturevalue("spot")
        spot.is_barred = lambda at: in_world(at)[0] > 9
        drive, truth = (
            stack.enter_context(closing(Spot(*spot.arguments))),
            lambda: in_world(spot.at),
        )
    else:
        drive = Nav2(node)
    body = RealBody(drive, sensors, ORIGIN, "map", 3600, time.monotonic, Telemetry(node))
    request.getfixturevalue("eventually")(lambda: body.tend() and body.costmap())
    return body, lambda: (time.sleep(0.05), body.tend()), lambda: truth()[:2]


def in_world(own):
    at = complex(ORIGIN.x, ORIGIN.y) + own * cmath.exp(1j * ORIGIN.yaw)
    return at.real, at.imag


@pytest.fixture(
    params=["twin", *(pytest.param(name, marks=pytest.mark.system) for name in ("nav2", "spot"))]
)
def robot(request):
    for name in {"twin": (), "nav2": ["nav2"], "spot": ["nav2", "spot"]}[request.param]:
        request.getfixturevalue(name)  # So that these outlast the body.
    with ExitStack() as stack:
        body, tick, truth = (on_a_twin if request.param == "twin" else on_ros)(request, stack)

        def until(condition):
            deadline = body.now() + 60
            while not (result := condition()):
                assert body.now() < deadline
                tick()
            return result

        def wait(seconds):
            later = body.now() + seconds
            until(lambda: body.now() >= later)

        def settle():
            until(lambda: body.progress() != "moving")
            return body.progress()

        yield SimpleNamespace(body=body, truth=truth, until=until, wait=wait, settle=settle)


def test_it_arrives_or_says_what_bars_the_way(robot):
    body = robot.body
    body.navigate((-4, 6), 7)
    assert body.progress() == "moving"
    assert robot.settle() == "arrived"
    assert math.dist(robot.truth(), (-4, 6)) < 1
    assert body.position() == pytest.approx(robot.truth(), abs=0.3)
    body.navigate((20, 6), 7)
    assert robot.settle() == OBSTACLE
    assert robot.truth()[0] < 10
    assert 0 < body.battery_s() < math.inf


def test_a_cancel_stops_it_at_any_moment_and_a_new_goal_replaces_the_old(robot):
    body = robot.body
    for seconds in (0, 1):
        body.navigate((-300, 0), 7)
        robot.wait(seconds)
        body.cancel()
        robot.wait(2.5)
        stopped = robot.truth()
        robot.wait(0.5)
        assert math.dist(robot.truth(), stopped) < 0.05
    body.navigate((-300, 0), 7)
    body.navigate(goal := (stopped[0], 5), 7)
    assert robot.settle() == "arrived"
    assert math.dist(robot.truth(), goal) < 1


def test_it_maps_tracks_only_its_labels_and_answers_about_what_is_there(robot):
    body = robot.body
    body.set_labels(["dog"])
    body.navigate((2, 10), 7)
    assert (robot.settle(), body.tracks()) == ("arrived", [])
    assert body.map([(20, 10), (-15, 10), (2, 25), (90, 10)], 7) == [OBSTACLE, None, None, OBSTACLE]
    grid = body.costmap()
    assert (grid.is_blocked((0, 0), (20, 0), 3), grid.is_blocked((0, 0), (-20, 0), 3)) == (
        True,
        False,
    )
    body.set_labels(["crate"])
    (track,) = robot.until(lambda: body.map([], 7) or body.tracks())
    assert (track.label, math.dist(track.position, (3, 14)) < 1) == ("crate", True)
    robot.wait(0.7)
    assert body.tracks() == []
    body.face((3, 14))
    assert robot.settle() == "arrived"
    assert "red" in body.look((3, 14), "crate", "What colour is it?")
    assert body.look((3, 14), "dog", "What colour is it?") is None
