"""Actuator delay, backlash and droop."""

from collections import deque


class Actuator:
    """A delay, then backlash in each joint, then a droop of joint 2. Seconds and radians."""

    def __init__(self, delay_s: float, backlash: float, droop: float, tick_s: float) -> None:
        self.settings = delay_s, backlash, droop
        ticks, self._share = divmod(delay_s / tick_s, 1)
        self._commanded: deque[list[float]] = deque(maxlen=int(ticks) + 2)
        self._aims: list[float] = []

    def aim(self, commanded: list[float]) -> list[float]:
        """Take one tick's commanded angles, and return those for the servos."""
        _, backlash, droop = self.settings
        if not self._aims:
            self._commanded.extend([commanded] * (self._commanded.maxlen or 0))
            self._aims = commanded
        self._commanded.append(commanded)
        around_the_delay = zip(self._commanded[0], self._commanded[1], strict=True)
        delayed = (newer + self._share * (older - newer) for older, newer in around_the_delay)
        self._aims = [
            min(max(aim, angle - backlash), angle + backlash)
            for aim, angle in zip(self._aims, delayed, strict=True)
        ]
        return [aim + droop if joint == 1 else aim for joint, aim in enumerate(self._aims)]
