"""The simulated operator, who does what is asked and no more."""

import math
from collections.abc import Callable, Mapping, Sequence

from spine_lab.adapters import Move, Reply, Step
from spine_lab.devices.device import GRIPPER
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim import operator_actions
from spine_lab.sim.leader import DWELL_S, Leader
from spine_lab.sim.tolerance import tolerance_rad
from spine_lab.sim.world import World

PRESS_S, MOVE_S, RETURN_S = 1.6, 3.0, 1.0
"""Seconds to hold the button that starts following, to make a move, and to go back to rest."""

TURN_S, TURN_RAD = 0.5, 0.5
"""Of one joint that is turned alone."""
SWEEP_S = 1.6
"""Seconds from one end of the working range to the other."""
SWAY_S = 6.0
"""Seconds to sway there and back."""
CLOSED = 0.05
VISIBLE_RAD, ODD_SHARE = 0.125, 0.7
"""An eye is taken to see this difference between two joints. On a loose arm, it only remarks one
of this share of the arm's tolerance."""
HAND_S = 1.5
"""Seconds for an arm that is moved by hand to get from one pose to the next."""
POSES = ("middle", "sweep", "rest")


class SimulatedOperator:
    """The Operator of a twin. `on_change` is called after each step."""

    def __init__(self, world: World, on_change: Callable[[], None] = lambda: None) -> None:
        self._world, self._on_change = world, on_change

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

    def looks_alike(self, side: str, text: str, joint: int | None = None) -> bool:
        """Say whether a follower's joint, or each of them, is not visibly off its leader's."""
        led, arm = self._world.leaders[side].pose(), self._world.bodies.arms[side]
        least = max(VISIBLE_RAD, ODD_SHARE * tolerance_rad(self._world.rig, side))
        alike = [abs(a - b) < least for a, b in zip(arm.joints, led, strict=False)]
        return all(alike) if joint is None else alike[joint]

    def show_progress(self, moved: Sequence[str], waiting: Sequence[str]) -> None:
        """Pay no attention: the move is the same every time."""

    def show_wait(self, text: str, elapsed_s: float, total_s: float) -> None:
        """Pay no attention."""

    def rest_leaders(self) -> None:
        """Put the leaders at their start pose with the triggers open."""
        world, rests = self._world, self._world.rig.scene.arms
        for side, leader in world.leaders.items():
            leader.glide([*rests[side].rest, 1.0], RETURN_S)
        world.advance(world.now + RETURN_S + 0.2)

    def begin(self, move: Move) -> None:
        """Start to move one leader."""
        rig, leader = self._world.rig, self._world.leaders[move.side]
        rest, opening = rig.scene.arms[move.side].rest, move.opening
        ranges = rig.working_range(move.side)

        def pose(reaches: float, trigger: float) -> list[float]:
            """Return the start pose plus some times the rig's `reach`, within the working range."""
            joints = zip(rest, rig.reach[move.side], ranges, strict=True)
            angles = [min(max(at + reaches * by, low), high) for at, by, (low, high) in joints]
            return [*angles, trigger]

        far = 100.0  # Enough reaches to take any joint to an end of its working range.
        match move.kind:
            case "pose" if move.shake_s:
                leader.shake(pose(1, opening), move.shake_s, PRESS_S)
            case "pose":
                leader.glide(pose(1, opening), MOVE_S, PRESS_S)
            case "sweep":
                goals = [pose(far, CLOSED), pose(-far, 1.0), pose(1, opening)]
                leader.glide_through(goals, SWEEP_S, PRESS_S)
            case "together":
                leader.glide_through([pose(-1, opening), pose(1, opening)], SWEEP_S)
            case "one_way":
                leader.glide(pose(2, opening), MOVE_S, PRESS_S)
            case "other_way":
                leader.glide(pose(-2, opening), MOVE_S, PRESS_S)
            case "hands_off":
                leader.glide([*rest, opening], RETURN_S, PRESS_S)
            case "sway":
                goals = [pose(1, opening), pose(-1, opening)] * math.ceil(move.shake_s / SWAY_S)
                leader.glide_through([*goals, pose(0, opening)], SWAY_S / 2 - DWELL_S, PRESS_S)
            case "in_turn":
                self._turn(leader, leader.pose(), 0)
            case "to_rest":
                leader.glide([*rest, opening], RETURN_S)

    def is_moving(self) -> bool:
        """Say whether a move is still under way."""
        arms = [*self._world.leaders.values(), *self._world.hands.values()]
        return any(arm.is_moving for arm in arms)

    def move_by_hand(self, part: str, pose: str | Mapping[str, float]) -> None:
        """Start to move a leader, or a limp follower, which is then held until it has torque.

        `pose` is one of POSES, or some joints' angles in radians and the gripper's opening.
        """
        world, rig = self._world, self._world.rig
        arms = [name for name in world.devices if rig.parts[name].has_joints]
        spec = rig.parts[choose(part, arms, "arm")]
        follower = world.bodies.arms[spec.side]
        if spec.role == "leader" and not world.leaders[spec.side].is_locked:
            hand = world.leaders[spec.side]
        elif spec.role == "follower" and follower.is_limp:
            hand = world.new_hand([*follower.joints, follower.opening], part)
        else:
            raise InputError(f"{part} cannot be moved by hand while its torque is on")
        stops = [*follower.limits, (0.0, 1.0)]
        middle = [0.0 if abs(low + high) < 0.2 else (low + high) / 2 for low, high in stops]
        if isinstance(pose, str):
            goals = {
                "middle": [middle],
                "sweep": [[low for low, _ in stops], [high for _, high in stops], middle],
                "rest": [[*rig.scene.arms[spec.side].rest, 1.0]],
            }[choose(pose, POSES, "pose")]
        else:
            channels = [*(f"j{number}" for number in range(1, len(stops))), GRIPPER]
            indices = {n: i for names in (follower.names, channels) for i, n in enumerate(names)}
            goals = [hand.pose()]
            for channel, value in pose.items():
                index = indices[choose(channel, indices, "joint")]
                low, high = stops[index]
                if not low <= value <= high:
                    raise InputError(
                        f"{channel} goes from {low:.2f} to {high:.2f}, not to {value:g}"
                    )
                goals[0][index] = value
        if spec.role == "follower":
            world.hands[spec.side] = hand
        hand.glide_through(goals, HAND_S)

    def _turn(self, leader: Leader, goal: list[float], joint: int) -> None:
        """Turn one joint, and go on to the next just before it stops."""
        goal[joint] -= math.copysign(TURN_RAD, goal[joint])
        leader.glide(goal, TURN_S)
        if joint + 2 < len(goal):
            then = self._world.now + 0.9 * TURN_S
            self._world.later(then, lambda: self._turn(leader, goal, joint + 1))
