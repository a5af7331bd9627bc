"""Lab 6: ground a planner."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

import networkx as nx

from spine_lab.adapters.platforms import make_team
from spine_lab.adapters.robot import Function, Subtask
from spine_lab.sim.field.faults import FieldFault
from spine_lab.sim.field.world import load_world
from spine_lab.study.labs.exercise import (
    NAMES,
    TRUTH,
    NotYet,
    Returns,
    ask,
    exercise,
    expect,
    instance_of,
    list_of,
)
from spine_lab.study.mission_checks import Checks
from spine_lab.study.missions import MissionFile, mission_trial
from spine_lab.team.generation import validation
from spine_lab.team.generation.plan import Plan, Situation

MAX_DRAFTS = 3

_FUNCTIONS: tuple[Function, ...] = ("ugv_navigate", "ugv_inspect", "ugv_map_region", "uav_map")


def situation_in(world: str) -> Situation:
    """Return what a planner knows at the start, with one robot of each kind."""
    prior = load_world(world, 0).prior
    team = {robot.name: robot for robot in make_team(["spot", "husky", "jackal", "uav"])}
    return Situation([], prior, team, dict.fromkeys(team, prior.location or ""))


class Drafter:
    """Stands in for a careless model. It is a script: it corrects a subtask that feedback names.

    Its first draft has some of three `mistakes`. A `stubborn` one never corrects the last.
    """

    def __init__(self, mistakes: int = 3, stubborn: bool = False) -> None:
        self._wrong = set(["first", "second", "third"][:mistakes])
        self._kept = {"third"} if stubborn else set()
        self.drafts: list[list[Subtask]] = []

    def __call__(self, feedback: list[str]) -> list[Subtask]:
        """Return a plan for the campus, given a line on each thing that was wrong with the last."""
        if isinstance(feedback, str) or not all(isinstance(line, str) for line in feedback):
            raise TypeError("a drafter takes a list of lines of text, which may be empty")
        named = {name for name in self._wrong if any(name in line for line in feedback)}
        wrong = self._wrong = self._wrong - (named - self._kept)
        self.drafts.append(
            [
                Subtask(
                    id="first", function="ugv_inspect", node="car" if "first" in wrong else "car_1"
                ),
                Subtask(
                    id="second",
                    function="ugv_navigate",
                    node="pond" if "second" in wrong else "gym",
                ),
                Subtask(
                    id="third",
                    function="uav_map",
                    node="quad",
                    after=("third",) if "third" in wrong else (),
                ),
            ]
        )
        return self.drafts[-1]


def _situations(rng: Random) -> Iterator[tuple[Situation, str]]:
    """Yield each world with the team at its start, and then scattered to where few roads lead."""
    for world in rng.sample(["campus", "storm", "yard"], 3):
        start = situation_in(world)
        yield start, f"in the world {world!r}"
        regions = {}
        for name, robot in start.team.items():
            roads = start.graph.roads(robot.crosses)
            firm = (region for region in roads if start.graph.terrain(region) <= robot.crosses)
            pieces = nx.connected_components(roads.subgraph(firm))
            regions[name] = rng.choice(min(map(sorted, pieces), key=lambda p: (len(p), p)))
        yield replace(start, regions=regions), f"in the world {world!r}, with regions={regions},"


def _every_subtask(rng: Random) -> Iterator[tuple[Subtask, Situation, str]]:
    for situation, where in _situations(rng):
        for node in (*situation.graph.graph, "the_moon", "car"):
            for function in _FUNCTIONS:
                yield (
                    Subtask(id="a", function=function, node=node),
                    situation,
                    f"{function} at {node} {where}",
                )


@exercise("`node in graph` says whether there is one.", "graph[node]['kind'] says which kind.")
def is_grounded(answer: Any, rng: Random) -> None:
    for subtask, situation, case in _every_subtask(rng):
        wanted = not validation.grounding_error(subtask, situation)
        expect(ask(answer, subtask, situation, case=case, returns=TRUTH), wanted, case)


@exercise(
    "A robot needs the function. One that flies needs nothing more.",
    "graph.roads(robot.crosses) is a networkx graph, and nx.has_path searches it.",
    "An object is inspected from graph.region_of(node).",
)
def able_robots(answer: Any, rng: Random) -> None:
    for subtask, situation, case in _every_subtask(rng):
        if not validation.grounding_error(subtask, situation):
            graph, places = situation.graph, situation.regions
            goal = graph.region_of(subtask.node)
            wanted = [
                name
                for name, robot in situation.team.items()
                if subtask.function in robot.functions
                if robot.flies or nx.has_path(graph.roads(robot.crosses), places[name], goal)
            ]
            got = ask(answer, subtask, situation, case=case, returns=NAMES)
            expect(sorted(got), sorted(wanted), case)


@exercise(
    "Grow the set of those that can start, until it grows no more.",
    "A subtask is stuck too if it only waits for one that is stuck, or that does not exist.",
)
def never_start(answer: Any, rng: Random) -> None:
    for _ in range(20):
        waits = {name: tuple(rng.sample("abcdefz", rng.choice([0, 0, 1, 2]))) for name in "abcdef"}
        order = nx.DiGraph((before, name) for name in waits for before in waits[name])
        order.add_node("z")
        roots = {"z"}.union(*nx.simple_cycles(order))
        wanted = roots.union(*(nx.descendants(order, root) for root in roots)) - {"z"}
        subtasks = [Subtask(id=n, function="uav_map", after=after) for n, after in waits.items()]
        case = f"after={waits}"
        expect(set(ask(answer, subtasks, case=case, returns=NAMES)), wanted, case)


@exercise(
    "Ask for the first draft with no feedback.",
    "Each line of feedback must have the id of the subtask that it is about.",
    "Report all the problems at once, or three drafts will not do.",
)
def checked_plan(answer: Any, rng: Random) -> None:
    situation = situation_in("campus")
    for mistakes in (0, 1, 3):
        drafter, draft = Drafter(mistakes), Returns("a draft", list_of(instance_of(Subtask)))
        plan = ask(answer, drafter, situation, case=f"Drafter({mistakes})", returns=draft)
        if problem := next(validation.plan_errors(plan, situation), None):
            raise NotYet(f"it lets this through: {problem}")
        if plan not in drafter.drafts[-1:] or len(drafter.drafts) > (MAX_DRAFTS if mistakes else 1):
            raise NotYet("it must return the first draft that has no problem, whole")
    drafter, case = Drafter(stubborn=True), "a stubborn drafter"
    expect(ask(answer, drafter, situation, case=case, returns=None), None, case)
    expect(len(drafter.drafts), MAX_DRAFTS, "the number of drafts before it gives up")


def damaged_cars(seed: int) -> MissionFile:
    """Return a mission on a random world in which a damaged car is not on the map."""
    rng = Random(seed)
    while True:
        world = load_world("random", world_seed := rng.randrange(10**6))
        damaged = [t for t in world.objects if t.attributes["condition"] == "damaged"]
        if any(obj.label == "car" and obj.name not in world.prior for obj in damaged):
            return MissionFile(
                text="Count the damaged cars.",
                world="random",
                world_seed=world_seed,
                robots=["spot", "jackal", "husky"],
                faults=[FieldFault(kind="stuck", target="spot_1", at_s=rng.randint(10, 40))],
                radio_range=400,
                checks=Checks(counted=["damaged car"]),
            )


@exercise(
    "Return every subtask that is wanted, each time, with the same ids. Done ones are skipped.",
    "Without labels=['car'] the detectors look for nothing.",
    "Answer only when every id is in situation.results. A car's `note` is what was seen of it.",
)
def planner(answer: Any, rng: Random) -> None:
    for _ in range(3):
        mission = damaged_cars(seed := rng.randrange(10**6))
        case, plan = f"damaged_cars({seed})", Returns("a Plan", instance_of(Plan))
        result = mission_trial(mission, planner=partial(ask, answer, case=case, returns=plan))
        if not result.success:
            raise NotYet(f"in {case}: {'; '.join(result.failures)}")


EXERCISES = [is_grounded, able_robots, never_start, checked_plan, planner]
