"""Decides which robots are left to try a subtask, and fails it if there are none."""

from collections.abc import Iterator, Sequence

from spine_lab.adapters.robot import Result, Subtask
from spine_lab.team import events
from spine_lab.team.coordinator import Coordinator
from spine_lab.team.generation.validation import Feasibility, find_cycle, grounding_error
from spine_lab.team.generation.wording import Wording, sentence

MAX_NOTICED = 3
"""The most subtasks that one notice explains."""


class Eligibility:
    """Adds the mission's history to Feasibility. Without `reallocate`, nobody takes over."""

    def __init__(self, coordinator: Coordinator, reallocate: bool) -> None:
        self._coordinator, self._situation = coordinator, coordinator.situation
        self._reallocate, self._initial_capabilities = reallocate, dict(self._situation.team)
        self.last_assignee: dict[str, str] = {}
        """By subtask id, the robot that it was last assigned to."""
        self._unschedulable: set[str] = set()
        self._unheard_of: set[str] = set()

    def robots(self, subtask: Subtask, feasibility: Feasibility) -> list[str]:
        """List the robots that may be given a subtask now."""
        return list(self._robots(subtask, feasibility))

    def _robots(self, subtask: Subtask, feasibility: Feasibility) -> Iterator[str]:
        coordinator = self._coordinator
        failed = coordinator.failures[subtask.id]
        assignee = None if self._reallocate else self.last_assignee.get(subtask.id)
        has_failed = (
            assignee and self._situation.team[assignee] != self._initial_capabilities[assignee]
        )
        only = [assignee] if has_failed else []
        if subtask.same_robot_as and (holder := coordinator.holder(subtask.same_robot_as)):
            only.append(holder)
        clarification = coordinator.clarifications.get(subtask.id)
        if clarification and self._situation.skills[subtask.function].act:
            only.append(clarification.robot)  # The operator has loaded or charged that one.
        for name, robot in self._situation.team.items():
            is_left = name not in failed and all(name == other for other in only)
            if is_left and not feasibility.why_not(subtask, robot):
                yield name

    def rule_out(self, subtask: str, robot: str, reason: str) -> None:
        """Keep a robot from a subtask that no schedule has room for."""
        self._coordinator.failures[subtask][robot] = reason
        self._unschedulable.add(subtask)

    def fail_infeasible(self, subtasks: Sequence[Subtask]) -> bool:
        """Fail each subtask that no robot is left to try, and return whether there was any.

        If a constraint is the cause, the user is told at once.
        """
        feasibility, results = Feasibility(self._situation), self._situation.results
        before, queued = len(results), self._coordinator.taken_subtasks()
        wanted = {subtask.id: subtask for subtask in subtasks if subtask.id not in results}
        words = Wording(self._situation.graph, self._situation.team)
        cycle, notices = find_cycle(wanted.values()), []
        for subtask in wanted.values():
            needed = subtask.together_with + (() if subtask.id in queued else subtask.after)
            failed = [
                n for n in needed if not (results[n].success if n in results else n in wanted)
            ]
            if failed:
                reason = f"{failed[0]} was not done"
            elif subtask.id in queued:
                notices += self._silent_past_due(subtask, words)
                continue
            elif subtask.id in cycle:
                reason = f"{(subtask.after or subtask.together_with)[0]} was not done"
            elif not (reason := grounding_error(subtask, self._situation)):
                if any(self._robots(subtask, feasibility)) or feasibility.awaits_a_repair(subtask):
                    continue
                is_barred = subtask.id in self._unschedulable or feasibility.is_barred(subtask)
                if not is_barred and not results.keys() >= set(subtask.after):
                    continue
                tried = self._coordinator.failures[subtask.id].items()
                reason = "; ".join(map(": ".join, tried)) or feasibility.explain(subtask)
                if is_barred:
                    notices.append(f"Cannot {words.subtask(subtask)}: {words.plain(reason)}.")
            result = Result(subtask=subtask.id, robot="", success=False, text=reason)
            self._coordinator.record(events.Tried(result=result))
        if notices:
            more = len(notices) - MAX_NOTICED
            text = " ".join(notices[:MAX_NOTICED]) + (
                f" There are {more} more." if more > 0 else ""
            )
            self._coordinator.record(events.Said(kind="warning", text=text))
        return len(results) > before

    def _silent_past_due(self, subtask: Subtask, words: Wording) -> list[str]:
        """Warn, once, of a subtask that is past its time on a robot that is out of contact."""
        due_s = subtask.due_s(self._situation.constraints)
        if due_s is None or self._situation.time_s <= due_s or subtask.id in self._unheard_of:
            return []
        holder = self._coordinator.holder(subtask.id)
        if not holder or holder in self._coordinator.in_contact:
            return []
        self._unheard_of.add(subtask.id)
        robot, task = words.robot(holder), words.subtask(subtask)
        return [sentence(f"{robot} was to {task} by {due_s:.0f} s, and is out of contact")]
