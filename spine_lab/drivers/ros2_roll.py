"""Rolls a base back by 15 cm and forth again, until it is stopped.

It runs in the rig's own Python, and so imports nothing of spine_lab's. Its argument is JSON with
the topics `odometry`, `commands` and `estop`. It commands nothing unless the odometry is fresh and
the stop is released, and never again once either has failed. It does not end by itself, since a
base that stands still is a finding about the base, and not about this program.
"""

from __future__ import annotations

import importlib
import json
import math
import signal
import sys
import time
from contextlib import suppress
from typing import Any

SPEED, LEG_S, TICK_S = 0.1, 1.5, 0.05
"""In m/s; the time that it rolls one way; the time between commands."""
FARTHEST_M, LONGEST_S = 0.3, 60.0
"""It stops for good this far from where it began, or after this long."""
STALE_S, DISCOVERY_S = 0.5, 8.0


class Base:
    """What is known of the base, and the way to command it."""

    def __init__(self, node: Any, topics: dict[str, str]) -> None:
        from rclpy.qos import qos_profile_sensor_data as qos

        self._node, self._topic = node, topics["commands"]
        self._geometry = importlib.import_module("geometry_msgs.msg")
        self._publisher: Any = None
        self._start: tuple[float, float] | None = None
        self._away_m, self._heard_at, self._is_released = 0.0, -math.inf, not topics["estop"]
        odometry = importlib.import_module("nav_msgs.msg").Odometry
        node.create_subscription(odometry, topics["odometry"], self._on_odometry, qos)
        if topics["estop"]:
            flag = importlib.import_module("std_msgs.msg").Bool
            node.create_subscription(flag, topics["estop"], self._on_estop, qos)

    def objection(self) -> str:
        """Return why it must not be commanded now, or nothing."""
        if time.monotonic() > self._heard_at + STALE_S:
            return "no odometry comes"
        if not self._is_released:
            return "its emergency stop is not known to be released"
        if not self._away_m <= FARTHEST_M:
            return f"it is {self._away_m:.2f} m from where it began"
        if not (self._publisher or self._node.count_subscribers(self._topic)):
            return f"nothing subscribes to {self._topic}"
        return ""

    def command(self, speed: float) -> None:
        """Send a speed, as a Twist or a TwistStamped, whichever the base takes."""
        if not self._publisher:
            taken = [s.topic_type for s in self._node.get_subscriptions_info_by_topic(self._topic)]
            name = "TwistStamped" if "geometry_msgs/msg/TwistStamped" in taken else "Twist"
            kind = getattr(self._geometry, name)
            self._publisher = self._node.create_publisher(kind, self._topic, 1)
        message = self._publisher.msg_type()
        if hasattr(message, "header"):
            message.header.stamp = self._node.get_clock().now().to_msg()
        getattr(message, "twist", message).linear.x = speed
        self._publisher.publish(message)

    def _on_odometry(self, message: Any) -> None:
        here = message.pose.pose.position.x, message.pose.pose.position.y
        self._start = self._start or here
        self._away_m, self._heard_at = math.dist(here, self._start), time.monotonic()

    def _on_estop(self, message: Any) -> None:
        self._is_released = not message.data


def main() -> None:
    """Roll if that is safe, and then wait to be stopped."""
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)  # It must outlive one, to stop.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    node = rclpy.create_node("spine_lab_roll")
    base, began = Base(node, json.loads(sys.argv[1])), time.monotonic()

    def listen() -> None:
        until = time.monotonic() + TICK_S
        while (left_s := until - time.monotonic()) > 0:
            rclpy.spin_once(node, timeout_sec=left_s)

    while (objection := base.objection()) and time.monotonic() < began + DISCOVERY_S:
        listen()
    if not objection:
        print("Rolling", flush=True)
        began = time.monotonic()
        try:
            while not (objection := base.objection()) and time.monotonic() < began + LONGEST_S:
                base.command(SPEED if (time.monotonic() - began) // LEG_S % 2 else -SPEED)
                listen()
        finally:
            base.command(0.0)
            time.sleep(2 * TICK_S)
    print(f"Standing still: {objection or 'its time is up'}", flush=True)
    signal.pause()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
