"""Mission: starts, steers and resumes one mission with a team."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from spine_lab.adapters.constraints import Constraints
from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.robot import Team
from spine_lab.engine import files
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.journal import Journal
from spine_lab.engine.model import Budget, ModelChoice, ModelSession, open_model
from spine_lab.team import events
from spine_lab.team.allocation import Problem
from spine_lab.team.conversation import validate_text
from spine_lab.team.generation.answer_checks import checked
from spine_lab.team.generation.built_in import BuiltInPlanner
from spine_lab.team.generation.by_model import ModelPlanner
from spine_lab.team.generation.plan import Answer, Planner
from spine_lab.team.mission_loop import MissionLoop
from spine_lab.team.recovery import catch_up, is_new_twin, pending_inputs, start_event
from spine_lab.team.request import Given, read_request
from spine_lab.team.scheduling import METHODS, Allocator

CONFIRMATION_VALID_S = 300.0
"""A real team's mission that is resumed after longer than this must be confirmed again."""

GivenConstraints = Constraints | Mapping[str, Any]


class Mission(MissionLoop):
    """Runs one mission with a team.

    `interrupt`, `pause`, `unpause`, `amend`, `constrain`, `lift` and `merge` may be called from
    another thread while it runs.
    """

    def __init__(
        self,
        text: Given,
        team: Team,
        model: ModelChoice | None = None,
        *,
        constraints: GivenConstraints | None = None,
        planner: Planner | None = None,
        allocation: str | Allocator = "makespan",
        validate: bool = True,
        feedback: bool = True,
        reallocate: bool = True,
        ask: Callable[[str], str | None] = lambda question: None,
        tell: Callable[[str], object] = lambda message: None,
        limit_s: float = 7200,
        budget: Budget | None = None,
        journal: str | Path | None = None,
    ) -> None:
        """Prepare a mission.

        Args:
            text: The mission, in words, as Goals, or as a mapping or list of goals.
            team: A FieldTwin or a RosTeam.
            model: A language model to plan with, such as `claude`. By default none is used.
            constraints: Keep-outs, idle robots and a deadline, enforced with any planner.
            planner: Your own planning function, instead of the model or the built-in planner.
            allocation: `makespan`, or a baseline: `rounds`, `rounds_by_distance`, or `model`;
                or your own function from a Problem to a Schedule.
            validate: Whether a model's invalid plan is sent back for correction.
            feedback: Whether results lead to new subtasks. Without it, only the first plan runs.
            reallocate: Whether others take over the subtasks of a robot that has failed.
            ask: Returns the user's reply to a question. Without it, a question ends the mission.
                A real team first asks whether to go ahead with the plan.
            tell: Shows the user what was understood, each warning, and each robot's notice.
            limit_s: When to give up, in seconds on the team's clock.
            budget: Limits on the model's use.
            journal: A new file to write the events to.
        """
        method = allocation if callable(allocation) else choose(allocation, METHODS, "allocation")
        if method == "model" and not model:
            raise InputError("allocation by a model needs a model")
        if not hasattr(team, "robots"):
            raise InputError(f"a mission needs a team, such as FieldTwin('campus'), not {team!r}")
        if journal and Path(journal).exists():
            raise InputError(f"{journal}: already exists")
        request = read_request(text, constraints, team)
        opened = open_model(model) if model else None
        self._settings: dict[str, Any] = {"model": model, "planner": planner, "budget": budget}
        self._settings |= {"allocation": allocation, "validate": validate, "feedback": feedback}
        self._settings |= {"reallocate": reallocate, "ask": ask, "limit_s": limit_s}
        self._settings |= {"constraints": read_request("", constraints, team).constraints}
        self._settings |= {"tell": tell}
        self.text, self._has_input = request.text, threading.Event()
        stated = {
            "allocation": "your own" if callable(method) else method,
            "model": opened.name if opened else "",
        }
        session = ModelSession(opened, budget or Budget()) if opened else None
        self._inner_planner = planner or (
            ModelPlanner(session, validate, method == "model") if session else BuiltInPlanner()
        )
        super().__init__(
            request.model_copy(update={"settings": stated}),
            team,
            checked(planner) if planner else self._inner_planner,
            allocation=method,
            feedback=feedback,
            reallocate=reallocate,
            ask=ask,
            tell=tell,
            limit_s=limit_s,
            journal=Journal(Path(journal), events.EVENTS) if journal else None,
            model_session=session,
        )

    @classmethod
    def resume(cls, journal: str | Path, team: Team, **settings: Any) -> Self:
        """Resume a mission from its journal, after its coordinator was killed.

        A new twin is first run up to the journal's end. If the mission had ended, `run` only tells
        the robots once more to stop. A paused one goes on, but a real team's must be confirmed
        again. `settings` are Mission's.
        """
        stored = Journal(Path(journal), events.EVENTS)
        began, past = start_event(stored, team), stored.events()
        mission = cls(began.goals or began.text, team, **settings)
        if mission._request.constraints - began.constraints:
            raise InputError(f"{journal}: that mission had other constraints")
        mission._request, mission.text = began, began.text
        mission._init_coordinator(began.clock, began.stamp)
        mission._journal, mission.events = stored, past
        for event in catch_up(stored, team, mission._send) if is_new_twin(team, began) else past:
            if isinstance(event, events.Planned) and hasattr(mission._inner_planner, "recall"):
                mission._inner_planner.recall(mission._situation)
            mission._coordinator.restore(event)
            if isinstance(event, events.Ended):
                mission.answer = event.answer
            elif isinstance(event, events.Paused):
                mission._is_paused = event.is_paused
        given = mission._wanted_constraints = mission._coordinator.given_constraints
        mission._settings["constraints"] = given
        for text in pending_inputs(past):
            mission._inbox.put(text)
            mission._is_interrupted |= text is None
        if mission._is_paused or mission._elapsed > past[-1].time + CONFIRMATION_VALID_S:
            mission._coordinator.confirmed_requests = 0
        return mission

    @classmethod
    def start_or_resume(
        cls, text: Given, team: Team, journal: Path | None, **settings: Any
    ) -> Self:
        """Prepare a mission or, if its journal exists, resume it. The journal must match."""
        if not (journal and journal.exists()):
            return cls(text, team, journal=journal, **settings)
        new = cls(text, team, **settings)
        began = start_event(Journal(journal, events.EVENTS), team)
        wanted = {"text": new.text, **new._request.settings}
        for name, value in {"text": began.text, **began.settings}.items():
            if value != wanted[name]:
                raise InputError(f"{journal}: that mission's {name} was {value!r}; name a new file")
        if (began.goals, began.constraints) != (new._request.goals, new._request.constraints):
            raise InputError(f"{journal}: that mission had other constraints; name a new file")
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
    def constraints(self) -> Constraints:
        """All the constraints in force, from the user and from the planner."""
        return self._situation.constraints

    @property
    def given_constraints(self) -> Constraints:
        """The constraints from `constraints=` and `constrain`, which `lift` can remove."""
        given: Constraints = self._settings["constraints"]
        return given

    @property
    def is_paused(self) -> bool:
        """Whether the mission is paused."""
        return self._wants_pause and not self.answer

    @property
    def understood(self) -> str:
        """The mission as its planner has read it, once there is a plan."""
        return self._coordinator.understood

    @property
    def problem(self) -> Problem | None:
        """The first allocation problem, if there was any."""
        return self._dispatcher.scheduler.first_problem

    def interrupt(self) -> None:
        """Stop the robots that can be reached, and end the mission."""
        self._is_interrupted = True
        self._receive(None)
        self._halt_real_team()

    def pause(self) -> None:
        """Stop the robots that can be reached, and take back their work, until `unpause`.

        A real team's deadlines run on. In `run`, a twin's clock stops once its robots have.
        """
        self._wants_pause = True
        self._halt_real_team()

    def unpause(self) -> None:
        """Allocate the remaining work again, and go on."""
        self._wants_pause = False
        self._has_input.set()

    def amend(self, text: str) -> None:
        """Add to the mission while it runs. Text that says `instead` replaces the mission."""
        if self.answer:
            raise InputError("the mission has ended; start another with the same team")
        self._receive(validate_text(text))

    def constrain(self, constraints: GivenConstraints) -> None:
        """Add constraints. They apply from the next step, and to missions made by `again`."""
        self._give(self.given_constraints | read_request("", constraints, self.team).constraints)

    def lift(self, constraints: GivenConstraints) -> None:
        """Remove some `given_constraints`. Subtasks that failed because of them are not retried."""
        self._give(self.given_constraints - read_request("", constraints, self.team).constraints)

    def merge(self, graph: SemanticGraph, origin: Point = (0, 0), turn: float = 0.0) -> None:
        """Merge in a graph from outside the team, such as a UAV's. See `SemanticGraph.changes`."""
        self._inbox.put(list(graph.changes(origin, turn)))
        self._has_input.set()

    def again(self, text: Given) -> Self:
        """Return a new mission for the same team, with the same settings but no journal."""
        return type(self)(self._goals_or(text), self.team, **self._settings)

    def run(self, after_each_step: Callable[[], object] = lambda: None) -> Self:
        """Run the mission to its end. If anything interrupts it, the robots are told to stop."""
        if self.answer and not self._has_begun:
            self._halt()
        try:
            while self.answer is None:
                self._has_input.clear()
                self.step()
                after_each_step()
                while self._is_twin_at_rest and not self._has_input.wait(0.5):
                    pass  # On Windows, only a wait with a timeout lets Ctrl-C through.
        except BaseException as error:
            if self.answer is None:
                self._end(Answer(outcome="stopped", text=f"It was cut short by {error!r}."))
            raise
        return self

    @property
    def _is_twin_at_rest(self) -> bool:
        members = (self._members[name] for name in self._coordinator.in_contact)
        is_paused = self._is_paused and self.is_paused and not self.team.is_real
        return is_paused and all(member.has_halted and not member.withdrawn for member in members)

    def _goals_or(self, text: Given) -> Given:
        """Return the goals, if the text only describes them."""
        return (self._request.goals if text == self.text else None) or text

    def _give(self, constraints: Constraints) -> None:
        given = files.validate(constraints.model_dump(), Constraints, "constraints")
        goals = self._request.goals
        self._settings["constraints"] = given
        self._wanted_constraints = given | goals.constraints if goals else given
        self._has_input.set()

    def _receive(self, text: str | None) -> None:
        if self.events and not self.answer:
            self._record(events.Received(text=text))
        self._inbox.put(text)
        self._has_input.set()

    def _halt_real_team(self) -> None:
        if self.team.is_real and self.events and not self.answer:
            self._coordinator.send(halt=True)  # A planning model may keep `step` for minutes.
