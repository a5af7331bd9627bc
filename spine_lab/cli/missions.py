"""Commands that run a team's mission."""

import sys
import time
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import click

import spine_lab
from spine_lab.cli.models import model_options
from spine_lab.cli.options import PATH, physics_option
from spine_lab.cli.outcome import Command, Outcome
from spine_lab.engine.errors import InputError


@click.command(cls=Command)
@click.argument("mission")
@click.option("--graph", type=PATH, help="Make the world from this semantic graph or site.")
@click.option("--world", help="Or use this world: campus, storm, yard, random, or a file.")
@click.option("--robots", help="Such as spot,husky, or a team file. By default one of each kind.")
@click.option("--constraints", type=PATH, help="Keep those in this YAML file too.")
@physics_option
@click.option("--seed", default=0, help="The seed for sensor noise and for a random world.")
@click.option("--allocation", default="makespan", help="Or rounds, rounds_by_distance, model.")
@click.option("--journal", type=PATH, help="Write the events to this file, or resume from it.")
@click.option("--report", type=PATH, help="Write an HTML report to this file.")
@click.option("--geojson", type=PATH, help="Write the map, finds and trails to this GeoJSON file.")
@model_options
def mission(
    mission: str,
    graph: Path | None,
    world: str | None,
    robots: str | None,
    constraints: Path | None,
    physics: str,
    seed: int,
    report: Path | None,
    geojson: Path | None,
    **options: Any,
) -> Outcome:
    """Run MISSION on a twin: an id or a file; with --graph or --world, a text or a goals file."""
    from spine_lab.adapters.constraints import Constraints
    from spine_lab.adapters.graph_file import load_graph
    from spine_lab.assembly.field import DEFAULT_TEAM, FieldTwin
    from spine_lab.engine import files
    from spine_lab.study.mission_checks import Checks
    from spine_lab.study.missions import load_mission, run_and_judge
    from spine_lab.team.goals import load_goals

    if graph and world:
        raise InputError("give --graph or --world, not both")
    place = load_graph(graph) if graph else world
    kept = files.load(constraints, Constraints) if constraints else Constraints()
    if place:
        team = DEFAULT_TEAM if robots is None else robots
        twin, checks = FieldTwin(place, team, physics=physics, seed=seed), Checks()
        is_a_file = Path(mission).suffix.lower() in (".yaml", ".yml", ".json")
        task = load_goals(mission) if is_a_file else mission
    elif robots is not None or (" " in mission and not Path(mission).suffix[1:]):
        raise InputError("a mission in words needs --graph FILE or --world NAME")
    else:
        content = load_mission(mission)
        twin, task, checks = content.twin(physics, seed), content.task, content.checks
        kept |= content.constraints
    if geojson:
        twin.prior.demand_origin()
        if graph and geojson.resolve() == graph.resolve():
            raise InputError(f"{geojson}: that is the map itself; write to another file")
    started = time.perf_counter()
    options |= {"constraints": kept, "ask": _ask, "tell": partial(click.echo, err=True)}
    running = spine_lab.Mission.start_or_resume(task, twin, **options)
    with running.showing_time() as show_time:
        while not running.answer:  # `run` would end it for good at a Ctrl-C.
            running.step()
            show_time()
    compute_s = round(time.perf_counter() - started, 2)
    trial = replace(run_and_judge(running, twin, checks), compute_s=compute_s)
    if report:
        running.report(report)
    if geojson:
        spine_lab.to_geojson(running, geojson)
    lines = [f"{robot}: {' > '.join(regions)}" for robot, regions in trial.visited.items()]
    lines.append(repr(running))
    if not place:  # A mission in words has no checks of its own.
        lines += [f"Check failed: {failure}" for failure in trial.failures]
    return Outcome(asdict(trial), "\n".join([running.text, *lines]), trial.success)


def _ask(question: str) -> str | None:
    return click.prompt(question, "", show_default=False, err=True) if sys.stdin.isatty() else None


@click.command(cls=Command)
def missions() -> Outcome:
    """List the missions that ship with spine_lab."""
    from spine_lab.study.missions import load_mission, mission_names

    fields = {"text", "world", "needs_model"}
    rows = [{"id": n, **load_mission(n).model_dump(include=fields)} for n in mission_names()]
    return Outcome(rows, "\n".join("{id:22}{world:8}{text}".format_map(row) for row in rows))


COMMANDS = (mission, missions)
