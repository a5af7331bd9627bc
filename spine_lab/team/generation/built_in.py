"""The built-in planner: parses each request once, and reads them all against the results."""

import re

from spine_lab.team.generation.clauses import Block, Unclear
from spine_lab.team.generation.grounding import Grounding
from spine_lab.team.generation.language import parse
from spine_lab.team.generation.plan import Answer, Plan, Situation
from spine_lab.team.generation.reading import read
from spine_lab.team.generation.wording import tidy

_INSTEAD = re.compile(r"^(?:instead|cancel that|stop)(?:[,.;:]| and)? |,? instead[.!]?$")


class BuiltInPlanner:
    """A Planner. An amendment adds to the mission or, with `instead`, takes its place."""

    def __init__(self) -> None:
        self._blocks: dict[int, Block] = {}
        """By the request's number. A name means what it meant when it was said."""
        self._replies_used = 0
        self._parsed = 0
        self._mended: str | None = None
        self._doubt: Unclear | None = None

    def __call__(self, situation: Situation) -> Plan:
        """Return the subtasks that are wanted now, a question, or the answer."""
        while self._parsed < len(situation.requests):
            try:
                self._take_next(situation)
            except Unclear as doubt:
                self._doubt = doubt
                if self._replies_used == len(situation.replies):
                    return Plan(answer=Answer(outcome="unclear", text=str(doubt)))
        return read(self._blocks, situation)

    def recall(self, situation: Situation) -> None:
        """Parse the requests in the situation in which they were first read."""
        self(situation)

    def _take_next(self, situation: Situation) -> None:
        grounding = Grounding(situation.graph, situation.team)
        text = self._mended or tidy(situation.requests[self._parsed])
        if self._doubt and self._replies_used < len(situation.replies):
            reply = tidy(situation.replies[self._replies_used][1]).rstrip(".")
            self._replies_used += 1
            text = self._mended = _mend(text, self._doubt.words, reply, grounding)
        block = parse(_INSTEAD.sub("", text), grounding)
        if _INSTEAD.search(text):
            self._blocks.clear()
        self._parsed, self._mended, self._doubt = self._parsed + 1, None, None
        self._blocks[self._parsed] = block


def _mend(text: str, words: str, reply: str, grounding: Grounding) -> str:
    """Put a reply in place of the words that were asked about or, if that fails, of them all."""
    if reply.isdigit():
        reply = f"{words.removeprefix('the ')} {reply}"
    mended = re.sub(rf"(?<!\w){re.escape(words)}(?!\w)", lambda _: reply, text, count=1)
    if not words or mended == text:
        return reply
    try:
        parse(mended, grounding)
    except Unclear as doubt:
        is_about_the_reply = reply in doubt.words or doubt.words in reply
        return reply if is_about_the_reply and _is_a_mission(reply, grounding) else mended
    return mended


def _is_a_mission(text: str, grounding: Grounding) -> bool:
    try:
        return bool(parse(text, grounding))
    except Unclear:
        return False
