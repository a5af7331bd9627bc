"""The drives for Nav2 and a UAV, against scripted messages and a clock that the test moves."""

import math
import time
from collections import defaultdict
from types import SimpleNamespace

import pytest

from spine_lab.adapters.grid import Pose
from spine_lab.adapters.robot import BrokenDown
from spine_lab.adapters.team_file import RobotConfig
from spine_lab.hardware.ros2 import drives, goal_checker, messages, nav2
from spine_lab.hardware.ros2 import node as node_module
from spine_lab.hardware.ros2.node import Inbox

EXECUTING, CANCELING, SUCCEEDED, CANCELED, ABORTED = 2, 3, 4, 5, 6
CANCEL = "navigate_to_pose/_action/cancel_goal"


class ScriptedNode:
    """`sent` has what a drive published or requested, and `inboxes` what it will read."""

    def __init__(self):
        self.sent, self.inboxes = defaultdict(list), defaultdict(lambda: Inbox(10))
        self.repeated, self.now = None, time.monotonic()

    def advertise(self, topic, *options):
        return self.sent[topic].append

    def subscribe(self, topic, *options, **more):
        return self.inboxes[topic]

    def create_client(self, name, kind):
        return self.sent[name].append, self.inboxes[name]

    def publish_repeatedly(self, topic, message):
        self.repeated = message

    def on_exit(self, name, message):
        pass

    def move_to(self, pose, topic="odom"):
        header = {"frame_id": "odom"}
        self.inboxes[topic].put({"header": header, "pose": {"pose": messages.as_pose(pose)}})

    def list_goals(self, **statuses):
        goals = [
            {"goal_info": {"goal_id": {"uuid": name}, "stamp": {"sec": index}}, "status": status}
            for index, (name, status) in enumerate(statuses.items())
        ]
        self.inboxes["navigate_to_pose/_action/status"].put({"status_list": goals})
        self.move_to(Pose())


@pytest.fixture
def node(monkeypatch):
    node = ScriptedNode()
    for module in (drives, goal_checker, nav2, node_module):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: node.now), False)
    return node


@pytest.fixture
def driving(node):
    """Return a Nav2 drive that has sent its goal."""
    drive = nav2.Nav2(node)
    node.move_to(Pose())
    drive.go(Pose(20, 0))
    assert len(node.sent["goal_pose"]) == 1
    return drive


def test_another_programs_goal_is_cancelled_and_its_success_is_not_ours(node, driving):
    node.list_goals(ours=EXECUTING)
    driving.tend()
    node.list_goals(ours=ABORTED, theirs=EXECUTING)
    driving.tend()
    assert len(node.sent[CANCEL]) == 1
    node.list_goals(ours=ABORTED, theirs=SUCCEEDED)
    node.inboxes[CANCEL].put({"goals_canceling": []})
    assert (driving.is_under_way(), driving.has_succeeded()) == (True, False)
    driving.tend()
    assert [goal["pose"]["position"]["x"] for goal in node.sent["goal_pose"]] == [20, 20]


def test_a_goal_that_was_sent_twice_and_accepted_twice_is_still_ours(node, driving):
    node.now += 3
    driving.tend()
    node.list_goals(first=ABORTED, second=EXECUTING)
    driving.tend()
    node.list_goals(first=ABORTED, second=SUCCEEDED)
    assert (len(node.sent["goal_pose"]), node.sent[CANCEL]) == (2, [])
    assert (driving.is_under_way(), driving.has_succeeded()) == (False, True)


@pytest.mark.parametrize("last_status", [EXECUTING, CANCELING])
def test_it_drives_again_after_nav2_has_died_with_a_goal_and_restarted(node, driving, last_status):
    """A new action server publishes no status until it has a goal, so the old one's remains."""
    node.list_goals(ours=last_status)
    node.now += 60
    driving.go(Pose(30, 0))
    node.inboxes[CANCEL].put({"goals_canceling": []})
    driving.tend()
    assert node.sent["goal_pose"][-1]["pose"]["position"]["x"] == 30


def test_no_goal_is_sent_until_the_last_one_has_been_cancelled(node, driving):
    node.list_goals(ours=EXECUTING)
    node.now += 60
    driving.go(Pose(30, 0))
    node.inboxes[CANCEL].put({"goals_canceling": ["ours"]})
    driving.tend()
    node.list_goals(ours=CANCELING)
    node.inboxes[CANCEL].put({"goals_canceling": []})
    driving.tend()
    assert len(node.sent["goal_pose"]) == 1
    node.list_goals(ours=CANCELED)
    node.inboxes[CANCEL].put({"goals_canceling": []})
    driving.tend()
    assert len(node.sent["goal_pose"]) == 2


def test_odometry_that_holds_no_numbers_counts_as_stopped(node, driving):
    node.list_goals(ours=EXECUTING)
    assert driving.is_under_way()
    node.now += 6
    node.move_to(Pose(math.nan))
    with pytest.raises(BrokenDown, match="its odometry has stopped"):
        driving.is_under_way()


@pytest.mark.parametrize("instead", [None, Pose(2, 2)], ids=["stop", "near goal"])
def test_a_uav_that_is_stopped_is_told_to_hover_for_good_but_an_idle_one_is_told_nothing(
    node, instead
):
    uav = drives.Uav(node, RobotConfig(name="titan", type="uav"))
    for pose in (Pose(1, 2), Pose(math.nan)):
        node.move_to(pose, "/titan/odom")
        uav.go(None)
    assert node.sent["/to_titan/goal"] == []
    uav.go(Pose(90, 0))
    uav.go(instead)
    assert node.repeated["point"] == {"x": 1, "y": 2}
