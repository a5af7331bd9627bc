import numpy as np
import pytest
from scipy import stats

from spine_lab.study.intervals import mean_interval, paired_p_value, proportion_interval


def test_with_one_trial_of_each_kind_it_is_students_interval():
    values = np.random.default_rng(0).normal(size=12)
    _, *interval = mean_interval(values, list("abcdefghijkl"))
    assert interval == pytest.approx(list(stats.ttest_1samp(values, 0).confidence_interval()))


def test_trials_that_all_agree_count_once_for_each_kind():
    wilson = stats.binomtest(5, 5).proportion_ci(method="wilson")
    assert proportion_interval([1] * 500, list("abcde") * 100) == pytest.approx((1, wilson.low, 1))


@pytest.mark.parametrize("size", [1, 3])
def test_intervals_cover_the_truth_when_trials_of_a_kind_are_alike(size):
    rng, covered = np.random.default_rng(1), np.zeros(4)
    for _ in range(300):
        effects = rng.normal(size=20)
        mixes = np.argsort(rng.random((200, 20)))[:, :size]
        values = effects[mixes].sum(axis=1) + rng.normal(size=200)
        kinds = [" + ".join(map(str, sorted(mix))) for mix in mixes]
        mean, share = mean_interval(values, kinds), proportion_interval(values > 0, kinds)
        calm = paired_p_value(values, kinds) > 0.05
        naive = stats.ttest_1samp(values, 0).pvalue > 0.05
        covered += [mean.low < 0 < mean.high, share.low < 0.5 < share.high, calm, naive]
    assert min(covered[:3]) > 0.9 * 300 > 1.4 * covered[3], covered


def test_the_p_value_is_that_of_flipping_every_sign():
    differences = [3.0, 1.0, 2.0, -1.0, 4.0, 2.5, 0.5]
    exact = stats.permutation_test([differences], np.sum, permutation_type="samples").pvalue
    assert paired_p_value(differences, list("abcdefg")) == pytest.approx(exact, abs=0.01)
    assert paired_p_value(differences * 30, list("abcdefg") * 30) == pytest.approx(exact, abs=0.01)
