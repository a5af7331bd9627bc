"""Turns a mission's events into the tables that its views draw."""

from collections.abc import Iterable

from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.constraints import Constraints
from spine_lab.adapters.graph_file import from_json
from spine_lab.team import events
from spine_lab.ui.missions.site import SiteTables, keep_outs
from spine_lab.ui.missions.tables import Tables
from spine_lab.ui.missions.tasks import TaskTables


class Timeline(Tables):
    """What the coordinator knew, at each time of one mission.

    Beside the site's and the tasks' tables, it has `mission`, `robot`, `message`, and `fix`: each
    robot's position and battery, which one that is out of contact lacks.
    """

    def __init__(self, history: Iterable[events.Event], walls: BaseGeometry | None = None) -> None:
        """`history` starts with Began. `walls` are a twin's, which the planner does not see."""
        super().__init__()
        began, *rest = history
        assert isinstance(began, events.Began)
        self.event_count, self._began = 1, began
        self._site = SiteTables(self, from_json(began.graph), walls)
        self._tasks = TaskTables(self, self._site, began.clock)
        self._given, self._planned = began.constraints, Constraints()
        self._health: dict[str, events.Able] = {}
        self._notices: dict[str, events.Said] = {}
        self.put("mission", "text", began.text)
        self._put_keep_outs()
        for number, (name, platform) in enumerate(began.robots.items(), start=1):
            robot = {"number": number, "platform": platform, "flies": name in began.flying}
            self.put("robot", name, robot | {"state": "idle", "text": "", "task": ""})
        self.extend(rest)

    def extend(self, history: Iterable[events.Event]) -> None:
        """Take in the next events."""
        for event in history:
            self.event_count, self.time = self.event_count + 1, max(self.time, event.time)
            self._apply(event)
            self._tasks.apply(event)
            if not isinstance(event, events.Learned | events.Visited):
                for name in self._began.robots:
                    state, text = self._state_of(name)
                    self.update(
                        "robot", name, state=state, text=text, task=self._tasks.running(name)
                    )

    def _apply(self, event: events.Event) -> None:
        match event:
            case events.Learned():
                self._site.apply(event.change)
            case events.Located():
                for name in self._began.robots:
                    self._put_fix(name, event)
            case events.Planned():
                self._planned = event.constraints
                self._put_keep_outs()
            case events.Constrained():
                self._given = event.constraints
                self._put_keep_outs()
            case events.Able(robot=robot):
                self._health[robot.name] = event
                if event.is_lost:
                    self._say("notice", f"{robot.name} is lost.")
            case events.Said():
                self._say(event.kind, event.text)
                if event.kind == "understood":
                    self.put("mission", "understood", event.text)
                if event.robot:
                    self._notices[event.robot] = event
            case events.Tried(result=result) if result.robot and not (
                result.success or result.asks
            ):
                task = self.latest["task"][result.subtask]
                what = f"{task['verb']} {task['place']}"
                self._say("failure", f"{result.robot} could not {what}: {result.text}")
            case events.Paused():
                self.put("mission", "isPaused", event.is_paused)
                self._say("pause", "Paused." if event.is_paused else "Going on.")
            case events.Ended(answer=answer):
                self.put("mission", "isPaused", None)
                ending = {"outcome": answer.outcome, "text": answer.text, "time": event.time}
                self.put("mission", "answer", ending)

    def _say(self, kind: str, text: str) -> None:
        self.append("message", {"time": self.time, "kind": kind, "text": text})

    def _put_keep_outs(self) -> None:
        self.put("mission", "keepOuts", keep_outs(self._given | self._planned, self._site.graph))

    def _put_fix(self, name: str, located: events.Located) -> None:
        """A fix has its time, so that each is a row, and a view can tell a stop from a silence."""
        if name not in located.positions:
            return self.put("fix", name, None)
        full_s, left_s = self._began.full_batteries_s.get(name), located.batteries_s.get(name)
        charge = round(100 * left_s / full_s) if full_s and left_s is not None else None
        return self.put("fix", name, [self.time, *located.positions[name], charge])

    def _state_of(self, name: str) -> tuple[str, str]:
        """Return a robot's state, and a line about it."""
        health, notice = self._health.get(name), self._notices.get(name)
        said = notice.text.removeprefix(f"{name}: ") if notice else ""
        task = self.latest["task"].get(self._tasks.running(name))
        work = f"{task['verb']} {task['place']}" if task else ""
        if health and health.is_lost:
            return "lost", "It has been silent for longer than its work could take."
        if notice and notice.needs_operator:
            return "needs hands", said
        if self.time and name not in self.latest["fix"]:
            return "out of contact", work
        if health and health.robot.mending and not work:
            return "under repair", said
        if health and not (health.robot.functions or health.robot.mending):
            return "out of action", said
        if work:
            return "working", work
        return "paused" if self.latest["mission"].get("isPaused") else "idle", ""
