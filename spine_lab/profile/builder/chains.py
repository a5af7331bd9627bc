"""Recognises servo chains by their serial ports, and their calibration by its convention."""

import math
import re
from collections.abc import Callable
from typing import Any

from spine_lab.drivers import feetech
from spine_lab.drivers.servo_bus import TICKS_PER_TURN
from spine_lab.profile.builder.devices import side_of
from spine_lab.profile.builder.draft import Draft
from spine_lab.profile.builder.facts import Fact, words_of
from spine_lab.profile.interfaces import ARM_JOINTS, GRIPPER

PER_RADIAN = TICKS_PER_TURN / math.tau

_Servos = dict[str, dict[str, Any]]
Scan = Callable[[str], tuple[str, int, list[int]] | None]
"""Given a port, the driver, the baud rate and the ids that answer on it."""

_ROLES = {
    "leader": {"leader", "hand", "teleop", "teleoperators", "master"},
    "gripper": {"gripper"},
    "follower": {"follower", "robot", "robots", "puppet"},
}


def add_chains(draft: Draft, facts: list[Fact], scan: Scan) -> None:
    """Add a chain for each serial port whose names give its side and its role."""
    for fact in facts:
        if not re.fullmatch(r"/dev/(tty|serial/)\S+", fact.value):
            continue
        side, role = side_of(fact.words), _role_of(fact.words)
        if not (side and role):
            draft.doubts.append(f"{fact.file}:{fact.line}: cannot tell which arm this port is")
        elif f"{side}_{role}" not in draft.get("components.parts"):
            _add_chain(draft, fact, side, role, facts, scan(fact.value))


def _role_of(words: set[str]) -> str | None:
    return next((role for role, signs in _ROLES.items() if words & signs), None)


def _add_chain(
    draft: Draft,
    port: Fact,
    side: str,
    role: str,
    facts: list[Fact],
    live: tuple[str, int, list[int]] | None,
) -> None:
    name = f"{side}_{role}"
    beside = {
        f.names[-1].lower(): f
        for f in facts
        if (f.file, f.names[:-1]) == (port.file, port.names[:-1])
    }
    stated = next((f for key, f in beside.items() if "baud" in key and f.value.isdecimal()), None)
    ranged = _from_ranges(facts, side, role)
    servos = ranged or _from_offsets(beside) or _from_ends(beside) or _guessed(draft, name, live)
    driver, baud, _ = live or ("dynamixel" if "joint_ids" in beside else "feetech", 1_000_000, [])
    bauds = list(dict.fromkeys([int(stated.value) if stated and not live else baud, 1_000_000]))
    wires = [f"{name}_wire_{n}" for n in range(1, len(servos) + 1)] if ranged else [f"{name}_wire"]
    draft.add_parts((f"{name}_cable", "usb_cable"), (f"{name}_adapter", "serial_adapter"))
    draft.add_parts(*((wire, "servo_wire") for wire in wires), via=f"{name}_adapter")
    draft.add_parts((name, "servo_chain"), via=wires[0])
    chain: dict[str, Any] = {
        "driver": driver,
        "adapter": f"{name}_adapter",
        "bauds": bauds,
        "servos": servos,
    }
    if ranged:
        chain["stamp_address"] = feetech.MAX_POSITION
        for servo, wire in zip(servos.values(), wires, strict=True):
            servo["via"] = wire
    draft.put(f"interfaces.interfaces.{name}", chain, port.file, port.line)
    draft.add_to_side(side, "leader" if role == "leader" else "follower", name)
    draft.add_setting(f"{name}_port", name, port, holds="port")
    if stated:
        draft.add_setting(f"{name}_baud", name, stated, holds="baud")
    if (ids := beside.get("joint_ids") or beside.get("id")) and ids.value[:1].isdecimal():
        draft.add_setting(f"{name}_ids", name, ids, equals=ids.value)


def _servo(number: float, zero: float, ticks_per_unit: float) -> dict[str, Any]:
    return {"id": int(number), "zero": round(zero, 1), "ticks_per_unit": round(ticks_per_unit, 1)}


def _numbers(beside: dict[str, Fact], key: str) -> list[float]:
    return list(map(float, re.findall(r"-?\d+\.?\d*", beside[key].value))) if key in beside else []


def _from_offsets(beside: dict[str, Fact]) -> _Servos:
    """Read the convention of GELLO and the X-Trainer: offsets in radians, a trigger in degrees."""
    lists = (_numbers(beside, f"joint_{key}") for key in ("ids", "offsets", "signs"))
    servos = {
        channel: _servo(number, offset * PER_RADIAN, sign * PER_RADIAN)
        for channel, number, offset, sign in zip(ARM_JOINTS, *lists, strict=False)
    }
    if servos and len(trigger := _numbers(beside, "gripper_config")) == 3:
        closed, opened = (math.radians(degrees) * PER_RADIAN for degrees in trigger[1:])
        servos[GRIPPER] = _servo(trigger[0], closed, opened - closed)
    return servos


def _from_ends(beside: dict[str, Fact]) -> _Servos:
    """Read one gripper servo: its `id`, and its closed and open ticks."""
    match _numbers(beside, "id"), _numbers(beside, "pos"):
        case [number], [closed, opened]:
            return {GRIPPER: _servo(number, closed, opened - closed)}
    return {}


def _from_ranges(facts: list[Fact], side: str, role: str) -> _Servos:
    """Read LeRobot's calibration file: each motor's id, and the range that the motor holds."""
    motors: dict[str, dict[str, int]] = {}
    for fact in facts:
        is_wanted = fact.names[-1] in ("id", "drive_mode", "range_min", "range_max")
        if is_wanted and len(fact.names) == 2 and fact.value.isdecimal():
            words = words_of(fact.file)
            if (side_of(words), _role_of(words)) == (side, role):
                motors.setdefault(fact.names[0], {})[fact.names[1]] = int(fact.value)
    servos = {}
    for name, motor in motors.items():
        if motor.keys() >= {"id", "range_min", "range_max"}:
            low, high = motor["range_min"], motor["range_max"]
            sign = -1 if motor.get("drive_mode") else 1
            ends = (
                ((low, high - low) if sign > 0 else (high, low - high))
                if name == GRIPPER
                else ((low + high) / 2, sign * PER_RADIAN)
            )
            servos[name] = _servo(motor["id"], *ends) | {"stamp": high}
    return servos


def _guessed(draft: Draft, name: str, live: tuple[str, int, list[int]] | None) -> _Servos:
    """Take the ids that answer as joints at mid-range, with a gripper last."""
    draft.doubts.append(f"{name}: no calibration was found; correct its servos in interfaces.yaml")
    *joints, last = live[2] if live else [1]
    servos = {f"j{n}": _servo(i, TICKS_PER_TURN / 2, PER_RADIAN) for n, i in enumerate(joints, 1)}
    return servos | {GRIPPER: _servo(last, TICKS_PER_TURN / 2, TICKS_PER_TURN / 4)}
