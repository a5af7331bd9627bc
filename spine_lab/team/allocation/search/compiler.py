"""Compiles the search with numba, and keeps the machine code on disk for other processes."""

import hashlib
import inspect
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any

from spine_lab.engine.progress import working
from spine_lab.team.allocation.search import (
    charging,
    insertion,
    moves,
    routes,
    scoring,
    state,
    timing,
)

_MODULES = (charging, insertion, moves, routes, scoring, timing)

# Nothing is allocated, and counting references to the tables would take most of the time.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

LOCK_WAIT_S = 120
"""How long a process waits for another that is compiling, before it compiles for itself."""


def is_loaded() -> bool:
    """Return whether this process has the compiled search already."""
    return _dispatcher.cache_info().currsize > 0 and bool(_dispatcher().signatures)


def load(example: state.State) -> tuple[Callable[..., bool], float]:
    """Return the compiled `anneal`, and the seconds spent compiling: none if it was cached."""
    anneal = _dispatcher()
    if anneal.signatures:
        return anneal, 0.0
    started, folder = time.monotonic(), anneal.stats.cache_path
    is_first = folder and not any(Path(folder).glob(f"*{moves.anneal.__qualname__}*.nbc"))
    with (
        working("Compiling the allocator, once after an install"),
        _turn_to_compile(Path(folder)) if is_first else nullcontext(),
        suppress(OSError),  # On a full disk the code is compiled, but not kept.
    ):
        anneal(example, 0, 0.0)
    return anneal, time.monotonic() - started if is_first or anneal.stats.cache_misses else 0.0


def _turn_to_compile(folder: Path) -> AbstractContextManager[object]:
    """Wait for any other process that is compiling, so that workers do it once between them."""
    from filelock import FileLock

    try:
        return FileLock(folder / "compiling.lock").acquire(LOCK_WAIT_S)
    except (OSError, NotImplementedError):  # The wait ran out, or this file system has no locks.
        return nullcontext()


@cache
def _dispatcher() -> Any:
    """Return `anneal` for numba, with its cache in the first folder that can be written."""
    import numba
    from numba.extending import register_jitable

    for module in _MODULES:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and function is not moves.anneal:
                register_jitable(forceinline=True, **_OPTIONS)(function)
    # numba notices changes only to the file of the outermost function. Its name covers the rest.
    source = "".join(inspect.getsource(module) for module in (state, *_MODULES))
    moves.anneal.__qualname__ = f"anneal_{hashlib.sha256(source.encode()).hexdigest()[:12]}"
    with suppress(RuntimeError):  # It tries NUMBA_CACHE_DIR, the install, and the user's cache.
        return numba.njit(moves.anneal, cache=True, **_OPTIONS)
    config: Any = numba.config
    configured = config.CACHE_DIR
    try:
        config.CACHE_DIR = str(_private_temporary_folder())
        return numba.njit(moves.anneal, cache=True, **_OPTIONS)
    except (OSError, RuntimeError):
        return numba.njit(moves.anneal, **_OPTIONS)
    finally:
        config.CACHE_DIR = configured


def _private_temporary_folder() -> Path:
    """Return a lasting folder that no other user can write, since what it holds will be run."""
    if not hasattr(os, "getuid"):  # On Windows, each user has a temporary folder of their own.
        return Path(tempfile.gettempdir(), "spine-lab")
    folder = Path(tempfile.gettempdir(), f"spine-lab-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if folder.is_symlink() or status.st_uid != os.getuid() or status.st_mode & 0o022:
        raise PermissionError(f"other users can write to {folder}")
    return folder
