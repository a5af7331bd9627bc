"""Validates subtasks, and finds which robots could do them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import networkx as nx

from spine_lab.adapters.graph import GEOFENCE
from spine_lab.adapters.robot import Capabilities, Function, Subtask
from spine_lab.team.generation.plan import Situation

_UAV_EQUIVALENT: dict[Function, Function] = {
    "ugv_map_region": "uav_map",
    "ugv_explore_to_coord": "uav_explore_to",
}
_POINT_FUNCTIONS = ("ugv_explore_to_coord", "uav_explore_to")


def function_for(subtask: Subtask, robot: Capabilities) -> Function:
    """Return the function that a robot would run for a subtask: a UAV's, if it flies."""
    is_by_air = subtask.by_air_too and robot.flies
    return (
        _UAV_EQUIVALENT.get(subtask.function, subtask.function) if is_by_air else subtask.function
    )


class Infeasible(NamedTuple):
    """Why a robot cannot do a subtask. `text` is a phrase that follows the robot's name."""

    text: str
    no_route: bool = False
    """Whether it only lacks a known road, which exploring might find."""


class Feasibility:
    """Decides which robots can do which subtasks, in one situation."""

    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._reachable: dict[str, set[str]] = {}

    def capable_robots(self, subtask: Subtask) -> list[str]:
        """List the robots that could do a subtask now."""
        return [
            name for name, robot in self._situation.team.items() if not self.why_not(subtask, robot)
        ]

    def awaits_a_repair(self, subtask: Subtask) -> bool:
        """Return whether a robot under repair could do a subtask once it is repaired."""
        return any(
            not self.why_not(subtask, robot.model_copy(update={"functions": robot.mending}))
            for robot in self._situation.team.values()
            if robot.mending
        )

    def robots_without_route(self, subtask: Subtask) -> list[str]:
        """List the robots that could do a subtask if they knew a road to it."""
        return [name for name, reason in self._reasons(subtask).items() if reason.no_route]

    def explain(self, subtask: Subtask) -> str:
        """Return why each robot that is allowed to do a subtask cannot, as one message."""
        reasons = [f"{name} {reason.text}" for name, reason in self._reasons(subtask).items()]
        return "; ".join(reasons[:6]) or f"the team has no {' or '.join(subtask.robots)}"

    def why_not(self, subtask: Subtask, robot: Capabilities) -> Infeasible | None:
        """Return why a robot cannot do a subtask, or None if it can."""
        graph = self._situation.graph
        if not _is_allowed(subtask, robot):
            return Infeasible("is not asked for")
        if not robot.functions:
            return Infeasible("is out of action")
        if function_for(subtask, robot) not in robot.functions:
            return Infeasible(f"cannot do {subtask.function}")
        others = (other for other in self._situation.team.values() if other.name != robot.name)
        if robot.name in self._situation.relays and any(
            _is_allowed(subtask, other) for other in others
        ):
            return Infeasible("holds its place as a relay")
        if robot.flies or subtask.function in _POINT_FUNCTIONS:
            return None
        region = graph.region_of(subtask.node)
        if impassable := graph.terrain(region) - robot.crosses:
            return Infeasible(f"cannot cross the {min(impassable)} at {region}")
        if robot.name not in self._reachable:
            here = self._situation.regions[robot.name]
            self._reachable[robot.name] = nx.node_connected_component(
                graph.roads(robot.crosses), here
            )
        if subtask.function == "explore_to_node" or region in self._reachable[robot.name]:
            return None
        return Infeasible(f"knows no open road to {region}", no_route=True)

    def _reasons(self, subtask: Subtask) -> dict[str, Infeasible]:
        """Return, by name, why each robot that is allowed to do a subtask cannot."""
        allowed = (robot for robot in self._situation.team.values() if _is_allowed(subtask, robot))
        reasons = {robot.name: self.why_not(subtask, robot) for robot in allowed}
        return {name: reason for name, reason in reasons.items() if reason}


def _is_allowed(subtask: Subtask, robot: Capabilities) -> bool:
    return not subtask.robots or not {robot.name, robot.platform}.isdisjoint(subtask.robots)


def grounding_error(subtask: Subtask, situation: Situation) -> str:
    """Return what is wrong with a subtask's target, or an empty string."""
    graph, wanted = situation.graph, "object" if subtask.function == "ugv_inspect" else "region"
    if subtask.function in _POINT_FUNCTIONS:
        if not (goal := subtask.point):
            return "it needs x and y"
    elif subtask.node not in graph:
        return f"there is no node {subtask.node!r}"
    elif graph[subtask.node]["kind"] != wanted:
        return f"{subtask.node} is no {wanted}"
    else:
        goal = graph[graph.region_of(subtask.node)]["coords"]
    return "" if graph.within_geofence(goal) else f"it lies outside {GEOFENCE}"


def find_cycle(subtasks: Iterable[Subtask]) -> list[str]:
    """Return the ids of one dependency cycle, or an empty list."""
    try:
        TopologicalSorter({subtask.id: subtask.after for subtask in subtasks}).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def plan_errors(subtasks: Sequence[Subtask], situation: Situation) -> Iterator[str]:
    """Yield every error in a plan: in its ids, order, targets and feasibility."""
    ids, feasibility = Counter(subtask.id for subtask in subtasks), Feasibility(situation)
    yield from (f"the id {name!r} is used twice" for name, count in ids.items() if count > 1)
    if cycle := find_cycle(subtasks):
        yield f"these wait for each other: {' > '.join(cycle)}"
    explores = any(
        subtask.function in ("explore_to_node", "ugv_explore_to_coord") for subtask in subtasks
    )
    for subtask in subtasks:
        if unknown := [
            name for name in subtask.after if name not in ids and name not in situation.results
        ]:
            yield f"{subtask.id}: it comes after {unknown[0]!r}, which is no subtask"
        elif error := grounding_error(subtask, situation):
            yield f"{subtask.id}: {error}"
        elif feasibility.awaits_a_repair(subtask):
            continue
        elif not feasibility.capable_robots(subtask) and not (explores and subtask.after):
            why = feasibility.explain(subtask)
            if feasibility.robots_without_route(subtask):
                why += "; explore_to_node looks for a way"
            yield f"{subtask.id}: nobody can do it: {why}"
