"""Tells how often a follower gets a new command, from what can be overheard."""

import numpy as np
from numpy.typing import ArrayLike

from spine_lab.debug.verify.channels import Channel
from spine_lab.debug.verify.monitor import SAMPLE_S
from spine_lab.debug.verify.signals import Signals

LEAST_STEP = 0.02
"""In radians. Smaller steps also come from an encoder that turns slowly."""
LONGEST_PERIOD_S, LEAST_STEPS = 0.6, 8
"""A hand pauses too, but not this often."""


def loop_hz(signals: Signals, channels: list[Channel]) -> float | None:
    """Return the rate, up to that of the polls, or None if nothing shows it."""
    first = channels[0]
    if aims := [channel.commanded for channel in channels if channel.commanded]:
        times = [time for time, _ in aims[0]]
        return min(step_rate(times, np.array(aims)[:, :, 1].T), 1 / SAMPLE_S)
    if first.led_by in signals.relayed:  # The pipeline reads its leader once in each loop.
        answers = signals.answers[first.led_by]
        return sum(answers) / len(answers) / SAMPLE_S
    return None


def step_rate(times: ArrayLike, targets: ArrayLike) -> float:
    """Return how often targets that stand still in between take a step. If smooth, infinity.

    `targets` has a row of joint angles for each time.
    """
    targets = np.asarray(targets)
    is_changing = np.diff(targets, axis=0).any(axis=1)
    starts = np.flatnonzero(np.diff(is_changing.astype(int)) == 1) + 1
    sizes = np.abs(np.diff(targets[starts], axis=0)).max(axis=1, initial=0)
    periods = np.diff(np.asarray(times)[starts])
    under_way = np.diff(np.cumsum(is_changing)[starts]) / np.diff(starts)
    periods = periods[(sizes > LEAST_STEP) & (under_way <= 0.75) & (periods < LONGEST_PERIOD_S)]
    return 1 / float(periods.mean()) if len(periods) >= LEAST_STEPS else np.inf
