"""Diagnoses each cycle of a case, and carries out what is proposed."""

from functools import partial
from pathlib import Path

from spine_lab.adapters import Reply, Step
from spine_lab.adapters.connection import Connection
from spine_lab.debug import help_request
from spine_lab.debug.briefing import Briefing, Chooser
from spine_lab.debug.events import (
    Diagnosed,
    Event,
    Observed,
    Performed,
    Proposal,
)
from spine_lab.debug.journals import HELP_REQUEST
from spine_lab.debug.memory import Memory
from spine_lab.debug.recorder import CaseRecorder
from spine_lab.debug.triage import consult
from spine_lab.debug.triage.decision import Decision, to_proposal
from spine_lab.debug.triage.model_context import model_context
from spine_lab.debug.trials import Trials
from spine_lab.engine import files
from spine_lab.engine.journal import Journal
from spine_lab.engine.model import ModelSession


class CaseRunner(CaseRecorder):
    """Has the built-in diagnoser, a model or the user's own function propose what is next."""

    def __init__(
        self,
        folder: Path,
        rig: Connection,
        journal: Journal[Event],
        model_session: ModelSession | None,
        chooser: Chooser | None,
        hint: bool = True,
    ) -> None:
        super().__init__(folder, rig, journal)
        self._model_session, self._chooser, self._hint = model_session, chooser, hint
        self.trials = Trials(self)

    def verify(self) -> None:
        """Run a cycle and diagnose it."""
        self.cycle()
        self.settle()

    def settle(self) -> None:
        """Undo the reverts that a later repair has made needless, then diagnose the last cycle."""
        self.trials.review()
        history = self.history
        if (observed := history.last(Observed)) is None:
            return
        diagnosed = self.diagnose(observed, history)
        if self._model_session and diagnosed.ledger:
            diagnosed = self._consult(self._model_session, observed, diagnosed)
        elif not (self._hint or self._chooser):
            diagnosed = diagnosed.model_copy(update={"proposal": None, "ruled_out": []})
        if self._chooser and diagnosed.ledger:
            diagnosed = Briefing(self.evidence(observed), history, diagnosed).put_to(self._chooser)
        if diagnosed.ruled_out and observed.is_cycle:
            self.trials.undo_the_useless()
        path = self.journal.path.with_name(HELP_REQUEST)
        if help_request.is_needed(diagnosed):
            text = help_request.help_request(self.evidence(observed), history, diagnosed)
            files.write_text(path, text)
        else:
            path.unlink(missing_ok=True)
        self.journal.append(diagnosed)

    def model_context(self, observed: Observed, diagnosed: Diagnosed) -> dict[str, str]:
        """Return what an agent may read about an observation."""
        memory, hint = Memory(self.folder), diagnosed if self._hint else None
        causes = [suspect.id for suspect in hint.suspects] if hint else list(memory.counts())
        return model_context(self.evidence(observed), self.history, hint, memory.fixes_of(causes))

    def vet(self, observed: Observed, diagnosed: Diagnosed, decision: Decision) -> Proposal | None:
        """Turn an agent's decision into a proposal, or raise Refused."""
        return to_proposal(decision, self.evidence(observed), self.history, diagnosed)

    def carry_out(self, proposal: Proposal) -> bool:
        """Put a proposal to the operator and act on it, or say that it still stands."""
        if proposal.edit and self.approves(f"{proposal.text} Why: {proposal.why}.", proposal.diff):
            self.apply(proposal)
            return True
        if proposal.verb == "edit":
            return False
        step = Step(proposal.verb, proposal.target, proposal.text, tuple(proposal.answers))
        if reply := self.rig.operator.perform(step):
            self.reply(proposal, reply)
        return reply is not None

    def apply(self, proposal: Proposal) -> None:
        """Make a proposed edit and run a cycle or, if it is made on suspicion, put it on trial."""
        assert proposal.edit
        if proposal.is_trial:
            self.trials.run(proposal)
        else:
            self.edit(proposal.edit, proposal.cause, is_trial=False)
            self.cycle()
        self.settle()

    def reply(self, proposal: Proposal, reply: Reply) -> None:
        """Take the operator's reply. Only a step that was done can have changed the rig."""
        self.journal.append(Performed(proposal=proposal, done=reply.done, answer=reply.answer))
        if reply.done and proposal.kind == "step":
            self.cycle()
        self.settle()

    def _consult(
        self, model_session: ModelSession, observed: Observed, built_in: Diagnosed
    ) -> Diagnosed:
        """Return the diagnosis with a model's proposal in place of the built-in one."""
        vet = partial(self.vet, observed, built_in)
        proposal, record = consult(
            model_session, self.model_context(observed, built_in), vet, self.secrets.redact
        )
        self.journal.append(record)
        gave_up = (
            []
            if proposal or record.error
            else [f"{record.model} proposes nothing: {record.verdict}"]
        )
        return built_in.model_copy(update={"proposal": proposal, "ruled_out": gave_up})
