"""Describes trials as plain data that covers all that their results depend on."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from spine_lab.assembly.scenario import Injection, Scenario
from spine_lab.engine.data import shipped
from spine_lab.sim.faults import Fault, catalogue
from spine_lab.sim.rig import rig_folder
from spine_lab.study import environment
from spine_lab.study.agents import Agent
from spine_lab.study.fingerprint import fingerprint
from spine_lab.study.inputs import Inputs
from spine_lab.study.missions import MissionFile
from spine_lab.study.reads import file_digest
from spine_lab.study.sources import source_digest
from spine_lab.study.store import Recipe


class _Rig(NamedTuple):
    name: str
    inputs: Inputs | None
    """Its files, unless it is a shipped one."""
    faults: dict[tuple[str, str], Fault]
    """Its catalogue, by kind and target."""


class Recipes:
    """Writes the parts of one study's recipes, and reads each of its files once."""

    def __init__(self) -> None:
        self.own_objects: list[object] = []
        """The diagnosers, planners, models and faults that are described by a fingerprint."""
        self._inputs: dict[Path, Inputs] = {}
        self._rigs: dict[str, _Rig] = {}

    def subject(self, subject: Scenario | MissionFile) -> tuple[Recipe, Inputs | None]:
        """Describe a scenario or a mission, and return the user's files that it needs."""
        inputs, recipe = None, Recipe()
        if isinstance(subject, Scenario):
            rig = self._rig(subject.rig)
            inputs, recipe["rig"] = rig.inputs, rig.name
            recipe["faults"] = [self._fault(fault, rig) for fault in subject.faults]
        else:
            recipe["mission"] = subject.model_dump(mode="json", exclude_defaults=True)
            if Path(subject.world).suffix:
                inputs = self._read(Path(subject.world))
                recipe["mission"]["world"] = inputs.name
        return recipe | ({"files": inputs.digest} if inputs else {}), inputs

    def agent(self, agent: Agent) -> Recipe:
        """Describe an agent. Its server's address is hashed, since it may hold a password."""
        own = {
            name: getattr(agent, name) for name in ("model", "diagnoser", "planner", "allocation")
        }
        own = {name: value for name, value in own.items() if not isinstance(value, str | None)}
        fields = agent.model_dump(exclude_defaults=True, exclude={"base_url", "price", *own})
        recipe: Recipe = {"agent": fields | {name: self._own(value) for name, value in own.items()}}
        if agent.base_url:
            recipe["server"] = environment.digest(agent.base_url)
        if isinstance(agent.model, str) and agent.model.startswith("replay:"):
            recipe["replies"] = file_digest(agent.model.removeprefix("replay:"))
        return recipe

    def software(self, physics: str) -> Recipe:
        """Describe an engine, with spine_lab itself and what it runs on."""
        build = environment.build()
        versions = environment.versions(physics) | {"build": build}
        plugins = source_digest(environment.plugin_modules())
        software = environment.digest(*versions.values(), *environment.solver_versions(), plugins)
        return {"physics": physics, "build": build, "software": software}

    def _read(self, path: Path) -> Inputs:
        if path not in self._inputs:
            self._inputs[path] = Inputs.of(path)
        return self._inputs[path]

    def _rig(self, rig: str) -> _Rig:
        if rig not in self._rigs:
            folder = rig_folder(rig).absolute()
            is_shipped = folder.resolve().parent == shipped("sim", "rigs").resolve()
            inputs = None if is_shipped else self._read(folder)
            faults = {(fault.kind, fault.target): fault for fault in catalogue(folder)}
            self._rigs[rig] = _Rig(inputs.name if inputs else folder.name, inputs, faults)
        return self._rigs[rig]

    def _fault(self, fault: Fault, rig: _Rig) -> Recipe:
        """Describe a fault by its name, and by its code too if the rig's catalogue lacks it."""
        named = {name: getattr(fault, name) for name in Injection.model_fields}
        listed = rig.faults.get((fault.kind, fault.target))
        if listed and replace(listed, severity=fault.severity, every_s=fault.every_s) == fault:
            return named
        return named | {"code": self._own(fault)}

    def _own(self, own: object) -> str:
        self.own_objects.append(own)
        name = getattr(own, "__qualname__", type(own).__qualname__)
        return f"own code {name} {fingerprint(own)}"
