"""Ports and devices that are taken, by the pipeline itself or by another, or that nobody serves."""

import errno
import re
from collections import defaultdict

from spine_lab.debug.program_errors.output import ProgramError
from spine_lab.debug.program_errors.probe import Line, Probe, where
from spine_lab.devices.context import held_by
from spine_lab.devices.findings import Explanation, Replacement

_PORT = (
    r"""(?i)(?:(?<![a-z])port(?![a-z])[^\d\n]{0,24}?|[\d*t]:|\b(?:bind|listen"""
    r"""|connect)\([^\n]*?, *)(\d{4,5})\b(?![.\d])"""
)
LOCAL_MASTER = "http://localhost:11311"
_BUSY = re.compile(r"(?i)resource busy|exclusively lock|port is (busy|in use)|multiple access")


def address_in_use(probe: Probe, error: ProgramError) -> Explanation | None:
    """Try each port that the software names, now that all of the pipeline has ended."""
    if "Address already in use" not in error.text:
        return None
    named = _ports_named(probe)
    stated = [int(port) for port in re.findall(r"\b\d{4,5}\b", error.message)]
    for port in stated or named:
        if _is_taken(probe, port):
            text = f"a process outside the pipeline has port {port}, which {probe.run.name} needs"
            step = f"End the process that has port {port}. `ss -ltnp sport = :{port}` names it."
            return Explanation(kind="port_taken", text=text, step=step)
    files = {frame.file for frame in error.frames}
    twice = [port for port in stated or named if len(named.get(port, ())) > 1]
    twice.sort(key=lambda port: files.isdisjoint(line.file for line in named[port]))
    if not twice:
        text = f"the pipeline takes one port twice{where(error)}"
        step = "Give each of its servers a port of its own, and start none of them twice."
    else:
        places = "; ".join(map(str, named[twice[0]]))
        text = f"the pipeline takes port {twice[0]} twice"
        step = (
            f"Give one of its two servers another port, and its clients too. {twice[0]} stands "
            f"at: {places}."
        )
    return Explanation(kind="port_twice", text=text, step=step, is_confirmed=bool(twice))


def device_in_use(probe: Probe, error: ProgramError) -> Explanation | None:
    """See who has the device open, now that all of the pipeline has ended."""
    if not (_BUSY.search(error.text) and (named := re.search(r"/dev/[\w/.-]*\w", error.text))):
        return None
    device = named[0]
    for holder in probe.context.host.holders(device):
        step = f"Close that program, or run `kill {holder.pid}`."
        return Explanation(
            kind="device_held", text=f"{device} is busy: {held_by(holder)}", step=step
        )
    places = "; ".join(map(str, probe.lines(rf"{re.escape(device)}\b")))
    step = (
        f"Have only one part of the pipeline open {device}. It stands at: "
        f"{places or 'no line of its own'}."
    )
    return Explanation(kind="device_twice", text=f"the pipeline opens {device} twice", step=step)


def nobody_listens(probe: Probe, error: ProgramError) -> Explanation | None:
    """Compare the port that a client's files name with those of the commands that it waits for."""
    commands = probe.context.profile.pipeline.commands
    if "Connection refused" not in error.text or not commands[probe.run.name].after:
        return None
    scripts = " ".join(commands[name].run for name in commands[probe.run.name].after).split()
    named, files = _ports_named(probe), {frame.file for frame in error.frames}
    served = [port for port, lines in named.items() if any(line.file in scripts for line in lines)]
    asked = [
        line for port in named if port not in served for line in named[port] if line.file in files
    ]
    if len(served) != 1 or len(asked) != 1:
        return None
    (line,), port = asked, str(served[0])
    return Explanation(
        kind="other_port",
        text=f"{probe.run.name} connects to port {line.found[1]}, but its server listens on {port}",
        step=f"Write {port} in place of {line.found[1]} at {line}.",
        edit=Replacement(file=line.file, line=line.number, old=line.found[1], new=port),
    )


def no_ros_master(probe: Probe, error: ProgramError) -> Explanation | None:
    """Look for a ROS_MASTER_URI that leads away from the master which the pipeline starts."""
    if not re.search(
        r"(?i)\bmaster\b.*not running|unable to .*\bmaster\b|failed to contact master", error.text
    ):
        return None
    for line in probe.lines(r"""ROS_MASTER_URI=["']?([^\s"']+)"""):
        if not re.fullmatch(r"http://(localhost|127\.0\.0\.1):11311/?", line.found[1]):
            return Explanation(
                kind="no_ros_master",
                text=f"ROS_MASTER_URI leads to {line.found[1]}, where no master answers",
                step=f"Write {LOCAL_MASTER} at {line}, or start a master there.",
                edit=Replacement(
                    file=line.file, line=line.number, old=line.found[1], new=LOCAL_MASTER
                ),
                is_confirmed=False,
            )
    step = "Start `roscore`, and see that ROS_MASTER_URI and ROS_HOSTNAME name this computer."
    return Explanation(
        kind="no_ros_master", text="no ROS master answers", step=step, is_confirmed=False
    )


def _ports_named(probe: Probe) -> dict[int, list[Line]]:
    named = defaultdict(list)
    for line in probe.lines(_PORT):
        if 1024 <= int(line.found[1]) < 2**16:
            named[int(line.found[1])].append(line)
    return dict(named)


def _is_taken(probe: Probe, port: int) -> bool:
    try:
        probe.context.host.listen("127.0.0.1", port).close()
    except OSError as error:
        return error.errno == errno.EADDRINUSE
    return False
