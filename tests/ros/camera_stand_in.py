"""A depth camera on the Nav2 stand-in, in plain rclpy. It sees one photograph, in a grey room.

Arguments: a namespace, the odometry's origin in the world (x, y, yaw), the photograph as a .npy
file, and where it stands (x, y). It is 2 m high, and always faces the camera.
"""

import array
import cmath
import math
import sys

import numpy as np
import rclpy
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_action_status_default, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

WIDTH, HEIGHT, FOCAL, AHEAD, UP, ROOM_MM = 320, 180, 105.0, 0.4, 1.0, 14_000

namespace, photograph = sys.argv[1], np.load(sys.argv[5])
x, y, yaw, at_x, at_y = map(float, sys.argv[2:5] + sys.argv[6:8])
rclpy.init()
node = rclpy.create_node("camera", namespace=namespace)
colours, depths, infos = (
    node.create_publisher(kind, f"zed/{name}", qos_profile_sensor_data)
    for name, kind in {"rgb": Image, "depth": Image, "info": CameraInfo}.items()
)
moving, latest = node.create_publisher(TFMessage, "/tf", 10), []


def link(parent, child, position, turn):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id, message.header.stamp = parent, node.get_clock().now().to_msg()
    move, rotation = message.transform.translation, message.transform.rotation
    move.x, move.y, move.z = map(float, position)
    rotation.x, rotation.y, rotation.z, rotation.w = map(float, turn)
    return message


def on_odometry(message):
    at, turn = message.pose.pose.position, message.pose.pose.orientation
    moving.publish(
        TFMessage([base := link("odom", "base", (at.x, at.y, 0), (0, 0, turn.z, turn.w))])
    )
    latest[:] = base.header.stamp, complex(at.x, at.y), 2 * math.atan2(turn.z, turn.w)


def capture():
    if not latest:
        return
    stamp, own, heading = latest
    here = complex(x, y) + own * cmath.exp(1j * yaw)
    way = (complex(at_x, at_y) - here) / cmath.exp(1j * (yaw + heading)) - AHEAD
    colour, depth = np.full((HEIGHT, WIDTH, 3), 150, "u1"), np.full((HEIGHT, WIDTH), ROOM_MM, "u2")
    if way.real > 0.5:
        row, column = np.indices(depth.shape)
        across = (column - WIDTH / 2) / FOCAL * way.real + way.imag
        down = (row - HEIGHT / 2) / FOCAL * way.real
        is_on = (abs(across) < 1) & (abs(down) < 1)
        pixels = (
            (down[is_on] + 1) / 2 * photograph.shape[0],
            (across[is_on] + 1) / 2 * photograph.shape[1],
        )
        colour[is_on] = photograph[tuple(each.astype(int) for each in pixels)]
        depth[is_on] = 1000 * way.real
    info = CameraInfo(width=WIDTH, height=HEIGHT)
    info.k = [FOCAL, 0.0, WIDTH / 2, 0.0, FOCAL, HEIGHT / 2, 0.0, 0.0, 1.0]
    pairs = (colours, image(colour[..., ::-1], "bgr8")), (depths, image(depth[::2, ::2], "16UC1"))
    for publisher, message in (*pairs, (infos, info)):
        message.header.stamp, message.header.frame_id = stamp, "optical"
        publisher.publish(message)


def image(pixels, encoding):
    (height, width), data = pixels.shape[:2], array.array("B", pixels.tobytes())
    return Image(height=height, width=width, step=len(data) // height, encoding=encoding, data=data)


fixed = [
    link("map", "odom", (x, y, 0), (0, 0, math.sin(yaw / 2), math.cos(yaw / 2))),
    link("base", "optical", (AHEAD, 0, UP), (-0.5, 0.5, -0.5, 0.5)),
]
node.create_publisher(TFMessage, "/tf_static", qos_profile_action_status_default).publish(
    TFMessage(fixed)
)
node.create_subscription(Odometry, "dlio/odom", on_odometry, qos_profile_sensor_data)
node.create_timer(0.2, capture)
rclpy.spin(node)
