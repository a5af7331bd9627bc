"""Lets one command at a time work on a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from spine_lab.engine.errors import InputError

PATIENCE_S = 120.0


@contextmanager
def locked(folder: Path, patience_s: float = PATIENCE_S) -> Iterator[None]:
    """Wait for other processes and threads to leave `folder`. A killed one leaves at once."""
    lock = FileLock(folder.resolve() / ".lock", is_singleton=True)
    try:
        lock.acquire(patience_s)
    except Timeout:
        raise InputError(f"{folder}: another command is still working on it") from None
    try:
        yield
    finally:
        lock.release()
