"""Validates subtasks, and finds which robots could do them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from spine_lab.adapters.constraints import Constraints
from spine_lab.adapters.graph import GEOFENCE
from spine_lab.adapters.robot import Capabilities, Function, Subtask
from spine_lab.adapters.terrain import barred_from
from spine_lab.adapters.zone import Zone
from spine_lab.team.generation.plan import Situation
from spine_lab.team.refinement.behaviours import stand_off, vantage
from spine_lab.team.refinement.skills import SKILLS


def function_for(subtask: Subtask, robot: Capabilities) -> Function:
    """Return the function that a robot would run for a subtask: a UAV's, if it flies."""
    skill = SKILLS.get(subtask.function) if subtask.by_air_too and robot.flies else None
    return (skill and skill.by_air) or subtask.function


def zone_of(robot: Capabilities, situation: Situation) -> Zone:
    """Return the ground that a robot must keep out of."""
    areas = situation.constraints.keep_outs_for(robot.name, robot.platform)
    return Zone.of(areas, situation.graph, robot.flies)


class Infeasible(NamedTuple):
    """Why a robot cannot do a subtask. `text` is a phrase that follows the robot's name."""

    text: str
    no_route: bool = False
    """Whether it only lacks a known road, which exploring might find."""
    is_constraint: bool = False
    """Whether a keep-out, an order to stay idle or a time limit is the cause."""


class Feasibility:
    """Decides which robots can do which subtasks, in one situation."""

    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._reachable: dict[str, frozenset[str]] = {}
        self._zones = {name: zone_of(robot, situation) for name, robot in situation.team.items()}

    def capable_robots(self, subtask: Subtask) -> list[str]:
        """List the robots that could do a subtask now."""
        team = self._situation.team
        return [name for name, robot in team.items() if not self.why_not(subtask, robot)]

    def is_possible(self, subtask: Subtask) -> bool:
        """Return whether any robot could do a subtask now."""
        return not all(self.why_not(subtask, robot) for robot in self._situation.team.values())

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

    def is_barred(self, subtask: Subtask) -> bool:
        """Return whether constraints keep robots from a subtask, and no other may find a way."""
        reasons = self._reasons(subtask).values()
        return any(r.is_constraint for r in reasons) and not any(r.no_route for r in reasons)

    def explain(self, subtask: Subtask) -> str:
        """Return why each robot that is allowed to do a subtask cannot, as one message."""
        found = self._reasons(subtask)
        barred = {name: reason for name, reason in found.items() if reason.is_constraint}
        reasons = [f"{name} {reason.text}" for name, reason in (barred | found).items()]
        return "; ".join(reasons[:6]) or f"the team has no {' or '.join(subtask.robots)}"

    def why_not(self, subtask: Subtask, robot: Capabilities) -> Infeasible | None:
        """Return why a robot cannot do a subtask, or None if it can."""
        situation, graph = self._situation, self._situation.graph
        if not _is_allowed(subtask, robot):
            return Infeasible("is not asked for")
        earlier = situation.results.get(subtask.same_robot_as)
        if earlier and earlier.success and earlier.robot != robot.name:
            return Infeasible(f"is not {earlier.robot}, which began this")
        if not robot.functions:
            return Infeasible("is out of action")
        if function_for(subtask, robot) not in robot.functions:
            return Infeasible(f"cannot do {subtask.function}")
        if subtask.function == "pick_up" and not robot.capacity:
            return Infeasible("can carry nothing")
        if barred := self._constraint_against(subtask, robot):
            return Infeasible(barred, is_constraint=True)
        if robot.name in situation.relays and any(
            _is_allowed(subtask, other)
            for other in situation.team.values()
            if other.name != robot.name
        ):
            return Infeasible("holds its place as a relay")
        if robot.flies:
            return None
        if _is_at_a_point(subtask, situation):
            barred = barred_from(robot, graph, subtask.point) if subtask.point else ""
            return Infeasible(barred) if barred else None
        region = vantage(robot, graph, subtask.node)
        if barred := barred_from(robot, graph, region):
            return Infeasible(f"{barred} at {region}" if "cross" in barred else barred)
        zone, here = self._zones[robot.name], situation.regions[robot.name]
        if robot.name not in self._reachable:
            self._reachable[robot.name] = zone.reachable(graph, robot, here)
        if situation.skills[subtask.function].off_road or region in self._reachable[robot.name]:
            return None
        text = f"knows no open road to {region}"
        return Infeasible(f"{text} outside the keep-outs" if zone else text, no_route=True)

    def _constraint_against(self, subtask: Subtask, robot: Capabilities) -> str:
        situation, graph = self._situation, self._situation.graph
        constraints = situation.constraints
        if robot.is_among(constraints.idle_robots):
            return "must stay where it is"
        if (due_s := subtask.due_s(constraints)) is not None and situation.time_s > due_s:
            return f"has run out of time, since it was due by {due_s:.0f} s"
        if not self._zones[robot.name]:
            return ""
        places = [subtask.position(graph)]
        if not subtask.point:
            places.append(stand_off(places[0], graph[subtask.node]["coords"]))
        if any(map(self._zones[robot.name].bars, places)):
            areas = constraints.keep_outs_for(robot.name, robot.platform)
            zones = {area: Zone.of([area], graph, robot.flies) for area in areas}
            area = min(areas, key=lambda area: min(map(zones[area].distance, places)))
            return f"would have to enter {area}"
        return ""

    def _reasons(self, subtask: Subtask) -> dict[str, Infeasible]:
        """Return, by name, why each robot that is allowed to do a subtask cannot."""
        allowed = (robot for robot in self._situation.team.values() if _is_allowed(subtask, robot))
        reasons = {robot.name: self.why_not(subtask, robot) for robot in allowed}
        return {name: reason for name, reason in reasons.items() if reason}


