"""The operator console. It draws the journal, and each button is one method of the case."""

import threading
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from spine_lab import debug
from spine_lab.adapters import Reply
from spine_lab.adapters.operator import display_name
from spine_lab.assembly.rig import twin_of
from spine_lab.debug import Status
from spine_lab.debug.events import ClosedOut, Diagnosed, Edited, Handled, Proposal
from spine_lab.debug.history import History
from spine_lab.engine.errors import InputError
from spine_lab.profile import load_profile
from spine_lab.ui.account import passages, repairs
from spine_lab.ui.bench import Bench, verbs_of_profile, verbs_of_twin
from spine_lab.ui.rendering import render_macro
from spine_lab.ui.rig_screen import RigScreen
from spine_lab.ui.screen import ButtonRow, Choice
from spine_lab.ui.watching import JournalWatch
from spine_lab.ui.word_diff import word_diff
from spine_lab.ui.worker import Worker

if TYPE_CHECKING:
    from spine_lab.ui.case import Case

CYCLE = "Running a cycle"
FOLLOW_S = 0.5
"""How often the screen is brought up to date while the case goes on by itself."""


class Console:
    """The screen of one case."""

    def __init__(self, case: "Case") -> None:
        self._case, self._twin = case, twin_of(case.rig)
        self._reader = debug.Case(case.rig)
        """Reads the journal for the screen, while the case's own thread writes to it."""
        self._drawing = threading.Lock()
        profile = load_profile(case.rig.folder / "profile")
        self._view = view = RigScreen(case.rig, profile, "Suspects and repairs")
        self.screen, self.replay, self.widget = view.screen, view.replay, view.widget
        self.worker = worker = Worker(case.rig, self.screen, after=self.refresh)
        self.commands = ButtonRow(self.screen, "commands", worker.run)
        self.replies = ButtonRow(self.screen, "replies", worker.run)
        verbs = verbs_of_twin(self._twin) if self._twin else verbs_of_profile(profile)
        self.bench = Bench(self.screen, verbs, self._handle, worker.run, bool(self._twin))
        self._watch = JournalWatch(case.rig.folder, self.refresh)
        self.refresh()

    def refresh(self) -> None:
        """Redraw the case's current state."""
        with self._drawing, self.screen.hold_sync():
            self._watch.mark_drawn()
            status, history = self._reader.status, self._reader.history
            stage, asked = _stage(status, history), self._step_for_the_bench(status, history)
            rig = self._case.rig.folder.name
            place = f"{'twin' if self._twin else 'real rig'} in {rig}"
            if history.events:
                place += f", case {int(self._reader.journal.path.parent.name)}"
            button = self.bench.label(*asked) if asked else ""
            edits = status.next.edits if status.next else []
            changes = [(edit.file, word_diff(edit)) for edit in edits]
            has_motion = any(cycle.traces for cycle in history.cycles)
            self._view.show(
                status,
                history.cycles,
                state=render_macro("console.state", stage, status.headline, place),
                next=render_macro("console.next", stage, status, button, changes, has_motion),
                suspects=render_macro("console.suspects", status, repairs(history), stage),
                history=render_macro("console.history", list(passages(history))),
            )
            for row, choices in (
                (self.commands, self._commands(stage, status, history)),
                (self.replies, self._replies(stage, status, is_done=not asked)),
            ):
                row.offer([replace(c, work=self._watch.if_current(c.work)) for c in choices])
            self.bench.refresh(status, asked)

    def _step_for_the_bench(self, status: Status, history: History) -> tuple[str, str] | None:
        """Return the proposed step on a twin, until it has been done at the bench."""
        step, diagnosed = status.next, history.last(Diagnosed)
        if not (self._twin and step and diagnosed) or step.edit:
            return None
        done = {(event.verb, event.part) for event in history.after(diagnosed).all(Handled)}
        return None if (asked := (step.verb, step.target)) in done else asked

    def _commands(self, stage: str, status: Status, history: History) -> list[Choice]:
        """Return the buttons at the top, which are there whatever the next step is."""
        case, choices = self._case, []
        if stage in ("proposed", "stuck", "ready"):
            choices.append(Choice("Run a cycle", case.after_fix, doing=CYCLE))
        if stage == "closed":
            choices.append(Choice("Run a cycle", case.start, doing=CYCLE, tip="In a new case"))
        elif stage != "ready":
            tip = "Carry out each step and edit that is proposed"
            choices.append(Choice("Fix it for me", self._auto, doing="Repairing", tip=tip))
        if history.is_open and history.standing_edits():
            choices.append(Choice("Undo the last edit", case.undo))
        if status.can_retry and stage == "proposed":
            choices.append(self._retry())
        if history.is_open:
            choices += [] if stage == "stuck" else [self._afresh()]
            choices.append(Choice("Report", self._open_report, doing="Writing the report"))
        return choices

    def _replies(self, stage: str, status: Status, is_done: bool) -> list[Choice]:
        """Return the buttons under the next step."""
        case = self._case
        report = Choice("Open the report", self._open_report, doing="Writing the report")
        if status.next:
            return self._answers(status.next, is_done)
        if stage == "stuck":
            return [*([self._retry(is_main=True)] if status.can_retry else []), self._afresh()]
        start = Choice("Start", case.start, True, CYCLE)
        return {
            "new": [start],
            "stored": [start, report],
            "unverified": [Choice("Run a cycle", case.after_fix, True, CYCLE)],
            "ready": [Choice("Finish", case.finish, True, "Watching the rig, hands-free")],
            "closed": [replace(report, is_main=True), Choice("Store the incident", case.closeout)],
        }[stage]

    def _answers(self, proposal: Proposal, is_done: bool) -> list[Choice]:
        case = self._case
        refuse = partial(case.proceed, done=False)
        if proposal.edit:
            approve = partial(case.after_fix, apply=True)
            doing = "Trying the edit" if proposal.is_trial else CYCLE
            return [Choice("Approve", approve, True, doing), Choice("Reject", refuse)]
        answers = [
            Choice(answer.capitalize(), partial(case.proceed, answer=answer))
            for answer in proposal.answers
        ]
        return [
            *(answers or [Choice("Done", self._done, is_done, CYCLE)]),
            Choice("Can't", refuse),
        ]

    def _done(self) -> None:
        """Say that the step is done, unless nobody has touched the twin since it was proposed.

        A step that is done to no effect counts against its cause, which may be the true one.
        """
        history = self._reader.history
        diagnosed = history.last(Diagnosed)
        if diagnosed and (asked := self._step_for_the_bench(self._reader.status, history)):
            verbs = {event.verb for event in history.after(diagnosed).all(Handled)}
            if verbs <= {"inspect"}:
                raise InputError(
                    f"It is not done yet. At the bench, select the {display_name(asked[1])} "
                    f"and press {self.bench.label(*asked)}."
                )
        self._case.proceed()

    def _retry(self, is_main: bool = False) -> Choice:
        tip = "Offer again what was rejected, undone, or done to no effect"
        return Choice("Offer it again", self._case.retry, is_main, tip=tip)

    def _afresh(self) -> Choice:
        tip = "Store this case, and begin a new one on the rig as it is now"
        return Choice("Start afresh", partial(self._case.start, afresh=True), doing=CYCLE, tip=tip)

    def _auto(self) -> None:
        """Let the case go on by itself, and show each cycle as it ends."""
        has_ended = threading.Event()

        def follow() -> None:
            drawn = None
            while not has_ended.wait(FOLLOW_S):
                path = self._reader.journal.path
                if (size := path.exists() and path.stat().st_size) != drawn:
                    drawn = size
                    self.refresh()

        follower = threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            self._case.auto()
        finally:
            has_ended.set()
            follower.join()

    def _handle(self, verb: str, part: str) -> Reply:
        if self._twin:
            return self._twin.do_for(self._case.journals, verb, part)
        self._case.record_step(verb, part)
        return Reply(True)

    def _open_report(self) -> None:
        path = self._case.report()
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        self.screen.show(message=render_macro("console.saved", shown))
        self.screen.open_page(path.name, path.read_bytes())


def _stage(status: Status, history: History) -> str:
    """Name where a case stands, which decides what the console offers."""
    if not history.events:
        return "new"
    if history.last(ClosedOut):
        return "stored"
    if status.closed:
        return "closed"
    if status.ready:
        return "ready"
    if status.next:
        return "proposed"
    is_stuck = status.ruled_out and history.last(Diagnosed, Edited) is history.last(Diagnosed)
    return "stuck" if is_stuck else "unverified"
