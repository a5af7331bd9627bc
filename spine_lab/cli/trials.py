"""Commands that run a scenario from start to end."""

from dataclasses import asdict
from pathlib import Path

import click

import spine_lab
from spine_lab.assembly.scenario import load_scenario, scenario_names
from spine_lab.assembly.twin import Twin
from spine_lab.cli.outcome import Command, Outcome, physics_option, seed_option
from spine_lab.study import trial as trials
from spine_lab.ui import account

_DEMO = "D-HY2"


@click.command(cls=Command)
def demo() -> Outcome:
    """Debug one published scenario on a new twin under ./rigs, and write a report."""
    scenario = load_scenario(_DEMO)
    twin = Twin(scenario=scenario)
    case = spine_lab.Case(twin)
    status = case.auto()
    healthy, report = twin.healthy, case.report().relative_to(Path.cwd().resolve())
    text = (
        f"Scenario {scenario.name}, on a twin. The debugger is not told this:\n"
        f"    {scenario.description}\n\n{account.as_text(case.history)}\n"
        f"Judged from its physics, the twin is {'healthy' if healthy else 'not healthy'}.\n"
        f"Report: {report}"
    )
    data = status.as_json() | {"healthy": healthy, "report": str(report)}
    return Outcome(data, text, status.closed and healthy)


@click.command(cls=Command)
@click.argument("scenario")
@physics_option
@seed_option
@click.option("--keep", metavar="DIR", type=click.Path(path_type=Path), help="Keep the twin here.")
def trial(scenario: str, physics: str, seed: int, keep: Path | None) -> Outcome:
    """Debug SCENARIO, an id or a file, with a simulated operator, and score the result."""
    result = trials.trial(scenario, physics, seed, keep)
    text = "\n".join(f"{name:18}{value}" for name, value in asdict(result).items())
    return Outcome(asdict(result), text, result.closed and result.healthy)


@click.command(cls=Command)
def scenarios() -> Outcome:
    """List the scenarios that ship with spine_lab."""
    loaded = map(load_scenario, scenario_names())
    rows = [{"id": s.name, "rig": s.rig, "description": s.description} for s in loaded]
    return Outcome(rows, "\n".join("{id:7}{rig:10}{description}".format_map(row) for row in rows))


COMMANDS = (demo, trial, scenarios)
