"""Aims each kind of fault at every part that it fits, from the devices and the YAML files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from spine_lab.engine import files
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import choose
from spine_lab.profile.schema import Place
from spine_lab.sim.devices.device import SerialTwin
from spine_lab.sim.faults import kinds
from spine_lab.sim.faults.kinds import Fault
from spine_lab.sim.operator_actions import verbs_for
from spine_lab.sim.parts import FaultKind, PartState
from spine_lab.sim.rig import RigModel, load_rig, rig_folder

_CONVERTERS: dict[type, TypeAdapter[Any]] = {k: TypeAdapter(k) for k in (bool, int, float, str)}


class _General(files.Versioned):
    faults: list[FaultKind]
    order: list[str] = []
    """Of the kinds. Seeded draws from the catalogue depend on it. Those not listed come last."""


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
    sizes: dict[str, float] = {}
    """By graded kind: its default size on this rig, where the usual one would do no harm."""


def catalogue(rig_name: str | Path) -> list[Fault]:
    """List every fault that can be injected into a rig, given its name or its folder."""
    rig, path = load_rig(rig_name), rig_folder(rig_name) / "faults.yaml"
    own = files.load(path, _Own) if path.exists() else _Own()
    general = files.load(shipped("sim", "faults.yaml"), _General)
    of_parts = [fault for part in rig.parts for fault in _faults_of(rig, part, general, own)]
    order = list(dict.fromkeys([*general.order, *(fault.kind for fault in of_parts)]))
    stale, shadow = "a server from an earlier run has its port", "the user site hides a package"
    return [
        *sorted(of_parts, key=lambda fault: order.index(fault.kind)),
        *(_of_files(entry, *target) for entry in own.edits for target in entry.targets.items()),
        *(kinds.TakenPort("stale_server", *taken, text=stale) for taken in own.ports.items()),
        *(
            kinds.UserPackage("shadowed_package", *p, text=shadow)
            for p in own.user_packages.items()
        ),
    ]


def find_fault(rig_name: str, kind: str, target: str) -> Fault:
    """Return one fault from a rig's catalogue, such as `unplugged` on `control_cable`.

    Raises:
        InputError: The kind is unknown or does not fit the target. The message lists the choices.
    """
    faults = catalogue(rig_name)
    kind = choose(kind, (fault.kind for fault in faults), "kind")
    fitting = {fault.target: fault for fault in faults if fault.kind == kind}
    return fitting[choose(target, fitting, "target")]


def _faults_of(rig: RigModel, part: str, general: _General, own: _Own) -> list[Fault]:
    traits, twin = set(_traits(rig, part)), rig.twin_of(part)
    if part in own.needs_usb3:
        traits.add("usb3_cable")
    fitting = [entry for entry in general.faults if traits.intersection(entry.fits)]
    if twin:
        fitting += [
            entry for entry in twin.FAULTS if not entry.fits or traits.intersection(entry.fits)
        ]
    by_kind = {e.kind: e for e in fitting if e.kind not in own.unmodelled.get(part, ())}
    new = twin.State() if twin else PartState()
    return [_of_part(entry, part, new, own.sizes.get(kind)) for kind, entry in by_kind.items()]


def _traits(rig: RigModel, name: str) -> Iterator[str]:
    """Yield the words by which `fits` can name a part."""
    part = rig.parts[name]
    yield from (part.kind, rig.noun(name), *part.traits)
    if "power_on" in verbs_for(rig, name):
        yield "powered"
    serial = rig.of_class(SerialTwin)
    for other in rig.parts:
        if name in rig.path_to_host(other)[1:]:
            yield f"{part.kind}_to_{rig.noun(other)}"
            if other in serial:
                yield f"{part.kind}_to_serial"


def _of_part(entry: FaultKind, part: str, new: PartState, size: float | None) -> Fault:
    for key, number in entry.remembers.items():
        return kinds.Latch(entry.kind, part, key, number, domain=entry.domain, text=entry.text)
    if not entry.sets:
        return kinds.DeviceFault(entry.kind, part, domain=entry.domain, text=entry.text)
    ((name, written),) = entry.sets.items()
    value, text = _CONVERTERS[type(getattr(new, name))].validate_python(written), entry.text
    if size:
        value, text = size, text.replace(f"{value:g}", f"{size:g}")
    return kinds.Condition(
        entry.kind, part, name, value, domain=entry.domain, every_s=entry.every_s, text=text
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
