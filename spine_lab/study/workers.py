"""Runs jobs in parallel, survives the death of a worker process, and leaves none behind."""

import gc
import os
import shutil
import signal
import tempfile
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import suppress
from typing import Any, Literal, Protocol, TypeVar

import loky
import psutil

from spine_lab.engine.errors import InputError, SpineError

MAX_IN_FLIGHT = 256
"""The most jobs that are submitted to a user's executor at once."""

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
"""The environment of a worker: with one for each core, more threads would only compete."""

Row = TypeVar("Row", covariant=True)


class Job(Protocol[Row]):
    """Work for another process."""

    def run_to_row(self) -> Row:
        """Run it, and return its result."""

    def row(self, status: Literal["failed"], error: str) -> Row:
        """Return the result that stands for an error."""


def on_pool(jobs: Sequence[Job[Row]], workers: int | None) -> Generator[Row, None, None]:
    """Yield each job's row as it ends. If a worker dies, the jobs in flight rerun one by one."""
    waiting, workers = deque(jobs), min(workers or loky.cpu_count(), len(jobs))
    while waiting:
        suspects = deque[Job[Row]]()
        yield from _until_broken(waiting, workers, suspects)
        while suspects:
            crashed = deque[Job[Row]]()
            yield from _until_broken(suspects, 1, crashed)
            yield from (job.row("failed", "its worker process died") for job in crashed)


def on_executor(jobs: Sequence[Job[Row]], given: Any) -> Generator[Row, None, None]:
    """Yield each job's row as it ends, on an Executor or a Dask client."""
    executor = given.get_executor(pure=False) if hasattr(given, "get_executor") else given
    if not isinstance(executor, Executor):
        raise InputError(f"expected an Executor or a Dask client, not {given!r:.80}")
    lost = deque[Job[Row]]()
    yield from _feed(executor, deque(jobs), MAX_IN_FLIGHT, lost)
    if lost:
        raise SpineError("the executor broke; run the study again with a new one, and it resumes")


def kill_children(pid: int) -> None:
    """Kill all that a process has started, at any depth."""
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def _until_broken(waiting: deque[Job[Row]], workers: int, lost: deque[Job[Row]]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory(prefix="spine-lab-", ignore_cleanup_errors=True) as scratch:
        setup = {"initializer": _start_worker, "initargs": (os.getpid(), scratch)}
        pool = loky.ProcessPoolExecutor(workers, timeout=30, env=ONE_THREAD, **setup)
        try:
            yield from _feed(pool, waiting, 2 * workers - 1, lost)
        finally:
            pool.shutdown(kill_workers=True)


def _start_worker(study_pid: int, scratch: str) -> None:
    """Leave interrupts to the study's process, and keep all twins where it can delete them."""
    signal.signal(signal.SIGINT, lambda *_: None)
    tempfile.tempdir = scratch
    gc.set_threshold(20_000)  # A trial makes many small objects, and few cycles.
    threading.Thread(target=_end_with, args=(study_pid, scratch), daemon=True).start()


def _end_with(study_pid: int, scratch: str) -> None:
    """End this worker and its children once the study's process is gone, as after a restart."""
    with suppress(psutil.NoSuchProcess):
        study = psutil.Process(study_pid)
        while study.is_running() and study.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    kill_children(os.getpid())
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _feed(
    executor: Executor, waiting: deque[Job[Row]], max_in_flight: int, lost: deque[Job[Row]]
) -> Iterator[Row]:
    """Keep jobs in flight until all have ended or the executor has broken."""
    running: dict[Future[Row], Job[Row]] = {}
    try:
        while running or (waiting and not lost):
            while waiting and not lost and len(running) < max_in_flight:
                job = waiting.popleft()
                try:
                    running[executor.submit(job.run_to_row)] = job
                except BrokenExecutor:
                    lost.append(job)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job = running.pop(future)
                error = None if future.cancelled() else future.exception()
                if future.cancelled() or isinstance(error, BrokenExecutor):
                    lost.append(job)
                elif isinstance(error, KeyboardInterrupt):  # It is no failure of the agent's.
                    raise error
                else:
                    yield job.row("failed", repr(error)) if error else future.result()
    finally:
        for future in running:
            future.cancel()
