"""Gives a twin's follower the commands of a recording, and returns the angles that it takes."""

import copy
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

import loky
import mujoco
import numpy as np
from mujoco import rollout

from spine_lab.sim.physics.actuator import Servo, setpoints
from spine_lab.sim.physics.bodies import Bodies, start_engine
from spine_lab.sim.physics.engine import Array, EngineName
from spine_lab.sim.physics.model import Scene
from spine_lab.sim.physics.mujoco_engine import MujocoEngine
from spine_lab.sim.physics.urdf import describe
from spine_lab.study.fitting.clips import Clip
from spine_lab.study.recordings.trace import interpolated

Servos = Sequence[Servo]
"""One for each joint of an arm."""


class Replayer:
    """One arm of a scene, alone. It starts a clip at the first reading, and sees no other.

    Attributes:
        shipped: Its servos, with the speed limit of the arm's controller.
        limits: The least and the most angle of each joint, as two rows.
    """

    def __init__(self, scene: Scene, mount: str) -> None:
        alone = scene.model_copy(
            update={"arms": {mount: scene.arms[mount]}, "props": {}, "cameras": {}}
        )
        arm = Bodies(alone, "mujoco").arms[mount]
        self.tick_s, self.limits = scene.tick_s, np.transpose(arm.limits)
        self.shipped = [replace(s, max_speed=min(s.max_speed, arm.max_speed)) for s in arm.servos]
        self._rig, self._gripper = describe(alone), arm.at_rest[len(arm.servos) :]
        self._mujoco = MujocoEngine(self._rig, self.tick_s)
        self._threads = [mujoco.MjData(self._mujoco.model) for _ in range(min(loky.cpu_count(), 8))]

    def replay(self, servos: Servos, clip: Clip, physics: EngineName) -> Array:
        """Return the angles at the clip's times."""
        if physics == "mujoco":
            return np.squeeze(self.roll_out([servos], [clip]), axis=0)
        ticks = self._ticks(clip)
        (targets,), start = self._targets([servos], clip), self._start(clip)
        with closing(start_engine(physics, self._rig, self.tick_s)) as engine:
            for joint, servo in enumerate(servos):
                engine.set_servo(joint, servo)
            engine.place(start, [0.0] * len(start))
            angles = []
            for row in targets.tolist():
                engine.step(row)
                angles.append(engine.joints()[0][: len(servos)])
        return interpolated(clip.times, ticks + self.tick_s, np.array(angles))

    def roll_out(self, variants: Sequence[Servos], clips: Sequence[Clip]) -> Array:
        """Replay clips on MuJoCo, in threads. Return the angles by variant, time and joint."""
        models, joints = [], len(variants[0])
        for servos in variants:
            for joint, servo in enumerate(servos):
                self._mujoco.set_servo(joint, servo)
            models.append(copy.copy(self._mujoco.model))
        parts = []
        for clip in clips:
            start, ticks = self._start(clip), self._ticks(clip) + self.tick_s
            state = [0.0, *start, *[0.0] * len(start)]  # Time, positions and velocities.
            states, _ = rollout.rollout(
                models, self._threads, np.array(state), self._targets(variants, clip)
            )
            parts.append([interpolated(clip.times, ticks, s[:, 1 : 1 + joints]) for s in states])
        return np.concatenate(parts, axis=1)

    def _start(self, clip: Clip) -> list[float]:
        return [*np.clip(clip.measured[0], *self.limits), *self._gripper]

    def _ticks(self, clip: Clip) -> Array:
        return np.arange(clip.times[0], clip.times[-1] + self.tick_s, self.tick_s)

    def _targets(self, variants: Sequence[Servos], clip: Clip) -> Array:
        """Return what the engine is aimed at, by variant, tick and servo."""
        # A controller that is sampled reports the command of the tick that has just ended.
        times = self._ticks(clip) + (0 if clip.is_held else self.tick_s)
        commands = np.clip(clip.commands_at(times), *self.limits).T.tolist()
        targets = np.tile(self._start(clip), (len(variants), len(commands[0]), 1))
        for joint, commanded in enumerate(commands):
            shaped: dict[tuple[float, ...], Array] = {}
            for aims, servos in zip(targets, variants, strict=True):
                servo = servos[joint]
                if servo.shaping not in shaped:
                    shaped[servo.shaping] = np.array(setpoints(servo, commanded, self.tick_s))
                aims[:, joint] = shaped[servo.shaping]
        return targets
