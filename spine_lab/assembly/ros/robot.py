"""The autonomy server of one real ground robot."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from spine_lab.adapters.connection import Connectable
from spine_lab.adapters.grid import Pose
from spine_lab.assembly.repair import BackgroundRepairHook
from spine_lab.assembly.ros.clock import WallClock
from spine_lab.assembly.ros.deployment import Deployment
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.lock import locked
from spine_lab.engine.model import ModelSession
from spine_lab.hardware.body import Drive, RealBody
from spine_lab.hardware.ros2.drives import Nav2
from spine_lab.hardware.ros2.links import Uplink
from spine_lab.hardware.ros2.node import Node, Ros, log
from spine_lab.hardware.ros2.sensors import RosSensors
from spine_lab.hardware.ros2.telemetry import Telemetry
from spine_lab.team.refinement import Autonomy, refiners

TICK_S, REPORT_EVERY_S, UPLOAD_EVERY_S = 0.1, 0.5, 10.0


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

    def run(self) -> None:
        """Serve until interrupted. However it ends, the robot stops."""
        ground = [
            name for name, capabilities in self.team.capabilities.items() if not capabilities.flies
        ]
        name = choose(self.name, ground, "ground robot")
        robot, capabilities = self.team.robots[name], self.team.capabilities[name]
        if (self.team.platforms[name].drive == "spot") != bool(self.spot):
            raise InputError("give a Spot's address for a Spot, and for no other robot")
        if not self.vision:
            log.warning("%s has no vision model, so it will not inspect anything", name)
            functions = tuple(
                function for function in capabilities.functions if function != "ugv_inspect"
            )
            capabilities = capabilities.model_copy(update={"functions": functions})
        logbook = self.team.logbook(self.folder, name)
        with locked(logbook.parent, patience_s=0), ExitStack() as stack:
            node = stack.enter_context(closing(Node("autonomy_server", robot.namespace, self.ros)))
            sensors = RosSensors(node, robot.track_topic, self.vision)
            battery_s = self.team.platforms[name].battery_s
            drive = self._drive(node, stack)
            body = RealBody(
                drive,
                sensors,
                self.origin,
                robot.nav_target_frame,
                battery_s,
                WallClock().now,
                Telemetry(node),
            )
            log.info("%s waits for its odometry", name)
            while not body.tend():
                node.check()
                time.sleep(TICK_S)
            refiner = (
                refiners.by_model(self.vision)
                if self.vision and self.refines
                else refiners.built_in
            )
            repair_hook = BackgroundRepairHook(self.rig) if self.rig else None
            autonomy = Autonomy(
                body, capabilities, self.team.prior, refiner, repair_hook, logbook, self.team.skills
            )
            pump = LinkPump(Uplink(node, robot, self.team.digest), autonomy, lambda: True)
            log.info("%s is at (%.1f, %.1f), and takes orders", name, *body.position())
            while True:
                pump.exchange()
                body.tend()
                autonomy.tick()
                time.sleep(TICK_S)

    def _drive(self, node: Node, stack: ExitStack) -> Drive:
        if not self.spot:
            return Nav2(node)
        from spine_lab.hardware.spot import Spot

        return stack.enter_context(closing(Spot(*self.spot)))
