"""The vision node and the robot that listens to it: on a stand-in for ROS, and through rclpy."""

import json
import math
import subprocess
import threading
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest

import spine_lab as sl
from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.grid import Pose
from spine_lab.adapters.robot import Assignment, BrokenDown, Orders, Result, Subtask
from spine_lab.engine.model import Budget, ModelSession, background, open_model
from spine_lab.hardware.body import RealBody
from spine_lab.hardware.perception.tracking import Tracker
from spine_lab.hardware.ros2 import detections, vision
from spine_lab.hardware.ros2.node import Inbox
from spine_lab.hardware.ros2.sensors import RosSensors
from spine_lab.team.refinement import Autonomy, refiners

RED = {"height": 6, "width": 8, "step": 24, "encoding": "rgb8", "data": b"\xc8\0\0" * 48}
WALL = RED | {"step": 16, "encoding": "16UC1", "is_bigendian": 0, "data": b"\xb8\x0b" * 48}
INFO = {"width": 8, "height": 6, "k": [6, 0, 3.5, 0, 6, 2.5, 0, 0, 1], "p": [0] * 12}


class Bus:
    """One node that hears all that it publishes."""

    has_tf = True

    def __init__(self, has_teaming=False):
        self.has_teaming, self.handlers, self.services, self.published = (
            has_teaming,
            defaultdict(list),
            {},
            {},
        )
        self.time_s = 100

    def publish_repeatedly(self, topic, message):
        for handle in self.handlers[topic]:
            handle(message, 0)

    def advertise(self, topic, kind):
        self.published[self.resolve(topic)] = kind
        return lambda message: self.publish_repeatedly(topic, message)

    def watch(self, topic, kind, handle, *options):
        self.handlers[topic].append(handle)

    def subscribe(self, topic, kind, *arguments, **options):
        inbox = Inbox(500)
        self.watch(topic, kind, lambda message, _: inbox.put(message))
        return inbox

    def serve(self, name, kind, handle):
        self.services[name] = handle

    def create_client(self, name, kind):
        return lambda request: None, Inbox(1)

    def resolve(self, name):
        return name if name.startswith("/") else f"/io/{name}"

    def survey(self):
        return SimpleNamespace(published=self.published)

    def capture(self, without=""):
        """Send one frame, of a red wall 3 m north of (1, 2)."""
        self.time_s += 1
        stamp = {"sec": self.time_s, "nanosec": 0}
        turn = dict(zip("xyzw", (-(0.5**0.5), 0, 0, 0.5**0.5), strict=True))
        pose = {"translation": {"x": 1, "y": 2, "z": 1}, "rotation": turn}
        link = {"header": {"stamp": stamp, "frame_id": "map"}, "child_frame_id": "eye"}
        tf = {"transforms": [link | {"transform": pose}]}
        for topic, message in {"/tf": tf, "image": RED, "depth": WALL, "camera_info": INFO}.items():
            if topic != without:
                header = {"header": {"stamp": stamp, "frame_id": "eye"}}
                self.publish_repeatedly(topic, message | header)


@pytest.fixture
def linked(monkeypatch):
    """Return a robot's sensors, and a function that gives its vision node one frame."""
    monkeypatch.setattr(vision, "PROBLEM_AFTER_S", 0)

    def link(bus, confidence=0.9):
        sensors, node = RosSensors(bus, "tracks", None), vision.VisionNode(bus, "tracks", "map")
        tracker = Tracker(lambda image, labels: [(labels[0], (2, 1, 6, 5), confidence)])
        sensors.set_labels(["crate"])
        return sensors, lambda without="": (bus.capture(without), node.step(tracker))

    return link


def finish(steps, meanwhile=lambda: None):
    try:
        while True:
            next(steps)
            meanwhile()
    except StopIteration as end:
        return end.value


