"""An exercise, which judges an answer on cases that a seed deals out."""

import random
import reprlib
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from spine_lab.engine.errors import SpineError

Judge = Callable[[Any, random.Random], None]
"""Raises NotYet unless the answer is right."""


class NotYet(SpineError):
    """Says what is wrong with an answer, which still earns a `share` of the point."""

    def __init__(self, text: str, share: float = 0.0) -> None:
        super().__init__(text)
        self.share = share


@dataclass(frozen=True, repr=False)
class Verdict:
    """`score` runs from 0 to 1."""

    name: str
    score: float
    text: str

    def __repr__(self) -> str:
        mark = "✓" if self.score == 1 else "½" if self.score else "✗"
        return f"{mark} {self.name}: {self.text}"


@dataclass(frozen=True)
class Exercise:
    """Its judge has the name that the answer has in the notebook."""

    judge: Judge
    hints: tuple[str, ...]

    @property
    def name(self) -> str:
        """What the answer is called."""
        return self.judge.__name__

    def mark(self, answer: Any, seed: int) -> Verdict:
        """Judge an answer. Whatever it raises counts against it."""
        try:
            if answer is None:
                raise NotYet("it is not defined; run its cell")
            if isinstance(answer, NotYet):
                raise answer
            self.judge(answer, random.Random(f"{self.name}/{seed}"))
        except NotYet as doubt:
            return Verdict(self.name, doubt.share, str(doubt))
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f" at line {f.lineno} of its cell" for f in frames if f.name == self.name][1:]
            return Verdict(self.name, 0, f"{type(error).__name__}{''.join(own[:1])}: {error}"[:300])
        return Verdict(self.name, 1, "right")


def exercise(*hints: str) -> Callable[[Judge], Exercise]:
    """Make an exercise of a judge. The hints go from the gentlest on."""
    return lambda judge: Exercise(judge, hints)


def expect(got: Any, wanted: Any, case: str, within: float = 0.0) -> None:
    """Raise NotYet unless a result is the one wanted or, with `within`, numbers that near to it."""
    if not within or got is None:
        is_right = bool(got == wanted)
    elif np.shape(got) != np.shape(wanted):
        raise NotYet(f"for {case} its result has the shape {np.shape(got)}, not {np.shape(wanted)}")
    else:
        is_right = np.allclose(got, wanted, 0, within)
        got, wanted = np.round(got, 3).tolist(), np.round(wanted, 3).tolist()
    if not is_right:
        raise NotYet(f"for {case} it gives {reprlib.repr(got)}, not {reprlib.repr(wanted)}")


def given(result: Any) -> Any:
    """Return a function's result, if it has been written."""
    if result is None:
        raise NotYet("it returns nothing yet")
    if isinstance(result, dict):
        raise NotYet("it returns a dict; its docstring says what is wanted")
    return result
