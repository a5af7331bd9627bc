"""Runs a drafted pipeline once, to learn what no document says: its ready lines and its outputs."""

import re
import statistics
from contextlib import ExitStack, suppress
from pathlib import PurePosixPath

from spine_lab.adapters import Host, Process
from spine_lab.adapters.connection import Connection
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.events import Trace
from spine_lab.debug.verify.by_hand import have_run
from spine_lab.devices.device import GRIPPER
from spine_lab.devices.drafting import words_of
from spine_lab.engine.progress import working
from spine_lab.profile import Profile
from spine_lab.profile.builder.draft import Draft

QUIET_S, PATIENCE_S = 4.0, 30.0
"""A command is up once it has said nothing new for so long, or has run for so long."""

_PICTURES = (".ppm", ".png", ".jpg", ".jpeg")


def dry_run(draft: Draft, profile: Profile, rig: Connection) -> None:
    """Start each command in turn, and write what is seen into the draft."""
    host, processes = rig.host, []
    before = {path: _stamp(host, path) for path in host.workspace.files()}
    rig.operator.rest_leaders()
    try:
        for name in profile.run_order():
            if (program := profile.pipeline.commands[name]).operator_run:
                have_run(CheckContext(host, profile, {}, {}), rig.operator, program)
                continue
            if program.stack:  # Its ready line is known, and it may not run before the checks.
                continue
            processes.append(process := host.start(profile.command(name)))
            with working(f"Waiting for {name} to start"):
                _await_quiet(host, process)
            drafted = draft.get(f"pipeline.commands.{name}")
            if process.poll() is None and (ready := _ready_pattern(process.output())):
                drafted.setdefault("ready", ready)
            if process.poll() is None and drafted["stage"] == "set_up":
                drafted["stage"] = "bring_up"
    finally:
        for process in reversed(processes):
            process.stop()
    written = [path for path in host.workspace.files() if _stamp(host, path) != before.get(path)]
    draft.put("software.outputs", sorted({_output_of(path, draft) for path in written}))
    for name, goal in draft.get("components.goals.streams").items():
        role = name.partition("_")[0]
        own = [
            p for p in written if p.endswith(_PICTURES) and role in words_of(PurePosixPath(p).stem)
        ]
        if len(own) == 1:
            goal["preview"] = own[0]


def learn_rest(draft: Draft, context: CheckContext, rig: Connection, traces: list[Trace]) -> None:
    """After a cycle, note the start pose of each leader that can be put back just where it was.

    A pose that the rig's settings state is kept: it, unlike a reading, shows a wrong calibration.
    """
    rig.operator.rest_leaders()
    near = context.profile.tolerances.rest_rad / 2
    for name, side in context.profile.goals.follows.items():
        if side.rest or name not in draft.get("components.goals.follows"):
            continue
        before = {
            t.channel: t.leader[0][1] for t in traces if t.side == name and t.channel != GRIPPER
        }
        now: dict[str, float] = {}
        with suppress(OSError), ExitStack() as stack:
            taps = [
                context.profile.devices[part].open(context, part, stack) for part in side.leader
            ]
            rig.host.sleep(0.2)
            now = {channel: value for tap in taps for channel, value in tap().items()}
        if all(joint in now and abs(now[joint] - before[joint]) < near for joint in before):
            rest = {j: round(statistics.mean([now[j], before[j]]), 2) + 0.0 for j in before}
            draft.put(f"components.goals.follows.{name}.rest", rest)


def _stamp(host: Host, path: str) -> tuple[int, int]:
    stat = (host.workspace.root / path).stat()
    return stat.st_mtime_ns, stat.st_ino


def _output_of(path: str, draft: Draft) -> str:
    """Return the highest folder of a written file that holds no source, or else the file."""
    folders = (str(folder) for folder in reversed(PurePosixPath(path).parents[:-1]))
    return next((f for f in folders if not any(s.startswith(f"{f}/") for s in draft.sources)), path)


def _await_quiet(host: Host, process: Process) -> None:
    started = changed = host.now()
    said = ""
    while process.poll() is None and host.now() < started + PATIENCE_S:
        host.sleep(0.2)
        if process.output() != said:
            said, changed = process.output(), host.now()
        elif said and host.now() > changed + QUIET_S:
            return


def _ready_pattern(output: str) -> str:
    """Match the last line that is mostly words, whatever its numbers, as often as it came."""
    lines = [line.strip() for line in output.splitlines() if len(re.findall(r"[a-zA-Z]", line)) > 5]
    if not lines:
        return ""
    pattern = re.sub(r"\d+", r"\\d+", re.escape(lines[-1]).replace("\\ ", " "))
    count = len(re.findall(pattern, output))
    return f"(?s)({pattern}.*?){{{count}}}" if 1 < count <= 6 else pattern
