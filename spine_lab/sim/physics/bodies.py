"""A scene that runs in a physics engine, and what its cameras see."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from spine_lab.adapters.host import Image
from spine_lab.engine.errors import InputError
from spine_lab.sim.physics.actuator import Servo, Setpoint
from spine_lab.sim.physics.engine import Array, Engine, EngineName
from spine_lab.sim.physics.follower import Follower
from spine_lab.sim.physics.gripping import describe_for
from spine_lab.sim.physics.model import Scene, Viewpoint
from spine_lab.sim.physics.tabletop import COLOURS, Tabletop
from spine_lab.sim.physics.urdf import Description, describe

WIDTH, HEIGHT = 48, 36
FIELD_OF_VIEW = math.radians(85)
TILE = 0.12
"""The side, in metres, of the squares on everything at table height."""

AT_REST, SETTLING_TICKS = 1e-4, 10
"""Physics sleeps after this many ticks below this speed, until a motor or its target changes."""
_UNWATCHED_TICKS = 5
"""After a target changes, the speeds are not looked at for this many ticks."""

_BACKDROP = (120, 130, 145)
_LIGHT = np.array([3, 2, 6]) / 7


def start_engine(
    name: EngineName, rig: Description, tick_s: float, tabletop: Tabletop | None = None
) -> Engine:
    """Load a description into an engine, which is imported only now."""
    if name == "mujoco":
        from spine_lab.sim.physics.mujoco_engine import MujocoEngine

        return MujocoEngine(rig, tick_s, tabletop)
    try:
        from spine_lab.sim.physics.pybullet_engine import PybulletEngine
    except ModuleNotFoundError:
        raise InputError("PyBullet is not installed; run: pip install pybullet") from None
    return PybulletEngine(rig, tick_s, tabletop)


def _rays(point: Viewpoint, width: int, height: int, field_of_view: float) -> Array:
    """Return a unit vector for each pixel, row by row, in the frame that a camera is fixed to."""
    ahead = np.subtract(point.toward, point.at)
    right = np.cross(ahead, point.up)
    axes = np.array([right, np.cross(ahead, right), ahead])
    across, down = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
    depth = np.full(across.size, 1 / math.tan(field_of_view / 2))
    pixels = np.column_stack([across.ravel(), down.ravel() * height / width, depth])
    rays = pixels @ (axes / np.linalg.norm(axes, axis=1, keepdims=True))
    unit: Array = rays / np.linalg.norm(rays, axis=1, keepdims=True)
    return unit


class Bodies:
    """A scene running in one engine. The lists hold every arm's joints, then its two fingers."""

    def __init__(self, scene: Scene, engine: EngineName, tabletop: Tabletop | None = None) -> None:
        rig = describe_for(tabletop, scene) if tabletop else describe(scene)
        self.scene, self.tabletop = scene, tabletop
        self.engine = start_engine(engine, rig, scene.tick_s, tabletop)
        self.arms: dict[str, Follower] = {}
        self.targets: list[float] = []
        self.ramps: dict[int, tuple[float, float]] = {}
        """By joint whose target is on its way to a goal: that goal, and the step in each tick."""
        self.steps = 0
        """How often the arms have been moved. While it stays the same, so do they."""
        self._aimed_at: list[float] = []
        self._asleep_at: list[float] | None = None
        """The targets for which physics sleeps, if it does."""
        self._ticks_at_rest = 0
        self._state: tuple[list[float], list[float], list[float]] | None = None
        self._views: dict[str, tuple[int, Image]] = {}
        self._servos = list(rig.servos.values())
        self._setpoints: dict[int, Setpoint] = {}
        """By joint, of the servos whose setpoint is not their command."""
        for name, mount in scene.arms.items():
            self.arms[name] = arm = Follower(self, name, mount, first=len(self.targets))
            self.targets += arm.at_rest
        self.place(self.targets, [0.0] * len(self.targets))
        colours = [(COLOURS | rig.colours).get(link, _BACKDROP) for link in self.engine.links]
        self._palette = np.array([*colours, _BACKDROP], np.float32)
        self._rays: dict[str, Array] = {}

    @property
    def positions(self) -> list[float]:
        """Of each joint."""
        return (self._state or self._read_state())[0]

    @property
    def velocities(self) -> list[float]:
        """Of each joint."""
        return (self._state or self._read_state())[1]

    @property
    def efforts(self) -> list[float]:
        """Of each joint's motor."""
        return (self._state or self._read_state())[2]

    @property
    def is_asleep(self) -> bool:
        """Whether `step` will do nothing until a motor or its target changes."""
        return not self.ramps and self.targets == self._asleep_at

    def place(self, positions: Sequence[float], velocities: Sequence[float]) -> None:
        """Set the state, with the servos holding it."""
        self.engine.place(positions, velocities)
        self.targets = list(positions)
        self.ramps.clear()
        for joint in range(len(positions)):
            self._restart_setpoint(joint)
        self.steps, self._state = self.steps + 1, None
        self._wake()

    def step(self) -> None:
        """Advance one tick."""
        if self.ramps:
            self._advance_ramps()
        if self.targets == self._asleep_at:
            return
        targets = self.targets.copy()
        for joint, setpoint in self._setpoints.items():
            targets[joint] = setpoint.advance(targets[joint])
        self._asleep_at = None
        if targets != self._aimed_at:
            self._aimed_at, self._ticks_at_rest = targets, -_UNWATCHED_TICKS
        elif self._ticks_at_rest >= SETTLING_TICKS:
            if all(s.has_settled(self.targets[joint]) for joint, s in self._setpoints.items()):
                self._asleep_at = self.targets.copy()
            return
        self.engine.step(targets)
        self.steps += 1
        self._state = None
        self._ticks_at_rest += 1
        if self._ticks_at_rest > 0 and self._is_moving():
            self._ticks_at_rest = 0

    def set_servo(self, joint: int, servo: Servo) -> None:
        """Change the servo of one joint."""
        before, self._servos[joint] = self._servos[joint], servo
        if servo != before:
            self.engine.set_servo(joint, servo)
            self._wake()
        if servo.shaping != before.shaping or not before.stiffness:
            self._restart_setpoint(joint)

    def _advance_ramps(self) -> None:
        targets, ramps, self.ramps = self.targets, self.ramps, {}
        for joint, ramp in ramps.items():
            goal, step = ramp
            if -step <= (left := goal - targets[joint]) <= step:
                targets[joint] = goal
            else:
                targets[joint] += step if left > 0 else -step
                self.ramps[joint] = ramp

    def _read_state(self) -> tuple[list[float], list[float], list[float]]:
        self._state = self.engine.joints()
        return self._state

    def _is_moving(self) -> bool:
        if max(map(abs, self.velocities), default=0) > AT_REST:
            return True
        return self.tabletop is not None and self.engine.block().speed > AT_REST

    def _wake(self) -> None:
        self._asleep_at, self._ticks_at_rest = None, 0

    def _restart_setpoint(self, joint: int) -> None:
        servo = self._servos[joint]
        if servo.is_direct:
            self._setpoints.pop(joint, None)
        else:
            self._setpoints[joint] = Setpoint(servo, self.targets[joint], self.scene.tick_s)

    def view(self, camera: str) -> Image:
        """Return what a camera sees."""
        if camera not in self._views or self._views[camera][0] != self.steps:
            self._views[camera] = self.steps, self._draw(camera)
        return self._views[camera][1]

    def _draw(self, camera: str) -> Image:
        """Cast one ray for each pixel."""
        point = self.scene.cameras[camera]
        if camera not in self._rays:
            self._rays[camera] = _rays(point, WIDTH, HEIGHT, FIELD_OF_VIEW)
        origin, rays = np.array(point.at), self._rays[camera]
        if point.rides_on:
            position, rotation = self.engine.pose(f"{point.rides_on}/flange")
            flange = np.reshape(rotation, (3, 3))
            origin, rays = position + flange @ origin, rays @ flange.T
        return self._shade(origin, rays, *self.engine.cast(origin, rays)).reshape(HEIGHT, WIDTH, 3)

    def render(self, point: Viewpoint, width: int, height: int, field_of_view: float) -> Image:
        """Return a picture for people, from a place in the room, with each face shaded."""
        origin, rays = np.array(point.at), _rays(point, width, height, field_of_view)
        links, distances = self.engine.cast(origin, rays)
        surface = (rays * distances[:, None]).reshape(height, width, 3)
        normals = np.cross(np.gradient(surface, axis=0), np.gradient(surface, axis=1))
        facing = np.abs(normals @ _LIGHT) / np.linalg.norm(normals, axis=2).clip(1e-12)
        flat = self._shade(origin, rays, links, distances).reshape(height, width, 3)
        light = np.where(links.reshape(height, width) < 0, 1, 0.55 + 0.45 * facing)
        pixels: Image = (flat * light[..., None]).astype(np.uint8)
        return pixels

    def _shade(
        self, origin: Array, rays: Array, links: NDArray[np.int32], distances: Array
    ) -> Image:
        upward = rays[:, 2]
        light = np.minimum(np.maximum(1.1 - 0.2 * distances, 0.5), 1)
        level = np.flatnonzero(np.abs(origin[2] + upward * distances) < 0.005)
        x, y = (np.floor((origin[i] + rays[level, i] * distances[level]) / TILE) for i in (0, 1))
        light[level[(x + y).astype(int) & 1 == 0]] *= 0.8
        light = np.where(links < 0, 1 - 0.5 * upward, light).astype(np.float32)
        colours = self._palette.take(links, axis=0) * light[:, None]
        pixels: Image = np.minimum(colours, 255).astype(np.uint8)
        return pixels
