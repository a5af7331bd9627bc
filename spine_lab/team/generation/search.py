"""Reads the clauses that search: for a kind of object, or for blocked roads."""

from dataclasses import replace
from typing import Any

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.robot import Subtask
from spine_lab.adapters.vocabulary import has_quality, noun_of
from spine_lab.team.generation.agenda import Agenda, State, together
from spine_lab.team.generation.clauses import Action, Kind
from spine_lab.team.generation.plan import Count, Road

SURE = 0.6
"""A detection that is less sure than this is inspected before it counts."""


class Search:
    """An object counts once a robot has seen it. The map's word is taken only if none can look."""

    def __init__(self, agenda: Agenda, graph: SemanticGraph) -> None:
        self._agenda, self._graph = agenda, graph

    def seek(self, action: Action, kind: Kind, after: tuple[str, ...]) -> State:
        """Search for a kind of object, and inspect those of which more must be known."""
        agenda, graph, before = self._agenda, self._graph, self._agenda.mark()
        alike = [n for n in graph.names("object") if noun_of(graph[n]["label"]) == kind.label]
        agenda.labels.update([kind.label], (graph[name]["label"] for name in alike))
        states = self._survey(kind.regions, action, after, kind.label)
        is_surveyed, matches = together(states).status != "pending", []
        for name in (n for n in alike if not kind.regions or graph.region_of(n) in kind.regions):
            state = self._look_closer(name, action, after, is_surveyed)
            states.append(state)
            is_there = state.status == "done" and graph[name].get("note", "") is not None
            if is_there and all(self.has(name, quality) for quality in kind.attributes):
                matches.append(name)
        if matches and not kind.wants_all and not after:
            agenda.go_back_to(before)
            matches = matches[:1]
        elif (state := together(states)).status != "done":
            return replace(state, waits_for=None)
        if action.verb == "count":
            agenda.counts.append(Count(what=str(kind), number=len(matches)))
        if action.verb == "count" or not matches:
            where = f" at {', '.join(kind.regions)}" * bool(kind.regions)
            agenda.said.append(f"Found {len(matches)} of: {kind}{where}.")
        agenda.tell_of(matches)
        return State(objects=matches)

    def check_roads(self, action: Action, after: tuple[str, ...]) -> State:
        """Look down one road, or down all."""
        ends = tuple(str(target) for target in action.targets)
        state = together(self._survey(ends[:1], action, after, "blocked roads"))
        if state.status == "done":
            blocked = [r for r in self._graph.blocked_roads() if not ends or set(r) == set(ends)]
            self._agenda.roads += [Road(one=one, other=other) for one, other in blocked]
            listed = ", ".join(map(" to ".join, blocked)) or "no road"
            self._agenda.said.append(f"Blocked: {listed}.")
            state.objects = [one for one, _ in blocked]
        return state

    def has(self, name: str, quality: str) -> bool | None:
        """Say whether an inspected object has a quality, if any. If it cannot tell, it says so."""
        node = self._graph[name]
        verdict = not quality or has_quality(f"{node['label']}; {node.get('note')}", quality)
        if verdict is None:
            self._agenda.said.append(f"Could not tell whether {name} is {quality}.")
        return verdict

    def _look_closer(
        self, name: str, action: Action, after: tuple[str, ...], is_surveyed: bool
    ) -> State:
        """Inspect an object for its details or, if no survey has seen it, to be sure of it."""
        node, agenda = self._graph[name], self._agenda
        needs_details = action.verb == "inspect" or bool(action.kind and action.kind.attributes)
        if not needs_details and "seen" in node and node["confidence"] >= SURE:
            return State()
        wants_all = action.kind and action.kind.wants_all
        if wants_all and not (needs_details or is_surveyed or "seen" in node):
            return State("pending", None)
        crew = action.robots if action.verb == "inspect" else action.inspectors
        state = agenda.inspect("", name, action.query or "Describe it.", crew, after)
        if state.status == "failed" and not needs_details and "seen" not in node:
            if not is_surveyed:
                return State("pending", None)
            agenda.said.append(f"So {name} is taken from the map.")
            return State()
        return state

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
        states = [self._agenda.want(survey) for survey in surveys]
        is_hopeless = all(state.status == "failed" for state in states)
        return states if is_hopeless else [state for state in states if state.status != "failed"]
