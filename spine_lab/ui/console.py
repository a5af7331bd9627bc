"""The operator console. It draws the journal, and each button is one method of the case."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import ipywidgets as widgets

from spine_lab.assembly.rig import Rig
from spine_lab.assembly.twin import Twin
from spine_lab.debug import Case, Status
from spine_lab.debug.events import ClosedOut, Proposal
from spine_lab.engine.errors import SpineError
from spine_lab.profile import load_profile
from spine_lab.ui.bench import Bench
from spine_lab.ui.controls import ButtonRow, Choice
from spine_lab.ui.dialogue import WidgetDialogue
from spine_lab.ui.views import panels, piece


class Console:
    """Work runs on a thread, so that the notebook stays responsive."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._name = load_profile(case.rig.folder / "profile").identity.name
        self._worker: threading.Thread | None = None
        self._busy = False
        self._headline, self._message, self._proposal, self._ledger = (
            widgets.HTML() for _ in range(4)
        )
        self.commands, self.replies = ButtonRow(self._run), ButtonRow(self._run)
        self.bench = Bench(case.rig, self._run) if isinstance(case.rig, Twin) else None
        self.dialogue = WidgetDialogue()
        titles = list(panels(case))
        self._tabs = widgets.Tab([widgets.HTML() for _ in titles], titles=titles)
        self.widget = widgets.VBox(
            [
                widgets.HTML(piece("style"), layout={"display": "none"}),
                self._headline,
                self.commands.widget,
                self._proposal,
                self.replies.widget,
                *([self.bench.widget] if self.bench else []),
                self._message,
                self.dialogue.widget,
                self._ledger,
                self._tabs,
            ],
            layout={"max_width": "980px"},
        ).add_class("spine")
        self.refresh()

    def refresh(self) -> None:
        """Draw the case as it stands."""
        status = self._case.status
        began = bool(self._case.history.events)
        headline = status.headline if began else "No case yet."
        self._headline.value = piece("headline", self._name, headline)
        self._proposal.value = piece("proposal", status)
        self._ledger.value = piece("ledger", status)
        for tab, html in zip(self._tabs.children, panels(self._case).values(), strict=True):
            tab.value = html
        self.commands.offer(self._commands(status))
        self.replies.offer(self._replies(status.next) if status.next else [])
        if self.bench:
            self.bench.refresh((status.next.verb, status.next.target) if status.next else None)

    def wait(self) -> None:
        """Return once the last button's work is done."""
        if self._worker:
            self._worker.join()

    def _commands(self, status: Status) -> list[Choice]:
        case, history = self._case, self._case.history
        automatic = Choice("Fix it for me", case.auto)
        if not history.events or history.last(ClosedOut):
            return [Choice("Start", case.start, is_main=True), automatic]
        if status.closed:
            store = Choice("Store the incident", case.closeout, is_main=True)
            return [store, Choice("Run a cycle", case.start)]
        return [
            *[Choice("Finish", case.finish, is_main=True)] * status.ready,
            Choice("Run a cycle", case.after_fix, is_main=not (status.ready or status.next)),
            *[automatic] * (not status.ready),
            *[Choice("Undo the last edit", case.undo)] * bool(history.standing_edits()),
        ]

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

    def _run(self, work: Callable[[], object]) -> None:
        if self._busy:
            return
        self._set_busy(True)
        self._message.value = piece("message", "Working…")
        self._worker = threading.Thread(target=self._work, args=[work], daemon=True)
        self._worker.start()

    def _work(self, work: Callable[[], object]) -> None:
        message = piece("message", "Something went wrong; the kernel's log has it.", True)
        try:
            with self._talking():
                outcome = work()
            message = piece("message", outcome if isinstance(outcome, str) else "")
            self.refresh()
        except SpineError as error:
            message = piece("message", str(error), True)
        finally:
            self._message.value = message
            self._set_busy(False)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        """Have a real rig put its questions here, and not to the notebook's input box."""
        rig = self._case.rig
        if not isinstance(rig, Rig):
            yield
            return
        usual, rig.dialogue = rig.dialogue, self.dialogue
        try:
            yield
        finally:
            rig.dialogue = usual
            self.dialogue.clear()

    def _set_busy(self, busy: bool) -> None:
        self._busy = busy
        for row in (self.commands, self.replies, *([self.bench.verbs] if self.bench else [])):
            row.disable(busy)
