"""From a DataFrame of trials to summaries and paired comparisons."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.progress import progress
from spine_lab.study.intervals import Estimate, mean_interval, paired_p_value
from spine_lab.study.store import REAL

SHARES = ("success", "oss", "false_close", "cause_found", "subsystem_named")
AMOUNTS = ("wrong_edits", "operator_actions", "cycles", "time_s", "distance_m", "tokens")
FACTORS = ("agent", "physics", "operator", "severity", "every_s")

Positions = NDArray[np.intp]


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
    grouped = trials.groupby(by, sort=False, dropna=False)
    sizes, columns = grouped.size(), _Columns(trials)
    ends = sizes.to_numpy().cumsum()
    groups = np.split(np.argsort(grouped.ngroup().to_numpy(), kind="stable"), ends[:-1])
    rows = [columns.summarize(group) for group in progress(groups, unit="row")]
    names = pd.MultiIndex.from_tuples(list(rows[0]))
    return pd.DataFrame(rows, sizes.index).set_axis(names, axis=1)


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
    answered = trials[trials.status != "unanswered"]
    first, second = (answered[answered[on] == name] for name in (one, other))
    pairs = first.merge(second, on=[*same, "namesake"], suffixes=("", " other"))
    groups = {"": pairs}
    if on != "physics" and (is_real := pairs.physics == REAL).nunique() > 1:
        groups = {"": pairs[~is_real], f" ({REAL})": pairs[is_real]}
    rows = {}
    for suffix, group in groups.items():
        own = _Columns(group)
        for score in scores:
            a, b = (group[name].astype(float).to_numpy() for name in (score, f"{score} other"))
            if len(both := np.flatnonzero(~np.isnan(a - b))):
                most = own.upper_limit(score, both)
                sample = (a - b)[both], own.clusters(both), (-most, most)
                estimate, p = mean_interval(*sample), paired_p_value(*sample)
                rows[score + suffix] = [len(both), a[both].mean(), b[both].mean(), *estimate, p]
    columns = ["pairs", str(one), str(other), "difference", "low", "high", "p"]
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=columns)


def _scores(trials: pd.DataFrame) -> list[str]:
    return [name for name in (*SHARES, *AMOUNTS) if name in trials]


class _Columns:
    """The trials as arrays, since pandas is too slow for thousands of small groups.

    Each method takes a group as the positions of its trials.
    """

    def __init__(self, trials: pd.DataFrame) -> None:
        self._status, self._kinds = trials.status.to_numpy(), trials.kinds.to_numpy()
        self._subject_seeds = trials.groupby(["subject", "seed"]).ngroup().astype(str).to_numpy()
        self._limits_s = trials.limit_s.to_numpy()
        self._scores = {name: trials[name].astype(float).to_numpy() for name in _scores(trials)}
        if "time_s" in trials:
            self._censored = trials.censored.eq(True).to_numpy()

    def summarize(self, group: Positions) -> dict[tuple[str, str], Any]:
        """Return a group's row of the summary."""
        status = self._status[group]
        row: dict[tuple[str, str], Any] = {("trials", ""): len(group)}
        row |= {(name, ""): np.count_nonzero(status == name) for name in ("failed", "unanswered")}
        answered = group[status != "unanswered"]
        known = {
            name: answered[~np.isnan(values[answered])] for name, values in self._scores.items()
        }
        for score, scored in known.items():
            limits = 0, self.upper_limit(score, scored)
            mean, low, high = mean_interval(
                self._scores[score][scored], self.clusters(scored), limits
            )
            if not math.isfinite(high):
                low = high = np.nan
            row |= {(score, "mean"): mean, (score, "low"): low, (score, "high"): high}
        if "time_s" in known:
            times = self._scores["time_s"][known["time_s"]]
            row["censored", ""] = censored = np.count_nonzero(self._censored[known["time_s"]])
            row["median_s", ""] = np.median(times) if censored < len(times) / 2 else np.nan
        return row

    def upper_limit(self, score: str, group: Positions) -> float:
        """Return the most that a score can be."""
        if score == "time_s":
            return float(self._limits_s[group].max(initial=0))
        return 1.0 if score in SHARES else np.inf

    def clusters(self, group: Positions) -> list[str]:
        """Return each trial's kinds of fault or, if they are all the same, its subject and seed."""
        kinds: list[str] = self._kinds[group].tolist()
        return kinds if len(set(kinds)) > 1 else list(self._subject_seeds[group])


def _format_estimate(estimate: Estimate) -> str:
    if math.isnan(estimate.mean):
        return ""
    decimals = 2 if estimate.mean < 20 else 0
    mean, low, high = (f"{value:.{decimals}f}" for value in estimate)
    return mean if math.isnan(estimate.low) else f"{mean} [{low}, {high}]"
