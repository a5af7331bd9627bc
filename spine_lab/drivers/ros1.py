"""ROS 1 topics, read by a small program in the rig's own environment."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files

from pydantic import Base64Bytes, BaseModel, ValidationError

from spine_lab.adapters import Command, Host
from spine_lab.engine.errors import HostError

START_S = 20.0


class Topic(BaseModel):
    """What has come on a topic since the tap began."""

    messages: int = 0
    travel: float = 0.0
    """The widest range that any joint has covered."""
    picture: Base64Bytes = b""
    """A small PPM of the newest image."""


class Graph(BaseModel):
    """Whether the master answers, and what it and the topics have to say."""

    master: bool
    uri: str
    published: list[str] = []
    topics: dict[str, Topic] = {}


class TopicTap:
    """Subscribes to JointState and Image topics. It publishes nothing."""

    def __init__(
        self, host: Host, environment: Command, joints: Sequence[str], images: Sequence[str]
    ) -> None:
        code = files(__package__).joinpath("ros1_tap.py").read_text("utf-8")
        wanted = json.dumps(dict.fromkeys(joints, "joints") | dict.fromkeys(images, "image"))
        self._process = host.start(replace(environment, argv=("python3", "-c", code, wanted)))
        self._graph: Graph | None = None
        deadline = host.now() + START_S
        while not self._read() and self._process.poll() is None and host.now() < deadline:
            host.sleep(0.1)
        if not self._read():
            self.close()
            said = (self._process.output().strip().splitlines() or ["it did not answer"])[-1]
            cure = "the profile's ros1 environment must source ROS, and have sensor_msgs"
            raise HostError(f"ROS topics cannot be read ({said}); {cure}")

    def close(self) -> None:
        """Stop listening."""
        self._process.stop()

    def latest(self) -> Graph:
        """Return the newest report, which is still there after `close`."""
        graph = self._read()
        assert graph
        return graph

    def _read(self) -> Graph | None:
        for line in reversed(self._process.output().split("\n")[-4:-1]):
            with suppress(ValidationError):
                self._graph = Graph.model_validate_json(line)
                break
        return self._graph
