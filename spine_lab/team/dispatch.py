"""Allocates the plan's subtasks to the robots' queues."""

import itertools
import math
from collections.abc import Sequence
from graphlib import TopologicalSorter

from spine_lab.adapters.robot import Assignment, Subtask
from spine_lab.team import events, routing
from spine_lab.team.allocation import Infeasible, Problem
from spine_lab.team.coordinator import Coordinator
from spine_lab.team.eligibility import Eligibility
from spine_lab.team.generation.validation import Feasibility, function_for
from spine_lab.team.member import TeamMember
from spine_lab.team.scheduling import Allocator, Method, Routes, Scheduler

MAX_BATCH = 1000
"""The most subtasks in one allocation. The most urgent go first, then those nearest to a robot."""

MAX_WEIGHED = 20
"""If time is short for more subtasks than this, a greedy schedule picks those to leave out."""

TIME_LIMIT_FACTOR, TIME_LIMIT_MARGIN_S = 3.0, 240.0
"""A subtask's time limit is its estimated travel time times the factor, plus the margin."""

MEETING_FACTOR, MEETING_MARGIN_S = 2.0, 120.0
"""The same for how long robots wait for each other, from the time at which they should meet."""

RECHARGE = "recharge on the way"
"""Begins the id of a subtask that allocation has inserted, and that is in no plan."""

Candidates = dict[str, list[str]]
"""The subtasks that can be scheduled now, each with the robots that can do it."""


