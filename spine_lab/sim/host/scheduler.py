"""Runs blocking programs in turn, and lets the world's time pass while all of them wait."""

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

    def __init__(self, thread: greenlet, deadline: float) -> None:
        self.thread, self.deadline = thread, deadline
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
        self._tasks: list[Task] = []
        self.current: Task | None = None

    def spawn(self, run: Callable[[], None]) -> Task:
        """Add a task, which starts when the caller next waits."""
        task = Task(greenlet(run, self._hub), self._world.now)
        self._tasks.append(task)
        return task

    def interrupt(self, task: Task) -> None:
        """Have a task's wait end with CtrlC, when the caller next waits."""
        task.interrupted, task.deadline = True, self._world.now

    def kill(self, task: Task) -> None:
        """Unwind a task. If it resists, each further wait or loop raises again."""
        task.killed = True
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
        if ready():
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
            task.deadline, task.ready = deadline, ready
            task.needs_ticks = ready is not _never and not local
            task.busy_s = max(0.0, task.busy_s - timeout) if ready is _never else task.busy_s
            self._hub.switch()
            if task.interrupted:
                task.interrupted = False
                raise CtrlC
        return bool(ready())

    def spend(self, seconds: float = 2e-5) -> bool:
        """Charge the running program for work, so that one that never waits still takes time."""
        if task := self.current:
            task.busy_s += seconds
            if task.busy_s > SLICE_S or task.killed:
                self.wait(task.busy_s)
        return True

    def _run_until(self, deadline: float, ready: Callable[[], object]) -> None:
        world = self._world
        while True:
            soonest = self._take_turns()
            if world.now >= deadline or ready():
                return
            if ready is not _never:
                soonest = min(soonest, (world.ticks + 1) * world.tick_s)
            world.advance(min(deadline, soonest))

    def _take_turns(self) -> float:
        """Run tasks until none can go on, and return when to look at them again."""
        now, next_tick = self._world.now, (self._world.ticks + 1) * self._world.tick_s
        while True:
            soonest = float("inf")
            for task in self._tasks:
                if task.killed or task.thread.dead:
                    self._tasks.remove(task)
                    break
                if task.deadline <= now or (task.ready is not _never and task.ready()):
                    self.current = task
                    try:
                        task.thread.switch()
                    finally:
                        self.current = None
                    break
                soonest = min(soonest, task.deadline, next_tick if task.needs_ticks else soonest)
            else:
                return soonest
