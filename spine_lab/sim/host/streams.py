"""What a program holds open on a twin. Each fails as its Linux counterpart does."""

import errno
import os
from collections import deque
from collections.abc import Callable, Collection
from functools import partial

from spine_lab.adapters import CanFrame, Frame
from spine_lab.drivers import piper
from spine_lab.engine.errors import DeviceError
from spine_lab.sim import message_loss
from spine_lab.sim.devices.can import Tap
from spine_lab.sim.devices.dobot_ports import BACKLOG, Connection
from spine_lab.sim.host.scheduler import Scheduler
from spine_lab.sim.world import World

WRITE_S = 5e-4
"""What one write costs the program that makes it."""


def os_error(number: int) -> OSError:
    """Return the error, with the system's wording, that an errno stands for."""
    return OSError(number, os.strerror(number))


class Handle:
    """Something open. `part` is the device behind it, if there is one."""

    def __init__(self, world: World, scheduler: Scheduler, part: str = "") -> None:
        self._world, self._scheduler, self.part = world, scheduler, part
        self._dropouts = world.dropouts[part]
        self.closed = False

    @property
    def is_dead(self) -> bool:
        """Whether it was closed, or its device has been away since it was opened."""
        return self.closed or self._world.dropouts[self.part] != self._dropouts

    def close(self) -> None:
        """Release it."""
        self.closed = True

    def _drain(self, inbox: bytearray, timeout: float) -> bytes:
        if not inbox and timeout:
            self._scheduler.wait(timeout, inbox.__len__)
        data = bytes(inbox)
        inbox.clear()
        return data


class LocalStream(Handle):
    """One end of a loopback connection."""

    def __init__(
        self, world: World, scheduler: Scheduler, peer: "LocalStream | None" = None
    ) -> None:
        super().__init__(world, scheduler)
        self._inbox = bytearray()
        self.peer: LocalStream = peer or LocalStream(world, scheduler, self)

    def write(self, data: bytes) -> None:
        """Send all of `data`, waiting while the other end has too much to read."""
        self._scheduler.spend(WRITE_S)
        peer = self.peer
        while len(peer._inbox) > BACKLOG and not peer.closed:
            self._scheduler.wait(0.1)
        if self.closed or peer.closed:
            raise os_error(errno.EPIPE)
        peer._inbox += data

    def read(self, timeout: float) -> bytes:
        """Return what has arrived, or nothing after `timeout`."""
        self._scheduler.wait(timeout, lambda: self._inbox or self.peer.closed, local=True)
        if not self._inbox and self.peer.closed:
            raise os_error(errno.ECONNRESET)
        return self._drain(self._inbox, 0)


class LocalListener(Handle):
    """A listening loopback port."""

    def __init__(
        self, world: World, scheduler: Scheduler, adopt: Callable[[Handle], object]
    ) -> None:
        super().__init__(world, scheduler)
        self.waiting: deque[LocalStream] = deque()
        self._adopt = adopt

    def accept(self, timeout: float) -> LocalStream | None:
        """Return the next connection, or None after `timeout`."""
        if not self._scheduler.wait(timeout, self.waiting.__len__, local=True):
            return None
        self._adopt(self.waiting[0])
        return self.waiting.popleft()

    def close(self) -> None:
        """Release the port, and hang up on those who were never accepted."""
        super().close()
        for stream in self.waiting:
            stream.close()


class ControllerStream(Handle):
    """A connection to a robot controller. A pulled cable gives silence, not an error.

    As it is TCP, what a flawed cable loses comes late instead.
    """

    def __init__(self, world: World, scheduler: Scheduler, part: str, far_end: Connection) -> None:
        super().__init__(world, scheduler, part)
        self._far_end = far_end
        world.connections.append(far_end)
        path = world.rig.path_to_host(part)
        self._switch = world.state.parts[next(p for p in path if p in world.rig.of_kind("switch"))]
        self._sent_until = 0.0
        self._held_until: float | None = None

    def write(self, data: bytes) -> None:
        """Send all of `data`."""
        self._scheduler.spend(WRITE_S)
        if self.is_dead:
            return
        world = self._world
        if self.part in world.flaws or self._switch.delay_s or self._sent_until > world.now:
            self._sent_until = max(self._sent_until, self._through_at() + self._switch.delay_s)
            world.later(self._sent_until, partial(self._far_end.receive, data))
        else:
            self._far_end.receive(data)

    def read(self, timeout: float) -> bytes:
        """Return what has arrived, or nothing after `timeout`."""
        if self.part in self._world.flaws:
            self._held_until = self._held_until or self._through_at()
            held = self._held_until - self._world.now
            self._scheduler.wait(min(held, timeout))
            if held > timeout:
                return b""
            self._held_until, timeout = None, timeout - held
        return self._drain(bytearray() if self.is_dead else self._far_end.outbox, timeout)

    def _through_at(self) -> float:
        world = self._world
        return message_loss.gets_through_at(world.flaws.get(self.part, ()), world.now, world.noise)

    def close(self) -> None:
        """Disconnect."""
        if not self.closed:
            self._world.connections.remove(self._far_end)
        super().close()


