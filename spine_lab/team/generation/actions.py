"""Reads one clause: a verb, and what it is about."""

import re
from dataclasses import replace

from spine_lab.adapters.graph import Point
from spine_lab.adapters.vocabulary import ATTRIBUTES, QUALITIES, SYNONYMS
from spine_lab.team.generation.clauses import Action, Kind, Unclear
from spine_lab.team.generation.grounding import Grounding

_IT = r"it|them|they|there|one|any|each(?: one| of them)?|them all"
_ROADS = r"(?:road|route|path|way)"
_SHUT = r"(?:blocked|obstructed|closed|impassable)"
_TOPIC = "|".join([*ATTRIBUTES, "color", "status"])
_RELAY = r"(?:,? (?:as|to act as|to be) (?:an? )?(?:radio |comms? )?(?:relay|repeater)| to relay)?"
_ONLY_REPORTS = (
    r"report(?: back)?(?: to me)?(?: (?:about |on )?(?:them|it|"
    r"what (?:you|it|they) (?:finds?|sees?|found|saw)(?: there)?|what is there|"
    r"(?:the|your|their|its) (?:results?|findings|locations?|positions?|total|count|number)|"
    r"where (?:it is|they are)|(?:when|once) (?:you(?: are|'re) )?(?:done|there)))?"
)


class ClauseReader:
    """`last` is the latest action, to which `it` and `them` refer."""

    def __init__(self, grounding: Grounding) -> None:
        self._grounding = grounding
        self.last: Action | None = None
        self._tested: tuple[Action, str, bool] | None = None
        """The condition that the latest clause asked about, to which `if so` refers."""

    def actions(self, words: str, goes_on: bool) -> list[Action]:
        """Return what a clause with a plain verb asks: nothing, if that is only to be told.

        If it `goes_on` from one that leads somewhere, a search is meant for that place.
        """
        if re.fullmatch(_ONLY_REPORTS, words):
            return []
        several = re.fullmatch(r"(count|find) (.+?(?:,| and) .+?)( (?:in|at|near) .+)?", words)
        kinds = re.split(r",? and |, ", several[2]) if several else []
        if several and all(map(self._grounding.kind, kinds)):
            clauses = [f"{several[1]} {kind}{several[3] or ''}" for kind in kinds]
        else:
            clauses = [words]
        self._tested, found = None, []
        for clause in clauses:
            here = re.fullmatch(
                r"((?:count|find|inspect|report) .+?) (?:there|you (?:find|see))", clause
            )
            is_here = here and not re.search(r" (?:are|is)$|^inspect$", here[1])
            action = self._question(here[1] if here and is_here else clause)
            action = action or self._errand(here[1] if here and is_here else clause)
            found.append(self._placed(action, ("go", "map") if is_here else ("go",) * goes_on))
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
            is_same = re.fullmatch(_IT, sought[2])
            kind = self._kind(sought[2])
            search = Action("find", kind=kind if is_same else replace(kind, wants_all=False))
            self.last = self._placed(search, ("go", "map"))
            return self.last, "", bool(sought[1])
        if re.fullmatch(r"so|it is|you do|there (?:is|are)(?: any)?", words) and self._tested:
            return self._tested
        state = re.fullmatch(r"(.+?)(?: is|'s)(n't| not)? (\w+)", words)
        if not state or (quality := SYNONYMS.get(state[3], state[3])) not in QUALITIES:
            raise Unclear('How should I tell whether "{}"?', words)
        if re.match(r"(?:an?|any) ", state[1]) and not state[2]:
            return self.condition(f"there is {state[1]} that is {quality}")
        self.last = self._inspection(state[1], f"Is it {quality}?")
        is_many = self.last.kind and (self.last.kind.wants_all or state[1].startswith("a"))
        if is_many or len(self.last.targets) > 1:
            raise Unclear('Which one object do you mean by "{}"?', state[1])
        return self.last, quality, bool(state[2])

    def _placed(self, action: Action, verbs: tuple[str, ...]) -> Action:
        """Confine a search to where the clause before it leads, if that has one of some verbs."""
        if not (action.kind and self.last and self.last.verb in verbs) or action.kind.regions:
            return action
        regions = self._grounding.regions_of(self.last.targets)
        return replace(action, kind=replace(action.kind, regions=regions))

    def _road(self, words: str) -> tuple[Action, bool] | None:
        """Read `the road from a to b is blocked`, and say whether it asks the opposite."""
        ends = r"(?:from (.+) to (.+)|between (.+) and (.+))"
        road = re.fullmatch(rf"the {_ROADS} {ends} is (not )?(?:{_SHUT}|(clear|open))", words)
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
        roads = rf"(?:(?:all|any|the|for) )*{_SHUT} {_ROADS}s|which {_ROADS}s are {_SHUT}"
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
                self._tested = self.condition(whether[1])
                return self._tested[0]
            if said := re.fullmatch(r"(.+?)(?: is| are|'s) (\w+(?: or \w+)?)", whether[1]):
                if re.match(r"(?:an?|any) ", said[1]):
                    self._tested = self.condition(f"{said[1]} is {said[2]}")
                    return self._tested[0]
                action = self._inspection(said[1], f"Is it {said[2]}?")
                self._tested = (action, said[2], False) if said[2] in QUALITIES else None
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

    def _errand(self, words: str) -> Action:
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
        """A node that is named is already found, so the search is to go and see it."""
        if self._grounding.kind(phrase) is None and self._grounding.knows(phrase):
            return self._inspection(phrase, "Describe it.")
        return Action("find", kind=self._kind(phrase))

    def _inspection(self, phrase: str, query: str) -> Action:
        if re.fullmatch(_IT, phrase):
            earlier = self._earlier(phrase)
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
        if not re.fullmatch(_IT, phrase):
            return self._grounding.targets(phrase)
        if targets := self._earlier(phrase).targets:
            return targets
        raise Unclear('Which place does "{}" stand for?', phrase)

    def _kind(self, phrase: str) -> Kind:
        pronoun, *quality = phrase.split(" that are ")
        if re.fullmatch(_IT, pronoun) and (kind := self._earlier(pronoun).kind):
            if set(quality) <= QUALITIES:
                return replace(kind, attributes=(*kind.attributes, *quality))
        elif kind := self._grounding.kind(phrase):
            return kind
        raise Unclear('The detectors do not know "{}". What should they look for?', phrase)

    def _earlier(self, pronoun: str) -> Action:
        if self.last is None or self.last.verb == "roads":
            raise Unclear('What does "{}" stand for?', pronoun)
        return self.last
