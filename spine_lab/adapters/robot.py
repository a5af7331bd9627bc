"""The interfaces from the coordinator to a robot (Robot), and from its autonomy to its Platform.

Links drop, so each message carries everything that the other side has not acknowledged. Any message
can be lost, repeated or late, and the next one to arrive makes up for it.
"""

from collections.abc import Generator, Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Protocol, runtime_checkable

from pydantic import BaseModel, BeforeValidator

from spine_lab.adapters.constraints import Constraints, names_robot
from spine_lab.adapters.graph import Point, SemanticGraph, format_point
from spine_lab.adapters.graph_changes import Change
from spine_lab.adapters.grid import Grid
from spine_lab.adapters.operator import System as System

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

Function = str
"""The name of a skill. `spine_lab.team.skills` has the built-in ones."""


class Capabilities(BaseModel, frozen=True):
    """What a robot can do. Its `functions` shrink when something on it fails."""

    name: str
    platform: str
    speed: float
    """Metres a second."""
    functions: tuple[Function, ...]
    mending: tuple[Function, ...] = ()
    """Functions that are lost for now, and that a repair in progress may restore."""
    crosses: frozenset[str] = frozenset()
    """The difficult terrains that it can cross."""
    needs: frozenset[str] = frozenset()
    """The terrains that it cannot leave, such as a boat's water. It `crosses` them too."""
    radius: float = 0.0
    """Metres. It keeps off roads that a map shows to be too narrow for it."""
    flies: bool = False
    capacity: int = 0
    """How many payloads it can carry."""
    full_battery_s: float | None = None
    charge_s: float = 0.0
    """How long a charger takes to fill its battery from empty."""
    sensor_range: float | None = None
    radio_range: float | None = None
    """In metres, if they are known."""
    start: str = ""
    """The region where it starts, if the user has named one."""
    aliases: tuple[str, ...] = ()
    """Other words for its platform."""
    labels: tuple[str, ...] = ()
    """The user's own labels for its detector."""

    def is_among(self, names: Iterable[str]) -> bool:
        """Return whether a list has its name or its platform."""
        return names_robot(tuple(names), self.name, self.platform)


class Subtask(BaseModel, frozen=True):
    """One call of the API. It starts once every subtask in `after` has succeeded."""

    id: str
    function: Function
    node: str = ""
    point: Point | None = None
    query: str = ""
    robots: tuple[str, ...] = ()
    """The robot names or platforms that may do it. Empty means any."""
    after: tuple[str, ...] = ()
    by_air_too: bool = False
    """Whether a UAV may map or explore in a ground robot's place."""
    may_have_moved: bool = False
    """Whether to search nearby if the object is not at its mapped position."""
    holds: bool = False
    """Whether its robot then stays there, as a radio relay."""
    not_before_s: float = 0.0
    by_s: float | None = None
    """It starts no earlier, and ends no later, than these times of the mission."""
    priority: int = 0
    """A robot does a higher one first."""
    stay_s: float = 0.0
    """How long its robot then waits there."""
    payload: str = ""
    """What `pick_up` and `put_down` are about."""
    carrier: str = ""
    """For a `pick_up`: the broken-down robot that has the payload. The engine sets it."""
    same_robot_as: str = ""
    """An earlier subtask whose robot must do this one too, as a `put_down` after its `pick_up`."""
    together_with: tuple[str, ...] = ()
    """Subtasks for which other robots must be at their places at the same time."""
    reply: str = ""
    """The user's reply, if a robot has asked about this subtask. The dispatcher sets it."""

    @property
    def place(self) -> str:
        """The target node's name, or the target point as text."""
        return format_point(self.point) if self.point else self.node

    def position(self, graph: SemanticGraph) -> Point:
        """Return the position that a robot must reach for it."""
        return self.point or graph[graph.region_of(self.node)]["coords"]

    def due_s(self, constraints: Constraints) -> float | None:
        """Return the time of the mission by which it must end, if there is one."""
        own, overall = self.by_s, constraints.deadline_s
        return overall if own is None else min(own, overall or own)

    def __str__(self) -> str:
        arguments = self.payload, self.place.strip("()"), self.query, " or ".join(self.robots)
        return f"{self.function}({', '.join(filter(None, arguments))})"


