"""Any arm or camera that ROS 2 publishes: as `JointState`, or as `Image`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from difflib import get_close_matches
from typing import ClassVar

from pydantic import Field, PositiveFloat

from spine_lab.devices.cameras import Camera
from spine_lab.devices.context import LEAST_RATE, PATIENCE_S, DeviceContext, ProfileView
from spine_lab.devices.device import GRIPPER, Device, Problem, Reader, among
from spine_lab.devices.findings import Explanation, Finding, finding, second_commander
from spine_lab.devices.knowledge import ARM_MODES, CALIBRATE, LEADER, SERVICE, Knowledge, step
from spine_lab.drivers.ros2 import IMAGE, JOINT_STATE, Graph, Topic, TopicTap

DISCOVERY_S = 8.0
"""How long a topic gets to appear, once the pipeline is up."""
TOPIC_NAME = r"^(/[A-Za-z_]\w*)+$"


class Ros2Topic(Device):
    """A part that is known only by its `topic`, in one of the profile's environments."""

    topic: str = Field(pattern=TOPIC_NAME)
    environment: str | None = None

    TYPE: ClassVar[str]
    FAMILY = "ros2"
    NEEDS_PIPELINE = True

    @property
    def message_type(self) -> str:
        """The type of its topic."""
        return self.TYPE

    @property
    def rate_hz(self) -> float | None:
        """How often it must publish, if that is stated."""
        raise NotImplementedError

    @property
    def topics(self) -> dict[str, str]:
        """Each topic that bears on it, with the type to subscribe to, if any."""
        return {self.topic: self.message_type}

    def problems(self, part: str, profile: ProfileView) -> Iterator[Problem]:
        return among("environment", [self.environment], profile.environments, "environment")

    @classmethod
    def check(cls, context: DeviceContext, parts: list[str]) -> Iterator[Finding]:
        """Listen to each topic, and look at who else is on it."""
        devices = {part: context.device(part, Ros2Topic) for part in parts}
        with ExitStack() as stack:
            taps = {part: device.tap(context, stack) for part, device in devices.items()}
            deadline = context.host.now() + DISCOVERY_S
            for part, device in devices.items():
                device.await_messages(context, taps[part], deadline)
            context.host.sleep(PATIENCE_S)
            graphs = {part: tap.latest() for part, tap in taps.items()}
        for part, device in devices.items():
            yield from device.judge(context, part, graphs[part])

    def await_messages(self, context: DeviceContext, tap: TopicTap, deadline: float) -> None:
        """Wait until something has come on each topic that it listens to."""
        for name in filter(self.topics.get, self.topics):
            while context.host.now() < deadline and not tap.latest().topics[name].messages:
                context.host.sleep(0.1)

    def tap(self, context: DeviceContext, stack: ExitStack) -> TopicTap:
        """Return the one tap of its environment, which lasts until the first `stack` closes."""
        key = f"ros2 {self.environment}"
        if not isinstance(tap := context.shared.get(key), TopicTap) or not tap.is_running:
            topics: dict[str, str] = {}
            for device in context.profile.devices.values():
                if isinstance(device, Ros2Topic) and device.environment == self.environment:
                    topics |= {
                        name: kind or topics.get(name, "") for name, kind in device.topics.items()
                    }
            tap = TopicTap(context.host, context.profile.command_in(self.environment), topics)
            context.shared[key] = stack.enter_context(closing(tap))
        return tap

    def judge(self, context: DeviceContext, part: str, graph: Graph) -> Iterator[Finding]:
        """Judge its topic: that it is there, who can hear it, its rate and its stamps."""
        topic = graph.topics[self.topic]
        yield from self.judge_presence(part, graph)
        if not topic.messages:
            return
        context.saw(part)
        yield _judge_qos(part, {name: graph.topics[name] for name in self.topics})
        if self.rate_hz:
            said = f"{self.topic} comes at {topic.hz:.1f} of {self.rate_hz:g} Hz"
            advice = (
                "Raise the node's rate, or lighten what it waits for. Large messages that are sent "
                "best effort are also lost if `net.core.rmem_max` is small."
            )
            yield judged_with_step(
                begin_finding("rate", part), topic.hz >= LEAST_RATE * self.rate_hz, said, advice
            )
        yield self._judge_stamps(part, topic, context.profile.tolerances.stale_s)

    def judge_presence(self, part: str, graph: Graph) -> Iterator[Finding]:
        """Judge whether anything comes on its topic."""
        yield judge_topic(begin_finding("topic", part), graph, self.topic, self.message_type)

    def _judge_stamps(self, part: str, topic: Topic, stale_s: float) -> Finding:
        fresh = begin_finding("fresh", part)
        if topic.silent_s > stale_s or (topic.stamp_age_s is not None and topic.stamps < 2):
            said = f"{self.topic} is stale: nothing new has come on it"
            return judged_with_step(
                fresh, False, said, "Restart its driver, and see that it reaches its device."
            )
        if topic.stamp_age_s is not None and abs(topic.stamp_age_s) > stale_s:
            said = f"the stamps of {self.topic} are {topic.stamp_age_s:.1f} s behind this clock"
            return fresh.passed(said, narrowly=True).model_copy(
                update={"not_covered": f"its delay, as {said}"}
            )
        return fresh.passed("its messages are new")


