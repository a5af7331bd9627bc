"""The ways in which a fault changes a twin. The catalogue gives them their names and targets."""

import shutil
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from spine_lab.adapters.operator import COMPUTER
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.profile import settings
from spine_lab.profile.schema import Place
from spine_lab.sim.layout import HOME, USER_SITE
from spine_lab.sim.session import TwinSession
from spine_lab.sim.workspace import working_files

MAX_SEVERITY = 10.0


@dataclass(frozen=True, repr=False)
class Fault(ABC):
    """A fault of one kind on one target. Get one from `find_fault`, or subclass this class.

    Attributes:
        kind: Its name in the catalogue, such as `unplugged`.
        target: The part or setting that has the fault.
        severity: For a graded fault, a multiple of its default size.
        every_s: For an intermittent fault, the seconds from one occurrence to the next.
        text: A description in words.
    """

    kind: str
    target: str
    _: KW_ONLY
    domain: Literal["hardware", "software"] = "software"
    severity: float = 1.0
    every_s: float | None = None
    text: str = ""
    is_in_files: ClassVar[bool] = False
    """Whether it changes files. These are removed last, as the right text depends on the parts."""

    def __repr__(self) -> str:
        text = f": {self.text}" if self.text else ""
        size = f", at {self.severity:g} times its size" if self.severity != 1 else ""
        return f"<{self.kind} {self.target}{text}{size}>"

    @property
    def is_graded(self) -> bool:
        """Whether the fault has a size that `severity` scales."""
        return False

    @property
    def sites(self) -> set[str]:
        """The parts, files or modules that a repair of it would name."""
        return {self.target}

    def at(self, severity: float = 1.0, every_s: float | None = None) -> Self:
        """Return the same fault at another severity or recurrence.

        Raises:
            InputError: The fault is not graded or not intermittent, or a value is out of range.
        """
        if severity != 1 and not self.is_graded:
            raise InputError(f"{self.kind} has no severity")
        if every_s is not None and self.every_s is None:
            raise InputError(f"{self.kind} is not intermittent, so it has no every_s")
        if not (0 <= severity <= MAX_SEVERITY and (every_s is None or 0.1 <= every_s <= 1e6)):
            raise InputError(f"a severity is from 0 to {MAX_SEVERITY:g}, and every_s at least 0.1")
        return replace(self, severity=severity, every_s=every_s or self.every_s)

    @abstractmethod
    def inject(self, stage: TwinSession) -> None:
        """Change the twin's hardware or files so that it has this fault."""

    @abstractmethod
    def mend(self, stage: TwinSession) -> None:
        """Remove the fault if it is still there. This is used only to score a trial."""


@dataclass(frozen=True, repr=False)
class Condition(Fault):
    """One field of a part's state, set to a value. A number is scaled by the severity."""

    attribute: str
    value: Any

    @property
    def is_graded(self) -> bool:
        return isinstance(self.value, float)

    def inject(self, stage: TwinSession) -> None:
        changes = {self.attribute: self.value * self.severity if self.is_graded else self.value}
        if self.every_s:
            phase_s = stage.world.state.rng().uniform(0, self.every_s)
            changes |= {"period_s": self.every_s, "phase_s": round(phase_s, 3)}
        stage.world.update(self.target, **changes)

    def mend(self, stage: TwinSession) -> None:
        new = type(stage.world.state.parts[self.target])()
        stage.world.update(self.target, **{self.attribute: getattr(new, self.attribute)})


@dataclass(frozen=True, repr=False)
class Latch(Fault):
    """A value in a device's memory, which lasts as long as its power does."""

    key: str
    value: Any

    def inject(self, stage: TwinSession) -> None:
        stage.world.state.parts[self.target].memory[self.key] = self.value
        stage.world.update(self.target)

    def mend(self, stage: TwinSession) -> None:
        stage.world.state.parts[self.target].memory.pop(self.key, None)
        stage.world.update(self.target)


