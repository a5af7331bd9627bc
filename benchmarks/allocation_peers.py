"""Allocation under constraints in 1 s, against OR-Tools routing and CP-SAT in 10 s each.

    python benchmarks/allocation_peers.py [--seed N]

Both peers start from a valid schedule, without which they often find none; spine_lab does not get
it. The time to build their models is not counted. Each solver's routes are checked and timed by
`allocation_problems`, so the peers' rounding costs them nothing.
"""

import argparse
import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from allocation_problems import (
    Data,
    Routes,
    add_windows,
    can_do,
    checked_makespan,
    greedy_routes,
    mixed_team,
    numbers,
)

from spine_lab.team.allocation import Problem, Robot, Task, allocate

SECONDS, PEER_SECONDS, TICKS_PER_S = 1, 10, 100
NEAREST = 15
"""CP-SAT has arcs from each task to this many others, and those of the first schedule."""

KINDS = {"windows": (0, 0), "order": (0.3, 0), "all": (0.3, 0.1)}
"""The shares of tasks that follow another, and that are joint. All kinds have skills."""

CASES = [(50, 4, "windows"), (50, 4, "all"), (100, 6, "order"), (200, 10, "all")]
CASES += [(500, 20, "windows"), (500, 20, "all")]


def case(tasks: int, robots: int, kind: str, seed: int) -> tuple[Data, Routes]:
    """Return a problem, and valid routes for it."""
    data = mixed_team(tasks, robots, seed, *KINDS[kind])
    known = greedy_routes(data)
    if kind != "order":
        add_windows(data, known, seed)
    return data, known


class Ticks:
    """A problem in whole numbers, rounded to the safe side. Places: the tasks, then the starts."""

    def __init__(self, data: Data, known: Routes) -> None:
        tasks, robots = data["tasks"], data["robots"]
        points = np.array([task["at"] for task in tasks] + [robot["start"] for robot in robots])
        lengths = np.linalg.norm(points - points[:, None], axis=2)
        if not data["return_to_start"]:
            lengths[:, len(tasks) :] = 0
        self.durations = [task["duration"] * TICKS_PER_S for task in tasks]
        work = np.r_[self.durations, [0] * len(robots)][:, None]
        self.lags = {
            speed: (work + np.ceil(lengths / speed * TICKS_PER_S)).astype(int).tolist()
            for speed in {robot["speed"] for robot in robots}
        }
        self.horizon = math.ceil((checked_makespan(data, known) + 5) * TICKS_PER_S)
        self.windows = [
            (
                task.get("not_before", 0) * TICKS_PER_S,
                min(task.get("by", math.inf) * TICKS_PER_S, self.horizon) - duration,
            )
            for task, duration in zip(tasks, self.durations, strict=True)
        ]
        self.order = [(a, b) for b, task in enumerate(tasks) for a in numbers(task["after"])]
        self.pairs = [
            (a, b) for b, task in enumerate(tasks) for a in numbers(task.get("together_with", []))
        ]


def or_tools_routing(data: Data, known: Routes, seconds: float = PEER_SECONDS) -> Routes:
    """Return the routes of guided local search, on a time dimension with a span cost."""
    from ortools.constraint_solver import pywrapcp, routing_enums_pb2

    tasks, robots, ticks = data["tasks"], data["robots"], Ticks(data, known)
    homes = list(range(len(tasks), len(tasks) + len(robots)))
    manager = pywrapcp.RoutingIndexManager(len(tasks) + len(robots), len(robots), homes, homes)
    model = pywrapcp.RoutingModel(manager)
    solver, index = model.solver(), manager.NodeToIndex
    by_speed = {speed: model.RegisterTransitMatrix(lags) for speed, lags in ticks.lags.items()}
    transits = [by_speed[robot["speed"]] for robot in robots]
    for number, transit in enumerate(transits):
        model.SetArcCostEvaluatorOfVehicle(transit, number)
    model.AddDimensionWithVehicleTransits(transits, 2 * ticks.horizon, 2 * ticks.horizon, True, "t")
    time = model.GetDimensionOrDie("t")
    time.SetGlobalSpanCostCoefficient(2 * len(robots))
    for n, task in enumerate(tasks):
        time.CumulVar(index(n)).SetRange(*ticks.windows[n])
        able = [number for number, robot in enumerate(robots) if can_do(robot, task)]
        model.VehicleVar(index(n)).SetValues(able)
    for a, b in ticks.order:
        time.AddNodePrecedence(index(a), index(b), ticks.durations[a])
        solver.Add(time.CumulVar(index(b)) >= time.CumulVar(index(a)) + ticks.durations[a])
    for a, b in ticks.pairs:
        solver.Add(time.CumulVar(index(a)) == time.CumulVar(index(b)))
        solver.Add(model.VehicleVar(index(a)) != model.VehicleVar(index(b)))
    options = pywrapcp.DefaultRoutingSearchParameters()
    options.local_search_metaheuristic = (
        routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    )
    options.time_limit.FromMilliseconds(round(1000 * seconds))
    model.CloseModelWithParameters(options)
    first = model.ReadAssignmentFromRoutes([list(map(index, route)) for route in known], True)
    assert first, "the model refuses a valid schedule"
    solution, routes = model.SolveFromAssignmentWithParameters(first, options), []
    for number in range(len(robots)):
        routes.append([])
        at = model.Start(number)
        while not model.IsEnd(at := solution.Value(model.NextVar(at))):
            routes[-1].append(manager.IndexToNode(at))
    return routes


