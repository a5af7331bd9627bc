"""A field twin behind the topics of a real team, so that a deployment can be rehearsed."""

import json
import random
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from spine_lab.adapters.grid import Pose
from spine_lab.assembly.field import FieldTwin
from spine_lab.assembly.ros.clock import CLOCK
from spine_lab.assembly.ros.deployment import Deployment, origin_of
from spine_lab.assembly.ros.robot import Courier
from spine_lab.hardware.ros2 import messages
from spine_lab.hardware.ros2.links import Uplink
from spine_lab.hardware.ros2.node import STRING, Node, Ros
from spine_lab.sim.field.field import TICK_S
from spine_lab.team.generation.search import MIN_CONFIDENCE


class _Pilot:
    """Flies a twin's UAV to the goals that come, and sends its odometry and all that it sees."""

    def __init__(
        self,
        node: Node,
        team: Deployment,
        twin: FieldTwin,
        name: str,
        gets_through: Callable[[], bool],
    ) -> None:
        uav = team.robots[name]
        self._body, self._origin, self._gets_through = (
            twin.field.bodies[name],
            origin_of(uav),
            gets_through,
        )
        self._graph = next(r.autonomy.graph for r in twin.robots if r.capabilities.name == name)
        self._body.set_labels([thing.label for thing in twin.field.world.objects])
        self._goals = node.subscribe(uav.goal_topic, messages.POINT)
        self._locate = node.advertise(uav.odom_topic, messages.ODOMETRY)
        self._share = node.advertise(uav.graph_topic, STRING)

    def exchange(self) -> None:
        for goal in self._goals.take():
            if self._gets_through():
                self._body.navigate(
                    self._origin.to_parent(Pose(*messages.point_of(goal["point"]))).point, 0
                )
        if self._gets_through():
            self._locate(
                {"pose": {"pose": messages.as_pose(self._origin.to_local(Pose(*self._body.at)))}}
            )
        if self._body.now() % 1 == 0 and self._gets_through():
            nodes = {name: self._graph[name] for name in self._graph.names("object")}
            objects = [
                {
                    "name": f"{node['label']} {number}",
                    "coords": self._origin.to_local(Pose(*node["coords"])).point,
                }
                for number, node in enumerate(nodes.values())
                if "seen" in node and node["confidence"] >= MIN_CONFIDENCE
            ]
            self._share({"data": json.dumps({"objects": objects})})


def serve_twin(
    twin: FieldTwin,
    team: Deployment,
    ros: Ros,
    speed: float = 1.0,
    loss: float = 0.0,
    goes_on: Callable[[], bool] = lambda: True,
) -> None:
    """Run a twin at `speed` times real time, on /clock. Its radios lose the share `loss` too."""
    rng = random.Random(0)
    with closing(Node("field_twin", "/", ros)) as node:
        tell_time, ends = node.advertise("/clock", CLOCK), list[Courier | _Pilot]()
        for radio in twin.robots:
            name = radio.capabilities.name
            gets_through = partial(lambda radio: radio.is_up and rng.random() >= loss, radio)
            if radio.capabilities.flies:
                ends.append(_Pilot(node, team, twin, name, gets_through))
            else:
                ends.append(
                    Courier(
                        Uplink(node, team.robots[name], team.digest), radio.autonomy, gets_through
                    )
                )
        while goes_on():
            due = time.monotonic() + TICK_S / speed
            twin.wait(TICK_S)
            for end in ends:
                end.exchange()
            tell_time({"clock": {"sec": int(twin.now()), "nanosec": round(twin.now() % 1 * 1e9)}})
            time.sleep(max(0, due - time.monotonic()))
