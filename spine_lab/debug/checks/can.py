"""CAN adapters, and the arms and drives that can be heard through them."""

from collections.abc import Iterator
from contextlib import closing

from spine_lab.adapters import Link
from spine_lab.debug.checks.access import at_socket, is_on_usb, unusable
from spine_lab.debug.checks.probe import PATIENCE_S, Probe, match
from spine_lab.debug.checks.software import guesses
from spine_lab.debug.findings import Finding, finding
from spine_lab.drivers import canopen, piper
from spine_lab.engine.errors import HostError
from spine_lab.profile.interfaces import CanAdapter, Drive, Piper

LISTEN_S = 0.1


def check_adapters(probe: Probe, parts: list[str]) -> Iterator[Finding]:
    """Check that each adapter is in its socket, and that set-up has brought its link up."""
    links = [link for link in probe.host.links() if link.kind == "can" and link.usb_port]
    by_socket = {p: [k for k in links if k.usb_port == probe.bound(p, "usb_port")] for p in parts}
    by_setting = {
        p: [k for k in links if k.usb_port in guesses(probe, p, "usb_port")] for p in parts
    }
    pairs = match(parts, links, by_socket, by_setting)
    for part in parts:
        wanted = probe.device(part, CanAdapter)
        present = finding("usb", part, "connected")
        configured = finding("can_link", part, "configured", "readiness")
        if (link := pairs.get(part)) is None:
            socket = probe.bound(part, "usb_port")
            if is_on_usb(probe, part):
                cure = "its driver may be missing: sudo modprobe gs_usb"
                yield unusable(part, f"it is at USB socket {socket}, but has no link; {cure}")
            else:
                yield present.failed(f"there is no CAN adapter for it{at_socket(socket)}")
            yield configured.blocked("the adapter is missing")
            continue
        probe.saw(part, {"usb_port": link.usb_port or ""})
        yield present.passed(f"it is at USB socket {link.usb_port}")
        errors = finding("can_errors", part, "alarm")
        if link.bus_off:
            yield errors.failed(f"{link.name} is in bus-off")
            yield configured.blocked("its link is in bus-off")
            continue
        yield errors.passed(f"{link.name} is not in bus-off")
        state = f"{link.name}, " + (f"up at {link.bitrate} bit/s" if link.up else "down")
        if (link.name, link.up, link.bitrate) == (wanted.link, True, wanted.bitrate):
            yield configured.passed(f"its link is {state}")
        else:
            yield configured.failed(
                f"its link is {state}; the pipeline's set-up must make it {wanted.link}, "
                f"up at {wanted.bitrate} bit/s"
            )


def usable_link(probe: Probe, device: Piper | Drive) -> Link | None:
    """Return the link on which a device can be heard, whatever it is called just now."""
    adapter = device.adapter
    wanted = (probe.bound(adapter, "usb_port"), probe.device(adapter, CanAdapter).bitrate)
    links = (link for link in probe.host.links() if link.up and not link.bus_off)
    return next((link for link in links if (link.usb_port, link.bitrate) == wanted), None)


def check_arms(probe: Probe, parts: list[str]) -> Iterator[Finding]:
    """Listen for each leader's commands and each follower's feedback."""
    for part in parts:
        arm = probe.device(part, Piper)
        heard, role = finding("can_traffic", part, "connected"), arm.role
        if (link := usable_link(probe, arm)) is None:
            yield heard.blocked("its CAN link is not up")
            continue
        try:
            senders, status = _listen(probe, link, role)
        except HostError:
            raise
        except OSError as error:
            yield heard.blocked(f"{link.name}: {error}")
            continue
        frames = "the leader's commands" if role == "leader" else "the follower's feedback"
        mode = finding("mode", part, "mode")
        if role in senders:
            probe.saw(part)
            yield heard.passed(f"{link.name} carries {frames}")
            yield mode.passed(f"it is heard as a {role}")
        elif role == "follower" and "other" in senders:
            yield heard.passed(f"{link.name} carries feedback")
            yield mode.failed("its feedback comes under the identifiers of another role")
        else:
            rest = "the other arm is heard" if senders else "nor anything else"
            yield heard.failed(f"{link.name} does not carry {frames}; {rest}")
        if role == "follower" and status is not None:
            alarm = finding("alarm", part, "alarm")
            yield (alarm.failed if status else alarm.passed)(f"its arm status is 0x{status:02X}")


def check_drives(probe: Probe, parts: list[str]) -> Iterator[Finding]:
    """Listen for each drive's statusword."""
    for part in parts:
        heard, device = finding("can_traffic", part, "connected"), probe.device(part, Drive)
        if (link := usable_link(probe, device)) is None:
            yield heard.blocked("its CAN link is not up")
            continue
        with closing(canopen.Drive(probe.host, link.name, device.node)) as drive:
            feedback = drive.latest(PATIENCE_S)
        if feedback is None:
            yield heard.failed(f"{link.name} carries nothing from node {device.node}")
            continue
        probe.saw(part)
        yield heard.passed(f"{link.name} carries the feedback of node {device.node}")
        said = f"its statusword is 0x{feedback.statusword:04X}"
        estop, alarm = finding("estop", part, "released"), finding("alarm", part, "alarm")
        yield (
            estop.failed(f"{said}: quick stop") if feedback.is_quick_stopped else estop.passed(said)
        )
        yield alarm.failed(f"{said}: fault") if feedback.has_a_fault else alarm.passed(said)


def _listen(probe: Probe, link: Link, role: str) -> tuple[set[str], int | None]:
    """Return who is heard on a link by the time that one role is, and the follower's status."""
    senders: set[str] = set()
    with closing(piper.PiperBus(probe.host, link.name)) as bus:
        for _ in range(round(PATIENCE_S / LISTEN_S)):
            traffic = bus.listen(LISTEN_S)
            if role in (senders := senders | traffic.heard):
                break
    return senders, traffic.arm_status
