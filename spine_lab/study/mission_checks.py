"""A mission's success criteria: checks on the world and the answer, which no planner sees."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
import shapely
from pydantic import StringConstraints

from spine_lab.adapters.constraints import KeepOut, names_robot
from spine_lab.adapters.degrees import read_degrees
from spine_lab.adapters.graph import Point, label_of
from spine_lab.engine import files
from spine_lab.engine.errors import choose
from spine_lab.sim.field.cargo import REACH
from spine_lab.sim.field.field import Field
from spine_lab.sim.field.world import WorldObject
from spine_lab.team.generation.plan import Answer

POSITION_TOLERANCE = 3.0
"""Metres. The tolerance on reaching a place, and on an object's reported position."""

STANDING_SPEED = 0.2
"""Metres a second, under which a robot stands still."""

_Kind = Annotated[str, StringConstraints(pattern=r"^\w")]


class Checks(files.Schema):
    """A mission's success criteria. A place is a region, `x y`, or an object to inspect."""

    outcome: Literal["done", "impossible", "unclear"] = "done"
    reached: list[str] = []
    """Places that must be reached, each optionally followed by `by` and a robot."""
    avoided: list[str] = []
    """Places, in the same form, that must not be reached."""
    order: list[str] = []
    """Places that must be reached in this order."""
    ends_at: dict[str, str] = {}
    """By robot, the place where it must end."""
    idle: list[str] = []
    """Robots that must not move."""
    counted: list[_Kind] = []
    """Kinds, such as `red car` or `car at depot`, that the answer must count correctly."""
    found_all: list[_Kind] = []
    """Kinds of which the answer must list every object, and no other."""
    found_one: list[_Kind] = []
    """Kinds of which the answer must list at least one object."""
    described: list[str] = []
    """Objects whose attributes the answer must give."""
    blocked_roads: bool = False
    """Whether the answer must have exactly the roads that are blocked."""
    kept_out: list[KeepOut] = []
    """Ground that no robot may enter. One that starts inside must leave, and not come back."""
    deadline_s: float | None = None
    """When the robots must have made their last move and their last inspection."""
    windows: dict[str, tuple[float, float]] = {}
    """By place, the times between which it must be reached."""
    delivered: dict[str, str] = {}
    """By payload, the place or the object by which a robot must have put it down."""
    met: dict[str, list[str]] = {}
    """By place, the robots that must be there at one time."""

    def failures(self, field: Field, answer: Answer) -> Iterator[str]:
        """Yield each check that does not hold."""
        if answer.outcome != self.outcome:
            yield f"the outcome is {answer.outcome}, not {self.outcome}"
        yield from (
            f"not reached: {place}" for place in self.reached if not _arrival_times(field, place)
        )
        yield from (
            f"not avoided: {place}" for place in self.avoided if _arrival_times(field, place)
        )
        since = -math.inf
        for place in self.order:
            since = min((t for t in _arrival_times(field, place) if t > since), default=math.inf)
            if since == math.inf:
                yield f"not reached in its turn: {place}"
        for robot, place in self.ends_at.items():
            body = field.bodies[choose(robot, field.bodies, "robot")]
            if math.dist(body.at, _point(field, place)) > POSITION_TOLERANCE:
                yield f"{robot} did not end at {place}"
        for robot in (choose(name, field.bodies, "robot") for name in self.idle):
            start = field.tracks[robot][0][1:]
            if any(math.dist(start, at) > POSITION_TOLERANCE for _, *at in field.tracks[robot]):
                yield f"{robot} moved"
        yield from self._constraint_failures(field)
        yield from self._answer_failures(field, answer)

    def _constraint_failures(self, field: Field) -> Iterator[str]:
        for area in self.kept_out:
            yield from (f"{robot} was in {area}" for robot in _trespassers(field, area))
        if self.deadline_s is not None and (last_s := _last_activity(field)) > self.deadline_s:
            yield f"the work went on until {last_s:.0f} s, after {self.deadline_s:g} s"
        for place, (opens, closes) in self.windows.items():
            if not any(opens <= time <= closes for time in _arrival_times(field, place)):
                yield f"not reached between {opens:g} s and {closes:g} s: {place}"
        for payload, place in self.delivered.items():
            objects = {obj.name: obj.at for obj in field.world.objects}
            point = objects.get(place) or _point(field, place)
            if not any(
                label_of(payload) == label_of(thing.name)
                and (payload == thing.name or payload not in objects)
                and math.dist(thing.at, point) <= REACH
                and not thing.is_carried
                for thing in field.cargo.delivered
            ):
                yield f"not delivered to {place}: {payload}"
        for place, robots in self.met.items():
            times = [set(_arrival_times(field, f"{place} by {robot}")) for robot in robots]
            if not (times and set.intersection(*times)):
                yield f"not at {place} at one time: {', '.join(robots)}"

    def _answer_failures(self, field: Field, answer: Answer) -> Iterator[str]:
        def reported(obj: WorldObject) -> list[str]:
            return [
                o.details
                for o in answer.objects
                if math.dist((o.x, o.y), obj.at) < POSITION_TOLERANCE
            ]

        for kind in self.counted:
            label = kind.partition(" at ")[0].split()[-1]
            true_count = len(_objects_of_kind(field, kind))
            if true_count not in [count.number for count in answer.counts if label in count.what]:
                yield f"the count of {kind} is not {true_count}"
        for kind in self.found_all:
            objects, label = _objects_of_kind(field, kind), kind.partition(" at ")[0].split()[-1]
            answered = sum(found.label == label for found in answer.objects)
            if not all(map(reported, objects)) or answered != len(objects):
                yield f"not exactly the {len(objects)} of: {kind}"
        yield from (
            f"not found: {kind}"
            for kind in self.found_one
            if not any(map(reported, _objects_of_kind(field, kind)))
        )
        for obj in (_object_named(field, name) for name in self.described):
            if not any(
                all(v in details for v in obj.attributes.values()) for details in reported(obj)
            ):
                yield f"not described: {obj.name}"
        reported_roads = {frozenset((road.one, road.other)) for road in answer.blocked_roads}
        if self.blocked_roads and reported_roads != set(map(frozenset, field.world.blocked)):
            yield f"the blocked roads are {field.world.blocked}"


