"""Lab 6: ground a planner."""

from collections.abc import Iterator
from random import Random
from typing import Any

import networkx as nx

from spine_lab.adapters.platforms import make_team
from spine_lab.adapters.robot import Function, Subtask
from spine_lab.sim.field.faults import FieldFault
from spine_lab.sim.field.world import load_world
from spine_lab.study.labs.exercise import NotYet, exercise, expect, given
from spine_lab.study.mission_checks import Checks
from spine_lab.study.missions import MissionFile, mission_trial
from spine_lab.team.generation import validation
from spine_lab.team.generation.plan import Situation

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


def _every_subtask(rng: Random) -> Iterator[tuple[Subtask, Situation, str]]:
    for world in rng.sample(["campus", "storm", "yard"], 3):
        situation = situation_in(world)
        for node in (*situation.graph.graph, "the_moon", "car"):
            for function in _FUNCTIONS:
                subtask = Subtask(id="a", function=function, node=node)
                yield subtask, situation, f"{subtask} in the world {world!r}"


@exercise("`node in graph` says whether there is one.", "graph[node]['kind'] says which kind.")
def is_grounded(answer: Any, rng: Random) -> None:
    for subtask, situation, case in _every_subtask(rng):
        wanted = not validation.grounding_error(subtask, situation)
        expect(bool(given(answer(subtask, situation))), wanted, case)


@exercise(
    "A robot needs the function. One that flies needs nothing more.",
    "graph.roads(robot.crosses) is a networkx graph, and nx.has_path searches it.",
    "An object is inspected from graph.region_of(node).",
)
def able_robots(answer: Any, rng: Random) -> None:
    for subtask, situation, case in _every_subtask(rng):
        if not validation.grounding_error(subtask, situation):
            wanted = validation.Feasibility(situation).capable_robots(subtask)
            expect(sorted(given(answer(subtask, situation))), sorted(wanted), case)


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
        expect(set(given(answer(subtasks))), wanted, f"after={waits}")


@exercise(
    "Ask for the first draft with no feedback.",
    "Each line of feedback must have the id of the subtask that it is about.",
    "Report all the problems at once, or three drafts will not do.",
)
def checked_plan(answer: Any, rng: Random) -> None:
    situation = situation_in("campus")
    for mistakes in (0, 1, 3):
        plan = list(given(answer(drafter := Drafter(mistakes), situation)))
        if problem := next(validation.plan_errors(plan, situation), None):
            raise NotYet(f"it lets this through: {problem}")
        if plan not in drafter.drafts[-1:] or len(drafter.drafts) > (MAX_DRAFTS if mistakes else 1):
            raise NotYet("it must return the first draft that has no problem, whole")
    expect(answer(drafter := Drafter(stubborn=True), situation), None, "a stubborn drafter")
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
        result = mission_trial(mission, planner=lambda situation: given(answer(situation)))
        if not result.success:
            raise NotYet(f"in damaged_cars({seed}): {'; '.join(result.failures)}")


EXERCISES = [is_grounded, able_robots, never_start, checked_plan, planner]
