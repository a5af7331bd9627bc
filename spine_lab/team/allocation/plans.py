"""Mutable routes for the local search, with cheapest insertion of a task."""

import copy
import math
import random
from collections.abc import Collection
from itertools import pairwise
from typing import Any, Self

import numpy as np

from spine_lab.team.allocation.problem import Problem
from spine_lab.team.allocation.schedule import Routes

MEAN_WEIGHT = 0.1
"""The makespan alone is flat under most moves, so the robots' mean time counts a little too."""

BLINK = 0.01
"""The chance of skipping an insertion point, which randomises the greedy insertion."""


class Plan:
    """Routes for tasks with no precedence constraints, so each robot's time is independent."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.routes: Routes = [[] for _ in problem.robots]
        self.busy = [0.0] * len(problem.robots)
        """Each robot's total driving and working time, in seconds."""
        self.unplaced: list[int] = []
        count = len(problem.tasks)
        # A robot that need not return ends at a dummy place, at zero distance from all others.
        padded = {id(m): np.pad(m, (0, 1)) for m in {id(m): m for m in problem.lengths}.values()}
        rows = {key: (_rows(matrix), _rows(matrix.T)) for key, matrix in padded.items()}
        self._from, self._to = zip(*(rows[id(matrix)] for matrix in problem.lengths), strict=True)
        homes = range(count, count + len(problem.robots))
        self._ends = [(home, home if problem.return_to_start else homes.stop) for home in homes]
        self._paces = [1 / robot.speed for robot in problem.robots]
        self._able = [np.flatnonzero(column).tolist() for column in problem.able.T]

    def copy(self) -> Self:
        """Return a plan that can be changed without changing this one."""
        other = copy.copy(self)
        other.routes, other.busy = [list(route) for route in self.routes], list(self.busy)
        other.unplaced = list(self.unplaced)
        return other

    def finishes(self) -> list[float]:
        """Return each robot's finish time, in seconds."""
        return self.busy

    def cost(self) -> float:
        """Return the search's objective: the makespan, plus a little of the mean busy time."""
        return max(self.finishes()) + MEAN_WEIGHT * sum(self.busy) / len(self.busy)

    def assign(self, robot: int, route: list[int]) -> None:
        """Give a robot a route."""
        (home, last), rows, durations = self._ends[robot], self._from[robot], self.problem.durations
        length = sum([rows[a][b] for a, b in pairwise([home, *route, last])])
        self.routes[robot] = route
        self.busy[robot] = length * self._paces[robot] + sum([durations[task] for task in route])

    def remove(self, robot: int, tasks: Collection[int]) -> None:
        """Take tasks out of a robot's route."""
        self.assign(robot, [task for task in self.routes[robot] if task not in tasks])

    def insert(self, task: int, rng: random.Random) -> None:
        """Put a task where it adds least to the cost, or among the unplaced if no battery lasts."""
        duration, batteries = self.problem.durations[task], self.problem.batteries
        makespan, weight = max(self.busy), MEAN_WEIGHT / len(self.busy)
        best, choice = math.inf, None
        for robot in self._able[task]:
            rows, onward, to = self._from[robot], self._from[robot][task], self._to[robot][task]
            (before, last), least, where = self._ends[robot], math.inf, 0
            for place, after in enumerate((*self.routes[robot], last)):
                detour = to[before] + onward[after] - rows[before][after]
                if detour < least and rng.random() > BLINK:
                    least, where = detour, place
                before = after
            added = least * self._paces[robot] + duration
            busy = self.busy[robot] + added
            if (cost := max(busy, makespan) + weight * added) < best and busy <= batteries[robot]:
                best, choice = cost, (robot, where, added)
        self._place(task, choice)

    def _place(self, task: int, choice: tuple[int, int, float] | None) -> None:
        if choice is None:
            self.unplaced.append(task)
            return
        robot, where, added = choice
        self.routes[robot].insert(where, task)
        self.busy[robot] += added


