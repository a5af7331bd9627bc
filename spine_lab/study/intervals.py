"""Means with 95% intervals, for trials that are alike when they share a kind of fault."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

Array = NDArray[np.float64]
FLIPS = 10_000


class Estimate(NamedTuple):
    """A mean and its interval. What cannot be told is NaN."""

    mean: float
    low: float
    high: float


def mean_of(values: ArrayLike, kinds: Sequence[str]) -> Estimate:
    """Return Student's interval with a cluster-robust variance. ` + ` joins a mix's kinds."""
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return Estimate(sample[0] if len(sample) else np.nan, np.nan, np.nan)
    variance, clusters = _variance(sample, kinds)
    half = stats.t.ppf(0.975, clusters - 1) * np.sqrt(variance)
    return Estimate(sample.mean(), sample.mean() - half, sample.mean() + half)


def share_of(values: ArrayLike, kinds: Sequence[str]) -> Estimate:
    """Return Wilson's interval for values from 0 to 1, on the sample size that clustering leaves.

    If all trials agree, they say nothing of how alike a kind's are, so each kind counts once.
    """
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return mean_of(sample, kinds)
    share, (variance, clusters) = sample.mean(), _variance(sample, kinds)
    size = min(len(sample), share * (1 - share) / variance) if variance > 1e-12 else clusters
    z = stats.t.ppf(0.975, clusters - 1) if variance > 1e-12 else stats.norm.ppf(0.975)
    middle = (share + z**2 / (2 * size)) / (1 + z**2 / size)
    half = z * np.sqrt(share * (1 - share) / size + (z / (2 * size)) ** 2) / (1 + z**2 / size)
    return Estimate(share, max(0.0, middle - half), min(1.0, middle + half))


def chance_of(differences: ArrayLike, kinds: Sequence[str]) -> float:
    """Return the two-sided p-value of paired differences, by flipping each kind's sign."""
    sums = _by_kind(np.asarray(differences, float), kinds)
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (FLIPS, len(sums)))
    return float((1 + np.sum(np.abs(signs @ sums) >= abs(sums.sum()) - 1e-9)) / (1 + FLIPS))


def _variance(sample: Array, kinds: Sequence[str]) -> tuple[float, int]:
    sums = _by_kind(sample - sample.mean(), kinds)
    return float(sums @ sums) / len(sample) ** 2 * len(sums) / (len(sums) - 1), len(sums)


def _by_kind(values: Array, kinds: Sequence[str]) -> Array:
    """Sum over each kind. A mix counts toward each of its own, scaled to keep its variance.

    If there are fewer mixes than kinds, each mix is a cluster. If there is one, each trial is.
    """
    if len(set(kinds)) == 1:
        return values
    members = {mix: mix.split(" + ") for mix in kinds}
    if len(members) <= len(set().union(*members.values())):
        members = {mix: [mix] for mix in members}
    sums: dict[str, float] = {}
    for value, mix in zip(values, kinds, strict=True):
        for kind in members[mix]:
            sums[kind] = sums.get(kind, 0.0) + value / np.sqrt(len(members[mix]))
    return np.array(list(sums.values()))
