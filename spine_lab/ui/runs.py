"""Describes a cycle or a recording for `js/replay.js`: its channels, failures and frames."""

import base64
import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import PIL.Image

from spine_lab.adapters.operator import display_name
from spine_lab.debug import Status, events
from spine_lab.devices.device import GRIPPER
from spine_lab.devices.findings import Finding, failures
from spine_lab.engine.errors import InputError
from spine_lab.profile import Profile
from spine_lab.sim.rig import RigModel
from spine_lab.study.recordings.arms import arms_in, side_of
from spine_lab.study.recordings.trace import Trace, Track
from spine_lab.ui.rig_model import Json

Series = Sequence[tuple[float, float]]
"""Times in seconds, each with a value."""

MOST_SAMPLES = 3000
"""Of one series. A longer one keeps the least and the greatest value of each stretch."""
LIVE_HZ = 2.0
"""A device that was read less often than this was seen only at a few poses."""


def of_cycle(number: int, cycle: events.Observed, profile: Profile, rig: Json | None) -> Json:
    """Describe a cycle. `rig` is the description of its model, if it has one."""
    channels = list(_channels(cycle.traces or list(_unread(profile)), rig))
    frames = [_frame(part, png) for part, png in cycle.pictures.items()]
    problems = []
    for failed in failures(cycle.findings):
        joints = [channel for channel in channels if _is_about(failed, channel, profile)]
        named = joints or [frame for frame in frames if frame["part"] == failed.part]
        for item in named:
            item["problem"] = failed.evidence
            if failed.aspect == "setting":
                item["error"] = "wrong setting"
        if named:
            parts = ", ".join(item["title"] for item in named)
            problems.append({"parts": parts, "text": failed.evidence})
    unplotted = "No motion was measured."
    if not profile.goals.follows:
        unplotted = "Only arms that follow a leader are plotted. The checks say what has moved."
    return {
        "title": f"Cycle {number}" if cycle.is_cycle else "At rest",
        "summary": Status.of(cycle, None, ready=cycle.passed).headline,
        "outcome": "passed" if cycle.passed else "failed",
        "leader": "leader",
        "seconds": _duration(cycle.traces),
        "channels": channels,
        "problems": problems,
        "frames": frames,
        "note": _note(channels) if cycle.traces else unplotted,
    }


def of_trace(trace: Trace, twin: RigModel, rig: Json) -> Json:
    """Describe a recorded run, or a dataset's first episode. Commands stand for the leader."""
    tracks = {side: trace.tracks[side] for side in rig["arms"] if side in trace.tracks}
    tracks = tracks or _by_arm(next(iter(trace.tracks.values())), twin)
    began = min(track.times[0] for track in tracks.values())

    def series(times: Any, values: Any) -> list[tuple[float, float]]:
        pairs = np.column_stack([times - began, values]).round(4)[np.isfinite(values)]
        return list(map(tuple, pairs.tolist()))

    traces = [
        events.Trace(
            side=side,
            channel=GRIPPER if joint in track.grippers else joint,
            leader=series(track.times, track.commanded[:, column]),
            follower=series(track.times, track.measured[:, column]),
        )
        for side, track in tracks.items()
        for column, joint in enumerate(track.joints)
    ]
    return {
        "title": "Recording",
        "summary": "The ghost is where the arm was commanded to be.",
        "outcome": "recorded",
        "leader": "command",
        "seconds": _duration(traces),
        "channels": list(_channels(traces, rig)),
        "problems": [],
        "frames": [],
        "note": "",
    }


def _by_arm(track: Track, twin: RigModel) -> dict[str, Track]:
    """Split an episode into arms, each with its joints from the base on, and then its gripper."""
    try:
        arms = arms_in(track, twin)
    except InputError:  # Its joints are not the twin's, so they are drawn in their own order.
        return {next(iter(twin.scene.arms)): track}
    found = {}
    for side, (_, joints) in arms.items():
        grippers = (g for g in sorted(track.grippers) if len(arms) == 1 or side_of(g) == side)
        names = (*joints, *grippers)
        columns = [track.joints.index(name) for name in names]
        commanded, measured = track.commanded[:, columns], track.measured[:, columns]
        found[side] = Track(names, track.times, commanded, measured, track.grippers)
    return found


