"""Scales a cycle's traces into small plots, one for each channel of each side."""

from dataclasses import dataclass

from spine_lab.debug.events import Trace

WIDTH, HEIGHT, PAD = 124, 72, 6
"""Pixels."""

LEAST_SPAN = 0.2
"""So that noise on a channel which did not move is not drawn as motion."""

Points = list[tuple[float, float]]


@dataclass(frozen=True)
class Plot:
    """A leader and its follower, in pixels, and the values at the bottom and the top."""

    title: str
    low: float
    high: float
    leader: Points
    follower: Points
    width: int = WIDTH
    height: int = HEIGHT


def plots(traces: list[Trace]) -> dict[str, list[Plot]]:
    """Return the plots by side. They share one time axis, which is the window."""
    seconds = max((t for trace in traces for t, _ in trace.leader + trace.follower), default=0)
    by_side: dict[str, list[Plot]] = {}
    for trace in traces:
        by_side.setdefault(trace.side, []).append(_plot(trace, seconds or 1))
    return by_side


def _plot(trace: Trace, seconds: float) -> Plot:
    values = [value for _, value in trace.leader + trace.follower] or [0.0]
    slack = max(0.0, LEAST_SPAN - (max(values) - min(values))) / 2
    low, high = min(values) - slack, max(values) + slack

    def scaled(series: Points) -> Points:
        return [
            (
                round(PAD + time / seconds * (WIDTH - 2 * PAD), 1),
                round(PAD + (high - value) / (high - low) * (HEIGHT - 2 * PAD), 1),
            )
            for time, value in series
        ]

    return Plot(trace.channel, low, high, scaled(trace.leader), scaled(trace.follower))
