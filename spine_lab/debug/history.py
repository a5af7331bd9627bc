"""A case's events, and what follows from them. A case has no other state."""

from collections.abc import Iterator
from typing import TypeVar

from spine_lab.debug.edits import Edit
from spine_lab.debug.events import (
    Closed,
    ClosedOut,
    Consulted,
    Diagnosed,
    Edited,
    Event,
    Handled,
    Mended,
    Observed,
    Performed,
    Proposal,
    Retried,
    Tried,
)
from spine_lab.devices.findings import Id, failures
from spine_lab.engine.model import Usage

E = TypeVar("E", bound=Event)


class History:
    """Events, oldest first."""

    def __init__(self, events: list[Event]) -> None:
        self.events = events

    def __repr__(self) -> str:
        return f"<History: {', '.join(event.event for event in self.events) or 'empty'}>"

    def all(self, kind: type[E]) -> list[E]:
        """Return the events of one kind."""
        return [event for event in self.events if isinstance(event, kind)]

    def last(self, *kinds: type[E]) -> E | None:
        """Return the latest event that is of any of `kinds`."""
        return next((event for event in reversed(self.events) if isinstance(event, kinds)), None)

    def after(self, event: Event) -> "History":
        """Return the events that follow one."""
        return History(self.events[self._index(event) + 1 :])

    def before(self, event: Event) -> "History":
        """Return the events that come before one."""
        return History(self.events[: self._index(event)])

    def since_the_last_retry(self) -> "History":
        """Return the events whose refusals and failed repairs still count against a proposal."""
        return self.after(retried) if (retried := self.last(Retried)) else self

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
        latest = self.last(Diagnosed, Performed, Edited, Observed, Tried)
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
    def is_open(self) -> bool:
        """Whether the case has begun, and is neither closed nor stored."""
        return bool(self.events) and not (self.closed or self.last(ClosedOut))

    @property
    def can_retry(self) -> bool:
        """Whether something was refused, undone or no help, and could be offered again."""
        lately = self.since_the_last_retry()
        steps = [e for e in lately.all(Performed) if e.proposal.kind != "question" or not e.done]
        return (
            self.is_open
            and not self.verified
            and (
                any(not (event.done and lately.helped(event)) for event in steps)
                or any(event.undoes and not event.is_trial for event in lately.all(Edited))
            )
        )

    @property
    def has_seen_a_fault_come_and_go(self) -> bool:
        """Whether an intermittent fault has been seen, so that a short cycle proves too little."""
        return any(
            observed.watched_s or failed.aspect in ("steady", "attached")
            for observed in self.all(Observed)
            for failed in failures(observed.findings)
        )

    @property
    def machine_s(self) -> float:
        """The seconds that checks, cycles and watches have taken."""
        timed = (e for e in self.events if isinstance(e, Observed | Tried | Closed))
        return sum(event.seconds for event in timed)

    @property
    def operator_actions(self) -> int:
        """How many steps and questions the operator was asked for."""
        return sum(event.proposal.kind != "edit" for event in self.all(Performed))

    @property
    def usage(self) -> Usage:
        """What models have used on the case."""
        return sum((event.usage for event in self.all(Consulted)), Usage())

    @property
    def model_error(self) -> str:
        """Why a model gave no answer about the last observation, if it gave none."""
        latest = self.last(Consulted, Observed)
        return latest.error if isinstance(latest, Consulted) else ""

    def standing_edits(self) -> list[Edited]:
        """Return the edits that were made and not undone."""
        edits = self.all(Edited)
        undone = {event.undoes for event in edits}
        return [event for event in edits if event.undoes is None and event.number not in undone]

    def tried_edits(self) -> list[Edit]:
        """Return each edit that has been on trial, in the order in which they first were."""
        return list(dict.fromkeys(edit for event in self.all(Tried) for edit in event.edits))

    def steps_done(self) -> list[Proposal]:
        """Return the proposed repairs that the operator has reported done."""
        return [e.proposal for e in self.all(Performed) if e.done and e.proposal.kind == "step"]

    def own_steps(self) -> list[Handled]:
        """Return the repairs that the operator has made, other than those."""
        asked = {(step.verb, step.target) for step in self.steps_done()}
        repairs = (event for event in self.all(Handled) if event.done and event.verb != "inspect")
        return [event for event in repairs if (event.verb, event.part) not in asked]

    def changed_by_hand(self, observed: Observed) -> list[str]:
        """List the files that the next observation finds changed, though the case left them."""
        earlier = next((o for o in reversed(self.all(Observed)) if o.digests), None)
        if not (earlier and observed.digests):
            return []
        found = earlier.digests | observed.digests
        for event in reversed(self.after(earlier).all(Edited)):
            found[event.edit.file] = event.before
        return sorted(path for path, digest in earlier.digests.items() if found[path] != digest)

    def since_the_last_repair(self) -> "History":
        """Return the events after the latest step that was done, or edit that was not a trial."""
        for index, event in reversed(list(enumerate(self.events))):
            is_step = isinstance(event, Performed) and event.done and event.proposal.kind == "step"
            is_own = isinstance(event, Mended) and event.repair
            if is_step or is_own or (isinstance(event, Edited) and not event.is_trial):
                return History(self.events[index + 1 :])
        return self

    def inverse_of(self, edited: Edited) -> Edit:
        """Return the edit that undoes another, at the line to which later ones have moved it."""
        line, since = edited.edit.line, self.all(Edited)[edited.number :]
        undone = {event.undoes for event in since}
        for event in since:
            later = event.edit
            cancels_out = event.number in undone or (event.undoes or 0) > edited.number
            if later.file == edited.edit.file and later.line < line and not cancels_out:
                line += len(later.new) - len(later.old)
        return edited.edit.inverse().model_copy(update={"line": line})

    def failing_before(self, change: Event) -> set[Id]:
        """Return the ids of the checks that failed just before a change."""
        before = self.before(change).last(Observed)
        return {finding.id for finding in failures(before.findings if before else [])}

    def helped(self, change: Event) -> bool:
        """Say whether a check that failed just before a change passed just after it."""
        after = History(self.events[self._index(change) :]).all(Observed)[:1]
        passed = {f.id for observed in after for f in observed.findings if f.status == "passed"}
        return not passed.isdisjoint(self.failing_before(change))

    def fixes(self) -> Iterator[tuple[Id, str]]:
        """Yield the cause and the repair of each edit that stands, and each repair that helped."""
        for edited in self.standing_edits():
            yield edited.cause, edited.edit.diff()
        for event in self.all(Performed):
            is_step = event.done and event.proposal.kind == "step"
            if is_step and self._cured_something(event) and not self._came_back(event):
                yield event.proposal.cause, f"{event.proposal.verb} {event.proposal.target}"
        for mended in self.all(Mended):
            if mended.repair and not self._came_back(mended):
                yield mended.cause, mended.repair

    def _cured_something(self, change: Event) -> bool:
        """Say whether a check that failed just before a change passed when it was next run."""
        findings = (f for later in self.after(change).all(Observed) for f in later.findings)
        first: dict[Id, str] = {}
        for finding in (finding for finding in findings if finding.status != "blocked"):
            first.setdefault(finding.id, finding.status)
        return any(first.get(name) == "passed" for name in self.failing_before(change))

    def _came_back(self, change: Event) -> bool:
        """Say whether a part that failed before a change failed again in a later watch."""
        later = History(self.events[self._index(change) :]).all(Observed)[1:]
        again = {f.id.subject for o in later if o.watched_s for f in failures(o.findings)}
        return any(failed.subject in again for failed in self.failing_before(change))

    def _index(self, event: Event) -> int:
        return next(index for index, other in enumerate(self.events) if other is event)
