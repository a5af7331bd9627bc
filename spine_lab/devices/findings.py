"""What the checks find."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal, Self

from pydantic import BaseModel
from pydantic_core import core_schema

Aspect = Literal[
    "connected",
    "complete",
    "attached",
    "steady",
    "prompt",
    "quiet",
    "calibrated",
    "calibration",
    "numbered",
    "compatible",
    "supply",
    "mode",
    "bandwidth",
    "unshared",
    "stream",
    "view",
    "released",
    "alarm",
    "follows",
    "obeys",
    "free",
    "tight",
    "stiff",
    "addressed",
    "unique",
    "side",
    "configured",
    "runs",
    "setting",
    "imports",
    "usable",
    "sealed",
]
"""What a check can find right or wrong about a part, and what a failure mode can break."""

Analyst = Literal["terminal", "software", "hardware", "readiness"]


Symptom = Literal[
    "backlash",
    "sag",
    "lag",
    "jam",
    "unresponsive",
    "off_goal",
    "idle",
    "reversed",
    "crossed",
    "mismapped",
    "scaled",
    "shifted",
    "clipped",
    "locked",
    "late",
]
"""How a follower fails to follow."""
IN_THE_ARM: dict[Symptom, Aspect] = {
    "backlash": "tight",
    "sag": "stiff",
    "lag": "prompt",
    "jam": "free",
    "unresponsive": "obeys",
    "off_goal": "follows",
}
"""The symptoms of an arm that is told the right thing, each with the loss that it points at."""


class Id(str):
    """Names a finding or a cause. It is stored, shown and compared as `kind:subject`.

    Attributes:
        kind: The check, or the failure mode.
        subject: The part, setting, command or file.
    """

    kind: str
    subject: str

    def __new__(cls, kind: str, subject: str, variant: str = "") -> Self:
        """Make one. A `variant` tells apart several of one kind on one subject."""
        made = super().__new__(cls, ":".join(filter(None, (kind, subject, variant))))
        made.kind, made.subject = kind, subject
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return self.parse, (str(self),)

    @classmethod
    @lru_cache(maxsize=4096)  # A journal has the same few ids in every cycle.
    def parse(cls, text: str) -> Self:
        """Read one that was stored."""
        kind, _, rest = text.partition(":")
        subject, _, variant = rest.partition(":")
        return cls(kind, subject, variant)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(
            lambda given: given if isinstance(given, cls) else cls.parse(str(given)),
            serialization=core_schema.plain_serializer_function_ser_schema(str),
        )


class Replacement(BaseModel, frozen=True):
    """Text to replace on one line of a file of the workspace. At line 0, a line to add."""

    file: str
    line: int
    old: str
    new: str


class Explanation(BaseModel, frozen=True):
    """The mechanism behind a failure on the computer, and what cures it."""

    kind: str
    text: str
    step: str
    """The command or the change, in words for the operator."""
    edit: Replacement | None = None
    is_confirmed: bool = True
    """Whether a probe has shown it. If not, it only fits what the program said."""


class Finding(BaseModel, frozen=True):
    """The result of one check on one part. A check that could not run is `blocked`."""

    id: Id
    part: str
    aspect: Aspect
    analyst: Analyst
    """Which analyst reads it."""
    status: Literal["passed", "failed", "blocked"] = "blocked"
    evidence: str = ""
    expected: str = ""
    """For a setting that is wrong: the right value, once live evidence has shown it."""
    is_narrow: bool = False
    """It passed, but not cleanly. That blocks nothing, and clears no cause."""
    advice: str = ""
    """What the operator needs to know for the step that repairs it."""
    not_covered: str = ""
    """What the check could not see. A close repeats it."""
    alternatives: tuple[tuple[str, Aspect], ...] = ()
    """Parts off its path to the host whose loss of an aspect would look just the same."""
    symptom: Symptom | None = None
    channels: tuple[str, ...] = ()
    """Those that show the symptom."""
    explanation: Explanation | None = None

    def passed(self, evidence: str, narrowly: bool = False, advice: str = "") -> "Finding":
        """Return this finding, passed."""
        update = {"status": "passed", "evidence": evidence, "is_narrow": bool(narrowly)}
        return self.model_copy(update=update | {"advice": advice})

    def failed(self, evidence: str, expected: str = "", advice: str = "") -> "Finding":
        """Return this finding, failed."""
        update = {"status": "failed", "evidence": evidence, "expected": expected, "advice": advice}
        return self.model_copy(update=update)

    def explained(self, explanation: Explanation | None) -> "Finding":
        """Return this finding, with the mechanism behind it."""
        return self.model_copy(update={"explanation": explanation})

    def judged(self, is_right: bool, evidence: str) -> "Finding":
        """Return this finding, passed or failed."""
        return self.passed(evidence) if is_right else self.failed(evidence)

    def blocked(self, evidence: str) -> "Finding":
        """Return this finding, with the reason why its check could not run."""
        return self.model_copy(update={"status": "blocked", "evidence": evidence})


def finding(check: str, part: str, aspect: Aspect, analyst: Analyst = "hardware") -> Finding:
    """Begin a finding, whose id is `check:part`."""
    return Finding(id=Id(check, part), part=part, aspect=aspect, analyst=analyst)


def unusable(part: str, evidence: str) -> Finding:
    """Return the failure of a part that the computer cannot use. The evidence gives the cure."""
    return finding("host", part, "usable", "software").failed(evidence)


def second_commander(part: str, evidence: str, step: str) -> Finding:
    """Return the failure of a part that gets commands from two sources."""
    text = "a second source of commands competes with the leader"
    failed = finding("one_commander", part, "runs", "readiness").failed(evidence)
    return failed.explained(Explanation(kind="second_commander", text=text, step=step))


def failures(findings: Iterable[Finding], analyst: Analyst | None = None) -> list[Finding]:
    """Return the findings that failed, or those of them that one analyst reads."""
    return [f for f in findings if f.status == "failed" and analyst in (None, f.analyst)]


def merged(earlier: Iterable[Finding], later: Iterable[Finding]) -> list[Finding]:
    """Return one finding for each check: the later, unless the earlier failed."""
    by_id: dict[Id, Finding] = {}
    for found in (*earlier, *later):
        if found.id not in by_id or by_id[found.id].status != "failed":
            by_id[found.id] = found
    return list(by_id.values())
