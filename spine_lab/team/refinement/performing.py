"""Carries out one assignment: its behaviours, its act, and its waits."""

import math
from collections.abc import Callable, Generator
from typing import Any

from spine_lab.adapters.graph_changes import Moved
from spine_lab.adapters.robot import Assignment, Orders, Platform, Subtask
from spine_lab.adapters.zone import KEEP_OUT
from spine_lab.team.refinement.behaviours import Behaviours, Call, Outcome, Running
from spine_lab.team.refinement.logbook import Logbook
from spine_lab.team.refinement.refiners import Refiner
from spine_lab.team.refinement.skills import Skill

MAX_CALLS = 20
"""The most behaviours that one subtask may use."""

HOLD_DISTANCE = 10.0
"""Metres. A robot that is early stops this far from its place until the window opens."""


class MissionClock:
    """The time of the mission, kept on the robot's own clock.

    Orders may be late, but never early. So those that took the least time set it best.
    """

    def __init__(self, now: Callable[[], float]) -> None:
        self._now, self._began = now, math.inf

    def hear(self, orders: Orders) -> None:
        """Take the time from orders of this mission."""
        self._began = min(self._began, self._now() - orders.time_s)

    def __call__(self) -> float:
        """Return the seconds since the mission began."""
        return self._now() - self._began


class Performer:
    """Runs assignments for an Autonomy, which keeps its `clock` and its `released` up to date."""

    def __init__(self, platform: Platform, behaviours: Behaviours, logbook: Logbook) -> None:
        self._platform, self._behaviours, self._logbook = platform, behaviours, logbook
        self.clock = MissionClock(platform.now)
        self.released: tuple[str, ...] = ()
        self.awaits_others = False

    def is_too_early(self, subtask: Subtask) -> bool:
        """Return whether the robot would arrive before a subtask's window, if it set out now."""
        graph, wait_s = self._logbook.graph, subtask.not_before_s - self.clock()
        if wait_s <= 0 or not (subtask.point or subtask.node in graph):
            return False
        return wait_s > self._behaviours.travel_s(subtask.position(graph))

    def perform(
        self, assignment: Assignment, skill: Skill, refiner: Refiner
    ) -> Generator[None, None, dict[str, Any]]:
        """Do a subtask, and return the fields of its result."""
        subtask = assignment.subtask
        result = yield from self._refine(subtask, skill.refine or refiner)
        if not result["success"]:
            return result
        outcome = yield from self._meet(assignment)
        if outcome.success and skill.refine:
            outcome = yield from self._act(subtask, skill)
        if outcome.success and not (stay := (yield from self._stay(subtask.stay_s))).success:
            outcome = stay
        text = outcome.text or result["text"]
        return result | {"success": outcome.success, "text": text, "asks": outcome.asks}

    def _refine(self, subtask: Subtask, refiner: Refiner) -> Generator[None, None, dict[str, Any]]:
        graph, past = self._logbook.graph, list[tuple[Call, Outcome]]()

        def must_wait() -> bool:
            return (
                self.clock() < subtask.not_before_s
                and math.dist(self._platform.position(), subtask.position(graph)) < HOLD_DISTANCE
            )

        no_route = False  # Of the last behaviour that ran, however the refiner words its answer.
        unseen_roads: tuple[str, ...] = ()
        for _ in range(MAX_CALLS):
            choice = refiner(subtask, graph, self._logbook.region, past)
            call = (yield from choice) if isinstance(choice, Generator) else choice
            result = {"success": False, "text": call.text, "node": call.node}
            result |= {"unseen_roads": unseen_roads}
            if call.behaviour == "clarify":
                return result | {"asks": True}
            if call.behaviour == "answer":
                return result | {"success": call.success, "no_route": no_route and not call.success}
            if call.behaviour == "replan":
                outcome = Outcome(False)
            else:
                outcome = yield from self._behaviours.run(call, must_wait)
                no_route = outcome.no_route
                unseen_roads = tuple(dict.fromkeys(unseen_roads + outcome.unseen_roads))
            past.append((call, outcome))
            yield  # What was seen meanwhile reaches the graph before the next choice.
        return {"success": False, "text": f"it got no further in {MAX_CALLS} behaviours"}

    def _meet(self, assignment: Assignment) -> Running:
        """Stay until all are known to be there or, without that news, until the agreed time."""
        if (meet_at_s := assignment.meet_at_s) is None:
            return Outcome(True)
        if self.clock() > meet_at_s:
            return Outcome(False, f"it came after {meet_at_s:.0f} s, when the others were to leave")
        self.awaits_others, outcome = True, Outcome(True)
        while outcome.success and self.clock() <= meet_at_s:
            if assignment.subtask.id in self.released:
                break
            outcome = yield from self._stay(1)
        self.awaits_others = False
        return outcome

    def _act(self, subtask: Subtask, skill: Skill) -> Running:
        if not (stay := (yield from self._stay(skill.duration_s))).success or not skill.act:
            return stay
        done = skill.act(self._platform, subtask)
        if isinstance(done, Generator):
            try:
                while not self._is_in_keep_out():
                    yield next(done)
                return Outcome(False, f"its place now lies in {KEEP_OUT}")
            except StopIteration as end:
                done = end.value
        outcome = done if isinstance(done, Outcome) else Outcome(True, str(done or ""))
        graph = self._logbook.graph
        is_mapped = subtask.payload in graph and graph[subtask.payload]["kind"] == "object"
        if outcome.success and subtask.function == "put_down" and is_mapped:
            x, y = self._platform.position()
            self._logbook.log_entry(Moved(name=subtask.payload, coords=(round(x, 1), round(y, 1))))
        return outcome

    def _stay(self, seconds: float) -> Running:
        for _ in self._behaviours.pause(seconds):
            if self._is_in_keep_out():
                return Outcome(False, f"its place now lies in {KEEP_OUT}")
            yield
        return Outcome(True)

    def _is_in_keep_out(self) -> bool:
        return self._behaviours.driver.zone.contains(self._platform.position())
