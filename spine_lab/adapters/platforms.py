"""Platforms: the kinds of robot, each an entry in a YAML file. Lengths are in metres."""

import functools
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from spine_lab.adapters.robot import Capabilities
from spine_lab.adapters.short_forms import Names, Seconds
from spine_lab.engine import files
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import InputError, choose

MAX_ROBOTS, MAX_PLATFORMS = 50, 200


class PlatformSpec(files.Schema):
    """One platform. The coordinator, the twin and the real robot all go by it."""

    speed: float = Field(ge=0.01, le=50)
    """Metres a second."""
    skills: Names = Field(min_length=1)
    radius: float = Field(default=0.4, gt=0, le=5)
    altitude: float = Field(default=0.4, gt=0, le=1000)
    """A platform that travels above 1 m flies."""
    crosses: Names = ()
    """The terrains that it can cross, besides plain ground."""
    needs: Names = ()
    """The terrains that it cannot leave, such as a boat's water."""
    camera_range: float = Field(default=15, gt=0, le=1000)
    lidar_range: float = Field(default=30, ge=2, le=200)
    battery_s: Seconds = Field(default=3600, gt=0)
    """How long it travels on a full battery."""
    recharge_s: Seconds = Field(default=900, gt=0)
    """How long a charger takes to fill its battery from empty."""
    radio_factor: float = Field(default=1, gt=0)
    """Scales the site's radio range."""
    capacity: int = Field(default=1, ge=0)
    """How many payloads it can carry."""
    drive: str = "nav2"
    """The real robot's drive back end: an entry point in the group `spine_lab.drives`."""
    aliases: Names = ()
    """Other words for it in a mission, such as `robot dog`."""
    labels: Names = ()
    """What its detector looks for when it maps, beside the usual labels: any words."""

    @field_validator("crosses", "needs", "skills", "aliases", "labels")
    @classmethod
    def _lower_case(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name.lower() for name in names)

    @model_validator(mode="after")
    def _check_needs(self) -> Self:
        if self.needs and self.flies:
            raise ValueError("a platform with an altitude above 1 m flies, and needs no terrain")
        return self

    @property
    def flies(self) -> bool:
        """Whether it travels above walls and terrain."""
        return self.altitude > 1


Platforms = Mapping[str, PlatformSpec]


class _PlatformFile(files.Versioned):
    platforms: dict[str, Any]


@functools.cache
def shipped_platforms() -> Platforms:
    """Return the platforms of hardware/team/platforms.yaml."""
    path = shipped("hardware", "team", "platforms.yaml")
    return _read_entries(files.load(path, _PlatformFile).platforms, {}, path)


def load_platforms(
    source: str | Path | Mapping[str, Any], where: object = "platforms"
) -> Platforms:
    """Return the shipped platforms and the user's, from a file or from its entries.

    An entry with a shipped one's name replaces it. `where` names the entries' source in an error.
    """
    if not isinstance(source, Mapping):
        source, where = files.load(Path(source), _PlatformFile).platforms, source
    return _read_entries(source, shipped_platforms(), where)


def _read_entries(entries: Mapping[str, Any], known: Platforms, where: object) -> Platforms:
    if len(entries) > MAX_PLATFORMS:
        raise InputError(f"{where}: more than the limit of {MAX_PLATFORMS} platforms")
    platforms = dict(known)
    for name, entry in entries.items():
        source = f"{where}: platform {name[:80]}"
        if not re.fullmatch(r"[^\W\d_][\w-]{0,39}", name):
            raise InputError(f"{source}: a name is one word of letters, digits, _ and -")
        if isinstance(entry, dict):
            entry = {str(key).lower(): value for key, value in entry.items()}
            if like := entry.pop("like", None):
                try:
                    base = platforms[choose(str(like), platforms, "platform")]
                except InputError as error:
                    raise InputError(f"{source}: like: {error}") from None
                entry = base.model_dump() | entry
        platforms[name.lower()] = files.validate(entry, PlatformSpec, source)
    return platforms


def make_team(
    robots: Sequence[str | tuple[str, ...]],
    radio_range: float = math.inf,
    platforms: Platforms | None = None,
) -> list[Capabilities]:
    """Return a team from platforms, which get numbered names, or from (name, platform, start).

    The start may be left out.
    """
    platforms = platforms or shipped_platforms()
    if not 1 <= len(robots) <= MAX_ROBOTS:
        raise InputError(f"a team has 1 to {MAX_ROBOTS} robots, of: {', '.join(platforms)}")
    counts: Counter[str] = Counter()
    team: dict[str, Capabilities] = {}
    for robot in robots:
        given_name, platform_name, *start = ("", robot) if isinstance(robot, str) else robot
        try:
            counts[platform := choose(platform_name, platforms, "robot")] += 1
        except InputError as error:
            raise InputError(f"{error}; or add it under `platforms` in a team file") from None
        spec, name = platforms[platform], given_name or f"{platform}_{counts[platform]}"
        if name in team:
            raise InputError(f"there is more than one robot named {name!r}")
        team[name] = Capabilities(
            name=name,
            platform=platform,
            speed=spec.speed,
            functions=spec.skills,
            crosses=frozenset(spec.crosses + spec.needs),
            needs=frozenset(spec.needs),
            radius=spec.radius,
            flies=spec.flies,
            capacity=spec.capacity,
            full_battery_s=spec.battery_s,
            charge_s=spec.recharge_s,
            sensor_range=spec.camera_range,
            radio_range=spec.radio_factor * radio_range if radio_range < math.inf else None,
            start="".join(start),
            aliases=spec.aliases,
            labels=spec.labels,
        )
    return list(team.values())
