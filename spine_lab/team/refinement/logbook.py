"""All that a robot must not forget. With a file, it outlasts a restart."""

import math
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from spine_lab.adapters.graph import Change, SemanticGraph
from spine_lab.adapters.robot import Entry, Reached, Result
from spine_lab.engine.journal import Journal


class Restarted(BaseModel):
    """The autonomy server was started again."""

    event: Literal["restarted"] = "restarted"


class Enlisted(BaseModel):
    """It joined a mission, whose coordinator had so many entries from an earlier logbook."""

    event: Literal["enlisted"] = "enlisted"
    mission: float
    acknowledged: int


class Heard(BaseModel):
    """The coordinator's next change to the graph."""

    event: Literal["heard"] = "heard"
    change: Change


class Begun(BaseModel):
    """It started on an assignment, which it never does again."""

    event: Literal["begun"] = "begun"
    number: int


class Halted(BaseModel):
    """It was told to halt, in orders that were `sent` at some time. No older ones count."""

    event: Literal["halted"] = "halted"
    sent: float


class Logged(BaseModel):
    """Something for the coordinator."""

    event: Literal["logged"] = "logged"
    entry: Entry


Page = Restarted | Enlisted | Heard | Begun | Halted | Logged

PAGES: TypeAdapter[Page] = TypeAdapter(Annotated[Page, Field(discriminator="event")])


class Logbook:
    """Its graph and its region last from mission to mission. The rest starts afresh with each."""

    def __init__(self, prior: SemanticGraph, region: str, path: Path | None = None) -> None:
        self.graph, self.region = prior.copy(), region
        self.mission, self.restarts, self.news = -1.0, 0, 0
        self.is_halted, self.halted_at = False, -math.inf
        self.log: list[Entry] = []
        self.begun: set[int] = set()
        self.results: dict[int, Result] = {}
        self._known: dict[Change, None] = {}
        """All that its graph has gained, in order, from itself or from others."""
        self._journal = Journal(path, PAGES) if path else None
        if pages := self._journal and self._journal.events():
            for page in pages:
                self._read(page)
            self.write(Restarted())

    def write(self, page: Page) -> None:
        """Add a page. It is on the disk before it has any effect."""
        if self._journal:
            self._journal.append(page)
        self._read(page)

    def note(self, entry: Entry) -> None:
        """Log even what its own graph had, so that the names that it uses reach the coordinator."""
        self.write(Logged(entry=entry))

    def _read(self, page: Page) -> None:
        match page:
            case Restarted():
                self.restarts += 1
            case Enlisted():
                here = Reached(region=self.region)
                self.log = [*[here] * page.acknowledged, *self._known, here]
                self.mission, self.news, self.begun, self.results = page.mission, 0, set(), {}
                self.is_halted, self.halted_at = False, -math.inf
            case Halted():
                self.is_halted, self.halted_at = True, page.sent
            case Heard():
                self.news += 1
                self._learn(page.change)
            case Begun():
                self.begun.add(page.number)
                self.is_halted = False
            case Logged(entry=entry):
                self.log.append(entry)
                if isinstance(entry, Result):
                    self.results[entry.number] = entry
                elif isinstance(entry, Reached):
                    self.region = entry.region
                else:
                    self._learn(entry)

    def _learn(self, change: Change) -> None:
        self._known[change] = None
        self.graph.apply(change)
