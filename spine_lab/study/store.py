"""A study's folder: its journal, its models' replies, and copies of its worlds and rigs."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from spine_lab.engine.errors import InputError
from spine_lab.engine.folders import new_folder
from spine_lab.engine.journal import Journal

if TYPE_CHECKING:
    from spine_lab.study.inputs import Inputs

FILE, RECORDINGS, INPUTS = "trials.jsonl", "recordings", "files"
REAL = "real"
"""The `physics` label of a trial on a real rig."""

Recipe = dict[str, Any]
"""All that a trial's result depends on, as plain data."""

Status = Literal["scored", "failed", "unanswered"]
"""A trial `failed` if it crashed. It is `unanswered` if it was stopped from outside."""


class Planned(BaseModel, frozen=True):
    """The study now consists of these trials, in this order."""

    event: Literal["planned"] = "planned"
    keys: list[str]
    costs: dict[str, Any]
    outdated: list[str] = []
    """The keys whose rows so far no longer count, since a file that they read has changed."""


class Row(BaseModel, frozen=True):
    """The record of one finished trial."""

    event: Literal["trial"] = "trial"
    key: str
    status: Status
    error: str = ""
    labels: dict[str, Any]
    scores: dict[str, Any]
    versions: dict[str, str]
    recipe: Recipe = {}
    reads: dict[str, str] = {}
    """The hash of each file that the user's own code read, by its path."""


class Spent(BaseModel, frozen=True):
    """The cost of one model reply."""

    event: Literal["spent"] = "spent"
    usd: float


Event = Planned | Row | Spent

_EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])


class Store(Journal[Event]):
    """The journal of a study's folder."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / FILE, _EVENTS)

    @property
    def plan(self) -> Planned | None:
        """The latest plan."""
        return next((e for e in reversed(self.events()) if isinstance(e, Planned)), None)

    @property
    def spent_usd(self) -> float:
        """The total cost of all model replies."""
        return sum(event.usd for event in self.events() if isinstance(event, Spent))

    def latest(self) -> dict[str, Row]:
        """Return the latest row of each trial that has run and is not outdated, by its key."""
        rows = {}
        for event in self.events():
            if isinstance(event, Row):
                rows[event.key] = event
            elif isinstance(event, Planned):
                for key in event.outdated:
                    rows.pop(key, None)
        return rows

    def rows(self) -> list[Row]:
        """Return the rows of the latest plan in its order, then those from real rigs."""
        latest, plan = self.latest(), self.plan
        planned = [latest[key] for key in (plan.keys if plan else ()) if key in latest]
        return planned + [row for row in latest.values() if row.labels.get("physics") == REAL]

    def recording(self, key: str) -> Path:
        """Return the file of a trial's replies."""
        return self.path.parent / RECORDINGS / f"{key}.jsonl"

    def keep(self, inputs: "Inputs") -> None:
        """Store a world or a rig. Only the owner can read it, since a rig may hold secrets."""
        (self.path.parent / INPUTS).mkdir(mode=0o700, exist_ok=True)
        if not (folder := self.path.parent / INPUTS / inputs.digest).exists():
            with new_folder(folder) as draft:
                inputs.write(draft)

    def inputs(self, digest: str) -> "Inputs":
        """Return the world or the rig that a recipe's `files` names."""
        from spine_lab.study.inputs import Inputs  # It imports the twins, which no table needs.

        folder = self.path.parent / INPUTS / digest
        if not re.fullmatch(r"\w+", digest) or not folder.is_dir() or not any(folder.iterdir()):
            raise InputError(f"{folder}: the study's copy of a world or a rig is missing")
        return Inputs.of(max(folder.iterdir()))


def own_code(recipe: Recipe) -> set[str]:
    """Name the user's own functions and classes that a trial runs."""
    return set(
        re.findall(r'"own code (\S+) ', json.dumps([recipe.get("agent"), recipe.get("faults")]))
    )
