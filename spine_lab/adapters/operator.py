"""Operator: the person at the rig, who does what software cannot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, get_args

System = Literal["drive", "camera", "radio"]
"""The parts of a field robot that can fail, and be repaired."""

Verb = Literal[
    "inspect",
    "reseat",
    "replace",
    "plug",
    "unplug",
    "power_on",
    "power_off",
    "power_cycle",
    "press",
    "release",
    "swap",
    "move",
    "restore",
    "calibrate",
    "service",
    "configure",
    "change_supply",
]
VERBS: tuple[Verb, ...] = get_args(Verb)


COMPUTER = "computer"
"""Stands for a part when what is wrong on the computer concerns none of the rig's."""


def display_name(part: str) -> str:
    """Return a part's name as a person would say it."""
    words = part.split("_")
    return " ".join({"can": "CAN", "usb": "USB", "estop": "e-stop"}.get(w, w) for w in words)


@dataclass(frozen=True)
class Step:
    """One verb on one part. docs/twins.md says what each does. `inspect` is a question."""

    verb: Verb
    part: str
    text: str = ""
    """The instruction in words, for a person."""
    answers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reply:
    """Whether a step could be done, and what the operator saw."""

    done: bool
    answer: str = ""


MoveKind = Literal[
    "pose", "sweep", "together", "one_way", "other_way", "hands_off", "sway", "in_turn", "to_rest"
]


@dataclass(frozen=True)
class Move:
    """What to do with one side's leader.

    | `kind` | The operator |
    |---|---|
    | `pose` | moves every joint by a different amount, and holds it there |
    | `sweep` | first turns every joint far both ways, and works the trigger |
    | `together` | keeps it moving for some seconds, at the same time as the other leaders |
    | `one_way`, `other_way` | holds every joint far to one side of the start pose, or the other |
    | `hands_off` | has it followed, and leaves it at its start pose |
    | `sway` | has it followed, and keeps it swaying slowly for `shake_s` |
    | `in_turn` | turns one joint at a time, from the base to the wrist |
    | `to_rest` | brings it back to its start pose |
    """

    side: str
    opening: float
    """Where to leave the trigger: 0 is closed, 1 is open."""
    text: str = ""
    shake_s: float = 0.0
    """If a `pose` has it: swing every joint to and fro for so long instead, ever faster."""
    kind: MoveKind = "pose"


class Operator(Protocol):
    """A person, or a stand-in for one."""

    def perform(self, step: Step) -> Reply | None:
        """Do one step, or answer one question. None means that nobody is there to ask."""

    def confirm(self, text: str) -> bool:
        """Say whether to go on. This may have been agreed beforehand."""

    def permit(self, text: str) -> bool:
        """Allow one particular thing, which cannot have been agreed beforehand."""

    def looks_alike(self, side: str, text: str, joint: int | None = None) -> bool | None:
        """Say whether a follower, or one joint of it, has its leader's pose, by eye.

        Joints count from 0 at the base. None means that nobody looked.
        """

    def rest_leaders(self) -> None:
        """Put the leaders at their start pose with the triggers open, and return when they are."""

    def begin(self, move: Move) -> None:
        """Start a move and return at once, so that it can be measured as it happens."""

    def show_progress(self, moved: Sequence[str], waiting: Sequence[str]) -> None:
        """Learn which of the channels that can be watched have moved enough, and which not yet."""

    def show_wait(self, text: str, elapsed_s: float, total_s: float) -> None:
        """Learn how far a wait has got, in which there is nothing to do."""

    def is_moving(self) -> bool:
        """Say whether the move is still under way."""
