"""A mission, and a field twin, that show themselves."""

from functools import cached_property
from pathlib import Path
from typing import Any

import ipywidgets

from spine_lab.assembly import field
from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal
from spine_lab.study.traces import Trace
from spine_lab.team import events, mission
from spine_lab.ui.arms import ArmReplay
from spine_lab.ui.field_map import field_map
from spine_lab.ui.mission_console import MissionConsole, Player
from spine_lab.ui.mission_views import picture, preview, walls_of
from spine_lab.ui.moment import Moment
from spine_lab.ui.pieces import piece, save_page, styled


class FieldTwin(field.FieldTwin):
    """A simulated world and team. As the last line of a notebook cell, it is their map."""

    def _repr_html_(self) -> str:
        moment = Moment.of(preview(self))
        return styled(piece("team.map", field_map(moment, moment, walls_of(self))))


class Mission(mission.Mission):
    """A mission in words. As the last line of a notebook cell, it is its console."""

    @cached_property
    def console(self) -> MissionConsole:
        """The mission box, the live map and charts, and the replay slider."""
        return MissionConsole(self)

    def report(self, path: str | Path) -> Path:
        """Write the mission as one HTML file, and return its path."""
        if not self.events:
            raise InputError("there is nothing to report; run the mission first")
        last = Moment.of(self.events)
        body = piece("team.headline", last) + picture(last, last, walls_of(self.team))
        return save_page(path, "page.html", title="Mission report", text=self.text, body=body)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        self.console.refresh()
        return {**self.console.widget._repr_mimebundle_(**options), "text/plain": repr(self)}


def replay(journal: str | Path | Trace) -> ipywidgets.Widget | ArmReplay:
    """Return a stored mission's map and charts, or a trace's arms, with a slider for the time."""
    if isinstance(journal, Trace):
        return ArmReplay.of_trace(journal)
    if not (happened := Journal(Path(journal), events.EVENTS).events()):
        raise InputError(f"{journal}: there is no such journal")
    player = Player([])
    player.show(happened)
    return player.widget
