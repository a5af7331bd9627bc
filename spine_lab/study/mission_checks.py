"""What makes a mission a success: checks on the world and the answer, which no planner sees."""

import math
import re
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import StringConstraints

from spine_lab.adapters.graph import Point
from spine_lab.engine import files
from spine_lab.engine.errors import choose
from spine_lab.sim.field.field import Field
from spine_lab.sim.field.world import WorldObject
from spine_lab.team.generation.plan import Answer

THERE = 3.0
"""How near, in metres, counts as being at a place, and as having reported an object's position."""


_Kind = Annotated[str, StringConstraints(pattern=r"^\w")]


class Checks(files.Schema):
    """A place is a region or an object, which is reached by inspecting it, or `x y`."""

    outcome: Literal["done", "impossible", "unclear"] = "done"
    reached: list[str] = []
    """Places, each perhaps followed by `by` and a robot."""
    avoided: list[str] = []
    """The same, which must not have been reached."""
    order: list[str] = []
    """Places that were reached one after another."""
    ends_at: dict[str, str] = {}
    """By robot."""
    idle: list[str] = []
    """Robots that did not move."""
    counted: list[_Kind] = []
    """Kinds, such as `red car` or `car at depot`, whose number the answer has right."""
    found_all: list[_Kind] = []
    """Kinds of which the answer has every object, and no other."""
    found_one: list[_Kind] = []
    described: list[str] = []
    """Objects whose attributes the answer has."""
    blocked_roads: bool = False
    """Whether the answer must have exactly the roads that are blocked."""

    def failures(self, field: Field, answer: Answer) -> Iterator[str]:
        """Yield each check that does not hold."""
        if answer.outcome != self.outcome:
            yield f"the outcome is {answer.outcome}, not {self.outcome}"
        yield from (f"not reached: {place}" for place in self.reached if not _times(field, place))
        yield from (f"not avoided: {place}" for place in self.avoided if _times(field, place))
        since = -math.inf
        for place in self.order:
            if (
                since := min((t for t in _times(field, place) if t > since), default=math.inf)
            ) == math.inf:
                yield f"not reached in its turn: {place}"
        for robot, place in self.ends_at.items():
            if (
                math.dist(
                    field.bodies[choose(robot, field.bodies, "robot")].at, _point(field, place)
                )
                > THERE
            ):
                yield f"{robot} did not end at {place}"
        for robot in (choose(name, field.bodies, "robot") for name in self.idle):
            if math.dist(field.tracks[robot][0][1:], field.bodies[robot].at) > THERE:
                yield f"{robot} moved"
        yield from self._of_the_answer(field, answer)

    def _of_the_answer(self, field: Field, answer: Answer) -> Iterator[str]:
        def reported(thing: WorldObject) -> list[str]:
            return [o.details for o in answer.objects if math.dist((o.x, o.y), thing.at) < THERE]

        for kind in self.counted:
            label = kind.partition(" at ")[0].split()[-1]
            if (true := len(_things(field, kind))) not in [
                c.number for c in answer.counts if label in c.what
            ]:
                yield f"the count of {kind} is not {true}"
        for kind in self.found_all:
            things, label = _things(field, kind), kind.partition(" at ")[0].split()[-1]
            if not all(map(reported, things)) or sum(
                o.label == label for o in answer.objects
            ) != len(things):
                yield f"not exactly the {len(things)} of: {kind}"
        yield from (
            f"not found: {kind}"
            for kind in self.found_one
            if not any(map(reported, _things(field, kind)))
        )
        for thing in (_thing(field, name) for name in self.described):
            if not any(
                all(v in details for v in thing.attributes.values()) for details in reported(thing)
            ):
                yield f"not described: {thing.name}"
        said = {frozenset((road.one, road.other)) for road in answer.blocked_roads}
        if self.blocked_roads and said != set(map(frozenset, field.world.blocked)):
            yield f"the blocked roads are {field.world.blocked}"


def _thing(field: Field, name: str) -> WorldObject:
    things = {thing.name: thing for thing in field.world.objects if not thing.is_phantom}
    return things[choose(name, things, "object")]


def _things(field: Field, kind: str) -> list[WorldObject]:
    words, _, region = kind.partition(" at ")
    *attributes, label = words.split()
    return [
        thing
        for thing in field.world.objects
        if thing.label == label
        and not thing.is_phantom
        and set(attributes) <= set(thing.attributes.values())
        if region in ("", field.world.prior.nearest_region(thing.at))
    ]


def _point(field: Field, place: str) -> Point:
    if written := re.fullmatch(r"(-?\d+(?:\.\d+)?) (-?\d+(?:\.\d+)?)", place):
        return float(written[1]), float(written[2])
    point: Point = field.world.prior[choose(place, field.world.prior.names("region"), "region")][
        "coords"
    ]
    return point


def _times(field: Field, written: str) -> list[float]:
    """Return when a place was reached."""
    place, _, robot = written.partition(" by ")
    robots = [choose(robot, field.bodies, "robot")] if robot else list(field.bodies)
    if place in [thing.name for thing in field.world.objects]:
        return [t for name in robots for t, seen in field.bodies[name].looked_at if seen == place]
    point = _point(field, place)
    return [t for name in robots for t, *at in field.tracks[name] if math.dist(at, point) <= THERE]
