"""Exports a trace, a case or a mission as MCAP, for Foxglove and Rerun."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal
from spine_lab.study.recordings.loading import load_trace
from spine_lab.study.recordings.raw import require
from spine_lab.study.recordings.trace import Trace

# Each kind of subject imports only its own code, which takes longer than most exports.
if TYPE_CHECKING:
    from spine_lab.debug.case import Case
    from spine_lab.team.mission import Mission


def export_mcap(
    subject: "Trace | Case | Mission | str | Path",
    path: str | Path,
    units: str | Path | None = None,
    fps: float | None = None,
) -> Path:
    """Write one MCAP file, and return its path.

    Args:
        subject: A trace, a case or a mission. Or a path: a rig's folder for its latest case, the
            journal of a case or a mission, or whatever `load_trace` reads.
        path: The file to write.
        units: As for `load_trace`.
        fps: As for `load_trace`.
    """
    for module in ("mcap", "rosbags"):
        require(module, "exporting MCAP")
    from spine_lab.study.recordings import mcap_trace, mcap_writer

    path = Path(path).expanduser()
    if isinstance(subject, str | Path):
        content = _open(Path(subject).expanduser(), path, units, fps)
    else:
        content = subject if isinstance(subject, Trace) else _events_of(subject)
    if not content:
        raise InputError("there is nothing to export; run the case or the mission first")
    with mcap_writer.writing(path) as out:
        if isinstance(content, Trace):
            mcap_trace.write(out, content)
        elif content[0].event == "began":
            from spine_lab.ui.mcap import missions

            missions.write(out, content)
        else:
            from spine_lab.ui.mcap import cases

            cases.write(out, content)
    return path


def _events_of(subject: object) -> list[Any]:
    from spine_lab.debug.case import Case
    from spine_lab.team.mission import Mission

    if isinstance(subject, Mission):
        return subject.events
    if isinstance(subject, Case):
        return subject.journal.events()
    raise InputError(f"a trace, a case or a mission can be exported, not {type(subject).__name__}")


def _open(
    path: Path, target: Path, units: str | Path | None, fps: float | None
) -> Trace | list[Any]:
    if path.resolve() == target.resolve():
        raise InputError(f"{path}: that is the file to read; name a new one to write")
    if (path / "workspace").is_dir():
        journals = (path / "cases").glob("*/journal.jsonl")
        if not (latest := max(journals, key=lambda j: j.parent.name.zfill(9), default=None)):
            raise InputError(f"{path}: this rig has no case yet; `spine-lab debug` opens one")
        path = latest
    elif (path / "journal.jsonl").is_file():
        path /= "journal.jsonl"
    if not path.is_file():
        return load_trace(path, units, fps)
    with path.open("rb") as file:
        header, first = file.readline(100), file.readline(100)
    if not header.startswith(b'{"event": "journal"'):
        return load_trace(path, units, fps)
    if b'"event": "began"' in first:
        from spine_lab.team import events as mission_events

        return Journal(path, mission_events.EVENTS).events()
    from spine_lab.debug import events as case_events

    return Journal(path, case_events.EVENTS).events()
