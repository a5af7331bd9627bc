"""A Team whose robots are reached over ROS 2."""

import json
import math
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.graph_file import as_json
from spine_lab.adapters.grid import Grid
from spine_lab.adapters.robot import Orders, Report
from spine_lab.assembly.ros.clock import SimClock, WallClock
from spine_lab.assembly.ros.deployment import Deployment
from spine_lab.assembly.ros.uav import UavLink
from spine_lab.engine.errors import choose
from spine_lab.hardware.ros2 import messages
from spine_lab.hardware.ros2.links import RobotLink
from spine_lab.hardware.ros2.node import STRING, Node, Ros
from spine_lab.team.member import new_mission_stamp
from spine_lab.team.refinement.skills import Skill

TICK_S, DRAW_EVERY_S = 0.25, 5.0


class _GraphMirror:
    """A Robot that wraps a link, and applies the changes in its orders to a local graph."""

    def __init__(self, link: RobotLink | UavLink, graph: SemanticGraph) -> None:
        self.capabilities, self._link, self._graph = link.capabilities, link, graph
        self.has_changes = True

    def send(self, orders: Orders) -> None:
        self._link.send(orders)
        for change in orders.news:
            self.has_changes |= self._graph.apply(change)

    def receive(self) -> list[Report]:
        return self._link.receive()


class RosTeam:
    """A team of robots on ROS 2, to pass to a Mission.

    This process becomes the team's coordinator. It reaches ROS through a separate Python, so its
    own environment does not need rclpy.
    """

    is_real = True

    def __init__(
        self,
        team_file: str | Path,
        graph: str | Path | SemanticGraph | None = None,
        *,
        python: str | Path = Ros.python,
        setup: str | Path | None = None,
        sim_time: bool = False,
        folder: str | Path | None = None,
        skills: Iterable[Skill] = (),
    ) -> None:
        """Join ROS 2 as /spine_ht_node. Nothing moves until a mission's plan is confirmed.

        Args:
            team_file: SPINE-HT's team YAML.
            graph: The map, in place of that file's `init_graph`.
            python: The Python that has rclpy.
            setup: A script to source first, such as /opt/ros/jazzy/setup.bash.
            sim_time: Whether to use /clock, as `spine-lab ros twin` needs.
            folder: Where a UAV's logbook is kept.
            skills: Your own Skills. Each robot's Deployment needs them too.
        """
        team = Deployment(team_file, graph, skills)
        self.skills, self.specification = team.skills, team.specification
        self.prior, self._graph = team.prior, team.prior.copy()
        self.node = node = Node(
            "spine_ht_node", "/", Ros(str(python), str(setup) if setup else None)
        )
        weakref.finalize(self, node.close)
        self._clock = SimClock(node) if sim_time else WallClock()
        self._links = {
            name: UavLink(node, team, name, self.now, Path(folder) if folder else None)
            if team.is_flown_from_base(name)
            else RobotLink(node, robot, team.capabilities[name], team.digest)
            for name, robot in team.robots.items()
        }
        self.robots = [_GraphMirror(link, self._graph) for link in self._links.values()]
        self._frame = next(iter(team.robots.values())).nav_target_frame
        node.advertise("graph", STRING)
        self._draw = node.advertise("/basestation/graph_viz", messages.MARKER)
        self._drawn_at = -math.inf
        self._publish()

    def __repr__(self) -> str:
        return f"<RosTeam: {', '.join(self._links)}, on {self.prior!r}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def costmap(self, robot: str) -> Grid | None:
        """Return the last costmap that a ground robot has uploaded, in the team's frame."""
        link = self._links[choose(robot, self._links, "robot")]
        return link.costmap if isinstance(link, RobotLink) else None

    def halt(self) -> None:
        """Stop every robot, whichever mission it is on."""
        orders = Orders(mission=new_mission_stamp(self), sent=self.now(), halt=True)
        for robot in self.robots:
            robot.send(orders)

    def now(self) -> float:
        """Return the time, in seconds."""
        return self._clock.now()

    def wait(self, seconds: float) -> None:
        """Wait for a number of seconds on the team's clock."""
        for _ in range(round(seconds / TICK_S)):
            for link in self._links.values():
                if isinstance(link, UavLink):
                    link.tick()
            self._clock.wait(TICK_S)
        self._publish()

    def close(self) -> None:
        """Leave ROS 2."""
        self.node.close()

    def _publish(self) -> None:
        self.node.check()
        if any(robot.has_changes for robot in self.robots):
            self.node.publish_repeatedly("graph", {"data": json.dumps(as_json(self._graph))})
        for robot in self.robots:
            robot.has_changes = False
        if self.now() >= self._drawn_at + DRAW_EVERY_S:
            self._drawn_at = self.now()
            for marker in messages.markers(self._graph, self._frame):
                self._draw(marker)
