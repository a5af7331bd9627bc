"""The built-in planner: reads each request once, and evaluates them against the results."""

import re
from dataclasses import replace

from spine_lab.adapters.constraints import Constraints
from spine_lab.team.generation.evaluation import evaluate
from spine_lab.team.generation.plan import STOPPED, Answer, Plan, Situation
from spine_lab.team.generation.reader.replies import Dialogue, is_stop, is_withdrawal
from spine_lab.team.generation.reader.unclear import Impossible
from spine_lab.team.goals import Goals

_INSTEAD = re.compile(
    r"^\s*(?:instead|(?:cancel|scratch|belay|forget) (?:that|everything)|change of plans?|abort"
    r"|(?:stop|drop) (?:everything|what you(?:'re| are) doing)"
    r"|stop(?=[,.;:!]| and))(?:[,.;:!]| and)?\s|,? instead[.!]?\s*$",
    re.IGNORECASE,
)


class BuiltInPlanner:
    """A rule-based Planner. An amendment adds to the mission or, with `instead`, replaces it.

    While it has a question about an amendment, the rest goes on, and the next words are the reply.
    """

    def __init__(self) -> None:
        self._goals: dict[int, Goals] = {}
        """By request number. Names are resolved once, when the request is made."""
        self._undo: list[dict[int, Goals]] = []
        """The same, before each request that was taken in."""
        self._notes: dict[int, str] = {}
        self._refusals: list[str] = []
        self._dialogue: Dialogue | None = None
        self._replaces = False
        self._requests_used = self._replies_used = 0
        self._end: Answer | None = None

    def __call__(self, situation: Situation) -> Plan:
        """Return the subtasks that are wanted now, a question, or the answer."""
        while not self._end and self._take_next(situation):
            pass
        if self._end:
            return Plan(answer=self._end)
        question = self._dialogue.question if self._dialogue else ""
        options = self._dialogue.options if self._dialogue else []
        if not self._goals:
            return Plan(answer=Answer(outcome="unclear", text=question), options=options)
        plan = evaluate(self._goals, situation)
        notes = [self._notes.get(number, "") for number in self._goals] + self._refusals
        understood = " ".join(filter(None, [plan.understood, *notes]))
        if answer := plan.answer:
            left = (
                [f'"{self._dialogue.text}" was not understood, so it was not done.']
                if self._dialogue
                else []
            )
            answer = answer.model_copy(
                update={"text": " ".join([answer.text, *self._refusals, *left])}
            )
        return plan.model_copy(
            update={
                "understood": understood,
                "question": question,
                "options": options,
                "answer": answer,
            }
        )

    def recall(self, situation: Situation) -> None:
        """On resuming, read the requests against the situation in which they were made."""
        self(situation)

    def _take_next(self, situation: Situation) -> bool:
        """Take in the next reply or request, and return whether there was one."""
        if self._dialogue and self._replies_used < len(situation.replies):
            self._replies_used += 1
            self._take(situation.replies[self._replies_used - 1][1], situation)
        elif self._requests_used < len(situation.requests):
            self._requests_used += 1
            if self._requests_used == 1 and situation.goals:
                self._goals[1] = situation.goals
            else:
                self._take(situation.requests[self._requests_used - 1], situation)
        else:
            return False
        return True

    def _take(self, words: str, situation: Situation) -> None:
        is_first = not self._goals and not self._dialogue
        if is_stop(words) and not is_first:
            self._end = STOPPED
        elif is_withdrawal(words) and not is_first:
            self._withdraw()
        else:
            rest = _INSTEAD.sub("", words) if self._goals else words
            if self._dialogue and rest == words:
                self._dialogue.reply(words, situation)
            else:
                takes_back_question = self._dialogue and "instead" not in words.casefold()
                self._replaces = rest != words and not takes_back_question
                self._dialogue = Dialogue(rest, needs_goal=self._replaces or not self._goals)
            self._read(self._dialogue, situation)

    def _withdraw(self) -> None:
        """Take back the request that is being asked about, or else the last one."""
        if not self._dialogue:
            self._goals = self._undo.pop() if self._undo else {}
        self._dialogue = None
        if not self._goals:
            self._end = Answer(outcome="stopped", text="The user withdrew the mission.")

    def _read(self, dialogue: Dialogue, situation: Situation) -> None:
        if len(situation.requests) == 1 and not situation.replies:
            situation = replace(situation, time_s=0)  # Later words count their times from then.
        try:
            reading = dialogue.read(situation)
        except Impossible as impossible:
            self._dialogue = None
            self._refusals.append(str(impossible))
            self._undo.append(dict(self._goals))
            if not self._goals:
                self._end = Answer(outcome="impossible", text=str(impossible))
            return
        if reading:
            self._dialogue = None
            self._undo.append(dict(self._goals))
            kept = {} if self._replaces else self._goals
            if self._replaces:
                # A new task does not lift a keep-out.
                zones = {n: goals.constraints.keep_out for n, goals in self._goals.items()}
                kept = {
                    n: Goals(constraints=Constraints(keep_out=z)) for n, z in zones.items() if z
                }
            self._goals = kept | {self._requests_used: reading.goals}
            self._notes[self._requests_used] = reading.notes
