"""A twin's fit to a recording, with its notebook display and plot."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np

from spine_lab.engine.errors import choose
from spine_lab.study.fitting import fit as fitting
from spine_lab.study.fitting.fit import FITTED, LEGEND, SHIPPED
from spine_lab.ui.interrupts import for_notebooks

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Fit(fitting.Fit):
    """The servos with which a twin comes nearest to a recording, and the gaps that they leave."""

    def plot(self, side: str | None = None) -> "Figure":
        """Draw each joint and the twins' gaps to it, on the longest unseen clip."""
        from spine_lab.ui.figures import new_figure  # Matplotlib is slow to import.

        side = choose(side or next(iter(self.arms)), self.arms, "side")
        arm, physics = self.arms[side], self.engines[0]
        longest = int(np.argmax([clip.seconds for clip in arm.unseen]))
        clip = arm.unseen[longest]
        shipped, fitted = (arm.angles[physics, twin][longest] for twin in (SHIPPED, FITTED))
        rivals = {
            "delayed commands": (clip.delayed(arm.delay_s), "0.7"),
            "shipped twin": (shipped, "tab:orange"),
            "fitted twin": (fitted, "tab:blue"),
        }
        figure, panels = new_figure(len(arm.joints), 2, 4.6, 1.5, sharex=True)
        for index, joint in enumerate(arm.joints):
            motion, gaps = panels[2 * index : 2 * index + 2]
            measured, zero = clip.measured[:, index], arm.zeros[index]
            motion.plot(clip.times, measured + zero, "k", linewidth=1.8, label="measured")
            for label, (angles, colour) in rivals.items():
                motion.plot(clip.times, angles[:, index] + zero, colour, lw=1, label=label)
                gaps.plot(clip.times, 1000 * (angles[:, index] - measured), colour, lw=1)
            motion.set_title(joint, loc="left", fontsize="medium", parse_math=False)
            motion.set_ylabel("Angle (rad)")
            gaps.set_ylabel("Gap (mrad)")
        for axes in panels[-2:]:
            axes.set_xlabel("Time (s)")
        handles = panels[0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside lower center", ncols=4, frameon=False)
        title = f"{self.trace.source}: {clip.episode}, unseen by the fit, on {physics}"
        figure.suptitle(title, parse_math=False)
        return figure

    def _repr_html_(self) -> str:
        advice = "".join(f"<li>{escape(line)}</li>" for line in self.advice)
        return (
            f"<p>{escape(self.summary)}</p><p>RMS gap, in mrad</p>{self.gaps.to_html(na_rep='')}"
            f"<p>{LEGEND}</p>{self.servo_table().to_html()}<ul>{advice}</ul>"
        )


fit = for_notebooks(fitting.fit, Fit, "Nothing was fitted.")
