"""The mission loop: plan, allocate and process reports, until there is an answer."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.graph_file import as_json
from spine_lab.adapters.robot import Team
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.journal import Journal
from spine_lab.engine.model import Budget, ModelChoice, ModelError, ModelSession, Usage, open_model
from spine_lab.team import events
from spine_lab.team.allocation import Problem
from spine_lab.team.conversation import Conversation, Inbox, validate_text
from spine_lab.team.coordinator import Coordinator
from spine_lab.team.dispatch import Dispatcher
from spine_lab.team.generation.built_in import BuiltInPlanner
from spine_lab.team.generation.by_model import ModelPlanner
from spine_lab.team.generation.plan import Answer, Plan, Planner
from spine_lab.team.member import new_mission_stamp
from spine_lab.team.recovery import catch_up, is_new_twin, pending_inputs, start_event
from spine_lab.team.routing import METHODS

STEP_S, LOCATE_EVERY_S = 1.0, 3.0

SUBTASKS_PER_S = 50
"""Limits the replanning rate: a plan is kept for one second per this many subtasks."""

CONFIRMATION_VALID_S = 300.0
"""A real team's mission that is resumed after longer than this must be confirmed again."""

SYNC_STEPS = 15
"""The most steps to wait for all robots to report at the start, and to halt at the end."""


