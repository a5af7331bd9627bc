"""Judges a chain that has been found, from its servos' registers."""

from collections.abc import Iterator
from contextlib import closing, suppress

from spine_lab.devices.context import PATIENCE_S, DeviceContext
from spine_lab.devices.findings import Finding, finding
from spine_lab.devices.knowledge import FOLLOWER
from spine_lab.devices.servos.calibration import judge_calibration
from spine_lab.devices.servos.chain import ChainSettings, Readout, fingerprint, held_calibration
from spine_lab.devices.servos.control import judge_control
from spine_lab.drivers.servo_bus import TICKS_PER_TURN, Register, Registers

VOLTAGE_ERROR = 0x01
"""The same bit in both families."""
FACTORY_ID = 1
LOW_SUPPLY = 0.5
"""The share of its upper voltage limit under which a follower's servo is suspected to be weak."""


def judge_chain(context: DeviceContext, part: str) -> Iterator[Finding]:
    """Yield how far the chain reaches, and if it is whole, what its registers say."""
    chain, readout = context.device(part, ChainSettings), Readout()
    deadline = context.host.now() + PATIENCE_S
    with suppress(OSError), closing(chain.connect(context, part)) as bus:
        while len(readout.tables) < len(chain.ids) and context.host.now() < deadline:
            readout.read(bus, chain.ids)
    servos = finding("servos", part, "connected")
    where = f"it answers on {context.bound(part, 'port')} at {context.bound(part, 'baud')} baud"
    if not readout.answering:
        yield servos.passed(where)
        yield finding("steady", part, "steady").failed("it answered once, and then no more")
        return
    yield from _judge_errors(part, chain, readout)
    silent = [servo for servo in chain.ids if servo not in readout.answering]
    if misnumbered := _misnumbered(context, part, readout, silent):
        yield servos.passed(where)
        yield wrong_ids(context, part, misnumbered)
        return
    wires = list(_judge_wires(part, chain, readout))
    yield from wires
    if wires and wires[-1].status == "failed":
        yield servos.blocked("its chain is broken")
        return
    yield servos.passed(where)
    complete = finding("every_servo", part, "complete")
    silent += _silent_extras(context, part)
    if silent:
        names = _names(chain, silent)
        advice = f"Only {names} is silent." if len(silent) == 1 else f"Only {names} are silent."
        yield complete.failed(f"no answer comes from {names}; the others answer", advice=advice)
        return
    yield complete.passed("every servo answers")
    yield from _judge_make(part, chain, readout)
    if FOLLOWER in context.profile.roles(part):
        yield judge_control(context, part, readout)
    yield from judge_calibration(context, part, readout)


def wrong_ids(context: DeviceContext, part: str, evidence: str) -> Finding:
    """Return the failure of a chain whose servos have the wrong ids or baud rates."""
    advice = context.instruction(part, "restore")
    return finding("ids", part, "numbered").failed(evidence, advice=advice)


def at_other_bauds(context: DeviceContext, part: str, port: str, ids: list[int]) -> str:
    """Say which of some ids, or a new servo's, answers at a baud rate that is not the chain's."""
    chain = context.device(part, ChainSettings)
    own = [int(context.bound(part, "baud"))] if part in context.seen else chain.bauds
    for baud in (baud for baud in chain.BUS.BAUD_CODES if baud not in own):
        with suppress(OSError), closing(chain.connect(context, part, port, baud)) as bus:
            if found := [n for n in dict.fromkeys([*ids, FACTORY_ID]) if bus.ping(n) is not None]:
                return f"id {', '.join(map(str, found))} answers at {baud} baud, not {own[0]}"
    return ""


def read_supply(registers: Registers, table: bytes) -> tuple[float, float, float, str]:
    """Return a servo's voltage, its lower and upper limits, and the three in words."""
    voltages = registers.voltage, registers.min_voltage, registers.max_voltage
    volts, low, high = (register.decode(table) / 10 for register in voltages)
    return volts, low, high, f"reads {volts:g} V, and its limits are {low:g} to {high:g} V"


def _names(chain: ChainSettings, ids: list[int]) -> str:
    channels = {servo.id: channel for channel, servo in chain.servos.items()}
    listed = ", ".join(f"{servo} ({channels.get(servo, 'no channel')})" for servo in ids)
    return f"servo {listed}" if len(ids) == 1 else f"servos {listed}"


def _silent_extras(context: DeviceContext, part: str) -> list[int]:
    chain, readout = context.device(part, ChainSettings), Readout()
    deadline = context.host.now() + PATIENCE_S
    while len(readout.tables) < len(chain.extra_ids) and context.host.now() < deadline:
        with closing(chain.connect(context, part)) as bus:
            readout.read(bus, chain.extra_ids)
    return [servo for servo in chain.extra_ids if servo not in readout.tables]