def _is_allowed(subtask: Subtask, robot: Capabilities) -> bool:
    return not subtask.robots or robot.is_among(subtask.robots)


def _is_at_a_point(subtask: Subtask, situation: Situation) -> bool:
    target = situation.skills[subtask.function].target
    return target == "point" or (target == "any" and bool(subtask.point))


def grounding_error(subtask: Subtask, situation: Situation) -> str:
    """Return what is wrong with a subtask's function or its target, or an empty string."""
    graph, skill = situation.graph, situation.skills.get(subtask.function)
    if not skill:
        return (
            f"there is no skill {subtask.function[:80]!r}; there are: {', '.join(situation.skills)}"
        )
    if _is_at_a_point(subtask, situation):
        if not subtask.point:
            return "it needs x and y"
    elif subtask.node not in graph:
        return f"there is no node {subtask.node!r}"
    elif skill.target not in ("any", graph[subtask.node]["kind"]):
        return f"{subtask.node} is no {skill.target}"
    if graph.geofence and not graph.within_geofence(subtask.position(graph)):
        return f"it lies outside {GEOFENCE}"
    return skill.check(subtask, graph)


def constraint_errors(constraints: Constraints, situation: Situation) -> list[str]:
    """List the names in some constraints that are no node, robot or platform of the team."""
    names = {name for robot in situation.team.values() for name in (robot.name, robot.platform)}
    return list(constraints.errors(situation.graph, names))


def find_cycle(subtasks: Iterable[Subtask]) -> list[str]:
    """Return the ids of one dependency cycle, or an empty list."""
    by_id = {s.id: s for s in subtasks if s.after or s.together_with}
    # A meeting starts only once all that any of its subtasks waits for has ended.
    waits_for = {
        s.id: [
            n for other in (s.id, *s.together_with) if other in by_id for n in by_id[other].after
        ]
        for s in by_id.values()
    }
    try:
        TopologicalSorter(waits_for).prepare()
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
        links = {"comes after": subtask.after, "is together with": subtask.together_with}
        links["has the same robot as"] = (subtask.same_robot_as,) if subtask.same_robot_as else ()
        if unknown := [
            f"it {link} {name!r}"
            for link, names in links.items()
            for name in names
            if name not in ids and name not in situation.results
        ]:
            yield f"{subtask.id}: {unknown[0]}, which is no subtask"
        elif error := grounding_error(subtask, situation):
            yield f"{subtask.id}: {error}"
        elif feasibility.awaits_a_repair(subtask):
            continue
        elif not feasibility.is_possible(subtask) and not (explores and subtask.after):
            why = feasibility.explain(subtask)
            if feasibility.robots_without_route(subtask):
                why += "; explore_to_node looks for a way"
            yield f"{subtask.id}: nobody can do it: {why}"
