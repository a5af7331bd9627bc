"""Lab 5: allocation, from the LP to makespan."""

import itertools
from random import Random
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment, linprog

from spine_lab.study.labs.exercise import NUMBER, NotYet, Returns, ask, exercise, expect, list_of
from spine_lab.team.allocation import Problem, Robot, Task
from spine_lab.team.allocation.problem import Matrix
from spine_lab.team.allocation.schedule import timed

_TASKS = Returns("a list with a task's number for each robot", list_of(int))
_OWNERS = Returns("a list with a robot's number for each task", list_of(int))
_ROUTES = Returns("a list with a list of tasks' numbers for each robot", list_of(list_of(int)))


def random_problem(seed: int, robots: int = 2, tasks: int = 5) -> Problem:
    """Return robots of differing speeds, and tasks in no order, on a square of 100 m."""
    rng = Random(seed)

    def place() -> tuple[int, int]:
        return rng.randint(0, 100), rng.randint(0, 100)

    return Problem(
        [Robot(name=f"robot_{n}", start=place(), speed=1 + n / 2) for n in range(robots)],
        [Task(name=f"task_{n}", at=place(), duration=rng.randint(5, 30)) for n in range(tasks)],
    )


def _table(rng: Random, robots: int, tasks: int) -> Matrix:
    return np.array([[rng.uniform(5, 60) for _ in range(tasks)] for _ in range(robots)])


def _longest(seconds: Matrix, owners: Any) -> float:
    return float(np.bincount(owners, seconds[owners, range(seconds.shape[1])]).max())


@exercise(
    "cp.sum(x, axis=1) has one entry for each robot, and axis=0 one for each task.",
    "cp.multiply(costs, x) multiplies entry by entry; costs * x does not.",
    "x.value.argmax(axis=1) reads off the tasks.",
)
def assign(answer: Any, rng: Random) -> None:
    for shape in ((3, 3), (4, 7), (6, 6)):
        costs = _table(rng, *shape)
        case = f"{shape[0]} robots and {shape[1]} tasks"
        tasks = ask(answer, costs.copy(), case=case, returns=_TASKS)
        if not len(set(tasks) & set(range(shape[1]))) == len(tasks) == len(costs):
            raise NotYet(
                f"each of {len(costs)} robots needs a task of its own, from 0 to {shape[1] - 1}, "
                f"unlike in {tasks}"
            )
        least = costs[linear_sum_assignment(costs)].sum()
        expect(costs[range(len(costs)), tasks].sum(), least, "the total cost", within=1e-3)


@exercise(
    "A robot begins at problem.home(robot), and is at each task after doing it.",
    "The makespan is the greatest of the robots' times, not their sum. A route may be empty.",
)
def makespan(answer: Any, rng: Random) -> None:
    for _ in range(4):
        problem, tasks = random_problem(rng.randrange(10**6), 3, 7), rng.sample(range(7), 7)
        routes = [tasks[: (cut := rng.randint(1, 6))], [], tasks[cut:]]
        wanted = timed(problem, routes, 0).makespan
        case = f"the routes {routes}"
        expect(ask(answer, problem, routes, case=case, returns=NUMBER), wanted, case, within=1e-3)


@exercise(
    "Now each task has one robot, and a robot any number of tasks.",
    "Add a variable that is at least each robot's load, and minimise that.",
    "Without boolean=True the solver splits tasks.",
)
def balance(answer: Any, rng: Random) -> None:
    for robots, tasks in ((2, 8), (3, 7), (3, 7)):
        seconds = _table(rng, robots, tasks)
        case = f"{robots} robots and {tasks} tasks"
        owners = ask(answer, seconds.copy(), case=case, returns=_OWNERS)
        if len(owners) != tasks or not set(owners) <= set(range(robots)):
            raise NotYet(f"each of {tasks} tasks needs a robot's number, unlike in {owners}")
        least = min(
            _longest(seconds, list(o)) for o in itertools.product(range(robots), repeat=tasks)
        )
        expect(_longest(seconds, owners), least, "the makespan", within=0.001 * least)


@exercise("It is the same program, with shares from 0 to 1.", "Return the objective's value.")
def lower_bound(answer: Any, rng: Random) -> None:
    for robots, tasks in ((2, 5), (8, 40)):
        seconds = _table(rng, robots, tasks)
        case = f"{robots} robots and {tasks} tasks"
        # It is asked first: HiGHS starts threads, which marking a blank answer must not.
        got = ask(answer, seconds.copy(), case=case, returns=NUMBER)
        loads = np.kron(np.eye(robots), np.ones(tasks)) * seconds.ravel()
        done = np.tile(np.eye(tasks), robots)
        wanted = linprog(
            [0] * seconds.size + [1],
            A_ub=np.c_[loads, -np.ones(robots)],
            b_ub=np.zeros(robots),
            A_eq=np.c_[done, np.zeros(tasks)],
            b_eq=np.ones(tasks),
        ).fun
        expect(got, wanted, case, within=0.01)


@exercise(
    "For each robot, a boolean matrix says whether it goes from a place straight to a task.",
    "Each task is entered once. A robot leaves its start at most once, and a task only if it came.",
    "ends[j] >= ends[i] + travel + duration - BIG * (1 - goes[i, j]) also forbids circles.",
)
def route(answer: Any, rng: Random) -> None:
    for _ in range(3):
        problem = random_problem(seed := rng.randrange(10**6))
        routes = ask(answer, problem, case=f"random_problem({seed})", returns=_ROUTES)
        if len(routes) != 2 or sorted(itertools.chain(*routes)) != list(range(5)):
            raise NotYet(f"two routes must have each of five tasks once, unlike {routes}")
        splits = itertools.product(map(list, itertools.permutations(range(5))), range(6))
        least = min(timed(problem, [o[:cut], o[cut:]], 0).makespan for o, cut in splits)
        expect(timed(problem, routes, 0).makespan, least, "the makespan", within=0.01 * least)


EXERCISES = [assign, makespan, balance, lower_bound, route]
