"""The deterministic pass, which needs no model."""

import re
from collections.abc import Iterator, Mapping

from spine_lab.adapters import Host, Workspace
from spine_lab.devices.cameras import Camera
from spine_lab.devices.drafting import Fact
from spine_lab.devices.registry import device_kinds
from spine_lab.profile import secret_keys
from spine_lab.profile.builder import commands
from spine_lab.profile.builder.draft import Draft
from spine_lab.profile.builder.facts import facts_in
from spine_lab.profile.builder.sources import is_prose

BEFORE_MOTION = (
    "The followers are about to move. Is everyone clear of them, with the power switch or the "
    "emergency stop in reach?"
)


def first_draft(sources: Mapping[str, str], workspace: Workspace, host: Host | None) -> Draft:
    """Draft every category from the sources and, given a Host, from what answers on its ports."""
    draft, facts = Draft(sources, host), facts_in(sources)
    draft.put("safety.before_motion", BEFORE_MOTION)
    commands.add_commands(draft, workspace)
    if not commands.add_stacks(draft, workspace):
        for kind in sorted(device_kinds().values(), key=lambda kind: issubclass(kind, Camera)):
            kind.recognise(draft, facts)
    commands.add_software_settings(draft, facts)
    draft.put("configuration.secrets", sorted({fact.names[-1] for fact in _secrets(facts)}))
    draft.put("identity.name", workspace.root.parent.name)
    for file, line, found in _first_in_prose(sources, r"^\W*# +(.+)"):
        draft.put("identity.name", found[1].strip(), file, line)
    for file, line, found in _first_in_prose(sources, r"\b(?:Hold|Press) (?:the )?button[^.,]*"):
        text = found[0].replace("a leader", "the {side} leader")
        draft.put(
            "procedures.teleoperate",
            f"{text}." if "{side}" in text else f"{{side}} side: {text}.",
            file,
            line,
        )
    return draft


def without_secrets(sources: Mapping[str, str]) -> dict[str, str]:
    """Return the sources as a model may read them, and as a profile may keep them."""
    hidden = secret_keys.blank_secrets(sources)
    for value in (fact.value for fact in _secrets(facts_in(sources)) if len(fact.value) >= 4):
        hidden = {path: text.replace(value, secret_keys.BLANK) for path, text in hidden.items()}
    return hidden


def _secrets(facts: list[Fact]) -> list[Fact]:
    return [fact for fact in facts if re.fullmatch(secret_keys.NAME, fact.names[-1], re.I)]


def _first_in_prose(
    sources: Mapping[str, str], pattern: str
) -> Iterator[tuple[str, int, re.Match[str]]]:
    for path in sorted(filter(is_prose, sources), key=lambda path: path.count("/")):
        for number, line in enumerate(sources[path].splitlines(), start=1):
            if found := re.search(pattern, line):
                yield path, number, found
                return
