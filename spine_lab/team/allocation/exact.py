"""The problem as a mixed-integer program in cvxpy, which proves the optimum of a small one."""

import os
import sys
import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from spine_lab.team.allocation.problem import Problem
from spine_lab.team.allocation.schedule import Routes


def _end_solver_threads() -> None:
    """Stop HiGHS's threads before a fork: the child would wait for them for ever."""
    if highspy := sys.modules.get("highspy"):
        highspy.Highs.resetGlobalScheduler(True)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_end_solver_threads)


class Program:
    """Minimise the makespan over routes and start times. `milp` is the cvxpy problem.

    Attributes:
        first: Whether each task (column) is each robot's (row) first.
        then: For each robot, whether it goes from each task (row) to each other (column).
        start: When each task starts.
    """

    def __init__(self, problem: Problem, horizon: float) -> None:
        """Build the MILP. `horizon` is an upper bound on the makespan; a tight one is faster."""
        import cvxpy

        cp: Any = cvxpy
        robots, count = range(len(problem.robots)), len(problem.tasks)
        durations = np.array(problem.durations)
        self.first = cp.Variable((len(robots), count), boolean=True)
        self.then = [cp.Variable((count, count), boolean=True) for _ in robots]
        self.start, makespan = cp.Variable(count, nonneg=True), cp.Variable()
        rank = cp.Variable(count, bounds=[0, count - 1])  # Orders even tasks that take no time.
        end = self.start + durations
        assigned = [self.first[robot] + cp.sum(self.then[robot], axis=0) for robot in robots]
        constraints = [sum(assigned) == 1, makespan <= horizon, cp.sum(self.first, axis=1) <= 1]
        driving, arrival, return_trip = 0, 0, 0
        for robot in robots:
            legs = problem.lengths[robot][:count, :count] / problem.robots[robot].speed
            legs, out, back = (
                np.minimum(times, 2 * horizon + 1)
                for times in (legs, problem.way_out(robot), problem.way_back(robot))
            )
            is_last = assigned[robot] - cp.sum(self.then[robot], axis=1)
            own_driving = cp.multiply(legs, self.then[robot])
            busy = (
                out @ self.first[robot]
                + cp.sum(own_driving)
                + durations @ assigned[robot]
                + back @ is_last
            )
            constraints += [assigned[robot] <= problem.able[robot], is_last >= 0, busy <= makespan]
            constraints.append(busy <= min(problem.batteries[robot], horizon))
            driving += own_driving
            arrival += cp.multiply(out, assigned[robot])
            return_trip += cp.multiply(back, assigned[robot])
        unlinked = 1 - sum(self.then)
        constraints += [
            self.start >= arrival,
            makespan >= end + return_trip,
            self.start[None, :] >= end[:, None] + driving - horizon * unlinked,
            rank[None, :] >= rank[:, None] + 1 - count * unlinked,
        ]
        for task, earlier in enumerate(problem.before):
            for other in earlier:
                constraints += [self.start[task] >= end[other], rank[task] >= rank[other] + 1]
        self.milp = cp.Problem(cp.Minimize(makespan), constraints)

    def solve(self, seconds: float) -> Routes | None:
        """Return the best routes, or None if there are none or they were not proved in time."""
        import cvxpy

        with warnings.catch_warnings(action="ignore"), suppress(cvxpy.SolverError):
            self.milp.solve(solver="HIGHS", time_limit=seconds, mip_rel_gap=0)
        if self.milp.status != "optimal":
            return None
        routes: Routes = []
        for first, then in zip(self.first.value, self.then, strict=True):
            routes.append([])
            row = first
            while row.max() > 0.5:
                routes[-1].append(int(row.argmax()))
                row = then.value[routes[-1][-1]]
        return routes
