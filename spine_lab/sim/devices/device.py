"""The base of every device's twin, with one subclass for each transport."""

import random
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Protocol

from spine_lab.adapters import CanFrame, Reply
from spine_lab.adapters.host import Image
from spine_lab.adapters.operator import Verb
from spine_lab.sim.leader import Leader
from spine_lab.sim.noise import Noise
from spine_lab.sim.parts import FaultKind, PartSpec, PartState
from spine_lab.sim.physics.follower import Follower

BACKLOG = 65_536
"""The most bytes that wait for a reader, or for the end of a request."""
POWER_VERBS: tuple[Verb, ...] = ("power_on", "power_off", "power_cycle")


class Surroundings(Protocol):
    """All that a device can sense or act on. It is given this, and not the world."""

    @property
    def tick_s(self) -> float:
        """The control period."""

    @property
    def rng(self) -> random.Random:
        """Its own seeded generator. Draw from it in `tick`, not when something is read."""

    @property
    def noise(self) -> Noise:
        """Its own seeded noise for readings, which does not depend on any earlier reading."""

    @property
    def workspace(self) -> Path:
        """Where the owner's tools keep files, for what a person does with them."""

    @property
    def leader(self) -> Leader:
        """The leader arm of its side."""

    @property
    def follower(self) -> Follower:
        """The follower arm of its side."""

    def now(self) -> float:
        """Return the twin's time."""

    def ticks(self) -> int:
        """Return how many control periods have passed."""

    def later(self, seconds: float, act: Callable[[], None]) -> None:
        """Have something happen after a time."""

    def is_stopped(self) -> bool:
        """Say whether one of its e-stops is pressed, or has its loop open."""

    def is_reachable(self) -> bool:
        """Say whether every part from it to the host conducts."""

    def conducts(self, wire: str) -> bool:
        """Say whether one of its own wires passes power and signals."""

    def view(self) -> Image:
        """Return the scene as seen from its place."""

    def send_can(self, frames: list[CanFrame]) -> None:
        """Put frames on its CAN bus."""


class DeviceTwin:
    """A simulated device. A kind is a subclass, under the entry point group `spine_lab.twins`.

    Attributes:
        Spec: Its entry in rig.yaml.
        State: Its condition. That is all that is stored, so whatever must last goes there.
        NOUN: What it is called, such as `camera`. It is the key of its spares, and a trait.
        VERBS: What a person can do to it, besides `inspect` and `configure`.
        RENEWS: The fields of its state that a verb sets back to their defaults.
        USB_ID: Its vendor and product, if it is on the USB bus itself.
    """

    Spec: ClassVar[type[PartSpec]] = PartSpec
    State: ClassVar[type[PartState]] = PartState
    NOUN: ClassVar[str] = "device"
    VERBS: ClassVar[tuple[Verb, ...]] = POWER_VERBS
    RENEWS: ClassVar[Mapping[Verb, tuple[str, ...]]] = {}
    FAULTS: ClassVar[Sequence[FaultKind]] = ()
    USB_ID: ClassVar[str | None] = None

    def __init__(self, spec: Any, state: Any, surroundings: Surroundings) -> None:
        self.spec, self.state, self.surroundings = spec, state, surroundings

    def update(self) -> None:
        """React to its state, its power and its wiring. It is called whenever any has changed."""

    def tick(self) -> None:
        """Run one control period."""

    def is_idle(self) -> bool:
        """Say whether `tick` will do nothing until something acts on it. Such ticks are skipped."""
        return False

    def handle(self, verb: Verb) -> Reply:
        """Do the part of a verb that RENEWS and the world do not."""
        return Reply(True)

    def break_down(self, kind: str) -> None:
        """Inject one of its FAULTS that sets no field."""
        raise NotImplementedError

    def mend(self, kind: str) -> None:
        """Take such a fault away."""
        raise NotImplementedError

    @classmethod
    def look(cls, state: Any) -> str:
        """Say what a person sees of it."""
        if "power_on" not in cls.VERBS:
            return "undamaged"
        return "lit" if state.powered else "dark"

    @classmethod
    def migrate(cls, spec: Any, stored: dict[str, Any]) -> dict[str, Any]:
        """Return its state of format 1 as one of format 2."""
        return stored


class SerialTwin(DeviceTwin):
    """A device behind a serial adapter."""

    def receive(self, data: bytes, baud: int) -> bytes:
        """Take bytes that were sent at `baud`, and return its answer."""
        raise NotImplementedError


class TcpSession:
    """A device's end of one connection. What it has sent waits in `outbox`."""

    def __init__(self) -> None:
        self.outbox = bytearray()

    def receive(self, data: bytes) -> None:
        """Take bytes from the client."""

    def tick(self, now: float) -> None:
        """Send what is due after one control period."""

    def is_idle(self) -> bool:
        """Say whether `tick` will do nothing until the client sends something."""
        return type(self).tick is TcpSession.tick


class TcpTwin(DeviceTwin):
    """A device at an `address` of the wired network."""

    PORTS: ClassVar[Mapping[int, str]]
    """Each port that it listens on, with its name as an endpoint."""

    @property
    def address(self) -> str:
        """Where it answers now."""
        return str(self.spec.address)

    def accept(self, port: int) -> TcpSession | None:
        """Take a connection to one of its PORTS, or refuse it with None."""
        raise NotImplementedError


class CanTwin(DeviceTwin):
    """A node on the bus of a CAN adapter."""

    ANSWERS: ClassVar[Collection[int]] = ()
    """The identifiers that it sends only when asked. A slow reader misses others, but not these."""
    periodic: Collection[int] = ()
    """The identifiers of `report`."""

    def report(self, wanted: frozenset[int] | None) -> list[CanFrame]:
        """Return the frames in which it tells the host its state after each control period.

        It is called only if a socket is there to get them. Frames that are not `wanted` may be
        left out; None wants them all.
        """
        return []

    def hear(self, frames: list[CanFrame]) -> None:
        """Take frames from the bus."""


class MobileBase(DeviceTwin):
    """A device that drives wheels."""

    metres = 0.0
    """How far they have rolled, forward less backward."""
