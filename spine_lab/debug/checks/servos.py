"""Servo chains. Each is known by its ids and stamps, whatever port it has come up on."""

from collections.abc import Iterator
from contextlib import closing, suppress

from spine_lab.adapters import SerialPort
from spine_lab.debug.checks.access import at_socket, held_by, is_on_usb, unusable
from spine_lab.debug.checks.probe import PATIENCE_S, Probe
from spine_lab.debug.findings import Finding, finding
from spine_lab.drivers.dynamixel import DynamixelBus
from spine_lab.drivers.feetech import FeetechBus
from spine_lab.drivers.servo_bus import ServoBus
from spine_lab.engine.errors import HostError
from spine_lab.profile.interfaces import ServoChain

_NO_DRIVER = "but has no serial port; brltty may have claimed it: sudo apt remove brltty"


def open_chain(probe: Probe, part: str, port: str = "", baud: int = 0) -> ServoBus:
    """Open a chain's bus, by default where it was last seen."""
    driver = DynamixelBus if probe.device(part, ServoChain).driver == "dynamixel" else FeetechBus
    port, baud = port or probe.bound(part, "port"), baud or int(probe.bound(part, "baud"))
    return driver(probe.host, port, baud)


def read_channels(bus: ServoBus, chain: ServoChain) -> dict[str, float]:
    """Ask once, and return the value of each channel whose servo answers."""
    ticks = bus.positions([servo.id for servo in chain.servos.values()])
    return {
        channel: (ticks[servo.id] - servo.zero) / servo.ticks_per_unit
        for channel, servo in chain.servos.items()
        if servo.id in ticks
    }


def read_chain(probe: Probe, part: str) -> dict[str, float]:
    """Read a chain that has been seen, asking again for what does not come."""
    chain, values = probe.device(part, ServoChain), dict[str, float]()
    deadline = probe.host.now() + PATIENCE_S
    with suppress(OSError), closing(open_chain(probe, part)) as bus:
        while len(values) < len(chain.servos) and probe.host.now() < deadline:
            values |= read_channels(bus, chain)
    return values


def check_chains(probe: Probe, parts: list[str]) -> Iterator[Finding]:
    """Find each chain and judge its servos, or else say how far its connection reaches."""
    free, errors = probe.host.serial_ports(), dict[str, OSError]()
    lost = _search(probe, parts, free, errors)
    for part in parts:
        chain = probe.device(part, ServoChain)
        adapter = finding("usb", chain.adapter, "connected")
        servos = finding("servos", part, "connected")
        socket = probe.bound(chain.adapter, "usb_port")
        own = [port for port in free if port.usb_port == socket]
        if part in lost and not own and len(free) < len(lost):
            if is_on_usb(probe, chain.adapter):
                yield unusable(chain.adapter, f"it is at USB socket {socket}, {_NO_DRIVER}")
            else:
                yield adapter.failed(f"there is no serial adapter for it{at_socket(socket)}")
            yield servos.blocked("its serial port is missing")
            continue
        yield adapter.passed("its serial port is there")
        paths = [port.path for port in own or free]
        error = next((errors[path] for path in paths if path in errors), None)
        if part not in lost:
            yield from _judge(probe, part, servos)
        elif holders := [holder for path in paths for holder in probe.host.holders(path)]:
            yield unusable(part, f"its port is busy: {held_by(holders[0])}")
        elif isinstance(error, HostError):
            yield unusable(part, str(error))
        else:
            ids = [servo.id for servo in chain.servos.values()]
            yield servos.failed(str(error or f"none of servos {ids} answers, on any port"))


def _search(
    probe: Probe, parts: list[str], free: list[SerialPort], errors: dict[str, OSError]
) -> list[str]:
    """Look for each chain where it was, then on the free ports. Return those that were on none."""
    lost, deadline = list(parts), probe.host.now() + PATIENCE_S
    while True:
        for anywhere in (False, True):
            for part in list(lost):
                ports = [p for p in free if anywhere or p.path == probe.bound(part, "port")]
                if port := _locate(probe, part, ports, errors):
                    free.remove(port)
                    lost.remove(part)
        if not (lost and free) or probe.host.now() >= deadline:
            return lost
        probe.host.sleep(0.05)


def _locate(
    probe: Probe, part: str, ports: list[SerialPort], errors: dict[str, OSError]
) -> SerialPort | None:
    chain = probe.device(part, ServoChain)
    bauds = sorted(chain.bauds, key=lambda baud: str(baud) != probe.bound(part, "baud"))
    for port in ports:
        for baud in bauds:
            try:
                with closing(open_chain(probe, part, port.path, baud)) as bus:
                    is_there = _is_on(bus, chain)
            except OSError as error:
                errors[port.path] = error
                break
            if is_there:
                probe.saw(part, {"port": port.path, "baud": str(baud)})
                probe.saw(chain.adapter, {"usb_port": port.usb_port})
                return port
    return None


def _is_on(bus: ServoBus, chain: ServoChain) -> bool:
    """Say whether some of a chain's servos answer, and none that only shares an id with one."""
    if chain.stamp_address is None:
        return bool(read_channels(bus, chain))
    stamps = {servo.id: servo.stamp for servo in chain.servos.values()}
    found = bus.sync_read(list(stamps), chain.stamp_address, 2)
    return bool(found) and all(int.from_bytes(found[n], "little") == stamps[n] for n in found)


def _judge(probe: Probe, part: str, servos: Finding) -> Iterator[Finding]:
    chain, answering = probe.device(part, ServoChain), read_chain(probe, part)
    where = f"{probe.bound(part, 'port')} at {probe.bound(part, 'baud')} baud"
    wires = list(_wires(chain, list(answering))) if answering else []
    yield from wires
    if wires and wires[-1].status == "failed":
        yield servos.blocked("its chain is broken")
        return
    yield servos.passed(f"it answers on {where}")
    complete = finding("every_servo", part, "complete")
    silent = [servo.id for channel, servo in chain.servos.items() if channel not in answering]
    if not answering:
        yield finding("steady", part, "steady").failed("it answered once, and then no more")
    elif silent:
        yield complete.failed(f"servos {silent} do not answer; the others do")
    else:
        yield complete.passed("every servo answers")
        yield _alarm(probe, part)


def _wires(chain: ServoChain, answering: list[str]) -> Iterator[Finding]:
    """Clear a daisy chain's wires up to the last servo that answers, and blame the next one."""
    reach = max(map(list(chain.servos).index, answering))
    for index, (channel, servo) in enumerate(chain.servos.items()):
        if servo.via and index > reach:
            evidence = f"the chain answers up to servo {servo.id} ({channel}), which does not"
            yield finding("chain", servo.via, "connected").failed(evidence)
            return
        if servo.via:
            yield finding("chain", servo.via, "connected").passed("a servo beyond it answers")


def _alarm(probe: Probe, part: str) -> Finding:
    alarm, servos = finding("alarm", part, "alarm"), probe.device(part, ServoChain).servos
    with suppress(OSError), closing(open_chain(probe, part)) as bus:
        for servo in servos.values():
            if error := bus.ping(servo.id) or bus.ping(servo.id):
                return alarm.failed(f"servo {servo.id} reports error 0x{error:02X}")
    return alarm.passed("no servo reports an error")
