"""Check the episodes of the job `recordings`, as a folder of bags."""

from pathlib import Path

from _episodes import episodes, write_bags
from recordings import EPISODES, command, python, widget

__all__ = ["command", "make", "python", "widget"]

SIZES = "25 MCAP files of 30 s, and 250"


def make(folder: Path, scale: int, seed: int) -> None:
    """Write the bags."""
    write_bags(folder / "recording", episodes(EPISODES * scale, seed))
