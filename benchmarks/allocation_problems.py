"""Seeded allocation problems as plain data, and a checker that shares no code with spine_lab."""

import math
import random
from pathlib import Path
from typing import Any

Data = dict[str, Any]
"""A problem, as an allocation file has it."""

Routes = list[list[int]]
"""Each robot's tasks, by their numbers."""

SKILLS, SIDE_M = ["map", "inspect", "lift"], 1000


def routing_instance(path: Path, robots: int) -> Data:
    """Read a header, then `id x y`, the first of which is the depot."""
    rows = [line.split() for line in path.read_text().splitlines()[1:] if len(line.split()) == 3]
    depot, *cities = ([float(x), float(y)] for _, x, y in rows)
    return {
        "robots": [{"name": f"r{n}", "start": depot, "speed": 1} for n in range(robots)],
        "tasks": [{"name": f"t{n}", "at": at} for n, at in enumerate(cities)],
        "return_to_start": True,
    }


def mixed_team(tasks: int, robots: int, seed: int, ordered: float, joint: float = 0.0) -> Data:
    """Return robots of two skills in three. Shares of the tasks follow another, or are in pairs."""
    rng = random.Random(f"{tasks} {robots} {seed}")

    def somewhere() -> list[float]:
        return [round(rng.uniform(0, SIDE_M), 1) for _ in "xy"]

    team = [
        {
            "name": f"r{n}",
            "start": somewhere(),
            "speed": rng.choice([1.0, 1.5, 2.0, 3.0]),
            "skills": [SKILLS[n % 3], SKILLS[(n + 1) % 3]],
        }
        for n in range(robots)
    ]
    work = [
        {
            "name": f"t{n}",
            "at": somewhere(),
            "duration": rng.randint(5, 60),
            "skills": [rng.choice(SKILLS)],
            "after": [f"t{rng.randrange(n)}"] if n and rng.random() < ordered else [],
        }
        for n in range(tasks)
    ]
    for n in rng.sample(range(1, tasks, 2), round(joint * tasks / 2)):
        work[n] |= {"at": work[n - 1]["at"], "together_with": [f"t{n - 1}"], "after": []}
    return {"robots": team, "tasks": work, "return_to_start": seed % 2 == 1}


def add_windows(data: Data, known: Routes, seed: int, share: float = 0.4) -> None:
    """Give a share of the tasks a window that some known routes keep."""
    rng, starts = random.Random(seed), earliest_starts(data, known)
    horizon = max(starts)
    for task, start in zip(data["tasks"], starts, strict=True):
        if rng.random() < share:
            task["not_before"] = max(0, math.floor(start - rng.uniform(0.15, 0.4) * horizon))
            task["by"] = math.ceil(start + task["duration"] + rng.uniform(0.02, 0.2) * horizon)


def numbers(names: list[str]) -> list[int]:
    """Return the numbers of some tasks."""
    return [int(name[1:]) for name in names]


def can_do(robot: Data, task: Data) -> bool:
    """Return whether a robot has a task's skills."""
    return set(task["skills"]) <= set(robot["skills"])


def greedy_routes(data: Data) -> Routes:
    """Start whichever task, or pair of tasks, can start soonest, until none is left."""
    robots, tasks = data["robots"], data["tasks"]
    groups = {n: [n] for n in range(len(tasks))}
    for n, task in enumerate(tasks):
        for first in numbers(task.get("together_with", [])):
            groups[first] += groups.pop(n)
    at, free = [robot["start"] for robot in robots], [0.0] * len(robots)
    able = [[r for r, robot in enumerate(robots) if can_do(robot, task)] for task in tasks]
    routes, ends = [[] for _ in robots], {}

    def soonest(group: list[int]) -> tuple[float, list[int], list[int]]:
        earlier = [name for n in group for name in tasks[n]["after"]]
        start, chosen = max((ends.get(name, math.inf) for name in earlier), default=0), []
        for n in group:
            arrival, robot = min(
                (free[r] + math.dist(at[r], tasks[n]["at"]) / robots[r]["speed"], r)
                for r in able[n]
                if r not in chosen
            )
            start, chosen = max(start, arrival), [*chosen, robot]
        return start, group, chosen

    while groups:
        start, group, chosen = min(map(soonest, groups.values()))
        del groups[group[0]]
        for n, robot in zip(group, chosen, strict=True):
            routes[robot].append(n)
            at[robot] = tasks[n]["at"]
            free[robot] = ends[f"t{n}"] = start + tasks[n]["duration"]
    return routes


def earliest_starts(data: Data, routes: Routes) -> list[float]:
    """Raise the start times until the routes, the order and the pairs allow them all."""
    tasks, lags = data["tasks"], []
    starts = [task.get("not_before", 0.0) for task in tasks]
    for robot, route in zip(data["robots"], routes, strict=True):
        for last, n in zip([None, *route], route, strict=False):
            origin = robot["start"] if last is None else tasks[last]["at"]
            drive = math.dist(origin, tasks[n]["at"]) / robot["speed"]
            if last is None:
                starts[n] = max(starts[n], drive)
            else:
                lags.append((last, n, tasks[last]["duration"] + drive))
    for n, task in enumerate(tasks):
        lags += [(other, n, tasks[other]["duration"]) for other in numbers(task["after"])]
        for other in numbers(task.get("together_with", [])):
            lags += [(other, n, 0), (n, other, 0)]
    for _ in range(len(tasks) + 1):
        before = list(starts)
        for earlier, later, lag in lags:
            starts[later] = max(starts[later], starts[earlier] + lag)
        if starts == before:
            return starts
    raise AssertionError("the routes wait for each other")


def checked_makespan(data: Data, routes: Routes) -> float:
    """Return the makespan of some routes, and fail if they break a rule."""
    tasks, makespan = data["tasks"], 0.0
    assert sorted(n for route in routes for n in route) == list(range(len(tasks)))
    starts = earliest_starts(data, routes)
    for robot, route in zip(data["robots"], routes, strict=True):
        for n in route:
            task, end = tasks[n], starts[n] + tasks[n]["duration"]
            assert can_do(robot, task), (robot, task)
            assert end <= task.get("by", math.inf) + 1e-6, task
            assert not set(numbers(task.get("together_with", []))) & set(route), task
            if data["return_to_start"] and n == route[-1]:
                end += math.dist(task["at"], robot["start"]) / robot["speed"]
            makespan = max(makespan, end)
    return makespan
