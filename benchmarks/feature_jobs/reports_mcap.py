"""Export the mission of the job `reports_mission` as MCAP."""

from pathlib import Path

from reports_mission import SIZES, finished, make

import spine_lab as sl

__all__ = ["SIZES", "command", "make", "python", "widget"]


def python(folder: Path) -> None:
    """Export its journal."""
    assert sl.export_mcap(folder / "mission.jsonl", folder / "mission.mcap").stat().st_size


def command(folder: Path) -> list[str]:
    """Return the command that exports it."""
    return ["export", "mission.jsonl", "mission.mcap"]


def widget(folder: Path) -> None:
    """Show the console, and export it."""
    console = finished(folder).console
    console.do("export", "MCAP")
    assert not console.widget.controls["error"]
