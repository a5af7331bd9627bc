"""The followers as their controllers feel them, and the scene as the cameras see it."""

import math
from collections.abc import Sequence

import numpy as np

from spine_lab.adapters.host import Image
from spine_lab.engine.errors import InputError
from spine_lab.sim.physics.actuator import Actuator
from spine_lab.sim.physics.engine import Array, Engine, EngineName
from spine_lab.sim.physics.model import Mount, Scene, Vector, Viewpoint, roll_pitch_yaw
from spine_lab.sim.physics.urdf import Description, describe

WIDTH, HEIGHT = 48, 36
FIELD_OF_VIEW = math.radians(85)
TILE = 0.12
"""The side, in metres, of the squares on everything at table height."""

AT_REST, SETTLING_TICKS = 1e-4, 10
"""Physics sleeps after this many ticks below this speed, until a motor or its target changes."""

_BACKDROP = (120, 130, 145)


def start_engine(name: EngineName, rig: Description, tick_s: float) -> Engine:
    """Load a description into an engine, which is imported only now."""
    if name == "mujoco":
        from spine_lab.sim.physics.mujoco_engine import MujocoEngine

        return MujocoEngine(rig, tick_s)
    try:
        from spine_lab.sim.physics.pybullet_engine import PybulletEngine
    except ModuleNotFoundError:
        raise InputError("PyBullet is not installed; run: pip install pybullet") from None
    return PybulletEngine(rig, tick_s)


def _rays(point: Viewpoint) -> Array:
    """Return a unit vector for each pixel, row by row, in the frame that a camera is fixed to."""
    ahead = np.subtract(point.toward, point.at)
    right = np.cross(ahead, point.up)
    axes = np.array([right, np.cross(ahead, right), ahead])
    across, down = np.meshgrid(np.linspace(-1, 1, WIDTH), np.linspace(-1, 1, HEIGHT))
    depth = np.full(across.size, 1 / math.tan(FIELD_OF_VIEW / 2))
    pixels = np.column_stack([across.ravel(), down.ravel() * HEIGHT / WIDTH, depth])
    rays = pixels @ (axes / np.linalg.norm(axes, axis=1, keepdims=True))
    unit: Array = rays / np.linalg.norm(rays, axis=1, keepdims=True)
    return unit


class Bodies:
    """A scene running in one engine. The lists hold every arm's joints, then its two fingers."""

    def __init__(self, scene: Scene, engine: EngineName) -> None:
        rig = describe(scene)
        self.scene = scene
        self.engine = start_engine(engine, rig, scene.tick_s)
        self.arms: dict[str, Follower] = {}
        self.targets: list[float] = []
        self.steps = 0
        """How often the arms have been moved. While it stays the same, so do they."""
        self._aimed_at: list[float] = []
        self._ticks_at_rest = 0
        self._views: dict[str, tuple[int, Image]] = {}
        self.actuators: dict[tuple[int, int], Actuator] = {}
        """Of the arms that are not ideal, by the span of their joints."""
        for name, mount in scene.arms.items():
            self.arms[name] = arm = Follower(self, name, mount, first=len(self.targets))
            self.targets += [*mount.rest, *[arm.stroke / 2] * 2]
        self.place(self.targets, [0.0] * len(self.targets))
        colours = [rig.colours.get(link, _BACKDROP) for link in self.engine.links]
        self._palette = np.array([*colours, _BACKDROP], float)
        self._rays = {name: _rays(point) for name, point in scene.cameras.items()}

    def place(self, positions: Sequence[float], velocities: Sequence[float]) -> None:
        """Set the state, with the servos holding it."""
        self.engine.place(positions, velocities)
        self.targets = list(positions)
        self.steps, self._ticks_at_rest = self.steps + 1, 0
        self.positions, self.velocities, self.efforts = self.engine.joints()

    def step(self) -> None:
        """Advance one tick."""
        targets = list(self.targets) if self.actuators else self.targets
        for (start, stop), actuator in self.actuators.items():
            targets[start:stop] = actuator.aim(targets[start:stop])
        if targets != self._aimed_at:
            self._aimed_at, self._ticks_at_rest = list(targets), -1
        elif self._ticks_at_rest >= SETTLING_TICKS:
            return
        self.engine.step(targets)
        self.steps += 1
        self.positions, self.velocities, self.efforts = self.engine.joints()
        is_moving = self._ticks_at_rest >= 0 and max(map(abs, self.velocities), default=0) > AT_REST
        self._ticks_at_rest = 0 if is_moving else self._ticks_at_rest + 1

    def set_gain(self, joint: int, gain: float, torque: float = 1.0) -> None:
        """Multiply one servo's stiffness and torque."""
        self.engine.set_gain([joint], gain, torque)
        self._ticks_at_rest = 0

    def view(self, camera: str) -> Image:
        """Return what a camera sees."""
        if camera not in self._views or self._views[camera][0] != self.steps:
            self._views[camera] = self.steps, self._draw(camera)
        return self._views[camera][1]

    def _draw(self, camera: str) -> Image:
        """Cast one ray for each pixel."""
        point = self.scene.cameras[camera]
        origin, rays = np.array(point.at), self._rays[camera]
        if point.rides_on:
            position, rotation = self.engine.pose(f"{point.rides_on}/flange")
            flange = np.reshape(rotation, (3, 3))
            origin, rays = position + flange @ origin, rays @ flange.T
        links, distances = self.engine.cast(origin, rays)
        x, y, z = (origin + rays * distances[:, None]).T
        dark_tile = (np.abs(z) < 0.005) & (
            (np.floor(x / TILE) + np.floor(y / TILE)).astype(int) & 1 == 0
        )
        light = np.where(dark_tile, 0.8, 1.0) * np.clip(1.1 - 0.2 * distances, 0.5, 1)
        light[links < 0] = 1 - 0.5 * rays[links < 0, 2]
        pixels: Image = np.clip(self._palette[links] * light[:, None], 0, 255).astype(np.uint8)
        return pixels.reshape(HEIGHT, WIDTH, 3)


