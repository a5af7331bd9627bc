"""What lies between the angles that an arm is told and those at which its servos are aimed."""

from collections import deque


class Actuator:
    """A delay, then play in each joint, then a droop of joint 2. Seconds and radians."""

    def __init__(self, delay_s: float, play: float, droop: float, tick_s: float) -> None:
        self.settings = delay_s, play, droop
        ticks, self._share = divmod(delay_s / tick_s, 1)
        self._commanded: deque[list[float]] = deque(maxlen=int(ticks) + 2)
        self._aims: list[float] = []

    def aim(self, commanded: list[float]) -> list[float]:
        """Take one tick's angles, and return those for the servos."""
        _, play, droop = self.settings
        if not self._aims:
            self._commanded.extend([commanded] * (self._commanded.maxlen or 0))
            self._aims = commanded
        self._commanded.append(commanded)
        due = (
            b + self._share * (a - b)
            for a, b in zip(self._commanded[0], self._commanded[1], strict=True)
        )
        self._aims = [
            min(max(aim, angle - play), angle + play)
            for aim, angle in zip(self._aims, due, strict=True)
        ]
        return [aim + droop * (joint == 1) for joint, aim in enumerate(self._aims)]
