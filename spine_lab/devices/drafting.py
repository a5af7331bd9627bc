"""What a device is given when the profile builder asks it to recognise itself."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from spine_lab.adapters import Host

ONLY_SIDE = "main"
"""The name of the side of a rig that has one pair of arms."""

_SIDES = {"left": "left", "l": "left", "right": "right", "r": "right"}


@dataclass(frozen=True)
class Fact:
    """One value in one file. `names` lead to it, such as a section and a key."""

    file: str
    line: int
    names: tuple[str, ...]
    value: str

    @cached_property
    def words(self) -> set[str]:
        """The words of its names."""
        return words_of(" ".join(self.names))


class DraftProfile(Protocol):
    """A profile under construction. A path such as `components.parts.estop` names a place in it."""

    @property
    def host(self) -> Host | None:
        """The computer, if the rig is there to be scanned."""

    @property
    def doubts(self) -> list[str]:
        """What had to be guessed, for the operator to see."""

    def get(self, path: str) -> dict[str, Any]:
        """Return the mapping at a path, which is made if need be."""

    def put(self, path: str, value: Any, file: str = "", line: int = 0) -> None:
        """Set a value, citing the line that it comes from if there is one."""

    def add_parts(self, *chain: tuple[str, str], via: str | None = None) -> None:
        """Add (name, kind) parts, each plugged into the one before."""

    def add_to_side(self, side: str, role: str, part: str) -> None:
        """Make a part one of a side's leaders or followers."""

    def add_setting(self, name: str, part: str, fact: Fact, value: str = "", **rule: Any) -> None:
        """Have the debugger watch a fact, or the part of it that is `value`."""


def words_of(text: str) -> set[str]:
    """Split names such as `leftArm_port` into their words."""
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)}


def side_of(words: set[str]) -> str | None:
    """Return the one side that some words name."""
    sides = {_SIDES[word] for word in words if word in _SIDES}
    return sides.pop() if len(sides) == 1 else None


def part_name(side: str, role: str) -> str:
    """Return a name such as `left_leader`, or plain `leader` on a rig with one side."""
    return role if side == ONLY_SIDE else f"{side}_{role}"


def siblings(fact: Fact, facts: list[Fact]) -> Mapping[str, Fact]:
    """Return the facts of the same section or mapping, by their keys in lower case."""
    place = fact.file, fact.names[:-1]
    return {f.names[-1].lower(): f for f in facts if (f.file, f.names[:-1]) == place}
