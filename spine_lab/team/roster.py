"""What the coordinator knows of one robot, and what it has yet to get through to it."""

import math
from collections.abc import Sequence

from spine_lab.adapters.graph import Change, Point
from spine_lab.adapters.robot import Assignment, Entry, Orders, Robot, Team

SILENCE_S = 5.0
"""After this long without a report, a robot is out of contact, and its orders are left alone."""

PATIENCE_S = 180.0
"""How long past the end of its orders a silent robot is waited for, beyond its way back."""


def new_stamp(team: Team) -> float:
    """Return what marks a mission as the latest: the time, unless a robot has had a later one."""
    heard = (report.mission + 0.001 for robot in team.robots for report in robot.receive())
    return max([team.now(), *heard])


class Member:
    """One robot, in the mission that has some stamp, and listened for `since` a time."""

    def __init__(self, link: Robot, base: Point, mission: float, since: float) -> None:
        self._link, self._base, self._mission, self._since = link, base, mission, since
        self.capabilities, self.position, self.notice = link.capabilities, base, ""
        self.battery_s, self.heard_at = math.inf, -math.inf
        self.queue: list[Assignment] = []
        self.working_on: int | None = None
        self.entries = 0
        """How many entries of its log have arrived."""
        self.has_halted = self.is_taken = False
        """Whether it obeys an order to halt, and whether it has gone over to a later mission."""
        self._news, self._latest = 0, (0, -math.inf)

    def is_in_contact(self, now: float) -> bool:
        """Say whether it has been heard lately."""
        return now - self.heard_at <= SILENCE_S

    def is_overdue(self, now: float) -> bool:
        """Say whether it has been silent for longer than its orders and its way back could take."""
        way_back = 2 * math.dist(self.position, self._base) / self.capabilities.speed
        allowed = 1.5 * sum(assignment.limit_s for assignment in self.queue) + way_back + PATIENCE_S
        return now > max(self.heard_at, self._since) + allowed

    @property
    def current(self) -> Assignment | None:
        """What it was last heard to be doing."""
        return next((a for a in self.queue if a.number == self.working_on), None)

    def listen(self, now: float) -> list[Entry]:
        """Take its reports, and return each entry of its log once, in order."""
        new: list[Entry] = []
        received = self._link.receive()
        self.is_taken |= any(report.mission > self._mission for report in received)
        reports = [report for report in received if report.mission == self._mission]
        for report in sorted(reports, key=lambda report: (report.restarts, report.sent)):
            new += report.log[self.entries + len(new) - report.first :]
            has_forgotten = report.restarts < self._latest[0] and not self.is_in_contact(now)
            if (stamp := (report.restarts, report.sent)) >= self._latest or has_forgotten:
                self._latest, self.heard_at, self._news = stamp, now, report.acknowledged
                self.notice, self.has_halted = report.notice, report.has_halted
                self.capabilities, self.position = report.capabilities, report.position
                self.battery_s, self.working_on = report.battery_s, report.working_on
        self.entries += len(new)
        return new

    def send(self, now: float, labels: Sequence[str], news: Sequence[Change], halt: bool) -> None:
        """Send its queue, and the changes to the graph that it has not acknowledged."""
        self._link.send(
            Orders(
                mission=self._mission,
                sent=now,
                queue=() if halt else tuple(self.queue),
                labels=tuple(labels),
                acknowledged=self.entries,
                first=self._news,
                news=tuple(news[self._news :]),
                halt=halt,
            )
        )
