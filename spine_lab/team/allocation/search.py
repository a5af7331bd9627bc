"""An anytime search: ruin a neighbourhood, recreate it, and accept the result as in annealing.

The ruin is the string removal of Christiaens and Vanden Berghe (2020).
"""

import math
import random
from collections.abc import Iterable

import numpy as np

from spine_lab.team.allocation.plans import OrderedPlan, Plan
from spine_lab.team.allocation.problem import Problem

LONGEST_STRING, MOST_ROUTES, NEIGHBOURS = 10, 4, 60
HOT, COLD = 0.02, 0.0003
"""The temperature at the start and at the end, as shares of the best cost so far."""


def search(problem: Problem, progress: Iterable[float], good_enough: float, seed: int) -> Plan:
    """Return the best plan found, making one move for each value from 0 to 1 in `progress`."""
    rng, count = random.Random(seed), len(problem.tasks)
    nearest = np.argsort(problem.lengths[0][:count, :count], axis=1)[:, :NEIGHBOURS].tolist()
    best = current = first_plan(problem)
    cost, finishes = current.cost(), current.finishes()
    best_score = (len(best.unplaced), max(finishes))
    for share in progress:
        if best_score <= (0, good_enough * (1 + 1e-9)):
            break
        candidate = current.copy()
        slowest = candidate.routes[finishes.index(max(finishes))]
        centre = rng.choice(slowest) if slowest and rng.random() < 0.3 else rng.randrange(count)
        removed = _ruin(candidate, [centre, *nearest[centre]], rng)
        rng.shuffle(removed)
        ordering = rng.random()
        if ordering < 0.5:  # By distance from the first robot: farthest first, or nearest.
            removed.sort(
                key=problem.lengths[0][problem.home(0)].__getitem__, reverse=ordering < 0.35
            )
        for task in removed:
            candidate.insert(task, rng)
        allowance = -best_score[1] * HOT * (COLD / HOT) ** share * math.log(1 - rng.random())
        new_cost = candidate.cost()
        if (len(candidate.unplaced), new_cost) < (len(current.unplaced), cost + allowance):
            current, cost, finishes = candidate, new_cost, candidate.finishes()
            score = (len(current.unplaced), max(finishes))
            if score < best_score:
                best, best_score = current, score
    return best


def first_plan(problem: Problem) -> Plan:
    """Return a greedy plan, which always takes the ready task that can start soonest."""
    plan = (OrderedPlan if any(problem.before) else Plan)(problem)
    robots = range(len(problem.robots))
    legs = np.where(problem.able, [problem.way_out(robot) for robot in robots], np.inf)
    reserves = np.array([problem.way_back(robot) for robot in robots]) + problem.durations
    free, charge = np.zeros(len(robots)), np.array(problem.batteries)
    ends = np.full(len(problem.tasks), np.inf)
    waiting = [set(earlier) for earlier in problem.before]
    released = np.array([np.inf if earlier else 0.0 for earlier in waiting])
    arrivals = legs.copy()
    for _ in problem.tasks:
        starts = np.maximum(arrivals, released)
        robot, task = map(int, np.unravel_index(starts.argmin(), starts.shape))
        if starts[robot, task] == np.inf:
            break
        plan.routes[robot].append(task)
        charge[robot] -= legs[robot, task] + problem.durations[task]
        free[robot] = ends[task] = starts[robot, task] + problem.durations[task]
        legs[robot] = problem.lengths[robot][task, : len(ends)] / problem.robots[robot].speed
        is_open = problem.able[robot] & (legs[robot] + reserves[robot] <= charge[robot])
        arrivals[robot] = np.where(is_open, free[robot] + legs[robot], np.inf)
        released[task] = np.inf
        for other in (other for other, earlier in enumerate(waiting) if task in earlier):
            waiting[other].remove(task)
            released[other] = np.inf if waiting[other] else ends[problem.before[other]].max()
    for robot in robots:
        plan.assign(robot, plan.routes[robot])
    plan.unplaced = np.flatnonzero(ends == np.inf).tolist()
    return plan


def _ruin(plan: Plan, near: list[int], rng: random.Random) -> list[int]:
    """Remove a string of tasks from each of a few routes that pass `near`, and return them."""
    owners = {task: robot for robot, route in enumerate(plan.routes) for task in route}
    removed, plan.unplaced = plan.unplaced, []
    untouched_routes = set(range(len(plan.routes)))
    for _ in range(rng.randint(1, MOST_ROUTES)):
        task = next((task for task in near if owners.get(task) in untouched_routes), None)
        if task is None:
            break
        robot = owners[task]
        untouched_routes.remove(robot)
        route = plan.routes[robot]
        size = rng.randint(1, min(len(route), LONGEST_STRING))
        start = min(max(route.index(task) - rng.randrange(size), 0), len(route) - size)
        string = route[start : start + size]
        removed += string
        plan.remove(robot, string)
    return removed
