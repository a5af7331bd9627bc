"""SPINE-HT's UAV interface: goals out, graphs in. The UAV's autonomy runs at the base."""

import json
import threading
from collections.abc import Callable
from pathlib import Path

from spine_lab.adapters.graph_changes import Change
from spine_lab.adapters.graph_file import from_json
from spine_lab.adapters.robot import Orders, Report
from spine_lab.assembly.ros.deployment import Deployment, origin_of
from spine_lab.hardware.body import RealBody
from spine_lab.hardware.ros2.drives import Uav
from spine_lab.hardware.ros2.node import STRING, Node, log
from spine_lab.team.refinement import Autonomy


class UavLink:
    """A Robot that is in contact while its odometry arrives. Call `tick` a few times a second."""

    def __init__(
        self, node: Node, team: Deployment, name: str, now: Callable[[], float], folder: Path | None
    ) -> None:
        self._uav, self.capabilities = team.robots[name], team.capabilities[name]
        self._drive, frame = Uav(node, self._uav), self._uav.nav_target_frame
        self._body = RealBody(
            self._drive,
            None,
            origin_of(self._uav),
            frame,
            team.platforms[name].battery_s,
            now,
            has_heading=False,
        )
        path = folder and team.logbook(folder, name)
        self._autonomy = Autonomy(
            self._body, self.capabilities, team.prior, logbook=path, skills=team.skills
        )
        logbook = self._autonomy.logbook
        self._was_under_way = not logbook.is_halted and bool(logbook.begun - logbook.results.keys())
        """Whether a killed coordinator has left it flying to a goal."""
        self._graphs = node.subscribe(self._uav.graph_topic, STRING)
        self._merged: set[Change] = set()
        self._last_graph, self._lock = "", threading.Lock()

    def send(self, orders: Orders) -> None:
        """Give its autonomy orders."""
        with self._lock:
            self._drive.must_hover |= self._was_under_way
            self._was_under_way = False
            self._autonomy.receive(orders)

    def receive(self) -> list[Report]:
        """Return its autonomy's report."""
        with self._lock:
            return [self._autonomy.report()] if self._drive.has_odometry else []

    def tick(self) -> None:
        """Merge the UAV's graphs, and steer it."""
        with self._lock:
            for message in self._graphs.take():
                self._merge(message["data"])
            self._body.tend()
            if self._drive.has_odometry:
                self._autonomy.tick()

    def _merge(self, text: str) -> None:
        if text == self._last_graph:
            return
        self._last_graph = text
        try:
            graph = from_json(json.loads(text), is_fragment=True)
        except ValueError as error:
            log.warning("%s: a graph was ignored: %s", self._uav.name, error)
            return
        for change in graph.changes(self._uav.origin, self._uav.turn):
            if change not in self._merged:
                self._merged.add(change)
                self._autonomy.logbook.log_entry(change)
