"""Tells how often a follower gets a new command, from what can be overheard, and why so seldom."""

import numpy as np
from numpy.typing import ArrayLike

from spine_lab.adapters.operator import display_name
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.verify.channels import Channel, values_of
from spine_lab.debug.verify.monitor import SAMPLE_S
from spine_lab.debug.verify.signals import Signals
from spine_lab.devices.cameras import Camera
from spine_lab.devices.findings import Explanation

LEAST_STEP = 0.02
"""In radians. Smaller steps also come from an encoder that turns slowly."""
LONGEST_PERIOD_S, LEAST_STEPS = 0.6, 8
"""A hand pauses too, but not this often."""


def loop_hz(signals: Signals, channels: list[Channel]) -> float | None:
    """Return the rate, up to that of the polls, or None if nothing shows it."""
    first = channels[0]
    if first.led_by in signals.relayed:  # The pipeline reads its leader once in each loop.
        answers = signals.answers.get(first.led_by, ())
        heard = [poll for poll, answer in enumerate(answers, start=1) if answer]
        # The polls after the last answer tell of a loop that has ended, and not of its rate.
        return len(heard) / heard[-1] / SAMPLE_S if heard else None
    aims = [channel.commanded for channel in channels if channel.is_joint and channel.commanded]
    if aims and first.follower_is_live:
        times = [time for time, _ in aims[0]]
        return min(step_rate(times, np.transpose(list(map(values_of, aims)))), 1 / SAMPLE_S)
    return None


def slow_loop(context: CheckContext) -> Explanation:
    """Say what holds a slow loop back, as far as the profile shows."""
    for part, fps in _slow_cameras(context).items():
        name = display_name(part)
        return Explanation(
            kind="slow_loop",
            text=f"the control loop waits for the {name}, which gives {fps} frames a second",
            step=f"Set the {name} to 30 fps, or read it on a thread of its own.",
        )
    step = (
        "Raise the loop's rate in its settings, and take out whatever it waits for: a sleep, a "
        "display, a camera, or writing to disk. On an FTDI adapter, set `latency_timer` to 1."
    )
    return Explanation(kind="slow_loop", text="the control loop is too slow", step=step)


def slow_camera_in_doubt(context: CheckContext, follower: str) -> str:
    """Where the rate cannot be measured and a camera is slow, ask. Return the doubt that stays."""
    for part, fps in _slow_cameras(context).items():
        doubt = f"a loop that waits for the {display_name(part)} runs at {fps} Hz"
        question = f"Did the {display_name(follower)} move smoothly, though {doubt}?"
        return "" if context.permit(question) else f"{doubt}, and nobody saw it move smoothly"
    return ""


def _slow_cameras(context: CheckContext) -> dict[str, int]:
    rates = {}
    for part in context.profile.goals.streams:
        stated = (int(fps) for fps in context.configured(part, "fps") if fps.isdecimal())
        rates[part] = next(stated, context.device(part, Camera).fps)
    return {part: fps for part, fps in rates.items() if fps < context.profile.tolerances.loop_hz}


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
