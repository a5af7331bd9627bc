"""The AgileX PiPER's CAN protocol: 1 Mbit/s, 8 data bytes, big-endian.

A leader and its follower share one bus. The leader's commands and the follower's feedback have
the same layout under different identifiers, and the host only listens.
"""

import math
import struct
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from spine_lab.adapters import Host

BITRATE = 1_000_000
STROKE = 0.07
"""Metres between the fingers of an open gripper."""

STATUS, END_POSE, FAST, SLOW, FIRMWARE = 0x2A1, 0x2A2, 0x251, 0x261, 0x4AF
STOP, MODE, ENABLE, QUERY, LIMITS, ACCELERATION = 0x150, 0x151, 0x471, 0x472, 0x473, 0x47C
FEEDBACK = (0x2A5, 0x2A6, 0x2A7, 0x2A8)
COMMAND = (0x155, 0x156, 0x157, 0x159)
"""Three frames of two joints each, then the gripper's."""

OTHER_ROLE = 0x100
"""What is added to the identifiers of an arm that has fallen back to another role."""

ENABLED_FLAG, HIGH_FOLLOW = 0x40, 0xAD
NORMAL, STOPPED = 0x00, 0x01

PER_RADIAN, PER_METRE = 180_000 / math.pi, 1_000_000
"""Angles travel in thousandths of a degree, lengths in thousandths of a millimetre."""

_LEAP = 0.1 * PER_RADIAN
PAIR = struct.Struct(">ii")

_SENDERS = dict.fromkeys(COMMAND, "leader") | dict.fromkeys((STATUS, *FEEDBACK), "follower")
_SENDERS[STATUS + OTHER_ROLE] = "other"


class Pose(NamedTuple):
    """An arm's joint angles in radians, and its gripper's opening from 0 (closed) to 1."""

    joints: tuple[float, ...]
    opening: float


class Traffic(NamedTuple):
    """What was heard on one bus. An arm that sent nothing is None."""

    leader: Pose | None
    follower: Pose | None
    arm_status: int | None
    heard: frozenset[str]
    """Of whom any frame at all came: `leader`, `follower`, or an arm in an `other` role."""


def decode_pose(latest: Mapping[int, bytes], identifiers: tuple[int, ...]) -> Pose | None:
    """Decode FEEDBACK or COMMAND from the latest frame of each identifier, if all are there."""
    data = b"".join([latest.get(identifier, b"") for identifier in identifiers])
    if len(data) != 32:
        return None
    *joints, stroke = struct.unpack_from(">7i", data)
    return Pose(tuple([angle / PER_RADIAN for angle in joints]), stroke / PER_METRE / STROKE)


class _Leaps:
    """Counts where one pair of joints is told to leap to, as no hand can move them."""

    def __init__(self) -> None:
        self._last = b""
        self._targets = Counter[bytes]()

    def hear(self, data: bytes) -> None:
        if data != self._last and len(data) == len(self._last) == PAIR.size:
            first, second = PAIR.unpack(data)
            last_first, last_second = PAIR.unpack(self._last)
            if abs(first - last_first) > _LEAP or abs(second - last_second) > _LEAP:
                self._targets[data] += 1
        self._last = data

    @property
    def keep_returning(self) -> bool:
        """Whether many go to one and the same pose. Those of a noisy encoder never do."""
        counts = self._targets.values()
        return bool(counts) and max(counts) >= max(5, sum(counts) / 5)


class CommandWatch:
    """Hears every command to a follower, to tell whether two programs or leaders send them."""

    def __init__(self, host: Host, link: str) -> None:
        self._leaps = {identifier: _Leaps() for identifier in COMMAND[:3]}
        self._bus = host.open_can(link, only=self._leaps)

    def has_two_commanders(self) -> bool:
        """Take in what has come since the last call, and judge all that has."""
        for identifier, data in self._bus.receive(0):
            if identifier in self._leaps:
                self._leaps[identifier].hear(data)
        return any(leaps.keep_returning for leaps in self._leaps.values())

    def close(self) -> None:
        """Release the socket."""
        self._bus.close()


class PiperBus:
    """Listens to one leader and follower. It sends nothing, so it moves and enables nothing."""

    def __init__(self, host: Host, link: str) -> None:
        self._host = host
        self._bus = host.open_can(link, only=_SENDERS, latest_only=True)

    def listen(self, seconds: float) -> Traffic:
        """Wait `seconds`, and return the newest of what came since the last call."""
        self._host.sleep(seconds)
        latest = dict(self._bus.receive(0))
        status = latest.get(STATUS, b"")
        return Traffic(
            leader=decode_pose(latest, COMMAND),
            follower=decode_pose(latest, FEEDBACK),
            arm_status=status[1] if len(status) == 8 else None,
            heard=frozenset(map(_SENDERS.__getitem__, latest.keys() & _SENDERS)),
        )

    def close(self) -> None:
        """Release the socket."""
        self._bus.close()
