"""ROS 1: the master answers, each topic is there at its rate, and its values really change."""

from collections.abc import Iterator

from spine_lab.adapters import Host
from spine_lab.devices.cameras import Camera
from spine_lab.devices.context import LEAST_RATE
from spine_lab.devices.findings import Finding, finding
from spine_lab.drivers.ros1 import Graph, Topic, TopicTap
from spine_lab.profile import Profile


def open_tap(host: Host, profile: Profile, parts: list[str]) -> TopicTap:
    """Start to listen to the topics of some parts."""
    topics = {part: profile.goals.publishes[part].topic for part in parts}
    cameras = [part for part in parts if isinstance(profile.devices[part], Camera)]
    return TopicTap(
        host,
        profile.command_in(profile.software.ros1),
        joints=[topics[part] for part in parts if part not in cameras],
        images=[topics[part] for part in cameras],
    )


def silence(graph: Graph, name: str) -> str | None:
    """Say why nothing has come on a topic, if nothing has."""
    if not graph.master:
        return f"no ROS master answers at {graph.uri}"
    if name not in graph.published:
        return f"nothing publishes {name}"
    return None if graph.topics.get(name, Topic()).messages else f"no message came on {name}"


def judge_topics(
    profile: Profile, graph: Graph, seconds: float, arms_moved: bool
) -> Iterator[Finding]:
    """Judge the master, the rates and the arms' topics, after listening for some seconds."""
    master = finding("ros_master", "ros", "runs", "readiness")
    if not graph.master:
        yield master.failed(f"no ROS master answers at {graph.uri}")
        return
    yield master.passed(f"it answers at {graph.uri}")
    for part, goal in profile.goals.publishes.items():
        name, topic = goal.topic, graph.topics.get(goal.topic, Topic())
        if goal.hz and topic.messages:
            hz, rate = topic.messages / seconds, finding("rate", part, "stream", "readiness")
            yield rate.judged(
                hz >= LEAST_RATE * goal.hz, f"{name} came at {hz:.1f} of {goal.hz:g} Hz"
            )
        if isinstance(profile.devices[part], Camera) and part in profile.goals.streams:
            continue  # It is judged with the previews.
        result = finding("topic", part, "stream", "readiness")
        if reason := silence(graph, name):
            yield result.failed(reason)
        elif isinstance(profile.devices[part], Camera):
            yield result.passed(f"{topic.messages} pictures came on {name}")
        elif not arms_moved:
            yield result.blocked("it takes arms that move to tell a live topic from a stale one")
        elif topic.travel < profile.tolerances.exercised:
            yield result.failed(
                f"{topic.messages} messages came on {name}, but no joint moved in them"
            )
        else:
            yield result.passed(f"a joint moved by {topic.travel:.2f} on {name}")