class SerialStream(Handle):
    """An open serial adapter, with a servo chain behind it."""

    def __init__(self, world: World, scheduler: Scheduler, part: str, baud: int) -> None:
        super().__init__(world, scheduler, part)
        self._baud, self._inbox = baud, bytearray()
        self._servos = next(name for name in world.chains if world.rig.adapter_of(name) == part)

    def write(self, data: bytes) -> None:
        """Send all of `data`."""
        self._scheduler.spend(WRITE_S)
        if self.is_dead:
            raise os_error(errno.EIO)
        if self._servos in self._world.live and self._world.carries(self._servos):
            self._inbox += self._world.chains[self._servos].receive(data, self._baud)
            del self._inbox[:-BACKLOG]

    def read(self, timeout: float) -> bytes:
        """Return what has arrived, or nothing after `timeout`."""
        if self.is_dead:
            raise os_error(errno.EIO)
        return self._drain(self._inbox, timeout)


class CanSocket(Handle):
    """A socket on a CAN link. At the wrong bit rate it hears nothing and is not heard."""

    def __init__(
        self, world: World, scheduler: Scheduler, part: str, only: Collection[int] | None
    ) -> None:
        super().__init__(world, scheduler, part)
        self._bus = world.bus_on(part)
        self._tap = Tap(only)
        self._in_tune = world.state.parts[part].bitrate == piper.BITRATE
        if self._in_tune:
            self._bus.attach(self._tap)

    def send(self, frame: CanFrame) -> None:
        """Put a frame on the bus. It fails if nothing is there to acknowledge it."""
        self._scheduler.spend(WRITE_S)
        bus = self._bus
        if self.is_dead:
            raise os_error(errno.ENETDOWN)
        if not (self._in_tune and bus.acknowledges):
            raise os_error(errno.ENOBUFS)
        bus.send(frame, self._tap)

    def receive(self, timeout: float) -> list[CanFrame]:
        """Return the frames that have arrived, or none after `timeout`."""
        if self.is_dead:
            raise os_error(errno.ENETDOWN)
        self._scheduler.wait(timeout, self._tap.inbox.__len__)
        frames = list(self._tap.inbox)
        self._tap.inbox.clear()
        return frames

    def close(self) -> None:
        """Release the socket."""
        super().close()
        self._bus.detach(self._tap)


class CameraFeed(Handle):
    """A streaming camera. A frame is drawn only if its pixels are asked for."""

    def __init__(
        self, world: World, scheduler: Scheduler, part: str, fps: int, streams: Callable[[], int]
    ) -> None:
        """Start it. `streams` counts the cameras that are open, which a hub cannot all carry."""
        super().__init__(world, scheduler, part)
        self._streams, self._cable = streams, world.state.parts[world.rig.path_to_host(part)[-1]]
        self._fps, self._started, self._returned = fps, world.now, 0

    def next_frame(self, timeout: float) -> Frame | None:
        """Return the newest frame not yet returned, or None after `timeout`."""
        due = self._started + (self._returned + 1.001) / self._fps
        is_frozen = self._world.state.parts[self.part].frozen or (
            self._cable.on_hub and self._streams() > 1
        )
        self._scheduler.wait(timeout if is_frozen else min(timeout, due - self._world.now))
        if self.is_dead:
            raise DeviceError("Device disconnected. Failed to reconnect: No device connected")
        newest = int((self._world.now - self._started) * self._fps)
        if is_frozen or newest == self._returned:
            return None
        self._returned = newest
        return Frame(self._returned, lambda: self._world.photograph(self.part))
