"""Faults in the field. World faults exist from the start; a robot's begin at `at_s`."""

import math
from functools import cache

from pydantic import NonNegativeFloat, field_validator

from spine_lab.engine import files
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.field.world import Box, FieldWorld, WorldObject

BARRIER, DISPLACEMENT = 24.0, 14.0
"""Metres: the length of a road barrier, and how far a misplaced object is moved."""

WORLD_FAULTS = ("blocked_road", "wrong_prior", "false_detection")
ROBOT_FAULTS = ("stuck", "dead", "blind_camera", "lost_link", "flat_battery", "low_battery")
"""Faults of a robot that no repair can fix."""

RIG = "rover"
"""The rig on board each ground robot. Each of its faults is also a field fault."""


@cache
def _kinds() -> list[str]:
    from spine_lab.sim.faults import catalogue  # It brings in every device's twin.

    return [*WORLD_FAULTS, *ROBOT_FAULTS, *dict.fromkeys(fault.kind for fault in catalogue(RIG))]


class FieldFault(files.Schema):
    """A fault to inject into a field twin.

    By `kind`, the `target` is two regions, an object, a label and a region, a robot, or a robot and
    one of its parts.
    """

    kind: str
    target: str
    at_s: NonNegativeFloat = 0
    for_s: NonNegativeFloat | None = None
    """Seconds that a lost link stays down, by default for good; or that a low battery lasts."""

    @field_validator("kind")
    @classmethod
    def _known(cls, kind: str) -> str:
        return choose(kind, _kinds(), "kind")


def apply_fault(world: FieldWorld, fault: FieldFault) -> None:
    """Apply one of the WORLD_FAULTS, so that the world differs from its prior map."""
    words, regions = fault.target.replace(",", " ").split(), world.prior.names("region")
    if fault.kind == "wrong_prior":
        name = choose(fault.target, world.prior.names("object"), "object")
        obj = next(obj for obj in world.objects if obj.name == name)
        x, y = world.prior[world.prior.region_of(name)]["coords"]
        share = DISPLACEMENT / (math.dist(obj.at, (x, y)) or 1)
        obj.at = obj.at[0] + (x - obj.at[0]) * share, obj.at[1] + (y - obj.at[1]) * share
    elif len(words) != 2:
        raise InputError(f"{fault.kind} needs two words as its target, not {fault.target!r}")
    elif fault.kind == "false_detection":
        x, y = world.prior[choose(words[1], regions, "region")]["coords"]
        world.objects.append(WorldObject(words[0], (x - 4, y - 4), is_phantom=True))
    else:
        one, other = sorted(choose(word, regions, "region") for word in words)
        if not world.prior.graph.has_edge(one, other):
            raise InputError(f"there is no road between {one} and {other}")
        (ax, ay), (bx, by) = world.prior[one]["coords"], world.prior[other]["coords"]
        across = math.atan2(by - ay, bx - ax) + math.pi / 2
        world.obstacles.append(Box((ax + bx) / 2, (ay + by) / 2, BARRIER, 1.0, across))
        world.blocked.append((one, other))
