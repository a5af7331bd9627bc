"""ROS 1: the master answers, each topic is there, and its values really change."""

from collections.abc import Iterator

from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.findings import Finding, finding
from spine_lab.drivers.ros1 import Graph, Topic, TopicTap
from spine_lab.profile import Profile
from spine_lab.profile.interfaces import RealSense


def open_tap(probe: Probe, parts: list[str]) -> TopicTap:
    """Start to listen to the topics of some parts."""
    profile = probe.profile
    cameras = [part for part in parts if isinstance(profile.devices[part], RealSense)]
    return TopicTap(
        probe.host,
        profile.command_in(profile.software.ros1),
        joints=[profile.topics[part] for part in parts if part not in cameras],
        images=[profile.topics[part] for part in cameras],
    )


def silence(graph: Graph, name: str) -> str | None:
    """Say why nothing has come on a topic, if nothing has."""
    if not graph.master:
        return f"no ROS master answers at {graph.uri}"
    if name not in graph.published:
        return f"nothing publishes {name}"
    return None if graph.topics.get(name, Topic()).messages else f"no message came on {name}"


def judge_arms(profile: Profile, graph: Graph, arms_moved: bool) -> Iterator[Finding]:
    """Judge the master and the arms' topics, after the window."""
    master = finding("ros_master", "ros", "runs", "readiness")
    if not graph.master:
        yield master.failed(f"no ROS master answers at {graph.uri}")
        return
    yield master.passed(f"it answers at {graph.uri}")
    for part, name in profile.topics.items():
        if isinstance(profile.devices[part], RealSense):
            continue
        result, topic = finding("topic", part, "stream", "readiness"), graph.topics[name]
        if reason := silence(graph, name):
            yield result.failed(reason)
        elif not arms_moved:
            yield result.blocked("it takes arms that move to tell a live topic from a stale one")
        elif topic.travel < profile.diagnostics.tolerances.exercised:
            yield result.failed(
                f"{topic.messages} messages came on {name}, but no joint moved in them"
            )
        else:
            yield result.passed(f"a joint moved by {topic.travel:.2f} on {name}")
