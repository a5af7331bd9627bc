"""Tightens the tolerances of Nav2's goal checker for one goal, and puts them back."""

import math
import time
from collections.abc import Callable

from spine_lab.hardware.ros2.node import Message, Node

XY, YAW = "xy_goal_tolerance", "yaw_goal_tolerance"
GET, SET = "controller_server/get_parameters", "controller_server/set_parameters"

RETRY_AFTER_S = 2.0

_DOUBLE = 3
"""Of rcl_interfaces/ParameterType."""


class GoalChecker:
    """The first of controller_server's goal checkers. One request is in flight at a time.

    Attributes:
        configured: The user's tolerances, once they are known. They are restored at exit too.
        limits: The most that they may be for now.
    """

    def __init__(self, node: Node) -> None:
        self._node, self._name = node, ""
        self._get, self._got = node.create_client(GET, "rcl_interfaces/srv/GetParameters")
        self._set, self._was_set = node.create_client(SET, "rcl_interfaces/srv/SetParameters")
        self.configured: dict[str, float] = {}
        self.limits: dict[str, float] = {}
        self._in_force: dict[str, float] | None = {}
        """None while a change is not confirmed."""
        self._requested: dict[str, float] = {}
        self._asked_at, self._first_asked_at = -math.inf, time.monotonic()

    def tend(self, is_needed: bool) -> bool:
        """Bring the tolerances to what is wanted, and return whether they are there."""
        self._read_responses()
        if not self.configured:
            if is_needed or time.monotonic() < self._first_asked_at + 10 * RETRY_AFTER_S:
                names = [f"{self._name}.{key}" for key in (XY, YAW)]
                self._ask(self._get, {"names": names if self._name else ["goal_checker_plugins"]})
            return False
        wanted = {key: min(own, self.limits.get(key, own)) for key, own in self.configured.items()}
        if wanted == self._in_force:
            return True
        if time.monotonic() > self._asked_at + RETRY_AFTER_S:
            self._node.on_exit(SET, self._request(self.configured))
            self._in_force, self._requested = None, wanted
            self._ask(self._set, self._request(wanted))
        return False

    def _read_responses(self) -> None:
        for response in self._got.take():
            values = response["values"]
            if not self._name and values and values[0]["string_array_value"]:
                self._name, self._asked_at = values[0]["string_array_value"][0], -math.inf
            elif not self.configured and [value["type"] for value in values] == [_DOUBLE] * 2:
                self.configured = {XY: values[0]["double_value"], YAW: values[1]["double_value"]}
                self._in_force, self._asked_at = self.configured, -math.inf
        for response in self._was_set.take():
            if all(result["successful"] for result in response["results"]):
                self._in_force, self._asked_at = self._requested, -math.inf
                if self._in_force == self.configured:
                    self._node.on_exit(SET, None)

    def _ask(self, call: Callable[[Message], None], request: Message) -> None:
        if time.monotonic() > self._asked_at + RETRY_AFTER_S:
            self._asked_at = time.monotonic()
            call(request)

    def _request(self, tolerances: dict[str, float]) -> Message:
        return {
            "parameters": [
                {"name": f"{self._name}.{key}", "value": {"type": _DOUBLE, "double_value": value}}
                for key, value in tolerances.items()
            ]
        }
