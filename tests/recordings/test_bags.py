import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from mcap.writer import CompressionType, IndexType, Writer
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

import spine_lab as sl
from spine_lab.study.recordings import bags

START_NS, NOTHING = 1_750_000_000 * 10**9, np.empty(0)
STATE = "control_msgs/msg/JointTrajectoryControllerState"
KINDS = ["ros1", "sqlite3", "humble", "mcap", "lone mcap", "ros1 mcap"]


class Bag:
    """Gathers messages, and writes them as one of KINDS. `humble` has no message definitions."""

    def __init__(self, kind="mcap"):
        self.kind, self.is_ros1, self.messages = kind, "ros1" in kind, []
        self.store = get_typestore(Stores.ROS1_NOETIC if self.is_ros1 else Stores.ROS2_HUMBLE)
        self.points = (
            ("desired", "actual", "error")
            if self.is_ros1
            else ("reference", "feedback", "error", "output")
        )
        points = "".join(f"trajectory_msgs/JointTrajectoryPoint {name}\n" for name in self.points)
        self.store.register(
            get_types_from_msg(f"std_msgs/Header header\nstring[] joint_names\n{points}", STATE)
        )

    def make(self, kind, *fields):
        return self.store.types[kind.replace("/", "/msg/")](*fields)

    def header(self, time):
        stamp = divmod(0 if time is None else START_NS + round(time * 1e9), 10**9)
        fields = self.make("builtin_interfaces/Time", *stamp), ""
        return self.make("std_msgs/Header", *[0] * self.is_ros1, *fields)

    def point(self, pose, due=0.0):
        after = self.make("builtin_interfaces/Duration", *divmod(round(due * 1e9), 10**9))
        return self.make(
            "trajectory_msgs/JointTrajectoryPoint", np.array(pose), *[NOTHING] * 3, after
        )

    def add(self, topic, time, kind, *fields):
        self.messages.append((START_NS + round(time * 1e9), topic, self.make(kind, *fields)))

    def states(self, topic, times, names, poses):
        for time, pose in zip(times, poses, strict=True):
            fields = self.header(time), list(names), np.array(pose), NOTHING, NOTHING
            self.add(topic, time, "sensor_msgs/JointState", *fields)

    def arrays(self, topic, times, poses):
        layout = self.make("std_msgs/MultiArrayLayout", [], 0)
        for time, pose in zip(times, poses, strict=True):
            self.add(topic, time, "std_msgs/Float64MultiArray", layout, np.array(pose))

    def trajectory(self, topic, time, names, *points):
        fields = self.header(None), list(names), [self.point(*point) for point in points]
        self.add(topic, time, "trajectory_msgs/JointTrajectory", *fields)

    def write(self, folder):
        self.add("/chatter", 0, "std_msgs/String", "hello")
        self.messages.sort(key=lambda message: message[0])
        if self.kind == "ros1 mcap":
            return self.convert(folder / "run.mcap")
        path = folder / ("run.bag" if self.is_ros1 else "run")
        plugin = rosbag2.StoragePlugin["MCAP" if "mcap" in self.kind else "SQLITE3"]
        writer = (
            rosbag1.Writer(path)
            if self.is_ros1
            else rosbag2.Writer(path, version=8, storage_plugin=plugin)
        )
        serialize = self.store.serialize_ros1 if self.is_ros1 else self.store.serialize_cdr
        with writer:
            kinds = {topic: message.__msgtype__ for _, topic, message in self.messages}
            links = {t: writer.add_connection(t, k, typestore=self.store) for t, k in kinds.items()}
            for time_ns, topic, message in self.messages:
                writer.write(links[topic], time_ns, serialize(message, kinds[topic]))
        if self.kind == "humble":
            with closing(sqlite3.connect(path / "run.db3")) as database, database:
                database.execute("DROP TABLE message_definitions")
                database.execute("UPDATE schema SET schema_version = 3")
        return path / "run.mcap" if self.kind == "lone mcap" else path

    def convert(self, path, **options):
        with path.open("wb") as file:
            writer, channels = Writer(file, **options), {}
            writer.start("ros1")
            for time_ns, topic, message in self.messages:
                kind = message.__msgtype__
                if topic not in channels:
                    definition = self.store.generate_msgdef(kind)[0].encode()
                    schema = writer.register_schema(kind.replace("/msg", ""), "ros1msg", definition)
                    channels[topic] = writer.register_channel(topic, "ros1", schema)
                data = bytes(self.store.serialize_ros1(message, kind))
                writer.add_message(channels[topic], time_ns, data, time_ns)
            writer.finish()
        return path


