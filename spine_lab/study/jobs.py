"""One trial of a study: its specification, how it runs, and the row that it stores."""

from __future__ import annotations

import copy
import gc
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from spine_lab.assembly.scenario import Injection, Scenario
from spine_lab.engine.errors import InputError
from spine_lab.engine.model import Budget, Model
from spine_lab.study import reads
from spine_lab.study.agents import Agent
from spine_lab.study.costs import Costs, time_scores
from spine_lab.study.environment import digest, running_build, versions
from spine_lab.study.store import Recipe, Row, Status, own_code

if TYPE_CHECKING:  # A worker imports only the debugger or only the team, whichever its jobs need.
    from spine_lab.study.inputs import Inputs
    from spine_lab.study.missions import MissionFile

Own = TypeVar("Own")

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
    def from_recipe(cls, recipe: Recipe, inputs: Inputs | None) -> Job:
        """Return a stored job. Its model, if it had one, is for the caller to supply."""
        agent = recipe["agent"] | ({"model": "recorded"} if "model" in recipe["agent"] else {})
        if own_code(recipe | {"agent": agent}):
            raise InputError("that trial ran your own code; replay it from the Study that has it")
        subject: Scenario | MissionFile
        if "mission" in recipe:
            from spine_lab.study.missions import MissionFile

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
        if "mission" in self.recipe and self.physics == "pybullet":
            gc.collect()  # A field twin's client holds 30 MB until the twin is collected.
        return row.model_copy(update={"reads": read})

    def run(self, model: Model | None = None, folder: Path | None = None) -> dict[str, Any]:
        """Run it and return its scores. A `folder` keeps the twin, or the mission's journal."""
        with self._subject_on_inputs() as subject:
            if isinstance(subject, Scenario):
                scores = self._debug(subject, model, folder)
            else:
                scores = self._run_mission(subject, model, folder)
        in_labels = ("scenario", "physics", "seed")
        return {name: score for name, score in scores.items() if name not in in_labels}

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

    def _debug(
        self, scenario: Scenario, model: Model | None, folder: Path | None
    ) -> dict[str, Any]:
        from spine_lab.study.trial import trial

        agent = self.agent.model_copy(update={"diagnoser": _fresh(self.agent.diagnoser)})
        options: dict[str, Any] = {"agent": agent, "errs": self.error_rate, "costs": self.costs}
        result = trial(scenario, self.physics, self.seed, folder, model, **options)
        times = time_scores(result.closed and result.healthy, result.modelled_s, self.costs.limit_s)
        return times | asdict(result) | {"false_close": result.closed and not result.healthy}

    def _run_mission(
        self, mission: MissionFile, model: Model | None, folder: Path | None
    ) -> dict[str, Any]:
        from spine_lab.study.missions import mission_trial

        agent, limit_s = self.agent, self.costs.limit_s
        result = mission_trial(
            mission,
            self.physics,
            self.seed,
            model=model,
            planner=_fresh(agent.planner),
            allocation=_fresh(agent.allocation),
            validate=agent.validation,
            feedback=agent.feedback,
            repair=agent.repair,
            reallocate=agent.reallocation,
            limit_s=limit_s,
            budget=Budget(agent.tokens),
            journal=folder and folder / "journal.jsonl",
        )
        scores = time_scores(result.success, result.makespan_s, limit_s) | asdict(result)
        del scores["visited"]
        return scores | {"tokens": 0, "failures": "; ".join(result.failures)}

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


def _fresh(own: Own) -> Own:
    """Copy the user's agent, so that what it learns in one trial does not help it in the next."""
    try:
        return copy.deepcopy(own)
    except Exception:  # It holds a connection or a lock.
        return own


def kinds_in(scenario: Scenario) -> str:
    """Name the kinds of fault by which a scenario's trials are clustered."""
    return " + ".join(sorted({fault.kind for fault in scenario.faults})) or "none"
