"""Sorts each clause of a mission: a condition, a restriction, a ranking, background or an order."""

import itertools

from spine_lab.team.generation.reader.casting import Casting
from spine_lab.team.generation.reader.clauses import ORDINALS, TIMES, Clause
from spine_lab.team.generation.reader.conditions import condition
from spine_lab.team.generation.reader.grounding import (
    Crew,
    Grounding,
    Target,
    changed,
    head_of,
    noun_in,
    role_of,
)
from spine_lab.team.generation.reader.history import History, covers, is_same_look
from spine_lab.team.generation.reader.operands import operands
from spine_lab.team.generation.reader.orders import Orders
from spine_lab.team.generation.reader.outline import Unit
from spine_lab.team.generation.reader.phrases import Phrase
from spine_lab.team.generation.reader.rules import Rules
from spine_lab.team.generation.reader.statements import is_statement
from spine_lab.team.generation.reader.unclear import Unclear
from spine_lab.team.generation.reader.verbs import is_placing
from spine_lab.team.goals import Objects

RANKS = {"FIRST": 2, "PRIORITY": 1, "LATER": -1, "LAST": -2}


class Discourse:
    """Reads clauses in the order of the text.

    Attributes:
        asides: The clauses that were taken for background.
        settled: Phrases of restrictions that no goal need be about, such as a deadline's reason.
        ranks: What was said to come first, last, or at some priority.
    """

    def __init__(self, grounding: Grounding) -> None:
        self.grounding, self.rules, self.history = grounding, Rules(grounding), History(grounding)
        self.casting = Casting(grounding, self.rules)
        self._orders = Orders(self.history, self.casting)
        self.asides: list[Clause] = []
        self.settled: list[Phrase] = []
        self.ranks: list[tuple[Target, int, Clause]] = []
        self._restriction: Clause | None = None
        """The clause before, if it was a restriction in this sentence."""

    def begin_sentence(self) -> None:
        """Start a new sentence."""
        self.history.sentences.append([])
        self.casting.subject = self._restriction = None

    def add(self, clause: Clause, is_last: bool) -> None:
        """Read a clause of the current sentence."""
        history, grounding, units = self.history, self.grounding, self.history.sentence
        grounding.is_branch = any(unit.test for unit in units) or "ELSE" in clause.links
        restriction, self._restriction = self._restriction, None
        if restriction and restriction.kinds[0] == "crew" and "BEFORE" in clause.links:
            # `Spot must avoid the quad on its way to the gym`
            own = tuple(r for r in self.rules.last_robots if r not in self.rules.banned)
            self.casting.subject = Crew(own) if own else None
        robots, verbs = (self.casting.standing or Crew()).robots, clause.verbs
        is_plain = (
            set(clause.kinds) <= {"THAT", "thing", "IS", "QUALITY", "NOT"}
            and "QUALITY" in clause.kinds
        )
        if (
            is_plain
            and clause.links == {"AND"}
            and units
            and history.goal
            and history.goal.quality
            and not units[-1].test
        ):
            # The second half of `check that the pump is running and the door is closed`.
            clause.phrases.insert(0, Phrase("WHETHER", [clause.phrases[0].word]))
        if (
            clause.links == {"AND", "IF"}
            and is_last
            and units
            and "WHETHER" in units[-1].clause.kinds
        ):
            clause.links.remove("IF")
            clause.phrases.insert(0, Phrase("WHETHER", [clause.phrases[0].word]))
        if clause.links & {"IF", "UNLESS"}:
            if restriction and (is_last or "UNLESS" in clause.links):
                raise Unclear(self._throughout(restriction), clause.whole_span, yes="")
            self._condition(clause)
        elif self._is_finish(clause):
            clause.used.update(clause.phrases)
            (units[-1].links if units and is_last else history.links).add("THEN")
        elif self.rules.deadline(clause) or self.rules.read(clause, robots):
            self._refuse_in_branch(clause)
            is_deadline = bool(set(TIMES) & set(clause.kinds)) and bool(self.rules.deadlines)
            self.settled += clause.phrases if is_deadline else clause.crews
            if clause.is_addressed and not set(self.rules.last_robots) & set(self.rules.banned):
                self.casting.addressed = Crew(grounding.crew(clause.crews[0]).robots)
            history.links |= clause.links & {"THEN"}
            history.verb, self._restriction = history.verb or next(iter(verbs), ""), clause
        elif self._ranking(clause):
            pass
        elif self._describes_the_sought(clause):
            clause.used.update(clause.phrases)
        elif is_statement(clause) and (verbs or not is_placing(clause)):
            if units and units[-1].test and "AND" in clause.links:
                words = grounding.quote(clause.span)
                question = f"I can test one thing at a time. Shall I leave out {words}?"
                raise Unclear(question, clause.span, yes="")
            self.pass_over(clause)
        else:
            self._orders.read(clause)
        self._rank_lesser(clause)

    def _rank_lesser(self, clause: Clause) -> None:
        """Take in the `over the dog` of `prioritise people over the dog`."""
        things = [phrase for phrase in clause.phrases if phrase.kind == "thing"]
        for one, other in itertools.pairwise(things if "PRIORITY" in clause.kinds else ()):
            if {"over", "than"} & set(
                self.grounding.text[one.span[1] : other.span[0]].lower().split()
            ):
                self.ranks += [(target, -1, clause) for target in self.grounding.targets(other)]
                clause.used.update(p for p in clause.phrases if p.word.text == "than")

    def _throughout(self, clause: Clause) -> str:
        words = self.grounding.quote(clause.span)
        return f"A restriction cannot depend on a condition. Is {words} to hold throughout?"

    def _refuse_in_branch(self, clause: Clause) -> None:
        if not self.grounding.is_branch:
            return
        words = self.grounding.text[slice(*clause.span)]
        if any(skip is clause for _, skip in self.rules.skipped):
            raise Unclear(f'What should they do, and when, for "{words}"?', clause.span)
        raise Unclear(self._throughout(clause), clause.span, "report", "report", hoisted=words)

    def _is_finish(self, clause: Clause) -> bool:
        """Say whether a clause only means `then`, as `once you are done` does."""
        history, grounding = self.history, self.grounding
        is_plain = not clause.all("UNKNOWN", "CLOCK", "NOT", "NEWS", "QUALITY", "road", *TIMES)
        if not ("AFTER" in clause.links and history.last and is_plain):
            return False
        things = clause.all("thing")
        named = [t for t in things if head_of(t) not in ("IT", "THEM", "THERE", "ANYTHING", "ONE")]
        if named and not (clause.all("DONE") or clause.says("gets", "reaches", "is", "arrives")):
            return False
        targets = [target for thing in named for target in grounding.targets(thing)]
        is_done = all(any(covers(g, t, grounding) for g in history.goals) for t in targets)
        return is_done and set(clause.verbs) <= {"go", "find", history.verb}

    def _describes_the_sought(self, clause: Clause) -> bool:
        """Take in the `it is green` of `find the bike, it is green`."""
        last, goal = self.history.last, self.history.goal
        qualities = tuple(q for phrase in clause.phrases for q in phrase.meanings("QUALITY"))
        is_plain = clause.kinds in (["thing", "IS", "QUALITY"], ["thing", "IS", "thing"])
        is_plain &= (
            clause.phrases[0].has("IT") and bool(qualities) and not clause.ends_in_question_mark
        )
        if not (is_plain and last and last.stages and goal and goal.objects and goal.do == "find"):
            return False
        objects = changed(goal.objects, qualities=goal.objects.qualities + qualities)
        last.stages[-1][-1] = changed(goal, objects=objects)
        self.grounding.remember([Target(objects=objects)])
        return True

    def pass_over(self, clause: Clause) -> None:
        """Pass over a statement, but remember what it was about."""
        grounding, things = self.grounding, clause.all("thing")
        self.asides.append(clause)
        if any(phrase.has("ROAD", "BLOCKED") for phrase in clause.phrases):
            self.history.told_road = Clause(phrases=clause.phrases)
        if [role_of(thing) for thing in things][-2:] == ["FROM", "TO"]:
            self.history.told_way = things[-2:]
        self.history.links |= clause.links & {"THEN"}
        for crew in clause.crews:
            self.rules.last_robots = grounding.crew(crew).robots
        is_more = [head_of(thing) for thing in things] == ["IT"] and grounding.is_hearsay
        targets = list(grounding.it) if is_more else []
        for thing in (t for t in things if head_of(t) in ("NODE", "PLACES", "LABEL", "POINT")):
            try:
                targets += grounding.targets(thing)
            except Unclear:
                # It need not be clear until an order refers to it.
                if (head := noun_in(thing).words[-1]).kind == "LABEL" and head.form:
                    targets.append(Target(objects=Objects(label=head.meaning)))
        described = clause.all("QUALITY") + [t for t in things if head_of(t) == "ONE"]
        qualities = tuple(q for phrase in described for q in phrase.meanings("QUALITY"))
        if any(t.objects and t.objects.label != "person" for t in targets[1:]):
            # The `it` after `the farmer has lost his dog` is the dog.
            targets = [t for t in targets if not (t.objects and t.objects.label == "person")]
        if targets and (objects := targets[0].objects):
            is_there = (
                any(role_of(thing) == "AT" for thing in things[1:]) and "NOT" not in clause.kinds
            )
            is_there &= bool(clause.all("IS", "HAS")) and not clause.says("was", "were", "last")
            if is_there or (objects.regions and "OR" in clause.kinds):
                others = (p for t in targets[1:] for p in t.at if grounding.is_region(p))
                regions = grounding.scope((*objects.regions, *others))
                objects = changed(objects, regions=regions)
            if "NOT" not in clause.kinds:
                objects = changed(objects, qualities=objects.qualities + qualities)
            targets[0], grounding.sought = Target(objects=objects), objects
        grounding.remember(targets[1:])
        grounding.remember(targets if "AND" in clause.kinds else targets[:1])
        grounding.is_hearsay |= bool(targets) and not self.history.last
        clause.used.update(clause.phrases)

    def _condition(self, clause: Clause) -> None:
        history, grounding = self.history, self.grounding
        last, open_test = history.goal, history.open_test
        if open_test and (open_test.at or open_test.objects):
            grounding.it = [Target(open_test.at, open_test.objects)]
        asked = open_test or last
        test, is_denied = condition(clause, grounding, asked, history.scope(clause))
        crew = self.casting.own(clause) or self.casting.standing
        test = changed(test, robots=test.robots or (crew or Crew()).robots)
        if last and history.last and not history.last.test and is_same_look(last, test):
            # The goal before becomes the test, so that nothing is looked at twice.
            if last.objects and test.objects and last.objects.which == "all":
                test = changed(test, objects=last.objects)
            test = last if last.do == "count" else test
            test = changed(test, robots=last.robots, who=last.who, by_s=last.by_s)
            history.last.stages[-1].pop()
            clause.links |= {"THEN", "COMMA"}
        elif not test.robots:
            test = changed(test, robots=self.casting.unnamed(clause, "", test, last).robots)
        unit = Unit(clause, test=test, is_denied=is_denied)
        is_blocked = test.do == "check_roads" and not is_denied and "IF" in clause.links
        is_apart = clause.links & {"COMMA", "AND", "BUT"} or not history.sentence
        if is_blocked and is_apart and not open_test and history.last and last and last.do == "go":
            # In `go there, and if the way is blocked, ...`, the journey is the other branch.
            unit.otherwise, history.last.stages = history.last.stages, []
            clause.links |= history.last.links & {"THEN"}
            self.casting.subject = Crew(last.robots, last.who)
        history.append(unit)

    def _ranking(self, clause: Clause) -> bool:
        """Take in `the tractor is top priority` or `do the valve first`, about other goals."""
        history, grounding, ranks = self.history, self.grounding, clause.all(*RANKS)
        is_in_sequence = clause.links & {"AFTER", "BEFORE", "EARLIER"}
        if not ranks or is_in_sequence or clause.all("crew", "NOT", *TIMES):
            return False
        if not clause.all("thing", "VERB", "road", "UNKNOWN") and ranks[0].kind == "PRIORITY":
            clause.take("PRIORITY")
            if history.last and (history.sentence or "IS" in clause.kinds):
                for stage in history.last.stages:
                    stage[:] = [changed(goal, priority=1) for goal in stage]
            else:
                history.links.add("PRIORITY")
            return True
        is_task = bool(clause.verbs) or ranks[0].kind in ORDINALS
        if not clause.all("thing") or (is_task and not history.last):
            return False
        trial = Clause(phrases=clause.phrases)
        found = operands(trial, grounding)
        targets = [Target(objects=o) for o in found.classes] + [Target((p,)) for p in found.at]
        goals = [goal for goal in history.goals if goal.do in (clause.verbs or [goal.do])]
        if is_task and not all(any(covers(g, t, grounding) for g in goals) for t in targets):
            return False
        self.ranks += [(target, RANKS[ranks[0].kind], clause) for target in targets]
        grounding.remember(targets)
        clause.used |= trial.used | {*ranks, *clause.all("VERB")}
        return True
