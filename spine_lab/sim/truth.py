"""Whether a twin really works, judged from its physics. The debugger shares none of this."""

import re
import shlex
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import PIL.Image

from spine_lab.adapters import Command, Move, Process
from spine_lab.adapters.robot import System
from spine_lab.sim.operator import MOVE_S, PRESS_S
from spine_lab.sim.rig import Program
from spine_lab.sim.session import TwinSession

JOINT_TOLERANCE, GRIPPER_TOLERANCE, LAG_S = 0.05, 0.1, 0.5
"""A follower must be this near (radians, share of stroke) to where its leader lately was."""

PICTURE_TOLERANCE = 6.0
"""Three in four of a preview's values must be this near, of 255, to the view from its place."""

START_S, SETTLE_S, SAMPLE_S = 20.0, 1.5, 0.1

ROLL_S = 10.0
"""How long a field robot's wheels are watched."""

LEGS = 3
"""The leaders go out, back and out again, which takes ten seconds."""


def complaints(stage: TwinSession) -> list[str]:
    """Run the rig's run book, and list what falls short. Use a rehearsal: this moves the arms."""
    if stage.world.drive:
        return list(lost_systems(stage).values())
    _clear_previews(stage)
    stage.operator.rest_leaders()
    running: dict[str, Process] = {}
    if problem := _start(stage, stage.world.rig.run_book.programs, running):
        return [problem]
    stage.host.sleep(SETTLE_S)
    found = [*_following(stage), *_pictures(stage)]
    return [f"`{run}` ended" for run, p in running.items() if p.poll() is not None] + found


def lost_systems(stage: TwinSession) -> dict[System, str]:
    """Run a field robot's run book, and say why each system that does not work does not."""
    world, programs = stage.world, stage.world.rig.run_book.programs
    assert world.drive
    _clear_previews(stage)
    lost: dict[System, str] = {}
    running: dict[str, Process] = {}
    for system in dict.fromkeys(filter(None, (program.serves for program in programs))):
        if problem := _start(stage, [p for p in programs if p.serves == system], running):
            lost[system] = problem
    travel = []
    for _ in range(round(ROLL_S / SAMPLE_S)):
        stage.host.sleep(SAMPLE_S)
        travel.append(world.drive.metres)
    if sum(np.diff(travel) == 0) * SAMPLE_S > 2 * LAG_S:
        lost.setdefault("drive", "the wheels do not turn as they are told")
    for problem in _pictures(stage):
        lost.setdefault("camera", problem)
    if not all(
        r in world.live and world.state.parts[r].addressed for r in world.rig.of_kind("switch")
    ):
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
        argv = tuple(shlex.split(program.run))
        process = host.start(Command(argv, tuple(book.source), tuple(book.site)))
        deadline = host.now() + START_S
        while process.poll() is None and host.now() < deadline:
            if program.ready and re.search(program.ready, process.output()):
                break
            host.sleep(SAMPLE_S)
        if process.poll() != (None if program.ready else 0):
            return f"`{program.run}` {'ended' if program.ready else 'failed'}"
        if program.ready:
            running[program.run] = process
    return None


def _following(stage: TwinSession) -> Iterator[str]:
    """Move both leaders at once, each to its own pose, and compare each follower with its own."""
    world = stage.world
    rests = {side: leader.pose() for side, leader in world.leaders.items()}
    for side, opening in zip(world.leaders, (0.3, 0.7), strict=True):
        stage.operator.begin(Move(side, opening))
    legs_left, goals = LEGS - 1, rests
    lately = {
        side: deque([world.leaders[side].pose()], round(LAG_S / SAMPLE_S) + 1)
        for side in world.leaders
    }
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
        for side, leader in world.leaders.items():
            lately[side].append(leader.pose())
            arm = world.bodies.arms[side]
            actual = np.array([*arm.joints, arm.opening])
            tolerances = [*(JOINT_TOLERANCE for _ in arm.joints), GRIPPER_TOLERANCE]
            nearest = actual.clip(np.min(lately[side], axis=0), np.max(lately[side], axis=0))
            if world.now > caught_up and (abs(actual - nearest) > tolerances).any():
                strayed.add(side)
    for side in sorted(strayed):
        yield f"the {side} follower does not follow its leader"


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
