"""The twin of a Dobot arm: its controller, and the ports that this serves."""

from typing import Any

from spine_lab.drivers import dobot
from spine_lab.sim.devices.arm import ArmTwin
from spine_lab.sim.devices.device import Surroundings, TcpSession, TcpTwin
from spine_lab.sim.devices.dobot_controller import Controller
from spine_lab.sim.devices.dobot_ports import SESSIONS
from spine_lab.sim.parts import FaultKind


class DobotTwin(ArmTwin, TcpTwin):
    """A Nova 2 follower."""

    PORTS = {
        dobot.DASHBOARD_PORT: "dashboard",
        dobot.MOTION_PORT: "motion",
        dobot.FEEDBACK_PORT: "feedback",
        dobot.HTTP_PORT: "http",
    }
    FAULTS = (
        *ArmTwin.FAULTS,
        FaultKind(kind="wrong_mode", text="it is not in TCP mode", sets={"as_set_up": False}),
        FaultKind(
            kind="servo_alarm",
            text="it has an alarm that only a restart clears",
            remembers={"hard_alarm": 8752},
        ),
    )

    def __init__(self, spec: Any, state: Any, surroundings: Surroundings) -> None:
        super().__init__(spec, state, surroundings)
        self.controller = Controller(surroundings.follower, state.memory, surroundings.tick_s)

    def update(self) -> None:
        super().update()
        self.controller.supply(self.state.powered, self.surroundings.is_stopped())

    def tick(self) -> None:
        self.controller.tick()

    def accept(self, port: int) -> TcpSession | None:
        return SESSIONS[port](self.controller) if self.state.as_set_up else None
