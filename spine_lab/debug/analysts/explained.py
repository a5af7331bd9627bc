"""Turns the explanation that a probe has found for a failure into a cause."""

import hashlib
import re

from spine_lab.adapters.operator import COMPUTER, Step
from spine_lab.debug.analysts.report import Cause, Evidence
from spine_lab.debug.edits import Edit, lines_of
from spine_lab.devices.findings import Explanation, Id, Replacement
from spine_lab.profile.settings import line_end

CONFIRMED, FITTING = 0.3, 0.04
"""The prior of a mechanism that a probe has confirmed, and of one that only fits."""


def explained_cause(evidence: Evidence, part: str, why: Explanation) -> Cause:
    """Return the cause. If its file has changed since it worked, a revert comes first."""
    file = why.edit.file if why.edit else ""
    text, good = evidence.software.get(file), evidence.known_good.get(file)
    edit = None
    if why.edit and text is not None and good in (None, evidence.secrets.hide(text)):
        changed = _replaced(evidence, text, why.edit)
        edit = Edit.between(file, text, changed, evidence.secrets) if changed != text else None
    # The text tells one missing module from the next.
    variant = hashlib.sha256(why.text.encode()).hexdigest()[:6]
    return Cause(
        Id(why.kind, part, variant),
        part,
        "runs",
        why.text,
        CONFIRMED if why.is_confirmed else FITTING,
        edit,
        Step("configure", COMPUTER, why.step),
        is_a_guess=not why.is_confirmed,
    )


def with_line(text: str, line: str) -> str:
    """Return a file's text with a line added at its end."""
    newline = line_end(text)
    return f"{text}{newline * bool(text and not text.endswith(newline))}{line}{newline}"


def _replaced(evidence: Evidence, text: str, change: Replacement) -> str:
    old, new = map(evidence.secrets.reveal, (change.old, change.new))
    lines = lines_of(text)
    if change.line == 0:
        return text if new in text else with_line(text, new)
    if change.line <= len(lines):
        whole = rf"(?<![\w.]){re.escape(old)}(?![\w.])"
        lines[change.line - 1] = re.sub(whole, lambda _: new, lines[change.line - 1], count=1)
    return "".join(lines)
