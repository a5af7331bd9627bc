"""Allocates the plan's subtasks to the robots' queues, and fails those that no robot can do."""

import itertools
import math
from collections.abc import Sequence
from graphlib import TopologicalSorter

from spine_lab.adapters.robot import Assignment, Result, Subtask
from spine_lab.team import events, routing
from spine_lab.team.allocation import Problem
from spine_lab.team.allocation.problem import NobodyCan
from spine_lab.team.coordinator import Coordinator
from spine_lab.team.generation.validation import (
    Feasibility,
    find_cycle,
    function_for,
    grounding_error,
)
from spine_lab.team.member import TeamMember

MAX_BATCH = 60
"""The most subtasks in one allocation. Those nearest to the least loaded robot go first."""

TIME_LIMIT_FACTOR, TIME_LIMIT_MARGIN_S = 3.0, 240.0
"""A subtask's time limit is its estimated travel time times the factor, plus the margin."""


class Dispatcher:
    """Sets the members' queues. Without `reallocate`, a robot that fails keeps its subtasks."""

    def __init__(self, coordinator: Coordinator, method: routing.Method, reallocate: bool) -> None:
        self._coordinator, self._method, self._reallocate = coordinator, method, reallocate
        self._situation, self._members = coordinator.situation, coordinator.members
        self.problem: Problem | None = None
        """The first allocation problem of the mission."""
        self._initial_capabilities = dict(self._situation.team)
        self._last_assignee: dict[str, str] = {}
        """By subtask id, the robot that it was last assigned to."""
        self._last_inputs: object = None
        self._deferred: set[str] = set()

    def fail_infeasible(self, subtasks: Sequence[Subtask]) -> bool:
        """Fail each subtask that no robot is left to try, and return whether there was any."""
        feasibility, results = Feasibility(self._situation), self._situation.results
        before, queued = len(results), self._coordinator.taken_subtasks()
        wanted = {subtask.id: subtask for subtask in subtasks if subtask.id not in results}
        cycle = find_cycle(wanted.values())
        for subtask in wanted.values():
            if subtask.id in queued:
                continue
            failed = [
                name
                for name in subtask.after
                if not (results[name].success if name in results else name in wanted)
            ]
            if failed or subtask.id in cycle:
                reason = f"{(failed or subtask.after)[0]} was not done"
            elif error := grounding_error(subtask, self._situation):
                reason = error
            else:
                is_ready = results.keys() >= set(subtask.after)
                if (
                    not is_ready
                    or self._eligible_robots(subtask, feasibility)
                    or feasibility.awaits_a_repair(subtask)
                ):
                    continue
                tried = self._coordinator.failures[subtask.id].items()
                reason = "; ".join(map(": ".join, tried)) or feasibility.explain(subtask)
            result = Result(subtask=subtask.id, robot="", success=False, text=reason)
            self._coordinator.record(events.Tried(result=result))
        return len(results) > before

    def allocate(self, subtasks: Sequence[Subtask]) -> None:
        """Rebuild the queues of the robots in contact. Each keeps its current work, if wanted."""
        wanted = {s.id: s for s in subtasks if s.id not in self._situation.results}
        if (
            self._method in ("rounds", "rounds_by_distance")
            and self._coordinator.taken_subtasks() & wanted.keys()
        ):
            return
        if self._is_allocation_current(wanted):
            return
        old = {name: member.queue for name, member in self._members.items()}
        members = [m for name, m in self._members.items() if name in self._coordinator.in_contact]
        for member in members:
            current = member.current
            member.queue = [current] if current and current.subtask.id in wanted else []
        members = [member for member in members if member.capabilities.functions]
        previous = {(name, a.subtask.id): a for name, queue in old.items() for a in queue}
        while eligible := self._candidates(members, wanted):
            try:
                self._fill_queues(members, [wanted[name] for name in eligible], eligible, previous)
                break
            except NobodyCan as error:
                self._coordinator.rule_out(
                    error.task, eligible[error.task], "its battery would not last"
                )
        for name, member in self._members.items():
            if member.queue != old[name]:
                withdrawn = [*member.withdrawn, *(a for a in old[name] if a not in member.queue)]
                self._coordinator.record(
                    events.Assigned(robot=name, queue=member.queue, withdrawn=withdrawn)
                )
                self._last_assignee |= {assignment.subtask.id: name for assignment in member.queue}

    def _is_allocation_current(self, wanted: dict[str, Subtask]) -> bool:
        """Return whether nothing that affects the allocation has changed since the last one."""
        coordinator, done = self._coordinator, self._situation.results.keys()
        inputs = (
            dict(self._situation.team),
            set(coordinator.in_contact),
            {name for name, member in self._members.items() if not member.queue},
            sum(map(len, coordinator.failures.values())),
            coordinator.road_changes,
        )
        is_unchanged = inputs == self._last_inputs
        self._last_inputs = inputs
        ready = {name for name, subtask in wanted.items() if done >= set(subtask.after)}
        queued = self._coordinator.taken_subtasks()
        return is_unchanged and ready - self._deferred <= queued and queued <= wanted.keys()

    def _candidates(
        self, members: list[TeamMember], wanted: dict[str, Subtask]
    ) -> dict[str, list[str]]:
        """Return the subtasks that can be scheduled now, each with the robots that can do it."""
        feasibility, queued = Feasibility(self._situation), self._coordinator.taken_subtasks()
        names = {member.capabilities.name for member in members}
        scheduled = queued | self._situation.results.keys()
        eligible: dict[str, list[str]] = {}
        order = list(TopologicalSorter({s.id: s.after for s in wanted.values()}).static_order())
        if len(wanted) > MAX_BATCH and members:
            graph, here = self._situation.graph, min(members, key=lambda m: len(m.queue)).position
            places = {
                name: routing.target_position(subtask, graph) for name, subtask in wanted.items()
            }
            order = sorted(wanted, key=lambda name: math.dist(places[name], here))
        for name in order:
            if name not in wanted or name in queued or not scheduled >= set(wanted[name].after):
                continue
            if robots := [
                robot
                for robot in self._eligible_robots(wanted[name], feasibility)
                if robot in names
            ]:
                eligible[name] = robots
                scheduled.add(name)
            if len(eligible) == MAX_BATCH:
                break
        self._deferred = wanted.keys() - eligible.keys() if len(eligible) == MAX_BATCH else set()
        return eligible

    def _fill_queues(
        self,
        members: list[TeamMember],
        subtasks: list[Subtask],
        eligible: dict[str, list[str]],
        previous: dict[tuple[str, str], Assignment],
    ) -> None:
        """Queue each robot's route, as far as it does not wait for another robot."""
        done = self._situation.results.keys()
        problem = routing.build_problem(subtasks, eligible, members, self._situation.graph)
        is_first = self.problem is None
        if is_first:
            self.problem = problem
        ready = [s.id for s in subtasks if done >= set(s.after)]
        for number, route in enumerate(
            routing.solve_routes(problem, self._method, ready, is_first)
        ):
            member = members[number]
            for origin, task in itertools.pairwise([problem.home(number), *route]):
                subtask, own = subtasks[task], [assignment.subtask for assignment in member.queue]
                if any(s.holds for s in own) or set(subtask.after) - done - {s.id for s in own}:
                    break
                member.queue.append(
                    previous.get((member.capabilities.name, subtask.id))
                    or self._assign(subtask, member, problem.travel(number, origin, task))
                )

    def _assign(self, subtask: Subtask, member: TeamMember, travel_s: float) -> Assignment:
        update: dict[str, str] = {"function": function_for(subtask, member.capabilities)}
        if clarification := self._coordinator.clarifications.get(subtask.id):
            # The query repeats the exchange, since that is all that a model on the robot reads.
            exchange = f"(Asked: {clarification.question} Reply: {clarification.reply})"
            update["query"] = f"{subtask.query} {exchange}" if subtask.query else exchange
            update["reply"] = clarification.reply
        return Assignment(
            number=self._coordinator.next_assignment_number(),
            subtask=subtask.model_copy(update=update),
            limit_s=math.ceil(TIME_LIMIT_FACTOR * travel_s + TIME_LIMIT_MARGIN_S),
        )

    def _eligible_robots(self, subtask: Subtask, feasibility: Feasibility) -> list[str]:
        failed = self._coordinator.failures[subtask.id]
        eligible = [name for name in feasibility.capable_robots(subtask) if name not in failed]
        assignee = None if self._reallocate else self._last_assignee.get(subtask.id)
        has_failed = (
            assignee and self._situation.team[assignee] != self._initial_capabilities[assignee]
        )
        return [name for name in eligible if name == assignee] if has_failed else eligible
