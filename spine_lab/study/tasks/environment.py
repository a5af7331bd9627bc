"""Pick and place on a twin, as a Gymnasium environment."""

import math
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Protocol

import gymnasium
import numpy as np
from numpy.typing import NDArray

from spine_lab.adapters.host import Image
from spine_lab.assembly.twin import Twin
from spine_lab.devices.device import GRIPPER
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.devices.cameras import CameraTwin
from spine_lab.sim.faults import Fault
from spine_lab.sim.physics.bodies import HEIGHT, WIDTH
from spine_lab.sim.rig import load_rig
from spine_lab.sim.session import TwinSession
from spine_lab.sim.world import World
from spine_lab.study.tasks.arm import TaskArm
from spine_lab.study.tasks.connection import Connection, followers
from spine_lab.study.tasks.faults import FaultRequest, TaskFaults
from spine_lab.study.tasks.pick_and_place import PickAndPlace, onlooker

ID = "PickAndPlace-v0"
RENDER_SIZE, RENDER_FIELD_OF_VIEW = (320, 240), math.radians(55)

Observation = dict[str, NDArray[Any]]


class Tunes(Protocol):
    """A fit's result, such as a `Tuning`."""

    def apply(self, twin: Twin, side: str) -> None:
        """Give it to one follower of a twin."""


