"""Reads frames from a ROS 1 bag, a ROS 2 bag or an MCAP file."""

import dataclasses
import itertools
import math
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from spine_lab.engine.errors import InputError, choose
from spine_lab.hardware.perception import images
from spine_lab.hardware.perception.frame import Frame
from spine_lab.hardware.perception.ros_camera import CAMERA_INFO, RosCamera, stamp_of
from spine_lab.hardware.ros2.node import Message
from spine_lab.hardware.ros2.transforms import Transforms
from spine_lab.study.recordings.bags import naming_damage
from spine_lab.study.recordings.names import listing

WAIT_S, KEPT_DEPTHS = 1.0, 128
"""A colour image's depth and pose may lie this much later in the bag, among this many depths."""


def read_bag(
    path: Path, every_s: float, map_frame: str, topics: Mapping[str, str], body_axes: bool
) -> Iterator[Frame]:
    """Yield one frame in `every_s`. `topics` may name the `image`, `depth` and `camera_info`."""
    store = get_typestore(Stores.ROS2_HUMBLE)  # Its bags hold no definitions.
    with naming_damage(path), AnyReader([path], default_typestore=store) as bag:
        kinds = images.RAW, images.COMPRESSED, CAMERA_INFO
        firsts = {
            each.topic: _as_dict(bag.deserialize(data, each.msgtype))
            for connection in bag.connections
            if connection.msgtype in kinds
            for each, _, data in itertools.islice(bag.messages([connection]), 1)
        }
        colour, depth, info = _choose_topics(firsts, topics, path.name)
        camera = RosCamera(transforms := Transforms(), map_frame, body_axes, KEPT_DEPTHS)
        camera.info = firsts.get(info)

        def read(*names: str) -> Iterator[tuple[str, float, Message]]:
            wanted = [each for each in bag.connections if each.topic in names]
            for each, time_ns, data in bag.messages(wanted) if wanted else ():
                yield each.topic, time_ns / 1e9, _as_dict(bag.deserialize(data, each.msgtype))

        def add(topic: str, message: Message, is_static: bool) -> None:
            namespace = topic.rpartition("/")[0]
            is_own = bool(namespace) and colour.startswith(f"{namespace}/")
            for transform in message["transforms"]:
                transforms.add(transform, is_static, is_own)

        def named(name: str) -> list[str]:
            return [topic for topic in bag.topics if topic.rpartition("/")[2] == name]

        for topic, _, message in read(*named("tf_static")):
            add(topic, message, is_static=True)
        waiting, taken_s = deque[tuple[float, Message]](), -math.inf
        for topic, time_s, message in read(colour, depth, *named("tf")):
            if topic == depth:
                camera.depths.append(message)
            elif topic != colour:
                add(topic, message, is_static=False)
            elif time_s >= taken_s + every_s:
                waiting.append((taken_s := time_s, message))
            while waiting and waiting[0][0] < time_s - WAIT_S:
                yield _frame(camera, waiting.popleft()[1], firsts[colour])
        for _, message in waiting:
            yield _frame(camera, message, firsts[colour])


def _frame(camera: RosCamera, colour: Message, first: Message) -> Frame:
    name = f"{stamp_of(colour) - stamp_of(first):.1f} s"
    try:
        return dataclasses.replace(camera.frame(colour), name=name)
    except InputError as problem:
        return Frame(images.colour_of(colour), name=name, problem=str(problem))


def _choose_topics(
    firsts: dict[str, Message], given: Mapping[str, str], bag_name: str
) -> tuple[str, str, str]:
    """Return the topics of colour, depth and camera info. The last two may be empty."""
    given = {
        choose(role, ("image", "depth", "camera_info"), "topic"): given[role] for role in given
    }
    infos = [topic for topic, first in firsts.items() if "data" not in first]
    depths = [topic for topic, first in firsts.items() if images.is_depth(first)]
    colours = [topic for topic in firsts if topic not in infos + depths]

    def pick(role: str, found: list[str], likely: list[str]) -> str:
        if role in given:
            return choose(given[role], found, f"{role} topic")
        likely = [t for t in likely if t.rpartition("/compressed")[0] not in likely] or found
        if len(likely) > 1:
            raise InputError(f"{bag_name}: name its {role} topic; it has {listing(sorted(likely))}")
        return "".join(likely)

    if not (colour := pick("image", colours, colours)):
        raise InputError(f"{bag_name} has no colour images")

    def in_its_frame(topics: list[str]) -> list[str]:
        frame = firsts[colour]["header"]["frame_id"]
        return [topic for topic in topics if firsts[topic]["header"]["frame_id"] == frame]

    own_infos = sorted(
        in_its_frame(infos), key=lambda t: -len(set(t.split("/")) & set(colour.split("/")))
    )
    depth = pick("depth", depths, in_its_frame(depths))
    return colour, depth, pick("camera_info", infos, own_infos[:1])


def _as_dict(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_dict(item) for item in value]
    if dataclasses.is_dataclass(value):
        return {name: _as_dict(field) for name, field in vars(value).items()}
    return value
