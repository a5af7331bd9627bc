"""Runs the cycles and makes the edits of a case. Each is journalled before it counts."""

import re
from pathlib import Path

from spine_lab.adapters.connection import Connection
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.edits import Edit, current_text
from spine_lab.debug.events import (
    Edited,
    Event,
    Observed,
    Written,
)
from spine_lab.debug.examination import Examination
from spine_lab.debug.history import History
from spine_lab.debug.known_good import mode_for_a_copy
from spine_lab.debug.memory import Memory
from spine_lab.debug.own_repairs import own_repairs
from spine_lab.devices.findings import Id, failures
from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal
from spine_lab.profile import save_bindings
from spine_lab.profile.software import Software


class CaseRecorder(Examination):
    """An examination with a journal. It first completes any edit that a kill cut short."""

    def __init__(self, folder: Path, rig: Connection, journal: Journal[Event]) -> None:
        super().__init__(folder, rig)
        self.journal = journal
        self.secrets.remember()
        if isinstance(pending := self.history.last(Edited, Written), Edited):
            if self.workspace.digest(pending.edit.file) == pending.before:
                pending.edit.make(self.workspace, self.secrets)
            journal.append(Written())
        self.keep_private()

    @property
    def history(self) -> History:
        """The case so far."""
        return History(self.journal.events())

    def cycle(self) -> None:
        """Run a cycle, and journal it."""
        observed, context = self.run_cycle()
        if self._may_have_met_a_dropout(observed):
            observed = self.watch(observed, context, self.profile.tolerances.watch_s)
        self.record(observed, context)

    def run_cycle(self) -> tuple[Observed, CheckContext]:
        """Run a cycle. Once a fault has come and gone, one that passes goes on to the watch."""
        observed, context = self.look(self.history.seal, with_motion=True)
        if observed.passed and self.history.has_seen_a_fault_come_and_go:
            observed = self.watch(observed, context, self.profile.tolerances.watch_s)
        return observed, context

    def record(self, observed: Observed, context: CheckContext) -> None:
        """Journal an observation, the bindings that it changed, and the operator's own repairs."""
        for mended in own_repairs(self.profile, self.history, observed):
            self.journal.append(mended)
        for rebound in context.rebound:
            self.journal.append(rebound)
        if context.rebound:
            save_bindings(self.folder, context.bindings)
        self.journal.append(observed)

    def edit(self, edit: Edit, cause: Id, is_trial: bool, undoes: int | None = None) -> None:
        """Make an edit. The journal has it first, so that a kill cannot lose its undo."""
        self.result(edit)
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
        edit.make(self.workspace, self.secrets)
        self.journal.append(Written())

    def result(self, edit: Edit) -> str:
        """Return the text that an edit would give, or raise InputError if it does not fit."""
        return edit.result(current_text(self.workspace, edit.file), self.secrets)

    def approves(self, text: str, diff: str) -> bool:
        """Ask the operator about an edit."""
        return self.rig.operator.confirm(f"{text}\n\n{diff}\n\nMake this edit?")

    def approved_undo(self, edited: Edited, text: str) -> Edit | None:
        """Return the edit that undoes another, if it still fits and the operator agrees."""
        undo = self.history.inverse_of(edited)
        try:
            self.result(undo)
        except InputError:
            return None
        return undo if self.approves(text, undo.diff()) else None

    def keep_private(self) -> None:
        """Make the journals and the memory no more readable than the files that they quote."""
        mode = mode_for_a_copy(self.workspace, Software(self.workspace, self.profile).texts())
        shut_out = 0o044 & ~mode
        for path in filter(Path.exists, (self.folder / "cases", Memory(self.folder).path)):
            if (present := path.stat().st_mode) & shut_out:
                path.chmod(present & ~(shut_out | shut_out >> 2))

    def _may_have_met_a_dropout(self, observed: Observed) -> bool:
        """Say whether to watch the devices, before a step is guessed at or the case gives up.

        A dropout that fell between two checks leaves only a symptom behind.
        """
        failed, history = failures(observed.findings), self.history
        watches = (earlier for earlier in history.all(Observed) if earlier.watched_s)
        found_nothing = any(not failures(earlier.findings, "hardware") for earlier in watches)
        is_explained = any(f.explanation and f.explanation.is_confirmed for f in failed)
        if (
            not failed
            or observed.watched_s
            or found_nothing
            or is_explained
            or failures(failed, "software")
        ):
            return False
        proposal = self.diagnose(observed, History([*history.events, observed])).proposal
        if failures(failed, "hardware"):
            return proposal is None
        printed = "\n".join(observed.outputs.values())
        signatures = self.profile.diagnostics.signatures
        names_a_device = any(re.search(signature.pattern, printed) for signature in signatures)
        is_physical = names_a_device or bool(observed.traces or failures(failed, "readiness"))
        return is_physical and not (proposal and proposal.edit)
