"""Records the commands that a rig's followers get and what they do, on any Host."""

import math
from collections.abc import Mapping
from contextlib import ExitStack

import numpy as np

from spine_lab.adapters import Move, Operator
from spine_lab.adapters.connection import Connectable
from spine_lab.assembly.twin import Twin
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.start_pose import unlock_leaders
from spine_lab.debug.checks.survey import survey
from spine_lab.debug.verify.pipeline import Pipeline
from spine_lab.debug.verify.window import CATCH_UP_S
from spine_lab.devices.device import GRIPPER, Device
from spine_lab.devices.findings import failures
from spine_lab.engine.errors import InputError, SpineError, choose
from spine_lab.profile import load_bindings, load_profile
from spine_lab.sim.rig import load_rig, rig_names
from spine_lab.study.recordings.taps import Tap, beside_pipeline, instead_of_pipeline
from spine_lab.study.recordings.trace import Trace, Track

SAMPLE_S = 0.01
RELAY_SAMPLE_S = 0.002
"""A relayed port gives a sample in each of the pipeline's loops, whose time this resolves."""

_SHAKE = "Swing every joint of it to and fro for {:g} s, slowly at first and then briskly."
_TAKE_OVER = (
    "The pipeline keeps the arms' ports to itself, so spine_lab will teleoperate in its place. "
    "Each follower will first move slowly to its leader's pose."
)


def record_trace(rig: Connectable, seconds: float = 10.0, side: str | None = None) -> Trace:
    """Record a rig's commanded and measured joints while the operator swings each leader.

    The rig's own software teleoperates if its followers can be observed while it runs. Otherwise
    spine_lab does, once the operator agrees.

    Args:
        rig: A Twin or a Rig.
        seconds: How long to record each arm.
        side: The arm to record. By default, each in turn.
    """
    if not 2 <= seconds <= 600:
        raise InputError("a recording lasts from 2 to 600 seconds for each side")
    profile = load_profile(rig.folder / "profile")
    goals = profile.goals.follows
    arms = {
        name: part
        for name in ([choose(side, goals, "side")] if side else goals)
        for part in goals[name].follower
        if _joints(profile.devices[part])
    }
    if not arms:
        raise InputError("a trace needs a follower with joints, and this rig has none")
    has_relays = any(program.stack for program in profile.pipeline.commands.values())
    takes_over = not has_relays and all(profile.devices[part].EXCLUSIVE for part in arms.values())
    with rig.connect() as (host, operator):
        if not operator.confirm(
            f"{profile.safety.before_motion} {_TAKE_OVER * takes_over}".strip()
        ):
            raise InputError("the operator did not allow motion; without a terminal, pass --yes")
        context = CheckContext(host, profile, load_bindings(rig.folder), {})
        tracks = _record(context, operator, arms, seconds, takes_over)
    source = "a twin" if (rig.folder / ".twin").exists() else "a real rig"
    return Trace(_twin_of(rig, profile.devices[next(iter(arms.values()))]), source, tracks)


def _joints(device: Device) -> list[str]:
    return [channel for channel in device.channels if channel != GRIPPER]


def _twin_of(rig: Connectable, follower: Device) -> str:
    """Return a twin's shipped rig, or that of the follower's kind if it has as many joints."""
    if isinstance(rig, Twin):
        return rig.state.rig if rig.state.rig in rig_names() else ""
    if follower.TWIN_RIG:
        mount = next(iter(load_rig(follower.TWIN_RIG).scene.arms.values()))
        if len(mount.rest) == len(_joints(follower)):
            return follower.TWIN_RIG
    return ""


def _record(
    context: CheckContext,
    operator: Operator,
    arms: Mapping[str, str],
    seconds: float,
    takes_over: bool,
) -> dict[str, Track]:
    tracks = {}
    with Pipeline(context, operator) as pipeline:
        pipeline.start("set_up")
        if failed := failures(survey(context)):
            raise SpineError(f"debug the rig first: {failed[0].id}: {failed[0].evidence}")
        if takes_over:
            unlock_leaders(context, operator)
        operator.rest_leaders()
        if not takes_over:
            pipeline.start("bring_up", "teleoperation")
            if not pipeline.is_teleoperating:
                raise SpineError("debug the rig first: its pipeline does not come up")
        if pipeline.relays:
            context.host.sleep(CATCH_UP_S)
        for side, part in arms.items():
            with ExitStack() as stack:
                if takes_over:
                    tap, begin = instead_of_pipeline(context, side, part, stack), ""
                else:
                    tap = beside_pipeline(context, side, part, pipeline.relays, stack)
                    begin = context.profile.procedures.teleoperate.replace("{side}", side)
                text = f"{begin or f'Take the {side} leader.'} {_SHAKE.format(seconds)}"
                operator.begin(Move(side, 0.5, text, seconds))
                operator.show_progress([], [])
                period_s = RELAY_SAMPLE_S if part in pipeline.relays else SAMPLE_S
                tracks[side] = _follow(context, side, part, tap, seconds + 2, period_s)
            if not takes_over and not pipeline.is_teleoperating:
                raise SpineError("debug the rig first: its pipeline stopped during the recording")
        if pipeline.relays:
            operator.rest_leaders()  # The followers go limp when the pipeline ends.
    return tracks


def _follow(
    context: CheckContext, side: str, part: str, tap: Tap, seconds: float, period_s: float
) -> Track:
    host, device, rows = context.host, context.profile.devices[part], []
    began = host.now()
    while host.now() < began + seconds:
        host.sleep(period_s)
        commanded, measured = tap()
        if commanded and measured:
            rows.append((host.now(), commanded, measured))
    if len(rows) < 20:
        raise SpineError(f"{part} was heard only {len(rows)} times; debug the rig first")
    times, commands, readings = zip(*rows, strict=True)
    joints = tuple(name for name in device.channels if any(name in row for row in commands))
    factors = device.radians_per_unit(context, part)
    commanded_array, measured_array = (
        np.round([[row.get(j, math.nan) * factors.get(j, 1) for j in joints] for row in each], 5)
        for each in (commands, readings)
    )
    return Track(
        joints,
        np.round(np.subtract(times, times[0]), 4),
        commanded_array,
        measured_array,
        frozenset({GRIPPER}.intersection(joints)),
        side,
    )
