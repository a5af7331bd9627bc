"""Keeps every robot at the most useful work that is wanted, and gives up what nobody can do."""

import itertools
import math
from collections.abc import Sequence
from graphlib import TopologicalSorter

from spine_lab.adapters.robot import Assignment, Result, Subtask
from spine_lab.team import events, routing
from spine_lab.team.allocation import Problem
from spine_lab.team.allocation.problem import NobodyCan
from spine_lab.team.coordinator import Coordinator
from spine_lab.team.generation.validation import Fitness, circle_in, function_for, ungrounded
from spine_lab.team.roster import Member

MAX_AT_ONCE = 60
"""The most subtasks that go into one allocation: those nearest to the robot with least to do."""

SLACK, SPARE_S = 3.0, 240.0
"""A subtask's time limit is its estimate times the first, plus the second."""


class Dispatcher:
    """Sets the members' queues. Without `reallocate`, a robot that fails keeps its subtasks."""

    def __init__(self, coordinator: Coordinator, method: routing.Method, reallocate: bool) -> None:
        self._coordinator, self._method, self._reallocate = coordinator, method, reallocate
        self._situation, self._members = coordinator.situation, coordinator.members
        self.problem: Problem | None = None
        """The first that was allocated."""
        self._sound = dict(self._situation.team)
        self._holders: dict[str, str] = {}
        """By subtask, the robot that was last given it."""
        self._basis: object = None
        self._put_off: set[str] = set()

    def give_up_on(self, subtasks: Sequence[Subtask]) -> bool:
        """Fail each subtask that is ready and that nobody is left to try; say if there was any."""
        fitness, results = Fitness(self._situation), self._situation.results
        before, queued = len(results), self._queued()
        wanted = {subtask.id: subtask for subtask in subtasks if subtask.id not in results}
        stuck = circle_in(wanted.values())
        for subtask in (subtask for subtask in wanted.values() if subtask.id not in queued):
            failed = [
                a
                for a in subtask.after
                if not (results[a].success if a in results else a in wanted)
            ]
            if failed or subtask.id in stuck:
                reason = f"{(failed or subtask.after)[0]} was not done"
            elif not (reason := ungrounded(subtask, self._situation)):
                if not results.keys() >= set(subtask.after) or self._able(subtask, fitness):
                    continue
                if fitness.awaits_a_repair(subtask):
                    continue
                tried = self._coordinator.failures[subtask.id].items()
                reason = "; ".join(map(": ".join, tried)) or fitness.explain(subtask)
            result = Result(subtask=subtask.id, robot="", success=False, text=reason)
            self._coordinator.record(events.Tried(result=result))
        return len(results) > before

    def allocate(self, subtasks: Sequence[Subtask]) -> None:
        """Give new queues to the robots in contact. Each goes on with its work, if it is wanted."""
        wanted = {s.id: s for s in subtasks if s.id not in self._situation.results}
        if self._method in ("rounds", "rounds_by_distance") and self._queued() & wanted.keys():
            return
        if self._is_on_course(wanted):
            return
        old = {name: member.queue for name, member in self._members.items()}
        members = [m for name, m in self._members.items() if name in self._coordinator.in_contact]
        for member in members:
            member.queue = [a for a in filter(None, [member.current]) if a.subtask.id in wanted]
        members = [member for member in members if member.capabilities.functions]
        kept = {(name, a.subtask.id): a for name, queue in old.items() for a in queue}
        while able := self._candidates(members, wanted):
            try:
                self._fill(members, [wanted[name] for name in able], able, kept)
                break
            except NobodyCan as error:
                flat = dict.fromkeys(able[error.task], "its battery would not last")
                self._coordinator.failures[error.task] |= flat
        for name, member in self._members.items():
            if member.queue != old[name]:
                self._coordinator.record(events.Assigned(robot=name, queue=member.queue))
                self._holders |= {assignment.subtask.id: name for assignment in member.queue}

    def _is_on_course(self, wanted: dict[str, Subtask]) -> bool:
        """Say whether all that has happened since the last allocation was foreseen in it."""
        coordinator, done = self._coordinator, self._situation.results.keys()
        basis = (
            dict(self._situation.team),
            set(coordinator.in_contact),
            {name for name, member in self._members.items() if not member.queue},
            sum(map(len, coordinator.failures.values())),
            coordinator.road_changes,
        )
        was, self._basis = self._basis, basis
        ready = {name for name, subtask in wanted.items() if done >= set(subtask.after)}
        return basis == was and ready - self._put_off <= self._queued() <= wanted.keys()

    def _candidates(
        self, members: list[Member], wanted: dict[str, Subtask]
    ) -> dict[str, list[str]]:
        """Return the subtasks that can be scheduled now, each with the robots that can do it."""
        fitness, queued = Fitness(self._situation), self._queued()
        names = {member.capabilities.name for member in members}
        foreseen = queued | self._situation.results.keys()
        able: dict[str, list[str]] = {}
        order = list(TopologicalSorter({s.id: s.after for s in wanted.values()}).static_order())
        if len(wanted) > MAX_AT_ONCE and members:
            graph, here = self._situation.graph, min(members, key=lambda m: len(m.queue)).position
            places = {name: routing.place_of(subtask, graph) for name, subtask in wanted.items()}
            order = sorted(wanted, key=lambda name: math.dist(places[name], here))
        for name in order:
            if name not in wanted or name in queued or not foreseen >= set(wanted[name].after):
                continue
            if robots := [robot for robot in self._able(wanted[name], fitness) if robot in names]:
                able[name] = robots
                foreseen.add(name)
            if len(able) == MAX_AT_ONCE:
                break
        self._put_off = wanted.keys() - able.keys() if len(able) == MAX_AT_ONCE else set()
        return able

    def _fill(
        self,
        members: list[Member],
        subtasks: list[Subtask],
        able: dict[str, list[str]],
        kept: dict[tuple[str, str], Assignment],
    ) -> None:
        """Queue each robot's route, as far as it does not wait for another robot."""
        done = self._situation.results.keys()
        problem = routing.problem_of(subtasks, able, members, self._situation.graph)
        is_first, self.problem = self.problem is None, self.problem or problem
        ready = [s.id for s in subtasks if done >= set(s.after)]
        for number, route in enumerate(routing.routes_for(problem, self._method, ready, is_first)):
            member = members[number]
            for origin, task in itertools.pairwise([problem.home(number), *route]):
                subtask, own = subtasks[task], [assignment.subtask for assignment in member.queue]
                if any(s.holds for s in own) or set(subtask.after) - done - {s.id for s in own}:
                    break
                member.queue.append(
                    kept.get((member.capabilities.name, subtask.id))
                    or self._assign(subtask, member, problem.travel(number, origin, task))
                )

    def _assign(self, subtask: Subtask, member: Member, travel_s: float) -> Assignment:
        self._coordinator.numbered += 1
        update: dict[str, str] = {"function": function_for(subtask, member.capabilities)}
        if clarification := self._coordinator.clarifications.get(subtask.id):
            # The query repeats the exchange, since that is all that a model on the robot reads.
            exchange = f"(Asked: {clarification.question} Reply: {clarification.reply})"
            update["query"] = f"{subtask.query} {exchange}" if subtask.query else exchange
            update["reply"] = clarification.reply
        return Assignment(
            number=self._coordinator.numbered,
            subtask=subtask.model_copy(update=update),
            limit_s=math.ceil(SLACK * travel_s + SPARE_S),
        )

    def _able(self, subtask: Subtask, fitness: Fitness) -> list[str]:
        failed = self._coordinator.failures[subtask.id]
        able = [name for name in fitness.able(subtask) if name not in failed]
        holder = None if self._reallocate else self._holders.get(subtask.id)
        has_failed = holder and self._situation.team[holder] != self._sound[holder]
        return [name for name in able if name == holder] if has_failed else able

    def _queued(self) -> set[str]:
        return {a.subtask.id for member in self._members.values() for a in member.queue}
