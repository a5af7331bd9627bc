"""A loaded profile, and the questions that are asked of it."""

import hashlib
import shlex
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path

from spine_lab.adapters import Command
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.profile import schema
from spine_lab.profile.interfaces import Drive, Interface, Interfaces, Piper, RealSense

MANIFEST = "manifest.yaml"

CATEGORIES: dict[str, type[files.Versioned]] = {
    "identity": schema.Identity,
    "components": schema.Components,
    "interfaces": Interfaces,
    "software": schema.Software,
    "configuration": schema.Configuration,
    "procedures": schema.Procedures,
    "safety": schema.Safety,
    "diagnostics": schema.Diagnostics,
    "pipeline": schema.Pipeline,
}
"""The eight categories and the command graph. Each is the file NAME.yaml."""


@dataclass(frozen=True, repr=False)
class Profile:
    """The contents of a profile folder."""

    folder: Path
    identity: schema.Identity
    components: schema.Components
    interfaces: Interfaces
    software: schema.Software
    configuration: schema.Configuration
    procedures: schema.Procedures
    safety: schema.Safety
    diagnostics: schema.Diagnostics
    pipeline: schema.Pipeline

    def __repr__(self) -> str:
        return f"<Profile of {self.identity.name}: {len(self.parts)} parts>"

    @property
    def parts(self) -> dict[str, schema.Part]:
        """The parts, by name."""
        return self.components.parts

    @property
    def devices(self) -> dict[str, Interface]:
        """The interface of each part that has one."""
        return self.interfaces.interfaces

    @property
    def drives(self) -> list[str]:
        """The parts that roll a field robot."""
        return [part for part, device in self.devices.items() if isinstance(device, Drive)]

    def rewrite(self, category: str, comment: str, **fields: object) -> None:
        """Save one of its files with some fields changed. The doctor must then seal it again."""
        content = getattr(self, category).model_copy(update=fields)
        files.save(self.folder / f"{category}.yaml", content, comment)

    def path_to_host(self, part: str) -> list[str]:
        """Return `part` and each part between it and the host. Software has no path."""
        path: list[str] = []
        step: str | None = part
        while step in self.parts and step not in path:
            path.append(step)
            step = self.parts[step].via
        return path

    def support(self, part: str) -> list[str]:
        """Return every part whose failure can show on `part`."""
        path = self.path_to_host(part)
        return [*path, *(needed for step in path for needed in self.parts[step].needs)]

    def select(self, kinds_or_names: list[str]) -> list[str]:
        """Return the parts that an `applies_to` list means."""
        wanted = set(kinds_or_names)
        return [name for name, part in self.parts.items() if wanted & {name, part.kind}]

    def run_order(self) -> list[str]:
        """Return the pipeline's commands, each after those that it waits for."""
        graph = {name: program.after for name, program in self.pipeline.commands.items()}
        return list(TopologicalSorter(graph).static_order())

    def command(self, name: str) -> Command:
        """Return one of the pipeline's commands, ready for a Host."""
        program = self.pipeline.commands[name]
        return self.command_in(program.environment, *shlex.split(program.run))

    def command_in(self, environment: str | None, *argv: str) -> Command:
        """Return any command, to be run in one of the profile's environments."""
        found = self.software.environments.get(environment or "", _BARE)
        return Command(argv, tuple(found.source), tuple(found.site), found.interpreter, found.conda)

    @property
    def topics(self) -> dict[str, str]:
        """The ROS 1 topic of each part that has one."""
        return {
            part: device.topic
            for part, device in self.devices.items()
            if isinstance(device, Piper | RealSense) and device.topic
        }


_BARE = schema.Environment()


def fingerprint(text: str) -> str:
    """Fingerprint a text. Line ends and a byte-order mark make no difference."""
    lines = text.removeprefix("\ufeff").splitlines()
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def fingerprints(folder: Path) -> dict[str, str]:
    """Fingerprint each category file."""
    names = (f"{category}.yaml" for category in CATEGORIES)
    return {name: fingerprint(files.read_text(folder / name)) for name in names}


def seal_of(folder: Path) -> str:
    """Return the seal of a profile.

    Raises:
        InputError: It has none, or a file has changed since it was sealed.
    """
    cure = "run `spine-lab profile doctor` to check and seal it"
    if not (folder / MANIFEST).exists():
        raise InputError(f"the profile is not sealed; {cure}")
    sealed = files.load(folder / MANIFEST, schema.Manifest).files
    if changed := [name for name, now in fingerprints(folder).items() if sealed.get(name) != now]:
        raise InputError(f"{', '.join(changed)} changed after the profile was sealed; {cure}")
    return fingerprint(files.read_text(folder / MANIFEST))[:16]
