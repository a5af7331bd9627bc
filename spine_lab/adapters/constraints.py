"""What holds for a whole mission, whoever plans it. Lengths are in metres, and times in seconds."""

import functools
import math
from collections.abc import Collection, Iterator
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from spine_lab.adapters.degrees import locate, read_degrees
from spine_lab.adapters.graph import Point, SemanticGraph, format_point
from spine_lab.adapters.short_forms import Names, Place, Seconds, as_places, renamed
from spine_lab.engine.errors import InputError
from spine_lab.engine.files import Schema

MAX_KEEP_OUTS, MAX_CORNERS, MAX_RADIUS, MAX_METRES = 50, 500, 100_000, 1e9


@functools.lru_cache(maxsize=4096)
def names_robot(names: tuple[str, ...], name: str, platform: str) -> bool:
    """Return whether a list has a robot's name or its platform, in any letter case."""
    return not {name.casefold(), platform.casefold()}.isdisjoint(map(str.casefold, names))


def position_of(place: Place, graph: SemanticGraph) -> Point:
    """Return a place in metres, however far off the map it is."""
    if not isinstance(place := locate(place, graph, math.inf), str):
        return place
    if place not in graph:
        raise InputError(f"the map has no {place[:80]!r}")
    x, y = graph[place]["coords"]
    return x, y


class KeepOut(Schema):
    """An area that robots must not enter or fly over.

    It is a circle of `radius` metres `around` a node or a point, or else a `polygon`.
    """

    around: Place | None = None
    radius: float = Field(default=8.0, gt=0, le=MAX_RADIUS)
    polygon: tuple[Place, ...] = Field(default=(), max_length=MAX_CORNERS)
    robots: Names = ()
    """The robots or platforms that it applies to. Empty means all."""

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, data: Any) -> Any:
        """Take a node or a point for the ground around it."""
        is_degrees = isinstance(data, dict) and any(str(k).lower().startswith("lat") for k in data)
        return {"around": data} if is_degrees or isinstance(data, str | list | tuple) else data

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if bool(self.around) == bool(self.polygon):
            raise ValueError("a keep-out needs either `around` or `polygon`")
        if 0 < len(set(self.polygon)) < 3:
            raise ValueError("a polygon needs three corners or more")
        points = [place for place in (self.around, *self.polygon) if isinstance(place, tuple)]
        if any(abs(value) > MAX_METRES for point in points for value in point):
            raise ValueError(f"a keep-out lies within {MAX_METRES:g} m of the origin")
        return self

    def __str__(self) -> str:
        first = self.around or self.polygon[0]
        place = first if isinstance(first, str) else format_point(first)
        if self.polygon:
            return f"the keep-out with a corner at {place}"
        return f"the keep-out of {self.radius:g} m round {place}"

    @property
    def corners(self) -> list[Point]:
        """The polygon's corners in metres. Call `located` first if any is a node's name."""
        return [corner for corner in self.polygon if not isinstance(corner, str)]

    def located(self, graph: SemanticGraph) -> Self:
        """Return a copy with node names, latitudes and longitudes converted to metres."""
        around = self.around and position_of(self.around, graph)
        polygon = tuple(position_of(corner, graph) for corner in self.polygon)
        return self.model_copy(update={"around": around, "polygon": polygon})


class Constraints(Schema):
    """Keep-outs, idle robots and a deadline, which are enforced for a whole mission."""

    keep_out: Annotated[tuple[KeepOut, ...], BeforeValidator(as_places)] = Field(
        default=(), max_length=MAX_KEEP_OUTS
    )
    idle_robots: Names = ()
    """Robots or platforms that must not move."""
    deadline_s: Seconds | None = Field(default=None, gt=0)
    """When the last subtask must end, in seconds from the start of the mission."""

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, data: Any) -> Any:
        return renamed(data, {"deadline": "deadline_s"}) if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if sum(len(area.polygon) for area in self.keep_out) > MAX_CORNERS:
            raise ValueError(f"the keep-outs have more than {MAX_CORNERS} corners in all")
        return self

    def __or__(self, other: "Constraints") -> "Constraints":
        """Return the constraints that hold if both do."""
        deadlines = filter(None, (self.deadline_s, other.deadline_s))
        return Constraints.model_construct(
            keep_out=tuple(dict.fromkeys((*self.keep_out, *other.keep_out))),
            idle_robots=tuple(dict.fromkeys((*self.idle_robots, *other.idle_robots))),
            deadline_s=min(deadlines, default=None),
        )

    def __sub__(self, other: "Constraints") -> "Constraints":
        """Return those that the other's do not already say."""
        is_sooner = (self.deadline_s or math.inf) < (other.deadline_s or math.inf)
        return Constraints.model_construct(
            keep_out=tuple(area for area in self.keep_out if area not in other.keep_out),
            idle_robots=tuple(name for name in self.idle_robots if name not in other.idle_robots),
            deadline_s=self.deadline_s if is_sooner else None,
        )

    def __bool__(self) -> bool:
        return bool(self.keep_out or self.idle_robots or self.deadline_s)

    def keep_outs_for(self, name: str, platform: str) -> tuple[KeepOut, ...]:
        """Return the keep-outs that apply to a robot."""
        return tuple(
            area
            for area in self.keep_out
            if not area.robots or names_robot(area.robots, name, platform)
        )

    def located(self, graph: SemanticGraph) -> Self:
        """Return a copy with nodes converted to points, since a robot's map may lack a node."""
        areas = tuple(area.located(graph) for area in self.keep_out)
        return self if areas == self.keep_out else self.model_copy(update={"keep_out": areas})

    def errors(self, graph: SemanticGraph, robots: Collection[str]) -> Iterator[str]:
        """Yield an error message for each unknown node, robot or platform."""
        for area in self.keep_out:
            for place in (area.around, *area.polygon):
                if isinstance(place, str) and place not in graph and not read_degrees(place):
                    yield f"there is no node {place[:80]!r} to keep out of"
        for name in (*self.idle_robots, *(n for area in self.keep_out for n in area.robots)):
            if name.casefold() not in map(str.casefold, robots):
                yield f"the team has no {name[:80]!r}; it has: {', '.join(sorted(robots))}"
