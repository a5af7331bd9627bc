"""Whether a twin really works, judged from its physics. The debugger shares none of this."""

import itertools
import re
import shlex
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import PIL.Image

from spine_lab.adapters import Command, Move, Process
from spine_lab.adapters.robot import System
from spine_lab.engine.errors import InputError
from spine_lab.profile.command_line import CommandLine
from spine_lab.sim.devices.device import MobileBase
from spine_lab.sim.operator import MOVE_S, PRESS_S
from spine_lab.sim.rig import Program
from spine_lab.sim.session import TwinSession

GRIPPER_TOLERANCE, LAG_S = 0.1, 0.5
"""A gripper must be this near, as a share of its stroke, to where its trigger lately was."""
LEAST_TRAVEL = 0.15
"""In radians, for each joint of an arm that has no leader."""
OPENINGS = (0.3, 0.7, 0.45, 0.15)

PICTURE_TOLERANCE = 6.0
"""Three in four of a preview's values must be this near, of 255, to the view from its place."""

START_S, SETTLE_S, SAMPLE_S = 20.0, 1.5, 0.1

WATCH_S = 10.0
"""How long wheels, and arms with no leader, are watched."""

LEGS = 3
"""The leaders go out, back and out again, which takes ten seconds."""


def complaints(stage: TwinSession) -> list[str]:
    """Run the run book, and list what falls short. Use a scratch copy: this moves the arms."""
    world = stage.world
    if any(program.serves for program in world.rig.run_book.programs):
        return list(lost_systems(stage).values())
    _clear_previews(stage)
    stage.operator.rest_leaders()
    running: dict[str, Process] = {}
    if problem := _start(stage, world.rig.run_book.programs, running):
        return [problem]
    stage.host.sleep(SETTLE_S)
    found = list(_following(stage))
    if world.devices_of(MobileBase) or world.bodies.arms.keys() - world.leaders.keys():
        found += _moving(stage)
    found += _pictures(stage)
    return [f"`{run}` ended" for run, p in running.items() if p.poll() is not None] + found


def lost_systems(stage: TwinSession) -> dict[System, str]:
    """Run a field robot's run book, and say why each system that does not work does not."""
    world, programs = stage.world, stage.world.rig.run_book.programs
    _clear_previews(stage)
    lost: dict[System, str] = {}
    running: dict[str, Process] = {}
    for system in dict.fromkeys(filter(None, (program.serves for program in programs))):
        if problem := _start(stage, [p for p in programs if p.serves == system], running):
            lost[system] = problem
    for problem in _moving(stage):
        lost.setdefault("drive", problem)
    for problem in _pictures(stage):
        lost.setdefault("camera", problem)
    radios = world.rig.of_kind("switch")
    if not all(radio in world.live and world.state.parts[radio].addressed for radio in radios):
        lost.setdefault("radio", "the radio cannot be reached")
    for program in programs:
        if program.serves and program.run in running and running[program.run].poll() is not None:
            lost.setdefault(program.serves, f"`{program.run}` ended")
    return lost


def _clear_previews(stage: TwinSession) -> None:
    for part in stage.world.rig.parts.values():
        if part.preview:
            stage.host.workspace.locate(part.preview).unlink(missing_ok=True)


def _start(stage: TwinSession, programs: list[Program], running: dict[str, Process]) -> str | None:
    host, book = stage.host, stage.world.rig.run_book
    for program in programs:
        name = program.run or program.run_file
        command = Command(
            tuple(shlex.split(program.run)),
            tuple(book.source),
            tuple(book.site),
            variables=tuple(book.variables.items()),
        )
        if program.run_file:
            try:
                text = host.workspace.read(program.run_file)
                line = CommandLine.parse(text, book.variables, host.workspace.root)
            except InputError as error:
                return f"`{name}` cannot be run: {error}"
            command = line.command(line.argv, command)
        process = host.start(command)
        deadline = host.now() + START_S
        while process.poll() is None and host.now() < deadline:
            if program.ready and re.search(program.ready, process.output()):
                break
            host.sleep(SAMPLE_S)
        if process.poll() != (None if program.ready else 0):
            return f"`{name}` {'ended' if program.ready else 'failed'}"
        if program.ready:
            running[name] = process
    return None


def _following(stage: TwinSession) -> Iterator[str]:
    """Move all leaders at once, each to its own pose, and compare each follower with its own."""
    world = stage.world

    def goal_of(side: str) -> list[float]:
        *angles, trigger = world.leaders[side].pose()
        return [*np.multiply(angles, world.rig.scale.get(side, 1.0)), trigger]

    rests = {side: leader.pose() for side, leader in world.leaders.items()}
    for side, opening in zip(world.leaders, itertools.cycle(OPENINGS)):
        stage.operator.begin(Move(side, opening))
    legs_left, goals = LEGS - 1, rests
    lately = {side: deque([goal_of(side)], round(LAG_S / SAMPLE_S) + 1) for side in world.leaders}
    strayed = set()
    caught_up = world.now + PRESS_S + LAG_S
    until = world.now + SETTLE_S
    while world.now < until:
        stage.host.sleep(SAMPLE_S)
        if legs_left and not stage.operator.is_moving():
            here = {side: leader.pose() for side, leader in world.leaders.items()}
            for side, leader in world.leaders.items():
                leader.glide(goals[side], MOVE_S)
            legs_left, goals = legs_left - 1, here
        if stage.operator.is_moving():
            until = world.now + SETTLE_S
        for side in world.leaders:
            lately[side].append(goal_of(side))
            arm = world.bodies.arms[side]
            actual = np.array([*arm.joints, arm.opening])
            tolerances = [*(world.rig.tolerance_rad for _ in arm.joints), GRIPPER_TOLERANCE]
            nearest = actual.clip(np.min(lately[side], axis=0), np.max(lately[side], axis=0))
            if world.now > caught_up and (abs(actual - nearest) > tolerances).any():
                strayed.add(side)
    for side in sorted(strayed):
        yield f"the {side} follower does not follow its leader"


def _moving(stage: TwinSession) -> Iterator[str]:
    """Watch what the programs move by themselves: wheels, and arms that have no leader."""
    world = stage.world
    bases = world.devices_of(MobileBase).values()
    arms = {side: arm for side, arm in world.bodies.arms.items() if side not in world.leaders}
    rolled, angles = [], {side: list[list[float]]() for side in arms}
    for _ in range(round(WATCH_S / SAMPLE_S)):
        stage.host.sleep(SAMPLE_S)
        rolled.append([base.metres for base in bases])
        for side, arm in arms.items():
            angles[side].append(arm.joints)
    if ((np.diff(rolled, axis=0) == 0).sum(axis=0) * SAMPLE_S > 2 * LAG_S).any():
        yield "the wheels do not turn as they are told"
    for side in arms:
        if np.ptp(angles[side], axis=0).min() < LEAST_TRAVEL:
            yield f"a joint of the {side} arm does not move"


def _pictures(stage: TwinSession) -> Iterator[str]:
    for name, part in stage.world.rig.parts.items():
        if part.preview:
            shown = _read_picture(stage.host.workspace.locate(part.preview))
            view = stage.world.bodies.view(name).astype(float)
            if shown.shape != view.shape or (abs(shown - view) > PICTURE_TOLERANCE).mean() > 0.25:
                yield f"{part.preview} does not show what {name} sees"


def _read_picture(path: Path) -> np.ndarray:
    try:
        with PIL.Image.open(path) as picture:
            return np.asarray(picture, float)
    except OSError:
        return np.empty(0)
