"""Decides which topic of a bag commands which joints of which other topic."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spine_lab.engine.errors import InputError, choose
from spine_lab.study.recordings import names
from spine_lab.study.recordings.raw import Channels, RawEpisode, commands_at, in_order
from spine_lab.study.recordings.streams import Stream
from spine_lab.study.recordings.trace import Array

_SIDES = {"left", "right"}
_LEADERS = {"leader", "master", "teleop"}


class _Link(NamedTuple):
    """One joint: its column among some commands, and its name among some readings."""

    commands: Stream
    column: int
    readings: Stream
    joint: str


def pair_topics(streams: Sequence[Stream], chosen: Sequence[str] | None) -> RawEpisode:
    """Put every commanded joint on the clock of the readings that have the most joints.

    Args:
        streams: All that a bag has.
        chosen: The topic of the commands and that of the positions, if the user names them.
    """
    topics = list(dict.fromkeys(stream.topic for stream in streams))
    if chosen:
        commanding, reading = (choose("/" + name.lstrip("/"), topics, "topic") for name in chosen)
        commands = [s for s in streams if s.topic == commanding and s.kind != "feedback"]
        readings = [s for s in streams if s.topic == reading and s.kind != "reference"]
    else:
        usable = [s for s in streams if s.kind in ("reference", "feedback") or _is_of_angles(s)]
        commands = [stream for stream in usable if _commands(stream)]
        readings = [s for s in usable if not _commands(s) and s.kind in ("state", "feedback")]
    links: list[_Link] = []
    notes: list[str] = []
    for stream in sorted(commands, key=_directness):
        for link in _links(stream, readings, notes):
            if not any(_is_same_joint(link, other) for other in links):
                links.append(link)
    if not links:
        raise InputError(
            f"no joint has both a command and a position on its topics ({names.listing(topics)}). "
            "If two of them are those, pass topics=(commands, positions)"
        )
    used = {stream.topic for link in links for stream in (link.commands, link.readings)}
    left_out = {topic: "a topic that is not used" for topic in topics if topic not in used}
    for stream in {id(link.readings): link.readings for link in links}.values():
        unled = set(stream.channels.names) - {link.joint for link in links}
        left_out |= dict.fromkeys(sorted(unled), "it has no command")
    return replace(_on_one_clock(links), left_out=left_out, note="; ".join(notes))


def _words(stream: Stream) -> set[str]:
    return set(names.words(stream.topic))


def _is_of_angles(stream: Stream) -> bool:
    """An array is whatever its topic says, such as speeds. Other types name their fields."""
    return stream.kind != "array" or not names.why_no_joint(stream.topic)


def _commands(stream: Stream) -> bool:
    if stream.kind in ("state", "array"):
        found = _words(stream)
        if found & {"state", "states"}:  # Such as /ros2_control/joint_states.
            found -= {"control", "ctrl"}
        return names.role(" ".join(found)) == "commanded"
    return stream.kind != "feedback"


def _directness(stream: Stream) -> tuple[bool, bool, int]:
    """A controller's own reference comes first, and a leader's pose last."""
    is_leader = stream.kind == "state" and bool(_words(stream) & _LEADERS)
    return stream.kind != "reference", is_leader, -len(stream.channels.times)


def _are_apart(one: Stream, other: Stream) -> bool:
    """Say whether two topics belong to different arms: each has a side or a number of its own."""
    first, second = ({w for w in _words(s) if w in _SIDES or w.isdigit()} for s in (one, other))
    return bool(first - second and second - first)


def _is_same_joint(one: _Link, other: _Link) -> bool:
    if one.joint != other.joint:
        return False
    if one.readings.topic == other.readings.topic:
        return True
    first, second = (link.readings.topic.rsplit("/", 2)[0] for link in (one, other))
    is_controller = other.readings.kind == "feedback" and first.startswith(second)
    return is_controller and not _are_apart(one.readings, other.readings)


def _links(commands: Stream, readings: Sequence[Stream], notes: list[str]) -> list[_Link]:
    """Link commands to the readings with their joints' names whose topic is most like theirs."""
    own = [s for s in readings if s.topic == commands.topic]
    rivals = own or [s for s in readings if not _are_apart(s, commands)]

    def likeness(stream: Stream) -> tuple[int, int, int]:
        theirs, ours = set(names.key(stream.topic)), set(names.key(commands.topic))
        return len(theirs & ours), -len(theirs - ours), len(stream.channels.names)

    links: dict[int, _Link] = {}
    for stream in sorted(rivals, key=likeness, reverse=True):
        joints = stream.channels.names
        if commands.kind == "array":
            if not links and len(joints) >= len(commands.channels.names):
                for column, joint in enumerate(_name_columns(commands, stream, notes)):
                    links[column] = _Link(commands, column, stream, joint)
            continue
        for column, name in enumerate(commands.channels.names):
            fitting = (
                [name] if name in joints else [j for j in joints if names.key(j) == names.key(name)]
            )
            if len(fitting) == 1:
                links.setdefault(column, _Link(commands, column, stream, fitting[0]))
    return list(links.values())


