"""A case as one HTML page, which opens offline."""

from pathlib import Path

from spine_lab.debug import Case
from spine_lab.profile import Profile, load_profile
from spine_lab.ui import browser
from spine_lab.ui.account import passages, repairs
from spine_lab.ui.rendering import render_macro, save_page
from spine_lab.ui.rig_model import rig_model, scene_of
from spine_lab.ui.runs import of_cycle
from spine_lab.ui.still import still
from spine_lab.ui.wiring import diagram


def save_report(case: Case, path: Path) -> Path:
    """Write a case's report, and return its path."""
    history, profile = case.history, load_profile(case.rig.folder / "profile")
    status, described = case.status, list(passages(history))
    first = next((p.status for p in described if p.status and not p.status.ready), status)
    return save_page(
        path,
        "report.html",
        title=f"{profile.identity.name}: case report",
        subject=repr(case.rig).strip("<>"),
        history=history,
        status=status,
        repairs=repairs(history),
        passages=described,
        at_first=diagram(profile, first),
        replay=_replay(case, profile) if history.cycles else "",
        scripts=browser.scripts() if history.cycles else "",
    )


def _replay(case: Case, profile: Profile) -> str:
    """Return the last cycle's replay, beside the first in which a joint failed."""
    scene = scene_of(case.rig, profile)
    model = rig_model(scene) if scene else None
    runs = [of_cycle(n, cycle, profile, model) for n, cycle in enumerate(case.history.cycles, 1)]
    played = ((n, run) for n, run in enumerate(runs, 1) if run["seconds"])
    failed = (n for n, run in played if any(c["problem"] for c in run["channels"]))
    state = {"rig": model, "runs": runs, "cycle": len(runs), "compare": next(failed, 0)}
    picture = still(scene, runs[-1], model["azimuth"]) if scene and model else ""
    return browser.embed("replay.js", state, render_macro("still.replay", picture, runs))
