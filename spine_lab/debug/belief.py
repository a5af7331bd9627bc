"""Exact probabilities over sets of causes.

Causes are independent. A failure needs at least one of its suspects to be present, or else an
unknown cause, which has probability `leak` for each failure apart. The sum over all sets of
causes is taken one cause at a time, keeping only which failures have been explained so far.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

Cause = TypeVar("Cause", bound=str)


def posterior(
    priors: Mapping[Cause, float], conflicts: Sequence[Collection[Cause]], leak: float
) -> dict[Cause, float]:
    """Return the probability of each suspect, given that every conflict's check has failed."""
    masks = {
        cause: sum(1 << index for index, suspects in enumerate(conflicts) if cause in suspects)
        for cause in priors
    }
    suspects = [cause for cause in priors if masks[cause]]

    def likelihood(present: Cause | None) -> float:
        weights = {masks[present] if present else 0: 1.0}
        for cause in (cause for cause in suspects if cause != present):
            spread: dict[int, float] = defaultdict(float)
            for explained, weight in weights.items():
                if priors[cause] < 1:
                    spread[explained] += weight * (1 - priors[cause])
                spread[explained | masks[cause]] += weight * priors[cause]
            weights = spread
        return sum(w * leak ** (len(conflicts) - mask.bit_count()) for mask, w in weights.items())

    evidence = likelihood(None)
    return {cause: priors[cause] * likelihood(cause) / evidence for cause in suspects}
