"""Describes a case's journal, event by event, for the terminal and the report."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from spine_lab.adapters.operator import display_name
from spine_lab.debug import Status, events
from spine_lab.debug.edits import as_diff
from spine_lab.debug.history import History
from spine_lab.devices.findings import failures


@dataclass(frozen=True)
class Passage:
    """The description of one event, with its diagnosis or its diff."""

    title: str
    status: Status | None = None
    why: str = ""
    diff: str = ""
    kind: str = ""
    """The `event` that it describes."""


def passages(history: History, since: int = 0) -> Iterator[Passage]:
    """Yield a description of each event from index `since` on."""
    for index, event in enumerate(history.events):
        if index >= since and (
            passage := describe(event, History(history.events[:index]), history)
        ):
            yield replace(passage, kind=event.event)


@dataclass(frozen=True)
class Repair:
    """A cause in words, with the step or else the diff that cured it."""

    cause: str
    step: str = ""
    diff: str = ""


def repairs(history: History) -> list[Repair]:
    """Return each repair of a case, whoever made it, and what went away with none on record."""
    suspects = (s for diagnosed in history.all(events.Diagnosed) for s in diagnosed.suspects)
    mended = history.all(events.Mended)
    texts = {s.id: s.text for s in suspects} | {event.cause: event.text for event in mended}
    found = []
    for cause, repair in history.fixes():
        text = texts.get(cause, cause)
        is_diff = repair.startswith("--- ")
        found.append(Repair(text, diff=repair) if is_diff else Repair(text, _in_words(repair)))
    found += [Repair(e.text, "went away, with no repair on record") for e in mended if not e.repair]
    return list(dict.fromkeys(found))


def step_in_words(verb: str, part: str) -> str:
    """Return such as `power on the left follower`."""
    return f"{display_name(verb)} the {display_name(part)}"


def _in_words(repair: str) -> str:
    verb, _, target = repair.partition(" ")
    return f"an edit by hand to {target}" if verb == "edit" else step_in_words(verb, target)


def as_text(history: History, since: int = 0) -> str:
    """Return those descriptions as plain text."""
    lines = []
    for passage in passages(history, since):
        lines.append(passage.title)
        for cause, blockers in passage.status.groups() if passage.status else ():
            lines += [f"    {cause}", *(f"      {b.id}: {b.evidence}" for b in blockers)]
        if passage.why:
            lines.append(f"    Why: {passage.why}.")
        if passage.diff:
            lines.append(textwrap.indent(passage.diff, "    "))
        lines.append("")
    return "\n".join(lines)


def describe(event: events.Event, before: History, whole: History) -> Passage | None:
    """Describe one event, given those before it and the whole case. Some get no passage."""
    match event:
        case events.Opened():
            return Passage(f"Opened a case: {event.rig}.")
        case events.Rebound():
            was = f", not {event.old}" if event.old else ""
            return Passage(
                f"The {display_name(event.part)}'s {event.field} is now {event.new}{was}."
            )
        case events.Observed():
            later = whole.events[len(before.events) + 1 :]
            following = takewhile(lambda other: not isinstance(other, events.Observed), later)
            diagnosed = next(iter(History(list(following)).all(events.Diagnosed)), None)
            status = Status.of(event, diagnosed, ready=event.passed)
            name = (
                f"Cycle {len(before.cycles) + 1}" if event.is_cycle else "The checks before a close"
            )
            if event.watched_s:
                name += f", then {event.watched_s:g} s hands-free"
            files = ", ".join(before.changed_by_hand(event))
            changed = f", with {files} changed outside the debugger" if files else ""
            return Passage(f"{name}{changed}. {status.headline}", status)
        case events.Consulted():
            used = f"{event.usage.requests} requests, {event.usage.tokens:,} tokens"
            refused = "".join(f" Sent back: {refusal}." for refusal in event.refusals)
            return Passage(f"Asked {event.model} ({used}).{refused} {event.error}".rstrip())
        case events.Performed():
            outcome = event.answer or "Done."
            if not event.done:
                outcome = f"Not done: {event.answer}." if event.answer else "Not done."
                if event.proposal.edit and not event.answer:
                    return Passage(f"Rejected: {event.proposal.text}", why=event.proposal.why)
            return Passage(f"Operator: {event.proposal.text} {outcome}", why=event.proposal.why)
        case events.Handled():
            outcome = event.answer or "done"
            outcome = outcome if event.done else f"not done, as {outcome}"
            return Passage(f"By hand: {step_in_words(event.verb, event.part)}: {outcome}.")
        case events.Mended():
            if not event.repair:
                return Passage(f"Went away, with no repair on record: {event.text}.")
            return Passage(f"Mended by hand: {event.text}. Repair: {_in_words(event.repair)}.")
        case events.Retried():
            return Passage("Asked for the same steps and edits to be offered again.")
        case events.Tried():
            failed = ", ".join(str(finding.id) for finding in failures(event.not_passed))
            outcome = f"Failed: {failed}" if failed else "No check failed"
            title = f"A trial of {len(event.edits)} edit(s). {outcome}. The files were put back."
            new = [edit for edit in event.edits if edit not in before.tried_edits()]
            return Passage(
                title, why=before.proposal.why if before.proposal else "", diff=as_diff(new)
            )
        case events.Edited():
            undoes = f", which undoes edit {event.undoes}" if event.undoes else ""
            why = before.proposal.why if before.proposal and not event.undoes else ""
            title = f"Edit {event.number}, to {event.edit.file}{undoes}."
            return Passage(title, why=why, diff=event.edit.diff())
        case events.Closed():
            return Passage("Closed the case.")
        case events.ClosedOut():
            resolution = "resolved" if event.resolved else "unresolved"
            return Passage(f"Stored the incident as {resolution}.")
    return None