@pytest.mark.parametrize(("has_teaming", "confidence"), [(False, 0.9), (True, 0.8)])
def test_a_robot_waits_at_a_view_until_its_objects_are_confirmed(linked, has_teaming, confidence):
    sensors, step = linked(Bus(has_teaming))
    assert finish(sensors.watch(), step) == pytest.approx(2 * math.atan(4 / 6))
    (number, label, position, sure), frame = list(sensors.tracks())[-1]
    assert (number, label, frame) == (1, "crate", "map")
    assert (*position, sure) == pytest.approx((1, 5, confidence), abs=0.01)


def test_with_teaming_msgs_it_serves_labels_and_keeps_back_a_doubtful_track(linked):
    sensors, step = linked(bus := Bus(has_teaming=True), confidence=0.4)
    finish(sensors.watch(), step)
    assert list(sensors.tracks()) == []
    statuses, responses = bus.subscribe("detector/status", ""), []
    bus.services["detector/set_labels"]({"labels": "Dog, red car"}, responses.append)
    step()
    assert responses == [{"success": True}]
    assert json.loads(statuses.latest["data"])["labels"] == ["dog", "red car"]


@pytest.mark.parametrize(
    ("without", "complaint"),
    [
        ("image", "nothing with a new stamp comes on /io/image"),
        ("depth", "no depth image is within"),
        ("/tf", "the transform from map to eye is known from"),
        ("node", "its detector has stopped"),
    ],
)
def test_a_detector_that_stops_seeing_is_a_breakdown(linked, monkeypatch, without, complaint):
    sensors, step = linked(Bus())
    finish(sensors.watch(), step)
    monkeypatch.setattr(detections, "DETECTOR_TIMEOUT_S", 0.1)
    with pytest.raises(BrokenDown, match=complaint):
        finish(sensors.watch(), lambda: without == "node" or step(without))


def test_a_node_that_sees_but_publishes_elsewhere_is_a_breakdown(linked, monkeypatch):
    monkeypatch.setattr(detections, "DETECTOR_TIMEOUT_S", 0.1)
    sensors, step = linked(bus := Bus())
    bus.published["/other/tracks"] = bus.published.pop("/io/tracks")
    with pytest.raises(BrokenDown, match="no detector publishes /io/tracks"):
        finish(sensors.watch(), step)


def test_another_detector_must_publish_on_the_robots_topic_and_may_restart(monkeypatch):
    monkeypatch.setattr(detections, "DETECTOR_TIMEOUT_S", 0)
    sensors = RosSensors(bus := Bus(), "tracks", None)
    sensors.set_labels(["crate"])
    bus.advertise("/detector_node/tracks", "")
    with pytest.raises(BrokenDown, match="publishes /io/tracks; there is /detector_node/tracks"):
        finish(sensors.watch())
    publish = bus.advertise("tracks", "")
    finish(sensors.watch())
    for index, x in ((1, 0), (1, 0.5), (1, 30), (2, 60), (1, 30)):
        publish({"data": json.dumps({"idx": index, "label": "crate", "x": x, "y": 0})})
    assert [track.number for track, _ in sensors.tracks()] == [1, 1, 2, 3, 2]


