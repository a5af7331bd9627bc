"""Repairs a field robot by running the debugger on its rig."""

import math
import shlex
import threading
from concurrent.futures import Future
from contextlib import suppress

from spine_lab.adapters.connection import Connectable
from spine_lab.adapters.operator import display_name
from spine_lab.debug import Case
from spine_lab.debug.case import MAX_REPAIRS
from spine_lab.debug.events import ClosedOut, Handled, Observed
from spine_lab.devices.findings import failures
from spine_lab.engine.errors import SpineError
from spine_lab.engine.lock import PATIENCE_S, locked
from spine_lab.team.refinement.health import RepairStatus


class DebuggerRepairHook:
    """A RepairHook that runs a case. It applies edits itself; an operator does physical steps."""

    def __init__(self, rig: Connectable, patience_s: float = PATIENCE_S) -> None:
        """`patience_s` is how long it waits for a command that the operator runs on the rig."""
        self.case, self._patience_s = Case(rig), patience_s
        self._is_open, self._waiting_since_event = False, 0
        """Whether a case is open, and its event count when it began to wait for an operator."""

    @property
    def awaits_operator(self) -> bool:
        """Whether it has asked for a step, and the case has not moved on since."""
        return 0 < self._waiting_since_event == self._event_count()

    def __call__(self, is_waiting: bool = False) -> RepairStatus | None:
        """Open a case, or advance it by only one cycle, so that a halt order is seen promptly."""
        try:
            with locked(self.case.rig.folder, self._patience_s):
                if self.awaits_operator:
                    return None
                progress = self._run_cycle()
                if progress.state == "needs_operator":
                    self._waiting_since_event = self._event_count()
                else:
                    self._waiting_since_event = 0
        except (SpineError, OSError) as error:
            progress = RepairStatus("unrepairable", f"it cannot be debugged: {error}")
            self._waiting_since_event = 0
        self._is_open = progress.state in ("in_progress", "needs_operator")
        return progress

    def _event_count(self) -> int:
        return sum(not isinstance(event, Handled) for event in self.case.history.events)

    def _run_cycle(self) -> RepairStatus:
        case, history = self.case, self.case.history
        # The operator may have closed the case meanwhile, or stored it, closed or not.
        is_taken_up = self._is_open and (history.closed or not history.last(ClosedOut))
        status = case.status if is_taken_up else case.start()
        if is_taken_up and status.next and status.next.edit:
            status = case.after_fix(apply=True)
        if status.ready and not status.closed:
            status = case.finish()
        if status.next and status.next.edit and len(case.history.cycles) < MAX_REPAIRS:
            return RepairStatus("in_progress", f"{status.next.text} Why: {status.next.why}.")
        if status.next and not status.next.edit:
            cause = f"{status.suspects[0].text}, it seems. " if status.suspects else ""
            return RepairStatus("needs_operator", f"{cause}{status.next.text}")
        seen = case.history.last(Observed)
        if seen and not (status.closed or seen.is_cycle or failures(seen.findings)):
            ask = "its last test needs your consent. On the robot, run"
            command = shlex.join(["spine-lab", "debug", "after-fix", str(case.rig.folder)])
            return RepairStatus("needs_operator", f"{ask} `{command}`.")
        case.closeout()
        if not status.closed:
            why = "; ".join(blocker.evidence for blocker in status.blockers[:2])
            return RepairStatus("unrepairable", f"it cannot be repaired here: {why}")
        if not self._is_open and all(observed.passed for observed in case.history.all(Observed)):
            return RepairStatus("unrepairable", "every check passes, so the cause is not on board")
        causes = ", ".join(display_name(cause.replace(":", " ")) for cause, _ in status.fixes)
        detail = f" ({causes})" if causes else ""
        return RepairStatus("repaired", f"mended and verified{detail}")


class BackgroundRepairHook:
    """Runs a real rig's case on another thread, so that the robot still reports meanwhile."""

    def __init__(self, rig: Connectable) -> None:
        self._hook = DebuggerRepairHook(rig, patience_s=math.inf)
        self._cycle: Future[RepairStatus | None] | None = None

    def __call__(self, is_waiting: bool = False) -> RepairStatus | None:
        """Start the next cycle if one is due, or return the result of one that has ended."""
        if self._cycle and self._cycle.done():
            cycle, self._cycle = self._cycle, None
            return cycle.result()
        if not self._cycle:
            with suppress(SpineError, OSError):  # The cycle meets the same error, and reports it.
                if self._hook.awaits_operator:
                    return None
            self._cycle = Future()
            threading.Thread(target=self._run, args=[self._cycle], daemon=True).start()
        return RepairStatus("in_progress", "it is checking itself")

    def _run(self, cycle: Future[RepairStatus | None]) -> None:
        try:
            cycle.set_result(self._hook())
        except Exception as error:
            cycle.set_exception(error)
