"""Judges whether topics, services and transforms are there. It only subscribes."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import partial
from typing import Literal

from pydantic import BaseModel

from spine_lab.hardware.ros2.node import STRING, Inbox, Message, Node, Survey
from spine_lab.hardware.ros2.transforms import NoTransform, Transforms

SAMPLE_EVERY_S = 5.0
"""One message shows that a topic is alive, and images and clouds are large."""


class Check(BaseModel, frozen=True):
    """One thing that a robot needs. `near` is a name that is there, and may be the one meant."""

    kind: Literal["node", "topic", "service", "action", "transform"]
    what: str
    name: str
    status: Literal["ok", "missing", "silent", "wrong", "unchecked"]
    evidence: str = ""
    near: str = ""
    advice: str = ""
    is_needed: bool = True

    @property
    def is_blocking(self) -> bool:
        """Whether the robot should not be sent off as it is."""
        return self.is_needed and self.status not in ("ok", "unchecked")

    @property
    def detail(self) -> str:
        """The evidence, the near name and the advice, as sentences."""
        evidence = self.evidence and f"{self.evidence[0].upper()}{self.evidence[1:]}."
        return " ".join(
            filter(None, (evidence, self.near and f"There is {self.near}.", self.advice))
        )

    def wrong(self, evidence: str, advice: str) -> "Check":
        """Return this check, failed on something that is there."""
        return self.model_copy(update={"status": "wrong", "evidence": evidence, "advice": advice})

    def optional(self, without_it: str) -> "Check":
        """Return this check as one that blocks nothing."""
        advice = self.advice and f"Optional. {without_it} {self.advice}"
        return self.model_copy(update={"is_needed": False, "advice": advice})


class Listener:
    """Each method judges by what is known so far, and starts to listen if it needs messages.

    Attributes:
        not_near: Names and namespaces, each with a last slash, that are not offered as near ones.
    """

    def __init__(self, node: Node) -> None:
        self._node, self.has_teaming = node, node.has_teaming
        self.survey: Survey = node.survey()
        self.not_near: tuple[str, ...] = ()
        self._inboxes: dict[str, Inbox] = {}
        self._trees: dict[str, Transforms] = {}

    def refresh(self) -> None:
        """Look at the graph again."""
        self.survey = self._node.survey()

    def latest(self, topic: str) -> Message | None:
        """Return a message of a topic that `stream` has been asked about."""
        return self._inboxes[topic].latest if topic in self._inboxes else None

    def published(self, what: str, topic: str, kind: str, advice: str, besides: str = "") -> Check:
        """Check that some node, `besides` one, publishes a topic. No message need come."""
        ends = (e.published for node, e in self.survey.nodes.items() if node != besides)
        check = Check(kind="topic", what=what, name=topic, status="ok")
        return self._among(check, kind, ends, "nothing publishes it", advice)

    def subscribed(self, what: str, topic: str, kind: str, advice: str, besides: str = "") -> Check:
        """Check that some node, `besides` one, subscribes to a topic."""
        ends = (e.subscribed for node, e in self.survey.nodes.items() if node != besides)
        check = Check(kind="topic", what=what, name=topic, status="ok")
        return self._among(check, kind, ends, "nothing subscribes to it", advice)

    def stream(self, what: str, topic: str, kind: str, advice: str, besides: str = "") -> Check:
        """Check that messages come on a topic."""
        check = self.published(what, topic, kind, advice, besides)
        if check.status == "ok" and topic not in self._inboxes:
            self._inboxes[topic] = self._node.subscribe(topic, kind, "sensor", SAMPLE_EVERY_S)
        if check.status != "ok" or self.latest(topic):
            return check
        source = next(
            node
            for node, e in self.survey.nodes.items()
            if topic in e.published and node != besides
        )
        update = {
            "status": "silent",
            "evidence": f"it is offered by {source}, but nothing comes",
            "advice": "See that this node is active, and reaches its own device or inputs.",
        }
        return check.model_copy(update=update)

    def service(self, what: str, name: str, kind: str, advice: str) -> Check:
        """Check that a service has a server."""
        check = Check(kind="service", what=what, name=name, status="ok")
        ending = "/".join(name.split("/")[-2:])  # Every node has services for its parameters.
        alike = {n: k for n, k in self.survey.services.items() if n.endswith(ending)}
        return self._among(check, kind, [alike], "nothing serves it", advice)

    def action(self, what: str, name: str, advice: str) -> Check:
        """Check that an action has a server."""
        check = Check(kind="action", what=what, name=name, status="ok")
        servers = dict.fromkeys(self.survey.actions, "")
        return self._among(check, "", [servers], "nothing serves it", advice)

    def transform(self, namespace: str, target: str, source: str, advice: str) -> Check:
        """Check that tf joins two frames, on /tf or in a namespace."""
        check = partial(Check, kind="transform", what="transform", name=f"{target} > {source}")
        if not self._node.has_tf:
            return check(status="unchecked", evidence="this Python has no tf2_msgs")
        if namespace not in self._trees:
            self._trees[namespace] = Transforms(self._node, namespace)
        try:
            self._trees[namespace].lookup(target, source)
        except NoTransform as error:
            return check(status="missing", evidence=f"no chain: {error}", advice=advice)
        return check(status="ok")

    def _among(
        self, check: Check, kind: str, ends: Iterable[dict[str, str]], absent: str, advice: str
    ) -> Check:
        """Look for a name and its type among some nodes' endpoints."""
        pairs = {pair for end in ends for pair in end.items()}
        if (check.name, kind) in pairs:
            return check
        if others := sorted(other for name, other in pairs if name == check.name):
            evidence = f"the other end has the type {others[0]}, not {kind}"
            return check.wrong(evidence, "Give both ends one type; ROS 2 joins no others.")
        alike = sorted(
            n for n, other in pairs if other == kind and not f"{n}/".startswith(self.not_near)
        )
        ending = check.name.rpartition("/")[2]
        if kind in ("", STRING):  # Such a type says nothing of what a name is for.
            alike = [
                name for name in alike if get_close_matches(ending, name.split("/")[-1:], 1, 0.8)
            ]
        near = "".join(get_close_matches(check.name, alike, 1, cutoff=0))
        update = {"status": "missing", "evidence": absent, "near": near, "advice": advice}
        return check.model_copy(update=update)
