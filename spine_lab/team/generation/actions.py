"""Parses one clause: a verb and its object."""

import re
from dataclasses import replace

from spine_lab.adapters.graph import Point
from spine_lab.adapters.vocabulary import ATTRIBUTES, QUALITIES, SYNONYMS
from spine_lab.team.generation.clauses import Action, ObjectQuery, Unclear
from spine_lab.team.generation.grounding import Grounding

_PRONOUN = r"it|them|they|there|one|any|each(?: one| of them)?|them all"
_ROADS = r"(?:road|route|path|way)"
_BLOCKED = r"(?:blocked|obstructed|closed|impassable)"
_TOPIC = "|".join([*ATTRIBUTES, "color", "status"])
_RELAY = r"(?:,? (?:as|to act as|to be) (?:an? )?(?:radio |comms? )?(?:relay|repeater)| to relay)?"
_REPORT_ONLY = (
    r"report(?: back)?(?: to me)?(?: (?:about |on )?(?:them|it|"
    r"what (?:you|it|they) (?:finds?|sees?|found|saw)(?: there)?|what is there|"
    r"(?:the|your|their|its) (?:results?|findings|locations?|positions?|total|count|number)|"
    r"where (?:it is|they are)|(?:when|once) (?:you(?: are|'re) )?(?:done|there)))?"
)


