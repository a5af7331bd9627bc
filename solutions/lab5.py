"""Lab 5: allocation, from the LP to makespan."""

from itertools import pairwise

import cvxpy as cp
import numpy as np


def assign(costs):
    x = cp.Variable(costs.shape, nonneg=True)
    rules = [cp.sum(x, axis=1) == 1, cp.sum(x, axis=0) <= 1]
    cp.Problem(cp.Minimize(cp.sum(cp.multiply(costs, x))), rules).solve(solver="HIGHS")
    return x.value.argmax(axis=1)


def makespan(problem, routes):
    return max(
        sum(
            problem.travel(robot, place, task) + problem.durations[task]
            for place, task in pairwise([problem.home(robot), *tasks])
        )
        for robot, tasks in enumerate(routes)
    )


def least_longest(seconds, x):
    longest = cp.Variable()
    rules = [cp.sum(cp.multiply(seconds, x), axis=1) <= longest, cp.sum(x, axis=0) == 1]
    return cp.Problem(cp.Minimize(longest), rules).solve(solver="HIGHS")


def balance(seconds):
    x = cp.Variable(seconds.shape, boolean=True)
    least_longest(seconds, x)
    return x.value.argmax(axis=0)


def lower_bound(seconds):
    return least_longest(seconds, cp.Variable(seconds.shape, nonneg=True))


def route(problem):
    count = len(problem.tasks)
    # goes[robot][i, j]: straight from place i to task j. The last row stands for its start.
    goes = [cp.Variable((count + 1, count), boolean=True) for _ in problem.robots]
    ends = cp.Variable(count, nonneg=True)
    rules = [sum(cp.sum(own, axis=0) for own in goes) == 1]
    for robot, own in enumerate(goes):
        places = [*range(count), problem.home(robot)]
        legs = np.array([[problem.travel(robot, i, j) for j in range(count)] for i in places])
        legs += problem.durations
        big = (count + 1) * legs.max()
        rules += [cp.sum(own[-1]) <= 1, cp.sum(own[:-1], axis=1) <= cp.sum(own, axis=0)]
        for i, leaves in enumerate([*ends, 0]):
            rules.append(ends >= leaves + legs[i] - big * (1 - own[i]))
    cp.Problem(cp.Minimize(cp.max(ends)), rules).solve(solver="HIGHS")
    in_time = np.argsort(ends.value)
    return [[task for task in in_time if own.value[:, task].sum() > 0.5] for own in goes]
