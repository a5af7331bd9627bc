"""Build a rig's profile from its repository and a manual, with a live test on its twin."""

import shutil
import time
from pathlib import Path

from _repository import FILES, grow

import spine_lab as sl

SIZES = f"a repository of {FILES:,} files, and of {10 * FILES:,}"


def make(folder: Path, scale: int, seed: int) -> None:
    """Make a twin with no profile, and with its run book outside its workspace."""
    rig = sl.Twin("xtrainer", seed=seed, folder=folder / "rig").folder
    shutil.rmtree(rig / "profile")
    (rig / "known_good.json").unlink()
    (rig / "workspace/README.md").rename(folder / "manual.md")
    grow(rig / "workspace", scale, seed)


def python(folder: Path) -> None:
    """Build it."""
    build = sl.build_profile(sl.Twin.open(folder / "rig"), [folder / "manual.md"])
    assert build.passed_live, build


def command(folder: Path) -> list[str]:
    """Return the arguments that build it."""
    return ["profile", "build", "rig", "--document", "manual.md", "--yes"]


def widget(folder: Path) -> None:
    """Press the button, and confirm the draft but none of the guesses."""
    builder = sl.ProfileBuilder(sl.Twin.open(folder / "rig"), [folder / "manual.md"])
    builder.commands.buttons["Build the profile"].click()
    while builder.screen.busy:
        is_a_guess = "is the device at" in builder.screen.panes.get("prompt", "")
        if button := builder.worker.dialogue.choices.buttons.get("No" if is_a_guess else "Yes"):
            button.click()
        time.sleep(0.02)
    assert (folder / "rig/profile/manifest.yaml").exists()
