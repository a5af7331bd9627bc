"""Measures what must move: live where a source is shared or relayed, else before and after."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress

from spine_lab.adapters import SerialRelay
from spine_lab.debug.checks.context import CheckContext
from spine_lab.devices.context import PATIENCE_S
from spine_lab.devices.device import GRIPPER, Reader, Recorder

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
        self._recorders: dict[str, Recorder] = {}
        self.relayed: set[str] = set()
        self.series: dict[tuple[str, str], Series] = {}
        """By part and channel."""
        self.commanded: dict[tuple[str, str], Series] = {}
        """Where a follower says that it is aimed."""
        self.answers: dict[str, list[bool]] = {}
        """By live part: whether each poll brought something new."""

    @property
    def hears_commands(self) -> bool:
        """Whether any follower is telling where it is aimed."""
        return bool(self._recorders)

    def is_live(self, part: str) -> bool:
        """Say whether a part can be measured while the pipeline runs."""
        return part in self.relayed or not self._devices[part].EXCLUSIVE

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
        stack.callback(self._readers.clear)
        stack.callback(self._recorders.clear)
        for part in self._parts:
            device = self._devices[part]
            if part in relays and (reader := device.overhear(self._context, part, relays[part])):
                self._readers[part] = reader
                if part not in self.relayed:
                    self.relayed.add(part)
                    for channel in device.channels:
                        self.series.pop((part, channel), None)
            elif not device.EXCLUSIVE:
                with suppress(OSError):
                    self._readers[part] = device.open(self._context, part, stack)

    def listen_to_commands(self, stack: ExitStack) -> None:
        """Also read where each follower is aimed, if it can say."""
        followers = (
            p for side in self._context.profile.goals.follows.values() for p in side.follower
        )
        for part in filter(self._readers.__contains__, followers):
            with suppress(OSError, NotImplementedError):
                self._recorders[part] = self._devices[part].open_recorder(
                    self._context, part, stack
                )

    def sample(self) -> None:
        """Take the newest value from each source. One that has gone silent leaves a gap."""
        for part, read in self._readers.items():
            values = {}
            with suppress(OSError):
                values = read()
            self._add(part, values)
            self.answers.setdefault(part, []).append(bool(values))

    def sample_commands(self) -> None:
        """Take the newest of where each follower is aimed."""
        for part, record in self._recorders.items():
            with suppress(OSError):
                commanded, _ = record() or ((), ())
                for channel, value in zip(self._devices[part].channels, commanded, strict=False):
                    sample = self._context.host.now(), value
                    self.commanded.setdefault((part, channel), []).append(sample)

    def way_back(self, part: str) -> float | None:
        """Return how far a live part's farthest joint is from where it was first seen.

        It records nothing. None means that nothing new has come.
        """
        values = self._readers[part]() if part in self._readers else {}
        values.pop(GRIPPER, None)
        firsts = {c: series[0][1] for c in values if (series := self.series.get((part, c)))}
        return max((abs(values[channel] - firsts[channel]) for channel in firsts), default=None)

    def _add(self, part: str, values: dict[str, float]) -> None:
        for channel, value in values.items():
            self.series.setdefault((part, channel), []).append((self._context.host.now(), value))
