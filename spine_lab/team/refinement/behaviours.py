"""The behaviours. Each is a generator that yields while it is busy, and returns an Outcome."""

import itertools
import math
from collections.abc import Generator
from typing import Literal, NamedTuple

import networkx as nx
from pydantic import BaseModel, Field

from spine_lab.adapters.graph import (
    GEOFENCE,
    OBSTACLE,
    Closed,
    Joined,
    Noted,
    Point,
    Seen,
    format_point,
)
from spine_lab.adapters.robot import Capabilities, Platform, Reached
from spine_lab.team.refinement.logbook import Logbook

ON_ROAD_LEEWAY, OFF_ROAD_LEEWAY = 7.0, 22.0
"""How far, in metres, a robot may stray from a road, and from its line across open ground."""

MAP_S, INSPECT_S, STAND_OFF = 4.0, 8.0, 4.0
"""Seconds spent mapping and inspecting, and the inspection distance in metres."""


class Call(BaseModel, frozen=True):
    """One behaviour, with the arguments that it takes; the rest are empty or 0."""

    behaviour: Literal[
        "goto",
        "map_region",
        "explore_region",
        "extend_map",
        "inspect",
        "clarify",
        "answer",
        "replan",
    ]
    node: str = Field("", description="For goto, map_region, explore_region and inspect.")
    x: float = Field(0, description="For extend_map.", ge=-1e9, le=1e9)
    y: float = Field(0, description="For extend_map.", ge=-1e9, le=1e9)
    radius: float = Field(0, description="For explore_region, in metres.", ge=0, le=50)
    text: str = Field(
        "", description="The query of inspect, the question of clarify, or the answer."
    )
    success: bool = Field(True, description="For answer: whether the subtask is done.")


class Outcome(NamedTuple):
    """Whether a behaviour worked, and what was seen or what went wrong."""

    success: bool
    text: str = ""
    no_route: bool = False
    """Whether it failed because no open road to the target is known."""


Running = Generator[None, None, Outcome]