@pytest.mark.parametrize("asked", ["inspection", "refinement"])
@pytest.mark.parametrize("ending", ["answer", "timeout", "halt"])
def test_a_robot_reports_and_takes_orders_while_its_model_thinks(
    monkeypatch, eventually, asked, ending
):
    is_asked, may_answer = threading.Event(), threading.Event()

    def slow(request):
        is_asked.set()
        may_answer.wait(30)
        if asked == "inspection":
            return {"is_in_view": True, "answer": "It is red."}
        return {"behaviour": "answer", "text": "It is red.", "success": False}

    monkeypatch.setattr(background, "TIMEOUT_S", 0.2 if ending == "timeout" else 30)
    session, bus = ModelSession(open_model(slow), Budget()), Bus()
    drive = SimpleNamespace(
        pose=Pose(), frame="odom", tolerance=1, go=lambda goal: None, is_under_way=lambda: False
    )
    body = RealBody(
        drive,
        RosSensors(bus, "tracks", session),
        Pose(),
        "map",
        1e4,
        lambda: bus.time_s,
        has_heading=False,
    )
    graph = SemanticGraph()
    graph.add("region", "yard", (0, 0), {})
    graph.add("object", "crate_1", (2, 0), {})
    graph.connect("crate_1", "yard")
    (robot,) = sl.FieldTwin("campus", ["jackal"]).robots
    refiner = (
        refiners.by_model(session, blocks=False) if asked == "refinement" else refiners.built_in
    )
    autonomy = Autonomy(body, robot.capabilities, graph, refiner)
    subtask = Subtask(id="a", function="ugv_inspect", node="crate_1")
    autonomy.receive(
        Orders(mission=1, sent=1, queue=[Assignment(number=1, subtask=subtask, limit_s=1e6)])
    )

    def results():
        bus.capture()
        autonomy.tick()
        return [entry.text for entry in autonomy.report().log if isinstance(entry, Result)]

    eventually(lambda: results() or is_asked.is_set())
    if ending == "timeout":
        eventually(results)
        assert results() == ["slow did not answer within 0 s"]
    else:
        assert (results(), autonomy.report().working_on) == ([], 1)
    if ending == "halt":
        autonomy.receive(Orders(mission=1, sent=2, halt=True))
        assert (autonomy.report().has_halted, autonomy.report().working_on) == (True, None)
    may_answer.set()
    if ending == "answer":
        eventually(lambda: results() == ["It is red."])


@pytest.mark.system
def test_a_real_detectors_track_answers_a_mission_through_rclpy(
    perception_python, ros_python, ros_command, nav2, spawn, tmp_path
):
    origin, at = (2, -1, 1.0), (-2.5, 6.5)
    places = [{"name": "base", "coords": [0, 0]}, {"name": "yard", "coords": [0, 5]}]
    (tmp_path / "map.json").write_text(
        json.dumps({"regions": places, "region_connections": ["base, yard"]})
    )
    (team_file := tmp_path / "team.yaml").write_text(
        "spine_ht_node: {ros__parameters: {init_graph: map.json, robots: "
        "{robot1: {name: jackal_1, type: jackal, namespace: /io}}}}"
    )
    save = "import sys, numpy, skimage.data as d; numpy.save(sys.argv[1], d.stereo_motorcycle()[0])"
    subprocess.run(
        [*perception_python, "-c", save, photograph := tmp_path / "photo.npy"], check=True
    )
    remaps = ["--remap=image:=zed/rgb", "--remap=depth:=zed/depth", "--remap=camera_info:=zed/info"]
    command = ["-m", "spine_lab", "ros", "vision", team_file, "jackal_1", "--python", ros_python]
    node = spawn(*perception_python, *command, *remaps, "--rate=2", stderr=subprocess.PIPE)
    nav2("/io", *origin)
    spawn(
        ros_python, Path(__file__).with_name("camera_stand_in.py"), "/io", *origin, photograph, *at
    )
    start = [
        f"--start-{name}={value}" for name, value in zip(("x", "y", "yaw"), origin, strict=True)
    ]
    ros_command(
        "robot",
        team_file,
        "jackal_1",
        *start,
        f"--folder={tmp_path}",
        remaps[0],
        "--remap=odom:=dlio/odom",
    )
    assert any("looks for" in line for line in node.stderr)
    with sl.RosTeam(team_file, python=ros_python) as team:
        answer = (
            sl.Mission("Find a motorcycle in the yard.", team, ask=lambda plan: "yes", limit_s=200)
            .run()
            .answer
        )
    print(answer.text)
    (found,) = answer.objects
    assert (answer.outcome, math.dist((found.x, found.y), at) < 0.3) == ("done", True)
