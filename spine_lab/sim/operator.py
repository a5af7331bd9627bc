"""The simulated operator, who does what is asked and no more."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from spine_lab.adapters import Move, Reply, Step
from spine_lab.engine.errors import InputError
from spine_lab.sim import operator_actions
from spine_lab.sim.leader import Leader
from spine_lab.sim.world import World

PRESS_S, MOVE_S, RETURN_S = 1.6, 3.0, 1.0
"""Seconds to hold the button that starts following, to make a move, and to go back to rest."""

TURN_S, TURN_RAD = 0.5, 0.5
"""Of one joint that is turned alone."""


class SimulatedOperator:
    """The Operator of a twin. `on_change` is called after each step."""

    def __init__(self, world: World, on_change: Callable[[], None] = lambda: None) -> None:
        self._world, self._on_change = world, on_change
        self._reach = dict(world.rig.reach)

    def perform(self, step: Step) -> Reply:
        """Do one step, or answer one question."""
        try:
            reply = operator_actions.handle(self._world, step.verb, step.part)
        except InputError as error:
            return Reply(False, str(error))
        self._on_change()
        return reply

    def confirm(self, text: str) -> bool:
        """Agree: nobody stands in a twin's way."""
        return True

    def permit(self, text: str) -> bool:
        """Decline: whatever is to be done to the rig goes through a step."""
        return False

    def show_progress(self, moved: Sequence[str], waiting: Sequence[str]) -> None:
        """Pay no attention: the move is the same every time."""

    def rest_leaders(self) -> None:
        """Put the leaders at their start pose with the triggers open."""
        world = self._world
        for side, leader in world.leaders.items():
            rest, left_at = world.rig.scene.arms[side].rest, world.bodies.arms[side].joints
            if world.rig.either_way:
                away = np.subtract(rest, left_at)
                self._reach[side] = np.copysign(world.rig.reach[side], away).tolist()
            leader.glide([*rest, 1.0], RETURN_S)
        world.advance(world.now + RETURN_S + 0.2)

    def begin(self, move: Move) -> None:
        """Start to move one leader away from its start pose."""
        rig, leader = self._world.rig, self._world.leaders[move.side]
        if move.in_turn:
            self._turn(leader, leader.pose(), 0)
            return
        steps = zip(rig.scene.arms[move.side].rest, self._reach[move.side], strict=True)
        goal = [*(rest + reach for rest, reach in steps), move.opening]
        (leader.shake if move.shake_s else leader.glide)(goal, move.shake_s or MOVE_S, PRESS_S)

    def is_moving(self) -> bool:
        """Say whether a move is still under way."""
        return any(leader.is_moving for leader in self._world.leaders.values())

    def _turn(self, leader: Leader, goal: list[float], joint: int) -> None:
        """Turn one joint, and go on to the next just before it stops."""
        goal[joint] -= math.copysign(TURN_RAD, goal[joint])
        leader.glide(goal, TURN_S)
        if joint + 2 < len(goal):
            then = self._world.now + 0.9 * TURN_S
            self._world.later(then, lambda: self._turn(leader, goal, joint + 1))
