import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from spine_lab.study import tables
from spine_lab.study.intervals import mean_interval, paired_p_value

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/intervals.py"))
UNLIMITED = -np.inf, np.inf


def apart(values):
    return values, list(map(str, range(len(values))))


def trials_of(**scores):
    """Return the trials of two agents, given each score as their two lists."""
    rows = [
        {"agent": agent, "subject": f"s{n}", "kinds": f"k{n}", "seed": 0, "physics": "mujoco"}
        | {"operator": "expert", "status": "scored", "limit_s": 2700, "censored": False}
        | {name: both[side][n] for name, both in scores.items()}
        for side, agent in enumerate("ab")
        for n in range(len(next(iter(scores.values()))[0]))
    ]
    return pd.DataFrame(rows)


@pytest.mark.parametrize(("wins", "size"), [(0, 6), (2, 2), (5, 5), (6, 6), (9, 12), (1, 40)])
def test_with_one_verdict_of_each_kind_it_is_clopper_pearson_and_the_sign_test(wins, size):
    exact, won = stats.binomtest(wins, size), np.arange(size) < wins
    assert mean_interval(*apart(won), (0, 1))[1:] == pytest.approx(tuple(exact.proportion_ci()))
    assert paired_p_value(*apart(2 * won - 1), (-1, 1)) == pytest.approx(exact.pvalue)


def test_repeating_a_kinds_trials_adds_no_certainty():
    values, kinds = apart([1, 1, 0, 1, 0.5])
    once = mean_interval(values, kinds, (0, 1))
    assert mean_interval(values * 100, kinds * 100, (0, 1)) == pytest.approx(once)


def test_with_many_kinds_it_is_hardly_wider_than_students_interval():
    values = np.random.default_rng(0).normal(size=2000)
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(*apart(values), UNLIMITED)[1:] == pytest.approx(tuple(student), abs=0.01)


@pytest.mark.parametrize(
    ("score", "design"),
    [
        ("success, rare bad kinds", (20, 100, 3)),
        ("success, difference", (6, 6, 1)),
        ("censored time", (12, 12, 1)),
        ("count", (6, 30, 1)),
        ("skewed difference", (12, 12, 1)),
    ],
)
def test_intervals_hold_the_true_mean(score, design):
    assert SIMULATION["coverage"](score, *design, studies=120) >= 0.93


@given(
    st.lists(st.tuples(st.integers(-2, 8), st.integers(0, 15)), min_size=2, max_size=25),
    st.sampled_from([(-8, 8), UNLIMITED]),
)
def test_an_interval_has_width_and_leaves_out_zero_just_if_p_is_small(pairs, limits):
    sample = [d for d, _ in pairs], [str(kind) for _, kind in pairs], limits
    (mean, low, high), p = mean_interval(*sample), paired_p_value(*sample)
    assert low <= mean <= high and low < high
    assert (low > 0 or high < 0) == (p < 0.05)


def test_a_few_pairs_prove_neither_sameness_nor_a_difference():
    agreeing = trials_of(success=([1] * 6, [1] * 6), cycles=([3] * 6, [3] * 6))
    table = tables.compare(agreeing, "a", "b", "agent")
    assert (table.low < -0.4).all() and (table.high > 0.4).all() and (table.p == 1).all()
    two = trials_of(time_s=([100, 200], [150, 251]), cycles=([2, 2], [5, 5]))
    table = tables.compare(two, "a", "b", "agent")
    assert (table.low < 0).all() and (table.high > 0).all() and (table.p > 0.4).all()


def test_a_steady_gain_shows_in_the_pairs_that_both_solve():
    ours = np.arange(100.0, 400, 25)
    table = tables.compare(trials_of(time_s=(ours, ours * 1.2)), "a", "b", "agent")
    assert table.high["uncensored_s"] < 0 < table.high["time_s"]


def test_namesakes_are_paired_once_and_rigs_apart_from_twins():
    trials = trials_of(success=([1, 0], [1, 0])).assign(subject="same", kinds="same")
    assert tables.compare(trials, "a", "b", "agent").pairs.to_list() == [2]
    both = pd.concat([trials, trials.assign(physics="real", success=[1, 1, 0, 0])])
    table = tables.compare(both.reset_index(), "a", "b", "agent")
    assert table.difference.to_dict() == {"success": 0, "success (real)": 1}
