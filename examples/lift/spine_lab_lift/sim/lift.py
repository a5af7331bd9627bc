"""The lift's twin."""

from spine_lab.adapters import CanFrame
from spine_lab.sim.devices.device import POWER_VERBS, CanTwin, MobileBase
from spine_lab.sim.parts import FaultKind, PartState
from spine_lab_lift.drivers.lift import SPEED, SPEED_DATA, STATUS, STATUS_DATA


class LiftState(PartState):
    """What must last from one command to the next."""

    jammed: bool = False


class LiftTwin(CanTwin, MobileBase):
    """It runs at the last speed that it has heard."""

    State = LiftState
    NOUN = "lift"
    VERBS = (*POWER_VERBS, "service")
    RENEWS = {"service": ("jammed",)}
    FAULTS = (FaultKind(kind="blocked", text="something is in its way", sets={"jammed": True}),)

    def hear(self, frames: list[CanFrame]) -> None:
        """Take a new speed. It is forgotten when the power goes."""
        for identifier, data in frames:
            if identifier == SPEED:
                (self.state.memory["speed"],) = SPEED_DATA.unpack(data)

    def tick(self) -> None:
        """Move, and send the status."""
        if not self.state.jammed:
            self.metres += self.state.memory.get("speed", 0) * self.surroundings.tick_s
        self.surroundings.send_can([(STATUS, STATUS_DATA.pack(self.metres, self.state.jammed))])
