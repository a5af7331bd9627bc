"""Finds a mission's schedule: by the built-in allocator, by a baseline, or by the user's own."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Literal, get_args

from spine_lab.adapters.robot import Subtask
from spine_lab.engine.errors import InputError
from spine_lab.team import allocation
from spine_lab.team.allocation import Problem, Schedule, Visit
from spine_lab.team.allocation.rounds import one_round
from spine_lab.team.allocation.search import SHORT_SEARCH
from spine_lab.team.allocation.solve import EXACT_TASKS
from spine_lab.team.routing import SLACK_S, ProblemBuilder

Method = Literal["makespan", "rounds", "rounds_by_distance", "model"]
METHODS: tuple[Method, ...] = get_args(Method)

Allocator = Callable[[Problem], Schedule]
"""Your own allocator. It gets only problems for which a valid schedule is known to exist."""

Routes = dict[str, list[Visit]]

SMALL_SUBTASKS, SMALL_MOVES = 20, 100
"""Up to this many subtasks get this many moves of the search, which need no compiling."""

MOVES_PER_SUBTASK, MOST_MOVES = 200, 40_000
"""The moves for more subtasks. They are counted, not timed, so that a seed gives one mission."""

RETRY_MOVES = 5000
"""The fewest moves of a second search before a subtask is given up, unless there are very few."""


class Scheduler:
    """Solves a mission's problems. `first_problem` is the first one that had a schedule."""

    def __init__(self, method: Method | Allocator) -> None:
        self._method = method
        self.first_problem: Problem | None = None

    def solve(
        self,
        builder: ProblemBuilder,
        subtasks: Sequence[Subtask],
        able: Mapping[str, Sequence[str]],
        admitted: Collection[str],
    ) -> tuple[Problem, Routes]:
        """Return a problem and its routes. Those subtasks that were `admitted` before get slack.

        Raises:
            Infeasible: There is no schedule with the subtask that it names.
            InputError: The user's allocator gave a schedule that is not valid.
        """
        slack = dict.fromkeys(admitted, SLACK_S)
        if isinstance(self._method, str) and self._method != "makespan":
            problem = builder.problem(subtasks, able, False, slack=slack)
            routes = self._baseline(problem)
        else:
            problem, schedule = self._most_cautious(builder, subtasks, able, slack)
            routes = (
                _checked(self._method, problem) if callable(self._method) else schedule
            ).routes
        self.first_problem = self.first_problem or problem
        return problem, routes

    def _most_cautious(
        self,
        builder: ProblemBuilder,
        subtasks: Sequence[Subtask],
        able: Mapping[str, Sequence[str]],
        slack: Mapping[str, float],
    ) -> tuple[Problem, Schedule]:
        """Recharge only if a battery does not last, and give up the way back only if need be."""
        count = len(subtasks)
        is_small = count <= SMALL_SUBTASKS
        moves = SMALL_MOVES if is_small else min(MOVES_PER_SUBTASK * count, MOST_MOVES)
        quick = max(SHORT_SEARCH // count, 1)
        thorough = quick if count <= EXACT_TASKS else max(RETRY_MOVES, moves)

        def solve(problem: Problem, retry_moves: int = thorough) -> tuple[Problem, Schedule]:
            return problem, allocation.allocate(
                problem, math.inf, moves=moves, exact_tasks=0, retry_moves=retry_moves
            )

        with suppress(allocation.Infeasible):
            return solve(builder.problem(subtasks, able, keeps_reserve=True), quick)
        try:
            return solve(builder.problem(subtasks, able, True, charges=True, slack=slack))
        except allocation.Infeasible as error:
            if builder.is_timed(next(s for s in subtasks if s.id == error.task)):
                raise  # No robot is stranded to save time.
        return solve(builder.problem(subtasks, able, False, charges=True, slack=slack))

    def _baseline(self, problem: Problem) -> Routes:
        robots, tasks = range(len(problem.robots)), problem.tasks
        if self._method == "model":
            routes = [[task for task in problem.order if problem.able[r, task]] for r in robots]
        else:
            ready = [task for task in range(len(tasks)) if not problem.before[task]]
            top = max(tasks[task].priority for task in ready)
            ready = [task for task in ready if tasks[task].priority == top]
            homes = [problem.home(robot) for robot in robots]
            pairs = dict(one_round(problem, homes, ready, self._method != "rounds"))
            routes = [[pairs[robot]] if robot in pairs else [] for robot in robots]
        return {
            robot.name: [Visit(tasks[t].name, float(problem.earliest_starts(r)[t])) for t in route]
            for r, robot, route in zip(robots, problem.robots, routes, strict=True)
        }


def _checked(allocator: Allocator, problem: Problem) -> Schedule:
    schedule: object = allocator(problem)
    if not isinstance(schedule, Schedule):
        raise InputError(f"an allocator must return a Schedule, not {schedule!r:.80}")
    if broken := allocation.violations(problem, schedule):
        listed = "; ".join(violation.text for violation in broken[:3])
        raise InputError(f"the allocator's schedule is not valid: {listed}")
    return schedule
