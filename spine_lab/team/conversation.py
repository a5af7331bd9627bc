"""The dialogue between the user and a running mission."""

import queue
import re
from collections.abc import Callable, Sequence

from spine_lab.adapters.graph_changes import Change
from spine_lab.engine.errors import InputError
from spine_lab.team import events
from spine_lab.team.coordinator import Coordinator
from spine_lab.team.generation.plan import INTERRUPTED, STOPPED, Answer, Plan
from spine_lab.team.generation.reader.replies import is_stop, is_yes

MAX_TEXT, MAX_QUESTIONS, MAX_LISTED = 4000, 20, 40

Inbox = queue.SimpleQueue[str | list[Change] | None]
"""Amendments, changes to the graph, and None for an interrupt."""


def validate_text(text: str) -> str:
    """Return the user's text as valid UTF-8, or raise InputError if it is too long."""
    if len(text) > MAX_TEXT:
        raise InputError(f"a mission has at most {MAX_TEXT:,} characters, not {len(text):,}")
    return text.encode(errors="replace").decode()


class OpenQuestion(str):
    """A question that the mission need not wait on, as the next amendment can answer it.

    An `ask` function that would block shows it, and returns None at once.
    """


def _options_in(question: str) -> list[str]:
    """Return replies to a robot's request for a step, or to its `Is it A or B?`."""
    if question.endswith("reply yes."):
        return ["yes", "no"]
    choices = re.search(r"Is it (.+)\?$", question)
    return re.findall(r"(?:^| or )(\S+) at ", choices[1]) if choices else []


class Conversation:
    """Handles user input and questions. Each method returns an Answer if the mission must end."""

    def __init__(self, coordinator: Coordinator, ask: Callable[[str], str | None]) -> None:
        self._coordinator, self._ask, self._replies = coordinator, ask, 0
        self._open_question: tuple[str, int] | None = None
        self._confirmed = ""
        """What had been understood when the user last confirmed a plan."""

    def process_inbox(self, inbox: Inbox) -> Answer | None:
        """Apply what the user has sent, and pass the robots' questions to the user."""
        coordinator = self._coordinator
        while not inbox.empty():
            match inbox.get():
                case None:
                    return INTERRUPTED
                case str(text):
                    coordinator.record(events.Said(kind="amendment", text=text))
                case changes:
                    coordinator.merge_changes(changes)
        for asked in list(coordinator.questions):
            question = f"{asked.robot} asks, about {asked.subtask}: {asked.text}"
            if answer := self.ask_user(question, asked.subtask, _options_in(asked.text)):
                return answer
        return None

    def ask_user(
        self, question: str, subtask: str = "", options: Sequence[str] = ()
    ) -> Answer | None:
        """Ask the planner's question, or a robot's about `subtask`, and record the reply."""
        if not (reply := self._reply_to(question, subtask, options)):
            return Answer(outcome="unclear", text=question)
        if subtask and is_stop(reply):
            return STOPPED
        return None

    def ask_about_amendment(self, question: str, options: Sequence[str]) -> bool:
        """Put a question once, and return whether it got a reply. Work goes on either way."""
        situation = self._coordinator.situation
        asked = question, len(situation.requests) + len(situation.replies)
        if not question or asked == self._open_question:
            return False
        self._open_question = asked
        return bool(self._reply_to(OpenQuestion(question), "", options))

    def _reply_to(self, question: str, subtask: str, options: Sequence[str]) -> str:
        self._coordinator.record(events.Said(kind="question", text=question, options=list(options)))
        self._replies += 1
        reply = (self._ask(question) or "").strip() if self._replies <= MAX_QUESTIONS else ""
        if reply:
            text = validate_text(reply)
            self._coordinator.record(events.Said(kind="reply", text=text, subtask=subtask))
        return reply

    def confirm(self, plan: Plan) -> Answer | None:
        """Have the user confirm the first plan after each request."""
        situation = self._coordinator.situation
        confirmed = self._coordinator.confirmed_requests
        is_unchanged = confirmed and plan.understood and plan.understood == self._confirmed
        if confirmed == len(situation.requests) or is_unchanged:
            return None
        wanted = [str(s) for s in plan.subtasks if s.id not in situation.results]
        listed = wanted[:MAX_LISTED]
        if len(wanted) > MAX_LISTED:
            listed.append(f"and {len(wanted) - MAX_LISTED} more")
        question = (
            f"The plan: {'; '.join(listed)}. What the robots find may add "
            "to it. May they move? Reply yes."
        )
        understood = self._coordinator.understood and f"Understood: {self._coordinator.understood}"
        question = " ".join(filter(None, (understood, *self._coordinator.warnings, question)))
        self._coordinator.record(events.Said(kind="plan", text=question, options=["yes", "no"]))
        if not is_yes(self._ask(question) or "", must_say_so=True):
            return Answer(outcome="stopped", text="The user did not confirm the plan.")
        self._coordinator.record(events.Said(kind="confirmation", text="yes"))
        self._confirmed = plan.understood
        return None
