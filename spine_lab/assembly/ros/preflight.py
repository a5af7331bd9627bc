"""The pre-flight check: what each robot of a team needs from ROS 2, and whether it is there."""

import json
import math
import textwrap
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel, computed_field

from spine_lab.assembly.ros.deployment import Deployment
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.progress import working
from spine_lab.hardware.perception import images
from spine_lab.hardware.ros2 import goal_checker, messages, nav2, telemetry, velocity
from spine_lab.hardware.ros2.detections import TRACK
from spine_lab.hardware.ros2.links import behind_bridge
from spine_lab.hardware.ros2.listener import Check, Listener
from spine_lab.hardware.ros2.node import STRING, Endpoints, Message, Node, Ros

DISCOVERY_S, LONGEST_WAIT_S = 3.0, 600.0
"""Even a team that seems ready is listened to for this long, in case more of its nodes appear."""

_IMAGES = images.RAW, images.COMPRESSED
_TWISTS = velocity.TWIST, velocity.TWIST_STAMPED
_STREAMS = (
    *_IMAGES,
    velocity.JOY,
    *(f"sensor_msgs/msg/{name}" for name in ("CameraInfo", "PointCloud2", "LaserScan")),
)
_RELAYS = "vel_to_joy", "twist_converter", "safety_controller"


class RobotChecks(BaseModel, frozen=True):
    """What was found of one robot."""

    name: str
    checks: list[Check]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ready(self) -> bool:
        """Whether no check blocks it."""
        return not any(check.is_blocking for check in self.checks)

    @property
    def headline(self) -> str:
        """Its name and its state."""
        if count := sum(check.is_blocking for check in self.checks):
            return f"{self.name}: {count} problem{'s' if count > 1 else ''}"
        is_partial = any(check.status == "unchecked" for check in self.checks)
        return f"{self.name}: ready" + (", as far as can be seen" if is_partial else "")


class Preflight(BaseModel, frozen=True):
    """The result of a pre-flight check."""

    robots: list[RobotChecks]

    @classmethod
    def run(cls, team_file: str | Path, names: Iterable[str], ros: Ros, wait_s: float) -> Self:
        """Listen until all is there, or for `wait_s`. With no names, every robot is checked."""
        if not 1 <= wait_s <= LONGEST_WAIT_S:
            raise InputError(f"the wait must be from 1 to {LONGEST_WAIT_S:g} s, not {wait_s:g}")
        team = Deployment(team_file)
        chosen = dict.fromkeys(choose(name, team.robots, "robot") for name in names) or team.robots
        with working("Listening"), closing(Node("preflight", "/", ros)) as node:
            listener, began = Listener(node), time.monotonic()
            while True:
                time.sleep(0.5)
                listener.refresh()
                robots = [
                    RobotChecks(name=name, checks=list(_RobotNeeds(listener, team, name).checks()))
                    for name in chosen
                ]
                checks = (check for robot in robots for check in robot.checks)
                is_complete = not any(c.is_blocking or c.status == "silent" for c in checks)
                if time.monotonic() > began + min(wait_s, DISCOVERY_S if is_complete else math.inf):
                    return cls(robots=robots)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ready(self) -> bool:
        """Whether every robot is ready."""
        return all(robot.ready for robot in self.robots)

    @property
    def headline(self) -> str:
        """One sentence on the team."""
        count = sum(robot.ready for robot in self.robots)
        return f"Robots ready: {count} of {len(self.robots)}. No command was sent."

    def __str__(self) -> str:
        lines = [self.headline]
        for robot in self.robots:
            lines += ["", robot.headline]
            for check in robot.checks:
                lines.append(f"  {check.status:9}  {check.what}: {check.name}")
                indent = " " * 13
                lines += textwrap.wrap(
                    check.detail, 100, initial_indent=indent, subsequent_indent=indent
                )
        return "\n".join(lines)


