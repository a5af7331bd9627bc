"""All that an agent is shown of a case, with the secrets hidden."""

import difflib
from collections.abc import Iterator, Mapping

import yaml

from spine_lab.adapters.operator import display_name
from spine_lab.debug import playbook
from spine_lab.debug.analysts.report import Evidence
from spine_lab.debug.edits import as_diff
from spine_lab.debug.events import Diagnosed, Edited, Handled, Performed, Retried, Tried
from spine_lab.debug.history import History
from spine_lab.debug.status import Status
from spine_lab.profile.profile import CATEGORIES
from spine_lab.profile.secret_keys import blank_secrets

BRIEF = "brief.md"

_UNCHANGED = "Each file that was stored when the rig last worked is still the same.\n"


def model_context(
    evidence: Evidence,
    history: History,
    diagnosed: Diagnosed | None,
    incidents: list[tuple[str, str]],
) -> dict[str, str]:
    """Return texts by path: the brief, the profile, each output, the workspace, and its changes.

    Without `diagnosed`, nothing in them comes from the built-in diagnoser.
    """
    profile, observed = evidence.profile, evidence.observed
    texts = {
        BRIEF: "\n".join(_brief(evidence, history, diagnosed, incidents)),
        "checks.txt": "\n".join(f"{f.status} {f.id}: {f.evidence}" for f in observed.findings),
        "changes.diff": "".join(_changes(evidence)) or _UNCHANGED,
    }
    for category in CATEGORIES:
        content = getattr(profile, category).model_dump(mode="json", exclude_defaults=True)
        texts[f"profile/{category}.yaml"] = yaml.safe_dump(content, default_flow_style=None)
    texts |= {f"output/{command}.txt": text for command, text in observed.outputs.items()}
    texts |= {f"workspace/{path}": text for path, text in evidence.software.items()}
    return shown(texts, evidence)


def shown(texts: Mapping[str, str], evidence: Evidence) -> dict[str, str]:
    """Return some texts as an agent may see them."""
    return blank_secrets(
        {path: evidence.secrets.redact(text, path) for path, text in texts.items()}
    )


def _brief(
    evidence: Evidence,
    history: History,
    diagnosed: Diagnosed | None,
    incidents: list[tuple[str, str]],
) -> Iterator[str]:
    identity = evidence.profile.identity
    yield f"# {identity.name}\n{identity.description}"
    if diagnosed:
        yield "\n## The ledger, and the built-in diagnoser's proposal"
        yield str(Status.of(evidence.observed, diagnosed, next=diagnosed.proposal))
        yield "\n## The built-in diagnoser's ranking"
        yield from (f"- {s.probability:.0%}: {s.text}" for s in diagnosed.suspects[:10])
    else:
        yield f"\n## The checks that did not pass\n{Status.of(evidence.observed, None)}"
    yield "\n## Done so far"
    for event in history.events:
        if isinstance(event, Performed):
            outcome = event.answer or ("done" if event.done else "could not be done")
            yield f"- {event.proposal.verb} {event.proposal.target}: {outcome}"
        elif isinstance(event, Handled):
            outcome = event.answer or "done"
            yield f"- The operator reports: {event.verb} {event.part}: {outcome}"
        elif isinstance(event, Retried):
            yield "- The operator asks for all of the above to be offered again, where it may help."
        elif isinstance(event, Edited):
            yield event.edit.diff()
        elif isinstance(event, Tried):
            yield f"- Tried for one cycle, and not kept:\n{as_diff(event.edits)}"
    yield f"\n## Verified fixes {'of these suspects ' if diagnosed else ''}in earlier incidents"
    yield from (f"- {cause}: {repair}" for cause, repair in incidents)
    yield "\n## The operator's steps, as verb: parts (the time that each costs), and what is asked"
    parts: dict[tuple[str, float, str], list[str]] = {}
    for action in playbook.offered(evidence):
        step = action.step
        text = step.text.replace(display_name(step.part), "PART")
        parts.setdefault((step.verb, action.cost, text), []).append(step.part)
    for (verb, cost, text), names in parts.items():
        yield f"- {verb}: {', '.join(names)} ({cost:.0f} s). {text}"


def _changes(evidence: Evidence) -> Iterator[str]:
    if not evidence.known_good:
        yield "This rig has never been seen to work, so there is nothing to compare with.\n"
    for path, good in evidence.known_good.items():
        now = evidence.secrets.hide(evidence.software.get(path, ""))
        lines = (text.splitlines(keepends=True) for text in (good, now))
        yield from difflib.unified_diff(next(lines), next(lines), f"known-good/{path}", path, n=2)
