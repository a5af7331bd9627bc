"""Asks about a mission, and rewrites its words with each reply."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from spine_lab.team.generation.description import describe
from spine_lab.team.generation.plan import Situation
from spine_lab.team.generation.reader.names import Names, key_of
from spine_lab.team.generation.reader.reading import Reading, read
from spine_lab.team.generation.reader.tagging import tag
from spine_lab.team.generation.reader.unclear import Impossible, Span, Unclear
from spine_lab.team.generation.reader.words import NUMBERS, clean, lexicon
from spine_lab.team.goals import Goal, Goals

MAX_DOUBTS = 4
"""That one question puts together."""


_ORDINALS = {"first": 0, "former": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2}
_ORDINALS |= {"fourth": 3, "last": -1, "latter": -1}
_SENTENCE_ENDS = r"[.;!?]+(?=\s|$)"
_CLAUSE_ENDS = _SENTENCE_ENDS + r"|,(?=\s\D)|\b(?:and|then|but)\b"
_PREFACE = (
    r"^(?:(?:sorry|oh|oops|actually|no need|nope|no|negative|neither|nowhere|none|i meant?"
    r"|make (?:it|that)|it(?:'s| is)|just)\b[\s,.:-]*)+"
)


def _meaning(reply: str) -> set[str]:
    return lexicon().replies[reply]


def _plain(reply: str) -> str:
    words = re.findall(r"[^\W_]+", reply.casefold())
    return " ".join(word for word in words if word not in ("please", "thanks", "just", "actually"))


def is_yes(reply: str, must_say_so: bool = False) -> bool:
    """Say whether a reply agrees, and says no more. With `must_say_so`, `ok` is not enough."""
    if must_say_so and _plain(reply).split()[:1] not in (["y"], ["yes"]):
        return False
    parts = [part for part in map(_plain, re.split("[,.!]", reply)) if part]
    first, _, rest = _plain(reply).partition(" ")
    return bool(parts) and (
        set(parts) <= _meaning("yes")
        or (first in _meaning("yes") and rest in _meaning("yes") | _meaning("skip"))
    )


def is_withdrawal(reply: str) -> bool:
    """Say whether some words take back the last request."""
    return _plain(reply) in _meaning("withdraw")


def is_stop(reply: str) -> bool:
    """Say whether some words end the mission."""
    return _plain(reply) in _meaning("stop")


@dataclass
class Dialogue:
    """One request, from its first words until it is understood."""

    text: str
    needs_goal: bool = True
    question: str = ""
    _unclear: Unclear | None = None
    _agreed: str | None = None
    """The text that `yes` makes of it."""

    @property
    def options(self) -> list[str]:
        """Some replies that would answer the question."""
        if not (unclear := self._unclear):
            return []
        options = ["yes"] if self._agreed is not None else []
        options += ["no"] if unclear.no is not None else []
        if len(unclear.options) > 1 and unclear.noun:
            return [*options, *unclear.options[:8], "both" if len(unclear.options) == 2 else "all"]
        return [*options, *unclear.options[:8]]

    def read(self, situation: Situation) -> Reading | None:
        """Return the request's goals or, if there is a `question`, None.

        Raises:
            Impossible: It asks for what no robot can do.
        """
        self.text, names = clean(self.text), Names(situation)
        try:
            return read(self.text, situation, names, self.needs_goal)
        except Unclear as unclear:
            is_refused = self._unclear and unclear.question == self._unclear.question
            self._unclear = unclear
            self._ask(unclear, situation, names)
            if is_refused:
                self.question += " Or say the whole mission again in other words."
            return None

    def _ask(self, unclear: Unclear, situation: Situation, names: Names) -> None:
        """Put together the doubts that `yes` would settle, and the reading that it would give."""
        self.question, self._agreed = unclear.question, _agree(self.text, unclear)
        questions, text = [unclear.question], self._agreed
        while text is not None and len(questions) <= MAX_DOUBTS:
            try:
                goals = read(text, situation, names, self.needs_goal).goals
            except Unclear as another:
                if another.span is None and another.yes is None and unclear.yes == "":
                    self.question = unclear.question.replace(
                        "Shall I leave it out?", another.question
                    )
                    self._agreed = None
                questions, text = [*questions, another.question], _agree(text, another)
            except Impossible:
                return
            else:
                reading = describe(goals, situation.graph, situation.team)
                self.question, self._agreed = f"{' '.join(questions)} With yes: {reading}", text
                return

    def reply(self, reply: str, situation: Situation) -> None:
        """Rewrite the text with a reply to the question."""
        unclear, names, reply = self._unclear, Names(situation), clean(reply).strip()
        if not unclear:
            return
        plain, options = _plain(reply), unclear.options
        if is_yes(reply):
            self.text = self._agreed if self._agreed is not None else self.text
        elif plain in _meaning("no"):
            self.text = self.text if unclear.no is None else _edit(self.text, unclear, unclear.no)
        elif plain in _meaning("skip"):
            self.text = self._skipped(unclear, situation, names)
        elif (
            unclear.in_metres
            and re.fullmatch(r"(.* )?(met(re|er)s|m)", plain)
            and not re.search(r"\d", plain)
        ):
            self.text = _edit(self.text, unclear, unclear.in_metres)
        elif options and (chosen := _choice(plain, unclear)):
            self.text = _edit(self.text, unclear, chosen)
        else:
            first = self._with_words(reply, unclear, situation, names)
            texts = itertools.chain([first], self._restated(reply, unclear, situation, names))
            self.text = next((text for text in texts if _reads(text, situation, names)), first)

    def _restated(
        self, reply: str, unclear: Unclear, situation: Situation, names: Names
    ) -> Iterator[str]:
        """Yield missions made of a reply's last words, for when it explains before it orders."""
        starts = [0, *(found.end() for found in re.finditer(r"[,.;!]\s+", reply))][:MAX_DOUBTS]
        start, end = _widen(self.text, unclear, _SENTENCE_ENDS)
        before, after = self.text[:start], self.text[end:]
        others = re.split(_SENTENCE_ENDS, f"{before}. {after}")
        for n in starts:
            words = re.sub(_PREFACE, "", reply[n:], flags=re.I)
            named = _named(words, names)
            is_denied = re.search(r"(?i)\b(not|forget|skip|ignore)\b|n't", reply[:n])
            if not _named(reply[:n], names) <= named | _named(
                self.text if is_denied else "", names
            ):
                return
            if not _reads(words, situation, names):
                continue
            yield self._rephrased(words, unclear, names)
            if _named(self.text[start:end], names) <= named | _named(before + after, names):
                yield f"{before} {words}. {after}"
                kept = [one for one in others if not _named(one, names) <= named]
                yield ". ".join([*kept, words])

    def _skipped(self, unclear: Unclear, situation: Situation, names: Names) -> str:
        """Leave out the words that were asked about or, if they must be there, their clause."""
        if unclear.no is not None or unclear.yes == "" or not unclear.span:
            return _edit(self.text, unclear, unclear.no or "")
        start, end = _widen(self.text, unclear, _CLAUSE_ENDS)
        return self.text[:start] + self.text[end:]

    def _with_words(self, reply: str, unclear: Unclear, situation: Situation, names: Names) -> str:
        """Put a reply in the place of the unclear words, their sentence, or the whole text."""

        def reading(text: str, needs_goal: bool = True) -> Reading | Unclear | Impossible:
            try:
                return read(text, situation, names, needs_goal)
            except (Unclear, Impossible) as error:
                return error

        opening, comma, rest = (
            *re.split(r"([,.:;!]|\s-|\s(?=but\b|and\b))\s*", reply, maxsplit=1),
            "",
            "",
        )[:3]
        base = self.text
        if comma and rest and is_yes(opening) and self._agreed is not None:
            more = reading(rest, needs_goal=False)
            is_more = bool(re.match(r"(?i)(but|and|also|then)\b", rest))
            is_more |= bool(_named(rest, names) - _named(self._agreed, names))
            is_more |= isinstance(more, Reading) and not more.goals.goals
            return f"{self._agreed}. {rest}" if is_more else self._agreed
        if comma and rest and _plain(opening) in _meaning("no") and unclear.no is not None:
            base = _edit(self.text, unclear, unclear.no)
            if not isinstance(reading(rest), Reading):
                return base
        words = (
            re.sub(_PREFACE, "", rest if comma and rest and is_yes(opening) else reply, flags=re.I)
            or reply
        )
        alone = reading(words, needs_goal=False)
        if not unclear.span:
            return f"{base}. {words}"
        condition = re.match(r"(?i)(?:if|whether) ([^,]+)$", words)
        if condition and re.search(r"(?i)\b(if|unless) $", self.text[: unclear.span[0]]):
            return _edit(self.text, unclear, f"{condition[1].rstrip('.')},")
        if isinstance(alone, Impossible):
            return words
        if isinstance(alone, Reading) and alone.goals.goals:
            filled = _edit(self.text, unclear, words.rstrip(".!? "))
            is_gap = unclear.span[0] == unclear.span[1] and unclear.yes is None
            is_gap = is_gap and not {"VERB", "ROBOT"} & {word.kind for word in tag(words, names)[0]}
            if is_gap and isinstance(reading(filled), Reading):
                return filled
            text = self._rephrased(words, unclear, names)
            if not re.search(r"(?i)\b(only|instead|nothing else)\W*$|^only\b", words):
                return text
            # `Spot to the gym only` takes back Spot's other journeys.
            tasks, is_no = _tasks(alone), _plain(opening) in _meaning("no")
            tasks = {task for task in tasks if task[0] and (task[1] or is_no)}
            return " ".join(
                one
                for one in re.split(r"(?<=[.;!?])\s+", text)
                if one.strip(". ") in words
                or words.strip(". ") in one
                or not _tasks(reading(one)) <= tasks
            )
        if isinstance(alone, Reading) and unclear.forms[0] != "for {}":  # A length is no deadline.
            return f"{self._skipped(unclear, situation, names)}. {words}"
        words = words.rstrip(".!? ")
        old = self.text[slice(*unclear.span)]
        forms = [form.replace("{}", words) for form in unclear.forms] + [f"{old} {words}"]
        if noun := unclear.noun:
            named = re.sub(rf"(?i)(?<!{re.escape(noun)} )\bone\b", noun, words, count=1)
            forms = [f"{words} {noun}", f"the {noun} {words}", f"the {noun} at {words}"]
            things = _named(words, names)
            if named != words or things & {noun, *((option,) for option in unclear.options)}:
                forms = [named, *forms]
            else:
                forms = [*(forms[1:] if things else forms), words]
        edits = [_edit(self.text, unclear, form) for form in forms]
        return next((text for text in edits if isinstance(reading(text), Reading)), edits[0])

    def _rephrased(self, words: str, unclear: Unclear, names: Names) -> str:
        """Return the new mission. What a reply does not say again stays as it was."""
        text, named = self.text, _named(words, names)
        start, end = _widen(text, unclear, _CLAUSE_ENDS)
        for first, last in ((0, len(text)), _widen(text, unclear, _SENTENCE_ENDS), (start, end)):
            if _named(f"{text[first:start]} {text[end:last]}", names) <= named:
                break
        return f"{text[:first]} {words.rstrip('.') if last < len(text) else words} {text[last:]}"


