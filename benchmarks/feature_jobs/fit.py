"""Fit a twin's servos to a LeRobot dataset."""

from pathlib import Path

from _episodes import episodes, write_dataset

import spine_lab as sl

SIZES = "a LeRobot dataset of 2 episodes of 30 s, and one of 20"


def make(folder: Path, scale: int, seed: int) -> None:
    """Write the dataset."""
    write_dataset(folder / "recording", episodes(2 * scale, seed))


def python(folder: Path) -> None:
    """Fit it."""
    errors = sl.fit(sl.load_trace(folder / "recording")).rms_rad
    assert errors["fitted"] < errors["shipped"]


def command(folder: Path) -> list[str]:
    """Return the command that fits it."""
    return ["recording", "fit", "recording"]


def widget(folder: Path) -> None:
    """Fit it, and show the tables."""
    assert "fitted" in sl.fit(sl.load_trace(folder / "recording"))._repr_html_()
