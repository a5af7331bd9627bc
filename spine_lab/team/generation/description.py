"""Puts goals into words, so that a user can see what a team is about to do."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from spine_lab.adapters.constraints import Constraints, KeepOut
from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.robot import Capabilities
from spine_lab.team.generation.wording import DESCRIBE, Wording, duration, kind, one, sentence, verb
from spine_lab.team.goals import AtOnce, Goal, Goals, If, InOrder, Objects, Step

MAX_PLACES = 40


def describe(
    goals: Goals, graph: SemanticGraph, team: Mapping[str, Capabilities] | None = None
) -> str:
    """Return a mission in words: a sentence for each goal, and for each constraint."""
    describer = _Describer(Wording(graph, team or {}))
    phrases = [*map(describer.step, goals.goals), *describer.constraints(goals.constraints)]
    return " ".join(map(sentence, filter(None, phrases))) or "Do nothing."


def describe_goal(goal: Goal, words: Wording) -> str:
    """Return what one goal does, without who does it or when."""
    return _Describer(words).action(goal)


def describe_keep_out(keep_out: KeepOut, words: Wording) -> str:
    """Return the ground that a keep-out covers."""
    if keep_out.around is None:
        return f"the area within {words.places(keep_out.polygon)}"
    return f"the {keep_out.radius:g} m around {words.place(keep_out.around)}"


class _Describer:
    def __init__(self, words: Wording) -> None:
        self._words = words

    def step(self, step: Step) -> str:
        match step:
            case InOrder():
                return ", then ".join(self._nested(step.in_order, AtOnce))
            case AtOnce():
                return ", and ".join(self._nested(step.at_once, InOrder))
            case If():
                branches = [
                    f"{word}, {self.step(AtOnce(at_once=steps))}"
                    for word, steps in (("so", step.then), ("not", step.otherwise))
                    if self.step(AtOnce(at_once=steps))
                ]
                return "; if ".join([self._test(step.test), *branches])
        return self._goal(step, self.action(step))

    def constraints(self, constraints: Constraints) -> Iterator[str]:
        alike = itertools.groupby(constraints.keep_out, lambda k: (k.robots, k.radius, k.polygon))
        for (robots, radius, _), group in alike:
            who = f"{self._words.robots(robots)} must " if robots else ""
            areas = list(group)
            if len(centres := [area.around for area in areas if area.around]) > 2:
                places = self._words.places(centres, len(centres))
                yield f"{who}keep out of the {radius:g} m around each of {places}"
            else:
                yield from (f"{who}keep out of {describe_keep_out(a, self._words)}" for a in areas)
        if constraints.idle_robots:
            yield f"{self._words.robots(constraints.idle_robots)} must not move"
        if constraints.deadline_s:
            yield f"finish within {duration(constraints.deadline_s)}"

    def action(self, goal: Goal) -> str:
        words = self._words
        every = "the" if goal.do == "count" else "all"
        targets = self._objects(goal.objects, every=every) if goal.objects else ""
        targets = targets or words.places(goal.at, MAX_PLACES)
        at, lasting = f" at {targets}" if targets else "", ""
        if goal.seconds:
            lasting = f" for {duration(goal.seconds)}"
        match goal.do:
            case "go" | "return":
                return f"{goal.do} to {targets or 'the start'}{lasting}"
            case "map":
                but = f" but {words.places(goal.except_for)}" if goal.except_for else ""
                return f"map {targets or 'every region'}{but}"
            case "inspect" | "find" if goal.quality:
                return f"{goal.do} {targets} to see whether {self._subject(goal)} {goal.quality}"
            case "inspect" if goal.question not in ("", DESCRIBE):
                return f'inspect {targets} to answer "{goal.question}"'
            case "check_roads":
                return f"check {self._way(goal)}"
            case "relay":
                return f"hold{at} as a radio relay"
            case "wait" | "meet" | "recharge":
                return f"{goal.do}{at}{lasting}"
            case "patrol":
                laps = f" {goal.laps} times" if goal.laps > 1 else ""
                return f"patrol {targets}{lasting or laps}"
            case "deliver":
                source = f" from {words.place(goal.source)}" if goal.source else ""
                return f"bring {words.place(goal.payload)}{source} to {targets}"
        return f"{verb(goal.do)} {targets}{lasting}".strip()

    def _nested(self, steps: Sequence[Step], other: type) -> list[str]:
        """Describe some steps, with brackets round those that could be misread."""
        return [
            f"({self.step(step)})"
            if len(steps) > 1
            and (
                (isinstance(step, If) and step is not steps[-1])
                or (isinstance(step, other) and isinstance(step, InOrder) and step.in_order[1:])
            )
            else self.step(step)
            for step in steps
        ]

    def _goal(self, goal: Goal, action: str) -> str:
        words, who = self._words, ""
        if goal.who in ("nearest", "farthest"):
            who = f"the {goal.who} {'of ' + words.robots(goal.robots) if goal.robots else 'robot'}"
        elif goal.who == "each" or goal.do in ("meet", "recharge"):
            who = words.robots(goal.robots) or "every robot"
        elif goal.robots:
            who = words.robots(goal.robots, "or")
        parts = [f"have {who} {action}" if who else action]
        if goal.not_robots:
            parts.append(f"without {words.robots(goal.not_robots, 'or')}")
        if goal.not_before_s:
            parts.append(f"not before {duration(goal.not_before_s)} from the start")
        if goal.by_s:
            parts.append(f"within {duration(goal.by_s)} of the start")
        if goal.priority:
            parts.append(f"at {'high' if goal.priority > 0 else 'low'} priority")
        return " ".join(parts)

    def _test(self, goal: Goal) -> str:
        if goal.do == "check_roads":
            return self._goal(goal, f"check {self._way(goal)} for a block")
        if goal.do == "find" and goal.objects and not goal.quality:
            return self._goal(goal, f"see whether there is {self._objects(goal.objects, 'any')}")
        return self.step(goal)

    def _subject(self, goal: Goal) -> str:
        is_many = goal.objects.which == "all" if goal.objects else len(goal.at) > 1
        return "they are" if is_many else "it is"

    def _way(self, goal: Goal) -> str:
        ends = [self._words.place(end) for end in goal.at]
        if len(ends) > 1:
            return f"the way from {' to '.join(ends)}"
        return f"the way to {ends[0]}" if ends else "every road"

    def _objects(self, objects: Objects, which: str = "", every: str = "all") -> str:
        words = self._words
        match objects.which if objects.which in ("nearest", "farthest") else which or objects.which:
            case "all":
                text = f"{every} {kind(objects, many=True)}"
            case "any":
                text = one(kind(objects))
            case "the":
                text = f"the {kind(objects)}"
            case _:
                text = f"the {objects.which} {kind(objects)}"
        if objects.distance_from:
            joint = "to" if objects.which == "nearest" else "from"
            text += f" {joint} {words.place(objects.distance_from)}"
        if objects.regions:
            text += f" at {words.places(objects.regions, MAX_PLACES)}"
        return f"{text} but {words.places(objects.except_for)}" if objects.except_for else text
