"""A ROS 2 node that reads commands as JSON lines on standard input, and replies likewise.

It runs in the Python that has rclpy, from 3.8 on, and imports nothing of spine_lab. It ends when
its input does, which is also when the process that started it is killed, or on SIGTERM.
"""

from __future__ import annotations

import array
import base64
import contextlib
import copy
import importlib
import importlib.util
import json
import math
import os
import queue
import signal
import sys
import threading
import time
from typing import Any

import rclpy
from rclpy import qos
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock
from rclpy.executors import SingleThreadedExecutor
from rclpy.task import Future

LINGER_S = 1.0
"""How long the node stays up at exit, so that its last messages are sent."""

QOS = {
    "reliable": qos.QoSProfile(depth=50),
    "sensor": qos.qos_profile_sensor_data,
    "camera": qos.qos_profile_sensor_data,
    "latched": qos.QoSProfile(depth=100, durability=qos.DurabilityPolicy.TRANSIENT_LOCAL),
}

_END = ""
"""Ends the commands, as does any line that is cut short."""


def load(kind: str) -> Any:
    """Return the class of an interface, such as std_msgs/msg/String."""
    package, folder, name = kind.split("/")
    return getattr(importlib.import_module(f"{package}.{folder}"), name)


def to_json(value: Any) -> Any:
    """Turn a message into JSON's types. An array of bytes becomes base64."""
    if hasattr(value, "get_fields_and_field_types"):
        return {name: to_json(getattr(value, name)) for name in value.get_fields_and_field_types()}
    if isinstance(value, bytes) or getattr(value, "itemsize", 0) == 1:
        return base64.b64encode(bytes(value)).decode()
    if hasattr(value, "tolist"):
        return value.tolist()
    return [to_json(item) for item in value] if isinstance(value, list) else value


def fill_message(message: Any, fields: dict[str, Any]) -> Any:
    """Set fields of a message from JSON's types: the inverse of `to_json`. A stamp may be `now`."""
    for name, value in fields.items():
        old, kind = getattr(message, name), message.get_fields_and_field_types()[name]
        if name == "stamp" and value == "now":
            value = Clock().now().to_msg()
        elif isinstance(value, dict):
            value = fill_message(old, value)
        elif isinstance(old, array.array) and isinstance(value, str):
            value = array.array(old.typecode, base64.b64decode(value))
        elif isinstance(old, float):
            value = float(value)
        elif isinstance(value, list) and "/" in kind:
            item = load(kind[len("sequence<") : -1].replace("/", "/msg/"))
            value = [fill_message(item(), each) for each in value]
        setattr(message, name, value)
    return message


