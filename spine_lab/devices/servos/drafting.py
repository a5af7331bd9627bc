"""Recognises servo chains by their serial ports, and their calibration by its convention."""

import math
import re
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import Any

from spine_lab.adapters import Host
from spine_lab.devices.device import GRIPPER
from spine_lab.devices.drafting import (
    ONLY_SIDE,
    DraftProfile,
    Fact,
    part_name,
    siblings,
    side_of,
    words_of,
)
from spine_lab.devices.servos.chain import TICKS_PER_RADIAN
from spine_lab.drivers.servo_bus import TICKS_PER_TURN, ServoBus

BAUDS = (1_000_000, 2_000_000, 57_600, 115_200)
IDS = range(31)

Servos = dict[str, dict[str, Any]]
Families = Mapping[str, tuple[type[ServoBus], str]]
"""By driver: its bus, and the key beside a port that gives it away. One family has no such key."""

_ROLES = {
    "leader": {"leader", "hand", "teleop", "teleoperators", "master"},
    "gripper": {"gripper"},
    "follower": {"follower", "robot", "robots", "puppet"},
}


def add_chains(draft: DraftProfile, facts: list[Fact], families: Families) -> None:
    """Add a chain for each port whose names give its role and, if there are two, its side."""
    ports = [fact for fact in facts if re.fullmatch(r"/dev/(tty|serial/)\S+", fact.value)]
    has_sides = any(side_of(fact.words) for fact in ports)
    for port in ports:
        side, role = side_of(port.words) if has_sides else ONLY_SIDE, _role_of(port.words)
        doubt = f"{port.file}:{port.line}: cannot tell which arm this port is"
        if not (side and role):
            if doubt not in draft.doubts:
                draft.doubts.append(doubt)
        elif part_name(side, role) not in draft.get("components.parts"):
            _add_chain(draft, port, side, role, facts, families)


def draft_chain(
    draft: DraftProfile, side: str, role: str, settings: dict[str, Any], source: Fact | None = None
) -> str:
    """Add a chain with its adapter and wiring, and return its name.

    One with a `calibration` file is taken to be a daisy chain, with a wire into each servo.
    """
    name, servos = part_name(side, role), settings["servos"]
    wires = [f"{name}_wire"]
    if settings.get("calibration"):
        wires = [f"{name}_wire_{number}" for number in range(1, len(servos) + 1)]
        for servo, wire in zip(servos.values(), wires, strict=True):
            servo["via"] = wire
    draft.add_parts((f"{name}_cable", "usb_cable"), (f"{name}_adapter", "serial_adapter"))
    draft.add_parts(*((wire, "servo_wire") for wire in wires), via=f"{name}_adapter")
    draft.add_parts((name, "servo_chain"), via=wires[0])
    cited = (source.file, source.line) if source else ("", 0)
    draft.put(f"interfaces.interfaces.{name}", settings | {"adapter": f"{name}_adapter"}, *cited)
    draft.add_to_side(side, "leader" if role == "leader" else "follower", name)
    return name


def _role_of(words: set[str]) -> str | None:
    return next((role for role, signs in _ROLES.items() if words & signs), None)


def _add_chain(
    draft: DraftProfile, port: Fact, side: str, role: str, facts: list[Fact], families: Families
) -> None:
    beside = siblings(port, facts)
    live = _scan(draft.host, port.value, families) if draft.host else None
    stated = next((f for key, f in beside.items() if "baud" in key and f.value.isdecimal()), None)
    if live:
        driver, baud, answering = live
    else:
        by_key = {key: driver for driver, (_, key) in families.items()}
        driver = next((by_key[key] for key in by_key if key in beside), by_key[""])
        baud, answering = int(stated.value) if stated else 1_000_000, [1]
    calibration, servos = _from_calibration_file(facts, side, role)
    servos = servos or _from_offsets(beside) or _from_ends(beside)
    if not servos:
        servos = _guessed(answering)
        name = part_name(side, role)
        draft.doubts.append(
            f"{name}: no calibration was found; correct its servos in interfaces.yaml"
        )
    settings = {"driver": driver, "bauds": list(dict.fromkeys([baud, 1_000_000])), "servos": servos}
    if calibration:
        settings["calibration"] = calibration
    name = draft_chain(draft, side, role, settings, port)
    draft.add_setting(f"{name}_port", name, port, holds="port")
    if stated:
        draft.add_setting(f"{name}_baud", name, stated, holds="baud")
    ids = beside.get("joint_ids") or beside.get("id")
    if ids and ids.value[:1].isdecimal():
        draft.add_setting(f"{name}_ids", name, ids, equals=ids.value)


def _scan(host: Host, port: str, families: Families) -> tuple[str, int, list[int]] | None:
    """Return the driver, the baud rate and the ids that answer on a port."""
    for baud in BAUDS:
        for driver, (family, _) in families.items():
            with suppress(OSError), closing(family(host, port, baud)) as bus:
                if ids := [servo for servo in IDS if bus.ping(servo) is not None]:
                    return driver, baud, ids
    return None


def _servo(number: float, zero: float, ticks_per_unit: float) -> dict[str, Any]:
    return {"id": int(number), "zero": round(zero, 1), "ticks_per_unit": round(ticks_per_unit, 1)}


def _numbers(beside: Mapping[str, Fact], key: str) -> list[float]:
    return list(map(float, re.findall(r"-?\d+\.?\d*", beside[key].value))) if key in beside else []


def _from_offsets(beside: Mapping[str, Fact]) -> Servos:
    """Read the convention of GELLO and the X-Trainer: offsets in radians, a trigger in degrees."""
    lists = [_numbers(beside, f"joint_{key}") for key in ("ids", "offsets", "signs")]
    servos = {
        f"j{joint}": _servo(number, offset * TICKS_PER_RADIAN, sign * TICKS_PER_RADIAN)
        for joint, (number, offset, sign) in enumerate(zip(*lists, strict=False), start=1)
    }
    trigger = _numbers(beside, "gripper_config")
    if servos and len(trigger) == 3:
        closed, opened = (math.radians(degrees) * TICKS_PER_RADIAN for degrees in trigger[1:])
        servos[GRIPPER] = _servo(trigger[0], closed, opened - closed)
    return servos


def _from_ends(beside: Mapping[str, Fact]) -> Servos:
    """Read one gripper servo: its `id`, and its closed and open ticks."""
    match _numbers(beside, "id"), _numbers(beside, "pos"):
        case [number], [closed, opened]:
            return {GRIPPER: _servo(number, closed, opened - closed)}
    return {}


def _from_calibration_file(facts: list[Fact], side: str, role: str) -> tuple[str, Servos]:
    """Return the LeRobot calibration file whose path names an arm, and the ids in it."""
    ranged = dict.fromkeys(f.file for f in facts if f.names[1:] == ("range_max",))
    for file in ranged:
        words = words_of(file)
        if (side_of(words) or ONLY_SIDE, _role_of(words)) == (side, role):
            ids = (f for f in facts if f.file == file and f.names[1:] == ("id",))
            return file, {f.names[0]: {"id": int(f.value)} for f in ids if f.value.isdecimal()}
    return "", {}


def _guessed(ids: list[int]) -> Servos:
    """Take the ids that answer as joints at mid-range, with a gripper last."""
    *joints, last = ids
    servos: Servos = {f"j{n}": {"id": servo} for n, servo in enumerate(joints, start=1)}
    return servos | {GRIPPER: _servo(last, TICKS_PER_TURN / 2, TICKS_PER_TURN / 4)}
