"""The observation window, in which the operator moves one named side at a time."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from spine_lab.adapters import Move, Operator
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.verify.following import Turn
from spine_lab.debug.verify.previews import Previews
from spine_lab.debug.verify.signals import Signals
from spine_lab.profile.interfaces import GRIPPER

SAMPLE_S = 0.1
STILL_S = 2.0
PATIENCE_S = 120.0
"""How long the operator may take over one move."""

_OPENINGS = ((0.4, 0.7), (0.25, 0.55))
"""Where a trigger may be left. No two sides share a value, and each is far from both ends."""


def watch(
    probe: Probe, operator: Operator, signals: Signals, previews: Previews
) -> dict[str, Turn]:
    """Have each side moved in turn while everything is measured, and return when each was."""
    host, profile = probe.host, probe.profile
    limits, sides = profile.diagnostics.tolerances, profile.components.sides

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
    with ExitStack() as stack:
        signals.open_taps(stack)
        take_stills()
        for index, side in enumerate(sides):
            began = host.now()
            operator.begin(_move(probe, signals, side, _OPENINGS[index % len(_OPENINGS)]))
            sample_for(PATIENCE_S, partial(has_moved, side, began))
            moves[side] = began, host.now()
            sample_for(max(limits.lag_s, began + limits.window_s / len(sides) - host.now()))
            take_stills()
        if not sides:
            sample_for(limits.window_s)
            take_stills()
    return {side: Turn(began, stopped, host.now()) for side, (began, stopped) in moves.items()}


def _move(probe: Probe, signals: Signals, side: str, openings: tuple[float, float]) -> Move:
    """Choose an opening that the gripper does not have already, so that a stuck one shows."""
    parts = probe.profile.components.sides[side].follower
    had = [series[0][1] for p in parts if (series := signals.series.get((p, GRIPPER)))]
    opening = max(openings, key=lambda choice: abs(choice - had[0]) if had else 0)
    text = (
        f"{probe.profile.procedures.teleoperate.replace('{side}', side)} Set its trigger about "
        f"{opening:.0%} open, move each joint by a different amount, and keep it there to the end."
    )
    return Move(side, opening, text)
