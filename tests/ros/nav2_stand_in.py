"""A robot with Nav2's topics, in plain rclpy. It drives straight, and gives up at the wall.

Arguments: a namespace, where its own frame lies in the world (x, y, yaw), a file for the truth, and
perhaps settings in JSON. The world has a wall along x = 10, and a crate at (3, 14).

These follow ros-navigation/navigation2, branches humble and jazzy:
- SimpleGoalChecker: a goal succeeds as soon as the robot has once been within xy_goal_tolerance,
  and is then within yaw_goal_tolerance. Both are live parameters of controller_server.
- NavigateToPoseNavigator: a goal is accepted and then aborted if it cannot be transformed.
- SimpleActionServer: an inactive server rejects a goal, which then gets no status. A cancel passes
  through CANCELING.
- Costmap2DPublisher: the local costmap is a window that rolls with the robot.
- KeepoutFilter: the mask comes on a transient-local topic. This robot stops at it, where Nav2 would
  plan round it.
"""

import array
import cmath
import json
import math
import sys
import uuid
from pathlib import Path

import numpy as np
import rclpy
from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_action_status_default, qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

SPEED, TICK_S, WALL_X, CRATE = 5.0, 0.05, 10.0, 3 + 14j
TURN_RATE = 8.0
DEFAULTS = {
    "xy_goal_tolerance": 0.05,
    "yaw_goal_tolerance": 0.05,
    "goal_checker": "general_goal_checker",
    "costmap_side": 64,
    "costmap_frame": "odom",  # Or a frame that tf puts where the world's is.
    "has_transforms": True,
    "is_active": True,
}


class StandIn:
    def __init__(self, namespace, x, y, yaw, truth, settings="{}"):
        self.settings = settings = DEFAULTS | json.loads(settings)
        self.is_near, self.mask = False, None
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
        latched = qos_profile_action_status_default
        node.create_subscription(OccupancyGrid, "mission_keepout_mask", self.on_mask, latched)
        self.controller = rclpy.create_node("controller_server", namespace=namespace)
        self.controller.declare_parameter("goal_checker_plugins", [settings["goal_checker"]])
        for key in ("xy_goal_tolerance", "yaw_goal_tolerance"):
            name = f"{settings['goal_checker']}.{key}"
            self.controller.declare_parameter(name, float(settings[key]))
        if settings["costmap_frame"] != "odom":
            link = TransformStamped(child_frame_id="odom")
            link.header.frame_id, pose = settings["costmap_frame"], link.transform
            pose.translation.x, pose.translation.y = float(x), float(y)
            pose.rotation.z, pose.rotation.w = math.sin(float(yaw) / 2), math.cos(float(yaw) / 2)
            node.create_publisher(TFMessage, "tf_static", latched).publish(TFMessage([link]))
        node.create_timer(TICK_S, self.drive)
        node.create_timer(0.3, self.sense)

    def in_world(self, own):
        return self.origin + self.turn * own

    def tolerance(self, key):
        name = f"{self.settings['goal_checker']}.{key}_goal_tolerance"
        return self.controller.get_parameter(name).value

    def is_barred(self, own):
        if self.mask:
            info = self.mask.info
            cell = (own - complex(info.origin.position.x, info.origin.position.y)) / info.resolution
            is_inside = 0 <= cell.real < info.width and 0 <= cell.imag < info.height
            if is_inside and self.mask.data[int(cell.imag) * info.width + int(cell.real)] == 100:
                return True
        return self.in_world(own).real > WALL_X - 1.1

    def on_mask(self, mask):
        assert mask.header.frame_id == "odom"
        self.mask = mask

    def on_goal(self, goal):
        if self.settings["is_active"]:
            self.pending += [None] * 3 + [goal]  # As Nav2, it takes a moment to accept one.

    def on_labels(self, message):
        self.labels = json.loads(message.data)

    def on_cancel(self, request, response):
        if self.goal and self.goals[-1].status == GoalStatus.STATUS_EXECUTING:
            self.goals[-1].status = GoalStatus.STATUS_CANCELING
            response.goals_canceling = [self.goals[-1].goal_info]
            self.status.publish(GoalStatusArray(status_list=self.goals))
        return response

    def accept(self, goal):
        self.end(GoalStatus.STATUS_ABORTED)
        self.is_near = False
        self.goal, status = goal.pose, GoalStatus(status=GoalStatus.STATUS_EXECUTING)
        status.goal_info.goal_id.uuid = list(uuid.uuid4().bytes)
        status.goal_info.stamp = self.node.get_clock().now().to_msg()
        self.goals.append(status)
        self.status.publish(GoalStatusArray(status_list=self.goals))
        if goal.header.frame_id != "odom" or not self.settings["has_transforms"]:
            self.end(GoalStatus.STATUS_ABORTED)

    def end(self, status):
        if self.goal:
            self.goal, self.goals[-1].status = None, status
            self.status.publish(GoalStatusArray(status_list=self.goals))

    def follow(self, goal):
        way = complex(goal.position.x, goal.position.y) - self.at
        yaw = 2 * math.atan2(goal.orientation.z, goal.orientation.w)
        error = math.remainder(yaw - self.heading, math.tau)
        self.is_near |= abs(way) <= self.tolerance("xy")
        if not self.is_near:
            step = way / max(1, abs(way) / (SPEED * TICK_S))
            if self.is_barred(self.at + step):
                self.end(GoalStatus.STATUS_ABORTED)
            else:
                self.at, self.heading = self.at + step, cmath.phase(step)
        elif abs(error) <= self.tolerance("yaw"):
            self.end(GoalStatus.STATUS_SUCCEEDED)
        else:
            self.heading += math.copysign(min(abs(error), TURN_RATE * TICK_S), error)

    def drive(self):
        if self.goal and self.goals[-1].status == GoalStatus.STATUS_CANCELING:
            self.end(GoalStatus.STATUS_CANCELED)
        if self.pending and (goal := self.pending.pop(0)):
            self.accept(goal)
        if self.goal:
            self.follow(self.goal)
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
        if self.settings["costmap_side"]:
            self.costmap.publish(self.local_costmap())
        if "crate" in self.labels and abs(self.in_world(self.at) - CRATE) < 15:
            own = (CRATE - self.origin) / self.turn
            track = {"idx": 7, "label": "crate", "x": own.real, "y": own.imag}
            self.tracks.publish(String(data=json.dumps(track)))

    def local_costmap(self):
        grid, width = OccupancyGrid(), 2 * self.settings["costmap_side"]
        grid.header.frame_id, info = self.settings["costmap_frame"], grid.info
        is_own = grid.header.frame_id == "odom"
        corner = (self.at if is_own else self.in_world(self.at)) - (1 + 1j) * width / 4
        info.resolution, info.width, info.height = 0.5, width, width
        info.origin.position.x, info.origin.position.y = corner.real, corner.imag
        side = np.arange(width) * 0.5 + 0.25
        cells = corner + side[None, :] + 1j * side[:, None]
        x = (self.in_world(cells) if is_own else cells).real
        grid.data = array.array("b", np.where(abs(x - WALL_X) < 1, 100, 0).astype("b").tobytes())
        return grid


rclpy.init()
robot, executor = StandIn(*sys.argv[1:]), SingleThreadedExecutor()
executor.add_node(robot.node)
executor.add_node(robot.controller)
executor.spin()
