"""What the checks find."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from spine_lab.profile.schema import Aspect

Analyst = Literal["terminal", "software", "hardware", "readiness"]


class Finding(BaseModel, frozen=True):
    """The result of one check on one part. A check that could not run is `blocked`."""

    id: str
    part: str
    aspect: Aspect
    analyst: Analyst
    """Who reads it."""
    status: Literal["passed", "failed", "blocked"] = "blocked"
    evidence: str = ""
    expected: str = ""
    """For a setting that is wrong: the right value, once live evidence has shown it."""
    is_narrow: bool = False
    """It passed, but not cleanly. That blocks nothing, and clears no cause."""

    def passed(self, evidence: str, narrowly: bool = False) -> "Finding":
        """Return this finding, passed."""
        update = {"status": "passed", "evidence": evidence, "is_narrow": bool(narrowly)}
        return self.model_copy(update=update)

    def failed(self, evidence: str, expected: str = "") -> "Finding":
        """Return this finding, failed."""
        update = {"status": "failed", "evidence": evidence, "expected": expected}
        return self.model_copy(update=update)

    def blocked(self, evidence: str) -> "Finding":
        """Return this finding, with the reason why its check could not run."""
        return self.model_copy(update={"status": "blocked", "evidence": evidence})


def finding(check: str, part: str, aspect: Aspect, analyst: Analyst = "hardware") -> Finding:
    """Begin a finding, whose id is `check:part`."""
    return Finding(id=f"{check}:{part}", part=part, aspect=aspect, analyst=analyst)


def failures(findings: Iterable[Finding], analyst: Analyst | None = None) -> list[Finding]:
    """Return the findings that failed, or those of them that one analyst reads."""
    return [f for f in findings if f.status == "failed" and analyst in (None, f.analyst)]


class Trace(BaseModel, frozen=True):
    """One channel of one side, as (seconds, value) pairs.

    A device that the pipeline holds has only two: before the pipeline, and after it.
    """

    side: str
    channel: str
    leader: list[tuple[float, float]]
    follower: list[tuple[float, float]]
