"""Finds the servos on each serial port, with no profile, and says what is wrong with them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

from spine_lab.adapters import Host, SerialPort
from spine_lab.devices.scanning import Attached, MayOpen, ServoReading, Trouble, held
from spine_lab.devices.servos.chain import SERVO_ADAPTERS, Readout, fingerprint, held_calibration
from spine_lab.devices.servos.health import LOW_SUPPLY, VOLTAGE_ERROR, read_supply
from spine_lab.drivers.servo_bus import ServoBus
from spine_lab.engine.errors import DeviceError, HostError
from spine_lab.engine.progress import working

USUAL_BAUD, HOBBY_IDS = 1_000_000, range(1, 7)
Families = Mapping[str, type[ServoBus]]


class _Heard(NamedTuple):
    driver: str
    family: type[ServoBus]
    baud: int
    readout: Readout


def scan_ports(host: Host, may_open: MayOpen, families: Families) -> Iterator[Attached | Trouble]:
    """Yield what is on each port. Only pings and reads are sent."""
    ports = host.serial_ports()
    for device in host.usb_devices():
        if device.usb_id in SERVO_ADAPTERS and all(p.usb_port != device.usb_port for p in ports):
            yield Trouble(
                part=f"USB socket {device.usb_port}",
                evidence=f"a {SERVO_ADAPTERS[device.usb_id]} is there, but it has no serial port",
                advice="brltty may have claimed it: run `sudo apt remove brltty`, and replug it.",
            )
    for port in ports:
        adapter = f"{port.name} ({port.usb_id})".strip()
        question = f"{port.path} is {adapter}, which may not be a robot's. Send it servo pings?"
        if troubles := list(held(host, port.path)):
            yield _unknown(port, "in use")
            yield from troubles
        elif port.usb_id in SERVO_ADAPTERS or may_open(question):
            yield from _scan_port(host, port, families)
        else:
            yield _unknown(port, "not opened, as it may not be a robot's; --yes opens it")


def _unknown(port: SerialPort, state: str) -> Attached:
    description = f"{port.name or 'Serial adapter'}, {state}"
    return Attached(kind="serial", port=port.path, description=description, usb_port=port.usb_port)


def _scan_port(host: Host, port: SerialPort, families: Families) -> Iterator[Attached | Trouble]:
    try:
        with working(f"Looking for servos on {port.path}"):
            heard = _search(host, port.path, families)
    except HostError as error:
        yield from (_unknown(port, "not permitted"), Trouble.of_the_computer(port.path, error))
        return
    except OSError as error:
        advice = "Close any program that may have it open, or replug it."
        yield _unknown(port, "failing")
        yield Trouble(part=port.path, evidence=str(error), advice=advice)
        return
    if not heard:
        yield _unknown(port, "with no servo that answers")
        if port.usb_id in SERVO_ADAPTERS:
            yield Trouble(
                part=port.path,
                evidence="no servo answers, at any baud rate",
                advice="USB does not power the servos. Check their supply, the wire into the first "
                "one, and that the board's jumpers are set for USB.",
            )
        return
    for bus in heard:
        servos = [_reading(bus, servo) for servo in sorted(bus.readout.tables)]
        ids = _listed(sorted(bus.readout.answering))
        yield Attached(
            kind=bus.driver,
            port=port.path,
            description=f"{bus.driver.capitalize()} servos at {bus.baud} baud, ids {ids}",
            usb_port=port.usb_port,
            baud=bus.baud,
            servos=servos,
        )
    for evidence, advice in (
        *_id_troubles(heard),
        *(t for bus in heard for t in _servo_troubles(bus)),
    ):
        yield Trouble(part=port.path, evidence=evidence, advice=advice)


def _search(host: Host, path: str, families: Families) -> list[_Heard]:
    """Try each family and baud rate, until a whole arm has answered. The biggest bus is first."""
    tries = [(driver, baud) for driver, family in families.items() for baud in family.BAUD_CODES]
    heard: list[_Heard] = []
    for driver, baud in sorted(tries, key=lambda pair: (pair[1] != USUAL_BAUD, -pair[1])):
        if heard and driver != heard[0].driver:
            continue
        readout = Readout()
        try:
            bus = families[driver](host, path, baud)
        except DeviceError:
            if baud == USUAL_BAUD:
                raise
            continue  # Not every adapter has every rate.
        with closing(bus):
            ids = bus.scan()
            if ids or bus.was_garbled or baud == USUAL_BAUD:  # Answers to a broadcast can collide.
                near = (n for servo in ids for n in (servo - 1, servo, servo + 1) if 0 <= n < 253)
                wanted = sorted({*HOBBY_IDS, *near})
                readout.read(bus, wanted)
                if readout.tables:
                    readout.read(bus, wanted)  # Once more, so that a lost packet is no gap.
        if readout.tables:  # Bytes at the wrong baud rate look garbled too.
            heard.append(_Heard(driver, families[driver], baud, readout))
            answering = {servo for bus in heard for servo in bus.readout.answering}
            if len(answering) >= len(HOBBY_IDS) and not _missing(answering):
                break
    return sorted(heard, key=lambda bus: -len(bus.readout.tables))


def _missing(ids: set[int]) -> list[int]:
    """Return the gaps in some ids. Those that end by 6 are taken for a hobby arm's."""
    if ids & {*HOBBY_IDS} and 7 not in ids:
        return [servo for servo in HOBBY_IDS if servo not in ids]
    return [
        n for low, high in pairwise(sorted(ids)) if high - low < 4 for n in range(low + 1, high)
    ]


