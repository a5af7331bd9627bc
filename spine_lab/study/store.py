"""A study's folder: one journal of its plans, trials and spending, and its models' replies."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from spine_lab.engine.journal import Journal

FILE, RECORDINGS = "trials.jsonl", "recordings"
REAL = "real"
"""The `physics` label of a trial on a real rig."""

Status = Literal["scored", "failed", "unanswered"]
"""A trial `failed` if it crashed. It is `unanswered` if an API or the spending cap stopped it."""


class Planned(BaseModel, frozen=True):
    """The study now consists of these trials, in this order."""

    event: Literal["planned"] = "planned"
    keys: list[str]
    costs: dict[str, Any]


class Row(BaseModel, frozen=True):
    """The record of one finished trial."""

    event: Literal["trial"] = "trial"
    key: str
    status: Status
    error: str = ""
    labels: dict[str, Any]
    scores: dict[str, Any]
    versions: dict[str, str]
    recipe: dict[str, Any] = {}


class Spent(BaseModel, frozen=True):
    """The cost of one model reply."""

    event: Literal["spent"] = "spent"
    usd: float


Event = Planned | Row | Spent


class Store(Journal[Event]):
    """The journal of a study's folder."""

    def __init__(self, folder: Path) -> None:
        events: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
        super().__init__(folder / FILE, events)

    @property
    def plan(self) -> Planned | None:
        """The latest plan."""
        return next((e for e in reversed(self.events()) if isinstance(e, Planned)), None)

    @property
    def spent_usd(self) -> float:
        """The total cost of all model replies."""
        return sum(event.usd for event in self.events() if isinstance(event, Spent))

    def latest(self) -> dict[str, Row]:
        """Return the latest row of each trial that has ever run, by its key."""
        return {event.key: event for event in self.events() if isinstance(event, Row)}

    def rows(self) -> list[Row]:
        """Return the rows of the latest plan in its order, then those from real rigs."""
        latest, plan = self.latest(), self.plan
        planned = [latest[key] for key in (plan.keys if plan else ()) if key in latest]
        return planned + [row for row in latest.values() if row.labels.get("physics") == REAL]

    def recording(self, key: str) -> Path:
        """Return the file of a trial's replies."""
        return self.path.parent / RECORDINGS / f"{key}.jsonl"
