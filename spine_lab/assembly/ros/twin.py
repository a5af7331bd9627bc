"""A field twin behind the topics of a real team, so that a deployment can be rehearsed."""

import json
import random
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from spine_lab.adapters.graph import MIN_CONFIDENCE
from spine_lab.adapters.grid import Pose
from spine_lab.assembly.field import FieldTwin
from spine_lab.assembly.ros.clock import CLOCK
from spine_lab.assembly.ros.deployment import Deployment, origin_of
from spine_lab.assembly.ros.robot import LinkPump
from spine_lab.hardware.ros2 import messages
from spine_lab.hardware.ros2.links import Uplink
from spine_lab.hardware.ros2.node import STRING, Node, Ros
from spine_lab.sim.field.field import TICK_S


class _SimulatedUavNode:
    """Flies a twin's UAV to the goals that come, and sends its odometry and all that it sees."""

    def __init__(
        self,
        node: Node,
        team: Deployment,
        twin: FieldTwin,
        name: str,
        is_delivered: Callable[[], bool],
    ) -> None:
        uav = team.robots[name]
        self._body, self._origin = twin.field.bodies[name], origin_of(uav)
        self._is_delivered = is_delivered
        self._graph = next(r.autonomy.graph for r in twin.robots if r.capabilities.name == name)
        self._body.set_labels([obj.label for obj in twin.field.world.objects])
        self._goals = node.subscribe(uav.goal_topic, messages.POINT)
        self._publish_odometry = node.advertise(uav.odom_topic, messages.ODOMETRY)
        self._publish_graph = node.advertise(uav.graph_topic, STRING)

    def exchange(self) -> None:
        for goal in self._goals.take():
            if self._is_delivered():
                self._body.navigate(
                    self._origin.to_parent(Pose(*messages.point_of(goal["point"]))).point, 0
                )
        if self._is_delivered():
            self._publish_odometry(
                {"pose": {"pose": messages.as_pose(self._origin.to_local(Pose(*self._body.at)))}}
            )
        if self._body.now() % 1 == 0 and self._is_delivered():
            nodes = {name: self._graph[name] for name in self._graph.names("object")}
            objects = [
                {
                    "name": f"{node['label']} {number}",
                    "coords": self._origin.to_local(Pose(*node["coords"])).point,
                }
                for number, node in enumerate(nodes.values())
                if "seen" in node and node["confidence"] >= MIN_CONFIDENCE
            ]
            self._publish_graph({"data": json.dumps({"objects": objects})})


def serve_twin(
    twin: FieldTwin,
    team: Deployment,
    ros: Ros,
    speed: float = 1.0,
    loss: float = 0.0,
    keep_running: Callable[[], bool] = lambda: True,
) -> None:
    """Run a twin at `speed` times real time, on /clock. A fraction `loss` of messages is lost."""
    rng = random.Random(0)
    with closing(Node("field_twin", "/", ros)) as node:
        publish_clock = node.advertise("/clock", CLOCK)
        endpoints: list[LinkPump | _SimulatedUavNode] = []
        for radio in twin.robots:
            name = radio.capabilities.name
            is_delivered = partial(lambda radio: radio.is_up and rng.random() >= loss, radio)
            if team.is_flown_from_base(name):
                endpoints.append(_SimulatedUavNode(node, team, twin, name, is_delivered))
            else:
                link = Uplink(node, team.robots[name], team.digest)
                endpoints.append(LinkPump(link, radio.autonomy, is_delivered))
        while keep_running():
            due = time.monotonic() + TICK_S / speed
            twin.wait(TICK_S)
            for endpoint in endpoints:
                endpoint.exchange()
            publish_clock(
                {"clock": {"sec": int(twin.now()), "nanosec": round(twin.now() % 1 * 1e9)}}
            )
            time.sleep(max(0, due - time.monotonic()))
