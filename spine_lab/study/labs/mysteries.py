"""Lab 2: be the debugger."""

import random
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from spine_lab.adapters import Reply
from spine_lab.assembly.scenario import Scenario
from spine_lab.assembly.twin import Twin
from spine_lab.debug.events import Observed
from spine_lab.debug.examination import Examination
from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal
from spine_lab.sim.faults import Fault, catalogue
from spine_lab.study.labs.exercise import NotYet, exercise
from spine_lab.study.trial import trial

SPARE_ACTIONS = 2
"""How many more actions than the built-in diagnoser a student may take, for the whole point."""

DEFAULT_SEED = 1
"""The seed outside a class. Its mysteries have no kind of fault twice."""

_EASY = ("unplugged", "broken", "unpowered", "latched", "frozen", "usb2_link", "covered_lens")
_DOMAINS = {1: ["hardware"], 2: ["software"], 3: ["hardware", "software"]}


class _Action(BaseModel):
    verb: str
    part: str
    serial: str
    """The part's serial number afterwards, since a spare's is drawn at random."""


def scenario_of(number: int, seed: int) -> Scenario:
    """Draw a mystery: a fault of a part, a fault in a file, or one of each."""
    if number not in _DOMAINS:
        raise InputError(f"there is no mystery {number}; choose from: 1, 2, 3")
    rng = random.Random(f"mystery {number}/{seed}")
    rig = rng.choice(["xtrainer", "piper"])
    pools = (_faults_by_kind(rig, domain) for domain in _DOMAINS[number])
    faults = [rng.choice(pool[rng.choice(sorted(pool))]) for pool in pools]
    return Scenario(f"mystery {number}", rig, faults)


@cache
def _faults_by_kind(rig: str, domain: str) -> dict[str, list[Fault]]:
    """Return the faults of a shipped rig that a student can be expected to find."""
    pool: dict[str, list[Fault]] = {}
    for fault in catalogue(rig):
        if domain == "software":
            is_fair = fault.is_in_files and fault.domain == "software"
        else:
            is_fair = fault.kind in _EASY
        if is_fair:
            pool.setdefault(fault.kind, []).append(fault)
    return pool


def deal(rng: random.Random) -> tuple[int, list[Scenario]]:
    """Return a seed whose mysteries have no kind of fault twice, and those mysteries."""
    while True:
        seed = rng.randrange(2**31)
        mysteries = [scenario_of(number, seed) for number in _DOMAINS]
        kinds = [fault.kind for mystery in mysteries for fault in mystery.faults]
        if len(set(kinds)) == len(kinds):
            return seed, mysteries


class Mystery(Twin):
    """A twin with hidden faults, which notes each action at its bench. Probes cost nothing."""

    def __init__(self, number: int, seed: int | None, beside: Path) -> None:
        """Make it in the folder `mystery-NUMBER`, or reopen it if it is there.

        Outside a class there is no `seed`. It is then the folder's, or else the default.
        """
        self.number, self.folder = number, (beside / f"mystery-{number}").resolve()
        if not self.folder.exists():
            seed = DEFAULT_SEED if seed is None else seed
            super().__init__(scenario=scenario_of(number, seed), seed=seed, folder=self.folder)
        self.seed = self.state.seed if seed is None else seed
        self.actions = Journal(self.folder / "actions.jsonl", TypeAdapter(_Action))

    def do(self, verb: str, part: str) -> Reply:
        """Do one thing to one part, or `inspect` it. Either counts as an action."""
        reply, state = super().do(verb, part), self.state.parts.get(part.lower())
        self.actions.append(_Action(verb=verb, part=part, serial=state.serial if state else ""))
        return reply

    def probe(self, with_motion: bool = False) -> Observed:
        """Run the checks or, `with_motion`, a whole cycle. Nothing says what they mean."""
        with self.connect() as connection:
            return Examination(self.folder, connection).look("", with_motion)[0]

    def complaints_on_replay(self) -> list[str]:
        """Judge a new twin that has had the same actions, and has this one's workspace."""
        scenario = scenario_of(self.number, self.seed)
        with tempfile.TemporaryDirectory(prefix="spine-lab-") as scratch:
            twin = Twin(scenario=scenario, seed=self.seed, folder=scratch)
            for action in self.actions.events():
                if twin.do(action.verb, action.part).done and action.verb.lower() == "replace":
                    with twin.stage() as stage:
                        stage.world.update(action.part.lower(), serial=action.serial)
            shutil.copytree(
                self.folder / "workspace", Path(scratch, "workspace"), dirs_exist_ok=True
            )
            return twin.complaints()


def _judge(mystery: Mystery, number: int) -> None:
    if mystery.number != number:
        raise NotYet(f"this is mystery {mystery.number}")
    if mystery.complaints_on_replay():
        raise NotYet("the rig does not teleoperate yet")
    if (own := len(mystery.actions.events())) <= SPARE_ACTIONS:
        return
    built_in = trial(scenario_of(number, mystery.seed), seed=mystery.seed).operator_actions
    if own > built_in + SPARE_ACTIONS:
        raise NotYet(f"it works, after {own} actions; the built-in diagnoser takes {built_in}", 0.5)


@exercise(
    "A check that fails blames its part, and every part between it and the host.",
    "A check that passes clears those parts. Which suspects are left?",
    "A break inside a cable does not show, and reseating does not repair it.",
)
def mystery_1(answer: Any, rng: random.Random) -> None:
    _judge(answer, 1)


@exercise(
    "If the probe passes, run a cycle, and read the Terminal tab and the replay.",
    "The fault is in one file of the folder mystery-2/workspace. The bench cannot help.",
    "known_good.json, beside the workspace, has each file as it was when the rig last worked.",
    "A password is hidden in that file. That difference is not the fault.",
)
def mystery_2(answer: Any, rng: random.Random) -> None:
    _judge(answer, 2)


@exercise(
    "There is one fault of each kind. Repair the part first: it can hide the other.",
    "A replugged adapter may get another name, and a spare camera has another serial.",
)
def mystery_3(answer: Any, rng: random.Random) -> None:
    _judge(answer, 3)


EXERCISES = [mystery_1, mystery_2, mystery_3]
