"""Chooses between proving the optimum and searching for it."""

import math
import time
from dataclasses import replace

from spine_lab.engine.errors import InputError
from spine_lab.team.allocation.bounds import lower_bound
from spine_lab.team.allocation.check import Violation, violations
from spine_lab.team.allocation.problem import Infeasible, Problem
from spine_lab.team.allocation.schedule import Schedule, objective, timed
from spine_lab.team.allocation.search import SHORT_SEARCH, search

EXACT_TASKS, EXACT_ROBOTS = 8, 12
"""The largest problem that goes to the integer program."""

EXACT_SHARE = 0.8
"""Its share of the time. If it proves nothing, the search gets the rest."""

RETRY_FACTOR = 50
"""If some `moves` find no valid schedule, one more search makes this many times as many."""

MOVES_PER_PAIR = 100
"""The search ends early after this many moves for each pair of tasks."""


def allocate(
    problem: Problem,
    seconds: float = 10.0,
    seed: int = 0,
    moves: int | None = None,
    exact_tasks: int = EXACT_TASKS,
) -> Schedule:
    """Return the best schedule if the problem is small, or else the best found in time.

    The best is the valid one of least `objective`: with one priority, that of least makespan. The
    search also ends after `moves`. If those come first, a seed always gives the same schedule.

    Raises:
        Infeasible: No valid schedule exists, or none was found. It names a task, and says why.
    """
    if math.isnan(seconds):
        raise InputError("the time to look for a schedule must be a number of seconds")
    deadline, bound, count = time.monotonic() + seconds, lower_bound(problem), len(problem.tasks)
    if not count:
        return timed(problem, [[] for _ in problem.robots], bound)
    is_small = count <= exact_tasks and len(problem.robots) <= EXACT_ROBOTS
    most, short = MOVES_PER_PAIR * count**2, max(SHORT_SEARCH // count, 1)
    moves = min(moves or most, most)

    def searched(moves: int, seed: int) -> Schedule:
        routes = search(problem, moves, deadline - time.monotonic(), bound, seed)
        return timed(problem, routes, bound)

    found = searched(min(moves, short) if is_small else moves, seed)
    broken = violations(problem, found)
    if not broken and not problem.levels and found.makespan <= found.lower_bound:
        return found
    if is_small and time.monotonic() < deadline:
        from spine_lab.team.allocation.exact import Program

        # A schedule that serves the priorities better may well be longer.
        program = Program(problem, None if broken or problem.levels else found.makespan * 1.000001)
        if routes := program.solve(EXACT_SHARE * (deadline - time.monotonic())):
            exact = timed(problem, routes, bound)
            if not violations(problem, exact):
                best = exact if broken or _is_better(problem, exact, found) else found
                return best if problem.levels else replace(best, lower_bound=best.makespan)
        if broken and program.is_infeasible:
            raise _refusal(problem, broken[0], is_proved=True)
    if broken:
        moves = max(moves, min(RETRY_FACTOR * moves, short if count <= EXACT_TASKS else most))
    if (broken or is_small) and time.monotonic() < deadline:
        again = searched(moves, seed + 1)
        if not violations(problem, again) and (broken or _is_better(problem, again, found)):
            return again
    if broken:
        raise _refusal(problem, broken[0], is_proved=False)
    return found


def _is_better(problem: Problem, one: Schedule, other: Schedule) -> bool:
    pairs = zip(objective(problem, one), objective(problem, other), strict=True)
    return next((a < b for a, b in pairs if not math.isclose(a, b)), False)


def _refusal(problem: Problem, violation: Violation, is_proved: bool) -> Infeasible:
    """Explain a failure by the first rule that the nearest attempt breaks."""
    verdict = "no valid schedule " + ("exists" if is_proved else "was found")
    if violation.rule == "battery":
        verdict += ": the batteries were not found to last for every task"
        if problem.chargers:
            verdict += ", with at most one recharge between two tasks"
    return Infeasible(violation.task, f"{verdict}; in the nearest attempt, {violation.text}")
