"""The coordinator's view of one robot: its last reported state, and its queue."""

import math
from collections.abc import Sequence

from spine_lab.adapters.graph import Change, Point
from spine_lab.adapters.robot import Assignment, Entry, Orders, Robot, Team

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
        self.working_on: int | None = None
        self.entries_received = 0
        """How many entries of the robot's log have arrived."""
        self.has_halted = self.is_preempted = False
        """Whether it has obeyed a halt order, and whether a later mission has taken it over."""
        self._changes_acknowledged, self._latest_report = 0, (0, -math.inf)

    def is_in_contact(self, now: float) -> bool:
        """Return whether the robot has reported within CONTACT_TIMEOUT_S."""
        return now - self.last_report_at <= CONTACT_TIMEOUT_S

    def is_overdue(self, now: float) -> bool:
        """Return whether it has been silent for longer than its queue and return could take."""
        return_s = 2 * math.dist(self.position, self._base) / self.capabilities.speed
        allowed = (
            1.5 * sum(assignment.limit_s for assignment in self.queue) + return_s + OVERDUE_MARGIN_S
        )
        return now > max(self.last_report_at, self._since) + allowed

    @property
    def current(self) -> Assignment | None:
        """The assignment that the robot last reported working on."""
        return next((a for a in self.queue if a.number == self.working_on), None)

    def poll(self, now: float) -> list[Entry]:
        """Read the robot's reports, and return the new entries of its log, in order."""
        new: list[Entry] = []
        received = self._link.receive()
        self.is_preempted |= any(report.mission > self._mission for report in received)
        reports = [report for report in received if report.mission == self._mission]
        for report in sorted(reports, key=lambda report: (report.restarts, report.sent)):
            new += report.log[self.entries_received + len(new) - report.first :]
            has_lost_logbook = report.restarts < self._latest_report[0] and not self.is_in_contact(
                now
            )
            stamp = report.restarts, report.sent
            if stamp >= self._latest_report or has_lost_logbook:
                self._latest_report, self.last_report_at = stamp, now
                self._changes_acknowledged = report.acknowledged
                self.notice, self.has_halted = report.notice, report.has_halted
                self.capabilities, self.position = report.capabilities, report.position
                self.battery_s, self.working_on = report.battery_s, report.working_on
        self.entries_received += len(new)
        return new

    def send(self, now: float, labels: Sequence[str], news: Sequence[Change], halt: bool) -> None:
        """Send its queue, and the changes to the graph that it has not acknowledged."""
        self._link.send(
            Orders(
                mission=self._mission,
                sent=now,
                queue=() if halt else tuple(self.queue),
                labels=tuple(labels),
                acknowledged=self.entries_received,
                first=self._changes_acknowledged,
                news=tuple(news[self._changes_acknowledged :]),
                halt=halt,
            )
        )