def _unread(profile: Profile) -> Iterator[events.Trace]:
    """Yield each channel with no readings, so that a failed check can still be shown on it."""
    for side, goal in profile.goals.follows.items():
        for name in (name for part in goal.follower for name in profile.devices[part].channels):
            yield events.Trace(side=side, channel=name, leader=[], follower=[])


def _duration(traces: list[events.Trace]) -> float:
    return max((s[-1][0] for t in traces for s in (t.leader, t.follower) if s), default=0)


def _channels(traces: list[events.Trace], rig: Json | None) -> Iterator[Json]:
    sides = list(dict.fromkeys(trace.side for trace in traces))
    arms: Mapping[str, Json] = rig["arms"] if rig else {}
    # A profile may have its own names for the arms, as it may for the joints.
    arm_of = dict(zip(sides, sides if set(sides) <= set(arms) else arms, strict=False))
    for trace in traces:
        index = None
        if trace.side in arm_of:
            count = len(arms[arm_of[trace.side]]["rest"]) - 1
            # Whatever a profile calls the joints, it lists them from the base on.
            joints = [t.channel for t in traces if t.side == trace.side and t.channel != GRIPPER]
            index = dict(zip(joints, range(count), strict=False), gripper=count).get(trace.channel)
        worst, worst_at = _largest_error(trace)
        amount = f"{worst:.0%}" if trace.channel == GRIPPER else f"{math.degrees(worst):.1f}°"
        yield {
            "side": trace.side,
            "name": trace.channel,
            "title": f"{trace.side} {trace.channel}" if len(sides) > 1 else trace.channel,
            "arm": arm_of.get(trace.side),
            "index": index,
            "leader": _packed(trace.leader),
            "follower": _packed(trace.follower),
            "problem": "",
            "worst": worst,
            "worst_at": worst_at,
            "error": f"up to {amount} off" if trace.leader and trace.follower else "failed a check",
        }


def _largest_error(trace: events.Trace) -> tuple[float, float]:
    """Return how far the follower was from its leader, and when, at times when both were read."""
    sparse, dense = sorted((trace.leader, trace.follower), key=len)
    if not sparse:
        return 0.0, 0.0
    times, values = np.transpose(sparse[1:] or sparse)  # The first may be from before it started.
    errors = np.abs(values - np.interp(times, *np.transpose(dense)))
    return round(float(errors.max()), 4), float(times[errors.argmax()])


def _packed(series: Series) -> tuple[list[float], list[float], bool]:
    """Return a series' times, its values, and whether it was read all along."""
    is_live = len(series) > 3 and len(series) > LIVE_HZ * (series[-1][0] - series[0][0])
    if len(series) > MOST_SAMPLES:
        stretches = np.array_split(np.array(series), MOST_SAMPLES // 2)
        extremes = (s[sorted({s[:, 1].argmin(), s[:, 1].argmax()})] for s in stretches)
        series = [series[0], *np.concatenate(list(extremes)).tolist(), series[-1]]
    by_time = dict(series)
    return list(by_time), list(by_time.values()), is_live


def _is_about(failed: Finding, channel: Json, profile: Profile) -> bool:
    """Say whether a failed check names a channel, on its follower or on the leader of that."""
    if not (goal := profile.goals.follows.get(channel["side"])):
        return False
    if failed.part in goal.follower:
        name = channel["name"]
    elif failed.part in goal.leader:
        name = goal.source(channel["name"]).channel
    else:
        return False
    if failed.channels:
        return name in failed.channels
    is_its_own = name in profile.devices[failed.part].channels
    return is_its_own and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", failed.evidence))


def _frame(part: str, png: str) -> Json:
    picture = PIL.Image.open(io.BytesIO(base64.b64decode(png)))
    return {
        "part": part,
        "title": display_name(part),
        "problem": "",
        "size": "{} by {} pixels".format(*picture.size),
        "source": as_data_url(picture),
    }


def as_data_url(picture: PIL.Image.Image) -> str:
    """Return a picture as a JPEG that a page can hold."""
    picture.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def _note(channels: list[Json]) -> str:
    joints = [channel for channel in channels if channel["name"] != GRIPPER]
    held = [role for role in ("leader", "follower") if not all(c[role][2] for c in joints)]
    if not held:
        return ""
    return (
        f"The {' and the '.join(held)} could be read only at the dots. "
        "The motion that is drawn between them was not measured."
    )
