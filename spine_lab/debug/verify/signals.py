"""Measures leaders and followers: live where a source is shared, else before and after."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from spine_lab.debug.checks.can import usable_link
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.checks.servos import read_chain
from spine_lab.drivers import dobot, piper
from spine_lab.profile.interfaces import Dobot, Piper, ServoChain, channels

Series = list[tuple[float, float]]
"""Times in seconds, each with a value."""

_Tap = Callable[[], tuple[float, ...] | None]


class Signals:
    """The channels of every leader and follower that has been seen."""

    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        sides = probe.profile.components.sides.values()
        self._parts = [p for side in sides for p in side.leader + side.follower if p in probe.seen]
        self._taps: dict[str, _Tap] = {}
        self.series: dict[tuple[str, str], Series] = {}
        """By part and channel."""

    def is_live(self, part: str) -> bool:
        """Say whether a part can be measured while the pipeline runs."""
        return not isinstance(self._probe.profile.devices[part], ServoChain)

    def read_held(self) -> None:
        """Read the devices that the pipeline keeps to itself. It must not be running."""
        probe = self._probe
        for part in (part for part in self._parts if not self.is_live(part)):
            port, baud = probe.bound(part, "port"), int(probe.bound(part, "baud"))
            with suppress(OSError):
                self._add(part, read_chain(probe.host, probe.device(part, ServoChain), port, baud))

    def open_taps(self, stack: ExitStack) -> None:
        """Start to listen to the shared sources, until `stack` closes."""
        for part in filter(self.is_live, self._parts):
            with suppress(OSError):
                self._taps[part] = self._open(part, stack)

    def sample(self) -> None:
        """Take the newest value from each tap. One that has gone silent leaves a gap."""
        for part, tap in self._taps.items():
            with suppress(OSError):
                names = channels(self._probe.profile.devices[part])
                self._add(part, dict(zip(names, tap() or (), strict=False)))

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

    def _open(self, part: str, stack: ExitStack) -> _Tap:
        probe = self._probe
        if isinstance(probe.profile.devices[part], Dobot):
            port = dobot.FeedbackPort(probe.host, probe.bound(part, "address"))
            stack.enter_context(closing(port))
            return lambda: feedback.joints if (feedback := port.latest(0.02)) else None
        if (link := usable_link(probe, part)) is None:
            raise OSError("its CAN link has gone")
        bus = stack.enter_context(closing(piper.PiperBus(probe.host, link.name)))
        role = probe.device(part, Piper).role

        def listen() -> tuple[float, ...] | None:
            pose = getattr(bus.listen(0), role)
            return (*pose.joints, pose.opening) if pose else None

        return listen
