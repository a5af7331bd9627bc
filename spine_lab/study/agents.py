"""The agents of a study: built-in ones, baselines, ablations, models, or the user's own code."""

from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveInt, field_validator, model_validator

from spine_lab.engine import files
from spine_lab.engine.errors import choose
from spine_lab.engine.model import Budget, Usage

_PRESETS: dict[str, dict[str, Any]] = {
    "built_in": {},
    "checklist": {"diagnoser": "checklist"},
    "restore": {"diagnoser": "restore"},
    "no_profile": {"without": ["profile"]},
    "no_playbook": {"without": ["playbook"]},
    "no_memory": {},
    "experienced": {"experience": 3},
    "rounds": {"allocation": "rounds"},
    "rounds_by_distance": {"allocation": "rounds_by_distance"},
    "no_feedback": {"feedback": False},
    "no_repair": {"repair": False},
    "no_repair_or_reallocation": {"repair": False, "reallocation": False},
}

_BASELINES = ("checklist", "restore")
_RIG_FIELDS = {"diagnoser", "without", "experience", "bare", "hint"}
_MISSION_FIELDS = {"planner", "allocation", "validation", "feedback", "repair", "reallocation"}


class Price(files.Schema):
    """US dollars for a million tokens. A write to the cache is charged as 1.25 of `input`."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cache_read: NonNegativeFloat | None = None

    def of(self, usage: Usage) -> float:
        """Return the cost of some usage, in US dollars."""
        cached = usage.cache_read * (self.input if self.cache_read is None else self.cache_read)
        fresh = (usage.input + 1.25 * usage.cache_write) * self.input
        return (fresh + cached + usage.output * self.output) / 1e6


class Agent(files.Schema):
    """One condition in a study: who diagnoses or plans, and with what information.

    Only `name` is required. docs/studies.md describes each field.
    """

    name: str
    model: Any = None
    base_url: str | None = None
    price: Price | None = None
    tokens: PositiveInt = Budget.tokens
    bare: bool = False
    hint: bool = True
    diagnoser: Any = None
    without: list[Literal["profile", "playbook"]] = []
    experience: int = Field(default=0, ge=0, le=20)
    planner: Any = None
    allocation: Any = "makespan"
    validation: bool = True
    feedback: bool = True
    repair: bool = True
    reallocation: bool = True

    @field_validator("allocation")
    @classmethod
    def _known_allocation(cls, given: Any) -> Any:
        from spine_lab.team.scheduling import METHODS  # A study of rigs never imports the team.

        return given if callable(given) else choose(str(given), METHODS, "allocation")

    @field_validator("diagnoser")
    @classmethod
    def _known_diagnoser(cls, given: Any) -> Any:
        return given if callable(given) else choose(str(given), _BASELINES, "diagnoser")

    @model_validator(mode="after")
    def _check_consistency(self) -> "Agent":
        if self.model and (self.diagnoser or self.planner):
            raise ValueError("give a model, or a diagnoser or planner, not both")
        if not self.model and (self.bare or not self.hint or self.allocation == "model"):
            raise ValueError("this agent needs a model")
        if str(getattr(self.model, "name", self.model)).startswith("claude") and not self.price:
            raise ValueError("a paid model needs its price: {input: USD, output: USD} per million")
        return self

    def inapplicable_fields(self, for_missions: bool) -> list[str]:
        """List the fields that are set, but do not apply to this kind of study."""
        others = _RIG_FIELDS if for_missions else _MISSION_FIELDS
        return sorted(n for n in others if getattr(self, n) != Agent.model_fields[n].default)


def as_agent(given: Any, for_missions: bool = False) -> Any:
    """Turn an agent's name, or your own diagnoser or planner, into an Agent."""
    if isinstance(given, str):
        name = choose(given, _PRESETS, "agent")
        return Agent(name=name, **_PRESETS[name])
    if callable(given):
        own: dict[str, Any] = {"planner" if for_missions else "diagnoser": given}
        return Agent(name=getattr(given, "__name__", type(given).__name__), **own)
    return given
