"""The events of a case's journal. docs/cases.md describes them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from spine_lab.adapters.operator import COMPUTER, Verb
from spine_lab.debug.edits import Edit, as_diff
from spine_lab.devices.context import Rebound as Rebound
from spine_lab.devices.findings import Finding, Id
from spine_lab.engine.model import Usage

UNKNOWN = "unknown"
"""The kind of the cause that nobody has thought of."""


class Trace(BaseModel, frozen=True):
    """One channel of one side, as (seconds, value) pairs.

    A device that the pipeline holds has only two: before the pipeline, and after it.
    """

    side: str
    channel: str
    leader: list[tuple[float, float]]
    follower: list[tuple[float, float]]


class Suspect(BaseModel, frozen=True):
    """A possible cause, and how likely it is given all that has been seen."""

    id: Id
    part: str
    text: str
    probability: float


class Entry(BaseModel, frozen=True):
    """A line of the blocker ledger: failed findings, by id, under their likeliest cause."""

    cause: Suspect | None
    findings: list[Id]
    rivals: list[Suspect] = []
    """Other likely causes of them all, which nothing that was read tells from that one."""


class Proposal(BaseModel, frozen=True):
    """What to do next: one edit to a file, or one step or question about a part."""

    kind: Literal["edit", "step", "question"]
    verb: Verb | Literal["edit"]
    target: str
    text: str
    why: str
    cause: Id
    """The id of the likeliest cause that it bears on."""
    edit: Edit | None = None
    is_trial: bool = False
    """Whether the edit is made on suspicion, and kept only if it is shown to be needed."""
    others: list[Edit] = []
    """More edits to try along with it, which are then narrowed down."""
    answers: list[str] = []

    @property
    def edits(self) -> list[Edit]:
        """All of its edits."""
        return [self.edit, *self.others] if self.edit else []

    @property
    def diff(self) -> str:
        """Those, as a diff."""
        return as_diff(self.edits)

    @property
    def step_key(self) -> tuple[str, str]:
        """What tells one step from another, however either is worded: its verb and its part.

        The steps on the computer go by their causes.
        """
        return self.verb, self.cause if self.target == COMPUTER else self.target


class Opened(BaseModel, frozen=True):
    """A case began."""

    event: Literal["opened"] = "opened"
    rig: str


class Observed(BaseModel, frozen=True):
    """A verification cycle ran, or only the checks that need no motion did."""

    event: Literal["observed"] = "observed"
    is_cycle: bool
    findings: list[Finding]
    seal: str = ""
    digests: dict[str, str] = {}
    """Of the files that the pipeline loads, as they were at the start."""
    seconds: float = 0.0
    outputs: dict[str, str] = {}
    traces: list[Trace] = []
    pictures: dict[str, str] = {}
    """By camera: a PNG, in base 64."""
    watched_s: float = 0.0
    """How long the rig was then watched hands-free."""
    counts_before: dict[str, int] = {}
    counts_after: dict[str, int] = {}
    """By part: a number that changes whenever the computer loses it and finds it again."""

    def __repr__(self) -> str:
        lines = [f"{f.status} {f.id}: {f.evidence}" for f in self.findings if f.status != "passed"]
        return "\n".join([*lines, f"{len(self.findings) - len(lines)} checks passed."])

    @property
    def passed(self) -> bool:
        """Whether every check ran and passed."""
        return all(finding.status == "passed" for finding in self.findings)


class Diagnosed(BaseModel, frozen=True):
    """The diagnoser read the last observation. With no proposal, `ruled_out` says why not."""

    event: Literal["diagnosed"] = "diagnosed"
    ledger: list[Entry] = []
    suspects: list[Suspect] = []
    proposal: Proposal | None = None
    ruled_out: list[str] = []


class Consulted(BaseModel, frozen=True):
    """A model read the last observation. The diagnosis that follows has its proposal."""

    event: Literal["consulted"] = "consulted"
    model: str
    usage: Usage
    reports: dict[str, str]
    refusals: list[str]
    """The proposals that went back, each with the reason."""
    verdict: str
    error: str
    """Why there was no answer: an outage, a refusal, a spent budget."""


class Performed(BaseModel, frozen=True):
    """The operator replied to a proposal."""

    event: Literal["performed"] = "performed"
    proposal: Proposal
    done: bool
    answer: str = ""


class Handled(BaseModel, frozen=True):
    """The operator did something to a part, or looked at it, whether or not that was proposed."""

    event: Literal["handled"] = "handled"
    verb: Verb
    part: str
    done: bool = True
    answer: str = ""


class Mended(BaseModel, frozen=True):
    """Some failures are gone in the observation that follows, and no proposal did that."""

    event: Literal["mended"] = "mended"
    cause: Id
    text: str
    """The likeliest cause in words or, if none is known, the failure."""
    repair: str
    """Such as `reseat control_cable` or `edit launch.py`. It is empty if none is on record."""
    findings: list[Id]


class Retried(BaseModel, frozen=True):
    """The operator asked for all that was refused, undone or no help to be offered again."""

    event: Literal["retried"] = "retried"


class Tried(BaseModel, frozen=True):
    """A cycle ran with some edits, after which the files were put back."""

    event: Literal["tried"] = "tried"
    edits: list[Edit]
    not_passed: list[Finding]
    seconds: float


class Edited(BaseModel, frozen=True):
    """A file is about to change. `Written` follows once it has."""

    event: Literal["edited"] = "edited"
    number: int
    edit: Edit
    cause: Id
    before: str
    """The file's digest beforehand."""
    is_trial: bool = False
    undoes: int | None = None
    """The number of the edit that this one undoes."""


class Written(BaseModel, frozen=True):
    """The last edit is on disk."""

    event: Literal["written"] = "written"


class Closed(BaseModel, frozen=True):
    """The rig was verified to teleoperate."""

    event: Literal["closed"] = "closed"
    covered: list[str] = []
    not_covered: list[str] = []
    seconds: float = 0.0
    """Of the checks and the watch after the last cycle."""


class ClosedOut(BaseModel, frozen=True):
    """The case went into the incident memory. Nothing follows."""

    event: Literal["closed_out"] = "closed_out"
    resolved: bool


Event = (
    Opened
    | Rebound
    | Observed
    | Consulted
    | Diagnosed
    | Performed
    | Handled
    | Mended
    | Retried
    | Tried
    | Edited
    | Written
    | Closed
    | ClosedOut
)

EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
