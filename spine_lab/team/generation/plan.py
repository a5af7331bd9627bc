"""A planner's input (Situation) and output (Plan, Answer)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from spine_lab.adapters.constraints import Constraints
from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.robot import Capabilities, Result, Subtask
from spine_lab.adapters.vocabulary import LABELS
from spine_lab.team.goals import Goals
from spine_lab.team.refinement.skills import SKILLS, Skill


# Count and Road are in the schema that a planning model gets, docstrings included. Changing them
# changes each request's digest, so that existing recordings no longer replay.
class Count(BaseModel, frozen=True):
    """How many there are of something, such as `red car`."""

    what: str
    number: int


class Found(BaseModel, frozen=True):
    """An object that the answer is about, and what an inspection showed of it."""

    name: str
    label: str
    x: float
    y: float
    details: str = ""
    latitude: float | None = None
    longitude: float | None = None
    """In degrees, if the map has a geographic origin."""

    @classmethod
    def on(cls, graph: SemanticGraph, name: str) -> Self:
        """Return one of a graph's objects."""
        node = graph[name]
        (x, y), details = node["coords"], node.get("note") or ""
        found = cls(name=name, label=node["label"], x=x, y=y, details=details)
        if not graph.origin:
            return found
        latitude, longitude = (round(angle, 7) for angle in graph.to_geographic(x, y))
        return found.model_copy(update={"latitude": latitude, "longitude": longitude})


class Road(BaseModel, frozen=True):
    """The road between two regions."""

    one: str
    other: str


class Answer(BaseModel, frozen=True):
    """How a mission ended, in words and as data."""

    outcome: Literal["done", "impossible", "unclear", "stopped"] = Field(
        description="`unclear` asks the user the question in `text`."
    )
    text: str
    counts: list[Count] = []
    objects: list[Found] = []
    blocked_roads: list[Road] = []


INTERRUPTED = Answer(outcome="stopped", text="The user interrupted the mission.")
STOPPED = Answer(outcome="stopped", text="The user stopped the mission.")


class Plan(BaseModel, frozen=True):
    """The subtasks that are still wanted, or the answer."""

    subtasks: list[Subtask] = []
    labels: list[str] = []
    """What the detectors are to look for."""
    constraints: Constraints = Constraints()
    understood: str = ""
    """The mission as the planner has read it, for the user."""
    question: str = ""
    """About an amendment. The subtasks go on while it waits for a reply."""
    options: list[str] = []
    """Some replies that would answer the `question`, or an `unclear` answer."""
    answer: Answer | None = None


@dataclass
class Situation:
    """Everything that a planner knows. It holds nothing of the world's ground truth."""

    requests: list[str]
    """The mission, then each amendment."""
    graph: SemanticGraph
    team: dict[str, Capabilities]
    """A robot that is lost, or has broken down, has no functions."""
    regions: dict[str, str]
    """The region that each robot last reported."""
    results: dict[str, Result] = field(default_factory=dict)
    """By subtask id, the result of each that succeeded or that no robot is left to try."""
    relays: set[str] = field(default_factory=set)
    """Robots that are holding as relays. One moves only for a subtask that no other may do."""
    replies: list[tuple[str, str]] = field(default_factory=list)
    """Each question that the planner has asked, with the user's reply."""
    plan: Plan = field(default_factory=Plan)
    """The current plan."""
    goals: Goals | None = None
    """The mission, if the user gave it as data. The first request then describes it in words."""
    constraints: Constraints = field(default_factory=Constraints)
    """All that are in force: the user's, and those of the plan."""
    time_s: float = 0.0
    """Since the mission began."""
    positions: dict[str, Point] = field(default_factory=dict)
    batteries_s: dict[str, float] = field(default_factory=dict)
    """As each robot last reported them."""
    routes: dict[str, list[str]] = field(default_factory=dict)
    """The regions that each robot has reported reaching, in order."""
    skills: Mapping[str, Skill] = field(default_factory=lambda: SKILLS)
    """By name, the functions that there are: the built-in ones, and the user's."""
    specification: str = ""
    """The team file's `team_specification`: what the user says of the robots."""
    settled: dict[str, Any] = field(default_factory=dict)
    """For the planner's own use: choices that must not change as robots move, such as `nearest`."""

    @property
    def labels(self) -> list[str]:
        """The labels that are known. A mission may ask for any other."""
        return known_labels(self.graph, self.team)


def known_labels(graph: SemanticGraph, team: Mapping[str, Capabilities]) -> list[str]:
    """List the usual labels, the team's own, and those of the graph's objects."""
    own = (label for robot in team.values() for label in robot.labels)
    return sorted({*LABELS, *own, *(graph[name]["label"] for name in graph.names("object"))})


Planner = Callable[[Situation], Plan]
"""A function that is called again after each new result, finding or user message."""
