"""An exercise, which checks an answer on cases that are generated from a seed."""

import random
import re
import textwrap
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from spine_lab.engine.errors import SpineError

Judge = Callable[[Any, random.Random], None]
"""Raises NotYet unless the answer is right."""

_USUAL_CAUSES = {
    r"'NoneType' object has no attribute '(argm|sum|round|astype)|'NoneType' object is not subs": (
        "If that is a cvxpy variable's value: it is None until the problem is solved, and when "
        "the constraints cannot all be met."
    ),
    r"DCPError": "A product of two variables, or a maximised maximum, is not a linear program.",
    r"Strict inequalities": "cvxpy takes only <=, >= and ==.",
    r"truth value of a constraint": "Use cp.max and cp.sum, and write a <= x <= b as two rules.",
    r"[Ii]ncompatible dimensions|broadcast": "Print the shape of each side.",
    r"NodeNotFound": "Roads join regions only: an object is reached from graph.region_of(node).",
    r"KeyError": "Test for it with `in` before you look it up.",
    r"BaseModel.__init__|ValidationError": "Give each field by name, and a list where one is due.",
}
"""By a pattern in an error's name and text, what most often lies behind it."""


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
    warm_up: Callable[[], object] | None = None
    """Fills a cache of the judge's that a blank answer does not, once for a whole class."""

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
            return Verdict(self.name, 0, f"it {_raises(error, answer)}")
        return Verdict(self.name, 1, "right")


def exercise(
    *hints: str, warm_up: Callable[[], object] | None = None
) -> Callable[[Judge], Exercise]:
    """Return a decorator that makes a judge an Exercise. List the gentlest hint first."""
    return lambda judge: Exercise(judge, hints, warm_up)


class Returns(NamedTuple):
    """What an answer must return, in words, and how to read that. `read` raises if it cannot."""

    words: str
    read: Callable[[Any], Any]


def list_of(read: Callable[[Any], Any]) -> Callable[[Any], list[Any]]:
    """Return a reader of a list, tuple, set or array, which reads each item by `read`."""

    def read_all(items: Any) -> list[Any]:
        if isinstance(items, str | dict):
            raise TypeError
        return [read(item) for item in items]

    return read_all


def instance_of(kind: Any) -> Callable[[Any], Any]:
    """Return a reader that takes only values of one type."""

    def read(value: Any) -> Any:
        if not isinstance(value, kind):
            raise TypeError
        return value

    return read


TRUTH = Returns("True or False", bool)
NUMBER = Returns("a number", lambda value: float(np.asarray(value).item()))
NUMBERS = Returns("a list of numbers", list_of(float))
NAMES = Returns("a list or a set of names", list_of(instance_of(str)))


def ask(answer: Any, *arguments: Any, case: str, returns: Returns | None) -> Any:
    """Call a student's function, and read its result. Raise NotYet if either goes wrong."""
    try:
        result = answer(*arguments)
    except Exception as error:
        raise NotYet(f"for {case} it {_raises(error, answer)}") from error
    if returns is None:
        return result
    if result is None:
        raise NotYet(
            f"for {case} it returns None, not {returns.words}; does every path end in a `return`?"
        )
    try:
        return returns.read(result)
    except (TypeError, ValueError):
        shape = f" of shape {result.shape}" if getattr(result, "shape", None) else ""
        got = f"{type(result).__name__}{shape}"
        raise NotYet(
            f"for {case} it returns the {got} {_show(result)}, not {returns.words}"
        ) from None


def _raises(error: BaseException, answer: Any) -> str:
    """Name an error, the last line of the student's own that it passed, and its usual cause."""
    own = getattr(answer, "__globals__", None)
    frames = [(f, line) for f, line in traceback.walk_tb(error.__traceback__) if f.f_globals is own]
    where = "".join(f" at line {line}, in {f.f_code.co_name}" for f, line in frames[-1:])
    said = f"{type(error).__name__}{where}: {' '.join(str(error).split()):.200}"
    causes = (cause for pattern, cause in _USUAL_CAUSES.items() if re.search(pattern, said))
    return " ".join([f"raises {said.rstrip('.')}.", *islice(causes, 1)])


def expect(got: Any, wanted: Any, case: str, within: float = 0.0) -> None:
    """Raise NotYet unless `got` equals `wanted`, to an absolute tolerance of `within`."""
    if not within:
        is_right = bool(got == wanted)
    elif np.shape(got) != np.shape(wanted):
        raise NotYet(f"for {case} its result has the shape {np.shape(got)}, not {np.shape(wanted)}")
    else:
        is_right = np.allclose(got, wanted, 0, within)
        got, wanted = np.round(got, 3).tolist(), np.round(wanted, 3).tolist()
    if not is_right:
        raise NotYet(f"for {case} {_difference(got, wanted, within)}")


def _difference(got: Any, wanted: Any, within: float) -> str:
    """Say what differs, which in a long result may lie past the part that is shown."""
    if isinstance(got, set) and isinstance(wanted, set):
        parts = {"lacks": wanted - got, "should not have": got - wanted}
        return "its result " + ", and ".join(f"{v} {sorted(p)}" for v, p in parts.items() if p)
    if within and np.size(wanted) > 1:
        worst = np.unravel_index(np.argmax(abs(np.subtract(got, wanted))), np.shape(wanted))
        index = "".join(f"[{at}]" for at in worst)
        return f"its result{index} is {np.array(got)[worst]}, not {np.array(wanted)[worst]}"
    return f"it gives {_show(got)}, not {_show(wanted)}"


def _show(value: Any) -> str:
    return textwrap.shorten(repr(value), 120, placeholder=" ...")
