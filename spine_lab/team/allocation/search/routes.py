"""Changes the candidate plan's routes, and keeps or undoes the changes.

A change costs the same however long its route is, unless the robot has loads or recharges.
"""

import math
from typing import Any

from spine_lab.team.allocation.search.charging import plan_recharges
from spine_lab.team.allocation.search.state import NONE, STARTS, TAILS, State
from spine_lab.team.allocation.search.timing import outdate, travel

UNPLACED_S = 1e6
"""The violation that a task with no robot counts as."""


def misload(robot: Any, load: float) -> float:
    """Return how far a load is above a robot's capacity, or below nothing."""
    return float(max(load - robot.capacity, -load, 0.0))


def add(state: State, task: int, at: int) -> None:
    """Put a task into a route, after the node `at`."""
    node, before = state.nodes[task], state.nodes[at]
    _touch(state, task)
    node.robot = before.robot
    _link(state, task, before.next)
    _link(state, at, task)
    state.robots[node.robot].busy += node.duration


def remove(state: State, task: int) -> None:
    """Take a task out of its route, and add it to `state.removed`."""
    run, node = state.run[0], state.nodes[task]
    _touch(state, task)
    _link(state, node.previous, node.next)
    state.robots[node.robot].busy -= node.leg + node.duration
    node.robot, node.leg, node.next = NONE, 0.0, task
    node.charger, node.delay = NONE, 0.0
    _outdate_leg(state, task)
    state.removed[run.removed] = task
    run.removed += 1


def _link(state: State, at: int, onto: int) -> None:
    """Make a node's robot drive on to another. It need not drive home, unless robots return."""
    node = state.nodes[at]
    robot, leg = state.robots[node.robot], 0.0
    _touch(state, at)
    if onto != robot.home or (at != onto and state.run[0].returns):
        leg = travel(state, robot, at, onto)
    robot.busy += leg - node.leg
    node.next, node.leg, state.nodes[onto].previous = onto, leg, at
    robot.is_changed = robot.is_stale = True
    _outdate_leg(state, at)


def _touch(state: State, at: int) -> None:
    """Note a node's part in the current plan, before it is changed."""
    run, node = state.run[0], state.nodes[at]
    if not node.is_touched:
        node.current_next, node.current_robot = node.next, node.robot
        node.current_leg, node.current_charger = node.leg, node.charger
        node.current_delay, node.is_touched = node.delay, True
        state.touched[run.touched] = at
        run.touched += 1


def _outdate_leg(state: State, at: int) -> None:
    """Queue the times at both ends of a node's leg. A task in no route is its own next node."""
    if state.run[0].is_timed:
        outdate(state, TAILS, at, False)
        outdate(state, STARTS, state.nodes[at].next, False)


def measure_routes(state: State) -> None:
    """Work out the stops and the violation of each route that has changed."""
    run, nodes = state.run[0], state.nodes
    for number in range(len(state.robots)):
        robot = state.robots[number]
        if not robot.is_stale:
            continue
        misloaded = 0.0
        # An endless leg cannot be taken off the sum again.
        if run.load_weight or robot.recharges or not abs(robot.busy) < math.inf:
            at, load, robot.busy = robot.home, robot.load, 0.0
            while True:
                node = nodes[at]
                if robot.recharges:
                    _touch(state, at)
                    _outdate_leg(state, at)
                    node.charger, node.delay = NONE, 0.0
                robot.busy += node.leg + node.duration
                load += node.load
                misloaded += misload(robot, load)
                at = node.next
                if at == robot.home:
                    break
        short = max(robot.busy - robot.battery, 0.0) if robot.busy < math.inf else UNPLACED_S
        if robot.recharges and short > 0 and robot.busy < math.inf:
            short = plan_recharges(state, number)
        robot.violation, robot.is_stale = misloaded * run.load_weight + short, False


def settle(state: State, is_kept: bool) -> None:
    """Make the candidate the current plan, or else make it the same as the current plan again."""
    run, nodes = state.run[0], state.nodes
    for position in range(run.touched):
        at = state.touched[position]
        node = nodes[at]
        node.is_touched = False
        if not is_kept:
            node.next, node.robot = node.current_next, node.current_robot
            node.leg, node.charger = node.current_leg, node.current_charger
            node.delay, nodes[node.next].previous = node.current_delay, at
            _outdate_leg(state, at)
    run.touched = 0
    for number in range(len(state.robots)):
        robot = state.robots[number]
        robot.is_changed = False
        if is_kept:
            robot.current_busy, robot.current_violation = robot.busy, robot.violation
            robot.current_end = robot.end
        else:
            robot.busy, robot.violation = robot.current_busy, robot.current_violation
