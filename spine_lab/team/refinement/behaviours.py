"""The behaviours. Each is a generator that yields while it is busy, and returns an Outcome."""

import itertools
import math
from collections.abc import Callable, Collection, Generator
from typing import Literal, NamedTuple

import networkx as nx
from pydantic import BaseModel, Field

from spine_lab.adapters.graph import GEOFENCE, OBSTACLE, Point, SemanticGraph, format_point
from spine_lab.adapters.graph_changes import Closed, Joined, Noted, Seen
from spine_lab.adapters.grid import distance_to_segment
from spine_lab.adapters.robot import NO_PATH, NOT_SEEN, Capabilities, Platform, Reached, SlowSensing
from spine_lab.adapters.terrain import barred_from, nearest_usable
from spine_lab.adapters.zone import KEEP_OUT, path_length
from spine_lab.team.refinement.driving import OFF_ROAD_LEEWAY, ON_ROAD_LEEWAY, Driver
from spine_lab.team.refinement.logbook import Logbook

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
    asks: bool = False
    """Whether `text` is a request to the user."""
    unseen_roads: tuple[str, ...] = ()
    """The regions toward which a mapping could not see whether the road is open."""


Running = Generator[None, None, Outcome]


def stand_off(here: Point, at: Point) -> Point:
    """Return where a robot that comes from `here` stands to work on an object."""
    if (distance := math.dist(here, at)) <= STAND_OFF + 1:
        return here
    share = STAND_OFF / distance
    return at[0] + (here[0] - at[0]) * share, at[1] + (here[1] - at[1]) * share


def vantage(robot: Capabilities, graph: SemanticGraph, name: str) -> str:
    """Return the region from which a robot works on a node, such as a boat on the shore."""
    region, at = graph.region_of(name), graph[name]["coords"]
    if graph[name]["kind"] == "region" or not barred_from(robot, graph, region):
        return region
    own = nearest_usable(robot, graph, at)
    is_in_reach = own and not barred_from(robot, graph, stand_off(graph[own]["coords"], at))
    return own if own and is_in_reach else region


