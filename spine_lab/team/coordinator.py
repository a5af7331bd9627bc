"""Keeps the team's graph and results, from what the robots report."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from spine_lab.adapters.graph import Change, Closed, Joined
from spine_lab.adapters.robot import Entry, Reached, Result, Team
from spine_lab.team import events
from spine_lab.team.generation.plan import Plan, Situation
from spine_lab.team.roster import Member


class Clarification(NamedTuple):
    """A robot's question about a subtask, and the user's reply."""

    question: str
    reply: str


class Coordinator:
    """For the mission that has some `stamp`.

    All that it knows follows from events, so that a journal can bring it back. `record` takes each
    before it has any effect.
    """

    def __init__(
        self, team: Team, text: str, stamp: float, record: Callable[[events.Event], None]
    ) -> None:
        self._team, self._record = team, record
        graph, start = team.prior.copy(), team.prior.location or team.prior.names("region")[0]
        self.members = {
            robot.capabilities.name: Member(robot, graph[start]["coords"], stamp, team.now())
            for robot in team.robots
        }
        capabilities = {name: member.capabilities for name, member in self.members.items()}
        self.situation = Situation([text], graph, capabilities, dict.fromkeys(self.members, start))
        self.in_contact: set[str] = set()
        self.questions: list[Result] = []
        self.clarifications: dict[str, Clarification] = {}
        """By subtask id, the latest question that a robot asked about it, with the reply."""
        self.failures: dict[str, dict[str, str]] = defaultdict(dict)
        """By subtask and robot, why that robot is not to try it again."""
        self.road_changes = self.numbered = self.confirmed = 0
        """Counts: of roads that opened or closed, of assignments, and of requests confirmed."""
        self._news: list[Change] = []
        self._rerouted: set[str] = set()
        """Subtasks whose road was found closed once, which is not held against the robot."""
        self._question = ""

    def listen(self) -> bool:
        """Take in the robots' reports, and say whether any calls for a new plan."""
        now, is_news = self._team.now(), False
        for name, member in self.members.items():
            notice = member.notice
            for entry in member.listen(now):
                is_news |= self.record(self._event_of(name, entry))
            if member.notice not in (notice, ""):
                self.record(events.Said(kind="notice", text=f"{name}: {member.notice}"))
            able, is_lost = member.capabilities, member.is_overdue(now)
            if is_lost:
                able, member.queue = able.model_copy(update={"functions": (), "mending": ()}), []
            if able != self.situation.team[name]:
                is_news |= self.record(events.Able(robot=able, is_lost=is_lost))
        heard = {name for name, member in self.members.items() if member.is_in_contact(now)}
        is_news, self.in_contact = is_news or bool(heard - self.in_contact), heard
        return is_news

    def learn(self, changes: Iterable[Change]) -> None:
        """Take in what no robot of the team has seen, and pass it on to them."""
        for change in changes:
            if change not in self._news:
                self.record(events.Learned(robot="", change=change))

    def adopt(self, plan: Plan) -> None:
        """Make a plan the one that stands."""
        old, results = self.situation.plan, self.situation.results
        before, ids = set(old.subtasks), {subtask.id for subtask in plan.subtasks}
        new = [subtask for subtask in plan.subtasks if subtask not in before]
        dropped = [s.id for s in old.subtasks if s.id not in ids and s.id not in results]
        if new or dropped or plan.labels != old.labels:
            self._record(events.Planned(subtasks=new, dropped=dropped, labels=plan.labels))
        self.situation.plan = plan

    def send(self, halt: bool) -> None:
        """Send every robot its orders."""
        for member in self.members.values():
            member.send(self._team.now(), self.situation.plan.labels, self._news, halt)

    def record(self, event: events.Event) -> bool:
        """Take in an event, and say whether it calls for a new plan."""
        self._record(event)
        return self._apply(event)

    def recall(self, event: events.Event) -> None:
        """Take in an event from the journal."""
        self._apply(event)
        match event:
            case (
                events.Learned(robot=name)
                | events.Visited(robot=name)
                | events.Tried(result=Result(robot=name))
            ) if name:
                self.members[name].entries += 1
            case events.Able(robot=robot, is_lost=is_lost):
                member = self.members[robot.name]
                member.capabilities, member.queue = robot, [] if is_lost else member.queue
            case events.Planned():
                wanted = {s.id: s for s in (*self.situation.plan.subtasks, *event.subtasks)}
                subtasks = [s for s in wanted.values() if s.id not in event.dropped]
                self.situation.plan = Plan(subtasks=subtasks, labels=event.labels)

    def _event_of(self, name: str, entry: Entry) -> events.Event:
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
            case events.Learned(change=change):
                self._news.append(change)
                self.road_changes += isinstance(change, Closed | Joined)
                return situation.graph.apply(change)
            case events.Assigned(queue=queue):
                self.members[event.robot].queue = list(queue)
                self.numbered = max([self.numbered, *(a.number for a in queue)])
            case events.Tried():
                self._weigh(event.result)
            case events.Able(robot=robot):
                if set(robot.functions) > set(situation.team[robot.name].functions):
                    for reasons in self.failures.values():
                        reasons.pop(robot.name, None)
                situation.team[robot.name] = robot
            case events.Said():
                self._heed(event)
        return isinstance(event, events.Tried | events.Able)

    def _weigh(self, result: Result) -> None:
        situation = self.situation
        if not result.robot:
            situation.results[result.subtask] = result
            return
        member = self.members[result.robot]
        holds = any(a.subtask.holds for a in member.queue if a.number == result.number)
        member.queue = [a for a in member.queue if a.number != result.number]
        if result.success:
            situation.results[result.subtask] = result
            (situation.relays.add if holds else situation.relays.discard)(result.robot)
        elif result.asks:
            self.questions.append(result)
        elif result.no_route and result.subtask not in self._rerouted:
            self._rerouted.add(result.subtask)
        elif not result.is_cut_short:
            self.failures[result.subtask][result.robot] = result.text

    def _heed(self, said: events.Said) -> None:
        match said.kind:
            case "amendment":
                self.situation.requests.append(said.text)
            case "question":
                self._question = said.text
            case "reply" if said.subtask:
                question = self.questions.pop(0).text
                self.clarifications[said.subtask] = Clarification(question, said.text)
            case "reply":
                self.situation.replies.append((self._question, said.text))
            case "confirmation":
                self.confirmed = len(self.situation.requests)
