"""95% confidence intervals and p-values, with trials clustered by their kind of fault.

A few kinds that agree say little about the next one. So each end of an interval allows for one more
kind, unseen, with the most extreme score on that side: the bound of Gaffke (2005). Its distribution
is taken to be the beta distribution of the same mean and variance. For one success or failure of
each kind, that is exactly Clopper and Pearson's interval, and the sign test.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

Array = NDArray[np.float64]
Limits = tuple[float, float]
"""The least and the most that a value can be. Either may be infinite."""

TAIL = 0.025

FEWEST_KINDS = 6
"""Fewer do not show how far a score with no limit can reach."""


class Estimate(NamedTuple):
    """A mean and its 95% interval. A value that cannot be estimated is NaN."""

    mean: float
    low: float
    high: float


def mean_interval(values: ArrayLike, kinds: Sequence[str], limits: Limits) -> Estimate:
    """Return the mean and its interval, which is `limits` if the data say no more than that.

    ` + ` joins a mix's kinds.
    """
    sample = np.asarray(values, float)
    mean = sample.mean() if len(sample) else np.nan
    if len(sample) < 2:
        return Estimate(mean, np.nan, np.nan)
    too_few = len(set(kinds)) < FEWEST_KINDS and not np.isfinite(limits).all()
    if too_few or not (ends := _distributions(sample, kinds, limits)):
        return Estimate(mean, *limits)
    lower, upper = ends
    low = lower.ppf(TAIL) if lower else mean
    high = -upper.ppf(TAIL) if upper else mean
    return Estimate(mean, low, high)


def paired_p_value(differences: ArrayLike, kinds: Sequence[str], limits: Limits) -> float:
    """Return the two-sided p-value, which is below 0.05 just if the interval leaves out zero."""
    ends = _distributions(np.asarray(differences, float), kinds, limits)
    return float(min([1.0, *(2 * end.cdf(0) for end in ends if end)]))


def _distributions(sample: Array, kinds: Sequence[str], limits: Limits) -> list[Any]:
    """Return the distributions of the mean's lower bound, and of minus its upper bound.

    There are none for one cluster, or for zeros that have no limit to give them a scale.
    """
    if len(set(kinds)) < 2 or not (sample.any() or np.isfinite(limits).all()):
        return []
    mean = sample.mean()
    variance, clusters = _variance(sample, kinds)
    # With no limit, go as far as the largest value with its sign turned. A few clusters show little
    # of a long tail, so with six go at least twice their range.
    reach = max(abs(mean) + np.abs(sample).max(), 2 * np.ptp(sample) * FEWEST_KINDS / clusters)
    least = limits[0] if np.isfinite(limits[0]) else mean - reach
    most = limits[1] if np.isfinite(limits[1]) else mean + reach
    return [
        _lower_bound(mean, variance, clusters, least, sample.max()),
        _lower_bound(-mean, variance, clusters, -most, -sample.min()),
    ]


def _lower_bound(mean: float, variance: float, clusters: float, least: float, most: float) -> Any:
    """Return the Bayesian bootstrap of the mean with one more cluster at `least`.

    `most` is the largest value seen. There is none if the mean is at `least` itself.
    """
    if mean - least < 1e-9:
        return None
    span = most - least
    share = min((mean - least) / span, 1.0)
    spread = min(clusters * variance / span**2, share * (1 - share))
    centre = share * clusters / (clusters + 1)
    squares = clusters * (spread + (share - centre) ** 2) + centre**2
    size = centre * (1 - centre) * (clusters + 1) * (clusters + 2) / squares - 1
    return stats.beta(centre * size, (1 - centre) * size, least, span)


def _variance(sample: Array, kinds: Sequence[str]) -> tuple[float, float]:
    """Return the cluster-robust variance of the mean, and the effective number of clusters.

    That number is one over the share of trials that a typical cluster has. A mix is in several
    clusters, which would count its own square once for each.
    """
    residuals, members = sample - sample.mean(), _clusters_by_trial(kinds)
    sums, repeats = _cluster_sums(residuals, members), np.array([len(each) - 1 for each in members])
    total = sums @ sums - repeats @ residuals**2
    if repeats.any():
        total = max(total, residuals @ residuals)
    sizes = _cluster_sums(np.ones(len(sample)), members)
    return float(total) / len(sample) ** 2, float(len(sample) * sizes.sum() / (sizes @ sizes))


def _clusters_by_trial(kinds: Sequence[str]) -> list[list[str]]:
    """Return each trial's clusters: its kinds. If there are fewer mixes than kinds, its mix."""
    mixes = set(kinds)
    are_few = len(mixes) <= len({kind for mix in mixes for kind in mix.split(" + ")})
    return [[mix] if are_few else mix.split(" + ") for mix in kinds]


def _cluster_sums(values: Array, members: list[list[str]]) -> Array:
    sums: dict[str, float] = defaultdict(float)
    for value, clusters in zip(values, members, strict=True):
        for cluster in clusters:
            sums[cluster] += value
    return np.array(list(sums.values()))
