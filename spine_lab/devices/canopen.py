"""A mobile base's CiA 402 drive, on CANopen."""

from collections.abc import Iterator
from contextlib import ExitStack, closing

from pydantic import Field, PositiveFloat

from spine_lab.devices.can import CanNode
from spine_lab.devices.context import PATIENCE_S, DeviceContext
from spine_lab.devices.device import TRAVEL, Reader
from spine_lab.devices.findings import Finding, finding
from spine_lab.devices.knowledge import IS_IT_LIT, UNPOWERED, Knowledge, mode, signature, step
from spine_lab.drivers.canopen import Drive


class CanopenDrive(CanNode):
    """A drive, tapped live on its adapter's bus."""

    node: int = Field(ge=1, le=127)
    ticks_per_metre: PositiveFloat

    KNOWLEDGE = Knowledge(
        {"unpowered": UNPOWERED, "faulted": mode("alarm", 0.01, "has shut itself down")},
        [
            IS_IT_LIT,
            step(
                "power_cycle",
                45,
                "unpowered faulted",
                "Check the lead of the {part}, and switch it off and on again.",
            ),
        ],
        [signature("no CAN adapter|No buffer space|Network is down")],
    )

    @property
    def channels(self) -> tuple[str, ...]:
        return (TRAVEL,)

    @classmethod
    def check(cls, context: DeviceContext, parts: list[str]) -> Iterator[Finding]:
        """Listen for each drive's statusword."""
        for part in parts:
            heard = finding("can_traffic", part, "connected")
            device = context.device(part, CanopenDrive)
            if (link := device.link(context)) is None:
                yield heard.blocked("its CAN link is not up")
                continue
            with closing(Drive(context.host, link, device.node)) as drive:
                feedback = drive.latest(PATIENCE_S)
            if feedback is None:
                yield heard.failed(f"{link} carries nothing from node {device.node}")
                continue
            context.saw(part)
            yield heard.passed(f"{link} carries the feedback of node {device.node}")
            said = f"its statusword is 0x{feedback.statusword:04X}"
            estop, alarm = finding("estop", part, "released"), finding("alarm", part, "alarm")
            if feedback.is_quick_stopped:
                yield estop.failed(f"{said}: quick stop")
            else:
                yield estop.passed(said)
            yield alarm.failed(f"{said}: fault") if feedback.has_a_fault else alarm.passed(said)

    def open(self, context: DeviceContext, part: str, stack: ExitStack) -> Reader:
        drive = Drive(context.host, self.demand_link(context), self.node)
        stack.enter_context(closing(drive))

        def read() -> dict[str, float]:
            feedback = drive.latest(0)
            return {TRAVEL: feedback.ticks / self.ticks_per_metre} if feedback else {}

        return read
