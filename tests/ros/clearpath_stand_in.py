"""The drivers of a Clearpath robot with SPINE-HT's sensors, in plain rclpy.

Arguments: the base's namespace, the type of its commands, and a folder. Each file in that folder's
`faults` names something that is wrong now, and `truth.json` has what the base has been through.
"""

import json
import math
import os
import sys
import time
from pathlib import Path

import rclpy
from geometry_msgs import msg as geometry
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data as qos
from sensor_msgs.msg import BatteryState, Image, PointCloud2
from std_msgs.msg import Bool

NAMESPACE, COMMAND, FOLDER = sys.argv[1], getattr(geometry, sys.argv[2]), Path(sys.argv[3])
TICK_S, COMMAND_TIMEOUT_S, YAW = 0.1, 0.5, 2.0
truth = {"commands": 0, "x": 0.0, "farthest": 0.0, "speed": 0.0, "commanded_at": 0.0}


def on_command(message):
    speed = getattr(message, "twist", message).linear.x
    truth.update(commands=truth["commands"] + 1, speed=speed, commanded_at=time.monotonic())


def tick():
    faults = [path.name for path in (FOLDER / "faults").iterdir()]
    is_driven = time.monotonic() < truth["commanded_at"] + COMMAND_TIMEOUT_S
    if is_driven and not {"estop", "motors"}.intersection(faults):
        truth["x"] += truth["speed"] * TICK_S
        truth["farthest"] = max(truth["farthest"], abs(truth["x"]))
    odometry = Odometry()
    pose = odometry.pose.pose
    pose.position.x, pose.position.y = truth["x"] * math.cos(YAW), truth["x"] * math.sin(YAW)
    pose.orientation.z, pose.orientation.w = math.sin(YAW / 2), math.cos(YAW / 2)
    picture = Image(width=8, height=6, step=24, encoding="rgb8", data=os.urandom(144))
    for part, topic, message in (
        ("base", "platform/odom", odometry),
        ("base", "platform/emergency_stop", Bool(data="estop" in faults)),
        ("base", "platform/bms/state", BatteryState(percentage=0.04 if "flat" in faults else 0.8)),
        ("lidar", "/ouster/points", PointCloud2()),
        ("lidar", "/dlio/odom_node/odom", odometry),
        ("camera", "/zed/zed_node/left/image_rect_color", picture),
    ):
        if f"{part}_driver" in faults:
            continue
        if topic not in publishers:
            publishers[topic] = node.create_publisher(type(message), topic, qos)
        if hasattr(message, "header"):
            message.header.stamp = node.get_clock().now().to_msg()
        if f"{part}_cable" not in faults:
            publishers[topic].publish(message)
    (FOLDER / "partial").write_text(json.dumps(truth))
    (FOLDER / "partial").replace(FOLDER / "truth.json")


rclpy.init()
node, publishers = rclpy.create_node("platform", namespace=NAMESPACE), {}
node.create_subscription(COMMAND, "cmd_vel", on_command, 1)
node.create_timer(TICK_S, tick)
rclpy.spin(node)
