"""A mobile robot's drive: one CiA 402 node on its own CAN bus. Its wheels turn without slip."""

from collections.abc import Callable
from typing import Any

from spine_lab.adapters import CanFrame
from spine_lab.drivers.canopen import COMMAND, ENABLE, FEEDBACK, PDO, SHUT_DOWN, SWITCH_ON
from spine_lab.sim.devices.can import Tap, deliver

NODE, TICKS_PER_METRE = 1, 10_000

WATCHDOG_S = 0.3
"""With no command for this long, it stops."""

_DISABLED, _READY, _ON, _ENABLED, _QUICK_STOP, _FAULT = 0x40, 0x21, 0x23, 0x27, 0x07, 0x08
_NEXT = {
    **{(state, SHUT_DOWN): _READY for state in (_DISABLED, _ON, _ENABLED)},
    **{(state, SWITCH_ON): _ON for state in (_READY, _ENABLED)},
    (_ON, ENABLE): _ENABLED,
}


class DriveBus:
    """`memory` lasts as long as the power does. `carries` says whether a frame gets through."""

    def __init__(self, memory: dict[str, Any], tick_s: float, carries: Callable[[], bool]) -> None:
        self._memory, self._tick_s, self._carries = memory, tick_s, carries
        self.acknowledges, self.is_stopped = True, False
        self.metres = 0.0
        self._state, self._speed, self._unheard_s = _DISABLED, 0.0, 0.0
        self._taps: list[Tap] = []

    def attach(self, tap: Tap) -> None:
        """Start to fill a socket."""
        self._taps.append(tap)

    def detach(self, tap: Tap) -> None:
        """Stop filling a socket."""
        self._taps = [other for other in self._taps if other is not tap]

    def send(self, frame: CanFrame, sender: Tap) -> None:
        """Take a frame from one of the host's sockets. The others hear it too."""
        deliver([frame], [tap for tap in self._taps if tap is not sender])
        number, data = frame
        if (number, len(data)) == (COMMAND + NODE, PDO.size) and self._is_through():
            controlword, ticks_per_s = PDO.unpack(data)
            self._state = _NEXT.get((self._state, controlword), self._state)
            self._speed, self._unheard_s = ticks_per_s / TICKS_PER_METRE, 0.0

    def tick(self) -> None:
        """Run one period, and send its feedback."""
        halted = _FAULT if self._memory.get("fault") else _QUICK_STOP if self.is_stopped else None
        self._unheard_s += self._tick_s
        if halted:
            self._state = _DISABLED
        if self._state == _ENABLED and self._unheard_s < WATCHDOG_S:
            self.metres += self._speed * self._tick_s
        if self._is_through():
            ticks = (round(self.metres * TICKS_PER_METRE) + 2**31) % 2**32 - 2**31
            deliver([(FEEDBACK + NODE, PDO.pack(halted or self._state, ticks))], self._taps)

    def _is_through(self) -> bool:
        return self.acknowledges and self._carries()
