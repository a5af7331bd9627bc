"""Whether a message gets through parts that lose some, or cut out now and then."""

import math
from collections.abc import Sequence

from spine_lab.sim.noise import Noise
from spine_lab.sim.parts import PartState

FIRST_RETRY_S, GIVE_UP_S = 0.2, 120.0
"""TCP's: each retry waits twice as long as the one before."""


def loses_messages(part: PartState) -> bool:
    """Say whether a part does anything to the messages that pass it."""
    return bool(part.drop_share or part.gap_s)


def in_gap(part: PartState, time: float) -> bool:
    """Say whether a part is cut out at a time."""
    return (time - part.phase_s) % part.period_s < part.gap_s


class LossyPath:
    """The parts that lose messages, on the way between a device and the host."""

    def __init__(self, parts: Sequence[PartState], noise: Noise) -> None:
        self._noise = noise
        self._cutting_out = [part for part in parts if part.gap_s]
        self._passing_share = math.prod(1 - part.drop_share for part in parts)
        self._last_time, self._count = -1.0, 0

    def passes(self, time: float, index: int) -> bool:
        """Say whether a message gets through. `index` tells it from others of that time."""
        for part in self._cutting_out:
            if in_gap(part, time):
                return False
        return self._passing_share == 1 or self._noise.uniform(time, index) < self._passing_share

    def passes_next(self, time: float) -> bool:
        """Say whether one more message, of all that are sent at a time, gets through."""
        self._count = self._count + 1 if time == self._last_time else 0
        self._last_time = time
        return self.passes(time, -2 - self._count)

    def gets_through_at(self, time: float, is_from_host: bool) -> float:
        """Return when a TCP segment gets through, by being sent again and again."""
        wait = FIRST_RETRY_S
        while wait < GIVE_UP_S and not self.passes(time, is_from_host):
            time, wait = time + wait, 2 * wait
        return time
