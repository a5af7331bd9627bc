"""What one robot senses of a world: walls by laser, difficult ground, and objects by camera."""

import math
import random
from collections.abc import Iterator

import numpy as np

from spine_lab.adapters.graph import OBSTACLE, Point
from spine_lab.adapters.robot import Track
from spine_lab.sim.field.costmap import Costmap
from spine_lab.sim.field.physics import FieldPhysics
from spine_lab.sim.field.platforms import Build
from spine_lab.sim.field.world import PATCH, FieldWorld, Thing
from spine_lab.sim.physics.engine import Array

LASER_RANGE, LOOK_RANGE, NOISE = 30.0, 9.0, 0.25
"""Metres. The noise is the standard deviation of a detection's position, on each axis."""

MISSED, PHANTOM_CONFIDENCE = 0.2, 0.5
"""The chance that a frame misses an object in view, and how sure a false detection is."""


def fan(count: int) -> Array:
    """Return level unit rays all round."""
    angles = np.arange(count) * math.tau / count
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])


class Sensors:
    """Fills a costmap, and follows the objects that have one of its `labels`."""

    def __init__(
        self, world: FieldWorld, physics: FieldPhysics, build: Build, rng: random.Random
    ) -> None:
        self._world, self._physics, self._build, self._rng = world, physics, build, rng
        self.costmap = Costmap()
        self.labels: set[str] = set()
        self._places = np.array([thing.at for thing in world.things]).reshape(-1, 2)
        self._tracked: dict[int, float] = {}
        self._patches = {
            world.prior[region]["coords"]: kind
            for region, kind in world.terrain.items()
            if kind not in build.crosses
        }

    def scan(self, at: Point, rays: Array) -> bool:
        """Add the walls and the ground that are in range to the costmap; say if any was new."""
        distances = self._physics.cast(at, rays, LASER_RANGE)
        hit = distances < np.inf
        cells = (at + rays[hit, :2] * distances[hit, None]).round().astype(int).tolist()
        is_new = self.costmap.mark(map(tuple, cells), OBSTACLE)
        for x, y in [centre for centre in self._patches if math.dist(centre, at) < LASER_RANGE]:
            span = range(-round(PATCH / 2), round(PATCH / 2) + 1)
            patch = ((round(x) + dx, round(y) + dy) for dx in span for dy in span)
            is_new |= self.costmap.mark(patch, self._patches.pop((x, y)))
        return is_new

    def detect(self, at: Point) -> Iterator[Track]:
        """Take one frame, and yield the tracks that are new or clearly surer."""
        for number, thing, distance in self._near(at, self._build.sees):
            confidence = 0.95 - 0.3 * distance / self._build.sees
            confidence = PHANTOM_CONFIDENCE if thing.is_phantom else round(confidence, 2)
            is_news = (
                thing.label in self.labels and confidence > self._tracked.get(number, 0) + 0.15
            )
            if is_news and self._is_in_view(at, thing) and self._rng.random() > MISSED:
                self._tracked[number] = confidence
                x, y = (round(self._rng.gauss(value, NOISE), 1) for value in thing.at)
                yield Track(number, thing.label, (x, y), confidence)

    def look(self, at: Point, toward: Point, label: str) -> Thing | None:
        """Return the real object of some kind that is seen at a point."""
        seen = [
            thing
            for _, thing, _ in self._near(at, LOOK_RANGE)
            if thing.label == label and not thing.is_phantom and self._is_in_view(at, thing)
        ]
        nearest = min(seen, key=lambda thing: math.dist(thing.at, toward), default=None)
        return nearest if nearest and math.dist(nearest.at, toward) < 3 else None

    def _near(self, at: Point, reach: float) -> Iterator[tuple[int, Thing, float]]:
        distances = np.hypot(*(self._places - at).T)
        for number in np.flatnonzero(distances < reach).tolist():
            yield number, self._world.things[number], float(distances[number])

    def _is_in_view(self, at: Point, thing: Thing) -> bool:
        if self._build.altitude > 1 or (distance := math.dist(at, thing.at)) < 0.1:
            return True
        ray = np.array([[*np.subtract(thing.at, at) / distance, 0]])
        return bool(self._physics.cast(at, ray, distance)[0] == np.inf)
