"""Judges the parts that the pipeline moves by itself: a mobile base, or an arm with no leader."""

from collections.abc import Iterator

from spine_lab.debug.verify.channels import travel
from spine_lab.debug.verify.signals import Signals
from spine_lab.devices.device import TRAVEL
from spine_lab.devices.findings import Finding, finding
from spine_lab.profile import Profile


def begin_finding(profile: Profile, part: str) -> Finding:
    """Return the finding of a `moves` goal, yet to be judged."""
    check = "rolls" if TRAVEL in profile.devices[part].channels else "moves"
    return finding(check, part, "follows", "readiness")


def may_have_come_back(profile: Profile, signals: Signals) -> bool:
    """Say whether a part that can be read only between runs was found where it had been.

    A program that repeats itself leaves it there each time, so a shorter run must tell.
    """
    still = (result.part for result in judge_moves(profile, signals) if result.status == "failed")
    return not all(map(signals.is_live, still))


def judge_moves(profile: Profile, signals: Signals) -> Iterator[Finding]:
    """Check that each such part's own encoders have shown it to move."""
    limits = profile.tolerances
    for part, goal in profile.goals.moves.items():
        result, travels = begin_finding(profile, part), {}
        channels = goal.channels or profile.devices[part].channels
        for channel in channels:
            if len(series := signals.series.get((part, channel), [])) > 1:
                travels[channel] = travel(series)
        if len(travels) < len(channels):
            yield result.blocked("it could not be measured")
        elif TRAVEL in travels:
            metres = travels[TRAVEL]
            yield result.judged(metres >= limits.rolled_m, f"it rolled {metres:.2f} m")
        elif still := [channel for channel in channels if travels[channel] < limits.exercised]:
            yield result.failed("; ".join(f"{c} moved by only {travels[c]:.2f}" for c in still))
        else:
            yield result.passed(f"every channel moved by {min(travels.values()):.2f} or more")
