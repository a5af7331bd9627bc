"""Servo chains. Each is known by its ids and stamps, whatever port it has come up on."""

from collections.abc import Iterator
from contextlib import closing

from spine_lab.adapters import Host, SerialPort
from spine_lab.debug.checks.access import at_socket, held_by, is_on_usb, unusable
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.findings import Finding, finding
from spine_lab.drivers.dynamixel import DynamixelBus
from spine_lab.drivers.feetech import FeetechBus
from spine_lab.engine.errors import HostError
from spine_lab.profile.interfaces import ServoChain

_NO_DRIVER = "but has no serial port; brltty may have claimed it: sudo apt remove brltty"


def read_chain(host: Host, chain: ServoChain, port: str, baud: int) -> dict[str, float]:
    """Return the value of each channel whose servo answers, unless it is another chain's."""
    driver = DynamixelBus if chain.driver == "dynamixel" else FeetechBus
    with closing(driver(host, port, baud)) as bus:
        ticks = bus.positions([servo.id for servo in chain.servos.values()])
        if ticks and chain.stamp_address is not None:
            stamps = {servo.id: servo.stamp for servo in chain.servos.values()}
            found = bus.sync_read(list(ticks), chain.stamp_address, 2)
            if any(int.from_bytes(raw, "little") != stamps[servo] for servo, raw in found.items()):
                return {}
    return {
        channel: (ticks[servo.id] - servo.zero) / servo.ticks_per_unit
        for channel, servo in chain.servos.items()
        if servo.id in ticks
    }


def check_chains(probe: Probe, parts: list[str]) -> Iterator[Finding]:
    """Look for each chain where it was, then on the ports that no other has claimed."""
    free = probe.host.serial_ports()
    answering: dict[str, set[str]] = {}
    errors: dict[str, str] = {}
    for anywhere in (False, True):
        for part in (part for part in parts if part not in answering):
            ports = [port for port in free if anywhere or port.path == probe.bound(part, "port")]
            if located := _locate(probe, part, ports, errors):
                port, answering[part] = located
                free.remove(port)
    lost = [part for part in parts if part not in answering]
    for part in parts:
        chain = probe.device(part, ServoChain)
        adapter = finding("usb", chain.adapter, "connected")
        servos = finding("servos", part, "connected")
        socket = probe.bound(chain.adapter, "usb_port")
        own = next((port for port in free if port.usb_port == socket), None)
        if part in lost and own is None and len(free) < len(lost):
            if is_on_usb(probe, chain.adapter):
                yield unusable(chain.adapter, f"it is at USB socket {socket}, {_NO_DRIVER}")
            else:
                yield adapter.failed(f"there is no serial adapter for it{at_socket(socket)}")
            yield servos.blocked("its serial port is missing")
            continue
        yield adapter.passed("its serial port is there")
        where = f"{probe.bound(part, 'port')} at {probe.bound(part, 'baud')} baud"
        silent = [s.id for name, s in chain.servos.items() if name not in answering.get(part, ())]
        if part in lost and (
            holders := [h for p in ([own] if own else free) for h in probe.host.holders(p.path)]
        ):
            yield unusable(part, f"its port is busy: {held_by(holders[0])}")
        elif part in lost:
            error = errors.get(own.path) if own else None
            yield servos.failed(error or f"none of servos {silent} answers, on any port")
        elif silent and (wires := list(_wires(chain, answering[part]))):
            yield from wires
            yield servos.blocked("its chain is broken")
        elif silent:
            yield servos.failed(f"servos {silent} do not answer on {where}; the others do")
        else:
            yield from _wires(chain, answering[part])
            yield servos.passed(f"every servo answers on {where}")


def _wires(chain: ServoChain, answering: set[str]) -> Iterator[Finding]:
    """Clear a daisy chain's wires up to the first silent servo, and blame the one into it."""
    for channel, servo in chain.servos.items():
        if servo.via:
            wire = finding("chain", servo.via, "connected")
            if channel not in answering:
                yield wire.failed(
                    f"the chain answers up to servo {servo.id} ({channel}), which does not"
                )
                return
            yield wire.passed(f"servo {servo.id} answers")


def _locate(
    probe: Probe, part: str, ports: list[SerialPort], errors: dict[str, str]
) -> tuple[SerialPort, set[str]] | None:
    chain = probe.device(part, ServoChain)
    bauds = sorted(chain.bauds, key=lambda baud: str(baud) != probe.bound(part, "baud"))
    for port in ports:
        for baud in bauds:
            try:
                channels = read_chain(probe.host, chain, port.path, baud)
            except HostError:
                raise
            except OSError as error:
                errors[port.path] = str(error)
                break
            if channels:
                probe.saw(part, {"port": port.path, "baud": str(baud)})
                probe.saw(chain.adapter, {"usb_port": port.usb_port})
                return port, set(channels)
    return None
