"""Two simple diagnosers to measure against, and what an ablation takes away from a rig."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from spine_lab.debug import known_good
from spine_lab.debug.briefing import Briefing
from spine_lab.debug.edits import Edit
from spine_lab.debug.events import Proposal
from spine_lab.devices.findings import Id
from spine_lab.profile import doctor, load_profile


def checklist(briefing: Briefing) -> Proposal | None:
    """Correct the settings, then try each repair behind each failure, then take back changes."""
    on_the_computer = [step for step in briefing.steps if step.verb == "configure"]
    failed = [f for f in briefing.failed if f.analyst != "software"]
    seen = [s for f in failed if f.analyst == "hardware" for s in briefing.steps_for(f)]
    implied = [s for f in failed if f.analyst == "readiness" for s in briefing.steps_for(f)]
    in_order = (*briefing.corrections, *on_the_computer, *seen, *briefing.reverts, *implied)
    return next((proposal for proposal in in_order if not briefing.tried(proposal)), None)


def restore(briefing: Briefing) -> Proposal | None:
    """Put each file back as it was when the rig last worked."""
    evidence = briefing.evidence
    for path, good in evidence.known_good.items():
        now, then = evidence.software.get(path, ""), evidence.secrets.reveal(good)
        if now != then:
            return Proposal(
                kind="edit",
                verb="edit",
                target=path,
                text=f"Restore {path}.",
                why="it differs from the known-good copy",
                cause=Id("changed", path),
                edit=Edit.between(path, now, then, evidence.secrets),
            )
    return None


def ablate(rig_folder: Path, without: Collection[str]) -> None:
    """Take knowledge out of a rig's profile. What the gate needs to judge a cycle stays."""
    profile = load_profile(rig_folder / "profile")
    rewrite = partial(profile.rewrite, comment="Ablated for a study.")
    if "playbook" in without:
        rewrite("procedures", playbooks=[], from_devices=False)
    if "profile" in without:
        modes = profile.diagnostics.failure_modes
        alike = {name: mode.model_copy(update={"prior": 0.01}) for name, mode in modes.items()}
        rewrite("diagnostics", failure_modes=alike, signatures=[], from_devices=False)
        rewrite("configuration", settings={})
        (rig_folder / known_good.FILE).unlink()
    doctor(profile.folder)
