"""Records what a rig's followers are told and what they do, on any Host."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from pydantic import BaseModel, model_validator

from spine_lab.adapters import Move
from spine_lab.adapters.connection import Connectable
from spine_lab.debug.checks import survey
from spine_lab.debug.checks.can import usable_link
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.findings import failures
from spine_lab.debug.verify.pipeline import Pipeline
from spine_lab.drivers import dobot, piper
from spine_lab.engine import files
from spine_lab.engine.errors import InputError, SpineError, choose
from spine_lab.profile import load_bindings, load_profile
from spine_lab.profile.interfaces import Dobot, Piper

SAMPLE_S = 0.01

_Sample = tuple[tuple[float, ...], tuple[float, ...]]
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
    sides = profile.components.sides
    arms = {
        name: part
        for name in ([choose(side, sides, "side")] if side else sides)
        for part in sides[name].follower
        if isinstance(profile.devices[part], Dobot | Piper)
    }
    if not arms:
        raise InputError("a trace needs followers that can be tapped live: Dobot or PiPER")
    with rig.connect() as (host, operator):
        if not operator.confirm(profile.safety.before_motion):
            raise InputError("the operator did not allow motion; without a terminal, pass --yes")
        probe, tracks = Probe(host, profile, load_bindings(rig.folder), {}), {}
        with Pipeline(probe, operator) as pipeline:
            pipeline.start("set_up")
            if failed := failures(survey(probe)):
                raise SpineError(f"debug the rig first: {failed[0].id}: {failed[0].evidence}")
            operator.rest_leaders()
            pipeline.start("bring_up", "teleoperation")
            if not pipeline.is_teleoperating:
                raise SpineError("debug the rig first: its pipeline does not come up")
            for name, part in arms.items():
                begin = profile.procedures.teleoperate.replace("{side}", name)
                operator.begin(Move(name, 0.5, f"{begin} {_SHAKE.format(seconds)}", seconds))
                operator.show_progress([], [])
                tracks[name] = _follow(probe, part, seconds + 2)
    is_dobot = isinstance(profile.devices[part], Dobot)
    source = f"{'a twin' if (rig.folder / '.twin').exists() else 'a rig'} on {type(host).__name__}"
    return Trace(twin="xtrainer" if is_dobot else "piper", source=source, tracks=tracks)


def _follow(probe: Probe, part: str, seconds: float) -> Track:
    host, rows = probe.host, []
    with ExitStack() as stack:
        read, began = _open(probe, part, stack), host.now()
        while host.now() < began + seconds:
            host.sleep(SAMPLE_S)
            if sample := read():
                rows.append((round(host.now() - began, 4), *np.round(sample, 5).tolist()))
    if len(rows) < 20:
        raise SpineError(f"{part} was heard only {len(rows)} times; debug the rig first")
    times, told, measured = zip(*rows, strict=True)
    return Track(times=list(times), told=list(told), measured=list(measured))


def _open(probe: Probe, part: str, stack: ExitStack) -> Callable[[], _Sample | None]:
    """The pipeline holds a Dobot's leader, so its motion is read from the controller's targets."""
    device = probe.profile.devices[part]
    if link := isinstance(device, Piper) and usable_link(probe, device):
        bus = stack.enter_context(closing(piper.PiperBus(probe.host, link.name)))

        def listen() -> _Sample | None:
            leader, follower, *_ = bus.listen(0)
            return (leader.joints, follower.joints) if leader and follower else None

        return listen
    port = dobot.FeedbackPort(probe.host, probe.bound(part, "address"))
    stack.enter_context(closing(port))
    return lambda: (packet.targets, packet.joints) if (packet := port.latest(SAMPLE_S)) else None
