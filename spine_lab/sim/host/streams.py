"""What a program holds open on a twin. Each fails as its Linux counterpart does."""

import errno
import os
from collections import deque
from collections.abc import Callable, Collection
from functools import partial

from spine_lab.adapters import CanFrame, Frame
from spine_lab.adapters.host import CAN_FD
from spine_lab.engine.errors import DeviceError
from spine_lab.sim.can_bus import CanInbox, LatestInbox
from spine_lab.sim.devices.cameras import CameraTwin
from spine_lab.sim.devices.device import BACKLOG, TcpSession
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


class LocalStream(Handle):
    """One end of a loopback connection."""

    def __init__(
        self, world: World, scheduler: Scheduler, peer: "LocalStream | None" = None
    ) -> None:
        super().__init__(world, scheduler)
        self._inbox = b""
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
        if not self._inbox:
            self._scheduler.wait(timeout, self._is_readable, local=True)
        if not self._inbox and self.peer.closed:
            raise os_error(errno.ECONNRESET)
        data, self._inbox = self._inbox, b""
        return data

    def _is_readable(self) -> bool:
        return bool(self._inbox) or self.peer.closed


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


class NetworkStream(Handle):
    """A connection to a device on the wired network. A pulled cable gives silence, not an error.

    As it is TCP, what a bad cable loses comes late instead. With `latest_only`, the device sends
    its periodic packet when the stream is read, and not after each tick.
    """

    def __init__(
        self, world: World, scheduler: Scheduler, part: str, far_end: TcpSession, latest_only: bool
    ) -> None:
        super().__init__(world, scheduler, part)
        self._far_end, self._latest_only = far_end, latest_only
        self._ticked_at = world.ticks
        self._keep_ticking()
        path = world.rig.path_to_host(part)
        self._switches = [world.state.parts[p] for p in world.rig.of_kind("switch") if p in path]
        self._sent_until = 0.0
        self._held_until: float | None = None

    def write(self, data: bytes) -> None:
        """Send all of `data`."""
        self._scheduler.spend(WRITE_S)
        if self.is_dead:
            return
        world, delay_s = self._world, 0.0
        for switch in self._switches:
            delay_s += switch.delay_s
        if self.part in world.lossy or delay_s or self._sent_until > world.now:
            self._sent_until = max(self._sent_until, self._through_at(is_from_host=True) + delay_s)
            world.later(self._sent_until, partial(self._deliver, data))
        else:
            self._deliver(data)

    def read(self, timeout: float) -> bytes:
        """Return what has arrived, or nothing after `timeout`."""
        if self.part in self._world.lossy:
            self._held_until = self._held_until or self._through_at(is_from_host=False)
            held = self._held_until - self._world.now
            self._scheduler.wait(min(held, timeout))
            if held > timeout:
                return b""
            self._held_until, timeout = None, timeout - held
        if self.is_dead:
            self._scheduler.wait(timeout)
            return b""
        if not self._has_data() and timeout:
            self._scheduler.wait(timeout, self._has_data)
        data = bytes(self._far_end.outbox)
        self._far_end.outbox.clear()
        return data

    def _deliver(self, data: bytes) -> None:
        self._far_end.receive(data)
        self._keep_ticking()

    def _keep_ticking(self) -> None:
        far_end, ticked = self._far_end, self._world.tcp_sessions
        if not (self._latest_only or self.closed or far_end.is_idle() or far_end in ticked):
            ticked.append(far_end)

    def _has_data(self) -> bool:
        world = self._world
        if self._latest_only and self._ticked_at != world.ticks:
            self._ticked_at = world.ticks
            self._far_end.tick(world.ticks * world.tick_s)
        return bool(self._far_end.outbox)

    def _through_at(self, is_from_host: bool) -> float:
        now, lossy = self._world.now, self._world.lossy.get(self.part)
        return lossy.gets_through_at(now, is_from_host) if lossy else now

    def close(self) -> None:
        """Disconnect."""
        if self._far_end in self._world.tcp_sessions:
            self._world.tcp_sessions.remove(self._far_end)
        super().close()


class SerialTraffic:
    """A SerialRelay. In this process the program opens the port itself, and is overheard."""

    def __init__(self, path: str) -> None:
        self.path, self.closed = path, False
        self.pieces: deque[tuple[bool, bytes]] = deque(maxlen=10_000)

    def traffic(self) -> list[tuple[bool, bytes]]:
        """Return each piece since the last call, with whether it was the program that sent it."""
        return [self.pieces.popleft() for _ in range(len(self.pieces))]

    def close(self) -> None:
        """Stop listening."""
        self.closed = True