def _name_columns(commands: Stream, readings: Stream, notes: list[str]) -> list[str]:
    """Find the joints of an array, whose order is its controller's and is in no message.

    The readings' order stands unless it is the alphabet's, or the values contradict it for more
    than two joints. So two joints that are swapped on the rig stay swapped.
    """
    from scipy.optimize import linear_sum_assignment  # It is slow to import.

    listed, width = list(readings.channels.names), len(commands.channels.names)
    joints = listed
    if width < len(listed):
        wanted = names.is_gripper(commands.topic)
        joints = [joint for joint in listed if names.is_gripper(joint) == wanted]
        joints = joints if len(joints) >= width else listed
    sent = _at(readings.channels.times, commands)
    gaps = np.nan_to_num(abs(sent[:, :, None] - readings.channels.select(joints)[:, None, :]))
    by_value = [joints[n] for n in linear_sum_assignment(gaps.mean(axis=0))[1]]
    arm = [joint for joint in joints if not names.is_gripper(joint)]
    is_numbered = len({tuple(w for w in names.words(j) if not w.isdigit()) for j in arm}) == 1
    usual = [*in_order(arm), *(j for j in joints if j not in arm)] if is_numbered else joints
    is_telling = width == len(usual) and (is_numbered or width == 1 or listed != sorted(listed))
    if is_telling and sum(a != b for a, b in zip(usual, by_value, strict=True)) <= 2:
        return usual
    notes.append(f"{commands.topic} names no joints, and its values fit {', '.join(by_value)}")
    return by_value


def _at(times: Array, stream: Stream) -> Array:
    return commands_at(times, stream.channels.times, stream.channels.values, stream.holds)


def _on_one_clock(links: Sequence[_Link]) -> RawEpisode:
    counts = Counter(id(link.readings) for link in links)
    times = max(links, key=lambda link: counts[id(link.readings)]).readings.channels.times
    streams = {id(s): s for link in links for s in (link.commands, link.readings)}
    values = {key: _at(times, stream) for key, stream in streams.items()}
    commanded = np.transpose([values[id(link.commands)][:, link.column] for link in links])
    measured = np.transpose(
        [values[id(k.readings)][:, k.readings.channels.names.index(k.joint)] for k in links]
    )
    if not len(led := np.flatnonzero(np.isfinite(commanded).any(axis=1))):
        raise InputError("the commands and the readings do not overlap in time")
    joints, kept = _joint_names(links), slice(led[0], led[-1] + 1)
    return RawEpisode(
        Channels(joints, times[kept], commanded[kept]),
        Channels(joints, times[kept], measured[kept]),
    )


def _joint_names(links: Sequence[_Link]) -> tuple[str, ...]:
    """Where two arms use the same names, put what tells their topics apart in front."""
    if len({link.joint for link in links}) == len(links):
        return tuple(link.joint for link in links)
    common = set.intersection(*(_words(link.readings) for link in links))
    return tuple(
        "_".join([*(w for w in names.words(link.readings.topic) if w not in common), link.joint])
        for link in links
    )
