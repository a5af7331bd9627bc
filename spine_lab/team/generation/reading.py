"""Reads a parsed mission against the results so far: what is wanted now, or else the answer."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spine_lab.adapters.graph import Point, format_point
from spine_lab.adapters.robot import Function, Subtask
from spine_lab.adapters.vocabulary import LABELS
from spine_lab.team.generation.agenda import Agenda, State, together
from spine_lab.team.generation.clauses import Action, Block, Item
from spine_lab.team.generation.plan import Plan, Situation
from spine_lab.team.generation.search import Search

CLOSE_BY = 10.0
"""To go to an object that is further from its region, in metres, is to go to its own point."""


def read(blocks: Mapping[int, Block], situation: Situation) -> Plan:
    """Return the plan for some requests, by their numbers, which go on side by side."""
    reading = _Reading(situation)
    states = [reading.block(block, (), str(number)) for number, block in blocks.items()]
    return reading.agenda.plan(together(states))


class _Reading:
    """One pass. A `path` says where in the mission a clause stands, and so names its subtasks."""

    def __init__(self, situation: Situation) -> None:
        self._team, self._graph, self.agenda = situation.team, situation.graph, Agenda(situation)
        self._search = Search(self.agenda, situation.graph)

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
            elif is_one_journey and item.returns and len(item.robots) != 1:
                if after:
                    return State("pending", None)
                movers = [r for r in self.agenda.movers() if r in (item.robots or self._team)]
                item = replace(item, robots=tuple(movers) or item.robots, each=bool(movers))
            return self._action(item, after, path)
        test = self._action(item.test, after, path)
        if test.status != "done":
            return replace(test, waits_for=None)
        verdicts = [self._search.has(name, item.attribute) for name in test.objects]
        if None in verdicts and not any(verdicts):
            return State("failed", None)
        branch, letter = (item.then, "a") if any(verdicts) else (item.otherwise, "b")
        return self.block(branch, after, path + letter)

    def _action(self, action: Action, after: tuple[str, ...], path: str) -> State:
        if action.kind:
            return self._search.seek(action, action.kind, after)
        if action.verb == "roads":
            return self._search.check_roads(action, after)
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
            state = agenda.inspect(path, target, action.query, crew, after)
            agenda.tell_of(state.objects)
            return state
        place = target if isinstance(target, str) else format_point(target)
        node = target if isinstance(target := self._destination(target), str) else ""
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

    def _destination(self, target: str | Point) -> str | Point:
        if not isinstance(target, str):
            return target
        region, at = self._graph.region_of(target), self._graph[target]["coords"]
        return region if math.dist(self._graph[region]["coords"], at) <= CLOSE_BY else at
