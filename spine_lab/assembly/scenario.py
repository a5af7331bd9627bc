"""A scenario: a rig, and the faults to inject into it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field, field_validator

from spine_lab.engine import files
from spine_lab.engine.data import dataset_names, named_or_file
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.faults import Fault, find_fault
from spine_lab.sim.rig import rig_names


class Injection(files.Schema):
    """A fault of the catalogue, as a file names it."""

    kind: str
    target: str
    severity: float = 1.0
    every_s: float | None = None

    def find(self, rig: str) -> Fault:
        """Return the fault."""
        return find_fault(rig, self.kind, self.target).at(self.severity, self.every_s)


class _ScenarioFile(files.Versioned):
    rig: str
    description: str = ""
    faults: list[Injection] = Field(default=[], max_length=100)

    @field_validator("rig")
    @classmethod
    def _known_rig(cls, name: str) -> str:
        return choose(name, rig_names(), "rig")


@dataclass(frozen=True)
class Scenario:
    """A named set of faults for one rig, to pass to `Twin` or `trial`.

    The twin gets the faults' effects but does not store the scenario, so no diagnoser can read it.
    """

    name: str
    rig: str
    faults: Sequence[Fault] = ()
    description: str = ""

    @classmethod
    def of(cls, rig: str, faults: Sequence[Fault]) -> "Scenario":
        """Make a scenario from some faults. Its name lists them."""
        return cls(f"{rig}: " + " + ".join(f"{f.kind} {f.target}" for f in faults), rig, faults)


def scenario_names() -> list[str]:
    """List the scenarios that ship with spine_lab."""
    return dataset_names("scenarios")


def load_scenario(source: str | Path) -> Scenario:
    """Read a scenario, given its id or the path of a file."""
    path = named_or_file(source, "scenarios", "scenario")
    content = files.load(path, _ScenarioFile)
    faults = []
    for index, injection in enumerate(content.faults):
        try:
            faults.append(injection.find(content.rig))
        except InputError as error:
            raise InputError(f"{path}: faults[{index}]: {error}") from None
    return Scenario(path.stem, content.rig, tuple(dict.fromkeys(faults)), content.description)
