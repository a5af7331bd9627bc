"""Asks about a statement that was taken for background, if it could be an order or a constraint."""

import itertools

from spine_lab.adapters.vocabulary import ATTRIBUTES
from spine_lab.team.generation.reader.accounts import Accounts
from spine_lab.team.generation.reader.clauses import ORDINALS, RULES, TIMES, Clause
from spine_lab.team.generation.reader.context import is_about_others
from spine_lab.team.generation.reader.doubts import cannot_act_on, did_you_mean, no_clock
from spine_lab.team.generation.reader.grounding import Grounding, either, noun_in
from spine_lab.team.generation.reader.names import Names
from spine_lab.team.generation.reader.operands import seconds
from spine_lab.team.generation.reader.phrases import Phrase
from spine_lab.team.generation.reader.unclear import Unclear
from spine_lab.team.generation.reader.words import Word
from spine_lab.team.goals import Goal

_WARNING = {"HAZARD", "NOBODY", "ONLY", "distance", "BLOCKED"}
_OBLIGING = {"CAN", "ABLE", "NEED", "crew", "VERB", "TO"}
_BINDING = {*RULES, *ORDINALS, "NEED", "YOU", "laps", "NEAREST", "FARTHEST", "INSTEAD", "ORDERED"}


class Aside:
    """One statement, beside the mission's goals and the places and robots that it rules out."""

    def __init__(
        self, clause: Clause, goals: list[Goal], barred: set[str], grounding: Grounding
    ) -> None:
        self._clause = Clause(clause.links, clause.phrases, clause.start)
        self._goals, self._barred, self._grounding = goals, barred, grounding
        kinds = self._kinds = set(clause.kinds)
        words = [phrase.word for phrase in clause.phrases]
        self._is_past = clause.says("ago", "was", "were", "left")
        self._is_past |= any(word.form == "ed" for word in words)
        is_refusal = kinds & {"NOT", "NO"} and kinds & _OBLIGING
        is_shut = any(word.meaning == "closed" for word in words)
        pairs = itertools.pairwise(clause.phrases)
        self._is_asked = any(
            one.kind in ("AND", "WHETHER") and (other.kind == "IS" or one.kind == "WHETHER")
            for one, other in pairs
        )
        """Whether a question has run into it."""
        self._is_warning = bool(is_shut or is_refusal or kinds & _WARNING)
        self._classes = [goal.objects for goal in goals if goal.objects]
        places = [p for goal in goals for p in goal.at] + [
            r for o in self._classes for r in o.regions
        ]
        self._visited = {*places, *grounding.regions(tuple(places))}

    def doubt(self, names: Names, accounts: Accounts, may_wish: bool) -> Unclear | None:
        """Return the question, or None. With `may_wish`, a `need` in it is known to be no order."""
        things = self._clause.all("thing")
        about_places = (self._place(thing, word) for thing in things for word in thing.words)
        return (
            self._time()
            or self._robot()
            or next(filter(None, about_places), None)
            or self._misspelt_place(names)
            or self._obligation(may_wish or is_about_others(self._clause))
            or self._unused(accounts)
        )

    def _offer(self, question: str, sentence: str) -> Unclear:
        """Return a question to which `yes` puts a sentence in the statement's place."""
        span = self._clause.whole_span
        question = f"By {self._grounding.quote(span)}, {question}?"
        return Unclear(question, span, yes=f". {sentence}. ", no="")

    def _time(self) -> Unclear | None:
        clause = self._clause
        is_later = "AFTER" in clause.links and not self._is_past and "NEWS" not in self._kinds
        # Starting at once is the best for `before the shift ends`, and a relay stays anyway.
        is_ours = any(p.has("NODE", "PLACES", "ROBOT", "YOU", "CLOCK") for p in clause.phrases)
        is_limit = "BEFORE" in clause.links and (is_ours or not clause.phrases[1:])
        is_limit |= "UNTIL" in clause.links and [g.do for g in self._goals[-1:]] != ["relay"]
        if is_limit or is_later:
            last = clause.phrases[-1]
            return no_clock(Clause(clause.links, [last], clause.start), last, self._grounding)
        if (times := clause.all(*TIMES)) and not self._is_past:
            limit = f"within {seconds(times[0]):g} s"
            question = f"By {self._grounding.quote(clause.span)}, must it all be done {limit}?"
            return Unclear(question, times[0].span, "", "", hoisted=f"Finish {limit}")
        return None

    def _robot(self) -> Unclear | None:
        settled = self._barred | {robot for goal in self._goals for robot in goal.robots}
        is_open = any(not goal.robots for goal in self._goals)
        for crew in self._clause.crews:
            robots = self._grounding.crew(crew).robots if crew.has("ROBOT") else ()
            if robots and is_open and settled.isdisjoint(robots):
                question = f"should {either(robots)} be left out of the mission"
                return self._offer(question, f"Do not use {' or '.join(robots)}")
        return None

    def _place(self, thing: Phrase, word: Word) -> Unclear | None:
        """Ask about a point, region or object that no goal is about."""
        grounding, kinds, clause = self._grounding, self._kinds, self._clause
        written, labels = grounding.text[word.start : word.end], {o.label for o in self._classes}
        if word.kind == "POINT" and word.meaning not in self._visited:
            order = f"{'keep out of' if self._is_warning else 'explore'} {written}"
            rest = grounding.text[slice(*clause.whole_span)].replace(written, "there")
            return self._offer(f"should they {order}", f"{order}. {rest}")
        meant = word.meaning if word.kind in ("NODE", "PLACES") else ()
        if word.kind == "LABEL" and word.meaning not in labels and noun_in(thing).has("THE"):
            meant = grounding.known(word.meaning)
        if not meant or set(meant) & (self._visited | self._barred):
            return None
        place = written if meant[1:] else meant[0]
        keep_out = self._offer(f"should robots keep out of {place}", f"Keep out of {place}")
        is_subject = thing is clause.phrases[0] and word is noun_in(thing).words[-1]
        if grounding.is_region(meant[0]):
            is_hint = self._is_past or any(not objects.regions for objects in self._classes)
            is_in_use = "NEWS" not in kinds and (is_subject or ("IS" in kinds and not is_hint))
            return keep_out if self._is_warning or is_in_use else None
        if not is_subject:
            return None
        if any(name in grounding.known(label) for label in labels for name in meant):
            skip = self._offer(f"should they leave out {place}", f"Skip {place}")
            return skip if kinds & {"DONE", "FINE"} else None
        return keep_out if "HAZARD" in kinds else None

    def _misspelt_place(self, names: Names) -> Unclear | None:
        if not self._is_warning or "thing" in self._kinds:
            return None
        typo = did_you_mean(self._clause.all("UNKNOWN"), names)
        kinds = (names.entries.get(option, ("",))[0] for option in (typo.options if typo else ()))
        return typo if "NODE" in kinds else None

    def _obligation(self, may_wish: bool) -> Unclear | None:
        clause, kinds = self._clause, self._kinds
        binding = _BINDING - {"NEED"} if may_wish else _BINDING
        is_binding = bool(kinds & binding) or any(not crew.has("ROBOT") for crew in clause.crews)
        is_binding |= clause.says("time", "hurry") and not self._is_past
        if clause.kinds[0] in ("NO", "NOBODY", "ONLY", "WITHOUT") and not may_wish:
            is_binding |= bool(kinds & {"VERB", "UNKNOWN"})
        is_binding |= bool(clause.all("thing")) and self._is_asked
        if (is_binding and "BECAUSE" not in clause.links) or {"CLOCK", "BY"} <= kinds:
            return cannot_act_on(clause, self._grounding)
        return None

    def _unused(self, accounts: Accounts) -> Unclear | None:
        """Ask about a colour, or an object on the map or to be looked for, that no goal has."""
        grounding, clause = self._grounding, self._clause
        words = [word for phrase in clause.phrases for word in phrase.words]
        labels = {word.meaning for word in words if word.kind == "LABEL"}
        sought = [o.label for o in self._classes if o.label in labels or not labels]
        for word in words if sought and "NOT" not in self._kinds else ():
            if word.meaning in ATTRIBUTES["colour"] and not accounts.has(word):
                question = f"is only the {word.meaning} {sought[0]} wanted"
                return self._offer(question, f"Skip every {sought[0]} that is not {word.meaning}")
        verb = next((verb for verb in clause.verbs if verb in ("count", "find", "inspect")), "")
        for thing in clause.all("thing"):
            noun = noun_in(thing)
            word, written = noun.words[-1], grounding.text[slice(*noun.span)]
            if word.kind not in ("NODE", "LABEL") or accounts.has(word):
                continue
            if verb and word.kind == "LABEL" and clause.kinds[-1] == "VERB":
                return self._offer(f"should they {verb} {written}", f"{verb} {written}")
            known = word.meaning if word.kind == "NODE" else grounding.known(word.meaning)
            names = " and ".join(known)
            if (
                known
                and not grounding.is_region(known[0])
                and (word.kind == "NODE" or noun.has("THE"))
            ):
                return self._offer(f"should they inspect {names}", f"Inspect {names}")
        return None