class _RobotNeeds:
    """One robot's needs. If its autonomy server runs, their names are read off that node."""

    def __init__(self, listener: Listener, team: Deployment, name: str) -> None:
        self._listener, self._team, self._name = listener, team, name
        self._robot, self._drive = team.robots[name], team.platforms[name].drive
        self._nodes = listener.survey.nodes
        self._server_name = next(
            (
                node
                for node, ends in self._nodes.items()
                if node == f"{self._robot.namespace}/autonomy_server"
                or (
                    node.endswith("/autonomy_server") and self._robot.track_topic in ends.subscribed
                )
            ),
            f"{self._robot.namespace}/autonomy_server",
        )
        self._namespace = self._server_name.rpartition("/")[0]
        self._server = self._nodes.get(self._server_name, Endpoints({}, {}, {}))
        # To offer another robot's Nav2 as a near name would send goals to the wrong robot.
        claimed = [robot.namespace for robot in team.robots.values() if robot is not self._robot]
        for node, ends in self._nodes.items():
            if node.endswith("/autonomy_server") and node != self._server_name:
                claimed += (name.partition("/_action/")[0] for names in ends for name in names)
        listener.not_near = tuple(f"{name}/" for name in (*claimed, *self._server.published))

    def checks(self) -> Iterator[Check]:
        """Yield a check for each need."""
        if self._team.is_flown_from_base(self._name):
            yield from self._uav()
            return
        reports = self._reports()
        if self._server_name in self._nodes:
            yield Check(kind="node", what="autonomy server", name=self._server_name, status="ok")
            yield reports
        elif reports.status in ("ok", "wrong"):
            yield reports
            yield Check(
                kind="node",
                what="all on board",
                name=self._server_name,
                status="unchecked",
                evidence="it reports through a bridge, which does not show its nodes",
                advice="Run this check on the robot.",
            )
            return
        else:
            yield Check(
                kind="node",
                what="autonomy server",
                name=self._server_name,
                status="missing",
                advice="Start its launch file, in this ROS_DOMAIN_ID or behind MOCHA. Until it "
                "runs, the names below are the defaults, with no remaps.",
            )
        yield from self._on_board()

    def _reports(self) -> Check:
        topic = self._robot.behavior_result_sub
        if self._server.published and topic not in self._server.published:
            with suppress(InputError):
                bridged = behind_bridge(self._robot, use_mocha=True).behavior_result_sub
                topic = bridged if bridged in self._server.published else topic
        kind = "teaming_msgs/msg/BehaviorResult" if self._listener.has_teaming else STRING
        advice = "The server reports once it has odometry. See too that all have one team file."
        check = self._listener.stream("reports", topic, kind, advice)
        report = self._listener.latest(topic)
        if report and self._team.digest not in json.dumps(report):
            return check.wrong("it has another map or geofence", "Copy the team's files to it.")
        return check

    def _on_board(self) -> Iterator[Check]:
        listener, is_nav2 = self._listener, self._drive == "nav2"
        image = self._input("camera", "image", *_IMAGES)
        costmap = self._input("costmap", telemetry.COSTMAP, messages.GRID)
        if is_nav2:
            yield (odometry := self._input("odometry", "odom", messages.ODOMETRY))
            yield from self._nav2(listener.latest(odometry.name))
        yield costmap if is_nav2 else costmap.optional("It must drive a road to know it.")
        yield image
        yield listener.published(
            "tracks",
            self._robot.track_topic,
            TRACK if listener.has_teaming else STRING,
            "Start `spine-lab ros vision`, or set track_topic in the team file.",
        )
        battery = self._input("battery", telemetry.BATTERY, messages.BATTERY_STATE)
        yield battery.optional("It counts as full.")
        yield from self._other_nodes(costmap.name, image.name)

    def _nav2(self, odometry: Message | None) -> Iterator[Check]:
        listener, server = self._listener, self._server
        advice = "Start Nav2, or set the launch file's `namespace` to Nav2's."
        status = self._own(server.subscribed, nav2.STATUS, messages.GOAL_STATUSES)
        yield listener.action("Nav2", status.removesuffix("/_action/status"), advice)
        goal_topic = self._own(server.published, nav2.GOAL, messages.POSE)
        yield listener.subscribed("goals", goal_topic, messages.POSE, advice)
        kind = "rcl_interfaces/srv/SetParameters"
        name = self._own(server.clients, goal_checker.SET, kind)
        yield listener.service("goal tolerances", name, kind, advice).optional(
            "It cannot face an object if Nav2's yaw_goal_tolerance is wide."
        )
        frame = odometry["header"]["frame_id"] if odometry else "odom"
        yield listener.transform(
            self._namespace,
            self._robot.nav_target_frame,
            frame,
            "The launch file publishes it, with `use_transforms:=true` and the right `odom_frame`.",
        )
        if odometry and (base := odometry["child_frame_id"]):
            advice = "Have the odometry's node publish its transform too."
            yield listener.transform(self._namespace, frame, base, advice)

    def _other_nodes(self, costmap: str, image: str) -> Iterator[Check]:
        """Check the inputs of the costmap and of the stack's small nodes, where those run."""
        listener, seen = self._listener, {image}
        for node, ends in sorted(self._nodes.items()):
            namespace, _, own = node.rpartition("/")
            is_ours = namespace in (self._namespace, self._robot.namespace)
            is_known = own in (*_RELAYS, "detector_node", "groundgrid_node")
            if not (is_ours and is_known) and costmap not in ends.published:
                continue
            advice = f"Start its source, or correct the name that {own} is given."
            for topic, kind in sorted(ends.subscribed.items()):
                if kind in _STREAMS and topic not in seen:
                    seen.add(topic)
                    yield listener.stream(f"input of {own}", topic, kind, advice, besides=node)
                elif kind in _TWISTS:
                    yield listener.published(f"input of {own}", topic, kind, advice)
            for topic, kind in ends.published.items():
                if own in _RELAYS and kind in (*_TWISTS, velocity.JOY):
                    advice = f"Start the base's driver, or correct the --output of {own}."
                    yield listener.subscribed(f"output of {own}", topic, kind, advice, besides=node)
            if own == "detector_node" and (picture := listener.latest(image)):
                yield listener.transform(
                    namespace,
                    self._robot.nav_target_frame,
                    picture["header"]["frame_id"],
                    "Publish where the camera sits: see `camera_frame` in vision.launch.xml.",
                )

    def _uav(self) -> Iterator[Check]:
        listener, uav = self._listener, self._robot
        advice = "Start the UAV's {}, or set {}_topic in the team file.".format
        yield listener.stream(
            "odometry", uav.odom_topic, messages.ODOMETRY, advice("autopilot", "odom")
        )
        yield listener.subscribed(
            "goals", uav.goal_topic, messages.POINT, advice("autopilot", "goal")
        )
        yield listener.published("graph", uav.graph_topic, STRING, advice("mapper", "graph"))

    def _input(self, what: str, default: str, *kinds: str) -> Check:
        topic = self._own(self._server.subscribed, default, *kinds)
        argument = {"odometry": "odom", "camera": "image"}.get(what, what)
        advice = f"Start its source, or give the launch file `{argument}_topic:=NAME`."
        return self._listener.stream(
            what, topic, self._server.subscribed.get(topic, kinds[0]), advice
        )

    def _own(self, ends: dict[str, str], default: str, *kinds: str) -> str:
        """Return the name that the server has for a type, or else the default one."""
        names = (name for name, kind in ends.items() if kind in kinds)
        return next(names, f"{self._namespace}/{default}")
