"""Faults in the field. Those of the world are there from the start; a robot's come at `at_s`."""

import math
from functools import cache

from pydantic import NonNegativeFloat, field_validator

from spine_lab.engine import files
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.faults import catalogue
from spine_lab.sim.field.world import Box, FieldWorld, Thing

BARRIER, DISPLACEMENT = 24.0, 14.0
"""Metres: the length of what lies across a blocked road, and how far a misplaced object is off."""

OF_THE_WORLD = ("blocked_road", "wrong_prior", "false_detection")
OF_A_ROBOT = ("stuck", "dead", "blind_camera", "lost_link", "flat_battery")
"""What no repair can help."""

RIG = "rover"
"""What a ground robot has on board. Each of its faults is a fault in the field too."""


@cache
def _kinds() -> list[str]:
    return [*OF_THE_WORLD, *OF_A_ROBOT, *dict.fromkeys(fault.kind for fault in catalogue(RIG))]


class FieldFault(files.Schema):
    """The `target` is two regions, an object, a label and a region, a robot, or it and a part."""

    kind: str
    target: str
    at_s: NonNegativeFloat = 0
    for_s: NonNegativeFloat | None = None
    """How long a lost link stays lost. By default it never comes back."""

    @field_validator("kind")
    @classmethod
    def _known(cls, kind: str) -> str:
        return choose(kind, _kinds(), "kind")


def spoil(world: FieldWorld, fault: FieldFault) -> None:
    """Make a world differ from its prior map."""
    words, regions = fault.target.replace(",", " ").split(), world.prior.names("region")
    if fault.kind == "wrong_prior":
        name = choose(fault.target, world.prior.names("object"), "object")
        thing = next(thing for thing in world.things if thing.name == name)
        x, y = world.prior[world.prior.region_of(name)]["coords"]
        share = DISPLACEMENT / (math.dist(thing.at, (x, y)) or 1)
        thing.at = thing.at[0] + (x - thing.at[0]) * share, thing.at[1] + (y - thing.at[1]) * share
    elif len(words) != 2:
        raise InputError(f"{fault.kind} needs two words as its target, not {fault.target!r}")
    elif fault.kind == "false_detection":
        x, y = world.prior[choose(words[1], regions, "region")]["coords"]
        world.things.append(Thing(words[0], (x - 4, y - 4), is_phantom=True))
    else:
        one, other = sorted(choose(word, regions, "region") for word in words)
        if not world.prior.graph.has_edge(one, other):
            raise InputError(f"there is no road between {one} and {other}")
        (ax, ay), (bx, by) = world.prior[one]["coords"], world.prior[other]["coords"]
        across = math.atan2(by - ay, bx - ax) + math.pi / 2
        world.obstacles.append(Box((ax + bx) / 2, (ay + by) / 2, BARRIER, 1.0, across))
        world.blocked.append((one, other))
