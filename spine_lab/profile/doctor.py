"""Validates a profile, and seals one that is sound."""

import os
import shlex
from collections.abc import Iterable, Iterator
from graphlib import CycleError
from pathlib import Path
from typing import Any

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.profile.evidence import broken_citations
from spine_lab.profile.interfaces import CanAdapter, Drive, Piper, RealSense, ServoChain, channels
from spine_lab.profile.profile import CATEGORIES, MANIFEST, Profile, fingerprints
from spine_lab.profile.schema import Manifest

CHECK_FOR_DRIVER = {
    "ethernet": "ethernet",
    "dobot": "controller",
    "dynamixel": "servos",
    "feetech": "servos",
    "can": "can_adapter",
    "piper": "can_arm",
    "canopen": "drive",
    "realsense": "camera",
}

_AS_ROOT = {"sudo", "su", "pkexec", "doas"}

Problem = tuple[str, str]
"""Where it is, as `file: field`, and what is wrong."""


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


def doctor(folder: Path) -> list[str]:
    """Return a profile's problems, and seal it if it has none."""
    if not (problems := problems_of(folder)):
        manifest = Manifest(files=fingerprints(folder))
        files.save(folder / MANIFEST, manifest, "Written by `spine-lab profile doctor`.")
    return problems


def _examine(folder: Path) -> tuple[Profile | None, list[str]]:
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no profile here; `spine-lab profile build` makes one")
    loaded: dict[str, Any] = {}
    problems = []
    for category, schema in CATEGORIES.items():
        try:
            loaded[category] = files.load(folder / f"{category}.yaml", schema)
        except InputError as error:
            problems.append(str(error))
    if problems:
        return None, problems
    profile = Profile(folder, **loaded)
    rules = (_components, _interfaces, _checks, _settings, _playbooks, _pipeline)
    found = (problem for rule in rules for problem in rule(profile))
    return profile, [f"{folder}{os.sep}{where}: {what}" for where, what in found]


def _among(
    where: str, names: Iterable[str | None], choices: Iterable[str], what: str
) -> Iterator[Problem]:
    valid = list(dict.fromkeys(choices))
    for name in names:
        if name is not None and name not in valid:
            yield where, f"unknown {what} {name!r}; choose from: {', '.join(valid)}"


def _components(profile: Profile) -> Iterator[Problem]:
    for name, part in profile.parts.items():
        where = f"components.yaml: parts.{name}"
        yield from _among(f"{where}.via", [part.via], profile.parts, "part")
        yield from _among(f"{where}.needs", part.needs, profile.parts, "part")
        if profile.parts[profile.path_to_host(name)[-1]].via == name:
            yield f"{where}.via", "the path to the host runs in a circle"
    if not (profile.components.sides or profile.drives):
        yield "components.yaml: sides", "a rig needs a side, and a field robot a drive"
    signals = {name: channels(device) for name, device in profile.devices.items()}
    sources = [name for name in signals if signals[name]]
    for name, side in profile.components.sides.items():
        where = f"components.yaml: sides.{name}"
        if unknown := list(_among(where, side.leader + side.follower, sources, "arm or gripper")):
            yield from unknown
            continue
        leads, follows = (
            sorted(channel for part in parts for channel in signals[part])
            for parts in (side.leader, side.follower)
        )
        yield from _among(f"{where}.rest", side.rest, leads, "joint")
        if leads != follows:
            yield where, f"the leader has channels {leads}, but the follower has {follows}"


def _interfaces(profile: Profile) -> Iterator[Problem]:
    yield from _among("interfaces.yaml: interfaces", profile.devices, profile.parts, "part")
    can_adapters = [name for name, d in profile.devices.items() if isinstance(d, CanAdapter)]
    for name, device in profile.devices.items():
        where = f"interfaces.yaml: interfaces.{name}"
        match device:
            case Piper() | Drive():
                yield from _among(f"{where}.adapter", [device.adapter], can_adapters, "adapter")
            case ServoChain():
                upstream = profile.path_to_host(name)[1:]
                yield from _among(f"{where}.adapter", [device.adapter], upstream, "upstream part")
                wires = [servo.via for servo in device.servos.values()]
                yield from _among(f"{where}.servos", wires, profile.parts, "wire")
                if any(servo.ticks_per_unit == 0 for servo in device.servos.values()):
                    yield f"{where}.servos", "ticks_per_unit cannot be 0"
            case RealSense():
                sides = profile.components.sides
                yield from _among(f"{where}.rides_on", [device.rides_on], sides, "side")