class Mission:
    """Runs one mission with a team.

    `interrupt`, `amend` and `merge` may be called from another thread while it runs.
    """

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
        reallocate: bool = True,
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
            reallocate: Whether others take over the subtasks of a robot that has failed.
            ask: Gets the user's reply to a question. With none, the question ends the mission.
                For a real team, the first is whether to go ahead with the plan.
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
        self._settings |= {"reallocate": reallocate, "ask": ask, "limit_s": limit_s}
        self.text, self.team, self.ask = validate_text(text), team, ask
        self.events: list[events.Event] = []
        self.answer: Answer | None = None
        self._journal = Journal(Path(journal), events.EVENTS) if journal else None
        opened = open_model(model) if model else None
        self._model_session = ModelSession(opened, budget or Budget()) if opened else None
        self._stated_settings = {"allocation": self._method, "model": opened.name if opened else ""}
        if self._model_session and not planner:
            planner = ModelPlanner(self._model_session, validate, self._method == "model")
        self._planner = planner or BuiltInPlanner()
        self._feedback, self._limit_s = feedback, limit_s
        self._inbox, self._located_at = Inbox(), -LOCATE_EVERY_S
        self._has_begun = self._needs_replan = self._is_interrupted = False
        self._planned_at, self._record_lock = 0.0, threading.Lock()
        self._init_coordinator(team.now(), team.now())

    @classmethod
    def resume(cls, journal: str | Path, team: Team, **settings: Any) -> Self:
        """Resume a mission from its journal, after its coordinator was killed.

        A new twin is first run up to the journal's end. If the mission had ended, `run` only tells
        the robots once more to stop. `settings` are Mission's.
        """
        stored = Journal(Path(journal), events.EVENTS)
        began, past = start_event(stored, team), stored.events()
        mission = cls(began.text, team, **settings)
        mission._init_coordinator(began.clock, began.stamp)
        mission._journal, mission.events = stored, past
        for event in catch_up(stored, team, mission._send) if is_new_twin(team, began) else past:
            if isinstance(event, events.Planned) and hasattr(mission._planner, "recall"):
                mission._planner.recall(mission._situation)
            mission._coordinator.restore(event)
            if isinstance(event, events.Ended):
                mission.answer = event.answer
        for text in pending_inputs(past):
            mission._inbox.put(text)
            mission._is_interrupted |= text is None
        if mission._elapsed > past[-1].time + CONFIRMATION_VALID_S:
            mission._coordinator.confirmed_requests = 0
        return mission

    @classmethod
    def start_or_resume(cls, text: str, team: Team, journal: Path | None, **settings: Any) -> Self:
        """Prepare a mission or, if its journal exists, resume it. Refuse another's journal."""
        if not (journal and journal.exists()):
            return cls(text, team, journal=journal, **settings)
        new = cls(text, team, **settings)
        began = start_event(Journal(journal, events.EVENTS), team)
        wanted = {"text": new.text, **new._stated_settings}
        for name, value in {"text": began.text, **began.settings}.items():
            if value != wanted[name]:
                raise InputError(f"{journal}: that mission's {name} was {value!r}; name a new file")
        return cls.resume(journal, team, **settings)

    def __repr__(self) -> str:
        if not (answer := self.answer):
            return f"<Mission, not ended: {self.text}>"
        return f"{answer.outcome.capitalize()} after {self.makespan_s:.0f} s. {answer.text}"

    @property
    def makespan_s(self) -> float:
        """The mission's duration so far, in seconds."""
        return self.events[-1].time if self.events else 0.0

    @property
    def visited(self) -> dict[str, list[str]]:
        """The regions that each robot has reported reaching, in order."""
        visits = [event for event in self.events if isinstance(event, events.Visited)]
        return {name: [v.region for v in visits if v.robot == name] for name in self._members}

    @property
    def graph(self) -> SemanticGraph:
        """The team's graph, with everything that the robots have reported."""
        return self._situation.graph

    @property
    def problem(self) -> Problem | None:
        """The first allocation problem, if there was any."""
        return self._dispatcher.problem

    @property
    def usage(self) -> Usage:
        """The planning model's requests and tokens."""
        return self._model_session.usage if self._model_session else Usage()

    def interrupt(self) -> None:
        """Stop the robots that can be reached, and end the mission."""
        self._is_interrupted = True
        self._receive(None)
        if self.team.is_real and self.events and not self.answer:
            self._coordinator.send(halt=True)  # A planning model may keep `step` for minutes.

    def amend(self, text: str) -> None:
        """Add to what is to be done."""
        if self.answer:
            raise InputError("the mission has ended; start another with the same team")
        self._receive(validate_text(text))

    def merge(self, graph: SemanticGraph, origin: Point = (0, 0), turn: float = 0.0) -> None:
        """Merge in a graph from outside the team, such as a UAV's. See `SemanticGraph.changes`."""
        self._inbox.put(list(graph.changes(origin, turn)))

    def again(self, text: str) -> Self:
        """Return a new mission for the same team, with the same settings but no journal."""
        return type(self)(text, self.team, **self._settings)

    def run(self, after_each_step: Callable[[], object] = lambda: None) -> Self:
        """Run the mission to its end. If anything interrupts it, the robots are told to stop."""
        if self.answer and not self._has_begun:
            self._halt()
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
        """Run one iteration of the loop, which takes STEP_S on the team's clock."""
        if self.answer:
            return
        is_first = not self._has_begun
        if is_first:
            self._begin()
        self._needs_replan |= self._coordinator.poll()
        replan_delay_s = len(self._situation.plan.subtasks) // SUBTASKS_PER_S
        is_due = self._elapsed >= self._planned_at + replan_delay_s
        answer = None
        try:
            if is_first or (self._needs_replan and is_due) or not self._inbox.empty():
                self._needs_replan, self._planned_at = False, self._elapsed
                answer = self._user.process_inbox(self._inbox) or self._plan_and_allocate()
        except ModelError as error:
            answer = Answer(outcome="stopped", text=f"The planner gave no answer: {error}.")
        if any(member.is_preempted for member in self._members.values()):
            answer = Answer(outcome="stopped", text="A later mission has taken over the team.")
        if not answer and self._elapsed >= self._limit_s:
            results = self._situation.results
            left = [str(s) for s in self._situation.plan.subtasks if s.id not in results][:5]
            text = f"The {self._limit_s:g} s ran out. Not done: {', '.join(left)}."
            answer = Answer(outcome="stopped", text=text)
        if answer or self._elapsed >= self._located_at + LOCATE_EVERY_S:
            self._record_positions()
        if answer:
            self._end(answer)
        else:
            self._send()

    @property
    def _elapsed(self) -> float:
        return round(self.team.now() - self._began, 3)

    def _receive(self, text: str | None) -> None:
        if self.events and not self.answer:
            self._record(events.Received(text=text))
        self._inbox.put(text)

    def _init_coordinator(self, began: float, stamp: float) -> None:
        self._began = began
        self._coordinator = Coordinator(self.team, self.text, stamp, self._record)
        self._dispatcher = Dispatcher(self._coordinator, self._method, self._settings["reallocate"])
        self._user = Conversation(self._coordinator, lambda question: self.ask(question))
        self._members, self._situation = self._coordinator.members, self._coordinator.situation

    def _begin(self) -> None:
        self._has_begun = True
        if not self.events:
            now, stamp = self.team.now(), new_mission_stamp(self.team)
            self._init_coordinator(now, stamp)
            robots = {name: robot.platform for name, robot in self._situation.team.items()}
            prior = as_json(self.team.prior)
            began = events.Began(clock=now, stamp=stamp, text=self.text, graph=prior, robots=robots)
            self._record(began.model_copy(update={"settings": self._stated_settings}))
        for _ in range(SYNC_STEPS):
            self._send()
            self._coordinator.poll()
            if self._coordinator.in_contact == self._members.keys():
                break

    def _end(self, answer: Answer) -> None:
        self._record(events.Ended(answer=answer, usage=self.usage))
        self.answer = answer
        self._halt()

    def _halt(self) -> None:
        """Tell the robots to stop, until each has reported that it has."""
        self._has_begun = True
        for _ in range(SYNC_STEPS):
            self._send()
            for member in self._members.values():
                member.poll(self.team.now())
            if all(member.has_halted or member.is_preempted for member in self._members.values()):
                break

    def _send(self) -> None:
        awaits_the_user = self.team.is_real and not self._coordinator.confirmed_requests
        is_over = self._is_interrupted or bool(self.answer) or self._elapsed >= self._limit_s
        self._coordinator.send(halt=awaits_the_user or is_over)
        self.team.wait(STEP_S)

    def _record_positions(self) -> None:
        self._located_at = self._elapsed
        in_contact = {
            n: m.position for n, m in self._members.items() if n in self._coordinator.in_contact
        }
        positions = {name: (round(x, 1), round(y, 1)) for name, (x, y) in in_contact.items()}
        self._record(events.Located(positions=positions))

    def _plan_and_allocate(self) -> Answer | None:
        """Replan until every subtask is feasible, and allocate. Return the answer, if any."""
        situation, dispatcher = self._situation, self._dispatcher
        while True:
            plan = self._next_plan()
            if answer := plan.answer:
                if answer.outcome != "unclear" or self._user.ask_user(answer.text):
                    return answer
                continue
            if all(subtask.id in situation.results for subtask in plan.subtasks):
                return Answer(outcome="stopped", text="The planner gave no answer and no new work.")
            self._coordinator.adopt_plan(plan)
            if not dispatcher.fail_infeasible(plan.subtasks):
                if self.team.is_real and (refusal := self._user.confirm(plan)):
                    return refusal
                dispatcher.allocate(plan.subtasks)
                if not dispatcher.fail_infeasible(plan.subtasks):
                    return None

    def _next_plan(self) -> Plan:
        situation = self._situation
        if self._feedback or not situation.plan.subtasks:
            return self._planner(situation)
        if any(subtask.id not in situation.results for subtask in situation.plan.subtasks):
            return situation.plan
        text = "The first plan was not enough, and feedback is off."
        return Plan(answer=self._planner(situation).answer or Answer(outcome="stopped", text=text))

    def _record(self, event: events.Event) -> None:
        with self._record_lock:
            self.events.append(event.model_copy(update={"time": self._elapsed}))
            if self._journal:
                self._journal.append(self.events[-1])
