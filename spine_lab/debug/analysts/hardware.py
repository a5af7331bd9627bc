"""Hardware visibility: a failure implicates each part behind it, and a pass clears them."""

from collections.abc import Iterable
from dataclasses import replace

from spine_lab.adapters.operator import display_name
from spine_lab.debug.analysts.report import Cause, Clue, Evidence, Report
from spine_lab.devices.findings import Finding, Id, failures
from spine_lab.profile import Profile

ODD_READING = 10.0
"""How much likelier a cause is once a check has read something odd that it can name."""


def possible_causes(profile: Profile) -> list[Cause]:
    """Return each failure mode on each part that can have it."""
    return [
        Cause(
            Id(name, part), part, mode.breaks, f"the {display_name(part)} {mode.text}", mode.prior
        )
        for name, mode in profile.diagnostics.failure_modes.items()
        for part in profile.select(mode.applies_to)
    ]


def cleared(profile: Profile, findings: Iterable[Finding]) -> set[Id]:
    """Return the ids of the causes that would have made some check fail which passed."""
    passes = [_as_clue(profile, f) for f in findings if f.status == "passed" and not f.is_narrow]
    intact = {loss for clue in passes for loss in clue.losses}
    return {
        Id(name, part)
        for name, mode in profile.diagnostics.failure_modes.items()
        for part in profile.select(mode.applies_to)
        if (part, mode.breaks) in intact
    }


def sound_devices(profile: Profile, findings: list[Finding]) -> list[str]:
    """List the devices that were checked, and passed every check."""
    failing = {finding.part for finding in findings if finding.status != "passed"}
    checked = dict.fromkeys(finding.part for finding in findings)
    return [part for part in checked if part in profile.devices and part not in failing]


def analyse(evidence: Evidence) -> Report:
    """Report the hardware's failures, and every cause that no check has cleared."""
    profile, findings = evidence.profile, evidence.observed.findings
    innocent = cleared(profile, findings)
    advice = {
        (finding.part, finding.aspect): finding.advice for finding in findings if finding.advice
    }
    causes = [
        replace(cause, advice=advice.get((cause.part, cause.breaks), ""))
        for cause in possible_causes(profile)
        if cause.id not in innocent
    ]
    narrow = [_as_clue(profile, finding) for finding in findings if finding.is_narrow]
    return Report(
        clues=[_as_clue(profile, finding) for finding in failures(findings, "hardware")],
        causes=causes,
        doubts={
            cause.id: ODD_READING if cause.advice else 1.0
            for cause in causes
            if any(clue.fits(cause) for clue in narrow)
        },
    )


def _as_clue(profile: Profile, finding: Finding) -> Clue:
    parts = profile.support(finding.part)
    return Clue(finding.id, parts, [finding.aspect], True, finding.alternatives)