class Dispatcher:
    """Sets the members' queues. Without `reallocate`, a robot that fails keeps its subtasks."""

    def __init__(
        self, coordinator: Coordinator, method: Method | Allocator, reallocate: bool
    ) -> None:
        self._coordinator, self._is_in_rounds = coordinator, str(method).startswith("rounds")
        self._situation, self._members = coordinator.situation, coordinator.members
        self.eligibility, self.scheduler = Eligibility(coordinator, reallocate), Scheduler(method)
        self._last_inputs: object = None
        self._last_constraints = self._situation.constraints
        self._deferred: set[str] = set()

    def overdue(self) -> set[str]:
        """Return the subtasks of the plan whose time has run out."""
        situation = self._situation
        return {
            s.id
            for s in situation.plan.subtasks
            if (s.due_s(situation.constraints) or math.inf) < situation.time_s
            if s.id not in situation.results
        }

    def allocate(self, subtasks: Sequence[Subtask]) -> None:
        """Rebuild the queues of the robots in contact. Each keeps its current work, if it may."""
        wanted = {s.id: s for s in subtasks if s.id not in self._situation.results}
        is_as_before = self._situation.constraints == self._last_constraints
        self._last_constraints = self._situation.constraints
        is_mid_round = self._is_in_rounds and self._coordinator.taken_subtasks() & wanted.keys()
        if is_as_before and (is_mid_round or self._is_allocation_current(wanted)):
            return
        old = {name: member.queue for name, member in self._members.items()}
        members = [m for name, m in self._members.items() if name in self._coordinator.in_contact]
        feasibility = Feasibility(self._situation)
        kept = [m.current if self._keeps(m, wanted, feasibility) else None for m in members]
        for member, current in zip(members, kept, strict=True):
            member.queue = [current] if current else []
        members = [member for member in members if member.capabilities.functions]
        previous = {(name, a.subtask.id): a for name, queue in old.items() for a in queue}
        self._schedule(members, wanted, feasibility, previous)
        for name, member in self._members.items():
            if member.queue != old[name]:
                withdrawn = [*member.withdrawn, *(a for a in old[name] if a not in member.queue)]
                self._coordinator.record(
                    events.Assigned(robot=name, queue=member.queue, withdrawn=withdrawn)
                )
                self.eligibility.last_assignee |= {a.subtask.id: name for a in member.queue}

    def _keeps(
        self, member: TeamMember, wanted: dict[str, Subtask], feasibility: Feasibility
    ) -> bool:
        """Return whether a robot's current work is still wanted, allowed, and can end in time."""
        if not member.current or self._is_open_again(member, wanted, feasibility):
            return False
        subtask, situation = member.current.subtask, self._situation
        if subtask.id not in wanted and not subtask.id.startswith(RECHARGE):
            return False
        reason = feasibility.why_not(subtask, member.capabilities)
        if reason and reason.is_constraint:
            return False
        if (due_s := subtask.due_s(situation.constraints)) is None:
            return True
        end_s = situation.time_s + routing.busy_s(member, situation)
        if is_late := end_s > due_s + routing.SLACK_S:
            why = f"it would take until {end_s:.0f} s, and is due by {due_s:.0f} s"
            self.eligibility.rule_out(subtask.id, member.capabilities.name, why)
        return not is_late

    def _is_open_again(
        self, member: TeamMember, wanted: dict[str, Subtask], feasibility: Feasibility
    ) -> bool:
        """Return whether a robot's current work is to be scheduled anew, and perhaps for later.

        That holds for a meeting that has not begun, and for work that something new outranks.
        """
        assert member.current
        coordinator, subtask = self._coordinator, member.current.subtask
        if subtask.together_with:
            holders = {coordinator.holder(name) for name in subtask.together_with} - {""}
            has_begun = subtask.id in coordinator.released or any(
                name in self._situation.results for name in subtask.together_with
            )
            return not has_begun and holders <= coordinator.in_contact
        is_at_work = member.still_s > 1 or subtask.id.startswith(RECHARGE)
        return not is_at_work and any(
            other.priority > subtask.priority
            and other.id not in self.eligibility.last_assignee
            and self._situation.results.keys() >= set(other.after)
            and not feasibility.why_not(other, member.capabilities)
            for other in wanted.values()
        )

    def _is_allocation_current(self, wanted: dict[str, Subtask]) -> bool:
        """Return whether nothing that affects the allocation has changed since the last one."""
        coordinator, done = self._coordinator, self._situation.results.keys()
        inputs = (
            dict(self._situation.team),
            set(coordinator.in_contact),
            {name for name, member in self._members.items() if not member.queue},
            sum(map(len, coordinator.failures.values())),
            coordinator.road_changes,
            self.overdue(),
        )
        is_unchanged = inputs == self._last_inputs
        self._last_inputs = inputs
        ready = {name for name, subtask in wanted.items() if done >= set(subtask.after)}
        queued = {name for name in coordinator.taken_subtasks() if not name.startswith(RECHARGE)}
        return is_unchanged and ready - self._deferred <= queued and queued <= wanted.keys()

    def _schedule(
        self,
        members: list[TeamMember],
        wanted: dict[str, Subtask],
        feasibility: Feasibility,
        previous: dict[tuple[str, str], Assignment],
    ) -> None:
        """Fill the queues. A subtask that no schedule has room for is ruled out."""
        is_short_of_time, times = False, self._coordinator.meeting_times
        while eligible := self._candidates(members, wanted, feasibility):
            subtasks = [wanted[name] for name in eligible]
            chargers = self._chargers(members, feasibility)
            builder = routing.ProblemBuilder(subtasks, members, chargers, times, self._situation)
            is_crowded = is_short_of_time and len(subtasks) > MAX_WEIGHED
            if not (dropped := builder.left_over(subtasks, eligible) if is_crowded else []):
                try:
                    admitted = self.eligibility.last_assignee.keys()
                    problem, routes = self.scheduler.solve(builder, subtasks, eligible, admitted)
                except Infeasible as error:
                    dropped = [error.task]
                    if len(subtasks) > MAX_WEIGHED and not builder.is_timed(wanted[error.task]):
                        # Half of what the batteries fall short of: the rest may then fit.
                        dropped = error.tasks[1::2] or dropped
                else:
                    self._fill_queues(problem, routes, builder, wanted, previous)
                    return
                is_short_of_time = builder.is_timed(subtask := wanted[dropped[0]])
                group = {subtask.id, *subtask.together_with}
                if subtask.id in times and group <= eligible.keys():
                    for name in group:  # Nobody relies on that meeting's time, so it may move.
                        times.pop(name, None)
                    previous = {key: a for key, a in previous.items() if key[1] not in group}
                    continue
            for name in dropped:
                for robot in eligible[name]:
                    self.eligibility.rule_out(name, robot, builder.why_not(wanted[name], robot))

    def _candidates(
        self, members: list[TeamMember], wanted: dict[str, Subtask], feasibility: Feasibility
    ) -> Candidates:
        coordinator, results = self._coordinator, self._situation.results
        names = {member.capabilities.name for member in members}
        order = list(TopologicalSorter({s.id: s.after for s in wanted.values()}).static_order())
        if len(wanted) > MAX_BATCH and members:
            graph, here = self._situation.graph, min(members, key=lambda m: len(m.queue)).position
            urgency = {
                name: (-s.priority, s.by_s or math.inf, math.dist(s.position(graph), here))
                for name, s in wanted.items()
            }
            order = sorted(wanted, key=urgency.__getitem__)
        queued = coordinator.taken_subtasks()
        # What follows a recharge is scheduled once the battery is known to be full.
        recharges = {name for name, subtask in wanted.items() if subtask.function == "recharge"}
        scheduled, eligible = (queued - recharges) | results.keys(), Candidates()
        for subtask in (wanted[name] for name in order if name in wanted):
            group = [subtask, *(wanted[n] for n in subtask.together_with if n in wanted)]
            group = [s for s in group if s.id not in queued and s.id not in eligible]
            if not all(scheduled >= set(s.after) for s in group):
                continue
            free = names - {coordinator.holder(name) for name in subtask.together_with}
            able = {
                s.id: [r for r in self.eligibility.robots(s, feasibility) if r in free]
                for s in group
            }
            if all(able.values()):
                eligible |= able
                scheduled |= able.keys() - recharges
            if len(eligible) >= MAX_BATCH:
                break
        self._deferred = wanted.keys() - eligible.keys() if len(eligible) >= MAX_BATCH else set()
        return eligible

    def _chargers(
        self, members: list[TeamMember], feasibility: Feasibility
    ) -> dict[str, list[str]]:
        """List, by region, the robots that can recharge there. One that has failed to, cannot."""
        return {
            region: [
                member.capabilities.name
                for member in members
                if self.eligibility.robots(self._recharge(member, region), feasibility)
            ]
            for region in self._situation.graph.charger_regions()
        }

    def _recharge(self, member: TeamMember, region: str) -> Subtask:
        name, used = member.capabilities.name, {a.subtask.id for a in member.queue}
        ids = (f"{RECHARGE}, {name} at {region}, {number}" for number in itertools.count(1))
        new = next(id for id in ids if id not in used and id not in self._situation.results)
        return Subtask(id=new, function="recharge", node=region, robots=(name,))

    def _fill_queues(
        self,
        problem: Problem,
        routes: Routes,
        builder: routing.ProblemBuilder,
        wanted: dict[str, Subtask],
        previous: dict[tuple[str, str], Assignment],
    ) -> None:
        """Queue each robot's route, as far as it does not wait for another robot."""
        done = self._situation.results.keys()
        for number, robot in enumerate(problem.robots):
            member, origin = self._members[robot.name], problem.home(number)
            for name, start_s in routes.get(robot.name, []):
                subtask = wanted.get(name) or self._recharge(member, builder.charger_region(name))
                own = [assignment.subtask for assignment in member.queue]
                if any(s.holds for s in own) or set(subtask.after) - done - {s.id for s in own}:
                    break
                travel_s = problem.travel(number, origin, origin := problem.places[name])
                earlier = previous.get((robot.name, subtask.id))
                if earlier and own and earlier.number == member.working_on:
                    earlier = None  # Under its old number, the robot would go on with it now.
                member.queue.append(earlier or self._assign(subtask, member, travel_s, start_s))

    def _assign(
        self, subtask: Subtask, member: TeamMember, travel_s: float, start_s: float
    ) -> Assignment:
        situation, robot = self._situation, member.capabilities
        update: dict[str, str] = {"function": function_for(subtask, robot)}
        if clarification := self._coordinator.clarifications.get(subtask.id):
            # The query repeats the exchange, since that is all that a model on the robot reads.
            exchange = f"(Asked: {clarification.question} Reply: {clarification.reply})"
            update["query"] = f"{subtask.query} {exchange}" if subtask.query else exchange
            update["reply"] = clarification.reply
        wait_s, meet_at_s = subtask.stay_s, None
        if situation.skills[subtask.function].refine:
            wait_s += situation.skills[subtask.function].duration_s
        if subtask.function == "recharge":
            wait_s += robot.charge_s
        if subtask.together_with:
            meet_at_s = self._meeting_time(subtask, start_s)
            wait_s += max(0, meet_at_s - situation.time_s)
        return Assignment(
            number=self._coordinator.next_assignment_number(),
            subtask=subtask.model_copy(update=update),
            limit_s=math.ceil(TIME_LIMIT_FACTOR * travel_s + TIME_LIMIT_MARGIN_S + wait_s),
            meet_at_s=meet_at_s,
            expected_s=math.ceil(travel_s + max(wait_s, routing.work_s(subtask, situation))),
        )

    def _meeting_time(self, subtask: Subtask, start_s: float) -> float:
        """Return the time until which a meeting's robots wait. It is the same for all of them."""
        situation, times = self._situation, self._coordinator.meeting_times
        if subtask.id not in times:
            time_s = situation.time_s + MEETING_FACTOR * start_s + MEETING_MARGIN_S
            group = {subtask.id, *subtask.together_with}
            for s in (s for s in situation.plan.subtasks if s.id in group):
                due_s = s.due_s(situation.constraints) or math.inf
                time_s = min(time_s, due_s - routing.work_s(s, situation) - 2)
            times |= dict.fromkeys(group, math.floor(time_s))
        return times[subtask.id]
