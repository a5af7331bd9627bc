"""One trial of a study: its specification, how it runs, and the row that it stores."""

import copy
import gc
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from spine_lab.assembly.scenario import Injection, Scenario
from spine_lab.engine.errors import InputError
from spine_lab.engine.model import Budget, Model
from spine_lab.study import reads
from spine_lab.study.agents import Agent
from spine_lab.study.costs import Costs, time_scores
from spine_lab.study.environment import digest, running_build, versions
from spine_lab.study.inputs import Inputs
from spine_lab.study.missions import MissionFile, mission_trial
from spine_lab.study.recipes import Recipe, own_code
from spine_lab.study.store import Row, Status
from spine_lab.study.trial import trial

_OTHER_BUILD = "its process runs another build of spine_lab; restart Python, or update the workers"


@dataclass(frozen=True)
class Job:
    """Everything that determines one trial. `error_rate` is the simulated operator's."""

    name: str
    subject: Scenario | MissionFile
    agent: Agent
    physics: str
    error_rate: float
    seed: int
    costs: Costs
    recipe: Recipe
    """The same as plain data, with a hash for each file, piece of code and version."""
    inputs: Inputs | None
    """The user's world or rig, which takes the place of the one that the subject names."""

    @cached_property
    def key(self) -> str:
        """A hash of the recipe, which identifies the job in `trials.jsonl`."""
        return digest(json.dumps(self.recipe))

    @classmethod
    def from_recipe(cls, recipe: Recipe, inputs: Inputs | None) -> "Job":
        """Return a stored job. Its model, if it had one, is for the caller to supply."""
        agent = recipe["agent"] | ({"model": "recorded"} if "model" in recipe["agent"] else {})
        if own_code(recipe | {"agent": agent}):
            raise InputError("that trial ran your own code; replay it from the Study that has it")
        subject: Scenario | MissionFile
        if "mission" in recipe:
            subject = MissionFile(**recipe["mission"])
        else:
            with ExitStack() as stack:
                rig = stack.enter_context(inputs.unpacked()) if inputs else recipe["rig"]
                faults = [Injection(**fault).find(str(rig)) for fault in recipe["faults"]]
            subject = Scenario(recipe["name"], recipe["rig"], faults)
        rest = recipe["physics"], recipe["errs"], recipe["seed"], Costs(**recipe["costs"])
        return cls(recipe["name"], subject, Agent(**agent), *rest, recipe, inputs)

    def run_to_row(self, model: Model | None = None) -> Row:
        """Run the trial and return its row. Any exception becomes a failed row."""
        if running_build() != self.recipe["build"]:
            return self.row("unanswered", _OTHER_BUILD)
        with ExitStack() as stack:
            read = stack.enter_context(reads.watching()) if own_code(self.recipe) else {}
            try:
                row = self.row("scored", scores=self.run(model))
            except (Exception, SystemExit) as error:
                row = self.row("failed", f"{type(error).__name__}: {error}")
        if isinstance(self.subject, MissionFile) and self.physics == "pybullet":
            gc.collect()  # A field twin's client holds 30 MB until the twin is collected.
        return row.model_copy(update={"reads": read})

    def run(self, model: Model | None = None, folder: Path | None = None) -> dict[str, Any]:
        """Run it and return its scores. A `folder` keeps the twin, or the mission's journal."""
        with self._subject_on_inputs() as subject:
            return self._scores(subject, model, folder)

    @contextmanager
    def _subject_on_inputs(self) -> Iterator[Scenario | MissionFile]:
        if not self.inputs:
            yield self.subject
            return
        with self.inputs.unpacked() as path:
            if isinstance(self.subject, Scenario):
                yield replace(self.subject, rig=str(path))
            else:
                yield self.subject.model_copy(update={"world": str(path)})

    def _scores(
        self, subject: Scenario | MissionFile, model: Model | None, folder: Path | None
    ) -> dict[str, Any]:
        agent, limit_s = self.agent, self.costs.limit_s
        if isinstance(subject, Scenario):
            with suppress(Exception):  # One that holds a connection cannot be copied.
                agent = agent.model_copy(update={"diagnoser": copy.deepcopy(agent.diagnoser)})
            options: dict[str, Any] = {"agent": agent, "errs": self.error_rate, "costs": self.costs}
            scores = asdict(trial(subject, self.physics, self.seed, folder, model, **options))
            success, seconds = scores["closed"] and scores["healthy"], scores["modelled_s"]
            scores["false_close"] = scores["closed"] and not scores["healthy"]
        else:
            result = mission_trial(
                subject,
                self.physics,
                self.seed,
                model=model,
                planner=copy.deepcopy(agent.planner),
                allocation=copy.deepcopy(agent.allocation),
                validate=agent.validation,
                feedback=agent.feedback,
                repair=agent.repair,
                reallocate=agent.reallocation,
                limit_s=limit_s,
                budget=Budget(agent.tokens),
                journal=folder and folder / "journal.jsonl",
            )
            success, seconds = result.success, result.makespan_s
            scores = asdict(result) | {"tokens": 0, "failures": "; ".join(result.failures)}
        for name in ("scenario", "physics", "seed", "visited"):
            scores.pop(name, None)
        return time_scores(success, seconds, limit_s) | scores

    def row(self, status: Status, error: str = "", scores: dict[str, Any] | None = None) -> Row:
        """Return the row to store for this job."""
        labels: dict[str, Any] = {"subject": self.name, "kinds": self.name}
        if isinstance(self.subject, Scenario):
            faults = self.subject.faults
            labels |= {
                "kinds": kinds_in(self.subject),
                "rig": self.recipe["rig"],
                "severity": next((f.severity for f in faults if f.is_graded), 1.0),
                "every_s": next((f.every_s for f in faults if f.every_s), None),
                "operator": f"errs {self.error_rate:.0%}" if self.error_rate else "expert",
            }
        labels |= {"agent": self.agent.name, "physics": self.physics, "seed": self.seed}
        return Row(
            key=self.key,
            status=status,
            error=error[:500].encode(errors="replace").decode(),
            labels=labels,
            scores=scores or {},
            versions=versions(self.physics),
            recipe=self.recipe,
        )


def kinds_in(scenario: Scenario) -> str:
    """Name the kinds of fault by which a scenario's trials are clustered."""
    return " + ".join(sorted({fault.kind for fault in scenario.faults})) or "none"
