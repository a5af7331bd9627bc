"""Whether subtasks make sense, and which robots could do them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import networkx as nx

from spine_lab.adapters.graph import GEOFENCE
from spine_lab.adapters.robot import Capabilities, Function, Subtask
from spine_lab.team.generation.plan import Situation

_BY_AIR: dict[Function, Function] = {
    "ugv_map_region": "uav_map",
    "ugv_explore_to_coord": "uav_explore_to",
}
_TO_A_POINT = ("ugv_explore_to_coord", "uav_explore_to")


def function_for(subtask: Subtask, robot: Capabilities) -> Function:
    """Return the function as which a robot would do a subtask."""
    is_by_air = subtask.by_air_too and robot.flies
    return _BY_AIR.get(subtask.function, subtask.function) if is_by_air else subtask.function


class Infeasible(NamedTuple):
    """Why a robot cannot do a subtask. `text` is a phrase that follows the robot's name."""

    text: str
    no_route: bool = False
    """Whether it only lacks a known road, which exploring might find."""


class Fitness:
    """Says, for one situation, why a robot cannot do a subtask."""

    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._reach: dict[str, set[str]] = {}

    def able(self, subtask: Subtask) -> list[str]:
        """List the robots that could do a subtask now."""
        return [
            name for name, robot in self._situation.team.items() if not self.bar(subtask, robot)
        ]

    def awaits_a_repair(self, subtask: Subtask) -> bool:
        """Say whether a robot that is being repaired could do a subtask afterwards."""
        return any(
            not self.bar(subtask, robot.model_copy(update={"functions": robot.mending}))
            for robot in self._situation.team.values()
            if robot.mending
        )

    def robots_without_route(self, subtask: Subtask) -> list[str]:
        """List the robots that could do a subtask if they knew a road to it."""
        return [name for name, reason in self._reasons(subtask).items() if reason.no_route]

    def explain(self, subtask: Subtask) -> str:
        """Say why none of the robots that may do a subtask can."""
        reasons = [f"{name} {reason.text}" for name, reason in self._reasons(subtask).items()]
        return "; ".join(reasons[:6]) or f"the team has no {' or '.join(subtask.robots)}"

    def bar(self, subtask: Subtask, robot: Capabilities) -> Infeasible | None:
        """Return why a robot cannot do a subtask, or None if it can."""
        graph = self._situation.graph
        if not _may(subtask, robot):
            return Infeasible("is not asked for")
        if not robot.functions:
            return Infeasible("is out of action")
        if function_for(subtask, robot) not in robot.functions:
            return Infeasible(f"cannot do {subtask.function}")
        others = (other for other in self._situation.team.values() if other.name != robot.name)
        if robot.name in self._situation.relays and any(_may(subtask, other) for other in others):
            return Infeasible("holds its place as a relay")
        if robot.flies or subtask.function in _TO_A_POINT:
            return None
        region = graph.region_of(subtask.node)
        if impassable := graph.terrain(region) - robot.crosses:
            return Infeasible(f"cannot cross the {min(impassable)} at {region}")
        if robot.name not in self._reach:
            here = self._situation.regions[robot.name]
            self._reach[robot.name] = nx.node_connected_component(graph.roads(robot.crosses), here)
        if subtask.function == "explore_to_node" or region in self._reach[robot.name]:
            return None
        return Infeasible(f"knows no open road to {region}", no_route=True)

    def _reasons(self, subtask: Subtask) -> dict[str, Infeasible]:
        """Return, by name, why each robot that is allowed to do a subtask cannot."""
        allowed = (robot for robot in self._situation.team.values() if _may(subtask, robot))
        reasons = {robot.name: self.bar(subtask, robot) for robot in allowed}
        return {name: reason for name, reason in reasons.items() if reason}


def _may(subtask: Subtask, robot: Capabilities) -> bool:
    return not subtask.robots or not {robot.name, robot.platform}.isdisjoint(subtask.robots)


def ungrounded(subtask: Subtask, situation: Situation) -> str:
    """Say what is wrong with a subtask's arguments, or nothing."""
    graph, wanted = situation.graph, "object" if subtask.function == "ugv_inspect" else "region"
    if subtask.function in _TO_A_POINT:
        if not (goal := subtask.point):
            return "it needs x and y"
    elif subtask.node not in graph:
        return f"there is no node {subtask.node!r}"
    elif graph[subtask.node]["kind"] != wanted:
        return f"{subtask.node} is no {wanted}"
    else:
        goal = graph[graph.region_of(subtask.node)]["coords"]
    return "" if graph.within_geofence(goal) else f"it lies outside {GEOFENCE}"


def circle_in(subtasks: Iterable[Subtask]) -> list[str]:
    """Return the ids of some subtasks that wait for each other, if any do."""
    try:
        TopologicalSorter({subtask.id: subtask.after for subtask in subtasks}).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def problems(subtasks: Sequence[Subtask], situation: Situation) -> Iterator[str]:
    """Yield all that is wrong with a plan: its names, its order, its grounding and its robots."""
    ids, fitness = Counter(subtask.id for subtask in subtasks), Fitness(situation)
    yield from (f"the id {name!r} is used twice" for name, count in ids.items() if count > 1)
    if circle := circle_in(subtasks):
        yield f"these wait for each other: {' > '.join(circle)}"
    explores = any(
        subtask.function in ("explore_to_node", "ugv_explore_to_coord") for subtask in subtasks
    )
    for subtask in subtasks:
        if unknown := [
            name for name in subtask.after if name not in ids and name not in situation.results
        ]:
            yield f"{subtask.id}: it comes after {unknown[0]!r}, which is no subtask"
        elif wrong := ungrounded(subtask, situation):
            yield f"{subtask.id}: {wrong}"
        elif fitness.awaits_a_repair(subtask):
            continue
        elif not fitness.able(subtask) and not (explores and subtask.after):
            why = fitness.explain(subtask)
            if fitness.robots_without_route(subtask):
                why += "; explore_to_node looks for a way"
            yield f"{subtask.id}: nobody can do it: {why}"
