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
from spine_lab.team.allocation.tours import Tours

EXACT_TASKS, EXACT_ROBOTS = 8, 12
"""The largest problem that goes to the integer program."""

EXACT_SHARE = 0.8
"""Its share of the time. If it proves nothing, the search gets the rest."""

BOUND_SHARE, LEAST_BOUND_S = 0.15, 0.4
"""The share of the time for a better lower bound, and the least that is worth loading cvxpy for."""

FINISH_S_PER_TASK = 3e-5
"""What is kept back from the search, to time and check its routes."""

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
    retry_moves: int | None = None,
) -> Schedule:
    """Return the best schedule if the problem is small, or else the best found in time.

    The best is the valid one of least `objective`: with one priority, that of least makespan. The
    search also ends after `moves`. If those come first, a seed always gives the same schedule.
    If they find no valid one, a second search makes `retry_moves`: by default 50 times as many.

    Raises:
        Infeasible: No valid schedule exists, or none was found. It names a task, and says why.
    """
    if math.isnan(seconds):
        raise InputError("the time to look for a schedule must be a number of seconds")
    count = len(problem.tasks)
    deadline, bound = time.monotonic() + seconds - FINISH_S_PER_TASK * count, lower_bound(problem)
    if not count:
        return timed(problem, [[] for _ in problem.robots], bound)
    is_small = count <= exact_tasks and len(problem.robots) <= EXACT_ROBOTS
    improves_bound = not is_small and not moves and count > EXACT_TASKS
    most = MOVES_PER_PAIR * count**2
    moves = min(moves or most, most)

    def searched(moves: int, seed: int, spare_s: float = 0.0) -> Schedule:
        nonlocal deadline
        routes, compiling_s = search(problem, moves, deadline - spare_s, bound, seed)
        deadline += compiling_s
        return timed(problem, routes, bound)

    bound_s = BOUND_SHARE * seconds if improves_bound else 0.0
    found = searched(
        min(moves, max(SHORT_SEARCH // count, 1)) if is_small else moves,
        seed,
        spare_s=bound_s if LEAST_BOUND_S <= bound_s < math.inf else 0.0,
    )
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
            raise _refusal(problem, broken, is_proved=True)
    if broken:
        moves = min(retry_moves or RETRY_FACTOR * moves, most)
    if (broken or is_small) and time.monotonic() < deadline:
        again = searched(moves, seed + 1)
        if not violations(problem, again) and (broken or _is_better(problem, again, found)):
            found, broken = again, []
    if broken:
        raise _refusal(problem, broken, is_proved=False)
    if improves_bound and (left_s := deadline - time.monotonic()) > 0.9 * LEAST_BOUND_S:
        bound = max(bound, Tours(problem).best_bound(left_s))
        return replace(found, lower_bound=min(bound, found.makespan))
    return found


def _is_better(problem: Problem, one: Schedule, other: Schedule) -> bool:
    pairs = zip(objective(problem, one), objective(problem, other), strict=True)
    return next((a < b for a, b in pairs if not math.isclose(a, b)), False)


def _refusal(problem: Problem, broken: list[Violation], is_proved: bool) -> Infeasible:
    """Explain a failure by the first rule that the nearest attempt breaks."""
    first, verdict = broken[0], "no valid schedule " + ("exists" if is_proved else "was found")
    if first.rule == "battery":
        verdict += ": the batteries were not found to last for every task"
        if problem.chargers:
            verdict += ", with at most one recharge between two tasks"
    others = [other.task for other in broken if other.rule == first.rule]
    return Infeasible(first.task, f"{verdict}; in the nearest attempt, {first.text}", others)