def only(path, **options):
    (track,) = sl.load_trace(path, **options).tracks.values()
    return track


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("commands", ["states", "arrays", "points", "controller"])
def test_each_kind_of_command_in_each_kind_of_bag(tmp_path, motion, assert_same, kind, commands):
    run, bag = motion(rows=60), Bag(kind)
    bag.states("/joint_states", run.times, run.joints[::-1], run.measured[:, ::-1])
    if commands == "states":
        bag.states("/leader/joint_states", run.times, run.joints, run.commanded)
    elif commands == "arrays":
        bag.arrays("/forward_position_controller/commands", run.times, run.commanded)
        bag.arrays("/forward_velocity_controller/commands", run.times, run.commanded * 3)
    for time, commanded, measured in zip(run.times, run.commanded, run.measured, strict=True):
        if commands == "points":
            bag.trajectory("/arm_controller/joint_trajectory", time, run.joints, (commanded, 0.1))
        elif commands == "controller":
            poses = [commanded, measured, commanded - measured, NOTHING][: len(bag.points)]
            fields = bag.header(time), list(run.joints), *map(bag.point, poses)
            bag.add("/arm_controller/state", time, STATE.replace("/msg", ""), *fields)
            bag.trajectory("/arm_controller/joint_trajectory", time, run.joints, (commanded + 1, 0))
    assert_same(only(bag.write(tmp_path)), run)


def test_two_arms_with_the_same_joint_names(tmp_path, motion):
    runs, bag = {"left": motion(1, joints=6), "right": motion(2, joints=6)}, Bag("ros1")
    for side, run in runs.items():
        bag.states(f"/master/joint_{side}", run.times, run.joints, run.commanded)
        bag.states(f"/puppet/joint_{side}", run.times, run.joints, run.measured)
    track = only(bag.write(tmp_path))
    for side, run in runs.items():
        columns = [track.joints.index(f"{side}_{joint}") for joint in run.joints]
        np.testing.assert_allclose(track.commanded[:, columns], run.commanded)
        np.testing.assert_allclose(track.measured[:, columns], run.measured)


def test_an_array_keeps_two_swapped_joints_swapped(tmp_path, motion, assert_same):
    run, bag = motion(joints=6), Bag()
    run.measured = run.measured[:, [0, 2, 1, 3, 4, 5]]
    bag.states("/joint_states", run.times, np.roll(run.joints, 2), np.roll(run.measured, 2, axis=1))
    bag.arrays("/position_controller/commands", run.times, run.commanded)
    assert_same(only(bag.write(tmp_path)), run)


def test_an_alphabetical_order_says_nothing_of_an_array(tmp_path, motion, assert_same):
    run, bag = motion(joints=6), Bag()
    run.joints = ("shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2", "wrist_3")
    bag.states(
        "/joint_states", run.times, sorted(run.joints), run.measured[:, np.argsort(run.joints)]
    )
    bag.arrays("/position_controller/commands", run.times, run.commanded)
    trace = sl.load_trace(bag.write(tmp_path))
    assert_same(trace.tracks["run"], run)
    assert "its values fit shoulder_pan, shoulder_lift, elbow" in trace.source


