"""A lower bound on the makespan from how far a team must drive, after Held and Karp (1970).

With all the starts as one root, and without their last legs, the routes are a spanning tree. Every
task has two legs, so a toll on each leg of a task changes the length of all plans alike, but not
that of the shortest tree. Any tolls thus give a true bound. A linear program finds good ones.
"""

import time
import warnings
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np

from spine_lab.team.allocation.problem import Matrix, Problem

NEIGHBOURS, MOST_ROUNDS = 6, 40
"""The program starts with the legs from each task to this many. Each round adds legs and cuts."""


class Tours:
    """The shortest legs that any robot could have, in metres: between tasks, out, and back."""

    def __init__(self, problem: Problem) -> None:
        count, robots = len(problem.tasks), range(len(problem.robots))
        matrices = {id(matrix): matrix for matrix in problem.lengths}.values()
        self.between = reduce(
            np.minimum, (m if m is problem.straight else np.minimum(m, m.T) for m in matrices)
        )[:count, :count]
        speeds = np.array([[robot.speed] for robot in problem.robots])
        self.out, self.back, slowest = (
            np.where(problem.able, values, np.inf).min(axis=0)
            for values in (
                speeds * [problem.way_out(robot) for robot in robots],
                speeds * [problem.way_back(robot) for robot in robots],
                speeds,
            )
        )
        self._work_m = slowest @ problem.durations
        self._team_speeds = np.sort(speeds[:, 0])[::-1][:count].cumsum()

    def bound(self, tolls: Matrix) -> tuple[float, Any]:
        """Return a bound in seconds, and each task's parent in the shortest tree, or -1.

        However many robots set out, their driving and work must fit in what they could drive.
        """
        nearest, parents, tree_m = self.out + tolls, np.full(len(tolls), -1), 0.0
        open_tolls = tolls.copy()  # Endless, once a task is in the tree.
        for _ in tolls:
            task = nearest.argmin()
            tree_m += nearest[task]
            nearest[task] = open_tolls[task] = np.inf
            legs = self.between[task] + open_tolls + tolls[task]
            (closer,) = (legs < nearest).nonzero()
            nearest[closer], parents[closer] = legs[closer], task
        last_legs_m = np.sort(self.back + tolls)[: len(self._team_speeds)].cumsum()
        lengths_m = tree_m + last_legs_m - 2 * tolls.sum() + self._work_m
        return float((lengths_m / self._team_speeds).min()), parents

    def best_bound(self, seconds: float) -> float:
        """Return the highest bound that tolls were found for in time."""
        deadline, count = time.monotonic() + seconds, len(self.out)
        best, parents = self.bound(np.zeros(count))
        near = [
            row.argpartition(min(NEIGHBOURS, count - 1))[: NEIGHBOURS + 1] for row in self.between
        ]
        legs, cuts = np.zeros((0, 2), int), list[Any]()
        others, round_s = np.c_[near, parents], 0.0
        for number in range(MOST_ROUNDS):
            pairs = np.sort(np.c_[np.arange(count).repeat(others.shape[1]), others.ravel()])
            pairs = pairs[(pairs[:, 0] >= 0) & (pairs[:, 0] < pairs[:, 1])]
            size, started = len(legs), time.monotonic()
            legs = np.unique(np.r_[legs, pairs[self.between[tuple(pairs.T)] < np.inf]], axis=0)
            if not len(legs) or started + round_s > deadline:
                break
            if not (solution := self._solve(legs, cuts, deadline)):
                break
            tolls, taken = solution
            bound, parents = self.bound(tolls)
            best, others, new = max(best, bound), parents[:, None], _subtours(count, legs, taken)
            if not new and len(legs) == size:
                break
            cuts, round_s = cuts + new, time.monotonic() - started if number else 0.0
        return best

    def _solve(self, legs: Any, cuts: list[Any], deadline: float) -> tuple[Matrix, Matrix] | None:
        """Return the tolls (the duals of "two legs at each task") and the legs' shares."""
        import cvxpy
        from scipy.sparse import csr_array, vstack

        cp: Any = cvxpy
        count, lengths = len(self.out), self.between[tuple(legs.T)]
        ends = csr_array(
            (np.ones(legs.size), (legs.ravel(), np.arange(legs.size) // 2)), (count, len(legs))
        )
        taken = cp.Variable(len(legs), bounds=[0, 1])
        first, last = cp.Variable(count, bounds=[0, 1]), cp.Variable(count, bounds=[0, 1])
        extra = cp.Variable(nonneg=True)  # More routes than robots, where these legs are too few.
        routes = len(self._team_speeds) + extra
        rules = [ends @ taken + first + last == 2, cp.sum(first) == routes, cp.sum(last) == routes]
        if cuts:
            members = vstack(cuts)
            rules.append((members @ ends == 2).astype(float) @ taken <= members.sum(axis=1) - 1)
        length = lengths @ taken + self.out @ first + self.back @ last + 2 * lengths.max() * extra
        program = cp.Problem(cp.Minimize(length), rules)
        if (seconds := min(deadline - time.monotonic(), 86_400)) > 0:
            with warnings.catch_warnings(action="ignore"), suppress(cp.SolverError):
                program.solve(solver="HIGHS", time_limit=seconds)
        return (rules[0].dual_value, taken.value) if program.status == "optimal" else None


def _subtours(count: int, legs: Any, taken: Matrix) -> list[Any]:
    """Return sets of tasks that have more legs among them than a tree could, as matrices' rows."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    found = []
    for least in (1e-6, 0.51):
        used = tuple(legs[taken > least].T)
        graph = csr_array((np.ones(len(used[0])), used), (count, count))
        groups, labels = connected_components(graph, directed=False)
        one, other = labels[legs.T]
        inside = np.bincount(one, taken * (one == other), groups)
        members = csr_array((np.ones(count), (labels, np.arange(count))))
        if (is_over := inside > np.bincount(labels) - 1 + 1e-4).any():
            found.append(members[np.flatnonzero(is_over)])
    return found
