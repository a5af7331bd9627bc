"""Generates random missions in the built-in planner's language, each on its own world."""

import random
from collections.abc import Callable
from typing import Any, Self

from spine_lab.adapters.graph import label_of
from spine_lab.adapters.platforms import shipped_platforms
from spine_lab.engine import files
from spine_lab.engine.data import shipped
from spine_lab.sim.faults import catalogue
from spine_lab.sim.field.faults import RIG, FieldFault
from spine_lab.sim.field.world import load_world
from spine_lab.study.mission_checks import Checks
from spine_lab.study.missions import MissionFile


class _Teams(files.Versioned):
    teams: list[list[str]]


_Drawn = tuple[str, dict[str, Any]]
"""The text, and the fields of its checks."""


def random_mission(seed: int) -> MissionFile:
    """Return a random mission with its checks. The same seed gives the same mission."""
    forms = (_Writer.errands, _Writer.stages, _Writer.journey, _Writer.side_by_side, _Writer.count)
    more = (_Writer.find, _Writer.condition, _Writer.roads, _Writer.rally)
    return _Writer(seed).mission(*forms, *more)


def parallel_mission(seed: int) -> MissionFile:
    """Return a mission whose subtasks are known from the start, and can largely run at once."""
    return _Writer(seed).mission(_Writer.errands, _Writer.stages)


def faulted_mission(seed: int) -> MissionFile:
    """Return a mission in which a ground robot has an onboard fault within 40 s."""
    writer = _Writer(seed)
    mission = writer.mission(_Writer.errands, _Writer.stages, _Writer.count)
    robot = writer.rng.choice([r for r in mission.robots if not shipped_platforms()[r].flies])
    fault, at_s = writer.rng.choice(catalogue(RIG)), writer.rng.randint(5, 40)
    failure = FieldFault(kind=fault.kind, target=f"{robot}_1 {fault.target}", at_s=at_s)
    return mission.model_copy(update={"faults": [failure]})


class _Writer:
    """Writes missions, and their checks from the world's ground truth."""

    def __init__(self, seed: int) -> None:
        self._seed, self.rng = seed, random.Random(f"mission {seed}")
        self._world = load_world("random", seed)
        prior = self._world.prior
        self._regions = [region for region in prior.names("region") if region != prior.location]
        self._objects = prior.names("object")
        teams = files.load(shipped("datasets", "random_teams.yaml"), _Teams).teams
        self._robots = self.rng.choice(teams)
        self._faults: list[FieldFault] = []
        self.rng.shuffle(self._regions)
        self.rng.shuffle(self._objects)

    def mission(self, *forms: Callable[[Self], _Drawn]) -> MissionFile:
        """Write a mission in one of some forms, which are this class's other public methods."""
        text, checks = self.rng.choice(forms)(self)
        return MissionFile(
            text=text,
            world="random",
            world_seed=self._seed,
            robots=self._robots,
            faults=self._faults,
            checks=Checks(**checks),
        )

    def errands(self) -> _Drawn:
        regions, objects = self._regions[: self.rng.randint(4, 8)], self._objects[:3]
        text = f"{self._map()} {self._list(regions)}. {self._inspect()} {self._list(objects)}."
        return text, {"reached": regions, "described": objects}

    def stages(self) -> _Drawn:
        regions, objects = self._regions[: self.rng.randint(4, 8)], self._objects[:4]
        text = f"{self._map()} {self._list(regions)}{self._then()} inspect {self._list(objects)}."
        return text, {"reached": regions, "order": [regions[0], objects[0]], "described": objects}

    def journey(self) -> _Drawn:
        first, second, third = self._regions[:3]
        robot = self.rng.choice(self._robots[:2])
        text = f"Have {robot} {self._go()} {self._name(first)}, then {self._name(second)}, then "
        order = [f"{region} by {robot}_1" for region in (first, second, third)]
        return f"{text}{self._go()} {self._name(third)}.", {"order": order}

    def side_by_side(self) -> _Drawn:
        region, obj, (one, other) = self._regions[0], self._objects[0], self._robots[:2]
        text = f"{self._inspect()} {self._name(obj)} with {one.title()}. Meanwhile, send {other} "
        checks = {"reached": [f"{obj} by {one}_1"], "ends_at": {f"{other}_1": region}}
        return f"{text}to {self._name(region)}.", checks

    def count(self) -> _Drawn:
        kind = self._kind()
        form = self.rng.choice(["Count the {}s.", "Report how many {}s there are."])
        return form.format(kind), {"counted": [kind]}

    def find(self) -> _Drawn:
        kind = self._kind()
        if self.rng.random() < 0.5:
            return f"Find a {kind} and report where it is.", {"found_one": [kind]}
        return f"Find every {kind} and report them.", {"found_all": [kind]}

    def condition(self) -> _Drawn:
        tested, if_so, if_not = self._objects[:3]
        obj = next(obj for obj in self._world.objects if obj.name == tested)
        is_damaged = obj.attributes["condition"] == "damaged"
        text = (
            f"If {self._name(tested)} is damaged, inspect {self._name(if_so)}. Otherwise inspect "
        )
        taken, spared = (if_so, if_not) if is_damaged else (if_not, if_so)
        return f"{text}{self._name(if_not)}.", {"order": [tested, taken], "avoided": [spared]}

    def roads(self) -> _Drawn:
        road = self.rng.choice(list(self._world.prior.roads(frozenset()).edges))
        self._faults.append(FieldFault(kind="blocked_road", target=" ".join(road)))
        return "Find the blocked roads and report them.", {"blocked_roads": True}

    def rally(self) -> _Drawn:
        objects, region = self._objects[:2], self._regions[0]
        text = f"{self._inspect()} {self._list(objects)}{self._then()} send all robots to "
        ends = {f"{robot}_1": region for robot in self._robots}
        return f"{text}{self._name(region)}.", {"described": objects, "ends_at": ends}

    def _kind(self) -> str:
        obj = self.rng.choice(self._world.objects)
        return f"{self.rng.choice(['', *obj.attributes.values()])} {label_of(obj.name)}".strip()

    def _name(self, name: str) -> str:
        """Return a node's name in one of the spellings that a user might write."""
        return self.rng.choice([name, name.replace("_", " "), name.replace("_", " ").title()])

    def _list(self, names: list[str]) -> str:
        *others, last = map(self._name, names)
        return f"{', '.join(others)} and {last}"

    def _go(self) -> str:
        return self.rng.choice(["go to", "drive to", "visit"])

    def _map(self) -> str:
        return self.rng.choice(["Map", "Survey", "Scout"])

    def _inspect(self) -> str:
        return self.rng.choice(["Inspect", "Examine", "Check"])

    def _then(self) -> str:
        return self.rng.choice([", then", ". Then", ". After that,"])
