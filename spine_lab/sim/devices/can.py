"""The host's sockets on a CAN bus."""

from collections import deque
from collections.abc import Collection

from spine_lab.adapters import CanFrame

BACKLOG = 4096
"""The most frames that wait in one socket."""

_ANY = frozenset(range(0x800))


class Tap:
    """What one of the host's sockets has yet to read, after its filter."""

    def __init__(self, only: Collection[int] | None) -> None:
        self.accepts = _ANY if only is None else frozenset(only)
        self.inbox: deque[CanFrame] = deque(maxlen=BACKLOG)


def deliver(frames: list[CanFrame], taps: list[Tap]) -> None:
    """Give each socket the frames that it accepts."""
    for tap in taps:
        accepts = tap.accepts
        tap.inbox.extend([frame for frame in frames if frame[0] in accepts])
