"""What a fault costs, with its notebook display and plot."""

import numpy as np
from matplotlib.figure import Figure

from spine_lab.study.tasks import fault_cost as study
from spine_lab.ui.figures import MARKERS, new_figure
from spine_lab.ui.interrupts import for_notebooks


class FaultCost(study.FaultCost):
    """The episodes of a study of one fault, with its table and plot."""

    def plot(self) -> Figure:
        """Draw success against severity with its 95% intervals, in a panel for each engine."""
        table = self.table()
        engines, twins, severities = map(table.index.unique, study.GROUPS)
        figure, panels = new_figure(1, len(engines), 4.2, 3.4, sharey=True)
        apart = 0.015 * (np.ptp(severities) or 1)  # So that one twin's bars do not hide another's.
        for axes, engine in zip(panels, engines, strict=True):
            for number, twin in enumerate(twins):
                rows = table.xs(engine).xs(twin)
                axes.errorbar(
                    rows.index + apart * (number - (len(twins) - 1) / 2),
                    rows.success,
                    np.nan_to_num([rows.success - rows.low, rows.high - rows.success]).clip(0),
                    fmt=MARKERS[number] + ("-", "--")[number],
                    capsize=3,
                    label=twin,
                )
            axes.set(title=engine, xlabel="Severity", ylim=(-0.04, 1.04))
        panels[0].set_ylabel(f"Success, of {table.episodes.iloc[0]} episodes")
        figure.legend(
            *panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False
        )
        fault = self.fault
        figure.suptitle(
            f"Simulated pick and place on the {self.rig}, with {fault.kind} of {fault.target}\n"
            f"At severity 1, {fault.text}",
            fontsize="medium",
            parse_math=False,
        )
        return figure

    def _repr_html_(self) -> str:
        return self.table().round(2).to_html()


fault_cost = for_notebooks(study.fault_cost, FaultCost, "No episode was kept.")
