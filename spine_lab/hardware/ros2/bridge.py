"""A ROS 2 node that takes orders as JSON lines on its standard input, and answers likewise.

It runs in the Python that has rclpy, from 3.8 on, and imports nothing of spine_lab. It ends when
its input does, which is also when the process that started it is killed.
"""

from __future__ import annotations

import array
import base64
import contextlib
import importlib
import importlib.util
import json
import math
import os
import queue
import sys
import threading
import time
from typing import Any

import rclpy
from rclpy import qos
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.task import Future

LINGER_S = 1.0
"""How long its last messages get to leave."""

QOS = {
    "reliable": qos.QoSProfile(depth=50),
    "sensor": qos.qos_profile_sensor_data,
    "latched": qos.QoSProfile(depth=1, durability=qos.DurabilityPolicy.TRANSIENT_LOCAL),
}


def load(kind: str) -> Any:
    """Return the class of an interface, such as std_msgs/msg/String."""
    package, folder, name = kind.split("/")
    return getattr(importlib.import_module(f"{package}.{folder}"), name)


def plain(value: Any) -> Any:
    """Turn a message into JSON's types. An array of bytes becomes base64."""
    if hasattr(value, "get_fields_and_field_types"):
        return {name: plain(getattr(value, name)) for name in value.get_fields_and_field_types()}
    if isinstance(value, bytes) or getattr(value, "itemsize", 0) == 1:
        return base64.b64encode(bytes(value)).decode()
    if hasattr(value, "tolist"):
        return value.tolist()
    return [plain(item) for item in value] if isinstance(value, list) else value


def filled(message: Any, fields: dict[str, Any]) -> Any:
    """Set some fields of a message: the inverse of `plain`."""
    for name, value in fields.items():
        old, kind = getattr(message, name), message.get_fields_and_field_types()[name]
        if isinstance(value, dict):
            value = filled(old, value)
        elif isinstance(old, array.array) and isinstance(value, str):
            value = array.array(old.typecode, base64.b64decode(value))
        elif isinstance(old, float):
            value = float(value)
        elif isinstance(value, list) and "/" in kind:
            item = load(kind[len("sequence<") : -1].replace("/", "/msg/"))
            value = [filled(item(), each) for each in value]
        setattr(message, name, value)
    return message


class Bridge:
    """Each public method is an order."""

    def __init__(self, name: str, namespace: str) -> None:
        self._out = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)
        self._node, self._executor = (
            rclpy.create_node(name, namespace=namespace),
            SingleThreadedExecutor(),
        )
        self._executor.add_node(self._node)
        self._orders: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._wake = self._node.create_guard_condition(lambda: None)
        self._ends: dict[str, Any] = {}
        self._repeated: dict[str, Any] = {}
        self._callers: dict[int, Any] = {}
        self._wills: list[str] = []
        self._node.create_timer(1.0, self._repeat)

    def advertise(self, name: str, kind: str) -> None:
        """Make a publisher."""
        self._ends[name] = self._node.create_publisher(load(kind), name, QOS["reliable"])

    def publish(self, name: str, message: dict[str, Any], repeat: bool) -> None:
        """Publish a message now or, with `repeat`, once a second until the next."""
        built = filled(self._ends[name].msg_type(), message)
        if repeat:
            self._repeated[name] = built
        else:
            self._ends[name].publish(built)

    def subscribe(self, name: str, kind: str, profile: str, every_s: float) -> None:
        """Pass on a topic's messages, at most one in `every_s`."""
        passed_at = [-math.inf]

        def hear(message: Any) -> None:
            if time.monotonic() >= passed_at[0] + every_s:
                passed_at[0] = time.monotonic()
                self._say(name=name, message=plain(message))

        self._node.create_subscription(load(kind), name, hear, QOS[profile])

    def serve(self, name: str, kind: str) -> None:
        """Pass on each call of a service, and keep its caller waiting for `respond`."""

        async def handle(request: Any, response: Any) -> Any:
            answer = Future(executor=self._executor)
            self._callers[id(answer)] = answer
            self._say(name=name, message=plain(request), caller=id(answer))
            return filled(response, await answer)

        self._node.create_service(load(kind), name, handle, callback_group=ReentrantCallbackGroup())

    def respond(self, caller: int, message: dict[str, Any]) -> None:
        """Answer a call."""
        self._callers.pop(caller).set_result(message)

    def dial(self, name: str, kind: str, at_the_end: bool) -> None:
        """Make a client. With `at_the_end`, an empty call is the last thing that this node does."""
        self._ends[name] = self._node.create_client(load(kind), name)
        self._wills += [name] * at_the_end

    def call(self, name: str, message: dict[str, Any]) -> None:
        """Call a service, and pass on its response."""
        call = self._ends[name].call_async(filled(self._ends[name].srv_type.Request(), message))
        call.add_done_callback(lambda done: self._say(name=name, message=plain(done.result())))

    def _run(self) -> None:
        threading.Thread(target=self._read, daemon=True).start()
        self._say(teaming=importlib.util.find_spec("teaming_msgs") is not None)
        try:
            while self._obey():
                self._executor.spin_once(timeout_sec=0.1)
        finally:
            for _ in range(3):
                for name in self._wills:
                    self.call(name, {})
                until = time.monotonic() + LINGER_S / 3
                while time.monotonic() < until:
                    self._executor.spin_once(timeout_sec=0.05)

    def _read(self) -> None:
        for line in sys.stdin:
            self._orders.put(line)
            self._wake.trigger()
        self._orders.put("")

    def _obey(self) -> bool:
        while not self._orders.empty():
            if not (line := self._orders.get()).endswith("\n"):
                return False
            order = json.loads(line)
            getattr(self, order.pop("do"))(**order)
        return True

    def _repeat(self) -> None:
        for name, message in self._repeated.items():
            self._ends[name].publish(message)

    def _say(self, **fields: Any) -> None:
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps(fields), file=self._out, flush=True)


if __name__ == "__main__":
    rclpy.init(args=sys.argv)
    Bridge(*sys.argv[1:3])._run()
    os._exit(0)  # Nobody reads what is left in the pipe.
