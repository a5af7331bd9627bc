"""Reads a case's status from its journal. It loads no check, diagnoser or twin."""

from contextlib import suppress
from pathlib import Path

from spine_lab.adapters import Workspace
from spine_lab.debug.events import Closed, ClosedOut, Diagnosed, Event, Observed
from spine_lab.debug.history import History
from spine_lab.debug.journals import HELP_REQUEST
from spine_lab.debug.secrets import Secrets
from spine_lab.debug.status import Status
from spine_lab.devices.findings import Finding, finding
from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal
from spine_lab.profile import load_profile
from spine_lab.profile.software import Software

_RESUME = "The case stays open: another cycle takes it up, with or without a model."


def case_status(folder: Path, journal: Journal[Event]) -> Status:
    """Return where a case of the rig in `folder` stands."""
    history = History(journal.events())
    observed, latest = history.last(Observed), history.last(Observed, Diagnosed)
    diagnosed = latest if isinstance(latest, Diagnosed) else None
    proof = history.verified
    if proof and (stale := edits_since(folder, proof)):
        return Status(findings=[stale], note="Run another cycle, on the files as they are.")
    ended = history.last(ClosedOut)
    proposal = None if ended else history.proposal
    note = ""
    if history.model_error and not proposal:
        note = f"No proposal: {history.model_error}. {_RESUME}"
    fixes = list(history.fixes()) if history.closed else []
    request = journal.path.with_name(HELP_REQUEST)
    closed = (history.last(Closed) if history.closed else None) or Closed()
    return Status.of(
        observed,
        diagnosed,
        ready=bool(proof),
        closed=history.closed,
        next=proposal,
        fixes=fixes,
        covered=closed.covered,
        not_covered=closed.not_covered,
        command=_corrected_command(folder, history),
        can_retry=history.can_retry,
        note=note,
        help_request=str(request) if diagnosed and request.exists() else None,
    )


def edits_since(folder: Path, cycle: Observed) -> Finding | None:
    """Return a blocker if the pipeline's files are no longer those that a cycle ran on."""
    workspace = Workspace(folder / "workspace")
    now = Software(workspace, load_profile(folder / "profile")).digests()
    now |= {path: workspace.digest(path) for path in cycle.digests.keys() - now.keys()}
    if changed := sorted({path for path, _ in now.items() ^ cycle.digests.items()}):
        return changed_since_cycle(
            "workspace", f"changed after the last cycle: {', '.join(changed)}"
        )
    return None


def changed_since_cycle(part: str, evidence: str) -> Finding:
    """Return the blocker for a part that is not as the last cycle found it."""
    return finding("unchanged", part, "sealed", "software").blocked(evidence)


def _corrected_command(folder: Path, history: History) -> str | None:
    """Return the pipeline's command, if it stands in a file that the case has edited."""
    edited = [event.edit.file for event in history.standing_edits()]
    with suppress(InputError):  # The checks report a profile or a file that cannot be read.
        if edited:
            profile = load_profile(folder / "profile")
            workspace = Workspace(folder / "workspace")
            for file in filter(profile.command_in_file, edited):
                return Secrets(folder, workspace, profile).hide(workspace.read(file)).strip()
    return None
