"""Works out which robots each clause is for."""

from dataclasses import dataclass, field

from spine_lab.team.generation.reader.clauses import SUBORDINATE, TRAVEL, Clause
from spine_lab.team.generation.reader.grounding import Crew, Grounding, head_of, role_of
from spine_lab.team.generation.reader.phrases import Phrase
from spine_lab.team.generation.reader.rules import Rules, is_denied
from spine_lab.team.generation.reader.words import Word
from spine_lab.team.goals import Goal


@dataclass
class Casting:
    """Follows who is being spoken to, and who was last named."""

    grounding: Grounding
    rules: Rules
    addressed: Crew | None = None
    """Called by name, as in `Spot, ...`. It holds until another robot is named."""
    subject: Crew | None = None
    """As in `have Spot ...`. It holds for the rest of the sentence."""
    default: Crew | None = None
    """From a sentence such as `Use Spot`. It holds for each goal that names nobody."""
    is_default_alone: bool = False
    last: Crew | None = None
    named: dict[str, None] = field(default_factory=dict)

    @property
    def standing(self) -> Crew | None:
        """Who acts in a clause that names nobody."""
        return self.subject or self.addressed

    def own(self, clause: Clause) -> Crew | None:
        """Take the robots that a clause names, and ban those that it rules out."""
        phrases = clause.all("crew", "OTHERS")
        first_ban = next(
            (n for n, p in enumerate(phrases) if self._is_ban(p, clause)), len(phrases)
        )
        bans = [p for p in phrases[first_ban:] if is_denied(p) or self._is_listed(p, clause)]
        self.rules.ban(bans, clause)
        clause.used.update(phrases)
        if not (phrases := [phrase for phrase in phrases if phrase not in bans]):
            return self._pronoun(clause)
        crew = self._together(phrases, clause)
        before = clause.phrases[: clause.phrases.index(phrases[0])]
        is_object = any(phrase.kind in ("VERB", "thing") for phrase in before)
        is_sent = is_object and "send" in clause.verbs[:1] and bool(clause.verbs[1:])
        is_main = not clause.links & SUBORDINATE
        self.subject = crew if is_main and ((not is_object and clause.verbs) or is_sent) else None
        self.addressed = crew if clause.is_addressed or (not before and clause.verbs) else None
        if self.addressed and not clause.is_addressed and clause.all("VERB")[0].word.form:
            self.addressed = None
        self.note(crew)
        return crew

    def note(self, crew: Crew) -> None:
        """Make some robots what `it` and `them` stand for."""
        self.last, self.rules.last_robots = crew, crew.robots
        if crew.who == "each" or len(crew.robots) == 1:
            self.named |= dict.fromkeys(crew.robots)

    def alone(self, clause: Clause, crew: Crew, is_opening: bool) -> None:
        """Read a clause that only names robots: `Use Spot`, or a call such as `Spot?`."""
        is_only = any(phrase.has("ONLY") for phrase in clause.phrases)
        is_call = not clause.all("USE", "LIGHT", "NEED") and not clause.phrases[0].has("WITH")
        clause.take("VERB")
        if is_call and is_opening and not is_only:
            self.addressed = crew
        else:
            self.default, self.is_default_alone = crew, is_only

    def unnamed(self, clause: Clause, verb: str, goal: Goal, earlier: Goal | None) -> Crew:
        """Return who does a goal whose clause names nobody."""
        grounding, team = self.grounding, self.grounding.situation.team
        if self.standing:
            return self.standing
        if "fly" in clause.verbs:
            self.note(crew := Crew(tuple(name for name in team if team[name].flies) or ("uav",)))
            return crew
        if verb in ("gather", "meet"):
            return Crew(tuple(self.named) if verb == "meet" and len(self.named) > 1 else (), "each")
        if not earlier or not earlier.robots or earlier.do == "relay" or earlier.who == "each":
            return Crew()
        places = goal.objects.regions if goal.objects else goal.at
        is_there = bool(places) and set(grounding.regions(places)) <= set(
            grounding.regions(earlier.at)
        )
        is_there |= earlier.do == "map" and not earlier.at
        is_same = goal.objects and earlier.objects and goal.objects.label == earlier.objects.label
        needs_camera = goal.do == "inspect" or bool(goal.objects and goal.objects.qualities)
        is_able = not needs_camera or any(
            "ugv_inspect" in team[name].functions for name in earlier.robots if name in team
        )
        is_own = goal.do in ("recharge", "wait", "relay") or "PURPOSE" in clause.links
        return Crew(earlier.robots) if is_own or ((is_there or is_same) and is_able) else Crew()

    def _is_ban(self, phrase: Phrase, clause: Clause) -> bool:
        before = clause.phrases[clause.phrases.index(phrase) - 1]
        if before.kind == "EXCEPT" and before is not clause.phrases[-1]:
            clause.used.add(before)
            phrase.words.insert(0, Word("EXCEPT", "", *before.span))
        return is_denied(phrase)

    def _is_listed(self, phrase: Phrase, clause: Clause) -> bool:
        n = clause.phrases.index(phrase)
        if clause.kinds[n - 2 : n] not in (["crew", "OR"], ["crew", "AND"]):
            return False
        clause.used.add(clause.phrases[n - 1])
        return True

    def _together(self, phrases: list[Phrase], clause: Clause) -> Crew:
        team = self.grounding.situation.team
        crews = [
            self._others(p) if p.has("OTHERS", "OTHER") else self.grounding.crew(p) for p in phrases
        ]
        crews = list(dict.fromkeys(crew for crew in crews if crew != Crew())) or [Crew()]
        if len(crews) == 1:
            return crews[0]
        ranks = [crew.who for crew in crews if crew.who in ("nearest", "farthest")]
        named = [crew for crew in crews if crew.robots != tuple(team)] or crews
        robots = tuple(dict.fromkeys(name for crew in named for name in crew.robots))
        between = clause.phrases[
            clause.phrases.index(phrases[0]) : clause.phrases.index(phrases[-1])
        ]
        choices = [phrase for phrase in between if phrase.kind == "OR"]
        clause.used.update(choices)
        return Crew(robots, ranks[0] if ranks else "any" if choices or not robots[1:] else "each")

    def _others(self, phrase: Phrase) -> Crew:
        """Resolve `the others` or `someone else`: the robots that have not been named."""
        named = {*self.named, *self.rules.last_robots}
        others = tuple(name for name in self.grounding.situation.team if name not in named)
        is_one = phrase.has("AGENT") or phrase.word.text.startswith(("some", "any", "one"))
        return Crew(others or ("other robot",), "any" if is_one else "each")

    def _pronoun(self, clause: Clause) -> Crew | None:
        """Take the `it` of `then have it map the gym`, or the `them` of `send them home`."""
        things = clause.all("thing")
        if not things or head_of(things[0]) not in ("IT", "THEM") or role_of(things[0]):
            return None
        n, kinds = clause.phrases.index(things[0]), [*clause.kinds, "STOP", "STOP"]
        before = clause.phrases[n - 1].word if n else None
        verbs = [p.word for p in clause.phrases[n + 1 : n + 4] if p.kind == "VERB"]
        is_subject = bool(verbs) and verbs[0].form != "ed" and "A" not in kinds[n : n + 3]
        is_subject &= not before or before.kind in ("LIGHT", "USE", "NEED", "CAN")
        is_moved = False
        if before:
            is_moved = before.meaning in ("send", "hold", "fly", "recharge", "return")
            is_moved &= before.text not in ("watch", "guard", "monitor", "observe")
            if before.text in ("bring", "get", "move", "take", "drive") and not clause.verbs[1:]:
                is_moved |= bool(things[1:]) or "BACK" in kinds or "recharge" in clause.verbs
        robots = tuple(self.named) if head_of(things[0]) == "THEM" else self.rules.last_robots
        is_moved |= not n and bool(self.named) and ("BACK" in kinds or "TO" in map(role_of, things))
        is_all = is_subject and things[0].word.text == "they" and verbs[0].meaning in TRAVEL
        if not (is_subject or is_moved) or not (robots or self.last or is_all):
            return None
        clause.used.add(things[0])
        if where := things[0].part("location"):
            clause.phrases.insert(n + 1, Phrase("thing", where.words, parts=where.parts))
        crew = Crew(
            robots, "each" if head_of(things[0]) == "THEM" and (robots or is_all) else "any"
        )
        self.subject = crew if is_subject else self.subject
        return crew
