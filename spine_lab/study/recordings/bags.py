"""Reads the joints of ROS 1 bags, ROS 2 bags and MCAP files."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from spine_lab.engine.errors import InputError
from spine_lab.study.recordings.bag_files import Topic, read_messages
from spine_lab.study.recordings.names import listing
from spine_lab.study.recordings.raw import RawEpisode, RawRecording, why_unreadable
from spine_lab.study.recordings.ros_messages import message_type
from spine_lab.study.recordings.streams import Batch, collect
from spine_lab.study.recordings.topics import pair_topics

_TYPES = (
    "JointState",
    "JointTrajectory",
    "JointTrajectoryControllerState",
    "Float64MultiArray",
    "Float32MultiArray",
    "JointGroupCommand",
)
_DECODED_AT_ONCE = 16_384

_Waiting = dict[tuple[Topic, int], list[tuple[int, bytes]]]
"""By topic and length, the times and the bytes of messages that are still to be decoded."""


def read(bags: dict[str, Path], topics: Sequence[str] | None) -> RawRecording:
    """Index bags, of which each is an episode."""
    latest: dict[Path, RawEpisode] = {}
    episodes = {name: partial(_cached, latest, path, topics) for name, path in bags.items()}
    kind = {".mcap": "MCAP", ".bag": "a ROS 1 bag"}.get(next(iter(bags.values())).suffix)
    return RawRecording(kind or "a ROS 2 bag", episodes, radians_by="ROS's convention")


def _cached(latest: dict[Path, RawEpisode], path: Path, chosen: Sequence[str] | None) -> RawEpisode:
    """Keep the latest episode, so that a lone bag is decoded once."""
    if path not in latest:
        latest.clear()
        latest[path] = _episode(path, chosen)
    return latest[path]


def _episode(path: Path, chosen: Sequence[str] | None) -> RawEpisode:
    others: set[str] = set()
    with naming_damage(path):
        streams = collect(batches(path, others))
    if not streams:
        raise InputError(
            f"{path.name} has no positions in ROS or JSON messages of type {listing(_TYPES)}. "
            f"Its other topics are: {listing(sorted(others))}"
        )
    return pair_topics(streams, chosen)


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    """Turn what a library raises for a damaged bag, which may be anything, into advice."""
    try:
        yield
    except (InputError, PermissionError):
        raise
    except Exception as error:
        cure = {".bag": "rosbag reindex", ".mcap": "mcap recover"}.get(path.suffix)
        raise InputError(
            f"{path.name} is {why_unreadable(path)} ({str(error)[:120] or type(error).__name__}). "
            f"If its recorder was killed, try `{cure or 'ros2 bag reindex'}`"
        ) from None


def batches(path: Path, others: set[str]) -> Iterator[Batch]:
    """Yield the messages about joints, and add the topics of other types to `others`."""

    def is_wanted(topic: Topic) -> bool:
        kind = topic.message_type.replace(".", "/").rpartition("/")[2]
        if topic.encoding == "json" or (topic.encoding in ("ros1", "cdr") and kind in _TYPES):
            return True
        others.add(topic.name)
        return False

    waiting: _Waiting = defaultdict(list)
    count = 0
    for topic, time_ns, data in read_messages(path, is_wanted):
        if topic.encoding == "json":
            content = json.loads(data, object_hook=lambda fields: SimpleNamespace(**fields))
            yield Batch(topic.name, np.array([time_ns]), content)
            continue
        waiting[topic, len(data)].append((time_ns, data))
        count += 1
        if count % _DECODED_AT_ONCE == 0:
            yield from _decoded(waiting)
            waiting.clear()
    yield from _decoded(waiting)


def _decoded(waiting: _Waiting) -> Iterator[Batch]:
    for (topic, length), messages in waiting.items():
        if kind := message_type(topic.message_type, topic.definition, topic.encoding == "ros1"):
            times_ns, data = zip(*messages, strict=True)
            matrix = np.frombuffer(b"".join(data), np.uint8).reshape(len(data), length)
            times = np.array(times_ns, np.int64)
            for rows, content in kind.decode(matrix):
                yield Batch(topic.name, times[rows], content)
