"""The widget that draws a mission's timeline, or only a site."""

import threading
from collections.abc import Sequence
from typing import Any

import traitlets
from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.graph_file import as_json
from spine_lab.adapters.robot import Team
from spine_lab.assembly.field import FieldTwin
from spine_lab.engine.progress import working
from spine_lab.team import events
from spine_lab.team.request import read_request
from spine_lab.ui.missions.timeline import Timeline
from spine_lab.ui.widget import View


class MissionView(View):
    """A map and, unless it `is_map_only`, the task graph, the robots and the Gantt chart.

    `value` has a timeline's rows from the first on, and `increment` those that were last added.
    """

    module = "mission.js"
    value = traitlets.Dict().tag(sync=True)
    increment = traitlets.Dict().tag(sync=True)
    is_map_only = traitlets.Bool().tag(sync=True)
    controls = traitlets.Dict(default_value=None, allow_none=True).tag(sync=True)

    def __init__(
        self, history: Sequence[events.Event], walls: BaseGeometry | None = None, **traits: Any
    ) -> None:
        with working("Drawing the map"):
            self.timeline, self._began = Timeline(history, walls), history[0]
        self._walls, self._number, self._lock = walls, 0, threading.Lock()
        super().__init__(value=self._rows_from(0), **traits)
        self.on_msg(self._on_message)

    @property
    def max(self) -> int:
        """Where the time cursor ends, in seconds."""
        return round(self.timeline.time)

    def show(self, history: Sequence[events.Event]) -> None:
        """Send what is new in a mission's events or, if it is another mission's, all of them."""
        with self._lock:
            count = len(self.timeline.rows)
            if history[0] is not self._began:
                self.timeline, self._began = Timeline(history, self._walls), history[0]
                self._number += 1
                self.value = self._rows_from(0)
                return
            self.timeline.extend(history[self.timeline.event_count :])
            if len(self.timeline.rows) == count:
                return
            if "answer" in self.timeline.latest["mission"]:
                self.value = self._rows_from(0)  # A saved notebook keeps only the traits.
            else:
                self.increment = self._rows_from(count)

    def bundle_for(self, subject: object) -> dict[str, Any]:
        """Return this view as a notebook's display of something."""
        bundle, _ = self._repr_mimebundle_() or ({}, {})
        return {**bundle, "text/plain": repr(subject)}

    def _rows_from(self, first: int) -> dict[str, Any]:
        return {"mission": self._number, "first": first, "rows": self.timeline.rows[first:]}

    def _on_message(self, _: object, message: dict[str, Any], buffers: object) -> None:
        if message.get("command") == "resend":
            with self._lock:
                self.value = self._rows_from(0)


def show_site(graph: SemanticGraph) -> dict[str, Any]:
    """Return a graph's map, as a notebook's display."""
    began = events.Began(clock=0, text="", graph=as_json(graph), robots={})
    return MissionView([began], is_map_only=True).bundle_for(graph)


def preview(team: Team) -> list[events.Event]:
    """Return stand-in events from which to draw a team before its mission starts."""
    began = read_request("", None, team).model_copy(update={"graph": as_json(team.prior)})
    bodies = team.field.bodies if isinstance(team, FieldTwin) else {}
    return [began, events.Located(positions={name: body.at for name, body in bodies.items()})]