def _checks(profile: Profile) -> Iterator[Problem]:
    needed = {name: CHECK_FOR_DRIVER[device.driver] for name, device in profile.devices.items()}
    checks = profile.diagnostics.checks
    for index, check in enumerate(checks):
        fitting = [name for name, kind in needed.items() if kind == check.kind]
        where = f"diagnostics.yaml: checks[{index}].parts"
        yield from _among(where, check.parts, fitting, f"part for a {check.kind} check,")
    for name, kind in needed.items():
        if not any(name in check.parts for check in checks):
            yield "diagnostics.yaml: checks", f"{name} has no check; add it to one of kind {kind}"
    for index, signature in enumerate(profile.diagnostics.signatures):
        where = f"diagnostics.yaml: signatures[{index}].parts"
        yield from _among(where, signature.parts, _selectors(profile), "part or kind")


def _settings(profile: Profile) -> Iterator[Problem]:
    settings = profile.configuration.settings
    for name, setting in settings.items():
        where = f"configuration.yaml: settings.{name}"
        owners = [*profile.parts, *([] if setting.holds else profile.pipeline.commands)]
        yield from _among(f"{where}.part", [setting.part], owners, "part")
        yield from _among(f"{where}.same_as", [setting.same_as], settings, "setting")


def _playbooks(profile: Profile) -> Iterator[Problem]:
    modes, selectors = profile.diagnostics.failure_modes, _selectors(profile)
    for name, mode in modes.items():
        where = f"diagnostics.yaml: failure_modes.{name}.applies_to"
        yield from _among(where, mode.applies_to, selectors, "part or kind")
    for index, playbook in enumerate(profile.procedures.playbooks):
        where = f"procedures.yaml: playbooks[{index}]"
        revealed = [mode for listed in playbook.answers.values() for mode in listed]
        yield from _among(f"{where}.applies_to", playbook.applies_to, selectors, "part or kind")
        yield from _among(f"{where}.cures", playbook.cures, modes, "failure mode")
        yield from _among(f"{where}.answers", revealed, modes, "failure mode")
        is_question = playbook.verb == "inspect"
        if (bool(revealed), bool(playbook.cures)) != (is_question, not is_question):
            yield where, "an inspect step needs answers, and any other step needs cures"


def _pipeline(profile: Profile) -> Iterator[Problem]:
    commands = profile.pipeline.commands
    environments = profile.software.environments
    set_up = [name for name, program in commands.items() if program.stage == "set_up"]
    for name, program in commands.items():
        where = f"pipeline.yaml: commands.{name}"
        earlier = set_up if program.stage == "set_up" else list(commands)
        yield from _among(f"{where}.after", program.after, earlier, "earlier command")
        yield from _among(f"{where}.environment", [program.environment], environments, "name")
        try:
            if not (words := shlex.split(program.run)):
                yield f"{where}.run", "the command is empty"
            if {Path(word).name for word in words} & _AS_ROOT and not program.operator_run:
                yield f"{where}.run", "a command that needs root must be marked operator_run"
        except ValueError as error:
            yield f"{where}.run", str(error)
    yield from _among("software.yaml: ros1", [profile.software.ros1], environments, "environment")
    if profile.topics and not profile.software.ros1:
        yield "software.yaml: ros1", "name the environment in which the topics can be read"
    if not any(program.stage == "teleoperation" for program in commands.values()):
        yield "pipeline.yaml: commands", "no command has the stage teleoperation"
    try:
        profile.run_order()
    except CycleError as error:
        yield "pipeline.yaml: commands", f"these wait for each other: {' > '.join(error.args[1])}"


def _selectors(profile: Profile) -> list[str]:
    return [*(part.kind for part in profile.parts.values()), *profile.parts]