def cp_sat(data: Data, known: Routes, seconds: float = PEER_SECONDS) -> Routes:
    """Return the routes of CP-SAT with eight workers, on a circuit for each robot."""
    from ortools.sat.python import cp_model

    tasks, ticks, model = data["tasks"], Ticks(data, known), cp_model.CpModel()
    starts = [model.new_int_var(*window, "") for window in ticks.windows]
    makespan, does, circuits = model.new_int_var(0, ticks.horizon, ""), [], []
    for home, (robot, route) in enumerate(zip(data["robots"], known, strict=True), len(tasks)):
        lags, used = ticks.lags[robot["speed"]], set(pairwise([home, *route, home]))
        own = {n: model.new_bool_var("") for n, task in enumerate(tasks) if can_do(robot, task)}
        arcs = {arc: model.new_bool_var("") for arc in sorted({*_arcs(own, home, lags), *used})}
        model.add_circuit([(*arc, on) for arc, on in arcs.items()] + [(n, n, ~own[n]) for n in own])
        for (a, b), is_taken in arcs.items():
            model.add_hint(is_taken, (a, b) in used)
            if a != b:
                leaves, arrives = (
                    0 if a == home else starts[a],
                    makespan if b == home else starts[b],
                )
                model.add(arrives >= leaves + lags[a][b]).only_enforce_if(is_taken)
        for n, is_own in own.items():
            model.add_hint(is_own, n in route)
            model.add_implication(arcs[home, home], ~is_own)
        model.add(makespan >= sum(lags[a][b] * is_taken for (a, b), is_taken in arcs.items()))
        does.append(own)
        circuits.append(arcs)
    for n in range(len(tasks)):
        model.add_exactly_one(own[n] for own in does if n in own)
    for a, b in ticks.order:
        model.add(starts[b] >= starts[a] + ticks.durations[a])
    for a, b in ticks.pairs:
        model.add(starts[a] == starts[b])
        for own in does:
            model.add_at_most_one(own[n] for n in (a, b) if n in own)
    model.minimize(makespan)
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = seconds, 8
    solver.parameters.cp_model_probing_level = 0  # Probing would take all of the time.
    solver.parameters.max_presolve_iterations = 1
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return known
    routes = []
    for home, arcs in enumerate(circuits, len(tasks)):
        following, at = {a: b for (a, b), on in arcs.items() if solver.value(on)}, home
        routes.append([])
        while (at := following[at]) != home:
            routes[-1].append(at)
    return routes


def _arcs(own: dict[int, object], home: int, lags: list[list[int]]) -> Iterator[tuple[int, int]]:
    yield home, home
    for a in own:
        yield from ((home, a), (a, home))
        for b in sorted(own.keys() - {a}, key=lags[a].__getitem__)[:NEAREST]:
            yield from ((a, b), (b, a))


def as_problem(data: Data) -> Problem:
    """Return a problem in spine_lab's terms."""
    robots, tasks = [Robot(**r) for r in data["robots"]], [Task(**t) for t in data["tasks"]]
    return Problem(robots, tasks, data["return_to_start"])


def ours(data: Data, seed: int) -> Routes:
    """Return the routes of spine_lab."""
    routes = allocate(as_problem(data), SECONDS, seed).routes
    return [numbers([visit.task for visit in routes[robot["name"]]]) for robot in data["robots"]]


def main() -> None:
    """Print each solver's makespan on each case."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=200)
    seed = parser.parse_args().seed
    ours(case(50, 4, "all", seed - 1)[0], seed)  # Loads the compiled search.
    print("| Tasks | Robots | Kind | Greedy | Routing | CP-SAT | spine_lab | Against the better |")
    for number, (tasks, robots, kind) in enumerate(CASES):
        data, known = case(tasks, robots, kind, seed + number)
        found = known, or_tools_routing(data, known), cp_sat(data, known), ours(data, seed)
        *theirs, own = makespans = [checked_makespan(data, routes) for routes in found]
        cells = " | ".join(f"{makespan:.1f}" for makespan in makespans)
        print(
            f"| {tasks} | {robots} | {kind} | {cells} | {own / min(theirs) - 1:+.1%} |", flush=True
        )


if __name__ == "__main__":
    main()
