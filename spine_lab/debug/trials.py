"""Edits that are made on suspicion: each lasts one cycle, unless it is shown to be needed."""

from contextlib import suppress

from spine_lab.debug.analysts.software import change_id
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.edits import Edit, last_line_first
from spine_lab.debug.events import (
    Observed,
    Proposal,
    Tried,
)
from spine_lab.debug.narrowing import narrow
from spine_lab.debug.originals import on_trial
from spine_lab.debug.recorder import CaseRecorder
from spine_lab.debug.verify.pipeline import Pipeline
from spine_lab.devices.findings import Id, failures
from spine_lab.engine.errors import InputError
from spine_lab.profile.software import Software


class _InconclusiveError(Exception):
    """A trial's cycle did not run, or met a fault of the hardware. It has what `look` gave."""


def _passes(observed: Observed) -> set[Id]:
    return {finding.id for finding in observed.findings if finding.status == "passed"}


class Trials:
    """The trials of one case."""

    def __init__(self, case: CaseRecorder) -> None:
        self._case = case

    def run(self, proposal: Proposal) -> None:
        """Try some edits: alone, then with earlier ones, as one fault may hide another."""
        assert proposal.edit
        earlier = [edit for edit in self._case.history.tried_edits() if edit != proposal.edit]
        try:
            if self._keep_what_is_needed(proposal, proposal.edits) or proposal.others:
                return
            if others := self._that_fit(earlier, beside=proposal.edit):
                self._keep_what_is_needed(proposal, [proposal.edit, *others])
        except _InconclusiveError as stopped:
            observed, context = stopped.args
            digests = Software(self._case.workspace, self._case.profile).digests()  # As put back.
            self._case.record(observed.model_copy(update={"digests": digests}), context)

    def review(self) -> None:
        """Once the rig works, try it without each revert that was made before the last repair."""
        for revert in reversed(self._case.history.standing_edits()):
            history = self._case.history
            if not (revert.is_trial and history.verified):
                continue
            lately = history.since_the_last_repair()
            is_shown = revert in lately.events and history.helped(revert)
            if is_shown or history.inverse_of(revert) in lately.tried_edits():
                continue
            if undo := self._case.approved_undo(
                revert, "Try without an edit that may not be needed."
            ):
                observed, context = self._look_with([undo])
                if observed.is_cycle and observed.passed:
                    self._case.edit(undo, revert.cause, is_trial=True, undoes=revert.number)
                    self._case.record(observed, context)
                else:
                    self._note([undo], observed)
                    with Pipeline(context, self._case.rig.operator) as pipeline:
                        pipeline.start("set_up")  # What the trial's set-up did outlasts its files.

    def undo_the_useless(self) -> None:
        """Undo each edit that stands on suspicion alone, as a stored case may have."""
        history = self._case.history
        for trial in reversed(history.standing_edits()):
            if not trial.is_trial or history.helped(trial):
                continue
            if undo := self._case.approved_undo(trial, "Undo an edit that has not helped."):
                self._case.edit(undo, trial.cause, is_trial=True, undoes=trial.number)

    def _keep_what_is_needed(self, proposal: Proposal, edits: list[Edit]) -> bool:
        """Try some edits, say whether they helped, and keep those that are shown to be needed.

        For that the failure must return with the user's own files, and go away once more.
        """
        before = self._case.history.last(Observed)
        wanted = _passes(self._try(edits))
        if not (cured := wanted & {f.id for f in failures(before.findings if before else [])}):
            return False
        needed = narrow(edits, lambda some: wanted <= _passes(self._try(some)))
        self._case.record(*self._case.run_cycle())
        without = self._case.history.cycles[-1]
        if without is not self._case.history.last(Observed) or _passes(without) >= cured:
            return True
        if failures(without.findings, "hardware"):
            return True
        observed, context = self._look_with(needed)
        if not cured <= _passes(observed):
            self._note(needed, observed)
            return True
        for edit in last_line_first(needed):
            cause = proposal.cause if edit == proposal.edit else change_id(edit)
            self._case.edit(edit, cause, is_trial=True)
        self._case.record(observed, context)
        return True

    def _look_with(self, edits: list[Edit]) -> tuple[Observed, CheckContext]:
        with on_trial(edits, self._case.folder, self._case.workspace, self._case.secrets):
            observed, context = self._case.run_cycle()
            # The user's own code may have raised an alarm, which the pipeline's start has cleared.
            if {found.aspect for found in failures(observed.findings, "hardware")} == {"alarm"}:
                return self._case.run_cycle()
            return observed, context

    def _try(self, edits: list[Edit]) -> Observed:
        """Run a cycle with some edits, and put the files back."""
        before = self._case.history.last(Observed)
        observed, context = self._look_with(edits)
        was_sound = not (before and failures(before.findings, "hardware"))
        if not observed.is_cycle or (was_sound and failures(observed.findings, "hardware")):
            raise _InconclusiveError(observed, context)
        self._note(edits, observed)
        return observed

    def _note(self, edits: list[Edit], observed: Observed) -> None:
        not_passed = [finding for finding in observed.findings if finding.status != "passed"]
        self._case.journal.append(
            Tried(edits=edits, not_passed=not_passed, seconds=observed.seconds)
        )

    def _that_fit(self, edits: list[Edit], beside: Edit) -> list[Edit]:
        """Return the edits that can still be made, and overlap no other."""
        taken = [beside, *(event.edit for event in self._case.history.standing_edits())]
        fitting: list[Edit] = []
        for edit in edits:
            with suppress(InputError):
                self._case.result(edit)
                if not any(edit.overlaps(other) for other in [*taken, *fitting]):
                    fitting.append(edit)
        return fitting
