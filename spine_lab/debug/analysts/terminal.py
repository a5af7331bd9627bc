"""Terminal output: which parts a command that failed was complaining about."""

import re

from spine_lab.debug.analysts.report import DISABLING, WORKSPACE, Clue, Evidence, Report
from spine_lab.debug.findings import failures


def analyse(evidence: Evidence) -> Report:
    """Match each failed command's output against the profile's signatures and imports."""
    profile = evidence.profile
    modules = [m for each in profile.software.environments.values() for m in each.imports]
    clues = []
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
        clues.append(Clue(finding.id, parts, DISABLING, is_direct=False))
    return Report(clues)
