"""Robot and Platform: how the coordinator reaches a robot, and how its autonomy reaches its body.

Links drop, so each message says all that the other side has not acknowledged. Any of them can be
lost, repeated or late, and the next that arrives makes up for it.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol, get_args

from pydantic import BaseModel

from spine_lab.adapters.graph import Change, Point, SemanticGraph, spelt
from spine_lab.adapters.grid import Grid

Function = Literal[
    "ugv_navigate",
    "ugv_inspect",
    "ugv_map_region",
    "ugv_explore_to_coord",
    "explore_to_node",
    "uav_map",
    "uav_explore_to",
]
FUNCTIONS: tuple[Function, ...] = get_args(Function)
"""SPINE-HT's API."""


class Capabilities(BaseModel, frozen=True):
    """What a robot can do. Its `functions` shrink when something on it fails."""

    name: str
    platform: str
    speed: float
    """Metres a second."""
    functions: tuple[Function, ...]
    mending: tuple[Function, ...] = ()
    """The functions that it has lost, and that a repair under way may bring back."""
    crosses: frozenset[str] = frozenset()
    """The difficult terrains that it can cross."""
    flies: bool = False


class Subtask(BaseModel, frozen=True):
    """One call of the API. It starts once all the subtasks that it comes `after` are done."""

    id: str
    function: Function
    node: str = ""
    point: Point | None = None
    query: str = ""
    robots: tuple[str, ...] = ()
    """The names or platforms that may do it; with none, any may."""
    after: tuple[str, ...] = ()
    by_air_too: bool = False
    """Whether a UAV may map or explore in a ground robot's place."""
    may_have_moved: bool = False
    """Whether to look round for an object that is not where the map has it."""
    holds: bool = False
    """Whether its robot then stays there, as a radio relay."""

    @property
    def place(self) -> str:
        """Its node or its point, in words."""
        return spelt(self.point) if self.point else self.node

    def __str__(self) -> str:
        arguments = self.place.strip("()"), self.query, " or ".join(self.robots)
        return f"{self.function}({', '.join(filter(None, arguments))})"


class Assignment(BaseModel, frozen=True):
    """One try at a subtask. Its `number` is new each time, and runs at most once."""

    number: int
    subtask: Subtask
    limit_s: float


class Result(BaseModel, frozen=True):
    """How a try went. `text` is what was seen, or why it failed, or with `asks` a question."""

    subtask: str
    robot: str
    success: bool
    text: str = ""
    node: str = ""
    """For an inspection: the object that was really looked at."""
    asks: bool = False
    is_cut_short: bool = False
    """Whether a restart ended it, which is no reason not to try again."""
    number: int = 0
    started: float = 0.0
    ended: float = 0.0


class Reached(BaseModel, frozen=True):
    """The robot came to a region."""

    region: str


Entry = Change | Result | Reached
"""Of a robot's log."""


class Orders(BaseModel, frozen=True):
    """From the coordinator. A robot drops whatever it is doing that is not in the `queue`."""

    mission: float
    """Its stamp, which is higher for a later one. Numbers and counts start afresh with each."""
    sent: float
    queue: tuple[Assignment, ...] = ()
    labels: tuple[str, ...] = ()
    """What its detector is to look for."""
    acknowledged: int = 0
    """How many entries of the robot's log have arrived."""
    first: int = 0
    news: tuple[Change, ...] = ()
    """The coordinator's changes to the graph, from number `first` on."""
    halt: bool = False
    """Whether it is to stay where it is, even if it hears no more."""


class Report(BaseModel, frozen=True, allow_inf_nan=False):
    """From a robot."""

    mission: float
    restarts: int
    """With `sent`, this puts reports in order, even if a restart has set its clock back."""
    sent: float
    capabilities: Capabilities
    notice: str
    """How its repair stands, or nothing."""
    position: Point
    battery_s: float
    working_on: int | None
    has_halted: bool
    acknowledged: int
    """How many of the coordinator's changes have arrived."""
    first: int
    log: tuple[Entry, ...]
    """What has happened to it, from entry `first` on."""


class Robot(Protocol):
    """The coordinator's end of the link to one robot."""

    @property
    def capabilities(self) -> Capabilities:
        """What it could do when it set out."""

    def send(self, orders: Orders) -> None:
        """Send orders, which may not arrive."""

    def receive(self) -> Sequence[Report]:
        """Return the reports that have come since the last call."""


class Team(Protocol):
    """Robots, with what they know at the start and a clock."""

    @property
    def robots(self) -> Sequence[Robot]:
        """The links."""

    @property
    def prior(self) -> SemanticGraph:
        """The map that they start with, which may be incomplete or wrong."""

    @property
    def is_real(self) -> bool:
        """Whether the user must confirm a plan before anything moves."""

    def now(self) -> float:
        """Return the time, in seconds."""

    def wait(self, seconds: float) -> None:
        """Let time pass."""


class Track(NamedTuple):
    """An object that the detector follows."""

    number: int
    label: str
    position: Point
    confidence: float


System = Literal["drive", "camera", "radio"]


class BrokenDown(Exception):
    """One of a robot's systems has failed."""

    def __init__(self, part: System, text: str) -> None:
        super().__init__(text)
        self.part = part


class Platform(Protocol):
    """A robot's body. No call waits while it moves. A failed system raises BrokenDown."""

    def now(self) -> float:
        """Return the time, in seconds."""

    def position(self) -> Point:
        """Return where it is."""

    def battery_s(self) -> float:
        """Return how much longer it can drive."""

    def navigate(self, goal: Point, leeway: float) -> None:
        """Set out for a goal, straying at most `leeway` metres from the straight way."""

    def face(self, point: Point) -> None:
        """Begin to turn its camera toward a point."""

    def progress(self) -> str:
        """Return `moving`, `arrived`, or what bars the way: an obstacle or a terrain."""

    def cancel(self) -> None:
        """Stop."""

    def map(self, toward: Sequence[Point], leeway: float) -> list[str | None]:
        """Look all round, and say what, if anything, is seen to bar the way to each point."""

    def costmap(self) -> Grid | None:
        """Return what it knows to be in the way nearby, if it keeps a costmap."""

    def set_labels(self, labels: Sequence[str]) -> None:
        """Tell the detector what to look for."""

    def tracks(self) -> list[Track]:
        """Return the tracks that are new, or surer, since the last call."""

    def look(self, at: Point, label: str, question: str) -> str | None:
        """Answer a question about the object at a point, or return None if none is seen there."""
