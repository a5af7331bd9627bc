"""ROS 2 topics, read by a small program in the rig's own environment."""

import json
from pathlib import Path

from pydantic import Base64Bytes, BaseModel

from spine_lab.drivers.tap import Tap

JOINT_STATE, IMAGE = "sensor_msgs/msg/JointState", "sensor_msgs/msg/Image"


class Topic(BaseModel):
    """Who is on a topic, and what has come on it since the tap began."""

    types: list[str] = []
    publishers: list[str] = []
    subscribers: list[str] = []
    """By their nodes' names, without the tap's own."""
    mismatches: list[str] = []
    """For each subscriber that a publisher's QoS cannot serve: both, and why."""
    in_domains: list[int] = []
    """The other domains on this computer in which it is published."""
    messages: int = 0
    hz: float = 0.0
    silent_s: float = 0.0
    stamp_age_s: float | None = None
    """How far the newest stamp lies behind the clock. None if it is not stamped."""
    stamps: int = 0
    """How often the stamp has changed."""
    positions: dict[str, float] = {}
    picture: Base64Bytes = b""
    """A small PPM of the newest image."""
    travel_m: float | None = None
    """Of odometry: the way made forwards since the tap began, less that made backwards."""
    is_stopped: bool | None = None
    """Of an emergency stop."""
    charge: float | None = None
    """Of a battery, from 0 to 1."""


class Graph(BaseModel):
    """What the tap sees of one domain."""

    domain: int
    topics: dict[str, Topic]
    published: dict[str, list[str]]
    """Every topic in it that has one of the types that are listened to, by type."""


class TopicTap(Tap[Graph]):
    """Subscribes, best effort, to the topics that it is given with a type. It publishes nothing."""

    PROGRAM, REPORT = "ros2_tap.py", Graph
    CURE = "its environment in the profile must source ROS 2, and have the topics' message types"


def roll_command(odometry: str, commands: str, estop: str | None) -> tuple[str, ...]:
    """Return the command that rolls a base to and fro, in the rig's own environment."""
    topics = {"odometry": odometry, "commands": commands, "estop": estop}
    return "python3", str(Path(__file__).with_name("ros2_roll.py")), json.dumps(topics)
