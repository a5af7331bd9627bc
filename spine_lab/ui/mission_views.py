"""The HTML views of a mission that its console and its report share."""

from collections.abc import Sequence

from spine_lab.adapters.graph_file import as_json
from spine_lab.adapters.robot import Team
from spine_lab.assembly.field import FieldTwin
from spine_lab.sim.field.world import Box
from spine_lab.team import events
from spine_lab.ui.charts import dag, gantt
from spine_lab.ui.field_map import field_map
from spine_lab.ui.rendering import render_macro
from spine_lab.ui.snapshot import MissionSnapshot


def render_snapshot(snapshot: MissionSnapshot, last: MissionSnapshot, walls: Sequence[Box]) -> str:
    """Return a snapshot's map, Gantt chart, DAG and messages, on the axes of the `last` one."""
    return "".join(
        [
            render_macro("team.map", field_map(snapshot, last, walls)),
            render_macro("team.chart", gantt(snapshot, last.time), "Who did what"),
            render_macro("team.chart", dag(snapshot), "Subtasks"),
            render_macro("team.said", snapshot),
        ]
    )


def walls_of(team: Team) -> list[Box]:
    """Return a twin's buildings and barriers, which the user sees and the planner does not."""
    return team.field.world.obstacles if isinstance(team, FieldTwin) else []


def preview_events(team: Team) -> list[events.Event]:
    """Return stand-in events from which to draw a team before its mission starts."""
    robots = {robot.capabilities.name: robot.capabilities.platform for robot in team.robots}
    bodies = team.field.bodies if isinstance(team, FieldTwin) else {}
    return [
        events.Began(clock=0, text="", graph=as_json(team.prior), robots=robots),
        events.Located(positions={name: body.at for name, body in bodies.items()}),
    ]
