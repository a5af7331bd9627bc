"""The two ends of the link between the coordinator and one robot, on SPINE-HT's four topics."""

import itertools
import json
from collections.abc import Iterator
from typing import TypeVar

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.grid import Grid
from spine_lab.adapters.robot import Capabilities, Orders, Report, Result
from spine_lab.adapters.team_file import RobotConfig
from spine_lab.engine.errors import InputError
from spine_lab.hardware.ros2 import messages, payload
from spine_lab.hardware.ros2.node import STRING, Inbox, Message, Node, log

FORMAT = 2
"""A robot on format 1 would ignore the constraints in its orders."""

MOCHA_BASE = "basestation"
"""The coordinator's name in MOCHA, as in SPINE-HT. A robot's name there is its namespace."""

_SENT_BY_ROBOT = (
    "behavior_result_sub",
    "behavior_request_ack_sub",
    "graph_viz_topic",
    "local_costmap_topic",
)
_ACK = "std_msgs/msg/Int16"
_TEAMING = {
    Orders: ("teaming_msgs/msg/BehaviorRequest", "behaviors"),
    Report: ("teaming_msgs/msg/BehaviorResult", "result"),
}

M = TypeVar("M", Orders, Report)


def behind_bridge(robot: RobotConfig, use_mocha: bool) -> RobotConfig:
    """Return a robot's entry, whose topics are the coordinator's names, with the robot's own.

    MOCHA republishes a topic as /SENDER/topic. So under it a robot drops its namespace from what it
    sends, and hears its orders under /basestation. A `subscription_prefix` says where instead.
    """
    names = {}
    if use_mocha:
        names["behavior_request_pub"] = f"/{MOCHA_BASE}/{robot.behavior_request_pub.lstrip('/')}"
        for key in _SENT_BY_ROBOT:
            sender, _, topic = (name := getattr(robot, key)).strip("/").partition("/")
            if not topic or sender != robot.namespace.split("/")[1]:
                raise InputError(
                    f"{robot.name}: MOCHA puts the sender's name first, and cannot make {name}; "
                    f"{key} must start with {robot.namespace}/"
                )
            names[key] = f"/{topic}"
    if prefix := robot.subscription_prefix.strip("/"):
        names["behavior_request_pub"] = f"/{prefix}/behavior_request"
    return robot.model_copy(update=names)


class _Envelope:
    """Wraps orders and reports. Both ends must have the same format, and the same prior map."""

    def __init__(self, node: Node, name: str, map_digest: str) -> None:
        self._is_teaming, self._name = node.has_teaming, name
        self._stamp = {"format": FORMAT, "map": map_digest}
        self._count, self._last_error = itertools.count(), ""

    def kind(self, content: type[Orders | Report]) -> str:
        return _TEAMING[content][0] if self._is_teaming else STRING

    def wrap(self, content: Orders | Report) -> Message:
        behavior = type(content).__name__.lower()
        record = {"behavior": behavior, **self._stamp, **content.model_dump(mode="json")}
        if not self._is_teaming:
            return {"data": json.dumps(record)}
        field = _TEAMING[type(content)][1]
        return {"idx": next(self._count) % 2**15, field: {"data": payload.dumps([record])}}

    def unwrap(self, inbox: Inbox, content: type[M]) -> Iterator[M]:
        """Yield the received messages. Those that are not for this team are logged and dropped."""
        for message in inbox.take():
            try:
                if self._is_teaming:
                    (record,) = payload.loads(message[_TEAMING[content][1]]["data"])
                else:
                    record = dict(json.loads(message["data"]))
                if mismatched := [
                    key for key, own in self._stamp.items() if record.get(key) != own
                ]:
                    raise ValueError(f"the other end has another {mismatched[0]}")
                yield content.model_validate(record)
            except (ValueError, TypeError) as error:
                reason = str(error).splitlines()[0]
                if reason != self._last_error:
                    log.warning("%s: a message was ignored: %s", self._name, reason)
                self._last_error = reason


class _Acks:
    """Publishes each assignment number once, for monitoring. The protocol does not use these."""

    def __init__(self, node: Node, topic: str) -> None:
        self._publish, self._done = node.advertise(topic, _ACK), set[tuple[float, int]]()

    def acknowledge(self, mission: float, number: int) -> None:
        if (mission, number) not in self._done:
            self._done.add((mission, number))
            self._publish({"data": number % 2**15})


class RobotLink:
    """The coordinator's end of the link. It repeats its orders, so a halt outlasts an outage."""

    def __init__(
        self, node: Node, robot: RobotConfig, capabilities: Capabilities, map_digest: str
    ) -> None:
        self._node, self._topic, self.capabilities = node, robot.behavior_request_pub, capabilities
        self._envelope = envelope = _Envelope(node, robot.name, map_digest)
        self._publish = node.advertise(self._topic, envelope.kind(Orders))
        self._reports = node.subscribe(robot.behavior_result_sub, envelope.kind(Report))
        self._costmaps = node.subscribe(robot.local_costmap_topic, messages.GRID, "sensor")
        self._acks = _Acks(node, robot.behavior_result_ack_pub)

    @property
    def costmap(self) -> Grid | None:
        """The last costmap that the robot uploaded, in the team's frame."""
        return messages.grid_of(latest) if (latest := self._costmaps.latest) else None

    def send(self, orders: Orders) -> None:
        """Send orders, which may not arrive."""
        message = self._envelope.wrap(orders)
        self._publish(message)
        self._node.publish_repeatedly(self._topic, message)

    def receive(self) -> list[Report]:
        """Return the reports that have come since the last call."""
        reports = list(self._envelope.unwrap(self._reports, Report))
        for report in reports:
            for result in (entry for entry in report.log if isinstance(entry, Result)):
                self._acks.acknowledge(report.mission, result.number)
        return reports


class Uplink:
    """The robot's end of the link. It hears orders directly, and under a bridge's name for them."""

    def __init__(
        self, node: Node, robot: RobotConfig, map_digest: str, use_mocha: bool = False
    ) -> None:
        self._envelope = envelope = _Envelope(node, robot.name, map_digest)
        direct, robot = robot.behavior_request_pub, behind_bridge(robot, use_mocha)
        self._inboxes = [
            node.subscribe(topic, envelope.kind(Orders))
            for topic in dict.fromkeys([direct, robot.behavior_request_pub])
        ]
        self._publish = node.advertise(robot.behavior_result_sub, envelope.kind(Report))
        self._draw = node.advertise(robot.graph_viz_topic, messages.MARKER)
        self._share = node.advertise(robot.local_costmap_topic, messages.GRID)
        self._acks = _Acks(node, robot.behavior_request_ack_sub)
        self._frame = robot.nav_target_frame

    def receive(self) -> list[Orders]:
        """Return the orders that have come since the last call."""
        received = [each for box in self._inboxes for each in self._envelope.unwrap(box, Orders)]
        for orders in received:
            for assignment in orders.queue:
                self._acks.acknowledge(orders.mission, assignment.number)
        return received

    def send(self, report: Report) -> None:
        """Send a report, which may not arrive."""
        self._publish(self._envelope.wrap(report))

    def upload(self, graph: SemanticGraph, costmap: Grid | None) -> None:
        """Publish its graph's markers, and its costmap."""
        for marker in messages.markers(graph, self._frame):
            self._draw(marker)
        if costmap:
            self._share(messages.as_grid(costmap, self._frame))