class Ros2Joints(Ros2Topic):
    """An arm, or a gripper alone."""

    joints: dict[str, str] = Field(min_length=1)
    """By channel: its name in the message."""
    gripper_ends: tuple[float, float] = (0.0, 1.0)
    """The position of the channel `gripper` when it is closed, and when it is open."""
    hz: PositiveFloat | None = None
    command_topic: str | None = Field(default=None, pattern=TOPIC_NAME)
    """Where a follower takes its commands, whatever their type."""

    TYPE = JOINT_STATE
    KNOWLEDGE = Knowledge(
        {name: ARM_MODES[name] for name in ("worn", "slipped")},
        [
            step("calibrate", 300, "slipped", CALIBRATE, LEADER),
            step("service", 600, "worn", SERVICE),
        ],
    )

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(self.joints)

    @property
    def rate_hz(self) -> float | None:
        return self.hz

    @property
    def topics(self) -> dict[str, str]:
        return ({self.command_topic: ""} if self.command_topic else {}) | super().topics

    def problems(self, part: str, profile: ProfileView) -> Iterator[Problem]:
        yield from super().problems(part, profile)
        if self.gripper_ends[0] == self.gripper_ends[1]:
            yield "gripper_ends", "closed and open cannot be the same"

    def judge(self, context: DeviceContext, part: str, graph: Graph) -> Iterator[Finding]:
        yield from super().judge(context, part, graph)
        if positions := graph.topics[self.topic].positions:
            missing = ", ".join(name for name in self.joints.values() if name not in positions)
            said = f"{self.topic} lacks {missing}" if missing else "every joint is in it"
            advice = f"Correct the joints' names or their prefix. It has: {', '.join(positions)}."
            yield judged_with_step(begin_finding("joints", part), not missing, said, advice)
        if name := self.command_topic:
            topic = graph.topics[name]
            said = (
                f"{len(topic.publishers)} publish and {len(topic.subscribers)} subscribe to {name}"
            )
            if len(topic.publishers) > 1:
                nodes = " and ".join(topic.publishers)
                yield second_commander(
                    part, f"{nodes} publish {name}", f"End all but one of {nodes}."
                )
            advice = (
                "Remap the commands to the topic that the controller takes: `ros2 topic info -v "
                f"{name}`."
            )
            yield judged_with_step(
                begin_finding("commands", part),
                bool(topic.publishers and topic.subscribers),
                said,
                advice,
            )

    def open(self, context: DeviceContext, part: str, stack: ExitStack) -> Reader:
        tap, (closed, opened) = self.tap(context, stack), self.gripper_ends
        patience_s = max(0.1, 2 / (self.hz or 50))

        def read() -> dict[str, float]:
            topic = tap.latest().topics[self.topic]
            if topic.silent_s > patience_s:
                return {}
            values = {c: topic.positions[n] for c, n in self.joints.items() if n in topic.positions}
            if GRIPPER in values:
                values[GRIPPER] = (values[GRIPPER] - closed) / (opened - closed)
            return values

        return read


