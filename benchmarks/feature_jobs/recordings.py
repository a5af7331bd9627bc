"""Check a LeRobot dataset."""

from pathlib import Path

from _episodes import episodes, write_dataset

import spine_lab as sl

SIZES = "a LeRobot dataset of 25 episodes of 30 s, and one of 250"
EPISODES = 25


def make(folder: Path, scale: int, seed: int) -> None:
    """Write the dataset."""
    write_dataset(folder / "recording", episodes(EPISODES * scale, seed))


def python(folder: Path) -> None:
    """Check it."""
    assert sl.check_recording(folder / "recording").healthy


def command(folder: Path) -> list[str]:
    """Return the command that checks it."""
    return ["recording", "check", "recording"]


def widget(folder: Path) -> None:
    """Check it, and draw the plots."""
    assert "Healthy" in sl.check_recording(folder / "recording")._repr_html_()