def _misnumbered(context: DeviceContext, part: str, readout: Readout, silent: list[int]) -> str:
    """Say where the silent servos are, if they have only got another id or baud rate."""
    chain = context.device(part, ChainSettings)
    missing = f", and no answer comes from {_names(chain, silent)}" if silent else ""
    if readout.garbled:
        ids = ", ".join(map(str, sorted(readout.garbled)))
        return f"the answers to id {ids} collide, as when two servos have one id{missing}"
    if not silent:
        return ""
    if elsewhere := at_other_bauds(context, part, context.bound(part, "port"), silent):
        return elsewhere + missing
    strays = Readout()
    with suppress(OSError), closing(chain.connect(context, part)) as bus:
        strays.read(bus, [servo for servo in bus.scan() if servo not in chain.ids])
    # A chain may have idle servos that the profile leaves out, so a stray must be a known one.
    known = {*map(fingerprint, chain.read_calibration(context, part).values())}
    if known:
        known.add((0, 0, TICKS_PER_TURN - 1))  # As it comes from the factory.
    stamps = {servo.stamp for servo in chain.servos.values()} - {None}
    for servo, table in strays.tables.items():
        if (
            fingerprint(held_calibration(chain.BUS.REGISTERS, table)) in known
            or chain.held_stamp(table) in stamps
        ):
            return f"a servo answers as id {servo}{missing}"
    return ""


def _judge_wires(part: str, chain: ChainSettings, readout: Readout) -> Iterator[Finding]:
    """Clear a daisy chain's wires up to the last servo that answers, and blame the next one."""
    reach = max(map(chain.ids.index, readout.answering))
    for index, (channel, servo) in enumerate(chain.servos.items()):
        if not servo.via:
            continue
        wire = finding("chain", servo.via, "connected")
        if index <= reach:
            yield wire.passed("a servo beyond it answers")
            continue
        evidence = f"the chain is silent from servo {servo.id} ({channel}) on"
        if index == len(chain.servos) - 1:  # No servo beyond it can tell a wire from a dead servo.
            wire = wire.model_copy(update={"alternatives": ((part, "complete"),)})
            evidence += ": that servo has failed, or the wire into it"
        yield wire.failed(evidence)
        return


def _judge_errors(part: str, chain: ChainSettings, readout: Readout) -> Iterator[Finding]:
    registers = chain.BUS.REGISTERS

    def read(register: Register, servo: int) -> int:
        return register.decode(readout.tables[servo])

    if not readout.tables:
        return
    bits = {servo: read(registers.errors, servo) for servo in readout.tables}
    supply, alarm = finding("supply", part, "supply"), finding("alarm", part, "alarm")
    with_an_error = [servo for servo in bits if bits[servo] & VOLTAGE_ERROR]
    servo = (
        with_an_error[0] if with_an_error else min(bits, key=lambda n: read(registers.voltage, n))
    )
    volts, _, high, figures = read_supply(registers, readout.tables[servo])
    reading, advice = f"servo {servo} {figures}", f"Servo {servo} {figures}."
    if with_an_error:
        evidence = (
            f"an input voltage error is reported by {_names(chain, with_an_error)}; {reading}"
        )
        yield supply.failed(evidence, advice=advice)
    else:
        yield supply.passed(reading, narrowly=volts < LOW_SUPPLY * high, advice=advice)
    hottest = max(read(registers.temperature, servo) for servo in bits)
    reported = []
    for bit, meaning in chain.BUS.ERROR_BITS.items():
        if bit != VOLTAGE_ERROR and (ids := [servo for servo in bits if bits[servo] & bit]):
            reported.append(f"{meaning} is reported by {_names(chain, ids)}")
    known = sum(chain.BUS.ERROR_BITS)
    reported += [
        f"servo {servo} reports error 0x{bits[servo] or code:02X}"
        for servo, code in readout.errors.items()
        if (bits[servo] or code) and not bits[servo] & known
    ]
    load = max(abs(read(registers.load, servo)) for servo in bits)
    readings = f"the hottest is at {hottest} °C, and the highest load reads {load}"
    if reported:
        yield alarm.failed("; ".join([*reported, readings]))
    elif len(bits) == len(chain.ids):
        yield alarm.passed(f"no servo reports an alarm; {readings}")


def _judge_make(part: str, chain: ChainSettings, readout: Readout) -> Iterator[Finding]:
    """Only some software minds another model or mixed firmware, so these are doubts."""
    registers, doubts = chain.BUS.REGISTERS, []
    firmware: dict[int, set[int]] = {}
    for channel, servo in chain.servos.items():
        model = registers.model.decode(readout.tables[servo.id])
        firmware.setdefault(model, set()).add(registers.firmware.decode(readout.tables[servo.id]))
        if servo.model not in (None, model):
            doubts.append(f"servo {servo.id} ({channel}) is model {model}, not {servo.model}")
    if any(len(versions) > 1 for versions in firmware.values()):
        doubts.append("servos of one model have different firmware versions")
    evidence = "; ".join(doubts) or "models and firmware agree"
    advice = f"Found: {evidence}." if doubts else ""
    yield finding("make", part, "compatible").passed(evidence, bool(doubts), advice)
