"""The modelled time of a trial: what each action costs a person, and where a trial is cut off."""

from collections.abc import Iterable
from typing import Any

from pydantic import NonNegativeFloat, PositiveFloat, field_validator

from spine_lab.adapters.operator import VERBS
from spine_lab.engine import files
from spine_lab.engine.errors import choose

LIMIT_S = 2700.0
"""The published trials ended at 45 minutes."""

_SECONDS = dict.fromkeys(VERBS, 50.0) | {
    "inspect": 40.0,
    "edit": 30.0,
    "cycle": 20.0,
    "power_on": 75.0,
    "configure": 90.0,
    "change_supply": 90.0,
    "power_cycle": 120.0,
    "replace": 180.0,
    "restore": 180.0,
    "swap": 270.0,
    "calibrate": 330.0,
    "service": 480.0,
}


class Costs(files.Schema):
    """The seconds that a person is taken to need for each verb, `edit` and `cycle`."""

    seconds: dict[str, NonNegativeFloat] = _SECONDS
    limit_s: PositiveFloat = LIMIT_S
    """Where a trial is cut off."""

    @field_validator("seconds")
    @classmethod
    def _over_the_defaults(cls, given: dict[str, float]) -> dict[str, float]:
        return _SECONDS | {choose(name, _SECONDS, "cost"): value for name, value in given.items()}

    def seconds_for(self, actions: Iterable[str]) -> float:
        """Return the time that a person needs for some actions."""
        return sum(self.seconds.get(name, 0) for name in actions)


def time_scores(success: bool, seconds: float, limit_s: float) -> dict[str, Any]:
    """Return the time scores. A trial that failed, or ran over, is censored at the limit."""
    censored = not success or seconds > limit_s
    return {"success": success, "time_s": limit_s if censored else seconds, "censored": censored}
