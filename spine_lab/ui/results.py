"""A study's results, with their plots."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spine_lab.engine.errors import choose
from spine_lab.study import results, tables
from spine_lab.study.store import REAL

if TYPE_CHECKING:  # Matplotlib is slow to import, and no table needs it.
    from matplotlib.figure import Figure

_TITLES = {
    "oss": "OSS",
    "time_s": "Time, censored (s)",
    "distance_m": "Distance (m)",
    "false_close": "False closes",
}


class Results(results.Results):
    """The trials of a study, with its tables and plots."""

    def plot(self, scores: str | Sequence[str] = (), by: str | Sequence[str] = ()) -> "Figure":
        """Plot scores with their 95% intervals, one line per group."""
        from spine_lab.ui.figures import new_figure

        summary = self.summary(by)
        usual = [n for n in ("success", "operator_actions", "time_s", "distance_m") if n in summary]
        names = self._scores([scores] if isinstance(scores, str) else scores or usual)
        figure, panels = new_figure(1, len(names), 3, 1.1 + 0.3 * len(summary), sharey=True)
        labels = [", ".join(map(str, k)) if isinstance(k, tuple) else str(k) for k in summary.index]
        for axes, name in zip(panels, names, strict=True):
            mean, errors = _bars(summary, name)
            axes.errorbar(mean, range(len(labels)), xerr=errors, fmt="o", capsize=3, clip_on=False)
            axes.set_yticks(range(len(labels)), labels, parse_math=False)
            axes.set(title=_title(name), ylim=(len(labels) - 0.5, -0.5))
            axes.set_xlim(0, 1 if name in tables.SHARES else None)
        return figure

    def curve(self, score: str, against: str = "severity", lines: str = "kinds") -> "Figure":
        """Plot the mean of a score against a number that the study varies, such as severity."""
        from spine_lab.ui.figures import MARKERS, new_figure, show_verbatim

        score, against, lines = (
            choose(name, self.trials.columns, "column") for name in (score, against, lines)
        )
        figure, (axes,) = new_figure(1, 1, 7, 3.5)
        names, is_real = self.trials[lines].astype(str), self.trials.physics == REAL
        if lines != "physics" and not is_real.all():  # A twin's scores are never pooled with these.
            names = names.mask(is_real, names + f" ({REAL})")
        for number, (name, group) in enumerate(self.trials.groupby(names, sort=False)):
            means = group[score].astype(float).groupby(group[against]).mean()
            style = MARKERS[number % len(MARKERS)] + ("-", "--", ":")[number % 3]
            axes.plot(means, style, label=str(name), alpha=0.8)
        axes.set(xlabel=against, ylabel=_title(score))
        show_verbatim(axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False))
        return figure

    def _scores(self, names: Sequence[str]) -> list[str]:
        known = [name for name in (*tables.SHARES, *tables.AMOUNTS) if name in self.trials]
        return [choose(name, known, "score") for name in names]


def _bars(summary: pd.DataFrame, score: str) -> tuple[Any, Any]:
    mean, low, high = summary[score].to_numpy(float).T
    return mean, np.nan_to_num([mean - low, high - mean]).clip(0)


def _title(score: str) -> str:
    return _TITLES.get(score, score.replace("_", " ").capitalize())
