"""Mission files, and one trial of one."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from pydantic import PositiveFloat, model_validator

from spine_lab.adapters.constraints import Constraints
from spine_lab.assembly.field import FieldTwin
from spine_lab.engine import files
from spine_lab.engine.data import dataset_names, named_or_file
from spine_lab.engine.errors import InputError
from spine_lab.sim.field.faults import FieldFault
from spine_lab.study.mission_checks import Checks
from spine_lab.study.record import Record
from spine_lab.team.generation.plan import Answer
from spine_lab.team.goals import Goals, Steps
from spine_lab.team.mission import Mission
from spine_lab.team.refinement.skills import Skill
from spine_lab.team.request import read_request


class MissionFile(files.Versioned):
    """A mission, where it takes place, and what makes it a success."""

    text: str = ""
    goals: Steps = ()
    """The mission as data, in place of `text`."""
    constraints: Constraints = Constraints()
    world: str
    robots: list[str]
    platforms: dict[str, Any] = {}
    """Entries of your own, for `robots` to name."""
    world_seed: int | None = None
    """Fixes a random world, which otherwise depends on the trial's seed."""
    radio_range: PositiveFloat | None = None
    faults: list[FieldFault] = []
    needs_model: bool = False
    """Whether it lies outside the built-in planner's language."""
    checks: Checks = Checks()

    @model_validator(mode="after")
    def _check_task(self) -> Self:
        if bool(self.text) == bool(self.goals):
            raise ValueError("a mission needs either `text` or `goals`")
        return self

    @property
    def task(self) -> str | Goals:
        """Its text or its goals, for Mission."""
        return self.text or Goals(goals=self.goals)

    def twin(self, physics: str = "mujoco", seed: int = 0, **options: Any) -> FieldTwin:
        """Return its world and team. `options` are those of FieldTwin."""
        seed = seed if self.world_seed is None else self.world_seed
        options |= {"faults": self.faults, "radio_range": self.radio_range}
        options |= {"platforms": self.platforms}
        return FieldTwin(self.world, self.robots, physics=physics, seed=seed, **options)


@dataclass(frozen=True, repr=False)
class MissionTrial(Record):
    """The result of one mission. `failures` lists the checks that did not hold."""

    success: bool
    outcome: str
    answer: str
    failures: list[str]
    makespan_s: float
    distance_m: float
    """The total distance travelled by all robots."""
    visited: dict[str, list[str]]
    simulated_s: float
    compute_s: float


def mission_names() -> list[str]:
    """List the ids of the missions that ship with spine_lab."""
    return dataset_names("missions")


def load_mission(source: str | Path, skills: Iterable[Skill] = ()) -> MissionFile:
    """Read a mission, given its id or the path of a file. Its world's path is relative to it."""
    content = files.load(path := named_or_file(source, "missions", "mission"), MissionFile)
    if Path(content.world).suffix:
        content = content.model_copy(update={"world": str(path.parent / content.world)})
    try:
        twin = content.twin(skills=skills)
        read_request(content.task, content.constraints, twin)
        list(content.checks.failures(twin.field, Answer(outcome="done", text="")))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return content


def mission_trial(
    source: str | Path | MissionFile,
    physics: str = "mujoco",
    seed: int = 0,
    repair: bool = True,
    skills: Iterable[Skill] = (),
    **options: Any,
) -> MissionTrial:
    """Run a mission file on a new twin, and apply its checks. `options` are passed to Mission."""
    skills = tuple(skills)
    content = source if isinstance(source, MissionFile) else load_mission(source, skills)
    twin = content.twin(physics, seed, repair=repair, skills=skills)
    mission = Mission(content.task, twin, constraints=content.constraints, **options)
    return run_and_judge(mission, twin, content.checks)


def run_and_judge(mission: Mission, twin: FieldTwin, checks: Checks) -> MissionTrial:
    """Run a mission on its twin, and evaluate its checks."""
    started = time.perf_counter()
    answer = mission.run().answer
    compute_s = round(time.perf_counter() - started, 2)
    assert answer
    failures = list(checks.failures(twin.field, answer))
    return MissionTrial(
        not failures,
        answer.outcome,
        answer.text,
        failures,
        mission.makespan_s,
        round(sum(map(_length, twin.field.tracks.values())), 1),
        mission.visited,
        twin.now(),
        compute_s,
    )


def _length(track: list[tuple[float, float, float]]) -> float:
    return sum(math.dist(one[1:], other[1:]) for one, other in pairwise(track))
