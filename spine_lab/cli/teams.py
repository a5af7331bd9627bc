"""Commands for a team of robots."""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

import spine_lab
from spine_lab.cli.options import PATH
from spine_lab.cli.outcome import Command, Outcome
from spine_lab.engine.errors import InputError

if TYPE_CHECKING:
    from spine_lab.team import allocation
    from spine_lab.team.allocation.schedule import Step


@click.command(cls=Command)
@click.argument("files", type=PATH, nargs=-1, required=True)
@click.option("--origin", type=(float, float), metavar="LAT LON", help="The place of (0, 0).")
@click.option("--private", is_flag=True, help="Let robots use the ways that are marked private.")
@click.option("--geojson", type=PATH, help="Also write the graph to this GeoJSON file.")
def graph(
    files: tuple[Path, ...], origin: tuple[float, float] | None, private: bool, geojson: Path | None
) -> Outcome:
    """Print a site as a semantic graph: SPINE-HT's JSON, GeoJSON, OSM XML or a ROS map's YAML."""
    from spine_lab.adapters.graph_file import as_json, load_graph

    site = load_graph(files, origin=origin, private=private)
    for note in site.layout.notes if site.layout else ():
        click.echo(note, err=True)
    if geojson:
        if geojson.resolve() in map(Path.resolve, files):
            raise InputError(f"{geojson}: that is the map itself; write to another file")
        spine_lab.to_geojson(site, geojson)
    data = as_json(site)
    return Outcome(data, json.dumps(data, indent=1))


@click.command(cls=Command)
@click.argument("file", type=PATH)
@click.option(
    "--seconds", type=click.FloatRange(0, 86_400), default=10.0, help="The search's time limit."
)
@click.option("--seed", default=0, help="The search's random seed.")
def allocate(file: Path, seconds: float, seed: int) -> Outcome:
    """Give the tasks in FILE to its robots, so that the last one ends soonest."""
    from spine_lab.team import allocation
    from spine_lab.team.allocation.schedule import followed

    deadline = time.monotonic() + seconds
    problem = allocation.Problem.load(file)
    schedule = allocation.allocate(problem, deadline - time.monotonic(), seed)
    routes = {
        robot.name: [
            _visit(problem, step, start)
            for step, start in followed(problem, schedule, number)
            if step.place != problem.home(number)
        ]
        for number, robot in enumerate(problem.robots)
    }
    data = {"makespan": schedule.makespan, "lower_bound": schedule.lower_bound, "routes": routes}
    return Outcome(data, allocation.gantt(problem, schedule))


def _visit(problem: "allocation.Problem", step: "Step", start: float) -> dict[str, object]:
    from spine_lab.team import allocation

    site = problem.site(step.place)
    if isinstance(site, allocation.Charger):
        return {"charger": site.name, "start": start, "end": start + step.duration}
    return {"task": site.name, "start": start} | ({"carries": step.load} if site.load else {})


COMMANDS = (graph, allocate)
