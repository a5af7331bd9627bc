"""The views of a case, which its console and its report are made of."""

from pathlib import Path

from spine_lab.debug import Case
from spine_lab.debug.events import Observed
from spine_lab.profile import load_profile
from spine_lab.ui.account import passages
from spine_lab.ui.pieces import piece, save_page
from spine_lab.ui.plots import plots
from spine_lab.ui.wiring import diagram


def panels(case: Case) -> dict[str, str]:
    """Return each view of a case, by its title."""
    history, status = case.history, case.status
    profile = load_profile(case.rig.folder / "profile")
    cycle = (history.cycles or [Observed(is_cycle=True, findings=[])])[-1]
    return {
        "Wiring": piece("wiring", diagram(profile, status)),
        "Motion": piece("motion", plots(cycle.traces)),
        "Cameras": piece("cameras", cycle.pictures),
        "Checks": piece("checks", status.findings),
        "Terminal": piece("terminal", cycle.outputs),
        "History": piece("history", list(passages(history))),
    }


def save_report(case: Case, path: Path) -> Path:
    """Write a case as one HTML page."""
    profile = load_profile(case.rig.folder / "profile")
    first = next(filter(None, (passage.status for passage in passages(case.history))), case.status)
    return save_page(
        path,
        "report.html",
        title=f"{profile.identity.name}: case report",
        subject=repr(case.rig).strip("<>"),
        history=case.history,
        status=case.status,
        at_first=diagram(profile, first),
        panels=panels(case),
    )
