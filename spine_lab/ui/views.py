"""The views of a case, which its console and its report are made of."""

from pathlib import Path

from spine_lab.assembly.rig import twin_of
from spine_lab.debug import Case, Status
from spine_lab.debug.events import Observed
from spine_lab.profile import Profile, load_profile
from spine_lab.ui.account import passages
from spine_lab.ui.arms import ArmReplay
from spine_lab.ui.plots import plots
from spine_lab.ui.rendering import render_macro, save_page
from spine_lab.ui.wiring import diagram


def panels(case: Case) -> dict[str, str]:
    """Return each view of a case, by its title."""
    history, status = case.history, case.status
    profile = load_profile(case.rig.folder / "profile")
    cycle = (history.cycles or [Observed(is_cycle=True, findings=[])])[-1]
    views = evidence_panels(profile, status, cycle)
    if (twin := twin_of(case.rig)) and profile.goals.follows:
        views["3D"] = ArmReplay.of_cycle(twin.state.rig, cycle).html()
    return views | {"History": render_macro("history", list(passages(history)))}


def evidence_panels(profile: Profile, status: Status, cycle: Observed) -> dict[str, str]:
    """Return the views of what has been measured."""
    return {
        "Wiring": render_macro("wiring", diagram(profile, status)),
        "Motion": render_macro("motion", plots(cycle.traces)),
        "Cameras": render_macro("cameras", cycle.pictures),
        "Checks": render_macro("checks", status.findings),
        "Terminal": render_macro("terminal", cycle.outputs),
    }


def save_report(case: Case, path: Path) -> Path:
    """Write a case as one HTML page."""
    profile = load_profile(case.rig.folder / "profile")
    statuses = (passage.status for passage in passages(case.history))
    first = next((status for status in statuses if status and not status.ready), case.status)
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
