"""The deterministic pass, which needs no model."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import filterfalse

from spine_lab.adapters import Host, Workspace
from spine_lab.devices.cameras import Camera
from spine_lab.devices.drafting import Fact, Origin
from spine_lab.devices.registry import device_kinds
from spine_lab.engine.errors import InputError
from spine_lab.engine.progress import working
from spine_lab.profile import secret_keys
from spine_lab.profile.builder import choosing, commands, left_out
from spine_lab.profile.builder.draft import Draft
from spine_lab.profile.builder.facts import facts_of, facts_of_command
from spine_lab.profile.builder.loading import loaded_by
from spine_lab.profile.builder.run_book import Step
from spine_lab.profile.builder.sources import DOCUMENTS, is_prose, is_third_party, vendored_paths
from spine_lab.profile.references import CODE
from spine_lab.profile.software import MAX_SETTINGS_BYTES

BEFORE_MOTION = (
    "The followers are about to move. Is everyone clear of them, with the power switch or the "
    "emergency stop in reach?"
)


def first_draft(
    sources: Mapping[str, str],
    workspace: Workspace,
    host: Host | None,
    ask: Callable[[str], bool] | None = None,
) -> Draft:
    """Draft every category from the sources and, given a Host, from what answers on its ports.

    `ask` puts a guess to the operator. With nobody to ask, a guess is left out and is a doubt.
    """
    draft, vendored = Draft(sources, host, ask), vendored_paths(workspace, sources)
    draft.put("safety.before_motion", BEFORE_MOTION)
    with working("Following the commands"):
        sections = choosing.all_sections(sources, vendored)
        steps, draft.doubts = choosing.choose(sections, sources, vendored)
        given = [path for path in sources if path.startswith(DOCUMENTS)]
        in_use = [*given, *loaded_by(steps, sources)]
        draft.mentions.documents = [*given, *dict.fromkeys(step.file for step in steps)]
        own = sorted((p for p in sources if p not in vendored), key=lambda path: path.count("/"))
        draft.mentions.in_use = in_use if steps else own

        secrets = _secret_facts(sources, {*in_use, *own})
        draft.put("configuration.secrets", sorted({fact.names[-1] for fact in secrets}))
        hidden = {fact.value for fact in secrets if len(fact.value) >= secret_keys.UNMISTAKABLE}
        added = commands.add_commands(draft, steps, workspace, hidden)

        scripts = {step.script for step in steps}
        facts = [*_of_commands(steps), *_facts_in(draft, in_use, scripts)]
        # A vendor's package inside the workspace often has the rig's own values in its settings.
        packaged = (p for p in sorted(vendored) if not (is_third_party(p) or p.endswith(".py")))
        rest = list(filterfalse(set(in_use).__contains__, (*own, *filterfalse(is_prose, packaged))))
        unused = [path for path in rest if left_out.MAY_SHOW_A_DEVICE.search(sources[path])]
        others = _facts_in(draft, unused, ())
        facts, others = ([f for f in fs if f.value not in hidden] for fs in (facts, others))
    if not commands.add_stacks(draft, added, workspace):
        _add_devices(draft, facts, others)
    _drop_lone_arms(draft)
    commands.add_software_settings(draft, added, facts)

    with working("Looking for other devices"):
        documented = _of_commands(
            s for section in sections for s in section if s.file not in vendored
        )
        used = [*facts, *_facts_in_text(sources, in_use, hidden)]
        others += [*documented, *_facts_in_text(sources, unused, hidden)]
        _list_left_out(draft, used, others, [*in_use, *rest])
    _add_words(
        draft, workspace, [path for path in (*draft.mentions.documents, *own) if is_prose(path)]
    )
    return draft


def without_secrets(sources: Mapping[str, str]) -> dict[str, str]:
    """Return the sources as a model may read them, and as a profile may keep them."""
    hidden = secret_keys.blank_secrets(sources)
    for value in {fact.value for fact in _secret_facts(sources, sources) if len(fact.value) >= 4}:
        hidden = {path: text.replace(value, secret_keys.BLANK) for path, text in hidden.items()}
    return hidden


def cited_without_secrets(draft: Draft) -> dict[str, str]:
    """Do the same for the files that a draft cites, which is quicker in a large workspace."""
    cited = {citation.file for citation in draft.citations}

    def counts(path: str) -> bool:
        if is_third_party(path) or _is_data(path, text := draft.sources[path]):
            return path in cited
        has_one = secret_keys.may_name_a_secret(text) or any(secret_keys.find_secrets(path, text))
        return has_one or path in cited

    return without_secrets({path: draft.sources[path] for path in filter(counts, draft.sources)})


def _secret_facts(sources: Mapping[str, str], paths: Iterable[str]) -> list[Fact]:
    found = []
    for path in paths:
        if not _is_data(path, sources[path]) and secret_keys.may_name_a_secret(sources[path]):
            with suppress(InputError):
                found += facts_of(path, sources[path])
    return [fact for fact in found if secret_keys.is_a_secrets_name(fact.names[-1])]


def _is_data(path: str, text: str) -> bool:
    return len(text) > MAX_SETTINGS_BYTES and not path.endswith(CODE)


def _of_commands(steps: Iterable[Step]) -> list[Fact]:
    return [f for s in steps for f in facts_of_command(s.file, s.statement.line, s.argv)]


def _facts_in(draft: Draft, paths: Iterable[str], scripts: Collection[str | None]) -> list[Fact]:
    facts = []
    for path in paths:
        try:
            if _is_data(path, text := draft.sources[path]):
                if path in draft.mentions.in_use and left_out.MAY_SHOW_A_DEVICE.search(text):
                    draft.doubts.append(f"{path}: is not read, as it is large enough to be data")
                continue
            facts += facts_of(path, text, is_run=path in scripts)
        except InputError as error:
            if left_out.MAY_SHOW_A_DEVICE.search(text):
                draft.doubts.append(f"{error}; any device in it is left out")
    return sorted(facts, key=lambda fact: fact.origin)


def _facts_in_text(
    sources: Mapping[str, str], paths: Iterable[str], secrets: Collection[str]
) -> list[Fact]:
    read = (path for path in paths if not (is_prose(path) or _is_data(path, sources[path])))
    facts = (fact for path in read for fact in left_out.facts_in_text(path, sources[path]))
    return [fact for fact in facts if fact.value not in secrets]


def _add_devices(draft: Draft, facts: list[Fact], others: list[Fact]) -> None:
    """Offer each kind of device the values that the pipeline uses."""
    offered = [fact for fact in facts if fact.origin != Origin.DEFAULT]
    # The path of a calibration file is computed, so that no file names it.
    also = {fact.file for fact in others if fact.names[-1] == "range_max"}
    if not any(map(left_out.device_shown, offered)):
        also |= _likely_settings(draft, others)
    offered += [fact for fact in others if fact.file in also]
    for kind in sorted(device_kinds().values(), key=lambda kind: issubclass(kind, Camera)):
        kind.recognise(draft, offered)


def _likely_settings(draft: Draft, unused: list[Fact]) -> set[str]:
    """Return the only file of settings that shows devices, or else one that the operator picks."""
    shown = Counter(
        f.file for f in unused if f.origin == Origin.SETTINGS and left_out.device_shown(f)
    )
    if len(shown) == 1:
        draft.doubts.append(
            f"{min(shown)} is assumed to hold the settings, but no command names it"
        )
        return set(shown)
    for file, _ in shown.most_common(3):
        if draft.guess(f"No command names {file}. Are the rig's devices those in it?"):
            return {file}
    return set()


def _drop_lone_arms(draft: Draft) -> None:
    """Keep as a goal only a side that has both a leader and a follower."""
    sides = draft.get("components.goals.follows")
    for name, side in list(sides.items()):
        for role in (role for role in ("leader", "follower") if role not in side):
            parts = " and ".join(side.get("leader") or side["follower"])
            draft.doubts.append(f"{parts}: no {role} was found, so following is not checked")
            del sides[name]
    for goal in draft.get("components.goals.streams").values():
        if goal.get("rides_on") not in sides:
            goal.pop("rides_on", None)


def _list_left_out(draft: Draft, used: list[Fact], unused: list[Fact], paths: list[str]) -> None:
    devices = draft.get("interfaces.interfaces").values()
    taken = draft.accounted_for | {device["link"] for device in devices if "link" in device}
    taken |= {value for fields in draft.bindings.values() for value in fields.values()}
    first = left_out.addresses(used, taken, draft.mentions)
    note = ", which the commands are not seen to use"
    rest = left_out.addresses(unused, taken | first.keys(), draft.mentions, note)
    is_telling = (p for p in paths if not _is_data(p, draft.sources[p]))
    draft.left_out = [*first.values(), *left_out.makers(draft, is_telling), *rest.values()]


def _add_words(draft: Draft, workspace: Workspace, documents: list[str]) -> None:
    """Take the rig's name, and how to start moving it, from the first document that says."""
    sources = {path: draft.sources[path] for path in documents}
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


def _first_in_prose(
    sources: Mapping[str, str], pattern: str
) -> Iterator[tuple[str, int, re.Match[str]]]:
    for path in sources:
        for number, line in enumerate(sources[path].splitlines(), start=1):
            if found := re.search(pattern, line):
                yield path, number, found
                return
