"""Arranges a mission's goals in order, at once, and under conditions."""

from dataclasses import dataclass, field

from spine_lab.adapters.vocabulary import OPPOSITES
from spine_lab.team.generation.reader.clauses import Clause
from spine_lab.team.generation.reader.unclear import Unclear
from spine_lab.team.goals import AtOnce, Goal, If, InOrder, Step


@dataclass(eq=False)
class Unit:
    """What one clause came to: stages of goals, or a test."""

    clause: Clause
    stages: list[list[Goal]] = field(default_factory=list)
    test: Goal | None = None
    is_denied: bool = False
    """Whether the condition is that the test fails."""
    otherwise: list[list[Goal]] = field(default_factory=list)
    """Earlier goals that are only for when the test fails."""

    @property
    def links(self) -> set[str]:
        """The clause's links."""
        return self.clause.links

    @property
    def goals(self) -> list[Goal]:
        """All its goals, and its test."""
        goals = [goal for stage in (*self.stages, *self.otherwise) for goal in stage]
        return [*goals, self.test] if self.test else goals


@dataclass
class _Branch:
    test: Goal
    sides: dict[bool, "_Block"]
    """By whether the test holds."""


_Block = list[list["Goal | _Branch | _Block"]]
"""Stages that run in order. The items of one stage run at once."""