class Ros2Camera(Ros2Topic, Camera):
    """A camera. Its `fps` is the rate that its topic must keep."""

    TYPE = IMAGE
    EXCLUSIVE = False
    KNOWLEDGE = Knowledge(
        {"crossed": Camera.KNOWLEDGE.failure_modes["crossed"]},
        [playbook for playbook in Camera.KNOWLEDGE.playbooks if playbook.verb == "swap"],
    )

    @property
    def rate_hz(self) -> float:
        return self.fps

    def open_preview(self, context: DeviceContext, stack: ExitStack) -> Callable[[], bytes]:
        tap = self.tap(context, stack)
        self.await_messages(context, tap, context.host.now() + DISCOVERY_S)
        return lambda: tap.latest().topics[self.topic].picture


def begin_finding(check: str, part: str) -> Finding:
    """Begin a finding on how the nodes are set up."""
    return finding(check, part, "configured", "readiness")


def judged_with_step(result: Finding, is_right: bool, evidence: str, step: str) -> Finding:
    """Judge something that is its own explanation."""
    why = Explanation(kind=f"ros_{result.id.kind}", text=evidence, step=step)
    return result.passed(evidence) if is_right else result.failed(evidence).explained(why)


def _judge_qos(part: str, topics: dict[str, Topic]) -> Finding:
    deaf = [f"on {name}, {why}" for name, topic in topics.items() for why in topic.mismatches]
    step = (
        "Give the subscriber a QoS that asks no more than is offered, such as "
        "`qos_profile_sensor_data`."
    )
    return judged_with_step(
        begin_finding("qos", part),
        not deaf,
        "; ".join(deaf) or "every subscriber can hear it",
        step,
    )


def judge_topic(result: Finding, graph: Graph, name: str, kind: str) -> Finding:
    """Judge whether anything has come on a topic, and say why not where the graph shows it."""
    if graph.topics[name].messages:
        return result.passed(f"{', '.join(graph.topics[name].publishers)} publishes {name}")
    evidence = f"no message comes on {name}, in domain {graph.domain}"
    return result.failed(evidence).explained(_why_silent(graph, name, kind))


def _why_silent(graph: Graph, name: str, kind: str) -> Explanation | None:
    topic, alike = graph.topics[name], graph.published.get(kind, [])
    if topic.in_domains:
        text = f"{name} is published in domain {topic.in_domains[0]}, not {graph.domain}"
        return Explanation(
            kind="ros_domain", text=text, step="Give every node the same ROS_DOMAIN_ID."
        )
    if topic.types and kind not in topic.types:
        text = f"{name} has the type {topic.types[0]}, not {kind}"
        return Explanation(
            kind="topic_type",
            text=text,
            step=f"Name a topic of that type: {', '.join(alike) or 'there is none'}.",
        )
    if topic.publishers:
        text = f"{topic.publishers[0]} offers {name}, but sends nothing"
        step = (
            "See that its hardware is up, and its controller active: `ros2 control "
            "list_controllers`."
        )
        return Explanation(kind="silent_publisher", text=text, step=step)
    if near := get_close_matches(name, [other for other in alike if other not in graph.topics], 1):
        text = f"nothing publishes {name}, but there is {near[0]}"
        step = f"Remap {near[0]} to {name}, or correct the namespace."
        return Explanation(kind="topic_name", text=text, step=step, is_confirmed=False)
    return None
