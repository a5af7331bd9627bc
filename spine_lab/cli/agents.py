"""Commands for an outside agent: Claude Code's skills, the MCP server, and missions to set."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

import click

from spine_lab.cli.options import folder_argument, physics_option
from spine_lab.cli.outcome import Command, Group, Outcome, rig_in
from spine_lab.engine.errors import HostError, InputError


@click.command(cls=Command)
@folder_argument
def skills(folder: Path) -> Outcome:
    """Install /spine-debug and the other Claude Code skills into a rig folder."""
    from spine_lab.cli.skills import install_skills, skill_names

    kept, names = install_skills(rig_in(folder).folder), skill_names()
    lines = [f"Kept {name}, which differs; delete it to get the shipped one." for name in kept]
    lines.append(f"Installed {', '.join(names)}. Start Claude Code in {folder}.")
    return Outcome({"skills": names, "kept": kept}, "\n".join(lines))


@click.command(cls=Command)
@folder_argument
@click.option(
    "--hint/--no-hint", default=True, help="Whether to show the built-in diagnoser's answer."
)
def mcp(folder: Path, hint: bool) -> None:
    """Serve DIR's rig, and missions on twins, to an MCP client on standard input and output."""
    context = click.get_current_context()
    if context.meta["yes"]:
        raise InputError("mcp takes no --yes: only the operator confirms motion and edits")
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder")
    if not find_spec("mcp"):
        raise HostError("this needs the MCP SDK: pip install 'spine-lab[mcp]'")
    from spine_lab.cli.mcp_server import make_server

    with redirect_stdout(sys.__stdout__):  # --json has sent it to standard error.
        make_server(folder.resolve(), hint).run()


@click.group(cls=Group)
def assignment() -> None:
    """Set a mission for an MCP client to plan, and score it."""


@assignment.command()
@folder_argument
@click.argument("mission")
@physics_option
@click.option("--seed", default=0, help="The seed for sensor noise and for a random world.")
def new(folder: Path, mission: str, physics: str, seed: int) -> Outcome:
    """Set MISSION, an id or a file, in DIR."""
    from spine_lab.study.assignments import Assignment
    from spine_lab.study.missions import load_mission

    made = Assignment.new(folder, load_mission(mission), physics, seed)
    text = f"Made {made.folder}. Have the client run: spine-lab mcp {folder}"
    return Outcome({"folder": str(made.folder)}, text)


@assignment.command()
@folder_argument
def score(folder: Path) -> Outcome:
    """Judge DIR's latest mission by its checks."""
    from spine_lab.study.assignments import Assignment

    trial = Assignment(folder).score()
    lines = [f"{trial.outcome.capitalize()} after {trial.makespan_s:.0f} s. {trial.answer}"]
    lines += [f"Check failed: {failure}" for failure in trial.failures] or ["Every check holds."]
    return Outcome(asdict(trial), "\n".join(lines), trial.success)


COMMANDS = (skills, mcp, assignment)
