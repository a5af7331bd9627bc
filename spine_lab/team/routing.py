"""Builds an allocation problem from subtasks, over real path lengths, and solves it."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal, get_args

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.robot import Subtask
from spine_lab.engine.errors import InputError
from spine_lab.team import allocation
from spine_lab.team.allocation.problem import Matrix
from spine_lab.team.allocation.rounds import one_round
from spine_lab.team.member import TeamMember
from spine_lab.team.refinement.behaviours import INSPECT_S, MAP_S

Method = Literal["makespan", "rounds", "rounds_by_distance", "model"]
METHODS: tuple[Method, ...] = get_args(Method)

MOVES, EXACT_TASKS = 100, 5
"""Allocation reruns after every result, so it gets a small, fixed number of search moves.

Only a mission's first problem is solved exactly, and only up to EXACT_TASKS tasks.
"""

OFF_ROAD_FACTOR = 2.0
"""Where no known road leads, a path is estimated at this multiple of the straight line."""


def _duration(subtask: Subtask) -> float:
    return {"ugv_inspect": INSPECT_S + 3, "ugv_navigate": 0.0}.get(subtask.function, MAP_S)


def target_position(subtask: Subtask, graph: SemanticGraph) -> Point:
    """Return the position that a robot must reach for a subtask."""
    return subtask.point or graph[graph.region_of(subtask.node)]["coords"]


def build_problem(
    subtasks: Sequence[Subtask],
    able: Mapping[str, Sequence[str]],
    members: Sequence[TeamMember],
    graph: SemanticGraph,
) -> allocation.Problem:
    """Return the allocation problem. A busy robot starts where and when its subtask ends.

    `able` lists, by subtask, the robots that can do it; each has that subtask's id as a skill.
    """
    ids = {subtask.id for subtask in subtasks}
    tasks = [
        allocation.Task(
            name=s.id,
            at=target_position(s, graph),
            duration=_duration(s),
            skills=[s.id],
            after=[a for a in s.after if a in ids],
        )
        for s in subtasks
    ]
    robots = [
        allocation.Robot(
            name=m.capabilities.name,
            start=target_position(m.current.subtask, graph) if m.current else m.position,
            speed=m.capabilities.speed,
            skills=[name for name in able if m.capabilities.name in able[name]],
            battery=m.battery_s,
        )
        for m in members
    ]
    places = np.array([*(task.at for task in tasks), *(robot.start for robot in robots)])
    shared: dict[object, Matrix] = {}
    lengths = {}
    for number, (member, robot) in enumerate(zip(members, robots, strict=True), start=len(tasks)):
        kind = member.capabilities.flies, member.capabilities.crosses
        if kind not in shared:
            shared[kind] = _path_lengths(places, member, graph)
        lengths[robot.name] = shared[kind]
        if member.current:
            # Charge the rest of the current subtask as extra distance from this robot's start.
            ahead = 1.2 * math.dist(member.position, robot.start)
            shared[kind][number, : len(tasks)] += (
                ahead + _duration(member.current.subtask) * robot.speed
            )
    return allocation.Problem(robots, tasks, lengths=lengths)


def _path_lengths(places: Matrix, member: TeamMember, graph: SemanticGraph) -> Matrix:
    x, y = places.T
    straight: Matrix = np.hypot(x - x[:, None], y - y[:, None])
    if member.capabilities.flies:
        return straight
    roads = graph.roads(member.capabilities.crosses)
    numbers = {name: number for number, name in enumerate(roads)}
    regions = [graph.nearest_region(place) for place in places.tolist()]
    edges = np.array(
        [(numbers[a], numbers[b], w + 1e-9) for a, b, w in roads.edges(data="weight")]
    ).reshape(-1, 3)
    network = csr_array((edges[:, 2], edges[:, :2].T.astype(np.int32)), shape=(len(numbers),) * 2)
    at = [numbers[region] for region in regions]
    to_region = np.hypot(*(places - [graph[region]["coords"] for region in regions]).T)
    by_road = dijkstra(network, directed=False, indices=at)[:, at] + to_region + to_region[:, None]
    np.fill_diagonal(by_road, 0)
    return np.where(np.isfinite(by_road), by_road, OFF_ROAD_FACTOR * straight)


def solve_routes(
    problem: allocation.Problem, method: Method, ready: Sequence[str], is_first: bool
) -> list[list[int]]:
    """Return each robot's task indices, in order. `ready` names tasks that wait for none."""
    numbers = {task.name: number for number, task in enumerate(problem.tasks)}
    robots = range(len(problem.robots))
    if method == "model":
        return [[task for task in problem.order if problem.able[robot, task]] for robot in robots]
    if method == "makespan":
        exact = EXACT_TASKS if is_first else 0
        with suppress(InputError):  # If the batteries do not last for all, do what can be done now.
            schedule = allocation.allocate(problem, math.inf, moves=MOVES, exact_tasks=exact)
            return [
                [numbers[visit.task] for visit in visits] for visits in schedule.routes.values()
            ]
    places, first = [problem.home(robot) for robot in robots], [numbers[name] for name in ready]
    pairs = dict(one_round(problem, places, first, method != "rounds")) if first else {}
    return [[pairs[robot]] if robot in pairs else [] for robot in robots]
