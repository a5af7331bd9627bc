"""A case's events, and what follows from them. A case has no other state."""

from collections.abc import Iterator
from typing import TypeVar

from spine_lab.debug.edits import Edit
from spine_lab.debug.events import (
    Closed,
    Diagnosed,
    Edited,
    Event,
    Observed,
    Performed,
    Proposal,
)
from spine_lab.debug.findings import failures

E = TypeVar("E", bound=Event)


class History:
    """Events, oldest first."""

    def __init__(self, events: list[Event]) -> None:
        self.events = events

    def all(self, kind: type[E]) -> list[E]:
        """Return the events of one kind."""
        return [event for event in self.events if isinstance(event, kind)]

    def last(self, *kinds: type[E]) -> E | None:
        """Return the latest event that is of any of `kinds`."""
        return next((event for event in reversed(self.events) if isinstance(event, kinds)), None)

    @property
    def cycles(self) -> list[Observed]:
        """The verification cycles."""
        return [event for event in self.all(Observed) if event.is_cycle]

    @property
    def seal(self) -> str:
        """The seal of the profile that the case is pinned to."""
        return next((event.seal for event in self.all(Observed) if event.seal), "")

    @property
    def proposal(self) -> Proposal | None:
        """The proposal that still awaits a reply."""
        latest = self.last(Diagnosed, Performed, Edited, Observed)
        return latest.proposal if isinstance(latest, Diagnosed) else None

    @property
    def verified(self) -> Observed | None:
        """The cycle that passed after the last change, if there is one."""
        latest = self.last(Observed, Performed, Edited)
        is_proof = isinstance(latest, Observed) and latest.is_cycle and latest.passed
        return latest if isinstance(latest, Observed) and is_proof else None

    @property
    def closed(self) -> bool:
        """Whether the case was closed, and nothing has happened to the rig since."""
        return isinstance(self.last(Closed, Observed, Edited), Closed)

    @property
    def operator_actions(self) -> int:
        """How many steps and questions the operator was asked for."""
        return sum(event.proposal.kind != "edit" for event in self.all(Performed))

    def standing_edits(self) -> list[Edited]:
        """Return the edits that were made and not undone."""
        edits = self.all(Edited)
        undone = {event.undoes for event in edits}
        return [event for event in edits if event.undoes is None and event.number not in undone]

    def inverse_of(self, edited: Edited) -> Edit:
        """Return the edit that undoes another, at the line to which later ones have moved it."""
        line = edited.edit.line
        for later in (event.edit for event in self.all(Edited)[edited.number :]):
            if later.file == edited.edit.file and later.line < line:
                line += len(later.new) - len(later.old)
        return edited.edit.inverse().model_copy(update={"line": line})

    def around(self, change: Event) -> tuple[set[str], set[str] | None]:
        """Return the ids of what failed just before a change, and just after if that is known."""
        at = next(index for index, event in enumerate(self.events) if event is change)
        before = History(self.events[:at]).last(Observed)
        after = next(iter(History(self.events[at:]).all(Observed)), None)
        return _failed(before), _failed(after) if after else None

    def fixes(self) -> Iterator[tuple[str, str]]:
        """Yield the cause and the repair, in words, of each repair that made a failure go away."""
        for edited in self.standing_edits():
            yield edited.cause, edited.edit.diff()
        for event in self.all(Performed):
            if event.done and event.proposal.kind == "step":
                before, after = self.around(event)
                if after is not None and before - after:
                    yield event.proposal.cause, f"{event.proposal.verb} {event.proposal.target}"


def _failed(observed: Observed | None) -> set[str]:
    return {finding.id for finding in failures(observed.findings if observed else [])}
