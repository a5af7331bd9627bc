"""Applies what holds for a whole mission to its goals, and arranges them."""

from collections.abc import Callable
from functools import partial

from spine_lab.adapters.constraints import MAX_KEEP_OUTS, Constraints
from spine_lab.team.generation.reader.clauses import Clause
from spine_lab.team.generation.reader.discourse import Discourse
from spine_lab.team.generation.reader.grounding import Grounding, Target, changed, either
from spine_lab.team.generation.reader.history import covers
from spine_lab.team.generation.reader.operands import without
from spine_lab.team.generation.reader.outline import Outline
from spine_lab.team.generation.reader.unclear import Unclear
from spine_lab.team.goals import Goal, Goals


class Assembly:
    """Makes Goals of a discourse that has been read to its end."""

    def __init__(self, discourse: Discourse, grounding: Grounding) -> None:
        self._discourse, self._grounding, self._rules = discourse, grounding, discourse.rules
        self._team = tuple(grounding.situation.team)
        self._units = [unit for units in discourse.history.sentences for unit in units]
        self._ends: dict[int, list[Goal]] = {2: [], -2: []}
        """The goals that are to be first, and last."""

    def goals(self) -> Goals:
        """Return the mission."""
        rules, now = self._rules, self._grounding.situation.time_s
        idle = self._cast()
        for target, clause in rules.skipped:
            self._change(partial(self._skip, target=target, clause=clause))
        for target, rank, clause in self._discourse.ranks:
            self._rank(target, rank, clause)
        outline = Outline(
            tuple(name for name in self._team if name not in idle), self._grounding.text
        )
        for units in self._discourse.history.sentences:
            outline.add([unit for unit in units if unit.goals])
        if (count := len(set(rules.keep_out))) > MAX_KEEP_OUTS:
            question = f"That makes {count} keep-outs, and the limit is {MAX_KEEP_OUTS}."
            question += " Which places are meant? For a long street or a lake, draw a polygon."
            raise Unclear(question, (0, len(self._grounding.text)))
        constraints = Constraints(
            keep_out=tuple(dict.fromkeys(rules.keep_out)),
            idle_robots=idle,
            deadline_s=now + min(rules.deadlines) or None if rules.deadlines else None,
        )
        return Goals(goals=outline.steps(self._ends[2], self._ends[-2]), constraints=constraints)

    def _all(self) -> list[Goal]:
        return [goal for unit in self._units for goal in unit.goals]

    def _change(self, change: Callable[[Goal], list[Goal]]) -> None:
        """Replace each goal by a list of goals."""
        for unit in self._units:
            unit.stages = [[new for goal in s for new in change(goal)] for s in unit.stages]
            unit.otherwise = [[new for goal in s for new in change(goal)] for s in unit.otherwise]
            unit.test = next(iter(change(unit.test)), unit.test) if unit.test else None

    def _cast(self) -> tuple[str, ...]:
        """Apply `Use Spot` and `without Husky`, and return the robots that must not move."""
        banned, default = self._rules.banned, self._discourse.casting.default
        everyone = set(self._team)
        if default:
            cast = {
                "robots": default.robots,
                "who": "any" if default.who == "each" else default.who,
            }
            self._change(lambda goal: [goal if goal.robots else goal.model_copy(update=cast)])
        for goal in self._all():
            if self._only_stays_put(goal):
                banned |= dict.fromkeys(goal.robots, self._units[0].clause)
                self._change(partial(_unless, goal))

        def names_robots(goal: Goal) -> bool:
            return bool(goal.robots) and (set(goal.robots) != everyone or len(everyone) == 1)

        goals = self._all()
        named = {robot for goal in filter(names_robots, goals) for robot in goal.robots}
        if len(goals) == 1 and (clashes := [robot for robot in banned if robot in named]):
            ban = banned[clashes[0]]
            question = f"May {either(clashes)} be used, or not?"
            raise Unclear(question, None if ban.verbs else ban.span, yes="")
        busy = tuple(robot for robot in banned if robot in named)
        self._change(lambda g: [g if names_robots(g) else changed(g, robots=(), not_robots=busy)])
        idle = [robot for robot in banned if robot not in named and robot in self._team]
        if default and self._discourse.casting.is_default_alone:
            idle += [name for name in self._team if name not in {*default.robots, *named, *idle}]
        return tuple(idle)

    def _only_stays_put(self, goal: Goal) -> bool:
        """Say whether a goal holds robots where they are, while others do the rest."""
        regions, goals, own = self._grounding.situation.regions, self._all(), set(goal.robots)
        is_there = goal.do == "relay" and all((regions.get(robot),) == goal.at for robot in own)
        theirs = [g for g in goals if own & set(g.robots) and set(g.robots) != set(self._team)]
        return is_there and len(theirs) == 1 and any(g.do != "relay" for g in goals)

    def _skip(self, goal: Goal, target: Target, clause: Clause) -> list[Goal]:
        grounding = self._grounding
        if goal.objects:
            is_other = target.at and not covers(goal, target, grounding)
            if objects := goal.objects if is_other else without(goal.objects, target, grounding):
                return [changed(goal, objects=objects)]
        elif not (target.objects and covers(goal, target, grounding)):
            if goal.do == "map" and not goal.at:
                left_out = (*goal.except_for, *grounding.regions(target.at))
                return [changed(goal, except_for=left_out)]
            left = tuple(place for place in goal.at if place not in target.at)
            if left or not goal.at:
                return [changed(goal, at=left)]
        question = f"{grounding.quote(clause.span)} goes against the rest. Shall I leave it out?"
        raise Unclear(question, clause.span, yes="")

    def _rank(self, target: Target, rank: int, clause: Clause) -> None:
        """Give the part of each goal that is about a target its priority, or its place."""
        grounding = self._grounding
        if not any(covers(goal, target, grounding) for goal in self._all()):
            name = grounding.text[slice(*next(p for p in clause.phrases if p.kind == "thing").span)]
            question = f"What should be done about {name}? Should they inspect it?"
            raise Unclear(question, (clause.span[0],) * 2, yes=f". Inspect {name}. ")

        def split(goal: Goal) -> list[Goal]:
            if not covers(goal, target, grounding):
                return [goal]
            own, rest = self._parts(goal, target)
            if rank in self._ends:
                self._ends[rank].append(own)
                return rest
            return [changed(own, priority=rank), *rest]

        self._change(split)

    def _parts(self, goal: Goal, target: Target) -> tuple[Goal, list[Goal]]:
        """Split a goal into what is about a target, and the rest."""
        grounding = self._grounding
        if goal.do in ("patrol", "check_roads", "meet"):
            return goal, []
        if goal.objects and (part := target.objects):
            is_part = part.which in ("nearest", "farthest") or part.regions not in (
                (),
                goal.objects.regions,
            )
            if not is_part and set(part.qualities) <= set(goal.objects.qualities):
                return goal, []
            return changed(goal, do=goal.do.replace("count", "find"), objects=part), [goal]
        if goal.objects or not goal.at:
            is_region = all(map(grounding.is_region, target.at))
            if is_region and goal.objects and set(goal.objects.regions) == set(target.at):
                return goal, []
            update = {"do": "map" if is_region else "inspect", "objects": None, "at": target.at}
            rest = goal
            if goal.objects and goal.do == "inspect" and not is_region:
                rest = changed(goal, objects=without(goal.objects, target, grounding))
            return goal.model_copy(update=update), [rest]
        wanted = grounding.known(target.objects.label) if target.objects else target.at
        own = tuple(p for p in goal.at if p in wanted or grounding.regions((p,))[0] in wanted)
        others = tuple(place for place in goal.at if place not in own)
        return changed(goal, at=own), [changed(goal, at=others)] if others else []


def _unless(dropped: Goal, goal: Goal) -> list[Goal]:
    return [] if goal is dropped else [goal]
