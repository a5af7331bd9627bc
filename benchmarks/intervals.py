"""How often a study's 95% intervals hold the true mean, on simulated scores."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from spine_lab.study.intervals import Limits, mean_interval

Scores = Callable[[Any, np.random.Generator], Any]
"""From the difficulty of each trial's worst kind, from 0 to 1, to the trials' scores."""

SHARE, AMOUNT, ANY = (0, 1), (0, np.inf), (-np.inf, np.inf)
SCORES: dict[str, tuple[Limits, Scores]] = {
    "success, even": (SHARE, lambda u, rng: rng.random(u.size) > u),
    "success, rare bad kinds": (SHARE, lambda u, rng: (u < 0.92) & (rng.random(u.size) > 0.01)),
    "success, difference": ((-1, 1), lambda u, rng: 1.0 * (u > 0.85) - (rng.random(u.size) < 0.02)),
    "censored time": ((0, 2700), lambda u, rng: np.where(u > 0.93, 2700, 100 + 300 * u)),
    "count": (AMOUNT, lambda u, rng: rng.poisson(1 + 4 * u**3)),
    "rare count": (AMOUNT, lambda u, rng: rng.poisson(2.0 * (u > 0.9))),
    "skewed amount": (AMOUNT, lambda u, rng: -np.log1p(-u) * rng.lognormal(0, 0.5, u.size)),
    "amount, difference": (ANY, lambda u, rng: rng.normal(2 * u - 0.5)),
    "skewed difference": (ANY, lambda u, rng: rng.normal(-np.log1p(-u) - 0.5, 0.3)),
}
DESIGNS = [(2, 2, 1), (6, 6, 1), (12, 12, 1), (40, 40, 1), (6, 60, 1), (40, 200, 1), (20, 200, 3)]
"""Kinds, trials, and the kinds in a mix."""


def coverage(score: str, kinds: int, trials: int, mix: int, studies: int) -> float:
    """Return the share of studies whose interval holds the true mean."""
    (limits, draw), rng = SCORES[score], np.random.default_rng(0)
    truth, misses = draw(rng.random((400_000, mix)).max(axis=1), rng).mean(), 0
    for _ in range(studies):
        if trials == kinds:
            drawn = np.arange(kinds)[:, None]
        else:  # Some kinds come up four times as often as others.
            rarity = rng.exponential(np.linspace(1, 4, kinds), (trials, kinds))
            drawn = np.sort(np.argsort(rarity)[:, :mix])
        values = draw(rng.random(kinds)[drawn].max(axis=1), rng)
        _, low, high = mean_interval(values, [" + ".join(map(str, d)) for d in drawn], limits)
        misses += truth < low or truth > high
    return 1 - misses / studies


if __name__ == "__main__":
    table = pd.DataFrame(index=list(SCORES), columns=list(map(str, DESIGNS)), dtype=float)
    for name, design in itertools.product(SCORES, DESIGNS):
        table.loc[name, str(design)] = coverage(name, *design, studies=1000)
    print(table.to_string())
