"""A case: one broken rig, from the first cycle to the incident memory."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from spine_lab.adapters import Reply
from spine_lab.adapters.connection import Connectable
from spine_lab.adapters.operator import COMPUTER, VERBS
from spine_lab.debug.briefing import Chooser
from spine_lab.debug.case_runner import CaseRunner
from spine_lab.debug.case_status import case_status
from spine_lab.debug.closing import close
from spine_lab.debug.events import (
    ClosedOut,
    Diagnosed,
    Edited,
    Event,
    Handled,
    Observed,
    Opened,
    Retried,
)
from spine_lab.debug.examination import Examination
from spine_lab.debug.history import History
from spine_lab.debug.journals import Journals
from spine_lab.debug.memory import Memory
from spine_lab.debug.status import Status
from spine_lab.debug.triage.decision import Decision
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.journal import Journal
from spine_lab.engine.lock import locked
from spine_lab.engine.model import Budget, ModelChoice, ModelSession, open_model
from spine_lab.engine.progress import working
from spine_lab.profile import load_profile

MAX_REPAIRS = 60
"""How many proposals `auto` carries out before it stops."""


def check(rig: Connectable) -> Status:
    """Check a rig's links, devices and settings, without moving it or opening a case.

    Args:
        rig: A Twin or a Rig.

    Returns:
        A status that is `ready` if every check passed. Otherwise it names the likely causes.
    """
    with rig.connect() as connection, working("Checking the rig"):
        examination = Examination(rig.folder, connection)
        observed, _ = examination.look(pinned_seal="", with_motion=False)
        diagnosed = examination.diagnose(observed, History([observed]))
    return Status.of(
        observed, diagnosed.model_copy(update={"ruled_out": []}), ready=observed.passed
    )


class Case:
    """The latest case of a rig. It keeps nothing in memory, so any process can take it up."""

    def __init__(
        self,
        rig: Connectable,
        model: ModelChoice | None = None,
        budget: Budget | None = None,
        diagnoser: Chooser | None = None,
        hint: bool = True,
    ) -> None:
        """Load the rig's latest case. Nothing runs until you call `start` or `auto`.

        Args:
            rig: A Twin or a Rig.
            model: A language model, such as `claude`, to use in place of the built-in diagnoser.
            budget: The limits on the model's tokens and rounds, for each call of a method.
            diagnoser: Your own function from a Briefing to a proposal, in place of either.
            hint: Whether a model or an outside agent is shown the built-in diagnoser's ranking and
                proposal. With no hint and no model, only `propose` makes proposals.
        """
        if model and diagnoser:
            raise InputError("give a model or a diagnoser, not both")
        self.rig, self._diagnoser, self._hint = rig, diagnoser, hint
        self._model, self._budget = open_model(model) if model else None, budget or Budget()
        self.journals = Journals(rig.folder)

    @property
    def journal(self) -> Journal[Event]:
        """The latest case's journal. It is empty if no case has been started."""
        return self.journals.latest

    @property
    def history(self) -> History:
        """The events so far."""
        return History(self.journal.events())

    @property
    def status(self) -> Status:
        """The current status, read from the journal. Reading it runs nothing."""
        return case_status(self.rig.folder, self.journal)

    def start(self, afresh: bool = False) -> Status:
        """Open a new case or resume the open one, and run a cycle.

        Args:
            afresh: Store the open case as it is, and begin a new one.
        """
        if afresh and self.history.events:
            self.closeout()
        with self._runner(may_open=True) as runner:
            runner.verify()
            return self.status

    def after_fix(self, apply: bool = False) -> Status:
        """Run another cycle, to see whether a repair has worked.

        Args:
            apply: Make the proposed edit first. Otherwise the files are used as they are.
        """
        with self._runner() as runner:
            if apply:
                proposal = runner.history.proposal
                if proposal is None or proposal.edit is None:
                    raise InputError(f"no edit is proposed; {self._what_is_next()}")
                runner.apply(proposal)
            else:
                runner.verify()
            return self.status

    def proceed(self, *, done: bool = True, answer: str = "") -> Status:
        """Reply to the proposed step or question, and go on to the next.

        Args:
            done: Whether you did the step. False also rejects a proposed edit.
            answer: For a question, one of `status.next.answers`.
        """
        with self._runner() as runner:
            proposal = runner.history.proposal
            if proposal is None or (proposal.edit and done):
                raise InputError(f"no step awaits the operator; {self._what_is_next()}")
            if answer and proposal.answers:
                answer = choose(answer, proposal.answers, "answer")
            runner.reply(proposal, Reply(done, runner.secrets.redact(answer)))
            return self.status

    def retry(self) -> Status:
        """Allow proposals again that were rejected, were undone or did not help."""
        with self._runner() as runner:
            if not runner.history.can_retry:
                raise InputError("nothing has been refused, undone or done to no effect")
            runner.journal.append(Retried())
            if isinstance(runner.history.last(Observed, Edited), Edited):
                runner.cycle()
            runner.settle()
            return self.status

    def record_step(self, verb: str, part: str) -> Status:
        """Record a repair of your own, such as `reseat` on a cable, for the history and report."""
        parts = [*load_profile(self.rig.folder / "profile").parts, COMPUTER]
        step = Handled(
            verb=choose(verb.replace("-", "_"), VERBS, "verb"), part=choose(part, parts, "part")
        )
        with locked(self.rig.folder):
            if not self.history.is_open:
                raise InputError(f"{self.rig.folder}: no case is open; start one first")
            self.journal.append(step)
        return self.status

    def carry_out(self) -> Status:
        """Ask the operator to carry out the proposal. A twin's simulated operator always agrees."""
        with self._runner() as runner:
            if (proposal := runner.history.proposal) is None:
                raise InputError("nothing is proposed")
            runner.carry_out(proposal)
            return self.status

    def model_context(self) -> dict[str, str]:
        """Return, by path, all that an agent may read about the last cycle. Secrets are hidden."""
        with self._runner() as runner:
            return runner.model_context(*self._last_diagnosis())

    def propose(self, decision: Decision) -> Status:
        """Replace the proposal with an outside agent's edit or step, if it passes validation."""
        with self._runner() as runner:
            observed, diagnosed = self._last_diagnosis()
            proposal = runner.vet(observed, diagnosed, decision)
            runner.journal.append(
                diagnosed.model_copy(update={"proposal": proposal, "ruled_out": []})
            )
            return self.status

    def undo(self) -> Status:
        """Undo the latest edit that still stands. It is not proposed again until a `retry`."""
        with self._runner() as runner:
            if not (standing := runner.history.standing_edits()):
                raise InputError("this case has made no edit that could be undone")
            last = standing[-1]
            edit = runner.history.inverse_of(last)
            runner.edit(edit, last.cause, is_trial=False, undoes=last.number)
        return Status(note=f"Undid edit {last.number}:\n{edit.diff()}", can_retry=True)

    def finish(self) -> Status:
        """Close the case, if its last cycle passed and no fault shows in a hands-off watch."""
        with self._runner() as runner:
            close(runner)
            return self.status

    def auto(self) -> Status:
        """Start the case, and carry out proposals until it closes or nothing is left to try.

        On a real rig, you approve each edit and do each step. A twin simulates the operator.
        """
        with self._runner(may_open=True) as runner:
            runner.verify()
            for _ in range(MAX_REPAIRS):
                close(runner)
                if not ((proposal := runner.history.proposal) and runner.carry_out(proposal)):
                    return self.status
            close(runner)
            return self.status

    def closeout(self) -> Status:
        """End the case and store it. If it was closed, later cases learn from its repairs."""
        with locked(self.rig.folder):
            if not self.history.last(ClosedOut):
                with self._runner() as runner:
                    self._close_out(runner)
            return self.status

    @contextmanager
    def _runner(self, may_open: bool = False) -> Iterator[CaseRunner]:
        folder = self.rig.folder
        with self.rig.connect() as connection:
            model_session = ModelSession(self._model, self._budget) if self._model else None
            agent = model_session, self._diagnoser, self._hint
            runner = CaseRunner(folder, connection, self.journal, *agent)
            if may_open and runner.history.closed and not runner.history.last(ClosedOut):
                self._close_out(runner)
            if not runner.history.events or runner.history.last(ClosedOut):
                if not may_open:
                    raise InputError(f"{folder}: no case is open; begin with `debug start`")
                journal = self.journals.next
                journal.append(Opened(rig=runner.profile.identity.name))
                runner = CaseRunner(folder, connection, journal, *agent)
            yield runner

    def _close_out(self, runner: CaseRunner) -> None:
        resolved = runner.history.closed
        if not resolved:
            runner.trials.undo_the_useless()
        path = runner.journal.path
        incident = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
        fixes = list(runner.history.fixes()) if resolved else None
        Memory(self.rig.folder).store(incident, path.parent.name, fixes)
        runner.keep_private()
        runner.journal.append(ClosedOut(resolved=resolved))

    def _last_diagnosis(self) -> tuple[Observed, Diagnosed]:
        observed, diagnosed = self.history.last(Observed), self.history.last(Diagnosed)
        if not (observed and diagnosed and diagnosed.ledger):
            raise InputError("nothing has failed in the last cycle, so there is nothing to triage")
        return observed, diagnosed

    def _what_is_next(self) -> str:
        if (proposal := self.history.proposal) is None:
            return "run a cycle with `debug after-fix`, or close with `debug finish`"
        how = "debug after-fix --apply" if proposal.edit else "debug continue --done"
        return f"next is: {proposal.text} Then `{how}`"
