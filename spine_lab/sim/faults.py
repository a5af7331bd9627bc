"""Faults: changes to a twin's world or its files. Their symptoms follow by themselves."""

import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

from spine_lab.engine import files
from spine_lab.engine.errors import InputError, choose
from spine_lab.profile import settings
from spine_lab.profile.schema import Place
from spine_lab.sim.layout import HOME, USER_SITE
from spine_lab.sim.rig import PLUGGABLE, POWERED, REPLACEABLE, Kind, load_rig, rig_folder
from spine_lab.sim.stage import Stage
from spine_lab.sim.workspace import working_files


@dataclass(frozen=True)
class Fault(ABC):
    """One kind of fault, aimed at one target."""

    kind: str
    target: str
    domain: ClassVar[Literal["hardware", "software"]] = "software"

    @abstractmethod
    def inject(self, stage: Stage) -> None:
        """Make it so."""

    @abstractmethod
    def mend(self, stage: Stage) -> None:
        """Take it away, if it is still there. Only scoring does this."""


@dataclass(frozen=True)
class PartFault(Fault):
    """One attribute of a part's state, set to a value."""

    attribute: str = field(repr=False)
    value: bool = field(repr=False)
    domain = "hardware"

    def inject(self, stage: Stage) -> None:
        stage.world.update(self.target, **{self.attribute: self.value})

    def mend(self, stage: Stage) -> None:
        stage.world.update(self.target, **{self.attribute: not self.value})


@dataclass(frozen=True)
class WrongText(Fault):
    """One of some values, written at some places in the workspace."""

    places: tuple[Place, ...] = field(repr=False)
    values: tuple[str, ...] = field(repr=False)

    def inject(self, stage: Stage) -> None:
        state = stage.world.state
        right = _right_value(stage, self.places[0])
        wrong = state.dice().choice([value for value in self.values if value != right])
        wrong = wrong.replace("{serial}", state.new_serial())
        for place in self.places:
            if not _put(stage, place, wrong):
                raise InputError(f"{place.file} no longer has the text that {self.kind} changes")

    def mend(self, stage: Stage) -> None:
        _put_right(stage, self.places)


@dataclass(frozen=True)
class UserPackage(Fault):
    """A package installed in the user site."""

    source: str = field(repr=False)

    def inject(self, stage: Stage) -> None:
        files.write_text(self._package(stage) / "__init__.py", self.source)

    def mend(self, stage: Stage) -> None:
        shutil.rmtree(self._package(stage), ignore_errors=True)

    def _package(self, stage: Stage) -> Path:
        return stage.folder / HOME / USER_SITE / self.target


def _right_value(stage: Stage, place: Place) -> str:
    return settings.read(place, working_files(stage.world.state)[place.file]) or ""


def _put(stage: Stage, place: Place, value: str) -> bool:
    workspace = stage.host.workspace
    if changed := settings.write(place, workspace.read(place.file), value):
        workspace.write(place.file, changed)
    return changed is not None


def _put_right(stage: Stage, places: tuple[Place, ...]) -> None:
    for place in places:
        _put(stage, place, _right_value(stage, place))


_PART_FAULTS: dict[str, tuple[tuple[Kind, ...], str, bool]] = {
    "unplugged": (PLUGGABLE, "plugged", False),
    "broken": (REPLACEABLE, "broken", True),
    "unpowered": (POWERED, "powered", False),
    "latched": (("estop",), "latched", True),
    "frozen": (("camera",), "frozen", True),
}


@dataclass(frozen=True)
class Crossed(Fault):
    """A left and a right serial adapter in each other's sockets, and so under each other's names.

    `places` are where the workspace names them.
    """

    places: tuple[Place, ...] = field(repr=False)
    domain = "hardware"

    def inject(self, stage: Stage) -> None:
        parts = stage.world.state.parts
        one, other = parts[self.target], parts[stage.world.rig.mirror(self.target) or self.target]
        one.node, other.node = other.node, one.node
        one.usb_port, other.usb_port = other.usb_port, one.usb_port

    def mend(self, stage: Stage) -> None:
        _put_right(stage, self.places)


class _Edit(files.Schema):
    kind: str
    values: list[str]
    targets: dict[str, list[Place]]


class _FaultsFile(files.Versioned):
    edits: list[_Edit] = []
    user_packages: dict[str, str] = {}
    needs_usb3: list[str] = []
    crossings: dict[str, list[Place]] = {}


def catalogue(rig_name: str) -> list[Fault]:
    """List every fault that can be injected into a rig."""
    rig = load_rig(rig_name)
    own = files.load(rig_folder(rig_name) / "faults.yaml", _FaultsFile)
    return [
        *(
            PartFault(kind, part, attribute, value)
            for kind, (fitting, attribute, value) in _PART_FAULTS.items()
            for part in rig.of_kind(*fitting)
        ),
        *(PartFault("usb2_link", cable, "usb2", True) for cable in own.needs_usb3),
        *(
            WrongText(edit.kind, target, tuple(places), tuple(edit.values))
            for edit in own.edits
            for target, places in edit.targets.items()
        ),
        *(Crossed("crossed", part, tuple(places)) for part, places in own.crossings.items()),
        *(UserPackage("shadowed_package", *package) for package in own.user_packages.items()),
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
