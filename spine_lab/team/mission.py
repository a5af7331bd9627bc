"""A mission: plan, allocate, listen, and again, until there is an answer or a reason."""

import queue
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from spine_lab.adapters.graph import Change, Point, SemanticGraph
from spine_lab.adapters.graph_file import as_json
from spine_lab.adapters.robot import Team
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.journal import Journal
from spine_lab.engine.model import Budget, Consultant, ModelChoice, ModelError, Usage, open_model
from spine_lab.team import events
from spine_lab.team.allocation import Problem
from spine_lab.team.coordinator import Coordinator
from spine_lab.team.dispatch import Dispatcher
from spine_lab.team.generation.built_in import BuiltInPlanner
from spine_lab.team.generation.by_model import ModelPlanner
from spine_lab.team.generation.plan import Answer, Plan, Planner
from spine_lab.team.routing import METHODS

STEP_S, LOCATE_EVERY_S, MAX_TEXT = 1.0, 3.0, 4000

MAX_QUESTIONS = 20

SUBTASKS_PER_S = 50
"""A long plan stands for a second for each so many subtasks, before it is made again."""

ROLL_CALL_STEPS = 15
"""How long it waits for all robots: to report at the start, and to stand still at the end."""


class Mission:
    """`interrupt`, `amend` and `merge` may be called from another thread while it runs."""

    def __init__(
        self,
        text: str,
        team: Team,
        model: ModelChoice | None = None,
        *,
        planner: Planner | None = None,
        allocation: str = "makespan",
        validate: bool = True,
        feedback: bool = True,
        ask: Callable[[str], str | None] = lambda question: None,
        limit_s: float = 7200,
        budget: Budget | None = None,
        journal: str | Path | None = None,
    ) -> None:
        """Prepare a mission.

        Args:
            text: What to do.
            team: Who does it.
            model: Who plans, such as `claude`. By default the built-in planner does.
            planner: Your own, in place of either.
            allocation: `makespan`, or a baseline: `rounds`, `rounds_by_distance`, or `model`.
            validate: Whether a model's bad plan goes back to it before anything moves.
            feedback: Whether results lead to new subtasks. Without it, only the first plan runs.
            ask: Gets the user's reply to a question. With none, the question ends the mission.
            limit_s: When to give up, on the team's clock.
            budget: What the model may use.
            journal: A new file to write the events to.
        """
        self._method = choose(allocation, METHODS, "allocation")
        if self._method == "model" and not model:
            raise InputError("allocation by a model needs a model")
        if not hasattr(team, "robots"):
            raise InputError(f"a mission needs a team, such as FieldTwin('campus'), not {team!r}")
        if journal and Path(journal).exists():
            raise InputError(f"{journal}: already exists")
        self._settings: dict[str, Any] = {"model": model, "planner": planner, "budget": budget}
        self._settings |= {"allocation": allocation, "validate": validate, "feedback": feedback}
        self._settings |= {"ask": ask, "limit_s": limit_s}
        self.text, self.team, self.ask = _checked(text), team, ask
        self.events: list[events.Event] = []
        self.answer: Answer | None = None
        self._journal = Journal(Path(journal), events.EVENTS) if journal else None
        self._consultant = Consultant(open_model(model), budget or Budget()) if model else None
        if self._consultant and not planner:
            planner = ModelPlanner(self._consultant, validate, self._method == "model")
        self._planner = planner or BuiltInPlanner()
        self._feedback, self._limit_s = feedback, limit_s
        self._inbox: queue.SimpleQueue[str | list[Change] | None] = queue.SimpleQueue()
        self._plan, self._located_at = Plan(), -LOCATE_EVERY_S
        self._is_stale, self._planned_at = False, 0.0
        self._enlist(team.now())

    def __repr__(self) -> str:
        if not (answer := self.answer):
            return f"<Mission, not ended: {self.text}>"
        return f"{answer.outcome.capitalize()} after {self.makespan_s:.0f} s. {answer.text}"

    @property
    def makespan_s(self) -> float:
        """How long it took, or has taken so far."""
        return self.events[-1].time if self.events else 0.0

    @property
    def visited(self) -> dict[str, list[str]]:
        """The regions that each robot has reported reaching, in order."""
        visits = [event for event in self.events if isinstance(event, events.Visited)]
        return {name: [v.region for v in visits if v.robot == name] for name in self._members}

    @property
    def graph(self) -> SemanticGraph:
        """All that the team has reported, merged."""
        return self._coordinator.situation.graph

    @property
    def problem(self) -> Problem | None:
        """The first allocation problem, if there was any."""
        return self._dispatcher.problem

    @property
    def usage(self) -> Usage:
        """What the planning model has used."""
        return self._consultant.usage if self._consultant else Usage()

    def interrupt(self) -> None:
        """Stop the robots that can be reached, and end the mission."""
        self._inbox.put(None)

    def amend(self, text: str) -> None:
        """Add to what is to be done."""
        if self.answer:
            raise InputError("the mission has ended; start another with the same team")
        self._inbox.put(_checked(text))

    def merge(self, graph: SemanticGraph, origin: Point = (0, 0), turn: float = 0.0) -> None:
        """Take in a graph from outside the team, such as a UAV's. See `SemanticGraph.changes`."""
        self._inbox.put(list(graph.changes(origin, turn)))

    def again(self, text: str) -> Self:
        """Return a new mission for the same team, with the same settings but no journal."""
        return type(self)(text, self.team, **self._settings)

    def run(self, after_each_step: Callable[[], object] = lambda: None) -> Self:
        """Run it to its end. Whatever cuts it short, the robots are told to stop."""
        try:
            while self.answer is None:
                self.step()
                after_each_step()
        except BaseException as error:
            if self.answer is None:
                self._end(Answer(outcome="stopped", text=f"It was cut short by {error!r}."))
            raise
        return self

    def step(self) -> None:
        """Let a second pass."""
        if self.answer:
            return
        if is_first := not self.events:
            self._begin()
        self._is_stale |= self._coordinator.listen()
        is_due = self._elapsed >= self._planned_at + len(self._plan.subtasks) // SUBTASKS_PER_S
        if is_news := (self._is_stale and is_due) or is_first or not self._inbox.empty():
            self._is_stale, self._planned_at = False, self._elapsed
        try:
            answer = (self._heed_the_user() or self._think()) if is_news else None
        except ModelError as error:
            answer = Answer(outcome="stopped", text=f"The planner gave no answer: {error}.")
        if any(member.is_taken for member in self._members.values()):
            answer = Answer(outcome="stopped", text="A later mission has taken over the team.")
        if not answer and self._elapsed >= self._limit_s:
            results = self._coordinator.situation.results
            left = [str(s) for s in self._plan.subtasks if s.id not in results][:5]
            text = f"The {self._limit_s:g} s ran out. Not done: {', '.join(left)}."
            answer = Answer(outcome="stopped", text=text)
        if answer or self._elapsed >= self._located_at + LOCATE_EVERY_S:
            self._locate()
        if answer:
            self._end(answer)
        else:
            self._send()

    @property
    def _elapsed(self) -> float:
        return round(self.team.now() - self._began, 3)

    def _enlist(self, began: float) -> None:
        self._began = began
        self._coordinator = Coordinator(self.team, self.text, began, self._record)
        self._dispatcher = Dispatcher(self._coordinator, self._method)
        self._members = self._coordinator.members

    def _begin(self) -> None:
        self._enlist(self.team.now())
        robots = {name: member.capabilities.platform for name, member in self._members.items()}
        prior = as_json(self.team.prior)
        self._record(events.Began(clock=self._began, text=self.text, graph=prior, robots=robots))
        for _ in range(ROLL_CALL_STEPS):
            self._send()
            self._coordinator.listen()
            if self._coordinator.in_contact == self._members.keys():
                break

    def _end(self, answer: Answer) -> None:
        self._record(events.Ended(answer=answer, usage=self.usage))
        self.answer = answer
        for member in self._members.values():
            member.queue = []
        for _ in range(ROLL_CALL_STEPS):
            self._send()
            for member in self._members.values():
                member.listen(self.team.now())
            if all(m.working_on is None or m.is_taken for m in self._members.values()):
                break

    def _send(self) -> None:
        self._coordinator.send(self._plan.labels)
        self.team.wait(STEP_S)

    def _locate(self) -> None:
        self._located_at = self._elapsed
        heard = {
            n: m.position for n, m in self._members.items() if n in self._coordinator.in_contact
        }
        positions = {name: (round(x, 1), round(y, 1)) for name, (x, y) in heard.items()}
        self._record(events.Located(positions=positions))

    def _heed_the_user(self) -> Answer | None:
        coordinator = self._coordinator
        while not self._inbox.empty():
            match self._inbox.get():
                case None:
                    return Answer(outcome="stopped", text="The user interrupted the mission.")
                case str(text):
                    self._record(events.Said(kind="amendment", text=text))
                    coordinator.situation.requests.append(text)
                case changes:
                    coordinator.learn(changes)
        while coordinator.questions:
            asked = coordinator.questions.pop(0)
            question = f"{asked.robot} asks, about {asked.subtask}: {asked.text}"
            if not (reply := self._consult(question)):
                return Answer(outcome="unclear", text=question)
            self._dispatcher.hints[asked.subtask] = f"(Asked: {asked.text} Reply: {reply})"
        return None

    def _consult(self, question: str) -> str | None:
        self._record(events.Said(kind="question", text=question))
        if (
            sum(isinstance(e, events.Said) and e.kind == "reply" for e in self.events)
            >= MAX_QUESTIONS
        ):
            return None
        if reply := (self.ask(question) or "").strip():
            self._record(events.Said(kind="reply", text=_checked(reply)))
        return reply

    def _think(self) -> Answer | None:
        """Plan until the plan stands, and allocate it. Return the answer if there is one."""
        situation, dispatcher = self._coordinator.situation, self._dispatcher
        while True:
            if answer := (plan := self._next_plan()).answer:
                if answer.outcome != "unclear" or not (reply := self._consult(answer.text)):
                    return answer
                situation.replies.append((answer.text, reply))
                continue
            if all(subtask.id in situation.results for subtask in plan.subtasks):
                return Answer(outcome="stopped", text="The planner gave no answer and no new work.")
            before = set(self._plan.subtasks)
            if new := [subtask for subtask in plan.subtasks if subtask not in before]:
                self._record(events.Planned(subtasks=new))
            self._plan = plan
            if not dispatcher.give_up_on(plan.subtasks):
                dispatcher.allocate(plan.subtasks)
                if not dispatcher.give_up_on(plan.subtasks):
                    return None

    def _next_plan(self) -> Plan:
        situation = self._coordinator.situation
        if self._feedback or not self._plan.subtasks:
            return self._planner(situation)
        if any(subtask.id not in situation.results for subtask in self._plan.subtasks):
            return self._plan
        text = "The first plan was not enough, and feedback is off."
        return Plan(answer=self._planner(situation).answer or Answer(outcome="stopped", text=text))

    def _record(self, event: events.Event) -> None:
        self.events.append(event.model_copy(update={"time": self._elapsed}))
        if self._journal:
            self._journal.append(self.events[-1])


def _checked(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise InputError(f"a mission has at most {MAX_TEXT:,} characters, not {len(text):,}")
    return text.encode(errors="replace").decode()
