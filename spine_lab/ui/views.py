"""The pieces of HTML that the console and the report are made of. All text in them is escaped."""

import functools
from typing import Any

import jinja2

from spine_lab.debug import Case
from spine_lab.debug.events import Observed
from spine_lab.debug.findings import spoken
from spine_lab.profile import load_profile
from spine_lab.ui.account import passages
from spine_lab.ui.plots import plots
from spine_lab.ui.wiring import diagram


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("spine_lab.ui"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["spoken"] = spoken
    return environment


def piece(name: str, *arguments: Any) -> str:
    """Return one macro of templates/pieces.html, filled in."""
    return str(getattr(_templates().get_template("pieces.html").module, name)(*arguments))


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


def report(case: Case) -> str:
    """Return a case as one HTML page that needs nothing else."""
    profile = load_profile(case.rig.folder / "profile")
    first = next(filter(None, (passage.status for passage in passages(case.history))), case.status)
    return (
        _templates()
        .get_template("report.html")
        .render(
            name=profile.identity.name,
            subject=repr(case.rig).strip("<>"),
            history=case.history,
            status=case.status,
            at_first=diagram(profile, first),
            panels=panels(case),
        )
    )
