"""Notes the files that the user's own code reads during a trial, such as a table of weights."""

import hashlib
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from spine_lab.study.environment import is_installed

_THREAD = threading.local()


@contextmanager
def watching() -> Iterator[dict[str, str]]:
    """Yield a mapping that ends up with the hash of each file that this thread only read.

    A trial's own scratch files are gone by then.
    """
    _add_hook()
    reads: dict[str, str] = {}
    _THREAD.opened = opened = dict[str, bool]()
    try:
        yield reads
    finally:
        del _THREAD.opened
        for name in (name for name, is_written in opened.items() if not is_written):
            with suppress(ValueError):
                name = source_from_cache(name)
            is_a_file = Path(name).is_file() and not name.startswith(("/proc/", "/sys/"))
            if is_a_file and not is_installed(name):
                reads[name] = file_digest(name)


def file_digest(path: str) -> str:
    """Hash a file's content. One that cannot be read has an empty hash."""
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return ""


@cache
def _add_hook() -> None:
    sys.addaudithook(_note)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and hasattr(_THREAD, "opened"):
        path, mode, flags = arguments
        is_written = bool(flags & (os.O_WRONLY | os.O_RDWR))
        # With no mode it is os.open, whose path may start at another folder's descriptor.
        if not isinstance(path, int) and (mode or is_written):
            name = str(Path(os.fsdecode(path)).absolute())
            _THREAD.opened[name] = is_written or _THREAD.opened.get(name, False)
