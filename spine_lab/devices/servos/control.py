"""Judges the registers that decide how a follower's servos go to their goals."""

from collections import Counter
from collections.abc import Collection, Iterator

from spine_lab.devices.context import DeviceContext
from spine_lab.devices.device import GRIPPER
from spine_lab.devices.findings import Finding, finding
from spine_lab.devices.servos.chain import ChainSettings, Readout

LEAST_TORQUE_LIMIT = 100


def judge_control(
    context: DeviceContext, part: str, readout: Readout, failing: Collection[str] = ()
) -> Finding:
    """Return a narrow pass if a register is odd: a pipeline may set it, or mean it to be so.

    The channels that are `failing` to follow are also compared with the other joints.
    """
    chain = context.device(part, ChainSettings)
    tables = {
        name: readout.tables[s.id] for name, s in chain.servos.items() if s.id in readout.tables
    }
    doubts = list(_disabling(chain, tables)) or list(_unlike_their_siblings(chain, tables, failing))
    evidence = "; ".join(doubts) or "every servo is set up to hold a position"
    advice = f"Found: {evidence}." if doubts else ""
    return finding("control", part, "mode").passed(evidence, bool(doubts), advice)


def _disabling(chain: ChainSettings, tables: dict[str, bytes]) -> Iterator[str]:
    registers = chain.BUS.REGISTERS
    for channel, table in tables.items():
        name = f"servo {chain.servos[channel].id} ({channel})"
        if (mode := registers.mode.decode(table)) not in chain.BUS.POSITION_MODES:
            yield f"{name} is in operating mode {mode}, which ignores goal positions"
        if (limit := registers.torque_limit.decode(table)) < LEAST_TORQUE_LIMIT:
            yield f"{name} has a torque limit of {limit}"
        if registers.p_gain.decode(table) == 0:
            yield f"{name} has a P gain of 0"


def _unlike_their_siblings(
    chain: ChainSettings, tables: dict[str, bytes], failing: Collection[str]
) -> Iterator[str]:
    """Compare some joints with the others of its model. A gripper is often set up differently."""
    registers = chain.BUS.REGISTERS
    compared = {
        "torque enable": registers.torque_enable,
        "torque limit": registers.torque_limit,
        "P gain": registers.p_gain,
        **chain.BUS.TUNING,
    }
    joints = {channel: table for channel, table in tables.items() if channel != GRIPPER}
    for channel in filter(joints.__contains__, failing):
        table = joints[channel]
        model = registers.model.decode(table)
        siblings = [other for other in joints.values() if registers.model.decode(other) == model]
        for name, register in compared.items():
            usual, count = Counter(map(register.decode, siblings)).most_common(1)[0]
            if (value := register.decode(table)) != usual and count > len(siblings) / 2:
                servo = f"servo {chain.servos[channel].id} ({channel})"
                yield f"the {name} of {servo} is {value}, and that of the others {usual}"
