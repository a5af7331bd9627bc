"""The wire protocol of a made-up lift column. Its identifiers have 29 bits."""

import struct
from typing import NamedTuple

from spine_lab.adapters import Host
from spine_lab.adapters.host import CAN_EXTENDED

STATUS, SPEED = 0x18FF1020 | CAN_EXTENDED, 0x18FF1120 | CAN_EXTENDED
STATUS_DATA, SPEED_DATA = struct.Struct("<f?"), struct.Struct("<f")


class Status(NamedTuple):
    """What the lift sends in every control period."""

    metres: float
    is_jammed: bool


class LiftPort:
    """The host's end."""

    def __init__(self, host: Host, link: str) -> None:
        self._bus = host.open_can(link, only=[STATUS])

    def latest(self, timeout: float) -> Status | None:
        """Return its newest status, or None after `timeout` seconds."""
        frames = self._bus.receive(timeout)
        return Status(*STATUS_DATA.unpack(frames[-1][1])) if frames else None

    def close(self) -> None:
        """Release the socket."""
        self._bus.close()
