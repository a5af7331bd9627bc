"""The events of a mission's journal. Each has the time, in seconds since the mission began."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from spine_lab.adapters.constraints import Constraints
from spine_lab.adapters.graph import Point
from spine_lab.adapters.graph_changes import Change
from spine_lab.adapters.robot import Assignment, Capabilities, StoredResult, Subtask
from spine_lab.engine.model import Usage
from spine_lab.team.generation.plan import Answer
from spine_lab.team.goals import Goals


class _Event(BaseModel, frozen=True):
    time: float = 0.0


class Began(_Event, frozen=True):
    """The mission started: its text, prior map and robots' platforms. `clock` is team time."""

    event: Literal["began"] = "began"
    clock: float
    stamp: float = 0.0
    text: str
    graph: dict[str, Any]
    robots: dict[str, str]
    flying: list[str] = []
    full_batteries_s: dict[str, float] = {}
    """The robots that fly, and how long each one's full battery lasts."""
    settings: dict[str, str] = {}
    """Its `allocation`, and the name of its `model`."""
    goals: Goals | None = None
    constraints: Constraints = Constraints()
    """What the user gave as data."""


class Planned(_Event, frozen=True):
    """The plan changed: `subtasks` are new or modified, and the `dropped` are cancelled."""

    event: Literal["planned"] = "planned"
    subtasks: list[Subtask]
    dropped: list[str] = []
    labels: list[str] = []
    constraints: Constraints = Constraints()


class Assigned(_Event, frozen=True):
    """A robot's queue has changed."""

    event: Literal["assigned"] = "assigned"
    robot: str
    queue: list[Assignment]
    withdrawn: list[Assignment] = []
    """What has been taken from it, and it has not yet confirmed giving up."""


class Learned(_Event, frozen=True):
    """A graph change, from a robot or, if `robot` is empty, from outside the team."""

    event: Literal["learned"] = "learned"
    robot: str
    change: Change


class Visited(_Event, frozen=True):
    """A robot has reported reaching a region."""

    event: Literal["visited"] = "visited"
    robot: str
    region: str


class Located(_Event, frozen=True):
    """The positions of the robots that are in contact, in metres."""

    event: Literal["located"] = "located"
    positions: dict[str, Point]
    batteries_s: dict[str, float] = {}
    """The driving time that each has left, if it reports one."""


class Tried(_Event, frozen=True):
    """A robot's result for a subtask, or the coordinator's finding that none can do it."""

    event: Literal["tried"] = "tried"
    result: StoredResult


class Met(_Event, frozen=True):
    """The robots of a meeting's subtasks have all reported being there."""

    event: Literal["met"] = "met"
    subtasks: list[str]


class Able(_Event, frozen=True):
    """A robot's capabilities changed. One that `is_lost` has been silent for too long."""

    event: Literal["able"] = "able"
    robot: Capabilities
    is_lost: bool


class Said(_Event, frozen=True):
    """A message between the user and the team, or a notice about a robot.

    `understood` is the planner's reading of the mission. A `warning` says what a constraint bars.
    """

    event: Literal["said"] = "said"
    kind: Literal[
        "question", "reply", "amendment", "plan", "confirmation", "notice", "understood", "warning"
    ]
    text: str
    subtask: str = ""
    """For a reply to a robot: the id of the subtask that it asked about."""
    options: list[str] = []
    """For a question: some replies that would answer it."""
    robot: str = ""
    needs_operator: bool = False
    """For a robot's notice: who sent it, and whether its repair waits for a person."""


class Received(_Event, frozen=True):
    """An amendment, or with no text an interrupt, arrived and is waiting in the inbox."""

    event: Literal["received"] = "received"
    text: str | None


class Paused(_Event, frozen=True):
    """The user paused the mission, or let it go on."""

    event: Literal["paused"] = "paused"
    is_paused: bool


class Constrained(_Event, frozen=True):
    """The user added or lifted constraints. These replace those of Began."""

    event: Literal["constrained"] = "constrained"
    constraints: Constraints


class Ended(_Event, frozen=True):
    """The mission ended, with its answer and the planning model's usage."""

    event: Literal["ended"] = "ended"
    answer: Answer
    usage: Usage


Event = (
    Began
    | Planned
    | Assigned
    | Learned
    | Visited
    | Located
    | Tried
    | Met
    | Able
    | Said
    | Received
    | Paused
    | Constrained
    | Ended
)

EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
