"""Draws a recording's episodes, and what its check has measured."""

import math
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from spine_lab.debug.judge.episodes import Tally
from spine_lab.debug.judge.verdict import ALL
from spine_lab.devices.context import Tolerances
from spine_lab.study.recordings.trace import Track
from spine_lab.ui.figures import MARKERS, new_figure, show_verbatim

COMMANDED, MEASURED, FAULT = "#d9730d", "#2f86de", "#c9302c"
COLUMNS, MOST_PANELS = 3, 18
"""Of more joints than that, those that have a fault or move most are drawn."""
LEAST_SPAN = 0.3
"""So that the noise of a joint at rest is not drawn as motion."""


def plot_episode(name: str, track: Track, tally: Tally) -> Figure:
    """Draw each joint's commands and readings."""
    faults_in = partial(tally.faults_in, name)
    moved = dict(zip(track.joints, np.nan_to_num(np.std(track.commanded, axis=0)), strict=True))
    first = sorted(track.joints, key=lambda joint: (not faults_in(joint), -moved[joint]))
    joints = [joint for joint in track.joints if joint in first[:MOST_PANELS]]
    figure, panels = new_figure(math.ceil(len(joints) / COLUMNS), COLUMNS, 3.2, 2.1)
    for axes, joint in zip(panels, joints, strict=False):
        column = track.joints.index(joint)
        axes.plot(track.times, track.commanded[:, column], "--", c=COMMANDED, label="commanded")
        axes.plot(track.times, track.measured[:, column], c=MEASURED, lw=1.2, label="measured")
        low, high = axes.get_ylim()
        slack = max(LEAST_SPAN - (high - low), 0) / 2
        axes.set_ylim(low - slack, high + slack)
        axes.set_ylabel("Opening (0 to 1)" if joint in track.grippers else "Angle (rad)")
        axes.set_xlabel("Time (s)" if joint in joints[-COLUMNS:] else "")
        kinds = faults_in(joint)
        title = f"{joint}: {', '.join(kinds)}" if kinds else joint
        axes.set_title(title, size=10, color=FAULT if kinds else "black", parse_math=False)
    for axes in panels[len(joints) :]:
        axes.remove()
    handles = panels[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=2, frameon=False)
    what = f"The {name} arm" if track.side else f"Episode {name}"
    of_all = "".join(f": {kind}" for kind in faults_in(ALL))
    if len(joints) < len(track.joints):
        what += f" ({len(joints)} of its {len(track.joints)} joints)"
    figure.suptitle(what + of_all, parse_math=False)
    return figure


def plot_measures(tally: Tally, limits: Tolerances) -> Figure:
    """Draw the lag, the offset and the largest error of each arm joint, episode by episode."""
    figure, panels = new_figure(3, 1, 9.6, 1.7, sharex=True)
    joints = [name for name, joint in tally.joints.items() if not joint.is_gripper]
    size = 5 if len(tally.episodes) < 60 else 2
    for number, joint in enumerate(joints):
        for axes, values in zip(panels, tally.table(joint).T, strict=False):
            axes.plot(values, MARKERS[number // 10 % len(MARKERS)], ms=size, label=joint)
    steady = max(limits.joint_rad, limits.loaded_rad)
    bounds = [limits.lag_s], [-steady, steady], [max(steady, limits.peak_rad)]
    labels = "Lag (s)", "Offset (rad)", "Largest error (rad)"
    for axes, label, levels in zip(panels, labels, bounds, strict=True):
        lines = [axes.axhline(level, c="grey", ls=":") for level in levels]
        axes.set_ylabel(label)
    for axes in (panels[0], panels[2]):
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    ticks = np.arange(0, len(tally.episodes), math.ceil(len(tally.episodes) / 12))
    names = [tally.episodes[tick][:20] for tick in ticks]
    panels[-1].set_xticks(ticks, names, parse_math=False)
    if max(map(len, names)) > 6:
        panels[-1].set_xticklabels(names, rotation=30, ha="right", parse_math=False)
    panels[-1].set_xlabel("Episode")
    handles = [*panels[0].get_lines()[: len(joints)], lines[0]]
    legend = figure.legend(
        handles, [*joints, "tolerance"], loc="outside right center", frameon=False, fontsize=9
    )
    show_verbatim(legend)
    return figure
