"""Measures leaders and followers: live where a source is shared, else before and after."""

from bisect import bisect_left
from contextlib import ExitStack, suppress

from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.checks.servos import read_chain
from spine_lab.debug.checks.taps import Tap, open_tap
from spine_lab.profile.interfaces import ServoChain, channels

Series = list[tuple[float, float]]
"""Times in seconds, each with a value."""


class Signals:
    """The channels of every leader, follower and drive that has been seen."""

    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        sides = probe.profile.components.sides.values()
        arms = [part for side in sides for part in side.leader + side.follower]
        self._parts = [part for part in arms + probe.profile.drives if part in probe.seen]
        self._taps: dict[str, Tap] = {}
        self.series: dict[tuple[str, str], Series] = {}
        """By part and channel."""

    def is_live(self, part: str) -> bool:
        """Say whether a part can be measured while the pipeline runs."""
        return not isinstance(self._probe.profile.devices[part], ServoChain)

    def read_held(self) -> None:
        """Read the devices that the pipeline keeps to itself. It must not be running."""
        for part in (part for part in self._parts if not self.is_live(part)):
            self._add(part, read_chain(self._probe, part))

    def open_taps(self, stack: ExitStack) -> None:
        """Start to listen to the shared sources, until `stack` closes."""
        for part in filter(self.is_live, self._parts):
            with suppress(OSError):
                self._taps[part] = open_tap(self._probe, part, stack)

    def sample(self) -> None:
        """Take the newest value from each tap. One that has gone silent leaves a gap."""
        for part, tap in self._taps.items():
            with suppress(OSError):
                self._add(part, tap())

    def travel(self, side: str, since: float) -> dict[str, float]:
        """Return how far each of a side's channels that can be watched has moved since a time."""
        parts = self._probe.profile.components.sides[side]
        found = {}
        for part in filter(self._taps.__contains__, parts.follower + parts.leader):
            for channel in channels(self._probe.profile.devices[part]):
                series = self.series.get((part, channel), [])
                values = [value for _, value in series[bisect_left(series, (since,)) :]]
                found[channel] = max(values) - min(values) if values else 0.0
        return found

    def _add(self, part: str, values: dict[str, float]) -> None:
        for channel, value in values.items():
            self.series.setdefault((part, channel), []).append((self._probe.host.now(), value))
