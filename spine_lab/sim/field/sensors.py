"""One robot's simulated sensors: a laser for walls, terrain sensing, and an object detector."""

import math
import random
from collections.abc import Collection, Iterator

import numpy as np

from spine_lab.adapters.graph import Point
from spine_lab.adapters.platforms import PlatformSpec
from spine_lab.adapters.robot import Track
from spine_lab.adapters.terrain import TERRAIN_PATCH
from spine_lab.adapters.vocabulary import detectable
from spine_lab.sim.field.costmap import Costmap
from spine_lab.sim.field.physics import FieldPhysics
from spine_lab.sim.field.world import FieldWorld, WorldObject
from spine_lab.sim.physics.engine import Array

LOOK_RANGE, NOISE = 9.0, 0.25
"""Metres. The noise is the standard deviation of a detection's position, on each axis."""

MISS_RATE, PHANTOM_CONFIDENCE = 0.2, 0.5
"""The chance that a frame misses a visible object, and a false detection's confidence."""


def scan_directions(count: int) -> Array:
    """Return `count` horizontal unit vectors, evenly spaced around the circle."""
    angles = np.arange(count) * math.tau / count
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])


def _reported_as(obj: WorldObject, labels: Collection[str]) -> str | None:
    """Return the label under which an object is found, if any.

    As an open-vocabulary detector would, it finds a traffic cone as a `cone`, and a cone whose
    material is plastic as a `plastic cone`.
    """
    if detectable(obj.label, labels):
        return obj.label
    *others, noun = obj.label.split() or [""]
    words = {*others, *" ".join(obj.attributes.values()).lower().split()}
    for label in sorted(labels, key=lambda label: (-len(label), label)):
        modifiers, _, head = label.rpartition(" ")
        if words.issuperset(modifiers.split()) and detectable(noun, [head]):
            return label
    return None


class Sensors:
    """Fills a costmap, and tracks the objects that have one of its `labels`."""

    def __init__(
        self, world: FieldWorld, physics: FieldPhysics, spec: PlatformSpec, rng: random.Random
    ) -> None:
        self._world, self._physics, self._spec, self._rng = world, physics, spec, rng
        self.costmap = Costmap(world.ground(spec))
        self.labels: set[str] = set()
        self._places, self._moves = np.empty((0, 2)), -1
        self._tracked: dict[int, float] = {}
        self._patches = {
            world.prior[region]["coords"]: kind
            for region, kind in world.terrain.items()
            if kind not in spec.crosses + spec.needs
        }

    def scan(self, at: Point, rays: Array) -> bool:
        """Add the walls and terrain in range to the costmap, and return whether any was new."""
        distances = self._physics.cast(at, rays, self._spec.lidar_range)
        hit = distances < np.inf
        is_new = self.costmap.mark_hits(at + rays[hit, :2] * distances[hit, None])
        for x, y in [
            centre for centre in self._patches if math.dist(centre, at) < self._spec.lidar_range
        ]:
            span = range(-round(TERRAIN_PATCH / 2), round(TERRAIN_PATCH / 2) + 1)
            patch = ((round(x) + dx, round(y) + dy) for dx in span for dy in span)
            is_new |= self.costmap.mark(patch, self._patches.pop((x, y)))
        return is_new

    def detect(self, at: Point) -> Iterator[Track]:
        """Take one frame, and yield the tracks that are new or clearly more confident."""
        for number, obj, distance in self._near(at, self._spec.camera_range):
            confidence = 0.95 - 0.3 * distance / self._spec.camera_range
            confidence = PHANTOM_CONFIDENCE if obj.is_phantom else round(confidence, 2)
            is_update = confidence > self._tracked.get(number, 0) + 0.15
            label = is_update and _reported_as(obj, self.labels)
            if label and self._is_in_view(at, obj) and self._rng.random() > MISS_RATE:
                self._tracked[number] = confidence
                x, y = (round(self._rng.gauss(value, NOISE), 1) for value in obj.at)
                yield Track(number, label, (x, y), confidence)

    def look(self, at: Point, toward: Point, label: str) -> WorldObject | None:
        """Return the real object with a label that is visible near `toward`, if any."""
        seen = [
            obj
            for _, obj, _ in self._near(at, LOOK_RANGE)
            if _reported_as(obj, [label]) and not obj.is_phantom and self._is_in_view(at, obj)
        ]
        nearest = min(seen, key=lambda obj: math.dist(obj.at, toward), default=None)
        return nearest if nearest and math.dist(nearest.at, toward) < 3 else None

    def _near(self, at: Point, reach: float) -> Iterator[tuple[int, WorldObject, float]]:
        objects = self._world.objects
        if self._moves != self._world.moves:
            self._places = np.array([obj.at for obj in objects]).reshape(-1, 2)
            self._moves = self._world.moves
        distances = np.hypot(*(self._places - at).T)
        for number in np.flatnonzero(distances < reach).tolist():
            if not objects[number].is_carried:
                yield number, objects[number], float(distances[number])

    def _is_in_view(self, at: Point, obj: WorldObject) -> bool:
        distance = math.dist(at, obj.at)
        if self._spec.flies or distance < 0.1:
            return True
        ray = np.array([[*np.subtract(obj.at, at) / distance, 0]])
        return bool(self._physics.cast(at, ray, distance)[0] == np.inf)
