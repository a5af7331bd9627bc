"""The bytes on a twin's wires while its arms move."""

import itertools
import random
import struct
import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import NamedTuple, Self

from spine_lab.assembly.twin import Twin
from spine_lab.drivers import dobot, dynamixel, piper, servo_bus
from spine_lab.engine.errors import choose
from spine_lab.sim.session import TwinSession

BURST_S = 0.1


class Frame(NamedTuple):
    """A CAN frame, or some bytes of a stream, which have no `identifier`."""

    identifier: int | None
    data: bytes


class Packet(Frame):
    """A frame as it was heard. It unpacks as (identifier, data)."""

    time: float
    sender: str

    def __new__(
        cls, identifier: int | None, data: bytes, time: float = 0, sender: str = ""
    ) -> Self:
        """Keep the time, in seconds, and the sender outside the tuple."""
        packet = super().__new__(cls, identifier, data)
        packet.time, packet.sender = time, sender
        return packet

    def __repr__(self) -> str:
        name = "" if self.identifier is None else f"{self.identifier:03X}  "
        rest = f" ... ({len(self.data)} bytes)" if len(self.data) > 24 else ""
        return f"{self.time:6.2f} s  {self.sender:10} {name}{self.data[:24].hex(' ')}{rest}"


Burst = tuple[list[Packet], list[float]]
"""Some packets, and the left follower's true joint angles just then."""


def bursts(bus: str, seed: int = 0) -> Generator[Burst, None, None]:
    """Yield the latest packets on `can`, `servo` or `tcp` after each BURST_S, without end."""
    rig, listen = _BUSES[choose(bus, _BUSES, "bus")]
    rng = random.Random(seed)
    with (
        tempfile.TemporaryDirectory(prefix="spine-lab-") as folder,
        Twin(rig, seed=seed, folder=folder).stage() as stage,
    ):
        world, packets = stage.world, listen(stage)
        leader, arm = world.leaders["left"], world.bodies.arms["left"]
        while True:
            if not leader.is_moving:
                pose = [rest + rng.uniform(-0.5, 0.5) for rest in world.rig.scene.arms["left"].rest]
                leader.glide([*pose, rng.random()], 2)
            if rig == "xtrainer":  # Its pipeline is not running, so nothing else moves the arm.
                arm.aim(leader.pose()[:-1])
            stage.host.sleep(BURST_S)
            yield next(packets), arm.joints


def _can(stage: TwinSession) -> Iterator[list[Packet]]:
    senders = dict.fromkeys(piper.COMMAND, "leader") | dict.fromkeys(piper.FEEDBACK, "follower")
    socket = stage.host.open_can("can_left", senders)
    return (
        [
            Packet(n, data, stage.host.now(), senders[n])
            for n, data in dict(socket.receive(0)).items()
        ]
        for _ in itertools.count()
    )


def _servo(stage: TwinSession) -> Iterator[list[Packet]]:
    host, rig = stage.host, stage.world.rig
    leader = stage.world.devices["left_leader"].spec
    port = host.open_serial(
        stage.world.state.parts[rig.adapter_of("left_leader")].node, leader.baud
    )
    where = struct.pack("<HH", dynamixel.PRESENT_POSITION, 4)
    for servo in itertools.cycle(leader.servos.values()):
        port.write(request := dynamixel.encode(servo_bus.Packet(servo.id, servo_bus.READ, where)))
        said = ("host", request), ("servo", port.read(servo_bus.REPLY_TIMEOUT))
        yield [Packet(None, data, host.now(), sender) for sender, data in said]


def _tcp(stage: TwinSession) -> Iterator[list[Packet]]:
    host = stage.host
    stream = host.connect(stage.world.rig.parts["left_follower"].address, dobot.FEEDBACK_PORT, 1)
    return (
        [Packet(None, stream.read(0)[-dobot.PACKET_SIZE :], host.now(), "controller")]
        for _ in itertools.count()
    )


_BUSES: dict[str, tuple[str, Callable[[TwinSession], Iterator[list[Packet]]]]] = {
    "can": ("piper", _can),
    "servo": ("xtrainer", _servo),
    "tcp": ("xtrainer", _tcp),
}


def capture(bus: str, count: int, seed: int = 0) -> list[Burst]:
    """Return some bursts."""
    with closing(bursts(bus, seed)) as source:
        return list(itertools.islice(source, count))
