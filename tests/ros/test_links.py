"""Links and drives on a stand-in for a node. teaming_msgs has only its inferred fields here."""

import json
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spine_lab as sl
from spine_lab.adapters.robot import Orders
from spine_lab.adapters.team_file import RobotConfig
from spine_lab.assembly.ros.robot import LinkPump
from spine_lab.engine.errors import InputError
from spine_lab.hardware.ros2 import payload
from spine_lab.hardware.ros2.links import RobotLink, Uplink
from spine_lab.hardware.ros2.node import Inbox
from spine_lab.hardware.ros2.sensors import RosSensors

PUBLISHED = "[{behavior: (navigate, str), x: (8.0, float), n: (0, int), check_yaw: (false, bool)}]"
SPOT = RobotConfig(name="spot_1", type="spot", namespace="io")

scalars = st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


class Loop:
    def __init__(self, has_teaming=True):
        self.has_teaming, self.kinds, self.called = has_teaming, {}, []
        self.inboxes = defaultdict(lambda: Inbox(500))

    def advertise(self, topic, kind, profile=None):
        return self.subscribe(topic, kind).put

    def subscribe(self, topic, kind, *arguments, **options):
        assert self.kinds.setdefault(topic, kind) == kind
        return self.inboxes[topic]

    def resolve(self, name):
        return name

    def create_client(self, name, kind):
        return self.called.append, self.subscribe(name, kind)

    def publish_repeatedly(self, topic, message):
        self.repeated = message


def test_the_syntax_is_the_published_one():
    record = {"behavior": "navigate", "x": 8.0, "n": 0, "check_yaw": False}
    assert (payload.dumps([record]), payload.loads(PUBLISHED)) == (PUBLISHED, [record])


@given(st.lists(st.dictionaries(st.sampled_from("abc"), scalars | st.lists(scalars) | st.none())))
def test_no_value_can_break_out_of_it(records):
    assert payload.loads(payload.dumps(records)) == records


def test_a_mission_runs_over_its_messages():
    node, twin = Loop(), sl.FieldTwin("campus", ["spot"])
    (radio,), tick = twin.robots, twin.wait
    courier = LinkPump(Uplink(node, SPOT, "map"), radio.autonomy, lambda: True)

    class Team:
        robots = [RobotLink(node, SPOT, radio.capabilities, "map")]
        prior, is_real, now = twin.prior, False, twin.now

        def wait(seconds):
            courier.exchange()
            tick(seconds)

    mission = sl.Mission("Inspect door 1.", Team, constraints={"keep_out": ["quad"]}).run()
    assert mission.answer.objects[0].details == "state: open"
    assert "quad" not in mission.visited["spot_1"]
    assert node.kinds["/to_io/behavior_request"] == "teaming_msgs/msg/BehaviorRequest"
    assert node.inboxes["/io/behavior_result"].latest["result"]["data"].startswith("[{behavior: (")
    for topic in ("/io/behavior_request_ack", "/to_io/behavior_result_ack"):
        assert node.inboxes[topic].take() == [{"data": 1}]


def test_the_detector_is_told_its_labels_and_its_tracks_are_read():
    sensors = RosSensors(node := Loop(), "tracks", None)
    sensors.set_labels(["car", "dog"])
    pose = {"pose": {"position": {"x": 1.0, "y": 2.0}}}
    node.inboxes["tracks"].put(
        {"header": {"frame_id": "map"}, "idx": 4, "label": "Car", "pose": pose}
    )
    assert (node.called, list(sensors.tracks())) == (
        [{"labels": "car,dog"}],
        [((4, "car", (1, 2), 0.8), "map")],
    )


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda text: text.replace('"ours"', '"theirs"'), "another map"),
        (lambda text: text[:30], "ignored"),
        (lambda text: "7", "ignored"),
        (lambda text: json.dumps(json.loads(text) | {"queue": 1}), "validation error"),
    ],
)
def test_what_is_not_for_this_team_is_ignored_with_a_reason(caplog, spoil, complaint):
    uplink = Uplink(node := Loop(has_teaming=False), SPOT, "ours")
    orders = Orders(mission=1, sent=2)
    RobotLink(node, SPOT, None, "ours").send(orders)
    inbox = node.inboxes["/to_io/behavior_request"]
    inbox.put({"data": spoil(inbox.latest["data"])})
    assert (uplink.receive(), complaint in caplog.text) == ([orders], True)


@pytest.mark.parametrize(
    ("prefix", "use_mocha", "orders_on", "reports_on"),
    [
        ("", True, "/basestation/to_io/behavior_request", "/behavior_result"),
        ("/hq/to_io/", True, "/hq/to_io/behavior_request", "/behavior_result"),
        ("/hq/to_io/", False, "/to_io/behavior_request", "/io/behavior_result"),
    ],
)
def test_a_robot_uses_the_names_that_its_bridge_gives(prefix, use_mocha, orders_on, reports_on):
    robot, base = SPOT.model_copy(update={"subscription_prefix": prefix}), Loop()
    uplink = Uplink(on_board := Loop(), robot, "map", use_mocha)
    RobotLink(base, robot, None, "map").send(orders := Orders(mission=1, sent=2))
    on_board.inboxes[orders_on].put(base.repeated)
    assert uplink.receive() == [orders]
    assert [name for name in on_board.kinds if name.endswith("result")] == [reports_on]


def test_a_name_that_mocha_cannot_make_is_refused():
    robot = SPOT.model_copy(update={"behavior_result_sub": "/results/io"})
    with pytest.raises(InputError, match="behavior_result_sub must start with /io/"):
        Uplink(Loop(), robot, "map", use_mocha=True)
