"""A ROS 2 node, for a Python that has no ROS. Messages are dicts of their fields."""

import json
import logging
import math
import subprocess
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Literal

from spine_lab.engine.errors import HostError

Message = dict[str, Any]

STRING = "std_msgs/msg/String"

log = logging.getLogger("spine_lab")


@dataclass(frozen=True)
class Ros:
    """Where ROS 2 is: the Python that has rclpy, after a `setup` script has been sourced."""

    python: str = "/usr/bin/python3"
    setup: str | None = None
    remaps: Sequence[str] = ()
    """Each as `from:=to`."""


class Inbox:
    """The latest messages of a topic, or responses of a service."""

    def __init__(self, depth: int) -> None:
        self._messages: deque[Message] = deque(maxlen=depth)
        self.latest: Message | None = None
        self._received_at = -math.inf

    @property
    def age_s(self) -> float:
        """Seconds of wall time since the latest message."""
        return time.monotonic() - self._received_at

    def put(self, message: Message) -> None:
        """Add a message."""
        self._messages.append(message)
        self.latest, self._received_at = message, time.monotonic()

    def take(self) -> list[Message]:
        """Return the messages that have arrived since the last call."""
        return [self._messages.popleft() for _ in range(len(self._messages))]


class Node:
    """A ROS 2 node in a bridge process, usable from any thread.

    `has_teaming` says whether SPINE-HT's teaming_msgs is installed.
    """

    def __init__(self, name: str, namespace: str, ros: Ros) -> None:
        code = files(__package__).joinpath("bridge.py").read_text("utf-8")
        remaps = [word for remap in ros.remaps for word in ("-r", remap)]
        command = [ros.python, "-c", code, name, namespace, "--ros-args", *remaps]
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._process = subprocess.Popen(
            ["bash", "-c", 'source "$0" >&2 && exec "$@"', ros.setup or "/dev/null", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            text=True,
            start_new_session=True,  # So that it outlives a Ctrl-C, and carries the order to stop.
        )
        assert self._process.stdin and self._process.stdout
        self._in, self._out, self._lock = (
            self._process.stdin,
            self._process.stdout,
            threading.Lock(),
        )
        self._handlers: dict[str, Callable[[Message], object]] = {}
        if not (greeting := self._out.readline()):
            advice = "name the Python that has rclpy, and the setup.bash to source first"
            raise HostError(
                f"ROS 2 did not start with {ros.python} ({self._last_error()}); {advice}"
            )
        self.has_teaming: bool = json.loads(greeting)["teaming"]
        threading.Thread(target=self._listen, daemon=True).start()

    def advertise(self, topic: str, kind: str) -> Callable[[Message], None]:
        """Return a function that publishes on a topic."""
        self._send_command("advertise", name=topic, kind=kind)
        return lambda message: self._send_command(
            "publish", name=topic, message=message, repeat=False
        )

    def publish_repeatedly(self, topic: str, message: Message) -> None:
        """Publish a message on an advertised topic once a second, until it is replaced."""
        self._send_command("publish", name=topic, message=message, repeat=True)

    def subscribe(
        self,
        topic: str,
        kind: str,
        profile: Literal["reliable", "sensor", "latched"] = "reliable",
        every_s: float = 0.0,
    ) -> Inbox:
        """Listen to a topic. A `sensor` may be best-effort, and only its latest message is kept."""
        inbox = Inbox(1 if profile == "sensor" else 500)
        self._handlers[topic] = lambda received: inbox.put(received["message"])
        self._send_command("subscribe", name=topic, kind=kind, profile=profile, every_s=every_s)
        return inbox

    def serve(
        self, name: str, kind: str, handle: Callable[[Message, Callable[[Message], None]], None]
    ) -> None:
        """Offer a service. `handle` gets, on another thread, a request and a way to respond."""

        def on_request(received: Message) -> None:
            caller = received["caller"]
            handle(
                received["message"],
                lambda response: self._send_command("respond", caller=caller, message=response),
            )

        self._handlers[name] = on_request
        self._send_command("serve", name=name, kind=kind)

    def create_client(
        self, name: str, kind: str, call_on_exit: bool = False
    ) -> tuple[Callable[[Message], None], Inbox]:
        """Return a function that calls a service, and the Inbox of its responses.

        With `call_on_exit`, an empty call is made when this process ends, even if it is killed.
        """
        responses = Inbox(10)
        self._handlers[name] = lambda received: responses.put(received["message"])
        self._send_command("create_client", name=name, kind=kind, call_on_exit=call_on_exit)
        return lambda message: self._send_command("call", name=name, message=message), responses

    def check(self) -> None:
        """Raise a HostError if the node has ended."""
        if self._in.closed or self._process.poll() is not None:
            raise HostError(f"the ROS 2 node has ended: {self._last_error()}")

    def close(self) -> None:
        """End the node, once it has sent what it was given."""
        with self._lock, suppress(BrokenPipeError):
            self._in.close()
        self._process.wait()

    def _send_command(self, do: str, **fields: Any) -> None:
        self.check()
        with self._lock, suppress(BrokenPipeError):
            print(json.dumps({"do": do, **fields}), file=self._in, flush=True)

    def _listen(self) -> None:
        with self._out:
            for received in map(json.loads, self._out):
                with suppress(HostError):
                    self._handlers[received["name"]](received)

    def _last_error(self) -> str:
        self._errors.seek(0)
        lines = self._errors.read().strip().splitlines()
        errors = [line for line in lines if "Error" in line or "Exception" in line]
        return (errors or lines or ["it was closed"])[-1][:300]
