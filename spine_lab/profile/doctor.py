"""Validates a profile, and seals one that is sound."""

import os
import shlex
from collections.abc import Iterator
from graphlib import CycleError
from pathlib import Path
from typing import Any

from spine_lab.devices.cameras import Camera
from spine_lab.devices.device import Problem, among
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.engine.plugins import plugin_names
from spine_lab.profile import stacks
from spine_lab.profile.evidence import broken_citations
from spine_lab.profile.knowledge import with_device_knowledge
from spine_lab.profile.migration import migrated
from spine_lab.profile.profile import CATEGORIES, MANIFEST, Profile, fingerprints
from spine_lab.profile.schema import Manifest

_AS_ROOT = {"sudo", "su", "pkexec", "doas"}


def load_profile(folder: Path) -> Profile:
    """Read a profile folder, sealed or not.

    Raises:
        InputError: The first problem that the doctor would report.
    """
    profile, problems = _examine(folder)
    if profile is None or problems:
        raise InputError(problems[0])
    return profile


def problems_of(folder: Path) -> list[str]:
    """Return a profile's problems, among them each citation that does not hold."""
    _, problems = _examine(folder)
    return problems + [f"{folder}{os.sep}{where}: {why}" for where, why in broken_citations(folder)]


def doctor(folder: str | Path) -> list[str]:
    """Validate a profile folder, and seal it by writing `manifest.yaml` if it has no problem.

    Returns:
        One message for each problem, with its file and field.
    """
    folder = Path(folder)
    if not (problems := problems_of(folder)):
        manifest = Manifest(files=fingerprints(folder))
        files.save(folder / MANIFEST, manifest, "Written by `spine-lab profile doctor`.")
    return problems


def _examine(folder: Path) -> tuple[Profile | None, list[str]]:
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no profile here; `spine-lab profile build` makes one")
    stored: dict[str, Any] = {}
    loaded: dict[str, Any] = {}
    problems = []
    for category in CATEGORIES:
        try:
            stored[category] = files.load_data(folder / f"{category}.yaml")
        except InputError as error:
            problems.append(str(error))
    for category, data in migrated(stored).items():
        try:
            path = folder / f"{category}.yaml"
            loaded[category] = files.validate(data, CATEGORIES[category], path)
        except InputError as error:
            problems.append(str(error))
    if problems:
        return None, problems
    profile = Profile(folder, **loaded)
    rules = (_components, _goals, _interfaces, _settings, _pipeline)
    found = [problem for rule in rules for problem in rule(profile)]
    if not found:
        own, profile = profile, with_device_knowledge(profile)
        found += _knowledge(own, list(profile.diagnostics.failure_modes))
    return profile, [f"{folder}{os.sep}{where}: {what}" for where, what in found]


def _components(profile: Profile) -> Iterator[Problem]:
    for name, part in profile.parts.items():
        where = f"components.yaml: parts.{name}"
        yield from among(f"{where}.via", [part.via], profile.parts, "part")
        yield from among(f"{where}.needs", part.needs, profile.parts, "part")
        if profile.parts[profile.path_to_host(name)[-1]].via == name:
            yield f"{where}.via", "the path to the host runs in a circle"


def _goals(profile: Profile) -> Iterator[Problem]:
    goals, devices = profile.goals, profile.devices
    if not (goals.follows or goals.moves or goals.streams or goals.publishes):
        yield "components.yaml: goals", "a rig needs one: follows, moves, streams or publishes"
    sources = [name for name, device in devices.items() if device.channels]
    for name, side in goals.follows.items():
        where = f"components.yaml: goals.follows.{name}"
        if unknown := list(among(where, side.leader + side.follower, sources, "arm or gripper")):
            yield from unknown
            continue
        leads, follows = (
            sorted(channel for part in parts for channel in devices[part].channels)
            for parts in (side.leader, side.follower)
        )
        yield from among(f"{where}.rest", side.rest, leads, "joint")
        yield from among(f"{where}.mapping", side.mapping, follows, "channel of the follower,")
        if {side.source(channel).channel for channel in follows} != set(leads):
            yield where, f"the leader has channels {leads}, but the follower has {follows}"
    yield from among("components.yaml: goals.moves", goals.moves, sources, "part that can move,")
    for part in filter(sources.__contains__, goals.moves):
        where = f"components.yaml: goals.moves.{part}.channels"
        yield from among(where, goals.moves[part].channels, devices[part].channels, "channel")
    cameras = [name for name, device in devices.items() if isinstance(device, Camera)]
    yield from among("components.yaml: goals.streams", goals.streams, cameras, "camera")
    for part, streams in goals.streams.items():
        where = f"components.yaml: goals.streams.{part}.rides_on"
        yield from among(where, [streams.rides_on], goals.follows, "side")
    yield from among("components.yaml: goals.publishes", goals.publishes, sources + cameras, "part")


