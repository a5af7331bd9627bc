"""The search's tables. Tasks and the robots' starts are nodes, and a route is a ring of them."""

import random
from functools import reduce
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from spine_lab.team.allocation.problem import Problem, distinct, joined
from spine_lab.team.allocation.schedule import Routes

NONE = -1
NEIGHBOURS, MAX_LABELS, RANDOM_MODULUS = 60, 12, 2**31 - 1

PRIORITY_WEIGHT, MAX_PRIORITY_WEIGHT = 30.0, 1e6
"""In choosing where a task goes, a second at one priority counts as this many at the next."""

CANDIDATE, CURRENT, BEST = range(3)
"""The rows of `State.scores`."""

STARTS, TAILS = range(2)
"""The times that follow from earlier tasks, and those that follow from later ones."""

NODE = np.dtype(
    [
        # Its place in a route.
        ("next", np.int32),
        ("previous", np.int32),
        ("robot", np.int32),
        ("x", float),
        ("y", float),
        ("leg", float),  # The time to drive straight to the next node.
        ("charger", np.int32),  # Where the robot recharges on that leg.
        ("delay", float),  # The time that this adds.
        ("duration", float),
        ("is_touched", bool),  # Whether it may differ from its part in the current plan.
        *((f"current_{name}", np.int32) for name in ("next", "robot", "charger")),
        *((f"current_{name}", float) for name in ("leg", "delay")),
        ("best_next", np.int32),
        ("best_charger", np.int32),
        # The rest of the task.
        ("not_before", float),
        ("by", float),
        ("due", float),  # The latest start that keeps its deadline, and those of its partners.
        ("load", float),
        ("level", np.int32),  # The column of its priority in the scores, or 0 for the lowest.
        ("weight", float),  # Of that priority.
        ("is_linked", bool),  # Whether it comes before, after or together with another.
        ("lead", np.int32),  # The first of the tasks that start together, which has their times.
        ("next_together", np.int32),
        ("tie", np.int32),  # The first of the tasks that share a robot.
        ("anchor", np.int32),  # The first of the tasks that are joined in either way.
        ("next_joined", np.int32),
        ("rank", np.int32),  # In a topological order.
        ("remoteness", float),
        # Its times, and other working values.
        ("start", float),
        ("unhurried", float),  # Its start, if late tasks delayed those after them.
        ("late", float),  # By how much its start would be after `due`.
        ("tail", float),  # The longest path from its start to the end of the schedule.
        ("latest", float),  # The latest start that makes nothing later than is allowed.
        ("harmless", float),  # The latest start that delays no task with a priority.
        ("pressure", float),  # The weight of the tasks that a later start would delay.
        ("visit", int),  # The last call of `_waits_for` that came by.
        ("carried", float),
        ("overload", float),  # What inserting that task after it adds to `misload`.
        ("sort_key", float),
    ],
    align=True,
)

ROBOT = np.dtype(
    [
        ("home", int),
        ("paths", int),  # Its matrix in `State.lengths`, or NONE for straight lines.
        ("pace", float),  # Seconds per metre.
        ("free_at", float),
        ("battery", float),
        ("full_battery", float),
        ("capacity", float),
        ("load", float),
        ("recharges", bool),
        ("recharge_time", float),  # From empty, at the quickest charger.
        ("busy", float),  # Its driving and work, without recharging.
        ("violation", float),  # Of its battery and its capacity.
        ("end", float),
        ("price", float),  # Of a second of its time. See `scoring`.
        *((f"current_{name}", float) for name in ("busy", "violation", "end")),
        ("is_changed", bool),  # From the current plan.
        ("is_stale", bool),  # Whether its route has changed since it was measured.
    ],
    align=True,
)

CHARGER = np.dtype([("place", int), ("duration", float), ("pace", float)])

LABEL = np.dtype(
    [
        ("parent", int),
        ("charger", int),
        *((name, float) for name in ("delay", "time", "battery", "short", "violation", "urgency")),
    ]
)
"""One way to have come some way along a route. See `charging`."""

QUEUE = np.dtype([("first", int), ("length", int)])

