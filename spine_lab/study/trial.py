"""One trial: a scenario, an agent, a simulated operator, and the score."""

import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from spine_lab.adapters import Workspace
from spine_lab.adapters.connection import Connectable
from spine_lab.assembly.scenario import Scenario, load_scenario
from spine_lab.assembly.twin import Twin
from spine_lab.debug import Case, memory
from spine_lab.debug.briefing import Chooser
from spine_lab.debug.secrets import Secrets
from spine_lab.engine.model import Budget, ModelChoice, ModelSession, open_model
from spine_lab.profile import load_profile
from spine_lab.sim.rig import load_rig
from spine_lab.study import bare, baselines, scores
from spine_lab.study.agents import Agent, as_agent
from spine_lab.study.attempt import Attempt, attempt_in
from spine_lab.study.costs import Costs
from spine_lab.study.novice import Novice
from spine_lab.study.record import Record


@dataclass(frozen=True, repr=False)
class Trial(Record):
    """How a trial went. docs/studies.md defines each score."""

    scenario: str
    physics: str
    seed: int
    closed: bool
    """The agent's verdict."""
    healthy: bool
    """Whether the twin really works."""
    oss: float
    cause_found: float | None
    subsystem_named: float | None
    cycles: int
    edits: int
    wrong_edits: int
    operator_actions: int
    physical_faults: int
    modelled_s: float
    simulated_s: float
    """Time stepped in physics. It leaves out all that a person would take."""
    compute_s: float
    """Wall time of the same span: the case, without making the twin or scoring it."""
    tokens: int
    model_error: str
    """Why the model stopped answering, if it did."""


def trial(
    scenario: str | Path | Scenario,
    physics: str = "mujoco",
    seed: int = 0,
    folder: str | Path | None = None,
    model: ModelChoice | None = None,
    budget: Budget | None = None,
    *,
    agent: str | Agent | Chooser = "built_in",
    errs: float = 0.0,
    costs: Costs | None = None,
    hint: bool = True,
) -> Trial:
    """Debug a scenario on a new twin, and score the result.

    Args:
        scenario: An id, a file or a Scenario.
        physics: `mujoco` or `pybullet`.
        seed: Seeds the twin, and the simulated operator's mistakes.
        folder: Where to keep the twin. By default it is thrown away.
        model: A language model that proposes repairs. It overrides the agent's model.
        budget: Limits on the model's use.
        agent: A baseline, an ablation or your own diagnoser.
        errs: The share of steps that the operator gets wrong.
        costs: The seconds that each action adds to the modelled time, and the time limit.
        hint: Whether a model is shown the built-in diagnoser's answer, which it could just copy.
    """
    scenario = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
    chosen: Agent = as_agent(agent)
    chosen = chosen.model_copy(update={"hint": hint and chosen.hint})
    with tempfile.TemporaryDirectory(prefix="spine-lab-") as scratch:
        twin = Twin(scenario=scenario, physics=physics, seed=seed, folder=folder or scratch)
        profile = load_profile(twin.folder / "profile")
        secrets = Secrets(twin.folder, Workspace(twin.folder / "workspace"), profile)
        if chosen.without:
            baselines.ablate(twin.folder, chosen.without)
        for earlier in range(1, chosen.experience + 1):
            _add_experience(twin, scenario, seed + earlier)
        rig: Connectable = Novice(twin, errs, seed) if errs else twin
        started, before_s = time.perf_counter(), twin.simulated_s
        attempt = _attempt(
            rig, chosen, model or chosen.model, budget or Budget(chosen.tokens), secrets
        )
        compute_s = time.perf_counter() - started
        healthy, faults, parts = twin.healthy, scenario.faults, load_rig(twin.state.rig)
        return Trial(
            scenario=scenario.name,
            physics=twin.state.physics,
            seed=seed,
            closed=attempt.closed,
            healthy=healthy,
            oss=1.0 if healthy else scores.share_resolved(twin, scenario),
            cause_found=scores.share_found(parts, faults, attempt),
            subsystem_named=scores.share_located(parts, faults, attempt),
            cycles=attempt.cycles,
            edits=attempt.edits,
            wrong_edits=scores.wrong_edits(twin, faults, attempt, secrets),
            operator_actions=len(attempt.verbs),
            physical_faults=sum(fault.domain == "hardware" for fault in faults),
            modelled_s=round(scores.modelled_seconds(attempt, costs or Costs()), 1),
            simulated_s=round(twin.simulated_s - before_s, 2),
            compute_s=round(compute_s, 2),
            tokens=attempt.tokens,
            model_error=attempt.model_error,
        )


def _attempt(
    rig: Connectable, agent: Agent, model: ModelChoice | None, budget: Budget, secrets: Secrets
) -> Attempt:
    profile, opened = load_profile(rig.folder / "profile"), None
    if model:
        opened = open_model(model, agent.base_url)
    if agent.bare and opened:
        with rig.connect() as connection:
            model_session = ModelSession(opened, Budget(budget.tokens, bare.ROUNDS))
            return bare.work_bare(connection, list(profile.parts), secrets, model_session)
    own = agent.diagnoser
    diagnoser = getattr(baselines, own) if isinstance(own, str) else own
    case = Case(rig, opened, budget, diagnoser, hint=agent.hint or not opened)
    case.auto()
    return attempt_in(case.history, profile)


def _add_experience(twin: Twin, scenario: Scenario, seed: int) -> None:
    """Add to a twin's memory an earlier incident of the same faults, as it was really debugged."""
    with tempfile.TemporaryDirectory(prefix="spine-lab-") as scratch:
        earlier = Twin(scenario=scenario, physics=twin.state.physics, seed=seed, folder=scratch)
        if (twin.folder / memory.FILE).exists():
            shutil.copy(twin.folder / memory.FILE, earlier.folder)
        case = Case(earlier)
        case.auto()
        case.closeout()
        shutil.copy(earlier.folder / memory.FILE, twin.folder)
