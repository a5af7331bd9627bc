"""Whether a twin really works, judged from its physics. The debugger shares none of this."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import PIL.Image

from spine_lab.adapters import Command, Process
from spine_lab.adapters.operator import System, display_name
from spine_lab.engine.errors import InputError
from spine_lab.profile.command_line import CommandLine
from spine_lab.sim.devices.cameras import CameraTwin
from spine_lab.sim.devices.device import MobileBase
from spine_lab.sim.random_teleoperation import LAG_S, teleoperate
from spine_lab.sim.rig import Program
from spine_lab.sim.session import TwinSession

LEAST_TRAVEL = 0.15
"""In radians, for each joint of an arm that has no leader."""

PICTURE_TOLERANCE = 6.0
"""Three in four of a preview's values must be this near, of 255, to the view from its place."""

START_S, SETTLE_S, SAMPLE_S, PREVIEW_S = 20.0, 1.5, 0.1, 2.5

WATCH_S = 10.0
"""How long wheels, and arms with no leader, are watched."""

BOUT_EVERY_S = 5.0
"""A fault that comes and goes is made to come at least this often, however rare it is."""


def complaints(stage: TwinSession) -> list[str]:
    """Run the run book, and list what falls short. Use a scratch copy: this moves the arms."""
    world = stage.world
    if any(program.serves for program in world.rig.run_book.programs):
        return list(lost_systems(stage).values())
    running: dict[str, Process] = {}
    if problem := start_teleoperation(stage, running):
        return [problem]
    _bring_bouts_forward(stage)
    found = teleoperate(stage, lambda: all(p.poll() is None for p in running.values()))
    if world.devices_of(MobileBase) or world.bodies.arms.keys() - world.leaders.keys():
        found += _moving(stage)
    found += _pictures(stage)
    found += _unmeasured(stage)
    return [f"`{run}` ended" for run, p in running.items() if p.poll() is not None] + found


def start_teleoperation(stage: TwinSession, running: dict[str, Process]) -> str | None:
    """Rest the leaders and start the run book's programs in `running`, or say which one failed."""
    world = stage.world
    for side, leader in world.leaders.items():
        leader.glide([*world.rig.scene.arms[side].rest, 1.0], SETTLE_S - SAMPLE_S)
    stage.host.sleep(SETTLE_S)
    if problem := _start(stage, world.rig.run_book.programs, running):
        return problem
    stage.host.sleep(SETTLE_S)
    return None


def lost_systems(stage: TwinSession) -> dict[System, str]:
    """Run a field robot's run book, and say why each system that does not work does not."""
    world, programs = stage.world, stage.world.rig.run_book.programs
    lost: dict[System, str] = {}
    running: dict[str, Process] = {}
    for system in dict.fromkeys(filter(None, (program.serves for program in programs))):
        if problem := _start(stage, [p for p in programs if p.serves == system], running):
            lost[system] = problem
    _bring_bouts_forward(stage)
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


def _bring_bouts_forward(stage: TwinSession) -> None:
    for name, state in stage.world.state.parts.items():
        if state.gap_s and state.period_s > BOUT_EVERY_S:
            stage.world.update(name, period_s=BOUT_EVERY_S)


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


def _unmeasured(stage: TwinSession) -> Iterator[str]:
    """Judge by its state each device that has no arm, picture or travel to be judged by."""
    world = stage.world
    for name, device in world.devices.items():
        if device.spec.side or isinstance(device, CameraTwin | MobileBase):
            continue
        if name not in world.live:
            yield f"the {display_name(name)} cannot be reached"
        state, new = device.state, device.State()
        for fault in device.FAULTS:
            is_set = any(getattr(state, field) != getattr(new, field) for field in fault.sets)
            if is_set or any(state.memory.get(k) == v for k, v in fault.remembers.items()):
                yield f"the {display_name(name)}: {fault.text}"


def _pictures(stage: TwinSession) -> Iterator[str]:
    """Delete the previews, and see that each comes back with the view from its camera's place."""
    previews = {name: part.preview for name, part in stage.world.rig.parts.items() if part.preview}
    for preview in previews.values():
        stage.host.workspace.locate(preview).unlink(missing_ok=True)
    stage.host.sleep(PREVIEW_S)
    for name, preview in previews.items():
        shown = _read_picture(stage.host.workspace.locate(preview))
        view = stage.world.bodies.view(name).astype(float)
        if shown.shape != view.shape or (abs(shown - view) > PICTURE_TOLERANCE).mean() > 0.25:
            yield f"{preview} does not show what {name} sees"


def _read_picture(path: Path) -> np.ndarray:
    try:
        with PIL.Image.open(path) as picture:
            return np.asarray(picture, float)
    except OSError:
        return np.empty(0)
