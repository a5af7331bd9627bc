"""The observation window, in which the operator moves one named side at a time."""

from collections.abc import Callable
from functools import partial

from spine_lab.adapters import Move, Operator
from spine_lab.adapters.operator import display_name
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.verify.following import Turn
from spine_lab.debug.verify.previews import Previews
from spine_lab.debug.verify.signals import Signals
from spine_lab.devices.device import GRIPPER

SAMPLE_S = 0.1
STILL_S = 2.0
PATIENCE_S = 120.0
"""How long the operator may take over one move."""

RETURN_S, NEAR_REST = 30.0, 0.25
"""How long a leader may take to be brought back, and within how many radians it is back."""

_OPENINGS = ((0.4, 0.7), (0.25, 0.55))
"""Where a trigger may be left. No two sides share a value, and each is far from both ends."""


def watch(
    context: CheckContext, operator: Operator, signals: Signals, previews: Previews
) -> dict[str, Turn]:
    """Have each side moved in turn while everything is measured, and return when each was."""
    host, profile = context.host, context.profile
    limits, sides = profile.tolerances, profile.goals.follows

    def sample_for(seconds: float, done: Callable[[], bool] = lambda: False) -> None:
        deadline = host.now() + seconds
        while host.now() < deadline and not done():
            host.sleep(SAMPLE_S)
            signals.sample()
            previews.sample()

    def take_stills() -> None:
        asked = host.now()
        sample_for(limits.stale_s + SAMPLE_S, lambda: previews.are_newer_than(asked))
        previews.take_stills()

    def has_moved(side: str, began: float) -> bool:
        """Say whether the operator has finished, or all has moved and come to rest."""
        travel = signals.travel(side, began)
        moved = [channel for channel in travel if travel[channel] >= limits.exercised]
        waiting = [channel for channel in travel if channel not in moved]
        operator.show_progress(moved, waiting)
        if not operator.is_moving():
            return True
        lately = signals.travel(side, host.now() - STILL_S).values()
        return bool(moved) and not waiting and max(lately) < limits.joint_rad / 2

    moves = {}
    take_stills()
    for index, side in enumerate(sides):
        began = host.now()
        operator.begin(_move(context, signals, side, _OPENINGS[index % len(_OPENINGS)]))
        sample_for(PATIENCE_S, partial(has_moved, side, began))
        moves[side] = began, host.now()
        sample_for(max(limits.lag_s, began + limits.window_s / len(sides) - host.now()))
        take_stills()
    if not sides:
        sample_for(limits.window_s)
        take_stills()
    return {side: Turn(began, stopped, host.now()) for side, (began, stopped) in moves.items()}


def lower_arms(context: CheckContext, operator: Operator, signals: Signals) -> None:
    """Have each leader brought back to its start pose, before its follower goes limp there."""
    host = context.host
    for side, goal in context.profile.goals.follows.items():
        text = (
            f"Bring the {display_name(goal.leader[0])} back to its start pose, with the trigger "
            "open. Its follower is about to go limp."
        )
        operator.begin(Move(side, 1.0, text, to_rest=True))
        operator.show_progress([], [])
        deadline = host.now() + RETURN_S
        while host.now() < deadline and operator.is_moving():
            host.sleep(SAMPLE_S)
            away = signals.way_back(goal.leader[0])
            if away is not None and away < NEAR_REST:
                break
        host.sleep(STILL_S / 2)


def _move(
    context: CheckContext, signals: Signals, side: str, openings: tuple[float, float]
) -> Move:
    """Choose an opening that the gripper does not have already, so that a stuck one shows."""
    parts = context.profile.goals.follows[side].follower
    had = [series[0][1] for p in parts if (series := signals.series.get((p, GRIPPER)))]
    opening = max(openings, key=lambda choice: abs(choice - had[0]) if had else 0)
    text = (
        f"{context.profile.procedures.teleoperate.replace('{side}', side)} Set its trigger about "
        f"{opening:.0%} open, move each joint by a different amount, and keep it there to the end."
    )
    return Move(side, opening, text)
