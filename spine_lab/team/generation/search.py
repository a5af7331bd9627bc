"""Evaluates the clauses that search, for objects or for blocked roads."""

from dataclasses import replace
from typing import Any

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.robot import Subtask
from spine_lab.adapters.vocabulary import has_quality, noun_of
from spine_lab.team.generation.clauses import Action, ObjectQuery
from spine_lab.team.generation.plan import Count, Road
from spine_lab.team.generation.plan_builder import ClauseState, PlanBuilder, merge_parallel

MIN_CONFIDENCE = 0.6
"""A detection with less confidence than this is inspected before it counts."""


class Search:
    """Plans searches. An object counts once seen; the map is trusted only if no robot can look."""

    def __init__(self, builder: PlanBuilder, graph: SemanticGraph) -> None:
        self._builder, self._graph = builder, graph

    def find_objects(
        self, action: Action, kind: ObjectQuery, after: tuple[str, ...]
    ) -> ClauseState:
        """Survey for a class of object, and inspect those that need it."""
        builder, graph, before = self._builder, self._graph, self._builder.checkpoint()
        candidates = [n for n in graph.names("object") if noun_of(graph[n]["label"]) == kind.label]
        builder.labels.update([kind.label], (graph[name]["label"] for name in candidates))
        states = self._survey(kind.regions, action, after, kind.label)
        is_surveyed, matches = merge_parallel(states).status != "pending", []
        for name in (
            n for n in candidates if not kind.regions or graph.region_of(n) in kind.regions
        ):
            state = self._verify(name, action, after, is_surveyed)
            states.append(state)
            is_there = state.status == "done" and graph[name].get("note", "") is not None
            if is_there and all(self.has(name, quality) for quality in kind.attributes):
                matches.append(name)
        if matches and not kind.wants_all and not after:
            builder.roll_back(before)
            matches = matches[:1]
        elif (state := merge_parallel(states)).status != "done":
            return replace(state, waits_for=None)
        if action.verb == "count":
            builder.counts.append(Count(what=str(kind), number=len(matches)))
        if action.verb == "count" or not matches:
            where = f" at {', '.join(kind.regions)}" if kind.regions else ""
            builder.sentences.append(f"Found {len(matches)} of: {kind}{where}.")
        builder.report_objects(matches)
        return ClauseState(objects=matches)

    def check_roads(self, action: Action, after: tuple[str, ...]) -> ClauseState:
        """Check one road, or all roads, for blockages."""
        ends = tuple(str(target) for target in action.targets)
        state = merge_parallel(self._survey(ends[:1], action, after, "blocked roads"))
        if state.status == "done":
            blocked = [r for r in self._graph.blocked_roads() if not ends or set(r) == set(ends)]
            self._builder.roads += [Road(one=one, other=other) for one, other in blocked]
            listed = ", ".join(map(" to ".join, blocked)) or "no road"
            self._builder.sentences.append(f"Blocked: {listed}.")
            state.objects = [one for one, _ in blocked]
        return state

    def has(self, name: str, quality: str) -> bool | None:
        """Return whether an inspected object has a quality. If unknown, the answer says so."""
        node = self._graph[name]
        verdict = not quality or has_quality(f"{node['label']}; {node.get('note')}", quality)
        if verdict is None:
            self._builder.sentences.append(f"Could not tell whether {name} is {quality}.")
        return verdict

    def _verify(
        self, name: str, action: Action, after: tuple[str, ...], is_surveyed: bool
    ) -> ClauseState:
        """Inspect an object for its details or, if no survey has confirmed it, for its presence."""
        node, builder = self._graph[name], self._builder
        needs_details = action.verb == "inspect" or bool(action.kind and action.kind.attributes)
        if not needs_details and "seen" in node and node["confidence"] >= MIN_CONFIDENCE:
            return ClauseState()
        wants_all = action.kind and action.kind.wants_all
        if wants_all and not (needs_details or is_surveyed or "seen" in node):
            return ClauseState("pending", None)
        robots = action.robots if action.verb == "inspect" else action.inspectors
        state = builder.inspect("", name, action.query or "Describe it.", robots, after)
        if state.status == "failed" and not needs_details and "seen" not in node:
            if not is_surveyed:
                return ClauseState("pending", None)
            builder.sentences.append(f"So {name} is taken from the map.")
            return ClauseState()
        return state

    def _survey(
        self, regions: tuple[str, ...], action: Action, after: tuple[str, ...], topic: str
    ) -> list[ClauseState]:
        """Map some regions, or all on the prior map. Unreachable ones are noted in the answer."""
        known = [r for r in self._graph.names("region") if self._graph[r]["confidence"] == 1]
        details: dict[str, Any] = {"robots": action.robots, "after": after, "by_air_too": True}
        surveys = (
            Subtask(id=f"search {r} for {topic}", function="ugv_map_region", node=r, **details)
            for r in regions or known
        )
        states = [self._builder.require(survey) for survey in surveys]
        all_failed = all(state.status == "failed" for state in states)
        return states if all_failed else [state for state in states if state.status != "failed"]
