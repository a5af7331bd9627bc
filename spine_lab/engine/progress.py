"""Progress bars, in a terminal or a notebook. Quick work, and output to a file, get none."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from tqdm import tqdm

Item = TypeVar("Item")

DELAY_S = 1.0


def progress(items: Iterable[Item] | None = None, **options: Any) -> "tqdm[Item]":
    """Return a bar that appears once the work has taken `DELAY_S`. The options are tqdm's."""
    from tqdm.auto import tqdm

    options = {"delay": DELAY_S, "leave": False, "disable": None} | options
    return cast("tqdm[Item]", tqdm(cast("Iterable[Item]", items), **options))


@contextmanager
def working(description: str) -> Iterator[None]:
    """Show the time that a step has taken so far, where there is nothing to count."""
    finished = threading.Event()

    def show() -> None:
        if finished.wait(DELAY_S):
            return
        bar: tqdm[None] = progress(desc=description, delay=0, bar_format="{desc}: {elapsed}")
        with bar:
            while not finished.wait(DELAY_S):
                bar.refresh()

    clock = threading.Thread(target=show, daemon=True)
    clock.start()
    try:
        yield
    finally:
        finished.set()
        clock.join()
