"""A robot with Nav2's topics, in plain rclpy. It drives straight, and gives up at the wall.

Arguments: a namespace, where its own frame lies in the world (x, y, yaw), and a file for the truth.
The world has a wall along x = 10, and a crate at (3, 14).
"""

import cmath
import json
import sys
import uuid
from pathlib import Path

import numpy as np
import rclpy
from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import qos_profile_action_status_default, qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import String

SPEED, TICK_S, WALL_X, CRATE = 5.0, 0.05, 10.0, 3 + 14j


class StandIn:
    def __init__(self, namespace, x, y, yaw, truth):
        self.origin, self.turn = complex(float(x), float(y)), cmath.exp(1j * float(yaw))
        self.truth, self.at, self.heading, self.goal = Path(truth), 0j, 0.0, None
        self.goals, self.labels, self.pending = [], [], []
        self.node = node = rclpy.create_node("stand_in", namespace=namespace)
        self.status = node.create_publisher(
            GoalStatusArray, "navigate_to_pose/_action/status", qos_profile_action_status_default
        )
        self.odom = node.create_publisher(Odometry, "dlio/odom", qos_profile_sensor_data)
        self.image = node.create_publisher(Image, "image", qos_profile_sensor_data)
        self.costmap = node.create_publisher(OccupancyGrid, "local_costmap/costmap", 1)
        self.tracks = node.create_publisher(String, "grounding_dino_node/tracks", 10)
        node.create_subscription(PoseStamped, "goal_pose", self.on_goal, 10)
        node.create_subscription(String, "detector/labels", self.on_labels, 10)
        node.create_service(CancelGoal, "navigate_to_pose/_action/cancel_goal", self.on_cancel)
        node.create_timer(TICK_S, self.drive)
        node.create_timer(0.3, self.sense)

    def in_world(self, own):
        return self.origin + self.turn * own

    def on_goal(self, goal):
        assert goal.header.frame_id == "odom"
        self.pending += [None] * 3 + [goal.pose]  # As Nav2, it takes a moment to accept one.

    def on_labels(self, message):
        self.labels = json.loads(message.data)

    def on_cancel(self, request, response):
        self.end(GoalStatus.STATUS_CANCELED)
        return response

    def accept(self, pose):
        self.end(GoalStatus.STATUS_ABORTED)
        self.goal, status = pose, GoalStatus(status=GoalStatus.STATUS_EXECUTING)
        status.goal_info.goal_id.uuid = list(uuid.uuid4().bytes)
        status.goal_info.stamp = self.node.get_clock().now().to_msg()
        self.goals.append(status)
        self.status.publish(GoalStatusArray(status_list=self.goals))

    def end(self, status):
        if self.goal:
            self.goal, self.goals[-1].status = None, status
            self.status.publish(GoalStatusArray(status_list=self.goals))

    def drive(self):
        if self.pending and (pose := self.pending.pop(0)):
            self.accept(pose)
        if self.goal:
            way = complex(self.goal.position.x, self.goal.position.y) - self.at
            step = way / max(1, abs(way) / (SPEED * TICK_S))
            if self.in_world(self.at + step).real > WALL_X - 1:
                self.end(GoalStatus.STATUS_ABORTED)
            elif abs(way) < 0.01:
                self.heading = 2 * np.arctan2(self.goal.orientation.z, self.goal.orientation.w)
                self.end(GoalStatus.STATUS_SUCCEEDED)
            else:
                self.at += step
        odom = Odometry()
        odom.header.frame_id, pose = "odom", odom.pose.pose
        pose.position.x, pose.position.y = self.at.real, self.at.imag
        pose.orientation.z, pose.orientation.w = np.sin(self.heading / 2), np.cos(self.heading / 2)
        self.odom.publish(odom)
        here, facing = self.in_world(self.at), self.heading + cmath.phase(self.turn)
        partial = self.truth.with_suffix(".partial")
        partial.write_text(json.dumps([here.real, here.imag, facing]))
        partial.replace(self.truth)

    def sense(self):
        red = bytes([0, 0, 200]) * 8 + b"pad"
        self.image.publish(Image(width=8, height=6, step=27, encoding="bgr8", data=red * 6))
        grid, side = OccupancyGrid(), np.arange(120) * 0.5 - 29.75
        grid.header.frame_id, info = "odom", grid.info
        info.resolution, info.width, info.height = 0.5, 120, 120
        info.origin.position.x = info.origin.position.y = -30.0
        cells = self.in_world(side[None, :] + 1j * side[:, None])
        grid.data = np.where(abs(cells.real - WALL_X) < 1, 100, 0).ravel().tolist()
        self.costmap.publish(grid)
        if "crate" in self.labels and abs(self.in_world(self.at) - CRATE) < 15:
            own = (CRATE - self.origin) / self.turn
            track = {"idx": 7, "label": "crate", "x": own.real, "y": own.imag}
            self.tracks.publish(String(data=json.dumps(track)))


rclpy.init()
rclpy.spin(StandIn(*sys.argv[1:]).node)
