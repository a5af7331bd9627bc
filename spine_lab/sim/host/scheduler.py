"""Runs blocking programs in turn, and lets the world's time pass while all of them wait."""

import heapq
import itertools
from collections.abc import Callable

from greenlet import GreenletExit, getcurrent, greenlet

from spine_lab.sim.world import World

SLICE_S = 0.02
"""How long a program may compute without waiting, before time catches up with it."""


def _never() -> bool:
    return False


class CtrlC(KeyboardInterrupt):
    """A Ctrl-C that was sent to a program, as opposed to the user's own."""


class Task:
    """One program's turn-taking."""

    def __init__(self, thread: greenlet, number: int) -> None:
        self.thread, self.number, self.deadline = thread, number, 0.0
        self.ready: Callable[[], object] = _never
        self.needs_ticks = False
        """Whether it waits for a device, and not only for the clock or another task."""
        self.busy_s = 0.0
        self.killed = self.interrupted = False


class Scheduler:
    """The caller that made it drives time: tasks run only while that caller waits."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._hub = getcurrent()
        self._numbers = itertools.count()
        self._sleeping: list[tuple[float, int, Task]] = []
        """A heap of the tasks that wait only for the clock, by when they wake."""
        self._waiting: list[Task] = []
        """Those that wait for something else as well."""
        self.current: Task | None = None

    def spawn(self, run: Callable[[], None]) -> Task:
        """Add a task, which starts when the caller next waits."""
        task = Task(greenlet(run, self._hub), next(self._numbers))
        heapq.heappush(self._sleeping, (self._world.now, task.number, task))
        return task

    def interrupt(self, task: Task) -> None:
        """Have a task's wait end with CtrlC, when the caller next waits."""
        task.interrupted = True
        if self._remove(task):
            heapq.heappush(self._sleeping, (self._world.now, task.number, task))

    def kill(self, task: Task) -> None:
        """Unwind a task. If it resists, each further wait or loop raises again."""
        task.killed = True
        self._remove(task)
        if task.thread and task is not self.current:
            caller, self.current = self.current, task
            task.thread.parent = getcurrent()
            try:
                task.thread.throw()
            finally:
                self.current = caller

    def wait(
        self, timeout: float, ready: Callable[[], object] = _never, local: bool = False
    ) -> bool:
        """Block until `ready()` or for `timeout` seconds, and say whether it is ready.

        `local` promises that only another task can make it ready.
        """
        if ready is not _never and ready():
            return True
        if timeout <= 0:
            self.spend(1e-5)
            return False
        deadline = self._world.now + timeout
        if (task := self.current) is None:
            self._run_until(deadline, ready)
        elif task.killed:
            raise GreenletExit
        else:
            if ready is _never:
                task.busy_s = task.busy_s - timeout if task.busy_s > timeout else 0.0
                heapq.heappush(self._sleeping, (deadline, task.number, task))
            else:
                task.deadline, task.ready, task.needs_ticks = deadline, ready, not local
                self._waiting.append(task)
            self._hub.switch()
            if task.interrupted:
                task.interrupted = False
                raise CtrlC
        return ready is not _never and bool(ready())

    def spend(self, seconds: float = 2e-5) -> bool:
        """Charge the running program for work, so that one that never waits still takes time."""
        if task := self.current:
            task.busy_s += seconds
            if task.busy_s > SLICE_S or task.killed:
                self.wait(task.busy_s)
        return True

    def _remove(self, task: Task) -> bool:
        """Take a task out of the queues, and say whether it was in one."""
        count = len(self._sleeping) + len(self._waiting)
        self._sleeping[:] = sorted(entry for entry in self._sleeping if entry[2] is not task)
        self._waiting[:] = [other for other in self._waiting if other is not task]
        return len(self._sleeping) + len(self._waiting) < count

    def _run_until(self, deadline: float, ready: Callable[[], object]) -> None:
        world, sleeping = self._world, self._sleeping
        while True:
            now = world.now
            while task := self._take_runnable(now):
                self.current = task
                try:
                    task.thread.switch()
                finally:
                    self.current = None
            if now >= deadline or (ready is not _never and ready()):
                return
            soonest = min(deadline, sleeping[0][0]) if sleeping else deadline
            needs_ticks = ready is not _never
            for task in self._waiting:
                soonest, needs_ticks = min(soonest, task.deadline), needs_ticks or task.needs_ticks
            world.advance(
                min(soonest, (world.ticks + 1) * world.tick_s) if needs_ticks else soonest
            )

    def _take_runnable(self, now: float) -> Task | None:
        """Remove and return a task that can go on, if there is one."""
        if self._sleeping and self._sleeping[0][0] <= now:
            return heapq.heappop(self._sleeping)[2]
        for task in self._waiting:
            if task.deadline <= now or task.ready():
                self._waiting.remove(task)
                return task
        return None