class PickAndPlaceEnv(gymnasium.Env[Observation, NDArray[np.float32]]):
    """A Gymnasium environment in which an arm puts a block on a goal. See docs/tasks.md.

    Attributes:
        arm: The follower's model. `arm.action(targets)` turns radians into an action.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 30}

    def __init__(
        self,
        rig: str | Path = "so101_pair",
        *,
        physics: str = "mujoco",
        side: str | None = None,
        tuning: Tunes | None = None,
        faults: Sequence[FaultRequest] = (),
        camera: str | None = None,
        rate_hz: float = 30,
        limit_s: float = 15,
        render_mode: str | None = None,
    ) -> None:
        """Make a twin, in a temporary folder.

        Args:
            rig: A name, such as `so101_pair` or `piper`, or a folder with a rig.yaml of your own.
            physics: `mujoco` or `pybullet`.
            side: Which follower. By default the first.
            tuning: A fit to give that follower.
            faults: The faults to inject when `reset` names none.
            camera: One of the rig's cameras, whose image is added to each observation.
            rate_hz: Actions per simulated second, from 5 to 100.
            limit_s: An episode is truncated after this many seconds' worth of steps.
            render_mode: `rgb_array`, or None.
        """
        options = {name: value for name, value in locals().items() if name != "self"}
        self.spec = replace(gymnasium.spec(ID), kwargs=options)
        if not (5 <= rate_hz <= 100 and 0 < limit_s <= 3600):
            raise InputError("rate_hz is from 5 to 100, and limit_s above 0 and at most 3,600")
        self.render_mode = render_mode and choose(render_mode, ["rgb_array"], "render_mode")
        self.metadata = self.metadata | {"render_fps": rate_hz}
        self.arm, self.rate_hz, self._max_steps = TaskArm(rig, side), rate_hz, limit_s * rate_hz
        self._camera = camera and choose(
            camera, load_rig(self.arm.rig).of_class(CameraTwin), "camera"
        )
        self._channels = [*(f"j{joint + 1}" for joint in range(len(self.arm.rest))), GRIPPER]
        self._folder = tempfile.TemporaryDirectory(prefix="spine-lab-")
        self._twin = Twin(rig, physics=physics, folder=Path(self._folder.name, "twin"))
        if tuning is not None:
            _tune(self._twin, self.arm.side, tuning)
        self._state = self._twin.state
        self._faults = TaskFaults(self._twin, self.arm.side, self._camera)
        self._usual_faults = self._find_faults(faults)
        self._stage: TwinSession | None = None
        self.action_space = gymnasium.spaces.Box(-1, 1, (len(self._channels),))
        self._boxes = self._observation_boxes()
        self.observation_space: gymnasium.Space[Any] = gymnasium.spaces.Dict(dict(self._boxes))

    def catalogue(self) -> list[Fault]:
        """List the faults that can affect the task."""
        return self._faults.all()

    def fault(self, request: FaultRequest) -> Fault:
        """Return the fault that an entry of `faults` stands for, or raise an InputError."""
        return self._faults.find(request)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start on a fresh twin, perhaps with `options={"faults": [(kind, target, severity)]}`."""
        given = {choose(key, ["faults"], "option"): value for key, value in (options or {}).items()}
        faults = self._find_faults(given["faults"]) if given else self._usual_faults
        super().reset(seed=seed)
        self._end_episode()
        self._task = PickAndPlace(self.arm, self.np_random)
        state = self._state.model_copy(deep=True)
        state.seed = int(self.np_random.integers(2**31))
        world = World(state, self._twin.folder / "workspace", self._task.tabletop)
        self._stage = TwinSession(self._twin.folder, world=world)
        for name, part in world.rig.parts.items():
            if (part.side, part.role) == (self.arm.side, "leader"):
                world.update(name, powered=False)  # Some leaders command their follower directly.
        start = dict(zip(self._channels, [*self.arm.rest.tolist(), 1.0], strict=True))
        self._connection = Connection(self._stage, self.arm.side, self._camera, start)
        for fault in faults:
            fault.inject(self._stage)
        self._steps, self._due = 0, world.now
        self._connection.read()  # This starts the camera.
        self._run_period(start)
        self._started = world.now
        return self._observe(), self._info(is_success=False)

    def step(
        self, action: NDArray[np.float32]
    ) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Command each joint and the gripper, from -1 to 1 over its range, for one period."""
        world = self._running().world
        if np.shape(action) != self.action_space.shape or not np.isfinite(action).all():
            raise InputError(
                f"an action is {len(self._channels)} finite numbers, for "
                f"{', '.join(self._channels)}; this is {action!r:.120}"
            )
        self._run_period(dict(zip(self._channels, self.arm.targets(action).tolist(), strict=True)))
        self._steps += 1
        is_done = self._task.is_done(world.bodies, world.now)
        is_late = not is_done and self._steps >= self._max_steps
        return self._observe(), float(is_done), is_done, is_late, self._info(is_done)

    def render(self) -> Image | None:
        """Return a picture of the arm and the table. It casts rays, so it needs no OpenGL."""
        if not self.render_mode:
            return None
        bodies = self._running().world.bodies
        return bodies.render(onlooker(self.arm), *RENDER_SIZE, RENDER_FIELD_OF_VIEW)

    def close(self) -> None:
        """Free the physics engine, and delete the twin."""
        self._end_episode()
        self._folder.cleanup()

    def _running(self) -> TwinSession:
        if self._stage is None:
            raise gymnasium.error.ResetNeeded("call reset first")
        return self._stage

    def _end_episode(self) -> None:
        if self._stage:
            self._stage.world.close()
        self._stage = None

    def _find_faults(self, requests: Sequence[FaultRequest]) -> list[Fault]:
        if not isinstance(requests, list) and requests != ():
            raise InputError(f"faults is a list of (kind, target, severity), not {requests!r:.80}")
        return [self.fault(request) for request in requests]

    def _run_period(self, goals: dict[str, float]) -> None:
        """Send, wait and read. As in a real loop, a wait for a silent device can overrun."""
        world = self._running().world
        self._due = max(self._due + 1 / self.rate_hz, world.now + world.tick_s)
        self._connection.send(goals)
        world.advance(max(self._due, world.now))
        self._connection.read()

    def _observe(self) -> Observation:
        block = self._running().world.bodies.engine.block()
        values: dict[str, Any] = {
            "joints": [self._connection.readings[channel] for channel in self._channels],
            "block": [*block.position, math.atan2(block.rotation[3], block.rotation[0])],
            "goal": self._task.goal,
            "camera": self._connection.picture,
        }
        return {
            name: np.array(values[name], box.dtype).clip(box.low, box.high)
            for name, box in self._boxes.items()
        }

    def _info(self, is_success: bool) -> dict[str, Any]:
        seconds = self._running().world.now - self._started
        errors = "; ".join(f"{part}: {text}" for part, text in self._connection.errors.items())
        return {"is_success": is_success, "time_s": seconds, "errors": errors}

    def _observation_boxes(self) -> dict[str, Any]:
        arm, margin = self.arm, 0.1  # A joint can be pushed a little past its stop.
        near, far = arm.base - 2 * arm.length, arm.base + 2 * arm.length
        bounds = {
            "joints": (arm.low - margin, arm.high + margin),
            "block": ([*near, -math.pi], [*far, math.pi]),
            "goal": (near, far),
        }
        boxes: dict[str, Any] = {
            name: gymnasium.spaces.Box(np.array(low, np.float32), np.array(high, np.float32))
            for name, (low, high) in bounds.items()
        }
        if self._camera:
            boxes["camera"] = gymnasium.spaces.Box(0, 255, (HEIGHT, WIDTH, 3), np.uint8)
        return boxes


def _tune(twin: Twin, side: str, tuning: Tunes) -> None:
    """Apply a tuning, and make all of it the servos' own, so that a fault's wear adds to it."""
    if not hasattr(tuning, "apply"):
        raise InputError(f"a tuning has a method apply(twin, side), which {tuning!r:.80} lacks")
    tuning.apply(twin, side)
    with twin.stage() as stage:
        fitted = [
            {name: number for name, number in asdict(servo).items() if math.isfinite(number)}
            for servo in stage.world.bodies.arms[side].servos
        ]
        for part, device in followers(stage.world, side).items():
            if device.spec.has_joints:
                stage.world.update(part, fitted=fitted, delay_s=0.0, gain=1.0, play=0.0, droop=0.0)


gymnasium.register(ID, f"{__name__}:PickAndPlaceEnv")
