"""Serial and CAN adapters as pseudo-terminals. Each keeps its path while it is unplugged."""

import logging
import re
import time
from bisect import bisect_left

from spine_lab.adapters.host import CAN_EXTENDED, CAN_FD, CanFrame
from spine_lab.engine.pseudo_terminal import PseudoTerminal
from spine_lab.sim.can_bus import CanInbox
from spine_lab.sim.devices.device import CanTwin
from spine_lab.sim.host.streams import exchange
from spine_lab.sim.world import World

log = logging.getLogger("spine_lab")

_LATE_S = 0.03
"""A reply later than this may come too late: servo makers' SDKs give up after about 34 ms."""
_ROOM = 2048
"""The unread bytes beyond which a slow reader misses periodic frames, as on a real adapter."""
_SLCAN_BITRATES = (10_000, 20_000, 50_000, 100_000, 125_000, 250_000, 500_000, 750_000, 1_000_000)
_SLCAN_FRAME = re.compile(
    rb"([tdb][0-7][0-9A-Fa-f]{2}|[TDB][01][0-9A-Fa-f]{7})([0-9A-Fa-f])((?:[0-9A-Fa-f]{2})*)"
)
_LENGTHS = (*range(9), 12, 16, 20, 24, 32, 48, 64)
"""The data bytes that each length code stands for. Those above 8 need CAN FD."""
_LONGEST_LINE = 10 + 2 * 64


class SerialTerminal(PseudoTerminal):
    """A serial adapter. What is behind it hears the baud rate that the program has set."""

    def __init__(self, world: World, adapter: str) -> None:
        super().__init__()
        self._world, self._adapter = world, adapter
        self._read_at, self._longest_wait_s = time.monotonic(), _LATE_S

    def pump(self) -> None:
        """Answer what has come, and warn if the answer is late and later than any before it."""
        since, self._read_at = self._read_at, time.monotonic()
        if data := self.read():
            self.write(exchange(self._world, self._adapter, data, self.baud))
            if (wait_s := time.monotonic() - since) > self._longest_wait_s:
                self._longest_wait_s = wait_s
                log.warning(
                    f"The twin answered up to {wait_s * 1000:.0f} ms late on {self.path}. If a "
                    "program has just timed out, this computer may be too busy."
                )


class SlcanTerminal(PseudoTerminal):
    """A CAN adapter that speaks slcan: `S8` sets 1 Mbit/s, `O` opens, `t` starts a frame.

    It has the CANable 2.0's commands for CAN FD: `d` starts a frame, `b` one that switches its bit
    rate, and `Y5` sets that rate. A twin's bus works at any such rate.
    """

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
        self._unfinished = rest[-_LONGEST_LINE:]
        replies = b"".join(map(self._obey, lines))
        self._follow_the_plug()
        frames = self._inbox.take()
        oldest_kept = len(frames) - max(0, _ROOM - self.unread) // 22
        kept = [f for i, f in enumerate(frames) if i >= oldest_kept or f[0] in self._answers]
        if (replies or kept) and self._adapter in self._world.live:
            self.write(replies + "".join(map(_slcan_line, kept)).encode("ascii"))

    def _obey(self, line: bytes) -> bytes:
        if frame := _slcan_frame(line):
            self._follow_the_plug()
            if self._inbox in self._bus.inboxes:
                self._bus.send([frame], self._inbox)
            return b""
        if line in (b"O", b"L", b"C"):
            self._is_open = line != b"C"
        elif re.fullmatch(rb"S[0-8]", line):
            self._bitrate = _SLCAN_BITRATES[int(line[1:])]
        elif line not in (b"", b"Y2", b"Y5"):
            return b"\a"
        return b"\r"

    def _follow_the_plug(self) -> None:
        is_in_tune = self._bitrate == self._bus.bitrate
        if self._is_open and is_in_tune and self._adapter in self._world.live:
            self._bus.open(self._inbox)
        else:
            self._bus.close(self._inbox)


def _slcan_frame(line: bytes) -> CanFrame | None:
    if not (match := _SLCAN_FRAME.fullmatch(line)):
        return None
    head, code, digits = (group.decode() for group in match.groups())
    identifier, data, is_fd = int(head[1:], 16), bytes.fromhex(digits), head[0] not in "tT"
    if len(data) != _LENGTHS[int(code, 16)] or (len(data) > 8 and not is_fd):
        return None
    if head[0].isupper():
        identifier |= CAN_EXTENDED
    return identifier | CAN_FD if is_fd else identifier, data


def _slcan_line(frame: CanFrame) -> str:
    identifier, data = frame
    letter, number = "b" if identifier & CAN_FD else "t", identifier & ~(CAN_EXTENDED | CAN_FD)
    head = f"{letter.upper()}{number:08X}" if identifier & CAN_EXTENDED else f"{letter}{number:03X}"
    code = bisect_left(_LENGTHS, len(data))
    padded = data.ljust(_LENGTHS[code], b"\0")
    return f"{head}{code:X}{padded.hex().upper()}\r"
