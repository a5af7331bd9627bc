"""Turns a clause that orders something into goals, with their robots, times and priority."""

import math
import re
from dataclasses import dataclass
from typing import Any

from spine_lab.team.generation.reader import errands, questions
from spine_lab.team.generation.reader.casting import Casting
from spine_lab.team.generation.reader.clauses import TIMES, TRAVEL, Clause
from spine_lab.team.generation.reader.grounding import Crew, changed, head_of, noun_in
from spine_lab.team.generation.reader.history import History
from spine_lab.team.generation.reader.operands import seconds
from spine_lab.team.generation.reader.outline import Unit
from spine_lab.team.generation.reader.roads import roads
from spine_lab.team.generation.reader.unclear import Unclear
from spine_lab.team.generation.reader.verbs import LOOKING, verb_of
from spine_lab.team.goals import Goal

_CONTENT = (
    "thing",
    "road",
    "VERB",
    "BACK",
    "SAME",
    "BLOCKED",
    "HOWMANY",
    "WHAT",
    "QUALITY",
    "TOPIC",
)
_Stages = list[list[Goal]]


@dataclass
class Orders:
    """Reads orders into a history."""

    history: History
    casting: Casting

    def read(self, clause: Clause) -> None:
        """Read a clause that is no condition, restriction or statement."""
        history, earlier = self.history, self.history.goal
        fetched = (
            earlier if earlier and earlier.do == "deliver" and history.verb == "fetch" else None
        )
        is_carrying = fetched and any(head_of(t) in ("IT", "THEM") for t in clause.all("thing"))
        crew = None if is_carrying and not clause.crews else self.casting.own(clause)
        if crew and self._only_names(clause):
            self.casting.alone(clause, crew, is_opening=not earlier)
            return
        if not clause.all(*_CONTENT):
            self._pause(clause)
            return
        verb = "deliver" if is_carrying else verb_of(clause, history)
        if self._adds_nothing(clause, verb):
            clause.take("VERB", "thing")
            return
        self._ask_if_correction(clause)
        if verb == "go" and clause.all("TOGETHER") and crew and crew.who == "each":
            verb = "meet"
        is_elliptical = not clause.verbs
        stages = self._stages(clause, verb, fetched, crew)
        if not stages[-1]:
            self._no_goal(clause, verb, crew or self.casting.standing)
            return
        if crew is None and earlier and (fetched or (is_elliptical and history.sentence)):
            crew = Crew(earlier.robots, earlier.who)
        crew = crew or self.casting.unnamed(clause, verb, stages[0][0], earlier)
        if verb == "meet" and len(crew.robots) == 1:
            if earlier and earlier.robots not in ((), crew.robots):
                crew = Crew((*earlier.robots, *crew.robots))
            else:
                stages = [[changed(stages[0][0], do="go")]]
        self._add(clause, verb, [[_cast(goal, crew) for goal in s] for s in stages], bool(fetched))

    def _add(self, clause: Clause, verb: str, stages: _Stages, is_fetched: bool) -> None:
        history, terms, goal = self.history, self._terms(clause), stages[-1][0]
        if goal.do == "relay":
            self.casting.subject = None
        earlier, regions = history.goal, history.grounding.regions(goal.at)
        is_on_arrival = (
            earlier and earlier.do == "go" and goal.do == "inspect" and "AND" in clause.links
        )
        if earlier and is_on_arrival and regions and set(regions) <= set(earlier.at):
            clause.links.add("PURPOSE")
        if "SO" in clause.links and "CAN" in clause.kinds:
            clause.links.add("THEN")
        if clause.take("ORDERED") and verb != "patrol":
            goals = [goal for stage in stages for goal in stage]
            stages = [[changed(g, at=(p,)) if p else g] for g in goals for p in g.at or [None]]
        stages = [[changed(goal, **terms) for goal in stage] for stage in stages]
        clause.take("BACK", "TOGETHER")
        for phrase in clause.all("VERB"):
            # In `how many poles are standing`, the verb would narrow the search.
            is_state = phrase.word.form and phrase.word.meaning not in (*LOOKING, *TRAVEL)
            if not (is_state and goal.do in ("count", "find")):
                clause.used.add(phrase)
        history.verb = history.verb if verb == "report" else verb
        is_single, is_same_load = sum(map(len, stages)) == 1, is_fetched and verb == "deliver"
        if is_single and history.spread(clause, goal):
            return
        if not (is_single and history.refine(clause, stages[0][0], is_same_load)):
            history.append(Unit(clause, stages))

    def _only_names(self, clause: Clause) -> bool:
        """Say whether a clause only says who, as `use Spot` or `Spot does it` do."""
        earlier, verbs = self.history.goal, clause.verbs
        if earlier and not verbs and clause.all("DO", "LIGHT", "USE", "CAN"):
            things = (thing for thing in clause.all("thing") if not thing.part("location"))
            clause.used.update(t for t in things if head_of(t) in ("IT", "THEM", "ANYTHING"))
        if earlier and "CAN" in clause.kinds and any(crew.has("ONLY") for crew in clause.crews):
            clause.used.update(t for t in clause.all("thing") if head_of(t) in ("IT", "THERE"))
        is_sent = verbs == ["send"] and bool(earlier and not earlier.robots)
        is_sent |= set(verbs) <= {*TRAVEL} and any(p.has("ONLY") for p in clause.phrases)
        is_bare = not clause.all("thing", "road", "BACK", "UNKNOWN", "HOWMANY", *TIMES)
        return is_bare and (not verbs or is_sent)

    def _pause(self, clause: Clause) -> None:
        """Read the `in two minutes` of `in two minutes, send the drone`."""
        times = clause.all("delay", "some_time")
        if times and not clause.all("UNKNOWN"):
            clause.used.add(times[0])
            self.history.append(Unit(clause, [[Goal(do="wait", seconds=seconds(times[0]))]]))
            self.history.links.add("THEN")

    def _adds_nothing(self, clause: Clause, verb: str) -> bool:
        """Say whether a clause is like `and report them`, or `and keep it there`."""
        earlier, things = self.history.goal, clause.all("thing")
        is_vague = all(head_of(t) in ("IT", "THEM", "THERE", "ANYTHING") for t in things)
        is_vague &= not any(thing.has("QUALITY") or thing.part("location") for thing in things)
        is_vague &= not clause.all("QUALITY", "TOPIC", "HOWMANY", "FINE", "road", "BACK", *TIMES)
        is_vague &= not clause.crews and "OTHERS" not in clause.kinds
        if not (earlier and is_vague) or clause.all("UNKNOWN", "BLOCKED", "CLEAR"):
            return False
        if earlier.do == "check_roads" and not self.history.grounding.it:
            return verb in LOOKING
        if earlier.do in ("go", "relay", "wait", "return"):
            return verb == "hold" and earlier.do == "relay"
        return verb == "report"

    def _ask_if_correction(self, clause: Clause) -> None:
        last, grounding = self.history.last, self.history.grounding
        marks = clause.take("INSTEAD")
        if not marks or not last or self.history.open_test:
            return
        (start, end), text = last.clause.span, grounding.text
        rest = text[end : marks[0].span[0]] + text[marks[0].span[1] : clause.span[1]]
        new, old = grounding.quote(clause.span), grounding.quote((start, end))
        yes, no = re.sub(r"^[\s.,]+", "", rest), text[start:end] + rest
        olds = [phrase for phrase in last.clause.phrases if phrase.kind == "thing"]
        if olds and [kind for kind in clause.kinds if kind != "INSTEAD"] == ["thing"]:
            was, meant = noun_in(olds[-1]).span, noun_in(clause.all("thing")[0]).span
            new, old = grounding.quote(meant), grounding.quote(was)
            yes = text[start : was[0]] + text[slice(*meant)] + text[was[1] : end]
        raise Unclear(f"Does {new} take the place of {old}?", (start, clause.span[1]), yes, no)

    def _stages(
        self, clause: Clause, verb: str, fetched: Goal | None, crew: Crew | None
    ) -> _Stages:
        history, grounding, earlier = self.history, self.history.grounding, self.history.goal
        if not clause.all("thing") and any(not road.parts for road in clause.all("road")):
            clause.phrases += history.told_way
        may_be_roads = verb in LOOKING or clause.kinds[:2] == ["CAN", "WE"]
        if may_be_roads and (goals := roads(clause, grounding, earlier)) is not None:
            return [goals]
        is_vague = all(head_of(thing) == "IT" for thing in clause.all("thing"))
        if (
            verb in LOOKING
            and history.told_road
            and not earlier
            and is_vague
            and not clause.all("UNKNOWN")
        ):
            clause.take("thing")
            return [roads(history.told_road, grounding, None) or [Goal(do="check_roads")]]
        if verb in LOOKING:
            return [questions.look(clause, grounding, verb, history.scope(clause))]
        if verb in ("deliver", "fetch"):
            return [errands.deliver(clause, grounding, fetched)]
        if verb in ("hold", "relay"):
            has_gone = bool(earlier and earlier.do in ("go", "relay", "return"))
            has_gone &= bool(history.sentence) or not {"crew", "OTHERS"} & set(clause.kinds)
            has_gone &= not clause.all("FIRST")
            if crew and crew.robots:
                has_gone &= any(set(crew.robots) & set(goal.robots) for goal in history.goals)
            return [errands.stay(clause, grounding, verb == "relay", has_gone)]
        if verb == "patrol":
            return [errands.patrol(clause, grounding)]
        if verb in ("meet", "recharge"):
            return [errands.at_one_place(clause, grounding, verb)]
        if clause.all("stay"):
            return [errands.stay(clause, grounding, is_relay=False, has_gone=False)]
        return errands.travel(clause, grounding, verb)

    def _no_goal(self, clause: Clause, verb: str, crew: Crew | None) -> None:
        """Read `Spot, stay`, or a bare `report back`."""
        if verb == "hold" and crew and crew.robots:
            self.casting.rules.banned |= dict.fromkeys(crew.robots, clause)
            self.casting.addressed = None
        elif verb == "hold":
            words = self.history.grounding.quote(clause.span)
            raise Unclear(f"For how long, or where, by {words}?", (clause.span[1],) * 2)
        clause.take("VERB")

    def _terms(self, clause: Clause) -> dict[str, Any]:
        """Take a clause's times and its priority. A closing deadline is for its whole sentence."""
        history, terms = self.history, dict[str, Any]()
        now = history.grounding.situation.time_s
        for time in clause.all("deadline", "delay", "some_time", "window"):
            is_opening = time is clause.phrases[0] and time.kind == "some_time" and time.has("AT")
            name = "not_before_s" if time.kind == "delay" or is_opening else "by_s"
            is_repeated = (
                clause.kinds[clause.phrases.index(time) - 1] == "ALL" and time.kind == "some_time"
            )
            if name not in terms and seconds(time) and not is_repeated:
                terms[name] = now + seconds(time)
                clause.used.update([time, *clause.all("LIMIT")])
            if time.kind == "window":
                terms["not_before_s"] = now + time.meanings("NUMBER")[0] * time.meanings("UNIT")[0]
        if terms.get("by_s", math.inf) <= terms.get("not_before_s", 0):
            words = history.grounding.quote(clause.span)
            raise Unclear(f"{words} ends before it starts. When should it be?", clause.span)
        if (by_s := terms.get("by_s")) and not (clause.crews and clause.verbs):
            for stage in (stage for unit in history.sentence for stage in unit.stages):
                stage[:] = [g if g.by_s or g.not_before_s else changed(g, by_s=by_s) for g in stage]
        if clause.take("PRIORITY") or "PRIORITY" in history.links:
            terms["priority"] = 1
        elif clause.take("LATER"):
            terms["priority"] = -1
        return terms


def _cast(goal: Goal, crew: Crew) -> Goal:
    """Give a goal its robots. Several that are named share a search, and each makes a journey."""
    is_shared = goal.do in ("find", "count", "check_roads", "deliver", "meet") or bool(goal.objects)
    if goal.do in ("map", "inspect", "patrol"):
        is_shared |= len(goal.at) != 1 or len(crew.robots) > 2
    who = "any" if crew.who == "each" and is_shared else crew.who
    return changed(goal, robots=crew.robots, who=who)
