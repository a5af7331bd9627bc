"""Maintains the team's graph and results from the robots' reports."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from spine_lab.adapters.graph_changes import Change, Closed, Joined
from spine_lab.adapters.robot import Assignment, Entry, Orders, Reached, Result, Team
from spine_lab.adapters.terrain import home_of
from spine_lab.team import events
from spine_lab.team.generation.plan import Plan, Situation
from spine_lab.team.generation.validation import zone_of
from spine_lab.team.member import TeamMember
from spine_lab.team.refinement.skills import with_built_in


class Clarification(NamedTuple):
    """A robot's question about a subtask, and the user's reply."""

    robot: str
    question: str
    reply: str


def _subtasks(assignments: Iterable[Assignment]) -> set[str]:
    return {assignment.subtask.id for assignment in assignments}


class Coordinator:
    """The team's state during the mission that `began`.

    All state follows from events, so a journal can restore it. Each event is passed to `record`
    before it takes effect.
    """

    def __init__(
        self, team: Team, began: events.Began, record: Callable[[events.Event], None]
    ) -> None:
        self._team, self._began, self._record, stamp = team, began, record, began.stamp
        graph = team.prior.copy()
        homes = {r.capabilities.name: home_of(r.capabilities, graph) for r in team.robots}
        self.members = {
            name: TeamMember(robot, graph[home]["coords"], stamp, team.now())
            for (name, home), robot in zip(homes.items(), team.robots, strict=True)
        }
        capabilities = {name: member.capabilities for name, member in self.members.items()}
        self.situation = Situation(
            [began.text],
            graph,
            capabilities,
            homes,
            goals=began.goals,
            constraints=began.constraints,
            positions={name: member.position for name, member in self.members.items()},
            routes={name: [] for name in self.members},
            skills=with_built_in(getattr(team, "skills", ())),
            specification=getattr(team, "specification", ""),
        )
        self.given_constraints = began.constraints
        self.understood = ""
        """The planner's latest reading of the mission."""
        self.warnings: list[str] = []
        """What the user has been told that constraints bar, since the last confirmation."""
        self.meeting_times: dict[str, float] = {}
        """By subtask id, the time of the mission until which its robot waits for the others."""
        self.released: list[str] = []
        """The subtasks whose meetings have taken place."""
        self.in_contact: set[str] = set()
        self.questions: list[Result] = []
        self.clarifications: dict[str, Clarification] = {}
        """By subtask id, the latest question that a robot asked about it, with the reply."""
        self.failures: dict[str, dict[str, str]] = defaultdict(dict)
        """By subtask id and robot, why that robot must not try the subtask again."""
        self.road_changes = 0
        """How many times a road has opened or closed."""
        self.confirmed_requests = 0
        """How many of the user's requests have had their plan confirmed."""
        self._last_assignment_number = 0
        self._graph_changes: list[Change] = []
        self._rerouted: set[str] = set()
        """Subtasks that have failed once for lack of a route. That first failure is forgiven."""
        self._question = ""

    def poll(self) -> bool:
        """Process the robots' reports, and return whether a new plan is needed."""
        now, needs_replan = self._team.now(), False
        self.situation.time_s = round(now - self._began.clock, 3)
        for name, member in self.members.items():
            notice = member.notice
            for entry in member.poll(now):
                needs_replan |= self.record(self._to_event(name, entry))
            self.situation.positions[name] = member.position
            if member.battery_s < math.inf:
                self.situation.batteries_s[name] = member.battery_s
            if member.withdrawn and member.has_heard_withdrawal:
                needs_replan |= not self._queued_subtasks() >= _subtasks(member.withdrawn)
                self.record(events.Assigned(robot=name, queue=member.queue))
            if member.notice not in (notice, ""):
                text, waits = f"{name}: {member.notice}", member.needs_operator
                self.record(events.Said(kind="notice", text=text, robot=name, needs_operator=waits))
            capabilities = member.capabilities
            is_lost = member.is_overdue(now, self._began.clock, self.situation)
            if is_lost:
                capabilities = capabilities.model_copy(update={"functions": (), "mending": ()})
                needs_replan |= bool(member.queue or member.withdrawn)
                member.assign([], [])
            if capabilities != self.situation.team[name]:
                needs_replan |= self.record(events.Able(robot=capabilities, is_lost=is_lost))
        in_contact = {name for name, member in self.members.items() if member.is_in_contact(now)}
        has_reconnected = bool(in_contact - self.in_contact)
        is_handover_cut = any(self.members[n].withdrawn for n in self.in_contact - in_contact)
        self.in_contact = in_contact
        self._release_meetings()
        return needs_replan or has_reconnected or is_handover_cut

    def taken_subtasks(self) -> set[str]:
        """Return the subtasks that are in a queue, or that a robot out of contact may yet do."""
        silent = (m for name, m in self.members.items() if name not in self.in_contact)
        return self._queued_subtasks() | _subtasks(a for m in silent for a in m.withdrawn)

    def holder(self, subtask: str) -> str:
        """Return the robot that has a subtask in its queue, or an empty string."""
        return next((n for n, m in self.members.items() if subtask in _subtasks(m.queue)), "")

    def robots_in_keep_outs(self) -> list[str]:
        """List the robots in contact that are in a keep-out, and that can and may move."""
        situation = self.situation
        return [
            name
            for name, robot in situation.team.items()
            if name in self.in_contact and robot.functions
            if not robot.is_among(situation.constraints.idle_robots)
            if zone_of(robot, situation).contains(situation.positions[name])
        ]

    def merge_changes(self, changes: Iterable[Change]) -> None:
        """Apply graph changes from outside the team, and queue them for the robots."""
        known = set(self._graph_changes)
        for change in dict.fromkeys(changes):
            if change not in known:
                self.record(events.Learned(robot="", change=change))

    def adopt_plan(self, plan: Plan) -> None:
        """Make a plan the current one, and record how it differs from the last."""
        old, results = self.situation.plan, self.situation.results
        before, ids = set(old.subtasks), {subtask.id for subtask in plan.subtasks}
        new = [subtask for subtask in plan.subtasks if subtask not in before]
        dropped = [s.id for s in old.subtasks if s.id not in ids and s.id not in results]
        labels, constraints = plan.labels, plan.constraints
        if new or dropped or (labels, constraints) != (old.labels, old.constraints):
            self.record(
                events.Planned(
                    subtasks=new, dropped=dropped, labels=labels, constraints=constraints
                )
            )
        self.situation.plan = plan

    def next_assignment_number(self) -> int:
        """Return a number that no assignment of this mission has had."""
        self._last_assignment_number += 1
        return self._last_assignment_number

    def send(self, halt: bool) -> None:
        """Send every robot its orders. A subtask is held back until its last robot gives it up."""
        held = _subtasks(a for member in self.members.values() for a in member.withdrawn)
        held |= self.situation.results.keys()
        common = Orders(
            mission=self._began.stamp,
            sent=(now := self._team.now()),
            labels=tuple(self.situation.plan.labels),
            halt=halt,
            constraints=self.situation.constraints.located(self.situation.graph),
            time_s=now - self._began.clock,
            released=tuple(self.released),
        )
        for member in self.members.values():
            member.send(common, self._graph_changes, held)

    def record(self, event: events.Event) -> bool:
        """Record and apply an event, and return whether a new plan is needed."""
        self._record(event)
        return self._apply(event)

    def restore(self, event: events.Event) -> None:
        """Apply an event from the journal, without recording it again."""
        self._apply(event)
        self.situation.time_s = event.time
        match event:
            case events.Located():
                self.situation.positions |= event.positions
            case (
                events.Learned(robot=name)
                | events.Visited(robot=name)
                | events.Tried(result=Result(robot=name))
            ) if name:
                self.members[name].entries_received += 1
            case events.Able(robot=robot, is_lost=is_lost):
                member = self.members[robot.name]
                member.capabilities = robot
                if is_lost:
                    member.assign([], [])
            case events.Planned():
                wanted = {s.id: s for s in (*self.situation.plan.subtasks, *event.subtasks)}
                subtasks = [s for s in wanted.values() if s.id not in event.dropped]
                self.situation.plan = Plan(
                    subtasks=subtasks, labels=event.labels, constraints=event.constraints
                )

    def _release_meetings(self) -> None:
        """Let the robots of a meeting go on, once each reports that it is there."""
        members = (self.members[name] for name in sorted(self.in_contact))
        there = [m.current.subtask for m in members if m.awaits_others and m.current]
        for subtask in there:
            group = {subtask.id, *subtask.together_with}
            if subtask.id not in self.released and group <= {s.id for s in there}:
                self.record(events.Met(subtasks=sorted(group)))

    def _queued_subtasks(self) -> set[str]:
        return _subtasks(a for member in self.members.values() for a in member.queue)

    def _to_event(self, name: str, entry: Entry) -> events.Event:
        if isinstance(entry, Reached):
            return events.Visited(robot=name, region=self.situation.graph.resolve(entry.region))
        if isinstance(entry, Result):
            return events.Tried(result=entry)
        return events.Learned(robot=name, change=entry)

    def _apply(self, event: events.Event) -> bool:
        situation = self.situation
        match event:
            case events.Visited():
                situation.regions[event.robot] = event.region
                situation.routes[event.robot].append(event.region)
            case events.Planned():
                situation.constraints = self.given_constraints | event.constraints
            case events.Constrained():
                self.given_constraints = event.constraints
                situation.constraints = event.constraints | situation.plan.constraints
            case events.Met():
                self.released += event.subtasks
            case events.Learned(change=change):
                self._graph_changes.append(change)
                if isinstance(change, Closed | Joined):
                    self.road_changes += 1
                return situation.graph.apply(change)
            case events.Assigned(queue=queue):
                self.members[event.robot].assign(queue, event.withdrawn)
                numbers = [assignment.number for assignment in queue]
                self._last_assignment_number = max([self._last_assignment_number, *numbers])
                for a in queue:
                    if a.meet_at_s is not None:
                        group = a.subtask.id, *a.subtask.together_with
                        self.meeting_times |= dict.fromkeys(group, a.meet_at_s)
            case events.Tried():
                self._apply_result(event.result)
            case events.Able(robot=robot):
                if set(robot.functions) > set(situation.team[robot.name].functions):
                    for reasons in self.failures.values():
                        reasons.pop(robot.name, None)
                situation.team[robot.name] = robot
            case events.Said():
                self._apply_message(event)
        return isinstance(event, events.Tried | events.Able)

    def _apply_result(self, result: Result) -> None:
        situation = self.situation
        if not result.robot:
            situation.results[result.subtask] = result
            return
        member = self.members[result.robot]
        given = (*member.queue, *member.withdrawn)
        holds = any(a.subtask.holds for a in given if a.number == result.number)
        member.queue = [a for a in member.queue if a.number != result.number]
        member.withdrawn = [a for a in member.withdrawn if a.number != result.number]
        if result.success:
            situation.results[result.subtask] = result
            if holds:
                situation.relays.add(result.robot)
            else:
                situation.relays.discard(result.robot)
        elif result.asks:
            self.questions.append(result)
        elif result.no_route and result.subtask not in self._rerouted:
            self._rerouted.add(result.subtask)
        elif not result.is_cut_short:
            self.failures[result.subtask][result.robot] = result.text

    def _apply_message(self, message: events.Said) -> None:
        match message.kind:
            case "amendment":
                self.situation.requests.append(message.text)
            case "question":
                self._question = message.text
            case "reply" if message.subtask:
                asked = self.questions.pop(0)
                clarification = Clarification(asked.robot, asked.text, message.text)
                self.clarifications[message.subtask] = clarification
            case "reply":
                self.situation.replies.append((self._question, message.text))
            case "understood":
                self.understood = message.text
            case "warning":
                self.warnings.append(message.text)
            case "confirmation":
                self.warnings.clear()
                self.confirmed_requests = len(self.situation.requests)
