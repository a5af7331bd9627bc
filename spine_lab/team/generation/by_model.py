"""A model as the planner, for missions in free form."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace

from spine_lab.adapters.constraints import Constraints
from spine_lab.adapters.robot import Subtask
from spine_lab.adapters.vocabulary import detectable, split_label
from spine_lab.engine.errors import InputError
from spine_lab.engine.model import ModelSession, Refused
from spine_lab.team.generation import briefing
from spine_lab.team.generation.answer_checks import claim_errors, in_plain_form
from spine_lab.team.generation.decision import Claim, Decision
from spine_lab.team.generation.evaluation import evaluate
from spine_lab.team.generation.goal_checks import check_goals
from spine_lab.team.generation.plan import Answer, Found, Plan, Situation
from spine_lab.team.generation.validation import plan_errors
from spine_lab.team.generation.wording import Wording, sentence
from spine_lab.team.goals import Goals

MAX_PLANS = 30


class AgentPlanner(ABC):
    """A Planner that checks and carries out an agent's decisions.

    Without `validate`, bad subtasks fail as they run. With `assigns`, each must name its robot.
    """

    def __init__(self, validate: bool = True, assigns: bool = False) -> None:
        self._validate, self._assigns = validate, assigns
        self._last_key: tuple[int, ...] = ()
        self._plans = 0
        self._calls: dict[str, Subtask] = {}
        self._labels: set[str] = set()
        self._constraints = Constraints()
        self._goals: dict[int, Goals] = {}
        """Those that are under way, by the number that prefixes their subtasks' ids."""
        self._reports: list[str] = []
        self._have_goals_ended = False
        """Whether the current plan is of goals that have ended, so that its rest is not wanted."""

    @abstractmethod
    def decide(self, situation: Situation) -> Decision:
        """Return the agent's next decision, which has passed `check`."""

    def __call__(self, situation: Situation) -> Plan:
        """Keep to goals until they end, and to subtasks until one fails, unless the user speaks."""
        self._remember(situation.plan)
        key, last_key = _replan_key(situation), self._last_key
        self._last_key = key
        if self._goals:
            if key[1:] == last_key[1:] and (plan := self._pursue_goals(situation)):
                return plan
            self._have_goals_ended = not self._goals
        elif key == last_key and any(
            s.id not in situation.results for s in situation.plan.subtasks
        ):
            return situation.plan
        while self._plans < MAX_PLANS:
            self._plans += 1
            if plan := self._adopt(self.decide(situation), situation):
                return plan
        text = f"There was no answer in {MAX_PLANS} plans."
        return self._plan(Plan(answer=Answer(outcome="stopped", text=text)))

    def recall(self, situation: Situation) -> None:
        """On resuming, note that the current plan was made in this situation."""
        self._remember(situation.plan)
        self._last_key = _replan_key(situation)

    def briefing(self, situation: Situation) -> str:
        """Return what the agent is told of a situation."""
        if self._have_goals_ended:
            situation = replace(situation, plan=situation.plan.model_copy(update={"subtasks": []}))
        return briefing.briefing(situation, self._calls, self._reports, sorted(self._labels))

    def check(self, decision: Decision, situation: Situation) -> None:
        """Raise Refused, with the reasons, unless a decision can be carried out or believed."""
        try:
            errors = list(self._errors(decision, situation))
        except InputError as error:
            errors = [str(error)]
        if errors:
            raise Refused("; ".join(errors[:10]))

    def _errors(self, decision: Decision, situation: Situation) -> Iterator[str]:
        constraints = self._constraints_with(decision, situation)
        situation = replace(
            situation,
            constraints=situation.constraints | constraints,
            settled=dict(situation.settled),
        )
        if decision.answer:
            yield from claim_errors(decision.answer, situation, self._labels)
            return
        if not decision.goals:
            yield from self._subtask_errors([c.subtask() for c in decision.subtasks], situation)
        elif decision.subtasks or self._assigns:
            yield "give only subtasks" if self._assigns else "give goals or subtasks, not both"
        else:
            answer = evaluate(self._numbered(decision, situation), situation).answer
            if answer and answer.outcome != "done":
                yield answer.text

    def _subtask_errors(self, subtasks: list[Subtask], situation: Situation) -> Iterator[str]:
        new = [subtask for subtask in subtasks if subtask.id not in situation.results]
        if not new:
            yield "give goals, an answer, or a subtask with a new id"
        for subtask in subtasks:
            earlier = self._calls.get(subtask.id, subtask)
            if subtask.id in situation.results and _work(earlier) != _work(subtask):
                yield f"the id {subtask.id!r} was that of {earlier}; give a new one"
        if self._assigns and any(set(s.robots or ["any"]) - set(situation.team) for s in new):
            yield f"each ugv_type must be one of: {', '.join(situation.team)}"
        if self._validate:
            yield from plan_errors(new, situation)

    def _adopt(self, decision: Decision, situation: Situation) -> Plan | None:
        """Return the plan for a decision, or None if the results so far already meet its goals."""
        self._constraints, self._goals = self._constraints_with(decision, situation), {}
        if decision.answer:
            return self._plan(Plan(answer=self._answer(decision.answer, situation)))
        known = situation.labels
        self._labels.update(
            filter(
                None, (detectable(n, known) or split_label(n[:80]).noun for n in decision.labels)
            )
        )
        if decision.goals:
            self._goals = self._numbered(decision, situation)
            return self._pursue_goals(situation)
        self._labels = self._labels or set(known)
        return self._plan(Plan(subtasks=[call.subtask() for call in decision.subtasks]))

    def _pursue_goals(self, situation: Situation) -> Plan | None:
        plan = evaluate(self._goals, situation)
        if not plan.answer:
            return self._plan(plan)
        names = ", ".join(found.name for found in plan.answer.objects)
        self._reports.append(
            f"{plan.understood} -> {plan.answer.outcome}: {plan.answer.text}"
            + (f" Objects: {names}" if names else "")
        )
        self._goals = {}
        return None

    def _plan(self, plan: Plan) -> Plan:
        """Add the labels and the constraints of all earlier plans."""
        self._have_goals_ended = False
        self._remember(plan)
        update = {"labels": sorted(self._labels), "constraints": self._constraints}
        return plan.model_copy(update=update)

    def _remember(self, plan: Plan) -> None:
        self._calls |= {subtask.id: subtask for subtask in plan.subtasks}
        self._labels.update(plan.labels)
        self._constraints |= plan.constraints

    def _constraints_with(self, decision: Decision, situation: Situation) -> Constraints:
        given = Goals(constraints=decision.constraints.constraints())
        return self._constraints | check_goals(given, situation.graph, situation.team).constraints

    def _numbered(self, decision: Decision, situation: Situation) -> dict[int, Goals]:
        """Return a decision's goals, under a number that no earlier id starts with."""
        used = (int(found[0]) for name in self._calls if (found := re.match(r"\d{1,9}", name)))
        goals = Goals(
            goals=decision.typed_goals().goals,
            constraints=self._constraints_with(decision, situation),
        )
        number = max([self._plans, *(n + 1 for n in used)])
        return {number: check_goals(goals, situation.graph, situation.team)}

    def _answer(self, claim: Claim, situation: Situation) -> Answer:
        """Fill in the objects from the graph, and say what failed and was never made up for."""
        graph = situation.graph
        names = dict.fromkeys(graph.resolve(found.name) for found in claim.objects)
        ended = [(self._calls[n], r) for n, r in situation.results.items() if n in self._calls]
        met = {call.place for call, result in ended if result.success}
        missed = [call.point or call.node for call, _ in ended if call.place not in met]
        places = [p for p in dict.fromkeys(missed) if not isinstance(p, str) or p in graph]
        text = claim.text
        if places and claim.outcome == "done":
            where = Wording(graph, situation.team).places(places)
            text += " " + sentence(f"no robot completed its task at {where}")
        return Answer(
            outcome=claim.outcome,
            text=text,
            counts=[
                in_plain_form(count, [*situation.labels, *self._labels]) for count in claim.counts
            ],
            objects=[Found.on(graph, name) for name in names],
            blocked_roads=claim.blocked_roads,
        )


class ModelPlanner(AgentPlanner):
    """A Planner that asks a model."""

    def __init__(
        self, model_session: ModelSession, validate: bool = True, assigns: bool = False
    ) -> None:
        super().__init__(validate, assigns)
        self._model_session = model_session

    def decide(self, situation: Situation) -> Decision:
        """Ask until a decision passes, or raise ModelError."""

        def find_nodes(text: str) -> str:
            """Describe up to 40 nodes whose names contain a text."""
            return briefing.find_nodes(situation, text)

        rules = briefing.RULES
        if self._assigns:
            rules += "Give no goals, and name one robot in each ugv_type: nobody else allocates.\n"
        return self._model_session.ask(
            rules,
            self.briefing(situation),
            Decision,
            [find_nodes],
            lambda decision: self.check(decision, situation),
        )


def _work(subtask: Subtask) -> tuple[str, str]:
    return subtask.function, subtask.place


def _replan_key(situation: Situation) -> tuple[int, ...]:
    failures = sum(not result.success for result in situation.results.values())
    return failures, len(situation.requests), len(situation.replies)
