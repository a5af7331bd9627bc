"""Lab 3: write a readiness check and a playbook."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

from spine_lab.assembly.twin import Twin
from spine_lab.debug import Case
from spine_lab.debug.events import Performed
from spine_lab.devices.knowledge import FailureMode, Playbook
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.profile import doctor, load_profile
from spine_lab.study.labs.exercise import TRUTH, NotYet, ask, exercise, expect

_Fault = tuple[str, str] | tuple[str, str, float]

CAMERA_FAULTS: list[_Fault] = [
    *((kind, "camera_cable") for kind in ("unplugged", "broken", "loose_contact")),
    *((kind, "camera") for kind in ("frozen", "covered_lens", "broken")),
]
SECONDS = {"reseat camera_cable": 20, "replace camera_cable": 90, "service camera": 15}
OTHER_S, MOST_S = 240, 560
"""What any other step takes, and what the steps for all those faults may take together."""


class _CameraProfile(files.Schema):
    failure_modes: dict[str, FailureMode] = {}
    playbooks: list[Playbook] = []


@contextmanager
def _rover(fault: _Fault | None, rng: Random) -> Iterator[Twin]:
    with tempfile.TemporaryDirectory(prefix="spine-lab-") as folder:
        twin = Twin("rover", seed=rng.randrange(10**6), folder=folder)
        if fault:
            twin.inject(*fault)
        yield twin


def _try_on(check: Any, fine: list[_Fault], faulty: list[_Fault], rng: Random) -> None:
    for fault in (None, *faulty, *fine):
        case = f"a robot with the fault {fault}" if fault else "a sound robot"
        with _rover(fault, rng) as twin, twin.stage() as stage:
            for attempt in (case, f"{case}, on a second call,"):
                got = ask(check, stage.host, case=attempt, returns=TRUTH)
                expect(got, fault not in faulty, attempt)


@exercise("Print host.links() with and without a fault.", "It needs a carrier and an address.")
def radio_is_up(answer: Any, rng: Random) -> None:
    faulty = [("unplugged", "radio_cable"), ("unpowered", "radio"), ("no_address", "radio")]
    _try_on(answer, [("unplugged", "can_adapter")], [*faulty], rng)


@exercise(
    "A frozen camera is still listed, and a covered one still streams.",
    "To open a camera can raise OSError. A check must return False then, not crash.",
    "If it fails only on the second call, the first has left the camera open.",
)
def camera_sees(answer: Any, rng: Random) -> None:
    faulty = [(kind, "camera") for kind in ("broken", "frozen", "covered_lens", "stale_process")]
    _try_on(answer, [("latched", "estop")], [*faulty], rng)


@exercise(
    "One look can fall between two gaps. How long must you listen to be sure of meeting one?",
    "Measure the longest silence, not the share of frames that are lost.",
)
def drive_is_steady(answer: Any, rng: Random) -> None:
    fine: list[_Fault] = [("packet_loss", "drive_wire", 0.2), ("latched", "estop")]
    faulty: list[_Fault] = [("loose_contact", "drive_wire", size) for size in (1, 0.4)]
    _try_on(answer, fine, [*faulty, ("unplugged", "drive_wire"), ("unplugged", "can_adapter")], rng)


@exercise(
    "Inject each fault, run sl.check, and see which aspect the failed finding has.",
    "A step on a cable can cure a mode of the camera behind it, such as a freeze.",
    "Steps go in the order of prior over seconds. What is both likely and quick?",
)
def camera_profile(answer: Any, rng: Random) -> None:
    seconds = 0
    for fault in CAMERA_FAULTS:
        with _rover(fault, rng) as twin:
            adopt(twin, answer)
            if not ((case := Case(twin)).auto().closed and twin.healthy):
                raise NotYet(f"with it, the debugger does not repair the fault {fault}")
            steps = (event.proposal for event in case.history.all(Performed))
            seconds += sum(SECONDS.get(f"{step.verb} {step.target}", OTHER_S) for step in steps)
    if seconds > MOST_S:
        raise NotYet(f"all are repaired, but the steps take {seconds} s; {MOST_S} are enough", 0.5)


def adopt(rover: Twin, text: str) -> None:
    """Put the failure modes and playbooks of some YAML in place of a rover's own."""
    profile = load_profile(rover.folder / "profile")
    with tempfile.TemporaryDirectory(prefix="spine-lab-") as scratch:
        files.write_text(path := Path(scratch, "camera_profile"), text)
        try:
            own = files.load(path, _CameraProfile)
        except InputError as error:
            raise NotYet(str(error).replace(str(path), path.name)) from None
    profile.rewrite(
        "diagnostics", "Written in lab 3.", failure_modes=own.failure_modes, from_devices=False
    )
    profile.rewrite("procedures", "Written in lab 3.", playbooks=own.playbooks, from_devices=False)
    if problems := doctor(profile.folder):
        raise NotYet(problems[0].partition(".yaml: ")[2])


EXERCISES = [radio_is_up, camera_sees, drive_is_steady, camera_profile]
