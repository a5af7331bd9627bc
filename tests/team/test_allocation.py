import itertools
import json
import math
import os
import random
import subprocess
import sys

import numpy as np
import pytest

from spine_lab.cli import run
from spine_lab.engine.errors import InputError
from spine_lab.team.allocation import Problem, Robot, Task, allocate, in_rounds
from spine_lab.team.allocation.bounds import lower_bound
from spine_lab.team.allocation.exact import Program
from spine_lab.team.allocation.schedule import timed


def random_problem(seed, tasks, robots, batteries=False):
    """Points lie on a small grid and many tasks take no time, so that ties are common."""
    rng = random.Random(seed)

    def somewhere():
        return 10 * rng.randint(0, 3), 10 * rng.randint(0, 3)

    team = [
        Robot(
            name=f"r{n}",
            start=somewhere(),
            speed=rng.choice([1, 1.5]),
            skills=["a", "b"] if n == 0 else rng.sample(["a", "b"], 1),
            battery=rng.uniform(30, 90) if batteries and n else None,
        )
        for n in range(robots)
    ]
    share = rng.choice([0, 2 / tasks])
    work = [
        Task(
            name=f"t{n}",
            at=somewhere(),
            duration=rng.choice([0, 0, 5, 20]),
            skills=rng.sample(["a", "b"], rng.randint(0, 1)),
            after=[f"t{m}" for m in range(n) if rng.random() < share],
        )
        for n in range(tasks)
    ]
    rng.shuffle(work)
    return Problem(team, work, return_to_start=rng.random() < 0.5)


def brute_force(problem):
    """Try every order of the tasks with every choice of robots, from the definitions alone."""
    best = math.inf
    for order in itertools.permutations(problem.tasks):
        names = [task.name for task in order]
        if any(set(task.after) - set(names[:n]) for n, task in enumerate(order)):
            continue
        able = [[r for r in problem.robots if set(t.skills) <= set(r.skills)] for t in order]
        for owners in itertools.product(*able):
            state, ends = {r.name: (r.start, 0, 0) for r in problem.robots}, {}
            for task, robot in zip(order, owners, strict=True):
                at, free, used = state[robot.name]
                leg = math.dist(at, task.at) / robot.speed
                ends[task.name] = max([free + leg, *map(ends.get, task.after)]) + task.duration
                state[robot.name] = task.at, ends[task.name], used + leg + task.duration
            finishes = []
            for robot in problem.robots:
                at, free, used = state[robot.name]
                back = problem.return_to_start * math.dist(at, robot.start) / robot.speed
                finishes.append(
                    free + back if used + back <= (robot.battery or math.inf) else math.inf
                )
            best = min(best, max(finishes))
    return best


def assert_valid(problem, schedule):
    tasks = {task.name: task for task in problem.tasks}
    starts = [visit for visits in schedule.routes.values() for visit in visits]
    assert sorted(name for name, _ in starts) == sorted(tasks)
    ends = {name: start + tasks[name].duration for name, start in starts}
    for robot in problem.robots:
        at, free, used = robot.start, 0, 0
        for name, start in schedule.routes[robot.name]:
            task, leg = tasks[name], math.dist(at, tasks[name].at) / robot.speed
            assert set(task.skills) <= set(robot.skills)
            assert start + 1e-9 >= max([free + leg, *map(ends.get, task.after)])
            at, free, used = task.at, ends[name], used + leg + task.duration
        back = problem.return_to_start * math.dist(at, robot.start) / robot.speed
        assert used + back <= (robot.battery or math.inf) + 1e-9
        assert free + back <= schedule.makespan + 1e-9
    assert schedule.lower_bound <= schedule.makespan + 1e-9


