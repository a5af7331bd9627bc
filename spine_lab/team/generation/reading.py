"""Reads a parsed mission against the results so far: what is wanted now, or else the answer."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spine_lab.adapters.graph import Point
from spine_lab.adapters.robot import Function, Subtask
from spine_lab.adapters.vocabulary import LABELS
from spine_lab.team.generation.agenda import Agenda, State, together
from spine_lab.team.generation.clauses import Action, Block, Item, Kind
from spine_lab.team.generation.plan import Count, Plan, Road, Situation

SURE = 0.6
"""A detection that is less sure than this is inspected before it counts."""


def read(blocks: Mapping[int, Block], situation: Situation) -> Plan:
    """Return the plan for some requests, by their numbers, which go on side by side."""
    reading = _Reading(situation)
    states = [reading.block(block, (), str(number)) for number, block in blocks.items()]
    return reading.agenda.plan(together(states))


class _Reading:
    """One pass. A `path` says where in the mission a clause stands, and so names its subtasks."""

    def __init__(self, situation: Situation) -> None:
        self._team, self._graph, self.agenda = situation.team, situation.graph, Agenda(situation)

    def block(self, block: Block, after: tuple[str, ...], path: str) -> State:
        """Read stage after stage, as far ahead as it is known what each must wait for."""
        state, pending = State(waits_for=after), False
        for number, stage in enumerate(block, start=1):
            if state.status == "failed":
                self.agenda.said.append("What was to follow was not begun.")
            if state.waits_for is None or state.status == "failed":
                break
            pending |= state.status == "pending"
            items = enumerate(stage, start=1)
            state = together([self._item(item, state, f"{path}.{number}.{n}") for n, item in items])
        return replace(state, status="pending") if pending else state

    def _item(self, item: Item, before: State, path: str) -> State:
        after = before.waits_for or ()
        if isinstance(item, list):
            return self.block(item, after, path)
        if isinstance(item, Action):
            is_one_journey = item.verb == "go" and len(item.targets) == 1 and not item.each
            if is_one_journey and before.robot and before.robot in (item.robots or self._team):
                item = replace(item, robots=(before.robot,))
            elif is_one_journey and item.returns and not item.robots:
                item = replace(item, robots=self.agenda.movers(after), each=not after)
            return self._action(item, after, path)
        test = self._action(item.test, after, path)
        if test.status != "done":
            return replace(test, waits_for=None)
        is_met = any(not item.attribute or self._has(n, (item.attribute,)) for n in test.objects)
        branch, letter = (item.then, "a") if is_met else (item.otherwise, "b")
        return self.block(branch, after, path + letter)

    def _action(self, action: Action, after: tuple[str, ...], path: str) -> State:
        if action.kind:
            return self._seek(action, action.kind, after)
        if action.verb == "roads":
            return self._check_roads(action, after)
        crews = [(name,) for name in action.robots] if action.each else [action.robots]
        errands = itertools.product(action.targets, crews or [()])
        return together([self._errand(action, to, crew, after, path) for to, crew in errands])

    def _errand(
        self,
        action: Action,
        target: str | Point,
        crew: tuple[str, ...],
        after: tuple[str, ...],
        path: str,
    ) -> State:
        """Do one verb on one target, and say how it went."""
        agenda, graph = self.agenda, self._graph
        if (
            action.verb == "inspect"
            and isinstance(target, str)
            and graph[target]["kind"] == "object"
        ):
            state = agenda.inspect(f"{path} inspect", target, action.query, crew, after)
            agenda.tell_of(state.objects)
            return state
        node = graph.region_of(target) if isinstance(target, str) else ""
        place = node or "({:g}, {:g})".format(*target)
        name = f"{path} {action.verb} {place}" + f" by {''.join(crew)}" * action.each
        details: dict[str, Any] = {"robots": crew, "after": after, "holds": action.verb == "hold"}
        goes = action.verb in ("go", "hold")
        by_air = not goes or all(
            r in self._team and self._team[r].flies for r in crew or self._team
        )
        function: Function = "ugv_map_region" if by_air else "ugv_navigate"
        if not isinstance(target, str):
            function, details["point"] = "ugv_explore_to_coord", target
        if not goes:
            agenda.labels.update(LABELS, (graph[n]["label"] for n in graph.names("object")))
        state = agenda.want(
            Subtask(id=name, function=function, node=node, by_air_too=by_air, **details)
        )
        if state.status == "done":
            agenda.said.append(f"{state.robot} {'reached' if goes else 'mapped'} {place}.")
            if node and not goes:
                state.objects = [n for n in graph.graph[node] if graph[n]["kind"] == "object"]
                agenda.tell_of(state.objects)
        return state if action.verb == "go" else replace(state, robot="")

    def _survey(
        self, regions: tuple[str, ...], action: Action, after: tuple[str, ...], topic: str
    ) -> list[State]:
        """Look round some regions, or all that are on the map. One out of reach is reported."""
        known = [r for r in self._graph.names("region") if self._graph[r]["confidence"] == 1]
        details: dict[str, Any] = {"robots": action.robots, "after": after, "by_air_too": True}
        surveys = (
            Subtask(id=f"search {r} for {topic}", function="ugv_map_region", node=r, **details)
            for r in regions or known
        )
        states = [self.agenda.want(survey) for survey in surveys]
        is_hopeless = all(state.status == "failed" for state in states)
        return states if is_hopeless else [state for state in states if state.status != "failed"]

    def _seek(self, action: Action, kind: Kind, after: tuple[str, ...]) -> State:
        """Search for a kind of object, and inspect those of which more must be known."""
        agenda, graph = self.agenda, self._graph
        agenda.labels.add(kind.label)
        states, matches, before = [], [], agenda.mark()
        for name in graph.names("object"):
            node = graph[name]
            if node["label"] != kind.label:
                continue
            if kind.regions and graph.region_of(name) not in kind.regions:
                continue
            if kind.attributes or node["confidence"] < SURE or action.verb == "inspect":
                crew = action.robots if action.verb == "inspect" else action.inspectors
                query = action.query or "Describe it."
                states.append(agenda.inspect("inspect", name, query, crew, after))
                if states[-1].status != "done":
                    continue
            if node.get("note", "") is not None and self._has(name, kind.attributes):
                matches.append(name)
        if matches and not kind.wants_all and not after:
            agenda.go_back_to(before)
            matches = matches[:1]
        else:
            state = together([*states, *self._survey(kind.regions, action, after, kind.label)])
            if state.status != "done":
                return replace(state, waits_for=None)
        if action.verb == "count":
            agenda.counts.append(Count(what=str(kind), number=len(matches)))
        if action.verb == "count" or not matches:
            agenda.said.append(f"Found {len(matches)} of: {kind}.")
        agenda.tell_of(matches)
        return State(objects=matches)

    def _check_roads(self, action: Action, after: tuple[str, ...]) -> State:
        ends = tuple(str(target) for target in action.targets)
        state = together(self._survey(ends[:1], action, after, "blocked roads"))
        if state.status == "done":
            roads = self._graph.blocked_roads()
            blocked = [road for road in roads if not ends or set(road) == set(ends)]
            self.agenda.roads += [Road(one=one, other=other) for one, other in blocked]
            self.agenda.said.append(
                f"Blocked: {', '.join(map(' to '.join, blocked)) or 'no road'}."
            )
            state.objects = [one for one, _ in blocked]
        return state

    def _has(self, name: str, attributes: tuple[str, ...]) -> bool:
        note = re.sub(r"\b(?:not|no) \w+", "", (self._graph[name].get("note") or "").lower())
        return set(attributes) <= set(re.findall(r"\w+", note))
