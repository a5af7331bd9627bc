"""The autonomy server: runs its orders with or without contact, and reports when it can."""

from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.graph_changes import Seen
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
from spine_lab.adapters.terrain import home_of
from spine_lab.adapters.zone import Zone
from spine_lab.engine.model import ModelError
from spine_lab.team.refinement.behaviours import Behaviours, Call
from spine_lab.team.refinement.health import HealthMonitor, RepairHook
from spine_lab.team.refinement.logbook import Begun, Enlisted, Halted, Heard, Logbook
from spine_lab.team.refinement.performing import MissionClock, Performer
from spine_lab.team.refinement.refiners import Refiner, built_in
from spine_lab.team.refinement.skills import Skill, with_built_in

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
        skills: Iterable[Skill] = (),
    ) -> None:
        self.platform, self._name, self.refiner = platform, robot.name, refiner
        self._robot, self._skills = robot, with_built_in(skills)
        has_home = prior.location or robot.start or robot.needs
        self._home = (
            home_of(robot, prior) if has_home else prior.nearest_region(platform.position())
        )
        self.logbook = Logbook(prior, self._home, logbook)
        need_camera = {name for name, skill in self._skills.items() if skill.needs_camera}
        self.health = HealthMonitor(robot, repair_hook, need_camera)
        self.graph = self.logbook.graph
        self._behaviours = Behaviours(platform, robot, self.logbook)
        self._performer = Performer(platform, self._behaviours, self.logbook)
        self._driver, self._is_shut_in = self._behaviours.driver, False
        self._orders = Orders(mission=self.logbook.mission, sent=self.logbook.halted_at, halt=True)
        self._last_orders_at, self._started, self._is_home = platform.now(), 0.0, False
        self._current: Assignment | None = None
        self._seen: list[str] = []
        self._work: Work | None = None
        self._is_leaving = False

    def receive(self, orders: Orders) -> None:
        """Accept orders, unless newer ones have already arrived."""
        logbook = self.logbook
        if (orders.mission, orders.sent) < (self._orders.mission, self._orders.sent):
            return
        if orders.mission != logbook.mission:
            self._stop()
            logbook.write(Enlisted(mission=orders.mission, acknowledged=orders.acknowledged))
            self._performer.clock = MissionClock(self.platform.now)
        self._performer.clock.hear(orders)
        self._performer.released = orders.released
        areas = orders.constraints.keep_outs_for(self._name, self._robot.platform)
        if areas != self._driver.zone.areas:
            self._driver.zone = Zone.of(areas, self.graph, self._robot.flies)
            self._is_shut_in = False
            if not self._current:
                self._stop()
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
            awaits_others=self._performer.awaits_others,
            needs_operator=self.health.needs_operator,
        )

    def tick(self) -> None:
        """Log new detections, and advance the current behaviour by one step."""
        for track in self.platform.tracks():
            self.logbook.log_entry(seen := self._observation(track))
            if self._current:
                self._seen.append(seen.name)
        if self._current and self.platform.now() > self._started + self._current.limit_s:
            self._finish(False, f"it ran out of its {self._current.limit_s:.0f} s")
        if self._current and (missed := self._missed_time(self._current)):
            self._finish(False, missed)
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

    @property
    def _must_stay(self) -> bool:
        return self._orders.halt or self._robot.is_among(self._orders.constraints.idle_robots)

    def _missed_time(self, assignment: Assignment) -> str:
        """Return why it is too late for an assignment, or an empty string."""
        due_s = assignment.subtask.due_s(self._orders.constraints)
        is_late = due_s is not None and self._performer.clock() > due_s
        return f"it was not done by {due_s:.0f} s" if is_late else ""

    def _is_still_wanted(self) -> bool:
        numbers = {assignment.number for assignment in self._orders.queue}
        if self._must_stay:
            return False
        if self._current:
            return self._current.number in numbers
        is_free = numbers <= self.logbook.results.keys()
        return (is_free and self.health.needs_operator) or self._is_leaving

    def _next_work(self) -> Work | None:
        # A radio is repaired even while halted, or the robot could never receive new orders.
        if not self._orders.halt or "radio" in self.health.broken:
            self.health.step_repair(self.platform.now(), self._is_home or self._must_stay)
        if self._must_stay or self.health.is_repairing:
            return None
        can_drive = "drive" not in self.health.broken
        is_inside = self._driver.zone.contains(self.platform.position())
        if is_inside and can_drive and not self._is_shut_in:
            return self._leave_keep_out()
        results, queue = self.logbook.results, self._orders.queue
        failed = {result.subtask for result in results.values() if not result.success}
        failed &= {assignment.subtask.id for assignment in queue}
        assignment = next((a for a in queue if a.number not in results), None)
        # It stays for the operator whom it has asked to load, unload or charge it.
        awaits_operator = any(
            a.number in results and results[a.number].asks and self._skills[a.subtask.function].act
            for a in queue
        )
        # If what it waited for has failed, the coordinator must replan.
        if assignment and failed.isdisjoint(assignment.subtask.after) and not awaits_operator:
            if self._performer.is_too_early(assignment.subtask):
                return None
            self._current, self._started, self._is_home = assignment, self.platform.now(), False
            return self._perform(assignment)
        is_out_of_contact = self.platform.now() > self._last_orders_at + RETURN_HOME_AFTER_S
        is_recalled = self.health.needs_operator and not self._is_home
        should_return = is_recalled or (is_out_of_contact and self.logbook.region != self._home)
        return self._go_home() if should_return and can_drive else None

    def _leave_keep_out(self) -> Work:
        self._is_leaving = True
        self._is_shut_in = bool((yield from self._driver.leave_keep_out()))

    def _go_home(self) -> Work:
        """Go to the start or, if that lies in a keep-out, to the open region nearest to it."""
        x, y = home = self.graph[self._home]["coords"]
        is_barred = self._driver.zone.bars(home)
        region = self._behaviours.nearest_open_region(home) if is_barred else self._home
        outcome = yield from self._behaviours.run(Call(behaviour="goto", node=region))
        if not outcome.success and not is_barred:
            yield from self._behaviours.run(Call(behaviour="extend_map", x=x, y=y))
        self._last_orders_at, self._is_home = self.platform.now(), True

    def _perform(self, assignment: Assignment) -> Work:
        function = assignment.subtask.function
        if assignment.number in self.logbook.begun:
            return self._finish(False, "it was restarted meanwhile", is_cut_short=True)
        if function not in self.health.capabilities.functions or function not in self._skills:
            return self._finish(False, " and ".join(self.health.broken.values()) or "it cannot")
        if missed := self._missed_time(assignment):
            return self._finish(False, missed)
        self.logbook.write(Begun(number=assignment.number))
        skill = self._skills[function]
        return self._finish(**(yield from self._performer.perform(assignment, skill, self.refiner)))

    def _finish(self, success: bool, text: str, **details: Any) -> None:
        if current := self._current:
            self.logbook.log_entry(
                Result(
                    subtask=current.subtask.id,
                    robot=self._name,
                    success=success,
                    text=text,
                    seen=tuple(dict.fromkeys(self._seen)),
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
        self._seen = []
        self._is_leaving = self._performer.awaits_others = False