@pytest.mark.parametrize("seed", range(30))
def test_a_small_problem_comes_out_as_by_brute_force(seed):
    problem = random_problem(seed, tasks=3 + seed % 3, robots=1 + seed // 3 % 3, batteries=seed % 2)
    best, schedule = brute_force(problem), allocate(problem, seconds=60)
    assert_valid(problem, schedule)
    assert (schedule.makespan, schedule.lower_bound) == pytest.approx((best, best))
    assert lower_bound(problem) <= best + 1e-9
    by_the_program_alone = timed(problem, Program(problem, horizon=1000).solve(60), 0)
    assert by_the_program_alone.makespan == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("seconds", [0, 0.2])
def test_a_larger_schedule_is_valid_whenever_the_search_is_stopped(seed, seconds):
    problem = random_problem(seed, tasks=40, robots=5, batteries=seed % 2)
    assert_valid(problem, allocate(problem, seconds))


@pytest.mark.parametrize("distance_costs", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_the_baseline_is_valid_and_no_better_than_the_optimum(seed, distance_costs):
    problem = random_problem(seed, tasks=5, robots=3)
    schedule = in_rounds(problem, distance_costs)
    assert_valid(problem, schedule)
    assert schedule.makespan >= brute_force(problem) - 1e-9


@pytest.mark.parametrize("seed", range(6))
def test_a_team_with_robots_to_spare_takes_no_longer_than_its_farthest_trip(seed):
    spots = np.random.default_rng(seed).uniform((-1000, -500), (3000, 1500), (100, 2)).tolist()
    robots = [Robot(name=f"r{n}", start=(0, 0), speed=1) for n in range(12)]
    problem = Problem(robots, [Task(name=f"t{n}", at=at) for n, at in enumerate(spots)], True)
    makespan = allocate(problem, seconds=math.inf, moves=30_000).makespan
    assert makespan == pytest.approx(2 * max(math.hypot(*at) for at in spots), rel=0.002)


def test_in_a_round_every_robot_waits_for_the_slowest():
    robots = [Robot(name=name, start=(0, 0), speed=1) for name in "ab"]
    work = [("long", 100, []), ("short", 1, []), ("next", 50, ["short"])]
    problem = Problem(robots, [Task(name=n, at=(0, 0), duration=d, after=a) for n, d, a in work])
    assert (in_rounds(problem).makespan, allocate(problem).makespan) == (150, 100)


def test_a_robots_own_paths_count_in_place_of_straight_lines():
    robots = [
        Robot(name=name, start=(0, 0), speed=speed) for name, speed in (("wheels", 9), ("legs", 1))
    ]
    tasks = [Task(name="upstairs", at=(5, 0))]
    none, long = np.where(np.eye(3), 0, np.inf), 30 * (1 - np.eye(3))
    schedule = allocate(Problem(robots, tasks, lengths={"wheels": none, "legs": long}))
    assert schedule.routes == {"wheels": [], "legs": [("upstairs", 30)]}
    with pytest.raises(InputError, match="wheels has no way there; legs has no way there"):
        Problem(robots, tasks, lengths={"wheels": none, "legs": none})


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ("{name: a, at: [1, 0], skills: [fly]}", "nobody can do task 'a': spot lacks fly"),
        ("{name: a, at: [99, 0]}", "spot needs 99 s of battery, and has 30"),
        ("{name: a, at: [20, 0]}, {name: b, at: [-20, 0]}", "batteries were not found to last"),
        ("{name: a, at: [1, 0], after: [b]}", "comes after 'b', which is no task"),
        ("{name: a, at: [1, 0], after: [a]}", "wait for each other: a > a"),
        ("{name: a, at: [1, 0]}, {name: a, at: [2, 0]}", "more than one task named 'a'"),
        ("{name: a, at: [1, 0], duration: -1}", "tasks[0].duration"),
    ],
)
def test_what_cannot_be_done_is_explained(tmp_path, capsys, tasks, message):
    path = tmp_path / "a.yaml"
    path.write_text(
        f"robots: [{{name: spot, start: [0, 0], speed: 1, battery: 30}}]\ntasks: [{tasks}]"
    )
    assert run(["allocate", str(path), "--json"]) == 2
    assert message in json.loads(capsys.readouterr().out)["error"]


def test_the_command_gives_each_start_time(tmp_path, capsys):
    path = tmp_path / "a.yaml"
    path.write_text(
        "robots: [{name: spot_1, start: [0, 0], speed: 2.5, skills: [inspect]}]\n"
        "tasks: [{name: a, at: [3, 4], duration: 20, skills: [inspect], after: []}]\n"
        "return_to_start: true"
    )
    assert run(["allocate", str(path), "--seconds", "1", "--json"]) == 0
    routes = {"spot_1": [{"task": "a", "start": 2}]}
    assert json.loads(capsys.readouterr().out) == {
        "makespan": 24,
        "lower_bound": 24,
        "routes": routes,
    }


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_process_that_is_forked_after_a_solve_can_solve_too():
    code = """if True:
        import multiprocessing
        from spine_lab.team.allocation import Problem, Robot, Task
        from spine_lab.team.allocation.exact import Program
        def solve(_):
            robots = [Robot(name=name, start=(0, 0), speed=1) for name in "ab"]
            tasks = [Task(name=str(n), at=(n * n % 5, n), duration=n) for n in range(5)]
            return Program(Problem(robots, tasks)).solve(60)
        assert solve(0)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert all(pool.map_async(solve, range(2)).get(60))
    """
    subprocess.run([sys.executable, "-c", code], check=True)
