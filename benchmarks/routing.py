"""Allocation against published min-max routing results, and its timekeeping at the largest size.

    python benchmarks/routing.py FOLDER [--release PATH]

FOLDER holds the files in PUBLISHED, from pengfeihe-angers/mTSP, which have no licence and so do not
ship here. The best values are those of He and Hao (Computers & Operations Research, 2022).
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from allocation_peers import as_problem
from allocation_problems import mixed_team, routing_instance
from trees import add_release_option, printed_by

from spine_lab.team.allocation import Problem, allocate, timed
from spine_lab.team.allocation.problem import MAX_ROBOTS, MAX_TASKS

SECONDS, SCALE, SEEDS = 10, 1000, range(100, 105)
PUBLISHED = {
    "mtsp51_3.txt": {3: 159.572, 5: 118.134, 10: 112.071},
    "rand100_3.txt": {3: 3031.95, 5: 2411.68, 10: 2299.16},
    "kroa200_3.txt": {3: 10748.09, 5: 7418.87, 10: 6223.22},
    "rat783_3.txt": {3: 3187.90, 5: 2006.46, 10: 1334.76},
}


IN_THE_RELEASE = """
import json, pathlib, allocation_problems
from spine_lab.team.allocation import Problem, Robot, Task, allocate
data = allocation_problems.routing_instance(pathlib.Path({path!r}), {robots})
problem = Problem([Robot(**r) for r in data["robots"]], [Task(**t) for t in data["tasks"]], True)
schedule = allocate(problem, 1)
print(json.dumps([schedule.makespan, schedule.lower_bound]))
"""


def or_tools(problem: Problem) -> float:
    """Return the longest tour of OR-Tools routing, with a span cost and guided local search.

    Of four ways to make the first solution, this one did best on rand100 with five robots. It is
    infinite if OR-Tools finds no tours in time.
    """
    from ortools.constraint_solver import pywrapcp, routing_enums_pb2

    depot, count = len(problem.tasks), len(problem.robots)
    lengths = (problem.lengths[0][: depot + 1, : depot + 1] * SCALE).round().astype(int)
    manager = pywrapcp.RoutingIndexManager(depot + 1, count, depot)
    model = pywrapcp.RoutingModel(manager)
    transit = model.RegisterTransitMatrix(lengths.tolist())
    model.SetArcCostEvaluatorOfAllVehicles(transit)
    model.AddDimension(transit, 0, int(lengths.max()) * depot, True, "length")
    model.GetDimensionOrDie("length").SetGlobalSpanCostCoefficient(100)
    options = pywrapcp.DefaultRoutingSearchParameters()
    options.first_solution_strategy = (
        routing_enums_pb2.FirstSolutionStrategy.LOCAL_CHEAPEST_COST_INSERTION
    )
    options.local_search_metaheuristic = (
        routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    )
    options.time_limit.seconds = SECONDS
    solution, routes = model.SolveWithParameters(options), []
    if solution is None:
        return math.inf
    for robot in range(count):
        routes.append([])
        index = model.Start(robot)
        while not model.IsEnd(index := solution.Value(model.NextVar(index))):
            routes[-1].append(manager.IndexToNode(index))
    return timed(problem, routes, 0).makespan


def against_published(folder: Path, releases: list[Path]) -> None:
    """Print each longest tour against the published one, and the bound as a share of the best."""
    columns = "| Instance | Robots | 1 s, median | 1 s, worst | 10 s | OR-Tools, 10 s | Bound |"
    print(columns + " Release, 1 s | Its bound |" * len(releases))
    for name, values in PUBLISHED.items():
        for robots, published in values.items():
            problem = as_problem(routing_instance(folder / name, robots))
            quick = [allocate(problem, 1, seed).makespan for seed in SEEDS]
            schedule = allocate(problem, SECONDS, SEEDS[0])
            tours = statistics.median(quick), max(quick), schedule.makespan, or_tools(problem)
            best = min(published, *tours)
            cells = [f"{tour / published - 1:+.2%}" for tour in tours]
            cells.append(f"{schedule.lower_bound / best:.0%}")
            for tree in releases:
                code = IN_THE_RELEASE.format(path=str(folder / name), robots=robots)
                tour, bound = printed_by(code, tree)
                cells += [f"{tour / published - 1:+.2%}", f"{bound / best:.0%}"]
            print(f"| {name[:-6]} | {robots} | {' | '.join(cells)} |", flush=True)


def timekeeping(trees: list[Path]) -> None:
    """Time `spine-lab allocate --seconds` from outside, on the largest problem that it takes."""
    for ordered in (0.0, 0.3):
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump(mixed_team(MAX_TASKS, MAX_ROBOTS, SEEDS[0], ordered), file)
            file.flush()
            for seconds, tree in [(2, tree) for tree in trees] + [(SECONDS, trees[0])]:
                started, arguments = time.monotonic(), [file.name, f"--seconds={seconds}", "--json"]
                command = [sys.executable, "-m", "spine_lab", "allocate", *arguments]
                makespan = json.loads(subprocess.check_output(command, cwd=tree))["makespan"]
                print(
                    f"{tree}, {ordered:.0%} of the tasks ordered: --seconds {seconds} takes "
                    f"{time.monotonic() - started:.2f} s, for a makespan of {makespan:.0f} s"
                )


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    add_release_option(parser)
    options = parser.parse_args()
    allocate(as_problem(mixed_team(50, 4, 0, 0)), 1)  # Loads the compiled search.
    timekeeping(options.trees)
    against_published(options.folder.resolve(), options.trees[1:])


if __name__ == "__main__":
    main()