def exchange(world: World, adapter: str, data: bytes, baud: int) -> bytes:
    """Send bytes through a serial adapter, and return what the devices behind it answer."""
    answers = b""
    for name, device in world.serial_lines[adapter].items():
        if name in world.live and world.carries(name):
            answers += device.receive(data, baud)
    return answers


class SerialStream(Handle):
    """An open serial adapter."""

    def __init__(
        self, world: World, scheduler: Scheduler, part: str, baud: int, relay: SerialTraffic | None
    ) -> None:
        super().__init__(world, scheduler, part)
        self._baud, self._inbox, self._relay = baud, b"", relay

    def write(self, data: bytes) -> None:
        """Send all of `data`."""
        self._scheduler.spend(WRITE_S)
        if self.is_dead:
            raise os_error(errno.EIO)
        answer = exchange(self._world, self.part, data, self._baud)
        self._inbox = (self._inbox + answer)[-BACKLOG:]
        if self._relay and not self._relay.closed:
            self._relay.pieces += (True, data), (False, answer)

    def read(self, timeout: float) -> bytes:
        """Return what has arrived, or nothing after `timeout`."""
        if self.is_dead:
            raise os_error(errno.EIO)
        if not self._inbox and timeout:  # Devices answer at once, or never.
            self._scheduler.wait(timeout)
        data, self._inbox = self._inbox, b""
        return data


class CanSocket(Handle):
    """A socket on a CAN link. At the wrong bit rate it hears nothing and is not heard.

    On a link that is up without CAN FD, it can neither send nor receive such frames.
    """

    def __init__(
        self,
        world: World,
        scheduler: Scheduler,
        part: str,
        only: Collection[int] | None,
        latest_only: bool,
    ) -> None:
        super().__init__(world, scheduler, part)
        self._bus = world.can_buses[part]
        self._inbox = LatestInbox(only) if latest_only else CanInbox(only)
        self._has_fd = world.state.parts[part].data_bitrate is not None
        if world.state.parts[part].bitrate == self._bus.bitrate:
            self._bus.open(self._inbox)

    def send(self, frame: CanFrame) -> None:
        """Put a frame on the bus. It fails if nothing is there to acknowledge it."""
        self._scheduler.spend(WRITE_S)
        if self.is_dead:
            raise os_error(errno.ENETDOWN)
        if frame[0] & CAN_FD and not self._has_fd:
            raise os_error(errno.EINVAL)
        if not (self._inbox in self._bus.inboxes and self._bus.acknowledges):
            raise os_error(errno.ENOBUFS)
        self._bus.send([frame], self._inbox)

    def receive(self, timeout: float) -> list[CanFrame]:
        """Return the frames that have arrived, or none after `timeout`."""
        if self.is_dead:
            raise os_error(errno.ENETDOWN)
        self._scheduler.wait(timeout, self._has_frames)
        frames = self._inbox.take()
        return frames if self._has_fd else [frame for frame in frames if not frame[0] & CAN_FD]

    def close(self) -> None:
        """Release the socket."""
        super().close()
        self._bus.close(self._inbox)

    def _has_frames(self) -> bool:
        if self._inbox in self._bus.inboxes:
            self._bus.report_to(self._inbox)
        return len(self._inbox) > 0


class CameraFeed(Handle):
    """A streaming camera. A frame is drawn only if its pixels are asked for."""

    def __init__(
        self,
        world: World,
        scheduler: Scheduler,
        part: str,
        fps: float,
        is_starved: Callable[[], bool] = lambda: False,
        bytes_per_s: float = 0.0,
    ) -> None:
        """Start it. No frame comes while it `is_starved`. `bytes_per_s` is what it has reserved."""
        super().__init__(world, scheduler, part)
        self.camera, self.bytes_per_s = world.devices_of(CameraTwin)[part], bytes_per_s
        self._is_starved = is_starved
        self._fps, self._started, self._returned = fps, world.now, 0

    def next_frame(self, timeout: float) -> Frame | None:
        """Return the newest frame not yet returned, or None after `timeout`."""
        due = self._started + (self._returned + 1.001) / self._fps
        is_frozen = self.camera.state.frozen or self._is_starved()
        self._scheduler.wait(timeout if is_frozen else min(timeout, due - self._world.now))
        if self.is_dead:
            raise DeviceError("Device disconnected. Failed to reconnect: No device connected")
        newest = int((self._world.now - self._started) * self._fps)
        if is_frozen or newest == self._returned:
            return None
        self._returned = newest
        return Frame(newest, partial(self.camera.photograph, self._started + newest / self._fps))
