"""What the task graph and the Gantt chart draw: the tables `task` and `attempt`.

Both come from the same queues and results, so they agree however a mission ends.
"""

from collections import Counter
from collections.abc import Sequence

from spine_lab.adapters.robot import Assignment, Result, Subtask
from spine_lab.team import events
from spine_lab.team.generation.wording import one, verb
from spine_lab.team.mission_loop import STEP_S
from spine_lab.ui.missions.site import SiteTables
from spine_lab.ui.missions.tables import Tables

CAUSE_WINDOW_S = 2.0
"""A subtask that is first planned this soon after a result is taken to follow from it."""


class TaskTables:
    """Follows each subtask, and each attempt at one.

    A robot is taken to work on the first subtask of its queue, until its result gives true times.
    A status is `waiting`, `running`, `done`, `failed`, `cut short`, `not started` or `not needed`.
    """

    def __init__(self, tables: Tables, site: SiteTables, clock: float) -> None:
        self._tables, self._site, self._clock = tables, site, clock
        self._tasks = tables.latest["task"]
        self._queues: dict[str, list[Assignment]] = {}
        self._running: dict[str, Assignment] = {}
        self._starts = Counter[int]()
        """By assignment number, how often it has come first in its queue."""
        self._is_held = False
        self._results: list[tuple[float, str]] = []
        self._found_during: dict[str, str] = {}
        """By node, the subtask during which a robot found it."""

    def running(self, robot: str) -> str:
        """Return the id of the subtask that a robot works on, or an empty string."""
        return self._running[robot].subtask.id if robot in self._running else ""

    def apply(self, event: events.Event) -> None:
        """Take in the next event."""
        match event:
            case events.Planned():
                for subtask in event.subtasks:
                    self._plan(subtask)
                for name in event.dropped:
                    if self._tasks[name]["status"] != "failed":
                        self._tables.update("task", name, status="not needed")
            case events.Assigned():
                self._assign(event.robot, event.queue, event.time)
            case events.Able(is_lost=True):
                self._assign(event.robot.name, [], event.time)
            case events.Tried():
                self._finish(event.result)
            case events.Learned(change=change) if change.change == "seen":
                self._found_during.setdefault(change.name, self.running(event.robot))
            case events.Said(kind="amendment" | "reply"):
                self._results.clear()
            case events.Said(kind="plan" | "confirmation"):  # Nothing moves between these two.
                self._is_held = event.kind == "plan"
                for robot, queue in self._queues.items():
                    self._assign(robot, queue, event.time)
            case events.Ended():
                self._end(event.answer.outcome)

    def _plan(self, subtask: Subtask) -> None:
        """Add or revise a subtask. It keeps its arrows, though a plan drops those that are met."""
        old = self._tasks.get(subtask.id) or {
            "number": len(self._tasks) + 1,
            "status": "waiting",
            "robot": "",
            "after": [],
            "upon": [] if subtask.after else self._causes(subtask),
        }
        graph, action = self._site.graph, "hold" if subtask.holds else verb(subtask.function)
        if subtask.together_with:
            action = "meet at"
        elif subtask.payload or subtask.function == "recharge" or subtask.holds:
            action = " ".join(filter(None, [action, subtask.payload.replace("_", " "), "at"]))
        is_node = subtask.node in graph
        at = subtask.point or (graph[subtask.node]["coords"] if is_node else None)
        place = self._site.label(subtask.node) if is_node else ""
        if place and subtask.node not in self._site.prior:
            place = one(place)
        new = {
            "verb": action,
            "place": place or ("({:.0f}, {:.0f})".format(*at) if at else subtask.node),
            "at": at and list(at),
            "after": list(dict.fromkeys([*old["after"], *subtask.after])),
            "status": "waiting" if old["status"] == "not needed" else old["status"],
        }
        self._tables.put("task", subtask.id, old | new)

    def _causes(self, subtask: Subtask) -> list[str]:
        if subtask.node not in self._site.prior and self._found_during.get(subtask.node):
            return [self._found_during[subtask.node]]
        since = self._tables.time - CAUSE_WINDOW_S
        return [name for time, name in self._results[-10:] if time >= since]

    def _assign(self, robot: str, queue: Sequence[Assignment], start: float) -> None:
        before, self._queues[robot] = self._queues.get(robot, []), list(queue)
        for subtask in (assignment.subtask for assignment in queue):
            if subtask.id not in self._tasks:  # Allocation has added a recharge on the way.
                self._plan(subtask)
                self._tables.update("task", subtask.id, upon=[], isOnTheWay=True)
            if self._tasks[subtask.id]["status"] == "waiting":
                self._tables.update("task", subtask.id, robot=robot)
        first, current = queue[0] if queue and not self._is_held else None, self._running.get(robot)
        if current and not (first and first.number == current.number):
            self._cut_short(robot)
        for name in {a.subtask.id for a in before} - {a.subtask.id for a in queue}:
            task = self._tasks[name]
            if task["status"] == "waiting" and task["robot"] == robot:
                status = "not needed" if task.get("isOnTheWay") else "waiting"
                self._tables.update("task", name, robot="", status=status)
        if first and robot not in self._running:
            self._running[robot] = first
            self._starts[first.number] += 1
            attempt = {"robot": robot, "task": first.subtask.id, "start": round(start, 1)}
            self._tables.put("attempt", self._key(first.number), attempt | {"status": "running"})
            if self._tasks[first.subtask.id]["status"] != "done":
                self._tables.update("task", first.subtask.id, status="running", robot=robot)

    def _cut_short(self, robot: str) -> None:
        assignment, now = self._running.pop(robot), self._tables.time
        key, name = self._key(assignment.number), assignment.subtask.id
        if now - self._tables.latest["attempt"][key]["start"] < STEP_S:  # It never got going.
            self._tables.put("attempt", key, None)
        else:
            self._tables.update("attempt", key, status="cut short", end=round(now, 1))
        if (self._tasks[name]["status"], self._tasks[name]["robot"]) == ("running", robot):
            self._tables.update("task", name, status="waiting")

    def _finish(self, result: Result) -> None:
        now, name, robot = self._tables.time, result.subtask, result.robot
        self._results.append((now, name))
        text = self._site.plain(result.text)
        status = "done" if result.success else "failed"
        is_put_off = not result.success and (result.asks or result.is_cut_short)
        if self._tasks[name]["status"] != "done":
            outcome = "waiting" if is_put_off else status
            self._tables.update("task", name, status=outcome, robot=robot, text=text)
        if not robot:
            return
        end = result.ended - self._clock
        if not 0 <= end <= now:  # A robot's own clock may be set to any time.
            end = now
        start = max(0, end - (result.ended - result.started))
        attempt = {"robot": robot, "task": name, "start": round(start, 1), "end": round(end, 1)}
        attempt |= {"status": "cut short" if is_put_off else status, "text": text}
        self._tables.put("attempt", self._key(result.number), attempt)
        if robot in self._running and self._running[robot].number == result.number:
            del self._running[robot]
        self._assign(robot, [a for a in self._queues[robot] if a.number != result.number], end)

    def _end(self, outcome: str) -> None:
        for robot in list(self._running):
            self._cut_short(robot)
        begun = {a["task"]: a["robot"] for a in self._tables.latest["attempt"].values()}
        for name, task in list(self._tasks.items()):
            if task["status"] == "waiting":
                unfinished = "cut short" if name in begun else "not started"
                status = "not needed" if outcome == "done" else unfinished
                self._tables.update("task", name, status=status, robot=begun.get(name, ""))

    def _key(self, number: int) -> str:
        return f"{number}.{self._starts[number]}"
