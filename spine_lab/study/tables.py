"""From a DataFrame of trials to summaries and paired comparisons."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from spine_lab.engine.errors import InputError, choose
from spine_lab.study.intervals import Estimate, mean_interval, paired_p_value
from spine_lab.study.store import REAL

SHARES = ("success", "oss", "false_close", "cause_found", "subsystem_named")
AMOUNTS = ("wrong_edits", "operator_actions", "cycles", "time_s", "distance_m", "tokens")
FACTORS = ("agent", "physics", "operator", "severity", "every_s")


def factors(trials: pd.DataFrame) -> list[str]:
    """Return `agent`, and each other factor that varies within a subject."""
    twins = trials[trials.physics != REAL]
    varied = [
        name
        for name in FACTORS[1:]
        if name in twins and (twins.groupby("subject")[name].nunique() > 1).any()
    ]
    return ["agent", *varied]


def summary(trials: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Return counts, and each score's `mean`, `low` and `high`. Twins and rigs are kept apart."""
    by = [choose(name, trials.columns, "column") for name in by]
    if "physics" not in by and (trials.physics == REAL).nunique() > 1:
        by.append("physics")
    rows: dict[Any, dict[tuple[str, str], float]] = {}
    for key, group in trials.groupby(by, sort=False, dropna=False):
        answered = _answered(group)
        row = rows[key] = {("trials", ""): len(group)}
        row |= {(status, ""): (group.status == status).sum() for status in ("failed", "unanswered")}
        for score in _scores(trials):
            row |= {(score, k): v for k, v in _estimate(answered, score)._asdict().items()}
        if "time_s" in trials:
            timed = answered.dropna(subset="time_s")
            is_known = len(timed) and timed.censored.astype(float).mean() < 0.5
            row["censored", ""] = timed.censored.sum()
            row["median_s", ""] = timed.time_s.median() if is_known else np.nan
    index = pd.MultiIndex.from_tuples(list(rows), names=by)
    table = pd.DataFrame(list(rows.values()), index=index if by[1:] else index.get_level_values(0))
    return table.set_axis(pd.MultiIndex.from_tuples(list(next(iter(rows.values())))), axis=1)


def format_summary(table: pd.DataFrame) -> pd.DataFrame:
    """Return a summary with each score as `mean [low, high]`, and without all-zero counts."""
    shown: dict[str, Any] = {}
    for name in dict.fromkeys(table.columns.get_level_values(0)):
        if (name, "") in table.columns:
            if table[name, ""].any():
                shown[name] = table[name, ""].map(
                    lambda n: "over the limit" if pd.isna(n) else f"{n:.0f}"
                )
        elif name != "tokens" or table[name, "mean"].any():
            shown[name] = [_format_estimate(Estimate(*row)) for row in table[name].to_numpy()]
    return pd.DataFrame(shown, index=table.index)


def compare(trials: pd.DataFrame, one: Any, other: Any, on: str) -> pd.DataFrame:
    """Return each score's paired difference, `one` minus `other`, over matching trials."""
    on = choose(on, [name for name in FACTORS if name in trials], "factor")
    if unknown := [name for name in (one, other) if name not in set(trials[on])]:
        choices = ", ".join(map(str, trials[on].dropna().unique()))
        raise InputError(f"no trial has the {on} {unknown[0]!r}; choose from: {choices}")
    if on != "operator" and (trials.physics == REAL).any():  # Nobody can meet a fault twice.
        trials = trials.assign(operator=trials.operator.mask(trials.physics == REAL, ""))
    same = ["subject", "kinds", "seed", *(n for n in FACTORS if n != on and n in trials)]
    # Two subjects may share a name. Each trial is still in one pair only.
    trials = trials.assign(namesake=trials.groupby([*same, on], dropna=False).cumcount())
    scores = _scores(trials)
    if on == "physics" and REAL in (one, other):  # Modelled time and a wall clock do not compare.
        scores = [score for score in scores if score != "time_s"]
    elif "time_s" in scores:
        trials = trials.assign(uncensored_s=trials.time_s.where(trials.censored.eq(False)))
        scores.insert(scores.index("time_s") + 1, "uncensored_s")
    answered = _answered(trials)
    first, second = (answered[answered[on] == name] for name in (one, other))
    pairs = first.merge(second, on=[*same, "namesake"], suffixes=("", " other"))
    groups = {"": pairs}
    if on != "physics" and (is_real := pairs.physics == REAL).nunique() > 1:
        groups = {"": pairs[~is_real], f" ({REAL})": pairs[is_real]}
    rows = {}
    for (suffix, group), score in itertools.product(groups.items(), scores):
        both = group.dropna(subset=[score, f"{score} other"])
        if len(both):
            a, b = both[score].astype(float), both[f"{score} other"].astype(float)
            most = _most(both, score)
            sample = a - b, _clusters(both), (-most, most)
            estimate, p = mean_interval(*sample), paired_p_value(*sample)
            rows[score + suffix] = [len(both), a.mean(), b.mean(), *estimate, p]
    columns = ["pairs", str(one), str(other), "difference", "low", "high", "p"]
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=columns)


def _scores(trials: pd.DataFrame) -> list[str]:
    return [name for name in (*SHARES, *AMOUNTS) if name in trials]


def _answered(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[trials.status != "unanswered"]


def _estimate(trials: pd.DataFrame, score: str) -> Estimate:
    known = trials.dropna(subset=score)
    estimate = mean_interval(known[score], _clusters(known), (0, _most(known, score)))
    return estimate if np.isfinite(estimate.high) else Estimate(estimate.mean, np.nan, np.nan)


def _most(trials: pd.DataFrame, score: str) -> float:
    """Return the most that a score can be."""
    if score == "time_s":
        return float(trials.limit_s.max())
    return 1.0 if score in SHARES else np.inf


def _clusters(trials: pd.DataFrame) -> list[str]:
    """Return each trial's kinds or, if there is only one kind to speak of, its subject and seed."""
    if trials.kinds.nunique() > 1:
        return list(trials.kinds)
    return list(trials.groupby(["subject", "seed"]).ngroup().astype(str))


def _format_estimate(estimate: Estimate) -> str:
    if np.isnan(estimate.mean):
        return ""
    decimals = 2 if estimate.mean < 20 else 0
    mean, low, high = (f"{value:.{decimals}f}" for value in estimate)
    return mean if np.isnan(estimate.low) else f"{mean} [{low}, {high}]"
