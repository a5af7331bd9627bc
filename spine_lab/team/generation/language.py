"""Parses plain imperative English. docs/missions.md describes the language.

Every word must be understood. Anything else raises Unclear, and is never silently dropped.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from spine_lab.team.generation.actions import ClauseParser
from spine_lab.team.generation.clauses import Action, Block, Conditional, Unclear
from spine_lab.team.generation.grounding import Grounding
from spine_lab.team.generation.normalization import MEANWHILE, THEN, with_canonical_verb

_EVERYONE = (
    r"every(?:one|body| robot)|(?:all|both)(?: the)?(?: robots)?|each robot|the (?:whole )?team"
)
_ASKING = r"^(?:have|let|use|using|with|tell|ask|get|send|i(?:'d like| want| need)|can|could) "
_AUXILIARY = r"(?:[,:]| to| should| must| will| can| is to)? "
_BAN = (
    r"(?:,? but |,? and |, | |^)(?:(?:do not|don't|never) use|without(?: using)?|"
    r"with any robot (?:except|but)) ((?:the )?\w+(?: \d+)?(?: or (?:the )?\w+)*)\b,?"
)
_ONLY = r"(?:^|(?<=[.;!] ))(?:only )?use (?:only )?((?:the )?\w+(?: \d+)?)(?: only)?(?=[.;!]|$)"
_ELSE = r"[.;,]* (?:and |or )?(?:otherwise|else|if not|if it(?: is not| isn't|'s not)(?=,)),? "
_LINK = r"before|after|once|as soon as|while"


class _Actors(NamedTuple):
    """The robots that may act; empty means any. With `each`, every one of them does."""

    robots: tuple[str, ...] = ()
    each: bool = False


def parse(text: str, grounding: Grounding) -> Block:
    """Return the syntax tree of a normalised mission.

    Raises:
        Unclear: Some of it was not understood.
    """
    banned = [name for ban in re.findall(_BAN, text) for name in ban.split(" or ")]
    parser = _Parser(grounding, banned, re.findall(_ONLY, text))
    block: Block = []
    text = re.sub(_ELSE, " otherwise ", re.sub(f"{_BAN}|{_ONLY}", "", text))
    for sentence in re.split(r"[.;!?]+(?: |$)", text):
        if sentence := sentence.strip(" ,:.;"):
            parser.add(sentence, block)
    if not block:
        raise Unclear("What should the team do?")
    return block


class _Parser:
    def __init__(self, grounding: Grounding, banned: list[str], only: list[str]) -> None:
        self._grounding, self._clause_parser = grounding, ClauseParser(grounding)
        self._team = grounding.robots("robot") or ()
        self._actors = self._last_actors = _Actors()
        """Who acts in the rest of this sentence, and who `it` refers to."""
        self._banned = set[str]()
        self._banned.update(name for phrase in banned for name in self._robots(phrase))
        if only:
            self._banned |= set(self._team).difference(*map(self._robots, only))
        self._verb, self._is_first_clause = "", True
        self._named: dict[str, None] = {}
        """The robots that `them` stands for."""

    def add(self, sentence: str, block: Block) -> None:
        """Append a sentence to the block, after its last stage or in parallel with it."""
        opening = re.match(rf"(?:and )?(?:({THEN})|({MEANWHILE})|first|now),? ", sentence)
        self._actors, self._is_first_clause, earlier = _Actors(), True, self._clause_parser.last
        stages = self._sentence(sentence[opening.end() if opening else 0 :])
        if not stages:
            return
        head = stages[0][0]
        is_bound = not isinstance(head, Action) or self._depends_on(head, earlier)
        if not block or (opening and opening[1]) or (is_bound and not (opening and opening[2])):
            block += stages
        else:
            block[-1] += stages[0] if len(stages) == 1 else [stages]

    def _sentence(self, sentence: str) -> Block:
        text, _, other = sentence.partition(" otherwise ")
        leading = re.fullmatch(r"(?:(.+?),? (?:and|then|but),? )?(if|unless) (.+)", text)
        trailing = (
            None if leading else re.fullmatch(r"(.+?),? (?:but )?(?:only )?(if|unless) (.+)", text)
        )
        if leading:
            before = self._sequence(leading[1]) if leading[1] else []
            word = leading[2]
            condition, main = self._split(leading[3], r",? then |, | ")
        elif trailing and not _ends_in_question_verb(trailing[1]):
            *earlier, main = re.split(rf",? (?:and )?(?:{THEN}),? ", trailing[1])
            before = self._sequence(" then ".join(earlier)) if earlier else []
            word, condition = trailing.group(2, 3)
        else:
            return self._sequence(sentence)
        test, attribute, is_negated = self._clause_parser.condition(condition)
        branches, actors = [], self._actors
        for branch in (main, other):
            self._actors, self._clause_parser.last = actors, test
            branches.append(self._sentence(branch) if branch else [])
        if is_negated != (word == "unless"):
            branches.reverse()
        return [*before, [Conditional(self._with_actors(test, _Actors()), attribute, *branches)]]

    def _sequence(self, text: str) -> Block:
        first, *rest = re.split(rf",? (?:and )?(?:{THEN}),? ", text)
        block = self._linked(first.removesuffix(" first"))
        for part in rest:
            block += self._parse_with_last_verb(self._linked, part)
        return block

    def _linked(self, text: str) -> Block:
        """Read `a after b` or `before b, a`, and the like."""
        if found := re.fullmatch(rf"({_LINK}) (.+)", text):
            link, parts = found[1], self._split(found[2], ", ")
            is_in_order = link != "before"
        elif found := re.fullmatch(rf"(.+?),? (?:but )?(?:only )?({_LINK}) (.+)", text):
            link, parts = found[2], (found[1], found[3])
            is_in_order = link == "before"
        else:
            return self._parallel(text)
        one, other = self._parallel(parts[0]), self._parse_with_last_verb(self._parallel, parts[1])
        return [[one, other]] if link == "while" else one + other if is_in_order else other + one

    def _parallel(self, text: str) -> Block:
        """Split at `and` or a comma. A part with no verb of its own continues a list."""
        first, *rest = re.split(rf"(,? (?:and )?(?:{MEANWHILE}),? |,? and |, )", text)
        clauses = [first]
        for separator, part in zip(rest[::2], rest[1::2], strict=True):
            if self._is_clause(part) and not self._actors_of(re.sub(_ASKING, "", clauses[-1])):
                clauses.append(part)
            else:
                clauses[-1] += separator + part
        block: Block = []
        for clause in clauses:
            earlier = self._clause_parser.last
            for action in self._clause(clause):
                if not block or self._depends_on(action, earlier):
                    block.append([])
                block[-1] = [*block[-1], action]
        return block

    def _clause(self, clause: str) -> list[Action]:
        without_subject = self._actors, with_canonical_verb(clause), True
        actors, words, continues = self._subject(clause) or without_subject
        if words is None:
            raise Unclear('I do not understand "{}". How else can you put it?', clause)
        self._actors = actors if continues else _Actors()
        if instrument := re.fullmatch(r"(.+?),? (?:with|using) (.+)", words):
            words, who = instrument.groups()
            actors = self._actors_of(who) or _Actors(self._robots(who))
        elif words.startswith("fly ") and not actors.robots:
            actors = _Actors(self._robots("uav"))
        try:
            read = self._clause_parser.actions(words, continues=not self._is_first_clause)
        except Unclear as unclear:
            raise _as_written(unclear, clause) from None
        if actors.each and any(action.verb != "go" for action in read):
            raise Unclear('Should each robot "{}", or any one?', clause)
        found = [
            replace(self._with_actors(a, actors), returns=words.startswith("return")) for a in read
        ]
        for action in found:
            self._verb, self._last_actors, self._clause_parser.last = action.verb, actors, action
            self._is_first_clause = False
            if action.verb == "hold":
                self._actors = _Actors()
            if actors.each or len(actors.robots) == 1:
                self._named.update(dict.fromkeys(actors.robots))
        return found

    def _subject(self, clause: str) -> tuple[_Actors, str, bool] | None:
        """Split `have Spot map the yard` into who, what, and whether they do later clauses too."""
        plain = with_canonical_verb(clause) or ""
        placed = re.fullmatch(
            r"(send|go|fly|hold) (.+?)(?: back| over)? (to|at|(?=home|back$)) ?(.+)", plain
        )
        if placed and (actors := self._actors_of(placed[2])) and not self._is_clause(placed[4]):
            place = "home" if placed[4] == "back" else placed[4]
            return actors, f"{'hold at' if placed[1] == 'hold' else 'go to'} {place}", False
        clause = re.sub(_ASKING, "", clause)
        for separator in list(re.finditer(_AUXILIARY, clause))[:12]:
            if actors := self._actors_of(clause[: separator.start()]):
                rest = clause[separator.end() :]
                if self._is_clause(rest, bare=True):
                    return actors, with_canonical_verb(rest) or "", True
                if separator[0] == " to ":
                    return actors, f"go to {rest}", False
        return None

    def _actors_of(self, who: str) -> _Actors | None:
        if re.fullmatch(_EVERYONE, who):
            return _Actors(tuple(name for name in self._team if name not in self._banned), True)
        if who == "them" and self._named:
            return _Actors(tuple(self._named), True)
        if who == "it" and self._last_actors.robots:
            return self._last_actors
        for separator, each in ((",? and |, ", True), (" or ", False)):
            groups = [self._grounding.robots(part) for part in re.split(separator, who)]
            if all(groups) and not (each and len(groups) > 1 and any(c and c[1:] for c in groups)):
                return _Actors(tuple(n for c in groups for n in c or ()), each and len(groups) > 1)
        return None

    def _with_actors(self, action: Action, actors: _Actors) -> Action:
        allowed = tuple(name for name in actors.robots or self._team if name not in self._banned)
        if not allowed:
            raise Unclear(f"May {' or '.join(actors.robots or self._team)} be used, or not?")
        if self._banned:
            action = replace(action, inspectors=tuple(sorted(set(self._team) - self._banned)))
        return replace(action, robots=allowed if self._banned else actors.robots, each=actors.each)

    def _is_clause(self, text: str, bare: bool = False) -> bool:
        """Say whether a text opens with a verb or, unless `bare`, with who is to act."""
        head = re.split(rf",| and | (?:{_LINK}) ", text)[0]
        if " " in head and any(map(self._grounding.knows, (head, head.removesuffix("s")))):
            return False
        if with_canonical_verb(text):
            return " " in head or not self._grounding.knows(head)
        return not bare and self._subject(text) is not None

    def _split(self, text: str, separator: str) -> tuple[str, str]:
        """Split at the first separator that a clause follows."""
        for found in re.finditer(separator, text):
            rest = text[found.end() :]
            is_verb_of_the_first = re.search(r"\byou(?: do)?$", text[: found.start()])
            if not is_verb_of_the_first and not rest.startswith("is ") and self._is_clause(rest):
                return text[: found.start()], rest
        raise Unclear('What should be done, and when, in "{}"?', text)

    def _parse_with_last_verb(self, read: Callable[[str], Block], part: str) -> Block:
        """Parse a part. One with no verb, like `then dock 2`, reuses the last verb and robots."""
        if self._is_clause(part):
            return read(part)
        if self._verb not in ("go", "map", "inspect"):
            raise Unclear('What should be done with "{}"?', part)
        verb = "go to" if self._verb == "go" else self._verb
        actors, self._actors = self._actors, self._last_actors
        block = read(f"{verb} {re.sub('^(?:on )?to ', '', part)}")
        self._actors = actors
        return block

    def _robots(self, phrase: str) -> tuple[str, ...]:
        if (actors := self._actors_of(phrase)) and not actors.each:
            return actors.robots
        raise Unclear('Which robot do you mean by "{}"?', phrase)

    def _depends_on(self, action: Action, earlier: Action | None) -> bool:
        """Return whether `and` means `and then`: for the same robot, or for the same targets."""
        if earlier is None:
            return False
        robots = action.robots or self._team
        is_same_robot = robots == (earlier.robots or self._team) and (not robots[1:] or action.each)
        is_same_kind = action.kind and earlier.kind and action.kind.label == earlier.kind.label
        is_same_place = action.targets == earlier.targets != () and action.verb != earlier.verb
        is_again = action.verb == "inspect" and action.targets == earlier.targets != ()
        is_there = action.kind and action.kind.regions and earlier.verb in ("go", "map")
        return bool(
            is_there or is_same_robot or is_same_kind or is_same_place or is_again or action.returns
        )


def _as_written(unclear: Unclear, clause: str) -> Unclear:
    """Return a question that quotes the user's own words, not the canonical verb."""
    is_own = unclear.words in clause
    return (
        unclear if is_own else Unclear('I do not understand "{}". How else can you put it?', clause)
    )


def _ends_in_question_verb(text: str) -> bool:
    """Return whether an `if` after this text means `whether`, as in `check if it is open`."""
    last_clause = re.split(r",? (?:and|then|to) |, ", text)[-1]
    return bool(re.search(r"\b(?:report|check)$", with_canonical_verb(last_clause) or ""))
