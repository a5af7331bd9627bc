"""The lift, as the debugger knows it."""

from collections.abc import Iterator
from contextlib import ExitStack, closing

from spine_lab.devices.can import CanNode
from spine_lab.devices.context import PATIENCE_S, DeviceContext
from spine_lab.devices.device import TRAVEL, Reader
from spine_lab.devices.findings import Finding, finding
from spine_lab.devices.knowledge import POWER_ON, UNPOWERED, Knowledge, mode, step
from spine_lab_lift.drivers.lift import LiftPort


class Lift(CanNode):
    """Its one setting, `adapter`, comes from CanNode."""

    KNOWLEDGE = Knowledge(
        {"unpowered": UNPOWERED, "jammed_column": mode("alarm", 0.01, "is jammed")},
        [POWER_ON, step("service", 120, "jammed_column", "Clear whatever blocks the {part}.")],
    )

    @property
    def channels(self) -> tuple[str, ...]:
        """Its height, in metres."""
        return (TRAVEL,)

    @classmethod
    def check(cls, context: DeviceContext, parts: list[str]) -> Iterator[Finding]:
        """Listen for each lift's status."""
        for part in parts:
            heard = finding("can_traffic", part, "connected")
            if (link := context.device(part, Lift).link(context)) is None:
                yield heard.blocked("its CAN link is not up")
                continue
            with closing(LiftPort(context.host, link)) as port:
                status = port.latest(PATIENCE_S)
            if status is None:
                yield heard.failed(f"{link} does not carry its status")
                continue
            context.saw(part)
            yield heard.passed(f"{link} carries its status")
            evidence = "it reports a jam" if status.is_jammed else "it reports no jam"
            yield finding("jam", part, "alarm").judged(not status.is_jammed, evidence)

    def open(self, context: DeviceContext, part: str, stack: ExitStack) -> Reader:
        """Read its height, also while the pipeline runs."""
        port = stack.enter_context(closing(LiftPort(context.host, self.demand_link(context))))
        return lambda: {TRAVEL: status.metres} if (status := port.latest(0)) else {}
