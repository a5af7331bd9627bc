"""A mission, and a field twin, that show themselves."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spine_lab.adapters.graph_file import as_json
from spine_lab.adapters.robot import Team
from spine_lab.assembly import field
from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal
from spine_lab.sim.field.world import Box
from spine_lab.study.traces import Trace
from spine_lab.team import events, mission
from spine_lab.ui.arms import ArmReplay
from spine_lab.ui.charts import dag, gantt
from spine_lab.ui.field_map import field_map
from spine_lab.ui.moment import Moment
from spine_lab.ui.pieces import piece, save_page, styled

if TYPE_CHECKING:
    import ipywidgets

    from spine_lab.ui.mission_console import MissionConsole


def picture(moment: Moment, last: Moment, walls: Sequence[Box]) -> str:
    """Return a moment's map, DAG and Gantt chart, on the axes of the last one."""
    return "".join(
        [
            piece("team.map", field_map(moment, last, walls)),
            piece("team.chart", gantt(moment, last.time), "Who did what"),
            piece("team.chart", dag(moment), "Subtasks"),
            piece("team.said", moment),
        ]
    )


def walls_of(team: Team) -> list[Box]:
    """Return a twin's buildings and barriers, which are drawn for the user alone."""
    return team.field.world.obstacles if isinstance(team, field.FieldTwin) else []


def preview(team: Team) -> list[events.Event]:
    """Return events that draw a team before its mission."""
    robots = {robot.capabilities.name: robot.capabilities.platform for robot in team.robots}
    bodies = team.field.bodies if isinstance(team, field.FieldTwin) else {}
    return [
        events.Began(clock=0, text="", graph=as_json(team.prior), robots=robots),
        events.Located(positions={name: body.at for name, body in bodies.items()}),
    ]


class FieldTwin(field.FieldTwin):
    """A simulated world and team. As the last line of a notebook cell, it is their map."""

    def _repr_html_(self) -> str:
        moment = Moment.of(preview(self))
        return styled(piece("team.map", field_map(moment, moment, walls_of(self))))


class Mission(mission.Mission):
    """A mission in words. As the last line of a notebook cell, it is its console."""

    @cached_property
    def console(self) -> "MissionConsole":
        """The mission box, the live map and charts, and the replay slider."""
        from spine_lab.ui.mission_console import MissionConsole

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


def replay(journal: str | Path | Trace) -> "ipywidgets.Widget | ArmReplay":
    """Return a stored mission's map and charts, or a trace's arms, with a slider for the time."""
    from spine_lab.ui.mission_console import Player

    if isinstance(journal, Trace):
        return ArmReplay.of_trace(journal)
    if not (happened := Journal(Path(journal), events.EVENTS).events()):
        raise InputError(f"{journal}: there is no such journal")
    player = Player([])
    player.show(happened)
    return player.widget
