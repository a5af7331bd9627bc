"""Write a debugging case's HTML report."""

from pathlib import Path

import spine_lab as sl

SIZES = "a closed X-Trainer case with two faults, and one with ten times its events"


def make(folder: Path, scale: int, seed: int) -> None:
    """Run a case, and repeat all that its journal has between the opening and the close."""
    twin = sl.Twin(scenario="D-HY2", seed=seed, folder=folder / "rig")
    case = sl.Case(twin)
    assert case.auto().closed
    header, opened, *events, closed = case.journal.path.read_bytes().splitlines(keepends=True)
    case.journal.path.write_bytes(b"".join([header, opened, *events * scale, closed]))


def python(folder: Path) -> None:
    """Write the report."""
    assert "Cycle 1" in sl.Case(sl.Twin.open(folder / "rig")).report().read_text("utf-8")


def command(folder: Path) -> list[str]:
    """Return the command that writes it."""
    return ["report", "rig"]


def widget(folder: Path) -> None:
    """Show the console, and press its button."""
    console = sl.Case(sl.Twin.open(folder / "rig")).console
    console.replies.buttons["Open the report"].click()
    console.worker.wait()
    assert "report.html" in console.screen.panes["message"]
