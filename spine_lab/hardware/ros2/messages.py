"""Converts standard ROS 2 messages to and from spine_lab's types."""

import base64
import math

import numpy as np

from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.grid import Grid, Pose
from spine_lab.hardware.ros2.node import Message

GRID, MARKER = "nav_msgs/msg/OccupancyGrid", "visualization_msgs/msg/Marker"
ODOMETRY, POINT = "nav_msgs/msg/Odometry", "geometry_msgs/msg/PointStamped"
POSE, GOAL_STATUSES = "geometry_msgs/msg/PoseStamped", "action_msgs/msg/GoalStatusArray"
BATTERY_STATE = "sensor_msgs/msg/BatteryState"

_LINE_LIST, _SPHERE_LIST, _CUBE_LIST = 5, 7, 6


def point_of(message: Message) -> Point:
    """Read a geometry_msgs/Point."""
    return message["x"], message["y"]


def as_point(point: Point) -> Message:
    """Write a geometry_msgs/Point."""
    return {"x": float(point[0]), "y": float(point[1])}


def pose_of(message: Message) -> Pose:
    """Read a geometry_msgs/Pose."""
    x, y, z, w = (message["orientation"][axis] for axis in "xyzw")
    yaw = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
    return Pose(*point_of(message["position"]), yaw)


def as_pose(pose: Pose) -> Message:
    """Write a geometry_msgs/Pose."""
    orientation = {"x": 0.0, "y": 0.0, "z": math.sin(pose.yaw / 2), "w": math.cos(pose.yaw / 2)}
    return {"position": as_point(pose.point), "orientation": orientation}


def grid_of(message: Message) -> Grid | None:
    """Read a nav_msgs/OccupancyGrid, unless it is empty or its size or place makes no sense."""
    info, costs = message["info"], np.frombuffer(base64.b64decode(message["data"]), np.int8)
    shape = info["height"], info["width"]
    corner = pose_of(info["origin"])
    is_placed = all(map(math.isfinite, corner)) and 1e-3 <= info["resolution"] < math.inf
    if not (0 < costs.size == math.prod(shape) and is_placed):
        return None
    return Grid(corner, info["resolution"], costs.reshape(shape))


def as_grid(grid: Grid, frame: str) -> Message:
    """Write a nav_msgs/OccupancyGrid."""
    height, width = grid.costs.shape
    info = {"resolution": grid.resolution, "width": width, "height": height}
    return {
        "header": {"frame_id": frame},
        "info": info | {"origin": as_pose(grid.corner)},
        "data": base64.b64encode(grid.costs.tobytes()).decode(),
    }


def markers(graph: SemanticGraph, frame: str) -> list[Message]:
    """Draw a graph as three visualization_msgs/Marker: edges, regions and objects."""
    edge_ends = [name for edge in graph.graph.edges for name in edge]
    layers = {
        "edges": (_LINE_LIST, 0.2, (0.6, 0.6, 0.6), edge_ends),
        "regions": (_SPHERE_LIST, 1.5, (0.2, 0.5, 0.9), graph.names("region")),
        "objects": (_CUBE_LIST, 1.0, (0.9, 0.5, 0.1), graph.names("object")),
    }
    return [
        {
            "header": {"frame_id": frame},
            "ns": layer,
            "type": shape,
            "pose": as_pose(Pose()),
            "scale": dict.fromkeys("xyz", size),
            "color": dict(zip("rgba", (*colour, 1.0), strict=True)),
            "points": [as_point(graph[name]["coords"]) for name in names],
        }
        for layer, (shape, size, colour, names) in layers.items()
    ]
