"""The built-in diagnoser: from the analysts' reports to a ledger and one proposal."""

from collections import Counter
from collections.abc import Iterator

from spine_lab.adapters.operator import COMPUTER, display_name
from spine_lab.debug import playbook
from spine_lab.debug.analysts.hardware import sound_devices
from spine_lab.debug.analysts.report import WORKSPACE, Cause, Clue, Report
from spine_lab.debug.belief import posterior
from spine_lab.debug.events import (
    UNKNOWN,
    Diagnosed,
    Edited,
    Entry,
    Observed,
    Performed,
    Proposal,
    Suspect,
    Tried,
)
from spine_lab.debug.history import History
from spine_lab.debug.memory import raised
from spine_lab.devices.findings import Id
from spine_lab.profile import Profile

UNKNOWN_BEHIND_A_CHECK, UNKNOWN_BEHIND_A_SYMPTOM = 0.001, 0.015
"""The prior of a cause that nobody has thought of. A check of one part leaves little room for one,
but a program can fail in any number of ways."""
UNKNOWN_BEHIND_ALL = 0.005
"""The prior of one unknown cause behind all symptoms. Without it, a suspect that they all share
would seem certain."""
_UNKNOWN_OF_ALL = Id(UNKNOWN, "rig")
RIVAL, MOST_RIVALS = 0.05, 3
"""The least probability of a cause that is named beside the likeliest, and the most of those."""
MAX_ATTEMPTS = 3
"""How often one setting is corrected, should something keep changing it back."""

_NO_CHECK_OF_ITS_OWN = ("runs", "follows", "side")
"""The aspects whose failure shows only in the running pipeline."""


