"""The coordinator's view of one robot: its last reported state, and its queue."""

import math
from collections.abc import Sequence, Set
from itertools import takewhile

from spine_lab.adapters.graph import Point
from spine_lab.adapters.graph_changes import Change
from spine_lab.adapters.robot import Assignment, Entry, Orders, Robot, Team
from spine_lab.team.generation.plan import Situation

CONTACT_TIMEOUT_S = 5.0
"""After this long without a report, a robot is out of contact and its queue is not changed."""

OVERDUE_MARGIN_S = 180.0
"""Extra time that a silent robot gets, beyond what its queue and its return could take."""


def new_mission_stamp(team: Team) -> float:
    """Return a stamp that is later than that of any mission the robots have reported."""
    heard = (report.mission + 0.001 for robot in team.robots for report in robot.receive())
    return max([team.now(), *heard])


class TeamMember:
    """One robot in the mission with the stamp `mission`. Silence is counted from `since`."""

    def __init__(self, link: Robot, base: Point, mission: float, since: float) -> None:
        self._link, self._base, self._mission, self._since = link, base, mission, since
        self.capabilities, self.position, self.notice = link.capabilities, base, ""
        self.battery_s, self.last_report_at = math.inf, -math.inf
        self.queue: list[Assignment] = []
        self.withdrawn: list[Assignment] = []
        """Assignments that have left its queue, but that it may still run, not having heard."""
        self._withdrawal_sent: float | None = None
        self._orders_heard = -math.inf
        self.working_on: int | None = None
        self.awaits_others = self.needs_operator = False
        self._stopped: tuple[float, Point, int | None] = since, base, None
        """When and where it last began to stand still, and on which assignment."""
        self.entries_received = 0
        """How many entries of the robot's log have arrived."""
        self.has_halted = self.is_preempted = False
        """Whether it has obeyed a halt order, and whether a later mission has taken it over."""
        self._changes_acknowledged, self._latest_report = 0, (0, -math.inf)

    def is_in_contact(self, now: float) -> bool:
        """Return whether the robot has reported within CONTACT_TIMEOUT_S."""
        return now - self.last_report_at <= CONTACT_TIMEOUT_S

    def is_overdue(self, now: float, began: float, situation: Situation) -> bool:
        """Return whether it has been silent for longer than its queue and return could take."""
        if self.is_in_contact(now):
            return False
        assignments = (*self.queue, *self.withdrawn)
        given = [assignment.subtask for assignment in assignments]
        since = max(self.last_report_at, self._since)
        opens = max([since, *(began + subtask.not_before_s for subtask in given)])
        # One of them may use up its limit. To allow that for each would take hours.
        expected = [a.limit_s if a.expected_s is None else a.expected_s for a in assignments]
        overruns = (a.limit_s - s for a, s in zip(assignments, expected, strict=True))
        work_s = sum(expected) + max(overruns, default=0)
        ends, places = opens + 1.5 * work_s, [self.position]
        due = max(
            (began + (s.due_s(situation.constraints) or math.inf) for s in given), default=ends
        )
        if due < ends:  # It gives up what is overdue, wherever it then is.
            ends = max(due, since)
            places += [subtask.position(situation.graph) for subtask in given]
        return_s = 2 * max(math.dist(at, self._base) for at in places) / self.capabilities.speed
        return now > ends + return_s + OVERDUE_MARGIN_S

    @property
    def still_s(self) -> float:
        """How long it had stood in one place, on one assignment, at its last report."""
        return max(0, self.last_report_at - self._stopped[0])

    @property
    def current(self) -> Assignment | None:
        """The assignment that the robot last reported working on."""
        return next((a for a in self.queue if a.number == self.working_on), None)

    @property
    def has_heard_withdrawal(self) -> bool:
        """Whether it has reported that it follows orders without the `withdrawn` assignments."""
        return self._withdrawal_sent is not None and self._orders_heard >= self._withdrawal_sent

    def assign(self, queue: Sequence[Assignment], withdrawn: Sequence[Assignment]) -> None:
        """Set its queue, and the assignments that it has yet to give up."""
        if not set(withdrawn) <= set(self.withdrawn):
            self._withdrawal_sent = None
        self.queue, self.withdrawn = list(queue), list(withdrawn)

    def poll(self, now: float) -> list[Entry]:
        """Read the robot's reports, and return the new entries of its log, in order."""
        new: list[Entry] = []
        received = self._link.receive()
        self.is_preempted |= any(report.mission > self._mission for report in received)
        reports = [report for report in received if report.mission == self._mission]
        for report in sorted(reports, key=lambda report: (report.restarts, report.sent)):
            new += report.log[self.entries_received + len(new) - report.first :]
            is_silent = not self.is_in_contact(now)
            has_lost_logbook = is_silent and report.restarts < self._latest_report[0]
            stamp = report.restarts, report.sent
            if stamp >= self._latest_report or has_lost_logbook:
                self._latest_report, self.last_report_at = stamp, now
                self._changes_acknowledged = report.acknowledged
                self.notice, self.has_halted = report.notice, report.has_halted
                self.capabilities, self.position = report.capabilities, report.position
                self.battery_s, self.working_on = report.battery_s, report.working_on
                self.awaits_others = report.awaits_others
                self.needs_operator = report.needs_operator
                _, at, work = self._stopped
                has_moved_on = math.dist(at, self.position) > 1 or work != self.working_on
                if has_moved_on or self.awaits_others:
                    self._stopped = now, self.position, self.working_on
                self._orders_heard = now if report.orders_sent is None else report.orders_sent
        self.entries_received += len(new)
        return new

    def send(self, common: Orders, news: Sequence[Change], held: Set[str]) -> None:
        """Send the `common` orders, its queue up to a `held` subtask, and the news it lacks."""
        if self._withdrawal_sent is None:
            self._withdrawal_sent = common.sent
        queue = takewhile(lambda assignment: assignment.subtask.id not in held, self.queue)
        own = {
            "queue": () if common.halt else tuple(queue),
            "acknowledged": self.entries_received,
            "first": self._changes_acknowledged,
            "news": tuple(news[self._changes_acknowledged :]),
        }
        self._link.send(common.model_copy(update=own))
