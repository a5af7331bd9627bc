"""The autonomy server of one real ground robot."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from spine_lab.adapters.connection import Connectable
from spine_lab.adapters.grid import Pose
from spine_lab.assembly.repair import BackgroundRepairHook
from spine_lab.assembly.ros.clock import WallClock
from spine_lab.assembly.ros.deployment import Deployment
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.lock import locked
from spine_lab.engine.model import ModelSession
from spine_lab.hardware.body import RealBody
from spine_lab.hardware.drive import Drive, open_drive
from spine_lab.hardware.ros2.drives import Odometry
from spine_lab.hardware.ros2.links import Uplink
from spine_lab.hardware.ros2.messages import ODOMETRY
from spine_lab.hardware.ros2.node import Node, Ros, log
from spine_lab.hardware.ros2.sensors import RosSensors
from spine_lab.hardware.ros2.telemetry import Telemetry
from spine_lab.hardware.ros2.transforms import Transforms
from spine_lab.team.refinement import Autonomy, refiners

TICK_S, REPORT_EVERY_S, UPLOAD_EVERY_S = 0.1, 0.5, 10.0

CHECK_EVERY_S = 10.0
"""How often it looks at what it waits for, and at whether its costmap is of use."""


class LinkPump:
    """Moves orders and reports between a link and an Autonomy. `is_delivered` can drop each."""

    def __init__(self, link: Uplink, autonomy: Autonomy, is_delivered: Callable[[], bool]) -> None:
        self._link, self._autonomy, self._is_delivered = link, autonomy, is_delivered
        self._reported_at = self._uploaded_at = -math.inf

    def exchange(self) -> None:
        """Deliver the received orders, and send the report and uploads that are due."""
        autonomy, now = self._autonomy, self._autonomy.platform.now()
        for orders in self._link.receive():
            if self._is_delivered():
                autonomy.receive(orders)
        if now >= self._reported_at + REPORT_EVERY_S:
            self._reported_at = now
            if self._is_delivered():
                self._link.send(autonomy.report())
        if now >= self._uploaded_at + UPLOAD_EVERY_S and self._is_delivered():
            self._uploaded_at = now
            self._link.upload(autonomy.graph, autonomy.platform.costmap())


@dataclass(frozen=True)
class RobotServer:
    """One robot of a team.

    Attributes:
        origin: Where its odometry's frame lies in the team's.
        folder: Where it keeps its logbook.
        vision: Answers inspections. Without it the robot does not offer any.
        refines: Whether that model chooses its behaviours too.
        spot: For a Spot, its address, and a certificate to trust if not the maker's.
        rig: Its profile and cases, if the debugger is to repair it.
        drive_options: For its platform's drive back end.
        namespace: Where its own topics lie, if not in its namespace of the team file.
        use_mocha: Whether MOCHA carries its link, and so renames the link's topics.
    """

    team: Deployment
    name: str
    ros: Ros
    origin: Pose
    folder: Path
    vision: ModelSession | None = None
    refines: bool = False
    spot: tuple[str, str | None] | None = None
    rig: Connectable | None = None
    drive_options: Mapping[str, str] = field(default_factory=dict)
    namespace: str = ""
    use_mocha: bool = False

    def run(self) -> None:
        """Serve until interrupted. However it ends, the robot stops."""
        on_board = [name for name in self.team.robots if not self.team.is_flown_from_base(name)]
        name = choose(self.name, on_board, "ground robot")
        robot, capabilities = self.team.robots[name], self.team.capabilities[name]
        platform, options = self.team.platforms[name], dict(self.drive_options)
        if self.spot:
            options |= {"address": self.spot[0], "certificate": self.spot[1] or ""}
        is_spot = platform.drive == "spot"
        if (is_spot and "address" not in options) or (self.spot and not is_spot):
            raise InputError("give a Spot's address for a Spot, and for no other robot")
        if not self.vision:
            log.warning("%s has no vision model, so it will not inspect anything", name)
            functions = tuple(
                function for function in capabilities.functions if function != "ugv_inspect"
            )
            capabilities = capabilities.model_copy(update={"functions": functions})
        logbook = self.team.logbook(self.folder, name)
        with locked(logbook.parent, patience_s=0), ExitStack() as stack:
            namespace = self.namespace or robot.namespace
            node = stack.enter_context(closing(Node("autonomy_server", namespace, self.ros)))
            sensors = RosSensors(node, robot.track_topic, self.vision)
            drive = open_drive(platform.drive, node, robot, options)
            stack.callback(getattr(drive, "close", lambda: drive.go(None)))
            body = RealBody(
                drive,
                sensors,
                self.origin,
                robot.nav_target_frame,
                platform.battery_s,
                WallClock().now,
                Telemetry(node),
                Transforms(node),
            )
            _await_odometry(name, node, drive, body)
            refiner = (
                refiners.by_model(self.vision, blocks=False)
                if self.vision and self.refines
                else refiners.built_in
            )
            repair_hook = BackgroundRepairHook(self.rig) if self.rig else None
            autonomy = Autonomy(
                body, capabilities, self.team.prior, refiner, repair_hook, logbook, self.team.skills
            )
            link = Uplink(node, robot, self.team.digest, self.use_mocha)
            pump = LinkPump(link, autonomy, lambda: True)
            log.info("%s is at (%.1f, %.1f), and takes orders", name, *body.position())
            warning = _CostmapWarning(name, body)
            while True:
                warning.check()
                pump.exchange()
                body.tend()
                autonomy.tick()
                time.sleep(TICK_S)


def _await_odometry(name: str, node: Node, drive: Drive, body: RealBody) -> None:
    topic = node.resolve(drive.odometry_topic) if isinstance(drive, Odometry) else ""
    log.info("%s waits for its odometry%s", name, topic and f" on {topic}")
    look_at = time.monotonic() + CHECK_EVERY_S
    while not body.tend():
        node.check()
        time.sleep(TICK_S)
        if topic and time.monotonic() > look_at:
            others = sorted(t for t, kind in node.survey().published.items() if kind == ODOMETRY)
            look_at = math.inf if others else time.monotonic() + CHECK_EVERY_S
            if others:
                advice = "see --remap and --namespace"
                log.warning("None comes. There is odometry on %s; %s", ", ".join(others), advice)


class _CostmapWarning:
    """Says when a robot's costmap cannot show a blocked road, once for each new cause."""

    def __init__(self, name: str, body: RealBody) -> None:
        self._name, self._body, self._last_problem = name, body, ""
        self._check_at = body.now() + CHECK_EVERY_S

    def check(self) -> None:
        if self._body.now() > self._check_at:
            self._check_at = self._body.now() + CHECK_EVERY_S
            if (problem := self._body.costmap_problem()) and problem != self._last_problem:
                log.warning("%s must drive a road to know that it is open: %s", self._name, problem)
            self._last_problem = problem
