"""A CiA 402 drive on CANopen, through two of its predefined process data objects."""

import struct
from typing import NamedTuple

from spine_lab.adapters import Host

FEEDBACK, COMMAND = 0x380, 0x500
"""Plus the node's id: statusword with position, and controlword with target velocity."""

PDO = struct.Struct("<Hi")

SHUT_DOWN, SWITCH_ON, ENABLE = 0x06, 0x07, 0x0F
"""The controlwords that lead, in turn, to a drive that obeys."""


class Feedback(NamedTuple):
    """`ticks` is the position, in the drive's own units."""

    statusword: int
    ticks: int

    @property
    def is_quick_stopped(self) -> bool:
        """Whether it is in `quick stop active`, where an emergency stop puts it."""
        return self.statusword & 0x6F == 0x07

    @property
    def has_a_fault(self) -> bool:
        """Whether it is in `fault`, or on its way there."""
        return bool(self.statusword & 0x08)


class Drive:
    """One node. To listen to it sends nothing."""

    def __init__(self, host: Host, link: str, node: int) -> None:
        self._bus, self._node = host.open_can(link, [FEEDBACK + node]), node

    def latest(self, timeout: float) -> Feedback | None:
        """Return its newest feedback, or None after `timeout` seconds."""
        frames = [data for _, data in self._bus.receive(timeout) if len(data) == PDO.size]
        return Feedback(*PDO.unpack(frames[-1])) if frames else None

    def roll(self, ticks_per_s: int) -> None:
        """Enable it, and set its speed."""
        for controlword in (SHUT_DOWN, SWITCH_ON, ENABLE):
            self._bus.send((COMMAND + self._node, PDO.pack(controlword, ticks_per_s)))

    def close(self) -> None:
        """Release the socket."""
        self._bus.close()
