"""Aims each kind of fault at every part that it fits, from sim/faults.yaml and a rig's own."""

from collections.abc import Iterator
from typing import Literal

from pydantic import TypeAdapter

from spine_lab.engine import files
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import choose
from spine_lab.profile.schema import Place
from spine_lab.sim.faults import kinds
from spine_lab.sim.faults.kinds import Fault
from spine_lab.sim.rig import ARMS, RigModel, load_rig, rig_folder
from spine_lab.sim.state import PartState


class _OfParts(files.Schema):
    kind: str
    text: str
    fits: list[str]
    domain: Literal["hardware", "software"] = "hardware"
    sets: dict[str, str] = {}
    remembers: dict[str, int] = {}
    every_s: float | None = None


class _General(files.Versioned):
    faults: list[_OfParts]


class _OfFiles(files.Schema):
    kind: str
    text: str
    targets: dict[str, list[Place]]
    values: list[str] = []
    shift: float = 0
    trades: Literal["", "values", "sockets", "units"] = ""


class _Own(files.Versioned):
    edits: list[_OfFiles] = []
    user_packages: dict[str, str] = {}
    ports: dict[str, int] = {}
    needs_usb3: list[str] = []
    unmodelled: dict[str, list[str]] = {}
    """By part, the kinds that fit it but would have no effect on this rig."""


def catalogue(rig_name: str) -> list[Fault]:
    """List every fault that can be injected into a rig."""
    rig, own = load_rig(rig_name), files.load(rig_folder(rig_name) / "faults.yaml", _Own)
    stale, shadow = "a server from an earlier run has its port", "the user site hides a package"
    return [
        *(
            _of_part(entry, part)
            for entry in files.load(shipped("sim", "faults.yaml"), _General).faults
            for part in rig.parts
            if entry.kind not in own.unmodelled.get(part, ())
            if not {*_traits(rig, part), *["usb3_cable"] * (part in own.needs_usb3)}.isdisjoint(
                entry.fits
            )
        ),
        *(_of_files(entry, *target) for entry in own.edits for target in entry.targets.items()),
        *(kinds.TakenPort("stale_server", *taken, text=stale) for taken in own.ports.items()),
        *(
            kinds.UserPackage("shadowed_package", *p, text=shadow)
            for p in own.user_packages.items()
        ),
    ]


def find_fault(rig_name: str, kind: str, target: str) -> Fault:
    """Return one fault from a rig's catalogue.

    Raises:
        InputError: The kind is unknown or does not fit the target. It lists what would do.
    """
    faults = catalogue(rig_name)
    kind = choose(kind, (fault.kind for fault in faults), "kind")
    fitting = {fault.target: fault for fault in faults if fault.kind == kind}
    return fitting[choose(target, fitting, "target")]


def _traits(rig: RigModel, name: str) -> Iterator[str]:
    """Yield the words by which `fits` can name a part."""
    part = rig.parts[name]
    yield part.kind
    if part.kind in ARMS:
        yield from (part.role, f"{part.kind}_{part.role}")
        yield from [f"{part.role}_arm"] * part.has_joints + ["chain"] * (len(part.servos) > 1)
        yield from ["gripper"] * (part.role == "follower" and part.has_gripper)
    for device, behind in rig.parts.items():
        if name in rig.path_to_host(device)[1:]:
            yield f"{part.kind}_to_{'servos' if behind.servos else behind.kind}"


def _of_part(entry: _OfParts, part: str) -> Fault:
    for key, number in entry.remembers.items():
        return kinds.Latch(entry.kind, part, key, number, domain=entry.domain, text=entry.text)
    ((name, written),) = entry.sets.items()
    value = TypeAdapter(type(getattr(PartState(), name))).validate_python(written)
    return kinds.Condition(
        entry.kind, part, name, value, domain=entry.domain, every_s=entry.every_s, text=entry.text
    )


def _of_files(entry: _OfFiles, target: str, places: list[Place]) -> Fault:
    named = entry.kind, target, tuple(places)
    if entry.trades in ("sockets", "units"):
        moved = kinds.Crossed if entry.trades == "sockets" else kinds.SwappedUnits
        return moved(*named, domain="hardware", text=entry.text)
    if entry.trades:
        return kinds.Traded(*named, text=entry.text)
    if entry.shift:
        return kinds.Shifted(*named, entry.shift, text=entry.text)
    return kinds.WrongText(*named, tuple(entry.values), text=entry.text)
