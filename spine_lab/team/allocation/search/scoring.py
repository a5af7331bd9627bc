"""Scores a candidate plan.

The makespan alone is flat under most moves. So the search lowers a cost, which is a sum over the
robots: each one's busy time at a price, and the square of its time beyond a target. A robot that
ends later than the others grows dearer until it does not, as in an augmented Lagrangian.

The unit of the constants is about the mean time of one drive in the current plan.
"""

import math
from typing import Any

from spine_lab.team.allocation.search.routes import UNPLACED_S, measure_routes
from spine_lab.team.allocation.search.state import CANDIDATE, NONE, STARTS, State
from spine_lab.team.allocation.search.timing import update

TEMPERATURE, STIFFNESS, MARGIN = (12.0, 0.15), (0.15, 7.0), (5.0, 0.7)
"""At the start and at the end. The margin is how far the target is under the mean end."""

PRICE_RATE, LOWEST_PRICE = 0.3, 0.04
"""By what share a price changes in as many moves as there are tasks, and its floor. 1 is usual."""

SLACK_STIFFENING = 1000
"""Where a few long trips set the makespan, the stiffness grows by this much more at the very end.

Prices cannot share out such trips: they only pass them from one robot to the next.
"""

WAIT_SHARE = 0.33
"""What a second of waiting or recharging costs, as a share of a busy one."""


def overtime(run: Any, end: float) -> float:
    """Return what it costs that a robot ends at some time."""
    beyond = max(end - run.target, 0.0)
    return float(run.stiffness * beyond * beyond)


def aim_at_makespan(state: State) -> None:
    """While the first plan is made, let time beyond its makespan cost far more than driving."""
    run, makespan = state.run[0], _find_ends(state) + 1e-3
    run.target, run.stiffness = 0.999 * makespan, 1e4 / makespan


def cool(state: State, progress: float) -> None:
    """Set the temperature, the target and the prices for the next move."""
    run, robots = state.run[0], state.robots
    busy, prices, mean_end, soonest = 0.0, 0.0, 0.0, math.inf
    for number in range(len(robots)):
        robot = robots[number]
        busy, prices = busy + robot.busy, prices + robot.price
        mean_end += robot.price * robot.current_end
        if robot.current_end < soonest:
            soonest, run.idlest = robot.current_end, number
    if not mean_end < math.inf:
        return
    mean_end /= prices
    unit = max(busy - 0.9 * run.work, 0.01 * mean_end, 1e-6) / run.tasks
    for number in range(len(robots)):
        robot = robots[number]
        excess = min(max((robot.current_end - mean_end) / unit, -3.0), 3.0)
        factor = len(robots) / prices * (1 + PRICE_RATE / run.tasks * excess)
        robot.price = max(robot.price * factor, LOWEST_PRICE)
    # A search with few moves for each task has no time to cool from the top.
    progress += (1 - progress) * 0.6 / (1 + run.moves / (30 * run.tasks))
    run.temperature = _between(TEMPERATURE, progress) * unit
    run.stiffness = _between(STIFFNESS, progress) / unit
    run.target = max(mean_end - _between(MARGIN, progress) * unit, run.good_enough)
    if busy < len(robots) * run.good_enough:
        run.stiffness *= SLACK_STIFFENING ** (progress**6)


def _between(ends: tuple[float, float], progress: float) -> float:
    return float(ends[0] * (ends[1] / ends[0]) ** progress)


def _find_ends(state: State) -> float:
    """Set when each robot ends, and return the makespan. One with no task does not count."""
    nodes, makespan = state.nodes, 0.0
    update(state, STARTS)
    for number in range(len(state.robots)):
        robot = state.robots[number]
        last = nodes[nodes[robot.home].previous]
        if nodes[robot.home].next == robot.home:
            robot.end = 0.0
        elif state.run[0].is_timed:
            robot.end = nodes[last.lead].start + last.duration + last.leg + last.delay
        else:
            robot.end = robot.free_at + robot.busy
        makespan = max(makespan, robot.end)
    return makespan


def score(state: State, unplaced: int) -> int:
    """Write the candidate's scores. Return a robot that breaks a rule, or else the slowest."""
    run, nodes, scores = state.run[0], state.nodes, state.scores
    measure_routes(state)
    makespan, violation, slowest, at_fault = _find_ends(state), unplaced * UNPLACED_S, 0, NONE
    for level in range(scores.shape[1]):
        scores[CANDIDATE, level] = 0.0
    for task in range(run.tasks if run.is_timed else 0):
        node = nodes[task]
        if node.level:
            scores[CANDIDATE, node.level] += nodes[node.lead].start + node.duration
        if node.late:
            violation, at_fault = violation + node.late, node.robot
    for number in range(len(state.robots)):
        robot = state.robots[number]
        violation += robot.violation
        at_fault = number if robot.violation > 1e-7 else at_fault
        slowest = number if robot.end == makespan else slowest
    scores[CANDIDATE, 0] = violation if violation > 1e-7 else 0.0
    scores[CANDIDATE, scores.shape[1] - 1] = makespan
    return slowest if at_fault == NONE else at_fault


def added_cost(state: State) -> float:
    """After `score`, return how much more the candidate costs than the current plan."""
    run, cost = state.run[0], 0.0
    for number in range(len(state.robots)):
        robot = state.robots[number]
        busier, later = robot.busy - robot.current_busy, robot.end - robot.current_end
        cost += robot.price * ((1 - WAIT_SHARE) * busier + WAIT_SHARE * later)
        cost += overtime(run, robot.end) - overtime(run, robot.current_end)
    return cost
