"""The operator console. It draws the journal, and each button is one method of the case."""

from functools import partial

import ipywidgets as widgets

from spine_lab.assembly.rig import twin_of
from spine_lab.debug import Case, Status
from spine_lab.debug.events import ClosedOut, Proposal
from spine_lab.profile import load_profile
from spine_lab.ui.arms import ArmReplay
from spine_lab.ui.bench import Bench
from spine_lab.ui.controls import ButtonRow, Choice, panel
from spine_lab.ui.rendering import render_macro
from spine_lab.ui.views import panels
from spine_lab.ui.watching import JournalWatch
from spine_lab.ui.worker import Worker


class Console:
    """The widgets of one case."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._profile = load_profile(case.rig.folder / "profile")
        self._name = self._profile.identity.name
        self.replay = ArmReplay.of_rig(case.rig, self._profile)
        self.worker = worker = Worker(case.rig, after=self.refresh)
        self._headline, self._proposal, self._ledger = (widgets.HTML() for _ in range(3))
        self._watch = watch = JournalWatch(case.rig.folder, self.refresh)
        self.commands, self.replies = (
            ButtonRow(lambda work: worker.run(watch.if_current(work))) for _ in range(2)
        )
        twin = twin_of(case.rig)
        self.bench = Bench(twin, worker.run) if twin else None
        worker.rows += [self.commands, self.replies, *([self.bench.verbs] if self.bench else [])]
        titles = list(panels(case))
        self._tabs = widgets.Tab([widgets.HTML() for _ in titles], titles=titles)
        self.widget = panel(
            self._headline,
            self.commands.widget,
            self._proposal,
            self.replies.widget,
            *([self.bench.widget] if self.bench else []),
            worker.widget,
            self._ledger,
            self.replay,
            self._tabs,
        )
        self.refresh()

    def refresh(self) -> None:
        """Redraw the case's current state."""
        self._watch.mark_drawn()
        status = self._case.status
        began = bool(self._case.history.events)
        headline = status.headline if began else "No case yet."
        self._headline.value = render_macro("headline", self._name, headline)
        self._proposal.value = render_macro("proposal", status)
        self._ledger.value = render_macro("ledger", status)
        for tab, html in zip(self._tabs.children, panels(self._case).values(), strict=True):
            tab.value = html
        self.replay.show(self._case.history.cycles, self._profile)
        self.commands.offer(self._commands(status))
        self.replies.offer(self._replies(status.next) if status.next else [])
        if self.bench:
            self.bench.refresh((status.next.verb, status.next.target) if status.next else None)

    def _commands(self, status: Status) -> list[Choice]:
        case, history = self._case, self._case.history
        automatic = Choice("Fix it for me", case.auto)
        if not history.events or history.last(ClosedOut):
            return [Choice("Start", case.start, is_main=True), automatic]
        if status.closed:
            store = Choice("Store the incident", case.closeout, is_main=True)
            return [store, Choice("Run a cycle", case.start)]
        cycle = Choice("Run a cycle", case.after_fix, is_main=not (status.ready or status.next))
        if status.ready:
            choices = [Choice("Finish", case.finish, is_main=True), cycle]
        else:
            choices = [cycle, automatic]
        if history.standing_edits():
            choices.append(Choice("Undo the last edit", case.undo))
        return choices

    def _replies(self, proposal: Proposal) -> list[Choice]:
        case = self._case
        refuse = partial(case.proceed, done=False)
        if proposal.edit:
            approve = partial(case.after_fix, apply=True)
            return [Choice("Approve", approve, is_main=True), Choice("Reject", refuse)]
        answers = [
            Choice(answer.capitalize(), partial(case.proceed, answer=answer), is_main=True)
            for answer in proposal.answers
        ]
        return [*(answers or [Choice("Done", case.proceed, is_main=True)]), Choice("Can't", refuse)]
