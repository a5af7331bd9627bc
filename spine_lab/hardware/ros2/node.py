"""A ROS 2 node, for a Python that has no ROS. Messages are dicts of their fields."""

import itertools
import json
import logging
import math
import queue
import subprocess
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from spine_lab.engine.errors import HostError
from spine_lab.hardware.ros2 import SYSTEM_PYTHON

Message = dict[str, Any]

Profile = Literal["reliable", "sensor", "camera", "latched"]
"""A `camera` is a `sensor` that is thinned out by its stamps, so colour and depth stay paired."""

STRING = "std_msgs/msg/String"

log = logging.getLogger("spine_lab")


@dataclass(frozen=True)
class Ros:
    """Where ROS 2 is: the Python that has rclpy, after a `setup` script has been sourced."""

    python: str = SYSTEM_PYTHON
    setup: str | None = None
    remaps: Sequence[str] = ()
    """Each as `from:=to`."""


class Endpoints(NamedTuple):
    """One node's topics and service clients: the type of each, by its full name."""

    published: dict[str, str]
    subscribed: dict[str, str]
    clients: dict[str, str]


@dataclass(frozen=True)
class Survey:
    """What the other nodes offer: the type of each topic and service, by its full name."""

    published: dict[str, str]
    subscribed: dict[str, str]
    services: dict[str, str]
    nodes: dict[str, Endpoints]

    @property
    def actions(self) -> set[str]:
        """The full names of the action servers."""
        suffix = "/_action/cancel_goal"
        return {name.removesuffix(suffix) for name in self.services if name.endswith(suffix)}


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

    `has_teaming` and `has_tf` say whether SPINE-HT's teaming_msgs, and tf2_msgs, are installed.
    """

    def __init__(self, name: str, namespace: str, ros: Ros) -> None:
        code = files(__package__).joinpath("bridge.py").read_text("utf-8")
        remaps = [word for remap in ros.remaps for word in ("-r", remap)]
        namespace = "/" + namespace.strip("/")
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
        self._in, self._out = self._process.stdin, self._process.stdout
        self._lock, self._serial_numbers = threading.Lock(), itertools.count()
        self._handlers: dict[str, Callable[[Message], object]] = {}
        if not (greeting := self._out.readline()):
            self.close()
            advice = "name the Python that has rclpy, and the setup.bash to source first"
            raise HostError(
                f"ROS 2 did not start with {ros.python} ({self._last_error()}); {advice}"
            )
        self.has_teaming: bool = json.loads(greeting)["teaming_msgs"]
        self.has_tf: bool = json.loads(greeting)["tf2_msgs"]
        threading.Thread(target=self._listen, daemon=True).start()

    def advertise(
        self, topic: str, kind: str, profile: Profile = "reliable"
    ) -> Callable[[Message], None]:
        """Return a function that publishes on a topic."""
        self._send_command("advertise", name=topic, kind=kind, profile=profile)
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
        profile: Profile = "reliable",
        every_s: float = 0.0,
    ) -> Inbox:
        """Listen to a topic. A `sensor` may be best-effort, and only its latest message is kept."""
        inbox = Inbox(1 if profile == "sensor" else 500)
        self.watch(topic, kind, lambda message, _: inbox.put(message), profile, every_s)
        return inbox

    def watch(
        self,
        topic: str,
        kind: str,
        handle: Callable[[Message, float], object],
        profile: Profile = "reliable",
        every_s: float = 0.0,
    ) -> None:
        """Pass each message, with the `time.monotonic` of its arrival, to a quick function.

        That runs on another thread, and must not call `survey` or `resolve`.
        """
        key = f"{topic} {next(self._serial_numbers)}"
        self._handlers[key] = lambda received: handle(received["message"], received["at"])
        self._send_command(
            "subscribe", name=topic, kind=kind, key=key, profile=profile, every_s=every_s
        )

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

    def create_client(self, name: str, kind: str) -> tuple[Callable[[Message], None], Inbox]:
        """Return a function that calls a service, and the Inbox of its responses."""
        responses = Inbox(10)
        self._handlers[name] = lambda received: responses.put(received["message"])
        self._send_command("create_client", name=name, kind=kind)
        return lambda message: self._send_command("call", name=name, message=message), responses

    def on_exit(self, name: str, message: Message | None) -> None:
        """Have a publisher or a client send this when the process ends, even if it is killed."""
        self._send_command("on_exit", name=name, message=message)

    def survey(self) -> Survey:
        """Return what the other nodes offer now. A new node takes a few seconds to find them."""
        found = self._ask("survey")
        nodes = {name: Endpoints(**ends) for name, ends in found.pop("nodes").items()}
        return Survey(**found, nodes=nodes)

    def resolve(self, name: str) -> str:
        """Return the full name of a topic or a service, after the namespace and the remaps."""
        return str(self._ask("resolve", name=name))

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

    def _ask(self, do: str, **fields: Any) -> Any:
        key, replies = f"reply {next(self._serial_numbers)}", queue.SimpleQueue[Message]()
        self._handlers[key] = replies.put
        self._send_command(do, key=key, **fields)
        while True:
            try:
                reply = replies.get(timeout=0.2)["reply"]
            except queue.Empty:
                self.check()
            else:
                del self._handlers[key]
                return reply

    def _listen(self) -> None:
        with self._out:
            for line in self._out:
                try:
                    received = json.loads(line)
                    self._handlers[received["name"]](received)
                except HostError:
                    pass  # The node has ended, which its next caller is told.
                except Exception:  # This thread must go on, or no order to stop would arrive.
                    log.exception("a ROS 2 message could not be handled")

    def _last_error(self) -> str:
        self._errors.seek(0)
        lines = self._errors.read().strip().splitlines()
        errors = [line for line in lines if "Error" in line or "Exception" in line]
        return (errors or lines or ["it was closed"])[-1][:300]
