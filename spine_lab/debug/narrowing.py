"""Finds the few of many edits that a rig needs, in few cycles."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import TypeVar

T = TypeVar("T")


def narrow(edits: Sequence[T], works: Callable[[list[T]], bool]) -> list[T]:
    """Return some edits that work, none of which can be left out.

    Args:
        edits: The likeliest first. With all the rig works, and with none it does not.
        works: Runs a cycle with some of them.
    """

    @cache
    def enough(chosen: frozenset[int]) -> bool:
        if len(chosen) in (0, len(edits)):
            return bool(chosen)
        return works([edits[index] for index in sorted(chosen)])

    needed: frozenset[int] = frozenset()
    high = len(edits)
    while not enough(needed):
        low = 0  # With those that are needed, the first `high` work and the first `low` do not.
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if enough(needed.union(range(middle))) else (middle, high)
        high -= 1
        needed |= {high}
    # Half of a harmless change, such as a new name in two places, breaks the rig too.
    while fewer := next(filter(enough, _subsets(needed)), None):
        needed = fewer
    return [edits[index] for index in sorted(needed)]


def _subsets(whole: frozenset[int]) -> list[frozenset[int]]:
    sizes = sorted({1, len(whole) - 2, len(whole) - 1})
    if len(whole) > 4:
        sizes = [1, len(whole) - 1]
    return [
        frozenset(some)
        for size in sizes
        if 0 < size < len(whole)
        for some in combinations(sorted(whole), size)
    ]
