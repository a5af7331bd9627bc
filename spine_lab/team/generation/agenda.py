"""What one reading of a mission has found to be wanted, and what there is to tell."""

from dataclasses import dataclass, field, replace
from typing import Literal

from spine_lab.adapters.graph import format_point
from spine_lab.adapters.robot import Result, Subtask
from spine_lab.team.generation.plan import Answer, Count, Found, Plan, Road, Situation
from spine_lab.team.generation.validation import Fitness

_VERBS = {"ugv_inspect": "inspect", "ugv_map_region": "map"}


@dataclass
class State:
    """Of a clause. `waits_for` is None while it is not yet known which subtasks will end it."""

    status: Literal["pending", "done", "failed"] = "done"
    waits_for: tuple[str, ...] | None = ()
    objects: list[str] = field(default_factory=list)
    robot: str = ""


def together(states: list[State]) -> State:
    """Return the state of clauses that go on side by side."""
    statuses = {state.status for state in states}
    is_known = all(state.waits_for is not None for state in states) and "failed" not in statuses
    return State(
        "pending" if "pending" in statuses else "failed" if "failed" in statuses else "done",
        tuple(name for state in states for name in state.waits_for or ()) if is_known else None,
        [name for state in states for name in state.objects],
        states[0].robot if len(states) == 1 else "",
    )


class Agenda:
    """Collects the subtasks, the detectors' labels, and the parts of the answer."""

    def __init__(self, situation: Situation) -> None:
        self._situation, self._graph, self._fitness = situation, situation.graph, Fitness(situation)
        self._subtasks: dict[str, Subtask] = {}
        self._found: dict[str, Found] = {}
        self._movers: set[str] = set()
        self.labels: set[str] = set()
        self.said: list[str] = []
        self.counts: list[Count] = []
        self.roads: list[Road] = []

    def plan(self, state: State) -> Plan:
        """Return the subtasks or, if the whole mission is no longer pending, the answer."""
        if state.status == "pending":
            return Plan(subtasks=list(self._subtasks.values()), labels=sorted(self.labels))
        answer = Answer(
            outcome="done" if state.status == "done" else "impossible",
            text=" ".join(self.said) or "There was nothing to do.",
            counts=self.counts,
            objects=list(self._found.values()),
            blocked_roads=self.roads,
        )
        return Plan(answer=answer)

    def want(self, subtask: Subtask) -> State:
        """Want a subtask, after finding a way to its region if no robot knows one."""
        results = self._situation.results
        if (result := results.get(subtask.id)) and result.success:
            self._movers.add(result.robot)
            return State(robot=result.robot)
        way = None if subtask.point else self._way_to(subtask)
        tried = results.get(way.id) if way else None
        if failure := (tried if tried and not tried.success else result):
            return self._fail(subtask, failure)
        if way and not tried:
            self._subtasks.setdefault(way.id, way)
            subtask = subtask.model_copy(update={"after": (*subtask.after, way.id)})
        self._subtasks.setdefault(subtask.id, subtask)
        return State("pending", (subtask.id,))

    def inspect(
        self, path: str, name: str, query: str, crew: tuple[str, ...], after: tuple[str, ...]
    ) -> State:
        """Want an inspection. Once it is done, its `objects` has what was really looked at.

        With no `path` it is part of a search, and one look at an object serves every search.
        """
        self.labels.add(self._graph[name]["label"])
        subtask = Subtask(
            id=f"{path} inspect {name}".strip(),
            may_have_moved=bool(path),
            function="ugv_inspect",
            node=name,
            query=query,
            robots=crew,
            after=after,
        )
        state = replace(self.want(subtask), robot="")
        if state.status == "done":
            seen = self._situation.results[subtask.id].node
            state.objects = [self._graph.resolve(seen) if seen in self._graph else name]
            if state.objects != [name]:
                self.said.append(f"{name} was not where the map has it, but one like it is near.")
        return state

    def movers(self) -> list[str]:
        """List the robots that have done something and still can, or else all that can."""
        able = [name for name, robot in self._situation.team.items() if robot.functions]
        return [name for name in able if name in self._movers] or able

    def tell_of(self, names: list[str]) -> None:
        """Put some objects in the answer."""
        for name in names:
            node = self._graph[name]
            (x, y), details = node["coords"], node.get("note") or ""
            self._found[name] = Found(name=name, label=node["label"], x=x, y=y, details=details)
            where = f"{name} is at {format_point((x, y))}, by {self._graph.region_of(name)}"
            if (told := f"{where} ({details})." if details else f"{where}.") not in self.said:
                self.said.append(told)

    def mark(self) -> tuple[int, int]:
        """Return a point to go back to."""
        return len(self.said), len(self._subtasks)

    def go_back_to(self, mark: tuple[int, int]) -> None:
        """Forget what has been wanted and said since."""
        del self.said[mark[0] :]
        self._subtasks = dict(list(self._subtasks.items())[: mark[1]])

    def _way_to(self, subtask: Subtask) -> Subtask | None:
        if self._fitness.able(subtask):
            return None
        region = self._graph.region_of(subtask.node)
        crew = tuple(self._fitness.robots_without_route(subtask))
        way = Subtask(
            id=f"way to {region} for {' or '.join(crew)}",
            function="explore_to_node",
            node=region,
            robots=crew,
            after=subtask.after,
        )
        return way if crew else None

    def _fail(self, subtask: Subtask, failure: Result) -> State:
        verb = _VERBS.get(subtask.function, "reach")
        if (told := f"Could not {verb} {subtask.place}: {failure.text}.") not in self.said:
            self.said.append(told)
        return State("failed")
