"""Skills: what a subtask's `function` names, with how it is validated and carried out."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.robot import Capabilities, Platform, Subtask
from spine_lab.engine.errors import InputError, choose
from spine_lab.team.refinement import acts
from spine_lab.team.refinement.behaviours import INSPECT_S, MAP_S, Outcome, Running
from spine_lab.team.refinement.refiners import Refiner, approach


@dataclass(frozen=True)
class Skill:
    """Something that a robot can do. It goes to the subtask's place, and then acts.

    Attributes:
        description: Tells a planning model what the skill does.
        target: What its subtasks name: a `region`, an `object`, a `point`, or `any` of those.
        duration_s: How long the work there takes.
        platforms: The platforms or robots that have a skill of your own. Empty means all.
        needs_camera: Whether a broken camera disables the skill.
        off_road: Whether it looks for a way where no known road leads.
        by_air: The skill that a UAV uses in its place, for a subtask that is `by_air_too`.
        check: Returns what is wrong with a subtask, or an empty string, before anything moves.
        refine: Chooses the behaviours. With None, the robot's own refiner does.
        act: The work at the place, after `duration_s`. It returns what was found, or an Outcome.
            A generator may yield while it is busy.
    """

    name: str
    description: str = ""
    target: Literal["region", "object", "point", "any"] = "any"
    duration_s: float = 0.0
    platforms: tuple[str, ...] = ()
    needs_camera: bool = False
    off_road: bool = False
    by_air: str = ""
    check: Callable[[Subtask, SemanticGraph], str] = lambda subtask, graph: ""
    refine: Refiner | None = approach
    act: Callable[[Platform, Subtask], str | Outcome | Running] | None = None


def _check_payload(subtask: Subtask, graph: SemanticGraph) -> str:
    return "" if subtask.payload else "it needs a payload"


def _check_charger(subtask: Subtask, graph: SemanticGraph) -> str:
    chargers = graph.charger_regions()
    is_there = graph.resolve(subtask.node) in chargers
    return "" if is_there else f"{subtask.node} has no charger; {' and '.join(chargers)} has"


_BUILT_IN = (
    Skill("ugv_navigate", "Follows known roads to a region.", "region", refine=None),
    Skill(
        "ugv_inspect", "Asks the camera about an object.", "object", INSPECT_S + 3,
        needs_camera=True, refine=None,
    ),
    Skill(
        "ugv_map_region", "Looks round a region, and at its roads.", "region", MAP_S,
        needs_camera=True, by_air="uav_map", refine=None,
    ),
    Skill(
        "ugv_explore_to_coord", "Crosses open ground to a point, and looks round.", "point", MAP_S,
        needs_camera=True, off_road=True, by_air="uav_explore_to", refine=None,
    ),
    Skill(
        "explore_to_node", "Crosses open ground to a region.", "region", MAP_S,
        off_road=True, refine=None,
    ),
    Skill(
        "uav_map", "Looks at a region from the air.", "region", MAP_S,
        needs_camera=True, refine=None,
    ),
    Skill(
        "uav_explore_to", "Looks at a point from the air.", "point", MAP_S,
        needs_camera=True, refine=None,
    ),
    Skill("pick_up", "Takes a payload on board.", "any", 10, check=_check_payload, act=acts.load),
    Skill("put_down", "Leaves a payload there.", "any", 10, check=_check_payload, act=acts.unload),
    Skill("recharge", "Fills the battery.", "region", check=_check_charger, act=acts.charge),
)  # fmt: skip

SKILLS: Mapping[str, Skill] = {skill.name: skill for skill in _BUILT_IN}


def with_built_in(own: Iterable[Skill]) -> dict[str, Skill]:
    """Return the built-in skills and your own, by name."""
    skills = dict(SKILLS)
    for skill in own:
        if not isinstance(skill, Skill):
            raise InputError(f"expected a Skill, not {skill!r:.80}")
        if skills.setdefault(skill.name, skill) is not skill:
            raise InputError(f"there is more than one skill named {skill.name!r}")
    return skills


def equip(robot: Capabilities, own: Iterable[Skill]) -> Capabilities:
    """Return a robot with those of your own skills that are for it.

    Raises:
        InputError: Its platform's entry has a skill that is neither built in nor your own.
    """
    skills = with_built_in(own)
    listed = [choose(name, skills, f"skill of {robot.name}") for name in robot.functions]
    added = (skill for name, skill in skills.items() if name not in SKILLS)
    names = (s.name for s in added if not s.platforms or robot.is_among(s.platforms))
    return robot.model_copy(update={"functions": tuple(dict.fromkeys((*listed, *names)))})