def _id_troubles(heard: list[_Heard]) -> Iterator[tuple[str, str]]:
    main, ids = heard[0], {servo for bus in heard for servo in bus.readout.answering}
    set_up = (
        "Connect each servo alone and give it the id of its joint, as `lerobot-setup-motors` does."
    )
    for other in heard[1:]:
        strays = _listed(sorted(other.readout.tables))
        yield f"id {strays} answers at {other.baud} baud, and the others at {main.baud}", set_up
    missing = _missing(ids)
    silent = f"no answer comes from id {_listed(missing)}"
    if clashing := sorted(main.readout.garbled):
        collide = f"the answers to id {_listed(clashing)} collide, so two servos have one id"
        yield (f"{collide}; {silent}" if missing else collide), set_up
    elif missing and len(heard) == 1:
        beyond = [servo for servo in sorted(ids) if servo > missing[0]]
        if beyond and beyond[-1] > missing[-1] + len(HOBBY_IDS):
            yield f"{silent}, but id {beyond[-1]} answers", set_up
        elif beyond:
            advice = (
                "Its wires are sound, so that servo has failed or has another id. Try it alone."
            )
            yield f"{silent}, though id {_listed(beyond)} beyond it answers", advice
        else:
            advice = f"Reseat the wire from servo {max(ids)} to servo {missing[0]}, at both ends."
            yield f"{silent}, which an SO-101 or a Koch arm has", advice


def _servo_troubles(bus: _Heard) -> Iterator[tuple[str, str]]:
    registers, tables = bus.family.REGISTERS, bus.readout.tables
    bits = {servo: registers.errors.decode(table) for servo, table in sorted(tables.items())}
    for servo in bits:
        volts, low, high, figures = read_supply(registers, tables[servo])
        reading = f"servo {servo} {figures}"
        if bits[servo] & VOLTAGE_ERROR or not low <= volts <= high:
            yield reading, "Switch it off, and use a supply of the voltage printed on the servos."
            break
        if high > 12 and volts < LOW_SUPPLY * high:
            yield reading, "If its servos are made for 12 V, they are too weak on this supply."
            break
    for bit, meaning in bus.family.ERROR_BITS.items():
        if bit != VOLTAGE_ERROR and (ids := [servo for servo in bits if bits[servo] & bit]):
            advice = (
                "Support the arm, free it of any load and let it cool. Then switch it off and on."
            )
            yield f"{meaning} is reported by servo {_listed(ids)}", advice


def _reading(bus: _Heard, servo: int) -> ServoReading:
    registers, table = bus.family.REGISTERS, bus.readout.tables[servo]
    model, bits = registers.model.decode(table), registers.errors.decode(table)
    firmware = registers.firmware
    return ServoReading(
        id=servo,
        model=bus.family.MODELS.get(model, f"model {model}"),
        firmware=".".join(map(str, table[firmware.address : firmware.address + firmware.size])),
        volts=registers.voltage.decode(table) / 10,
        temperature_c=registers.temperature.decode(table),
        errors=[meaning for bit, meaning in bus.family.ERROR_BITS.items() if bits & bit],
        calibration=fingerprint(held_calibration(registers, table)),
    )


def _listed(ids: Iterable[int]) -> str:
    return ", ".join(map(str, ids))
