"""Run one more cycle of an open case. An X-Trainer's follower has backlash, so all of it runs."""

import random
from pathlib import Path

SIZES = "a case with 3 and with 30 earlier cycles, each with its motion and its pictures"


def make(folder: Path, scale: int, seed: int) -> None:
    """Run one cycle, and repeat its events in the journal."""
    import spine_lab as sl

    twin = sl.Twin("xtrainer", folder=folder / "twin", seed=seed)
    twin.inject("backlash", random.Random(seed).choice(["left_follower", "right_follower"]))
    case = sl.Case(twin)
    case.start()
    for event in case.history.events[-2:] * (3 * scale - 1):
        case.journal.append(event)


def python(folder: Path) -> None:
    """Run it, and get the diagnosis."""
    import spine_lab as sl

    status = sl.Case(sl.Twin.open(folder / "twin")).after_fix()
    assert status.suspects[0].id.kind == "backlash", status


def command(folder: Path) -> list[str]:
    """Print the diagnosis."""
    return ["debug", "after-fix", "twin"]


def widget(folder: Path) -> None:
    """Open the console, press its button, and wait for the screen."""
    import spine_lab as sl

    case = sl.Case(sl.Twin.open(folder / "twin"))
    earlier = len(case.history.cycles)
    case.console.commands.buttons["Run a cycle"].click()
    case.console.worker.wait()
    assert len(case.history.cycles) == earlier + 1
