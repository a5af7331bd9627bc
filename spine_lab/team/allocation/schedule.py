"""A schedule, and the computation of start times for a set of routes."""

from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from spine_lab.team.allocation.problem import Problem

Routes = list[list[int]]
"""Each robot's tasks, in order."""


class Visit(NamedTuple):
    """A task, and when work on it starts."""

    task: str
    start: float


@dataclass(frozen=True, repr=False)
class Schedule:
    """Each robot's visits, in seconds. It is optimal if `makespan` equals `lower_bound`."""

    routes: dict[str, list[Visit]]
    makespan: float
    lower_bound: float

    def __repr__(self) -> str:
        is_best = self.makespan <= self.lower_bound
        verdict = (
            "the least possible" if is_best else f"and none can be under {self.lower_bound:.1f} s"
        )
        lines = (
            f"  {robot}: {', '.join(f'{task} at {start:.1f}' for task, start in visits) or 'stays'}"
            for robot, visits in self.routes.items()
        )
        return "\n".join([f"Makespan {self.makespan:.1f} s, {verdict}.", *lines])


def timed(problem: Problem, routes: Routes, lower_bound: float) -> Schedule:
    """Return the schedule that starts each task of some routes as early as possible."""
    waits_for = {task: list(earlier) for task, earlier in enumerate(problem.before)}
    legs = {}
    for robot, route in enumerate(routes):
        for origin, task in pairwise([problem.home(robot), *route]):
            legs[task] = origin, problem.travel(robot, origin, task)
            waits_for[task].append(origin)
    starts: dict[int, float] = {}
    ends = {problem.home(robot): 0.0 for robot in range(len(routes))}
    for task in filter(legs.__contains__, TopologicalSorter(waits_for).static_order()):
        origin, leg = legs[task]
        starts[task] = max([ends[origin] + leg, *(ends[other] for other in problem.before[task])])
        ends[task] = starts[task] + problem.durations[task]
    finishes = (ends[r[-1]] + float(problem.way_back(n)[r[-1]]) for n, r in enumerate(routes) if r)
    makespan = max(finishes, default=0.0)
    visits = {
        robot.name: [Visit(problem.tasks[task].name, starts[task]) for task in route]
        for robot, route in zip(problem.robots, routes, strict=True)
    }
    return Schedule(
        visits, makespan, makespan if makespan < lower_bound * (1 + 1e-9) else lower_bound
    )