class OrderedPlan(Plan):
    """Routes for tasks with precedence constraints, so one robot can delay another.

    As in a job shop, each task has a head (its earliest end) and a tail (the longest way from its
    start to the very end). A place is safe from deadlock if it keeps one topological order.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._after: list[list[int]] = [[] for _ in problem.tasks]
        for task, earlier in enumerate(problem.before):
            for other in earlier:
                self._after[other].append(task)

    def finishes(self) -> list[float]:
        """Return each robot's finish time, in seconds."""
        heads, _, _ = self._timing()
        return [
            heads[route[-1]] + self._from[n][route[-1]][self._ends[n][1]] * self._paces[n]
            if route
            else 0.0
            for n, route in enumerate(self.routes)
        ]

    def insert(self, task: int, rng: random.Random) -> None:
        """Insert a task where the critical path through it, and the added driving, are least."""
        problem, (heads, tails, ranks) = self.problem, self._timing()
        duration, earlier, later = problem.durations[task], problem.before[task], self._after[task]
        released, remaining = heads[task] - duration, tails[task] - duration
        first = max([ranks[other] for other in earlier], default=-1)
        final = min([ranks[other] for other in later], default=math.inf)
        makespan, weight = max(*heads, *tails), MEAN_WEIGHT / len(self.busy)
        best, choice = math.inf, None
        for robot in self._able[task]:
            rows, onward, to = self._from[robot], self._from[robot][task], self._to[robot][task]
            (home, last), route, pace = self._ends[robot], self.routes[robot], self._paces[robot]
            spare = problem.batteries[robot] - self.busy[robot]
            for place, (before, after) in enumerate(pairwise([home, *route, last])):
                if place and ranks[before] >= final:
                    break
                added = (to[before] + onward[after] - rows[before][after]) * pace + duration
                if (place < len(route) and ranks[after] <= first) or added > spare:
                    continue
                start = max(released, heads[before] + to[before] * pace)
                through = start + duration + max(remaining, onward[after] * pace + tails[after])
                cost = max(through, makespan) + weight * (added + 0.1 * through)
                if cost < best and rng.random() > BLINK:
                    best, choice = cost, (robot, place, added)
        self._place(task, choice)

    def _timing(self) -> tuple[list[float], list[float], list[int]]:
        """Return heads, tails and topological ranks, by place. Unrouted tasks keep precedence."""
        problem, places = self.problem, len(self._from[0])
        heads, tails, ranks = [0.0] * places, [0.0] * places, [0] * places
        count, durations = len(problem.tasks), problem.durations
        following, legs = [places - 1] * places, [0.0] * places
        waiting = list(map(len, problem.before)) + [0] * (places - count)
        for robot, route in enumerate(self.routes):
            (home, last), rows, pace = self._ends[robot], self._from[robot], self._paces[robot]
            for task, after in pairwise([*route, last]):
                following[task], legs[task] = after, rows[task][after] * pace
                waiting[after] += 1
            if route:
                heads[route[0]] = rows[home][route[0]] * pace
        order = [task for task in range(count) if not waiting[task]]
        for rank, task in enumerate(order):
            ranks[task], heads[task] = rank, heads[task] + durations[task]
            for other, leg in [
                (following[task], legs[task]),
                *[(o, 0.0) for o in self._after[task]],
            ]:
                if other < count:
                    heads[other] = max(heads[other], heads[task] + leg)
                    waiting[other] -= 1
                    if not waiting[other]:
                        order.append(other)
        for task in reversed(order):
            rest = [legs[task] + tails[following[task]], *[tails[o] for o in self._after[task]]]
            tails[task] = durations[task] + max(rest)
        return heads, tails, ranks


def _rows(matrix: np.ndarray) -> list[Any]:
    """Return rows that give plain floats as fast as lists do, in a quarter of the memory."""
    return [row.data for row in np.ascontiguousarray(matrix, float)]
