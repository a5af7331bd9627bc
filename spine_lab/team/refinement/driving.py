"""Drives a platform to a point: in the geofence, on its terrain, and outside every keep-out."""

import itertools
import math
from collections.abc import Generator

from spine_lab.adapters.graph import GEOFENCE, Point, SemanticGraph
from spine_lab.adapters.robot import Avoider, Capabilities, Platform
from spine_lab.adapters.terrain import edge_of, stays_on_its_terrain
from spine_lab.adapters.zone import KEEP_OUT, Zone

ON_ROAD_LEEWAY, OFF_ROAD_LEEWAY = 7.0, 22.0
"""How far, in metres, a robot may stray from a road, and from its line across open ground."""

STOP_DISTANCE, SLACK = 1.0, 0.3
"""Metres. A robot that is this near a keep-out stops, once it has closed in on it by the slack."""

LOOKAHEAD_S = 1.0
"""A robot stops if its course would take it off the terrain that it needs within this time."""

MAX_STOPS, MAX_EXITS = 3, 12
"""How often a drive may be stopped at a keep-out, and how many ways out of one are tried."""

Driving = Generator[None, None, str | None]
"""Yields while the robot moves, and returns what blocked the path, or None on arrival."""


class Driver:
    """The only way by which a robot's behaviours move it."""

    def __init__(self, platform: Platform, graph: SemanticGraph, robot: Capabilities) -> None:
        self._platform, self._graph, self._robot = platform, graph, robot
        self.zone = Zone.of((), graph, robot.flies)

    def drive(self, goal: Point, leeway: float) -> Driving:
        """Drive to a point, round any keep-out. A robot outside the geofence may drive back in."""
        if self.zone.bars(goal):
            return KEEP_OUT
        passed: list[Point] = []
        stops = 0
        while stops < MAX_STOPS:
            if blocker := (yield from self.leave_keep_out()):
                return blocker
            if not (way := self.zone.way(self._platform.position(), goal, passed)):
                break
            is_direct = len(way) == 1 and not passed
            blocker = yield from self._leg(way[0], leeway if is_direct else OFF_ROAD_LEEWAY)
            if blocker == KEEP_OUT:
                stops += 1
            elif len(way) == 1:
                return blocker
            else:
                passed.append(way[0])  # Whether it was reached or lies in a building.
        return KEEP_OUT

    def leave_keep_out(self) -> Driving:
        """If the robot is in a keep-out, or at its edge, take the shortest way out that is open."""
        if not self.zone.bars(start := self._platform.position()):
            return None
        tried: list[Point] = []
        for _ in range(MAX_EXITS):
            here = self._platform.position()
            exits = self.zone.exits(start if self.zone.contains(here) else here)
            if not (goal := next(itertools.filterfalse(tried.__contains__, exits), None)):
                break
            tried.append(goal)
            yield from self._leg(goal, ON_ROAD_LEEWAY)
            if not self.zone.bars(self._platform.position()):
                return None
        return KEEP_OUT

    def _leg(self, goal: Point, leeway: float) -> Driving:
        """Let the platform find its own path. Stop it if that nears a keep-out or the geofence."""
        platform, allows, zone = self._platform, self._graph.within_geofence, self.zone
        start = platform.position()
        was_inside, least = allows(start), 0.0
        if not (allows(start, goal) if was_inside else allows(goal)):
            return GEOFENCE
        if not stays_on_its_terrain(self._robot, self._graph, [goal]):
            return edge_of(self._robot)
        last = start
        if isinstance(platform, Avoider):
            platform.avoid(zone.shape if zone and not zone.bars(start) else None)
        platform.navigate(goal, leeway)
        while (status := platform.progress()) == "moving":
            distance = zone.distance(here := platform.position())
            if distance < least or (was_inside and not allows(here)):
                platform.cancel()
                return KEEP_OUT if distance < least else GEOFENCE
            if self._robot.needs and self._heads_off_its_terrain(last, last := here, goal):
                platform.cancel()
                return edge_of(self._robot)
            least = max(least, min(STOP_DISTANCE, distance - SLACK))
            yield
        return None if status == "arrived" else status

    def _heads_off_its_terrain(self, last: Point, here: Point, goal: Point) -> bool:
        """Return whether a robot is about to leave it. One that is off it may go back."""
        if not (step := math.dist(last, here)):
            return False
        reach = min(self._robot.speed * LOOKAHEAD_S, math.dist(here, goal) - SLACK)
        ahead = [
            (here[0] + (here[0] - last[0]) * share, here[1] + (here[1] - last[1]) * share)
            for share in (max(0, reach) * part / step for part in (0, 0.25, 0.5, 0.75, 1))
        ]
        robot, graph = self._robot, self._graph
        was_on = stays_on_its_terrain(robot, graph, [last])
        return was_on and not stays_on_its_terrain(robot, graph, ahead)