@dataclass(frozen=True, repr=False)
class DeviceFault(Fault):
    """One that the target's twin knows how to make and to mend."""

    def inject(self, stage: TwinSession) -> None:
        stage.world.devices[self.target].break_down(self.kind)

    def mend(self, stage: TwinSession) -> None:
        stage.world.devices[self.target].mend(self.kind)


@dataclass(frozen=True, repr=False)
class _InFiles(Fault):
    """A fault that is mended by writing the right value at some places in the workspace."""

    places: tuple[Place, ...]
    is_in_files = True

    @property
    def sites(self) -> set[str]:
        return {self.target, *(place.file for place in self.places)}

    def mend(self, stage: TwinSession) -> None:
        for place in self.places:
            self._put(stage, place, self._right(stage, place), must_fit=False)

    def _right(self, stage: TwinSession, place: Place) -> str:
        return settings.read(place, working_files(stage.world.state)[place.file]) or ""

    def _put(self, stage: TwinSession, place: Place, value: str, must_fit: bool = True) -> None:
        workspace = stage.host.workspace
        if changed := settings.write(place, workspace.read(place.file), value):
            workspace.write(place.file, changed)
        elif must_fit:
            raise InputError(f"{place.file} no longer has the text that {self.kind} changes")


@dataclass(frozen=True, repr=False)
class WrongText(_InFiles):
    """One of some values, chosen by the seed."""

    values: tuple[str, ...]

    def inject(self, stage: TwinSession) -> None:
        state, right = stage.world.state, self._right(stage, self.places[0])
        wrong = state.rng().choice([value for value in self.values if value != right])
        wrong = wrong.replace("{serial}", state.new_serial())
        for place in self.places:
            self._put(stage, place, wrong)


@dataclass(frozen=True, repr=False)
class Shifted(_InFiles):
    """A number that is off by `shift` times the severity."""

    shift: float

    @property
    def is_graded(self) -> bool:
        return True

    def inject(self, stage: TwinSession) -> None:
        for place in self.places:
            wrong = float(self._right(stage, place)) + self.shift * self.severity
            self._put(stage, place, f"{wrong:g}")


@dataclass(frozen=True, repr=False)
class Traded(_InFiles):
    """Two values in each other's places."""

    def inject(self, stage: TwinSession) -> None:
        for place, other in zip(self.places, reversed(self.places), strict=True):
            self._put(stage, place, self._right(stage, other))


@dataclass(frozen=True, repr=False)
class Crossed(_InFiles):
    """A left and a right serial adapter in each other's sockets, under each other's names."""

    def inject(self, stage: TwinSession) -> None:
        parts = stage.world.state.parts
        one, other = parts[self.target], parts[stage.world.rig.mirror(self.target) or self.target]
        one.node, other.node = other.node, one.node
        one.usb_port, other.usb_port = other.usb_port, one.usb_port


@dataclass(frozen=True, repr=False)
class SwappedUnits(_InFiles):
    """A left and a right camera on each other's arms."""

    def inject(self, stage: TwinSession) -> None:
        parts = stage.world.state.parts
        one, other = parts[self.target], parts[stage.world.rig.mirror(self.target) or self.target]
        one.serial, other.serial = other.serial, one.serial


@dataclass(frozen=True, repr=False)
class TakenPort(Fault):
    """A TCP port that a process from an earlier run still has."""

    port: int

    @property
    def sites(self) -> set[str]:
        return {COMPUTER}

    def inject(self, stage: TwinSession) -> None:
        stage.world.state.taken_ports = sorted({*stage.world.state.taken_ports, self.port})

    def mend(self, stage: TwinSession) -> None:
        stage.world.state.taken_ports = [p for p in stage.world.state.taken_ports if p != self.port]


@dataclass(frozen=True, repr=False)
class UserPackage(Fault):
    """A package installed in the user site."""

    source: str

    def inject(self, stage: TwinSession) -> None:
        files.write_text(self._package(stage) / "__init__.py", self.source)

    def mend(self, stage: TwinSession) -> None:
        shutil.rmtree(self._package(stage), ignore_errors=True)

    def _package(self, stage: TwinSession) -> Path:
        return stage.folder / HOME / USER_SITE / self.target
