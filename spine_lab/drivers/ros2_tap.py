"""Watches ROS 2 topics, and prints what it has seen as one line of JSON, 25 times a second.

It runs in the rig's own Python, and so imports nothing of spine_lab's. Its arguments are JSON with
each topic's type (none, for one that is only looked up), and the folder that this file is in.
"""

from __future__ import annotations

import base64
import importlib
import json
import math
import os
import runpy
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

NAME = "spine_lab_tap"
REPORT_S, GRAPH_S, ELSEWHERE_S = 0.04, 0.5, 3.0
FIRST_PORT, PORTS_PER_DOMAIN = 7400, 250
"""Of DDS, by the RTPS standard."""
SPOT_STOPPED = 1
"""STATE_ESTOPPED of spot_msgs/EStopState."""


class Topic:
    """What has come on one topic."""

    def __init__(self) -> None:
        self.messages = self.stamps = 0
        self.arrivals: deque[float] = deque(maxlen=2000)
        self.stamp, self.stamp_age_s = 0.0, 0.0
        self.positions: dict[str, float] = {}
        self.image: Any = None
        self.place: tuple[float, float] | None = None
        self.state: dict[str, Any] = {}

    def take(self, message: Any) -> None:
        """Note a message. Of a type that is not known here, only the stamp is read."""
        header = getattr(message, "header", None)
        stamp = header.stamp.sec + header.stamp.nanosec / 1e9 if header else 0.0
        self.messages, self.stamps = self.messages + 1, self.stamps + (stamp != self.stamp)
        self.stamp, self.stamp_age_s = stamp, time.time() - stamp
        self.arrivals.append(time.monotonic())
        kind = type(message).__name__
        if kind == "JointState":
            named = zip(message.name, message.position)  # noqa: B905
            self.positions.update((name, angle) for name, angle in named if math.isfinite(angle))
        elif kind == "Image":
            self.image = message
        elif kind == "Odometry":
            self._advance(message.pose.pose)
        elif kind == "Bool":
            self.state["is_stopped"] = message.data
        elif kind == "EStopStateArray":
            self.state["is_stopped"] = any(s.state == SPOT_STOPPED for s in message.estop_states)
        elif kind == "BatteryState" and math.isfinite(message.percentage):
            self.state["charge"] = message.percentage
        elif kind == "BatteryStateArray" and message.battery_states:
            self.state["charge"] = max(b.charge_percentage for b in message.battery_states) / 100

    def _advance(self, pose: Any) -> None:
        """Add up the way that a base has made along its own heading."""
        x, y, q = pose.position.x, pose.position.y, pose.orientation
        yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z))
        last_x, last_y = self.place or (x, y)
        step = (x - last_x) * math.cos(yaw) + (y - last_y) * math.sin(yaw)
        if math.isfinite(step):
            self.place, self.state["travel_m"] = (x, y), self.state.get("travel_m", 0.0) + step

    def summary(self) -> dict[str, Any]:
        """Return what it has counted."""
        if not self.arrivals:
            return {}
        now = time.monotonic()
        return {
            "messages": self.messages,
            "hz": (len(self.arrivals) - 1) / max(now - self.arrivals[0], REPORT_S),
            "silent_s": now - self.arrivals[-1],
            "stamp_age_s": self.stamp_age_s if self.stamp else None,
            "stamps": self.stamps,
            "positions": self.positions,
            **self.state,
        }


def message_class(kind: str) -> Any:
    """Return the class of a type such as sensor_msgs/msg/Image."""
    package, _, name = kind.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), name)


def endpoints(node: Any, name: str) -> dict[str, Any]:
    """Say who is on a topic, and who of them cannot hear whom."""
    from rclpy.qos import QoSCompatibility, qos_check_compatible

    publishers = node.get_publishers_info_by_topic(name)
    subscribers = [s for s in node.get_subscriptions_info_by_topic(name) if NAME not in s.node_name]
    mismatches = []
    for publisher in publishers:
        for subscriber in subscribers:
            verdict, reason = qos_check_compatible(publisher.qos_profile, subscriber.qos_profile)
            if verdict == QoSCompatibility.ERROR:
                why = reason.replace("ERROR: ", "").strip(" ;")
                mismatches.append(
                    f"{subscriber.node_name} cannot hear {publisher.node_name} ({why})"
                )
    return {
        "types": sorted({publisher.topic_type for publisher in publishers}),
        "publishers": [publisher.node_name for publisher in publishers],
        "subscribers": [subscriber.node_name for subscriber in subscribers],
        "mismatches": mismatches,
    }


def domains_in_use() -> set[int]:
    """Return the domains that some process of this computer is in, by the ports that it holds."""
    with suppress(OSError):
        rows = Path("/proc/net/udp").read_text().splitlines()[1:]
        ports = (int(row.split()[1].partition(":")[2], 16) - FIRST_PORT for row in rows)
        return {
            p // PORTS_PER_DOMAIN
            for p in ports
            if 0 <= p < 25_500 and p % PORTS_PER_DOMAIN in (0, 10)
        }
    return set()


def node_in(domain: int | None) -> Any:
    """Make a node in a domain, by default in that of the environment."""
    import rclpy

    context = rclpy.Context()
    context.init(domain_id=domain)
    name = f"{NAME}_{os.getpid()}"
    return rclpy.create_node(
        name, context=context, enable_rosout=False, start_parameter_services=False
    )


def main() -> None:
    """Report until stopped."""
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.qos import qos_profile_sensor_data

    wanted: dict[str, str] = json.loads(sys.argv[1])
    thumbnail = runpy.run_path(str(Path(sys.argv[2], "ros1_tap.py")))["thumbnail"]
    kinds = {kind: message_class(kind) for kind in wanted.values() if kind}
    node, topics = node_in(None), {name: Topic() for name in wanted}
    domain = node.context.get_domain_id()
    elsewhere: dict[int, Any] = {}
    for name in filter(wanted.get, wanted):
        node.create_subscription(
            kinds[wanted[name]], name, topics[name].take, qos_profile_sensor_data
        )
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    began, graph_due = time.monotonic(), 0.0
    graph: dict[str, dict[str, Any]] = {}
    published: dict[str, list[str]] = {}
    while True:
        if (now := time.monotonic()) > graph_due:
            graph_due, graph = now + GRAPH_S, {name: endpoints(node, name) for name in wanted}
            listed = node.get_topic_names_and_types()
            published = {
                kind: [
                    name for name, types in listed if kind in types and node.count_publishers(name)
                ]
                for kind in kinds
            }
            for name in (name for name in wanted if wanted[name] and not graph[name]["publishers"]):
                for other in (
                    domains_in_use() - {domain, *elsewhere} if now > began + ELSEWHERE_S else ()
                ):
                    elsewhere[other] = node_in(other)
                graph[name]["in_domains"] = [
                    d for d in elsewhere if elsewhere[d].count_publishers(name)
                ]
        for name, topic in topics.items():
            graph[name].update(topic.summary())
            if topic.image:
                graph[name]["picture"] = base64.b64encode(thumbnail(topic.image)).decode()
        print(json.dumps({"domain": domain, "topics": graph, "published": published}), flush=True)
        while time.monotonic() < now + REPORT_S:
            executor.spin_once(timeout_sec=REPORT_S / 4)


if __name__ == "__main__":
    main()