class Behaviours:
    """Runs one robot's behaviours, and logs each observation and each region reached."""

    def __init__(self, platform: Platform, robot: Capabilities, logbook: Logbook) -> None:
        self._platform, self._robot, self._logbook = platform, robot, logbook
        self.graph, self._log = logbook.graph, logbook.log_entry
        self.driver = Driver(platform, self.graph, robot)
        self._drive = self.driver.drive

    @property
    def region(self) -> str:
        """The last region that the robot reached."""
        return self._logbook.region

    def run(self, call: Call, must_wait: Callable[[], bool] = lambda: False) -> Running:
        """Carry out a behaviour. It starts afresh if the keep-outs change, or after a wait."""
        while True:
            while must_wait():
                yield from self.driver.leave_keep_out()
                yield
            zone, running = self.driver.zone, self._run(call)
            try:
                while zone.areas == self.driver.zone.areas and not must_wait():
                    yield next(running)
            except StopIteration as end:
                outcome: Outcome = end.value
                return outcome
            self._platform.cancel()

    def travel_s(self, goal: Point) -> float:
        """Estimate how long the way to a point takes."""
        route = self._route(self.graph.nearest_region(goal))[1:]
        points = [self._platform.position(), *(self.graph[step]["coords"] for step in route), goal]
        return path_length(points) / self._robot.speed

    def goto(self, region: str) -> Running:
        """Follow the shortest known roads. If one is blocked, log that and reroute."""
        if self.driver.zone.bars(self.graph[region]["coords"]):
            return Outcome(False, f"{region} lies in {KEEP_OUT}")
        barred, retried = dict[tuple[str, str], str](), set[str]()
        while route := self._route(region, barred):
            for step in route if len(route) == 1 else route[1:]:
                edge = self.graph.graph.get_edge_data(self.region, step) or {}
                origin = self.graph[self.region]["coords"]
                is_leaving = self.driver.zone.bars(origin) and not self._robot.flies
                is_on_road = not ("off_road" in edge or step == self.region or is_leaving)
                leeway = ON_ROAD_LEEWAY if is_on_road else OFF_ROAD_LEEWAY
                goal = self.graph[step]["coords"]
                here = self._platform.position()
                cuts_across = distance_to_segment(here, origin, goal) > leeway
                cuts_across |= self.driver.zone.cuts(here, goal)
                blocker = yield from self._drive(goal, leeway)
                if not blocker:
                    self._arrive(step)
                    continue
                if is_leaving or (blocker in (KEEP_OUT, NO_PATH) and len(route) > 1):
                    barred[self.region, step] = NO_PATH if blocker == NO_PATH else KEEP_OUT
                elif not is_on_road or blocker in (GEOFENCE, KEEP_OUT, NO_PATH):
                    return Outcome(False, f"{blocker} bars the way to {step}")
                elif cuts_across and step not in retried:
                    retried.add(step)  # It set out from another road, so this one may be open.
                else:
                    self._log(Closed(one=self.region, other=step, reason=blocker))
                yield from self._drive(origin, OFF_ROAD_LEEWAY)
                break
            else:
                return Outcome(True)
        if NO_PATH in barred.values():
            return Outcome(False, f"its navigation finds no path to {region}")
        text = f"it knows no open road to {region}"
        return Outcome(False, f"{text} that is clear of {KEEP_OUT}" if barred else text, True)

    def extend_map(self, goal: Point) -> Running:
        """Drive by road toward a point, then off-road to it, and add it as a region."""
        known = self.graph.nearest_region(goal)
        is_known = math.dist(self.graph[known]["coords"], goal) < 1
        place = known if is_known else format_point(goal)
        if self.driver.zone.bars(goal):
            return Outcome(False, f"{place} lies in {KEEP_OUT}")
        if not self._robot.flies:
            yield from self.goto(self.nearest_open_region(goal))
        origin = self.region
        blocker = yield from self._drive(goal, OFF_ROAD_LEEWAY)
        if blocker:
            return Outcome(False, f"{blocker} bars the way to {place}")
        names = (f"discovered_region_{self._robot.name}_{n}" for n in itertools.count(1))
        name = known if is_known else next(name for name in names if name not in self.graph)
        terrain = tuple(sorted(self._robot.needs))
        self._log(Seen(kind="region", name=name, label="region", coords=goal, terrain=terrain))
        if not self._robot.flies:
            self._log(Joined(one=origin, other=name))
        self._arrive(self.graph.resolve(name))
        return Outcome(True, self.region)

    def nearest_open_region(self, goal: Point) -> str:
        """Return the region nearest to a point, of those that the robot knows a way to."""
        zone, graph = self.driver.zone, self.graph
        if self._robot.flies:
            near = frozenset(n for n in graph.names("region") if not zone.bars(graph[n]["coords"]))
        else:
            near = zone.reachable(graph, self._robot, self.region)
        return min(
            sorted(near), key=lambda n: math.dist(graph[n]["coords"], goal), default=self.region
        )

    def pause(self, seconds: float) -> Generator[None, None, None]:
        """Stand still."""
        until = self._platform.now() + seconds
        while self._platform.now() < until:
            yield

    def _run(self, call: Call) -> Running:
        if call.behaviour == "extend_map":
            return (yield from self.extend_map((call.x, call.y)))
        if call.node not in self.graph:
            return Outcome(False, f"there is no node {call.node!r}")
        outcome = yield from self.goto(vantage(self._robot, self.graph, call.node))
        if not outcome.success:
            return outcome
        if call.behaviour == "inspect":
            return (yield from self._inspect(self.graph.resolve(call.node), call.text))
        if call.behaviour == "goto":
            return (yield from self._approach(self.graph.resolve(call.node)))
        if call.behaviour == "explore_region":
            yield from self._circle(call.radius)
        return (yield from self._map())

    def _route(self, region: str, barred: Collection[tuple[str, str]] = ()) -> list[str]:
        """Return the shortest path to a region by no `barred` road, or [] if none is known."""
        if self._robot.flies:
            return [region]
        zone, graph = self.driver.zone, self.graph
        roads, here = zone.roads(graph, self._robot), self._platform.position()
        if (entries := zone.entries(graph, self._robot, self.region)) != [self.region]:
            roads = roads.copy()
            for entry in entries:
                roads.add_edge(self.region, entry, weight=math.dist(here, graph[entry]["coords"]))
        try:
            roads = nx.restricted_view(roads, (), barred) if barred else roads
            return list(nx.shortest_path(roads, self.region, region, "weight"))
        except nx.NetworkXNoPath:
            return []

    def _arrive(self, region: str) -> None:
        if region != self.region:
            self._log(Reached(region=region))

    def _approach(self, name: str) -> Running:
        """Drive up to an object from its region."""
        here = self._platform.position()
        goal = stand_off(here, self.graph[name]["coords"])
        if self.graph[name]["kind"] == "region" or goal == here:
            return Outcome(True)
        blocker = yield from self._drive(goal, OFF_ROAD_LEEWAY)
        return Outcome(False, f"{blocker} keeps it from {name}") if blocker else Outcome(True)

    def _face(self, point: Point) -> Generator[None, None, bool]:
        """Turn toward a point, and return whether the camera then has it in view."""
        self._platform.face(point)
        while (status := self._platform.progress()) == "moving":
            yield
        return status == "arrived"

    def _map(self) -> Running:
        """Scan the surroundings, and check each road that leaves the region."""
        x, y = self._platform.position()
        if not (yield from self._look_around(x, y)):
            return Outcome(False, f"it could not turn to look round at {self.region}")
        edges = self.graph.graph[self.region]
        ahead = [
            n for n in edges if self.graph[n]["kind"] == "region" and "off_road" not in edges[n]
        ]
        blockers = self._platform.map(
            [self.graph[name]["coords"] for name in ahead], ON_ROAD_LEEWAY
        )
        roads = dict(zip(ahead, blockers, strict=True))
        for name in (name for name in roads if roads[name] == OBSTACLE):
            self._log(Closed(one=self.region, other=name, reason=OBSTACLE))
        yield from self.pause(MAP_S)
        graph, reach = self.graph, self._robot.sensor_range
        seen = [
            name
            for name, node in graph.graph.nodes(data=True)
            if "seen" in node and node["kind"] == "object"
            if (math.dist(node["coords"], (x, y)) <= reach if reach else name in edges)
        ]
        text = f"seen from {self.region}: {', '.join(seen) or 'nothing'}"
        if unseen := tuple(name for name in roads if roads[name] == NOT_SEEN):
            text += f"; not seen: whether the road is open to {', '.join(unseen)}"
        return Outcome(True, text, unseen_roads=unseen)

    def _look_around(self, x: float, y: float) -> Generator[None, None, bool]:
        """Face four ways or, with a narrow camera, more. Return whether it could turn."""
        heading, step = 0.0, math.tau / 4
        while heading < math.tau - step / 2:
            dx, dy = round(9 * math.cos(heading), 6), round(9 * math.sin(heading), 6)
            if not (yield from self._face((x + dx, y + dy))):
                return False
            if isinstance(self._platform, SlowSensing):
                field_of_view = yield from self._platform.watch()
                step = math.tau / max(4, math.ceil(math.tau / (0.8 * field_of_view)))
            heading += step
        return True

    def _circle(self, radius: float) -> Generator[None, None, None]:
        x, y = self.graph[self.region]["coords"]
        for dx, dy in ((radius, 0), (0, radius), (-radius, 0), (0, -radius), (0, 0)):
            yield from self._drive((x + dx, y + dy), ON_ROAD_LEEWAY)

    def _inspect(self, name: str, query: str) -> Running:
        if not (approach := (yield from self._approach(name))).success:
            return approach
        at = self.graph[name]["coords"]
        if not (yield from self._face(at)):
            return Outcome(False, f"it could not turn to face {name}")
        if isinstance(self._platform, SlowSensing):
            text = yield from self._platform.ask(self.graph[name]["label"], query)
        else:
            text = self._platform.look(at, self.graph[name]["label"], query)
        yield from self.pause(INSPECT_S)
        self._log(Noted(name=name, text=text))
        return Outcome(text is not None, text or f"{name} is not there")
