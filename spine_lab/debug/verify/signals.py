"""Measures what must move: live where a source is shared or relayed, else before and after."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress

from spine_lab.adapters import SerialRelay
from spine_lab.debug.checks.context import CheckContext
from spine_lab.devices.context import PATIENCE_S
from spine_lab.devices.device import Reader, Recorder
from spine_lab.devices.knowledge import FOLLOWER

Series = list[tuple[float, float]]
"""Times in seconds, each with a value."""


class Signals:
    """The channels of every part that has been seen, and that leads, follows or moves."""

    def __init__(self, context: CheckContext) -> None:
        self._context, self._devices = context, context.profile.devices
        self._readers: dict[str, Reader] = {}
        self._recorders: dict[str, Recorder] = {}
        self._goal_readers: dict[str, Reader] = {}
        self._latest: dict[str, dict[str, float]] = {}
        self.relayed: set[str] = set()
        self.series: dict[tuple[str, str], Series] = {}
        """By part and channel."""
        self.commanded: dict[tuple[str, str], Series] = {}
        """Where a follower is aimed."""
        self.answers: dict[str, list[dict[str, float]]] = {}
        """By live part: what each poll brought that was new."""

    @property
    def hears_commands(self) -> bool:
        """Whether any follower is telling where it is aimed."""
        return bool(self._recorders)

    @property
    def _parts(self) -> list[str]:
        goals = self._context.profile.goals
        arms = [part for side in goals.follows.values() for part in side.leader + side.follower]
        return [part for part in dict.fromkeys([*arms, *goals.moves]) if part in self._context.seen]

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
            self._add(self.series, part, values.items())
            if FOLLOWER in context.profile.roles(part):
                with suppress(OSError):
                    self._add(self.commanded, part, device.read_goals(context, part).items())

    def listen(self, stack: ExitStack, relays: Mapping[str, SerialRelay]) -> None:
        """Start to listen to the shared and the relayed sources, until `stack` closes."""
        stack.callback(self._readers.clear)
        stack.callback(self._recorders.clear)
        stack.callback(self._goal_readers.clear)
        for part in self._parts:
            device = self._devices[part]
            if part in relays and (readers := device.overhear(self._context, part, relays[part])):
                self._readers[part], self._goal_readers[part] = readers
                if part not in self.relayed:
                    self.relayed.add(part)
                    for channel in device.channels:
                        self.series.pop((part, channel), None)
                        self.commanded.pop((part, channel), None)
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
        """Take the newest value from each source. One that has gone silent leaves a gap.

        One that is silent at rest is taken to stay where it was last heard.
        """
        for part in self._readers:
            values = self.peek(part)
            if self._devices[part].is_silent_at_rest:
                values = self._latest[part] = values or self._latest.get(part, {})
            self._add(self.series, part, values.items())
        for part, read in self._goal_readers.items():
            self._add(self.commanded, part, read().items())

    def sample_commands(self) -> None:
        """Take the newest of where each follower is aimed."""
        for part, record in self._recorders.items():
            with suppress(OSError):
                if angles := record():
                    commanded = zip(self._devices[part].channels, angles[0], strict=False)
                    self._add(self.commanded, part, commanded)

    def peek(self, part: str) -> dict[str, float]:
        """Return what is new from a live part, and add nothing to its series."""
        values = {}
        if part in self._readers:
            with suppress(OSError):
                values = self._readers[part]()
            self.answers.setdefault(part, []).append(values)
        return values

    def _add(
        self, into: dict[tuple[str, str], Series], part: str, values: Iterable[tuple[str, float]]
    ) -> None:
        now = self._context.host.now()
        for channel, value in values:
            into.setdefault((part, channel), []).append((now, value))
