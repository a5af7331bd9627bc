"""Puts a profile's own failure modes, steps and signatures together with its devices'."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from spine_lab.devices.knowledge import WIRING, FailureMode, Knowledge, Playbook, Signature
from spine_lab.profile.profile import Profile

_Select = Callable[[list[str]], list[str]]


def with_device_knowledge(own: Profile) -> Profile:
    """Return a profile that knows all that its wiring, devices and software stacks know.

    A failure mode of its own replaces theirs of that name. A step of its own replaces theirs
    with that verb on that part, and takes over what those cured.
    """
    diagnostics, procedures = own.diagnostics, own.procedures
    if diagnostics.from_devices:
        modes = _modes(own) | diagnostics.failure_modes
        signatures = [*diagnostics.signatures, *_signatures(own)]
        diagnostics = diagnostics.model_copy(
            update={"failure_modes": modes, "signatures": signatures}
        )
    if procedures.from_devices:
        playbooks = _playbooks(own, set(diagnostics.failure_modes))
        procedures = procedures.model_copy(update={"playbooks": playbooks})
    return replace(own, diagnostics=diagnostics, procedures=procedures)


def _sources(profile: Profile) -> Iterator[tuple[Knowledge, _Select]]:
    """Yield each body of knowledge, with what turns its `applies_to` into parts."""
    roles_of = {part: profile.roles(part) for part in profile.devices}

    def with_driver(driver: str, roles: list[str]) -> list[str]:
        parts = (part for part, device in profile.devices.items() if device.driver == driver)
        return [part for part in parts if not roles_of[part].isdisjoint(roles)]

    yield WIRING, profile.select
    for driver, device in {d.driver: d for d in profile.devices.values()}.items():
        yield device.KNOWLEDGE, partial(with_driver, driver)
    for name in profile.pipeline.commands:
        if stack := profile.stack(name):
            yield stack.KNOWLEDGE, profile.select


def _modes(profile: Profile) -> dict[str, FailureMode]:
    modes: dict[str, FailureMode] = {}
    for knowledge, select in _sources(profile):
        for name, mode in knowledge.failure_modes.items():
            if parts := select(mode.applies_to):
                earlier = modes[name].applies_to if name in modes else []
                applies_to = list(dict.fromkeys([*earlier, *parts]))
                modes[name] = modes.get(name, mode).model_copy(update={"applies_to": applies_to})
    return modes


def _signatures(profile: Profile) -> Iterator[Signature]:
    for knowledge, select in _sources(profile):
        for signature in knowledge.signatures:
            if parts := select(signature.parts):
                yield signature.model_copy(update={"parts": parts})


def _playbooks(profile: Profile, modes: set[str]) -> list[Playbook]:
    """Return the steps, so that no verb stands twice on one part."""
    playbooks = list(profile.procedures.playbooks)
    for knowledge, select in _sources(profile):
        for playbook in knowledge.playbooks:
            parts = select(playbook.applies_to)
            cures = [mode for mode in playbook.cures if mode in modes]
            answers = {
                answer: [mode for mode in shown if mode in modes]
                for answer, shown in playbook.answers.items()
            }
            for index, earlier in enumerate(playbooks):
                if earlier.verb != playbook.verb:
                    continue
                if covered := set(profile.select(earlier.applies_to)).intersection(parts):
                    parts = [part for part in parts if part not in covered]
                    merged = list(dict.fromkeys([*earlier.cures, *cures]))
                    playbooks[index] = earlier.model_copy(update={"cures": merged})
            if parts and (cures or any(answers.values())):
                moves = [mode for mode in playbook.moves if mode in modes]
                fitted = {"applies_to": parts, "cures": cures, "answers": answers, "moves": moves}
                playbooks.append(playbook.model_copy(update=fitted))
    return playbooks