def _tasks(reading: Reading | Exception) -> set[tuple[str, tuple[str, ...]]]:
    """Return the verb and the robots of each goal. Anything but plain goals gives a blank."""
    if not isinstance(reading, Reading) or reading.goals != Goals(goals=reading.goals.goals):
        return {("", ())}
    return {(g.do, g.robots) if isinstance(g, Goal) else ("", ()) for g in reading.goals.goals}


def _reads(text: str, situation: Situation, names: Names) -> bool:
    """Say whether a text leaves nothing to ask."""
    try:
        read(text, situation, names)
    except Unclear:
        return False
    except Impossible:
        pass
    return True


def _widen(text: str, unclear: Unclear, ends: str) -> Span:
    """Return the span of the clause or the sentence that a question is about."""
    first, last = unclear.span or (0, len(text))
    breaks = list(re.finditer(ends, text, re.IGNORECASE))
    start = max((found.end() for found in breaks if found.end() <= first), default=0)
    return start, min(
        (found.start() for found in breaks if found.start() >= last), default=len(text)
    )


def _named(text: str, names: Names) -> set[object]:
    """Return the nodes, labels, robots and units that some words name."""
    try:
        words = tag(text, names)[0]
    except Unclear:
        return {text}
    return {
        word.meaning
        for word in words
        if word.kind in ("NODE", "PLACES", "LABEL", "ROBOT", "UNIT", "POINT")
    }


