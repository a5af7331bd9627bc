"""Make a rig folder from a shipped profile and a repository, and check the rig on its twin."""

from pathlib import Path

from _repository import FILES, grow

import spine_lab as sl

SIZES = f"a repository of {FILES:,} files, and of {10 * FILES:,}"


def make(folder: Path, scale: int, seed: int) -> None:
    """Make the twin, and the repository in its workspace."""
    grow(sl.Twin("xtrainer", seed=seed, folder=folder / "twin").folder / "workspace", scale, seed)


def python(folder: Path) -> None:
    """Adopt it, and check it, as the command does."""
    twin, notes = folder / "twin", []
    rig = sl.adopt(folder / "rig", "xtrainer", twin / "workspace", twin=twin, tell=notes.append)
    assert sl.check(rig).findings


def command(folder: Path) -> list[str]:
    """Return the arguments that adopt it."""
    places = ["--workspace", "twin/workspace", "--twin", "twin"]
    return ["rig", "new", "rig", "--profile", "xtrainer", *places]
