"""95% confidence intervals and p-values, with trials clustered by their kind of fault.

A few kinds that agree say little about the next one. So each end of an interval allows for one more
kind, unseen, with the most extreme score on that side: the bound of Gaffke (2005). Its distribution
is taken to be the beta distribution of the same mean and variance. For one success or failure of
each kind, that is exactly Clopper and Pearson's interval, and the sign test.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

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


class _Beta(NamedTuple):
    """A beta distribution from `least` to `least + span`. scipy.stats takes 1 ms to make one."""

    a: float
    b: float
    least: float
    span: float

    def ppf(self, probability: float) -> float:
        return self.least + self.span * float(special.betaincinv(self.a, self.b, probability))

    def cdf(self, value: float) -> float:
        return float(
            special.betainc(self.a, self.b, np.clip((value - self.least) / self.span, 0, 1))
        )


def mean_interval(values: ArrayLike, kinds: Sequence[str], limits: Limits) -> Estimate:
    """Return the mean and its interval, which is `limits` if the data say no more than that.

    ` + ` joins a mix's kinds.
    """
    sample = np.asarray(values, float)
    mean = sample.mean() if len(sample) else np.nan
    if len(sample) < 2:
        return Estimate(mean, np.nan, np.nan)
    too_few = len(set(kinds)) < FEWEST_KINDS and not _are_finite(limits)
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


def _distributions(sample: Array, kinds: Sequence[str], limits: Limits) -> list[_Beta | None]:
    """Return the distributions of the mean's lower bound, and of minus its upper bound.

    There are none for one cluster, or for zeros that have no limit to give them a scale.
    """
    if len(set(kinds)) < 2 or not (sample.any() or _are_finite(limits)):
        return []
    mean = sample.mean()
    variance, clusters = _variance(sample, kinds)
    # With no limit, go as far as the largest value with its sign turned. A few clusters show little
    # of a long tail, so with six go at least twice their range.
    reach = max(abs(mean) + np.abs(sample).max(), 2 * np.ptp(sample) * FEWEST_KINDS / clusters)
    least = limits[0] if math.isfinite(limits[0]) else mean - reach
    most = limits[1] if math.isfinite(limits[1]) else mean + reach
    return [
        _lower_bound(mean, variance, clusters, least, sample.max()),
        _lower_bound(-mean, variance, clusters, -most, -sample.min()),
    ]


def _are_finite(limits: Limits) -> bool:
    return math.isfinite(limits[1] - limits[0])


def _lower_bound(
    mean: float, variance: float, clusters: float, least: float, most: float
) -> _Beta | None:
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
    return _Beta(centre * size, (1 - centre) * size, least, span)


def _variance(sample: Array, kinds: Sequence[str]) -> tuple[float, float]:
    """Return the cluster-robust variance of the mean, and the effective number of clusters.

    That number is one over the share of trials that a typical cluster has. A mix is in several
    clusters, which would count its own square once for each.
    """
    numbers = {mix: number for number, mix in enumerate(dict.fromkeys(kinds))}
    mix_of = np.array([numbers[mix] for mix in kinds])
    residuals, clusters = sample - sample.mean(), _clusters_of(list(numbers))
    sums = _cluster_sums(np.bincount(mix_of, residuals), clusters)
    repeats = np.array([len(each) - 1 for each in clusters])[mix_of]
    total = sums @ sums - repeats @ residuals**2
    if repeats.any():
        total = max(total, residuals @ residuals)
    sizes = _cluster_sums(np.bincount(mix_of), clusters)
    return float(total) / len(sample) ** 2, float(len(sample) * sizes.sum() / (sizes @ sizes))


def _clusters_of(mixes: list[str]) -> list[list[str]]:
    """Return each mix's clusters: its kinds. If there are fewer mixes than kinds, itself."""
    kinds = [mix.split(" + ") for mix in mixes]
    return [[mix] for mix in mixes] if len(mixes) <= len(set().union(*kinds)) else kinds


def _cluster_sums(by_mix: NDArray[np.number], clusters: list[list[str]]) -> Array:
    sums: dict[str, float] = defaultdict(float)
    for value, names in zip(by_mix.tolist(), clusters, strict=True):
        for name in names:
            sums[name] += value
    return np.array(list(sums.values()))
