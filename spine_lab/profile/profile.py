"""A loaded profile, and the questions that are asked of it."""

import hashlib
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from pathlib import Path

from pydantic_core import to_jsonable_python

from spine_lab.adapters import Command, Workspace
from spine_lab.adapters.operator import Verb
from spine_lab.devices.context import Tolerances
from spine_lab.devices.device import GRIPPER, Device
from spine_lab.devices.knowledge import DEVICE, FOLLOWER, LEADER, MOUNTED
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.profile import schema, settings
from spine_lab.profile.command_line import CommandLine
from spine_lab.profile.interfaces import Interfaces
from spine_lab.profile.stacks import Stack, load_stack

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
    def devices(self) -> dict[str, Device]:
        """The settings of each part that has a driver."""
        return self.interfaces.interfaces

    @property
    def goals(self) -> schema.Goals:
        """What the rig does when it works."""
        return self.components.goals

    @cached_property
    def tolerances(self) -> Tolerances:
        """The limits that checks apply: those that are given, and else those of its followers."""
        arms = (self.devices.get(p) for side in self.goals.follows.values() for p in side.follower)
        kinds = {arm.ARM for arm in arms if arm and set(arm.channels) - {GRIPPER}}
        return self.diagnostics.tolerances.for_arm("hobby" if kinds == {"hobby"} else "industrial")

    @property
    def environments(self) -> dict[str, schema.Environment]:
        """Where the rig's software runs, by name."""
        return self.software.environments

    def rewrite(self, category: str, comment: str, **fields: object) -> None:
        """Save one of its files with some fields changed. The doctor must then seal it again."""
        path = self.folder / f"{category}.yaml"
        stored = {str(key).lower(): value for key, value in files.load_data(path).items()}
        content = stored | to_jsonable_python(fields, exclude_none=True)
        files.write_text(path, f"# {comment}\n{files.dump_yaml(content)}")

    def roles(self, part: str) -> set[str]:
        """Return the selectors of `devices.knowledge` that fit a part."""
        roles = {DEVICE}
        sides = self.goals.follows.values()
        if any(part in side.leader for side in sides):
            roles.add(LEADER)
        if part in self.goals.moves or any(part in side.follower for side in sides):
            roles.add(FOLLOWER)
        mounted = [camera for camera, goal in self.goals.streams.items() if goal.rides_on]
        if len(mounted) > 1 and part == mounted[0]:
            roles.add(MOUNTED)
        return roles

    def partners(self, part: str) -> list[str]:
        """Return the parts that follow a leader, or those that lead a follower."""
        sides = self.goals.follows.values()
        followers = [other for side in sides if part in side.leader for other in side.follower]
        return followers + [
            other for side in sides if part in side.follower for other in side.leader
        ]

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
        return [name for name, p in self.parts.items() if name in wanted or p.kind in wanted]

    def run_order(self) -> list[str]:
        """Return the pipeline's commands, each after those that it waits for."""
        graph = {name: program.after for name, program in self.pipeline.commands.items()}
        return list(TopologicalSorter(graph).static_order())

    def stack(self, name: str) -> Stack | None:
        """Return the software stack of one of the pipeline's commands, if it has one."""
        stack = self.pipeline.commands[name].stack
        return load_stack(stack) if stack else None

    def command_line(self, name: str, workspace: Workspace) -> CommandLine:
        """Read a stack's command as it stands now."""
        program = self.pipeline.commands[name]
        text = workspace.read(program.run_file) if program.run_file else program.run
        return self._parse(name, workspace.root, text)

    def command(self, name: str) -> Command:
        """Return one of the pipeline's commands, ready for a Host. A stack adds to its own."""
        program = self.pipeline.commands[name]
        if part := program.test_drive:
            return self.command_in(program.environment, *self.devices[part].test_drive())
        return self.command_in(
            program.environment, *([] if program.stack else shlex.split(program.run))
        )

    def command_in(self, environment: str | None, *argv: str) -> Command:
        """Return any command, to be run in one of the profile's environments."""
        found = self.software.environments.get(environment or "", _BARE)
        return Command(
            argv,
            tuple(found.source),
            tuple(found.site),
            found.interpreter,
            found.conda,
            tuple(found.variables.items()),
            found.directory,
        )

    def command_in_file(self, file: str) -> str | None:
        """Name the pipeline's command that a file of the workspace holds."""
        commands = self.pipeline.commands
        return next((name for name in commands if commands[name].run_file == file), None)

    def read_setting(self, root: Path, setting: schema.Place, text: str) -> str | None:
        """Return a setting's value, or None. `root` is the workspace, and `text` the file's."""
        if setting.option is None:
            return settings.read(setting, text)
        stack, line = self._stack_of(root, setting, text)
        return stack.read(line, setting.option)

    def write_setting(self, root: Path, setting: schema.Place, text: str, value: str) -> str | None:
        """Return a file's text with a setting changed, or None if there is no place for it."""
        if setting.option is None:
            return settings.write(setting, text, value)
        stack, line = self._stack_of(root, setting, text)
        is_unchanged = stack.read(line, setting.option) == value
        return text if is_unchanged else stack.write(line, setting.option, value)

    def configured(self, workspace: Workspace, part: str, field: str) -> Iterator[str]:
        """Yield what the workspace's settings say that one of a part's bindings is."""
        for setting in self.configuration.settings.values():
            if (setting.part, setting.holds) == (part, field):
                with suppress(InputError):
                    text = workspace.read(setting.file)
                    yield self.read_setting(workspace.root, setting, text) or ""

    def instruction(self, workspace: Workspace, part: str, verb: Verb) -> str:
        """Return how a step is done with the rig's own software, if a stack knows."""
        for name in self.pipeline.commands:
            if stack := self.stack(name):
                with suppress(InputError):
                    return stack.instruction(self.command_line(name, workspace), part, verb)
        return ""

    def _parse(self, name: str, root: Path, text: str) -> CommandLine:
        program = self.pipeline.commands[name]
        environment = self.software.environments.get(program.environment or "", _BARE)
        return CommandLine.parse(text, environment.variables, root / (environment.directory or ""))

    def _stack_of(self, root: Path, setting: schema.Place, text: str) -> tuple[Stack, CommandLine]:
        name = self.command_in_file(setting.file)
        stack = self.stack(name) if name else None
        assert name and stack, "the doctor has made sure of it"
        return stack, self._parse(name, root, text)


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
