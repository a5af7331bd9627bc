"""Collects the subtasks and the answer during one evaluation of a mission."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from spine_lab.adapters.graph import Point
from spine_lab.adapters.robot import Subtask
from spine_lab.team.generation.plan import Answer, Count, Found, Plan, Road, Situation
from spine_lab.team.generation.validation import Feasibility, zone_of
from spine_lab.team.generation.wording import Wording, sentence
from spine_lab.team.goals import Goal, Place
from spine_lab.team.refinement.behaviours import stand_off

Status = Literal["pending", "done", "failed"]
T = TypeVar("T")

MAX_REGION_OFFSET = 10.0
"""Metres. For an object further than this from its region, robots go to its own position."""

SENSOR_RANGE = 15.0
"""Metres. It is assumed for a robot that states none."""

DETOUR = 1.5
"""A way back is estimated at this multiple of the straight line."""


class Due(NamedTuple):
    """When a later step must end and, if that step is a return, where."""

    by_s: float
    at: Place | None = None


@dataclass
class Progress:
    """How far a step has got. `waits_for` lists the subtasks that end it, or is None if unknown."""

    status: Status = "done"
    waits_for: tuple[str, ...] | None = ()
    robot: str = ""
    """Who did it, if it was one robot's journey, which the next step may continue."""
    holds: bool | None = True
    """As the test of an If. None means that the robots could not tell."""
    reason: str = ""
    """Why a subtask failed, in words."""


def merge_parallel(states: list[Progress]) -> Progress:
    """Return the combined progress of steps that run in parallel."""
    statuses = {state.status for state in states}
    is_known = all(state.waits_for is not None for state in states) and "failed" not in statuses
    status: Status = "done"
    if "pending" in statuses:
        status = "pending"
    elif "failed" in statuses:
        status = "failed"
    return Progress(
        status,
        tuple(name for state in states for name in state.waits_for or ()) if is_known else None,
        states[0].robot if len(states) == 1 else "",
    )


