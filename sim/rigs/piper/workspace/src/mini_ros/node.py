"""A node's side of the master."""

import os
import sys
from pathlib import Path
from typing import Any

from mini_ros import wire
from spine_lab.adapters import this_host

WORKSPACE = Path(__file__).parents[2]


class Node:
    """Connects to the master. `params` holds the arguments of the form `_name:=value`."""

    def __init__(self) -> None:
        self.host = this_host()
        self.params = dict(argument[1:].split(":=", 1) for argument in sys.argv[1:])
        address, port = os.environ["ROS_MASTER_URI"].removeprefix("http://").split(":")
        try:
            self._master = self.host.connect(address, int(port), timeout=3)
        except OSError:
            sys.exit("ROS Master is not running.")

    def publish(self, messages: dict[str, Any]) -> None:
        """Publish one message on each of some topics."""
        self._master.write(wire.pack(messages))

    def topics(self) -> dict[str, Any]:
        """Return the last message on every topic."""
        self._master.write(wire.pack(None))
        replies: list[dict[str, Any]] = []
        unread = b""
        while not replies:
            replies, unread = wire.unpack(unread + self._master.read(1.0))
        return replies[0]
