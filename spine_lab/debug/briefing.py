"""What a diagnoser of your own is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass

from spine_lab.debug import playbook
from spine_lab.debug.analysts import causes_in
from spine_lab.debug.analysts.report import WORKSPACE, Evidence
from spine_lab.debug.events import Diagnosed, Edited, Performed, Proposal
from spine_lab.debug.history import History
from spine_lab.devices.findings import Finding, failures
from spine_lab.engine.errors import InputError

Chooser = Callable[["Briefing"], Proposal | None]
"""A diagnoser: it returns what to do next, or None to give up."""

_WHY = "the diagnoser chose it"


@dataclass(frozen=True)
class Briefing:
    """The last cycle, and all that can be done about it. Nothing in it can touch the rig."""

    evidence: Evidence
    history: History
    built_in: Diagnosed
    """What the built-in diagnoser makes of it."""

    @property
    def failed(self) -> list[Finding]:
        """The checks that failed, in the order in which they ran."""
        return failures(self.evidence.observed.findings)

    @property
    def corrections(self) -> list[Proposal]:
        """The edits that put right a setting which is known to be wrong."""
        return [c.as_edit(_WHY) for c in causes_in(self.evidence) if c.edit and c.part != WORKSPACE]

    @property
    def reverts(self) -> list[Proposal]:
        """The edits that each take back one other change since the rig last worked."""
        return [c.as_edit(_WHY) for c in causes_in(self.evidence) if c.edit and c.part == WORKSPACE]

    @property
    def steps(self) -> list[Proposal]:
        """Every step and question for the operator, in the playbook's order."""
        offered = playbook.offered(self.evidence)
        return [action.proposed(_WHY, action.cause) for action in offered]

    def steps_for(self, finding: Finding) -> list[Proposal]:
        """Return the repairs on each part that a finding depends on."""
        parts = self.evidence.profile.support(finding.part)
        return [step for step in self.steps if step.target in parts and step.kind == "step"]

    def tried(self, proposal: Proposal) -> int:
        """Count how often a proposal has been carried out, or refused, since any retry."""
        history = self.history.since_the_last_retry()
        if proposal.edit:
            made = sum(event.edit == proposal.edit for event in history.all(Edited))
            return made or int(proposal.edit in history.tried_edits())
        performed = history.all(Performed)
        return sum(event.proposal.step_key == proposal.step_key for event in performed)

    def put_to(self, chooser: Chooser) -> Diagnosed:
        """Return the diagnosis with a diagnoser's proposal in place of the built-in one."""
        if not isinstance(proposal := chooser(self), Proposal | None):
            raise InputError(
                "a diagnoser returns one of the briefing's corrections, reverts or steps, or "
                f"None; not {proposal!r:.80}"
            )
        gave_up = [] if proposal else ["The diagnoser proposes nothing."]
        return self.built_in.model_copy(update={"proposal": proposal, "ruled_out": gave_up})
