"""Records the commands that a rig's followers get and what they do, on any Host."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
from pydantic import BaseModel, model_validator

from spine_lab.adapters import Move
from spine_lab.adapters.connection import Connectable
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.survey import survey
from spine_lab.debug.verify.pipeline import Pipeline
from spine_lab.devices.findings import failures
from spine_lab.engine import files
from spine_lab.engine.errors import InputError, SpineError, choose
from spine_lab.profile import load_bindings, load_profile

SAMPLE_S = 0.01

_SHAKE = "Swing every joint of it to and fro for {:g} s, slowly at first and then briskly."


class Track(BaseModel, frozen=True, allow_inf_nan=False):
    """One follower: at each time in seconds, six angles that it was told and six that it had."""

    times: list[float]
    told: list[list[float]]
    measured: list[list[float]]

    @model_validator(mode="after")
    def _in_step(self) -> "Track":
        if {len(self.told), len(self.measured)} != {len(self.times)} or len(self.times) < 20:
            raise ValueError("times, told and measured need the same length, of 20 or more")
        if {len(row) for row in (*self.told, *self.measured)} != {6}:
            raise ValueError("each row of told and measured has six angles")
        if np.diff(self.times).min() < 0 or not 0 < self.times[-1] - self.times[0] <= 1000:
            raise ValueError("times must rise, over at most 1,000 s")
        return self


class Trace(files.Stored):
    """A recorded run."""

    twin: str
    """The rig of which a twin can replay it."""
    source: str
    """What it was recorded from."""
    tracks: dict[str, Track]

    def __repr__(self) -> str:
        samples = sum(len(track.times) for track in self.tracks.values())
        return f"<Trace of the {self.twin}, from {self.source}: {samples:,} samples>"

    def save(self, path: str | Path) -> Path:
        """Write it as JSON."""
        files.write_text(Path(path), self.model_dump_json())
        return Path(path)


def load_trace(path: str | Path) -> Trace:
    """Read a trace."""
    return files.load_json(Path(path), Trace)


def record_trace(rig: Connectable, seconds: float = 10.0, side: str | None = None) -> Trace:
    """Run the pipeline while the operator swings each leader in turn, or only one side's."""
    if not 2 <= seconds <= 600:
        raise InputError("a recording lasts from 2 to 600 seconds for each side")
    profile = load_profile(rig.folder / "profile")
    sides = profile.goals.follows
    arms = {
        name: part
        for name in ([choose(side, sides, "side")] if side else sides)
        for part in sides[name].follower
        if profile.devices[part].TWIN_RIG
    }
    if not arms:
        raise InputError("a trace needs followers whose commands can be tapped live")
    with rig.connect() as (host, operator):
        if not operator.confirm(profile.safety.before_motion):
            raise InputError("the operator did not allow motion; without a terminal, pass --yes")
        context, tracks = CheckContext(host, profile, load_bindings(rig.folder), {}), {}
        with Pipeline(context, operator) as pipeline:
            pipeline.start("set_up")
            if failed := failures(survey(context)):
                raise SpineError(f"debug the rig first: {failed[0].id}: {failed[0].evidence}")
            operator.rest_leaders()
            pipeline.start("bring_up", "teleoperation")
            if not pipeline.is_teleoperating:
                raise SpineError("debug the rig first: its pipeline does not come up")
            for name, part in arms.items():
                begin = profile.procedures.teleoperate.replace("{side}", name)
                operator.begin(Move(name, 0.5, f"{begin} {_SHAKE.format(seconds)}", seconds))
                operator.show_progress([], [])
                tracks[name] = _follow(context, part, seconds + 2)
    source = f"{'a twin' if (rig.folder / '.twin').exists() else 'a rig'} on {type(host).__name__}"
    return Trace(twin=profile.devices[part].TWIN_RIG or "", source=source, tracks=tracks)


def _follow(context: CheckContext, part: str, seconds: float) -> Track:
    host, rows = context.host, []
    with ExitStack() as stack:
        read, began = context.profile.devices[part].open_recorder(context, part, stack), host.now()
        while host.now() < began + seconds:
            host.sleep(SAMPLE_S)
            if sample := read():
                rows.append((round(host.now() - began, 4), *np.round(sample, 5).tolist()))
    if len(rows) < 20:
        raise SpineError(f"{part} was heard only {len(rows)} times; debug the rig first")
    times, told, measured = zip(*rows, strict=True)
    return Track(times=list(times), told=list(told), measured=list(measured))