class Behaviours:
    """Runs one robot's behaviours, and logs each observation and each region reached."""

    def __init__(self, platform: Platform, robot: Capabilities, logbook: Logbook) -> None:
        self._platform, self._robot, self._logbook = platform, robot, logbook
        self.graph, self._log = logbook.graph, logbook.log_entry

    @property
    def region(self) -> str:
        """The last region that the robot reached."""
        return self._logbook.region

    def run(self, call: Call) -> Running:
        """Carry out a behaviour that moves the robot."""
        if call.behaviour == "extend_map":
            return (yield from self.extend_map((call.x, call.y)))
        if call.node not in self.graph:
            return Outcome(False, f"there is no node {call.node!r}")
        outcome = yield from self.goto(self.graph.region_of(call.node))
        if not outcome.success:
            return outcome
        if call.behaviour == "inspect":
            return (yield from self._inspect(self.graph.resolve(call.node), call.text))
        if call.behaviour == "explore_region":
            yield from self._circle(call.radius)
        return outcome if call.behaviour == "goto" else (yield from self._map())

    def goto(self, region: str) -> Running:
        """Follow the shortest known roads. If one is blocked, log that and reroute."""
        while route := self._route(region):
            for step in route if len(route) == 1 else route[1:]:
                edge = self.graph.graph.get_edge_data(self.region, step) or {}
                leeway = (
                    OFF_ROAD_LEEWAY if "off_road" in edge or step == self.region else ON_ROAD_LEEWAY
                )
                blocker = yield from self._drive(self.graph[step]["coords"], leeway)
                if blocker:
                    if step == self.region or leeway == OFF_ROAD_LEEWAY or blocker == GEOFENCE:
                        return Outcome(False, f"{blocker} bars the way to {step}")
                    self._log(Closed(one=self.region, other=step, reason=blocker))
                    yield from self._drive(self.graph[self.region]["coords"], OFF_ROAD_LEEWAY)
                    break
                self._arrive(step)
            else:
                return Outcome(True)
        return Outcome(False, f"it knows no open road to {region}", no_route=True)

    def extend_map(self, goal: Point) -> Running:
        """Drive by road toward a point, then off-road to it, and add it as a region."""
        known = self.graph.nearest_region(goal)
        is_known = math.dist(self.graph[known]["coords"], goal) < 1
        if not self._robot.flies:
            near = nx.node_connected_component(self.graph.roads(self._robot.crosses), self.region)
            nearest = min(
                sorted(near), key=lambda name: math.dist(self.graph[name]["coords"], goal)
            )
            yield from self.goto(nearest)
        origin = self.region
        blocker = yield from self._drive(goal, OFF_ROAD_LEEWAY)
        if blocker:
            return Outcome(
                False, f"{blocker} bars the way to {known if is_known else format_point(goal)}"
            )
        names = (f"discovered_region_{self._robot.name}_{n}" for n in itertools.count(1))
        name = known if is_known else next(name for name in names if name not in self.graph)
        self._log(Seen(kind="region", name=name, label="region", coords=goal))
        if not self._robot.flies:
            self._log(Joined(one=origin, other=name))
        self._arrive(self.graph.resolve(name))
        return Outcome(True, self.region)

    def _route(self, region: str) -> list[str]:
        """Return the shortest path to a region, or an empty list if none is known."""
        if self._robot.flies:
            return [region]
        try:
            roads = self.graph.roads(self._robot.crosses)
            return list(nx.shortest_path(roads, self.region, region, "weight"))
        except nx.NetworkXNoPath:
            return []

    def _arrive(self, region: str) -> None:
        if region != self.region:
            self._log(Reached(region=region))

    def _drive(self, goal: Point, leeway: float) -> Generator[None, None, str | None]:
        """Drive to a point, and return what blocked the path, or None on arrival.

        A robot that is outside the geofence may drive back in.
        """
        platform, allows = self._platform, self.graph.within_geofence
        start = platform.position()
        was_inside = allows(start)
        if not (allows(start, goal) if was_inside else allows(goal)):
            return GEOFENCE
        platform.navigate(goal, leeway)
        while (status := platform.progress()) == "moving":
            if was_inside and not allows(platform.position()):
                platform.cancel()
                return GEOFENCE
            yield
        return None if status == "arrived" else status

    def _face(self, point: Point) -> Generator[None, None, None]:
        self._platform.face(point)
        while self._platform.progress() == "moving":
            yield

    def _pause(self, seconds: float) -> Generator[None, None, None]:
        until = self._platform.now() + seconds
        while self._platform.now() < until:
            yield

    def _map(self) -> Running:
        """Scan the surroundings, and check each road that leaves the region."""
        x, y = self._platform.position()
        for point in ((x + 9, y), (x, y + 9), (x - 9, y), (x, y - 9)):
            yield from self._face(point)
        edges = self.graph.graph[self.region]
        ahead = [
            n for n in edges if self.graph[n]["kind"] == "region" and "off_road" not in edges[n]
        ]
        blockers = self._platform.map(
            [self.graph[name]["coords"] for name in ahead], ON_ROAD_LEEWAY
        )
        for name in (
            name for name, blocker in zip(ahead, blockers, strict=True) if blocker == OBSTACLE
        ):
            self._log(Closed(one=self.region, other=name, reason=OBSTACLE))
        yield from self._pause(MAP_S)
        seen = [name for name in edges if self.graph[name]["kind"] == "object"]
        return Outcome(True, f"seen from {self.region}: {', '.join(seen) or 'nothing'}")

    def _circle(self, radius: float) -> Generator[None, None, None]:
        x, y = self.graph[self.region]["coords"]
        for dx, dy in ((radius, 0), (0, radius), (-radius, 0), (0, -radius), (0, 0)):
            yield from self._drive((x + dx, y + dy), ON_ROAD_LEEWAY)

    def _inspect(self, name: str, query: str) -> Running:
        at, here = self.graph[name]["coords"], self._platform.position()
        if (distance := math.dist(here, at)) > STAND_OFF + 1:
            share = STAND_OFF / distance
            goal = at[0] + (here[0] - at[0]) * share, at[1] + (here[1] - at[1]) * share
            blocker = yield from self._drive(goal, OFF_ROAD_LEEWAY)
            if blocker:
                return Outcome(False, f"{blocker} keeps it from {name}")
        yield from self._face(at)
        text = self._platform.look(at, self.graph[name]["label"], query)
        yield from self._pause(INSPECT_S)
        self._log(Noted(name=name, text=text))
        return Outcome(text is not None, text or f"{name} is not there")
