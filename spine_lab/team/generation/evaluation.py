"""Evaluates a parsed mission against the results so far, to get subtasks or the answer."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spine_lab.adapters.graph import Point, format_point
from spine_lab.adapters.robot import Function, Subtask
from spine_lab.adapters.vocabulary import LABELS
from spine_lab.team.generation.clauses import Action, Block, Item
from spine_lab.team.generation.plan import Plan, Situation
from spine_lab.team.generation.plan_builder import ClauseState, PlanBuilder, merge_parallel
from spine_lab.team.generation.search import Search

MAX_REGION_OFFSET = 10.0
"""Metres. For an object further than this from its region, robots go to its own position."""


def evaluate(blocks: Mapping[int, Block], situation: Situation) -> Plan:
    """Return the plan for some parsed requests, keyed by number. They run in parallel."""
    evaluator = _Evaluator(situation)
    states = [evaluator.block(block, (), str(number)) for number, block in blocks.items()]
    return evaluator.builder.plan(merge_parallel(states))


class _Evaluator:
    """One pass over a mission. A `path` is a clause's position, and prefixes its subtask ids."""

    def __init__(self, situation: Situation) -> None:
        self._team, self._graph, self.builder = (
            situation.team,
            situation.graph,
            PlanBuilder(situation),
        )
        self._search = Search(self.builder, situation.graph)

    def block(self, block: Block, after: tuple[str, ...], path: str) -> ClauseState:
        """Evaluate stages in order, for as long as each one's dependencies are known."""
        state, pending = ClauseState(waits_for=after), False
        for number, stage in enumerate(block, start=1):
            if state.status == "failed":
                self.builder.sentences.append("What was to follow was not begun.")
            if state.waits_for is None or state.status == "failed":
                break
            pending |= state.status == "pending"
            items = enumerate(stage, start=1)
            state = merge_parallel(
                [self._item(item, state, f"{path}.{number}.{n}") for n, item in items]
            )
        return replace(state, status="pending") if pending else state

    def _item(self, item: Item, before: ClauseState, path: str) -> ClauseState:
        after = before.waits_for or ()
        if isinstance(item, list):
            return self.block(item, after, path)
        if isinstance(item, Action):
            is_one_journey = item.verb == "go" and len(item.targets) == 1 and not item.each
            if is_one_journey and before.robot and before.robot in (item.robots or self._team):
                item = replace(item, robots=(before.robot,))
            elif is_one_journey and item.returns and len(item.robots) != 1:
                if after:
                    return ClauseState("pending", None)
                movers = [
                    r for r in self.builder.active_robots() if r in (item.robots or self._team)
                ]
                item = replace(item, robots=tuple(movers) or item.robots, each=bool(movers))
            return self._action(item, after, path)
        test = self._action(item.test, after, path)
        if test.status != "done":
            return replace(test, waits_for=None)
        verdicts = [self._search.has(name, item.attribute) for name in test.objects]
        if None in verdicts and not any(verdicts):
            return ClauseState("failed", None)
        branch, letter = (item.then, "a") if any(verdicts) else (item.otherwise, "b")
        return self.block(branch, after, path + letter)

    def _action(self, action: Action, after: tuple[str, ...], path: str) -> ClauseState:
        if action.kind:
            return self._search.find_objects(action, action.kind, after)
        if action.verb == "roads":
            return self._search.check_roads(action, after)
        groups = [(name,) for name in action.robots] if action.each else [action.robots]
        pairs = itertools.product(action.targets, groups or [()])
        return merge_parallel(
            [self._action_on(action, to, robots, after, path) for to, robots in pairs]
        )

    def _action_on(
        self,
        action: Action,
        target: str | Point,
        robots: tuple[str, ...],
        after: tuple[str, ...],
        path: str,
    ) -> ClauseState:
        """Evaluate an action on one of its targets."""
        builder, graph = self.builder, self._graph
        if (
            action.verb == "inspect"
            and isinstance(target, str)
            and graph[target]["kind"] == "object"
        ):
            state = builder.inspect(path, target, action.query, robots, after)
            builder.report_objects(state.objects)
            return state
        place = target if isinstance(target, str) else format_point(target)
        target = self._destination(target)
        node = target if isinstance(target, str) else ""
        name = f"{path} {action.verb} {place}"
        if action.each:
            name += f" by {''.join(robots)}"
        details: dict[str, Any] = {"robots": robots, "after": after, "holds": action.verb == "hold"}
        is_travel = action.verb in ("go", "hold")
        by_air = not is_travel or all(
            r in self._team and self._team[r].flies for r in robots or self._team
        )
        function: Function = "ugv_map_region" if by_air else "ugv_navigate"
        if not isinstance(target, str):
            function, details["point"] = "ugv_explore_to_coord", target
        if not is_travel:
            builder.labels.update(LABELS, (graph[n]["label"] for n in graph.names("object")))
        state = builder.require(
            Subtask(id=name, function=function, node=node, by_air_too=by_air, **details)
        )
        if state.status == "done":
            builder.sentences.append(
                f"{state.robot} {'reached' if is_travel else 'mapped'} {place}."
            )
            if node and not is_travel:
                state.objects = [n for n in graph.graph[node] if graph[n]["kind"] == "object"]
                builder.report_objects(state.objects)
        return state if action.verb == "go" else replace(state, robot="")

    def _destination(self, target: str | Point) -> str | Point:
        if not isinstance(target, str):
            return target
        region, at = self._graph.region_of(target), self._graph[target]["coords"]
        return region if math.dist(self._graph[region]["coords"], at) <= MAX_REGION_OFFSET else at
