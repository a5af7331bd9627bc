"""An exercise, which checks an answer on cases that are generated from a seed."""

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
    """The answer is wrong, for the reason in the message. It still earns `share` of a point."""

    def __init__(self, text: str, share: float = 0.0) -> None:
        super().__init__(text)
        self.share = share


@dataclass(frozen=True, repr=False)
class Verdict:
    """The result of one exercise. `score` runs from 0 to 1."""

    name: str
    score: float
    text: str

    def __repr__(self) -> str:
        mark = "✓" if self.score == 1 else "½" if self.score else "✗"
        return f"{mark} {self.name}: {self.text}"


@dataclass(frozen=True)
class Exercise:
    """A judge and its hints. The judge has the same name as the answer in the notebook."""

    judge: Judge
    hints: tuple[str, ...]

    @property
    def name(self) -> str:
        """The name of the answer in the notebook."""
        return self.judge.__name__

    def mark(self, answer: Any, seed: int) -> Verdict:
        """Judge an answer. Whatever it raises counts against it."""
        try:
            if answer is None:
                raise NotYet("it is not defined; run its cell")
            if isinstance(answer, NotYet):
                raise answer
            self.judge(answer, random.Random(f"{self.name}/{seed}"))
        except NotYet as failure:
            return Verdict(self.name, failure.share, str(failure))
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f" at line {f.lineno} of its cell" for f in frames if f.name == self.name][1:]
            return Verdict(self.name, 0, f"{type(error).__name__}{''.join(own[:1])}: {error}"[:300])
        return Verdict(self.name, 1, "right")


def exercise(*hints: str) -> Callable[[Judge], Exercise]:
    """Return a decorator that makes a judge an Exercise. List the gentlest hint first."""
    return lambda judge: Exercise(judge, hints)


def expect(got: Any, wanted: Any, case: str, within: float = 0.0) -> None:
    """Raise NotYet unless `got` equals `wanted`, to an absolute tolerance of `within`."""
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
    """Return a student's result, or raise NotYet if it is None or a dict."""
    if result is None:
        raise NotYet("it returns nothing yet")
    if isinstance(result, dict):
        raise NotYet("it returns a dict; its docstring says what is wanted")
    return result
