"""An allocation problem. Lengths are in metres, and times in seconds."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.team.allocation.fields import Charger, Robot, Task

MAX_ROBOTS, MAX_TASKS, MAX_CHARGERS = 500, 3000, 50

TOLERANCE = 1e-6
"""By how much a time or a load may pass its limit, for rounding."""

Matrix = NDArray[np.float64]


class Infeasible(InputError):
    """There is no valid schedule, or none was found. `task` is one that stands in the way.

    `tasks` are all those that do so for the same reason.
    """

    def __init__(self, task: str, message: str, others: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.task, self.tasks = task, list(dict.fromkeys([task, *others]))


class NobodyCan(Infeasible):
    """No robot can do `task`, even with nothing else to do. `why` gives each robot's reason."""

    def __init__(self, task: str, why: str) -> None:
        super().__init__(task, f"nobody can do task {task!r}: {why}")
        self.why = why


class _ProblemFile(files.Versioned):
    robots: list[Robot] = Field(min_length=1, max_length=MAX_ROBOTS)
    tasks: list[Task] = Field(default=[], max_length=MAX_TASKS)
    chargers: list[Charger] = Field(default=[], max_length=MAX_CHARGERS)
    return_to_start: bool = False


class Problem:
    """Robots, tasks and chargers, and the arrays that the solvers work on.

    A place is a number: the tasks in their order, then the robots' starts, then the chargers.

    Attributes:
        places: The place of each task and charger, by its name.
        points: The x and y of each place.
        straight: The matrix of straight-line lengths between places.
        lengths: For each robot, the matrix of path lengths between places.
        able: Whether each robot (row) could do each task (column), with nothing else to do.
        usable_chargers: For each robot, the chargers at which it can recharge, by their places.
        before: For each task, those that must end before it starts.
        order: The tasks in topological order.
        together: For each task, all that start with it, itself included.
        same_robot: For each task, all that its robot must do, itself included.
        levels: The tasks of each priority but the lowest, from the highest down.
    """

    def __init__(
        self,
        robots: Sequence[Robot],
        tasks: Sequence[Task],
        return_to_start: bool = False,
        lengths: Mapping[str, Matrix] | None = None,
        chargers: Sequence[Charger] = (),
    ) -> None:
        """Check a problem.

        `lengths` gives, by a robot's name, its shortest paths between the places: infinite where
        its terrain allows none. A robot that is not in it goes in straight lines.

        Raises:
            InputError: A name is repeated or unknown, or the order is circular.
            Infeasible: Some task cannot be done, whatever the schedule. The message says why.
        """
        self.robots, self.tasks, self.chargers = list(robots), list(tasks), list(chargers)
        self.return_to_start = return_to_start
        _check_names(self.robots, self.tasks, self.chargers)
        self.places = {task.name: place for place, task in enumerate(tasks)}
        self.places |= {c.name: place for place, c in enumerate(chargers, len(tasks) + len(robots))}
        self.points = np.array(
            [*(t.at for t in tasks), *(r.start for r in robots), *(c.at for c in chargers)], float
        )
        self.straight = _straight_lines(self.points)
        self.lengths = self._lengths(lengths or {})
        self.durations = [task.duration for task in tasks]
        self.releases = np.array([task.not_before for task in tasks], float)
        self.deadlines = np.array([_first_given(task.by) for task in tasks], float)
        self.loads = np.array([task.load for task in tasks], float)
        self.batteries = [_first_given(robot.battery, robot.full_battery) for robot in robots]
        self.full_batteries = [_first_given(robot.full_battery, robot.battery) for robot in robots]
        self.capacities = [_first_given(robot.capacity) for robot in robots]
        self.usable_chargers = [self._usable_chargers(robot) for robot in range(len(robots))]
        priorities = sorted({task.priority for task in tasks}, reverse=True)[:-1]
        self.levels = [[n for n, t in enumerate(tasks) if t.priority == p] for p in priorities]
        self._link_tasks()
        self._check_robots()
        self.able = self._who_can()

    @classmethod
    def load(cls, path: str | Path) -> "Problem":
        """Read an allocation file."""
        file = files.load(Path(path), _ProblemFile)
        try:
            return cls(file.robots, file.tasks, file.return_to_start, chargers=file.chargers)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def __repr__(self) -> str:
        orders = sum(map(len, self.before))
        return f"<Problem: {len(self.robots)} robots, {len(self.tasks)} tasks, {orders} orderings>"

    def home(self, robot: int) -> int:
        """Return the place where a robot starts."""
        return len(self.tasks) + robot

    def site(self, place: int) -> Task | Charger:
        """Return the task or the charger at a place."""
        if place < len(self.tasks):
            return self.tasks[place]
        return self.chargers[place - len(self.tasks) - len(self.robots)]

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

    def earliest_starts(self, robot: int) -> Matrix:
        """Return when a robot could start each task if it went straight there."""
        return (self.robots[robot].free_at + self.way_out(robot)).clip(self.releases)

    def _lengths(self, given: Mapping[str, Matrix]) -> list[Matrix]:
        for name, matrix in given.items():
            if matrix.shape != self.straight.shape:
                raise InputError(
                    f"the lengths of {name} need a row and a column for each task, robot and "
                    f"charger, which is {len(self.points)}"
                )
        return [given.get(robot.name, self.straight) for robot in self.robots]

    def _usable_chargers(self, robot: int) -> dict[int, Charger]:
        return {
            place: charger
            for charger in self.chargers
            if self.batteries[robot] < np.inf
            and set(charger.skills) <= set(self.robots[robot].skills)
            and self.travel(robot, self.home(robot), place := self.places[charger.name]) < np.inf
        }

    def _link_tasks(self) -> None:
        """Work out the order, and which tasks share a robot or a start time."""
        tasks, places = self.tasks, self.places
        before = [{places[name] for name in task.after} for task in tasks]
        ties = [(n, places[t.same_robot_as]) for n, t in enumerate(tasks) if t.same_robot_as]
        for put_down, pick_up in [*ties, *(tie[::-1] for tie in ties)]:
            if tasks[put_down].load < 0 < tasks[pick_up].load:
                before[put_down].add(pick_up)
        self.before = [sorted(earlier) for earlier in before]
        meetings = ((n, places[name]) for n, t in enumerate(tasks) for name in t.together_with)
        self.together, self.same_robot = joined(len(tasks), meetings), joined(len(tasks), ties)
        sorter = TopologicalSorter[int]()
        for task, earlier in enumerate(self.before):
            sorter.add(self.together[task][0], *(self.together[other][0] for other in earlier))
        try:
            self.order = [task for first in sorter.static_order() for task in self.together[first]]
        except CycleError as error:
            cycle = (" with ".join(tasks[n].name for n in self.together[t]) for t in error.args[1])
            raise InputError(f"these tasks wait for each other: {' > '.join(cycle)}") from None

    def _check_robots(self) -> None:
        for number, robot in enumerate(self.robots):
            if self.batteries[number] > self.full_batteries[number]:
                raise InputError(f"the battery of {robot.name} is more than its full_battery")
            if robot.load > self.capacities[number]:
                raise InputError(f"the load of {robot.name} is more than its capacity")

    def _who_can(self) -> NDArray[np.bool_]:
        """Return `able`, and refuse a task that is left with too few robots."""
        robots, needs = range(len(self.robots)), [frozenset(task.skills) for task in self.tasks]
        skilled = {
            skills: np.array([need <= skills for need in needs], bool)
            for skills in {frozenset(robot.skills) for robot in self.robots}
        }
        able = np.array([skilled[frozenset(robot.skills)] for robot in self.robots])
        for robot in robots:
            for needed, limit, _ in self._limits(robot):
                able[robot] &= (needed <= limit + TOLERANCE) & (needed < np.inf)
        for task in np.flatnonzero(~able.any(axis=0)).tolist():
            reasons = (f"{self.robots[r].name} {self._why_not(r, task)}" for r in robots[:6])
            raise NobodyCan(self.tasks[task].name, "; ".join(reasons))
        for group in distinct(self.same_robot):
            able[:, group] = able[:, group].all(axis=1, keepdims=True)
            if not able[:, group].any():
                raise NobodyCan(self.tasks[group[-1]].name, f"no robot can do {self._all(group)}")
        for group in distinct(self.together):
            name = self.tasks[group[-1]].name
            if len({self.same_robot[task][0] for task in group}) < len(group):
                why = "but same_robot_as gives two of them to one"
            elif (count := able[:, group].any(axis=1).sum()) < len(group):
                why = f"and only {count} can do any of them"
            else:
                continue
            raise NobodyCan(name, f"{self._all(group)} at one time take a robot each, {why}")
        return able

    def _all(self, tasks: list[int]) -> str:
        return " and ".join(repr(self.tasks[task].name) for task in tasks)

    def _limits(self, robot: int) -> list[tuple[Matrix, Matrix, str]]:
        """Return the least that each task needs, a robot's limits, and words for a shortfall."""
        count, durations = len(self.tasks), np.array(self.durations)
        out, back, battery = self.way_out(robot), self.way_back(robot), self.batteries[robot]
        way, ends = out + back, self.earliest_starts(robot) + durations
        if chargers := list(self.usable_chargers[robot]):
            lengths, speed = self.lengths[robot], self.robots[robot].speed
            out = np.minimum(out, lengths[chargers, :count].min(axis=0) / speed)
            back = np.minimum(back, lengths[:count, chargers].min(axis=1) / speed)
            battery = self.full_batteries[robot]
        capacity, each = self.capacities[robot], np.ones(count)
        return [
            (way, np.inf * each, "has no way there"),
            (out + durations + back, battery * each, "needs {:.0f} s of battery, and has {:.0f}"),
            (abs(self.loads), capacity * each, "would carry {:g}, and its capacity is {:g}"),
            (ends, self.deadlines, "would end at {:.0f} s, and it is due by {:.0f} s"),
        ]

    def _why_not(self, robot: int, task: int) -> str:
        if lacking := set(self.tasks[task].skills) - set(self.robots[robot].skills):
            return f"lacks {', '.join(sorted(lacking))}"
        return next(
            words.format(needed[task], limit[task])
            for needed, limit, words in self._limits(robot)
            if needed[task] > limit[task] or needed[task] == np.inf
        )


