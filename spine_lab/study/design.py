"""A study's design, and its expansion into trials."""

import itertools
import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveFloat, field_validator, model_validator

from spine_lab.assembly.scenario import Scenario, load_scenario, scenario_names
from spine_lab.engine import files
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.faults import Fault, catalogue
from spine_lab.sim.physics.engine import ENGINES
from spine_lab.sim.rig import rig_names
from spine_lab.study.agents import Agent, as_agent
from spine_lab.study.costs import Costs
from spine_lab.study.jobs import Job
from spine_lab.study.missions import MissionFile, load_mission, mission_names
from spine_lab.study.recipes import Recipes

MAX_TRIALS = 200_000

OPERATORS = {"expert": 0.0, "novice": 0.2}
"""Each named operator's error rate: the fraction of steps that they get wrong."""


def _as_list(given: Any) -> Any:
    return list(given) if isinstance(given, list | tuple | range) else [given]


OneOrMany = BeforeValidator(_as_list)


class FaultSampling(files.Schema):
    """Catalogue faults: each one alone or, with a `count`, random sets of `mix` faults."""

    rigs: Annotated[list[str], OneOrMany] = Field(default=["xtrainer", "piper"], min_length=1)
    kinds: Annotated[list[str], OneOrMany] = []
    mix: Annotated[list[Annotated[int, Field(ge=1, le=8)]], OneOrMany] = Field([1], min_length=1)
    count: int | None = Field(default=None, ge=1, le=MAX_TRIALS)

    def scenarios(self, seed: int) -> Iterator[Scenario]:
        """Yield the scenarios. Kinds are sampled uniformly, however many parts each applies to."""
        by_rig: dict[str, dict[str, list[Fault]]] = {}
        catalogues = {rig: catalogue(rig) for rig in self.rigs}
        known = dict.fromkeys(fault.kind for faults in catalogues.values() for fault in faults)
        wanted = [choose(kind, known, "kind") for kind in self.kinds] or known
        for rig, faults in catalogues.items():
            name = rig.lower() if rig.lower() in rig_names() else rig
            for fault in (fault for fault in faults if fault.kind in wanted):
                by_rig.setdefault(name, {}).setdefault(fault.kind, []).append(fault)
        if self.count is None:
            if self.mix != [1]:
                raise InputError("faults: mixes are drawn at random, so give their count")
            for rig, kinds in by_rig.items():
                yield from (Scenario.of(rig, [f]) for f in itertools.chain(*kinds.values()))
        for number in range(self.count or 0):
            rng = random.Random(f"{seed}/{number}")
            rig = rng.choice(list(by_rig))
            yield Scenario.of(rig, _sample_faults(by_rig[rig], rng.choice(self.mix), rng))


def _sample_faults(kinds: dict[str, list[Fault]], size: int, rng: random.Random) -> list[Fault]:
    """Sample faults with distinct targets, no two of which edit the same place."""
    drawn: list[Fault] = []
    for _ in range(100 * size):
        new = rng.choice(kinds[rng.choice(list(kinds))])
        taken = [spot for f in drawn for spot in (f.target, *getattr(f, "places", ()))]
        if not any(spot in taken for spot in (new.target, *getattr(new, "places", ()))):
            drawn.append(new)
        if len(drawn) == size:
            return drawn
    raise InputError(f"faults: these kinds have too few targets for a mix of {size}")