def _migrate_subtask(record: Any) -> Any:
    """Fill in `reply` for a record from before that field, which has it only in the query."""
    if not isinstance(record, dict) or "reply" in record:
        return record
    _, _, reply = str(record.get("query", "")).partition("Reply:")
    return record | {"reply": reply.strip().removesuffix(")")}


class Assignment(BaseModel, frozen=True):
    """One attempt at a subtask. Its `number` is unique in the mission, and runs at most once."""

    number: int
    subtask: Annotated[Subtask, BeforeValidator(_migrate_subtask)]
    limit_s: float
    meet_at_s: float | None = None
    """For a meeting: the time of the mission until which all stay, unless they are `released`."""
    expected_s: float | None = None
    """How long it should take if nothing goes wrong."""


class Result(BaseModel, frozen=True):
    """An attempt's result. `text` is the observation, the failure or, with `asks`, a question."""

    subtask: str
    robot: str
    success: bool
    text: str = ""
    node: str = ""
    """For an inspection: the object that was actually inspected."""
    seen: tuple[str, ...] = ()
    """The objects that its detector reported during the attempt."""
    unseen_roads: tuple[str, ...] = ()
    """For a mapping: the regions toward which it could not see whether the road is open."""
    asks: bool = False
    is_cut_short: bool = False
    """Whether a restart interrupted it. The same robot may then try again."""
    no_route: bool = False
    """Whether it failed because the robot knew no open road to the target."""
    number: int = 0
    started: float = 0.0
    ended: float = 0.0


def _migrate_result(record: Any) -> Any:
    """Fill in `no_route` for a record from before that field, which has it only in the text."""
    if not isinstance(record, dict) or "no_route" in record:
        return record
    return record | {"no_route": "knows no open road" in str(record.get("text", ""))}


StoredResult = Annotated[Result, BeforeValidator(_migrate_result)]
"""A Result in a journal, a logbook or a report, which an earlier release may have written."""


class Reached(BaseModel, frozen=True):
    """The robot reached a region."""

    region: str


Entry = Change | StoredResult | Reached
"""An entry in a robot's log."""


class Orders(BaseModel, frozen=True):
    """A message to a robot, which abandons any work that is not in the `queue`."""

    mission: float
    """The mission's stamp, higher for a later one. Numbers and counts restart with each."""
    sent: float
    queue: tuple[Assignment, ...] = ()
    labels: tuple[str, ...] = ()
    """The object classes that the robot's detector should report."""
    acknowledged: int = 0
    """How many entries of the robot's log the coordinator has received."""
    first: int = 0
    news: tuple[Change, ...] = ()
    """The coordinator's graph changes, from index `first` on."""
    halt: bool = False
    """Whether the robot must stay where it is, even if it loses contact."""
    constraints: Constraints = Constraints()
    """They hold until later orders arrive, in contact or not. Keep-outs are located."""
    time_s: float = 0.0
    """The time of the mission at sending. The robot's own clock may be set to any other."""
    released: tuple[str, ...] = ()
    """The subtasks whose meetings have taken place."""


class Report(BaseModel, frozen=True, allow_inf_nan=False):
    """A robot's status message to the coordinator. Times are in seconds."""

    mission: float
    restarts: int
    """With `sent`, this orders reports, even if a restart has set the robot's clock back."""
    sent: float
    capabilities: Capabilities
    notice: str
    """The status of its repair, for the user, or empty."""
    position: Point
    battery_s: float
    working_on: int | None
    has_halted: bool
    acknowledged: int
    """How many of the coordinator's graph changes the robot has received."""
    first: int
    log: tuple[Entry, ...]
    """The robot's log, from index `first` on."""
    orders_sent: float | None = None
    """The `sent` of the orders that it follows. It will not follow older ones."""
    awaits_others: bool = False
    """Whether it is at the place of the meeting that it is working on."""
    needs_operator: bool = False
    """Whether its repair waits for a person to do the step in the `notice`."""


