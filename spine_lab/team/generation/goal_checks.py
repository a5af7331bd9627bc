"""Checks goals against a graph and a team, and gives each name its exact spelling."""

import difflib
import functools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from spine_lab.adapters import dictionary
from spine_lab.adapters.constraints import MAX_KEEP_OUTS, Constraints, position_of
from spine_lab.adapters.degrees import locate
from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.robot import Capabilities
from spine_lab.adapters.vocabulary import (
    QUALITIES,
    SYNONYMS,
    detectable,
    split_label,
    without_accents,
)
from spine_lab.engine.errors import InputError
from spine_lab.team.generation.plan import known_labels
from spine_lab.team.generation.wording import listed, plural
from spine_lab.team.goals import VERBS, AtOnce, Goal, Goals, If, InOrder, Objects, Place, Step
from spine_lab.team.refinement.skills import SKILLS

MAX_LABEL = 80

_NEEDS = {
    "go": "`at` or `objects`",
    "inspect": "`at` or `objects`",
    "deliver": "`at` or `objects`",
    "find": "`objects`, such as `red cars`",
    "count": "`objects`, such as `red cars`",
    "relay": "`at`",
    "patrol": "`at`",
    "meet": "`at`",
}
_TAKE_NO_OBJECTS = ("return", "check_roads", "wait", "recharge", "patrol")


def check_goals(
    goals: Goals, graph: SemanticGraph, team: Mapping[str, Capabilities], *, is_typed: bool = False
) -> Goals:
    """Return goals with each place, label and robot named as the graph and the team name it.

    If a person has typed them, a new label must be English, since it may be a typo.

    Raises:
        InputError: A name is unknown, or a goal lacks a field. The message says what would do.
    """
    checker = _Checker(graph, team, is_typed)
    steps = tuple(map(checker.step, goals.goals))
    return Goals(goals=steps, constraints=checker.constraints(goals.constraints))


def certain_goals(steps: Iterable[Step]) -> Iterator[Goal]:
    """Yield the goals that are to be done whichever way each If goes."""
    for step in steps:
        match step:
            case InOrder(in_order=inner) | AtOnce(at_once=inner):
                yield from certain_goals(inner)
            case If():
                yield step.test
            case Goal():
                yield step


def _with_waiters(steps: list[Step]) -> tuple[Step, ...]:
    """Give an opening wait the robots of the goal that it delays, so that no other is moved."""
    match steps, next(certain_goals(steps[1:]), None):
        case [Goal(do="wait", at=(), robots=(), not_robots=()) as wait, *rest], Goal() as delayed:
            update = {"robots": delayed.robots, "not_robots": delayed.not_robots}
            return wait.model_copy(update=update), *rest
    return tuple(steps)


@functools.lru_cache(maxsize=4096)
def _key(name: str) -> str:
    """Return `lot1` for The Lot #1 and for lot_1."""
    words = re.findall(r"[^\W_]+", without_accents(name).casefold())
    words = ["st" if word == "saint" else word for word in words]
    return "".join(SYNONYMS.get(word, word) for word in words[words[:1] == ["the"] :])


