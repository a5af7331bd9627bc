"""One trial of a study: its specification, how it runs, and the row that it stores."""

import copy
import gc
import hashlib
import inspect
import json
import platform
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spine_lab.assembly.scenario import Injection, Scenario
from spine_lab.engine.errors import InputError
from spine_lab.engine.model import Budget, Model
from spine_lab.sim.faults import Fault, kinds
from spine_lab.study.agents import Agent
from spine_lab.study.missions import MissionFile, mission_trial
from spine_lab.study.scores import Costs
from spine_lab.study.store import Row, Status
from spine_lab.study.trial import trial

_USER_CODE = "own code"
_CATALOGUED = {kind for kind in vars(kinds).values() if inspect.isclass(kind)}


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

    @cached_property
    def recipe(self) -> dict[str, Any]:
        """The job as plain data, in which the user's own code appears as a fingerprint."""
        subject = self.subject
        what: dict[str, Any]
        if isinstance(subject, Scenario):
            what = {"rig": subject.rig, "faults": list(map(_describe, subject.faults))}
        else:
            what = {"mission": subject.model_dump(mode="json", exclude_defaults=True)}
        agent = self.agent.model_dump(exclude_defaults=True, exclude={"base_url", "price"})
        rest = {"agent": agent, "physics": self.physics, "errs": self.error_rate, "seed": self.seed}
        rest["costs"] = self.costs.model_dump(exclude_defaults=True)
        return dict(json.loads(json.dumps({"name": self.name} | what | rest, default=_fingerprint)))

    @cached_property
    def key(self) -> str:
        """A hash of the recipe, which identifies the job in `trials.jsonl`."""
        return hashlib.sha256(json.dumps(self.recipe).encode()).hexdigest()[:16]

    @classmethod
    def from_recipe(cls, recipe: dict[str, Any]) -> "Job":
        """Return a stored job. Its model, if it had one, is for the caller to supply."""
        agent = recipe["agent"] | ({"model": "recorded"} if "model" in recipe["agent"] else {})
        if _USER_CODE in json.dumps([agent, recipe.get("faults")]):
            raise InputError("that trial ran your own code; replay it from the Study that has it")
        subject: Scenario | MissionFile
        if "mission" in recipe:
            subject = MissionFile(**recipe["mission"])
        else:
            faults = [Injection(**fault).find(recipe["rig"]) for fault in recipe["faults"]]
            subject = Scenario(recipe["name"], recipe["rig"], faults)
        rest = recipe["physics"], recipe["errs"], recipe["seed"], Costs(**recipe["costs"])
        return cls(recipe["name"], subject, Agent(**agent), *rest)

    def run_to_row(self, model: Model | None = None) -> Row:
        """Run the trial and return its row. Any exception becomes a failed row."""
        try:
            return self.row("scored", scores=self.run(model))
        except (Exception, SystemExit) as error:
            return self.row("failed", f"{type(error).__name__}: {error}")
        finally:
            gc.collect()  # A physics engine's memory hangs on small objects that form cycles.

    def run(self, model: Model | None = None, folder: Path | None = None) -> dict[str, Any]:
        """Run it and return its scores. A `folder` keeps the twin, or the mission's journal."""
        agent, limit_s = self.agent, self.costs.limit_s
        if isinstance(self.subject, Scenario):
            options: dict[str, Any] = {"agent": agent, "errs": self.error_rate, "costs": self.costs}
            scores = asdict(trial(self.subject, self.physics, self.seed, folder, model, **options))
            success, seconds = scores["closed"] and scores["healthy"], scores["modelled_s"]
            scores["false_close"] = scores["closed"] and not scores["healthy"]
        else:
            result = mission_trial(
                self.subject,
                self.physics,
                self.seed,
                model=model,
                planner=copy.deepcopy(agent.planner),
                allocation=agent.allocation,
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
                "rig": self.subject.rig,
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


def time_scores(success: bool, seconds: float, limit_s: float) -> dict[str, Any]:
    """Return the time scores. A trial that failed, or ran over, is censored at the limit."""
    censored = not success or seconds > limit_s
    return {"success": success, "time_s": limit_s if censored else seconds, "censored": censored}


def kinds_in(scenario: Scenario) -> str:
    """Name the kinds of fault by which a scenario's trials are clustered."""
    return " + ".join(sorted({fault.kind for fault in scenario.faults})) or "none"


@cache
def versions(physics: str = "") -> dict[str, str]:
    """Return the versions that a result depends on."""
    found = {"spine_lab": version("spine-lab"), "python": platform.python_version()}
    with suppress(ImportError, ValueError):
        found["engine"] = version(physics)
    return found


def _describe(fault: Fault) -> dict[str, Any]:
    named = {name: getattr(fault, name) for name in Injection.model_fields}
    is_catalogued = type(fault) in _CATALOGUED and fault.text
    return named if is_catalogued else named | {"code": _fingerprint(fault)}


def _fingerprint(own: object) -> str:
    """Fingerprint an object by its source and its plain fields, so that a change reruns it."""
    code = own if inspect.isroutine(own) else type(own)
    fields = getattr(own, "__dict__", {}).items()
    text = repr([(name, v) for name, v in fields if isinstance(v, str | int | float | tuple)])
    with suppress(OSError, TypeError):
        text += inspect.getsource(code)
    text += repr(getattr(own, "__defaults__", None) or "").partition(" at 0x")[0]
    return f"{_USER_CODE} {code.__qualname__} {hashlib.sha256(text.encode()).hexdigest()[:8]}"