RUN = np.dtype(
    [
        *((name, int) for name in ("tasks", "move", "moves", "random", "visit")),
        *((name, int) for name in ("unplaced", "removed", "touched")),  # Numbers of nodes.
        *((name, int) for name in ("worst", "idlest")),  # Robots of the current plan.
        *((name, float) for name in ("good_enough", "load_weight", "work")),
        *((name, float) for name in ("temperature", "target", "stiffness")),  # See `scoring`.
        ("returns", bool),
        ("is_timed", bool),  # Whether a robot's finish is more than the sum of its route.
    ],
    align=True,
)


class State(NamedTuple):
    """A problem, a candidate plan for it, the current and the best plan, and working space."""

    run: Any
    nodes: Any
    robots: Any
    chargers: Any
    labels: Any
    lengths: Any
    able: Any
    """Whether each place (row) is open to each robot (column)."""
    nearest: Any
    links: Any
    """The tasks to which the order passes on a change of `STARTS` (row 0) or of `TAILS` (row 1)."""
    spans: Any
    """Where each task's part of those rows begins."""
    queues: Any
    queued: Any
    is_queued: Any
    stack: Any
    places: Any
    touched: Any
    removed: Any
    scores: Any
    """For each plan: its violation, the sum of ends at each priority, and its makespan."""


def initial_state(problem: Problem, moves: int, good_enough: float, seed: int) -> State:
    """Return the tables for a problem, with no task in any route."""
    count, size = len(problem.tasks), len(problem.points)
    matrices = {id(matrix): matrix for matrix in problem.lengths}
    given = [key for key, matrix in matrices.items() if matrix is not problem.straight]
    lengths = np.array([matrices[key] for key in given], float, order="C").reshape(-1, size, size)
    able = np.zeros((len(problem.robots), size), bool)
    able[:, :count] = problem.able
    for robot, chargers in enumerate(problem.usable_chargers):
        able[robot, list(chargers)] = True
    robots = _table(
        ROBOT,
        home=range(count, count + len(problem.robots)),
        paths=[given.index(id(m)) if id(m) in given else NONE for m in problem.lengths],
        pace=[1 / robot.speed for robot in problem.robots],
        free_at=[robot.free_at for robot in problem.robots],
        price=1,
        battery=problem.batteries,
        full_battery=problem.full_batteries,
        capacity=problem.capacities,
        load=[robot.load for robot in problem.robots],
        recharges=list(map(bool, problem.usable_chargers)),
        recharge_time=[
            min((c.time_to_gain(full) for c in chargers.values()), default=0)
            for chargers, full in zip(problem.usable_chargers, problem.full_batteries, strict=True)
        ],
    )
    nodes, (order, spans) = _nodes(problem), _links(problem)
    homes = slice(count, count + len(robots))
    nodes["start"][homes] = nodes["unhurried"][homes] = robots["free_at"]
    leads = [task for task in problem.order if problem.together[task][0] == task]
    queued = np.zeros((2, count), int)
    queued[:, : len(leads)] = leads, leads[::-1]
    links = [problem.levels, *problem.before, distinct(problem.together)]
    limits = [problem.releases, problem.deadlines < np.inf, robots["recharges"]]
    run = _table(
        RUN,
        tasks=[count],
        moves=moves,
        random=random.Random(seed).randrange(1, RANDOM_MODULUS),
        unplaced=count,
        good_enough=-1 if problem.levels else good_enough * (1 + 1e-9),
        load_weight=100 / abs(problem.loads).max() if problem.loads.any() else 0,
        work=sum(problem.durations),
        returns=problem.return_to_start,
        is_timed=any(links) or any(limit.any() for limit in limits),
    )
    return State(
        run,
        nodes,
        robots,
        _table(
            CHARGER,
            place=[problem.places[charger.name] for charger in problem.chargers],
            duration=[charger.duration for charger in problem.chargers],
            pace=[1 / charger.rate if charger.rate else 0 for charger in problem.chargers],
        ),
        np.zeros((count + 3) * MAX_LABELS if problem.chargers else 0, LABEL),
        lengths,
        able.T.copy(),
        _nearest(reduce(np.minimum, matrices.values())[:count, :count]),
        order,
        spans,
        queues=_table(QUEUE, length=[len(leads) * run["is_timed"][0]] * 2),
        queued=queued,
        is_queued=np.tile(nodes["lead"][:count] == np.arange(count), (2, 1)),
        stack=np.zeros(count, int),
        places=np.zeros(2 * (NEIGHBOURS + len(robots)), int),
        touched=np.zeros(len(nodes), int),
        removed=np.zeros(count, int),
        scores=np.full((3, len(problem.levels) + 2), np.inf),
    )


