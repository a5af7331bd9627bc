"""The Platform of a simulated robot."""

import math
from collections.abc import Callable, Sequence

from shapely.geometry.base import BaseGeometry

from spine_lab.adapters.graph import Point
from spine_lab.adapters.grid import Grid
from spine_lab.adapters.platforms import PlatformSpec
from spine_lab.adapters.robot import NOT_SEEN, ROAD_SIGHT, BrokenDown, Track
from spine_lab.sim.field.cargo import Cargo
from spine_lab.sim.field.sensors import Sensors, scan_directions

GOAL_TOLERANCE, LOOSE_TOLERANCE = 0.5, 2.0
"""Metres from a goal that count as arrival. The loose one applies if the robot is held up."""

STUCK_TIMEOUT_S = 20.0
"""A robot that has moved less than a metre in this long is stuck."""

CHARGER_REACH = 4.0
"""Metres from a charger within which a robot can charge."""

_DRIVING_SCAN, _MAPPING_SCAN = scan_directions(64), scan_directions(256)


class SimulatedBody:
    """Plans on its own costmap, and steers. The Field moves it, and sets `at` and its faults."""

    def __init__(
        self,
        name: str,
        spec: PlatformSpec,
        sensors: Sensors,
        at: Point,
        now: Callable[[], float],
        cargo: Cargo,
        chargers: Sequence[Point],
    ) -> None:
        self._name, self._cargo, self._chargers = name, cargo, chargers
        self._charged_at: float | None = None
        self.spec, self._sensors, self.at, self.now = spec, sensors, at, now
        self.charge_s = float(spec.battery_s)
        self.is_stuck = self.is_blind = False
        self.looked_at: list[tuple[float, str]] = []
        self._flies = spec.flies
        self._status, self._tracks = "arrived", list[Track]()
        self._path: list[Point] = []
        self._origin, self._leeway = at, 0.0
        self._last_moved = (0.0, at)

    def position(self) -> Point:
        return self.at

    def battery_s(self) -> float:
        return self.charge_s

    def navigate(self, goal: Point, leeway: float) -> None:
        self._origin, self._leeway, self._last_moved = self.at, leeway, (self.now(), self.at)
        self._status, self._path = "moving", [goal]
        self._plan()

    def face(self, point: Point) -> None:
        """Stop. The simulated camera sees in all directions, so there is no need to turn."""
        self.cancel()

    def progress(self) -> str:
        if self._status == "moving" and self.charge_s <= 0:
            raise BrokenDown("drive", "its battery is flat")
        if self._status == "moving" and self.now() > self._last_moved[0] + STUCK_TIMEOUT_S:
            raise BrokenDown("drive", "it is stuck")
        return self._status

    def cancel(self) -> None:
        self._status, self._path, self._charged_at = "arrived", [], None

    def avoid(self, shape: BaseGeometry | None) -> None:
        self._sensors.costmap.avoid(shape)

    def load(self, payload: str, carrier: str) -> str:
        return self._cargo.load(self._name, self.spec.capacity, payload, carrier)

    def unload(self, payload: str) -> str:
        return self._cargo.unload(self._name, payload)

    def charge(self) -> str:
        if all(math.dist(self.at, charger) > CHARGER_REACH for charger in self._chargers):
            return "there is no charger there"
        seconds = 0 if self._charged_at is None else self.now() - self._charged_at
        full_s, self._charged_at = self.spec.battery_s, self.now()
        self.charge_s = min(full_s, self.charge_s + seconds * full_s / self.spec.recharge_s)
        return "full" if self.charge_s == full_s else "charging"

    def map(self, toward: Sequence[Point], leeway: float) -> list[str | None]:
        self._require_camera()
        for _ in range(5):
            self._tracks += self._sensors.detect(self.at)
        self._sensors.scan(self.at, _MAPPING_SCAN)
        costmap = self._sensors.costmap
        plans = (costmap.plan_through(self.at, point, self.at, leeway) for point in toward)
        lengths = (min(math.dist(self.at, point), ROAD_SIGHT) for point in toward)
        free = (None if length <= self.spec.lidar_range else NOT_SEEN for length in lengths)
        return [p if isinstance(p, str) else other for p, other in zip(plans, free, strict=True)]

    def costmap(self) -> Grid | None:
        return (
            None
            if self._flies
            else self._sensors.costmap.local_grid(self.at, round(self.spec.lidar_range))
        )

    def set_labels(self, labels: Sequence[str]) -> None:
        self._sensors.labels = set(labels)

    def tracks(self) -> list[Track]:
        tracks, self._tracks = self._tracks, []
        return tracks

    def look(self, at: Point, label: str, question: str) -> str | None:
        """Give all of an object's attributes, whatever the question: there is no vision model."""
        self._require_camera()
        if (obj := self._sensors.look(self.at, at, label)) is None:
            return None
        self.looked_at.append((self.now(), obj.name))
        return ", ".join(f"{k}: {v}" for k, v in obj.attributes.items() if v) or "nothing of note"

    def sense(self) -> None:
        """While moving, take a frame and a scan, and replan if the path is now blocked."""
        if not self._path:
            return
        if not self.is_blind:
            self._tracks += self._sensors.detect(self.at)
        has_new_obstacle = not self._flies and self._sensors.scan(self.at, _DRIVING_SCAN)
        is_held_up = self.now() > self._last_moved[0] + 3  # It may have been pushed off its path.
        if (has_new_obstacle or is_held_up) and not self._sensors.costmap.is_clear(
            [self.at, *self._path]
        ):
            self._plan()

    def steer(self, others: Sequence[Point], seconds: float) -> Point:
        """Return the velocity for the next `seconds`. It passes another robot on the right."""
        if not self._path or self.charge_s <= 0:
            return 0.0, 0.0
        self.charge_s = max(0.0, self.charge_s - seconds)
        if math.dist(self.at, self._last_moved[1]) > 1:
            self._last_moved = self.now(), self.at
        while len(self._path) > 1 and math.dist(self.at, self._path[0]) < GOAL_TOLERANCE:
            del self._path[0]
        (x, y), remaining = self.at, math.dist(self.at, self._path[-1])
        is_crowded = any(math.dist(other, self._path[-1]) < min(remaining, 1.2) for other in others)
        is_held_up = is_crowded or self.now() > self._last_moved[0] + 3
        if remaining < GOAL_TOLERANCE or (remaining < LOOSE_TOLERANCE and is_held_up):
            self.cancel()
            return 0.0, 0.0
        heading = math.atan2(self._path[0][1] - y, self._path[0][0] - x)
        for other in (other for other in others if math.dist(other, self.at) < 1.5):
            if math.cos(math.atan2(other[1] - y, other[0] - x) - heading) > 0.8:
                heading = next(filter(self._has_room, (heading - 0.9, heading + 0.9)), heading)
        speed = (
            0.0
            if self.is_stuck
            else min(self.spec.speed, math.dist(self.at, self._path[0]) / seconds)
        )
        return speed * math.cos(heading), speed * math.sin(heading)

    def _has_room(self, heading: float) -> bool:
        """Return whether the site's map leaves room for a step aside."""
        step = self.at[0] + 0.4 * math.cos(heading), self.at[1] + 0.4 * math.sin(heading)
        return self._sensors.costmap.is_clear([step])

    def _plan(self) -> None:
        if self._flies:
            return
        plan = self._sensors.costmap.plan(self.at, self._path[-1], self._origin, self._leeway)
        self._status, self._path = (plan, []) if isinstance(plan, str) else ("moving", plan)

    def _require_camera(self) -> None:
        if self.is_blind:
            raise BrokenDown("camera", "its camera gives no picture")
