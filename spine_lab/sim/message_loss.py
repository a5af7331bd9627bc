"""Whether one message gets through parts that lose some, or cut out now and then."""

import random
from collections.abc import Sequence

from spine_lab.sim.parts import PartState

FIRST_RETRY_S, GIVE_UP_S = 0.2, 120.0
"""TCP's: each retry waits twice as long as the one before."""


def loses_messages(part: PartState) -> bool:
    """Say whether a part does anything to the messages that pass it."""
    return bool(part.drop_share or part.gap_s)


def in_gap(part: PartState, time: float) -> bool:
    """Say whether a part is cut out at a time."""
    return (time - part.phase_s) % part.period_s < part.gap_s


def passes(parts: Sequence[PartState], time: float, rng: random.Random) -> bool:
    """Say whether a message that is sent at a time gets through all of some parts."""
    return not any(in_gap(part, time) or rng.random() < part.drop_share for part in parts)


def gets_through_at(parts: Sequence[PartState], time: float, rng: random.Random) -> float:
    """Return when a TCP segment gets through, by being sent again and again."""
    wait = FIRST_RETRY_S
    while wait < GIVE_UP_S and not passes(parts, time, rng):
        time, wait = time + wait, 2 * wait
    return time
