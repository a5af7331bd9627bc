"""Chooses where a robot recharges along a given route, by dynamic programming.

A label is one way to have come as far as some task. Only those that no other beats are kept. They
know the route's own windows and priorities, but not how long the robot will wait for others.
"""

from typing import Any

from spine_lab.team.allocation.search.state import MAX_LABELS, NONE, State
from spine_lab.team.allocation.search.timing import travel


def plan_recharges(state: State, number: int) -> float:
    """Set the stops of a measured route, and return the seconds of battery that it still lacks."""
    nodes, labels, robot = state.nodes, state.labels, state.robots[number]
    label = labels[0]
    label.time, label.battery = robot.free_at, robot.battery
    label.short = label.violation = label.urgency = 0.0
    at, first, end = robot.home, 0, 1
    while True:
        onto, top = nodes[at].next, end
        may_stop = onto != robot.home or state.run[0].returns
        for option in range(NONE, len(state.chargers) if may_stop else 0):
            if option == NONE or state.able[state.chargers[option].place, number]:
                for parent in range(first, end):
                    _extend(state, robot, at, option, parent, labels[top])
                    top = _keep_unbeaten(labels, end, top)
        at, first, end = onto, end, top
        if at == robot.home:
            break
    best = first
    for other in range(first, end):
        if labels[other].urgency + labels[other].time < labels[best].urgency + labels[best].time:
            best = other
    short: float = labels[best].short
    while best:
        at, label = nodes[at].previous, labels[best]
        nodes[at].charger, nodes[at].delay, best = label.charger, label.delay, label.parent
    return short


def _extend(state: State, robot: Any, at: int, option: int, parent: int, label: Any) -> None:
    """Write the label for going on from a node to the next, by way of a charger or of none."""
    old, node = state.labels[parent], state.nodes[at]
    task, battery, short, onward = state.nodes[node.next], old.battery, 0.0, node.leg
    label.parent, label.charger, label.delay = parent, NONE, 0.0
    if option != NONE:
        charger = state.chargers[option]
        there = travel(state, robot, at, charger.place)
        onward = travel(state, robot, charger.place, node.next)
        short = max(there - battery, 0.0)
        charging = charger.duration + (robot.full_battery - battery + there) * charger.pace
        label.charger, label.delay = charger.place, there + charging + onward - node.leg
        battery = robot.full_battery
    battery -= onward + task.duration
    short += max(-battery, 0.0)
    label.time = max(old.time + node.leg + label.delay, task.not_before) + task.duration
    label.battery, label.short = max(battery, 0.0), old.short + short
    label.violation = old.violation + short + max(label.time - task.by, 0.0)
    label.urgency = old.urgency + task.weight * label.time


def _keep_unbeaten(labels: Any, first: int, new: int) -> int:
    """Add the label at `new` to those from `first` up to it, and return where they then end."""
    for other in range(first, new):
        if _beats(labels[other], labels[new]):
            return new
    end = first
    for other in range(first, new + 1):
        if other == new or not _beats(labels[new], labels[other]):
            if end == first + MAX_LABELS:  # Too many: the fuller battery is the safer one.
                if labels[other].battery <= labels[end - 1].battery:
                    break
                end -= 1
            old, kept = labels[other], labels[end]
            kept.parent, kept.charger, kept.delay = old.parent, old.charger, old.delay
            kept.time, kept.battery, kept.short = old.time, old.battery, old.short
            kept.violation, kept.urgency = old.violation, old.urgency
            end += 1
    return end


def _beats(one: Any, other: Any) -> bool:
    if not abs(one.violation - other.violation) <= 1e-9:
        return not other.violation < one.violation
    return bool(
        one.time <= other.time and one.battery >= other.battery and one.urgency <= other.urgency
    )