class Follower:
    """One arm and its gripper. Angles are radians; an opening runs from 0 (closed) to 1."""

    def __init__(self, bodies: Bodies, name: str, mount: Mount, first: int) -> None:
        model = mount.load()
        self.limits = [tuple(map(math.radians, joint.limits)) for joint in model.joints]
        self.max_speed = math.radians(model.max_speed)
        self.stroke = model.gripper.stroke
        self._bodies, self._flange, self._base = bodies, f"{name}/flange", mount.at
        self._span = slice(first, first + len(model.joints))
        self._finger = self._span.stop
        self._max_torques = [joint.max_torque for joint in model.joints]
        self._gain, self.is_seized = 1.0, False
        self._strengths = [1.0] * len(model.joints)
        self._is_carried = False

    @property
    def joints(self) -> list[float]:
        """The joint angles."""
        return self._bodies.positions[self._span]

    @property
    def speeds(self) -> list[float]:
        """The joint speeds, in radians a second."""
        return self._bodies.velocities[self._span]

    @property
    def torques(self) -> list[float]:
        """The motor torques, in newton-metres."""
        return self._bodies.efforts[self._span]

    @property
    def setpoint(self) -> list[float]:
        """The angles at which the servos are aimed."""
        return self._bodies.targets[self._span]

    @property
    def opening(self) -> float:
        """How far the gripper is open."""
        positions = self._bodies.positions
        return (positions[self._finger] + positions[self._finger + 1]) / self.stroke

    @property
    def steps(self) -> int:
        """A count that stays the same for as long as the arm's state does."""
        return self._bodies.steps

    @property
    def is_limp(self) -> bool:
        """Whether every motor is off."""
        return not any(self._strengths)

    def load(self, joint: int) -> float:
        """Return a motor's torque as a share of the most that it has, from -1 to 1."""
        if not self._strengths[joint]:
            return 0.0
        return min(max(self.torques[joint] / self._max_torques[joint], -1.0), 1.0)

    def flange(self) -> tuple[Vector, list[float]]:
        """Return the flange's position from the base, in metres, and its rotation row by row."""
        (x, y, z), rotation = self._bodies.engine.pose(self._flange)
        return (x - self._base[0], y - self._base[1], z - self._base[2]), rotation

    def tool_pose(self, reach: float = 0.0) -> tuple[float, ...]:
        """Return x, y, z, roll, pitch and yaw of a point `reach` metres beyond the flange."""
        (x, y, z), turn = self.flange()
        return x + reach * turn[2], y + reach * turn[5], z + reach * turn[8], *roll_pitch_yaw(turn)

    def within_limits(self, joints: Sequence[float]) -> list[float]:
        """Return the nearest angles that the arm can reach."""
        return [
            min(max(angle, low), high)
            for angle, (low, high) in zip(joints, self.limits, strict=True)
        ]

    def approach(self, goal: Sequence[float], step: float) -> None:
        """Move the setpoint toward `goal`, by at most `step` in each joint."""
        self._bodies.targets[self._span] = [
            now + step if aim > now + step else now - step if aim < now - step else aim
            for now, aim in zip(self.setpoint, goal, strict=True)
        ]

    def aim_joint(self, joint: int, angle: float) -> float:
        """Aim one servo, within its joint's limits, and return where."""
        low, high = self.limits[joint]
        aimed = self._bodies.targets[self._span.start + joint] = min(max(angle, low), high)
        return aimed

    def grip(self, opening: float) -> None:
        """Aim the fingers."""
        travel = min(max(opening, 0.0), 1.0) * self.stroke / 2
        if not self.is_seized:
            self._bodies.targets[self._finger : self._finger + 2] = travel, travel

    def tune(self, delay_s: float, gain: float, play: float, droop: float = 0.0) -> None:
        """Set how the arm departs from the ideal, which is (0, 1, 0, 0)."""
        span, actuators = (self._span.start, self._span.stop), self._bodies.actuators
        if not (delay_s or play or droop):
            actuators.pop(span, None)
        elif span not in actuators or actuators[span].settings != (delay_s, play, droop):
            actuators[span] = Actuator(delay_s, play, droop, self._bodies.scene.tick_s)
        self._gain = gain
        self._set_motors()

    def set_limp(self, limp: bool) -> None:
        """Cut the motors, so that the arm falls, or let them hold it where it is."""
        for joint in range(len(self._strengths)):
            self.set_strength(joint, 0.0 if limp else 1.0)

    def set_strength(self, joint: int, strength: float) -> None:
        """Give one motor a share of its torque. At 0 it is off; it comes on where its joint is."""
        if strength != self._strengths[joint]:
            if not self._strengths[joint]:
                self.aim_joint(joint, self.joints[joint])
            self._strengths[joint], self._is_carried = strength, False
            self._set_motors()

    def carry(self, pose: Sequence[float] | None) -> None:
        """Hold a limp arm by hand, at some joint angles and then an opening, or let go of it."""
        if self._is_carried != (pose is not None):
            self._is_carried = pose is not None
            self._set_motors()
        if pose is not None:
            self._bodies.targets[self._span] = self.within_limits(pose[:-1])
            self.grip(pose[-1])

    def _set_motors(self) -> None:
        for index, strength in enumerate(self._strengths, start=self._span.start):
            if self._is_carried:
                self._bodies.set_gain(index, 1.0)
            else:
                self._bodies.set_gain(index, self._gain if strength else 0, strength or 1)
