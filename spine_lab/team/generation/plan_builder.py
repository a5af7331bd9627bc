"""Collects the subtasks and the answer during one evaluation of a mission."""

from dataclasses import dataclass, field, replace
from typing import Literal

from spine_lab.adapters.graph import format_point
from spine_lab.adapters.robot import Result, Subtask
from spine_lab.team.generation.plan import Answer, Count, Found, Plan, Road, Situation
from spine_lab.team.generation.validation import Feasibility

Status = Literal["pending", "done", "failed"]
_VERBS = {"ugv_inspect": "inspect", "ugv_map_region": "map"}


@dataclass
class ClauseState:
    """A clause's progress. `waits_for` lists the subtasks that end it, or is None if unknown."""

    status: Status = "done"
    waits_for: tuple[str, ...] | None = ()
    objects: list[str] = field(default_factory=list)
    robot: str = ""


def merge_parallel(states: list[ClauseState]) -> ClauseState:
    """Return the combined state of clauses that run in parallel."""
    statuses = {state.status for state in states}
    is_known = all(state.waits_for is not None for state in states) and "failed" not in statuses
    status: Status = "done"
    if "pending" in statuses:
        status = "pending"
    elif "failed" in statuses:
        status = "failed"
    return ClauseState(
        status,
        tuple(name for state in states for name in state.waits_for or ()) if is_known else None,
        [name for state in states for name in state.objects],
        states[0].robot if len(states) == 1 else "",
    )


class PlanBuilder:
    """Collects the subtasks, the detectors' labels, and the parts of the answer."""

    def __init__(self, situation: Situation) -> None:
        self._situation, self._graph, self._feasibility = (
            situation,
            situation.graph,
            Feasibility(situation),
        )
        self._subtasks: dict[str, Subtask] = {}
        self._found: dict[str, Found] = {}
        self._active_robots: set[str] = set()
        self.labels: set[str] = set()
        self.sentences: list[str] = []
        self.counts: list[Count] = []
        self.roads: list[Road] = []

    def plan(self, state: ClauseState) -> Plan:
        """Return the subtasks or, if the whole mission is no longer pending, the answer."""
        if state.status == "pending":
            return Plan(subtasks=list(self._subtasks.values()), labels=sorted(self.labels))
        answer = Answer(
            outcome="done" if state.status == "done" else "impossible",
            text=" ".join(self.sentences) or "There was nothing to do.",
            counts=self.counts,
            objects=list(self._found.values()),
            blocked_roads=self.roads,
        )
        return Plan(answer=answer)

    def require(self, subtask: Subtask) -> ClauseState:
        """Add a subtask, preceded by an exploration if no robot knows a road to its region."""
        results = self._situation.results
        result = results.get(subtask.id)
        if result and result.success:
            self._active_robots.add(result.robot)
            return ClauseState(robot=result.robot)
        exploration = None if subtask.point else self._exploration_for(subtask)
        tried = results.get(exploration.id) if exploration else None
        if failure := (tried if tried and not tried.success else result):
            return self._fail(subtask, failure)
        if exploration and not tried:
            self._subtasks.setdefault(exploration.id, exploration)
            subtask = subtask.model_copy(update={"after": (*subtask.after, exploration.id)})
        self._subtasks.setdefault(subtask.id, subtask)
        return ClauseState("pending", (subtask.id,))

    def inspect(
        self, path: str, name: str, query: str, robots: tuple[str, ...], after: tuple[str, ...]
    ) -> ClauseState:
        """Add an inspection. Once it is done, the state's `objects` has what was inspected.

        An empty `path` marks part of a search: all searches share one inspection of each object.
        """
        self.labels.add(self._graph[name]["label"])
        subtask = Subtask(
            id=f"{path} inspect {name}".strip(),
            may_have_moved=bool(path),
            function="ugv_inspect",
            node=name,
            query=query,
            robots=robots,
            after=after,
        )
        state = replace(self.require(subtask), robot="")
        if state.status == "done":
            seen = self._situation.results[subtask.id].node
            state.objects = [self._graph.resolve(seen) if seen in self._graph else name]
            if state.objects != [name]:
                self.sentences.append(
                    f"{name} was not where the map has it, but one like it is near."
                )
        return state

    def active_robots(self) -> list[str]:
        """List the working robots that have done a subtask or, if none has, all that work."""
        able = [name for name, robot in self._situation.team.items() if robot.functions]
        return [name for name in able if name in self._active_robots] or able

    def report_objects(self, names: list[str]) -> None:
        """Add objects to the answer."""
        for name in names:
            node = self._graph[name]
            (x, y), details = node["coords"], node.get("note") or ""
            self._found[name] = Found(name=name, label=node["label"], x=x, y=y, details=details)
            where = f"{name} is at {format_point((x, y))}, by {self._graph.region_of(name)}"
            self._say_once(f"{where} ({details})." if details else f"{where}.")

    def checkpoint(self) -> tuple[int, int]:
        """Return a checkpoint for `roll_back`."""
        return len(self.sentences), len(self._subtasks)

    def roll_back(self, checkpoint: tuple[int, int]) -> None:
        """Discard the subtasks and sentences that were added since a checkpoint."""
        del self.sentences[checkpoint[0] :]
        self._subtasks = dict(list(self._subtasks.items())[: checkpoint[1]])

    def _exploration_for(self, subtask: Subtask) -> Subtask | None:
        if self._feasibility.capable_robots(subtask):
            return None
        region = self._graph.region_of(subtask.node)
        robots = tuple(self._feasibility.robots_without_route(subtask))
        exploration = Subtask(
            id=f"way to {region} for {' or '.join(robots)}",
            function="explore_to_node",
            node=region,
            robots=robots,
            after=subtask.after,
        )
        return exploration if robots else None

    def _say_once(self, sentence: str) -> None:
        if sentence not in self.sentences:
            self.sentences.append(sentence)

    def _fail(self, subtask: Subtask, failure: Result) -> ClauseState:
        verb = _VERBS.get(subtask.function, "reach")
        self._say_once(f"Could not {verb} {subtask.place}: {failure.text}.")
        return ClauseState("failed")
