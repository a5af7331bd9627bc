"""Waits for a model without blocking a robot's loop."""

import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future
from typing import TypeVar

from spine_lab.engine.model.turns import ModelError

TIMEOUT_S = 45.0

T = TypeVar("T")


def in_background(work: Callable[[], T], model_name: str) -> Generator[None, None, T]:
    """Run `work` on a thread, and yield until it returns. A late answer is dropped.

    Raises:
        ModelError: It took longer than TIMEOUT_S.
    """
    result, deadline = Future[T](), time.monotonic() + TIMEOUT_S

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    # An executor's thread would keep the process from ending.
    threading.Thread(target=run, daemon=True).start()
    while not result.done():
        if time.monotonic() > deadline:
            raise ModelError(f"{model_name} did not answer within {TIMEOUT_S:.0f} s")
        yield
    return result.result()


def wait_for(steps: Generator[None, None, T]) -> T:
    """Block until such a generator ends, and return its result."""
    try:
        while True:
            next(steps)
            time.sleep(0.02)
    except StopIteration as end:
        result: T = end.value
        return result