def _table(dtype: Any, **columns: Any) -> Any:
    """Return a table with as many rows as its first column."""
    table = np.zeros(len(next(iter(columns.values()))), dtype)
    for name, column in columns.items():
        table[name] = column
    return table


def _nodes(problem: Problem) -> Any:
    """Return the nodes: one for each place."""
    count, own = len(problem.tasks), np.arange(len(problem.points))
    nodes = _table(NODE, next=own, previous=own, lead=own, charger=NONE, by=np.inf)
    nodes["x"], nodes["y"], nodes["robot"] = *problem.points.T, NONE
    nodes["robot"][count : count + len(problem.robots)] = range(len(problem.robots))
    nodes["next_together"] = nodes["next_joined"] = NONE
    tasks = nodes[:count]
    tasks["duration"], tasks["load"] = problem.durations, problem.loads
    tasks["not_before"], tasks["by"] = problem.releases, problem.deadlines
    tasks["remoteness"] = problem.lengths[0][problem.home(0), :count]
    factor = min(PRIORITY_WEIGHT, MAX_PRIORITY_WEIGHT ** (1 / max(len(problem.levels), 1)))
    for number, level in enumerate(problem.levels):
        tasks["level"][level] = number + 1
        tasks["weight"][level] = factor ** (len(problem.levels) - number)
    groups = distinct(problem.together) + distinct(problem.same_robot)
    either = joined(count, ((group[0], task) for group in groups for task in group))
    tasks["tie"] = [group[0] for group in problem.same_robot]
    for first, link, members in (
        ("lead", "next_together", problem.together),
        ("anchor", "next_joined", either),
    ):
        tasks[first] = [group[0] for group in members]
        for group in distinct(members):
            tasks[link][group[:-1]] = group[1:]
    tasks["due"] = np.inf
    np.minimum.at(tasks["due"], tasks["lead"], tasks["by"] - tasks["duration"])
    # Of tasks that start together, the one that fewest robots can do chooses its robot first.
    position = np.argsort(problem.order)[tasks["lead"]]
    tasks["rank"] = np.argsort(np.lexsort((problem.able.sum(axis=0), position)))
    linked = [task for task, earlier in enumerate(problem.before) if earlier]
    for others in (*problem.before, *distinct(problem.together)):
        linked += others
    tasks["is_linked"][linked] = True
    return nodes


def _links(problem: Problem) -> tuple[Any, Any]:
    """Return `State.links` and `State.spans`."""
    pairs = [(a, b) for b, earlier in enumerate(problem.before) for a in earlier]
    earlier, later = np.array(pairs, int).reshape(-1, 2).T
    by_earlier, tasks = earlier.argsort(kind="stable"), np.arange(len(problem.tasks) + 1)
    spans = [np.searchsorted(column, tasks) for column in (earlier[by_earlier], later)]
    return np.array([later[by_earlier], earlier], order="C"), np.array(spans)


def _nearest(lengths: Any) -> Any:
    """Return each task's nearest tasks in order, starting with itself."""
    nearest = np.zeros((len(lengths), min(NEIGHBOURS, len(lengths))), np.int32)
    last = nearest.shape[1] - 1
    for task, row in enumerate(map(np.array, lengths)):
        row[task] = -1
        # A stable sort breaks ties in the same way on every processor, which argpartition does not.
        (near,) = (row <= np.partition(row, last)[last]).nonzero()
        nearest[task] = near[row[near].argsort(kind="stable")[: last + 1]]
    return nearest


def uncompiled(state: State) -> State:
    """Return the tables as Python's own objects, which it reads far faster than numpy's."""

    def convert(table: Any) -> Any:
        if not (names := table.dtype.names):
            return table.data
        return [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in table.tolist()]

    return State(*map(convert, state))


def best_routes(problem: Problem, state: State) -> Routes:
    """Return the routes of the best plan, with their chargers."""
    nodes = state.nodes.view(np.recarray) if isinstance(state.nodes, np.ndarray) else state.nodes
    routes: Routes = []
    for home in map(problem.home, range(len(problem.robots))):
        node, route = nodes[home], list[int]()
        while home not in route[-1:]:
            route += [int(node.best_charger), int(node.best_next)]
            node = nodes[route[-1]]
        routes.append([place for place in route[:-1] if place != NONE])
    return routes
