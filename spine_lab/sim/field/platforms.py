"""The kinds of robot. Their functions are SPINE-HT's; their figures are estimates."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spine_lab.adapters.robot import FUNCTIONS, Capabilities, Function
from spine_lab.engine.errors import InputError, choose

MAX_ROBOTS = 50

_GROUND, _AIR = FUNCTIONS[:5], FUNCTIONS[5:]


class Build(NamedTuple):
    """Lengths in metres, times in seconds. `radio` multiplies the world's radio range."""

    speed: float
    radius: float
    crosses: tuple[str, ...]
    functions: tuple[Function, ...]
    sees: float
    battery_s: float
    radio: float
    altitude: float = 0.4


BUILDS = {
    "jackal": Build(1.4, 0.3, (), _GROUND, 15, 14_400, 1.2),
    "husky": Build(
        1.0, 0.45, ("mud",), tuple(f for f in _GROUND if f != "ugv_inspect"), 15, 10_800, 1
    ),
    "spot": Build(1.6, 0.4, ("stairs",), _GROUND, 15, 5_400, 1),
    "uav": Build(6.0, 0.4, ("mud", "stairs", "water"), _AIR, 25, 1_500, 1.5, altitude=30),
}


def muster(robots: Sequence[str | tuple[str, str]]) -> list[Capabilities]:
    """Return a team from platforms, which get numbered names, or from (name, platform) pairs."""
    if not 1 <= len(robots) <= MAX_ROBOTS:
        raise InputError(f"a team has 1 to {MAX_ROBOTS} robots, of: {', '.join(BUILDS)}")
    counts: Counter[str] = Counter()
    team: dict[str, Capabilities] = {}
    for robot in robots:
        given, written = ("", robot) if isinstance(robot, str) else robot
        counts[platform := choose(written, BUILDS, "robot")] += 1
        build, name = BUILDS[platform], given or f"{platform}_{counts[platform]}"
        if name in team:
            raise InputError(f"there is more than one robot named {name!r}")
        team[name] = Capabilities(
            name=name,
            platform=platform,
            speed=build.speed,
            functions=build.functions,
            crosses=frozenset(build.crosses),
            flies=build.altitude > 1,
        )
    return list(team.values())
