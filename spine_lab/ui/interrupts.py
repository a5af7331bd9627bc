"""Shows an interrupt in a notebook as one line, in place of a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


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