class PlanBuilder:
    """Collects the subtasks, the detectors' labels, and the parts of the answer."""

    def __init__(self, situation: Situation) -> None:
        self.situation, self.graph = situation, situation.graph
        self.home = self.graph.start
        self.feasibility = Feasibility(situation)
        self._zones = {name: zone_of(robot, situation) for name, robot in situation.team.items()}
        self.words = Wording(situation.graph, situation.team)
        self.subtasks: dict[str, Subtask] = {}
        self.labels: set[str] = set()
        self.counts: list[Count] = []
        self.roads: list[Road] = []
        self.due: Due | None = None
        """What follows the goal that is being evaluated."""
        self.inspections: dict[str, tuple[str, str]] = {}
        """By object, the question and the report of the inspection that was last required."""
        self._allowed: dict[object, list[str]] = {}
        self._found: dict[str, Found] = {}
        self._sentences: dict[str, bool] = {}
        """Each with whether it is a yes or a no, which the answer starts with."""

    def plan(self, state: Progress) -> Plan:
        """Return the subtasks or, if the whole mission is no longer pending, the answer."""
        if state.status == "pending":
            return Plan(subtasks=list(self.subtasks.values()), labels=sorted(self.labels))
        sentences = sorted(self._sentences, key=lambda text: not self._sentences[text])
        answer = Answer(
            outcome="done" if state.status == "done" else "impossible",
            text=" ".join(sentences) or "There was nothing to do.",
            counts=self.counts,
            objects=list(self._found.values()),
            blocked_roads=list(dict.fromkeys(self.roads)),
        )
        return Plan(answer=answer)

    def say(self, text: str, first: bool = False) -> None:
        """Add a sentence to the answer, once."""
        self._sentences.setdefault(sentence(text), first)

    def report_objects(self, names: Iterable[str]) -> None:
        """Add objects to the answer's data."""
        self._found |= {name: Found.on(self.graph, name) for name in names}

    def settle(self, key: str, choose: Callable[[], T]) -> T:
        """Make a choice once, so that it does not change as the robots move."""
        if key not in self.situation.settled:
            self.situation.settled[key] = choose()
        choice: T = self.situation.settled[key]
        return choice

    def allowed(self, goal: Goal) -> list[str]:
        """List the robots that may do a goal."""
        if (key := (goal.robots, goal.not_robots)) not in self._allowed:
            banned = (*goal.not_robots, *self.situation.constraints.idle_robots)
            self._allowed[key] = [
                name
                for name, robot in self.situation.team.items()
                if (not goal.robots or robot.is_among(goal.robots)) and not robot.is_among(banned)
            ]
        return self._allowed[key]

    def working(self, robots: Iterable[str]) -> list[str]:
        """List those of some robots that are not out of action for good."""
        team = self.situation.team
        return [name for name in robots if team[name].functions or team[name].mending]

    def position(self, robot: str) -> Point:
        """Return where a robot last said that it was."""
        situation = self.situation
        return situation.positions.get(robot) or self.graph.position(situation.regions[robot])

    def is_in_sight(self, name: str, place: Place) -> bool:
        """Return whether an object is within the team's longest sensor range of a place."""
        ranges = (robot.sensor_range or SENSOR_RANGE for robot in self.situation.team.values())
        return math.dist(self.graph.position(name), self.graph.position(place)) <= max(ranges)

    def destination(self, place: Place) -> Place:
        """Return where a robot goes to be at a place: for an object, its region if that is near."""
        if not isinstance(place, str):
            return place
        region, at = self.graph.region_of(place), self.graph.position(place)
        return region if math.dist(self.graph.position(region), at) <= MAX_REGION_OFFSET else at

    def kept_out(self, regions: Sequence[Place], goal: Goal) -> list[Place]:
        """List the regions and points that are in a keep-out for every robot that may do a goal."""
        if not self.situation.constraints.keep_out:
            return []
        points = np.reshape([*map(self.graph.position, regions)], (-1, 2))
        is_barred = np.ones(len(regions), bool)
        for zone in {self._zones[robot] for robot in self.allowed(goal)}:
            is_barred &= zone.bars_each(points)
        return list(itertools.compress(regions, is_barred))

    def is_kept_out(self, place: Place, goal: Goal) -> bool:
        """Return whether a place is in a keep-out for every robot that may do a goal."""
        if not self.situation.constraints.keep_out:
            return False
        points = {at := self.graph.position(place)}
        if isinstance(place, str):
            points = {
                centre := self.graph.position(self.graph.region_of(place)),
                stand_off(centre, at),
            }
        zones = {self._zones[robot] for robot in self.allowed(goal)}
        return all(any(map(zone.bars, points)) for zone in zones)

    def subtask(self, goal: Goal, name: str, function: str, at: Place, **details: Any) -> Subtask:
        """Return a subtask with a goal's robots, time window and priority."""
        is_restricted = goal.robots or goal.not_robots
        fields = {
            "node" if isinstance(at, str) else "point": at,
            "robots": tuple(self.allowed(goal)) if is_restricted else (),
            "not_before_s": goal.not_before_s,
            "by_s": self._end_of(goal, function, at),
            "priority": goal.priority,
        }
        return Subtask(id=name, function=function, **fields | details)

    def shared(self, goal: Goal, name: str) -> str:
        """Return the id of a subtask that all goals with these robots and this start share."""
        if goal.robots or goal.not_robots:
            name += f" by {' or '.join(self.allowed(goal))}"
        return f"{name} from {goal.not_before_s:g} s" if goal.not_before_s else name

    def require(self, subtask: Subtask) -> Progress:
        """Add a subtask, preceded by an exploration if no robot knows a road to its region."""
        results = self.situation.results
        result = results.get(subtask.id)
        if result and result.success:
            if subtask.function == "ugv_inspect":
                for name in (subtask.node, self.graph.resolve(result.node)):
                    self.inspections[name] = subtask.query, result.text
            return Progress(robot=result.robot)
        exploration = self._exploration_for(subtask) if subtask.node else None
        tried = results.get(exploration.id) if exploration else None
        if failure := (tried if tried and not tried.success else result):
            return Progress("failed", None, reason=self.words.plain(failure.text))
        if exploration and not tried:
            self._add(exploration)
            subtask = subtask.model_copy(update={"after": (*subtask.after, exploration.id)})
        self._add(subtask)
        return Progress("pending", (subtask.id,))

    def demand(self, subtask: Subtask, what: str) -> Progress:
        """Require a subtask and, if it has failed, say that the team could not do `what`."""
        state = self.require(subtask)
        if state.status == "failed":
            self.say(f"could not {what}: {state.reason}")
        return state

    def _end_of(self, goal: Goal, function: str, at: Place) -> float | None:
        """Return when a subtask must end. A look must leave the time to get back from it."""
        if not self.due:
            return goal.by_s
        by_s, team = self.due.by_s, self.situation.team
        if self.due.at and function in ("ugv_map_region", "ugv_inspect"):
            speed = min(team[robot].speed for robot in self.allowed(goal))
            by_s -= round(
                DETOUR
                * math.dist(self.graph.position(at), self.graph.position(self.due.at))
                / speed
            )
        return min(max(by_s, goal.not_before_s + 1), goal.by_s or math.inf)

    def _add(self, subtask: Subtask) -> None:
        """Add a subtask. One that goals share gets the earlier end and the higher priority."""
        first = self.subtasks.setdefault(subtask.id, subtask)
        if (first.by_s, first.priority) != (subtask.by_s, subtask.priority):
            by_s = min(filter(None, (first.by_s, subtask.by_s)), default=None)
            update = {"by_s": by_s, "priority": max(first.priority, subtask.priority)}
            self.subtasks[subtask.id] = first.model_copy(update=update)

    def _exploration_for(self, subtask: Subtask) -> Subtask | None:
        if self.feasibility.is_possible(subtask):
            return None
        region = self.graph.region_of(subtask.node)
        robots = tuple(self.feasibility.robots_without_route(subtask))
        exploration = Subtask(
            id=f"way to {region} for {' or '.join(robots)}",
            function="explore_to_node",
            node=region,
            robots=robots,
            after=subtask.after,
            not_before_s=subtask.not_before_s,
            by_s=subtask.by_s,
            priority=subtask.priority,
        )
        return exploration if robots else None
