"""A robot's persistent state, as an event log. With a file, it survives a restart."""

import math
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.graph_changes import Change
from spine_lab.adapters.robot import Entry, Reached, Result
from spine_lab.engine.journal import Journal


class Restarted(BaseModel):
    """The autonomy server was started again."""

    event: Literal["restarted"] = "restarted"


class Enlisted(BaseModel):
    """The robot joined a mission, whose coordinator already had `acknowledged` log entries."""

    event: Literal["enlisted"] = "enlisted"
    mission: float
    acknowledged: int


class Heard(BaseModel):
    """The robot received the coordinator's next graph change."""

    event: Literal["heard"] = "heard"
    change: Change


class Begun(BaseModel):
    """The robot started an assignment, which it must never run again."""

    event: Literal["begun"] = "begun"
    number: int


class Halted(BaseModel):
    """The robot was told to halt, in orders `sent` at that time. Older orders are ignored."""

    event: Literal["halted"] = "halted"
    sent: float


class Logged(BaseModel):
    """An entry to report to the coordinator."""

    event: Literal["logged"] = "logged"
    entry: Entry


LogbookEvent = Restarted | Enlisted | Heard | Begun | Halted | Logged

LOGBOOK_EVENTS: TypeAdapter[LogbookEvent] = TypeAdapter(
    Annotated[LogbookEvent, Field(discriminator="event")]
)


class Logbook:
    """One robot's state. Its graph and region carry over between missions; the rest resets."""

    def __init__(self, prior: SemanticGraph, region: str, path: Path | None = None) -> None:
        self.graph, self.region = prior.copy(), region
        self.mission, self.restarts, self.changes_received = -1.0, 0, 0
        self.is_halted, self.halted_at = False, -math.inf
        self.log: list[Entry] = []
        self.begun: set[int] = set()
        self.results: dict[int, Result] = {}
        self._known_changes: dict[Change, None] = {}
        """Every change applied to the graph, in order, from this robot or from others."""
        self._journal = Journal(path, LOGBOOK_EVENTS) if path else None
        stored = self._journal.events() if self._journal else []
        if stored:
            for event in stored:
                self._apply(event)
            self.write(Restarted())

    def write(self, event: LogbookEvent) -> None:
        """Append an event. It is on disk before it takes effect."""
        if self._journal:
            self._journal.append(event)
        self._apply(event)

    def log_entry(self, entry: Entry) -> None:
        """Log an entry, even one the graph already has, so the coordinator learns its names."""
        self.write(Logged(entry=entry))

    def _apply(self, event: LogbookEvent) -> None:
        match event:
            case Restarted():
                self.restarts += 1
            case Enlisted():
                here = Reached(region=self.region)
                # Pad the log, so that indices match a coordinator that has had an earlier logbook.
                self.log = [*[here] * event.acknowledged, *self._known_changes, here]
                self.mission, self.changes_received = event.mission, 0
                self.begun, self.results = set(), {}
                self.is_halted, self.halted_at = False, -math.inf
            case Halted():
                self.is_halted, self.halted_at = True, event.sent
            case Heard():
                self.changes_received += 1
                self._apply_change(event.change)
            case Begun():
                self.begun.add(event.number)
                self.is_halted = False
            case Logged(entry=entry):
                self.log.append(entry)
                if isinstance(entry, Result):
                    self.results[entry.number] = entry
                elif isinstance(entry, Reached):
                    self.region = entry.region
                else:
                    self._apply_change(entry)

    def _apply_change(self, change: Change) -> None:
        self._known_changes[change] = None
        self.graph.apply(change)
