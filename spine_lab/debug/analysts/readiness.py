"""Readiness: what it means that a follower, a preview or a link was not as it should be."""

from spine_lab.debug.analysts.report import DISABLING, WORKSPACE, Clue, Evidence, Report
from spine_lab.devices.findings import Finding, failures
from spine_lab.profile import Profile


def analyse(evidence: Evidence) -> Report:
    """Report, for each failure, the parts and the software that it depends on."""
    failed = failures(evidence.observed.findings, "readiness")
    return Report([_clue(evidence.profile, finding) for finding in failed])


def _clue(profile: Profile, finding: Finding) -> Clue:
    if finding.aspect == "side":
        cameras = profile.select([profile.parts[finding.part].kind])
        return Clue(finding.id, {WORKSPACE, *cameras}, ("side", "runs"), is_direct=False)
    parts = {WORKSPACE, *profile.support(finding.part)}
    for side in profile.goals.follows.values():
        if finding.part in side.follower:
            parts.update(part for leader in side.leader for part in profile.support(leader))
    if finding.aspect == "configured":
        parts.update(name for name, p in profile.pipeline.commands.items() if p.stage == "set_up")
    return Clue(finding.id, parts, DISABLING, is_direct=False)
