import itertools
import json
import math
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from spine_lab.cli import run
from spine_lab.team.allocation import (
    Charger,
    Infeasible,
    Problem,
    Robot,
    Schedule,
    Task,
    Visit,
    allocate,
    objective,
    search,
    timed,
    violations,
)
from spine_lab.team.allocation.bounds import lower_bound
from spine_lab.team.allocation.exact import Program

FEATURES = ["windows", "priorities", "deliveries", "meetings", "chargers"]
MIXES = [*([feature] for feature in FEATURES), FEATURES]


def random_case(seed, features, tasks=4, robots=2, slack=1):
    """Return a Problem's arguments. Points lie on a small grid, so that ties are common."""
    rng = random.Random(f"{seed} {features}")
    share = 1 if len(features) == 1 else 0.5

    def somewhere():
        return 10 * rng.randint(0, 3), 10 * rng.randint(0, 3)

    def maybe(feature, chance):
        return feature in features and rng.random() < chance * share

    team, work = [], []
    for n in range(robots):
        robot = {"name": f"r{n}", "start": somewhere(), "speed": rng.choice([1, 1.5])}
        robot["skills"] = ["a"] if n == 0 or rng.random() < 0.5 else []
        if maybe("windows", 0.5):
            robot["free_at"] = rng.choice([10, 40, 200])
        if maybe("deliveries", 0.9):
            robot |= {"capacity": rng.choice([2, 3]), "load": rng.choice([0, 0, 1 // slack])}
        if maybe("chargers", 0.95):
            robot |= {
                "battery": slack * rng.uniform(10, 40),
                "full_battery": slack * rng.uniform(40, 60),
            }
        team.append(Robot(**robot))
    for n in range(tasks):
        task = {"name": f"t{n}", "at": somewhere(), "duration": rng.choice([0, 0, 5, 20])}
        task["skills"] = ["a"] if rng.random() < 0.2 else []
        if maybe("windows", 0.4):
            task["not_before"] = rng.uniform(0, 60)
        if maybe("windows", 0.6):
            task["by"] = task.get("not_before", 0) + slack**3 * rng.uniform(25, 80)
        if maybe("priorities", 0.8):
            task["priority"] = rng.randint(-1, 2)
        if n % 2 and maybe("deliveries", 0.9):
            work[-1]["load"] = rng.choice([1, 2, 2])
            task["load"] = -work[-1]["load"]
            task["same_robot_as"] = f"t{n - 1}" if rng.random() < 0.8 else None
        elif n and not work[-1].get("together_with") and maybe("meetings", 0.7):
            task["together_with"] = [f"t{n - 1}"]
        elif n and rng.random() < 0.3:
            task["after"] = [f"t{rng.randrange(n)}"]
        work.append(task)
    chargers = [
        Charger(
            name=f"c{n}",
            at=somewhere(),
            duration=rng.choice([0, 15]),
            rate=rng.choice([None, 0.5, 4]),
            skills=["a"] if n else [],
        )
        for n in range(rng.randint(1, 2) if "chargers" in features else 0)
    ]
    rng.shuffle(work)
    return {
        "robots": team,
        "tasks": [Task(**task) for task in work],
        "chargers": chargers,
        "return_to_start": rng.random() < 0.5,
    }


def ways_to_drive(robot, route, chargers, return_to_start):
    """Yield the time before each task and the time home, for each choice of stops that lasts."""
    usable = [c for c in chargers if robot.battery and set(c.skills) <= set(robot.skills)]
    targets = [(task.at, task.duration) for task in route]
    targets += [(robot.start, 0)] if route and return_to_start else []
    for stops in itertools.product([None, *usable], repeat=len(targets)):
        at, battery, gaps = robot.start, robot.battery or math.inf, []
        for stop, (target, duration) in zip(stops, targets, strict=True):
            gap = 0
            if stop:
                gap = math.dist(at, stop.at) / robot.speed
                if gap > battery:
                    break
                missing = robot.full_battery - (battery - gap)
                gap += stop.duration + (missing / stop.rate if stop.rate else 0)
                at, battery = stop.at, robot.full_battery
            drive = math.dist(at, target) / robot.speed
            at, battery = target, battery - drive - duration
            if battery < 0:
                break
            gaps.append(gap + drive)
        else:
            yield [*gaps, 0]


def start_times(robots, routes, gaps, tasks):
    """Raise start times until every rule holds. With no deadlock, they settle."""
    named = {task.name: task for task in tasks}
    starts = {task.name: (task.not_before, 0) for task in tasks}  # The count shows empty cycles.
    lags = []
    for robot, route, own in zip(robots, routes, gaps, strict=True):
        if route:
            starts[route[0].name] = max(starts[route[0].name], (robot.free_at + own[0], 0))
        for (a, b), gap in zip(itertools.pairwise(route), own[1:], strict=False):
            lags.append((a.name, b.name, a.duration + gap, 1))
    for task in tasks:
        earlier = [*task.after, *([task.same_robot_as] if task.same_robot_as else [])]
        lags += [(name, task.name, named[name].duration, 1) for name in earlier]
        for name in task.together_with:
            lags += [(name, task.name, 0, 0), (task.name, name, 0, 0)]
    for _ in range(len(tasks) + 1):
        old = dict(starts)
        for a, b, lag, count in lags:
            starts[b] = max(starts[b], (starts[a][0] + lag, starts[a][1] + count))
        if starts == old:
            return {name: start for name, (start, _) in starts.items()}
    return None


def may_do(robot, route):
    names = {task.name for task in route}
    loads = itertools.accumulate((task.load for task in route), initial=robot.load)
    return all(0 <= load <= (robot.capacity or math.inf) for load in loads) and all(
        set(task.skills) <= set(robot.skills)
        and task.same_robot_as in (None, *names)
        and names.isdisjoint(task.together_with)
        for task in route
    )


def brute_force(robots, tasks, chargers, return_to_start):
    """Return the best objective over all routes and stops, from the definitions alone, or None."""
    priorities, results = sorted({task.priority for task in tasks}, reverse=True)[:-1], []
    cuts = itertools.combinations_with_replacement(range(len(tasks) + 1), len(robots) - 1)
    for order, cut in itertools.product(itertools.permutations(tasks), cuts):
        routes = [order[a:b] for a, b in itertools.pairwise([0, *cut, len(tasks)])]
        if not all(map(may_do, robots, routes)):
            continue
        ways = (
            ways_to_drive(*own, chargers, return_to_start)
            for own in zip(robots, routes, strict=True)
        )
        for gaps in itertools.product(*ways):
            if not (starts := start_times(robots, routes, gaps, tasks)):
                break
            ends = {task.name: starts[task.name] + task.duration for task in tasks}
            if all(ends[task.name] <= (task.by or math.inf) for task in tasks):
                sums = [sum(ends[t.name] for t in tasks if t.priority == p) for p in priorities]
                last = max(
                    ends[r[-1].name] + g[len(r)] for r, g in zip(routes, gaps, strict=True) if r
                )
                results.append([round(value, 7) for value in (*sums, last)])
    return min(results, default=None)


def small_case(seed, features):
    return random_case(seed, features, robots=2 + (seed % 4 == 3) - (seed % 4 == 2))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("features", MIXES, ids="+".join)
def test_the_exact_program_equals_brute_force(features, seed):
    case = small_case(seed, features)
    best = brute_force(**case)
    try:
        problem = Problem(**case)
    except Infeasible:
        assert best is None
        return
    program = Program(problem)
    routes = program.solve(60)
    assert program.is_infeasible == (best is None)
    if best:
        schedule = timed(problem, routes, 0)
        assert violations(problem, schedule) == []
        assert objective(problem, schedule) == pytest.approx(best, abs=1e-3)
        assert lower_bound(problem) <= best[-1] + 1e-6


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("features", MIXES, ids="+".join)
def test_the_search_alone_finds_the_best_of_a_small_problem(features, seed):
    case = small_case(seed, features)
    best = brute_force(**case)
    if best is None:
        with pytest.raises(Infeasible) as refusal:
            allocate(Problem(**case), math.inf, exact_tasks=0)
        assert refusal.value.task in {task.name for task in case["tasks"]}
        return
    problem = Problem(**case)
    schedule = allocate(problem, math.inf, exact_tasks=0)
    assert violations(problem, schedule) == []
    assert objective(problem, schedule) == pytest.approx(best, abs=1e-3)


def planted_case(seed, features, tasks, robots, margin=10):
    """Return a problem that a schedule is known for, with deadlines close around that one."""
    case = random_case(seed, features, tasks, robots, slack=5)
    rng = random.Random(seed)
    for task in (work := [task.model_dump() for task in case["tasks"]]):
        task |= {"at": (rng.uniform(0, 50), rng.uniform(0, 50)), "by": None, "skills": []}
    case["tasks"] = [Task(**task) for task in work]
    known = allocate(Problem(**case), math.inf, seed=seed + 1000, moves=30)
    starts = dict(visit for visits in known.routes.values() for visit in visits)
    for task in work if "windows" in features else []:
        task["not_before"] = max(starts[task["name"]] - rng.uniform(0, 5 * margin), 0)
        task["by"] = starts[task["name"]] + task["duration"] + rng.uniform(0, 5 * margin)
    return Problem(**case | {"tasks": [Task(**task) for task in work]}), known


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("features", [*MIXES, ["windows", "meetings", "chargers"]], ids="+".join)
def test_the_search_finds_a_valid_schedule_where_one_is_known(features, seed):
    problem, known = planted_case(seed, features, tasks=30, robots=4)
    assert violations(problem, known) == []
    schedule = allocate(problem, math.inf, moves=2000)
    assert violations(problem, schedule) == []
    assert lower_bound(problem) <= schedule.makespan + 1e-6


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("features", MIXES, ids="+".join)
def test_the_checker_agrees_with_the_definitions_on_any_routes(features, seed):
    case, rng = random_case(seed, features, robots=2, slack=1 + seed % 2), random.Random(seed)
    robots, tasks = case["robots"], case["tasks"]
    try:
        problem = Problem(**case)
    except Infeasible:
        assert brute_force(**case) is None
        return
    for _ in range(60):
        order, cut = rng.sample(tasks, len(tasks)), rng.randint(0, len(tasks))
        routes = [order[:cut], order[cut:]]
        owned = list(zip(robots, routes, strict=True))
        lasts = all(any(ways_to_drive(*own, [], problem.return_to_start)) for own in owned)
        tireless = [(robot.model_copy(update={"battery": None}), route) for robot, route in owned]
        gaps = [next(ways_to_drive(*own, [], problem.return_to_start)) for own in tireless]
        starts = start_times(robots, routes, gaps, tasks)
        visits = {
            r.name: [Visit(t.name, starts[t.name] if starts else 0) for t in o] for r, o in owned
        }
        is_valid = (
            starts is not None
            and lasts
            and all(map(may_do, robots, routes))
            and all(starts[task.name] + task.duration <= (task.by or math.inf) for task in tasks)
        )
        assert (violations(problem, Schedule(visits, math.inf, 0)) == []) == is_valid


def on_a_line(*tasks, robots=({},), **options):
    """Return a problem whose robots start at 0 and drive 1 m/s. A task is (name, x, fields)."""
    return Problem(
        [Robot(**{"name": f"r{n}", "start": (0, 0), "speed": 1} | r) for n, r in enumerate(robots)],
        [Task(name=name, at=(x, 0), **fields) for name, x, fields in tasks],
        **options,
    )


def names(schedule):
    return [[name for name, _ in visits] for visits in schedule.routes.values()]


@pytest.mark.parametrize(
    ("routes", "makespan", "rule"),
    [
        ({"r0": [("a", 15), ("dock", 25), ("b", 50)], "r1": [("c", 50)]}, 50, None),
        ({"r0": [("a", 15), ("dock", 25), ("b", 50)], "r1": [("c", 50)]}, 49, "makespan"),
        ({"r0": [("a", 15), ("dock", 25), ("b", 50)], "r1": [("c", 51)]}, 60, "together"),
        ({"r0": [("a", 15), ("dock", 25), ("b", 49)], "r1": [("c", 49)]}, 60, "travel"),
        ({"r0": [("a", 14), ("dock", 25), ("b", 50)], "r1": [("c", 50)]}, 60, "window"),
        ({"r0": [("a", 15), ("b", 50)], "r1": [("c", 50)]}, 60, "battery"),
        (
            {"r0": [("a", 15), ("dock", 25), ("dock", 40), ("b", 60)], "r1": [("c", 60)]},
            60,
            "battery",
        ),
        ({"r0": [("a", 15), ("dock", 25), ("b", 50)]}, 60, "once"),
        ({"r0": [("a", 15), ("a", 15), ("b", 50)], "r1": [("c", 50)]}, 60, "once"),
        ({"r0": [("a", 15), ("dock", 25), ("b", 50)], "r9": [("c", 50)]}, 60, "names"),
        ({"r0": [("a", 15), ("pad", 25), ("b", 50)], "r1": [("c", 50)]}, 60, "names"),
        ({"r0": [("a", 15), ("dock", math.nan), ("b", 50)], "r1": [("c", 50)]}, 60, "travel"),
    ],
)
def test_the_checker_names_the_rule_that_is_broken(routes, makespan, rule):
    problem = on_a_line(
        ("a", 10, {"not_before": 15}),
        ("b", 30, {}),
        ("c", 30, {"together_with": ["b"]}),
        robots=[{"battery": 25}, {}],
        chargers=[Charger(name="dock", at=(20, 0), duration=5, rate=2)],
    )
    found = violations(problem, Schedule(routes, makespan, 0))
    assert {violation.rule for violation in found} == ({rule} if rule else set())


@pytest.mark.parametrize("exact_tasks", [0, 8])
@pytest.mark.parametrize(
    ("near", "far", "order"),
    [
        ({}, {}, ["near", "far"]),
        ({}, {"priority": 1}, ["far", "near"]),
        ({"by": 20}, {"priority": 1}, ["near", "far"]),
        ({}, {"priority": 1, "after": ["near"]}, ["near", "far"]),
        ({}, {"priority": 1, "not_before": 100}, ["near", "far"]),
    ],
)
def test_a_lower_priority_goes_first_only_if_it_must_or_delays_nothing(
    near, far, order, exact_tasks
):
    problem = on_a_line(("near", 5, {"duration": 5} | near), ("far", 50, far))
    assert names(allocate(problem, exact_tasks=exact_tasks)) == [order]


@pytest.mark.parametrize(
    ("tasks", "robots", "message"),
    [
        ([("a", 30, {"by": 20})], [{}], "r0 would end at 30 s, and it is due by 20 s"),
        ([("a", 1, {"load": 5})], [{"capacity": 2}], "r0 would carry 5, and its capacity is 2"),
        ([("b", 1, {}), ("a", 1, {"together_with": ["b"]})], [{}], "a robot each, and only 1 can"),
        (
            [("b", 1, {}), ("a", 1, {"together_with": ["b"], "same_robot_as": "b"})],
            [{}, {}],
            "same_robot_as gives two of them to one",
        ),
        (
            [("b", 1, {"skills": ["x"]}), ("a", 1, {"skills": ["y"], "same_robot_as": "b"})],
            [{"skills": ["x"]}, {"skills": ["y"]}],
            "no robot can do 'b' and 'a'",
        ),
        (
            [("b", -10, {"by": 10}), ("a", 20, {"by": 30})],
            [{}],
            "no valid schedule exists; in the nearest attempt, task 'a' ends at 40.0 s, and is due",
        ),
        ([("a", 1, {"load": -1})], [{}], "r0 puts down 1 more than it carries at task 'a'"),
    ],
)
def test_a_refusal_names_the_task_and_says_why(tasks, robots, message):
    with pytest.raises(Infeasible, match=message) as refusal:
        allocate(on_a_line(*tasks, robots=robots))
    assert refusal.value.task == "a"


def in_a_new_process(code, **environment):
    result = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


@pytest.mark.parametrize("features", [["none"], *MIXES], ids="+".join)
def test_the_search_gives_one_result_whether_or_not_it_is_compiled(features, monkeypatch):
    problem, _ = planted_case(0, features, tasks=40, robots=4)
    compiled = search.search(problem, 100, math.inf, 0, seed=3)[0]
    assert search.compiler.is_loaded()
    monkeypatch.setattr(search.compiler, "is_loaded", lambda: False)
    monkeypatch.setattr(search, "SHORT_SEARCH", math.inf)
    assert search.search(problem, 100, math.inf, 0, seed=3)[0] == compiled


def test_a_small_problem_needs_no_numba_and_a_later_process_does_not_compile():
    code = """if True:
        import sys
        from spine_lab.study.labs.allocation import random_problem
        from spine_lab.team.allocation import allocate, search
        allocate(random_problem(0, tasks=5))
        allocate(random_problem(0, tasks=25), moves=100)
        print("numba" in sys.modules)
        allocate(random_problem(0, tasks=25), moves=1000)
        print(search.compiler._dispatcher().stats.cache_hits.total())
    """
    allocate(planted_case(0, ["none"], tasks=25, robots=2)[0], moves=1000)
    assert in_a_new_process(code).split() == ["False", "1"]


def test_the_command_shows_the_manuals_example(tmp_path, capsys):
    page = (Path(__file__).parents[2] / "docs/allocation.md").read_text(encoding="utf-8")
    path = tmp_path / "a.yaml"
    path.write_text(page.partition("```yaml\n")[2].partition("```")[0])
    assert run(["allocate", str(path)]) == 0
    assert capsys.readouterr().out.strip() in page
    assert run(["allocate", str(path), "--json"]) == 0
    routes = json.loads(capsys.readouterr().out)["routes"]
    assert routes["spot_1"][0] == {"task": "fetch kit", "start": 20, "carries": 4}
    assert routes["husky_1"][0] == {
        "charger": "dock",
        "start": 30,
        "end": pytest.approx(35 + 200 / 6),
    }


@pytest.mark.parametrize("seed", range(10))
def test_the_solvers_agree_where_a_robot_cannot_reach_some_places(seed):
    case = random_case(seed, ["deliveries", "chargers"], tasks=5, robots=3, slack=2)
    whole = Problem(**case)
    side = np.random.default_rng(seed).random(len(whole.lengths[0])) < 0.7
    cut = np.where(side == side[:, None], whole.lengths[0], np.inf)
    problem = Problem(**case, lengths={"r1": cut, "r2": cut})
    exact = timed(problem, Program(problem).solve(60), 0)
    searched = allocate(problem, math.inf, exact_tasks=0)
    assert violations(problem, exact) == violations(problem, searched) == []
    assert exact.makespan - 1e-3 <= searched.makespan <= 1.1 * exact.makespan
