"""The debugger as a field robot's mechanic."""

from spine_lab.adapters.connection import Connectable
from spine_lab.adapters.operator import display_name
from spine_lab.debug import Case
from spine_lab.debug.case import MAX_REPAIRS
from spine_lab.debug.events import Observed
from spine_lab.engine.errors import SpineError
from spine_lab.engine.lock import locked
from spine_lab.team.refinement.health import RepairStatus


class Repair:
    """A Mechanic. It makes the edits itself. A person answers each step, as in any other case."""

    def __init__(self, rig: Connectable) -> None:
        self.case = Case(rig)
        self._is_open, self._waits_at = False, 0
        """Whether it has a case, and after how many events of it the wait for a person began."""

    def __call__(self, is_waiting: bool = False) -> RepairStatus | None:
        """Open a case, or go on with it by one cycle, so that an order to halt is soon heard."""
        try:
            with locked(self.case.rig.folder):
                if self._waits_at == len(self.case.history.events) > 0:
                    return None
                visit = self._work()
                self._waits_at = len(self.case.history.events) * (visit.state == "needs_operator")
        except (SpineError, OSError) as error:
            visit, self._waits_at = (
                RepairStatus("unrepairable", f"it cannot be debugged: {error}"),
                0,
            )
        self._is_open = visit.state in ("in_progress", "needs_operator")
        return visit

    def _work(self) -> RepairStatus:
        case = self.case
        if not self._is_open:
            status = case.start()
        elif (status := case.status).next and status.next.edit:
            status = case.after_fix(apply=True)
        if status.ready:
            status = case.finish()
        if status.next and status.next.edit and len(case.history.cycles) < MAX_REPAIRS:
            return RepairStatus("in_progress", f"{status.next.text} Why: {status.next.why}.")
        if status.next and not status.next.edit:
            cause = f"{status.suspects[0].text}, it seems. " if status.suspects else ""
            return RepairStatus("needs_operator", f"{cause}{status.next.text}")
        case.closeout()
        if not status.closed:
            why = "; ".join(blocker.evidence for blocker in status.blockers[:2])
            return RepairStatus("unrepairable", f"it cannot be repaired here: {why}")
        if all(observed.passed for observed in case.history.all(Observed)):
            return RepairStatus("unrepairable", "every check passes, so the cause is not on board")
        causes = ", ".join(display_name(cause.replace(":", " ")) for cause, _ in status.fixes)
        return RepairStatus("repaired", "mended and verified" + f" ({causes})" * bool(causes))
