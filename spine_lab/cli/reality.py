"""Commands that compare a real rig with its twin."""

from pathlib import Path

import click

import spine_lab
from spine_lab.cli.options import PATH, folder_argument
from spine_lab.cli.outcome import Group, Outcome, rig_in
from spine_lab.cli.recordings import (
    fps_option,
    path_argument,
    topics_option,
    units_option,
)
from spine_lab.cli.studies import records
from spine_lab.sim.physics import ENGINES

_run_argument = click.argument("run", type=int)


def _split(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


@click.group(cls=Group)
def protocol() -> None:
    """Run trials on a real rig, as the administrator. DIR is a study's folder."""


@protocol.command()
@folder_argument
@click.option("--scenarios", required=True, help="Ids or files, or a rig for its published ones.")
@click.option("--operators", required=True, help="A code for each person, such as p1,p2,p3.")
@click.option("--arms", default="spine,unaided", show_default=True)
@click.option("--trials", type=click.IntRange(1, 100), default=1, show_default=True)
def new(folder: Path, scenarios: str, operators: str, arms: str, trials: int) -> Outcome:
    """Draw a sheet of faults to implant, in random order."""
    drawn = spine_lab.Protocol.draw(
        folder, _split(scenarios), _split(operators), _split(arms), trials
    )
    return Outcome([run.model_dump() for run in drawn.runs], repr(drawn))


@protocol.command()
@folder_argument
def sheet(folder: Path) -> Outcome:
    """Show the sheet."""
    drawn = spine_lab.Protocol(folder)
    return Outcome([run.model_dump() for run in drawn.runs], repr(drawn))


@protocol.command()
@folder_argument
@_run_argument
def start(folder: Path, run: int) -> Outcome:
    """Start the clock of a RUN, once its faults are implanted."""
    text = spine_lab.Protocol(folder).start(run)
    return Outcome({"text": text}, text)


@protocol.command()
@folder_argument
@_run_argument
def stop(folder: Path, run: int) -> Outcome:
    """Stop the clock of a RUN."""
    seconds = spine_lab.Protocol(folder).stop(run)
    return Outcome({"seconds": seconds}, f"{seconds:.0f} s. Check each fault, then score the run.")


@protocol.command()
@folder_argument
@_run_argument
@click.option("--resolved", type=int, multiple=True, help="The number of a fault that is gone.")
@click.option("--claimed/--gave-up", required=True, help="What the operator said of the rig.")
@click.option("--rig", type=PATH, metavar="DIR", help="Count the steps of its latest case.")
def score(
    folder: Path, run: int, resolved: tuple[int, ...], claimed: bool, rig: Path | None
) -> Outcome:
    """Score a RUN, and store it as a trial of the study."""
    scores = spine_lab.Protocol(folder).score(run, resolved, claimed, rig).scores
    return Outcome(scores, f"Stored, with an OSS of {scores['oss']:.2f}. Now restore the rig.")


@click.group(cls=Group)
def trace() -> None:
    """Record how a rig's followers move, and fit a twin to that."""


@trace.command()
@folder_argument
@click.argument("file", type=PATH)
@click.option("--seconds", default=10.0, show_default=True, help="How long to record each side.")
def record(folder: Path, file: Path, seconds: float) -> Outcome:
    """Record a run of a rig or a twin into FILE."""
    recorded = spine_lab.record_trace(rig_in(folder), seconds)
    return Outcome({"file": str(recorded.save(file))}, repr(recorded))


@trace.command()
@path_argument
@click.option("--rig", help="A shipped rig or a rig's folder. By default, the recording's robot.")
@click.option("--physics", type=click.Choice(ENGINES), multiple=True, default=["mujoco"])
@units_option
@fps_option
@topics_option
@click.option("--twin", type=PATH, metavar="DIR", help="Give this twin the fitted servos.")
def fit(
    path: Path,
    rig: str | None,
    physics: tuple[str, ...],
    units: str | None,
    fps: float | None,
    topics: tuple[str, str] | None,
    twin: Path | None,
) -> Outcome:
    """Fit a twin's servos to a recording, and say how near it comes on unseen data."""
    opened = spine_lab.Twin.open(twin) if twin else None
    found = spine_lab.fit(spine_lab.load_trace(path, units, fps, topics), physics, rig)
    if opened:
        found.apply(opened)
    tables = {name: records(getattr(found, name)) for name in ("parameters", "gaps", "servos")}
    return Outcome({"rms_rad": found.rms_rad, **tables, "advice": found.advice}, repr(found))


COMMANDS = (protocol, trace)
