"""A leader arm in the operator's hand. The hand decides where it is, so it has no dynamics."""

import math
from collections.abc import Callable, Sequence

from spine_lab.sim.noise import Noise

TREMOR = 0.001
"""The most that a hand shakes while it moves, in radians."""

SWINGS_PER_S = 1.2
DWELL_S = 0.4
TAP_S = 0.2
"""How long the button is down for a tap, and then up again."""
PATIENCE_S = 5.0
"""How long a hand pulls at a locked leader before it gives up the move."""


class Leader:
    """Joint angles in radians, then the trigger from 0 (closed) to 1."""

    def __init__(self, pose: Sequence[float], now: Callable[[], float], noise: Noise) -> None:
        self._now, self._noise = now, noise
        self._path = [(value, 0.0) for value in pose]
        """Of each value, its start and its travel in the present move."""
        self._from = self._until = 0.0
        self._presses: list[tuple[float, float]] = []
        """From when to when the button is down."""
        self._locked_at: float | None = None
        self._shakes = False
        self._next: list[tuple[Sequence[float], float]] = []
        """The goals that follow the present one, each with its seconds."""
        self.jitter = self.zero_error = 0.0
        """Of worn encoders, in radians. The second is on joint 4."""

    @property
    def is_moving(self) -> bool:
        """Whether a glide is still to end."""
        self.pose()  # It takes up the next goal, if that is due.
        if self._locked_at is not None and self._now() > self._held_since() + PATIENCE_S:
            return False
        return bool(self._next) or self._time() < self._until

    @property
    def is_still(self) -> bool:
        """Whether its encoders will read the same until it is next told to move."""
        return not (self.jitter or self._next) and self._time() >= self._until

    @property
    def is_locked(self) -> bool:
        """Whether its servos hold it, so that no hand can move it."""
        return self._locked_at is not None

    @property
    def button(self) -> bool:
        """Whether the handle's button is held down."""
        now = self._now()
        return now < self._from and any(down <= now < up for down, up in self._presses)

    def lock(self, is_locked: bool) -> None:
        """Switch its servos on or off. A move that they have held up for a moment goes on."""
        if is_locked and not self.is_locked:
            self.pose()
            self._locked_at = self._now()
        elif self.is_locked and not is_locked:
            if self.is_moving:
                waited = max(0.0, self._now() - self._held_since())
                self._from, self._until = self._from + waited, self._until + waited
            else:
                self.glide(self.pose(), 0.0)
            self._locked_at = None

    def pose(self) -> list[float]:
        """Return where it is."""
        share = self._share(self._time())
        return [start + share * travel for start, travel in self._path]

    def sense(self) -> list[float]:
        """Return the pose as its encoders read it."""
        now = self._time()
        share = self._share(now)
        most = self.jitter + TREMOR if self._from < now < self._until else self.jitter
        error = most * (2 * self._noise.uniform(self._now()) - 1) if most else 0.0
        read = [start + share * travel + error for start, travel in self._path]
        if self.zero_error:
            read[min(3, len(read) - 2)] += self.zero_error
        return read

    def glide(self, goal: Sequence[float], seconds: float, press_first: float = 0.0) -> None:
        """Hold the button for `press_first` seconds, then move smoothly to `goal`.

        A locked leader's button is tapped before that, which is what unlocks an X-Trainer's.
        """
        self._set_path(self.pose(), goal)
        self._next = []
        now = self._now()
        tapped = now + 2 * TAP_S if press_first and self.is_locked else now
        self._from = tapped + press_first
        self._presses = [(now, min(now + TAP_S, tapped)), (tapped, self._from)]
        self._until = self._from + seconds

    def glide_through(
        self, goals: Sequence[Sequence[float]], seconds: float, press_first: float = 0.0
    ) -> None:
        """Move to each goal in turn, and pause at each."""
        self.glide(goals[0], seconds, press_first)
        self._next = [(goal, seconds) for goal in goals[1:]]

    def shake(self, goal: Sequence[float], seconds: float, press_first: float) -> None:
        """Swing toward `goal` and back, ever faster and less far, and end where it began."""
        self.glide(goal, seconds, press_first)
        self._shakes = True

    def _set_path(self, start: Sequence[float], goal: Sequence[float]) -> None:
        self._path = [(value, end - value) for value, end in zip(start, goal, strict=True)]
        self._shakes = False

    def _share(self, now: float) -> float:
        """Take up the goals that are due by a time, and return the share of the way to the last."""
        while self._next and now >= self._until + DWELL_S:
            goal, seconds = self._next.pop(0)
            self._set_path([start + travel for start, travel in self._path], goal)
            self._from = self._until + DWELL_S
            self._until = self._from + seconds
        if now >= self._until:
            return 0.0 if self._shakes else 1.0
        if now <= self._from:
            return 0.0
        time = (now - self._from) / (self._until - self._from)
        if self._shakes:
            return _swing(time, self._until - self._from)
        return time * time * (3 - 2 * time)

    def _held_since(self) -> float:
        assert self._locked_at is not None
        return max(self._locked_at, self._from)

    def _time(self) -> float:
        """Return the time of its move, which stands still while it is locked."""
        return self._now() if self._locked_at is None else min(self._now(), self._held_since())


def _swing(time: float, seconds: float) -> float:
    """Return the share of the way, for a `time` from 0 to 1."""
    turns = SWINGS_PER_S * seconds * time * (0.3 + 0.7 * time)
    return (1 - math.cos(math.tau * turns)) / 2 * math.sqrt(1 - time) / (1 + 2 * time)
