"""A scripted policy for pick and place. It knows the arm's model, and sees only observations."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spine_lab.sim.physics.engine import Array
from spine_lab.study.tasks.arm import TaskArm
from spine_lab.study.tasks.pick_and_place import HEADROOM_SIDES

GRASP_SIDES, RELEASE_SIDES = 0.3, 0.4
"""The height of the fingertips over the table, in sides of the block."""
SPEED, LEAST_MOVE_S, GRIP_S = 1.2, 0.7, 0.5
"""The mean speed of the fastest joint, in rad/s; the shortest move; the time to close or open."""
LAG_S, SETTLE_S, NEAR_SIDES = 0.2, 1.0, 0.1
"""After a move it waits for the arm, then corrects for at most so long, until it is so near."""
GAIN, MAX_CORRECTION = 3.0, 0.2
"""Of the integral that takes out a servo's steady error: per second, and in radians."""


class ScriptedPolicy:
    """A pick-and-place policy that grasps from above by inverse kinematics, and never retries.

    Call it with each observation to get an action, and `reset` it before each episode.
    """

    def __init__(
        self, rig: str | Path = "so101_pair", *, side: str | None = None, rate_hz: float = 30
    ) -> None:
        """Take the same arguments as the environment."""
        self._arm, self._rate_hz = TaskArm(rig, side), rate_hz
        self._side = self._arm.block_side
        self.reset()

    def reset(self) -> None:
        """Forget the episode."""
        self._script: Iterator[None] | None = None
        self._reference = self._measured = self._arm.rest
        self._correction, self._opening = np.zeros_like(self._arm.rest), 1.0

    def __call__(self, observation: Mapping[str, NDArray[Any]]) -> NDArray[np.float32]:
        """Return the next action."""
        self._measured = observation["joints"][:-1].astype(float)
        if self._script is None:
            self._script = self._run(observation["block"].tolist(), observation["goal"].tolist())
        next(self._script, None)
        return self._arm.action([*(self._reference + self._correction), self._opening])

    def _run(self, block: list[float], goal: list[float]) -> Iterator[None]:
        over_block, at_block = self._grasp(block)
        over_goal, _ = self._solve(goal, HEADROOM_SIDES, over_block)
        at_goal, _ = self._solve(goal, RELEASE_SIDES, over_goal)
        for above, down, opening in ((over_block, at_block, 0.0), (over_goal, at_goal, 1.0)):
            yield from self._move(above)
            yield from self._settle()
            yield from self._move(down)
            yield from self._settle()
            yield from self._grip(opening)
            yield from self._move(above)

    def _grasp(self, block: list[float]) -> tuple[Array, Array]:
        """Return the angles above the block and at it, square to the easier pair of its faces."""
        start, _ = self._solve(block, HEADROOM_SIDES, self._arm.ready)
        x, y, _ = self._arm.tool(start)[2]
        easiest = math.atan2(y, x)
        turn = math.remainder(block[3] - easiest, math.pi / 2)
        for yaw in (easiest + turn, easiest + turn - math.copysign(math.pi / 2, turn)):
            above, is_above = self._solve(block, HEADROOM_SIDES, start, yaw)
            down, is_down = self._solve(block, GRASP_SIDES, above, yaw)
            if is_above and is_down:
                return above, down
        return start, self._solve(block, GRASP_SIDES, start)[0]

    def _solve(
        self, place: list[float], sides: float, start: Array, yaw: float | None = None
    ) -> tuple[Array, bool]:
        position = np.array([*place[:2], self._arm.table + sides * self._side])
        return self._arm.solve(position, start, yaw)

    def _move(self, end: Array) -> Iterator[None]:
        start = self._reference
        for share in self._shares(max(LEAST_MOVE_S, np.abs(end - start).max() / SPEED)):
            self._reference = start + (end - start) * (1 - math.cos(math.pi * share)) / 2
            yield

    def _settle(self) -> Iterator[None]:
        yield from self._wait(LAG_S)
        wanted = self._arm.tool(self._reference)[0]
        for _ in self._shares(SETTLE_S):
            if math.dist(self._arm.tool(self._measured)[0], wanted) < NEAR_SIDES * self._side:
                return
            self._correction += GAIN / self._rate_hz * (self._reference - self._measured)
            self._correction = self._correction.clip(-MAX_CORRECTION, MAX_CORRECTION)
            yield

    def _grip(self, opening: float) -> Iterator[None]:
        start = self._opening
        for share in self._shares(GRIP_S):
            self._opening = start + (opening - start) * share
            yield
        yield from self._wait(LAG_S)

    def _wait(self, seconds: float) -> Iterator[None]:
        return (None for _ in self._shares(seconds))

    def _shares(self, seconds: float) -> list[float]:
        """Return how much of some time has passed after each of its steps."""
        count = math.ceil(seconds * self._rate_hz)
        return [step / count for step in range(1, count + 1)]
