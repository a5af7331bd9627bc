"""Parses plain imperative English. docs/missions.md has the language.

Every word must be accounted for. What is not is asked back about, and never dropped.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from spine_lab.team.generation.actions import ClauseReader
from spine_lab.team.generation.clauses import Action, Block, Choice, Unclear
from spine_lab.team.generation.grounding import Grounding
from spine_lab.team.generation.wording import MEANWHILE, THEN, with_plain_verb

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


class _Crew(NamedTuple):
    """Who may act; with no names, anyone. With `each`, all of them do."""

    robots: tuple[str, ...] = ()
    each: bool = False


def parse(text: str, grounding: Grounding) -> Block:
    """Return what a tidied mission says.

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
        self._grounding, self._reader = grounding, ClauseReader(grounding)
        self._team = grounding.robots("robot") or ()
        self._crew = self._last_crew = _Crew()
        """Who acts in the rest of this sentence, and who `it` is."""
        self._banned = set[str]()
        self._banned.update(name for phrase in banned for name in self._robots(phrase))
        if only:
            self._banned |= set(self._team).difference(*map(self._robots, only))
        self._verb, self._opens = "", True
        self._named: dict[str, None] = {}
        """The robots that `them` stands for."""

    def add(self, sentence: str, block: Block) -> None:
        """Put a sentence after the block's last stage, or beside it."""
        opening = re.match(rf"(?:and )?(?:({THEN})|({MEANWHILE})|first|now),? ", sentence)
        self._crew, self._opens, earlier = _Crew(), True, self._reader.last
        stages = self._sentence(sentence[opening.end() if opening else 0 :])
        if not stages:
            return
        head = stages[0][0]
        is_bound = not isinstance(head, Action) or self._builds_on(head, earlier)
        if not block or (opening and opening[1]) or (is_bound and not (opening and opening[2])):
            block += stages
        else:
            block[-1] += stages[0] if len(stages) == 1 else [stages]

    def _sentence(self, sentence: str) -> Block:
        text, _, other = sentence.partition(" otherwise ")
        if found := re.fullmatch(r"(?:(.+?),? (?:and|then|but),? )?(if|unless) (.+)", text):
            before = self._sequence(found[1]) if found[1] else []
            word, (condition, main) = found[2], self._split(found[3], r",? then |, | ")
        elif (found := re.fullmatch(r"(.+?),? (?:but )?(?:only )?(if|unless) (.+)", text)) and (
            not re.search(r"\b(?:report|check)$", with_plain_verb(_tail(found[1])) or "")
        ):
            *earlier, main = re.split(rf",? (?:and )?(?:{THEN}),? ", found[1])
            before = self._sequence(" then ".join(earlier)) if earlier else []
            word, condition = found.group(2, 3)
        else:
            return self._sequence(sentence)
        test, attribute, is_negated = self._reader.condition(condition)
        branches, crew = [], self._crew
        for branch in (main, other):
            self._crew, self._reader.last = crew, test
            branches.append(self._sentence(branch) if branch else [])
        if is_negated != (word == "unless"):
            branches.reverse()
        return [*before, [Choice(self._crewed(test, _Crew()), attribute, *branches)]]

    def _sequence(self, text: str) -> Block:
        first, *rest = re.split(rf",? (?:and )?(?:{THEN}),? ", text)
        block = self._linked(first.removesuffix(" first"))
        for part in rest:
            block += self._read_as_before(self._linked, part)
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
            return self._together(text)
        one, other = self._together(parts[0]), self._read_as_before(self._together, parts[1])
        return [[one, other]] if link == "while" else one + other if is_in_order else other + one

    def _together(self, text: str) -> Block:
        """Split at `and` or a comma. What has no verb of its own goes on with a list."""
        first, *rest = re.split(rf"(,? (?:and )?(?:{MEANWHILE}),? |,? and |, )", text)
        clauses = [first]
        for joint, piece in zip(rest[::2], rest[1::2], strict=True):
            if self._is_clause(piece) and not self._crew_of(re.sub(_ASKING, "", clauses[-1])):
                clauses.append(piece)
            else:
                clauses[-1] += joint + piece
        block: Block = []
        for clause in clauses:
            earlier = self._reader.last
            for action in self._clause(clause):
                block += [[]] * (not block or self._builds_on(action, earlier))
                block[-1] = [*block[-1], action]
        return block

    def _clause(self, clause: str) -> list[Action]:
        crew, words, goes_on = self._subject(clause) or (self._crew, with_plain_verb(clause), True)
        if words is None:
            raise Unclear('I do not understand "{}". How else can you put it?', clause)
        self._crew = crew if goes_on else _Crew()
        if tool := re.fullmatch(r"(.+?),? (?:with|using) (.+)", words):
            words, crew = tool[1], self._crew_of(tool[2]) or _Crew(self._robots(tool[2]))
        elif words.startswith("fly ") and not crew.robots:
            crew = _Crew(self._robots("uav"))
        try:
            read = self._reader.actions(words, goes_on=not self._opens)
        except Unclear as doubt:
            raise _as_written(doubt, clause) from None
        if crew.each and any(action.verb != "go" for action in read):
            raise Unclear('Should each robot "{}", or any one?', clause)
        found = [replace(self._crewed(a, crew), returns=words.startswith("return")) for a in read]
        for action in found:
            self._verb, self._last_crew, self._reader.last = action.verb, crew, action
            self._crew, self._opens = _Crew() if action.verb == "hold" else self._crew, False
            self._named.update(
                dict.fromkeys(crew.robots if crew.each or not crew.robots[1:] else ())
            )
        return found

    def _subject(self, clause: str) -> tuple[_Crew, str, bool] | None:
        """Split `have Spot map the yard` into who, what, and whether they do the rest too."""
        plain = with_plain_verb(clause) or ""
        placed = re.fullmatch(
            r"(send|go|fly|hold) (.+?)(?: back| over)? (to|at|(?=home|back$)) ?(.+)", plain
        )
        if placed and (crew := self._crew_of(placed[2])) and not self._is_clause(placed[4]):
            place = "home" if placed[4] == "back" else placed[4]
            return crew, f"{'hold at' if placed[1] == 'hold' else 'go to'} {place}", False
        clause = re.sub(_ASKING, "", clause)
        for joint in list(re.finditer(_AUXILIARY, clause))[:12]:
            if crew := self._crew_of(clause[: joint.start()]):
                rest = clause[joint.end() :]
                if self._is_clause(rest, bare=True):
                    return crew, with_plain_verb(rest) or "", True
                if joint[0] == " to ":
                    return crew, f"go to {rest}", False
        return None

    def _crew_of(self, who: str) -> _Crew | None:
        if re.fullmatch(_EVERYONE, who):
            return _Crew(tuple(name for name in self._team if name not in self._banned), True)
        if who == "them" and self._named:
            return _Crew(tuple(self._named), True)
        if who == "it" and self._last_crew.robots:
            return self._last_crew
        for joint, each in ((",? and |, ", True), (" or ", False)):
            crews = [self._grounding.robots(part) for part in re.split(joint, who)]
            if all(crews) and not (each and len(crews) > 1 and any(c and c[1:] for c in crews)):
                return _Crew(tuple(n for c in crews for n in c or ()), each and len(crews) > 1)
        return None

    def _crewed(self, action: Action, crew: _Crew) -> Action:
        allowed = tuple(name for name in crew.robots or self._team if name not in self._banned)
        if not allowed:
            raise Unclear(f"May {' or '.join(crew.robots or self._team)} be used, or not?")
        if self._banned:
            action = replace(action, inspectors=tuple(sorted(set(self._team) - self._banned)))
        return replace(action, robots=allowed if self._banned else crew.robots, each=crew.each)

    def _is_clause(self, text: str, bare: bool = False) -> bool:
        """Say whether a text opens with a verb or, unless `bare`, with who is to act."""
        head = re.split(rf",| and | (?:{_LINK}) ", text)[0]
        if " " in head and any(map(self._grounding.knows, (head, head.removesuffix("s")))):
            return False
        if with_plain_verb(text):
            return " " in head or not self._grounding.knows(head)
        return not bare and self._subject(text) is not None

    def _split(self, text: str, joint: str) -> tuple[str, str]:
        """Split at the first joint that a clause follows."""
        for found in re.finditer(joint, text):
            rest = text[found.end() :]
            is_verb_of_the_first = re.search(r"\byou(?: do)?$", text[: found.start()])
            if not is_verb_of_the_first and not rest.startswith("is ") and self._is_clause(rest):
                return text[: found.start()], rest
        raise Unclear('What should be done, and when, in "{}"?', text)

    def _read_as_before(self, read: Callable[[str], Block], part: str) -> Block:
        """Read a part. If, like `then dock 2`, it has no verb, it has the last verb and robots."""
        if self._is_clause(part):
            return read(part)
        if self._verb not in ("go", "map", "inspect"):
            raise Unclear('What should be done with "{}"?', part)
        verb = "go to" if self._verb == "go" else self._verb
        crew, self._crew = self._crew, self._last_crew
        block = read(f"{verb} {re.sub('^(?:on )?to ', '', part)}")
        self._crew = crew
        return block

    def _robots(self, phrase: str) -> tuple[str, ...]:
        if (crew := self._crew_of(phrase)) and not crew.each:
            return crew.robots
        raise Unclear('Which robot do you mean by "{}"?', phrase)

    def _builds_on(self, action: Action, earlier: Action | None) -> bool:
        """Say whether `and` means `and then`: for one robot's errands, or for the same things."""
        if earlier is None:
            return False
        robots = action.robots or self._team
        is_one_crew = robots == (earlier.robots or self._team) and (not robots[1:] or action.each)
        is_same_kind = action.kind and earlier.kind and action.kind.label == earlier.kind.label
        is_same_place = action.targets == earlier.targets != () and action.verb != earlier.verb
        is_again = action.verb == "inspect" and action.targets == earlier.targets != ()
        is_there = action.kind and action.kind.regions and earlier.verb in ("go", "map")
        return bool(
            is_there or is_one_crew or is_same_kind or is_same_place or is_again or action.returns
        )


def _as_written(doubt: Unclear, clause: str) -> Unclear:
    """Ask about the user's own words, and not about those with a plain verb."""
    is_own = doubt.words in clause
    return (
        doubt if is_own else Unclear('I do not understand "{}". How else can you put it?', clause)
    )


def _tail(text: str) -> str:
    return re.split(r",? (?:and|then|to) |, ", text)[-1]
