"""Exact probabilities over sets of causes.

Causes are independent, and a failure needs at least one of its suspects to be present. Failures
that share no suspect are weighed separately, and so is each suspect that only one failure has.
Only the suspects that several share are summed over, by which failures they have explained.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

Cause = TypeVar("Cause", bound=str)
_Failures = frozenset[int]


def posterior(
    priors: Mapping[Cause, float], conflicts: Sequence[Collection[Cause]]
) -> dict[Cause, float]:
    """Return the probability of each suspect, given that every conflict's check has failed."""
    explains: dict[Cause, list[int]] = defaultdict(list)
    for failure, suspects in enumerate(conflicts):
        for cause in suspects:
            explains[cause].append(failure)
    absent: dict[_Failures, float] = {frozenset([n]): 1.0 for n in range(len(conflicts))}
    for cause, failures in explains.items():
        absent[frozenset(failures)] = absent.get(frozenset(failures), 1.0) * (1 - priors[cause])
    gains: dict[_Failures, float] = {}
    for linked in _linked(absent):
        evidence = _likelihood(linked, frozenset())
        gains |= {group: _likelihood(linked, group) / evidence for group in linked}
    return {c: priors[c] * gains[frozenset(explains[c])] for c in priors if c in explains}


def _linked(absent: Mapping[_Failures, float]) -> list[dict[_Failures, float]]:
    """Split the groups of causes into sets that have no failure in common."""
    sets: dict[int, dict[_Failures, float]] = {}
    for group, chance in absent.items():
        merged = {group: chance}
        for other in {id(sets[n]): sets[n] for n in group if n in sets}.values():
            merged |= other
        sets |= {failure: merged for member in merged for failure in member}
    return list({id(linked): linked for linked in sets.values()}.values())


def _likelihood(absent: Mapping[_Failures, float], explained: _Failures) -> float:
    """Return the chance that every failure has a cause, given some that are `explained`."""
    weights = {explained: 1.0}
    for group in (group for group in absent if len(group) > 1):
        spread: dict[_Failures, float] = defaultdict(float)
        for so_far, weight in weights.items():
            spread[so_far] += weight * absent[group]
            spread[so_far | group] += weight * (1 - absent[group])
        weights = spread
    own = {min(group): 1 - chance for group, chance in absent.items() if len(group) == 1}
    return sum(
        weight * math.prod(chance for failure, chance in own.items() if failure not in so_far)
        for so_far, weight in weights.items()
    )
