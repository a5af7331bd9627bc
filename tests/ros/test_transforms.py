"""tf, against scipy's rotations applied point by point, and through real rclpy."""

import math
from contextlib import closing

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spine_lab.hardware.ros2.node import Node, Ros
from spine_lab.hardware.ros2.transforms import NoTransform, Transforms


def link(parent, child, shift=(0, 0, 0), turn=(0, 0, 0, 1), at=0):
    return {
        "header": {"frame_id": parent, "stamp": {"sec": at, "nanosec": 0}},
        "child_frame_id": child,
        "transform": {
            "translation": dict(zip("xyz", shift, strict=True)),
            "rotation": dict(zip("xyzw", turn, strict=True)),
        },
    }


@pytest.mark.parametrize("seed", range(5))
def test_any_two_frames_of_a_tree_agree_on_where_a_point_is(seed):
    rng, tree = np.random.default_rng(seed), Transforms()
    point = {"0": rng.normal(size=3)}
    for child in map(str, range(1, 8)):
        parent, shift = rng.choice(list(point)), rng.normal(size=3)
        turn = Rotation.from_rotvec(rng.normal(size=3))
        point[child] = turn.inv().apply(point[parent] - shift)
        tree.add(link(f"/{parent}", child, shift, turn.as_quat()), is_static=rng.random() < 0.5)
    for source in point:
        for target in point:
            moved = tree.lookup(target, source) @ [*point[source], 1]
            assert moved[:3] == pytest.approx(point[target])


def test_a_moving_frame_is_interpolated_but_not_guessed_outside_its_past():
    tree = Transforms()
    tree.add(link("odom", "base", at=10), False)
    tree.add(link("odom", "base", (4, 0, 0), (0, 0, -(0.5**0.5), -(0.5**0.5)), at=12), False)
    tree.add(link("odom", "base", (math.nan, 0, 0), at=13), False)
    assert tree.lookup("odom", "base", 11) @ [2**0.5, 0, 0, 1] == pytest.approx([3, 1, 0, 1])
    assert tree.planar("odom", "base") == pytest.approx((4, 0, math.pi / 2))
    with pytest.raises(NoTransform, match=r"known from 10\.0 to 12\.0 s, and not at 14"):
        tree.lookup("odom", "base", 14)


def test_a_broken_chain_is_named_and_a_loop_ends():
    tree = Transforms()
    for parent, child in ("map", "map_io"), ("odom", "base"), ("a", "b"), ("b", "a"):
        tree.add(link(parent, child), True)
    with pytest.raises(NoTransform, match="it has odom > base, and map > map_io"):
        tree.lookup("map_io", "base")
    with pytest.raises(NoTransform):
        tree.lookup("map", "a")


BROADCASTER = """
import rclpy
from geometry_msgs.msg import TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

rclpy.init()
node, latched = rclpy.create_node("tf"), QoSProfile(depth=1, durability=DurabilityPolicy(1))
for topic, parent, child, x in [
    ("/tf_static", "map", "map_io", 1.0),
    ("/tf_static", "map_io", "odom", 2.0),
    ("/io/tf_static", "odom", "base", 4.0),
    ("/tf_static", "odom", "base", 100.0),
]:
    link = TransformStamped(child_frame_id=child)
    link.header.frame_id, link.transform.translation.x = parent, x
    node.create_publisher(TFMessage, topic, latched).publish(TFMessage([link]))
rclpy.spin(node)
"""


@pytest.mark.system
def test_a_node_finds_late_static_frames_in_its_namespace_first(spawn, ros_python, eventually):
    spawn(ros_python, "-c", BROADCASTER)
    with closing(Node("listener", "/io", Ros(ros_python, remaps=["odom:=/dlio/odom"]))) as node:
        node.create_client("nobody/_action/cancel_goal", "action_msgs/srv/CancelGoal")
        eventually(lambda: {"/io/tf_static", "/tf_static"} <= node.survey().published.keys())
        eventually(lambda: "/tf/get_parameters" in node.survey().services)
        tree = Transforms(node)

        def is_joined():
            try:
                return tree.planar("map", "base").x == 7
            except NoTransform:
                return False

        eventually(is_joined)
        assert (node.survey().actions, node.survey().subscribed) == (set(), {})
        assert [node.resolve(name) for name in ("odom", "image")] == ["/dlio/odom", "/io/image"]