class ClauseParser:
    """Parses clauses in order. `last` is the latest action, to which pronouns refer."""

    def __init__(self, grounding: Grounding) -> None:
        self._grounding = grounding
        self.last: Action | None = None
        self._last_condition: tuple[Action, str, bool] | None = None
        """The condition that the latest clause asked about, to which `if so` refers."""

    def actions(self, words: str, continues: bool) -> list[Action]:
        """Return the actions of a clause with a canonical verb: none, if it only says to report.

        If the clause `continues` one that goes somewhere, a search is limited to that place.
        """
        if re.fullmatch(_REPORT_ONLY, words):
            return []
        several = re.fullmatch(r"(count|find) (.+?(?:,| and) .+?)( (?:in|at|near) .+)?", words)
        kinds = re.split(r",? and |, ", several[2]) if several else []
        if several and all(map(self._grounding.kind, kinds)):
            clauses = [f"{several[1]} {kind}{several[3] or ''}" for kind in kinds]
        else:
            clauses = [words]
        self._last_condition, found = None, []
        for clause in clauses:
            here = re.fullmatch(
                r"((?:count|find|inspect|report) .+?) (?:there|you (?:find|see))", clause
            )
            if here and not re.search(r" (?:are|is)$|^inspect$", here[1]):
                clause, scoping_verbs = here[1], ["go", "map"]
            else:
                scoping_verbs = ["go"] if continues else []
            action = self._question(clause) or self._command(clause)
            found.append(self._scoped(action, scoping_verbs))
        self.last = found[-1]
        return found

    def condition(self, words: str) -> tuple[Action, str, bool]:
        """Return how to test a condition, the attribute to look for, and whether it is negated."""
        if road := self._road(words):
            return road[0], "", road[1]
        sought = re.fullmatch(
            r"(?:you (?:do )?(?:find|see)|there(?: is| are|'s)) (no )?(.+)", words
        )
        if sought:
            is_same = re.fullmatch(_PRONOUN, sought[2])
            kind = self._kind(sought[2])
            search = Action("find", kind=kind if is_same else replace(kind, wants_all=False))
            self.last = self._scoped(search, ["go", "map"])
            return self.last, "", bool(sought[1])
        if (
            re.fullmatch(r"so|it is|you do|there (?:is|are)(?: any)?", words)
            and self._last_condition
        ):
            return self._last_condition
        state = re.fullmatch(r"(.+?)(?: is|'s)(n't| not)? (\w+)", words)
        quality = SYNONYMS.get(state[3], state[3]) if state else ""
        if not state or quality not in QUALITIES:
            raise Unclear('How should I tell whether "{}"?', words)
        if re.match(r"(?:an?|any) ", state[1]) and not state[2]:
            return self.condition(f"there is {state[1]} that is {quality}")
        self.last = self._inspection(state[1], f"Is it {quality}?")
        is_many = self.last.kind and (self.last.kind.wants_all or state[1].startswith("a"))
        if is_many or len(self.last.targets) > 1:
            raise Unclear('Which one object do you mean by "{}"?', state[1])
        return self.last, quality, bool(state[2])

    def _scoped(self, action: Action, verbs: list[str]) -> Action:
        """Limit a search to the previous clause's targets, if that clause has one of `verbs`."""
        if not (action.kind and self.last and self.last.verb in verbs) or action.kind.regions:
            return action
        regions = self._grounding.regions_of(self.last.targets)
        return replace(action, kind=replace(action.kind, regions=regions))

    def _road(self, words: str) -> tuple[Action, bool] | None:
        """Read `the road from a to b is blocked`, and say whether it asks the opposite."""
        ends = r"(?:from (.+) to (.+)|between (.+) and (.+))"
        road = re.fullmatch(rf"the {_ROADS} {ends} is (not )?(?:{_BLOCKED}|(clear|open))", words)
        if not road:
            return None
        regions = self._grounding.regions(" and ".join(filter(None, road.groups()[:4])))
        if not self._grounding.is_road(regions):
            raise Unclear('The map has no one road for "{}". Which do you mean?', words)
        return Action("roads", regions), bool(road[5]) != bool(road[6])

    def _question(self, words: str) -> Action | None:
        asked = re.fullmatch(r"(report|check|find|count) (.+)", words)
        if not asked:
            return None
        verb, what = asked.groups()
        roads = rf"(?:(?:all|any|the|for) )*{_BLOCKED} {_ROADS}s|which {_ROADS}s are {_BLOCKED}"
        if verb != "count" and re.fullmatch(roads, what):
            return Action("roads")
        number = re.fullmatch(r"(?:how many|the (?:total )?number of)(?: (.+))?", what)
        if number or verb == "count":
            what = (number[1] or "them") if number else what
            what = re.sub(r" ?\b(?:there are|are there|you (?:find|found|see))", "", what) or "them"
            what = re.sub(r"(.+) are (\w+)$", r"\1 that are \2", what).replace(" are at ", " at ")
            what = what.replace(" are in ", " in ").removeprefix("of ")
            return Action("count", kind=replace(self._kind(what), wants_all=True))
        if which := re.fullmatch(r"which (.+) (?:is|are) (\w+)", what):
            kind = self._kind(f"{which[1]} that are {which[2]}")
            return Action("find", kind=replace(kind, wants_all=True))
        if place := re.fullmatch(r"where (?:(?:is|are) (.+)|(.+) (?:is|are))", what):
            return Action("find", kind=self._kind(place[1] or place[2]))
        if whether := re.fullmatch(r"(?:whether|if) (.+)", what):
            if re.match(rf"there\b|the {_ROADS} (?:from|between) ", whether[1]):
                self._last_condition = self.condition(whether[1])
                return self._last_condition[0]
            if statement := re.fullmatch(r"(.+?)(?: is| are|'s) (\w+(?: or \w+)?)", whether[1]):
                if re.match(r"(?:an?|any) ", statement[1]):
                    self._last_condition = self.condition(f"{statement[1]} is {statement[2]}")
                    return self._last_condition[0]
                action = self._inspection(statement[1], f"Is it {statement[2]}?")
                self._last_condition = (
                    (action, statement[2], False) if statement[2] in QUALITIES else None
                )
                return action
        for shape in (
            rf"(?:what(?: is|'s) |on )?the (?P<topic>{_TOPIC}) of (?P<thing>.+)",
            rf"(?:on )?(?P<thing>it(?=s)|they?|.+(?=')).{{1,2}} (?P<topic>{_TOPIC})",
            rf"what (?P<topic>{_TOPIC}) (?:is |are )?(?P<thing>.+?)(?: is| are)?",
        ):
            if found := re.fullmatch(shape, what):
                thing = "them" if found["thing"] == "the" else found["thing"]
                return self._inspection(thing, f"What is its {found['topic']}?")
        if verb == "report" and not self._grounding.knows(what) and self._grounding.kind(what):
            return Action("find", kind=self._kind(what))
        return None

    def _command(self, words: str) -> Action:
        if words == "return":
            words = "return to home"
        if found := re.fullmatch(rf"hold(?: position)? (?:(?:at|in) )?(.+?){_RELAY}", words):
            return Action("hold", self._targets(found[1]))
        if found := re.fullmatch(r"find (.+)|search (.+?) for (.+)", words):
            return self._search(found[1] or f"{found[3]} in {found[2]}")
        if found := re.fullmatch(
            r"(?:inspect|check|report on) (.+?)(?: for (damage|leaks))?", words
        ):
            query = f"Is there {found[2]}?" if found[2] else "Describe it."
            return self._inspection(re.sub(rf"^the (?:{_TOPIC}) of ", "", found[1]), query)
        if found := re.fullmatch(r"map (?:to )?(.+)", words):
            return Action("map", self._targets(found[1]))
        way = r"(?:go|fly|return)(?: on| over| out| back)*(?: to| (?=home|there))|visit"
        if found := re.fullmatch(rf"(?:{way}) ?(.+)", words):
            return Action("go", self._targets(found[1]))
        raise Unclear('I do not understand "{}". How else can you put it?', words)

    def _search(self, phrase: str) -> Action:
        """Return a search or, for a node that is already on the map, an inspection."""
        if self._grounding.kind(phrase) is None and self._grounding.knows(phrase):
            return self._inspection(phrase, "Describe it.")
        return Action("find", kind=self._kind(phrase))

    def _inspection(self, phrase: str, query: str) -> Action:
        if re.fullmatch(_PRONOUN, phrase):
            earlier = self._antecedent(phrase)
            return Action("inspect", earlier.targets, earlier.kind, query)
        kind = (
            None if re.search(r"\d", phrase.partition(" at ")[0]) else self._grounding.kind(phrase)
        )
        is_vague = phrase.startswith(("a ", "an ")) or not self._grounding.knows(
            phrase.removeprefix("the ")
        )
        if kind and (is_vague or kind.wants_all):
            return Action("inspect", kind=kind, query=query)
        return Action("inspect", self._grounding.targets(phrase), query=query)

    def _targets(self, phrase: str) -> tuple[str | Point, ...]:
        if not re.fullmatch(_PRONOUN, phrase):
            return self._grounding.targets(phrase)
        if targets := self._antecedent(phrase).targets:
            return targets
        raise Unclear('Which place does "{}" stand for?', phrase)

    def _kind(self, phrase: str) -> ObjectQuery:
        pronoun, *quality = phrase.split(" that are ")
        if re.fullmatch(_PRONOUN, pronoun) and (kind := self._antecedent(pronoun).kind):
            if set(quality) <= QUALITIES:
                return replace(kind, attributes=(*kind.attributes, *quality))
        elif kind := self._grounding.kind(phrase):
            return kind
        raise Unclear('The detectors do not know "{}". What should they look for?', phrase)

    def _antecedent(self, pronoun: str) -> Action:
        if self.last is None or self.last.verb == "roads":
            raise Unclear('What does "{}" stand for?', pronoun)
        return self.last
