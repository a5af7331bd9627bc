"""A case as one HTML page, which opens offline."""

from pathlib import Path

from spine_lab.debug import Case
from spine_lab.profile import load_profile
from spine_lab.ui import browser
from spine_lab.ui.account import passages
from spine_lab.ui.rendering import save_page
from spine_lab.ui.rig_model import rig_model, scene_of
from spine_lab.ui.runs import of_cycle
from spine_lab.ui.views import panels
from spine_lab.ui.wiring import diagram


def save_report(case: Case, path: Path) -> Path:
    """Write a case's report, and return its path."""
    history, profile = case.history, load_profile(case.rig.folder / "profile")
    statuses = (passage.status for passage in passages(history))
    first = next((status for status in statuses if status and not status.ready), case.status)
    scene = scene_of(case.rig, profile)
    model = rig_model(scene) if scene else None
    runs = [of_cycle(n, cycle, profile, model) for n, cycle in enumerate(history.cycles, 1)]
    state = {"rig": model, "runs": runs, "cycle": len(runs), "compare": 0, "time": 0}
    return save_page(
        path,
        "report.html",
        title=f"{profile.identity.name}: case report",
        subject=repr(case.rig).strip("<>"),
        history=history,
        status=case.status,
        at_first=diagram(profile, first),
        panels=panels(case),
        replay=browser.embed("replay.js", state, ""),
        scripts=browser.scripts(),
    )
