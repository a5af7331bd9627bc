"""Evaluates `check_roads`. A road is called open only if robots have seen or driven all of it."""

import itertools
from typing import Any, Literal

import networkx as nx

from spine_lab.adapters.graph import OBSTACLE
from spine_lab.adapters.robot import ROAD_SIGHT
from spine_lab.team.generation.plan import Road
from spine_lab.team.generation.plan_builder import PlanBuilder, Progress
from spine_lab.team.generation.survey import Survey
from spine_lab.team.generation.wording import listed
from spine_lab.team.goals import Goal

_BLOCKED = ("blocked", "closed", "impassable", "obstructed")

Ends = tuple[str, str]
Verdict = Literal["open", "blocked", "pending", "unknown"]


class RoadCheck:
    """One goal's check of all roads, of one, or of the way between two places."""

    def __init__(self, builder: PlanBuilder, goal: Goal, after: tuple[str, ...]) -> None:
        self._builder, self._goal, self._after = builder, goal, after
        graph = self._graph = builder.graph
        self._words = builder.words
        self._survey = Survey(builder, goal, after, "search {} for blocked roads")
        self._roads = nx.Graph()
        self._roads.add_nodes_from(graph.names("region"))
        self._roads.add_edges_from(
            (one, other, edge)
            for one, other, edge in graph.graph.subgraph(self._roads).edges(data=True)
            if "off_road" not in edge or "closed" in edge
        )

    def run(self) -> Progress:
        """Add the subtasks that are wanted now or, at the end, the answer."""
        ends = [self._graph.region_of(place) for place in self._goal.at]
        if not ends:
            return self._check_all()
        if len(ends) == 1:
            ends.insert(0, self._builder.home)
        return self._check_way(ends)

    def _check_all(self) -> Progress:
        self._survey.expect_all()
        verdicts = self._check(sorted((min(road), max(road)) for road in self._roads.edges))
        if "pending" in verdicts.values() or self._after:
            return Progress("pending", None)
        blocked, unknown = self._with(verdicts, "blocked"), self._with(verdicts, "unknown")
        checked = len(verdicts) - len(unknown)
        if blocked:
            self._report(blocked)
            count = f"{len(blocked)} road{'s are' if blocked[1:] else ' is'}"
            self._answer(f"{count} blocked: {self._between(blocked)}", is_open=False, always=False)
        elif checked:
            subject = "every road that was checked" if unknown else "every road"
            self._answer(f"{subject} is open", is_open=True, always=False)
        share = f"{checked or 'none'} of the" if unknown else "all"
        self._builder.say(f"checked {share} {len(verdicts)} roads on the map")
        self._say_unknown(unknown)
        if unknown and not checked:
            return Progress("failed", None)
        return Progress(holds=bool(blocked) or (None if unknown else False))

    def _check_way(self, ends: list[str]) -> Progress:
        """Check the shortest way and, if that is blocked and is not one road, a way round."""
        builder, words = self._builder, self._words
        is_one_road = len(ends) == 2 and self._roads.has_edge(*ends)
        way = f"from {' to '.join(map(words.place, ends))}"
        route = ends if is_one_road else self._route(ends)
        if not route[1:]:
            builder.say(f"the map has no road {way}", first=True)
            return Progress("failed", None)
        subject = f"the road {way}" if is_one_road else f"the way {way}{self._by(route, ends)}"
        blocked = [road for road in itertools.pairwise(route) if self._is_blocked(road)]
        is_open = not blocked
        if blocked and not is_one_road:
            known = [road for road in self._roads.edges if self._is_blocked(road)]
            self._roads.remove_edges_from(known)
            route = self._route(ends)
        verdicts = self._check(list(itertools.pairwise(route)))
        if "pending" in verdicts.values() or self._after:
            return Progress("pending", None)
        unknown = self._with(verdicts, "unknown")
        self._report(blocked)
        if blocked and is_one_road:
            self._answer(f"{subject} is blocked", is_open=False)
        elif blocked:
            self._answer(f"{subject} is blocked {self._between(blocked)}", is_open=False)
            self._say_way_round(route, ends, unknown)
        elif unknown:
            builder.say(f"could not tell whether {subject} is open", first=True)
        else:
            self._answer(f"{subject} is open", is_open=True)
        self._say_terrain(route)
        self._say_unknown(unknown)
        return Progress("failed", None) if is_open and unknown else Progress(holds=not is_open)

    def _say_way_round(self, route: list[str], ends: list[str], unknown: list[Ends]) -> None:
        if route[1:]:
            state = "may be open" if unknown else "is open"
            self._builder.say(f"the way round{self._by(route, ends)} {state}", first=True)
        else:
            self._builder.say("the map has no other way by road that is open", first=True)

    def _check(self, roads: list[Ends]) -> dict[Ends, Verdict]:
        return {road: self._verdict(road) for road in roads}

    def _verdict(self, road: Ends) -> Verdict:
        """Look along a road from both ends, and drive it if its middle is out of sight."""
        if self._is_blocked(road):
            return "blocked"
        survey, length = self._survey, self._graph.graph.edges[road]["length"]
        survey.cover(road)
        statuses = [survey.states[end].status for end in road if end in survey.states]
        if "pending" in statuses:
            return "pending"
        views = survey.has_seen(*road) + survey.has_seen(*road[::-1])
        if views and length <= ROAD_SIGHT * views:
            return "open"
        return self._drive(road) if statuses.count("done") == 2 else "unknown"

    def _drive(self, road: Ends) -> Verdict:
        builder, goal, driver = self._builder, self._goal, ""
        for end in road:
            name = builder.shared(goal, f"drive {' to '.join(road)}: {end}")
            details: dict[str, Any] = {"robots": (driver,)} if driver else {}
            state = builder.require(builder.subtask(goal, name, "ugv_navigate", end, **details))
            if state.status != "done":
                return "pending" if state.status == "pending" else "unknown"
            driver = state.robot
        driven = itertools.pairwise(builder.situation.routes.get(driver, []))
        return "open" if set(road) in map(set, driven) else "unknown"

    def _route(self, ends: list[str]) -> list[str]:
        """Return the shortest way through some regions, off terrain and keep-outs if it can be."""

        def cost(one: str, other: str, edge: dict[str, Any]) -> float:
            is_kept_out = self._builder.is_kept_out(other, self._goal)
            return float(edge["length"] + 1e6 * (is_kept_out + len(self._graph.terrain(other))))

        try:
            legs = [nx.shortest_path(self._roads, *leg, cost) for leg in itertools.pairwise(ends)]
        except nx.NetworkXNoPath:
            return []
        return [ends[0], *(region for leg in legs for region in leg[1:])]

    def _is_blocked(self, road: Ends) -> bool:
        return bool(self._graph.graph.edges[road].get("closed") == OBSTACLE)

    def _with(self, verdicts: dict[Ends, Verdict], wanted: Verdict) -> list[Ends]:
        return [road for road, verdict in verdicts.items() if verdict == wanted]

    def _answer(self, text: str, is_open: bool, always: bool = True) -> None:
        """Say yes or no: to whether it is open, unless the goal asks whether it is blocked."""
        is_yes = is_open != (self._goal.quality in _BLOCKED)
        if always or self._goal.quality:
            text = f"{'yes' if is_yes else 'no'}, {text}"
        self._builder.say(text, first=True)

    def _report(self, blocked: list[Ends]) -> None:
        self._builder.roads += [Road(one=min(road), other=max(road)) for road in blocked]

    def _by(self, route: list[str], ends: list[str]) -> str:
        between = [region for region in route if region not in ends]
        return f", by {self._words.places(between)}," if between else ""

    def _between(self, roads: list[Ends]) -> str:
        return listed(f"between {self._words.places(road)}" for road in roads)

    def _say_terrain(self, route: list[str]) -> None:
        for region in route:
            if terrain := self._graph.terrain(region):
                where = self._words.place(region)
                self._builder.say(f"the map shows {listed(sorted(terrain))} at {where}")
        for road in itertools.pairwise(route):
            if (terrain := self._graph.graph.edges[road].get("closed")) not in (None, OBSTACLE):
                self._builder.say(f"there is {terrain} {self._between([road])}")

    def _say_unknown(self, roads: list[Ends]) -> None:
        if roads:
            self._builder.say(f"could not see all of the road {self._between(roads)}")
            self._survey.say_gaps()
