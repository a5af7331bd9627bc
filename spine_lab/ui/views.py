"""The views of a case, which its console and its report are made of."""

from spine_lab.debug import Case, Status
from spine_lab.debug.events import Observed
from spine_lab.profile import Profile, load_profile
from spine_lab.ui.account import passages
from spine_lab.ui.rendering import render_macro
from spine_lab.ui.wiring import diagram


def panels(case: Case) -> dict[str, str]:
    """Return each view of a case but for its replay, by its title."""
    history, status = case.history, case.status
    profile = load_profile(case.rig.folder / "profile")
    cycle = (history.cycles or [Observed(is_cycle=True, findings=[])])[-1]
    views = evidence_panels(profile, status, cycle)
    return views | {"History": render_macro("history", list(passages(history)))}


def evidence_panels(profile: Profile, status: Status, cycle: Observed) -> dict[str, str]:
    """Return the views of what has been measured."""
    return {
        "Wiring": render_macro("wiring", diagram(profile, status)),
        "Checks": render_macro("checks", status.findings),
        "Terminal": render_macro("terminal", cycle.outputs),
    }
