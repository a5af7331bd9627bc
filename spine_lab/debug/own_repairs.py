"""Credits the failures that went away to the repairs that the operator made unasked.

It goes only by the journal: the steps that were reported, and the files whose digests changed.
"""

from collections.abc import Iterator

from spine_lab.adapters.operator import COMPUTER, display_name
from spine_lab.debug import playbook
from spine_lab.debug.events import (
    UNKNOWN,
    Diagnosed,
    Edited,
    Entry,
    Handled,
    Mended,
    Observed,
    Suspect,
)
from spine_lab.debug.history import History
from spine_lab.devices.findings import Finding, Id, failures
from spine_lab.profile import Profile


def own_repairs(profile: Profile, history: History, observed: Observed) -> Iterator[Mended]:
    """Yield each line of a ledger that a new observation clears, if no proposal did that.

    That may be an earlier ledger than the last: one failure can keep another's check from running.
    """
    settled: set[Id] = set()
    later, files = observed, set[str]()
    for before in reversed(history.all(Observed)):
        until_then = history if later is observed else history.before(later)
        files.update(until_then.changed_by_hand(later))
        since = history.after(before)
        settled.update(name for mended in since.all(Mended) for name in mended.findings)
        cured = {name: f for name, f in _cured(before, observed).items() if name not in settled}
        if cured and (diagnosed := until_then.after(before).last(Diagnosed)):
            yield from _attributed(profile, diagnosed, cured, since, sorted(files), observed)
        settled.update(finding.id for finding in before.findings if finding.status != "blocked")
        later = before


def _attributed(
    profile: Profile,
    diagnosed: Diagnosed,
    cured: dict[Id, Finding],
    since: History,
    files: list[str],
    observed: Observed,
) -> Iterator[Mended]:
    """Credit the cured failures of one ledger to the steps and edits since."""
    asked = [step.cause for step in since.steps_done()] + [e.cause for e in since.all(Edited)]
    still_failing = {finding.id for finding in failures(observed.findings)}
    for entry in diagnosed.ledger:
        cause = entry.cause
        findings = [cured[name] for name in entry.findings if name in cured]
        if not findings or (cause and cause.id in (*asked, *still_failing)):
            continue
        own_file = _file_of(profile, cause.id) if cause else ""
        near = _parts_behind(profile, entry, findings)
        steps = [step for step in since.own_steps() if step.part in near]
        if own_file in files:
            repair = f"edit {own_file}"
        elif steps:
            repair = f"{steps[-1].verb} {steps[-1].part}"
            cause = _cured_by(profile, steps[-1], diagnosed.suspects, entry)
        elif asked:
            continue
        else:
            repair, cause = f"edit {', '.join(files)}" if files else "", None
        first = findings[0]
        yield Mended(
            cause=cause.id if cause else Id(UNKNOWN, first.id.subject, first.id.kind),
            text=cause.text if cause else f"{display_name(first.part)}: {first.evidence}",
            repair=repair,
            findings=[finding.id for finding in findings],
        )


def _cured(before: Observed, now: Observed) -> dict[Id, Finding]:
    """Return the failures that are gone. Some checks of the software report only failures."""
    results = {finding.id: finding.status for finding in now.findings}

    def is_gone(failed: Finding) -> bool:
        if failed.id in results:
            return results[failed.id] == "passed"
        return now.is_cycle and (now.passed or failed.analyst == "software")

    return {failed.id: failed for failed in failures(before.findings) if is_gone(failed)}


def _file_of(profile: Profile, cause: Id) -> str:
    """Return the file that a cause lies in, if it is a setting or a change."""
    setting = profile.configuration.settings.get(cause.subject)
    return setting.file if setting else cause.subject


def _parts_behind(profile: Profile, entry: Entry, findings: list[Finding]) -> set[str]:
    """Return the parts on which a step could have cured some failures."""
    parts = {suspect.part for suspect in (entry.cause, *entry.rivals) if suspect}
    for finding in findings:
        parts.update(part for part, _ in finding.alternatives)
        if finding.analyst != "hardware":
            parts.add(COMPUTER)
        if finding.part in profile.parts:
            parts.update(profile.support(finding.part))
        elif finding.analyst != "software":  # A program or a side needs any part of the rig.
            parts.update(profile.parts)
    return parts


def _cured_by(
    profile: Profile, step: Handled, suspects: list[Suspect], entry: Entry
) -> Suspect | None:
    """Return the likeliest suspect that a step cures, or else the likeliest on its part."""
    if step.verb == "configure" and entry.cause and entry.cause.part not in profile.parts:
        return entry.cause
    actions = [a for a in playbook.actions(profile) if a.key == (step.verb, step.part)]
    curable = [s for s in suspects if any(s.id in action.cures for action in actions)]
    return next(iter(curable or [s for s in suspects if s.part == step.part]), None)
