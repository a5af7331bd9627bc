"""The mission loop: plan, allocate and process reports, until there is an answer."""

import threading
from collections.abc import Callable

from spine_lab.adapters.graph_file import as_json
from spine_lab.adapters.robot import Team
from spine_lab.engine.journal import Journal
from spine_lab.engine.model import ModelError, ModelSession, Usage
from spine_lab.team import events
from spine_lab.team.conversation import Conversation, Inbox
from spine_lab.team.coordinator import Coordinator
from spine_lab.team.dispatch import Dispatcher
from spine_lab.team.generation.plan import INTERRUPTED, Answer, Planner
from spine_lab.team.generation.wording import Wording, listed
from spine_lab.team.member import new_mission_stamp
from spine_lab.team.replanning import Replanner
from spine_lab.team.scheduling import Allocator, Method

STEP_S, LOCATE_EVERY_S = 1.0, 3.0

SUBTASKS_PER_S = 50
"""Limits the replanning rate: a plan is kept for one second per this many subtasks."""

SYNC_STEPS = 15
"""The most steps to wait for all robots to report at the start, and to halt at the end."""

LEAVING_STEPS = 120
"""The most steps by which a mission's end waits for a robot to leave a keep-out."""


class MissionLoop:
    """The state of one mission, and one step of it. Mission adds what users call."""

    def __init__(
        self,
        request: events.Began,
        team: Team,
        planner: Planner,
        *,
        allocation: Method | Allocator,
        feedback: bool,
        reallocate: bool,
        ask: Callable[[str], str | None],
        tell: Callable[[str], object],
        limit_s: float,
        journal: Journal[events.Event] | None,
        model_session: ModelSession | None,
    ) -> None:
        self.team, self.ask, self.tell = team, ask, tell
        self.events: list[events.Event] = []
        self.answer: Answer | None = None
        self._request, self._planner, self._journal = request, planner, journal
        self._allocation, self._feedback, self._reallocate = allocation, feedback, reallocate
        self._limit_s, self._model_session = limit_s, model_session
        self._inbox, self._overdue, self._located_at = Inbox(), set[str](), -LOCATE_EVERY_S
        self._has_begun = self._needs_replan = self._is_interrupted = False
        self._planned_at, self._record_lock = 0.0, threading.Lock()
        # Another thread sets what the user wants. The next step records it, and so a journal
        # replays to the same step.
        self._wants_pause, self._wanted_constraints = False, request.constraints
        self._is_paused = False
        self._init_coordinator(team.now(), team.now())

    @property
    def usage(self) -> Usage:
        """The planning model's requests and tokens."""
        return self._model_session.usage if self._model_session else Usage()

    def step(self) -> None:
        """Run one iteration of the loop, which takes STEP_S on the team's clock."""
        if self.answer:
            return
        is_first = not self._has_begun
        if is_first:
            self._begin()
        self._needs_replan |= self._coordinator.poll()
        overdue, known = self._dispatcher.overdue(), self._overdue
        self._needs_replan, self._overdue = self._needs_replan or bool(overdue - known), overdue
        has_news = self._record_wishes() or is_first or not self._inbox.empty()
        replan_delay_s = len(self._situation.plan.subtasks) // SUBTASKS_PER_S
        is_due = self._elapsed >= self._planned_at + replan_delay_s and not self._is_paused
        answer = None
        if has_news:
            self._record_positions()  # On resuming, `nearest` must mean the same.
        if has_news or (self._needs_replan and is_due):
            answer = self._replan()
        if any(member.is_preempted for member in self._members.values()):
            answer = Answer(outcome="stopped", text="A later mission has taken over the team.")
        if not answer and self._elapsed >= self._limit_s:
            answer = self._out_of_time()
        if answer and answer.outcome in ("done", "impossible"):
            self._clear_keep_outs()
        if self._is_paused and not answer:
            self._withdraw_queues()
        if answer:
            self._end(answer)
            return
        if self._elapsed >= self._located_at + LOCATE_EVERY_S:
            self._record_positions()
        self._send()

    @property
    def _elapsed(self) -> float:
        return round(self.team.now() - self._began, 3)

    def _init_coordinator(self, began: float, stamp: float) -> None:
        self._began = began
        self._request = self._request.model_copy(update={"clock": began, "stamp": stamp})
        self._coordinator = Coordinator(self.team, self._request, self._record)
        self._dispatcher = Dispatcher(self._coordinator, self._allocation, self._reallocate)
        self._user = Conversation(self._coordinator, lambda question: self.ask(question))
        self._members, self._situation = self._coordinator.members, self._coordinator.situation
        self._replanner = Replanner(
            self._planner,
            self._coordinator,
            self._dispatcher,
            self._user,
            self._feedback,
            self.team.is_real,
        )

    def _begin(self) -> None:
        self._has_begun = True
        if not self.events:
            start = {"graph": as_json(self.team.prior), "constraints": self._wanted_constraints}
            self._request = self._request.model_copy(update=start)
            self._init_coordinator(self.team.now(), new_mission_stamp(self.team))
            self._record(self._request)
        for _ in range(SYNC_STEPS):
            self._send()
            self._coordinator.poll()
            if self._coordinator.in_contact == self._members.keys():
                break

    def _record_wishes(self) -> bool:
        """Record a pause or new constraints, and return whether to plan again at once."""
        is_paused, constraints = self._wants_pause, self._wanted_constraints
        goes_on = self._is_paused and not is_paused
        if is_paused != self._is_paused:
            self._is_paused = is_paused
            self._record(events.Paused(is_paused=is_paused))
        if is_constrained := constraints != self._coordinator.given_constraints:
            self._coordinator.record(events.Constrained(constraints=constraints))
        return goes_on or is_constrained

    def _replan(self) -> Answer | None:
        self._needs_replan, self._planned_at = False, self._elapsed
        try:
            answer = self._user.process_inbox(self._inbox) or self._replanner.run()
        except ModelError as error:
            return Answer(outcome="stopped", text=f"The planner gave no answer: {error}.")
        is_unanswered = answer and answer.outcome in ("unclear", "stopped")
        return INTERRUPTED if is_unanswered and self._is_interrupted else answer

    def _withdraw_queues(self) -> None:
        """Take back the work of the robots in contact. A halted robot has abandoned it."""
        for name, member in self._members.items():
            if member.queue and name in self._coordinator.in_contact:
                withdrawn = [*member.withdrawn, *member.queue]
                self._coordinator.record(events.Assigned(robot=name, queue=[], withdrawn=withdrawn))

    def _out_of_time(self) -> Answer:
        situation = self._situation
        words = Wording(situation.graph, situation.team)
        left = (words.subtask(s) for s in situation.plan.subtasks if s.id not in situation.results)
        text = f"The {self._limit_s:g} s ran out. Not done: {listed(left, limit=6)}."
        return Answer(outcome="stopped", text=text)

    def _clear_keep_outs(self) -> None:
        """Give the robots that are in a keep-out the time to leave it, before all are halted."""
        for _ in range(LEAVING_STEPS):
            if not self._coordinator.robots_in_keep_outs() or self._must_halt:
                break
            self._dispatcher.allocate([])
            self._send()
            self._coordinator.poll()

    def _end(self, answer: Answer) -> None:
        self._record_positions()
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

    @property
    def _must_halt(self) -> bool:
        """Whether it is over or paused, or its plan is unconfirmed, or its constraints unknown."""
        situation = self._situation
        is_planned = situation.plan.subtasks or situation.plan.constraints
        is_confirmed = self._coordinator.confirmed_requests == len(situation.requests)
        is_over = self._is_interrupted or bool(self.answer) or self._elapsed >= self._limit_s
        is_waiting = not is_planned or (self.team.is_real and not is_confirmed)
        return is_over or is_waiting or self._is_paused or (self.team.is_real and self._wants_pause)

    def _send(self) -> None:
        self._coordinator.send(halt=self._must_halt)
        self.team.wait(STEP_S)

    def _record_positions(self) -> None:
        self._located_at = self._elapsed
        in_contact = {
            n: m.position for n, m in self._members.items() if n in self._coordinator.in_contact
        }
        positions = {name: (round(x, 1), round(y, 1)) for name, (x, y) in in_contact.items()}
        batteries_s = {
            n: round(s) for n, s in self._situation.batteries_s.items() if n in positions
        }
        self._record(events.Located(positions=positions, batteries_s=batteries_s))

    def _record(self, event: events.Event) -> None:
        with self._record_lock:
            self.events.append(event.model_copy(update={"time": self._elapsed}))
            if self._journal:
                self._journal.append(self.events[-1])
        if isinstance(event, events.Said) and event.kind in ("understood", "warning", "notice"):
            self.tell(f"Understood: {event.text}" if event.kind == "understood" else event.text)