class Outline:
    """Takes sentences in order. Without `then`, they may run at once."""

    def __init__(self, team: tuple[str, ...], text: str) -> None:
        self._team, self._text = team, text
        self._block: _Block = []
        self._branch: _Branch | None = None
        self._earlier: list[Goal] = []

    def add(self, units: list[Unit]) -> None:
        """Add a sentence."""
        if not units:
            return
        goals, links = [goal for unit in units for goal in unit.goals], units[0].links
        if block := self._conditional(units):
            robots = {robot for goal in goals for robot in goal.robots or self._team}
            is_apart = all(robots.isdisjoint(g.robots or self._team) for g in self._earlier)
            is_bound = not isinstance(block[0][0], Goal) or self._depends(goals[0], self._earlier)
            if "EARLIER" in links:
                self._block[-1:-1] = block
            elif not self._block or "THEN" in links or (is_bound and "MEANWHILE" not in links):
                self._block += block
            elif is_apart and self._block[1:]:
                self._block = [[self._block, block]]
            else:
                self._block[-1] += block[0] if len(block) == 1 else [block]
        self._earlier += goals

    def steps(self, first: list[Goal], last: list[Goal]) -> tuple[Step, ...]:
        """Return the whole mission, between some goals that were told to be `first` and `last`."""
        block: _Block = [[*first], *self._block, [*last]]
        return _steps([stage for stage in block if stage])

    def _conditional(self, units: list[Unit]) -> _Block:
        n = next((n for n, u in enumerate(units) if u.test or "ELSE" in u.links), None)
        if n is None:
            return self._sequence(units)
        unit, before, rest = units[n], units[:n], units[n + 1 :]
        if not unit.test or "ELSE" in unit.links:
            branch = self._branch
            if not branch or len(branch.sides) > 1:
                words = self._text[slice(*unit.clause.span)]
                raise Unclear(f'When should they "{words}"? Give the condition.', unit.clause.span)
            block = self._sequence(before)
            unit.links.discard("ELSE")
            branch.sides[True not in branch.sides] = self._conditional([unit, *rest])
            return block
        end = next((m for m, u in enumerate(rest) if u.test or "ELSE" in u.links), len(rest))
        own, rest = rest[:end], rest[end:]
        holds = unit.is_denied == ("UNLESS" in unit.links)
        is_case = bool(own) and "CASE" in own[0].links
        is_apart = bool(unit.links & {"COMMA", "AND", "THEN", "BUT"}) and "UNLESS" not in unit.links
        is_apart &= not own or "AND" not in own[0].links
        if before and (not own or is_case or not is_apart):
            start = max((m for m, u in enumerate(before) if "THEN" in u.links), default=0)
            if rest and rest[0].test and own and not is_case:
                own, rest = [], own + rest
            sides = {holds: self._sequence(before[start:])}
            if is_case:
                sides[not holds], own = self._sequence(own), []
            before, rest = before[:start], own + rest
        else:
            sides = {holds: self._sequence(own)}
        if unit.otherwise:
            sides.setdefault(False, [[*stage] for stage in unit.otherwise])
        block = self._sequence(before)
        if not self._fill_other_side(unit.test, sides):
            self._branch = _Branch(unit.test, sides)
            block.append([self._branch])
        return block + self._conditional(rest)

    def _fill_other_side(self, test: Goal, sides: dict[bool, _Block]) -> bool:
        """Take `if it is closed, ...` as the `otherwise` of `if it is open, ...`."""
        branch = self._branch
        if not branch or (branch.test.do, branch.test.at) != (test.do, test.at):
            return False
        if branch.test.objects != test.objects:
            return False
        if test.do == "check_roads":  # It holds for a block, whichever way it was asked.
            test = branch.test
        is_opposite = bool(test.quality) and OPPOSITES.get(test.quality) == branch.test.quality
        sides = {holds != is_opposite: side for holds, side in sides.items()}
        if not (is_opposite or test.quality == branch.test.quality) or sides.keys() & branch.sides:
            return False
        branch.sides |= sides
        return True

    def _sequence(self, units: list[Unit]) -> _Block:
        parts: list[list[Unit]] = []
        for unit in units:
            # The `then` of `after a, then b` starts no new part.
            is_lead_in = parts and len(parts[-1]) == 1 and parts[-1][0].links & {"BEFORE", "AFTER"}
            if not parts or ("THEN" in unit.links and not is_lead_in):
                parts.append([])
            parts[-1].append(unit)
        return [stage for part in parts for stage in self._linked(part)]

    def _linked(self, units: list[Unit]) -> _Block:
        """Read `a after b` or `before b, a`, and the like."""
        links = {"BEFORE", "AFTER", "WHILE"}
        n = next(
            (n for n, u in enumerate(units) if u.links & (links | ({"EARLIER"} if n else set()))),
            None,
        )
        if n is None or len(units) == 1:
            return self._parallel(units)
        link = units[n].links
        if n and not ("AND" in link and units[n + 1 :] and "EARLIER" not in link):
            main, other = self._parallel(units[:n]), self._parallel(units[n:])
            before: _Block = []
        else:
            after = range(n + 1, len(units))
            m = next((m for m in after if "AND" not in units[m].links), len(units) - 1)
            before = self._parallel(units[:n])
            main, other = self._linked(units[m:]), self._parallel(units[n:m])
        if "WHILE" in link:
            return [*before, [main, other]]
        return before + (main + other if "BEFORE" in link else other + main)

    def _parallel(self, units: list[Unit]) -> _Block:
        block: _Block = []
        earlier: list[Goal] = []
        for unit in units:
            if not (stages := [stage for stage in unit.stages if stage]):
                continue
            is_bound = self._depends(stages[0][0], earlier) and "MEANWHILE" not in unit.links
            if not block or is_bound or "PURPOSE" in unit.links:
                block += [[*stage] for stage in stages]
            else:
                block[-1] += [*stages[0]] if len(stages) == 1 else [[[*s] for s in stages]]
            earlier += unit.goals
        return block

    def _depends(self, goal: Goal, earlier: list[Goal]) -> bool:
        """Return whether `and` means `and then`: for the same robot, or for the same targets."""
        if not earlier:
            return False
        last, robots = earlier[-1], goal.robots or self._team
        if not robots[1:] or goal.who == "each":
            own = [other for other in earlier if set(other.robots or self._team) <= set(robots)]
            if own and own[-1].priority >= goal.priority:
                return True
        objects, others = goal.objects, last.objects
        is_same_kind = objects and others and objects.label == others.label
        is_same_place = goal.at == last.at != () and (goal.do != last.do or goal.do == "inspect")
        is_there = objects and objects.regions and last.do in ("go", "map")
        is_next = goal.do in ("return", "recharge") or (goal.do == "wait" and not goal.at)
        return bool(
            is_there
            or is_same_kind
            or is_same_place
            or is_next
            or (last.do == "wait" and not last.robots)
        )


def _steps(block: _Block) -> tuple[Step, ...]:
    stages = [steps for stage in block if (steps := [s for item in stage for s in _item(item)])]
    if len(stages) < 2:
        return tuple(step for stage in stages for step in stage)
    in_order = (AtOnce(at_once=tuple(stage)) if stage[1:] else stage[0] for stage in stages)
    return (InOrder(in_order=tuple(in_order)),)


def _item(item: Goal | _Branch | _Block) -> tuple[Step, ...]:
    if isinstance(item, list):
        return _steps(item)
    if isinstance(item, Goal):
        return (item,)
    then, otherwise = (_steps(item.sides.get(holds, [])) for holds in (True, False))
    return (
        (If(test=item.test, then=then, otherwise=otherwise),) if then or otherwise else (item.test,)
    )
