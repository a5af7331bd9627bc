"""An anytime search: ruin a neighbourhood, recreate it, and accept the result as in annealing.

The ruin is the string removal of Christiaens and Vanden Berghe (2020). All modules here but `state`
and `compiler` are written for numba: they allocate nothing, and use only numbers and the tables of
`state`. A short search runs them as they are, with the same result.
"""

import time

from spine_lab.team.allocation.problem import Problem
from spine_lab.team.allocation.schedule import Routes
from spine_lab.team.allocation.search import compiler
from spine_lab.team.allocation.search.moves import anneal
from spine_lab.team.allocation.search.state import best_routes, initial_state, uncompiled

SHORT_SEARCH = 3000
"""Up to this many moves times tasks, the search takes less time than loading numba would."""

BATCH_S = 0.005
"""About how often the clock is read."""

CLOCK_GRACE = 0.05
"""The clock cools the search only after this share of the time, so a slow start changes nothing."""


def search(
    problem: Problem, moves: int, deadline: float, good_enough: float, seed: int
) -> tuple[Routes, float]:
    """Return the best routes found, which break the rules least if none were valid.

    The search ends after `moves`, at the `deadline` on the monotonic clock, or at a makespan of
    `good_enough`. The seconds that numba takes to compile, once after an install, are added to the
    deadline, and are returned too.
    """
    state = initial_state(problem, moves, good_enough, seed)
    if moves * len(problem.tasks) <= SHORT_SEARCH and not compiler.is_loaded():
        run, state, compiling_s = anneal, uncompiled(state), 0.0
    else:
        run, compiling_s = compiler.load(state)
        deadline += compiling_s
    is_over, batch = run(state, 1, 0.0), 1
    started = now = time.monotonic()
    while not is_over and now < deadline:
        elapsed = (now - started) / (deadline - started)
        is_over = run(state, batch, (elapsed - CLOCK_GRACE) / (1 - CLOCK_GRACE))
        before, now = now, time.monotonic()
        batch = 2 * batch if now - before < BATCH_S else max(batch // 2, 1)
    return best_routes(problem, state), compiling_s
