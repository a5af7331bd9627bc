"""One round of planning: ask the planner, refuse what cannot be done, and allocate the rest."""

from dataclasses import dataclass

from spine_lab.team import events
from spine_lab.team.conversation import Conversation
from spine_lab.team.coordinator import Coordinator
from spine_lab.team.dispatch import Dispatcher
from spine_lab.team.generation.description import describe
from spine_lab.team.generation.plan import Answer, Plan, Planner
from spine_lab.team.generation.validation import constraint_errors
from spine_lab.team.goals import Goals
from spine_lab.team.linking import link

MAX_ROUNDS = 1000
"""A planner that keeps asking for what cannot be done is stopped after this many plans at once."""


@dataclass
class Replanner:
    """Without `feedback`, only the first plan runs. A real team's plans are confirmed."""

    planner: Planner
    coordinator: Coordinator
    dispatcher: Dispatcher
    user: Conversation
    feedback: bool
    is_real: bool

    def run(self) -> Answer | None:
        """Replan until every subtask is feasible, and allocate. Return the answer, if any."""
        situation, eligibility = self.coordinator.situation, self.dispatcher.eligibility
        for _ in range(MAX_ROUNDS):
            plan = self._next_plan()
            if self.user.ask_about_amendment(plan.question, plan.options):
                continue
            if answer := plan.answer:
                if answer.outcome != "unclear":
                    self._wind_up(plan)
                    return answer
                if self.user.ask_user(answer.text, options=plan.options):
                    return answer
                continue
            if all(subtask.id in situation.results for subtask in plan.subtasks):
                return Answer(outcome="stopped", text="The planner gave no answer and no new work.")
            if errors := constraint_errors(plan.constraints, situation):
                return Answer(outcome="stopped", text=f"A constraint cannot be kept: {errors[0]}.")
            self._say_what_was_understood(plan)
            plan = plan.model_copy(update={"subtasks": link(plan.subtasks, situation)})
            self._adopt(plan)
            if not eligibility.fail_infeasible(plan.subtasks):
                self.dispatcher.allocate(plan.subtasks)
                if not eligibility.fail_infeasible(plan.subtasks):
                    return self.user.confirm(plan) if self.is_real else None
        return Answer(outcome="stopped", text="The planner keeps asking for what cannot be done.")

    def _wind_up(self, plan: Plan) -> None:
        """Keep the last plan's constraints too, for the robots that are still on their way."""
        situation = self.coordinator.situation
        self._say_what_was_understood(plan)
        constraints = situation.plan.constraints | plan.constraints
        if not constraint_errors(constraints, situation):
            self.coordinator.adopt_plan(
                situation.plan.model_copy(update={"constraints": constraints})
            )

    def _next_plan(self) -> Plan:
        situation = self.coordinator.situation
        if self.feedback or not situation.plan.subtasks:
            return self.planner(situation)
        if any(subtask.id not in situation.results for subtask in situation.plan.subtasks):
            return situation.plan
        text = "The first plan was not enough, and feedback is off."
        return Plan(answer=self.planner(situation).answer or Answer(outcome="stopped", text=text))

    def _say_what_was_understood(self, plan: Plan) -> None:
        """Give the planner's reading, with the constraints in force that it does not speak of."""
        coordinator, situation = self.coordinator, self.coordinator.situation
        is_as_before = plan.answer or plan.constraints == situation.plan.constraints
        if not plan.understood and coordinator.understood and is_as_before:
            return
        unsaid = coordinator.given_constraints - plan.constraints
        if not plan.understood and not constraint_errors(plan.constraints, situation):
            unsaid |= plan.constraints
        more = (
            describe(Goals(constraints=unsaid), situation.graph, situation.team) if unsaid else ""
        )
        if (text := f"{plan.understood} {more}".strip()) not in ("", coordinator.understood):
            coordinator.record(events.Said(kind="understood", text=text))

    def _adopt(self, plan: Plan) -> None:
        coordinator, before = self.coordinator, self.coordinator.situation.constraints
        coordinator.adopt_plan(plan)
        after = coordinator.situation.constraints
        if (
            self.is_real
            and coordinator.confirmed_requests
            and after - before
            and not before - after
        ):
            coordinator.send(halt=False)  # A further restriction does not wait to be confirmed.
