"""Keeps the team's graph and results, from what the robots report."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from spine_lab.adapters.graph import Change, Closed, Joined
from spine_lab.adapters.robot import Entry, Reached, Result, Team
from spine_lab.team import events
from spine_lab.team.generation.plan import Situation
from spine_lab.team.generation.validation import NO_ROAD
from spine_lab.team.roster import Member


class Coordinator:
    """For the mission that `began` at some time. `record` takes each event."""

    def __init__(
        self, team: Team, text: str, began: float, record: Callable[[events.Event], None]
    ) -> None:
        self._team, self.record = team, record
        graph, start = team.prior.copy(), team.prior.location or team.prior.names("region")[0]
        self.members = {
            r.capabilities.name: Member(r, graph[start]["coords"], began) for r in team.robots
        }
        capabilities = {name: member.capabilities for name, member in self.members.items()}
        self.situation = Situation([text], graph, capabilities, dict.fromkeys(self.members, start))
        self.in_contact: set[str] = set()
        self.questions: list[Result] = []
        self.failures: dict[str, dict[str, str]] = defaultdict(dict)
        """By subtask and robot, why that robot is not to try it again."""
        self.road_changes = 0
        self._news: list[Change] = []
        self._rerouted: set[str] = set()
        """Subtasks whose road was found closed once, which is not held against the robot."""

    def listen(self) -> bool:
        """Take in the robots' reports, and say whether any calls for a new plan."""
        now, is_news = self._team.now(), False
        for name, member in self.members.items():
            for entry in member.listen(now):
                is_news |= self._take(name, entry)
            is_news |= self._update(name, member.is_overdue(now))
        heard = {name for name, member in self.members.items() if member.is_in_contact(now)}
        is_news, self.in_contact = is_news or bool(heard - self.in_contact), heard
        return is_news

    def learn(self, changes: Iterable[Change]) -> None:
        """Take in what no robot of the team has seen, and pass it on to them."""
        for change in changes:
            if change not in self._news:
                self._take("", change)

    def send(self, labels: Sequence[str]) -> None:
        """Send every robot its orders."""
        for member in self.members.values():
            member.send(self._team.now(), labels, self._news)

    def _update(self, name: str, is_lost: bool) -> bool:
        """Note what a robot can now do, and say whether that has changed."""
        member = self.members[name]
        able = member.capabilities
        if is_lost:
            able, member.queue = able.model_copy(update={"functions": ()}), []
        if able == self.situation.team[name]:
            return False
        self.situation.team[name] = able
        can = f"can now do: {', '.join(able.functions) or 'nothing'}"
        self.record(events.Said(kind="notice", text=f"{name} {'is lost' if is_lost else can}."))
        return True

    def _take(self, name: str, entry: Entry) -> bool:
        situation = self.situation
        if isinstance(entry, Reached):
            situation.regions[name] = situation.graph.resolve(entry.region)
            self.record(events.Visited(robot=name, region=situation.regions[name]))
            return False
        if not isinstance(entry, Result):
            self._news.append(entry)
            self.road_changes += isinstance(entry, Closed | Joined)
            self.record(events.Learned(robot=name, change=entry))
            return situation.graph.apply(entry)
        self.record(events.Tried(result=entry))
        member = self.members[name]
        holds = any(a.subtask.holds for a in member.queue if a.number == entry.number)
        member.queue = [a for a in member.queue if a.number != entry.number]
        if entry.success:
            situation.results[entry.subtask] = entry
            (situation.relays.add if holds else situation.relays.discard)(name)
        elif entry.asks:
            self.questions.append(entry)
        elif NO_ROAD not in entry.text or entry.subtask in self._rerouted:
            self.failures[entry.subtask][name] = entry.text
        else:
            self._rerouted.add(entry.subtask)
        return True