class Robot(Protocol):
    """The coordinator's end of the link to one robot."""

    @property
    def capabilities(self) -> Capabilities:
        """The robot's capabilities before any failure."""

    def send(self, orders: Orders) -> None:
        """Send orders, which may not arrive."""

    def receive(self) -> Sequence[Report]:
        """Return the reports that have come since the last call."""


class Team(Protocol):
    """A set of robots, with their prior map and a shared clock."""

    @property
    def robots(self) -> Sequence[Robot]:
        """The link to each robot."""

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
    """An object that the detector is tracking."""

    number: int
    label: str
    position: Point
    confidence: float


ROAD_SIGHT = 30.0
"""Metres. How far along a road a robot is trusted to see a block, unless it says NOT_SEEN."""

NOT_SEEN, NO_PATH, NOT_FACING = "not seen", "a failure to find a path", "a failure to turn"
"""What a Platform may report besides an obstacle. None of them closes a road."""


class BrokenDown(Exception):
    """One of a robot's systems has failed."""

    def __init__(self, part: System, text: str) -> None:
        super().__init__(text)
        self.part = part


class Platform(Protocol):
    """A robot's drive and sensors. Motion calls do not block. A failure raises BrokenDown."""

    def now(self) -> float:
        """Return the time, in seconds."""

    def position(self) -> Point:
        """Return the position in the team's frame, in metres."""

    def battery_s(self) -> float:
        """Return the remaining driving time, in seconds."""

    def navigate(self, goal: Point, leeway: float) -> None:
        """Start driving to a goal, at most `leeway` metres from the straight line to it."""

    def face(self, point: Point) -> None:
        """Begin to turn its camera toward a point."""

    def progress(self) -> str:
        """Return `moving`, `arrived`, or what blocks the path: an obstacle or a terrain."""

    def cancel(self) -> None:
        """Stop."""

    def map(self, toward: Sequence[Point], leeway: float) -> list[str | None]:
        """Scan around, and return what blocks the path to each point, or NOT_SEEN, or None."""

    def costmap(self) -> Grid | None:
        """Return the local occupancy grid, if the platform keeps one."""

    def set_labels(self, labels: Sequence[str]) -> None:
        """Tell the detector what to look for."""

    def tracks(self) -> list[Track]:
        """Return the tracks that are new, or more confident, since the last call."""

    def look(self, at: Point, label: str, question: str) -> str | None:
        """Answer a question about the object at a point, or return None if none is seen there."""


@runtime_checkable
class Avoider(Protocol):
    """A Platform that can plan round keep-outs. Any other is stopped if its path nears one."""

    def avoid(self, shape: "BaseGeometry | None") -> None:
        """Keep the paths from now on out of a shape."""


@runtime_checkable
class SlowSensing(Protocol):
    """A Platform whose vision takes real time. Each method yields until it is done."""

    def watch(self) -> Generator[None, None, float]:
        """Let the detector look at the present view, and return how wide that is, in radians."""

    def ask(self, label: str, question: str) -> Generator[None, None, str | None]:
        """Do as `Platform.look`."""


@runtime_checkable
class Carrier(Protocol):
    """A Platform that loads itself. Any other asks its operator."""

    def load(self, payload: str, carrier: str) -> str:
        """Take a payload from nearby, or off another robot. Return why not, or an empty string."""

    def unload(self, payload: str) -> str:
        """Put a payload down. Return why not, or an empty string."""


@runtime_checkable
class Rechargeable(Protocol):
    """A Platform that docks at a charger. Any other asks its operator."""

    def charge(self) -> str:
        """Start or go on charging. Return `charging`, `full`, or why it cannot."""
