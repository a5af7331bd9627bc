"""Serial and CAN adapters as pseudo-terminals. Each keeps its path while it is unplugged."""

import re

from spine_lab.adapters.host import CAN_EXTENDED, CAN_FD, CanFrame
from spine_lab.engine.pseudo_terminal import PseudoTerminal
from spine_lab.sim.can_bus import CanInbox
from spine_lab.sim.devices.device import CanTwin
from spine_lab.sim.host.streams import exchange
from spine_lab.sim.world import World

_ROOM = 2048
"""The unread bytes beyond which a slow reader misses periodic frames, as on a real adapter."""
_SLCAN_BITRATES = (10_000, 20_000, 50_000, 100_000, 125_000, 250_000, 500_000, 750_000, 1_000_000)
_SLCAN_FRAME = re.compile(
    rb"(?:t([0-7][0-9A-Fa-f]{2})|T([01][0-9A-Fa-f]{7}))[0-8]((?:[0-9A-Fa-f]{2}){0,8})"
)


class SerialTerminal(PseudoTerminal):
    """A serial adapter. What is behind it hears the baud rate that the program has set."""

    def __init__(self, world: World, adapter: str) -> None:
        super().__init__()
        self._world, self._adapter = world, adapter

    def pump(self) -> None:
        """Answer what has come."""
        if data := self.read():
            self.write(exchange(self._world, self._adapter, data, self.baud))


class SlcanTerminal(PseudoTerminal):
    """A CAN adapter that speaks slcan: `S8` sets 1 Mbit/s, `O` opens, `t` starts a frame."""

    def __init__(self, world: World, adapter: str) -> None:
        super().__init__()
        self._world, self._adapter = world, adapter
        self._bus, self._inbox = world.can_buses[adapter], CanInbox(None)
        self._answers = {n for node in world.devices_of(CanTwin).values() for n in node.ANSWERS}
        self._unfinished = b""
        self._is_open, self._bitrate = False, self._bus.bitrate

    def pump(self) -> None:
        """Obey what has come, and pass on what is on the bus."""
        *lines, rest = (self._unfinished + self.read()).split(b"\r")
        self._unfinished = rest[-64:]
        replies = b"".join(map(self._obey, lines))
        self._follow_the_plug()
        frames = [frame for frame in self._inbox.take() if not frame[0] & CAN_FD]
        oldest_kept = len(frames) - max(0, _ROOM - self.unread) // 22
        kept = [f for i, f in enumerate(frames) if i >= oldest_kept or f[0] in self._answers]
        if (replies or kept) and self._adapter in self._world.live:
            self.write(replies + "".join(map(_slcan_line, kept)).encode("ascii"))

    def _obey(self, line: bytes) -> bytes:
        if frame := _SLCAN_FRAME.fullmatch(line):
            self._follow_the_plug()
            if self._inbox in self._bus.inboxes:
                identifier = int(frame[1], 16) if frame[1] else int(frame[2], 16) | CAN_EXTENDED
                self._bus.send([(identifier, bytes.fromhex(frame[3].decode()))], self._inbox)
            return b""
        if line in (b"O", b"L", b"C"):
            self._is_open = line != b"C"
        elif re.fullmatch(rb"S[0-8]", line):
            self._bitrate = _SLCAN_BITRATES[int(line[1:])]
        elif line:
            return b"\a"
        return b"\r"

    def _follow_the_plug(self) -> None:
        is_in_tune = self._bitrate == self._bus.bitrate
        should_hear = self._is_open and is_in_tune and self._adapter in self._world.live
        if should_hear and self._inbox not in self._bus.inboxes:
            self._bus.inboxes.append(self._inbox)
        elif not should_hear and self._inbox in self._bus.inboxes:
            self._bus.inboxes.remove(self._inbox)


def _slcan_line(frame: CanFrame) -> str:
    identifier, data = frame
    head = (
        f"T{identifier ^ CAN_EXTENDED:08X}" if identifier & CAN_EXTENDED else f"t{identifier:03X}"
    )
    return f"{head}{len(data)}{data.hex().upper()}\r"