class Bridge:
    """Wraps an rclpy node. Each public method is a command that the parent process can send."""

    def __init__(self, name: str, namespace: str) -> None:
        self._out = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # What ROS prints must not get among the replies.
        self._commands: queue.SimpleQueue[str] = queue.SimpleQueue()
        rclpy.init(args=sys.argv)
        # rclpy's own handlers shut ROS down at once, and then no stop could be sent.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._commands.put(_END))
        self._node = rclpy.create_node(name, namespace=namespace)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._identity = self._node.get_name(), self._node.get_namespace()
        self._wake = self._node.create_guard_condition(lambda: None)
        self._endpoints: dict[str, Any] = {}
        self._repeated: dict[str, Any] = {}
        self._callers: dict[int, Any] = {}
        self._exit_messages: dict[str, dict[str, Any]] = {}
        self._node.create_timer(1.0, self._repeat)

    def advertise(self, name: str, kind: str, profile: str) -> None:
        """Make a publisher."""
        settings = copy.copy(QOS[profile])
        if profile == "latched":
            settings.depth = 1  # A late subscriber gets only the last message.
        self._endpoints[name] = self._node.create_publisher(load(kind), name, settings)

    def publish(self, name: str, message: dict[str, Any], repeat: bool) -> None:
        """Publish a message now or, with `repeat`, once a second until the next."""
        built = fill_message(self._endpoints[name].msg_type(), message)
        if repeat:
            self._repeated[name] = built
        else:
            self._endpoints[name].publish(built)

    def subscribe(self, name: str, kind: str, key: str, profile: str, every_s: float) -> None:
        """Pass on a topic's messages under `key`, at most one in `every_s`."""
        message_type, passed_at = load(kind), [-math.inf]

        def on_message(message: Any) -> None:
            if time.monotonic() >= passed_at[0] + every_s:
                passed_at[0] = time.monotonic()
                self._emit(name=key, message=to_json(message), at=passed_at[0])

        def on_image(message: Any) -> None:
            slot = (message.header.stamp.sec + message.header.stamp.nanosec / 1e9) // every_s
            if slot != passed_at[0]:
                passed_at[0] = slot
                self._emit(name=key, message=to_json(message), at=time.monotonic())

        handle = on_image if profile == "camera" else on_message
        self._node.create_subscription(message_type, name, handle, QOS[profile])

    def serve(self, name: str, kind: str) -> None:
        """Pass on each call of a service, and keep its caller waiting for `respond`."""

        async def handle(request: Any, response: Any) -> Any:
            answer = Future(executor=self._executor)
            self._callers[id(answer)] = answer
            self._emit(name=name, message=to_json(request), caller=id(answer))
            return fill_message(response, await answer)

        self._node.create_service(load(kind), name, handle, callback_group=ReentrantCallbackGroup())

    def respond(self, caller: int, message: dict[str, Any]) -> None:
        """Answer a call."""
        self._callers.pop(caller).set_result(message)

    def create_client(self, name: str, kind: str) -> None:
        """Make a service client."""
        self._endpoints[name] = self._node.create_client(load(kind), name)

    def call(self, name: str, message: dict[str, Any]) -> None:
        """Call a service, and pass on its response."""
        call = self._endpoints[name].call_async(
            fill_message(self._endpoints[name].srv_type.Request(), message)
        )
        call.add_done_callback(lambda done: self._emit(name=name, message=to_json(done.result())))

    def on_exit(self, name: str, message: dict[str, Any] | None) -> None:
        """Set, or with None withdraw, what a publisher or a client sends when the node ends."""
        self._exit_messages.pop(name, None)
        if message is not None:
            self._exit_messages[name] = message

    def resolve(self, name: str, key: str) -> None:
        """Reply, under `key`, with the full form of a name, after remapping."""
        self._emit(name=key, reply=self._node.resolve_topic_name(name))

    def survey(self, key: str) -> None:
        """Reply, under `key`, with the types of the other nodes' topics and services."""
        node = self._node
        found: dict[str, dict[str, str]] = {"published": {}, "subscribed": {}, "services": {}}
        nodes: dict[str, dict[str, dict[str, str]]] = {}

        def of_node(name: str, namespace: str) -> dict[str, dict[str, str]]:
            empty: dict[str, dict[str, str]] = {"published": {}, "subscribed": {}, "clients": {}}
            return nodes.setdefault(f"{namespace.rstrip('/')}/{name}", empty)

        for topic, _ in node.get_topic_names_and_types():
            for role, ends in (
                ("published", node.get_publishers_info_by_topic(topic)),
                ("subscribed", node.get_subscriptions_info_by_topic(topic)),
            ):
                for end in ends:
                    if (end.node_name, end.node_namespace) != self._identity:
                        found[role][topic] = end.topic_type
                        of_node(end.node_name, end.node_namespace)[role][topic] = end.topic_type
        for other in set(node.get_node_names_and_namespaces()) - {self._identity}:
            with contextlib.suppress(RuntimeError):  # That node has just left.
                served = node.get_service_names_and_types_by_node(*other)
                found["services"].update({name: kinds[0] for name, kinds in served})
                called = node.get_client_names_and_types_by_node(*other)
                of_node(*other)["clients"].update({name: kinds[0] for name, kinds in called})
        self._emit(name=key, reply={**found, "nodes": nodes})

    def _run(self) -> None:
        threading.Thread(target=self._read, daemon=True).start()
        self._emit(**{p: bool(importlib.util.find_spec(p)) for p in ("teaming_msgs", "tf2_msgs")})
        try:
            while self._run_commands():
                self._executor.spin_once(timeout_sec=0.1)
        finally:
            for _ in range(3):
                for name, message in self._exit_messages.items():
                    if hasattr(self._endpoints[name], "srv_type"):
                        self.call(name, message)
                    else:
                        self.publish(name, message, repeat=False)
                until = time.monotonic() + LINGER_S / 3
                while time.monotonic() < until:
                    self._executor.spin_once(timeout_sec=0.05)

    def _read(self) -> None:
        for line in sys.stdin:
            self._commands.put(line)
            self._wake.trigger()
        self._commands.put(_END)

    def _run_commands(self) -> bool:
        while not self._commands.empty():
            if not (line := self._commands.get()).endswith("\n"):
                return False
            command = json.loads(line)
            getattr(self, command.pop("do"))(**command)
        return True

    def _repeat(self) -> None:
        for name, message in self._repeated.items():
            self._endpoints[name].publish(message)

    def _emit(self, **fields: Any) -> None:
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps(fields), file=self._out, flush=True)


if __name__ == "__main__":
    Bridge(*sys.argv[1:3])._run()
    os._exit(0)  # Nobody reads what is left in the pipe.
