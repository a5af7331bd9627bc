"""The goals that have been read so far, and how a new clause joins them."""

from dataclasses import dataclass, field

from spine_lab.team.generation.reader.clauses import ORDINALS, Clause
from spine_lab.team.generation.reader.grounding import Grounding, Target, changed
from spine_lab.team.generation.reader.outline import Unit
from spine_lab.team.generation.reader.phrases import Phrase
from spine_lab.team.generation.reader.unclear import Unclear
from spine_lab.team.generation.wording import DESCRIBE
from spine_lab.team.goals import Goal

_APART = {"MEANWHILE", "WHILE", "BEFORE", "AFTER", "EARLIER"}


@dataclass
class History:
    """The units of each sentence. The last sentence is the one being read."""

    grounding: Grounding
    sentences: list[list[Unit]] = field(default_factory=list)
    last: Unit | None = None
    verb: str = ""
    """The latest, for a clause such as `then the quad`."""
    told_road: Clause | None = None
    """A statement about a road, for a following `can you check?`."""
    told_way: list[Phrase] = field(default_factory=list)
    """The two ends of a journey in a statement, for a following `that road`."""
    links: set[str] = field(default_factory=set)
    """Those of a clause that came to nothing, such as `when that is done`, for the next."""

    @property
    def sentence(self) -> list[Unit]:
        """The units of this sentence."""
        return self.sentences[-1]

    @property
    def recent(self) -> list[Unit]:
        """The units of this sentence or, if it has none yet, of the one before."""
        return self.sentence or next(iter(self.sentences[-2:-1]), [])

    @property
    def goal(self) -> Goal | None:
        """The latest goal."""
        return self.last.goals[-1] if self.last and self.last.goals else None

    @property
    def goals(self) -> list[Goal]:
        """Every goal and test."""
        return [goal for units in self.sentences for unit in units for goal in unit.goals]

    @property
    def open_test(self) -> Goal | None:
        """The test of a condition in this sentence or the one before."""
        tests = [unit.test for units in self.sentences[-2:] for unit in units if unit.test]
        return tests[-1] if tests else None

    def scope(self, clause: Clause) -> tuple[str, ...]:
        """Return the regions that the clause before went to, if a search is of those alone."""
        grounding, goal = self.grounding, self.goal
        if "report" in clause.verbs and {"WHETHER", "YOU"} <= {*clause.kinds} and not clause.crews:
            # `Shout if you see anybody` is about the places that they pass.
            passed = (g for u in self.recent for g in u.goals if g.do in ("go", "patrol", "map"))
            return grounding.regions(tuple(place for each in passed for place in each.at))
        is_continued = self.last in self.sentence and not clause.links & _APART
        is_continued |= bool(clause.links & {"IF", "THERE"})
        if not (goal and self.last and is_continued):
            return ()
        labels = [label for thing in clause.all("thing") for label in thing.meanings("LABEL")]
        usual = grounding.regions(tuple(n for label in labels for n in grounding.known(label)))
        is_sweep = self.last.clause.says("sweep", "scan", "scout", "search")
        is_sweep = "THEN" not in clause.links and (is_sweep or bool(set(usual) & set(goal.at)))
        is_sweep |= "IF" in clause.links or "report" in clause.verbs
        if goal.do not in ("go", "patrol") and not (goal.do == "map" and is_sweep):
            return ()
        if any(grounding.crew(crew).robots not in ((), goal.robots) for crew in clause.crews):
            return ()
        goals = [goal]
        if "COMMA" in clause.links and not clause.crews:
            at_once = not any("THEN" in unit.links for unit in self.sentence[1:])
            goals += [g for u in self.sentence for g in u.goals if at_once and g.do == "go"]
        return grounding.regions(tuple(place for each in goals for place in each.at))

    def append(self, unit: Unit) -> None:
        """Add a unit to this sentence."""
        clause, earlier = unit.clause, self.goal
        clause.links |= self.links
        self.links = set()
        if self.last and earlier and not self.sentence and "THEN" in clause.links and not unit.test:
            asked = self.last.clause
            is_yes_or_no = earlier.quality or earlier.do in ("find", "check_roads")
            if asked.ends_in_question_mark and is_yes_or_no and "IF" not in asked.links:
                question = f"Is {self.grounding.quote(clause.span)} only for if the answer is yes?"
                raise Unclear(question, (asked.span[1], clause.span[0]), "? If so, ", ". Then ")
        is_nested = len(self.sentence) > 1 and self.sentence[-1].links & {"AFTER", "BEFORE"}
        if is_nested and "THEN" in clause.links and "VERB" not in clause.kinds:
            words = self.grounding.quote(clause.span)
            question = f"When does {words} come? Say the steps in their order."
            raise Unclear(question, (self.sentence[0].clause.span[0], clause.span[1]))
        for ordinal in clause.take(*ORDINALS):
            if ordinal.kind != "FIRST":
                clause.links.add("THEN")
                continue
            self.links.add("THEN")
            is_late = bool(self.sentence) or "BUT" in clause.links or ordinal is clause.phrases[-1]
            own = unit.goals[0].robots
            if earlier and is_late and (not own or earlier.robots in ((), own)):
                clause.links.add("EARLIER")
        self.sentence.append(unit)
        self.last = unit

    def spread(self, clause: Clause, goal: Goal) -> bool:
        """Let `have a look round` or `both stay there` hold for each journey before it."""
        units = self.recent
        goals = [each for unit in units for each in unit.goals]
        is_placed = any(phrase.has("NODE", "PLACES", "POINT", "LABEL") for phrase in clause.phrases)
        if is_placed or not goals[1:] or any(each.do != "go" or not each.at for each in goals):
            return False
        robots = [robot for each in goals for robot in each.robots]
        is_split = len(set(robots)) == len(robots) >= len(goals)
        is_for_all = set(goal.robots) >= set(robots) or not (self.sentence or clause.crews)
        is_tour = goal.do == "map" and len(units) == 1
        if goal.do not in ("map", "relay") or not goal.at or goal.by_s:
            return False
        if not ((is_split and is_for_all) or is_tour):
            return False
        for unit in units:
            unit.stages = [[changed(each, do=goal.do) for each in stage] for stage in unit.stages]
        return True

    def refine(self, clause: Clause, goal: Goal, is_same_load: bool) -> bool:
        """Let `and tell me if it is open` sharpen the goal before it. Return whether it did."""
        last, earlier = self.last, self.goal
        if not (last and earlier and last.stages) or clause.links & {"ELSE", "CASE", "BEFORE"}:
            return False
        is_one_lap = (earlier.do, earlier.laps, earlier.seconds) == ("patrol", 1, 0)
        if is_one_lap and "BACK" in clause.kinds:
            last.stages = [[changed(earlier, do="go", at=(place,))] for place in earlier.at]
        is_in_branch = last not in self.sentence and self.open_test
        if is_in_branch or goal.robots not in ((), earlier.robots):
            return False
        is_there = goal.at == earlier.at != ()
        if is_there and goal.do == "patrol" and earlier.do in ("wait", "relay", "patrol"):
            length, laps = goal.seconds or earlier.seconds, max(goal.laps, earlier.laps)
            last.stages[-1][-1] = changed(earlier, do="patrol", seconds=length, laps=laps)
            return True
        is_again = goal.do == earlier.do and goal.do in ("go", "map") and is_there
        is_again |= goal.do == earlier.do == "check_roads" and goal.at in ((), earlier.at)
        is_more = is_there and earlier.do in ("go", "relay") and goal.do == "relay"
        is_more |= is_there and (earlier.do, goal.do) == ("relay", "wait") and not clause.crews
        if is_there and earlier.do == "go" and goal.do in ("inspect", "map"):
            is_more = goal.robots == earlier.robots and earlier.who != "each"
        is_same = is_same_look(earlier, goal) and {earlier.do, goal.do} != {"inspect", "count"}
        is_same &= goal.objects == earlier.objects or earlier.do == goal.do == "find"
        if not (is_again or is_more or is_same or is_same_load):
            return False
        is_vaguer = is_again or (is_same and goal.do == "find" and earlier.do != "find")
        is_vaguer |= is_same and goal.question == DESCRIBE and earlier.do == "inspect"
        terms = ("by_s", "not_before_s", "priority")
        kept = {name: getattr(goal, name) or getattr(earlier, name) for name in terms}
        if is_same and not is_vaguer and earlier.question not in ("", DESCRIBE, goal.question):
            kept["question"] = f"{earlier.question} {goal.question}"
            kept["quality"] = earlier.quality or goal.quality
        kept |= {"robots": earlier.robots, "who": earlier.who}
        last.stages[-1][-1] = changed(earlier if is_vaguer else goal, **kept)
        return True


def is_same_look(one: Goal, other: Goal) -> bool:
    """Say whether two goals look at the same things."""
    if one.objects and other.objects:
        first, second = (changed(o, which="all") for o in (one.objects, other.objects))
        return {one.do, other.do} <= {"find", "count", "inspect"} and first == second
    is_looking = one.do == other.do and one.do in ("inspect", "check_roads")
    return is_looking and (one.at, one.objects) == (other.at, other.objects)


def covers(goal: Goal, target: Target, grounding: Grounding) -> bool:
    """Say whether a goal takes in a place, an object or a class of objects."""
    places = set(target.at)
    if target.objects:
        is_class = goal.objects and goal.objects.label == target.objects.label
        return bool(is_class or set(grounding.known(target.objects.label)) & set(goal.at))
    if goal.objects:
        is_within = not goal.objects.regions or places <= set(goal.objects.regions)
        is_within &= all(map(grounding.is_region, places))
        return is_within or places <= set(grounding.known(goal.objects.label))
    is_everywhere = goal.do == "map" and not goal.at
    return is_everywhere or places <= {*goal.at, *grounding.regions(goal.at)}
