"""Teleoperates a twin with its leaders in the user's own hand."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from spine_lab.adapters import Process
from spine_lab.sim.random_teleoperation import BUTTON_S, GRIPPER_TOLERANCE, LAG_S, SPEEDS, START_S
from spine_lab.sim.session import TwinSession
from spine_lab.sim.tolerance import tolerance_rad
from spine_lab.sim.truth import start_teleoperation

STEP_S = 0.05
TRIGGER_SPEED = 2.0
"""Strokes a second."""


class Pair(NamedTuple):
    """One side. Each list has the follower's joints in radians, then its gripper from 0 to 1."""

    leader: list[float]
    """Where the leader is asking the follower to be."""
    follower: list[float]
    is_off: list[bool]
    """Whether it is further from where its leader lately was than one that works would be."""


class HandTeleoperation:
    """Runs a twin's own programs, faults and all. Give it a scratch copy: this moves the arms."""

    def __init__(self, stage: TwinSession) -> None:
        self._stage, self._world = stage, stage.world
        self._running: dict[str, Process] = {}
        self._not_started = start_teleoperation(stage, self._running)
        rig, self._leaders = self._world.rig, self._world.leaders
        self._scales, self._tolerances, self.ranges = {}, {}, {}
        for side, leader in self._leaders.items():
            count = len(rig.scene.arms[side].rest)
            self._scales[side] = scale = np.array([*rig.scale.get(side, [1.0] * count), 1.0])
            self._tolerances[side] = [*[tolerance_rad(rig, side)] * count, GRIPPER_TOLERANCE]
            self.ranges[side] = np.sort(
                [*rig.working_range(side), (0, 1)] * scale[:, None]
            ).tolist()
            leader.glide(leader.pose(), LAG_S, BUTTON_S)
        stage.host.sleep(START_S)
        self._lately = {
            side: deque([self._asked(side)], round(LAG_S / STEP_S) + 1) for side in self._leaders
        }

    @property
    def problem(self) -> str:
        """Say which program did not start, or has ended, if any."""
        for run, process in self._running.items():
            if process.poll() is not None:
                last_line = process.output().strip().rpartition("\n")[2]
                return f"`{run}` ended: {last_line}"
        return self._not_started or ""

    def step(self, goals: Mapping[str, Sequence[float]]) -> dict[str, Pair]:
        """Let STEP_S pass, while each leader goes toward its goal at a hand's pace."""
        for side, goal in goals.items():
            here = np.array(self._leaders[side].pose())
            there = np.clip(goal, *np.transpose(self.ranges[side])) / self._scales[side]
            speeds = [*[max(SPEEDS)] * (len(here) - 1), TRIGGER_SPEED]
            if seconds := np.max(np.abs(there - here) / speeds):
                move = (there - here) * min(STEP_S / seconds, 1)
                self._leaders[side].glide((here + move).tolist(), STEP_S)
        self._stage.host.sleep(STEP_S)
        return {side: self._pair(side) for side in self._leaders}

    def _asked(self, side: str) -> list[float]:
        return list(np.multiply(self._leaders[side].pose(), self._scales[side]).tolist())

    def _pair(self, side: str) -> Pair:
        arm, lately = self._world.bodies.arms[side], self._lately[side]
        lately.append(asked := self._asked(side))
        actual = np.array([*arm.joints, arm.opening if arm.has_gripper else asked[-1]])
        errors = np.abs(actual - actual.clip(np.min(lately, axis=0), np.max(lately, axis=0)))
        return Pair(asked, actual.tolist(), (errors > self._tolerances[side]).tolist())