def distinct(groups: list[list[int]]) -> list[list[int]]:
    """Return each group of two or more tasks in `together` or `same_robot`, once."""
    return [group for task, group in enumerate(groups) if len(group) > 1 and group[0] == task]


def _straight_lines(points: Matrix) -> Matrix:
    (x, y), lengths = points.T.copy(), np.empty((len(points), len(points)))
    for first in range(0, len(points), 16):  # A few rows at a time fit in the processor's cache.
        rows = slice(first, first + 16)
        np.sqrt((x - x[rows, None]) ** 2 + (y - y[rows, None]) ** 2, out=lengths[rows])
    return lengths


def _first_given(*values: float | None) -> float:
    return next((value for value in values if value is not None), np.inf)


def joined(count: int, pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Return, for each task, all that a chain of pairs joins it to."""
    groups = [[task] for task in range(count)]
    for one, other in pairs:
        if groups[one] is not groups[other]:
            group = sorted(groups[one] + groups[other])
            for task in group:
                groups[task] = group
    return groups


def _check_names(robots: list[Robot], tasks: list[Task], chargers: list[Charger]) -> None:
    names = [task.name for task in tasks]
    for what, listed in (
        ("robot", [robot.name for robot in robots]),
        ("task", names),
        ("task or charger", names + [charger.name for charger in chargers]),
    ):
        if repeated := [name for name, count in Counter(listed).items() if count > 1]:
            raise InputError(f"there is more than one {what} named {repeated[0]!r}")
    known = set(names)
    for task in tasks:
        for relation, others in (
            ("comes after", task.after),
            ("is together with", task.together_with),
            ("has the same robot as", [task.same_robot_as] if task.same_robot_as else []),
        ):
            if unknown := [name for name in others if name not in known]:
                raise InputError(f"task {task.name!r} {relation} {unknown[0]!r}, which is no task")
