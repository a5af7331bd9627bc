"""A CAN bus: any number of devices, and the host's sockets on its adapter."""

from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass

from spine_lab.adapters.host import CAN_FD, CanFrame
from spine_lab.sim.devices.device import CanTwin
from spine_lab.sim.message_loss import LossyPath

BACKLOG = 4096
"""The most frames that wait in one socket."""


class CanInbox:
    """What one of the host's sockets has yet to read, after its filter."""

    def __init__(self, only: Collection[int] | None) -> None:
        self.accepts = None if only is None else frozenset([*only, *(n | CAN_FD for n in only)])
        self.reported_at = 0
        """The last tick of which it has the periodic frames."""
        self._frames: deque[CanFrame] = deque(maxlen=BACKLOG)

    def __len__(self) -> int:
        return len(self._frames)

    def put(self, frames: list[CanFrame]) -> None:
        """Add those of some frames that its filter accepts."""
        accepts = self.accepts
        self._frames.extend(frames if accepts is None else [f for f in frames if f[0] in accepts])

    def take(self) -> list[CanFrame]:
        """Remove and return every frame."""
        frames = list(self._frames)
        self._frames.clear()
        return frames


class LatestInbox(CanInbox):
    """Keeps only the newest frame of each identifier."""

    def __init__(self, only: Collection[int] | None) -> None:
        super().__init__(only)
        self._latest: dict[int, bytes] = {}

    def __len__(self) -> int:
        return len(self._latest.keys() & (self._latest if self.accepts is None else self.accepts))

    def put(self, frames: list[CanFrame]) -> None:
        """Add frames, in place of those that they outdate."""
        self._latest.update(frames)

    def take(self) -> list[CanFrame]:
        """Remove every frame, and return those that its filter accepts."""
        super().put(list(self._latest.items()))
        self._latest.clear()
        return super().take()


@dataclass
class CanNode:
    """A device's place on a bus."""

    device: CanTwin
    is_attached: bool = True
    lossy: LossyPath | None = None


class CanBus:
    """The devices hear each other whether or not a host is there.

    Periodic frames are encoded only for a socket that accepts them. One that keeps only the newest
    gets them when it is read, unless a wire loses some.
    """

    def __init__(self, bitrate: int, ticks: Callable[[], int], tick_s: float) -> None:
        self.bitrate = bitrate
        self.nodes: dict[str, CanNode] = {}
        self.inboxes: list[CanInbox] = []
        self.every_tick: list[CanInbox] = []
        """The inboxes that must be given the periodic frames after each tick."""
        self._ticks, self._tick_s = ticks, tick_s
        self._reporting: list[CanNode] = []

    @property
    def acknowledges(self) -> bool:
        """Whether anything is there to acknowledge a frame."""
        return any(node.is_attached for node in self.nodes.values())

    def open(self, inbox: CanInbox) -> None:
        """Start to give frames to an inbox, unless it gets them already."""
        if inbox not in self.inboxes:
            inbox.reported_at = self._ticks()
            self.inboxes.append(inbox)
            self.update()

    def close(self, inbox: CanInbox) -> None:
        """Stop giving frames to an inbox, if it gets any."""
        if inbox in self.inboxes:
            self.inboxes.remove(inbox)
            self.update()

    def update(self) -> None:
        """Work out who needs periodic frames, after a change to the nodes or the inboxes."""
        self._reporting = [n for n in self.nodes.values() if n.is_attached and n.device.periodic]
        periodic = {identifier for node in self._reporting for identifier in node.device.periodic}
        is_lossy = any(node.lossy for node in self._reporting)
        self.every_tick = [
            inbox
            for inbox in self.inboxes
            if periodic.intersection(periodic if inbox.accepts is None else inbox.accepts)
            and (is_lossy or not isinstance(inbox, LatestInbox))
        ]

    def report_to(self, inbox: CanInbox) -> None:
        """Give an inbox the periodic frames of the latest tick, unless it has them."""
        if inbox.reported_at == (ticks := self._ticks()):
            return
        inbox.reported_at = ticks
        for node in self._reporting:
            frames = node.device.report(inbox.accepts)
            if node.lossy:
                time = ticks * self._tick_s
                frames = [frame for frame in frames if node.lossy.passes(time, frame[0])]
            inbox.put(frames)

    def send(self, frames: list[CanFrame], sender: CanNode | CanInbox) -> None:
        """Give frames to every socket and device but their sender."""
        if isinstance(sender, CanNode):
            frames = self._through_its_wire(sender, frames)
        for inbox in self.inboxes:
            if inbox is not sender:
                inbox.put(frames)
        for node in self.nodes.values():
            if node is not sender:
                node.device.hear(self._through_its_wire(node, frames))

    def _through_its_wire(self, node: CanNode, frames: list[CanFrame]) -> list[CanFrame]:
        if not node.is_attached:
            return []
        if node.lossy is None:
            return frames
        time = self._ticks() * self._tick_s
        return [frame for frame in frames if node.lossy.passes_next(time)]