class Diagnoser:
    """Weighs one observation. `remembered` counts the verified fixes of each cause."""

    def __init__(
        self, profile: Profile, history: History, reports: list[Report], remembered: Counter[str]
    ) -> None:
        self._profile, self._history = profile, history
        self._clues = [clue for report in reports for clue in report.clues]
        self._causes = {cause.id: cause for report in reports for cause in report.causes}
        priors = {name: raised(c.prior, remembered[name]) for name, c in self._causes.items()}
        doubts = [doubt for report in reports for doubt in report.doubts.items()]
        for name, factor in (doubt for doubt in doubts if doubt[0] in priors):
            priors[name] = max(priors[name], min(0.5, factor * priors[name]))
        self._priors = playbook.revise(profile, history, priors)
        tried = history.tried_edits()
        for name in (name for name, cause in self._causes.items() if cause.edit in tried):
            self._priors[name] *= playbook.SLIP
        self._unchecked = {
            name for name, c in self._causes.items() if c.breaks in _NO_CHECK_OF_ITS_OWN
        }
        self._unchecked.update(name for name, _ in doubts)
        self._direct = [clue for clue in self._clues if clue.is_direct]
        implicated = {name for clue in self._direct for name in self._fitting(clue)}
        self._suspects = {clue.finding: self._suspects_of(clue, implicated) for clue in self._clues}
        independent = [
            clue
            for clue in self._clues
            if clue.is_direct or implicated.isdisjoint(self._suspects[clue.finding])
        ]
        self._add_unknowns([clue for clue in independent if clue.finding not in self._causes])
        conflicts = {frozenset(self._suspects[clue.finding]) for clue in independent}
        # A set's order differs between processes, and the rounding that follows it can break a tie.
        self._belief = posterior(self._priors, sorted(map(sorted, conflicts)))
        self._ranked = sorted(self._belief, key=lambda name: -round(self._belief[name], 9))

    def diagnose(self) -> Diagnosed:
        """Group the failures under their causes, and choose what to do next."""
        groups: dict[Id | None, list[Id]] = {}
        likeliest = {finding: self._likeliest(names) for finding, names in self._suspects.items()}
        for name in (*self._ranked, None):  # So that the ledger leads with the first suspect.
            for finding in (finding for finding in likeliest if likeliest[finding] == name):
                groups.setdefault(name if name in self._causes else None, []).append(finding)
        proposal = self._correction() or self._trial() or self._step()
        return Diagnosed(
            ledger=[
                Entry(
                    cause=self._suspect(name) if name else None,
                    findings=findings,
                    rivals=self._rivals(findings, [n for n in self._ranked if n not in groups])
                    if name
                    else [],
                )
                for name, findings in groups.items()
            ],
            suspects=[self._suspect(name) for name in self._ranked],
            proposal=proposal,
            ruled_out=[] if proposal or not self._clues else list(self._ruled_out()),
        )

    def _rivals(self, findings: list[Id], others: list[Id]) -> list[Suspect]:
        """Return the likely ones of some other causes that would give all of the same failures."""
        return [
            self._suspect(name)
            for name in others
            if name in self._causes and self._belief[name] >= RIVAL
            if all(name in self._suspects[finding] for finding in findings)
        ][:MOST_RIVALS]

    def _add_unknowns(self, clues: list[Clue]) -> None:
        """Give each failure an unknown suspect. Those with the same known ones share it."""
        unknowns: dict[frozenset[Id], Id] = {}
        for clue in clues:
            suspects = self._suspects[clue.finding]
            own = Id(UNKNOWN, clue.finding.subject, clue.finding.kind)
            suspects.append(unknowns.setdefault(frozenset(suspects or [own]), own))
            prior = UNKNOWN_BEHIND_A_CHECK if clue.is_direct else UNKNOWN_BEHIND_A_SYMPTOM
            self._priors.setdefault(suspects[-1], prior)
            if not clue.is_direct:
                suspects.append(_UNKNOWN_OF_ALL)
                self._priors[_UNKNOWN_OF_ALL] = UNKNOWN_BEHIND_ALL

    def _fitting(self, clue: Clue) -> list[Id]:
        if clue.finding in self._causes:
            return [clue.finding]
        return [name for name, cause in self._causes.items() if clue.fits(cause)]

    def _suspects_of(self, clue: Clue, implicated: set[Id]) -> list[Id]:
        """Return a clue's suspects: those that direct evidence implicates, if any of them fit."""
        fitting = self._fitting(clue)
        unchecked = [name for name in fitting if name in self._unchecked]
        return [name for name in fitting if name in implicated] or unchecked

    def _likeliest(self, names: list[Id]) -> Id | None:
        return max(names, key=lambda name: round(self._belief[name], 9), default=None)

    def _suspect(self, name: Id) -> Suspect:
        probability = round(min(self._belief[name], 1.0), 4)
        if (cause := self._causes.get(name)) is None:
            is_part = name.subject in self._profile.parts
            subject = f"the {display_name(name.subject)}" if is_part else name.subject
            where = "every symptom" if name == _UNKNOWN_OF_ALL else f"the failure of {subject}"
            text = f"an unknown cause is behind {where}"
            return Suspect(id=name, part=UNKNOWN, text=text, probability=probability)
        is_physical = name.kind in self._profile.diagnostics.failure_modes
        part = cause.part if is_physical else WORKSPACE
        return Suspect(id=name, part=part, text=cause.text, probability=probability)

    def _editable(self, on_suspicion: bool) -> list[Cause]:
        """Return the causes that an edit can cure, the likeliest first."""
        return [
            cause
            for cause in filter(None, map(self._causes.get, self._ranked))
            if cause.edit and (cause.part == WORKSPACE) == on_suspicion
            if not self._is_barred(cause)
        ]

    def _correction(self) -> Proposal | None:
        """Correct what is known to be wrong."""
        if not (causes := self._editable(on_suspicion=False)):
            return None
        corrected = [cause.id for cause in causes if cause.edit == causes[0].edit]
        observed = self._history.last(Observed)
        findings = observed.findings if observed else []
        why = "; and ".join(f.evidence for f in findings if f.id in corrected)
        return causes[0].as_edit(why or causes[0].text)

    def _trial(self) -> Proposal | None:
        """Try without the likeliest change, then without all, and again after each repair."""
        if self._direct:
            return None
        causes = self._editable(on_suspicion=True)
        edits = [cause.edit for cause in causes if cause.edit]
        lately = self._history.since_the_last_repair().since_the_last_retry().all(Tried)
        with_all = [event for event in lately if set(edits) <= set(event.edits)]
        # One that helped may have been killed before it was narrowed down, so it gets another go.
        if not edits or len(with_all) > 1 or any(event.not_passed for event in with_all):
            return None
        why = "the hardware and the settings check out, and "
        if len(edits) == 1 or not self._history.last(Tried):
            return causes[0].as_edit(
                f"{why}of {len(edits)} change(s) since the rig last worked this is the likeliest; "
                "your file is put back unless the failure is shown to come and go with it"
            )
        why += "if that helps they are narrowed down by halves; all that are not needed stay yours"
        text = f"Try without all {len(edits)} changes since the rig last worked."
        return causes[0].as_edit(why).model_copy(update={"text": text, "others": edits[1:]})

    def _is_barred(self, cause: Cause) -> bool:
        """Say whether an edit was refused or undone, has not held, or would undo a correction."""
        corrections = (e.edit for e in self._history.standing_edits() if not e.is_trial)
        reversed_corrections = {(edit.file, edit.new, edit.old) for edit in corrections}
        edit = cause.edit if cause.part == WORKSPACE else None
        if edit and (edit.file, edit.old, edit.new) in reversed_corrections:
            return True
        lately = self._history.since_the_last_retry()
        made = [e for e in lately.all(Edited) if e.cause == cause.id and not e.is_trial]
        refused = any(cause.edit in e.proposal.edits for e in lately.all(Performed))
        undone = any(event.undoes for event in made)
        if cause.is_a_guess and cause.edit in lately.tried_edits():
            return True
        return refused or undone or len(made) >= MAX_ATTEMPTS

    def _step(self) -> Proposal | None:
        """Choose the best repair, unless a question about the same failure is worth more.

        What a check has seen directly comes first, since it can upset the whole pipeline.
        """
        spent, chances = playbook.spent(self._profile, self._history), self._belief
        actions = playbook.actions(self._profile, self._causes.values())
        offered = [action for action in actions if action.key not in spent]
        if swap := playbook.telling_swap(offered, chances):
            why = "with no spare, that shows whether it is this part that has to be replaced"
            return swap.proposed(why, max(swap.moves, key=lambda name: chances.get(name, 0)))
        offered = [action for action in offered if not action.moves and action.is_worth(chances)]
        seen = {name for clue in self._direct for name in self._suspects[clue.finding]}
        plain = {name: chance for name, chance in chances.items() if name in seen}
        repair = playbook.best_repair(offered, plain) or playbook.best_repair(offered, chances)
        if repair is None:
            return None
        name = self._likeliest(sorted(repair.cures & set(chances)))
        assert name
        rivals = next(suspects for suspects in self._suspects.values() if name in suspects)
        question = playbook.better_question(
            offered, {n: chances[n] for n in rivals if n in chances}
        )
        if question:
            why = "the answer says which of several longer repairs to make"
        elif self._causes[name].step:
            why = self._causes[name].text
        else:
            chance = min(1.0, playbook.chance_of(repair.cures, chances))
            share = f"{chance:.0%}"
            if share != f"{min(1.0, chances[name]):.0%}":
                share += " with the other causes that it cures"
            why = (
                f"it helps if {self._causes[name].text}, and no step has a better chance for "
                f"its cost ({share}, about {repair.cost:.0f} s)"
            )
        return (question or repair).proposed(why, name)

    def _ruled_out(self) -> Iterator[str]:
        observed = self._history.last(Observed)
        findings = observed.findings if observed else []
        if sound := sound_devices(self._profile, findings):
            yield f"Every check passed on: {', '.join(map(display_name, sound))}."
        for reason in dict.fromkeys(f.evidence for f in findings if f.status == "blocked"):
            yield f"Not checked: {reason}."
        for event in self._history.all(Performed):
            step = f"{event.proposal.verb} {event.proposal.target}"
            if event.proposal.target == COMPUTER:
                step = event.proposal.text.rstrip(".")
            outcome = f"Done: {step}" if event.done else f"Could not be done: {step}"
            if event.proposal.edit:
                outcome = f"Rejected: {step}"
            yield f"{outcome} ({event.answer})." if event.answer else f"{outcome}."
        for edited in self._history.all(Edited):
            if edited.undoes and not edited.is_trial:
                yield f"Undone: edit {edited.edit.file}."
        for cause in self._causes.values():
            if cause.part == WORKSPACE and not cause.edit:
                yield f"Could not be tried: {cause.text}."
        if trials := self._history.tried_edits():
            yield f"Taking back {len(trials)} change(s) to the software did not help."
        elif not any(cause.part == WORKSPACE for cause in self._causes.values()):
            yield "No change to the software is on record that could be taken back."
