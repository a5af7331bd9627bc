"""A case as MCAP: its account as a log, its events, and what each cycle measured."""

import base64
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from spine_lab.debug import events
from spine_lab.debug.history import History
from spine_lab.engine.progress import progress
from spine_lab.study.recordings.mcap_writer import ERROR, WARNING, McapWriter
from spine_lab.ui.account import describe

_EVENT_S = 1.0
"""Each event gets at least so much of the timeline. The operator's own time is left out."""


def write(out: McapWriter, journal: Sequence[events.Event]) -> None:
    """Lay the events end to end."""
    time, history = 0.0, History(list(journal))
    for index, event in enumerate(progress(journal, desc="Exporting", unit="event")):
        if isinstance(event, events.Observed):
            time += _write_joints(out, time, event.traces)
            _write_observation(out, time, event)
        if passage := describe(event, History(history.events[:index]), history):
            why = passage.why and f"Why: {passage.why}."
            out.log(time, event.event, "\n".join(filter(None, [passage.title, why, passage.diff])))
        out.text(["events"], time, event.model_dump_json(exclude={"traces", "pictures"}))
        time += _EVENT_S


def _write_joints(out: McapWriter, start: float, traces: Sequence[events.Trace]) -> float:
    """Write a pose whenever a channel of an arm was read, and return how long that went on."""
    arms: dict[tuple[str, str], dict[str, list[tuple[float, float]]]] = defaultdict(dict)
    for trace in traces:
        arms[trace.side, "leader"][trace.channel] = trace.leader
        arms[trace.side, "follower"][trace.channel] = trace.follower
    times = [time for arm in arms.values() for series in arm.values() for time, _ in series]
    first, poses = min(times, default=0.0), []
    for topic, channels in arms.items():
        readings = [dict(series) for series in channels.values()]
        for time in set().union(*readings):
            poses.append((time, topic, [each.get(time, np.nan) for each in readings]))
    for time, topic, pose in sorted(poses):
        out.joints(topic, start + time - first, list(arms[topic]), pose)
    return max(times, default=0.0) - first


def _write_observation(out: McapWriter, time: float, observed: events.Observed) -> None:
    for camera, picture in observed.pictures.items():
        data = np.frombuffer(base64.b64decode(picture), np.uint8)
        image = out.make(
            "sensor_msgs/CompressedImage", header=out.header(time, camera), format="png", data=data
        )
        out.write(["cameras", camera], time, image)
    for command, output in observed.outputs.items():
        out.text(["outputs", command], time, output)
    for found in observed.findings:
        if found.status != "passed":
            level = ERROR if found.status == "failed" else WARNING
            out.log(time, found.id, found.evidence, level)