def _edit(text: str, unclear: Unclear, words: str) -> str:
    start, end = unclear.span or (len(text), len(text))
    return (
        f"{text[:start]} {words} {text[end:]}"
        if start == end
        else text[:start] + words + text[end:]
    )


def _agree(text: str, unclear: Unclear) -> str | None:
    if unclear.yes is None:
        return None
    edited = _edit(text, unclear, unclear.yes)
    return f"{unclear.hoisted}. {edited}" if unclear.hoisted else edited


def _choice(plain: str, unclear: Unclear) -> str | None:
    """Return the words for `both`, `any one`, `the second` or `2`."""
    options = unclear.options
    if plain in _meaning("all"):
        return " and ".join(options)
    if plain in _meaning("any"):
        return f"any {unclear.noun}" if unclear.noun else options[0]
    word = re.sub(r"^(?:the |number )+|(?<=\w) one$", "", plain)
    if word in _ORDINALS and _ORDINALS[word] < len(options):
        return options[_ORDINALS[word]]
    numbers = [NUMBERS.get(part, part) for part in word.split() if part != "and"]
    chosen = [
        o
        for n in numbers
        for o in options
        if n.isdigit() and re.search(rf"(?<!\d){n}$", key_of([o]))
    ]
    return " and ".join(chosen) if chosen and len(chosen) == len(numbers) else None
