"""Carries out the cycles, edits and steps of a case. Each is journalled before it counts."""

from functools import partial
from pathlib import Path

from spine_lab.adapters import Reply, Step
from spine_lab.adapters.connection import Connection
from spine_lab.debug.briefing import Briefing, Chooser
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.edits import Edit, current_text
from spine_lab.debug.events import Diagnosed, Edited, Event, Observed, Performed, Proposal, Written
from spine_lab.debug.examination import Examination
from spine_lab.debug.history import History
from spine_lab.debug.memory import Memory
from spine_lab.debug.triage import consult
from spine_lab.debug.triage.decision import Decision, to_proposal
from spine_lab.debug.triage.model_context import model_context
from spine_lab.devices.findings import Id
from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal
from spine_lab.engine.model import ModelSession
from spine_lab.profile import save_bindings


class CaseRunner(Examination):
    """An examination with a journal. It first completes any edit that a kill cut short."""

    def __init__(
        self,
        folder: Path,
        rig: Connection,
        journal: Journal[Event],
        model_session: ModelSession | None,
        chooser: Chooser | None,
    ) -> None:
        super().__init__(folder, rig)
        self.journal, self._model_session, self._chooser = journal, model_session, chooser
        self.secrets.remember()
        if isinstance(pending := self.history.last(Edited, Written), Edited):
            if self.workspace.digest(pending.edit.file) == pending.before:
                self.workspace.write(pending.edit.file, self._result(pending.edit))
            journal.append(Written())

    @property
    def history(self) -> History:
        """The case so far."""
        return History(self.journal.events())

    def verify(self) -> None:
        """Run a cycle and diagnose it."""
        self._cycle()
        self.settle()

    def settle(self) -> None:
        """Undo the reverts that did not help, then diagnose the last cycle."""
        while self._review_a_trial():
            self._cycle()
        history = self.history
        if (observed := history.last(Observed)) is None:
            return
        diagnosed = self.diagnose(observed, history)
        if self._model_session and diagnosed.ledger:
            diagnosed = self._consult(self._model_session, observed, diagnosed)
        if self._chooser and diagnosed.ledger:
            diagnosed = Briefing(self.evidence(observed), history, diagnosed).put_to(self._chooser)
        if diagnosed.ruled_out and observed.is_cycle:
            self.put_back_trials()
        self.journal.append(diagnosed)

    def model_context(self, observed: Observed, diagnosed: Diagnosed) -> dict[str, str]:
        """Return what an agent may read about an observation."""
        incidents = Memory(self.folder).fixes_of([suspect.id for suspect in diagnosed.suspects])
        return model_context(self.evidence(observed), self.history, diagnosed, incidents)

    def vet(self, observed: Observed, diagnosed: Diagnosed, decision: Decision) -> Proposal | None:
        """Turn an agent's decision into a proposal, or raise Refused."""
        return to_proposal(decision, self.evidence(observed), self.history, diagnosed)

    def record(self, observed: Observed, context: CheckContext) -> None:
        """Journal an observation, and the bindings that it changed."""
        for rebound in context.rebound:
            self.journal.append(rebound)
        if context.rebound:
            save_bindings(self.folder, context.bindings)
        self.journal.append(observed)

    def carry_out(self, proposal: Proposal) -> bool:
        """Put a proposal to the operator and act on it, or say that it still stands."""
        if proposal.edit and self._approves(f"{proposal.text} Why: {proposal.why}.", proposal.edit):
            self.edit(proposal.edit, proposal.cause, proposal.is_trial)
            self.verify()
            return True
        if proposal.verb == "edit":
            return False
        step = Step(proposal.verb, proposal.target, proposal.text, tuple(proposal.answers))
        if reply := self.rig.operator.perform(step):
            self.reply(proposal, reply)
        return reply is not None

    def reply(self, proposal: Proposal, reply: Reply) -> None:
        """Take the operator's reply. Only a step that was done can have changed the rig."""
        self.journal.append(Performed(proposal=proposal, done=reply.done, answer=reply.answer))
        if reply.done and proposal.kind == "step":
            self._cycle()
        self.settle()

    def edit(self, edit: Edit, cause: Id, is_trial: bool, undoes: int | None = None) -> None:
        """Make an edit. The journal has it first, so that a kill cannot lose its undo."""
        text = self._result(edit)
        self.journal.append(
            Edited(
                number=len(self.history.all(Edited)) + 1,
                edit=edit,
                cause=cause,
                before=self.workspace.digest(edit.file),
                is_trial=is_trial,
                undoes=undoes,
            )
        )
        self.workspace.write(edit.file, text)
        self.journal.append(Written())

    def put_back_trials(self) -> None:
        """Undo every edit that was made on suspicion, and was not seen to help."""
        history = self.history
        for trial in reversed(history.standing_edits()):
            if trial.is_trial and not history.helped(trial):
                self._reverse(trial)

    def _consult(
        self, model_session: ModelSession, observed: Observed, built_in: Diagnosed
    ) -> Diagnosed:
        """Return the diagnosis with a model's proposal in place of the built-in one."""
        vet = partial(self.vet, observed, built_in)
        proposal, record = consult(
            model_session, self.model_context(observed, built_in), vet, self.secrets.hide
        )
        self.journal.append(record)
        gave_up = (
            []
            if proposal or record.error
            else [f"{record.model} proposes nothing: {record.verdict}"]
        )
        return built_in.model_copy(update={"proposal": proposal, "ruled_out": gave_up})

    def _cycle(self) -> None:
        self.record(*self.look(self.history.seal, with_motion=True))

    def _review_a_trial(self) -> bool:
        """Make one edit toward the fewest reverts that work, or say that none is left to make.

        Once the rig works, each revert that was not seen to matter is put back in turn. If the
        rig then fails, it mattered, and is made again.
        """
        history = self.history
        if not isinstance(observed := history.last(Observed, Performed), Observed):
            return False
        if not observed.is_cycle:
            return False
        if observed.passed:
            for trial in sorted(history.standing_edits(), key=lambda e: history.inverse_of(e).line):
                if trial.is_trial and not history.helped(trial) and self._reverse(trial):
                    return True
            return False
        change = history.last(Edited, Performed)
        if isinstance(change, Edited) and change.is_trial and change.undoes:
            return not history.failing_before(change) and self._reverse(change)
        return False

    def _result(self, edit: Edit) -> str:
        return edit.result(current_text(self.workspace, edit.file), self.secrets)

    def _reverse(self, trial: Edited) -> bool:
        """Put a change back, or take it back once more, if that still fits and is approved."""
        edit, undoes = self.history.inverse_of(trial), None if trial.undoes else trial.number
        try:
            self._result(edit)
        except InputError:
            return False
        text = (
            "Undo an edit that may not be needed." if undoes else "That edit was needed after all."
        )
        if is_approved := self._approves(text, edit):
            self.edit(edit, trial.cause, is_trial=True, undoes=undoes)
        return is_approved

    def _approves(self, text: str, edit: Edit) -> bool:
        return self.rig.operator.confirm(f"{text}\n\n{edit.diff()}\n\nMake this edit?")
