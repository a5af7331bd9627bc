"""A lower bound on the makespan, in seconds."""

import numpy as np

from spine_lab.team.allocation.problem import Problem
from spine_lab.team.allocation.tours import Tours


def lower_bound(problem: Problem) -> float:
    """Return the most of: the longest chain of tasks, a group's work, and the team's driving."""
    if not problem.tasks:
        return 0.0
    driving, _ = Tours(problem).bound(np.zeros(len(problem.tasks)))
    return max(_longest_chain(problem), _workload(problem), driving)


def _longest_chain(problem: Problem) -> float:
    """Return the critical path, giving each task to its fastest robot as if that were free."""
    robots = range(len(problem.robots))
    out = np.where(problem.able, [problem.earliest_starts(robot) for robot in robots], np.inf)
    back = np.array([problem.way_back(robot) for robot in robots])
    ends, bound = np.zeros(len(problem.tasks)), 0.0
    for task in problem.order:
        by_robot = np.maximum(out[:, task], ends[problem.before[task]].max(initial=0))
        by_robot += problem.durations[task]
        ends[task], bound = by_robot.min(), max(bound, (by_robot + back[:, task]).min())
    return float(bound)


def _workload(problem: Problem) -> float:
    """Return the highest mean load of any group of robots, over tasks that only it can do.

    Each task takes its duration, and at least the shortest way to it from anywhere.
    """
    count = len(problem.tasks)
    nearest, is_other = {}, ~np.eye(count, dtype=bool)
    for key, lengths in {id(matrix): matrix for matrix in problem.lengths}.items():
        nearest[key] = np.asarray(lengths[:count, :count], float).min(
            0, initial=np.inf, where=is_other
        )
    arrivals = [
        np.minimum(nearest[id(problem.lengths[number])] / robot.speed, problem.way_out(number))
        for number, robot in enumerate(problem.robots)
    ]
    work = np.where(problem.able, arrivals, np.inf).min(axis=0) + problem.durations
    distinct = {column.tobytes(): column for column in problem.able.T}
    groups = np.array([*list(distinct.values())[:200], problem.able.any(axis=1)])
    outsiders = (~groups).astype(np.float32) @ problem.able.astype(np.float32)
    return float(((outsiders == 0) @ work / groups.sum(axis=1)).max())
