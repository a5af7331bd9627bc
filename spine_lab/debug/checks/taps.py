"""Opens an arm, a gripper or a drive to be read again and again."""

from collections.abc import Callable
from contextlib import ExitStack, closing

from spine_lab.debug.checks.can import usable_link
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.checks.servos import open_chain, read_channels
from spine_lab.drivers import canopen, dobot, piper
from spine_lab.profile.interfaces import Dobot, Drive, Piper, ServoChain, channels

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
    assert isinstance(device, Piper | Drive)
    if (link := usable_link(probe, device)) is None:
        raise OSError("its CAN link has gone")
    if isinstance(device, Drive):
        drive = stack.enter_context(closing(canopen.Drive(probe.host, link.name, device.node)))
        return lambda: named((f.ticks / device.ticks_per_metre,)) if (f := drive.latest(0)) else {}
    bus = stack.enter_context(closing(piper.PiperBus(probe.host, link.name)))
    role = device.role
    return lambda: named((*p.joints, p.opening)) if (p := getattr(bus.listen(0), role)) else {}
