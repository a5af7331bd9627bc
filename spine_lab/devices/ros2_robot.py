"""The base and the sensors of a mobile robot, whose ROS 2 drivers run all the time."""

from collections.abc import Iterator
from contextlib import ExitStack

from pydantic import Field, PositiveFloat

from spine_lab.devices.context import DeviceContext, ProfileView
from spine_lab.devices.device import TRAVEL, Problem, Reader
from spine_lab.devices.findings import Finding, finding
from spine_lab.devices.knowledge import (
    FOLLOWER,
    IS_IT_LIT,
    POWER_ON,
    UNPOWERED,
    Knowledge,
    mode,
    step,
)
from spine_lab.devices.ros2 import (
    DISCOVERY_S,
    TOPIC_NAME,
    Ros2Topic,
    begin_finding,
    judge_topic,
    judged_with_step,
)
from spine_lab.drivers.ros2 import Graph, Topic, roll_command

_DRIVER_MODES = {
    "driver_ended": mode("runs", 0.03, "has a driver that is not running"),
    "driver_hung": mode("connected", 0.015, "has a driver that hangs"),
}
_RESTART = step(
    "configure",
    30,
    "driver_ended driver_hung",
    "Restart the ROS 2 driver of the {part}, and read what it prints.",
)


def _one_of(*types: str) -> str:
    """Return a field that holds one of some message types, by default the first. Case matters."""
    return Field(default=types[0], pattern=f"^({'|'.join(types)})$")


class Ros2Sensor(Ros2Topic):
    """A lidar, a camera or any other source of one topic. No pipeline starts its driver."""

    type: str = Field(pattern=r"^\w+/msg/\w+$")
    hz: PositiveFloat | None = None

    FAMILY = "ros2_robot"
    NEEDS_PIPELINE = False
    KNOWLEDGE = Knowledge(_DRIVER_MODES, [_RESTART])

    @property
    def message_type(self) -> str:
        return self.type

    @property
    def rate_hz(self) -> float | None:
        return self.hz

    @property
    def channels(self) -> tuple[str, ...]:
        return ("messages",)

    def judge_presence(self, part: str, graph: Graph) -> Iterator[Finding]:
        """Blame a silent topic on the hardware or its driver, unless it is published elsewhere."""
        (heard,) = super().judge_presence(part, graph)
        offered, sent = finding("driver", part, "runs"), finding("topic", part, "connected")
        if heard.status == "passed":
            yield offered.passed(heard.evidence)
            yield sent.passed(heard.evidence).model_copy(update={"not_covered": self._unseen})
        elif (why := heard.explanation) and why.kind == "silent_publisher":
            yield offered.passed(why.text)
            yield sent.failed(why.text)
        elif why and why.is_confirmed:
            yield heard
        else:
            yield offered.failed(
                why.text if why else f"nothing publishes {self.topic}, in domain {graph.domain}",
                advice=f"If it runs, and {why.text}, correct interfaces.yaml." if why else "",
            )

    def open(self, context: DeviceContext, part: str, stack: ExitStack) -> Reader:
        tap, (channel,) = self.tap(context, stack), self.channels
        self.await_messages(context, tap, context.host.now() + DISCOVERY_S)
        patience_s = max(context.profile.tolerances.stale_s / 2, 2 / (self.hz or 10))

        def read() -> dict[str, float]:
            topic = tap.latest().topics[self.topic]
            is_fresh = tap.is_running and topic.messages and topic.silent_s <= patience_s
            return {channel: self._reading(topic)} if is_fresh else {}

        return read

    @property
    def _unseen(self) -> str:
        return "whether what it sends is true"

    def _reading(self, topic: Topic) -> float:
        return topic.messages


class Ros2Base(Ros2Sensor):
    """A mobile base. Its `topic` is the odometry of its own wheels or legs."""

    type: str = _one_of("nav_msgs/msg/Odometry")
    command_topic: str | None = Field(default=None, pattern=TOPIC_NAME)
    """Where it takes a Twist or a TwistStamped. Without one it cannot be test-driven."""
    estop_topic: str | None = Field(default=None, pattern=TOPIC_NAME)
    estop_type: str = _one_of("std_msgs/msg/Bool", "spot_msgs/msg/EStopStateArray")
    battery_topic: str | None = Field(default=None, pattern=TOPIC_NAME)
    battery_type: str = _one_of("sensor_msgs/msg/BatteryState", "spot_msgs/msg/BatteryStateArray")
    least_charge: float = Field(default=0.1, ge=0, lt=1)

    KNOWLEDGE = Knowledge(
        _DRIVER_MODES
        | {
            "unpowered": UNPOWERED,
            "flat_battery": mode("supply", 0.03, "has a flat battery"),
            "motors_off": mode(
                "follows", 0.02, "has motors that are off, or have tripped", FOLLOWER
            ),
            "obstructed": mode("follows", 0.01, "has something caught in its drive", FOLLOWER),
        },
        [
            _RESTART,
            IS_IT_LIT,
            POWER_ON,
            step("change_supply", 120, "flat_battery", "Give the {part} a charged battery."),
            step(
                "power_cycle",
                40,
                "motors_off",
                "Switch the motors of the {part} off and on again, and clear any fault.",
            ),
            step(
                "service",
                120,
                "obstructed",
                "Press the emergency stop, free the drive of the {part}, and release the stop.",
            ),
        ],
    )

    @property
    def channels(self) -> tuple[str, ...]:
        return (TRAVEL,)

    @property
    def topics(self) -> dict[str, str]:
        others = {
            self.command_topic: "",
            self.estop_topic: self.estop_type,
            self.battery_topic: self.battery_type,
        }
        return super().topics | {name: kind for name, kind in others.items() if name}

    def problems(self, part: str, profile: ProfileView) -> Iterator[Problem]:
        yield from super().problems(part, profile)
        if self.command_topic and self.estop_type != "std_msgs/msg/Bool":
            yield "command_topic", "a test drive can heed only a stop that is a std_msgs/msg/Bool"

    def test_drive(self) -> tuple[str, ...]:
        if not self.command_topic:
            return ()
        return roll_command(self.topic, self.command_topic, self.estop_topic)

    def judge(self, context: DeviceContext, part: str, graph: Graph) -> Iterator[Finding]:
        yield from super().judge(context, part, graph)
        if not graph.topics[self.topic].messages:
            return
        for check, name in (
            ("estop_topic", self.estop_topic),
            ("battery_topic", self.battery_topic),
        ):
            if name:
                yield judge_topic(begin_finding(check, part), graph, name, self.topics[name])
        if self.estop_topic and (stopped := graph.topics[self.estop_topic].is_stopped) is not None:
            said = f"{self.estop_topic} says that it is {'stopped' if stopped else 'released'}"
            yield finding("estop", part, "released").judged(not stopped, said)
        if self.battery_topic and (charge := graph.topics[self.battery_topic].charge) is not None:
            said = f"its battery is at {charge:.0%}"
            yield finding("battery", part, "supply").judged(charge >= self.least_charge, said)
        if name := self.command_topic:
            takers = ", ".join(graph.topics[name].subscribers)
            yield judged_with_step(
                begin_finding("commands", part),
                bool(takers),
                f"{takers or 'nothing'} subscribes to {name}",
                "Start the base's controller, or correct `command_topic` in interfaces.yaml.",
            )

    @property
    def _unseen(self) -> str:
        if self.command_topic:
            return "turning, and whether its wheels grip"
        return "whether it can move, as it has no test drive"

    def _reading(self, topic: Topic) -> float:
        return topic.travel_m or 0.0
