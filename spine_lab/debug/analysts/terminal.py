"""Terminal output: which parts a command that failed was complaining about."""

import re

from spine_lab.adapters.operator import COMPUTER, Step
from spine_lab.debug.analysts.report import DISABLING, WORKSPACE, Cause, Clue, Evidence, Report
from spine_lab.devices.findings import Id, failures

STALE_PRIOR = 0.02
"""That a port which a command finds taken belongs to a process from an earlier run."""

_STOPPING = tuple(aspect for aspect in DISABLING if aspect != "follows")
_ADDRESS_IN_USE = "Address already in use"
"""The C library's text for EADDRINUSE."""
_FREE_THE_PORT = "End the process that has the port which {} needs. `ss -ltnp` lists them."


def analyse(evidence: Evidence) -> Report:
    """Match each failed command's output against the profile's signatures and imports."""
    profile = evidence.profile
    modules = [m for each in profile.software.environments.values() for m in each.imports]
    clues, causes = [], []
    for finding in failures(evidence.observed.findings, "terminal"):
        output = evidence.observed.outputs.get(finding.part, "")
        named = [
            supporting
            for signature in profile.diagnostics.signatures
            if re.search(signature.pattern, output)
            for part in profile.select(signature.parts)
            for supporting in profile.support(part)
        ]
        imported = [module for module in modules if module in output]
        parts = {finding.part, WORKSPACE, *named, *imported}
        clues.append(Clue(finding.id, parts, _STOPPING, is_direct=False))
        if _ADDRESS_IN_USE in output:
            step = Step("configure", COMPUTER, _FREE_THE_PORT.format(finding.part))
            text = f"a process from an earlier run has the port that {finding.part} needs"
            name = Id("port_taken", COMPUTER)
            causes.append(Cause(name, finding.part, "runs", text, STALE_PRIOR, step=step))
    return Report(clues, causes)
