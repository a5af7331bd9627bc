"""The moves that a case is made of. Each one goes into the journal before it counts."""

from pathlib import Path

from spine_lab.adapters import Reply, Step
from spine_lab.adapters.connection import Connection
from spine_lab.debug.analysts import analyse
from spine_lab.debug.analysts.report import Evidence
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.diagnoser import Diagnoser
from spine_lab.debug.edits import Edit, current_text
from spine_lab.debug.events import Diagnosed, Edited, Event, Observed, Performed, Proposal, Written
from spine_lab.debug.findings import failures, finding
from spine_lab.debug.history import History
from spine_lab.debug.known_good import load_known_good
from spine_lab.debug.memory import Memory
from spine_lab.debug.secrets import Secrets
from spine_lab.debug.software import software_files
from spine_lab.debug.verify import observe
from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal
from spine_lab.profile import load_bindings, load_profile, save_bindings
from spine_lab.profile.profile import seal_of


class Examination:
    """Looks at an open rig and diagnoses it. It stores nothing."""

    def __init__(self, folder: Path, rig: Connection) -> None:
        self.folder, self.rig = folder, rig
        self.workspace = rig.host.workspace
        self.profile = load_profile(folder / "profile")
        self.secrets = Secrets(folder, self.workspace, self.profile)

    def look(self, pinned_seal: str, with_motion: bool) -> tuple[Observed, Probe]:
        """Run the checks, unless the profile that they come from cannot be trusted."""
        known_good = load_known_good(self.folder)
        probe = Probe(self.rig.host, self.profile, load_bindings(self.folder), known_good)
        try:
            seal = seal_of(self.profile.folder)
            if pinned_seal and seal != pinned_seal:
                raise InputError(
                    "the profile is not the one that this case began with; put it back, or end "
                    "the case with `spine-lab closeout` and start another"
                )
        except InputError as error:
            broken = finding("seal", "profile", "sealed", "software").failed(str(error))
            return Observed(is_cycle=False, findings=[broken]), probe
        return observe(probe, self.rig.operator if with_motion else None, seal, self.secrets), probe

    def diagnose(self, observed: Observed, history: History) -> Diagnosed:
        """Have the analysts and the diagnoser read an observation."""
        if not (observed.seal and failures(observed.findings)):
            return Diagnosed()
        evidence = Evidence(
            self.profile,
            observed,
            dict(software_files(self.workspace, self.profile)),
            load_known_good(self.folder),
            self.secrets,
        )
        remembered = Memory(self.folder).counts()
        return Diagnoser(self.profile, history, analyse(evidence), remembered).diagnose()


class Casework(Examination):
    """An examination with a journal. It first completes any edit that a kill cut short."""

    def __init__(self, folder: Path, rig: Connection, journal: Journal[Event]) -> None:
        super().__init__(folder, rig)
        self.journal = journal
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
        """Put back each change that was taken back for nothing, then diagnose the last cycle."""
        while self._review_a_trial():
            self._cycle()
        history = self.history
        if (observed := history.last(Observed)) is None:
            return
        diagnosed = self.diagnose(observed, history)
        if diagnosed.proposal is None and failures(observed.findings) and observed.is_cycle:
            self.put_back_trials()
        self.journal.append(diagnosed)

    def record(self, observed: Observed, probe: Probe) -> None:
        """Journal an observation, and the bindings that it changed."""
        for rebound in probe.rebound:
            self.journal.append(rebound)
        if probe.rebound:
            save_bindings(self.folder, probe.bindings)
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

    def edit(self, edit: Edit, cause: str, is_trial: bool, undoes: int | None = None) -> None:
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
        """Restore every change that was taken back on suspicion."""
        for trial in reversed(self.history.standing_edits()):
            if trial.is_trial:
                self._reverse(trial)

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
                before, after = history.around(trial)
                mattered = before and not after
                if trial.is_trial and not mattered and self._reverse(trial):
                    return True
            return False
        change = history.last(Edited, Performed)
        if isinstance(change, Edited) and change.is_trial and change.undoes:
            before, _ = history.around(change)
            return not before and self._reverse(change)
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
        text = "Put back a change that may be innocent." if undoes else "That change did break it."
        if is_approved := self._approves(text, edit):
            self.edit(edit, trial.cause, is_trial=True, undoes=undoes)
        return is_approved

    def _approves(self, text: str, edit: Edit) -> bool:
        return self.rig.operator.confirm(f"{text}\n\n{edit.diff()}\n\nMake this edit?")
