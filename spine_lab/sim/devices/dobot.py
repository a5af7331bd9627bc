"""The twin of a Dobot arm: its controller, and the ports that this serves."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import Any

from spine_lab.adapters import Host
from spine_lab.devices.device import ARM_JOINTS
from spine_lab.drivers import dobot
from spine_lab.sim.devices.arm import ArmState, ArmTwin
from spine_lab.sim.devices.device import Surroundings, TcpSession, TcpTwin
from spine_lab.sim.devices.dobot_controller import Controller
from spine_lab.sim.devices.dobot_ports import SESSIONS, NotInTcpMode
from spine_lab.sim.parts import FaultKind

SERVO_S, PATIENCE_S = 0.03, 0.001
"""How long a client gives the arm to reach each goal, and waits for the network."""


class DobotState(ArmState):
    """The condition of a controller and its arm."""

    address: str = ""
    """One that it has been given in place of its own."""
    names_its_mode: bool = False
    """Outside TCP mode, V4 firmware says so. V3 may refuse the connection instead."""


class DobotClient:
    """Streams ServoJ, and waits for no answer."""

    def __init__(self, host: Host, address: str, stack: ExitStack) -> None:
        dashboard, self._motion = (
            stack.enter_context(closing(dobot.CommandPort(host, address, port, PATIENCE_S)))
            for port in (dobot.DASHBOARD_PORT, dobot.MOTION_PORT)
        )
        self._feedback = stack.enter_context(closing(dobot.FeedbackPort(host, address, PATIENCE_S)))
        dashboard.send("EnableRobot()")

    def send(self, goals: Mapping[str, float]) -> None:
        self._motion.servo_to([goals[joint] for joint in ARM_JOINTS], SERVO_S)

    def read(self) -> dict[str, float]:
        feedback = self._feedback.latest(PATIENCE_S)
        return dict(zip(ARM_JOINTS, feedback.joints, strict=True)) if feedback else {}


class DobotTwin(ArmTwin, TcpTwin):
    """A Nova 2 follower."""

    State = DobotState
    RENEWS = {**ArmTwin.RENEWS, "configure": ("address",)}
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

    @property
    def address(self) -> str:
        return str(self.state.address or self.spec.address)

    def open_client(self, host: Host, port: str, stack: ExitStack) -> DobotClient:
        return DobotClient(host, self.spec.address, stack)

    def update(self) -> None:
        super().update()
        self.controller.supply(self.state.powered, self.surroundings.is_stopped())

    def accept(self, port: int) -> TcpSession | None:
        if not (self.state.as_set_up or self.state.names_its_mode):
            return None
        if not self.state.as_set_up and port in (dobot.DASHBOARD_PORT, dobot.MOTION_PORT):
            return NotInTcpMode()
        return SESSIONS[port](self.controller)
