"""A mission as typed data. Users write it in Python or YAML; the reader and models produce it."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from spine_lab.adapters.constraints import Constraints
from spine_lab.adapters.short_forms import Names, Places, Seconds, as_list, renamed
from spine_lab.adapters.short_forms import Place as Place
from spine_lab.adapters.vocabulary import split_label
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.engine.files import Schema

VERBS = (
    *("go", "return", "map", "inspect", "find", "count", "check_roads"),
    *("relay", "wait", "patrol", "deliver", "meet", "recharge"),
)

MAX_LAPS, MAX_VALUES, MAX_DEPTH = 100, 20_000, 40
"""The most laps of a patrol, and the most values and levels of nesting in a file."""

_WHICH = r"(?:(an?|any)|(?:the )?(?:(nearest|closest)|(f[au]rthest))|(the)) "
_GOAL_ALIASES = {"by": "by_s", "not_before": "not_before_s", "for": "seconds", "robot": "robots"}
_GOAL_ALIASES |= {"object": "objects", "except": "except_for", "from": "source", "to": "at"}


class Objects(Schema):
    """Selects objects by label, quality and place, such as all red cars at the depot."""

    label: str
    qualities: Names = ()
    not_qualities: Names = ()
    regions: Places = ()
    """Where to look: nodes, or points. Empty means everywhere."""
    except_for: Names = ()
    """Objects and regions that are left out."""
    which: Literal["all", "any", "the", "nearest", "farthest"] = "all"
    """`any` stops at the first. `the` expects one, and the answer covers each if there are more."""
    distance_from: Place | None = None
    """For `nearest` and `farthest`. By default, where the robots that may do it are."""

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, data: Any) -> Any:
        """Read `red cars`, `a red car`, `the red car` or `the nearest red car`."""
        if not isinstance(data, str):
            return renamed(data, {"except": "except_for"}) if isinstance(data, dict) else data
        text, which = " ".join(data.lower().split()), "all"
        if opening := re.match(_WHICH, text):
            which = ("any", "nearest", "farthest", "the")[(opening.lastindex or 1) - 1]
            text = text[opening.end() :]
        noun, qualities, negated = split_label(text)
        if which == "the" and re.search("(?:[^su]s|people)$", text):
            which = "all"
        return {"label": noun, "qualities": qualities, "not_qualities": negated, "which": which}


class Goal(Schema):
    """One thing to do. These are the values of `do`, each with the fields that it takes.

    - `go` (`at` or `objects`): reach each place.
    - `return` (`at`): the same at the end, for each robot that has done something.
    - `map` (`at`): look round there. With no place, everywhere.
    - `inspect` (`at` or `objects`; `question`, `quality`): look closely.
    - `find`, `count` (`objects`): search.
    - `check_roads` (`at`): the way between two places, the way to one, or all roads.
    - `relay` (`at`): stay there as a radio relay.
    - `wait` (`seconds`, `at`): stay for a time. With no place, where the robot is.
    - `patrol` (`at`; `laps` or `seconds`): one robot goes round the places in order, and back.
    - `deliver` (`payload`, `source`; `at` or `objects`): fetch something, and bring it there.
    - `meet` (`at`, `robots`): all of them are there at one time.
    - `recharge` (`robots`): go to a charger, and fill the battery.

    Any other name is a skill that the user has added.
    """

    do: str
    at: Places = ()
    objects: Objects | None = None
    except_for: Names = ()
    """Regions to skip when `map` has no place."""
    question: str = ""
    """A question for the inspection to answer, in words."""
    quality: str = ""
    """Such as `open`. With it, the answer starts with yes or no."""
    yes_or_no: bool = False
    """For `find`: whether the answer starts by saying if there is any."""
    robots: Names = ()
    """The robots or platforms that can be used, including for inspections. Empty means any."""
    not_robots: Names = ()
    who: Literal["any", "each", "nearest", "farthest"] = "any"
    """Which of those robots does it."""
    not_before_s: Seconds = Field(default=0, ge=0)
    by_s: Seconds | None = Field(default=None, gt=0)
    """The deadline, in seconds from the start of the mission."""
    priority: int = 0
    """A robot does a higher one first."""
    seconds: Seconds = Field(default=0, ge=0)
    laps: int = Field(default=1, ge=1, le=MAX_LAPS)
    payload: str = ""
    source: Place | None = None
    """Where the payload is. By default, where the graph has it, or else where the team started."""

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, data: Any) -> Any:
        return renamed(data, _GOAL_ALIASES) if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _check_window(self) -> Self:
        if self.by_s is not None and self.by_s <= self.not_before_s:
            raise InputError(f"it is to end by {self.by_s:g} s, before it may start")
        return self


class InOrder(Schema):
    """Steps that run in sequence: each starts when the previous one ends."""

    in_order: "Steps"


class AtOnce(Schema):
    """Steps that may run at the same time, or in any order."""

    at_once: "Steps"


class If(Schema):
    """Runs the goal `test`, and then `then` if it was true, or else `otherwise`.

    The test is true if it finds an object, the goal's `quality`, or a blocked road.
    """

    test: Goal
    then: "Steps" = ()
    otherwise: "Steps" = ()

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, data: Any) -> Any:
        return (
            renamed(data, {"if": "test", "else": "otherwise"}) if isinstance(data, dict) else data
        )


Step = Goal | InOrder | AtOnce | If

_STEP_KEYS: dict[str, type[Step]] = {"do": Goal, "in_order": InOrder, "at_once": AtOnce}
_STEP_KEYS |= {"if": If, "test": If}


def _step(data: Any) -> Step:
    """Validate a step as the one kind that its keys show, so that an error is about that kind."""
    if isinstance(data, Step):
        return data
    fields = renamed(data, {}) if isinstance(data, dict) else {}
    for key, kind in _STEP_KEYS.items():
        if key in fields:
            return kind.model_validate(fields)
    raise InputError(
        "a step is a mapping with `do`, `in_order`, `at_once` or `if`, such as "
        f"{{do: go, at: gym}}, not {data!r:.80}"
    )


Steps = Annotated[tuple[Annotated[Step, BeforeValidator(_step)], ...], BeforeValidator(as_list)]


class Goals(Schema):
    """A mission as data: its `goals`, which can run at the same time, and its `constraints`."""

    goals: Steps = ()
    constraints: Constraints = Constraints()

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, data: Any) -> Any:
        """Take `in_order` in place of `goals`, and the constraints beside it."""
        if not isinstance(data, dict):
            return data
        fields = renamed(data, {"deadline": "deadline_s"})
        if "in_order" in fields and "goals" not in fields:
            fields["goals"] = InOrder.model_validate({"in_order": fields.pop("in_order")})
        beside = {key: fields.pop(key) for key in Constraints.model_fields if key in fields}
        if beside and fields.setdefault("constraints", beside) is not beside:
            raise InputError(f"put {min(beside)} under `constraints`, with the others")
        return fields


class _GoalsFile(Goals, files.Stored):
    """A goals file, which may state its format."""


def load_goals(path: str | Path) -> Goals:
    """Read goals from a YAML or JSON file. A file that is only a list is the list of `goals`.

    Raises:
        InputError: The message names the file, the field, and what would be right.
    """
    data = files.load_data(Path(path))
    level, total = [data], 0
    for _ in range(MAX_DEPTH):
        lists = [
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        ]
        if (total := total + sum(map(len, lists))) > MAX_VALUES:
            raise InputError(f"{path}: it has more than {MAX_VALUES:,} values")
        level = [value for values in lists for value in values]
    if level:
        raise InputError(f"{path}: it is nested more than {MAX_DEPTH} deep")
    read = files.validate({"goals": data} if isinstance(data, list) else data, _GoalsFile, path)
    if not read.goals:
        raise InputError(f"{path}: it has no `goals`")
    return Goals(goals=read.goals, constraints=read.constraints)
