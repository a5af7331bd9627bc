"""The autonomy server: runs its orders with or without contact, and reports when it can."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

from spine_lab.adapters.graph import Seen, SemanticGraph
from spine_lab.adapters.robot import (
    Assignment,
    BrokenDown,
    Capabilities,
    Orders,
    Platform,
    Report,
    Result,
    Track,
)
from spine_lab.engine.model import ModelError
from spine_lab.team.refinement.behaviours import Behaviours, Call, Outcome
from spine_lab.team.refinement.health import HealthMonitor, RepairHook
from spine_lab.team.refinement.logbook import Begun, Enlisted, Halted, Heard, Logbook
from spine_lab.team.refinement.refiners import Refiner, built_in

MAX_CALLS = 20
"""The most behaviours that one subtask may use."""

RETURN_HOME_AFTER_S = 10.0
"""An idle robot that has had no orders for this long heads home to regain contact."""

Work = Generator[None, None, None]


class Autonomy:
    """Runs one robot's subtask queue.

    Call `tick` a few times a second. The robot stands still until it has orders.
    """

    def __init__(
        self,
        platform: Platform,
        robot: Capabilities,
        prior: SemanticGraph,
        refiner: Refiner = built_in,
        repair_hook: RepairHook | None = None,
        logbook: Path | None = None,
    ) -> None:
        self.platform, self._name, self.refiner = platform, robot.name, refiner
        self._home = prior.location or prior.nearest_region(platform.position())
        self.logbook = Logbook(prior, self._home, logbook)
        self.health = HealthMonitor(robot, repair_hook)
        self.graph = self.logbook.graph
        self._behaviours = Behaviours(platform, robot, self.logbook)
        self._orders = Orders(mission=self.logbook.mission, sent=self.logbook.halted_at, halt=True)
        self._last_orders_at, self._started, self._is_home = platform.now(), 0.0, False
        self._current: Assignment | None = None
        self._work: Work | None = None

    def receive(self, orders: Orders) -> None:
        """Accept orders, unless newer ones have already arrived."""
        logbook = self.logbook
        if (orders.mission, orders.sent) < (self._orders.mission, self._orders.sent):
            return
        if orders.mission != logbook.mission:
            self._stop()
            logbook.write(Enlisted(mission=orders.mission, acknowledged=orders.acknowledged))
        if orders.halt and not (self._orders.halt and logbook.is_halted):
            logbook.write(Halted(sent=orders.sent))
        self._orders, self._last_orders_at = orders, self.platform.now()
        if orders.first > logbook.changes_received:
            # The logbook was lost, so the queue may name nodes that are not in the graph yet.
            self._orders = orders.model_copy(update={"queue": ()})
            return
        for change in orders.news[logbook.changes_received - orders.first :]:
            logbook.write(Heard(change=change))
        self.platform.set_labels(orders.labels)
        if self._work and not self._is_still_wanted():
            self._stop()

    def report(self) -> Report:
        """Return the robot's status, with the log entries that are not yet acknowledged."""
        return Report(
            mission=self.logbook.mission,
            restarts=self.logbook.restarts,
            sent=self.platform.now(),
            capabilities=self.health.capabilities,
            notice=self.health.notice,
            position=self.platform.position(),
            battery_s=self.platform.battery_s(),
            working_on=self._current.number if self._current else None,
            has_halted=self._orders.halt,
            acknowledged=self.logbook.changes_received,
            first=self._orders.acknowledged,
            log=tuple(self.logbook.log[self._orders.acknowledged :]),
            orders_sent=max(self._orders.sent, 0.0),
        )

    def tick(self) -> None:
        """Log new detections, and advance the current behaviour by one step."""
        for track in self.platform.tracks():
            self.logbook.log_entry(self._observation(track))
        if self._current and self.platform.now() > self._started + self._current.limit_s:
            self._finish(False, f"it ran out of its {self._current.limit_s:.0f} s")
        self._work = self._work or self._next_work()
        try:
            if self._work:
                next(self._work)
        except StopIteration:
            self._stop()
        except BrokenDown as failure:
            self.health.report_failure(failure.part, str(failure))
            self._finish(False, str(failure))
        except ModelError as failure:
            self._finish(False, str(failure))

    def _observation(self, track: Track) -> Seen:
        """Return a track as a graph change, under a name that is unique in the team."""
        parts = ["discovered", *track.label.split(), self._name, str(track.number)]
        if self.logbook.restarts:  # After a restart, the detector reuses its track numbers.
            parts.append(str(self.logbook.restarts))
        name = "_".join(parts)
        return Seen(
            kind="object",
            name=name,
            label=track.label,
            coords=track.position,
            confidence=track.confidence,
            observer=f"{self._name} {self.logbook.restarts}",
        )

    def _is_still_wanted(self) -> bool:
        numbers = {assignment.number for assignment in self._orders.queue}
        if self._current:
            return self._current.number in numbers
        is_free = numbers <= self.logbook.results.keys() and not self._orders.halt
        return is_free and self.health.needs_operator

    def _next_work(self) -> Work | None:
        is_halted = self._orders.halt
        # A radio is repaired even while halted, or the robot could never receive new orders.
        if not is_halted or "radio" in self.health.broken:
            self.health.step_repair(self.platform.now(), self._is_home or is_halted)
        if is_halted or self.health.is_repairing:
            return None
        results, queue = self.logbook.results, self._orders.queue
        failed = {result.subtask for result in results.values() if not result.success}
        failed &= {assignment.subtask.id for assignment in queue}
        assignment = next((a for a in queue if a.number not in results), None)
        # If what it waited for has failed, the coordinator must replan.
        if assignment and failed.isdisjoint(assignment.subtask.after):
            self._current, self._started, self._is_home = assignment, self.platform.now(), False
            return self._refine(assignment)
        is_out_of_contact = self.platform.now() > self._last_orders_at + RETURN_HOME_AFTER_S
        is_recalled = self.health.needs_operator and not self._is_home
        should_return = is_recalled or (is_out_of_contact and self.logbook.region != self._home)
        return self._go_home() if should_return and "drive" not in self.health.broken else None

    def _go_home(self) -> Work:
        outcome = yield from self._behaviours.goto(self._home)
        if not outcome.success:
            yield from self._behaviours.extend_map(self.graph[self._home]["coords"])
        self._last_orders_at, self._is_home = self.platform.now(), True

    def _refine(self, assignment: Assignment) -> Work:
        if assignment.number in self.logbook.begun:
            return self._finish(False, "it was restarted meanwhile", is_cut_short=True)
        if assignment.subtask.function not in self.health.capabilities.functions:
            return self._finish(False, " and ".join(self.health.broken.values()) or "it cannot")
        self.logbook.write(Begun(number=assignment.number))
        past: list[tuple[Call, Outcome]] = []
        no_route = False  # Of the last behaviour that ran, however the refiner words its answer.
        for _ in range(MAX_CALLS):
            call = self.refiner(assignment.subtask, self.graph, self.logbook.region, past)
            if call.behaviour == "clarify":
                return self._finish(False, call.text, node=call.node, asks=True)
            if call.behaviour == "answer":
                no_route = no_route and not call.success
                return self._finish(call.success, call.text, node=call.node, no_route=no_route)
            if call.behaviour == "replan":
                outcome = Outcome(False)
            else:
                outcome = yield from self._behaviours.run(call)
                no_route = outcome.no_route
            past.append((call, outcome))
            yield  # What was seen meanwhile reaches the graph before the next choice.
        return self._finish(False, f"it got no further in {MAX_CALLS} behaviours")

    def _finish(self, success: bool, text: str, **details: Any) -> None:
        if current := self._current:
            self.logbook.log_entry(
                Result(
                    subtask=current.subtask.id,
                    robot=self._name,
                    success=success,
                    text=text,
                    number=current.number,
                    started=self._started,
                    ended=self.platform.now(),
                    **details,
                )
            )
        self._stop()

    def _stop(self) -> None:
        self.platform.cancel()
        self._current = self._work = None