def test_planned_trajectories_are_played_and_held(tmp_path):
    bag, times = Bag(), np.arange(300) / 50
    bag.states("/joint_states", times, ["a", "b"], np.zeros((300, 2)))
    topic = "/arm_controller/joint_trajectory"
    bag.trajectory(topic, 0, ["a", "b"], ([0.0, 0.0], 0), ([1.0, -1.0], 1))
    bag.trajectory(topic, 3, ["b", "a"], ([1.0, -1.0], 2))
    bag.trajectory(topic, 4, ["a", "b"], ([0.5, 0.5], 1))  # It takes over halfway.
    track = only(bag.write(tmp_path))
    expected = np.interp(times, [0, 1, 3, 4, 5], [0, 1, 1, 0, 0.5])
    np.testing.assert_allclose(track.commanded[:, 0], expected, atol=0.006)


def test_a_dropout_of_the_commands_stays_visible(tmp_path, motion):
    run, bag = motion(), Bag()
    kept = (run.times < 1) | (run.times >= 2)
    bag.states("/joint_states", run.times, run.joints, run.measured)
    bag.states("/joint_commands", run.times[kept], run.joints, run.commanded[kept])
    track = only(bag.write(tmp_path))
    missing = track.times[np.isnan(track.commanded[:, 0])]
    assert (missing[0], missing[-1]) == pytest.approx((1.1, 1.98), abs=0.021)


def test_topics_whose_names_do_not_tell_are_asked_for(tmp_path, motion, assert_same):
    run, bag = motion(), Bag()
    bag.states("/joint_states", run.times, run.joints, np.degrees(run.commanded))
    bag.states("/joint_states_single", run.times, run.joints, np.degrees(run.measured))
    path = bag.write(tmp_path)
    with pytest.raises(sl.InputError, match=r"/joint_states, /joint_states_single.*topics="):
        sl.load_trace(path)
    assert_same(only(path, topics=("joint_states", "/joint_states_single")), run)


def test_json_messages_with_no_schema(tmp_path, motion, assert_same):
    run = motion()
    with (tmp_path / "run.mcap").open("wb") as file:
        writer = Writer(file)
        writer.start()
        for topic, poses in (("/command", run.commanded), ("/state", run.measured)):
            channel = writer.register_channel(topic, "json", 0)
            for time, pose in zip(run.times, poses.tolist(), strict=True):
                data = json.dumps({"name": run.joints, "position": pose}).encode()
                writer.add_message(channel, round(time * 1e9), data, 0)
        writer.finish()
    assert_same(only(tmp_path / "run.mcap"), run)


@pytest.mark.parametrize(
    ("kind", "cure"), [("ros1", "rosbag reindex"), ("lone mcap", "mcap recover")]
)
def test_a_bag_that_was_cut_short_names_its_cure(tmp_path, motion, kind, cure):
    run, bag = motion(), Bag(kind)
    bag.states("/joint_states", run.times, run.joints, run.measured)
    path = bag.write(tmp_path)
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(sl.InputError, match=cure):
        sl.load_trace(path)


def test_a_bag_with_no_joints_lists_its_topics(tmp_path):
    with pytest.raises(sl.InputError, match="other topics are: /chatter"):
        sl.load_trace(Bag().write(tmp_path))


@pytest.mark.parametrize(
    "options",
    [
        {"chunk_size": 2000},
        {"chunk_size": 2000, "index_types": IndexType.NONE, "compression": CompressionType.LZ4},
        {"use_chunking": False, "repeat_channels": False, "repeat_schemas": False},
    ],
    ids=["chunks", "unindexed", "unchunked"],
)
def test_each_layout_of_mcap_with_names_that_change_order(
    tmp_path, motion, assert_same, monkeypatch, options
):
    monkeypatch.setattr(bags, "_DECODED_AT_ONCE", 50)
    run, bag = motion(), Bag("ros1 mcap")
    bag.states("/joint_commands", run.times, run.joints, run.commanded)
    bag.states("/joint_states", run.times[::2], run.joints, run.measured[::2])
    bag.states("/joint_states", run.times[1::2], run.joints[::-1], run.measured[1::2, ::-1])
    bag.add("/camera", 1, "std_msgs/String", "x" * 9000)
    bag.messages.sort(key=lambda message: message[0])
    assert_same(only(bag.convert(tmp_path / "run.mcap", **options)), run)
