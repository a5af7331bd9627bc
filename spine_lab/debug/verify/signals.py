"""Measures what must move: live where a source is shared or relayed, else before and after."""

from bisect import bisect_left
from collections.abc import Mapping
from contextlib import ExitStack, suppress

from spine_lab.adapters import SerialRelay
from spine_lab.debug.checks.context import CheckContext
from spine_lab.devices.context import PATIENCE_S
from spine_lab.devices.device import GRIPPER, Reader

Series = list[tuple[float, float]]
"""Times in seconds, each with a value."""


class Signals:
    """The channels of every part that has been seen, and that leads, follows or moves."""

    def __init__(self, context: CheckContext) -> None:
        self._context, self._devices = context, context.profile.devices
        goals = context.profile.goals
        arms = [part for side in goals.follows.values() for part in side.leader + side.follower]
        self._parts = [
            part for part in dict.fromkeys([*arms, *goals.moves]) if part in context.seen
        ]
        self._readers: dict[str, Reader] = {}
        self._relayed: set[str] = set()
        self.series: dict[tuple[str, str], Series] = {}
        """By part and channel."""

    def is_live(self, part: str) -> bool:
        """Say whether a part can be measured while the pipeline runs."""
        return part in self._relayed or not self._devices[part].EXCLUSIVE

    def read_held(self) -> None:
        """Read the devices that the pipeline keeps to itself. It must not be running."""
        context = self._context
        for part in (part for part in self._parts if not self.is_live(part)):
            device, values = self._devices[part], dict[str, float]()
            deadline = context.host.now() + PATIENCE_S
            with suppress(OSError), ExitStack() as stack:
                read = device.open(context, part, stack)
                while len(values) < len(device.channels) and context.host.now() < deadline:
                    values |= read()
                    if not values:
                        context.host.sleep(0.01)
            self._add(part, values)

    def listen(self, stack: ExitStack, relays: Mapping[str, SerialRelay]) -> None:
        """Start to listen to the shared and the relayed sources, until `stack` closes."""
        for part in self._parts:
            device = self._devices[part]
            if part in relays and (reader := device.overhear(self._context, part, relays[part])):
                self._readers[part] = reader
                self._relayed.add(part)
                for channel in device.channels:
                    self.series.pop((part, channel), None)
            elif not device.EXCLUSIVE:
                with suppress(OSError):
                    self._readers[part] = device.open(self._context, part, stack)

    def sample(self) -> None:
        """Take the newest value from each source. One that has gone silent leaves a gap."""
        for part, read in self._readers.items():
            with suppress(OSError):
                self._add(part, read())

    def way_back(self, part: str) -> float | None:
        """Return how far a live part's farthest joint is from where it was first seen.

        It records nothing. None means that nothing new has come.
        """
        values = self._readers[part]() if part in self._readers else {}
        values.pop(GRIPPER, None)
        firsts = {c: series[0][1] for c in values if (series := self.series.get((part, c)))}
        return max((abs(values[channel] - firsts[channel]) for channel in firsts), default=None)

    def travel(self, side: str, since: float) -> dict[str, float]:
        """Return how far each of a side's channels that can be watched has moved since a time."""
        goal = self._context.profile.goals.follows[side]
        leaders = [part for part in goal.leader if part in self._readers]
        led = {channel for part in leaders for channel in self._devices[part].channels}
        found = {}
        for part in filter(self._readers.__contains__, goal.follower + leaders):
            for channel in self._devices[part].channels:
                if part in leaders or goal.source(channel).channel not in led:
                    series = self.series.get((part, channel), [])
                    values = [value for _, value in series[bisect_left(series, (since,)) :]]
                    found[channel] = max(values) - min(values) if values else 0.0
        return found

    def _add(self, part: str, values: dict[str, float]) -> None:
        for channel, value in values.items():
            self.series.setdefault((part, channel), []).append((self._context.host.now(), value))
