"""Write a mission's HTML report. The command line writes one only as it runs a mission."""

import random
from pathlib import Path

import spine_lab as sl
from spine_lab.engine.journal import Journal
from spine_lab.team.events import EVENTS

SIZES = "a patrol of 2 rounds on the campus, and one of 20"


def make(folder: Path, scale: int, seed: int) -> None:
    """Run the mission, and keep its journal."""
    place = random.Random(seed).choice(["gym", "library", "laboratory"])
    text = f"Patrol between the gate and the {place} {2 * scale} times."
    team = sl.FieldTwin("campus", seed=seed)
    assert sl.Mission(text, team, journal=folder / "mission.jsonl").run().answer.outcome == "done"


def finished(folder: Path) -> sl.Mission:
    """Return a mission that has the journal's events, without running it again."""
    mission = sl.Mission("", sl.FieldTwin("campus"))
    mission.events = Journal(folder / "mission.jsonl", EVENTS).events()
    return mission


def python(folder: Path) -> None:
    """Write the report."""
    assert "Patrol" in finished(folder).report(folder / "mission.html").read_text("utf-8")


def widget(folder: Path) -> None:
    """Show the console, and export the report."""
    console = finished(folder).console
    console.do("export", "Report")
    assert not console.widget.controls["error"]
