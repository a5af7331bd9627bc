"""The twin of a mobile base's drive: one CiA 402 node, whose wheels turn without slip."""

from typing import Any

from spine_lab.adapters import CanFrame
from spine_lab.drivers.canopen import COMMAND, ENABLE, FEEDBACK, PDO, SHUT_DOWN, SWITCH_ON
from spine_lab.sim.devices.device import CanTwin, MobileBase, Surroundings
from spine_lab.sim.parts import FaultKind, PartSpec

WATCHDOG_S = 0.3
"""With no command for this long, it stops."""

_DISABLED, _READY, _ON, _ENABLED, _QUICK_STOP, _FAULT = 0x40, 0x21, 0x23, 0x27, 0x07, 0x08
_NEXT = {
    **{(state, SHUT_DOWN): _READY for state in (_DISABLED, _ON, _ENABLED)},
    **{(state, SWITCH_ON): _ON for state in (_READY, _ENABLED)},
    (_ON, ENABLE): _ENABLED,
}


class DriveSpec(PartSpec):
    """A drive's entry in rig.yaml."""

    node: int = 1
    ticks_per_metre: float = 10_000


class DriveTwin(CanTwin, MobileBase):
    """It sends its feedback in every control period."""

    Spec = DriveSpec
    NOUN = "drive"
    FAULTS = (
        FaultKind(
            kind="drive_fault",
            text="it has a fault that only a restart clears",
            remembers={"fault": 1},
        ),
    )

    def __init__(self, spec: Any, state: Any, surroundings: Surroundings) -> None:
        super().__init__(spec, state, surroundings)
        self._status, self._speed, self._unheard_s = _DISABLED, 0.0, 0.0
        self._is_stopped, self._statusword = False, _DISABLED
        self.periodic = (FEEDBACK + spec.node,)

    def update(self) -> None:
        self._is_stopped = self.surroundings.is_stopped()

    def hear(self, frames: list[CanFrame]) -> None:
        for identifier, data in frames:
            if (identifier, len(data)) == (COMMAND + self.spec.node, PDO.size):
                controlword, ticks_per_s = PDO.unpack(data)
                self._status = _NEXT.get((self._status, controlword), self._status)
                self._speed, self._unheard_s = ticks_per_s / self.spec.ticks_per_metre, 0.0

    def tick(self) -> None:
        self._statusword, tick_s = self._status, self.surroundings.tick_s
        if self.state.memory.get("fault"):
            self._status, self._statusword = _DISABLED, _FAULT
        elif self._is_stopped:
            self._status, self._statusword = _DISABLED, _QUICK_STOP
        self._unheard_s += tick_s
        if self._status == _ENABLED and self._unheard_s < WATCHDOG_S:
            self.metres += self._speed * tick_s

    def report(self, wanted: frozenset[int] | None) -> list[CanFrame]:
        ticks = (round(self.metres * self.spec.ticks_per_metre) + 2**31) % 2**32 - 2**31
        return [(FEEDBACK + self.spec.node, PDO.pack(self._statusword, ticks))]
