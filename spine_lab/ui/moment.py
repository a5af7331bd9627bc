"""A mission as it stood at one time, read from its events."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.graph_file import from_json
from spine_lab.adapters.robot import Result, Subtask
from spine_lab.team import events
from spine_lab.team.generation.plan import Answer


@dataclass
class Moment:
    """Only what the coordinator knew: a robot out of contact stays where it was last heard."""

    time: float = 0.0
    text: str = ""
    graph: SemanticGraph = field(default_factory=SemanticGraph)
    prior: set[str] = field(default_factory=set)
    robots: dict[str, str] = field(default_factory=dict)
    trails: dict[str, list[Point]] = field(default_factory=lambda: defaultdict(list))
    heard: set[str] = field(default_factory=set)
    subtasks: dict[str, Subtask] = field(default_factory=dict)
    doing: dict[str, tuple[str, float]] = field(default_factory=dict)
    """By robot, the first subtask of its queue, and since when."""
    tries: list[Result] = field(default_factory=list)
    """With their times counted from the mission's start."""
    said: list[events.Said] = field(default_factory=list)
    answer: Answer | None = None

    @classmethod
    def of(cls, happened: Iterable[events.Event], time: float = math.inf) -> "Moment":
        """Return how things stood at a time, by default the latest."""
        moment, clock = cls(), 0.0
        queues: dict[str, list[str]] = {}
        for event in (event for event in happened if event.time <= time):
            moment.time = event.time
            match event:
                case events.Began():
                    moment.text, moment.robots, clock = event.text, event.robots, event.clock
                    moment.graph = from_json(event.graph)
                    moment.prior = set(moment.graph.graph)
                case events.Planned():
                    moment.subtasks |= {subtask.id: subtask for subtask in event.subtasks}
                case events.Assigned():
                    queues[event.robot] = [assignment.subtask.id for assignment in event.queue]
                    moment._note_work(event.robot, queues[event.robot])
                case events.Learned():
                    moment.graph.apply(event.change)
                case events.Located():
                    moment.heard = set(event.positions)
                    for robot, position in event.positions.items():
                        moment.trails[robot].append(position)
                case events.Tried(result=result):
                    times = {"started": result.started - clock, "ended": result.ended - clock}
                    moment.tries.append(result.model_copy(update=times))
                    left = [name for name in queues.get(result.robot, ()) if name != result.subtask]
                    queues[result.robot] = left
                    moment._note_work(result.robot, left)
                case events.Able(robot=able):
                    can = f"can now do: {', '.join(able.functions) or 'nothing'}"
                    text = f"{able.name} {'is lost' if event.is_lost else can}."
                    moment.said.append(events.Said(time=event.time, kind="notice", text=text))
                case events.Said():
                    moment.said.append(event)
                case events.Ended():
                    moment.answer, moment.doing = event.answer, {}
        return moment

    def status(self, subtask: str) -> str:
        """Return `done`, `running`, `failed`, `waiting` or, once the mission has ended, `left`."""
        outcomes = [result.success for result in self.tries if result.subtask == subtask]
        if any(outcomes):
            return "done"
        if any(name == subtask for name, _ in self.doing.values()):
            return "running"
        return "failed" if outcomes else "left" if self.answer else "waiting"

    def _note_work(self, robot: str, queue: list[str]) -> None:
        if not queue:
            self.doing.pop(robot, None)
        elif robot not in self.doing or self.doing[robot][0] != queue[0]:
            self.doing[robot] = queue[0], self.time