class Design(files.Versioned):
    """The fields of a study. docs/studies.md describes them."""

    scenarios: Annotated[list[Any], OneOrMany] = []
    faults: FaultSampling | None = None
    missions: Annotated[list[Any], OneOrMany] = []
    severities: Annotated[list[float], OneOrMany] = Field(default=[1.0], min_length=1)
    every_s: Annotated[list[PositiveFloat], OneOrMany] = []
    agents: list[Agent] = Field(default=[as_agent("built_in")], min_length=1)
    physics: Annotated[list[str], OneOrMany] = Field(default=["mujoco"], min_length=1)
    operators: Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=1)] = [0.0]
    trials: int = Field(default=1, ge=1, le=MAX_TRIALS)
    seed: int = 0
    costs: Costs = Costs()
    cap_usd: PositiveFloat | None = None

    @field_validator("faults", mode="before")
    @classmethod
    def _all_faults(cls, given: Any) -> Any:
        return {} if isinstance(given, str) and choose(given, ["all"], "value") else given

    @field_validator("agents", mode="before")
    @classmethod
    def _named_agents(cls, given: Any, info: Any) -> list[Any]:
        return [as_agent(one, bool(info.data.get("missions"))) for one in _as_list(given)]

    @field_validator("physics")
    @classmethod
    def _engines(cls, given: list[str]) -> list[str]:
        return [choose(name, ENGINES, "physics") for name in given]

    @field_validator("operators", mode="before")
    @classmethod
    def _named_operators(cls, given: Any) -> list[Any]:
        def error_rate(one: Any) -> Any:
            is_a_word = isinstance(one, str) and one[:1].isalpha()
            return OPERATORS[choose(one, OPERATORS, "operator")] if is_a_word else one

        return [error_rate(one) for one in _as_list(given)]

    @model_validator(mode="after")
    def _check_consistency(self) -> "Design":
        if bool(self.missions) == bool(self.scenarios or self.faults):
            raise ValueError("give scenarios or faults, or else missions")
        if self.missions and (any(self.operators) or self.severities != [1] or self.every_s):
            raise ValueError("missions have no operators, severities or every_s")
        if len({agent.name for agent in self.agents}) < len(self.agents):
            raise ValueError("agents: two have the same name")
        for agent in self.agents:
            if unused := agent.inapplicable_fields(bool(self.missions)):
                what = "missions" if self.missions else "rigs"
                raise ValueError(f"agents: {agent.name} sets {unused[0]}, which is not for {what}")
        return self

    def jobs(self, base_folder: Path, recipes: Recipes) -> list[Job]:
        """List the trials. Each agent, engine and operator meets the same subjects and seeds."""
        conditions = list(itertools.product(self.physics, self.operators, self.agents))
        most_subjects = MAX_TRIALS // (len(conditions) * self.trials)
        subjects = list(itertools.islice(self._subjects(base_folder), most_subjects + 1))
        if len(subjects) > most_subjects:
            raise InputError(f"a study has at most {MAX_TRIALS:,} trials")
        agents = {agent.name: recipes.agent(agent) for agent in self.agents}
        software = {physics: recipes.software(physics) for physics in self.physics}
        described = [recipes.subject(subject) for _, subject, _ in subjects]
        costs, jobs = self.costs.model_dump(exclude_defaults=True), {}
        for number in range(self.trials):
            for (name, subject, offset), (what, inputs) in zip(subjects, described, strict=True):
                for physics, error_rate, agent in conditions:
                    seed = self.seed + offset + number
                    recipe = {"name": name} | what | agents[agent.name] | software[physics]
                    recipe |= {"errs": error_rate, "seed": seed, "costs": costs}
                    job = Job(
                        name, subject, agent, physics, error_rate, seed, self.costs, recipe, inputs
                    )
                    jobs[job.key] = job
        return list(jobs.values())

    def _subjects(self, base_folder: Path) -> Iterator[tuple[str, Scenario | MissionFile, int]]:
        """Yield each scenario or mission, with its name and its seed offset."""
        for number, given in enumerate(_expand(self.missions, "all", mission_names(), base_folder)):
            if isinstance(given, MissionFile):
                yield f"mission {number + 1}", given, number
            else:
                yield Path(given).stem, load_mission(given), 0
        for given in _expand(self.scenarios, "paper", scenario_names(), base_folder):
            scenario = given if isinstance(given, Scenario) else load_scenario(given)
            yield from ((scenario.name, variant, 0) for variant in self._variants(scenario))
        for number, scenario in enumerate(self.faults.scenarios(self.seed) if self.faults else ()):
            offset = zlib.crc32(f"{scenario.name}/{number}".encode()) % 10**6
            yield from ((scenario.name, variant, offset) for variant in self._variants(scenario))

    def _variants(self, scenario: Scenario) -> Iterator[Scenario]:
        """Yield a scenario at each severity and period, for those of its faults that have one."""
        periods = list[float | None](self.every_s) or [None]
        for severity, every_s in itertools.product(self.severities, periods):
            faults = [
                f.at(f.severity * severity if f.is_graded else 1, every_s if f.every_s else None)
                for f in scenario.faults
            ]
            yield replace(scenario, faults=faults)


def _expand(given: Sequence[Any], word: str, names: list[str], base_folder: Path) -> Iterator[Any]:
    """Yield ids, paths and objects, with `word` expanded to all the shipped `names`."""
    for one in given:
        if not isinstance(one, str | Path | Scenario | MissionFile):
            raise InputError(f"expected an id or the path of a file, not {one!r:.80}")
        if isinstance(one, str) and one.lower() == word:
            yield from names
        else:
            yield base_folder / one if isinstance(one, str | Path) and Path(one).suffix else one