def _by_key(texts: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Group nodes by the key of each one's text."""
    nodes = defaultdict(list)
    for name, text in texts:
        nodes[_key(text)].append(name)
    return dict(nodes)


def _hint(name: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    if close := difflib.get_close_matches(name[:80].casefold(), choices, 3, 0.7):
        return f"did you mean {listed(close, 'or')}?"
    return f"choose from: {listed(choices, 'or', 40)}"


class _Checker:
    def __init__(
        self, graph: SemanticGraph, team: Mapping[str, Capabilities], is_typed: bool
    ) -> None:
        self._graph, self._team, self._is_typed = graph, team, is_typed
        self._labels = known_labels(graph, team)

    @functools.cached_property
    def _named(self) -> dict[str, list[str]]:
        return _by_key((name, name) for name in self._graph.graph)

    @functools.cached_property
    def _labelled(self) -> dict[str, list[str]]:
        return _by_key(self._graph.graph.nodes(data="label"))

    def step(self, step: Step) -> Step:
        match step:
            case InOrder():
                return InOrder(in_order=_with_waiters([*map(self.step, step.in_order)]))
            case AtOnce():
                return AtOnce(at_once=tuple(map(self.step, step.at_once)))
            case If():
                then, otherwise = (tuple(map(self.step, s)) for s in (step.then, step.otherwise))
                return If(test=self._goal(step.test), then=then, otherwise=otherwise)
        return self._goal(step)

    def constraints(self, constraints: Constraints) -> Constraints:
        keep_out = tuple(
            area.model_copy(
                update={
                    "around": around,
                    "polygon": tuple(map(self._corner, area.polygon)),
                    "robots": self._robots(area.robots),
                }
            )
            for area in constraints.keep_out
            for around in (self._areas([area.around]) if area.around else [None])
        )
        if len(keep_out) > MAX_KEEP_OUTS:
            raise InputError(
                f"{len(keep_out)} keep-outs: the limit is {MAX_KEEP_OUTS}, so give a polygon"
            )
        update = {"keep_out": keep_out, "idle_robots": self._robots(constraints.idle_robots)}
        return constraints.model_copy(update=update)

    def _goal(self, goal: Goal) -> Goal:
        do, quality = self._verb(goal.do), goal.quality.strip().lower()
        is_area = bool(goal.objects) or do in ("map", "inspect")
        at = self._areas(goal.at) if is_area else tuple(map(self._place, goal.at))
        left_out = tuple(map(str, self._areas(goal.except_for)))
        if do in _NEEDS and not (goal.objects or (at and do not in ("find", "count"))):
            raise InputError(f"`{do}` needs {_NEEDS[do]}")
        if do == "deliver" and not goal.payload:
            raise InputError("`deliver` needs a `payload`, such as `first aid kit`")
        if do == "wait" and not (goal.seconds or goal.not_before_s):
            raise InputError("`wait` needs `seconds`")
        if do == "meet" and at[1:]:
            raise InputError(f"`meet` needs one place, not {len(at)}")
        if goal.objects and do in _TAKE_NO_OBJECTS:
            raise InputError(f"`{do}` takes `at`, not `objects`")
        update: dict[str, Any] = {
            "do": do,
            "at": () if goal.objects else tuple(place for place in at if place not in left_out),
            "objects": goal.objects and self._objects(goal.objects, at, left_out),
            "except_for": left_out,
            "quality": SYNONYMS.get(quality, quality),
            "robots": self._robots(goal.robots),
            "not_robots": self._robots(goal.not_robots, must_exist=False),
            "source": goal.source and self._place(goal.source),
        }
        if at and not (goal.objects or update["at"]):
            raise InputError(f"`except_for` leaves no place for `{do}`")
        if do == "deliver":
            update["payload"] = self._payload(goal.payload, update["source"])
        return goal.model_copy(update=update)

    def _verb(self, written: str) -> str:
        functions = (f for robot in self._team.values() for f in (*robot.functions, *robot.mending))
        own = (function for function in functions if function not in SKILLS)
        verbs = {_key(verb): verb for verb in (*VERBS, *own)}
        if _key(written) not in verbs:
            raise InputError(f"no robot can {written[:80]!r}; {_hint(written, verbs.values())}")
        return verbs[_key(written)]

    def _objects(self, objects: Objects, at: Iterable[Place], left_out: Iterable[str]) -> Objects:
        """Check a class of objects. The goal's own places are where to look."""
        written, label = split_label(objects.label), detectable(objects.label, self._labels)
        if not 0 < len(written.noun) <= MAX_LABEL or written.noun in QUALITIES:
            raise InputError(f"a label is a noun, such as `car`, not {objects.label[:80]!r}")
        if self._is_typed and not label and not all(map(dictionary.is_word, written.noun.split())):
            close = difflib.get_close_matches(written.noun, self._labels, 3, 0.7)
            hint = f"did you mean {listed(close, 'or')}? " if close else ""
            raise InputError(
                f"the label {objects.label[:80]!r} is not in the dictionary; {hint}"
                "to look for it, add it to a platform's `labels`"
            )

        def tidy(*qualities: str) -> tuple[str, ...]:
            return tuple(dict.fromkeys(SYNONYMS.get(q.lower(), q.lower()) for q in qualities))

        update = {
            "label": split_label(label).noun if label else written.noun,
            "qualities": tidy(*objects.qualities, *written.qualities),
            "not_qualities": tidy(*objects.not_qualities, *written.not_qualities),
            "regions": (*self._areas(objects.regions), *at),
            "except_for": (*map(self._node, objects.except_for), *left_out),
            "distance_from": objects.distance_from and self._place(objects.distance_from),
        }
        return objects.model_copy(update=update)

    def _payload(self, written: str, source: Place | None) -> str:
        """Return the object that a payload names: the one at its source, or nearest the start."""
        graph, key = self._graph, _key(re.sub(r"(?i)^an? ", "", written))
        names = self._named.get(key) or self._labelled.get(key, [])
        objects = [name for name in names if graph[name]["kind"] == "object"]
        at = graph.position(source or graph.start)
        if source and key not in self._named:
            objects = [
                name for name in objects if graph.region_of(name) == graph.nearest_region(at)
            ]
        return min(objects, key=lambda name: math.dist(graph[name]["coords"], at), default=written)

    def _place(self, place: Place) -> Place:
        place = locate(place, self._graph)
        return self._node(place) if isinstance(place, str) else place

    def _areas(self, places: Iterable[Place]) -> tuple[Place, ...]:
        """Return some places, with all the regions of each street or lake among them."""
        found: list[Place] = []
        for place in places:
            found += self._parts(place) or (self._place(place),)
        return tuple(found)

    def _parts(self, place: Place) -> list[str]:
        """List the regions that share a name on a site's map, if a place is that name."""
        graph = self._graph
        if not isinstance(place, str) or place in graph or _key(place) in self._named:
            return []
        names = self._labelled.get(_key(place), [])
        return names if graph.is_one_place(names) else []

    def _corner(self, place: Place) -> Point:
        place = locate(place, self._graph, math.inf)
        return position_of(self._place(place), self._graph)

    def _node(self, written: str) -> str:
        graph, key = self._graph, _key(written)
        if written in graph:
            return graph.resolve(written)
        if parts := self._parts(written):
            start = graph[graph.location or parts[0]]["coords"]
            return min(parts, key=lambda name: math.dist(graph[name]["coords"], start))
        match self._named.get(key) or self._labelled.get(key):
            case [only]:
                return only
            case [*several]:
                raise InputError(f"{written!r} could be {listed(several, 'or')}; name one")
        if key in ("home", "base", "start") and graph.location:
            return graph.location
        hint = _hint(written, graph.graph)
        if label := detectable(written, self._labels):
            hint = f"to search for them, write `objects: {plural(label)}`"
        raise InputError(f"the map has no {written[:80]!r}; {hint}")

    def _robots(self, written: Iterable[str], must_exist: bool = True) -> tuple[str, ...]:
        team = self._team
        known = {_key(name): name for name in (*(r.platform for r in team.values()), *team)}
        for name in written:
            if _key(name) in known:
                continue
            if must_exist or difflib.get_close_matches(_key(name), known, 1, 0.7):  # A typo
                raise InputError(f"the team has no {name[:80]}; it has {listed(team, limit=50)}")
        return tuple(known[_key(name)] for name in written if _key(name) in known)
