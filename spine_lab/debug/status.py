"""Where a rig stands, as every command reports it."""

import re
import textwrap
from typing import Any

from pydantic import BaseModel

from spine_lab.debug.events import Diagnosed, Entry, Observed, Proposal, Suspect
from spine_lab.devices.findings import Finding, Id, failures


class Status(BaseModel, frozen=True):
    """The result of `check`, or the current state of a case. Print it for a summary."""

    ready: bool = False
    """The last cycle passed, and nothing has changed since. After `check`: every check passed."""
    closed: bool = False
    """The rig has been verified to work, by a cycle and a hands-off watch."""
    findings: list[Finding] = []
    """The result of every check, passed or not."""
    ledger: list[Entry] = []
    """The failed checks, grouped under their most likely causes."""
    suspects: list[Suspect] = []
    """The possible causes, each with its `part`, `text` and `probability`."""
    next: Proposal | None = None
    """The proposed edit, step or question, with its `kind`, `verb`, `target`, `text` and `why`."""
    ruled_out: list[str] = []
    """If nothing is left to try: what passed, what was tried and what could not be checked."""
    outputs: dict[str, str] = {}
    """The end of each failed command's output, by command."""
    fixes: list[tuple[Id, str]] = []
    """Once it is closed: each cause, with its repair."""
    covered: list[str] = []
    """Once it is closed: what was verified."""
    not_covered: list[str] = []
    """Once it is closed: what could not be verified."""
    command: str | None = None
    """On a rig that was made from a command: that command, if the case has corrected it."""
    help_request: str | None = None
    """If a cause is unknown, or nothing is left to try: a file to paste into a forum."""
    can_retry: bool = False
    """Whether `retry` has something to offer: a proposal that was rejected, undone or no help."""
    note: str = ""

    @classmethod
    def of(cls, observed: Observed | None, diagnosed: Diagnosed | None, **rest: Any) -> "Status":
        """Return the status after an observation and its diagnosis."""
        diagnosed = diagnosed or Diagnosed()
        observed = observed or Observed(is_cycle=False, findings=[])
        failed = {finding.part for finding in failures(observed.findings, "terminal")}
        return cls(
            findings=observed.findings,
            outputs={name: text for name, text in observed.outputs.items() if name in failed},
            ledger=diagnosed.ledger,
            suspects=diagnosed.suspects,
            ruled_out=diagnosed.ruled_out,
            **rest,
        )

    @property
    def blockers(self) -> list[Finding]:
        """The checks that failed, and those that could not run for a reason of their own."""
        failed = failures(self.findings)
        blocked = [f for f in self.findings if f.status == "blocked"]
        unreadable = {f.evidence: f for f in blocked if f.analyst == "software"}
        return [*failed, *unreadable.values()] if failed else blocked

    @property
    def headline(self) -> str:
        """One sentence on where things stand."""
        if self.closed:
            has_leader = any(finding.id.kind == "follows" for finding in self.findings)
            return "Closed: the rig teleoperates." if has_leader else "Closed: the robot works."
        if self.ready:
            return f"Ready: all {len(self.findings)} checks passed."
        count = len(self.blockers)
        if count == 0:
            return "Not verified."
        return "Not ready: 1 blocker." if count == 1 else f"Not ready: {count} blockers."

    def groups(self) -> list[tuple[str, list[Finding]]]:
        """Return each likely cause as a sentence, with the blockers that it explains."""
        titles = {name: _title(entry) for entry in self.ledger for name in entry.findings}
        grouped: dict[str, list[Finding]] = {title: [] for title in titles.values()}
        for blocker in self.blockers:
            grouped.setdefault(titles.get(blocker.id, "Other failures"), []).append(blocker)
        return [(title, blockers) for title, blockers in grouped.items() if blockers]

    def __str__(self) -> str:
        lines = [self.headline]
        for title, blockers in self.groups():
            lines += [f"  {title}", *(f"    {b.id}: {b.evidence}" for b in blockers)]
        if self.next:
            answers = f" ({' / '.join(self.next.answers)})" if self.next.answers else ""
            lines += [f"Next: {self.next.text}{answers}", f"  Why: {self.next.why}."]
            if self.next.edit:
                lines.append(textwrap.indent(self.next.diff, "    "))
        if self.ruled_out:
            lines += ["Stopped: there is nothing more to try.", *(f"  {r}" for r in self.ruled_out)]
        if self.help_request:
            lines.append(f"To ask a forum or a model, there is a report in {self.help_request}")
        for title, sentences in (("Covered:", self.covered), ("Not covered:", self.not_covered)):
            if sentences:
                lines += [title, *(f"  {sentence}" for sentence in sentences)]
        if self.command and self.ready:
            lines += ["Your command, corrected:", textwrap.indent(self.command, "    ")]
        return "\n".join([*lines, self.note]).rstrip()

    __repr__ = __str__

    def as_json(self) -> dict[str, Any]:
        """Return what the command line prints with --json."""
        causes = {name: entry.cause for entry in self.ledger for name in entry.findings}
        proposal = self.next and {
            **self.next.model_dump(include={"kind", "verb", "target", "text", "why", "answers"}),
            "diff": self.next.diff if self.next.edit else None,
        }
        return {
            "ready": self.ready,
            "closed": self.closed,
            "blockers": [
                blocker.model_dump(include={"id", "part", "status", "evidence"})
                | {"cause": cause.text if (cause := causes.get(blocker.id)) else None}
                | {"probability": cause.probability if cause else None}
                for blocker in self.blockers
            ],
            "next": proposal,
            "suspects": [suspect.model_dump() for suspect in self.suspects],
            "ruled_out": self.ruled_out,
            "outputs": self.outputs,
            "fixes": [{"cause": cause, "repair": repair} for cause, repair in self.fixes],
            "covered": self.covered,
            "not_covered": self.not_covered,
            "command": self.command,
            "help_request": self.help_request,
            "can_retry": self.can_retry,
            "note": self.note,
        }


def _title(entry: Entry) -> str:
    if entry.cause is None:
        return "Cause unknown"
    said = ", or ".join(f"{s.text} ({s.probability:.0%})" for s in (entry.cause, *entry.rivals))
    return re.sub(r"^[a-z]+(?= )", lambda word: word[0].capitalize(), said)  # Not a file's name.
