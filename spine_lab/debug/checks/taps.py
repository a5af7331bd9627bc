"""Opens an arm or a gripper to be read again and again."""

from collections.abc import Callable
from contextlib import ExitStack, closing

from spine_lab.debug.checks.can import usable_link
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.checks.servos import open_chain, read_channels
from spine_lab.drivers import dobot, piper
from spine_lab.profile.interfaces import Dobot, Piper, ServoChain, channels

Tap = Callable[[], dict[str, float]]
"""Returns the value of each channel that has a new one."""


def open_tap(probe: Probe, part: str, stack: ExitStack) -> Tap:
    """Open a part that has been seen, until `stack` closes. A servo chain is then held."""
    device = probe.profile.devices[part]
    if isinstance(device, ServoChain):
        chain = stack.enter_context(closing(open_chain(probe, part)))
        return lambda: read_channels(chain, device)

    def named(values: tuple[float, ...]) -> dict[str, float]:
        return dict(zip(channels(device), values, strict=True))

    if isinstance(device, Dobot):
        port = dobot.FeedbackPort(probe.host, probe.bound(part, "address"))
        stack.enter_context(closing(port))
        return lambda: named(feedback.joints) if (feedback := port.latest(0.02)) else {}
    if (link := usable_link(probe, part)) is None:
        raise OSError("its CAN link has gone")
    bus = stack.enter_context(closing(piper.PiperBus(probe.host, link.name)))
    role = probe.device(part, Piper).role
    return lambda: named((*p.joints, p.opening)) if (p := getattr(bus.listen(0), role)) else {}
