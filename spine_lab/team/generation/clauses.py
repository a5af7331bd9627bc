"""What the built-in planner's language can say."""

import re
from dataclasses import dataclass
from typing import Literal, Union

from spine_lab.adapters.graph import Point
from spine_lab.engine.errors import SpineError


class Unclear(SpineError):
    """Some `words` were not understood. The message is the question to ask back."""

    def __init__(self, question: str, words: str = "") -> None:
        display_name = re.sub(r"@(\S+?)@([-.\d]+)", r"(\1, \2)", words)
        super().__init__(question.replace("{}", display_name, 1))
        self.words = words


@dataclass(frozen=True)
class Kind:
    """Objects by what they are: `every red car at the depot`."""

    label: str
    attributes: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()
    """Where to look; with none, everywhere."""
    wants_all: bool = True

    def __str__(self) -> str:
        return " ".join([*self.attributes, self.label])


@dataclass(frozen=True)
class Action:
    """One verb, on some nodes or points, or on a Kind. `roads` looks for those that are blocked."""

    verb: Literal["go", "hold", "map", "inspect", "find", "count", "roads"]
    targets: tuple[str | Point, ...] = ()
    kind: Kind | None = None
    query: str = ""
    robots: tuple[str, ...] = ()
    """The names of those that may do it; with none, any may."""
    each: bool = False
    """Whether each of them is to do it."""
    inspectors: tuple[str, ...] = ()
    """Those that may take a closer look at what a search turns up; with none, any may."""
    returns: bool = False
    """Whether it is a way back, and so comes after what was said before it."""


@dataclass(frozen=True)
class Choice:
    """Does `test`, then one block or the other, by whether it finds something."""

    test: Action
    attribute: str
    """For an inspection: what the object must be."""
    then: "Block"
    otherwise: "Block"


Item = Union[Action, Choice, "Block"]
Block = list[list[Item]]
"""Stages, one after another. What is in one stage goes on at the same time."""
