"""The autonomy server: works through its orders, in contact or not, and reports when it can."""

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
from spine_lab.team.refinement.logbook import Begun, Enlisted, Halted, Heard, Logbook
from spine_lab.team.refinement.refiners import Refiner, built_in
from spine_lab.team.refinement.upkeep import Mechanic, Upkeep

MAX_CALLS = 20
"""Behaviours for one subtask."""

OUT_OF_TOUCH_S = 10.0
"""With nothing to do and no orders for this long, it heads for its start until it hears some."""

Work = Generator[None, None, None]


class Autonomy:
    """One robot's. Call `tick` a few times a second. It stands still until it has orders."""

    def __init__(
        self,
        platform: Platform,
        robot: Capabilities,
        prior: SemanticGraph,
        refiner: Refiner = built_in,
        mechanic: Mechanic | None = None,
        logbook: Path | None = None,
    ) -> None:
        self.platform, self._name, self.refiner = platform, robot.name, refiner
        self._home = prior.location or prior.nearest_region(platform.position())
        self.book, self.upkeep = Logbook(prior, self._home, logbook), Upkeep(robot, mechanic)
        self.graph = self.book.graph
        self._behaviours = Behaviours(platform, robot, self.book)
        self._orders = Orders(mission=self.book.mission, sent=self.book.halted_at, halt=True)
        self._heard_at, self._started, self._is_back = platform.now(), 0.0, False
        self._current: Assignment | None = None
        self._work: Work | None = None

    def receive(self, orders: Orders) -> None:
        """Take orders, unless newer ones have come already."""
        book = self.book
        if (orders.mission, orders.sent) < (self._orders.mission, self._orders.sent):
            return
        if orders.mission != book.mission:
            self._stop()
            book.write(Enlisted(mission=orders.mission, acknowledged=orders.acknowledged))
        if orders.halt and not (self._orders.halt and book.is_halted):
            book.write(Halted(sent=orders.sent))
        self._orders, self._heard_at = orders, self.platform.now()
        if orders.first > book.news:  # It has lost its logbook, and the queue may name the unknown.
            self._orders = orders.model_copy(update={"queue": ()})
            return
        for change in orders.news[book.news - orders.first :]:
            book.write(Heard(change=change))
        self.platform.set_labels(orders.labels)
        if self._work and not self._is_still_wanted():
            self._stop()

    def report(self) -> Report:
        """Return all that the coordinator has not acknowledged."""
        return Report(
            mission=self.book.mission,
            restarts=self.book.restarts,
            sent=self.platform.now(),
            capabilities=self.upkeep.capabilities,
            notice=self.upkeep.notice,
            position=self.platform.position(),
            battery_s=self.platform.battery_s(),
            working_on=self._current.number if self._current else None,
            has_halted=self._orders.halt,
            acknowledged=self.book.news,
            first=self._orders.acknowledged,
            log=tuple(self.book.log[self._orders.acknowledged :]),
        )

    def tick(self) -> None:
        """Take in what has been seen, and go on with the work."""
        for track in self.platform.tracks():
            self.book.note(self._sighting(track))
        if self._current and self.platform.now() > self._started + self._current.limit_s:
            self._finish(False, f"it ran out of its {self._current.limit_s:.0f} s")
        self._work = self._work or self._next_work()
        try:
            if self._work:
                next(self._work)
        except StopIteration:
            self._stop()
        except BrokenDown as failure:
            self.upkeep.break_down(failure.part, str(failure))
            self._finish(False, str(failure))
        except ModelError as failure:
            self._finish(False, str(failure))

    def _sighting(self, track: Track) -> Seen:
        """Name what was seen. After a restart a detector uses the same numbers again."""
        words = ["discovered", *track.label.split(), self._name, track.number]
        name = "_".join(map(str, words + [self.book.restarts] * bool(self.book.restarts)))
        return Seen(
            kind="object",
            name=name,
            label=track.label,
            coords=track.position,
            confidence=track.confidence,
        )

    def _is_still_wanted(self) -> bool:
        numbers = {assignment.number for assignment in self._orders.queue}
        if self._current:
            return self._current.number in numbers
        is_free = numbers <= self.book.results.keys() and not self._orders.halt
        return is_free and self.upkeep.needs_hands

    def _next_work(self) -> Work | None:
        is_halted = self._orders.halt
        if not is_halted or "radio" in self.upkeep.broken:  # Or it could never hear new orders.
            self.upkeep.attend(self.platform.now(), self._is_back or is_halted)
        if is_halted or self.upkeep.is_busy:
            return None
        results, queue = self.book.results, self._orders.queue
        failed = {result.subtask for result in results.values() if not result.success}
        failed &= {assignment.subtask.id for assignment in queue}
        assignment = next((a for a in queue if a.number not in results), None)
        # If what it waited for has failed, the coordinator must think again.
        if assignment and failed.isdisjoint(assignment.subtask.after):
            self._current, self._started, self._is_back = assignment, self.platform.now(), False
            return self._refine(assignment)
        is_adrift = self.platform.now() > self._heard_at + OUT_OF_TOUCH_S
        is_recalled = self.upkeep.needs_hands and not self._is_back
        wants_to = is_recalled or (is_adrift and self.book.region != self._home)
        return self._go_home() if wants_to and "drive" not in self.upkeep.broken else None

    def _go_home(self) -> Work:
        if not (yield from self._behaviours.goto(self._home)).success:
            yield from self._behaviours.extend_map(self.graph[self._home]["coords"])
        self._heard_at, self._is_back = self.platform.now(), True

    def _refine(self, assignment: Assignment) -> Work:
        if assignment.number in self.book.begun:
            return self._finish(False, "it was restarted meanwhile", is_cut_short=True)
        if assignment.subtask.function not in self.upkeep.capabilities.functions:
            return self._finish(False, " and ".join(self.upkeep.broken.values()) or "it cannot")
        self.book.write(Begun(number=assignment.number))
        past: list[tuple[Call, Outcome]] = []
        no_route = False  # Of the last behaviour that ran, however the refiner words its answer.
        for _ in range(MAX_CALLS):
            call = self.refiner(assignment.subtask, self.graph, self.book.region, past)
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
            self.book.note(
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
