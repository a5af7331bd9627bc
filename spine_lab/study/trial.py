"""One trial: a scenario, a diagnoser, a simulated operator, and the score."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from spine_lab.assembly.scenario import Scenario, load_scenario
from spine_lab.assembly.twin import Twin
from spine_lab.debug import Case
from spine_lab.debug.events import Edited
from spine_lab.engine.model import Budget, ModelChoice


@dataclass(frozen=True)
class Trial:
    """How a trial went."""

    scenario: str
    physics: str
    seed: int
    closed: bool
    """The debugger's verdict."""
    healthy: bool
    """The twin's own."""
    oss: float
    """The share of the injected faults that were resolved."""
    cycles: int
    edits: int
    operator_actions: int
    physical_faults: int
    simulated_s: float
    """Time stepped in physics. It leaves out all that a person would take."""
    compute_s: float
    """Wall time of the same span: the case, without making the twin or scoring it."""
    tokens: int
    model_error: str
    """Why the model stopped answering, if it did. That is not a wrong answer."""


def trial(
    scenario: str | Path | Scenario,
    physics: str = "mujoco",
    seed: int = 0,
    folder: str | Path | None = None,
    model: ModelChoice | None = None,
    budget: Budget | None = None,
) -> Trial:
    """Debug a scenario on a new twin, which is thrown away unless it is given a `folder`."""
    scenario = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
    with tempfile.TemporaryDirectory(prefix="spine-lab-") as scratch:
        twin = Twin(scenario=scenario, physics=physics, seed=seed, folder=folder or scratch)
        case, started = Case(twin, model, budget), time.perf_counter()
        closed = case.auto().closed
        compute_s = time.perf_counter() - started
        history, healthy = case.history, twin.healthy
        return Trial(
            scenario=scenario.name,
            physics=twin.state.physics,
            seed=seed,
            closed=closed,
            healthy=healthy,
            oss=1.0 if healthy else share_resolved(twin, scenario),
            cycles=len(history.cycles),
            edits=len(history.all(Edited)),
            operator_actions=history.operator_actions,
            physical_faults=sum(fault.domain == "hardware" for fault in scenario.faults),
            simulated_s=round(twin.simulated_s, 2),
            compute_s=round(compute_s, 2),
            tokens=history.usage.tokens,
            model_error=history.model_error,
        )


def share_resolved(twin: Twin, scenario: Scenario) -> float:
    """Return the OSS. A fault is resolved if a copy, rid of all the others, is healthy."""
    faults = scenario.faults
    resolved = [not twin.complaints(mended=[f for f in faults if f != fault]) for fault in faults]
    return sum(resolved) / len(faults) if faults else float(twin.healthy)
