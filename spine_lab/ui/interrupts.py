"""Shows an interrupt in a notebook as one line, in place of a traceback."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Interrupted(KeyboardInterrupt):
    """It stops the cell, and those that wait behind it, as any interrupt does."""

    def _render_traceback_(self) -> list[str]:
        return [f"Interrupted. {self}"]


@contextmanager
def interruptible(what_is_left: str) -> Iterator[None]:
    """Say, if a block is interrupted, what is left of its work."""
    try:
        yield
    except Interrupted:
        raise
    except KeyboardInterrupt:
        raise Interrupted(what_is_left) from None


def for_notebooks(
    function: Callable[Arguments, object], shown: type[Result], what_is_left: str
) -> Callable[Arguments, Result]:
    """Make a function `interruptible`, and return its dataclass as a subclass that displays."""

    @functools.wraps(function)
    def wrapper(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with interruptible(what_is_left):
            return shown(**vars(function(*arguments, **options)))

    wrapper.__module__ = shown.__module__
    return wrapper
