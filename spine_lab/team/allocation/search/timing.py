"""Keeps the times of a plan in which robots wait. Only those that a change reaches are renewed.

Tasks that start together have their times in their lead. Those in no route keep their order.
"""

import math
from typing import Any

from spine_lab.team.allocation.search.state import NONE, STARTS, TAILS, State


def travel(state: State, robot: Any, origin: int, destination: int) -> float:
    """Return a robot's driving time between two nodes."""
    if robot.paths != NONE:
        return float(state.lengths[robot.paths, origin, destination] * robot.pace)
    # On a large problem, this is quicker than fetching it from a matrix.
    one, other = state.nodes[origin], state.nodes[destination]
    x, y = one.x - other.x, one.y - other.y
    return float(math.sqrt(x * x + y * y) * robot.pace)


def outdate(state: State, kind: int, at: int, is_first: bool) -> None:
    """Queue a task to have its `STARTS` or its `TAILS` worked out again."""
    queue, count = state.queues[kind], state.run[0].tasks
    lead = state.nodes[at].lead
    if lead >= count or state.is_queued[kind, lead]:
        return
    if is_first:
        position = queue.first = (queue.first or count) - 1
    else:
        position = queue.first + queue.length
    state.queued[kind, position - count if position >= count else position] = lead
    state.is_queued[kind, lead] = True
    queue.length += 1


def update(state: State, kind: int) -> None:
    """Empty one queue. A change runs along its route first, and then on to the other routes."""
    queue, count = state.queues[kind], state.run[0].tasks
    while queue.length:
        task = state.queued[kind, queue.first]
        queue.first = queue.first + 1 if queue.first + 1 < count else 0
        queue.length -= 1
        state.is_queued[kind, task] = False
        if not (_renew_start(state, task) if kind == STARTS else _renew_tail(state, task)):
            continue
        while task != NONE:
            node = state.nodes[task]
            if node.robot != NONE:
                outdate(state, kind, node.next if kind == STARTS else node.previous, True)
            for link in range(state.spans[kind, task], state.spans[kind, task + 1]):
                outdate(state, kind, state.links[kind, link], False)
            task = node.next_together


def _renew_start(state: State, first: int) -> bool:
    """Set a lead's earliest start, and return whether that has changed.

    A late task counts as in time for those after it, so one fault is counted once.
    """
    nodes, task, start, unhurried = state.nodes, first, 0.0, 0.0
    while task != NONE:
        node, end = nodes[task], state.spans[TAILS, task + 1]
        start = max(start, node.not_before)
        for link in range(state.spans[TAILS, task], end + (node.robot != NONE)):
            before = nodes[state.links[TAILS, link] if link < end else node.previous]
            lag = before.duration + (0.0 if link < end else before.leg + before.delay)
            start = max(start, nodes[before.lead].start + lag)
            unhurried = max(unhurried, nodes[before.lead].unhurried + lag)
        task = node.next_together
    lead, unhurried = nodes[first], max(unhurried, start)
    lead.late, start = max(start - lead.due, 0.0), min(start, lead.due)
    if start == lead.start and unhurried == lead.unhurried:
        return False
    lead.start, lead.unhurried = start, unhurried
    if lead.pressure:
        outdate(state, TAILS, first, False)
    return True


def _renew_tail(state: State, first: int) -> bool:
    """Set what a later start of a lead would do to those after it. Return whether that changed."""
    nodes, task, lead = state.nodes, first, state.nodes[first]
    tail, latest, harmless, weight, pressure = 0.0, lead.due, math.inf, 0.0, 0.0
    while task != NONE:
        node = nodes[task]
        onward, end = node.duration + node.leg + node.delay, state.spans[STARTS, task + 1]
        tail, weight = max(tail, onward), weight + node.weight
        for link in range(state.spans[STARTS, task], end + (node.robot != NONE)):
            later = state.links[STARTS, link] if link < end else node.next
            if later < state.run[0].tasks:
                other, lag = nodes[nodes[later].lead], node.duration if link < end else onward
                tail, latest = max(tail, lag + other.tail), min(latest, other.latest - lag)
                harmless = min(harmless, other.harmless - lag)
                pressure = max(pressure, other.pressure)
        task = node.next_together
    harmless, pressure = lead.start if weight else harmless, weight + pressure
    is_same = tail == lead.tail and latest == lead.latest
    is_same = is_same and harmless == lead.harmless and pressure == lead.pressure
    lead.tail, lead.latest, lead.harmless, lead.pressure = tail, latest, harmless, pressure
    return not is_same


def would_deadlock(state: State, task: int, at: int) -> bool:
    """Return whether a task would wait for itself if it came after the node `at`."""
    return _waits_for(state, at, task) or _waits_for(state, task, state.nodes[at].next)


def _waits_for(state: State, later: int, earlier: int) -> bool:
    """Return whether a node's start depends on another's, through routes, order or meetings."""
    run, nodes, stack = state.run[0], state.nodes, state.stack
    later, stack[0], depth = nodes[later].lead, nodes[earlier].lead, 1
    if max(later, stack[0]) >= run.tasks:
        return False
    run.visit += 1
    while depth:
        depth -= 1
        task = stack[depth]
        if task == later:
            return True
        if nodes[task].unhurried > nodes[later].unhurried:
            continue
        while task != NONE:
            node, end = nodes[task], state.spans[STARTS, task + 1]
            for link in range(state.spans[STARTS, task], end + (node.robot != NONE)):
                other = nodes[state.links[STARTS, link] if link < end else node.next].lead
                if other < run.tasks and nodes[other].visit != run.visit:
                    nodes[other].visit, stack[depth] = run.visit, other
                    depth += 1
            task = node.next_together
    return False
