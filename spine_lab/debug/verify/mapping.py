"""Tells a wrong scale from a wrong offset and from a limit, between a leader and the goals."""

import numpy as np
from numpy.typing import NDArray

from spine_lab.debug.verify.channels import Channel, columns
from spine_lab.devices.findings import Symptom

Array = NDArray[np.float64]


def wrong_mapping(channel: Channel, others: list[Channel], tolerance: float) -> tuple[Symptom, str]:
    """Return the symptom of a channel whose goals are off its leader, and what shows it."""
    led, aimed = _pairs(channel)
    off = aimed[-1] - led[-1]
    if not channel.is_joint and not any((tolerance < aimed) & (aimed < 1 - tolerance)):
        end = "shut" if aimed[-1] < 0.5 else "wide open"
        return "scaled", f"its goal saturates: it is {end} with the leader {led[-1]:.0%} open"
    if len(led) == 1:  # One pose shows nothing, unless others are off in the same way.
        for other in others:
            if other.is_joint == channel.is_joint and other.leader and other.commanded:
                theirs = other.leader[-1][1], other.commanded[-1][1]
                if abs(theirs[1] - theirs[0]) > tolerance:
                    led, aimed = np.append(led, theirs[0]), np.append(aimed, theirs[1])
    if np.ptp(led) > 2 * tolerance and (found := best_mapping(led, aimed, tolerance)):
        return found
    if not channel.is_joint and abs(aimed + led - 1).max() < tolerance:
        return "reversed", "it is told to close as far as its leader opens"
    return "mismapped", f"it goes where it is told, which is {off:+.2f} off its leader"


def best_mapping(led: Array, aimed: Array, tolerance: float) -> tuple[Symptom, str] | None:
    """Fit an offset, a ratio and a limit, and name the one that fits, if it alone does."""
    offset, low, high = np.median(aimed - led), aimed.min(), aimed.max()
    gain = led @ aimed / (led @ led)
    fits: dict[Symptom, tuple[Array, str]] = {
        "shifted": (led + offset, f"its goal stays {offset:+.2f} off its leader"),
        "scaled": (gain * led, f"its goal is {gain:.2g} times its leader's position"),
    }
    if np.ptp(abs(aimed)) < tolerance / 2 < np.ptp(abs(led)):
        return "clipped", f"its goal goes no further than {aimed[0]:.2f}"
    # A line has two unknowns, and so has a pair of limits. They fit any few poses.
    if len(led) > 10:
        free = (low + tolerance < aimed) & (aimed < high - tolerance)
        free = free if free.sum() > 2 and np.ptp(led[free]) else np.full(len(led), True)
        gain, intercept = np.polyfit(led[free], aimed[free], 1)
        if abs(gain - 1) > 0.1:
            said = f"its goal moves {gain:.2g} times as far as its leader"
            fits["scaled"] = (gain * led + intercept).clip(low, high), said
        said = f"its goal is kept between {low:.2f} and {high:.2f}"
        fits["clipped"] = led.clip(low, high), said
    errors = {name: np.sqrt(np.mean((fitted - aimed) ** 2)) for name, (fitted, _) in fits.items()}
    best, second = sorted(errors, key=errors.__getitem__)[:2]
    if errors[best] < tolerance / (1 if len(led) > 10 else 3) and 2 * errors[best] < errors[second]:
        return best, fits[best][1]
    return None


def _pairs(channel: Channel) -> tuple[Array, Array]:
    """Return the leader's positions, and the goal that each has led to."""
    (times, led), (sent, aimed) = columns(channel.leader), columns(channel.commanded)
    if channel.leader_is_live and len(aimed) > 2:
        return np.asarray(np.interp(sent, times, led)), aimed
    return led[-1:], aimed[-1:]
