"""What keeps the host from using a device that is there: a missing driver, or another program."""

from contextlib import suppress

from spine_lab.adapters import Holder, Operator
from spine_lab.adapters.operator import display_name
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.findings import Finding, finding
from spine_lab.engine.errors import HostError
from spine_lab.profile.interfaces import RealSense, ServoChain


def unusable(part: str, evidence: str) -> Finding:
    """Return the failure of a part that the host cannot use. The evidence gives the cure."""
    return finding("host", part, "usable", "software").failed(evidence)


def is_on_usb(probe: Probe, part: str) -> bool:
    """Say whether anything is in the socket where a part was last seen."""
    return any(d.usb_port == probe.bound(part, "usb_port") for d in probe.host.usb_devices())


def at_socket(socket: str) -> str:
    """Say where something was expected, if that is known."""
    return f" at USB socket {socket}" if socket else ""


def holders_of(probe: Probe, part: str) -> list[Holder]:
    """List the processes that have a servo chain's port, or a camera, open."""
    device = probe.profile.devices[part]
    where = probe.bound(part, "serial" if isinstance(device, RealSense) else "port")
    return probe.host.holders(where) if where and isinstance(device, RealSense | ServoChain) else []


def held_by(holder: Holder) -> str:
    """Describe a process that is in the way."""
    return f"process {holder.pid} (`{holder.command[:120]}`) has it open"


def offer_to_free(probe: Probe, operator: Operator) -> None:
    """End each process that holds a device which the pipeline needs, if the operator names it."""
    for part in probe.profile.devices:
        with suppress(HostError):  # The checks report it.
            for holder in () if part in probe.profile.topics else holders_of(probe, part):
                if operator.permit(
                    f"The {display_name(part)} is needed, but {held_by(holder)}. End it?"
                ):
                    probe.host.end(holder)