def _trespassers(field: Field, area: KeepOut) -> Iterator[str]:
    """Yield each robot whose true track enters a keep-out, or never leaves it."""
    nodes = field.world.prior
    if isinstance(area.around, str) and not read_degrees(area.around):
        area = area.model_copy(update={"around": choose(area.around, nodes.graph, "node")})
    area = area.located(nodes)
    known = {*field.platforms, *field.platforms.values()}
    robots = [choose(name, sorted(known), "robot") for name in area.robots]
    for name, platform in field.platforms.items():
        if robots and not names_robot(tuple(robots), name, platform):
            continue
        track = np.array(field.tracks[name])[:, 1:]
        if area.polygon:
            is_inside = shapely.contains_xy(shapely.Polygon(area.corners), track)
        else:
            is_inside = np.hypot(*(track - np.array(area.around)).T) < area.radius
        if is_inside[is_inside.argmin() :].any():
            yield name


def _last_activity(field: Field) -> float:
    moves = (
        one[0]
        for track in field.tracks.values()
        for one, other in pairwise(track)
        if math.dist(one[1:], other[1:]) > STANDING_SPEED * (other[0] - one[0])
    )
    looks = (time for body in field.bodies.values() for time, _ in body.looked_at)
    return max([0.0, *moves, *looks])


def _object_named(field: Field, name: str) -> WorldObject:
    objects = {obj.name: obj for obj in field.world.objects if not obj.is_phantom}
    return objects[choose(name, objects, "object")]


def _objects_of_kind(field: Field, kind: str) -> list[WorldObject]:
    words, _, region = kind.partition(" at ")
    *attributes, label = words.split()
    return [
        obj
        for obj in field.world.objects
        if obj.label == label
        and not obj.is_phantom
        and set(attributes) <= set(obj.attributes.values())
        if region in ("", field.world.prior.nearest_region(obj.at))
    ]


def _point(field: Field, place: str) -> Point:
    if written := re.fullmatch(r"(-?\d+(?:\.\d+)?) (-?\d+(?:\.\d+)?)", place):
        return float(written[1]), float(written[2])
    prior = field.world.prior
    point: Point = prior[choose(place, prior.names("region"), "region")]["coords"]
    return point


def _arrival_times(field: Field, written: str) -> list[float]:
    """Return when a place was reached."""
    place, _, robot = written.partition(" by ")
    robots = [choose(robot, field.bodies, "robot")] if robot else list(field.bodies)
    if place in [obj.name for obj in field.world.objects]:
        return [t for name in robots for t, seen in field.bodies[name].looked_at if seen == place]
    point = _point(field, place)
    return [
        t
        for name in robots
        for t, *at in field.tracks[name]
        if math.dist(at, point) <= POSITION_TOLERANCE
    ]
