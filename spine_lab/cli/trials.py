"""Commands that run a scenario from start to end."""

import itertools
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import spine_lab
from spine_lab.cli.models import model_options
from spine_lab.cli.options import PATH, physics_option, seed_option
from spine_lab.cli.outcome import Command, Outcome
from spine_lab.engine.budget import Budget

if TYPE_CHECKING:
    from spine_lab.engine.model import Model
    from spine_lab.study.trial import Trial

_DEMO, _DEMO_MISSION = "D-HY2", "blocked-roads"
_HINT = "Whether a model is shown the built-in diagnoser's ranking and proposal."


@click.command(cls=Command)
def demo() -> Outcome:
    """Debug one published scenario and run one mission, on twins, and write reports in ./rigs."""
    from spine_lab.study.missions import load_mission, run_and_judge
    from spine_lab.ui import account

    scenario = spine_lab.load_scenario(_DEMO)
    twin = spine_lab.Twin(scenario=scenario)
    case = spine_lab.Case(twin)
    status = case.auto()
    healthy, report = twin.healthy, case.report().relative_to(Path.cwd().resolve())
    content = load_mission(_DEMO_MISSION)
    team = content.twin()
    mission = spine_lab.Mission(content.text, team)
    success = run_and_judge(mission, team, content.checks).success
    mission_report = mission.report(report.with_name("mission.html"))
    text = (
        f"Scenario {scenario.name}, on a twin. The debugger is not told this:\n"
        f"    {scenario.description}\n\n{account.as_text(case.history)}\n"
        f"Judged from its physics, the twin is {'healthy' if healthy else 'not healthy'}.\n"
        f"Report: {report}\n\nA mission for {', '.join(mission.visited)}, on a twin:\n"
        f"    {content.text}\n{mission!r}\n"
        f"Checked against the world, that is {'right' if success else 'wrong'}.\n"
        f"Report: {mission_report}"
    )
    data = status.as_json() | {"healthy": healthy, "report": str(report)}
    data["mission"] = {"success": success, "report": str(mission_report)}
    return Outcome(data, text, status.closed and healthy and success)


@click.command(cls=Command)
@click.argument("scenario")
@physics_option
@seed_option
@click.option("--keep", metavar="DIR", type=PATH, help="Keep the twin here.")
@click.option("--hint/--no-hint", default=True, help=_HINT)
@model_options
def trial(scenario: str, physics: str, seed: int, keep: Path | None, **agent: Any) -> Outcome:
    """Debug SCENARIO, an id or a file, with a simulated operator, and score the result."""
    result = spine_lab.trial(scenario, physics, seed, keep, **agent)
    return Outcome(asdict(result), repr(result), result.closed and result.healthy)


@click.command(cls=Command)
def scenarios() -> Outcome:
    """List the scenarios that ship with spine_lab."""
    loaded = map(spine_lab.load_scenario, spine_lab.scenario_names())
    rows = [{"id": s.name, "rig": s.rig, "description": s.description} for s in loaded]
    return Outcome(rows, "\n".join("{id:7}{rig:10}{description}".format_map(row) for row in rows))


@click.command(cls=Command)
@physics_option
@click.option("--seeds", type=click.IntRange(1, 100), default=1, help="Trials of each scenario.")
@click.option("--hint/--no-hint", default=False, show_default=True, help=_HINT)
@model_options
def measure(physics: str, seeds: int, hint: bool, model: "Model | None", budget: Budget) -> Outcome:
    """Score a model, or the built-in diagnoser, on the published scenarios.

    The budget of tokens is for all trials together.
    """
    done: list[Trial] = []
    for seed, name in itertools.product(range(seeds), spine_lab.scenario_names()):
        left = replace(budget, tokens=budget.tokens - sum(result.tokens for result in done))
        result = spine_lab.trial(name, physics, seed, model=model, budget=left, hint=hint)
        done.append(result)
        score = (
            result.model_error
            or f"OSS {result.oss:.2f}, {result.operator_actions} operator actions"
        )
        click.echo(f"{name} seed {seed}: {score}, {result.tokens:,} tokens")
    scored = [result for result in done if not result.model_error]
    summary = {
        "model": model.name if model else "built-in",
        "hint": hint and bool(model),
        "scored": len(scored),
        "unanswered": len(done) - len(scored),
        "solved": sum(result.closed and result.healthy for result in scored),
        "closed_falsely": sum(result.closed and not result.healthy for result in scored),
        "oss": sum(result.oss for result in scored) / len(scored) if scored else None,
        "tokens": sum(result.tokens for result in done),
    }
    text = "".join(f"\n{name:16}{value}" for name, value in summary.items())
    return Outcome(
        summary | {"trials": list(map(asdict, done))}, text, summary["solved"] == len(done)
    )


COMMANDS = (demo, trial, measure, scenarios)
