"""The HTML views of a mission that its console and its report share."""

from collections.abc import Sequence

from spine_lab.adapters.graph_file import as_json
from spine_lab.adapters.robot import Team
from spine_lab.assembly.field import FieldTwin
from spine_lab.sim.field.world import Box
from spine_lab.team import events
from spine_lab.ui.charts import dag, gantt
from spine_lab.ui.field_map import field_map
from spine_lab.ui.moment import Moment
from spine_lab.ui.pieces import piece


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
    return team.field.world.obstacles if isinstance(team, FieldTwin) else []


def preview(team: Team) -> list[events.Event]:
    """Return events that draw a team before its mission."""
    robots = {robot.capabilities.name: robot.capabilities.platform for robot in team.robots}
    bodies = team.field.bodies if isinstance(team, FieldTwin) else {}
    return [
        events.Began(clock=0, text="", graph=as_json(team.prior), robots=robots),
        events.Located(positions={name: body.at for name, body in bodies.items()}),
    ]
