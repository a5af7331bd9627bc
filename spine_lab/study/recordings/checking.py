"""Tells from a recording whether the rig that made it was sound."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple, get_args

import numpy as np

from spine_lab.debug.judge.episode import SHORTEST_S, judge_episode
from spine_lab.debug.judge.episodes import Tally
from spine_lab.debug.judge.series import known_median
from spine_lab.debug.judge.verdict import ALL, Joint, Verdict
from spine_lab.devices.context import ArmKind, Tolerances
from spine_lab.devices.registry import device_kinds
from spine_lab.engine import files
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.progress import progress
from spine_lab.study.recordings.names import listing
from spine_lab.study.recordings.trace import Trace

ADVICE = {
    "stuck": "Check its cable, its torque and its overload flag, and that nothing jams it.",
    "mirrored": "Turn round its sign or its drive mode, in the calibration or the settings.",
    "swapped": "Check the servos' ids, and the order of the joints in the software.",
    "lag": "Look for a filter, a limit on speed or step, a low gain, or a queue.",
    "offset": "Calibrate again, and check its horn and its load.",
    "backlash": "Tighten its horn, and check its gears and its gain.",
    "scale": "Calibrate again over its whole range, and check its units.",
    "blocked": "Check its limits and its calibration, and that nothing is in its way.",
    "strays": "Check its supply, its torque limit, its load and its encoder.",
    "copied": "Record the follower's own readings as the state, and its commands as the action.",
    "dropout": "Check the cables and the supply, and what else the loop waits for.",
    "jitter": "Take the cameras, the display and writing to disk out of the loop's thread.",
    "changed": "Look at what was done to the rig then. The episodes on each side differ.",
    "idle": "See that the leader is read, and that its torque is off.",
}


class Remark(NamedTuple):
    """A fault or a note. `joint` is "all" for the whole loop, and `episode` shows it best."""

    joint: str
    kind: str
    evidence: str
    episode: str


class Summary(NamedTuple):
    """A joint over all episodes: its median lag and offset, and its largest error."""

    joint: Joint
    lag_s: float
    offset: float
    peak: float


class RecordingCheck:
    """Whether a recording's follower followed its commands.

    Attributes:
        trace: The recording.
        tolerances: Those that it was judged by.
        basis: Why they were chosen.
        faults: At most one for each joint and kind, however many episodes have it.
        notes: The same, for what is no fault of the rig, such as a joint at its limit.
    """

    def __init__(self, trace: Trace, arm: str | Mapping[str, object] | None = None) -> None:
        self.trace, self._tally, self._seconds = trace, Tally(), 0.0
        self.tolerances, self.basis = _tolerances(trace, arm)
        skipped, self._has_sides = [], False
        for name, track in progress(trace.tracks.items(), desc="Checking", unit="episode"):
            joints = [Joint(j, self.tolerances, j in track.grippers) for j in track.joints]
            judgement = judge_episode(joints, track.times, track.commanded, track.measured)
            if judgement.verdicts or judgement.trackings:
                self._tally.add(name, judgement)
                self._seconds += float(np.ptp(track.times))
            else:
                skipped.append(name)
            self._has_sides |= bool(track.side)
        if not self._tally.episodes:
            raise InputError(f"{trace.source}: no episode is {SHORTEST_S} s long, or longer")
        found = self._tally.verdicts(are_in_order=not self._has_sides)
        if skipped:
            evidence = f"was not judged in episodes of under {SHORTEST_S} s: {listing(skipped)}"
            found.append((Verdict(ALL, "idle", evidence, is_fault=False), skipped[0]))
        self.faults = [Remark(*v[:3], episode) for v, episode in found if v.is_fault]
        self.notes = [Remark(*v[:3], episode) for v, episode in found if not v.is_fault]

    @property
    def healthy(self) -> bool:
        """Whether it has no fault."""
        return not self.faults

    @property
    def headline(self) -> str:
        """The verdict, and how much it rests on."""
        faults, count = len(self.faults), len(self._tally.episodes)
        verdict = f"Not healthy: {faults} fault{'s' * (faults > 1)}" if faults else "Healthy"
        noun = ("arm" if self._has_sides else "episode") + "s" * (count > 1)
        length = (
            f"{self._seconds:.0f} s" if self._seconds < 120 else f"{self._seconds / 60:.0f} min"
        )
        return f"{verdict}, in {count:,} {noun} ({length}) of {self.trace.source}"

    @property
    def summaries(self) -> list[Summary]:
        """One for each joint."""
        found = []
        for name, joint in self._tally.joints.items():
            lags, offsets, peaks, _ = self._tally.table(name).T
            peak = float(np.nanmax(peaks))
            found.append(Summary(joint, known_median(lags), known_median(offsets), peak))
        return found

    @property
    def details(self) -> list[str]:
        """What the verdict assumes: the tolerances, the units, and what was left out."""
        limits = self.tolerances
        allowed = [f"{limits.joint_rad:g} rad"]
        allowed += [f"{limits.loaded_rad:g} under load"] * (limits.loaded_rad > limits.joint_rad)
        allowed += [f"{limits.peak_rad:g} in passing"] * (limits.peak_rad > limits.joint_rad)
        by_reason = defaultdict(list)
        for channel, reason in (self.trace.left_out or {}).items():
            by_reason[reason].append(channel)
        return [
            f"Tolerances: {', '.join(allowed)}, and {limits.lag_s:g} s of lag. {self.basis}",
            f"Units: {self.trace.units}.",
            *(f"Left out ({why}): {_a_few(channels)}." for why, channels in by_reason.items()),
        ]

    def as_json(self) -> dict[str, Any]:
        """Return it as plain data."""
        return {
            "healthy": self.healthy,
            "faults": [fault._asdict() for fault in self.faults],
            "notes": [note._asdict() for note in self.notes],
            "episodes": len(self._tally.episodes),
            "joints": {
                joint.name: {
                    key: None if np.isnan(value) else round(value, 4)
                    for key, value in zip(Summary._fields[1:], values, strict=True)
                }
                for joint, *values in self.summaries
            },
            "arm": self.tolerances.arm,
            "details": self.details,
        }

    def __repr__(self) -> str:
        lines = [self.headline]
        for kind, faults in by_kind(self.faults).items():
            lines += ["", f"Fault: {kind}. {ADVICE[kind]}", *(f"  {line}" for line in faults)]
        for kind, notes in by_kind(self.notes).items():
            lines += ["", f"Note: {kind}", *(f"  {line}" for line in notes)]
        width = max((len(name) for name in self._tally.joints), default=0)
        lines += ["", f"{'':{width}}  lag (ms)  offset  largest error"]
        for joint, lag_s, offset, peak in self.summaries:
            lag = "-" if np.isnan(lag_s) else f"{1000 * lag_s:.0f}"
            unit = "of its stroke" if joint.is_gripper else "rad"
            lines.append(f"{joint.name:{width}}  {lag:>8}  {offset:+6.3f}  {peak:.3f} {unit}")
        return "\n".join([*lines, "", *self.details])


def by_kind(remarks: list[Remark]) -> dict[str, list[str]]:
    """Return a sentence for each remark, or one for several joints with the same evidence."""
    grouped: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for joint, kind, evidence, _ in remarks:
        grouped[kind][evidence].append("The arm" if joint == ALL else joint)
    return {
        kind: [
            f"{'Each of ' * (len(joints) > 1)}{', '.join(joints)} {evidence}."
            for evidence, joints in same.items()
        ]
        for kind, same in grouped.items()
    }


def _a_few(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def _tolerances(trace: Trace, arm: str | Mapping[str, object] | None) -> tuple[Tolerances, str]:
    fields = {"arm": choose(arm, get_args(ArmKind), "kind of arm")} if isinstance(arm, str) else arm
    given = files.validate(dict(fields or {}), Tolerances, "the tolerances")
    others = "Those not given are" if given.model_fields_set - {"arm"} else "They are"
    if given.arm:
        return given.for_arm(given.arm), f"{others} those of {given.arm} arms, as asked."
    for device in device_kinds().values():
        if trace.twin and trace.twin == device.TWIN_RIG:
            basis = f"{others} those of {device.ARM} arms, such as the {trace.robot or trace.twin}."
            return given.for_arm(device.ARM), basis
    unknown = f"the robot {trace.robot!r} is not known" if trace.robot else "no robot is named"
    return given.for_arm("hobby"), (
        f"{others} the loosest, those of hobby arms, as {unknown}. "
        'For a stiff arm, pass arm="industrial" (--arm).'
    )
