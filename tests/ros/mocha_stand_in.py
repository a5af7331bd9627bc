"""Carries topics between two ROS domains as MOCHA does, in plain rclpy.

After KumarRobotics/MOCHA, branch ros2_dev: each end stores the last message of its listed topics,
the stores are exchanged now and then, and a topic reappears as /SENDER/topic. The topics are those
that its branch zacs_configs lists for SPINE-HT. Arguments: the robot's name, and its domain.
"""

import sys
import time
from functools import partial

import rclpy
from nav_msgs.msg import OccupancyGrid
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import HistoryPolicy, QoSProfile
from std_msgs.msg import Int16, String

SYNC_EVERY_S, QOS = 0.7, QoSProfile(history=HistoryPolicy.KEEP_ALL)
robot, domain = sys.argv[1:]
TOPICS = {
    "basestation": {f"/to_{robot}/behavior_request": String},
    robot: {
        "/behavior_result": String,
        "/behavior_request_ack": Int16,
        "/local_costmap/costmap_throttled": OccupancyGrid,
    },
}

nodes, executors, store = {}, [], {}
for name, domain_id in (("basestation", 0), (robot, int(domain))):
    rclpy.init(context=(context := rclpy.Context()), domain_id=domain_id)
    nodes[name] = rclpy.create_node("mocha", context=context)
    executors.append(SingleThreadedExecutor(context=context))
    executors[-1].add_node(nodes[name])
for sender, receiver in (("basestation", robot), (robot, "basestation")):
    for topic, kind in TOPICS[sender].items():
        publisher = nodes[receiver].create_publisher(kind, f"/{sender}{topic}", QOS)
        nodes[sender].create_subscription(kind, topic, partial(store.__setitem__, publisher), QOS)
while True:
    sync_at = time.monotonic() + SYNC_EVERY_S
    while time.monotonic() < sync_at:
        for executor in executors:
            executor.spin_once(timeout_sec=0.05)
    while store:
        publisher, message = store.popitem()
        publisher.publish(message)
