"""What the consoles of a case and of a lab's mystery share: the layout, and the evidence."""

import ipywidgets as widgets

from spine_lab.debug import Status
from spine_lab.debug.events import Observed
from spine_lab.profile import Profile
from spine_lab.ui.arms import ArmReplay
from spine_lab.ui.rendering import render_macro
from spine_lab.ui.screen import Screen
from spine_lab.ui.wiring import diagram
from spine_lab.ui.wording import for_a_notebook


class RigScreen:
    """A screen and a replay on one grid, which js/console.css lays out."""

    def __init__(self, rig: object, profile: Profile, findings_title: str) -> None:
        self.profile = profile
        self.screen = Screen(render_macro("console.frame", profile.identity.name, findings_title))
        self.replay = ArmReplay.of_rig(rig, profile, can_drag=True)
        grid = widgets.Box([self.screen, self.replay]).add_class("console")
        self.widget = widgets.Box([grid]).add_class("spine").add_class("console-host")

    def show(self, status: Status, cycles: list[Observed], **panes: str) -> None:
        """Draw the evidence, and some other panes."""
        panes |= {
            "wiring": render_macro("wiring", diagram(self.profile, status)),
            "checks": render_macro("checks", status.findings),
        }
        self.screen.show(
            terminal=render_macro("terminal", cycles[-1].outputs if cycles else {}),
            **{name: for_a_notebook(html) for name, html in panes.items()},
        )
        self.replay.show(cycles, self.profile)
