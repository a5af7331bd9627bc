"""What an agent did about a broken rig, in the terms in which any agent can be scored."""

from dataclasses import dataclass, field

from spine_lab.debug.edits import Edit
from spine_lab.debug.events import Diagnosed, Edited, Performed, Tried
from spine_lab.debug.history import History
from spine_lab.devices.findings import Id
from spine_lab.profile import Profile


@dataclass
class Attempt:
    """The counts that are scored. `closed` is the agent's own verdict that the rig works."""

    closed: bool = False
    cycles: int = 0
    machine_s: float = 0.0
    """The seconds spent on checks, and on running the rig's programs."""
    verbs: list[str] = field(default_factory=list)
    """The verb of each step and question that the operator was given."""
    edits: int = 0
    undone: int = 0
    """How many edits were taken back for good."""
    undos: list[Edit] = field(default_factory=list)
    """For each edit that stands, the one that would undo it."""
    first_blamed: list[str] = field(default_factory=list)
    """The part or file of each cause that it first named, the likeliest first."""
    last_blamed: set[str] = field(default_factory=set)
    """The part or file of each cause that it repaired, or still suspected at the end."""
    tokens: int = 0
    model_error: str = ""


def attempt_in(history: History, profile: Profile) -> Attempt:
    """Return what was done in a case, from its journal."""
    standing, diagnoses = history.standing_edits(), history.all(Diagnosed)
    steps = [event for event in history.all(Performed) if event.proposal.kind != "edit"]
    repairs = [event.proposal for event in steps if event.done and history.helped(event)]
    causes = [proposal.cause for proposal in repairs] + [event.cause for event in standing]
    trials = history.all(Tried)
    edits = {*history.tried_edits(), *(e.edit for e in history.all(Edited) if not e.undoes)}
    edits -= {history.inverse_of(event) for event in history.all(Edited)}
    return Attempt(
        closed=history.closed,
        cycles=len(history.cycles) + len(trials),
        machine_s=history.machine_s,
        verbs=[event.proposal.verb for event in steps],
        edits=len(edits),
        undone=len(edits - {event.edit for event in standing}),
        undos=[history.inverse_of(event) for event in standing],
        first_blamed=next(filter(None, (_blamed(d, profile) for d in diagnoses)), []),
        last_blamed={
            *(_site(cause, profile) for cause in causes),
            *(proposal.target for proposal in repairs),
            *(event.edit.file for event in standing),
            *(_blamed(diagnoses[-1], profile) if diagnoses else ()),
        },
        tokens=history.usage.tokens,
        model_error=history.model_error,
    )


def _blamed(diagnosed: Diagnosed, profile: Profile) -> list[str]:
    """Return the suspected parts and files, likeliest first. A failure with no cause is its own."""
    ranked = sorted(diagnosed.ledger, key=lambda e: -e.cause.probability if e.cause else 0)
    return [_site(e.cause.id if e.cause else e.findings[0], profile) for e in ranked]


def _site(name: Id, profile: Profile) -> str:
    """Return the part or the file that a cause or a finding is about."""
    if name.kind == "setting":
        return profile.configuration.settings[name.subject].file
    return name.subject
