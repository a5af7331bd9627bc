"""What has failed on a robot, what it can do meanwhile, and how its repair stands."""

from collections.abc import Callable, Collection
from typing import Literal, NamedTuple

from spine_lab.adapters.robot import Capabilities, Function, System

_WITHOUT_A_CAMERA = ("ugv_navigate", "explore_to_node")


class Visit(NamedTuple):
    """How a repair stands after some work on it, for which the robot must stand `seconds` more."""

    state: Literal["under_way", "mended", "needs_hands", "hopeless"]
    text: str
    seconds: float = 0.0


Mechanic = Callable[[bool], Visit | None]
"""It is told whether the robot is waiting for a person, and returns None if it has no news."""


class Upkeep:
    """A lost function comes back only when the mechanic says that the robot is mended."""

    def __init__(self, robot: Capabilities, mechanic: Mechanic | None) -> None:
        self._sound, self._mechanic = robot, mechanic
        self.capabilities, self.notice = robot, ""
        self.broken: dict[System, str] = {}
        self._hopeless: dict[System, str] = {}
        self.needs_hands = self._is_under_way = False
        self._visit: Visit | None = None
        self._until = 0.0

    @property
    def is_busy(self) -> bool:
        """Whether it is being worked on, and so must stand still."""
        return self._visit is not None or self._is_under_way

    def break_down(self, system: System, text: str) -> None:
        """Withdraw what needs a system."""
        if system not in self.broken:
            self.broken[system] = text
            self._hopeless = self._hopeless if self._mechanic else dict(self.broken)
            self._reckon(text)

    def attend(self, now: float, is_waiting: bool) -> None:
        """Let the mechanic work. Call it only while the robot stands still."""
        if self._mechanic and self.broken != self._hopeless and not self._visit:
            self._visit = self._mechanic(is_waiting or "drive" in self.broken)
            self._until = now + (self._visit.seconds if self._visit else 0)
        if (visit := self._visit) and now >= self._until:
            self._visit, self._is_under_way = None, visit.state == "under_way"
            self.needs_hands = visit.state == "needs_hands"
            if visit.state == "mended":
                self.broken = dict(self._hopeless)
            elif visit.state == "hopeless":
                self._hopeless = dict(self.broken)
            self._reckon(visit.text)

    def _reckon(self, notice: str) -> None:
        left = self._left_without(self.broken)
        mending = tuple(f for f in self._left_without(self._hopeless) if f not in left)
        update = {"functions": left, "mending": mending}
        self.capabilities, self.notice = self._sound.model_copy(update=update), notice

    def _left_without(self, systems: Collection[System]) -> tuple[Function, ...]:
        whole = () if "drive" in systems else self._sound.functions
        return tuple(f for f in whole if "camera" not in systems or f in _WITHOUT_A_CAMERA)
