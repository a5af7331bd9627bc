"""95% confidence intervals and p-values, with trials clustered by their kind of fault."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

Array = NDArray[np.float64]
FLIPS = 10_000


class Estimate(NamedTuple):
    """A mean and its 95% interval. A value that cannot be estimated is NaN."""

    mean: float
    low: float
    high: float


def mean_interval(values: ArrayLike, kinds: Sequence[str]) -> Estimate:
    """Return Student's interval with a cluster-robust variance. ` + ` joins a mix's kinds."""
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return Estimate(sample[0] if len(sample) else np.nan, np.nan, np.nan)
    variance, clusters = _variance(sample, kinds)
    half = stats.t.ppf(0.975, clusters - 1) * np.sqrt(variance)
    return Estimate(sample.mean(), sample.mean() - half, sample.mean() + half)


def proportion_interval(values: ArrayLike, kinds: Sequence[str]) -> Estimate:
    """Return Wilson's interval for values from 0 to 1, on the effective sample size.

    If all trials agree, the correlation within a kind is unknown, so each kind counts once.
    """
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return mean_interval(sample, kinds)
    share, (variance, clusters) = sample.mean(), _variance(sample, kinds)
    size = min(len(sample), share * (1 - share) / variance) if variance > 1e-12 else clusters
    z = stats.t.ppf(0.975, clusters - 1) if variance > 1e-12 else stats.norm.ppf(0.975)
    middle = (share + z**2 / (2 * size)) / (1 + z**2 / size)
    half = z * np.sqrt(share * (1 - share) / size + (z / (2 * size)) ** 2) / (1 + z**2 / size)
    return Estimate(share, max(0.0, middle - half), min(1.0, middle + half))


def paired_p_value(differences: ArrayLike, kinds: Sequence[str]) -> float:
    """Return the two-sided p-value of paired differences, by flipping each kind's sign.

    Mixes that share kinds cannot be flipped apart, so those use Student's t.
    """
    sample, members = np.asarray(differences, float), _clusters_by_trial(kinds)
    if any(clusters[1:] for clusters in members):
        variance, count = _variance(sample, kinds)
        return float(2 * stats.t.sf(abs(sample.mean()) / np.sqrt(variance + 1e-18), count - 1))
    sums = _cluster_sums(sample, members)
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (FLIPS, len(sums)))
    return float((1 + np.sum(np.abs(signs @ sums) >= abs(sums.sum()) - 1e-9)) / (1 + FLIPS))


def _variance(sample: Array, kinds: Sequence[str]) -> tuple[float, int]:
    """Return the variance of the mean, and the number of clusters.

    A mix is in several clusters, which would count its own square once for each.
    """
    residuals, members = sample - sample.mean(), _clusters_by_trial(kinds)
    sums, repeats = _cluster_sums(residuals, members), np.array([len(each) - 1 for each in members])
    total = sums @ sums - repeats @ residuals**2
    if repeats.any():
        total = max(total, residuals @ residuals)
    return float(total) / len(sample) ** 2 * len(sums) / (len(sums) - 1), len(sums)


def _clusters_by_trial(kinds: Sequence[str]) -> list[list[str]]:
    """Return each trial's clusters: its kinds.

    If there are fewer mixes than kinds, each mix is a cluster. If there is one, each trial is.
    """
    if len(mixes := set(kinds)) == 1:
        return [[str(number)] for number in range(len(kinds))]
    are_few = len(mixes) <= len({kind for mix in mixes for kind in mix.split(" + ")})
    return [[mix] if are_few else mix.split(" + ") for mix in kinds]


def _cluster_sums(values: Array, members: list[list[str]]) -> Array:
    sums: dict[str, float] = defaultdict(float)
    for value, clusters in zip(values, members, strict=True):
        for cluster in clusters:
            sums[cluster] += value
    return np.array(list(sums.values()))