def _interfaces(profile: Profile) -> Iterator[Problem]:
    yield from among("interfaces.yaml: interfaces", profile.devices, profile.parts, "part")
    for name, device in profile.devices.items():
        for field, problem in device.problems(name, profile):
            yield f"interfaces.yaml: interfaces.{name}.{field}", problem


def _settings(profile: Profile) -> Iterator[Problem]:
    settings = profile.configuration.settings
    for name, setting in settings.items():
        where = f"configuration.yaml: settings.{name}"
        owners = [*profile.parts, *([] if setting.holds else profile.pipeline.commands)]
        yield from among(f"{where}.part", [setting.part], owners, "part")
        yield from among(f"{where}.same_as", [setting.same_as], settings, "setting")
        if setting.option and not profile.command_in_file(setting.file):
            yield f"{where}.option", f"no command has {setting.file} as its run_file"


def _knowledge(profile: Profile, modes: list[str]) -> Iterator[Problem]:
    """Check a profile's own entries. `modes` has those of its devices too."""
    selectors = [*(part.kind for part in profile.parts.values()), *profile.parts]
    for index, signature in enumerate(profile.diagnostics.signatures):
        where = f"diagnostics.yaml: signatures[{index}].parts"
        yield from among(where, signature.parts, selectors, "part or kind")
    for name, mode in profile.diagnostics.failure_modes.items():
        where = f"diagnostics.yaml: failure_modes.{name}.applies_to"
        yield from among(where, mode.applies_to, selectors, "part or kind")
    for index, playbook in enumerate(profile.procedures.playbooks):
        where = f"procedures.yaml: playbooks[{index}]"
        revealed = [mode for listed in playbook.answers.values() for mode in listed]
        yield from among(f"{where}.applies_to", playbook.applies_to, selectors, "part or kind")
        yield from among(f"{where}.cures", playbook.cures, modes, "failure mode")
        yield from among(f"{where}.moves", playbook.moves, modes, "failure mode")
        yield from among(f"{where}.answers", revealed, modes, "failure mode")
        is_question = playbook.verb == "inspect"
        if (bool(revealed), bool(playbook.cures)) != (is_question, not is_question):
            yield where, "an inspect step needs answers, and any other step needs cures"


def _pipeline(profile: Profile) -> Iterator[Problem]:
    commands = profile.pipeline.commands
    environments = profile.software.environments
    drivable = [part for part, device in profile.devices.items() if device.test_drive()]
    set_up = [name for name, program in commands.items() if program.stage == "set_up"]
    for name, program in commands.items():
        where = f"pipeline.yaml: commands.{name}"
        earlier = set_up if program.stage == "set_up" else list(commands)
        yield from among(f"{where}.after", program.after, earlier, "earlier command")
        yield from among(f"{where}.environment", [program.environment], environments, "name")
        yield from among(f"{where}.stack", [program.stack], plugin_names(stacks.GROUP), "stack")
        yield from among(f"{where}.test_drive", [program.test_drive], drivable, "base")
        try:
            words = shlex.split(program.run)
            if {Path(word).name for word in words} & _AS_ROOT and not program.operator_run:
                yield f"{where}.run", "a command that needs root must be marked operator_run"
        except ValueError as error:
            yield f"{where}.run", str(error)
    yield from among("software.yaml: ros1", [profile.software.ros1], environments, "environment")
    if profile.goals.publishes and not profile.software.ros1:
        yield "software.yaml: ros1", "name the environment in which the topics can be read"
    if not any(program.stage == "teleoperation" for program in commands.values()):
        yield "pipeline.yaml: commands", "no command has the stage teleoperation"
    try:
        profile.run_order()
    except CycleError as error:
        yield "pipeline.yaml: commands", f"these wait for each other: {' > '.join(error.args[1])}"
