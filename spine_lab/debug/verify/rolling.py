"""Judges a field robot's drives, which its pipeline rolls a little to and fro."""

from collections.abc import Iterator

from spine_lab.debug.findings import Finding, finding
from spine_lab.debug.verify.signals import Signals
from spine_lab.profile import Profile
from spine_lab.profile.interfaces import TRAVEL


def judge_drives(profile: Profile, signals: Signals) -> Iterator[Finding]:
    """Check that each drive's own encoder has shown it to roll."""
    least = profile.diagnostics.tolerances.rolled_m
    for part in profile.drives:
        rolls = finding("rolls", part, "follows", "readiness")
        if not (places := [value for _, value in signals.series.get((part, TRAVEL), [])]):
            yield rolls.blocked("it could not be measured")
            continue
        metres = max(places) - min(places)
        yield (rolls.passed if metres >= least else rolls.failed)(f"it rolled {metres:.2f} m")
