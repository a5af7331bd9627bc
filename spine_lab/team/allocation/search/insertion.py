"""Puts a task where it is estimated to cost least."""

import math
from typing import Any

from spine_lab.team.allocation.search.routes import add, misload
from spine_lab.team.allocation.search.scoring import overtime
from spine_lab.team.allocation.search.state import NONE, RANDOM_MODULUS, STARTS, TAILS, State
from spine_lab.team.allocation.search.timing import travel, update, would_deadlock

NEAR = 10
"""The near places are those beside this many tasks, and at the ends of a few routes."""

VIOLATION_WEIGHT, BLINK_COST = 1e8, 1e15


def uniform(run: Any) -> float:
    """Return a random number between 0 and 1, from Park and Miller's generator."""
    run.random = run.random * 48271 % RANDOM_MODULUS
    return float(run.random * (1 / RANDOM_MODULUS))


def insert(state: State, task: int, blink: float, everywhere: bool) -> bool:
    """Insert a task, passing over each place with the chance `blink`. Return whether it has one.

    The near places are tried first, and the rest only if it would break a rule at each of those.
    """
    run, nodes = state.run[0], state.nodes
    node, best, choice, is_valid = nodes[task], math.inf, NONE, False
    for kind in range(STARTS, TAILS + 1):
        update(state, kind)
    tied_to, is_fetched = _ties(nodes, node)
    if node.load:
        _find_overloads(state, node.load, tied_to, is_fetched)
    for tries_all in range(everywhere, 2):
        for spot in range(len(nodes) if tries_all else _list_near_places(state, task)):
            at = spot if tries_all else state.places[spot]
            robot = nodes[at].robot
            if (
                robot == NONE
                or not state.able[task, robot]
                or (tied_to != NONE and robot != tied_to)
            ):
                continue
            cost, violation = _estimate(state, task, at, best)
            if cost < best and uniform(run) < blink:
                cost += BLINK_COST
            if cost < best and not (node.is_linked and would_deadlock(state, task, at)):
                best, choice, is_valid = cost, at, not violation
        if is_valid:
            break
    if choice != NONE:
        add(state, task, choice)
    return choice != NONE


def _list_near_places(state: State, task: int) -> int:
    """Fill `state.places` with the nodes that a task might follow, and return how many."""
    nodes, places, count = state.nodes, state.places, 0
    for near in range(1, state.nearest.shape[1]):
        at = state.nearest[task, near]
        if nodes[at].robot != NONE:
            places[count], places[count + 1] = at, nodes[at].previous
            count += 2
            if count == 2 * NEAR:
                break
    for number in range(len(state.robots)):
        robot = state.robots[number]
        if robot.is_changed or number == state.run[0].idlest:
            places[count], places[count + 1] = robot.home, nodes[robot.home].previous
            count += 2
    return count


def _estimate(state: State, task: int, at: int, limit: float) -> tuple[float, float]:
    """Return the cost and the violation of a task after `at`, unless it costs over `limit`."""
    run, node, before = state.run[0], state.nodes[task], state.nodes[at]
    robot = state.robots[before.robot]
    there, onward = travel(state, robot, at, task), 0.0
    if run.returns or before.next != robot.home:
        onward = travel(state, robot, task, before.next)
    added = there + node.duration + onward - before.leg
    cost = robot.price * added
    if not cost < limit:
        return math.inf, math.inf
    violation = run.load_weight * before.overload if node.load else 0.0
    if robot.recharges:
        onward += robot.recharge_time * (_stops(robot, added) - _stops(robot, 0.0))
    elif robot.busy + added > robot.battery:
        violation += min(robot.busy + added - robot.battery, added)
    if run.is_timed:
        # The ends are those of the longest paths through this place, with the task and without.
        lead, leaves = state.nodes[node.lead], state.nodes[before.lead].start + before.duration
        start = max(lead.start, leaves + before.delay + there)
        end = arrives = min(start, lead.due) + node.duration + onward
        old_end = leaves + before.delay + before.leg
        violation, cost = violation + _lateness(lead, start), cost + _priority_cost(lead, start)
        if before.next != robot.home:
            after = state.nodes[state.nodes[before.next].lead]
            old_end, end = after.start + after.tail, max(arrives, after.start) + after.tail
            violation += _lateness(after, arrives)
            cost += _priority_cost(after, arrives)
        end = max(end, start + lead.tail)
    else:
        old_end = robot.free_at + robot.busy
        end = old_end + added
    cost += overtime(run, end) - (0.0 if before.next == at else overtime(run, old_end))
    return cost + VIOLATION_WEIGHT * violation, violation


def _priority_cost(lead: Any, start: float) -> float:
    """Return what a later start of some task would cost those with a priority."""
    return float(lead.pressure * max(start - lead.harmless, 0.0))


def _stops(robot: Any, added: float) -> float:
    """Return the fewest recharges that a robot's route would take with more work."""
    short = robot.busy + added - robot.battery
    return float(-(-short // max(robot.full_battery, 1.0))) if short > 0 else 0.0


def _lateness(lead: Any, start: float) -> float:
    """Return by how much more a deadline would be missed, with a later start of some task."""
    return float(max(start - max(lead.latest, lead.start) - 1e-9, 0.0))


def _ties(nodes: Any, node: Any) -> tuple[int, bool]:
    """Return the robot that a task must have, and whether its put-down is yet to be inserted."""
    robot, is_fetched, task = NONE, False, node.anchor
    while task != NONE:
        other = nodes[task]
        if other.tie == node.tie:
            robot = max(robot, other.robot)
            is_fetched |= other.robot == NONE and other.load < 0 < node.load
        task = other.next_joined
    return robot, is_fetched


def _find_overloads(state: State, load: float, tied_to: int, is_fetched: bool) -> None:
    """Set each node's `overload`. What is fetched can be put down at once, so it need not last."""
    nodes = state.nodes
    for number in range(max(tied_to, 0), len(state.robots) if tied_to == NONE else tied_to + 1):
        robot = state.robots[number]
        at, onward = nodes[robot.home].next, 0.0
        nodes[robot.home].carried = robot.load
        while at != robot.home:
            nodes[at].carried = nodes[nodes[at].previous].carried + nodes[at].load
            at = nodes[at].next
        while True:
            at = nodes[at].previous
            node = nodes[at]
            here = misload(robot, node.carried + load)
            node.overload = here + onward
            if at == robot.home:
                break
            if not is_fetched:
                onward += here - misload(robot, node.carried)
