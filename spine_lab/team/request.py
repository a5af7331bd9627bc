"""Checks what a user gives a mission: words or goals, and constraints."""

from collections.abc import Mapping, Sequence
from typing import Any

from spine_lab.adapters.constraints import Constraints
from spine_lab.adapters.robot import Team
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.team import events
from spine_lab.team.conversation import validate_text
from spine_lab.team.generation.description import describe
from spine_lab.team.generation.goal_checks import check_goals
from spine_lab.team.goals import Goals

Given = str | Goals | Mapping[str, Any] | Sequence[Any]
"""A mission in words, or Goals, or the mapping or the list of steps that they are made from."""


def read_request(
    given: Given, constraints: Constraints | Mapping[str, Any] | None, team: Team
) -> events.Began:
    """Return a mission's first event, still without its clock and its map.

    Raises:
        InputError: A field is wrong, or a name is not on the map or in the team.
    """
    robots = {robot.capabilities.name: robot.capabilities for robot in team.robots}
    if not isinstance(constraints, Constraints):
        constraints = files.validate(constraints or {}, Constraints, "constraints")
    constraints = check_goals(Goals(constraints=constraints), team.prior, robots).constraints
    goals = None
    if not isinstance(given, str):
        if not isinstance(given, Goals):
            data = dict(given) if isinstance(given, Mapping) else {"goals": given}
            given = files.validate(data, Goals, "the goals")
        goals = check_goals(given, team.prior, robots, is_typed=True)
        constraints |= goals.constraints
    names = {name for robot in robots.values() for name in (robot.name, robot.platform)}
    if error := next(constraints.errors(team.prior, names), ""):
        raise InputError(f"constraints: {error}")
    return events.Began(
        clock=0,
        text=validate_text(given)
        if isinstance(given, str)
        else describe(goals or given, team.prior, robots),
        graph={},
        robots={name: robot.platform for name, robot in robots.items()},
        flying=[name for name, robot in robots.items() if robot.flies],
        full_batteries_s={n: r.full_battery_s for n, r in robots.items() if r.full_battery_s},
        goals=goals,
        constraints=constraints,
    )
