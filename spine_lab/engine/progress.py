"""Progress bars, in a terminal or a notebook. Quick work, and output to a file, get none."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, overload

if TYPE_CHECKING:
    from tqdm import tqdm

Item = TypeVar("Item")

DELAY_S = 1.0


@overload
def progress(items: Iterable[Item], **options: Any) -> "tqdm[Item]": ...
@overload
def progress(**options: Any) -> "tqdm[Any]": ...
def progress(items: Any = None, **options: Any) -> Any:
    """Return a bar that appears once the work has taken `DELAY_S`. The options are tqdm's."""
    options = {"delay": DELAY_S, "leave": False, "disable": None} | options
    return _bar_class()(items, **options)


@cache
def _bar_class() -> Any:
    """Return tqdm with a thread's lock. Its own is a semaphore, which a worker would leak."""
    from tqdm.auto import tqdm

    return type("Bar", (tqdm,), {"_lock": threading.RLock()})


@contextmanager
def working(description: str) -> Iterator[None]:
    """Show the time that a step has taken so far, where there is nothing to count."""
    finished = threading.Event()

    def show() -> None:
        if finished.wait(DELAY_S):
            return
        with progress(desc=description, delay=0, bar_format="{desc}: {elapsed}") as bar:
            while not finished.wait(DELAY_S):
                bar.refresh()

    clock = threading.Thread(target=show, daemon=True)
    clock.start()
    try:
        yield
    finally:
        finished.set()
        clock.join()
