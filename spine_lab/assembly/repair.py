"""The debugger as a field robot's mechanic."""

from spine_lab.adapters.connection import Connectable
from spine_lab.debug import Case
from spine_lab.debug.case import MAX_REPAIRS
from spine_lab.debug.events import Observed
from spine_lab.debug.findings import spoken
from spine_lab.engine.errors import SpineError
from spine_lab.engine.lock import locked
from spine_lab.team.refinement.upkeep import Visit


class Repair:
    """A Mechanic. It makes the edits itself. A person answers each step, as in any other case."""

    def __init__(self, rig: Connectable) -> None:
        self.case = Case(rig)
        self._read: int | None = None
        """How many events of the open case it has seen, if there is one."""

    def __call__(self, is_waiting: bool = False) -> Visit | None:
        """Open a case or, if somebody has done something since the last call, go on with it."""
        try:
            with locked(self.case.rig.folder):
                if self._read == len(self.case.history.events):
                    return None
                visit = self._work()
        except (SpineError, OSError) as error:
            visit = Visit("hopeless", f"it cannot be debugged: {error}")
        self._read = len(self.case.history.events) if visit.state == "needs_hands" else None
        return visit

    def _work(self) -> Visit:
        case = self.case
        status = case.start() if self._read is None else case.status
        for _ in range(MAX_REPAIRS):
            if status.next and status.next.edit:
                status = case.after_fix(apply=True)
            elif status.ready and not status.closed:
                status = case.finish()
        if status.next and not status.next.edit:
            cause = f"{status.suspects[0].text}, it seems. " if status.suspects else ""
            return Visit("needs_hands", f"{cause}{status.next.text}")
        case.closeout()
        if not status.closed:
            why = "; ".join(blocker.evidence for blocker in status.blockers[:2])
            return Visit("hopeless", f"it cannot be repaired here: {why}")
        if all(observed.passed for observed in case.history.all(Observed)):
            return Visit("hopeless", "every check passes, so the cause is not on board")
        causes = ", ".join(spoken(cause.replace(":", " ")) for cause, _ in status.fixes)
        return Visit("mended", "mended and verified" + f" ({causes})" * bool(causes))
