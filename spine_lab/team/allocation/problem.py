"""An allocation problem. Lengths are in metres, and times in seconds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from spine_lab.engine import files
from spine_lab.engine.errors import InputError

MAX_ROBOTS, MAX_TASKS = 500, 3000

Matrix = NDArray[np.float64]
_Metres = Annotated[float, Field(ge=-1e9, le=1e9)]


class NobodyCan(InputError):
    """No robot can do the task named `task`. The message gives each robot's reason."""

    def __init__(self, task: str, why: str) -> None:
        super().__init__(f"nobody can do task {task!r}: {why}")
        self.task = task


class Robot(files.Schema):
    """A robot. `speed` is in m/s, and `battery` in seconds of driving and work, not waiting."""

    name: str
    start: tuple[_Metres, _Metres]
    speed: float = Field(ge=1e-6)
    skills: list[str] = []
    battery: float | None = Field(default=None, ge=0)


class Task(files.Schema):
    """A task for one robot that has all its `skills`. It starts once those in `after` end."""

    name: str
    at: tuple[_Metres, _Metres]
    duration: float = Field(default=0, ge=0, le=1e9)
    skills: list[str] = []
    after: list[str] = []


class _ProblemFile(files.Versioned):
    robots: list[Robot] = Field(min_length=1, max_length=MAX_ROBOTS)
    tasks: list[Task] = Field(default=[], max_length=MAX_TASKS)
    return_to_start: bool = False


class Problem:
    """Robots and tasks, and the arrays that the solvers work on.

    A place is a number: the tasks in their order, then the robots' starts in theirs.

    Attributes:
        lengths: For each robot, the matrix of path lengths between places.
        able: Whether each robot (row) could do each task (column) as its only task.
        before: For each task, those that must end before it starts.
        order: The tasks in topological order.
    """

    def __init__(
        self,
        robots: Sequence[Robot],
        tasks: Sequence[Task],
        return_to_start: bool = False,
        lengths: Mapping[str, Matrix] | None = None,
    ) -> None:
        """Check a problem.

        `lengths` gives, by a robot's name, its shortest paths between the places: infinite where
        its terrain allows none. A robot that is not in it goes in straight lines.

        Raises:
            InputError: A name is repeated or unknown, the order is circular, or nobody can do
                some task. The message says which, and why.
        """
        self.robots, self.tasks, self.return_to_start = list(robots), list(tasks), return_to_start
        for what, names in (("robot", [r.name for r in robots]), ("task", [t.name for t in tasks])):
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise InputError(f"there is more than one {what} named {repeated[0]!r}")
        self.before, self.order = _precedence(self.tasks)
        x, y = np.array([*(task.at for task in tasks), *(robot.start for robot in robots)]).T
        straight = np.hypot(x - x[:, None], y - y[:, None])
        self.lengths: list[Matrix] = [(lengths or {}).get(robot.name, straight) for robot in robots]
        self.durations = [task.duration for task in tasks]
        self.batteries = [np.inf if robot.battery is None else robot.battery for robot in robots]
        reasons = [self._infeasibility_reasons(robot) for robot in range(len(robots))]
        self.able = np.array([[not reason for reason in row] for row in reasons], bool)
        for task in np.flatnonzero(~self.able.any(axis=0)).tolist():
            why = "; ".join(
                f"{r.name} {row[task]}" for r, row in zip(robots[:6], reasons, strict=False)
            )
            raise NobodyCan(tasks[task].name, why)

    @classmethod
    def load(cls, path: str | Path) -> "Problem":
        """Read an allocation file."""
        content = files.load(Path(path), _ProblemFile)
        try:
            return cls(content.robots, content.tasks, content.return_to_start)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def __repr__(self) -> str:
        orders = sum(map(len, self.before))
        return f"<Problem: {len(self.robots)} robots, {len(self.tasks)} tasks, {orders} orderings>"

    def home(self, robot: int) -> int:
        """Return the place where a robot starts."""
        return len(self.tasks) + robot

    def travel(self, robot: int, origin: int, destination: int) -> float:
        """Return a robot's travel time between two places, in seconds."""
        return float(self.lengths[robot][origin, destination]) / self.robots[robot].speed

    def way_out(self, robot: int) -> Matrix:
        """Return a robot's travel time from its start to each task, in seconds."""
        return self.lengths[robot][self.home(robot), : len(self.tasks)] / self.robots[robot].speed

    def way_back(self, robot: int) -> Matrix:
        """Return a robot's travel time from each task to its start: zero if it need not return."""
        if not self.return_to_start:
            return np.zeros(len(self.tasks))
        return self.lengths[robot][: len(self.tasks), self.home(robot)] / self.robots[robot].speed

    def _infeasibility_reasons(self, robot: int) -> list[str]:
        """Return, for each task, why a robot cannot do it, or an empty string if it can."""
        skills, battery = set(self.robots[robot].skills), self.batteries[robot]
        needs = (self.way_out(robot) + self.durations + self.way_back(robot)).tolist()

        def reason_for(task: Task, need: float) -> str:
            if not skills.issuperset(task.skills):
                return f"lacks {', '.join(sorted(set(task.skills) - skills))}"
            if need == np.inf:
                return "has no way there"
            return f"needs {need:.0f} s of battery, and has {battery:.0f}" if need > battery else ""

        return list(map(reason_for, self.tasks, needs))


def _precedence(tasks: list[Task]) -> tuple[list[list[int]], list[int]]:
    numbers = {task.name: number for number, task in enumerate(tasks)}
    for task in tasks:
        if unknown := [name for name in task.after if name not in numbers]:
            raise InputError(f"task {task.name!r} comes after {unknown[0]!r}, which is no task")
    before = [sorted({numbers[name] for name in task.after}) for task in tasks]
    try:
        return before, list(TopologicalSorter(dict(enumerate(before))).static_order())
    except CycleError as error:
        cycle = " > ".join(tasks[number].name for number in error.args[1])
        raise InputError(f"these tasks wait for each other: {cycle}") from None
